//! Ray queries.

use spirula_grammar::Code as C;
use spirula_ir::Operand;

use super::{Printer, helpers};
use crate::print::prelude::*;
use crate::print::{Node, Precedence, UINT};

/// What stands before and after `candidate` or `committed` in a method's name.
fn about_intersection(code: C) -> Option<[&'static str; 2]> {
    let property = match code {
        C::RayQueryGetIntersectionFrontFaceKHR => return Some([".is_", "_triangle_front_facing()"]),
        C::RayQueryGetIntersectionTypeKHR => "_intersection_type()",
        C::RayQueryGetIntersectionTKHR => "_distance()",
        C::RayQueryGetIntersectionInstanceCustomIndexKHR => "_user_instance_id()",
        C::RayQueryGetIntersectionInstanceIdKHR => "_instance_id()",
        C::RayQueryGetIntersectionGeometryIndexKHR => "_geometry_id()",
        C::RayQueryGetIntersectionPrimitiveIndexKHR => "_primitive_id()",
        C::RayQueryGetIntersectionBarycentricsKHR => "_triangle_barycentric_coord()",
        C::RayQueryGetIntersectionObjectRayDirectionKHR => "_ray_direction()",
        C::RayQueryGetIntersectionObjectRayOriginKHR => "_ray_origin()",
        C::RayQueryGetIntersectionObjectToWorldKHR => "_object_to_world_transform()",
        C::RayQueryGetIntersectionWorldToObjectKHR => "_world_to_object_transform()",
        _ => return None,
    };
    Some([".get_", property])
}

impl Printer<'_> {
    /// Returns whether the operation is one of these.
    pub(super) fn ray_operation(&mut self, node: Node<'_>, context: Precedence) -> bool {
        let (code, operands) = (node.op.code(), node.operands);
        let method = match code {
            C::RayQueryProceedKHR => ".next",
            C::RayQueryTerminateKHR => ".abort",
            C::RayQueryConfirmIntersectionKHR => ".commit_triangle_intersection",
            C::RayQueryGenerateIntersectionKHR => ".commit_bounding_box_intersection",
            C::RayQueryGetRayTMinKHR => ".get_ray_min_distance",
            C::RayQueryGetWorldRayOriginKHR => ".get_world_space_ray_origin",
            C::RayQueryGetWorldRayDirectionKHR => ".get_world_space_ray_direction",
            C::RayQueryGetIntersectionCandidateAABBOpaqueKHR => ".is_candidate_non_opaque_bounding_box",
            C::RayQueryInitializeKHR => {
                self.reset_query(operands);
                return true;
            }
            _ => return about_intersection(code).map(|name| self.intersection(node, name, context)).is_some(),
        };
        let negates = code == C::RayQueryGetIntersectionCandidateAABBOpaqueKHR;
        self.group(negates, |this| {
            this.put(if negates { "!" } else { "" });
            this.place(operands[0]);
            this.put(method);
            this.plain_arguments(&operands[1..]);
        });
        true
    }

    fn reset_query(&mut self, operands: &[Operand]) {
        let &[query, scene, flags, mask, origin, near, direction, far] = operands else { return };
        self.place(query);
        self.put(".reset(raytracing::ray");
        self.plain_arguments(&[origin, direction, near, far]);
        self.put(", ");
        self.handle(scene, false);
        self.put(", ");
        self.value_as(mask, UINT, Precedence::Unary);
        self.put(" & 255u, ");
        self.helper(helpers::RAY_PARAMETERS);
        self.arguments([(flags, UINT)]);
        self.put(")");
    }

    fn intersection(&mut self, node: Node<'_>, [before, after]: [&str; 2], context: Precedence) {
        let (code, result) = (node.op.code(), self.shape(node.ty));
        let which = match self.module.number(node.operands[1]) {
            Some(0) if code == C::RayQueryGetIntersectionTKHR => "candidate_triangle",
            Some(0) => "candidate",
            Some(_) => "committed",
            None => return self.refuse("a specialized choice between the candidate and the committed intersection"),
        };
        let call = |this: &mut Self| {
            this.place(node.operands[0]);
            this.put_all([before, which, after]);
        };
        if code != C::RayQueryGetIntersectionTypeKHR {
            return self.convert(result.signed(Some(false)), result, context, |this, _| call(this));
        }
        // A candidate is never of no kind, and its kinds count from zero.
        self.construct(result, |this| {
            this.helper(helpers::HIT_KIND);
            this.group(true, call);
            this.put(if which == "candidate" { " - 1u" } else { "" });
        });
    }
}
