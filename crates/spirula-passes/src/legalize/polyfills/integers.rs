//! Operations on integers and bits.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{ConstantKind, Exit, Local, Op, Operand, Type, When};

use super::either;
use crate::rewrite::{Operands, Rewriter};

pub(super) fn remainder(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand) -> Operand {
    let quotient = rw.emit(C::SDiv, ty, &[a, b]);
    let product = rw.emit(C::IMul, ty, &[b, quotient]);
    rw.emit(C::ISub, ty, &[a, product])
}

/// The remainder, moved by `b` where their signs differ.
pub(super) fn modulus(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand) -> Operand {
    let (flags, zero) = (rw.with_component(ty, Type::BOOL), rw.zero(ty).into());
    let remainder = remainder(rw, ty, a, b);
    let signs = rw.emit(C::BitwiseXor, ty, &[remainder, b]);
    let agree = rw.emit(C::SGreaterThanEqual, flags, &[signs, zero]);
    let is_exact = rw.emit(C::IEqual, flags, &[remainder, zero]);
    let stays = either(rw, flags, agree, is_exact);
    let moved = rw.emit(C::IAdd, ty, &[remainder, b]);
    rw.emit(C::Select, ty, &[stays, remainder, moved])
}

/// False if a short search finds something that no compiler can fold among what `local` is computed from.
pub(super) fn may_be_constant(rw: &Rewriter<'_>, local: Local) -> bool {
    let mut pending = smallvec::SmallVec::<[Local; 16]>::from_slice(&[local]);
    for _ in 0..64 {
        let Some(local) = pending.pop() else { break };
        if matches!(rw.body[local].op, Op::Param | Op::Core(C::Load | C::FunctionCall)) {
            return false;
        }
        pending.extend(rw.body.operands(local).iter().take(4).filter_map(|operand| operand.local()));
    }
    true
}

/// The low half and the carry, borrow or high half, as the struct `result`.
pub(super) fn extended_arithmetic(rw: &mut Rewriter<'_>, code: C, result: Type, a: Operand, b: Operand) -> Operand {
    let ty = rw.type_of(a);
    let plain = match code {
        C::IAddCarry => C::IAdd,
        C::ISubBorrow => C::ISub,
        _ => C::IMul,
    };
    let low = rw.emit(plain, ty, &[a, b]);
    let high = if plain == C::IMul {
        high_product(rw, ty, a, b, code == C::SMulExtended)
    } else {
        let (flags, one, zero) = (rw.with_component(ty, Type::BOOL), rw.splat(ty, 1).into(), rw.zero(ty).into());
        let wraps = rw.emit(C::ULessThan, flags, &if plain == C::IAdd { [low, a] } else { [a, b] });
        rw.emit(C::Select, ty, &[wraps, one, zero])
    };
    rw.emit(C::CompositeConstruct, result, &[low, high])
}

/// Long multiplication with digits of half the width, so that no partial sum overflows.
fn high_product(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand, signed: bool) -> Operand {
    let bits = u64::from(rw.bits(ty).unwrap_or(32));
    let [half, mask, top] =
        [bits / 2, (1 << (bits / 2)) - 1, bits - 1].map(|number| Operand::from(rw.splat(ty, number)));
    let mut apply = |code: C, x, y| rw.emit(code, ty, &[x, y]);
    let [(a_low, a_high), (b_low, b_high)] =
        [a, b].map(|x| (apply(C::BitwiseAnd, x, mask), apply(C::ShiftRightLogical, x, half)));
    let [lowest, left, right, highest] =
        [(a_low, b_low), (a_high, b_low), (a_low, b_high), (a_high, b_high)].map(|(x, y)| apply(C::IMul, x, y));
    let carry = apply(C::ShiftRightLogical, lowest, half);
    let left = apply(C::IAdd, left, carry);
    let kept = apply(C::BitwiseAnd, left, mask);
    let right = apply(C::IAdd, right, kept);
    let mut high = highest;
    for middle in [left, right] {
        let carry = apply(C::ShiftRightLogical, middle, half);
        high = apply(C::IAdd, high, carry);
    }
    // Read as unsigned, a negative factor is too large by two to the width.
    for (factor, other) in [(a, b), (b, a)].into_iter().filter(|_| signed) {
        let sign = apply(C::ShiftRightArithmetic, factor, top);
        let excess = apply(C::BitwiseAnd, sign, other);
        high = apply(C::ISub, high, excess);
    }
    high
}

/// Casts each component of the vector that has fewer on its own.
pub(super) fn bitcast_in_groups(rw: &mut Rewriter<'_>, to: Type, value: Operand) -> Operand {
    let from = rw.type_of(value);
    let groups = rw.lanes(from).min(rw.lanes(to));
    let [source, target] = [from, to].map(|ty| {
        let (component, lanes) = (rw.component_type(ty), rw.lanes(ty));
        rw.vector_type(component, lanes / groups)
    });
    let (width, unused) = (rw.lanes(source), rw.intern_constant(from, ConstantKind::Undefined).into());
    let mut parts = Operands::new();
    for group in 0..groups {
        let lanes = (group * width..(group + 1) * width).map(Operand::Literal);
        let part = match width {
            1 => rw.extract(value, group),
            _ => rw.emit(C::VectorShuffle, source, &[value, unused].into_iter().chain(lanes).collect::<Operands>()),
        };
        parts.push(rw.emit(C::Bitcast, target, &[part]));
    }
    rw.emit(C::CompositeConstruct, to, &parts)
}

/// An atomic minimum or maximum as a loop that guesses the old value until an exchange confirms it.
pub(super) fn atomic_extreme(
    rw: &mut Rewriter<'_>,
    code: C,
    ty: Type,
    [pointer, scope, semantics, value]: [Operand; 4],
) -> Operand {
    let extreme = match code {
        C::AtomicSMin => G::SMin,
        C::AtomicUMin => G::UMin,
        C::AtomicSMax => G::SMax,
        _ => G::UMax,
    };
    let (zero, relaxed) = (rw.zero(ty).into(), rw.zero(Type::U32).into());
    rw.emit(Op::Loop, Type::VOID, &[Operand::Literal(0), zero]);
    let guess = rw.emit(Op::Param, ty, &[]);
    let wanted = rw.emit(extreme, ty, &[guess, value]);
    let old = rw.emit(C::AtomicCompareExchange, ty, &[pointer, scope, semantics, relaxed, wanted, guess]);
    let is_done = rw.emit(C::IEqual, Type::BOOL, &[old, guess]);
    rw.emit(Op::Exit(Exit::Break, When::True), Type::VOID, &[is_done, guess]);
    rw.emit(Op::Exit(Exit::Continue, When::Always), Type::VOID, &[old]);
    rw.emit(Op::Continuing, Type::VOID, &[]);
    let next = rw.emit(Op::Param, ty, &[]);
    rw.emit(Op::Exit(Exit::Repeat, When::Always), Type::VOID, &[next]);
    rw.emit(Op::End, Type::VOID, &[]);
    rw.emit(Op::Result, ty, &[])
}
