//! SPIRV-Tools in this process, for the suites that would spend their time starting its programs.

#[path = "../../../bench/src/spirv_tools.rs"]
#[allow(dead_code, unreachable_pub, unsafe_code, reason = "the benchmarks own this binding, and use the rest of it")]
mod binding;

use anyhow::{Context, Result};
pub(crate) use binding::{FRIENDLY_NAMES, INDENT, SpirvTools};

use super::checkers::Checkers;

/// The names of `spv_target_env`'s values, in order.
const ENVIRONMENTS: &str = "spv1.0 vulkan1.0 spv1.1 opencl2.1 opencl2.2 opengl4.0 opengl4.1 opengl4.2 opengl4.3 \
    opengl4.5 spv1.2 opencl1.2 opencl1.2embedded opencl2.0 opencl2.0embedded opencl2.1embedded opencl2.2embedded \
    spv1.3 vulkan1.1 (retired) spv1.4 vulkan1.1spv1.4 spv1.5 vulkan1.2 spv1.6 vulkan1.3 vulkan1.4";

/// Every value of `--target-env`.
pub(crate) fn environments() -> Vec<&'static str> {
    ENVIRONMENTS.split(' ').filter(|name| !name.starts_with('(')).collect()
}

impl Checkers {
    /// The library, for one thread and one `--target-env`. This is cheap while another handle is open.
    pub(crate) fn library(&self, environment: &str) -> Result<SpirvTools> {
        let value = ENVIRONMENTS.split(' ').position(|name| name == environment);
        let path = self.prefix.join("lib").join(libloading::library_filename("SPIRV-Tools-shared"));
        SpirvTools::open(&path, value.with_context(|| format!("no environment is called {environment}"))?.try_into()?)
    }
}
