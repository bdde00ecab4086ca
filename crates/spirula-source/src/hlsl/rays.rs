//! Ray tracing stages and ray queries.

use spirula_grammar::{Code as C, ExecutionModel as Stage, StorageClass as S};
use spirula_ir::{Global, Module, Operand};

use super::{Printer, helpers};
use crate::print::prelude::*;
use crate::print::{BOOL, FLOAT, Node, OTHER, Precedence, Shape, UINT};

/// Whether a global is a payload that has to be put in a struct, since HLSL takes nothing else.
pub(super) fn is_wrapped(module: &Module, global: Global) -> bool {
    let is_payload = matches!(
        module.global_class(global),
        S::RayPayloadKHR
            | S::IncomingRayPayloadKHR
            | S::CallableDataKHR
            | S::IncomingCallableDataKHR
            | S::HitAttributeKHR
            | S::TaskPayloadWorkgroupEXT
    );
    is_payload && module.as_struct(module.contents(global)).is_none()
}

/// The method of a ray query that gives this, after `Candidate` or `Committed` if it takes an intersection.
fn getter(code: C) -> Option<(&'static str, Shape)> {
    Some(match code {
        C::RayQueryProceedKHR => ("Proceed", BOOL),
        C::RayQueryTerminateKHR => ("Abort", OTHER),
        C::RayQueryConfirmIntersectionKHR => ("CommitNonOpaqueTriangleHit", OTHER),
        C::RayQueryGetRayTMinKHR => ("RayTMin", FLOAT),
        C::RayQueryGetRayFlagsKHR => ("RayFlags", UINT),
        C::RayQueryGetWorldRayDirectionKHR => ("WorldRayDirection", FLOAT.times(3)),
        C::RayQueryGetWorldRayOriginKHR => ("WorldRayOrigin", FLOAT.times(3)),
        C::RayQueryGetIntersectionTypeKHR => ("Status", UINT),
        C::RayQueryGetIntersectionTKHR => ("RayT", FLOAT),
        C::RayQueryGetIntersectionInstanceCustomIndexKHR => ("InstanceID", UINT),
        C::RayQueryGetIntersectionInstanceIdKHR => ("InstanceIndex", UINT),
        C::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => {
            ("InstanceContributionToHitGroupIndex", UINT)
        }
        C::RayQueryGetIntersectionGeometryIndexKHR => ("GeometryIndex", UINT),
        C::RayQueryGetIntersectionPrimitiveIndexKHR => ("PrimitiveIndex", UINT),
        C::RayQueryGetIntersectionBarycentricsKHR => ("TriangleBarycentrics", FLOAT.times(2)),
        C::RayQueryGetIntersectionFrontFaceKHR => ("TriangleFrontFace", BOOL),
        C::RayQueryGetIntersectionObjectRayDirectionKHR => ("ObjectRayDirection", FLOAT.times(3)),
        C::RayQueryGetIntersectionObjectRayOriginKHR => ("ObjectRayOrigin", FLOAT.times(3)),
        C::RayQueryGetIntersectionObjectToWorldKHR => ("ObjectToWorld4x3", OTHER),
        C::RayQueryGetIntersectionWorldToObjectKHR => ("WorldToObject4x3", OTHER),
        _ => return None,
    })
}

impl Printer<'_> {
    /// Returns whether the operation is one of these.
    pub(super) fn ray_operation(&mut self, node: Node<'_>, context: Precedence) -> bool {
        match (node.op.code(), node.operands) {
            (code @ (C::TraceRayKHR | C::TraceNV), &[scene, ref settings @ .., payload]) if settings.len() == 9 => {
                self.put("TraceRay(");
                self.ray(scene, &settings[..5], &settings[5..]);
                self.payload_argument(if code == C::TraceNV { self.located_payload(payload) } else { payload });
            }
            (C::ExecuteCallableKHR, &[index, payload]) => {
                self.put("CallShader(");
                self.value_as(index, UINT, Precedence::Lowest);
                self.payload_argument(payload);
            }
            (C::ReportIntersectionKHR, &[distance, kind]) => {
                self.put("ReportHit(");
                self.commas([(distance, FLOAT), (kind, UINT)], |this, (value, shape)| {
                    this.value_as(value, shape, Precedence::Lowest)
                });
                match self.interface_global(S::HitAttributeKHR) {
                    Some(attributes) => self.payload_argument(attributes.into()),
                    None => self.put(", (BuiltInTriangleIntersectionAttributes)0)"),
                }
            }
            (C::IgnoreIntersectionKHR | C::IgnoreIntersectionNV, _) => self.put("IgnoreHit()"),
            (C::TerminateRayKHR | C::TerminateRayNV, _) => self.put("AcceptHitAndEndSearch()"),
            (C::RayQueryInitializeKHR, &[query, scene, ref settings @ ..]) if settings.len() == 6 => {
                self.place(query);
                self.put(".TraceRayInline(");
                self.ray(scene, &settings[..2], &settings[2..]);
                self.put(")");
            }
            (C::RayQueryGenerateIntersectionKHR, &[query, distance]) => {
                self.place(query);
                self.put(".CommitProceduralPrimitiveHit");
                self.plain_arguments(&[distance]);
            }
            (C::RayQueryGetIntersectionCandidateAABBOpaqueKHR, &[query]) => self.group(true, |this| {
                this.put("!");
                this.place(query);
                this.put(".CandidateProceduralPrimitiveNonOpaque()");
            }),
            (code, &[query, ref intersection @ ..]) if let Some((method, natural)) = getter(code) => {
                let (side, method) = match (intersection.first().map(|&it| self.module.number(it) == Some(0)), method) {
                    (None, _) => (".", method),
                    (Some(true), "Status") => (".Candidate", "Type"),
                    (Some(true), "RayT") => (".Candidate", "TriangleRayT"),
                    (Some(is_candidate), _) => (if is_candidate { ".Candidate" } else { ".Committed" }, method),
                };
                self.convert(natural, self.shape(node.ty), context, |this, _| {
                    this.place(query);
                    [side, method, "()"].into_iter().for_each(|part| this.put(part));
                });
            }
            _ => return false,
        }
        true
    }

    fn ray(&mut self, scene: Operand, settings: &[Operand], ray: &[Operand]) {
        let scene = self.handle_pointer(scene);
        self.place(scene);
        self.put(", ");
        self.commas(settings, |this, &it| this.value_as(it, UINT, Precedence::Lowest));
        self.put(", ");
        self.helper(helpers::RAY, FLOAT.times(3));
        self.plain_arguments(ray);
    }

    /// The older extension names a payload by its location.
    fn located_payload(&self, location: Operand) -> Operand {
        let is_it = |&global: &Global| {
            matches!(self.module.global_class(global), S::RayPayloadKHR | S::IncomingRayPayloadKHR)
                && crate::bindings::location(self.module, global) == self.module.number(location)
        };
        self.module.globals.keys().take(1024).find(is_it).map_or(location, Operand::Global)
    }

    fn payload_argument(&mut self, payload: Operand) {
        self.put(", ");
        match payload {
            Operand::Global(global) => self.global_name(global),
            _ => self.refuse("a payload that is not a whole variable"),
        }
        self.put(")");
    }

    pub(super) fn interface_global(&self, class: S) -> Option<Global> {
        self.entry.interface.iter().copied().find(|&global| self.module.global_class(global) == class)
    }

    /// A payload's struct and name.
    pub(super) fn payload_declarator(&mut self, global: Global) {
        if is_wrapped(self.module, global) {
            self.name(crate::print::made(b'W', global.index()))
        } else {
            self.type_name(self.module.contents(global))
        }
        self.put(" ");
        self.global_name(global);
    }

    /// The attribute and the parameters of a ray tracing stage's `main`.
    pub(super) fn ray_head(&mut self) -> (String, Vec<String>) {
        let (stage, classes): (_, &[S]) = match self.entry.stage {
            Stage::RayGenerationKHR => ("raygeneration", &[]),
            Stage::IntersectionKHR => ("intersection", &[]),
            Stage::AnyHitKHR => ("anyhit", &[S::IncomingRayPayloadKHR, S::HitAttributeKHR]),
            Stage::ClosestHitKHR => ("closesthit", &[S::IncomingRayPayloadKHR, S::HitAttributeKHR]),
            Stage::MissKHR => ("miss", &[S::IncomingRayPayloadKHR]),
            _ => ("callable", &[S::IncomingCallableDataKHR]),
        };
        let parameter = |&class: &S| {
            let is_input = class == S::HitAttributeKHR;
            let declarator = match self.interface_global(class) {
                Some(global) => self.spelled(|this| this.payload_declarator(global)),
                None if is_input => "BuiltInTriangleIntersectionAttributes stage_attributes".to_owned(),
                None => self.nothing() + " stage_payload",
            };
            format!("{} {declarator}", if is_input { "in" } else { "inout" })
        };
        (format!("[shader(\"{stage}\")]"), classes.iter().map(parameter).collect())
    }

    /// The type of a payload that the module does not declare.
    pub(super) fn nothing(&mut self) -> String {
        self.state.helpers.text += "struct StageNothing { int unused; };\n\n";
        "StageNothing".to_owned()
    }
}
