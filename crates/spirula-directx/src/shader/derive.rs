//! The DirectX type of a global, from its IR type and its use.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use spirula_grammar::{Class, Code, Decoration, Dim, ExecutionMode, ImageFormat};
use spirula_ir::{Error, Func, Global, ImageType, Mentions, Module, Op, Operand, TypeKind, View};
use spirula_passes::legalize::{ATOMICS, has_coherent_access, is_constant_buffer, is_storage_buffer};

use super::Packer;
use crate::{Access, Contents, Handle, Kind, Normalization, Resource, SamplerType};

/// What the code of one entry point does with its globals.
pub struct Uses {
    mentioned: Mentions,
    /// Those that atomics reach.
    atomic: FxHashSet<Global>,
    comparing: FxHashSet<Global>,
    /// Whether the entry point has an interlock, which then orders every UAV.
    is_ordered: bool,
    /// Whether some access asks for what HLSL can only say of a whole resource. Few shaders need the answer.
    is_coherent: OnceCell<bool>,
}

impl Uses {
    pub(super) fn of(module: &Module, functions: &[Func], comparing: FxHashSet<Global>) -> Self {
        let interlocks = ExecutionMode::PixelInterlockOrderedEXT..=ExecutionMode::ShadingRateInterlockUnorderedEXT;
        let is_ordered =
            functions.iter().flat_map(|&it| &module.functions[it].modes).any(|mode| interlocks.contains(&mode.0));
        let mut atomic = FxHashSet::default();
        for body in functions.iter().map(|&function| &module.functions[function].body) {
            if body.ops().may_meet(&ATOMICS) {
                let is_atomic =
                    |op: Op| ATOMICS.may_hold(op) && op.entry().is_some_and(|it| it.class() == Some(Class::Atomic));
                let atomics = body.order.iter().filter(|&&it| is_atomic(body[it].op));
                atomic.extend(atomics.filter_map(|&it| root(View { module, body }, body.operands(it)[0])));
            }
        }
        Self { mentioned: Mentions::new(module), atomic, comparing, is_ordered, is_coherent: OnceCell::new() }
    }

    /// Whether any instruction has it as an operand.
    #[inline]
    pub fn mentions(&self, global: Global) -> bool {
        self.mentioned.contains(global)
    }

    /// `None` for a global that is not a resource. With `all_writable`, storage is a UAV even if it is only read.
    pub(super) fn resource(
        &self,
        module: &Module,
        global: Global,
        packer: &mut Packer,
        all_writable: bool,
    ) -> Result<Option<Resource>, Error> {
        let element = module.innermost_element(module.contents(global));
        let mut is_coherent = false;
        let mut access = || {
            let access;
            (access, is_coherent) = self.storage(module, global, all_writable);
            access
        };
        let mut resource = match module.kind(element) {
            TypeKind::Struct(_) if is_constant_buffer(module, global) => {
                let size = packer.size(module, element, None).filter(|&size| size <= 1 << 16);
                let refusal =
                    || Error::unsupported("a constant buffer of no fixed size, or of more than Direct3D's 64 KiB");
                Resource::new(Handle::constants(size.ok_or_else(refusal)?))
            }
            TypeKind::Struct(_) if is_storage_buffer(module, global) => Resource::new(Handle::bytes(access())),
            TypeKind::Image(image) => {
                let access = if image.storage { access() } else { Access::Read };
                texture(module, image, access, self.atomic.contains(&global))?
            }
            TypeKind::Sampler if self.comparing.contains(&global) => {
                Resource::new(Handle::sampler(SamplerType::Comparison))
            }
            TypeKind::Sampler => Resource::new(Handle::sampler(SamplerType::Default)),
            TypeKind::AccelerationStructure => Resource::new(Handle::acceleration_structure()),
            _ => return Ok(None),
        };
        resource.is_coherent = is_coherent && resource.handle.is_writeable();
        Ok(Some(resource))
    }

    /// What may be done with a storage buffer or image, and whether it is coherent.
    fn storage(&self, module: &Module, global: Global, all_writable: bool) -> (Access, bool) {
        let own = module.globals[global].decorations;
        let members = module.members(module.innermost_element(module.contents(global)));
        let any = |kind| {
            module.has_decoration(own, kind) || members.iter().any(|it| module.has_decoration(it.decorations, kind))
        };
        let is_read_only = module.has_decoration(own, Decoration::NonWritable)
            || !members.is_empty()
                && members.iter().all(|it| module.has_decoration(it.decorations, Decoration::NonWritable));
        let is_coherent = any(Decoration::Coherent)
            || any(Decoration::Volatile)
            || *self.is_coherent.get_or_init(|| has_coherent_access(module));
        let access = match self.is_ordered {
            _ if is_read_only && !all_writable && !is_coherent && !self.atomic.contains(&global) => Access::Read,
            true => Access::Ordered,
            false => Access::Write,
        };
        (access, is_coherent)
    }
}

/// The global that a pointer leads into. Chains are short, so one that is not has none.
fn root(view: View<'_>, mut pointer: Operand) -> Option<Global> {
    for _ in 0..spirula_ir::limits::MAX_POINTER_CHAIN {
        let Some((_, op, operands)) = view.definition(pointer) else { break };
        pointer = *operands.get(usize::from(op.code() == Code::UntypedAccessChainKHR))?;
    }
    if let Operand::Global(global) = pointer { Some(global) } else { None }
}

fn texture(module: &Module, image: ImageType, access: Access, is_atomic: bool) -> Result<Resource, Error> {
    let refusal = || Error::unsupported(format!("Direct3D has no such {} image", image.dim));
    let [single, layered] = match image.dim {
        Dim::Dim1D => [Kind::Texture1D, Kind::Texture1DArray],
        Dim::Dim2D | Dim::SubpassData if image.multisampled => [Kind::Texture2DMS, Kind::Texture2DMSArray],
        Dim::Dim2D | Dim::SubpassData => [Kind::Texture2D, Kind::Texture2DArray],
        Dim::Dim3D if !image.arrayed => [Kind::Texture3D; 2],
        // Its faces are addressed as layers.
        Dim::Cube if image.storage => [Kind::Texture2DArray; 2],
        Dim::Cube => [Kind::TextureCube, Kind::TextureCubeArray],
        Dim::Buffer => [Kind::TypedBuffer; 2],
        _ => return Err(refusal()),
    };
    let (lanes, normalization) = format(if image.storage { image.format } else { ImageFormat::Unknown });
    let scalar = match module.kind(image.texel) {
        TypeKind::Int { bits, .. } => Contents::Int(bits.into()),
        TypeKind::Float { bits, encoding: None } => Contents::Float(bits.into()),
        _ => return Err(refusal()),
    };
    let texel = scalar.times(if is_atomic || module.is_64bit(image.texel) { 1 } else { lanes });
    let (kind, access) = (
        if image.arrayed { layered } else { single },
        if image.dim == Dim::SubpassData { Access::Read } else { access },
    );
    let mut resource = Resource::new(
        Handle::typed(kind, texel, module.sign(image.texel) == Some(true), access).map_err(|_| refusal())?,
    );
    resource.normalization = normalization.filter(|_| module.is_float(image.texel));
    Ok(resource)
}

/// The number of a format's components, and their range.
fn format(format: ImageFormat) -> (u32, Option<Normalization>) {
    use ImageFormat as F;
    let lanes = match format {
        F::R32f
        | F::R16f
        | F::R16
        | F::R8
        | F::R16Snorm
        | F::R8Snorm
        | F::R32i
        | F::R16i
        | F::R8i
        | F::R32ui
        | F::R16ui
        | F::R8ui => 1,
        F::Rg32f
        | F::Rg16f
        | F::Rg16
        | F::Rg8
        | F::Rg16Snorm
        | F::Rg8Snorm
        | F::Rg32i
        | F::Rg16i
        | F::Rg8i
        | F::Rg32ui
        | F::Rg16ui
        | F::Rg8ui => 2,
        F::R11fG11fB10f => 3,
        _ => 4,
    };
    let normalization = match format {
        F::Rgba8 | F::Rgba16 | F::Rgb10A2 | F::Rg16 | F::Rg8 | F::R16 | F::R8 => Some(Normalization::Unorm),
        F::Rgba8Snorm | F::Rgba16Snorm | F::Rg16Snorm | F::Rg8Snorm | F::R16Snorm | F::R8Snorm => {
            Some(Normalization::Snorm)
        }
        _ => None,
    };
    (lanes, normalization)
}
