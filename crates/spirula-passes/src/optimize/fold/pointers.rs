//! Access chains, and the accesses that have a simpler form.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Decorations, Flags, Local, Operand};

use super::{Folded, instruction, source};
use crate::optimize::editor::Editor;
use crate::optimize::facts::Sharing;
use crate::rewrite::Operands;

/// The most indices that joining gives a chain.
const MAX_INDICES: usize = 16;

pub(super) fn access_chain(editor: &mut Editor<'_>, local: Local) -> Option<Folded> {
    spell_negative_indices(editor, local);
    let (&base, indices) = editor.body.operands(local).split_first()?;
    if indices.is_empty() {
        return Some(Folded::Value(base));
    }
    let (inner, op, start) = editor.view().definition(base).filter(|it| it.1.is_access_chain())?;
    if start.len() + indices.len() > MAX_INDICES || editor.body.notes(inner).decorations != Decorations::NONE {
        return None;
    }
    let operands = start.iter().chain(indices).copied().collect();
    let op = if op == editor.body[local].op { op } else { Code::AccessChain.into() };
    let flags = editor.body[inner].flags & Flags::NON_UNIFORM;
    editor.body[local].flags |= flags;
    Some(Folded::Instruction(op, operands))
}

/// An index may turn out to be negative in code that never runs, but a constant one is invalid even there.
fn spell_negative_indices(editor: &mut Editor<'_>, local: Local) {
    for position in 1..editor.body.operands(local).len() {
        let index = editor.body.operands(local)[position];
        let (Some(bits @ 0x80..), ty) = (editor.scalar_bits(index), editor.type_of(index)) else { continue };
        let class = editor.storage_class(editor.body[local].ty);
        if editor.sign(ty) == Some(true)
            && bits > editor.value_mask(ty) >> 1
            && class != Some(StorageClass::PhysicalStorageBuffer)
        {
            let unsigned = editor.with_sign(ty, false);
            editor.body.operands_mut(local)[position] = editor.splat(unsigned, bits).into();
        }
    }
}

/// A component of an input vector comes from a load of the whole, which its other components can share.
pub(super) fn load(editor: &mut Editor<'_>, local: Local) -> Option<Folded> {
    let &[pointer] = editor.body.operands(local) else { return None };
    let (Code::AccessChain | Code::InBoundsAccessChain, &[Operand::Global(global), index]) = source(editor, pointer)?
    else {
        return None;
    };
    let ty = editor.contents(global);
    let lane = editor.number(index).filter(|&lane| editor.lanes(ty) > lane.max(1))?;
    let is_input = editor.global_class(global) == StorageClass::Input;
    if !is_input || editor.facts.sharing(global) != Sharing::ReadOnly || !editor.facts.is_computable(editor, ty) {
        return None;
    }
    let whole = editor.emit(local, Code::Load, ty, &[global.into()]);
    instruction(Code::CompositeExtract, &[whole, Operand::Literal(lane)])
}

/// A copy to or from a function's own memory becomes a load and a store, so that the variable can be promoted.
pub(super) fn copy(editor: &mut Editor<'_>, local: Local) -> Option<Folded> {
    let &[to, from] = editor.body.operands(local) else { return None };
    let types = [to, from].map(|pointer| editor.type_of(pointer));
    let ty = editor.pointee(types[0]).filter(|&ty| editor.pointee(types[1]) == Some(ty))?;
    let is_own = |&ty: &_| editor.storage_class(ty) == Some(StorageClass::Function);
    if !types.iter().any(is_own) || !editor.facts.is_computable(editor, ty) {
        return None;
    }
    let value = editor.emit(local, Code::Load, ty, &[from]);
    Some(Folded::Instruction(Code::Store.into(), Operands::from_slice(&[to, value])))
}

pub(super) fn image(editor: &Editor<'_>, local: Local) -> Option<Folded> {
    let (Code::SampledImage, &[image, _]) = source(editor, editor.body.operands(local)[0])? else { return None };
    Some(Folded::Value(image))
}
