//! Rewrites each instruction on its own: evaluates it, or finds a simpler one with the same result.
//!
//! A rule replaces one instruction by at most one, so it never adds to the code. What it bypasses is left to die.

mod algebra;
mod composites;
mod pointers;

use spirula_grammar::Code;
use spirula_ir::{Decorations, Flags, Local, Op, Operand};

use super::editor::Editor;
use super::evaluate::{evaluate, is_known};
use crate::rewrite::Operands;

/// How often an instruction that a rule has changed is tried again.
const MAX_REWRITES: usize = 4;

/// What a rule makes of an instruction.
enum Folded {
    Value(Operand),
    Instruction(Op, Operands),
}

fn instruction(op: impl Into<Op>, operands: &[Operand]) -> Option<Folded> {
    Some(Folded::Instruction(op.into(), Operands::from_slice(operands)))
}

pub(super) fn run(editor: &mut Editor<'_>) {
    for local in editor.take_order() {
        editor.update(local);
        match fold(editor, local) {
            Some(value) => editor.substitute(local, value),
            None => editor.keep(local),
        }
    }
}

/// The constant that an instruction gives, if all of its operands are known.
#[inline]
pub(super) fn constant(editor: &mut Editor<'_>, local: Local) -> Option<Operand> {
    let (inst, operands) = (editor.body[local], editor.body.operands(local));
    let is_candidate = matches!(operands.first(), Some(Operand::Constant(_)))
        && operands.iter().all(|&operand| is_known(editor, operand))
        && inst.op.effects().is_empty()
        && editor.body.notes(local).decorations == Decorations::NONE
        && editor.facts.is_computable(editor, inst.ty);
    if !is_candidate {
        return None;
    }
    let operands = editor.operands(local);
    evaluate(editor.module, inst.op, inst.ty, &operands, editor.facts.has_default_floats)
}

/// A value that can stand for the instruction. Without one, the instruction may still have changed.
#[inline]
fn fold(editor: &mut Editor<'_>, local: Local) -> Option<Operand> {
    for _ in 0..MAX_REWRITES {
        if let Some(value) = constant(editor, local) {
            return Some(value);
        }
        let inst = editor.body[local];
        let folded = match inst.op {
            Op::Exit(..) => algebra::exit(editor, local),
            Op::Core(code) if editor.body.notes(local).decorations == Decorations::NONE => match code {
                Code::CopyObject => Some(Folded::Value(editor.body.operands(local)[0])),
                Code::AccessChain | Code::InBoundsAccessChain => pointers::access_chain(editor, local),
                Code::Load => pointers::load(editor, local),
                Code::CopyMemory => pointers::copy(editor, local),
                _ if inst.flags.intersects(Flags::NON_UNIFORM | Flags::NO_CONTRACTION) => None,
                Code::Image => pointers::image(editor, local),
                _ if !inst.op.effects().is_empty() || !editor.facts.is_computable(editor, inst.ty) => None,
                Code::CopyLogical => composites::fold(editor, local),
                _ if (Code::VectorExtractDynamic..=Code::CompositeInsert).contains(&code) => {
                    composites::fold(editor, local)
                }
                _ => algebra::fold(editor, local),
            },
            _ => None,
        };
        match folded? {
            // Integer operations take either sign, and give their own.
            Folded::Value(value) => return (editor.type_of(value) == inst.ty).then_some(value),
            Folded::Instruction(op, operands) if op == inst.op && *operands == *editor.body.operands(local) => break,
            Folded::Instruction(op, operands) => {
                editor.body.replace(local, op, &operands);
                editor.changed = true;
            }
        }
    }
    None
}

/// The operation and operands of the instruction that gives a value, unless a decoration says more than they do.
#[inline]
fn source<'e>(editor: &'e Editor<'_>, value: Operand) -> Option<(Code, &'e [Operand])> {
    let local = value.local()?;
    let inst = editor.body[local];
    let is_plain = !inst.flags.intersects(Flags::NON_UNIFORM | Flags::NO_CONTRACTION)
        && editor.body.notes(local).decorations == Decorations::NONE;
    is_plain.then(|| (inst.op.code(), editor.body.operands(local)))
}
