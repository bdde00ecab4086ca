//! Loads the matrices in a constant buffer's arrays and structs one by one. DXC loses their order in a whole copy.

use spirula_grammar::{Decoration, StorageClass as S};
use spirula_ir::{Error, Module, Operand, Struct, Type, TypeKind};

use super::split_accesses;

/// Runs the pass. [Copies](super::split_copies) must be split, so that no block is loaded whole.
pub fn split_matrix_loads(module: &mut Module) -> Result<(), Error> {
    let nests_matrix = |it: &Struct| {
        let is_block = module.has_decoration(it.decorations, Decoration::Block);
        it.members.iter().any(|member| member.matrix.is_some() && (!is_block || module.is_aggregate(member.ty)))
    };
    if !module.structs.values().any(nests_matrix) {
        return Ok(());
    }
    let mut holds_matrix = vec![false; module.type_count()];
    for &declaration in module.declarations() {
        let Operand::Type(ty) = declaration else { continue };
        holds_matrix[ty.index()] = match module.kind(ty) {
            TypeKind::Array { element, .. } => holds_matrix[element.index()],
            TypeKind::Struct(id) => module.structs[id].members.iter().any(|it| holds_matrix[it.ty.index()]),
            kind => matches!(kind, TypeKind::Matrix { .. }),
        };
    }
    let splits = |module: &Module, ty: Type| module.is_aggregate(ty) && holds_matrix.get(ty.index()) == Some(&true);
    if !module.functions.values().any(|it| it.body.types().any(|ty| splits(module, ty))) {
        return Ok(());
    }
    split_accesses(module, |view, pointer, stores| match view.module.kind(view.type_of(pointer)) {
        TypeKind::Pointer {
            class: S::Uniform | S::PushConstant | S::ShaderRecordBufferKHR, pointee: Some(ty), ..
        } => !stores && splits(view.module, ty),
        _ => false,
    })
}
