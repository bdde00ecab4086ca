//! Spells operations that a target lacks in terms of those that it has, with the same result for every input.

mod floats;
mod integers;

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Error, Local, Module, Op, OpSet, Operand, Type};

use crate::rewrite::{Action, Rewriter, rewrite_among};
use floats::{Helpers, quantize};
use integers::{atomic_extreme, bitcast_in_groups, extended_arithmetic, may_be_constant, modulus, remainder};

/// The groups of operations to replace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Polyfills {
    /// `SRem` and `FRem`, whose sign follows the dividend.
    pub remainder: bool,
    /// `SMod` of constant expressions, for compilers that fold `%` as C does although they compile it to `SMod`.
    pub constant_modulus: bool,
    /// Float comparisons other than those of C, whose `!=` alone is unordered.
    pub comparisons: bool,
    /// `NMin`, `NMax` and `NClamp`, which pass over a NaN.
    pub nan_aware_extremes: bool,
    /// `LogicalAnd` and `LogicalOr` on vectors.
    pub vector_logic: bool,
    /// `QuantizeToF16`.
    pub quantize: bool,
    /// Carries, borrows and high products, other than on 32-bit integers of the operation's own sign.
    pub extended_arithmetic: bool,
    /// Carries, borrows and high products on those too.
    pub all_extended_arithmetic: bool,
    /// `Bitcast` between vectors of different lengths.
    pub vector_bitcasts: bool,
    /// An atomic minimum or maximum on memory of the other sign.
    pub atomic_signs: bool,
}

impl Polyfills {
    /// Every group that a full-featured language needs.
    pub const USUAL: Self = Self {
        all_extended_arithmetic: false,
        remainder: true,
        constant_modulus: true,
        comparisons: true,
        nan_aware_extremes: true,
        vector_logic: true,
        quantize: true,
        extended_arithmetic: true,
        vector_bitcasts: true,
        atomic_signs: true,
    };

    #[inline]
    fn covers(self, op: Op) -> bool {
        match op {
            Op::Core(C::SRem | C::FRem) => self.remainder,
            Op::Core(C::SMod) => self.constant_modulus,
            Op::Core(C::LogicalAnd | C::LogicalOr) => self.vector_logic,
            Op::Core(C::QuantizeToF16) => self.quantize,
            Op::Core(C::IAddCarry | C::ISubBorrow | C::UMulExtended | C::SMulExtended) => self.extended_arithmetic,
            Op::Core(C::Bitcast) => self.vector_bitcasts,
            Op::Core(C::AtomicSMin | C::AtomicUMin | C::AtomicSMax | C::AtomicUMax) => self.atomic_signs,
            Op::Core(C::FOrdNotEqual | C::FUnordEqual) => self.comparisons,
            Op::Core(code) => self.comparisons && ordered_opposite(code).is_some(),
            Op::Std(op) => self.nan_aware_extremes && matches!(op.get(), G::NMin | G::NMax | G::NClamp),
            _ => false,
        }
    }
}

fn ordered_opposite(code: C) -> Option<C> {
    Some(match code {
        C::FUnordLessThan => C::FOrdGreaterThanEqual,
        C::FUnordGreaterThan => C::FOrdLessThanEqual,
        C::FUnordLessThanEqual => C::FOrdGreaterThan,
        C::FUnordGreaterThanEqual => C::FOrdLessThan,
        _ => return None,
    })
}

/// Runs the pass.
pub fn apply_polyfills(module: &mut Module, polyfills: Polyfills) -> Result<(), Error> {
    const OPS: OpSet =
        OpSet::codes(&[C::Bitcast, C::QuantizeToF16, C::LogicalAnd, C::LogicalOr, C::FUnordEqual, C::FOrdNotEqual])
            .with_range(C::SRem, C::FRem)
            .with_range(C::IAddCarry, C::SMulExtended)
            .with_range(C::AtomicSMin, C::AtomicUMax)
            .with_std(&[G::NMin, G::NMax, G::NClamp])
            .with(&OpSet::codes(&[
                C::FUnordLessThan,
                C::FUnordGreaterThan,
                C::FUnordLessThanEqual,
                C::FUnordGreaterThanEqual,
            ]));
    let mut helpers = Helpers::default();
    rewrite_among(
        module,
        &OPS,
        |view, local| polyfills.covers(view.body[local].op),
        |rewriter, local| Ok(replace(rewriter, local, polyfills, &mut helpers)),
    )
}

fn replace(rw: &mut Rewriter<'_>, local: Local, polyfills: Polyfills, helpers: &mut Helpers) -> Action {
    let (op, ty, operands) = (rw.body[local].op, rw.body[local].ty, rw.operands(local));
    Action::Alias(match (op, &operands[..]) {
        (Op::Core(C::LogicalAnd | C::LogicalOr), _) if ty == Type::BOOL => return Action::Keep,
        (Op::Core(C::LogicalAnd), &[a, b]) => {
            let no = rw.splat(ty, 0).into();
            rw.emit(C::Select, ty, &[a, b, no])
        }
        (Op::Core(C::LogicalOr), &[a, b]) => either(rw, ty, a, b),
        (Op::Core(C::SRem), &[a, b]) => remainder(rw, ty, a, b),
        (Op::Core(C::SMod), &[a, b]) if may_be_constant(rw, local) => modulus(rw, ty, a, b),
        (Op::Core(code @ (C::IAddCarry | C::ISubBorrow | C::UMulExtended | C::SMulExtended)), &[a, b])
            if polyfills.all_extended_arithmetic
                || (rw.bits(rw.type_of(a)), rw.sign(rw.type_of(a))) != (Some(32), Some(code == C::SMulExtended)) =>
        {
            extended_arithmetic(rw, code, ty, a, b)
        }
        (Op::Core(C::Bitcast), &[value]) => {
            let (from, to) = (rw.lanes(rw.type_of(value)), rw.lanes(ty));
            if from == to || from.min(to) == 1 {
                return Action::Keep;
            }
            bitcast_in_groups(rw, ty, value)
        }
        (Op::Core(code), &[pointer, scope, semantics, value])
            if rw.sign(ty) == Some(matches!(code, C::AtomicUMin | C::AtomicUMax)) =>
        {
            atomic_extreme(rw, code, ty, [pointer, scope, semantics, value])
        }
        (Op::Core(C::FRem), &[a, b]) => {
            let quotient = rw.emit(C::FDiv, ty, &[a, b]);
            let whole = rw.emit(G::Trunc, ty, &[quotient]);
            let product = rw.emit(C::FMul, ty, &[b, whole]);
            rw.emit(C::FSub, ty, &[a, product])
        }
        (Op::Core(code @ (C::FOrdNotEqual | C::FUnordEqual)), _) => {
            let (less, greater) = (rw.emit(C::FOrdLessThan, ty, &operands), rw.emit(C::FOrdGreaterThan, ty, &operands));
            let differs = either(rw, ty, less, greater);
            if code == C::FOrdNotEqual { differs } else { rw.emit(C::LogicalNot, ty, &[differs]) }
        }
        (Op::Core(C::QuantizeToF16), &[value]) if rw.component_type(ty) == Type::F32 => quantize(rw, ty, value),
        (Op::Std(op), &[a, b]) => helpers.extreme(rw, op.get(), ty, a, b),
        (Op::Std(_), &[value, low, high]) => {
            let raised = helpers.extreme(rw, G::NMax, ty, value, low);
            helpers.extreme(rw, G::NMin, ty, raised, high)
        }
        _ => {
            let Some(opposite) = ordered_opposite(op.code()) else { return Action::Keep };
            let opposite = rw.emit(opposite, ty, &operands);
            rw.emit(C::LogicalNot, ty, &[opposite])
        }
    })
}

fn either(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand) -> Operand {
    if ty == Type::BOOL {
        return rw.emit(C::LogicalOr, ty, &[a, b]);
    }
    let yes = rw.splat(ty, 1).into();
    rw.emit(C::Select, ty, &[a, yes, b])
}
