//! `OpExtension` and `OpExtInstImport`, and `OpAbortKHR`, whose extension has no other instruction.

use spirula_grammar::{Code, ExtSet};

use super::InstRule;
use super::composites::are_alike;
use crate::fault::Check;
use crate::module::Inst;

/// The extensions that spirv-val holds to a version, each with the least `minor` of SPIR-V `1.minor`.
const LEAST_VERSIONS: &[(&str, u8)] = &[
    ("SPV_EXT_mesh_shader", 4),
    ("SPV_EXT_shader_invocation_reorder", 4),
    ("SPV_KHR_opacity_micromap", 4),
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
    ("SPV_NV_cluster_acceleration_structure", 4),
    ("SPV_NV_linear_swept_spheres", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_QCOM_cooperative_matrix_conversion", 3),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_QCOM_image_processing2", 4),
];

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Extension => extension,
        Code::ExtInstImport => import,
        Code::AbortKHR => abort,
        _ => return None,
    })
}

fn extension(inst: Inst<'_>) -> Check {
    let (module, name) = (inst.module, inst.string(0).0);
    match LEAST_VERSIONS.iter().find(|&&(known, minor)| !module.is_at_least(minor) && known == name) {
        Some((_, minor)) => {
            fail!(inst, "extension.version", "{name} needs SPIR-V 1.{minor}, and this is {}", module.version)
        }
        None => Ok(()),
    }
}

fn import(inst: Inst<'_>) -> Check {
    const NEEDS: &str = "extension.import-needs";
    let module = inst.module;
    let Some(import) = module.import(inst.id()) else { return Ok(()) };
    if import.is_non_semantic && !module.is_at_least(6) {
        let name = "SPV_KHR_non_semantic_info";
        ensure!(module.has_extension(name), inst, NEEDS, "a non-semantic set needs {name} before SPIR-V 1.6");
    }
    match import.set {
        Some(ExtSet::ShaderDebugInfo) => known_version(inst, 100, u32::MAX).map(drop),
        Some(ExtSet::ArmExperimentalMl) => known_version(inst, 1, 1).map(drop),
        Some(ExtSet::GraphDebugInfo) => {
            known_version(inst, 1, 1)?;
            ensure!(module.has_extension("SPV_ARM_graph"), inst, NEEDS, "this set needs the extension SPV_ARM_graph");
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The number that ends the name of an imported set.
pub(super) fn set_version(import: Inst<'_>) -> Option<u32> {
    // No version is long, and a bound on the name keeps the cost of each use constant.
    let name = (import.args().len() <= 16).then(|| import.string(0).0)?;
    let stem = import.module.import(import.id())?.set?.name().trim_end_matches(char::is_numeric);
    name.strip_prefix(stem)?.trim_start().parse().ok()
}

/// The version of an imported set, which must lie in a range.
pub(super) fn known_version(import: Inst<'_>, least: u32, most: u32) -> Check<u32> {
    set_version(import).filter(|version| (least..=most).contains(version)).ok_or_else(|| {
        let range = match most {
            u32::MAX => format!("a version of at least {least}"),
            _ if most == least => format!("the version {least}"),
            _ => format!("a version from {least} to {most}"),
        };
        fault!(import, "extension.import-version", "the name of the set {import} must end in {range}")
    })
}

fn abort(inst: Inst<'_>) -> Check {
    let (declared, actual) = (inst.type_arg(0), inst.operand_type(1));
    match declared.exists() && (declared == actual || are_alike(declared, actual)) {
        true => Ok(()),
        false => Err(inst.wrong_operand(1, format_args!("match {} logically", inst.operand(0)), "abort.message-type")),
    }
}
