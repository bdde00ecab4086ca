//! Stage inputs and outputs.

use spirula_grammar::{BuiltIn, Decoration, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Global, Module, TypeKind};

/// Whether an input or output is an array with an element for each vertex or primitive that its stage sees.
#[inline]
pub fn is_per_vertex(module: &Module, stage: Stage, global: Global) -> bool {
    let is_arrayed = match stage {
        Stage::TessellationControl => matches!(module.global_class(global), StorageClass::Input | StorageClass::Output),
        Stage::TessellationEvaluation | Stage::Geometry => module.global_class(global) == StorageClass::Input,
        Stage::MeshEXT => module.global_class(global) == StorageClass::Output,
        _ => return false,
    };
    let TypeKind::Array { element, .. } = module.kind(module.contents(global)) else { return false };
    let own = module.globals[global].decorations;
    let mut lists = [own].into_iter().chain(module.members(element).first().map(|member| member.decorations));
    is_arrayed
        && !lists.any(|list| module.has_decoration(list, Decoration::Patch))
        && !matches!(module.built_in(own), Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner))
}
