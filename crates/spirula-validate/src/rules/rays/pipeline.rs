//! The instructions by which the stages of a ray tracing pipeline call each other.

use spirula_grammar::{Code, StorageClass};

use super::{FLAG, INDEX, PAYLOAD, RAY, REAL, RESULT, SCENE, STAGE, TRACERS, WORD, flags, operands};
use crate::fault::Check;
use crate::module::Inst;
use crate::rules::InstRule;
use crate::rules::signature::Want;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::TraceRayKHR => trace,
        Code::ExecuteCallableKHR => call,
        Code::ReportIntersectionKHR => report,
        Code::IgnoreIntersectionKHR | Code::TerminateRayKHR => |inst| inst.only_in(models![AnyHitKHR], STAGE),
        _ => return None,
    })
}

fn trace(inst: Inst<'_>) -> Check {
    operands(inst, 0, &[&[SCENE], &[WORD; 5], RAY, &[PAYLOAD]])?;
    flags(inst, 1)?;
    inst.only_in(TRACERS, STAGE)
}

fn call(inst: Inst<'_>) -> Check {
    const DATA: Want = Want::Variable(&[StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR]);
    operands(inst, 0, &[&[INDEX, DATA]])?;
    inst.only_in(TRACERS.or(models![CallableKHR]), STAGE)
}

fn report(inst: Inst<'_>) -> Check {
    inst.gives(FLAG, RESULT)?;
    operands(inst, 0, &[&[REAL, INDEX]])?;
    inst.only_in(models![IntersectionKHR], STAGE)
}
