//! The ray tracing stages, in Khronos' form or in NVIDIA's earlier one.

use spirula_grammar::{Capability, Code as C, Decoration, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Global, Module, Operand};

use super::Printer;
use super::declarations::Qualifier;
use super::extensions::Feature;
use super::features as f;
use super::symbols::Usage;
use crate::print::prelude::*;
use crate::print::{BOOL, FLOAT, Node, Precedence, UINT};

pub(super) fn is_ray_stage(stage: Stage) -> bool {
    (Stage::RayGenerationKHR..=Stage::CallableKHR).contains(&stage)
}

/// The qualifier of the memory that stages pass each other, and whether it takes a location.
pub(super) fn payload_qualifier(class: StorageClass) -> Option<(&'static str, bool)> {
    Some(match class {
        StorageClass::RayPayloadKHR => ("rayPayload*", true),
        StorageClass::IncomingRayPayloadKHR => ("rayPayloadIn*", true),
        StorageClass::CallableDataKHR => ("callableData*", true),
        StorageClass::IncomingCallableDataKHR => ("callableDataIn*", true),
        StorageClass::HitAttributeKHR => ("hitAttribute*", false),
        StorageClass::TaskPayloadWorkgroupEXT => ("taskPayloadSharedEXT", false),
        _ => return None,
    })
}

pub(super) fn is_nvidia_ray_tracing(module: &Module) -> bool {
    let declares = |capability| module.declared_capabilities.contains(&capability);
    declares(Capability::RayTracingNV) && !declares(Capability::RayTracingKHR)
}

/// What brings acceleration structures into a stage.
pub(super) fn ray_feature(module: &Module, stage: Stage) -> &'static Feature {
    match is_ray_stage(stage) {
        true if is_nvidia_ray_tracing(module) => f::RAY_TRACING_NV,
        true => f::RAY_TRACING,
        false => f::RAY_QUERY,
    }
}

impl Printer<'_> {
    /// Writes a word, with the extension's suffix in place of a final `*`.
    #[inline]
    pub(super) fn ray_word(&mut self, word: &str) {
        let Some(stem) = word.strip_suffix('*') else { return self.put(word) };
        self.put(stem);
        self.put(if is_ray_stage(self.entry.stage) && is_nvidia_ray_tracing(self.module) { "NV" } else { "EXT" });
    }

    /// A payload's location only ties it to the calls in its own shader, so modules often have none, or one for all.
    fn payload_location(&mut self, global: Global) -> u32 {
        let next = self.state.symbols.payloads.len() as u32;
        *self.state.symbols.payloads.entry(global).or_insert(next)
    }

    pub(super) fn payload_qualifiers(&mut self, global: Global, (word, has_location): (&str, bool)) {
        let location = has_location.then(|| self.payload_location(global));
        self.layout([Qualifier::Number("location", location)]);
        self.ray_word(word);
        self.put(" ");
    }

    /// Writes the location of a payload that is given by its address or by its location in the module.
    fn payload(&mut self, payload: Operand, classes: [StorageClass; 2]) {
        let module = self.module;
        let global = match payload {
            Operand::Global(global) => Some(global),
            _ => module.number(payload).and_then(|location| {
                let index = self.state.symbols.located_payloads.get_or_insert_with(|| {
                    let location =
                        |global| module.decoration_number(module.globals[global].decorations, Decoration::Location);
                    module
                        .globals
                        .keys()
                        .filter_map(|it| Some(((module.global_class(it), location(it)?), it)))
                        .collect()
                });
                classes.iter().find_map(|&class| index.get(&(class, location)).copied())
            }),
        };
        let Some(global) = global else { return self.refuse("a payload that is not a whole variable") };
        self.use_global(global, Usage::empty());
        let location = self.payload_location(global);
        self.put(", ");
        self.state.out.number(location);
        self.put(")");
    }

    /// Returns whether the instruction is one of these stages' own.
    pub(super) fn ray_operation(&mut self, node: Node<'_>, context: Precedence) -> bool {
        const RAYS: [StorageClass; 2] = [StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR];
        const CALLS: [StorageClass; 2] = [StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR];
        match (node.op.code(), node.operands) {
            (code @ (C::TraceRayKHR | C::TraceNV | C::TraceRayMotionNV), &[scene, ref ray @ .., payload]) => {
                self.require_if(code == C::TraceRayMotionNV, f::MOTION_BLUR);
                self.require_if(code == C::TraceNV, f::RAY_TRACING_NV);
                self.put(match code {
                    C::TraceRayKHR => "traceRayEXT(",
                    C::TraceNV => "traceNV(",
                    _ => "traceRayMotionNV(",
                });
                self.handle(scene, None);
                ray.iter().for_each(|&operand| self.next_argument(operand, self.shape_of(operand).signed(Some(false))));
                self.payload(payload, RAYS);
            }
            (C::ExecuteCallableKHR | C::ExecuteCallableNV, &[record, payload]) => {
                self.ray_word("executeCallable*");
                self.put("(");
                self.value_as(record, UINT, Precedence::Lowest);
                self.payload(payload, CALLS);
            }
            (C::ReportIntersectionKHR, &[distance, kind]) => {
                self.ray_word("reportIntersection*");
                self.call(node, "", BOOL, &[(distance, FLOAT), (kind, UINT)], context);
            }
            (C::IgnoreIntersectionKHR, _) => self.put("ignoreIntersectionEXT"),
            (C::TerminateRayKHR, _) => self.put("terminateRayEXT"),
            (code @ (C::IgnoreIntersectionNV | C::TerminateRayNV), _) => {
                self.require(f::RAY_TRACING_NV);
                self.put(if code == C::TerminateRayNV { "terminateRayNV()" } else { "ignoreIntersectionNV()" });
            }
            _ => return false,
        }
        true
    }
}
