//! `dis` and `as`, beside `spvBinaryToText` and `spvTextToBinary`, on text as `spirv-dis` writes it by default.

use spirula::binary::Binary;
use spirula::text::{self, AssembleOptions, DisassembleOptions};

use crate::corpus::Module;
use crate::measure::Bench;
use crate::spirv_tools::{FRIENDLY_NAMES, INDENT, SpirvTools};

fn text_of(module: &Module) -> Option<String> {
    text::disassemble(&Binary::from_words(module.words()).ok()?, &DisassembleOptions::default()).ok()
}

pub fn disassemble(bench: &Bench) -> anyhow::Result<()> {
    let peer = SpirvTools::load()?;
    bench.compare("dis", text_of, "SPIRV-Tools", |module| peer.disassemble(module.words(), INDENT | FRIENDLY_NAMES))
}

pub fn assemble(bench: &Bench) -> anyhow::Result<()> {
    let peer = SpirvTools::load()?;
    let ours = |source: &String| text::assemble(source, &AssembleOptions::default()).ok();
    bench.compare_prepared("as", text_of, ours, "SPIRV-Tools", |source| peer.assemble(source.as_bytes(), 0))
}
