//! `OpenCL.DebugInfo.100` and `NonSemantic.Shader.DebugInfo`, which differ mostly in how they spell a number.

mod positions;
mod signatures;

use std::fmt;

use spirula_grammar::{Code, ExtSet, Quantifier, ShaderDebugInfo as D};

use self::signatures::{Want, signature, source_operand};
use super::{NUMBER_WORDING, X, Y, Z, as_number, refers_to, returns_void};
use crate::fault::{Check, any_of};
use crate::module::Inst;
use crate::rules::extensions::set_version;
use crate::rules::operands::{INT, UINT32};

/// The latest version of the shader set.
const LATEST: u32 = 101;
/// Encodings of a basic type.
const SIGNED: u32 = 4;
const UNSIGNED: u32 = 6;
/// The tag of a composite that is neither a class nor a struct.
const UNION: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    OpenCl,
    Shader,
}

impl Dialect {
    fn number(self, inst: Inst<'_>, index: usize) -> Option<u32> {
        if self == Self::Shader { as_number(inst.operand(index)) } else { Some(inst.arg(index)) }
    }
}

pub(super) fn check(inst: Inst<'_>, dialect: Dialect) -> Check {
    returns_void(inst)?;
    let operation = D(inst.arg(1));
    if matches!(operation, D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR) {
        let is_known = set_version(inst.operand(0)) >= Some(101);
        ensure!(is_known, inst, "extended.version", "{operation:?} needs version 101 of its set");
    }
    let (first, repeated) = signature(operation, dialect);
    let count = inst.args_from(X).len();
    let count = match (count.saturating_sub(first.len()), repeated.len()) {
        (0, _) => count,
        (_, 0) => checked_count(inst),
        // Half a pair at the end goes unchecked.
        (rest, period) => count - rest % period,
    };
    for (index, &want) in (X..X + count).zip(first.iter().chain(repeated.iter().cycle())) {
        if want != Want::Any && (want != Want::Number || dialect == Dialect::Shader) {
            refers_to(inst, index, want.admits(inst.operand(index), dialect), want)?;
        }
    }
    if let Some(index) = source_operand(operation) {
        let [line, column] = [1, 2].map(|step| dialect.number(inst, X + index + step).unwrap_or(0));
        positions::within(inst, inst.operand(X + index), &[(line, column)])?;
    }
    values(inst, operation, dialect)
}

/// How many operands to check where there are more than the signature has. In a version of the set that it knows,
/// spirv-val then passes over the optional one.
fn checked_count(inst: Inst<'_>) -> usize {
    match ExtSet::ShaderDebugInfo.table().by_value(inst.arg(1)).map(|entry| entry.operands()) {
        Some([required @ .., last])
            if last.quantifier == Quantifier::Optional && set_version(inst.operand(0)) <= Some(LATEST) =>
        {
            required.len()
        }
        _ => inst.args_from(X).len(),
    }
}

/// The rules that go beyond the kinds of the operands.
fn values(inst: Inst<'_>, operation: D, dialect: Dialect) -> Check {
    const VALUE: &str = "debug-info.value";
    match operation {
        D::DebugTypeVector | D::DebugTypeMatrix => {
            let count = dialect.number(inst, Y).unwrap_or(0);
            ensure!((1..=4).contains(&count), inst, VALUE, "the count of {operation:?} must be 1 to 4, but is {count}");
        }
        D::DebugTypeEnum => {
            let size = inst.operand(X + 6);
            ensure!(size.ty().is_int() && size.arg(0) != 0, inst, VALUE, "the size {size} must be a positive integer");
        }
        D::DebugTypeInheritance if dialect == Dialect::OpenCl => {
            for side in [inst.operand(X), inst.operand(Y)] {
                ensure!(side.arg(Y) != UNION, inst, VALUE, "{side} is a union, and only classes and structs inherit");
            }
        }
        D::DebugFunctionDefinition => return definition(inst),
        D::DebugLine => return positions::range(inst),
        _ => {}
    }
    Ok(())
}

fn definition(inst: Inst<'_>) -> Check {
    const RULE: &str = "debug-info.definition";
    let Some(function) = inst.function() else { return Ok(()) };
    let named = inst.operand(Y);
    ensure!(
        named.id() == function.id,
        inst,
        RULE,
        "DebugFunctionDefinition names {named}, but stands in another function"
    );
    let is_first = inst.block_index() == Some(function.blocks.start);
    ensure!(is_first, inst, RULE, "DebugFunctionDefinition must stand in the first block of {named}");
    Ok(())
}

/// Which debug instruction it is, and of which set.
fn described(inst: Inst<'_>) -> Option<(D, Dialect)> {
    match inst.import()?.set? {
        ExtSet::OpenClDebugInfo100 => Some((D(inst.arg(1)), Dialect::OpenCl)),
        ExtSet::ShaderDebugInfo100 | ExtSet::ShaderDebugInfo => Some((D(inst.arg(1)), Dialect::Shader)),
        _ => None,
    }
}

fn is(inst: Inst<'_>, any: &[D]) -> bool {
    described(inst).is_some_and(|(operation, _)| any.contains(&operation))
}

fn is_type(inst: Inst<'_>) -> bool {
    described(inst).is_some_and(|(D(number), _)| {
        number == D::DebugInfoNone.0
            || (D::DebugTypeBasic.0..=D::DebugTypeTemplate.0).contains(&number)
            || (D::DebugTypeMatrix.0..=D::DebugTypeCooperativeMatrixKHR.0).contains(&number)
    })
}

/// The encoding and the size of a variable whose type is basic.
fn basic_variable(inst: Inst<'_>) -> Option<(u32, Option<u32>)> {
    let ty = is(inst, &[D::DebugGlobalVariable, D::DebugLocalVariable]).then(|| inst.operand(Y))?;
    let (_, dialect) = described(ty).filter(|&(operation, _)| operation == D::DebugTypeBasic)?;
    let size = ty.operand(Y);
    Some((dialect.number(ty, Z)?, size.ty().is_int_of(32).then(|| size.arg(0))))
}

impl Want {
    fn admits(self, it: Inst<'_>, dialect: Dialect) -> bool {
        let (code, is_none) = (it.code(), || is(it, &[D::DebugInfoNone]));
        let is_late = matches!(code, Code::SpecConstant | Code::SpecConstantOp);
        match self {
            Self::Any => true,
            Self::Text => code == Code::String,
            Self::Number => as_number(it).is_some(),
            Self::LateNumber => (code == Code::Constant || is_late) && UINT32.admits(it.ty()),
            Self::Constant => code == Code::Constant,
            Self::ConstantOrNone => code == Code::Constant || is_none(),
            Self::Of(any) => is(it, any),
            Self::Type => is_type(it),
            Self::TypeOrParameter => {
                is_type(it) || is(it, &[D::DebugTypeTemplateParameter, D::DebugTypeTemplateTemplateParameter])
            }
            Self::ReturnType => code == Code::TypeVoid || Self::TypeOrParameter.admits(it, dialect),
            Self::Length if INT.bits(32 | 64).admits(it.ty()) => match dialect {
                // A length of 0 stands for a runtime array.
                Dialect::Shader => code == Code::Constant || is_late,
                Dialect::OpenCl => it.int_value().is_some_and(|length| length != 0),
            },
            Self::Length => matches!(basic_variable(it), Some((UNSIGNED, Some(32 | 64)))),
            Self::Index => {
                (code == Code::Constant && it.ty().is_int())
                    || matches!(basic_variable(it), Some((SIGNED | UNSIGNED, _)))
            }
            Self::Integer => it.ty().is_int(),
            Self::Global => code == Code::Variable || it.is_constant() || is_none(),
            Self::Local => matches!(code, Code::Variable | Code::FunctionParameter),
            Self::Function => code == Code::Function,
            Self::FunctionOrNone => code == Code::Function || is_none(),
        }
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Of(any) => return write!(f, "a {}", any_of(any.iter().map(|it| format!("{it:?}")))),
            Self::Any => "anything",
            Self::Text => "an OpString",
            Self::Number => NUMBER_WORDING,
            Self::LateNumber => "a 32-bit unsigned constant or specialization constant",
            Self::Constant => "an OpConstant",
            Self::ConstantOrNone => "an OpConstant or DebugInfoNone",
            Self::Type => "a debug type",
            Self::TypeOrParameter => "a debug type or a template's parameter",
            Self::ReturnType => "a debug type, a template's parameter or OpTypeVoid",
            Self::Length => "a constant length or a debug variable of an unsigned type, with 32 or 64 bits",
            Self::Index => "an integer OpConstant or a debug variable of an integer type",
            Self::Integer => "an integer",
            Self::Global => "an OpVariable, a constant or DebugInfoNone",
            Self::Local => "an OpVariable or an OpFunctionParameter",
            Self::Function => "an OpFunction",
            Self::FunctionOrNone => "an OpFunction or DebugInfoNone",
        })
    }
}
