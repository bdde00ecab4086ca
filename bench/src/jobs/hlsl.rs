//! Bytes to HLSL text.

use spirula::{Options, Target};
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::compile::{CompilableTarget, CompiledArtifact};
use spirv_cross2::{Compiler, targets};

use crate::corpus::Module;
use crate::measure::Bench;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let options = Options::new(Target::Hlsl);
    bench.compare("hlsl", |module: &Module| spirula::convert(module.bytes(), &options).ok(), "SPIRV-Cross", spirv_cross)
}

/// As `spirv-cross --hlsl --shader-model 68 --hlsl-enable-16bit-types`.
pub fn spirv_cross(module: &Module) -> Option<CompiledArtifact<targets::Hlsl>> {
    let mut options = targets::Hlsl::options();
    (options.shader_model, options.enable_16bit_types) = (HlslShaderModel::ShaderModel6_8, true);
    Compiler::<targets::Hlsl>::new(spirv_cross2::Module::from_words(module.words())).ok()?.compile(&options).ok()
}
