//! Ray tracing: pipelines, queries and hit objects. NVIDIA's first instructions are unchecked, as in `spirv-val`.

mod hit_objects;
mod pipeline;
mod queries;

use spirula_grammar::{Capability, Code, RayFlags, StorageClass};

use super::InstRule;
use super::operands::{BOOL, FLOAT, FLOAT32, INT32, UINT32};
use super::signature::Want::{self, ArrayOf, MatrixOf, Of, Opaque, Variable};
use crate::fault::Check;
use crate::module::{Inst, Models};

const RESULT: &str = "ray.result-type";
const OPERAND: &str = "ray.operand-type";
const STAGE: &str = "ray.stage";

/// The stages that can trace a ray.
const TRACERS: Models = models![RayGenerationKHR, ClosestHitKHR, MissKHR];

const FLAG: Want = Of(BOOL);
const WORD: Want = Of(INT32);
const INDEX: Want = Of(UINT32);
const REAL: Want = Of(FLOAT32);
const POINT: Want = Of(FLOAT32.vector_of(3));
const TRANSFORM: Want = MatrixOf(4, FLOAT32.vector_of(3));
const TRIANGLE: Want = ArrayOf(3, FLOAT32.vector_of(3));
const SEGMENT: Want = ArrayOf(2, FLOAT.vector_of(3));
const RADII: Want = ArrayOf(2, FLOAT);
const SCENE: Want = Opaque(Code::TypeAccelerationStructureKHR);
const PAYLOAD: Want = Variable(&[StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR]);
/// A ray's origin, least distance, direction and greatest distance.
const RAY: &[Want] = &[POINT, REAL, POINT, REAL];

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    match (pipeline::rule(code), queries::rule(code)) {
        (Some(rule), _) | (_, Some(rule)) => Some(rule),
        _ => hit_objects::rule(code),
    }
}

/// Checks the operands from `first` on, which are given in runs.
fn operands(inst: Inst<'_>, mut first: usize, runs: &[&[Want]]) -> Check {
    for run in runs {
        inst.takes(first, run, OPERAND)?;
        first += run.len();
    }
    Ok(())
}

fn flags(inst: Inst<'_>, index: usize) -> Check {
    let flags = RayFlags(inst.operand(index).int_value().unwrap_or(0) as u32);
    ensure!(
        !flags.contains(RayFlags::ForceOpacityMicromap2StateKHR)
            || inst.module.has(Capability::RayTracingOpacityMicromapKHR),
        inst,
        "ray.flags",
        "the ray flag ForceOpacityMicromap2StateKHR needs the RayTracingOpacityMicromapKHR capability"
    );
    Ok(())
}
