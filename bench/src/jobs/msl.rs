//! Bytes to MSL text.

use spirula::{Options, Target};
use spirv_cross2::compile::msl::MslVersion;
use spirv_cross2::compile::{CompilableTarget, CompiledArtifact};
use spirv_cross2::{Compiler, targets};

use crate::corpus::Module;
use crate::measure::Bench;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let options = Options::new(Target::Msl);
    bench.compare("msl", |module: &Module| spirula::convert(module.bytes(), &options).ok(), "SPIRV-Cross", spirv_cross)
}

/// As `spirv-cross --msl --msl-version 30200`.
fn spirv_cross(module: &Module) -> Option<CompiledArtifact<targets::Msl>> {
    let mut options = targets::Msl::options();
    options.version = MslVersion::new(3, 2, 0);
    Compiler::<targets::Msl>::new(spirv_cross2::Module::from_words(module.words())).ok()?.compile(&options).ok()
}
