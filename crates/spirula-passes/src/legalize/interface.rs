//! What several passes ask of an entry point's interface, or add to it.

use spirula_grammar::{BuiltIn, Decoration, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Decorated, Decorations, Global, GlobalData, Module, Operand, Symbol, Type, TypeKind};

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

/// A list with one more decoration, whose parameter is a number.
pub(super) fn with_decoration(module: &mut Module, list: &[Decorated], kind: Decoration, number: u32) -> Decorations {
    let operands = module.add_list(&[Operand::Literal(number)]);
    let list: Vec<_> =
        list.iter().copied().filter(|it| it.kind != kind).chain([Decorated { kind, operands }]).collect();
    module.add_decorations(&list)
}

/// The module's input of this built-in, or else a new one of type `ty`. It becomes part of the entry points of `stage`.
pub(super) fn built_in_input(module: &mut Module, stage: Stage, built_in: BuiltIn, ty: Type) -> Global {
    let is_it = |&global: &Global| {
        module.global_class(global) == StorageClass::Input
            && module.built_in(module.globals[global].decorations) == Some(built_in)
    };
    let global = module.globals.keys().find(is_it).unwrap_or_else(|| {
        let (ty, decorations) = (
            module.pointer_type(StorageClass::Input, ty),
            with_decoration(module, &[], Decoration::BuiltIn, built_in.0),
        );
        module.add_global(GlobalData { decorations, ..GlobalData::new(Symbol::EMPTY, ty) })
    });
    for entry in
        module.entry_points.iter_mut().filter(|entry| entry.stage == stage && !entry.interface.contains(&global))
    {
        entry.interface.push(global);
    }
    global
}

/// Takes globals that others have replaced out of the entry points, and frees their names.
pub(super) fn retire(module: &mut Module, is_replaced: impl Fn(Global) -> bool) {
    module.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|&global| !is_replaced(global)));
    module.globals.iter_mut().filter(|it| is_replaced(it.0)).for_each(|it| it.1.name = Symbol::EMPTY);
}
