//! Spells operations that a target lacks in terms of those that it has, with the same result for every input.

mod floats;
mod integers;

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Error, Local, Module, Op, OpSet, Operand, Type, View};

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

    /// The operations of the groups that are chosen.
    fn ops(self) -> OpSet {
        const NONE: OpSet = OpSet::of(&[]);
        const UNORDERED: [C; 4] =
            [C::FUnordLessThan, C::FUnordGreaterThan, C::FUnordLessThanEqual, C::FUnordGreaterThanEqual];
        let groups = [
            (self.remainder, &const { OpSet::codes(&[C::SRem, C::FRem]) }),
            (self.constant_modulus, &const { OpSet::codes(&[C::SMod]) }),
            (
                self.comparisons,
                &const { OpSet::codes(&[C::FUnordEqual, C::FOrdNotEqual]).with(&OpSet::codes(&UNORDERED)) },
            ),
            (self.nan_aware_extremes, &const { NONE.with_std(&[G::NMin, G::NMax, G::NClamp]) }),
            (self.vector_logic, &const { OpSet::codes(&[C::LogicalAnd, C::LogicalOr]) }),
            (self.quantize, &const { OpSet::codes(&[C::QuantizeToF16]) }),
            (self.extended_arithmetic, &const { NONE.with_range(C::IAddCarry, C::SMulExtended) }),
            (self.vector_bitcasts, &const { OpSet::codes(&[C::Bitcast]) }),
            (self.atomic_signs, &const { NONE.with_range(C::AtomicSMin, C::AtomicUMax) }),
        ];
        groups.iter().filter(|it| it.0).fold(NONE, |all, it| all.with(it.1))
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
    let (ops, mut helpers) = (polyfills.ops(), Helpers::default());
    rewrite_among(
        module,
        &ops,
        #[inline(always)]
        |view, local| ops.may_hold(view.body[local].op) && !is_usual(view, local),
        |rewriter, local| Ok(replace(rewriter, local, polyfills, &mut helpers)),
    )
}

/// Whether it is logic on scalars, or a cast that keeps its lanes or has a scalar on one side. Every target has those.
fn is_usual(view: View<'_>, local: Local) -> bool {
    let lanes = view.module.lanes(view.body[local].ty);
    match view.body[local].op.code() {
        C::LogicalAnd | C::LogicalOr => lanes == 1,
        C::Bitcast => lanes == 1 || [1, lanes].contains(&view.module.lanes(view.type_of(view.body.operands(local)[0]))),
        _ => false,
    }
}

fn replace(rw: &mut Rewriter<'_>, local: Local, polyfills: Polyfills, helpers: &mut Helpers) -> Action {
    let (op, ty, operands) = (rw.body[local].op, rw.body[local].ty, rw.operands(local));
    Action::Alias(match (op, &operands[..]) {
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
        (Op::Core(C::Bitcast), &[value]) => bitcast_in_groups(rw, ty, value),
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
