//! Where a pointer comes from, once access chains and copies are undone.

use rustc_hash::FxHashMap;
use spirula_grammar::Code;

use super::chains::Chain;
use crate::module::{Derived, Inst, Module};

/// Longer trails than this are looked up in a table, so that many uses of one trail stay linear.
const SHORT_TRAIL: usize = 8;

/// The steps that a trail may take.
const COPIES: u8 = 1;
const CHAINS: u8 = 2;

fn step<const STEPS: u8>(pointer: Inst<'_>) -> Option<Inst<'_>> {
    let (sort, index) = match pointer.code() {
        Code::CopyObject => (COPIES, 0),
        Code::RawAccessChainNV => (CHAINS, 0),
        code => (CHAINS, Chain::of(code)?.base()),
    };
    (STEPS & sort != 0).then(|| pointer.operand(index))
}

/// The pointer that this one is derived from.
pub(super) fn base(pointer: Inst<'_>) -> Option<Inst<'_>> {
    step::<{ COPIES | CHAINS }>(pointer)
}

/// The variable, parameter or other instruction that starts a pointer's trail.
pub(super) fn origin(pointer: Inst<'_>) -> Inst<'_> {
    follow::<{ COPIES | CHAINS }>(pointer)
}

pub(super) fn without_copies(pointer: Inst<'_>) -> Inst<'_> {
    follow::<COPIES>(pointer)
}

pub(super) fn without_chains(pointer: Inst<'_>) -> Inst<'_> {
    follow::<CHAINS>(pointer)
}

fn follow<const STEPS: u8>(mut pointer: Inst<'_>) -> Inst<'_> {
    for _ in 0..SHORT_TRAIL {
        match step::<STEPS>(pointer) {
            Some(previous) => pointer = previous,
            None => return pointer,
        }
    }
    let module = pointer.module;
    module.derived::<Starts<STEPS>>().0.get(&pointer.id()).map_or(pointer, |&id| module.def(id))
}

/// The start of each id's trail.
struct Starts<const STEPS: u8>(FxHashMap<u32, u32>);

impl<const STEPS: u8> Derived for Starts<STEPS> {
    fn derive(module: &Module<'_>) -> Self {
        let mut starts = FxHashMap::default();
        for (inst, previous) in module.instructions().filter_map(|inst| Some((inst, step::<STEPS>(inst)?.id()))) {
            starts.insert(inst.id(), starts.get(&previous).copied().unwrap_or(previous));
        }
        Self(starts)
    }
}
