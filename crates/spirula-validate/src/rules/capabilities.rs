//! Which capabilities each environment allows, and those that need another.

use spirula_grammar::{Capability as C, Code, TargetEnv, Version};

use super::InstRule;
use crate::fault::Check;
use crate::module::{Inst, Module};

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    if matches!(code, Code::Capability) { Some(capability) } else { None }
}

fn capability(inst: Inst<'_>) -> Check {
    let (module, capability, env) = (inst.module, C(inst.arg(0)), inst.module.options.target_env);
    let extensions = capability.entry().map_or(&[][..], |entry| entry.availability().extensions);
    if !is_in_core(module, env, capability) && !extensions.iter().any(|name| module.has_extension(name)) {
        let unless = if extensions.is_empty() { "" } else { " without the extension " };
        let extensions = crate::fault::any_of(extensions);
        fail!(inst, "capability.environment", "{env} does not allow the capability {capability}{unless}{extensions}");
    }
    let lacks_model =
        capability == C::CooperativeMatrixKHR && module.has(C::Shader) && !module.has(C::VulkanMemoryModel);
    ensure!(
        !lacks_model,
        inst,
        "capability.dependency",
        "in a shader, {capability} needs the capability VulkanMemoryModel"
    );
    Ok(())
}

fn is_in_core(module: &Module<'_>, env: TargetEnv, capability: C) -> bool {
    match (env.vulkan(), env.opencl()) {
        // `spirv-val` restricts nothing in this one environment.
        _ if env.name() == "vulkan1.1spv1.4" => true,
        (Some(version), _) => first_vulkan(capability).is_some_and(|minor| minor <= version.minor),
        (_, Some(version)) => match capability {
            C::Addresses | C::Linkage | C::Kernel | C::Vector16 | C::ImageBasic => true,
            C::Float16Buffer | C::Float16 | C::Float64 | C::Int16 | C::Int8 => true,
            C::Int64 => !env.is_embedded(),
            C::ImageReadWrite | C::Pipes | C::Groups | C::DeviceEnqueue | C::GenericPointer => version.major >= 2,
            C::SubgroupDispatch | C::PipeStorage => version >= Version::new(2, 2),
            C::LiteralSampler | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => {
                module.has(C::ImageBasic)
            }

            _ => false,
        },
        _ => true,
    }
}

/// The minor version of the first Vulkan that takes the capability without a SPIR-V extension.
fn first_vulkan(capability: C) -> Option<u8> {
    let is_among = |first: C, last: C| (first..=last).contains(&capability);
    Some(match capability {
        C::AtomicStorage | C::ImageRect | C::SampledRect | C::GenericPointer => return None,
        _ if is_among(C::Matrix, C::Tessellation) || is_among(C::Float16, C::Int64Atomics) => 0,
        _ if is_among(C::Int16, C::MultiViewport) => 0,
        _ if is_among(C::GroupNonUniform, C::GroupNonUniformQuad) => 1,
        _ if is_among(C::StorageBuffer16BitAccess, C::StorageInputOutput16) => 1,
        C::DrawParameters | C::DeviceGroup | C::MultiView | C::VariablePointersStorageBuffer | C::VariablePointers => 1,
        _ if is_among(C::StorageBuffer8BitAccess, C::StoragePushConstant8) => 2,
        _ if is_among(C::DenormPreserve, C::RoundingModeRTZ) => 2,
        _ if is_among(C::ShaderNonUniform, C::StorageTexelBufferArrayNonUniformIndexing) => 2,
        _ if is_among(C::VulkanMemoryModel, C::PhysicalStorageBufferAddresses) => 2,
        C::ShaderLayer | C::ShaderViewportIndex => 2,
        _ if is_among(C::DotProductInputAll, C::DotProduct) => 3,
        C::DemoteToHelperInvocation => 3,
        _ => return None,
    })
}
