//! Splits combined samplers, and gives comparison a sampler of its own, for targets whose types tell those apart.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use spirula_grammar::{Code, Dim};
use spirula_ir::{Error, Global, GlobalData, Local, Module, Operand, Symbol, TypeKind, View};

use super::samplers::{Source, compares_depth, retyped, suffixed, take_apart};
use crate::rewrite::{Action, Rewriter, rewrite};

/// Runs the pass, and returns the samplers that compare. Each new global has the set and binding of its original, and
/// takes its place in the entry points. Functions must not be passed images or samplers.
#[expect(clippy::redundant_closure, reason = "a function that is passed by name is not inlined")]
pub fn separate_samplers(module: &mut Module) -> Result<FxHashSet<Global>, Error> {
    let element = |module: &Module, global| module.kind(module.innermost_element(module.contents(global)));
    if !module.globals.keys().any(|it| matches!(element(module, it), TypeKind::Sampler | TypeKind::SampledImage(_))) {
        return Ok(FxHashSet::default());
    }
    let mut parts = Parts(smallvec![Pieces::default(); module.globals.len()]);
    for global in module.globals.keys() {
        if let TypeKind::SampledImage(image) = element(module, global) {
            let data = retyped(module, global, image);
            parts.0[global.index()].image = Some(module.add_global(data));
        }
    }
    rewrite(
        module,
        #[inline(always)]
        |view, local| takes_image(view, local),
        |rw, local| parts.visit(rw, local).map(|()| Action::Keep),
    )?;
    for global in module.globals.keys().take(parts.0.len()) {
        let Pieces { image: Some(_), samplers } = parts.0[global.index()] else { continue };
        let is_buffer =
            module.as_image(module.innermost_element(module.contents(global))).is_some_and(|it| it.dim == Dim::Buffer);
        if !is_buffer && samplers == [None; 2] {
            parts.sampler(module, global, false);
        }
        module.globals[global].name = Symbol::EMPTY;
    }
    let added = module.globals.len() - parts.0.len();
    for entry in module.entry_points.iter_mut().filter(|_| added > 0) {
        let mut interface = Vec::with_capacity(entry.interface.len() + added);
        for &global in &entry.interface {
            let Pieces { image, samplers } = parts.0[global.index()];
            interface.push(image.unwrap_or(global));
            samplers.iter().flatten().filter(|&&it| it != global).for_each(|&it| interface.push(it));
        }
        entry.interface = interface;
    }
    Ok(parts.0.iter().filter_map(|it| it.samplers[1]).collect())
}

#[inline(always)]
fn takes_image(view: View<'_>, local: Local) -> bool {
    let first = || view.body.operands(local).first().and_then(|&it| view.module.as_image(view.type_of(it)));
    let code = view.body[local].op.code();
    // Not arithmetic, in one test that is nearly always false.
    ((code > Code::SampledImage) & !(Code::ConvertFToU..=Code::BitCount).contains(&code))
        && first().is_some()
        && !view.module.is_handle(view.body[local].ty)
}

/// What a global has become.
#[derive(Clone, Copy, Default)]
struct Pieces {
    /// Only if it was combined.
    image: Option<Global>,
    /// One that filters, and one that compares.
    samplers: [Option<Global>; 2],
}

/// By the original global.
struct Parts(SmallVec<[Pieces; 16]>);

impl Parts {
    fn visit(&mut self, rw: &mut Rewriter<'_>, local: Local) -> Result<(), Error> {
        let (code, handle) = (rw.body[local].op.code(), rw.body.operands(local)[0]);
        let (image, sampler) = take_apart(rw.view(), handle).unwrap_or_else(|| (innermost(rw.view(), handle), None));
        let source = Source::of(rw.view(), image)?;
        let mut made = self.0[source.global.index()].image.map_or(Ok(image), |global| source.load_from(rw, global))?;
        if let ty = rw.type_of(handle)
            && matches!(rw.kind(ty), TypeKind::SampledImage(_))
        {
            let source = sampler.map_or(Ok(source), |sampler| Source::of(rw.view(), sampler))?;
            let global = self.sampler(rw, source.global, compares_depth(code));
            let sampler = source.load_from(rw, global)?;
            made = rw.emit(Code::SampledImage, ty, &[made, sampler]);
        }
        rw.body.operands_mut(local)[0] = made;
        Ok(())
    }

    /// A separate sampler serves its first kind of use itself.
    fn sampler(&mut self, module: &mut Module, original: Global, compares: bool) -> Global {
        let Pieces { image, samplers } = &mut self.0[original.index()];
        let is_free = image.is_none() && *samplers == [None; 2];
        *samplers[usize::from(compares)].get_or_insert_with(|| {
            if is_free {
                return original;
            }
            let ty = module.intern_type(TypeKind::Sampler);
            let data = retyped(module, original, ty);
            let name = suffixed(module, data.name, if compares { "_comparison" } else { "_sampler" });
            module.add_global(GlobalData { name, ..data })
        })
    }
}

/// The handle that an image is taken from, through any number of steps.
fn innermost(view: View<'_>, mut handle: Operand) -> Operand {
    while let Some(operands) = view.made_by(handle, Code::Image).or(view.made_by(handle, Code::SampledImage)) {
        handle = operands[0];
    }
    handle
}
