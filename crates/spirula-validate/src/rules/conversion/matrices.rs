//! Conversions that can change a cooperative matrix's use, or transpose it.

use spirula_grammar::{Capability, Code, CooperativeMatrixUse, Decoration};

use super::{OPERAND, RESULT};
use crate::fault::Check;
use crate::module::Inst;
use crate::rules::shapes::{Change, USE, differ, property};

const RULE: &str = "conversion.matrix-use";

const RIGHT_FACTOR: u64 = CooperativeMatrixUse::MatrixBKHR.0 as u64;
const ACCUMULATOR: u64 = CooperativeMatrixUse::MatrixAccumulatorKHR.0 as u64;

/// The uses of the operand and of the result, unless they are left to specialization.
fn uses(inst: Inst<'_>) -> (Option<u64>, Option<u64>) {
    (property(inst.operand_type(0), USE), property(inst.ty(), USE))
}

/// Whether a matrix can be turning into an accumulator or out of one, in a way that the module allows.
fn may_change_use(inst: Inst<'_>) -> bool {
    let (from, to) = uses(inst);
    from.zip(to).is_none_or(|(from, to)| match from == ACCUMULATOR {
        true => {
            to != ACCUMULATOR
                && inst
                    .module
                    .has_any(&[Capability::CooperativeMatrixConversionsEXT, Capability::CooperativeMatrixConversionsNV])
        }
        false => to == ACCUMULATOR && inst.module.has(Capability::CooperativeMatrixConversionsEXT),
    })
}

/// Checks the shapes on the two sides of any conversion.
pub(super) fn conversion(inst: Inst<'_>) -> Check {
    let is_transposed = inst.module.is_decorated(inst.id(), Decoration::CooperativeMatrixTransposeEXT);
    inst.operand_shape_matches(0, Change { is_transposed, of_use: may_change_use(inst) }, OPERAND)?;
    let (from, to) = uses(inst);
    let is_allowed = !is_transposed || (!differ(from, Some(ACCUMULATOR)) && to != Some(ACCUMULATOR));
    ensure!(is_allowed, inst, RULE, "a conversion that transposes must turn an accumulator into a factor");
    Ok(())
}

fn has_matrix_result(inst: Inst<'_>) -> Check {
    let (ty, name) = (inst.ty(), inst.code());
    let is_matrix = ty.code() == Code::TypeCooperativeMatrixKHR;
    ensure!(is_matrix, inst, RESULT, "the result type of {name} must be a cooperative matrix, but is {ty}");
    Ok(())
}

pub(super) fn change_use(inst: Inst<'_>) -> Check {
    has_matrix_result(inst)?;
    conversion(inst)?;
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    let differs_in_sign = source.has_int_components() && ty.has_int_components() && source.width() == ty.width();
    if source.scalar() != ty.scalar() && !differs_in_sign {
        return Err(inst.wrong_operand(0, format_args!("have the components of {ty}"), OPERAND));
    }
    let is_changed = source.inst().arg(USE) != ty.inst().arg(USE) && may_change_use(inst);
    ensure!(is_changed, inst, RULE, "one of {source} and {ty} must be an accumulator, and the other a factor");
    Ok(())
}

/// Like `spirv-val`, this lets the components differ.
pub(super) fn transpose(inst: Inst<'_>) -> Check {
    has_matrix_result(inst)?;
    inst.operand_shape_matches(0, Change { is_transposed: true, of_use: true }, OPERAND)?;
    let ((from, to), source) = (uses(inst), inst.operand_type(0));
    let is_changed = source.inst().arg(USE) != inst.ty().inst().arg(USE);
    let is_allowed = is_changed && !differ(from, Some(ACCUMULATOR)) && !differ(to, Some(RIGHT_FACTOR));
    ensure!(is_allowed, inst, RULE, "{source} must be an accumulator, and {} a right factor", inst.ty());
    Ok(())
}
