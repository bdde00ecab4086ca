//! Sampling, fetching, reading, writing and querying images.

use spirula_grammar::{Code as C, Dim, ExecutionModel, ImageOperands as Mask};
pub(super) use spirula_ir::is_sparse;
use spirula_ir::{ImageExtras, ImageType, Local, Operand, TypeKind};
use spirula_passes::legalize::compares_depth;

use super::Printer;
use super::features as f;
use super::symbols::Usage;
use crate::print::prelude::*;
use crate::print::{BOOL, Base, FLOAT, INT, Node, OTHER, Precedence, Shape};

/// The instruction that does the same as a sparse one, without the report.
fn dense(code: C) -> C {
    match code {
        C::ImageSparseRead => C::ImageRead,
        _ if is_sparse(code) => C(code.0 - C::ImageSparseSampleImplicitLod.0 + C::ImageSampleImplicitLod.0),
        _ => code,
    }
}

/// An access to texels, taken apart.
#[derive(Clone, Copy)]
struct Access {
    code: C,
    image: ImageType,
    handle: Operand,
    coordinate: Operand,
    /// The depth reference, the component to gather, or the texel to write.
    third: Option<Operand>,
    /// For a sparse access, the variable that takes the status and the texel.
    sparse: Option<Local>,
    bias: Option<Operand>,
    lod: Option<Operand>,
    gradients: Option<[Operand; 2]>,
    /// Whether gradients of zero stand for the first level, where no function takes a level.
    is_flat: bool,
    offset: Option<Operand>,
    /// An offset that no function takes, so that it is added to the coordinate.
    shift: Option<Operand>,
    offsets: Option<Operand>,
    sample: Option<Operand>,
    min_lod: Option<Operand>,
}

impl Access {
    fn projects(&self) -> bool {
        (C::ImageSampleProjImplicitLod..=C::ImageSampleProjDrefExplicitLod).contains(&self.code)
    }

    fn gathers(&self) -> bool {
        matches!(self.code, C::ImageGather | C::ImageDrefGather)
    }

    fn is_cube_array(&self) -> bool {
        self.image.dim == Dim::Cube && self.image.arrayed
    }
}

impl Printer<'_> {
    pub(super) fn image_operation(&mut self, node: Node<'_>, sparse: Option<Local>, context: Precedence) {
        let code = dense(node.op.code());
        if code == C::ImageSparseTexelsResident {
            self.require(f::SPARSE);
            return self.call(node, "sparseTexelsResidentARB", BOOL, &[(node.operands[0], INT)], context);
        }
        let image = node.operands.first().and_then(|&handle| self.module.as_image(self.type_of(handle)));
        let Some(image) = image else { return self.refuse(node.op) };
        if !image.storage
            && matches!(self.module.kind(self.type_of(node.operands[0])), TypeKind::Image(_))
            && !self.is_combined(node.operands[0])
        {
            self.require(f::SAMPLERLESS);
        }
        match code {
            C::ImageQuerySizeLod
            | C::ImageQuerySize
            | C::ImageQueryLod
            | C::ImageQueryLevels
            | C::ImageQuerySamples => {
                self.query(node, image, context);
            }
            _ if (C::ImageSampleImplicitLod..=C::ImageWrite).contains(&code) => {
                let access = self.take_apart(node, code, image, sparse);
                let is_depth = compares_depth(code) && !access.gathers();
                let texel = self.shape(image.texel).times(if is_depth { 1 } else { 4 });
                match sparse {
                    Some(result) => self.sparse_access(access, result, texel),
                    None if code == C::ImageWrite => self.access(access),
                    None => self.convert(texel, self.shape(node.ty), context, |this, _| this.access(access)),
                }
            }
            _ => self.refuse(node.op),
        }
    }

    fn take_apart(&mut self, node: Node<'_>, code: C, image: ImageType, sparse: Option<Local>) -> Access {
        let has_third = compares_depth(code) || matches!(code, C::ImageGather | C::ImageWrite);
        let third = node.operands.get(2).copied().filter(|_| has_third);
        let ImageExtras { mask, bias, level: lod, gradients, offset, offsets, sample, min_level: min_lod } =
            ImageExtras::new(node.operands, 2 + usize::from(has_third));
        let sign = self.shape(image.texel).sign();
        if mask.contains(Mask::Offsets)
            || mask.contains(Mask::SignExtend) && sign != Some(true)
            || mask.contains(Mask::ZeroExtend) && sign != Some(false)
        {
            self.refuse(format_args!("the image operands {mask} on this image"));
        }
        if let Some(pointer) = self.view().made_by(node.operands[0], C::Load).filter(|_| image.storage) {
            let mut usage = if code == C::ImageRead { Usage::READ } else { Usage::WRITTEN };
            usage.set(Usage::VOLATILE, mask.contains(Mask::VolatileTexel));
            usage.set(
                Usage::COHERENT,
                mask.intersects(Mask::MakeTexelAvailable | Mask::MakeTexelVisible | Mask::NonPrivateTexel),
            );
            self.note_usage(pointer[0], usage);
        }
        let (handle, coordinate) = (node.operands[0], node.operands[1]);
        let offset = offset.filter(|&offset| self.module.splat_bits(offset) != Some(0));
        let is_texel = matches!(code, C::ImageRead | C::ImageWrite) || code == C::ImageFetch && image.multisampled;
        let (offset, shift) = if is_texel { (None, offset) } else { (offset, None) };
        let is_flat = self.profile.is_open_gl()
            && compares_depth(code)
            && image.coordinates(true) == 3
            && lod.is_some_and(|lod| self.module.scalar_bits(lod) == Some(0));
        let lod = lod.filter(|_| !is_flat);
        Access {
            is_flat,
            code,
            image,
            handle,
            coordinate,
            third,
            sparse,
            bias,
            lod,
            gradients,
            offset,
            shift,
            offsets,
            sample,
            min_lod,
        }
    }

    fn sparse_access(&mut self, access: Access, result: Local, texel: Shape) {
        let &[status, stored] = self.module.members(self.body[result].ty) else { return };
        if self.shape(stored.ty) != texel || access.projects() {
            return self
                .refuse("a sparse access that projects, or whose texel is not a whole vector of the image's type");
        }
        self.require(f::SPARSE);
        self.result_member(result, 0);
        self.put(" = ");
        self.convert(INT, self.shape(status.ty), Precedence::Lowest, |this, _| this.access(access));
    }

    fn access(&mut self, access: Access) {
        let Access { code, image, .. } = access;
        self.access_name(access);
        self.put("(");
        self.handle(access.handle, Some(compares_depth(code)));
        if image.dim != Dim::SubpassData {
            self.put(", ");
            self.coordinate(access);
        }
        let is_texel = matches!(code, C::ImageFetch | C::ImageRead | C::ImageWrite);
        let level = if is_texel { INT } else { FLOAT };
        if code == C::ImageFetch
            && access.lod.is_none()
            && !image.multisampled
            && !matches!(image.dim, Dim::Buffer | Dim::Rect)
        {
            self.put(", 0");
        }
        for _ in 0..2 * u8::from(access.is_flat) {
            self.put(", ");
            self.splat(FLOAT.times(image.dimensions()), 0, Precedence::Lowest);
        }
        let gradients =
            access.gradients.into_iter().flatten().map(|gradient| (gradient, FLOAT.times(image.dimensions())));
        let arguments = (access.lod.map(|lod| (lod, level)).into_iter())
            .chain(access.sample.map(|sample| (sample, INT)))
            .chain(gradients)
            .chain(access.offset.map(|offset| (offset, INT.times(image.dimensions()))))
            .chain(access.offsets.map(|offsets| (offsets, OTHER)))
            .chain(access.min_lod.map(|clamp| (clamp, FLOAT)));
        arguments.for_each(|(operand, shape)| self.next_argument(operand, shape));
        if let Some(result) = access.sparse {
            self.put(", ");
            self.result_member(result, 1);
        }
        match (code, access.third, access.bias) {
            (C::ImageWrite, Some(texel), _) => self.written_texel(texel, self.shape(image.texel).times(4)),
            (C::ImageGather, Some(component), _) if self.module.number(component) != Some(0) => {
                self.next_argument(component, INT)
            }
            (_, _, Some(bias)) => self.next_argument(bias, FLOAT),
            _ => {}
        }
        self.put(")");
    }

    fn access_name(&mut self, access: Access) {
        let Access { code, image, .. } = access;
        let has_level = access.lod.is_some() || access.bias.is_some();
        let is_storage = matches!(code, C::ImageRead | C::ImageWrite);
        if (access.gathers() || is_storage) && has_level {
            return self.refuse(format_args!("{code} with a level of detail"));
        }
        if compares_depth(code) && !access.gathers() {
            if access.is_cube_array() && access.gradients.is_some() {
                return self.refuse("a depth comparison with gradients on an array of cubes");
            }
            let is_wide = image.coordinates(true) >= 3;
            let is_offset =
                self.profile.is_open_gl() && access.offset.is_some() && access.gradients.is_none() && !access.is_flat;
            if is_wide && (access.lod.is_some() || access.bias.is_some() && image.arrayed || is_offset) {
                self.require(f::SHADOW_LOD);
            }
        }
        if !access.gathers() && access.offset.is_some_and(|offset| offset.constant().is_none()) {
            self.require(f::VARIABLE_OFFSETS);
        }
        self.require_if(access.offset.is_some(), f::TEXEL_ACCESS);
        self.require_if(
            access.offsets.is_some() || access.offset.is_some_and(|offset| offset.constant().is_none()),
            f::GATHER_OFFSETS,
        );
        if self.profile.is_legacy() {
            return self.legacy_access_name(access);
        }
        let (dense_name, sparse_name) = match code {
            C::ImageRead if image.dim == Dim::SubpassData => ("subpassLoad", ""),
            C::ImageRead => ("imageLoad", "sparseImageLoad"),
            C::ImageWrite => ("imageStore", ""),
            C::ImageFetch => ("texelFetch", "sparseTexelFetch"),
            C::ImageGather | C::ImageDrefGather => ("textureGather", "sparseTextureGather"),
            _ => ("texture", "sparseTexture"),
        };
        self.put(if access.sparse.is_some() { sparse_name } else { dense_name });
        let suffixes = [
            (access.projects(), "Proj"),
            (access.lod.is_some() && code != C::ImageFetch, "Lod"),
            (access.gradients.is_some() || access.is_flat, "Grad"),
            (access.offset.is_some(), "Offset"),
            (access.offsets.is_some(), "Offsets"),
            (access.min_lod.is_some(), "Clamp"),
            (access.min_lod.is_some() || access.sparse.is_some(), "ARB"),
        ];
        suffixes.into_iter().filter(|suffix| suffix.0).for_each(|suffix| self.put(suffix.1));
        self.require_if(access.min_lod.is_some(), f::SPARSE_CLAMP);
    }

    /// In ESSL 1.00 the name tells the kind of texture.
    fn legacy_access_name(&mut self, access: Access) {
        let (is_compared, has_level) =
            (compares_depth(access.code), access.lod.is_some() || access.gradients.is_some());
        let is_extended = access.gradients.is_some() || has_level && self.entry.stage == ExecutionModel::Fragment;
        self.require_if(is_extended, f::EXPLICIT_LEVELS);
        self.require_if(access.min_lod.is_some(), f::SPARSE_CLAMP);
        self.require_if(
            is_compared && (has_level || access.bias.is_some()) || is_extended && access.image.dim == Dim::Dim3D,
            f::TEXTURE_KINDS,
        );
        self.put(match access.image.dim {
            _ if is_compared => "shadow2D",
            Dim::Cube => "textureCube",
            Dim::Dim3D => "texture3D",
            _ => "texture2D",
        });
        let suffixes = [
            (access.projects(), "Proj"),
            (access.lod.is_some(), "Lod"),
            (access.gradients.is_some(), "Grad"),
            (is_extended || is_compared, "EXT"),
        ];
        suffixes.into_iter().filter(|suffix| suffix.0).for_each(|suffix| self.put(suffix.1));
    }

    /// The coordinate, and the depth reference, which GLSL usually wants inside it.
    fn coordinate(&mut self, access: Access) {
        let Access { code, image, coordinate, .. } = access;
        if matches!(code, C::ImageFetch | C::ImageRead | C::ImageWrite) {
            return self.texel_coordinate(access);
        }
        let lanes = image.coordinates(true);
        let reference = access.third.filter(|_| compares_depth(code));
        let Some(reference) = reference.filter(|_| !access.gathers() && !access.is_cube_array()) else {
            self.value_as(coordinate, FLOAT.times(lanes + u32::from(access.projects())), Precedence::Lowest);
            return reference.into_iter().for_each(|reference| self.next_argument(reference, FLOAT));
        };
        self.construct(FLOAT.times(lanes.max(2) + 1 + u32::from(access.projects())), |this| {
            this.value_as(coordinate, FLOAT.times(lanes), Precedence::Lowest);
            this.put(if lanes == 1 { ", 0.0" } else { "" });
            this.next_argument(reference, FLOAT);
            if access.projects() {
                this.put(", ");
                this.value(coordinate, Precedence::Postfix);
                this.part(this.type_of(coordinate), Operand::Literal(lanes));
            }
        });
    }

    fn texel_coordinate(&mut self, Access { image, coordinate, shift, .. }: Access) {
        let shape = INT.times(image.coordinates(false));
        let Some(shift) = shift else { return self.value_as(coordinate, shape, Precedence::Lowest) };
        self.value_as(coordinate, shape, Precedence::Additive);
        self.put(" + ");
        self.construct(shape, |this| {
            this.value(shift, Precedence::Lowest);
            this.put(if this.shape_of(shift).lanes < shape.lanes { ", 0" } else { "" });
        });
    }

    /// GLSL always writes four components. The image's format has no room for those that are added.
    fn written_texel(&mut self, texel: Operand, wanted: Shape) {
        let lanes = self.shape_of(texel).lanes;
        if matches!(lanes, 1 | 4) {
            return self.next_argument(texel, wanted);
        }
        self.put(", ");
        self.construct(wanted, |this| {
            this.value(texel, Precedence::Lowest);
            (lanes..4).for_each(|_| this.put(if wanted.base == Base::Float { ", 0.0" } else { ", 0" }));
        });
    }

    fn query(&mut self, node: Node<'_>, image: ImageType, context: Precedence) {
        let result = self.shape(node.ty);
        let integers = INT.times(result.lanes);
        let (name, natural, argument) = match (node.op.code(), image.storage) {
            (C::ImageQueryLod, _) => (
                if self.profile.is_es() { "textureQueryLOD(" } else { "textureQueryLod(" },
                FLOAT.times(2),
                FLOAT.times(image.dimensions()),
            ),
            (C::ImageQuerySize, true) => ("imageSize(", integers, INT),
            (C::ImageQuerySamples, true) => ("imageSamples(", integers, INT),
            (C::ImageQuerySamples, false) => ("textureSamples(", integers, INT),
            (C::ImageQueryLevels, false) => ("textureQueryLevels(", integers, INT),
            (_, false) => ("textureSize(", integers, INT),
            (code, true) => return self.refuse(format_args!("{code} on a storage image")),
        };
        self.require_if(image.storage, f::IMAGE_SIZE);
        self.convert(natural, result, context, |this, _| {
            this.put(name);
            this.handle(node.operands[0], None);
            node.operands.get(1).into_iter().for_each(|&operand| this.next_argument(operand, argument));
            this.put(")");
        });
    }
}
