//! Spells operations that a target lacks in terms of those that it has, with the same result for every input.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Body, Error, Func, Function, Local, Module, Notes, Op, Operand, Type};

use crate::rewrite::{Action, Operands, Rewriter, rewrite_some};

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
}

impl Polyfills {
    fn covers(self, op: Op) -> bool {
        match op {
            Op::Core(C::SRem | C::FRem) => self.remainder,
            Op::Core(C::SMod) => self.constant_modulus,
            Op::Core(C::LogicalAnd | C::LogicalOr) => self.vector_logic,
            Op::Core(C::QuantizeToF16) => self.quantize,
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
    let mut helpers = Helpers::default();
    rewrite_some(module, |op| polyfills.covers(op), |rewriter, local| Ok(replace(rewriter, local, &mut helpers)))
}

fn replace(rw: &mut Rewriter<'_>, local: Local, helpers: &mut Helpers) -> Action {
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

fn remainder(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand) -> Operand {
    let quotient = rw.emit(C::SDiv, ty, &[a, b]);
    let product = rw.emit(C::IMul, ty, &[b, quotient]);
    rw.emit(C::ISub, ty, &[a, product])
}

/// The remainder, moved by `b` where their signs differ.
fn modulus(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand) -> Operand {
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
fn may_be_constant(rw: &Rewriter<'_>, local: Local) -> bool {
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

fn either(rw: &mut Rewriter<'_>, ty: Type, a: Operand, b: Operand) -> Operand {
    if ty == Type::BOOL {
        return rw.emit(C::LogicalOr, ty, &[a, b]);
    }
    let yes = rw.splat(ty, 1).into();
    rw.emit(C::Select, ty, &[a, yes, b])
}

fn quantize(rw: &mut Rewriter<'_>, ty: Type, value: Operand) -> Operand {
    if ty != Type::F32 {
        let mut lanes = Operands::new();
        for lane in 0..rw.lanes(ty) {
            let lane = rw.extract(value, lane);
            lanes.push(quantize(rw, Type::F32, lane));
        }
        return rw.emit(C::CompositeConstruct, ty, &lanes);
    }
    let (pair_type, zero) = (rw.vector_type(ty, 2), rw.zero(ty).into());
    let pair = rw.emit(C::CompositeConstruct, pair_type, &[value, zero]);
    let packed = rw.emit(G::PackHalf2x16, Type::U32, &[pair]);
    let unpacked = rw.emit(G::UnpackHalf2x16, pair_type, &[packed]);
    let rounded = rw.extract(unpacked, 0);
    // What would be a subnormal half has to become zero.
    let smallest = rw.splat(ty, half::f16::MIN_POSITIVE.to_f32().to_bits().into()).into();
    let magnitude = rw.emit(G::FAbs, ty, &[rounded]);
    let is_tiny = rw.emit(C::FOrdLessThan, Type::BOOL, &[magnitude, smallest]);
    rw.emit(C::Select, ty, &[is_tiny, zero, rounded])
}

/// One function for each operation and type that would be too long to repeat.
#[derive(Default)]
struct Helpers(FxHashMap<(G, Type), Func>);

impl Helpers {
    fn extreme(&mut self, rw: &mut Rewriter<'_>, op: G, ty: Type, a: Operand, b: Operand) -> Operand {
        let helper = *self.0.entry((op, ty)).or_insert_with(|| extreme_function(rw, op, ty));
        rw.emit(C::FunctionCall, ty, &[Operand::Function(helper), a, b])
    }
}

fn extreme_function(module: &mut Module, op: G, ty: Type) -> Func {
    let (name, plain) = if op == G::NMin { ("minNumber", G::FMin) } else { ("maxNumber", G::FMax) };
    let flags = module.with_component(ty, Type::BOOL);
    let mut body = Body::default();
    let [a, b] = ["a", "b"]
        .map(|name| body.append(Op::Param, ty, &[], Notes { name: module.add_string(name), ..Notes::NONE }).into());
    let mut emit = |op: Op, ty, operands: &[Operand]| Operand::from(body.append(op, ty, operands, Notes::NONE));
    let mut result = emit(plain.into(), ty, &[a, b]);
    for (tested, other) in [(b, a), (a, b)] {
        let is_nan = emit(C::IsNan.into(), flags, &[tested]);
        result = emit(C::Select.into(), ty, &[is_nan, other, result]);
    }
    emit(C::ReturnValue.into(), Type::VOID, &[result]);
    let name = module.add_string(name);
    module.functions.push(Function { body, ..Function::new(name, &[ty, ty], ty) })
}
