//! Combines separate images and samplers, for targets in which a texture always comes with its sampler.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, Dim, StorageClass};
use spirula_ir::{Error, Flags, Global, GlobalData, ImageType, Local, Module, Operand, Symbol, Type, TypeKind, View};

use super::arguments::path;
use super::interface::retire;
use crate::rewrite::{Action, Operands, Rewriter, rewrite};

/// A sampler, or an element of an array of them, counted through all dimensions.
///
/// With no element, the index is a variable, and the pair has the sampler's dimensions after the image's.
pub type SamplerElement = (Global, Option<u32>);

/// Whether the instruction compares with a depth reference.
#[inline]
pub fn compares_depth(code: Code) -> bool {
    matches!(
        code,
        Code::ImageSampleDrefImplicitLod
            | Code::ImageSampleDrefExplicitLod
            | Code::ImageSampleProjDrefImplicitLod
            | Code::ImageSampleProjDrefExplicitLod
            | Code::ImageDrefGather
            | Code::ImageSparseSampleDrefImplicitLod
            | Code::ImageSparseSampleDrefExplicitLod
            | Code::ImageSparseSampleProjDrefImplicitLod
            | Code::ImageSparseSampleProjDrefExplicitLod
            | Code::ImageSparseDrefGather
    )
}

/// Makes a global for each pair of an image and a sampler that are used together, with the image's decorations, and
/// returns the sampler of each. What needs no sampler takes a pair that the image has anyway, or else one with none.
///
/// Functions must not be passed separate images or samplers.
pub fn combine_samplers(module: &mut Module) -> Result<FxHashMap<Global, SamplerElement>, Error> {
    let mut combiner = Combiner::default();
    let is_separate = |global| {
        matches!(
            module.kind(module.innermost_element(module.contents(global))),
            TypeKind::Sampler | TypeKind::Image(ImageType { storage: false, .. })
        )
    };
    let separate: FxHashSet<_> = module.globals.keys().filter(|&global| is_separate(global)).collect();
    if separate.is_empty() {
        return Ok(combiner.samplers);
    }
    // Those that sample go first, so that the others find their pairs.
    for samples in [true, false] {
        let takes_texture = |view: View<'_>, local: Local| {
            let first = view.body.operands(local).first().map(|&it| view.module.kind(view.type_of(it)));
            !view.module.is_handle(view.body[local].ty)
                && match first {
                    Some(TypeKind::SampledImage(_)) => samples,
                    Some(TypeKind::Image(image)) => !samples && !image.storage,
                    _ => false,
                }
        };
        rewrite(module, takes_texture, |rw, local| combiner.visit(rw, local).map(|()| Action::Keep))?;
    }
    retire(module, |global| separate.contains(&global));
    Ok(combiner.samplers)
}

/// The global that a handle is loaded from, and the way there.
pub(super) struct Source {
    pub(super) global: Global,
    indices: Operands,
    non_uniform: bool,
}

impl Source {
    pub(super) fn of(view: View<'_>, handle: Operand) -> Result<Self, Error> {
        if let Some(&[Operand::Global(global), ..]) = view.made_by(handle, Code::Load) {
            return Ok(Self { global, indices: Operands::new(), non_uniform: false });
        }
        match path(view, handle) {
            Some(path) if let Operand::Global(global) = path.root => {
                Ok(Self { global, indices: path.indices, non_uniform: path.non_uniform })
            }
            _ => Err(Error::unsupported("an image or sampler that is chosen at run time, other than by an index")),
        }
    }

    /// Loads the same element of another global.
    pub(super) fn load_from(&self, rw: &mut Rewriter<'_>, global: Global) -> Result<Operand, Error> {
        let mut pointer = global.into();
        for &index in &self.indices {
            pointer = rw.step(pointer, index)?;
            pointer
                .local()
                .into_iter()
                .for_each(|chain| rw.body.flags_mut(chain).set(Flags::NON_UNIFORM, self.non_uniform));
        }
        Ok(rw.load(pointer))
    }

    fn element(&self, module: &Module) -> Option<u32> {
        let mut ty = module.contents(self.global);
        self.indices.iter().try_fold(0u32, |outer, &index| {
            let skipped = if outer == 0 { 0 } else { outer.checked_mul(module.part_count(ty)?)? };
            ty = module.part_type(ty, None)?;
            skipped.checked_add(module.number(index)?)
        })
    }
}

pub(super) fn with_innermost(module: &mut Module, ty: Type, innermost: Type) -> Type {
    let TypeKind::Array { element, length, stride } = module.kind(ty) else { return innermost };
    let element = with_innermost(module, element, innermost);
    module.intern_type(TypeKind::Array { element, length, stride })
}

/// A global like `original`, with another type inside its arrays.
pub(super) fn retyped(module: &mut Module, original: Global, element: Type) -> GlobalData {
    let contents = with_innermost(module, module.contents(original), element);
    GlobalData { ty: module.pointer_type(StorageClass::UniformConstant, contents), ..module.globals[original] }
}

/// The name of something that is made for a named global. It is short enough for no printer to cut the suffix off.
pub(super) fn suffixed(module: &mut Module, name: Symbol, suffix: &str) -> Symbol {
    match module.string(name) {
        "" => Symbol::EMPTY,
        text if text.len() <= 96 => module.add_string(&[text, suffix].concat()),
        text => module.add_string(&(text.chars().take(96).collect::<String>() + suffix)),
    }
}

#[derive(Default)]
struct Combiner {
    /// By image, sampler, and whether it compares.
    pairs: FxHashMap<(Global, Option<SamplerElement>, bool), Global>,
    /// Some pair for an image, by whether it compares.
    any: FxHashMap<(Global, bool), Global>,
    samplers: FxHashMap<Global, SamplerElement>,
}

impl Combiner {
    fn visit(&mut self, rw: &mut Rewriter<'_>, local: Local) -> Result<(), Error> {
        let (code, handle) = (rw.body[local].op.code(), rw.body.operands(local)[0]);
        let Some((image, sampler)) = take_apart(rw.view(), handle) else { return Ok(()) };
        let (mut source, compares) = (Source::of(rw.view(), image)?, compares_depth(code));
        let Some(shape) = rw.as_image(rw.type_of(image)) else { return Ok(()) };
        let sampler = match sampler.filter(|_| shape.dim != Dim::Buffer) {
            Some(sampler) => {
                let sampler = Source::of(rw.view(), sampler)?;
                let element = sampler.element(rw);
                if element.is_none() {
                    source.indices.extend(sampler.indices);
                    source.non_uniform |= sampler.non_uniform;
                }
                Some((sampler.global, element))
            }
            None => None,
        };
        let is_query = matches!(code, Code::ImageQuerySizeLod | Code::ImageQueryLevels | Code::ImageQueryLod);
        let known = match sampler {
            Some(_) if !is_query => self.pairs.get(&(source.global, sampler, compares)),
            Some(_) => [false, true].iter().find_map(|&compares| self.pairs.get(&(source.global, sampler, compares))),
            None => [false, is_query].iter().find_map(|&compares| self.any.get(&(source.global, compares))),
        };
        let pair = known
            .copied()
            .unwrap_or_else(|| self.add(rw, source.global, ImageType { depth: Some(compares), ..shape }, sampler));
        let mut combined = source.load_from(rw, pair)?;
        if let (TypeKind::Image(_), TypeKind::SampledImage(image)) =
            (rw.kind(rw.type_of(handle)), rw.kind(rw.type_of(combined)))
        {
            combined = rw.emit(Code::Image, image, &[combined]);
        }
        rw.body.operands_mut(local)[0] = combined;
        Ok(())
    }

    fn add(&mut self, module: &mut Module, image: Global, shape: ImageType, sampler: Option<SamplerElement>) -> Global {
        let ty = module.intern_type(TypeKind::Image(shape));
        let mut ty = module.intern_type(TypeKind::SampledImage(ty));
        if let Some((samplers, None)) = sampler {
            ty = with_innermost(module, module.contents(samplers), ty);
        }
        let mut data = retyped(module, image, ty);
        let name = |global: Global| module.string(module.globals[global].name).chars().take(48).collect::<String>();
        if let Some((sampler, _)) = sampler {
            data.name = module.add_string(&format!("{}_{}", name(image), name(sampler)));
        }
        let (pair, compares) = (module.add_global(data), shape.depth == Some(true));
        self.pairs.insert((image, sampler, compares), pair);
        if !matches!(sampler, Some((_, None))) {
            self.any.entry((image, compares)).or_insert(pair);
        }
        self.samplers.extend(sampler.map(|sampler| (pair, sampler)));
        pair
    }
}

/// The handle that gives the image, and the sampler that it is combined with. `None` if it is combined already.
pub(super) fn take_apart(view: View<'_>, handle: Operand) -> Option<(Operand, Option<Operand>)> {
    let (mut image, mut sampler) = (handle, None);
    while let Some((_, op, operands)) =
        view.definition(image).filter(|it| matches!(it.1.code(), Code::Image | Code::SampledImage))
    {
        if op.code() == Code::SampledImage && image == handle {
            sampler = Some(operands[1]);
        }
        image = operands[0];
    }
    let is_combined = matches!(view.module.kind(view.type_of(image)), TypeKind::SampledImage(_));
    (sampler.is_some() || !is_combined).then_some((image, sampler))
}
