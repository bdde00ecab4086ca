//! Keeps a compiler from evaluating what it would reject, for targets in which a constant expression that overflows or
//! leaves its domain is an error, even in code that never runs.
//!
//! An operation on constants is evaluated here if that gives a finite result. Otherwise, unless it cannot fail, one of
//! its operands passes through a function that returns its argument. So does a divisor, shift distance, index or bound
//! that may be constant and is not known to be in range. Specialization constants count as constants.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spirula_binary::Scalar;
use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{
    Body, ConstantData, ConstantKind, Error, Exit, Func, Local, Module, Op, OpSet, Operand, Type, TypeKind, View, When,
};

use crate::optimize::evaluate::{evaluate, is_known, scalars};
use crate::rewrite::{Action, Rewriter, define_function, rewrite_function};

/// Runs the pass. No function may name [an infinity or a NaN](super::compute_constants).
pub fn avoid_constant_errors(module: &mut Module) -> Result<(), Error> {
    let has_overrides = module.constants.values().any(|it| it.specialized);
    let is_open = |it: &ConstantData| !matches!(it.kind, ConstantKind::Scalar(_)) && module.is_integer(it.ty);
    let has_open_indices = has_overrides || module.constants.values().any(is_open);
    let (mut identities, known) = (FxHashMap::default(), RefCell::new(Known { has_overrides, ..Known::default() }));
    for function in module.functions.keys() {
        known.borrow_mut().reset();
        let view = View { module, body: &module.functions[function].body };
        if !has_open_indices && is_calm(view.body) {
            debug_assert!(view.body.order.iter().all(|&it| !known.borrow_mut().is_suspect(view, it)));
            continue;
        }
        rewrite_function(
            module,
            function,
            #[inline(always)]
            |view, local| known.borrow_mut().is_suspect(view, local),
            |rw, local| Ok(visit(rw, local, &mut known.borrow_mut(), &mut identities)),
        )?;
    }
    Ok(())
}

/// The operations whose later operands matter whatever the first is: the cases of [`Known::may_fail`], and constructors.
const FUSSY: OpSet = RISKY.with(&OpSet::codes(&[C::AccessChain, C::InBoundsAccessChain, C::CompositeConstruct]));
/// Those of them that a plain number can make fail.
const RISKY: OpSet = OpSet::of(&[])
    .with_range(C::VectorExtractDynamic, C::VectorInsertDynamic)
    .with_range(C::UDiv, C::SDiv)
    .with_range(C::UMod, C::SMod)
    .with_range(C::ShiftRightLogical, C::ShiftLeftLogical)
    .with_range(C::BitFieldInsert, C::BitFieldUExtract)
    .with_range(C::GroupNonUniformBroadcast, C::GroupNonUniformShuffleDown)
    .with_std(&[G::FClamp, G::NClamp, G::SClamp, G::UClamp, G::SmoothStep, G::Ldexp]);

/// A quicker look, which shows of most functions that no local is a constant and that only an index could fail.
fn is_calm(body: &Body) -> bool {
    let is_constant = |it: &Operand| it.constant().is_some();
    let makes_constant = |&local: &Local| match (body[local].op, body.operands(local)) {
        (Op::Exit(Exit::Continue, _), operands) => operands.iter().any(is_constant),
        (_, [Operand::Constant(_), rest @ ..]) => rest.iter().all(|it| is_constant(it) || it.literal().is_some()),
        _ => false,
    };
    !body.ops().may_meet(&RISKY) && !body.order.iter().any(makes_constant)
}

/// How much of a value a compiler may work out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Constancy {
    None,
    SomeLanes,
    Whole,
}

#[derive(Default)]
struct Known {
    /// By local, as far as any is more than `None`.
    locals: Vec<Constancy>,
    /// What the latest `continue` passes, last first. A printer may put that in place of the parameters.
    continued: Vec<Constancy>,
    /// Whether an `If` has had a constant condition. A printer may make `&&` or `||` of it.
    has_constant_branch: bool,
    /// Whether the module has any specialization constant.
    has_overrides: bool,
}

impl Known {
    fn reset(&mut self) {
        self.locals.clear();
        self.continued.clear();
        self.has_constant_branch = false;
    }

    #[inline]
    fn of(&self, operand: Operand) -> Constancy {
        match operand {
            Operand::Local(local) => self.locals.get(local.index()).copied().unwrap_or(Constancy::None),
            Operand::Constant(_) | Operand::Literal(_) => Constancy::Whole,
            _ => Constancy::None,
        }
    }

    fn set(&mut self, local: Local, constancy: Constancy) {
        if constancy != Constancy::None {
            self.locals.resize(self.locals.len().max(local.index() + 1), Constancy::None);
            self.locals[local.index()] = constancy;
        }
    }

    #[inline]
    fn is_constant(&self, op: Op, operands: &[Operand]) -> bool {
        operands.iter().all(|&it| self.of(it) == Constancy::Whole) && op.effects().is_empty() && !operands.is_empty()
    }

    /// Whether the instruction needs a visit. Of those that only pass constants on, it takes note.
    #[inline(always)]
    fn is_suspect(&mut self, view: View<'_>, local: Local) -> bool {
        let op = view.body[local].op;
        if matches!(op, Op::Core(C::Load | C::Store | C::Variable)) {
            return false;
        }
        let operands = view.body.operands(local);
        match (op, operands) {
            // Most chains have only plain numbers and variables, and most other operations start with a variable.
            (Op::Core(C::AccessChain), [base, indices @ ..]) => {
                let is_open = |&it: &Operand| self.of(it) != Constancy::None && view.module.scalar_bits(it).is_none();
                indices.iter().any(is_open) || self.has_overrides && has_open_length(view, *base)
            }
            (Op::Core(_) | Op::Std(_), [first, ..]) if self.of(*first) == Constancy::None && !FUSSY.may_hold(op) => {
                false
            }
            _ => self.is_suspect_after_all(view, local, op, operands),
        }
    }

    fn is_suspect_after_all(&mut self, view: View<'_>, local: Local, op: Op, operands: &[Operand]) -> bool {
        match op {
            Op::Core(_) | Op::Std(_) if self.is_constant(op, operands) => return true,
            Op::Core(C::CompositeConstruct) if view.module.sign(view.body[local].ty).is_none() => {}
            Op::Core(C::CompositeConstruct) => {
                let most = operands.iter().map(|&it| self.of(it)).max();
                self.set(local, most.map_or(Constancy::None, |it| it.min(Constancy::SomeLanes)));
            }
            Op::Core(_) | Op::Std(_) => {
                return FUSSY.may_hold(op) && (1..operands.len()).any(|at| self.may_fail(view, op, operands, at));
            }
            Op::If => self.has_constant_branch |= self.of(operands[0]) == Constancy::Whole,
            Op::Result if self.has_constant_branch && view.body[local].ty == Type::BOOL => {
                self.set(local, Constancy::Whole)
            }
            Op::Exit(Exit::Continue, When::Always) => {
                self.continued = operands.iter().rev().map(|&it| self.of(it)).collect()
            }
            Op::Param => self.continued.pop().into_iter().for_each(|it| self.set(local, it)),
            _ => {}
        }
        false
    }

    /// Whether a compiler may reject the operand at this position, whatever the first is.
    #[inline]
    fn may_fail(&self, view: View<'_>, op: Op, operands: &[Operand], at: usize) -> bool {
        let (module, operand) = (view.module, operands[at]);
        if at == 0 || self.of(operand) == Constancy::None {
            return false;
        }
        let always = |holds: fn(Scalar) -> bool| scalars(module, operand).is_some_and(|it| it.into_iter().all(holds));
        // For a rule on this operand and the one before it.
        let pair_fails = |holds: fn(Scalar, Scalar) -> bool| {
            let lanes = || scalars(module, operands[at - 1]).zip(scalars(module, operand));
            self.of(operands[at - 1]) != Constancy::None
                && !lanes().is_some_and(|(a, b)| a.into_iter().zip(b).all(|(a, b)| holds(a, b)))
        };
        let is_open = || module.scalar_bits(operand).is_none();
        match (op, at) {
            (Op::Core(C::AccessChain | C::InBoundsAccessChain), _) => {
                is_open() || at == 1 && has_open_length(view, operands[0]) && module.scalar_bits(operand) != Some(0)
            }
            (Op::Core(C::VectorExtractDynamic), 1) | (Op::Core(C::VectorInsertDynamic), 2) => is_open(),
            (Op::Core(C::UDiv | C::SDiv | C::UMod | C::SRem | C::SMod), _) => !always(|it| it.bits() != 0),
            (Op::Core(C::ShiftLeftLogical | C::ShiftRightLogical | C::ShiftRightArithmetic), _) => {
                !always(|it| it.bits() < 32)
            }
            (Op::Core(C::BitFieldSExtract | C::BitFieldUExtract), 2) | (Op::Core(C::BitFieldInsert), 3) => {
                pair_fails(|offset, count| offset.bits().saturating_add(count.bits()) <= 32)
            }
            (Op::Core(code), 2) if code == C::GroupNonUniformBroadcast || is_shuffle(code) => {
                !always(|it| it.bits() < 128)
            }
            (Op::Std(op), _) => match (op.get(), at) {
                (G::FClamp | G::NClamp, 2) => pair_fails(|low, high| low.float() <= high.float()),
                (G::SClamp, 2) => pair_fails(|low, high| low.signed() <= high.signed()),
                (G::UClamp, 2) => pair_fails(|low, high| low.bits() <= high.bits()),
                (G::SmoothStep, 1) => pair_fails(|low, high| low.float() < high.float()),
                (G::Ldexp, 1) => !always(|it| it.signed() <= 16),
                _ => false,
            },
            _ => false,
        }
    }
}

fn is_shuffle(code: C) -> bool {
    (C::GroupNonUniformShuffle..=C::GroupNonUniformShuffleDown).contains(&code)
}

#[inline]
fn has_open_length(view: View<'_>, pointer: Operand) -> bool {
    let Operand::Global(global) = pointer else { return false };
    let kind = view.module.kind(view.module.contents(global));
    matches!(kind, TypeKind::Array { length: Some(length), .. } if view.module.constants[length].specialized)
}

fn visit(rw: &mut Rewriter<'_>, local: Local, known: &mut Known, identities: &mut FxHashMap<Type, Func>) -> Action {
    let (op, ty, operands) = (rw.body[local].op, rw.body[local].ty, rw.operands(local));
    let is_constant = known.is_constant(op, &operands);
    if is_constant
        && matches!(op, Op::Core(_))
        && operands.iter().all(|&it| is_known(rw, it))
        && let Some(value) = evaluate(rw, op, ty, &operands, true).filter(|&it| is_finite(rw, it))
    {
        return Action::Alias(value);
    }
    let mut hidden: Vec<_> = (0..operands.len()).filter(|&at| known.may_fail(rw.view(), op, &operands, at)).collect();
    if is_constant && hidden.is_empty() {
        if is_total(rw, op, ty) {
            known.set(local, Constancy::Whole);
        } else {
            hidden.extend(operands.iter().position(|it| it.is_value()));
        }
    }
    for at in hidden {
        let ty = rw.type_of(operands[at]);
        let identity =
            *identities.entry(ty).or_insert_with(|| define_function(rw, "at_run_time", &[("x", ty)], |_, it| it[0]));
        rw.body.operands_mut(local)[at] = rw.emit(C::FunctionCall, ty, &[Operand::Function(identity), operands[at]]);
    }
    Action::Keep
}

fn is_finite(module: &Module, value: Operand) -> bool {
    let Some(ty) = value.constant().map(|it| module.component_type(module.constants[it].ty)) else { return false };
    let is_infinite = |it: &Scalar| super::overrides::is_infinite(module, ty, it.bits());
    !scalars(module, value).is_some_and(|lanes| lanes.iter().any(is_infinite))
}

/// Whether the operation has a result for all operands that pass [`Known::may_fail`].
fn is_total(module: &Module, op: Op, ty: Type) -> bool {
    match op.code() {
        C::IAdd | C::ISub | C::IMul | C::UDiv | C::UMod | C::FNegate | C::UConvert | C::SConvert => true,
        C::BitwiseOr | C::BitwiseXor | C::BitwiseAnd | C::Not | C::ShiftRightLogical | C::ShiftRightArithmetic => true,
        C::Bitcast => module.sign(ty).is_some(),
        C::ConvertSToF | C::ConvertUToF => module.bits(ty) == Some(32),
        code => {
            (C::VectorExtractDynamic..=C::Transpose).contains(&code)
                || (C::Any..=C::FUnordGreaterThanEqual).contains(&code)
                || code == C::CompositeConstructReplicateEXT
        }
    }
}
