//! Identities of numbers and Booleans.
//!
//! Those of floats hold for every value, NaN and both zeros included: `x + 0.0` and `x * 0.0` stay.

use spirula_binary::Scalar;
use spirula_grammar::Code as C;
use spirula_ir::{Local, Op, Operand, Type, When};

use super::{Folded, instruction, source};
use crate::optimize::editor::Editor;
use crate::optimize::evaluate::{evaluate, is_known};

/// Each comparison, with the one that holds exactly when it does not.
const OPPOSITES: [(C, C); 12] = [
    (C::IEqual, C::INotEqual),
    (C::LogicalEqual, C::LogicalNotEqual),
    (C::ULessThan, C::UGreaterThanEqual),
    (C::ULessThanEqual, C::UGreaterThan),
    (C::SLessThan, C::SGreaterThanEqual),
    (C::SLessThanEqual, C::SGreaterThan),
    (C::FOrdEqual, C::FUnordNotEqual),
    (C::FOrdNotEqual, C::FUnordEqual),
    (C::FOrdLessThan, C::FUnordGreaterThanEqual),
    (C::FOrdLessThanEqual, C::FUnordGreaterThan),
    (C::FOrdGreaterThan, C::FUnordLessThanEqual),
    (C::FOrdGreaterThanEqual, C::FUnordLessThan),
];

pub(super) fn fold(editor: &mut Editor<'_>, local: Local) -> Option<Folded> {
    let (code, ty) = (editor.body[local].op.code(), editor.body[local].ty);
    match *editor.body.operands(local) {
        [x] => unary(editor, code, ty, x),
        [x, y] => {
            let swaps = crate::optimize::number::commutes(code) && x.constant().is_some();
            let (x, y) = if swaps { (y, x) } else { (x, y) };
            if editor.is_float(editor.component_type(ty)) {
                float(editor, code, ty, x, y)
            } else {
                with_constant(editor, code, ty, x, y).or_else(|| integer(editor, code, ty, x, y))
            }
        }
        [condition, x, y] if code == C::Select => select(editor, ty, condition, x, y),
        _ => None,
    }
}

/// An exit tests the opposite in place of a negation.
pub(super) fn exit(editor: &Editor<'_>, local: Local) -> Option<Folded> {
    let view = editor.body.as_exit(local)?;
    let (condition, sense) = view.condition?;
    let (C::LogicalNot, &[negated]) = source(editor, condition)? else { return None };
    let operands = [negated].iter().chain(view.arguments).copied().collect();
    Some(Folded::Instruction(Op::Exit(view.exit, if sense { When::False } else { When::True }), operands))
}

fn unary(editor: &Editor<'_>, code: C, ty: Type, x: Operand) -> Option<Folded> {
    if code == C::Bitcast && editor.type_of(x) == ty {
        return Some(Folded::Value(x));
    }
    match (code, source(editor, x)?) {
        (C::Not | C::SNegate | C::LogicalNot, (inner, &[y])) if inner == code => Some(Folded::Value(y)),
        (C::FNegate, (C::FNegate, &[y])) if editor.facts.has_default_floats => Some(Folded::Value(y)),
        (C::Bitcast, (C::Bitcast, &[y])) if editor.facts.is_computable(editor, editor.type_of(y)) => {
            instruction(C::Bitcast, &[y])
        }
        (C::LogicalNot, (inner, operands)) => {
            let &(a, b) = OPPOSITES.iter().find(|pair| pair.0 == inner || pair.1 == inner)?;
            instruction(if a == inner { b } else { a }, operands)
        }
        _ => None,
    }
}

fn select(editor: &Editor<'_>, ty: Type, condition: Operand, x: Operand, y: Operand) -> Option<Folded> {
    match (editor.splat_bits(condition), editor.splat_bits(x), editor.splat_bits(y)) {
        (Some(0), ..) => Some(Folded::Value(y)),
        (Some(_), ..) => Some(Folded::Value(x)),
        _ if x == y || editor.is_undefined(y) => Some(Folded::Value(x)),
        _ if editor.is_undefined(x) => Some(Folded::Value(y)),
        (_, Some(1), Some(0)) if editor.type_of(condition) == ty => Some(Folded::Value(condition)),
        (_, Some(0), Some(1)) if editor.type_of(condition) == ty => instruction(C::LogicalNot, &[condition]),
        _ => match source(editor, condition)? {
            (C::LogicalNot, &[negated]) => instruction(C::Select, &[negated, y, x]),
            _ => None,
        },
    }
}

/// An operation on integers or Booleans whose second operand is the same number in every lane.
fn with_constant(editor: &mut Editor<'_>, code: C, ty: Type, x: Operand, y: Operand) -> Option<Folded> {
    let (bits, ones) = (editor.splat_bits(y)?, editor.value_mask(editor.type_of(y)));
    let result = match (code, bits) {
        (C::IAdd | C::ISub | C::BitwiseOr | C::BitwiseXor | C::LogicalOr | C::LogicalNotEqual, 0)
        | (C::ShiftLeftLogical | C::ShiftRightLogical | C::ShiftRightArithmetic, 0)
        | (C::IMul | C::UDiv | C::SDiv | C::LogicalAnd | C::LogicalEqual, 1) => return Some(Folded::Value(x)),
        (C::BitwiseAnd, _) if bits == ones => return Some(Folded::Value(x)),
        (C::LogicalEqual, 0) | (C::LogicalNotEqual, 1) => return instruction(C::LogicalNot, &[x]),
        (C::IMul | C::BitwiseAnd | C::LogicalAnd | C::ULessThan, 0) | (C::UMod | C::SMod | C::SRem, 1) => 0,
        (C::LogicalOr, 1) | (C::UGreaterThanEqual, 0) => 1,
        (C::BitwiseOr, _) if bits == ones => ones,
        (C::IEqual | C::INotEqual, _) => return compare_selection(editor, code, ty, x, bits),
        _ => return None,
    };
    Some(Folded::Value(editor.splat(ty, result).into()))
}

/// A Boolean that went through a number comes back as it was.
fn compare_selection(editor: &Editor<'_>, code: C, ty: Type, x: Operand, bits: u64) -> Option<Folded> {
    let (C::Select, &[condition, on_true, on_false]) = source(editor, x)? else { return None };
    let holds = |side| editor.splat_bits(side).map(|it| (it == bits) == (code == C::IEqual));
    match (holds(on_true)?, holds(on_false)?) {
        (true, false) => Some(Folded::Value(condition)),
        (false, true) if editor.type_of(condition) == ty => instruction(C::LogicalNot, &[condition]),
        _ => None,
    }
}

fn integer(editor: &mut Editor<'_>, code: C, ty: Type, x: Operand, y: Operand) -> Option<Folded> {
    if x == y {
        let bits = match code {
            C::BitwiseAnd | C::BitwiseOr | C::LogicalAnd | C::LogicalOr => return Some(Folded::Value(x)),
            C::ISub | C::BitwiseXor | C::INotEqual | C::LogicalNotEqual => 0,
            C::ULessThan | C::UGreaterThan | C::SLessThan | C::SGreaterThan => 0,
            C::IEqual | C::LogicalEqual => 1,
            C::ULessThanEqual | C::UGreaterThanEqual | C::SLessThanEqual | C::SGreaterThanEqual => 1,
            _ => return None,
        };
        return Some(Folded::Value(editor.splat(ty, bits).into()));
    }
    let (inner, a, b) = match (code, source(editor, x), source(editor, y)) {
        (C::IAdd, _, Some((C::SNegate, &[negated]))) => return instruction(C::ISub, &[x, negated]),
        (C::ISub, _, Some((C::SNegate, &[negated]))) => return instruction(C::IAdd, &[x, negated]),
        (C::ISub, Some((C::IAdd, &[a, b])), _) if a == y || b == y => {
            return Some(Folded::Value(if b == y { a } else { b }));
        }
        (C::IAdd, Some((C::ISub, &[a, b])), _) if b == y => return Some(Folded::Value(a)),
        (_, Some((inner, &[a, b])), _) if is_known(editor, y) => (inner, a, b),
        _ => return None,
    };
    // `(a inner b) code y`, with `b` and `y` constant, is `a inner (b joined y)`.
    let (a, b) = if is_known(editor, a) && inner != C::ISub { (b, a) } else { (a, b) };
    let joined = match (inner, code) {
        (C::IAdd, C::IAdd) | (C::ISub, C::ISub) => C::IAdd,
        (C::IAdd, C::ISub) | (C::ISub, C::IAdd) => C::ISub,
        (C::IMul | C::BitwiseAnd | C::BitwiseOr | C::BitwiseXor, _) if inner == code => code,
        _ => return None,
    };
    let constant = is_known(editor, b).then(|| evaluate(editor, joined.into(), ty, &[b, y], false))??;
    instruction(inner, &[a, constant])
}

fn float(editor: &Editor<'_>, code: C, ty: Type, x: Operand, y: Operand) -> Option<Folded> {
    if !editor.facts.has_default_floats {
        return None;
    }
    let number = editor.splat_bits(y).and_then(|bits| Scalar::new(editor.bits(ty)?.into(), bits).float());
    let is_zero = |negative| number.is_some_and(|it| it == 0.0 && it.is_sign_negative() == negative);
    match (code, source(editor, x), source(editor, y)) {
        (C::FMul | C::FDiv | C::VectorTimesScalar | C::MatrixTimesScalar, ..) if number == Some(1.0) => {
            Some(Folded::Value(x))
        }
        (C::FAdd, ..) if is_zero(true) => Some(Folded::Value(x)),
        (C::FSub, ..) if is_zero(false) => Some(Folded::Value(x)),
        (C::FAdd, _, Some((C::FNegate, &[negated]))) => instruction(C::FSub, &[x, negated]),
        (C::FAdd, Some((C::FNegate, &[negated])), _) => instruction(C::FSub, &[y, negated]),
        (C::FSub, _, Some((C::FNegate, &[negated]))) => instruction(C::FAdd, &[x, negated]),
        (C::FMul, left, right) => {
            let replicated = |side: Option<(C, &[Operand])>| match side? {
                (C::CompositeConstruct, parts) if parts.len() == editor.lanes(ty) as usize && parts.len() > 1 => {
                    parts.iter().all(|&part| part == parts[0]).then_some(parts[0])
                }
                _ => None,
            };
            let (vector, scalar) = replicated(right).map(|it| (x, it)).or_else(|| Some((y, replicated(left)?)))?;
            instruction(C::VectorTimesScalar, &[vector, scalar])
        }
        _ => None,
    }
}
