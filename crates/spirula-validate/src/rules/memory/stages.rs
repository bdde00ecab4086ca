//! Which storage classes each execution model may use.

use spirula_grammar::{Code, StorageClass as S};

use crate::fault::Check;
use crate::module::{Models, Module};
use crate::report::Report;

/// The models that may use a storage class, and Vulkan's id for the rule.
fn users(class: S, is_vulkan: bool) -> Option<(Models, &'static str)> {
    let hit_objects = models![RayGenerationKHR, ClosestHitKHR, MissKHR];
    Some(match class {
        S::Output if is_vulkan => {
            (Models::ALL.without(Models::RAY_TRACING).without(models![GLCompute]), "StandaloneSpirv-None-04644")
        }
        S::Workgroup if is_vulkan => {
            (Models::TASK.or(Models::MESH).or(models![GLCompute]), "StandaloneSpirv-None-04645")
        }
        S::TileImageEXT if is_vulkan => (models![Fragment], "StandaloneSpirv-None-08720"),
        S::RayPayloadKHR => (hit_objects, "StandaloneSpirv-RayPayloadKHR-04698"),
        S::IncomingRayPayloadKHR => {
            (models![AnyHitKHR, ClosestHitKHR, MissKHR], "StandaloneSpirv-IncomingRayPayloadKHR-04699")
        }
        S::HitAttributeKHR => {
            (models![IntersectionKHR, AnyHitKHR, ClosestHitKHR], "StandaloneSpirv-HitAttributeKHR-04701")
        }
        S::CallableDataKHR => (hit_objects.or(models![CallableKHR]), "StandaloneSpirv-CallableDataKHR-04704"),
        S::IncomingCallableDataKHR => (models![CallableKHR], "StandaloneSpirv-IncomingCallableDataKHR-04705"),
        S::ShaderRecordBufferKHR => (Models::RAY_TRACING, "StandaloneSpirv-ShaderRecordBufferKHR-07119"),
        S::TaskPayloadWorkgroupEXT => (models![TaskEXT, MeshEXT], ""),
        S::HitObjectAttributeNV | S::HitObjectAttributeEXT => (hit_objects, ""),
        _ => return None,
    })
}

/// An instruction uses a class if it names a pointer type or a variable of it. spirv-val counts no untyped ones.
pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    let present = module.entry_points.iter().fold(Models::default(), |all, it| all.or(Models::of(&[it.model])));
    let types =
        module.types().filter(|ty| !ty.is_untyped_pointer()).filter_map(|ty| Some((ty.id(), ty.storage_class()?)));
    let variables = module.globals().filter(|variable| variable.code() == Code::Variable);
    let variables = variables.filter_map(|variable| Some((variable.id(), variable.storage_class()?)));
    for (id, class) in types.chain(variables) {
        if let Some((allowed, vuid)) = users(class, module.is_vulkan())
            && !present.without(allowed).is_empty()
        {
            report.note(uses(module, id, class, allowed, vuid));
        }
    }
}

fn uses(module: &Module<'_>, id: u32, class: S, allowed: Models, vuid: &'static str) -> Check {
    let first = module.uses_of(id).map(|it| it.user).filter(|user| !user.models().without(allowed).is_empty()).last();
    match first {
        Some(user) => fail!(
            user,
            ("storage.execution-model", vuid),
            see module.def(id),
            "the {class} storage class is only for {allowed}, but is used in {}",
            user.models().without(allowed)
        ),
        None => Ok(()),
    }
}
