//! The decorations that Vulkan needs to bind a variable.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{BuiltIn, Decoration as D, StorageClass as S};

use crate::fault::{Check, any_of};
use crate::module::{Inst, Module, Type};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    for variable in module.globals() {
        let class = S(variable.arg(0));
        report.note(block(variable, class));
        report.note(binding(variable, class));
    }
    report.note(tile_images(module));
}

fn block(variable: Inst<'_>, class: S) -> Check {
    if !matches!(class, S::Uniform | S::StorageBuffer | S::PushConstant) {
        return Ok(());
    }
    let ty = variable.data_type();
    let ty = if ty.is_array() { ty.element() } else { ty };
    let (kinds, vuid): (&[D], _) = match class {
        S::Uniform => (&[D::Block, D::BufferBlock], "StandaloneSpirv-Uniform-06676"),
        _ => (&[D::Block], "StandaloneSpirv-PushConstant-06675"),
    };
    ensure!(
        !ty.is_struct() || has_at_any_depth(ty, kinds)?,
        variable,
        ("resource.block", vuid),
        "{ty} must be decorated {}, since the {class} variable {variable} holds it",
        any_of(kinds)
    );
    Ok(())
}

/// `spirv-val` is content with a block among the members.
fn has_at_any_depth(ty: Type<'_>, kinds: &[D]) -> Check<bool> {
    let (mut next, mut pending, mut seen) = (Some(ty), Vec::new(), FxHashSet::default());
    while let Some(ty) = next {
        if kinds.iter().any(|&kind| ty.module.is_decorated(ty.id(), kind)) {
            return Ok(true);
        }
        ty.module.spend(ty.count() as usize)?;
        pending.extend(ty.members().filter(|member| member.is_struct() && seen.insert(member.id())));
        next = pending.pop();
    }
    Ok(false)
}

fn binding(variable: Inst<'_>, class: S) -> Check {
    if !matches!(class, S::Uniform | S::UniformConstant | S::StorageBuffer) {
        return Ok(());
    }
    let find = |decoration| variable.module.decoration(variable.id(), decoration);
    let Some(missing) = [D::DescriptorSet, D::Binding].into_iter().find(|&it| find(it).is_none()) else {
        return Ok(());
    };
    let is_heap = find(D::BuiltIn)
        .is_some_and(|it| matches!(BuiltIn(it.value), BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT));
    let rule = ("resource.binding", "StandaloneSpirv-UniformConstant-06677");
    ensure!(is_heap, variable, rule, "the {class} variable {variable} needs a {missing}");
    Ok(())
}

fn tile_images(module: &Module<'_>) -> Check {
    let rule = ("resource.tile-image", "StandaloneSpirv-TileImageEXT-08723");
    let mut taken = FxHashMap::default();
    for variable in module.globals().filter(|it| it.arg(0) == S::TileImageEXT.0) {
        let Some(location) = module.decoration(variable.id(), D::Location) else {
            fail!(variable, rule, "the tile image {variable} needs a Location")
        };
        if let Some(other) = taken.insert(location.value, variable) {
            fail!(variable, rule, "the tile images {other} and {variable} have the same Location");
        }
    }
    Ok(())
}
