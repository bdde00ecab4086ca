//! `val`, beside `spvValidateWithOptions`, under the rules that sorted the corpus.

use anyhow::Context;
use spirula::grammar::TargetEnv;
use spirula::validate::{self, Options};

use crate::corpus::Module;
use crate::measure::Bench;
use crate::spirv_tools::{SPV_ENV_VULKAN_1_3, SpirvTools};

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let peer = SpirvTools::load_for(SPV_ENV_VULKAN_1_3)?;
    let mut options = Options::new(TargetEnv::from_name("vulkan1.3").context("no such environment")?);
    options.scalar_block_layout = true;
    let ours = |module: &Module| validate::module(module.bytes(), &options).ok();
    bench.compare("val", ours, "SPIRV-Tools", |module| peer.is_valid(module.words()).then_some(()))
}
