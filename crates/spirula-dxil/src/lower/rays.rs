//! Ray queries.

use spirula_grammar::Code as C;
use spirula_ir::Error;

use super::memory::Place;
use super::{Inst, Lowering, Vals};
use crate::code::{Dx, Ty};
use crate::refusal;

/// The intrinsics that do this for the candidate and for the committed hit, and the type of what they give.
fn intrinsics(code: C) -> Option<([Dx; 2], Ty)> {
    use Dx::*;
    Some(match code {
        C::RayQueryInitializeKHR => ([Trace; 2], Ty::VOID),
        C::RayQueryTerminateKHR => ([Abort; 2], Ty::VOID),
        C::RayQueryGenerateIntersectionKHR => ([CommitProcedural; 2], Ty::VOID),
        C::RayQueryConfirmIntersectionKHR => ([CommitTriangle; 2], Ty::VOID),
        C::RayQueryProceedKHR => ([Proceed; 2], Ty::I1),
        C::RayQueryGetRayTMinKHR => ([RayTMin; 2], Ty::F32),
        C::RayQueryGetRayFlagsKHR => ([RayFlags; 2], Ty::I32),
        C::RayQueryGetWorldRayDirectionKHR => ([RayDirection; 2], Ty::F32),
        C::RayQueryGetWorldRayOriginKHR => ([RayOrigin; 2], Ty::F32),
        C::RayQueryGetIntersectionCandidateAABBOpaqueKHR => ([CandidateNonOpaque; 2], Ty::I1),
        C::RayQueryGetIntersectionTypeKHR => ([CandidateType, CommittedType], Ty::I32),
        C::RayQueryGetIntersectionTKHR => ([CandidateT, CommittedT], Ty::F32),
        C::RayQueryGetIntersectionInstanceCustomIndexKHR => ([CandidateInstanceId, CommittedInstanceId], Ty::I32),
        C::RayQueryGetIntersectionInstanceIdKHR => ([CandidateInstanceIndex, CommittedInstanceIndex], Ty::I32),
        C::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => {
            ([CandidateHitGroup, CommittedHitGroup], Ty::I32)
        }
        C::RayQueryGetIntersectionGeometryIndexKHR => ([CandidateGeometry, CommittedGeometry], Ty::I32),
        C::RayQueryGetIntersectionPrimitiveIndexKHR => ([CandidatePrimitive, CommittedPrimitive], Ty::I32),
        C::RayQueryGetIntersectionBarycentricsKHR => ([CandidateBarycentrics, CommittedBarycentrics], Ty::F32),
        C::RayQueryGetIntersectionFrontFaceKHR => ([CandidateFrontFace, CommittedFrontFace], Ty::I1),
        C::RayQueryGetIntersectionObjectRayDirectionKHR => ([CandidateDirection, CommittedDirection], Ty::F32),
        C::RayQueryGetIntersectionObjectRayOriginKHR => ([CandidateOrigin, CommittedOrigin], Ty::F32),
        C::RayQueryGetIntersectionObjectToWorldKHR => ([CandidateToWorld, CommittedToWorld], Ty::F32),
        C::RayQueryGetIntersectionWorldToObjectKHR => ([CandidateToObject, CommittedToObject], Ty::F32),
        _ => return None,
    })
}

impl<'b> Lowering<'b> {
    pub(super) fn new_query(&mut self) -> Result<Place<'b>, Error> {
        self.require(65, "ray queries")?;
        Ok(Place::Query(self.b.in_prologue(|| self.b.call(Dx::NewQuery, Ty::VOID, Ty::I32, &[self.b.word(0)]))))
    }

    /// `None` if the operation is not one of these.
    pub(super) fn ray_operation(&mut self, inst: Inst<'b>) -> Result<Option<Vals<'b>>, Error> {
        let (b, code) = (self.b, inst.op.code());
        let (Some((choices, ty)), &[query, ref rest @ ..]) = (intrinsics(code), inst.operands) else { return Ok(None) };
        let Place::Query(query) = self.place(query)? else {
            return Err(refusal("a ray query that is not a variable of its own"));
        };
        if ty == Ty::VOID {
            let mut arguments = vec![query];
            for &operand in rest {
                let is_scene = self.module.is_handle(self.type_of(operand));
                arguments.extend(self.values(operand)?.into_iter().take(if is_scene { 1 } else { 3 }));
            }
            b.call(choices[0], ty, ty, &arguments);
            return Ok(Some(Vals::new()));
        }
        if self.scalar_type(inst.ty)?.held() != ty {
            return Err(self.type_refusal(inst.ty));
        }
        let dx = choices[usize::from(rest.first().is_some_and(|&it| self.module.number(it) != Some(0)))];
        let component = |index: u32| match dx.function() {
            "rayQuery_StateMatrix" => b.call(dx, ty, ty, &[query, b.word(index % 3), b.byte(index / 3)]),
            "rayQuery_StateVector" => b.call(dx, ty, ty, &[query, b.byte(index)]),
            _ if dx == Dx::CandidateNonOpaque => !b.call(dx, ty, ty, &[query]),
            _ => b.call(dx, ty, ty, &[query]),
        };
        Ok(Some((0..self.shapes.leaves(inst.ty).min(12)).map(component).collect()))
    }
}
