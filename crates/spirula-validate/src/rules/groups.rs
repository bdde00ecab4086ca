//! Operations that a whole workgroup or subgroup runs together. As in `spirv-val`, their scopes are not checked.

use spirula_grammar::{AddressingModel, Code, StorageClass};

use super::InstRule;
use super::operands::{BOOL, FLOAT, INT, INT32, NUMBER};
use super::signature::Want::{self, Any, Of, Opaque, PointerTo, SameAsResult, ScalarOrVector};
use crate::fault::Check;
use crate::module::Inst;

const OPERAND: &str = "group.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::GroupAll | Code::GroupAny => |inst| fits(inst, Of(BOOL), &[Of(BOOL)]),
        Code::GroupBroadcast => |inst| fits(inst, ScalarOrVector, &[SameAsResult]),
        Code::GroupIAdd | Code::GroupUMin | Code::GroupSMin | Code::GroupUMax | Code::GroupSMax => {
            |inst| fits(inst, Of(INT.or_vector()), &[Any, SameAsResult])
        }
        Code::GroupFAdd | Code::GroupFMin | Code::GroupFMax => {
            |inst| fits(inst, Of(FLOAT.or_vector()), &[Any, SameAsResult])
        }
        Code::GroupAsyncCopy => copy,
        Code::GroupWaitEvents => |inst| inst.takes(1, &[Of(INT32), PointerTo(Code::TypeEvent)], OPERAND),
        _ => return None,
    })
}

/// The operands are those after the scope.
fn fits(inst: Inst<'_>, result: Want, operands: &[Want]) -> Check {
    inst.gives(result, "group.result-type")?;
    inst.takes(1, operands, OPERAND)
}

fn copy(inst: Inst<'_>) -> Check {
    const RULE: &str = "group.copy";
    let size = Of(INT.bits(if inst.module.addressing_model == AddressingModel::Physical64 { 64 } else { 32 }));
    fits(inst, Opaque(Code::TypeEvent), &[Any, Any, size, size, Opaque(Code::TypeEvent)])?;

    let (destination, source) = (inst.operand_type(1), inst.operand_type(2));
    let element = destination.pointee();
    if !NUMBER.or_vector().admits(element) {
        return Err(inst.wrong_operand(1, format_args!("point to a number or a vector of them"), RULE));
    }
    let other = match destination.storage_class() {
        Some(StorageClass::Workgroup) => StorageClass::CrossWorkgroup,
        Some(StorageClass::CrossWorkgroup) => StorageClass::Workgroup,
        _ => return Err(inst.wrong_operand(1, format_args!("point into Workgroup or CrossWorkgroup memory"), RULE)),
    };
    match source.pointee() == element && source.storage_class() == Some(other) {
        true => Ok(()),
        false => Err(inst.wrong_operand(2, format_args!("point to {element} in {other} memory"), RULE)),
    }
}
