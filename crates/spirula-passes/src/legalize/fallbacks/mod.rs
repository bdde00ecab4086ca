//! Spells out the built-in functions and operators that old versions of a language lack, mostly as helper functions.
//!
//! What this writes needs no further fallback. It should follow the [polyfills](super::apply_polyfills), whose output
//! may.

mod bits;
mod doubles;
mod floats;
mod matrices;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_grammar::{Class, Code as C, GlslStd450 as G, MemorySemantics as S, Scope};
use spirula_ir::{ConstantKind, Error, Func, Module, Op, OpSet, Operand, Type, TypeKind};

use super::ATOMICS;
use crate::rewrite::{Action, Operands, Rewriter, define_function, rewrite_among};

/// The groups of operations to replace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fallbacks {
    /// `SMod`, for targets that leave `%` undefined on negative numbers.
    pub modulus: bool,
    /// Atomic loads and stores, and atomics that order other accesses.
    pub ordered_atomics: bool,
    /// `Fma`, which becomes a product and a sum.
    pub fma: bool,
    /// A choice by lane among integers or booleans.
    pub integer_select: bool,
    /// Bit fields, bit counts, reversal and the search for a bit, on 32-bit integers.
    pub bit_functions: bool,
    /// Bit fields, inverse hyperbolic functions, outer products and inverse matrices, on 32 bits.
    pub rare_functions: bool,
    /// Of those, only outer products and inverse matrices.
    pub rare_matrix_functions: bool,
    /// Rounding, fractions, remainders, steps and dot products, on 64-bit floats.
    pub double_functions: bool,
    /// What came with integers as a type of their own: rounding, hyperbolic and matrix functions, tests for NaN and
    /// infinity, any choice by lane, integer remainders and extremes, and shifts and masks by a constant.
    pub first_generation: bool,
}

/// The body of a helper, given the type of its result and its arguments.
type Recipe = fn(&mut Rewriter<'_>, Type, &[Operand]) -> Operand;

/// A helper's name, the names of its parameters, and its body.
type Helper = (&'static str, &'static [&'static str], Recipe);

/// What stands in for an operation with this type and these operands, of which there is at least one.
type Rule = fn(&mut Replacer, &mut Rewriter<'_>, Op, Type, &[Operand]) -> Option<Operand>;

const NONE: OpSet = OpSet::of(&[]);
const SELECT: OpSet = OpSet::codes(&[C::Select]);
const BIT_FIELDS: OpSet = NONE.with_range(C::BitFieldInsert, C::BitFieldUExtract);
const BITS: OpSet = NONE.with_range(C::BitFieldInsert, C::BitCount).with_std(&[G::FindUMsb, G::FindSMsb, G::FindILsb]);
const RARE_MATRICES: OpSet = OpSet::codes(&[C::OuterProduct]).with_std(&[G::MatrixInverse]);

/// Whether it is chosen for a module, the only operations that it is asked about, and the rule.
type Group = (fn(Fallbacks, &Module) -> bool, &'static OpSet, Rule);

/// The first that is chosen and gives a value has its way.
const GROUPS: [Group; 11] = [
    (
        |it, _| it.modulus,
        &OpSet::codes(&[C::SMod]),
        |this, rw, _, ty, it| Some(this.call_by_lane(rw, bits::MODULO, ty, it)),
    ),
    (|it, module| it.double_functions && has_doubles(module), &OpSet::ALL, Replacer::double_function),
    (|it, _| it.first_generation, &SELECT, |_, rw, _, ty, it| select_by_lane(rw, ty, it)),
    (
        |it, _| it.integer_select,
        &SELECT,
        |_, rw, _, ty, it| {
            if rw.is_float(rw.component_type(ty)) { None } else { select_by_lane(rw, ty, it) }
        },
    ),
    (
        |it, _| it.fma,
        &NONE.with_std(&[G::Fma]),
        |_, rw, _, ty, it| {
            let product = rw.emit(C::FMul, ty, &it[..2]);
            Some(rw.emit(C::FAdd, ty, &[product, it[2]]))
        },
    ),
    (|it, _| it.ordered_atomics, &ATOMICS, |_, rw, op, ty, it| relax_atomic(rw, op, ty, it.into())),
    (|it, _| it.rare_functions, &BIT_FIELDS, Replacer::bit_function),
    (|it, _| it.rare_functions, &NONE.with_std(&[G::Asinh, G::Acosh, G::Atanh]), Replacer::first_generation),
    (|it, _| it.rare_functions || it.rare_matrix_functions, &RARE_MATRICES, Replacer::first_generation),
    (|it, _| it.bit_functions && !it.first_generation, &BITS, Replacer::bit_function),
    (|it, _| it.first_generation, &OpSet::ALL, Replacer::first_generation),
];

/// Runs the pass.
pub fn apply_fallbacks(module: &mut Module, fallbacks: Fallbacks) -> Result<(), Error> {
    let chosen = GROUPS.map(|group| group.0(fallbacks, module));
    let groups = || GROUPS.iter().zip(&chosen).filter(|it| *it.1).map(|it| it.0);
    let (ops, mut replacer) = (groups().fold(NONE, |all, it| all.with(it.1)), Replacer::default());
    rewrite_among(
        module,
        &ops,
        |view, local| ops.may_hold(view.body[local].op) && !view.body.operands(local).is_empty(),
        |rw, local| {
            let (op, ty, operands) = (rw.body[local].op, rw.body[local].ty, rw.operands(local));
            let value =
                groups().filter(|it| it.1.may_hold(op)).find_map(|it| it.2(&mut replacer, rw, op, ty, &operands));
            Ok(value.map_or(Action::Keep, Action::Alias))
        },
    )
}

fn has_doubles(module: &Module) -> bool {
    module.all_types().any(|ty| matches!(module.kind(ty), TypeKind::Float { bits: 64, .. }))
}

fn select_by_lane(rw: &mut Rewriter<'_>, ty: Type, operands: &[Operand]) -> Option<Operand> {
    (rw.type_of(operands[0]) != Type::BOOL)
        .then(|| by_lane(rw, ty, operands, |rw, ty, lanes| rw.emit(C::Select, ty, lanes)))
}

#[derive(Default)]
struct Replacer {
    /// By name, and the types of the result and the parameters.
    helpers: FxHashMap<(&'static str, SmallVec<[Type; 5]>), Func>,
}

impl Replacer {
    fn double_function(&mut self, rw: &mut Rewriter<'_>, op: Op, ty: Type, operands: &[Operand]) -> Option<Operand> {
        let helper = doubles::function(op).filter(|_| rw.bits(rw.type_of(operands[0])) == Some(64))?;
        Some(if op.code() == C::Dot {
            self.call(rw, helper, ty, operands)
        } else {
            self.call_by_lane(rw, helper, ty, operands)
        })
    }

    fn bit_function(&mut self, rw: &mut Rewriter<'_>, op: Op, ty: Type, operands: &[Operand]) -> Option<Operand> {
        let helper = bits::function(op).filter(|_| rw.bits(rw.type_of(operands[0])) == Some(32))?;
        Some(self.call_by_lane(rw, helper, ty, operands))
    }

    fn first_generation(&mut self, rw: &mut Rewriter<'_>, op: Op, ty: Type, operands: &[Operand]) -> Option<Operand> {
        if let Some(helper) = floats::function(op).or(matrices::function(op)) {
            return (rw.bits(rw.type_of(operands[0])) == Some(32)).then(|| self.call(rw, helper, ty, operands));
        }
        if let Some(helper) = bits::integer_function(op) {
            return Some(self.call_by_lane(rw, helper, ty, operands));
        }
        self.bits_by_arithmetic(rw, op.code(), ty, operands)
    }

    /// Shifts and masks whose constant makes them a product, a quotient or remainders.
    fn bits_by_arithmetic(
        &mut self,
        rw: &mut Rewriter<'_>,
        code: C,
        ty: Type,
        operands: &[Operand],
    ) -> Option<Operand> {
        let mut low_bits = |rw: &mut Rewriter<'_>, value, count: u32| {
            let power = rw.splat(ty, 1 << count).into();
            (self.call_by_lane(rw, bits::MODULO, ty, &[value, power]), power)
        };
        let (value, constant) = match *operands {
            [value] if code == C::Not => {
                let all = rw.splat(ty, u64::MAX).into();
                return Some(rw.emit(C::ISub, ty, &[all, value]));
            }
            [mask, value] if code == C::BitwiseAnd && mask.constant().is_some() => (value, mask),
            [value, constant] => (value, constant),
            _ => return None,
        };
        let constant = u32::try_from(rw.splat_bits(constant)?).ok()?;
        let (low, high) = (constant.trailing_zeros(), 32 - constant.leading_zeros());
        match code {
            C::ShiftLeftLogical if constant < 31 => {
                let power = rw.splat(ty, 1 << constant).into();
                Some(rw.emit(C::IMul, ty, &[value, power]))
            }
            C::ShiftRightArithmetic | C::ShiftRightLogical if constant < 31 => {
                let (dropped, power) = low_bits(rw, value, constant);
                let multiple = rw.emit(C::ISub, ty, &[value, dropped]);
                Some(rw.emit(if code == C::ShiftRightLogical { C::UDiv } else { C::SDiv }, ty, &[multiple, power]))
            }
            C::BitwiseAnd if high < 31 && low + constant.count_ones() == high => {
                let kept = low_bits(rw, value, high).0;
                let dropped = (low > 0).then(|| low_bits(rw, value, low).0);
                Some(dropped.map_or(kept, |dropped| rw.emit(C::ISub, ty, &[kept, dropped])))
            }
            _ => None,
        }
    }

    fn call(
        &mut self,
        rw: &mut Rewriter<'_>,
        (name, names, recipe): Helper,
        ty: Type,
        arguments: &[Operand],
    ) -> Operand {
        let types: SmallVec<_> = [ty].into_iter().chain(arguments.iter().map(|&it| rw.type_of(it))).collect();
        let parameters: SmallVec<[_; 4]> = names.iter().copied().zip(types[1..].iter().copied()).collect();
        let define = || define_function(rw, name, &parameters, |rw, arguments| recipe(rw, ty, arguments));
        let helper = *self.helpers.entry((name, types)).or_insert_with(define);
        rw.emit(C::FunctionCall, ty, &[&[Operand::Function(helper)], arguments].concat())
    }

    fn call_by_lane(&mut self, rw: &mut Rewriter<'_>, helper: Helper, ty: Type, arguments: &[Operand]) -> Operand {
        by_lane(rw, ty, arguments, |rw, ty, lanes| self.call(rw, helper, ty, lanes))
    }
}

/// Applies a scalar operation to each lane. An operand that is a scalar serves them all.
fn by_lane(
    rw: &mut Rewriter<'_>,
    ty: Type,
    operands: &[Operand],
    mut scalar: impl FnMut(&mut Rewriter<'_>, Type, &[Operand]) -> Operand,
) -> Operand {
    if rw.lanes(ty) == 1 {
        return scalar(rw, ty, operands);
    }
    let (component, mut results) = (rw.component_type(ty), Operands::new());
    for lane in 0..rw.lanes(ty) {
        let lanes: Operands = operands.iter().map(|&it| lane_of(rw, it, lane)).collect();
        results.push(scalar(rw, component, &lanes));
    }
    rw.emit(C::CompositeConstruct, ty, &results)
}

fn lane_of(rw: &mut Rewriter<'_>, value: Operand, lane: u32) -> Operand {
    match value.constant().map(|constant| rw.constants[constant].kind) {
        _ if rw.lanes(rw.type_of(value)) == 1 => value,
        Some(ConstantKind::Composite(parts)) if let Some(&part) = rw.list(parts).get(lane as usize) => part,
        _ => rw.extract(value, lane),
    }
}

/// A relaxed read-modify-write, between barriers if the atomic orders other accesses.
fn relax_atomic(rw: &mut Rewriter<'_>, op: Op, ty: Type, mut operands: Operands) -> Option<Operand> {
    let mut code = op.entry().filter(|entry| entry.class() == Some(Class::Atomic)).map(|_| op.code())?;
    let ty = if code == C::AtomicStore { rw.type_of(operands[operands.len() - 1]) } else { ty };
    let semantics = rw.number(*operands.get(2)?).filter(|_| rw.is_scalar(ty))?;
    match code {
        C::AtomicLoad if rw.is_integer(ty) => {
            code = C::AtomicOr;
            operands.push(rw.zero(ty).into());
        }
        C::AtomicStore => code = C::AtomicExchange,
        _ => {}
    }
    let storage = semantics & (S::UniformMemory | S::WorkgroupMemory | S::ImageMemory).0;
    let barrier = |rw: &mut Rewriter<'_>, half: S| {
        if storage != 0 && S(semantics).intersects(half | S::AcquireRelease | S::SequentiallyConsistent) {
            let operands = [Scope::Device.0, storage | S::AcquireRelease.0].map(|number| rw.index(number));
            rw.emit(C::MemoryBarrier, Type::VOID, &operands);
        }
    };
    let orders = if matches!(code, C::AtomicCompareExchange | C::AtomicCompareExchangeWeak) { 2 } else { 1 };
    operands.iter_mut().skip(2).take(orders).for_each(|order| *order = rw.index(0));
    barrier(rw, S::Release);
    let old = rw.emit(code, ty, &operands);
    barrier(rw, S::Acquire);
    Some(old)
}
