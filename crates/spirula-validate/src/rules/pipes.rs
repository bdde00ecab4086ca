//! OpenCL's pipes.

use spirula_grammar::{AccessQualifier, Code, StorageClass};

use super::InstRule;
use super::operands::{BOOL, INT32};
use super::signature::Want::{self, Any, Of, Opaque};
use crate::fault::{Check, any_of};
use crate::module::Inst;

const RESULT: &str = "pipe.result-type";
const OPERAND: &str = "pipe.operand-type";

const PIPE: Want = Opaque(Code::TypePipe);
const RESERVATION: Want = Opaque(Code::TypeReserveId);
const WORD: Want = Of(INT32);
const READ: &[AccessQualifier] = &[AccessQualifier::ReadOnly];
const WRITE: &[AccessQualifier] = &[AccessQualifier::WriteOnly];
const EITHER: &[AccessQualifier] = &[AccessQualifier::ReadOnly, AccessQualifier::WriteOnly];

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::ReadPipe => |inst| transfer(inst, READ, &[Any]),
        Code::WritePipe => |inst| transfer(inst, WRITE, &[Any]),
        Code::ReservedReadPipe => |inst| transfer(inst, READ, &[RESERVATION, WORD, Any]),
        Code::ReservedWritePipe => |inst| transfer(inst, WRITE, &[RESERVATION, WORD, Any]),
        Code::ReserveReadPipePackets | Code::GroupReserveReadPipePackets => {
            |inst| fits(inst, RESERVATION, READ, &[WORD])
        }
        Code::ReserveWritePipePackets | Code::GroupReserveWritePipePackets => {
            |inst| fits(inst, RESERVATION, WRITE, &[WORD])
        }
        Code::CommitReadPipe | Code::GroupCommitReadPipe => |inst| fits(inst, Any, READ, &[RESERVATION]),
        Code::CommitWritePipe | Code::GroupCommitWritePipe => |inst| fits(inst, Any, WRITE, &[RESERVATION]),
        Code::GetNumPipePackets | Code::GetMaxPipePackets => |inst| fits(inst, WORD, EITHER, &[]),
        Code::IsValidReserveId => {
            |inst| inst.gives(Of(BOOL), RESULT).and_then(|()| inst.takes(0, &[RESERVATION], OPERAND))
        }
        Code::ConstantPipeStorage => |inst| inst.gives(Opaque(Code::TypePipeStorage), RESULT),
        Code::CreatePipeFromPipeStorage => |inst| inst.gives(PIPE, RESULT),
        _ => return None,
    })
}

/// The operands are those between the pipe and the packet's size and alignment. A scope may come before the pipe.
fn fits(inst: Inst<'_>, result: Want, access: &[AccessQualifier], operands: &[Want]) -> Check {
    let pipe = inst.args().len().saturating_sub(operands.len() + 3);
    inst.gives(result, RESULT)?;
    inst.takes(pipe, &[PIPE], OPERAND)?;
    if !access.contains(&AccessQualifier(inst.operand_type(pipe).inst().arg(0))) {
        return Err(inst.wrong_operand(pipe, format_args!("be {}", any_of(access)), "pipe.access"));
    }
    inst.takes(pipe + 1, operands, OPERAND)?;
    inst.takes(pipe + 1 + operands.len(), &[WORD, WORD], OPERAND)
}

/// The last of the operands points to the packet.
fn transfer(inst: Inst<'_>, access: &[AccessQualifier], operands: &[Want]) -> Check {
    fits(inst, WORD, access, operands)?;
    let pointer = inst.operand_type(operands.len());
    match pointer.code() == Code::TypePointer && pointer.storage_class() == Some(StorageClass::Generic) {
        true => Ok(()),
        false => Err(inst.wrong_operand(operands.len(), format_args!("be a typed Generic pointer"), OPERAND)),
    }
}
