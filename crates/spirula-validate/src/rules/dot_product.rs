//! Dot products of floats, of integers and of mixed precision.

use spirula_grammar::{Capability, Code, FPEncoding};

use super::InstRule;
use super::operands::{FLOAT, FLOAT32, INT, UINT};
use crate::fault::Check;
use crate::module::Inst;

const RESULT: &str = "dot.result-type";
const OPERAND: &str = "dot.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Dot => of_floats,
        Code::SDot | Code::UDot | Code::SUDot => |inst| of_integers(inst, false),
        Code::SDotAccSat | Code::UDotAccSat | Code::SUDotAccSat => |inst| of_integers(inst, true),
        Code::FDot2MixAcc32VALVE | Code::FDot2MixAcc16VALVE => of_two_halves,
        Code::FDot4MixAcc32VALVE => of_four_bytes,
        _ => return None,
    })
}

fn needs(inst: Inst<'_>, capability: Capability) -> Check {
    let (name, ty) = (inst.code(), inst.operand_type(0));
    ensure!(inst.module.has(capability), inst, "dot.capability", "{name} on {ty} needs the {capability} capability");
    Ok(())
}

fn of_floats(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(FLOAT, RESULT)?;
    for index in 0..2 {
        if inst.operand_is(index, FLOAT.vector(), OPERAND)?.scalar() != ty {
            return Err(inst.wrong_operand(index, format_args!("be a vector of {ty}"), OPERAND));
        }
    }
    if ty.width() == 16 && ty.encoding() == Some(FPEncoding::BFloat16KHR) {
        needs(inst, Capability::BFloat16DotProductKHR)?;
    }
    same_count(inst)
}

fn same_count(inst: Inst<'_>) -> Check {
    let (left, right) = (inst.operand_type(0), inst.operand_type(1));
    let is_open = inst.code() != Code::Dot && left.count().min(right.count()) == 0;
    match left.count() == right.count() || is_open {
        true => Ok(()),
        false => Err(inst.wrong_operand(1, format_args!("have as many components as {left}"), OPERAND)),
    }
}

fn of_integers(inst: Inst<'_>, accumulates: bool) -> Check {
    let is_unsigned = matches!(inst.code(), Code::UDot | Code::UDotAccSat);
    let is_signed = matches!(inst.code(), Code::SDot | Code::SDotAccSat);
    let ty = inst.result_is(if is_unsigned { UINT } else { INT }, RESULT)?;
    if accumulates {
        inst.operand_has(2, ty, OPERAND)?;
    }
    let left = inst.operand_is(0, INT.or_vector(), OPERAND)?;
    let width = if left.is_int() {
        (0..2).try_for_each(|index| inst.operand_is(index, INT.bits(32), OPERAND).map(drop))?;
        let has_format = inst.args().len() > 2 + usize::from(accumulates);
        ensure!(has_format, inst, "dot.packed-format", "{} on scalars needs a packed vector format", inst.code());
        needs(inst, Capability::DotProductInput4x8BitPacked)?;
        8
    } else {
        inst.operand_is(0, if is_unsigned { UINT } else { INT }.vector(), OPERAND)?;
        inst.operand_is(1, if is_signed { INT } else { UINT }.vector(), OPERAND)?;
        inst.operand_width_matches(1, left, OPERAND)?;
        same_count(inst)?;
        if !inst.module.has(Capability::DotProductInputAll) {
            let is_four_bytes = (left.count(), left.width()) == (4, 8);
            needs(
                inst,
                if is_four_bytes { Capability::DotProductInput4x8Bit } else { Capability::DotProductInputAll },
            )?;
        }
        left.width()
    };
    ensure!(ty.width() >= width, inst, RESULT, "the result type {ty} is narrower than the {width}-bit components");
    Ok(())
}

/// Requires two vectors of floats. `spirv-val` is content if either can have the right length.
fn narrow_vectors(inst: Inst<'_>, width: u32, count: u8) -> Check {
    let has_length = (0..2).any(|index| [0, count.into()].contains(&inst.operand_type(index).count()));
    let kind = if has_length { FLOAT.bits(width).vector() } else { FLOAT.bits(width).vector_of(count) };
    (0..2).try_for_each(|index| inst.operand_is(index, kind, OPERAND).map(drop))
}

fn of_two_halves(inst: Inst<'_>) -> Check {
    let is_wide = inst.code() == Code::FDot2MixAcc32VALVE;
    let ty = inst.result_is(FLOAT.bits(if is_wide { 32 } else { 16 }), RESULT)?;
    narrow_vectors(inst, 16, 2)?;
    let encoding = inst.operand_type(0).encoding();
    if inst.operand_type(1).encoding() != encoding {
        return Err(inst.wrong_operand(1, format_args!("have the encoding of {}", inst.operand_type(0)), OPERAND));
    }
    ensure!(is_wide || ty.encoding() == encoding, inst, RESULT, "the result type {ty} must have the vectors' encoding");
    inst.operand_has(2, ty, OPERAND)?;
    match (encoding, is_wide) {
        (Some(_), _) => needs(inst, Capability::DotProductBFloat16AccVALVE),
        (None, true) => needs(inst, Capability::DotProductFloat16AccFloat32VALVE),
        (None, false) => needs(inst, Capability::DotProductFloat16AccFloat16VALVE),
    }
}

fn of_four_bytes(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(FLOAT32, RESULT)?;
    narrow_vectors(inst, 8, 4)?;
    inst.operand_has(2, ty, OPERAND)
}
