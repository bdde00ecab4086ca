//! Extended instructions, a file for each set that has rules. As in spirv-val, the vendors' arithmetic sets have none.

mod clspv;
mod debug_info;
mod glsl;
mod graph_debug_info;
mod opencl;

use std::ops::Range;

use spirula_grammar::{Code, DebugPrintf, ExtSet};

use super::InstRule;
use super::operands::{Kind, UINT32};
use crate::fault::Check;
use crate::module::{Inst, Type};

const RESULT: &str = "extended.result-type";
const OPERAND: &str = "extended.operand-type";
/// For an operand that must be a certain kind of instruction.
const REFERENCE: &str = "extended.operand-kind";

/// The arguments of an extended instruction's own first three operands, which follow the set and the number.
const X: usize = 2;
const Y: usize = 3;
const Z: usize = 4;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::ExtInst => extended,
        Code::ExtInstWithForwardRefsKHR => with_forward_references,
        _ => return None,
    })
}

fn with_forward_references(inst: Inst<'_>) -> Check {
    const RULE: &str = "extended.forward-references";
    let (code, set) = (inst.code(), inst.operand(0));
    ensure!(inst.is_non_semantic(), inst, RULE, "{code} is only for non-semantic sets, unlike {set}");
    let has_one = inst.operands_from(X).any(|operand| operand.offset() >= inst.offset());
    ensure!(has_one, inst, RULE, "{code} must name an id that is defined later; otherwise use OpExtInst");
    extended(inst)
}

fn extended(inst: Inst<'_>) -> Check {
    let Some(set) = inst.import().and_then(|import| import.set) else { return Ok(()) };
    match set {
        ExtSet::GlslStd450 => is_ieee(inst, operands(inst)).and_then(|()| glsl::check(inst)),
        // A third operand can be a literal, and is otherwise tied to one of these types.
        ExtSet::OpenClStd => is_ieee(inst, X..Z).and_then(|()| opencl::check(inst)),
        ExtSet::OpenClDebugInfo100 => debug_info::check(inst, debug_info::Dialect::OpenCl),
        ExtSet::ShaderDebugInfo100 | ExtSet::ShaderDebugInfo => debug_info::check(inst, debug_info::Dialect::Shader),
        ExtSet::GraphDebugInfo => graph_debug_info::check(inst),
        ExtSet::ClspvReflection => clspv::check(inst),
        ExtSet::DebugPrintf if inst.arg(1) == DebugPrintf::DebugPrintf.0 => {
            returns_void(inst)?;
            is_string(inst, X)
        }
        _ => Ok(()),
    }
}

/// Requires that neither the result nor these operands be floats in an encoding other than IEEE's.
fn is_ieee(inst: Inst<'_>, indices: Range<usize>) -> Check {
    for ty in indices.map(|index| inst.operand_type(index)).chain([inst.ty()]).filter(|ty| ty.width() <= 16) {
        if let Some(encoding) = ty.encoding() {
            fail!(inst, "float-encoding.use", "{} is not defined for {ty}, which is in {encoding}", inst.name());
        }
    }
    Ok(())
}

/// The arguments of all its own operands.
fn operands(inst: Inst<'_>) -> Range<usize> {
    X..inst.args().len()
}

/// Requires a result of this kind, and that these operands have its type.
fn like_result(inst: Inst<'_>, kind: Kind, mut indices: Range<usize>) -> Check {
    let ty = inst.result_is(kind, RESULT)?;
    indices.try_for_each(|index| inst.operand_has(index, ty, OPERAND))
}

/// Requires that the result and all operands have one type, of this kind.
fn uniform(inst: Inst<'_>, kind: Kind) -> Check {
    like_result(inst, kind, operands(inst))
}

/// Requires an operand of this kind, with as many components as the result.
fn same_count(inst: Inst<'_>, index: usize, kind: Kind) -> Check<Type<'_>> {
    let ty = inst.operand_is(index, kind, OPERAND)?;
    match ty.count() == inst.ty().count() {
        true => Ok(ty),
        false => Err(inst.wrong_operand(index, format_args!("have as many components as {}", inst.ty()), OPERAND)),
    }
}

/// The same, and with the result's bit width.
fn same_size(inst: Inst<'_>, index: usize, kind: Kind) -> Check {
    match same_count(inst, index, kind)?.width() == inst.ty().width() {
        true => Ok(()),
        false => Err(inst.wrong_operand(index, format_args!("have the bit width of {}", inst.ty()), OPERAND)),
    }
}

/// Requires an operand of this kind, whose components are those of the result.
fn same_component(inst: Inst<'_>, index: usize, kind: Kind) -> Check<Type<'_>> {
    let (ty, scalar) = (inst.operand_is(index, kind, OPERAND)?, inst.ty().scalar());
    match ty.scalar() == scalar {
        true => Ok(ty),
        false => Err(inst.wrong_operand(index, format_args!("have components of the type {scalar}"), OPERAND)),
    }
}

/// Requires what is not a matter of kinds, worded to follow "must".
fn result_must(inst: Inst<'_>, holds: bool, must: &str) -> Check {
    ensure!(holds, inst, RESULT, "the result type of {} must {must}, but is {}", inst.name(), inst.ty());
    Ok(())
}

fn operand_must(inst: Inst<'_>, index: usize, holds: bool, must: &str) -> Check {
    if holds { Ok(()) } else { Err(inst.wrong_operand(index, format_args!("{must}"), OPERAND)) }
}

fn returns_void(inst: Inst<'_>) -> Check {
    result_must(inst, inst.ty().is_void(), "be OpTypeVoid")
}

/// Requires something of the instruction that an operand names, worded to follow "must be".
fn refers_to(inst: Inst<'_>, index: usize, holds: bool, what: impl std::fmt::Display) -> Check {
    let operand = || inst.operand(index);
    ensure!(
        holds,
        inst,
        REFERENCE,
        "{} of {} must be {what}, but {} is made by {}",
        inst.arg_name(index),
        inst.name(),
        operand(),
        operand().name()
    );
    Ok(())
}

fn is_string(inst: Inst<'_>, index: usize) -> Check {
    refers_to(inst, index, inst.operand(index).code() == Code::String, "an OpString")
}

/// How non-semantic sets spell a number.
fn as_number(operand: Inst<'_>) -> Option<u32> {
    (operand.code() == Code::Constant && UINT32.admits(operand.ty())).then(|| operand.arg(0))
}

const NUMBER_WORDING: &str = "an OpConstant of a 32-bit unsigned integer";

fn is_number(inst: Inst<'_>, index: usize) -> Check {
    refers_to(inst, index, as_number(inst.operand(index)).is_some(), NUMBER_WORDING)
}
