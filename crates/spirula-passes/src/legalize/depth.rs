//! Gives comparison a texture of its own, for targets in which a texture that compares can do little else.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::Code;
use spirula_ir::{Error, Global, GlobalData, Local, Module, OpSet, View};

use super::samplers::{Source, compares_depth, suffixed, take_apart};
use crate::rewrite::{Action, rewrite};

/// Runs the pass, and returns the textures that compare. One that is also read in other ways gets a second global, with
/// the same set and binding. Samplers must be [separate](super::separate_samplers).
pub fn separate_depth_textures(module: &mut Module) -> Result<FxHashSet<Global>, Error> {
    const OPS: OpSet = OpSet::codes(&[Code::ImageDrefGather])
        .with_range(Code::ImageSampleDrefImplicitLod, Code::ImageSampleProjDrefExplicitLod);
    if !super::may_hold(module, &OPS) {
        return Ok(FxHashSet::default());
    }
    let mut plain = FxHashSet::default();
    for body in module.functions.values().map(|it| &it.body) {
        let reads = |code| (Code::ImageSampleImplicitLod..=Code::ImageGather).contains(&code) && !compares_depth(code);
        for &local in body.order.iter().filter(|&&it| reads(body[it].op.code())) {
            plain.insert(texture(View { module, body }, local)?.global);
        }
    }
    let mut comparing = FxHashMap::default();
    let compares = |view: View<'_>, local: Local| compares_depth(view.body[local].op.code());
    rewrite(module, compares, |rw, local| {
        let source = texture(rw.view(), local)?;
        let original = source.global;
        let global = *comparing
            .entry(original)
            .or_insert_with(|| if plain.contains(&original) { copy(rw, original) } else { original });
        let handle = rw.body.operands(local)[0];
        if let Some((_, Some(sampler))) = take_apart(rw.view(), handle).filter(|_| global != original) {
            let (image, ty) = (source.load_from(rw, global)?, rw.type_of(handle));
            rw.body.operands_mut(local)[0] = rw.emit(Code::SampledImage, ty, &[image, sampler]);
        }
        Ok(Action::Keep)
    })?;
    Ok(comparing.into_values().collect())
}

fn texture(view: View<'_>, local: Local) -> Result<Source, Error> {
    let handle = view.body.operands(local)[0];
    Source::of(view, take_apart(view, handle).map_or(handle, |it| it.0))
}

fn copy(module: &mut Module, original: Global) -> Global {
    let data = module.globals[original];
    let name = suffixed(module, data.name, "_depth");
    module.add_global(GlobalData { name, ..data })
}
