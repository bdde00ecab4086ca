//! Value numbering: an instruction gives way to an equal one that dominates it.
//!
//! Only pure operations and loads from read-only memory take part, so nothing convergent ever moves.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use spirula_grammar::Code as C;
use spirula_ir::{Body, Decorations, Local, Op, Operand};

use super::editor::{Editor, Regions};
use super::facts::Sharing;
use super::memory::sharing;

struct Known {
    hash: u64,
    local: Local,
    region: u32,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    let order = editor.take_order();
    let (mut table, mut regions) = (HashTable::<Known>::with_capacity(order.len()), Regions::new());
    for local in order {
        editor.update(local);
        regions.step(editor.body[local].op);
        if is_numbered(editor, local) {
            let (body, hash) = (&editor.body, hash(&editor.body, local));
            let fresh = || Known { hash, local, region: regions.current };
            let is_equal = |known: &Known| known.hash == hash && are_equal(body, known.local, local);
            let known = table.entry(hash, is_equal, |known| known.hash).or_insert_with(fresh).into_mut();
            if known.local != local && regions.is_open(known.region) {
                editor.alias(local, known.local.into());
                continue;
            }
            *known = fresh();
        }
        editor.keep(local);
    }
}

#[inline]
fn is_numbered(editor: &Editor<'_>, local: Local) -> bool {
    let op = editor.body[local].op;
    let is_repeatable = match op {
        Op::Core(C::Variable | C::UntypedVariableKHR) => false,
        // A copy of a combined image may only be used where it stands.
        Op::Core(C::CopyObject) => !editor.is_handle(editor.body[local].ty),
        Op::Core(C::Load) => sharing(editor, local) == Some(Sharing::ReadOnly),
        Op::Core(_) | Op::Std(_) => op.effects().is_empty(),
        _ => false,
    };
    is_repeatable && editor.body.notes(local).decorations == Decorations::NONE
}

#[inline]
pub(super) fn commutes(code: C) -> bool {
    matches!(
        code,
        C::IAdd
            | C::IMul
            | C::FAdd
            | C::FMul
            | C::BitwiseAnd
            | C::BitwiseOr
            | C::BitwiseXor
            | C::LogicalAnd
            | C::LogicalOr
            | C::LogicalEqual
            | C::LogicalNotEqual
            | C::IEqual
            | C::INotEqual
    )
}

#[inline]
fn hash(body: &Body, local: Local) -> u64 {
    let alone = |operand: Operand| {
        let mut hasher = FxHasher::default();
        operand.hash(&mut hasher);
        hasher.finish()
    };
    let (inst, mut hasher) = (body[local], FxHasher::default());
    (inst.op, inst.ty).hash(&mut hasher);
    match *body.operands(local) {
        [x, y] if commutes(inst.op.code()) => (alone(x).min(alone(y)), alone(x).max(alone(y))).hash(&mut hasher),
        ref operands => operands.hash(&mut hasher),
    }
    hasher.finish()
}

#[inline]
fn are_equal(body: &Body, a: Local, b: Local) -> bool {
    let (ours, theirs) = (body.operands(a), body.operands(b));
    (body[a].op, body[a].ty, body[a].flags) == (body[b].op, body[b].ty, body[b].flags)
        && (ours == theirs || commutes(body[a].op.code()) && ours.iter().eq(theirs.iter().rev()))
}
