//! Ray queries.

use spirula_grammar::Code as C;
use spirula_ir::Local;

use super::Printer;
use super::features as f;
use crate::print::prelude::*;
use crate::print::{FLOAT, Node, Precedence};

/// The middle of the function's name, and the sign of its result if that is an integer.
fn function(code: C) -> Option<(&'static str, Option<bool>)> {
    Some(match code {
        C::RayQueryInitializeKHR => ("Initialize", None),
        C::RayQueryTerminateKHR => ("Terminate", None),
        C::RayQueryGenerateIntersectionKHR => ("GenerateIntersection", None),
        C::RayQueryConfirmIntersectionKHR => ("ConfirmIntersection", None),
        C::RayQueryProceedKHR => ("Proceed", None),
        C::RayQueryGetRayTMinKHR => ("GetRayTMin", None),
        C::RayQueryGetRayFlagsKHR => ("GetRayFlags", Some(false)),
        C::RayQueryGetWorldRayDirectionKHR => ("GetWorldRayDirection", None),
        C::RayQueryGetWorldRayOriginKHR => ("GetWorldRayOrigin", None),
        C::RayQueryGetIntersectionTypeKHR => ("GetIntersectionType", Some(false)),
        C::RayQueryGetIntersectionTKHR => ("GetIntersectionT", None),
        C::RayQueryGetIntersectionInstanceCustomIndexKHR => ("GetIntersectionInstanceCustomIndex", Some(true)),
        C::RayQueryGetIntersectionInstanceIdKHR => ("GetIntersectionInstanceId", Some(true)),
        C::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => {
            ("GetIntersectionInstanceShaderBindingTableRecordOffset", Some(false))
        }
        C::RayQueryGetIntersectionGeometryIndexKHR => ("GetIntersectionGeometryIndex", Some(true)),
        C::RayQueryGetIntersectionPrimitiveIndexKHR => ("GetIntersectionPrimitiveIndex", Some(true)),
        C::RayQueryGetIntersectionBarycentricsKHR => ("GetIntersectionBarycentrics", None),
        C::RayQueryGetIntersectionFrontFaceKHR => ("GetIntersectionFrontFace", None),
        C::RayQueryGetIntersectionCandidateAABBOpaqueKHR => ("GetIntersectionCandidateAABBOpaque", None),
        C::RayQueryGetIntersectionObjectRayDirectionKHR => ("GetIntersectionObjectRayDirection", None),
        C::RayQueryGetIntersectionObjectRayOriginKHR => ("GetIntersectionObjectRayOrigin", None),
        C::RayQueryGetIntersectionObjectToWorldKHR => ("GetIntersectionObjectToWorld", None),
        C::RayQueryGetIntersectionWorldToObjectKHR => ("GetIntersectionWorldToObject", None),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn triangle_positions(&mut self, result: Local) {
        let &[query, intersection] = self.body.operands(result) else { return };
        self.require(f::POSITION_FETCH);
        self.put("rayQueryGetIntersectionTriangleVertexPositionsEXT(");
        self.place(query);
        let is_committed = self.fixed_number(intersection) != 0;
        self.put(if is_committed { ", true, " } else { ", false, " });
        self.value(result.into(), Precedence::Lowest);
        self.put(")");
    }

    /// Anything that is not a ray query either is passed through.
    pub(super) fn ray_query_operation(&mut self, node: Node<'_>, context: Precedence) {
        let Some((name, sign)) = function(node.op.code()) else { return self.intrinsic(node) };
        let result = self.shape(node.ty);
        self.require(f::RAY_QUERY);
        self.convert(result.signed(sign), result, context, |this, _| {
            ["rayQuery", name, "EXT("].into_iter().for_each(|part| this.put(part));
            this.place(node.operands[0]);
            match node.operands[1..] {
                [intersection] if name.starts_with("Get") => {
                    let is_committed = this.fixed_number(intersection) != 0;
                    this.put(if is_committed { ", true" } else { ", false" });
                }
                [distance] => this.next_argument(distance, FLOAT),
                [scene, ref ray @ ..] => {
                    this.put(", ");
                    this.handle(scene, None);
                    ray.iter()
                        .for_each(|&operand| this.next_argument(operand, this.shape_of(operand).signed(Some(false))));
                }
                [] => {}
            }
            this.put(")");
        });
    }
}
