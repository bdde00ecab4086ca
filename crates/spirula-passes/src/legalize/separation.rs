//! Splits combined samplers, and gives comparison a sampler of its own, for targets whose types tell those apart.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, Dim};
use spirula_ir::{Error, Global, Local, Module, Operand, Symbol, TypeKind, View};

use super::samplers::{Source, compares_depth, retyped, take_apart};
use crate::rewrite::{Action, Rewriter, rewrite};

/// Runs the pass, and returns the samplers that compare. Each new global has the set and binding of its original, and
/// takes its place in the entry points. Functions must not be passed images or samplers.
pub fn separate_samplers(module: &mut Module) -> Result<FxHashSet<Global>, Error> {
    let mut parts = Parts::default();
    let element = |module: &Module, global| module.kind(module.innermost_element(module.contents(global)));
    if !module.globals.keys().any(|it| matches!(element(module, it), TypeKind::Sampler | TypeKind::SampledImage(_))) {
        return Ok(parts.comparing);
    }
    for global in module.globals.keys() {
        if let TypeKind::SampledImage(image) = element(module, global) {
            let data = retyped(module, global, image);
            parts.images.insert(global, module.add_global(data));
        }
    }
    let takes_image = |view: View<'_>, local: Local| {
        let first = || view.body.operands(local).first().and_then(|&it| view.module.as_image(view.type_of(it)));
        let code = view.body[local].op.code();
        // Not arithmetic, in one test that is nearly always false.
        ((code > Code::SampledImage) & !(Code::ConvertFToU..=Code::BitCount).contains(&code))
            && first().is_some()
            && !view.module.is_handle(view.body[local].ty)
    };
    rewrite(module, takes_image, |rw, local| parts.visit(rw, local).map(|()| Action::Keep))?;
    for global in module.globals.keys() {
        if !parts.images.contains_key(&global) {
            continue;
        }
        let is_buffer =
            module.as_image(module.innermost_element(module.contents(global))).is_some_and(|it| it.dim == Dim::Buffer);
        if !is_buffer && !parts.samplers.contains_key(&(global, true)) {
            parts.sampler(module, global, false);
        }
        module.globals[global].name = Symbol::EMPTY;
    }
    for entry in &mut module.entry_points {
        let pieces = |global: Global| {
            let samplers = [false, true]
                .map(|compares| parts.samplers.get(&(global, compares)).copied().filter(|&it| it != global));
            [parts.images.get(&global).copied().or(Some(global))].into_iter().chain(samplers).flatten()
        };
        entry.interface = entry.interface.iter().copied().flat_map(pieces).collect();
    }
    Ok(parts.comparing)
}

#[derive(Default)]
struct Parts {
    images: FxHashMap<Global, Global>,
    /// By the original, and whether it compares.
    samplers: FxHashMap<(Global, bool), Global>,
    comparing: FxHashSet<Global>,
}

impl Parts {
    fn visit(&mut self, rw: &mut Rewriter<'_>, local: Local) -> Result<(), Error> {
        let (code, handle) = (rw.body[local].op.code(), rw.body.operands(local)[0]);
        let (image, sampler) = take_apart(rw.view(), handle).unwrap_or_else(|| (innermost(rw.view(), handle), None));
        let source = Source::of(rw.view(), image)?;
        let mut made = self.images.get(&source.global).map_or(Ok(image), |&global| source.load_from(rw, global))?;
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
        let is_free = !self.images.contains_key(&original) && !self.samplers.contains_key(&(original, !compares));
        let global = *self.samplers.entry((original, compares)).or_insert_with(|| {
            if is_free {
                return original;
            }
            let ty = module.intern_type(TypeKind::Sampler);
            let mut data = retyped(module, original, ty);
            if data.name != Symbol::EMPTY {
                let name: String = module.string(data.name).chars().take(96).collect();
                data.name = module.add_string(&(name + if compares { "_comparison" } else { "_sampler" }));
            }
            module.add_global(data)
        });
        self.comparing.extend(compares.then_some(global));
        global
    }
}

/// The handle that an image is taken from, through any number of steps.
fn innermost(view: View<'_>, mut handle: Operand) -> Operand {
    while let Some(operands) = view.made_by(handle, Code::Image).or(view.made_by(handle, Code::SampledImage)) {
        handle = operands[0];
    }
    handle
}
