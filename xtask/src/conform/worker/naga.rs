//! naga, which wgpu compiles WGSL with.

use std::panic;

use anyhow::{Result, anyhow};
use naga::back::pipeline_constants::process_overrides;
use naga::back::{spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// As `Cargo.toml` pins it.
pub(crate) const VERSION: &str = "31.0.1";

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Only parses and validates WGSL.
    Check(String),
    /// From WGSL to SPIR-V, with these overrides by id.
    Compile(String, Vec<(u32, f64)>),
    /// From SPIR-V to WGSL, with no help from us.
    Translate(ByteBuf),
}

pub(super) fn answer(request: Request) -> Result<ByteBuf> {
    let bytes = panic::catch_unwind(|| match request {
        Request::Check(source) => parse(&source).map(|_| Vec::new()),
        Request::Compile(source, overrides) => compile(&source, &overrides),
        Request::Translate(module) => translate(&module).map(String::into_bytes),
    });
    Ok(bytes.map_err(|_| anyhow!("naga panics"))??.into())
}

fn validate(module: &naga::Module) -> Result<ModuleInfo> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    Ok(validator.validate(module).map_err(|error| error.into_inner())?)
}

fn parse(source: &str) -> Result<(naga::Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| anyhow!("{error}"))?;
    validate(&module).map(|info| (module, info))
}

/// The device checks the bounds of buffers and images, as it does for the original. Points have WebGPU's size of 1.
fn compile(source: &str, overrides: &[(u32, f64)]) -> Result<Vec<u8>> {
    let (module, info) = parse(source)?;
    let overrides = overrides.iter().map(|&(id, value)| (id.to_string(), value)).collect();
    let (module, info) = process_overrides(&module, &info, None, &overrides)?;
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::FORCE_POINT_SIZE,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        force_loop_bounding: false,
        ..Default::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn translate(bytes: &[u8]) -> Result<String> {
    let options =
        naga::front::spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let module = naga::front::spv::parse_u8_slice(bytes, &options)?;
    Ok(wgsl::write_string(&module, &validate(&module)?, wgsl::WriterFlags::empty())?)
}
