//! One program with a module for each topic, so that it is linked once.

mod builder;
mod evaluate;
mod every_instruction;
mod module;
mod owned;
mod reader;
mod requirements;

use spirula_binary::Binary;
use spirula_text::{AssembleOptions, DisassembleOptions};

/// Numeric ids keep their numbers.
#[track_caller]
fn assemble(text: &str) -> Vec<u32> {
    spirula_text::assemble(text, &AssembleOptions::default().with_numeric_ids()).unwrap()
}

/// One instruction a line, with numeric ids.
#[track_caller]
fn disassemble(words: &[u32]) -> String {
    let mut options = DisassembleOptions::default();
    (options.header, options.indent, options.friendly_names) = (false, false, false);
    spirula_text::disassemble(&Binary::from_words(words).unwrap(), &options).unwrap()
}
