//! Bytes to GLSL text.

use naga::back::glsl;
use naga::back::pipeline_constants::process_overrides;
use naga::front::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spirula::{Options, Target};
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::{CompilableTarget, CompiledArtifact};
use spirv_cross2::{Compiler, targets};

use crate::corpus::Module;
use crate::measure::Bench;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let options = Options::new(Target::Glsl);
    let ours = |module: &Module| spirula::convert(module.bytes(), &options).ok();
    bench.compare("glsl", ours, "SPIRV-Cross", spirv_cross)?;
    bench.compare("glsl", ours, "naga", naga)
}

/// As `spirv-cross --vulkan-semantics --version 460`.
fn spirv_cross(module: &Module) -> Option<CompiledArtifact<targets::Glsl>> {
    let mut options = targets::Glsl::options();
    options.vulkan_semantics = true;
    options.version = GlslVersion::Glsl460;
    let compiler = Compiler::<targets::Glsl>::new(spirv_cross2::Module::from_words(module.words())).ok()?;
    compiler.compile(&options).ok()
}

/// The least that naga needs. Its writer wants the validator's analysis, but none of its optional checks.
fn naga(module: &Module) -> Option<String> {
    let options = spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let module = spv::Frontend::new(module.words().iter().copied(), &options).parse().ok()?;
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
    let entry_point = module.entry_points.first()?;
    let (shader_stage, name) = (entry_point.stage, &entry_point.name);
    // Its GLSL has no specialization constants, so they take their defaults.
    let (module, info) = process_overrides(&module, &info, None, &Default::default()).ok()?;

    let options = glsl::Options {
        version: glsl::Version::Desktop(460),
        writer_flags: glsl::WriterFlags::empty(),
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let pipeline = glsl::PipelineOptions { shader_stage, entry_point: name.clone(), multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default()).ok()?.write().ok()?;
    Some(text)
}
