//! Subgroup operations among the invocations that are active.

use spirula_grammar::{Code, GroupOperation};

use super::InstRule;
use super::operands::{BOOL, FLOAT, INT, Kind, UINT};
use super::signature::Want::{self, Any, Constant, Of, SameAsResult, ScalarOrVector};
use crate::fault::Check;
use crate::module::Inst;

const OPERAND: &str = "non-uniform.operand-type";
const CLUSTER: &str = "non-uniform.cluster";
const BALLOT: Want = Of(UINT.vector_of(4));

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::GroupNonUniformElect | Code::GroupNonUniformAll | Code::GroupNonUniformAny => {
            |inst| fits(inst, Of(BOOL), &[Of(BOOL)])
        }
        Code::GroupNonUniformAllEqual => |inst| fits(inst, Of(BOOL), &[ScalarOrVector]),
        Code::GroupNonUniformBroadcastFirst
        | Code::GroupNonUniformShuffle
        | Code::GroupNonUniformShuffleXor
        | Code::GroupNonUniformShuffleUp
        | Code::GroupNonUniformShuffleDown => |inst| exchange(inst, Of(UINT)),
        Code::GroupNonUniformBroadcast | Code::GroupNonUniformQuadBroadcast => {
            |inst| exchange(inst, if inst.module.is_at_least(5) { Of(UINT) } else { Constant(UINT) })
        }
        Code::GroupNonUniformQuadSwap => |inst| exchange(inst, Constant(UINT)),
        Code::GroupNonUniformRotateKHR => rotate,
        Code::GroupNonUniformBallot => |inst| fits(inst, BALLOT, &[Of(BOOL)]),
        Code::GroupNonUniformInverseBallot | Code::GroupNonUniformBallotBitExtract => {
            |inst| fits(inst, Of(BOOL), &[BALLOT, Of(UINT)])
        }
        Code::GroupNonUniformBallotBitCount => bit_count,
        Code::GroupNonUniformBallotFindLSB | Code::GroupNonUniformBallotFindMSB => {
            |inst| fits(inst, Of(UINT), &[BALLOT])
        }
        Code::GroupNonUniformIAdd
        | Code::GroupNonUniformIMul
        | Code::GroupNonUniformSMin
        | Code::GroupNonUniformSMax
        | Code::GroupNonUniformBitwiseAnd
        | Code::GroupNonUniformBitwiseOr
        | Code::GroupNonUniformBitwiseXor => |inst| arithmetic(inst, INT),
        Code::GroupNonUniformUMin | Code::GroupNonUniformUMax => |inst| arithmetic(inst, UINT),
        Code::GroupNonUniformFAdd
        | Code::GroupNonUniformFMul
        | Code::GroupNonUniformFMin
        | Code::GroupNonUniformFMax => |inst| arithmetic(inst, FLOAT),
        Code::GroupNonUniformLogicalAnd | Code::GroupNonUniformLogicalOr | Code::GroupNonUniformLogicalXor => {
            |inst| arithmetic(inst, BOOL)
        }
        _ => return None,
    })
}

/// The operands are those after the scope.
fn fits(inst: Inst<'_>, result: Want, operands: &[Want]) -> Check {
    inst.execution_scope(inst.arg(0))?;
    inst.gives(result, "non-uniform.result-type")?;
    inst.takes(1, operands, OPERAND)
}

/// An operation that takes a value from the invocation that `source` picks.
fn exchange(inst: Inst<'_>, source: Want) -> Check {
    fits(inst, ScalarOrVector, &[SameAsResult, source])
}

fn rotate(inst: Inst<'_>) -> Check {
    exchange(inst, Of(UINT))?;
    inst.takes(3, &[Constant(UINT)], CLUSTER)?;
    if let Some(size) = inst.operand(3).int_value() {
        ensure!(size.is_power_of_two(), inst, CLUSTER, "ClusterSize must be a power of two, but is {size}");
    }
    Ok(())
}

fn bit_count(inst: Inst<'_>) -> Check {
    fits(inst, Of(UINT), &[Any, BALLOT])?;
    let operation = GroupOperation(inst.arg(1));
    ensure!(
        operation <= GroupOperation::ExclusiveScan || !inst.module.is_vulkan(),
        inst,
        ("non-uniform.operation", "StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685"),
        "in Vulkan, bits are counted by Reduce, InclusiveScan or ExclusiveScan, not by {operation}"
    );
    Ok(())
}

fn arithmetic(inst: Inst<'_>, component: Kind) -> Check {
    fits(inst, Of(component.or_vector()), &[Any, SameAsResult])?;
    let operation = GroupOperation(inst.arg(1));
    let (last, what) = match operation > GroupOperation::ClusteredReduce {
        true => (Of(INT.vector_of(4)), "a ballot"),
        false => (Constant(UINT), "a cluster size"),
    };
    let is_complete = operation < GroupOperation::ClusteredReduce || inst.args().len() > 3;
    ensure!(is_complete, inst, CLUSTER, "{operation} needs {what} as the last operand");
    inst.takes(3, &[last], CLUSTER)
}
