//! Functions on one integer.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Op, Operand, Type};

use super::Helper;
use crate::rewrite::Rewriter;

pub(super) const MODULO: Helper = ("modulo", &["x", "y"], |rw, ty, it| {
    let (zero, remainder) = (rw.zero(ty).into(), remainder(rw, ty, it, C::SDiv));
    let [first, second] = [remainder, it[1]].map(|value| rw.emit(C::SLessThan, Type::BOOL, &[value, zero]));
    let is_inexact = rw.emit(C::INotEqual, Type::BOOL, &[remainder, zero]);
    let signs_differ = rw.emit(C::LogicalNotEqual, Type::BOOL, &[first, second]);
    let moves = rw.emit(C::LogicalAnd, Type::BOOL, &[is_inexact, signs_differ]);
    let moved = rw.emit(C::IAdd, ty, &[remainder, it[1]]);
    rw.emit(C::Select, ty, &[moves, moved, remainder])
});

fn remainder(rw: &mut Rewriter<'_>, ty: Type, operands: &[Operand], division: C) -> Operand {
    let quotient = rw.emit(division, ty, operands);
    let product = rw.emit(C::IMul, ty, &[operands[1], quotient]);
    rw.emit(C::ISub, ty, &[operands[0], product])
}

/// `b` if it compares so with `a`, else `a`.
fn prefer(rw: &mut Rewriter<'_>, ty: Type, comparison: C, a: Operand, b: Operand) -> Operand {
    let holds = rw.emit(comparison, Type::BOOL, &[b, a]);
    let [a, b] = [a, b].map(|value| cast(rw, ty, value));
    rw.emit(C::Select, ty, &[holds, b, a])
}

fn clamp(rw: &mut Rewriter<'_>, ty: Type, [greater, less]: [C; 2], operands: &[Operand]) -> Operand {
    let raised = prefer(rw, ty, greater, operands[0], operands[1]);
    prefer(rw, ty, less, raised, operands[2])
}

fn cast(rw: &mut Rewriter<'_>, ty: Type, value: Operand) -> Operand {
    if rw.type_of(value) == ty { value } else { rw.emit(C::Bitcast, ty, &[value]) }
}

/// What needs nothing but arithmetic and comparisons.
pub(super) fn integer_function(op: Op) -> Option<Helper> {
    const PAIR: &[&str] = &["x", "y"];
    const RANGE: &[&str] = &["x", "low", "high"];
    let Op::Std(op) = op else {
        return (op.code() == C::UMod).then_some(("remainder", PAIR, |rw, ty, it| remainder(rw, ty, it, C::UDiv)));
    };
    Some(match op.get() {
        G::SMin => ("minInt", PAIR, |rw, ty, it| prefer(rw, ty, C::SLessThan, it[0], it[1])),
        G::SMax => ("maxInt", PAIR, |rw, ty, it| prefer(rw, ty, C::SGreaterThan, it[0], it[1])),
        G::UMin => ("minUint", PAIR, |rw, ty, it| prefer(rw, ty, C::ULessThan, it[0], it[1])),
        G::UMax => ("maxUint", PAIR, |rw, ty, it| prefer(rw, ty, C::UGreaterThan, it[0], it[1])),
        G::SClamp => ("clampInt", RANGE, |rw, ty, it| clamp(rw, ty, [C::SGreaterThan, C::SLessThan], it)),
        G::UClamp => ("clampUint", RANGE, |rw, ty, it| clamp(rw, ty, [C::UGreaterThan, C::ULessThan], it)),
        G::SAbs => ("absInt", &["x"], |rw, ty, it| {
            let negated = rw.emit(C::SNegate, ty, it);
            prefer(rw, ty, C::SGreaterThan, it[0], negated)
        }),
        G::SSign => ("signInt", &["x"], |rw, ty, it| {
            let [low, high] = [u64::MAX, 1].map(|bits| rw.splat(ty, bits).into());
            clamp(rw, ty, [C::SGreaterThan, C::SLessThan], &[it[0], low, high])
        }),
        _ => return None,
    })
}

/// What is made of bitwise operators.
pub(super) fn function(op: Op) -> Option<Helper> {
    const FIELD: &[&str] = &["base", "offset", "count"];
    let helper: Helper = match op {
        Op::Core(C::BitCount) => ("countBits", &["x"], |rw, ty, it| Word(rw).run(ty, |word| word.count(it[0]))),
        Op::Core(C::BitReverse) => ("reverseBits", &["x"], |rw, ty, it| Word(rw).run(ty, |word| word.reverse(it[0]))),
        Op::Core(C::BitFieldUExtract) => {
            ("extractBits", FIELD, |rw, ty, it| Word(rw).run(ty, |word| word.extract(C::ShiftRightLogical, it)))
        }
        Op::Core(C::BitFieldSExtract) => ("extractSignedBits", FIELD, |rw, ty, it| {
            Word(rw).run(ty, |word| word.extract(C::ShiftRightArithmetic, it))
        }),
        Op::Core(C::BitFieldInsert) => ("insertBits", &["base", "insert", "offset", "count"], |rw, ty, it| {
            Word(rw).run(ty, |word| word.insert(it))
        }),
        Op::Std(op) => match op.get() {
            G::FindUMsb => ("highestBit", &["x"], |rw, ty, it| Word(rw).run(ty, |word| word.highest(it[0]))),
            G::FindSMsb => {
                ("highestSignedBit", &["x"], |rw, ty, it| Word(rw).run(ty, |word| word.highest_signed(it[0])))
            }
            G::FindILsb => ("lowestBit", &["x"], |rw, ty, it| Word(rw).run(ty, |word| word.lowest(it[0]))),
            _ => return None,
        },
        _ => return None,
    };
    Some(helper)
}

/// Computes on 32 unsigned bits.
struct Word<'a, 'm>(&'a mut Rewriter<'m>);

/// For each distance, the lower of each two groups of that many bits.
const HALVES: [(u32, u32); 5] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

impl Word<'_, '_> {
    fn run(mut self, ty: Type, compute: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let result = compute(&mut self);
        match self.0.bits(ty) {
            Some(32) => cast(self.0, ty, result),
            _ => self.0.emit(C::SConvert, ty, &[result]),
        }
    }

    fn number(&mut self, number: u32) -> Operand {
        self.0.splat(Type::U32, number.into()).into()
    }

    fn apply(&mut self, code: C, a: Operand, b: Operand) -> Operand {
        self.0.emit(code, Type::U32, &[a, b])
    }

    fn with(&mut self, code: C, a: Operand, number: u32) -> Operand {
        let b = self.number(number);
        self.apply(code, a, b)
    }

    /// The lower and the upper of each two groups, both in the lower's place.
    fn halves(&mut self, x: Operand, (distance, mask): (u32, u32)) -> [Operand; 2] {
        [x, self.with(C::ShiftRightLogical, x, distance)].map(|bits| self.with(C::BitwiseAnd, bits, mask))
    }

    fn count(&mut self, x: Operand) -> Operand {
        HALVES.into_iter().fold(x, |x, step| {
            let [lower, upper] = self.halves(x, step);
            self.apply(C::IAdd, lower, upper)
        })
    }

    fn reverse(&mut self, x: Operand) -> Operand {
        HALVES.into_iter().fold(x, |x, step| {
            let [lower, upper] = self.halves(x, step);
            let raised = self.with(C::ShiftLeftLogical, lower, step.0);
            self.apply(C::BitwiseOr, raised, upper)
        })
    }

    fn highest(&mut self, x: Operand) -> Operand {
        let smeared = HALVES.into_iter().fold(x, |x, (distance, _)| {
            let shifted = self.with(C::ShiftRightLogical, x, distance);
            self.apply(C::BitwiseOr, x, shifted)
        });
        let count = self.count(smeared);
        self.with(C::ISub, count, 1)
    }

    fn highest_signed(&mut self, x: Operand) -> Operand {
        let sign = self.with(C::ShiftRightArithmetic, x, 31);
        let magnitude = self.apply(C::BitwiseXor, x, sign);
        self.highest(magnitude)
    }

    fn lowest(&mut self, x: Operand) -> Operand {
        let negated = self.0.emit(C::SNegate, Type::U32, &[x]);
        let alone = self.apply(C::BitwiseAnd, x, negated);
        self.highest(alone)
    }

    /// A field's offset, and how many bits it leaves over. The latter is too far to shift if the field is empty.
    fn field(&mut self, operands: &[Operand]) -> [Operand; 2] {
        let [offset, count] = [0, 1].map(|index| match self.0.bits(self.0.type_of(operands[index])) {
            Some(32) => operands[index],
            _ => self.0.emit(C::UConvert, Type::U32, &[operands[index]]),
        });
        let width = self.number(32);
        [offset, self.apply(C::ISub, width, count)]
    }

    fn unless_empty(&mut self, rest: Operand, bits: Operand) -> Operand {
        let [width, zero] = [32, 0].map(|number| self.number(number));
        let is_empty = self.0.emit(C::IEqual, Type::BOOL, &[rest, width]);
        self.0.emit(C::Select, Type::U32, &[is_empty, zero, bits])
    }

    fn extract(&mut self, shift: C, operands: &[Operand]) -> Operand {
        let [offset, rest] = self.field(&operands[1..]);
        let above = self.apply(C::ISub, rest, offset);
        let raised = self.apply(C::ShiftLeftLogical, operands[0], above);
        let field = self.apply(shift, raised, rest);
        self.unless_empty(rest, field)
    }

    fn insert(&mut self, operands: &[Operand]) -> Operand {
        let ([offset, rest], all) = (self.field(&operands[2..]), self.number(u32::MAX));
        let ones = self.apply(C::ShiftRightLogical, all, rest);
        let [mask, moved] = [ones, operands[1]].map(|bits| self.apply(C::ShiftLeftLogical, bits, offset));
        let (mask, changes) = (self.unless_empty(rest, mask), self.apply(C::BitwiseXor, operands[0], moved));
        let flips = self.apply(C::BitwiseAnd, changes, mask);
        self.apply(C::BitwiseXor, operands[0], flips)
    }
}
