//! Hit objects and the reordering of invocations, in NVIDIA's form and the multi-vendor one.
//!
//! As in `spirv-val`, NVIDIA's three instructions that record a hit or a miss with motion are not checked.

use spirula_grammar::{Code, StorageClass};

use super::queries::QUERY;
use super::{
    FLAG, INDEX, OPERAND, PAYLOAD, POINT, RADII, RAY, REAL, RESULT, SCENE, SEGMENT, STAGE, TRACERS, TRANSFORM,
    TRIANGLE, WORD, operands,
};
use crate::fault::Check;
use crate::module::Inst;
use crate::rules::InstRule;
use crate::rules::operands::INT32;
use crate::rules::signature::Want::{self, Of, PointerTo, Variable};

const ATTRIBUTES: Want = Variable(&[StorageClass::HitObjectAttributeNV, StorageClass::HitObjectAttributeEXT]);
const ATTRIBUTES_NV: Want = Variable(&[StorageClass::HitObjectAttributeNV]);
const ATTRIBUTES_EXT: Want = Variable(&[StorageClass::HitObjectAttributeEXT]);
const OUTGOING_PAYLOAD: Want = Variable(&[StorageClass::RayPayloadKHR]);
/// Where to trace: the scene, the flags, the cull mask, the binding table's offset and stride, and the miss shader.
const TRACE: &[Want] = &[SCENE, WORD, INDEX, INDEX, INDEX, INDEX];
/// What was hit: the scene, the instance, the primitive, the geometry and the kind of hit.
const HIT: &[Want] = &[SCENE, WORD, WORD, WORD, INDEX];

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::HitObjectTraceRayNV | Code::HitObjectTraceRayEXT => |inst| act(inst, &[TRACE, RAY, &[PAYLOAD]]),
        Code::HitObjectTraceRayMotionNV | Code::HitObjectTraceRayMotionEXT => {
            |inst| act(inst, &[TRACE, RAY, &[REAL, PAYLOAD]])
        }
        Code::HitObjectRecordHitNV => |inst| act(inst, &[HIT, &[INDEX, INDEX], RAY, &[ATTRIBUTES]]),
        Code::HitObjectRecordHitWithIndexNV => |inst| act(inst, &[HIT, &[INDEX], RAY, &[ATTRIBUTES]]),
        Code::HitObjectRecordFromQueryEXT => |inst| act(inst, &[&[QUERY, WORD, ATTRIBUTES_EXT, INDEX]]),
        Code::HitObjectRecordMissNV => |inst| act(inst, &[&[INDEX], RAY]),
        Code::HitObjectRecordMissEXT | Code::HitObjectRecordMissMotionEXT => {
            |inst| act(inst, &[&[WORD, INDEX], RAY, &[REAL]])
        }
        Code::HitObjectRecordEmptyNV | Code::HitObjectRecordEmptyEXT => |inst| act(inst, &[]),
        Code::HitObjectExecuteShaderNV => |inst| act(inst, &[&[OUTGOING_PAYLOAD]]),
        Code::HitObjectExecuteShaderEXT => |inst| act(inst, &[&[PAYLOAD]]),
        Code::HitObjectGetAttributesNV => |inst| act(inst, &[&[ATTRIBUTES_NV]]),
        Code::HitObjectGetAttributesEXT => |inst| act(inst, &[&[ATTRIBUTES_EXT]]),
        Code::HitObjectSetShaderBindingTableRecordIndexEXT => |inst| act(inst, &[&[WORD]]),
        Code::ReorderThreadWithHintNV | Code::ReorderThreadWithHintEXT => |inst| hint(inst, 0),
        Code::ReorderThreadWithHitObjectNV | Code::ReorderThreadWithHitObjectEXT => |inst| reorder(inst, &[]),
        Code::HitObjectReorderExecuteShaderEXT => |inst| reorder(inst, &[&[PAYLOAD]]),
        Code::HitObjectTraceReorderExecuteEXT => |inst| reorder(inst, &[TRACE, RAY, &[PAYLOAD]]),
        Code::HitObjectTraceMotionReorderExecuteEXT => |inst| reorder(inst, &[TRACE, RAY, &[REAL, PAYLOAD]]),
        _ => return getter(code),
    })
}

const fn getter(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::HitObjectIsEmptyNV
        | Code::HitObjectIsEmptyEXT
        | Code::HitObjectIsHitNV
        | Code::HitObjectIsHitEXT
        | Code::HitObjectIsMissNV
        | Code::HitObjectIsMissEXT
        | Code::HitObjectIsSphereHitNV
        | Code::HitObjectIsLSSHitNV => |inst| get(inst, FLAG),
        Code::HitObjectGetHitKindNV
        | Code::HitObjectGetHitKindEXT
        | Code::HitObjectGetPrimitiveIndexNV
        | Code::HitObjectGetPrimitiveIndexEXT
        | Code::HitObjectGetGeometryIndexNV
        | Code::HitObjectGetGeometryIndexEXT
        | Code::HitObjectGetInstanceIdNV
        | Code::HitObjectGetInstanceIdEXT
        | Code::HitObjectGetInstanceCustomIndexNV
        | Code::HitObjectGetInstanceCustomIndexEXT
        | Code::HitObjectGetShaderBindingTableRecordIndexNV
        | Code::HitObjectGetShaderBindingTableRecordIndexEXT
        | Code::HitObjectGetClusterIdNV
        | Code::HitObjectGetRayFlagsEXT => |inst| get(inst, WORD),
        Code::HitObjectGetCurrentTimeNV
        | Code::HitObjectGetCurrentTimeEXT
        | Code::HitObjectGetRayTMinNV
        | Code::HitObjectGetRayTMinEXT
        | Code::HitObjectGetRayTMaxNV
        | Code::HitObjectGetRayTMaxEXT
        | Code::HitObjectGetSphereRadiusNV => |inst| get(inst, REAL),
        Code::HitObjectGetObjectRayOriginNV
        | Code::HitObjectGetObjectRayOriginEXT
        | Code::HitObjectGetObjectRayDirectionNV
        | Code::HitObjectGetObjectRayDirectionEXT
        | Code::HitObjectGetWorldRayOriginNV
        | Code::HitObjectGetWorldRayOriginEXT
        | Code::HitObjectGetWorldRayDirectionNV
        | Code::HitObjectGetWorldRayDirectionEXT
        | Code::HitObjectGetSpherePositionNV => |inst| get(inst, POINT),
        Code::HitObjectGetObjectToWorldNV
        | Code::HitObjectGetObjectToWorldEXT
        | Code::HitObjectGetWorldToObjectNV
        | Code::HitObjectGetWorldToObjectEXT => |inst| get(inst, TRANSFORM),
        Code::HitObjectGetShaderRecordBufferHandleNV | Code::HitObjectGetShaderRecordBufferHandleEXT => {
            |inst| get(inst, Of(INT32.vector_of(2)))
        }
        Code::HitObjectGetIntersectionTriangleVertexPositionsEXT => |inst| get(inst, TRIANGLE),
        Code::HitObjectGetLSSPositionsNV => |inst| get(inst, SEGMENT),
        Code::HitObjectGetLSSRadiiNV => |inst| get(inst, RADII),
        _ => return None,
    })
}

/// The operands are those after the hit object.
fn act(inst: Inst<'_>, runs: &[&[Want]]) -> Check {
    let is_nvidias = inst.code().name().is_some_and(|name| name.ends_with("NV"));
    inst.takes(0, &[PointerTo(if is_nvidias { Code::TypeHitObjectNV } else { Code::TypeHitObjectEXT })], OPERAND)?;
    operands(inst, 1, runs)?;
    inst.only_in(TRACERS, STAGE)
}

fn get(inst: Inst<'_>, result: Want) -> Check {
    act(inst, &[])?;
    inst.gives(result, RESULT)
}

/// The same as [`act`], with an optional hint at the end.
fn reorder(inst: Inst<'_>, runs: &[&[Want]]) -> Check {
    act(inst, runs)?;
    hint(inst, 1 + runs.iter().map(|run| run.len()).sum::<usize>())
}

fn hint(inst: Inst<'_>, index: usize) -> Check {
    ensure!(inst.args_from(index).len() != 1, inst, "ray.hint", "a hint needs its number of bits after it");
    inst.takes(index, &[WORD, WORD], OPERAND)?;
    inst.only_in(models![RayGenerationKHR], STAGE)
}
