//! Ray queries.

use spirula_grammar::Code;

use super::{
    FLAG, OPERAND, POINT, RADII, RAY, REAL, RESULT, SCENE, SEGMENT, TRANSFORM, TRIANGLE, WORD, flags, operands,
};
use crate::fault::Check;
use crate::module::Inst;
use crate::rules::InstRule;
use crate::rules::operands::{FLOAT32, INT32};
use crate::rules::signature::Want;

pub(super) const QUERY: Want = Want::PointerTo(Code::TypeRayQueryKHR);

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::RayQueryInitializeKHR => |inst| act(inst, &[&[SCENE, WORD, WORD], RAY]).and_then(|()| flags(inst, 2)),
        Code::RayQueryTerminateKHR | Code::RayQueryConfirmIntersectionKHR => |inst| act(inst, &[]),
        Code::RayQueryGenerateIntersectionKHR => |inst| act(inst, &[&[REAL]]),
        Code::RayQueryProceedKHR
        | Code::RayQueryGetIntersectionFrontFaceKHR
        | Code::RayQueryGetIntersectionCandidateAABBOpaqueKHR
        | Code::RayQueryIsSphereHitNV
        | Code::RayQueryIsLSSHitNV => |inst| get(inst, FLAG),
        Code::RayQueryGetRayFlagsKHR
        | Code::RayQueryGetIntersectionTypeKHR
        | Code::RayQueryGetIntersectionInstanceCustomIndexKHR
        | Code::RayQueryGetIntersectionInstanceIdKHR
        | Code::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        | Code::RayQueryGetIntersectionGeometryIndexKHR
        | Code::RayQueryGetIntersectionPrimitiveIndexKHR
        | Code::RayQueryGetIntersectionClusterIdNV => |inst| get(inst, WORD),
        Code::RayQueryGetRayTMinKHR
        | Code::RayQueryGetIntersectionTKHR
        | Code::RayQueryGetIntersectionSphereRadiusNV
        | Code::RayQueryGetIntersectionLSSHitValueNV => |inst| get(inst, REAL),
        Code::RayQueryGetWorldRayDirectionKHR
        | Code::RayQueryGetWorldRayOriginKHR
        | Code::RayQueryGetIntersectionObjectRayDirectionKHR
        | Code::RayQueryGetIntersectionObjectRayOriginKHR
        | Code::RayQueryGetIntersectionSpherePositionNV => |inst| get(inst, POINT),
        Code::RayQueryGetIntersectionObjectToWorldKHR | Code::RayQueryGetIntersectionWorldToObjectKHR => {
            |inst| get(inst, TRANSFORM)
        }
        Code::RayQueryGetIntersectionBarycentricsKHR => |inst| get(inst, Want::Of(FLOAT32.vector_of(2))),
        Code::RayQueryGetIntersectionTriangleVertexPositionsKHR => |inst| get(inst, TRIANGLE),
        Code::RayQueryGetIntersectionLSSPositionsNV => |inst| get(inst, SEGMENT),
        Code::RayQueryGetIntersectionLSSRadiiNV => |inst| get(inst, RADII),
        _ => return None,
    })
}

/// The operands are those after the query.
fn act(inst: Inst<'_>, runs: &[&[Want]]) -> Check {
    inst.takes(0, &[QUERY], OPERAND)?;
    let origin = inst.operand(0).code();
    if !matches!(origin, Code::Variable | Code::FunctionParameter | Code::AccessChain | Code::InBoundsAccessChain) {
        return Err(inst.wrong_operand(0, format_args!("be a variable, a parameter or an access chain"), OPERAND));
    }
    operands(inst, 1, runs)
}

/// A second operand, if there is one, picks the candidate or the committed intersection.
fn get(inst: Inst<'_>, result: Want) -> Check {
    act(inst, &[&[Want::Constant(INT32)]])?;
    inst.gives(result, RESULT)
}
