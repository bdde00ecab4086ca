//! Whether a module's requirements are within its target.

use spirula_binary::Requirements;
use spirula_grammar::{Capability, ExecutionMode, TargetEnv, Version};

use crate::{Error, Module};

/// What shaders for OpenGL and libraries have, and no version or extension of Vulkan does.
const FOREIGN_CAPABILITIES: [Capability; 6] = [
    Capability::Linkage,
    Capability::AtomicStorage,
    Capability::AtomicStorageOps,
    Capability::SampledRect,
    Capability::ImageRect,
    Capability::Float16Buffer,
];
const FOREIGN_MODES: [ExecutionMode; 2] = [ExecutionMode::OriginLowerLeft, ExecutionMode::PixelCenterInteger];

pub(super) fn check_version(requirements: &Requirements, version: Version) -> Result<(), Error> {
    let (cause, limit) = match requirements.max_version {
        _ if requirements.version > version => {
            (requirements.version_cause, format!("{} or later", requirements.version))
        }
        Some(last) if last < version => (requirements.max_version_cause, format!("{last} or earlier")),
        _ => return Ok(()),
    };
    let cause = cause.unwrap_or("this module");
    Err(Error::unsupported(format!("{cause}, as it is used here, needs SPIR-V {limit}, but the target is {version}"))
        .with_help("choose another target environment"))
}

pub(super) fn check_vulkan(module: &Module, requirements: &Requirements, env: TargetEnv) -> Result<(), Error> {
    if let Some(capability) = requirements.capabilities.iter().find(|it| FOREIGN_CAPABILITIES.contains(it)) {
        return Err(Error::unsupported(format!("the module needs the capability {capability}, which {env} lacks")));
    }
    for entry_point in &module.entry_points {
        if let Some(mode) = FOREIGN_MODES.into_iter().find(|&it| module.mode(entry_point.function, it).is_some()) {
            return Err(Error::unsupported(format!("{env} has no execution mode {mode}")).at(entry_point.offset));
        }
    }
    Ok(())
}
