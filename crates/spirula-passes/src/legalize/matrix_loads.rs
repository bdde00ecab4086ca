//! Loads the matrices in a constant buffer's arrays and structs one by one. DXC loses their order in a whole copy.

use smallvec::{SmallVec, smallvec};
use spirula_grammar::{Code, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Local, Module, Operand, Type, TypeKind, View};

use super::copies::counted_parts;
use crate::rewrite::{Action, Operands, Rewriter, rewrite};

/// Runs the pass.
pub fn split_matrix_loads(module: &mut Module) -> Result<(), Error> {
    if !module.all_types().any(|ty| matches!(module.kind(ty), TypeKind::Matrix { .. })) {
        return Ok(());
    }
    let mut holds_matrix: SmallVec<[_; 128]> = smallvec![false; module.type_count()];
    for &declaration in module.declarations() {
        let Operand::Type(ty) = declaration else { continue };
        holds_matrix[ty.index()] = match module.kind(ty) {
            TypeKind::Array { element, .. } => holds_matrix[element.index()],
            TypeKind::Struct(id) => module.structs[id].members.iter().any(|it| holds_matrix[it.ty.index()]),
            kind => matches!(kind, TypeKind::Matrix { .. }),
        };
    }
    let splits = |module: &Module, ty: Type| module.is_aggregate(ty) && holds_matrix.get(ty.index()) == Some(&true);
    let wanted = |view: View<'_>, local: Local| {
        let class = || view.module.storage_class(view.type_of(view.body.operands(local)[0]));
        splits(view.module, view.body[local].ty)
            && view.body[local].op.code() == Code::Load
            && matches!(
                class(),
                Some(StorageClass::Uniform | StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR)
            )
    };
    let mut budget = Budget::for_size(module.size());
    rewrite(module, wanted, |rw, local| load(rw, rw.body.operands(local)[0], &splits, &mut budget).map(Action::Alias))
}

fn load(
    rw: &mut Rewriter<'_>,
    pointer: Operand,
    splits: &impl Fn(&Module, Type) -> bool,
    budget: &mut Budget,
) -> Result<Operand, Error> {
    let Some(ty) = rw.pointee(rw.type_of(pointer)).filter(|&ty| splits(rw, ty)) else { return Ok(rw.load(pointer)) };
    let count = counted_parts(rw, ty, budget)?;
    let part = |index| {
        let index = rw.index(index);
        rw.step(pointer, index)
    };
    let pointers = (0..count).map(part).collect::<Result<Operands, _>>()?;
    let parts = pointers.into_iter().map(|it| load(rw, it, splits, budget)).collect::<Result<Operands, _>>()?;
    Ok(rw.emit(Code::CompositeConstruct, ty, &parts))
}
