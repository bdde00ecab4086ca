//! Where a pointer comes from, once access chains and copies are undone.

use rustc_hash::FxHashMap;
use spirula_grammar::Code;

use super::chains::Chain;
use crate::module::{Derived, Inst, Module};

/// Longer trails than this are looked up in a table, so that many uses of one trail stay linear.
const SHORT_TRAIL: usize = 8;

/// The pointer that this one is derived from.
#[inline]
pub(super) fn base(pointer: Inst<'_>) -> Option<Inst<'_>> {
    match pointer.code() {
        Code::CopyObject | Code::RawAccessChainNV => Some(pointer.operand(0)),
        code => Chain::of(code).map(|chain| pointer.operand(chain.base())),
    }
}

/// The pointer that this one is a copy of.
fn copied(pointer: Inst<'_>) -> Option<Inst<'_>> {
    (pointer.code() == Code::CopyObject).then(|| pointer.operand(0))
}

/// The variable, parameter or other instruction that starts a pointer's trail.
pub(super) fn origin(pointer: Inst<'_>) -> Inst<'_> {
    follow::<true>(pointer)
}

/// The same, but by way of copies alone.
pub(super) fn original(pointer: Inst<'_>) -> Inst<'_> {
    follow::<false>(pointer)
}

fn follow<const CHAINS: bool>(mut pointer: Inst<'_>) -> Inst<'_> {
    for _ in 0..SHORT_TRAIL {
        match Starts::<CHAINS>::step(pointer) {
            Some(previous) => pointer = previous,
            None => return pointer,
        }
    }
    let module = pointer.module;
    module.derived::<Starts<CHAINS>>().0.get(&pointer.id()).map_or(pointer, |&id| module.def(id))
}

/// The start of each id's trail.
struct Starts<const CHAINS: bool>(FxHashMap<u32, u32>);

impl<const CHAINS: bool> Starts<CHAINS> {
    fn step(pointer: Inst<'_>) -> Option<Inst<'_>> {
        if CHAINS { base(pointer) } else { copied(pointer) }
    }
}

impl<const CHAINS: bool> Derived for Starts<CHAINS> {
    fn derive(module: &Module<'_>) -> Self {
        let mut starts = FxHashMap::default();
        for (inst, previous) in module.instructions().filter_map(|inst| Some((inst, Self::step(inst)?.id()))) {
            starts.insert(inst.id(), starts.get(&previous).copied().unwrap_or(previous));
        }
        Self(starts)
    }
}
