//! Sets of operations, by which a pass skips the functions that hold nothing for it.

use spirula_grammar::{Code, GlslStd450};

use crate::Op;

/// The core opcodes below this have a bit each. Later ones share a few.
const EXACT: usize = 384;
/// A prime, so that the later opcodes that are common do not fall together.
const SHARED: usize = 31;
const FIRST_STD: usize = EXACT + SHARED;
const LAST_STD: usize = 90;
const LOOP: usize = FIRST_STD + LAST_STD + 1;

/// A set of operations, which may hold a few more than were put in.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpSet([u64; 8]);

impl OpSet {
    /// Every operation.
    pub const ALL: Self = Self([u64::MAX; 8]);

    /// These operations.
    pub const fn of(mut ops: &[Op]) -> Self {
        let mut set = Self([0; 8]);
        while let [op, rest @ ..] = ops {
            set.insert(*op);
            ops = rest;
        }
        set
    }

    /// These core operations.
    pub const fn codes(mut codes: &[Code]) -> Self {
        let mut set = Self([0; 8]);
        while let [code, rest @ ..] = codes {
            set.insert(Op::Core(*code));
            codes = rest;
        }
        set
    }

    /// With the operations of another set as well.
    #[must_use]
    pub const fn with(mut self, other: &Self) -> Self {
        let mut index = 0;
        while index < self.0.len() {
            self.0[index] |= other.0[index];
            index += 1;
        }
        self
    }

    /// With the core operations from `first` to `last` as well.
    #[must_use]
    pub const fn with_range(mut self, mut first: Code, last: Code) -> Self {
        while first.0 <= last.0 {
            self.insert(Op::Core(first));
            first.0 += 1;
        }
        self
    }

    /// With these instructions of GLSL.std.450 as well.
    #[must_use]
    pub const fn with_std(mut self, mut instructions: &[GlslStd450]) -> Self {
        while let [instruction, rest @ ..] = instructions {
            self.set(std_bit(instruction.0 as usize));
            instructions = rest;
        }
        self
    }

    #[inline(always)]
    pub(crate) const fn insert(&mut self, op: Op) {
        self.set(bit(op));
    }

    #[inline]
    const fn set(&mut self, bit: usize) {
        self.0[bit / 64 % 8] |= 1 << (bit % 64);
    }

    /// Whether it may hold this one.
    #[inline]
    pub fn may_hold(&self, op: Op) -> bool {
        self.0[bit(op) / 64 % 8] >> (bit(op) % 64) & 1 != 0
    }

    /// Whether it holds this opcode, which is never so of a rare one that shares its bit. This takes no branch.
    #[inline(always)]
    pub fn has_common(&self, code: Code) -> bool {
        let bit = usize::from(code.0);
        (self.0[bit / 64 % 8] >> (bit % 64) & 1 != 0) & (bit < EXACT)
    }

    /// Whether the two may have one in common.
    #[inline]
    pub fn may_meet(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (a, b)| common | a & b) != 0
    }
}

#[inline]
const fn std_bit(number: usize) -> usize {
    FIRST_STD + if number < LAST_STD { number } else { LAST_STD }
}

#[inline(always)]
const fn bit(op: Op) -> usize {
    match op {
        Op::Core(Code(code)) if (code as usize) < EXACT => code as usize,
        Op::Core(Code(code)) => EXACT + code as usize % SHARED,
        Op::Std(op) => std_bit(op.get().0 as usize),
        Op::Loop => LOOP,
        Op::Switch => LOOP + 1,
        Op::If => LOOP + 2,
        Op::Result => LOOP + 3,
        _ => LOOP + 4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Notes, Type};

    #[test]
    fn a_body_knows_what_it_may_hold_after_any_change() {
        let (products, sines) = (OpSet::codes(&[Code::FMul]), OpSet::of(&[]).with_std(&[GlslStd450::Sin]));
        let mut body = Body::default();
        let sum = body.append(Code::FAdd.into(), Type::F32, &[], Notes::NONE);
        assert!(!body.ops().may_meet(&products) && !body.ops().may_meet(&sines));
        body.replace(sum, GlslStd450::Sin, &[]);
        assert!(!body.ops().may_meet(&products) && body.ops().may_meet(&sines));
        body[sum].op = Code::FMul.into();
        assert!(body.ops().may_meet(&products));
    }
}
