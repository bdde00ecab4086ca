//! Shifts, bitwise operations and bit fields.

use spirula_grammar::Code;

use super::InstRule;
use super::operands::INT;
use crate::fault::Check;
use crate::module::Inst;

const RESULT: &str = "bitwise.result-type";
const OPERAND: &str = "bitwise.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::ShiftRightLogical | Code::ShiftRightArithmetic | Code::ShiftLeftLogical => shift,
        Code::BitwiseOr | Code::BitwiseXor | Code::BitwiseAnd | Code::Not => bit_by_bit,
        Code::BitFieldInsert => |inst| field(inst, 2),
        Code::BitFieldSExtract | Code::BitFieldUExtract | Code::BitReverse => |inst| field(inst, 1),
        Code::BitCount => count,
        _ => return None,
    })
}

fn shift(inst: Inst<'_>) -> Check {
    inst.result_is(INT.or_vector(), RESULT)?;
    same_width(inst, 0)?;
    same_count(inst, 1)
}

fn bit_by_bit(inst: Inst<'_>) -> Check {
    inst.result_is(INT.or_vector(), RESULT)?;
    (0..inst.args().len()).try_for_each(|index| same_width(inst, index))
}

/// The first `values` operands hold the bits, and the others are an offset and a count.
fn field(inst: Inst<'_>, values: usize) -> Check {
    base(inst)?;
    (0..values).try_for_each(|index| inst.operand_has(index, inst.ty(), OPERAND))?;
    (values..inst.args().len()).try_for_each(|index| inst.operand_is(index, INT, OPERAND).map(drop))
}

fn count(inst: Inst<'_>) -> Check {
    inst.result_is(INT.or_vector(), RESULT)?;
    base(inst)?;
    same_count(inst, 0)
}

fn base(inst: Inst<'_>) -> Check {
    inst.operand_is(0, INT.or_vector(), OPERAND)?;
    if inst.module.is_vulkan() && !inst.module.options.allow_vulkan_32_bit_bitwise {
        inst.operand_is(0, INT.bits(32).or_vector(), ("bitwise.base-width", "RuntimeSpirv-None-10824"))?;
    }
    Ok(())
}

fn same_count(inst: Inst<'_>, index: usize) -> Check {
    inst.operand_is(index, INT.or_vector(), OPERAND)?;
    inst.operand_count_matches(index, OPERAND)
}

fn same_width(inst: Inst<'_>, index: usize) -> Check {
    same_count(inst, index)?;
    inst.operand_width_matches(index, inst.ty(), OPERAND)
}
