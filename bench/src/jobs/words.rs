//! The word level: splitting every operand, and reading a module into owned instructions.

use spirula::binary::{Binary, LazyContext, Requirements, owned};

use crate::corpus::Module;
use crate::measure::Bench;
use crate::spirv_tools::SpirvTools;

/// The limit for every other job: stepping from one instruction to the next.
pub fn walk(bench: &Bench) -> anyhow::Result<()> {
    let tools = SpirvTools::load()?;
    let ours = |module: &Module| Some(Binary::from_words(module.words()).ok()?.instructions().count());
    bench.compare("walk", ours, "SPIRV-Tools", |module| tools.parse(module.words()))
}

pub fn decode(bench: &Bench) -> anyhow::Result<()> {
    let tools = SpirvTools::load()?;
    bench.compare("decode", decode_operands, "SPIRV-Tools", |module| tools.parse(module.words()))
}

/// Sums each operand's kind, length and first word, so that none of the work can be left out.
fn decode_operands(module: &Module) -> Option<usize> {
    let binary = Binary::from_words(module.words()).ok()?;
    let context = LazyContext::new(&binary);
    let mut sum = 0;
    for instruction in binary.instructions() {
        let walked = instruction.for_each_operand(&context, |operand| {
            sum += operand.kind as usize + operand.words.len() + operand.words[0] as usize;
        });
        walked.ok()?;
    }
    Some(sum)
}

pub fn parse_owned(bench: &Bench) -> anyhow::Result<()> {
    let ours = |module: &Module| owned::Module::parse(&Binary::from_words(module.words()).ok()?).ok();
    bench.compare("owned", ours, "rspirv", |module| rspirv::dr::load_words(module.words()).ok())
}

/// No peer has this query, so it stands beside a bare parse.
pub fn requirements(bench: &Bench) -> anyhow::Result<()> {
    let tools = SpirvTools::load()?;
    let ours = |module: &Module| Requirements::of(&Binary::from_words(module.words()).ok()?).ok();
    bench.compare("requirements", ours, "bare parse", |module| tools.parse(module.words()))
}
