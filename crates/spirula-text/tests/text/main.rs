//! The expected words and texts here are what `spirv-as` and `spirv-dis` 2026.4 give, unless a test says otherwise.

mod assemble;
mod disassemble;
mod errors;
mod hex;
mod numbers;
mod robustness;
mod saved_text;

use spirula_binary::Binary;
use spirula_text::{AssembleError, AssembleOptions, DisassembleError, DisassembleOptions};

#[track_caller]
fn module(text: &str) -> Vec<u32> {
    spirula_text::assemble(text, &AssembleOptions::default()).unwrap()
}

/// The words after the header.
#[track_caller]
fn body(text: &str) -> Vec<u32> {
    module(text).split_off(5)
}

#[track_caller]
fn error(text: &str) -> AssembleError {
    spirula_text::assemble(text, &AssembleOptions::default()).unwrap_err()
}

/// Disassembles without header and indentation, unless `adjust` asks for them.
fn try_text(words: &[u32], adjust: impl FnOnce(&mut DisassembleOptions)) -> Result<String, DisassembleError> {
    let mut options = DisassembleOptions::default();
    (options.header, options.indent) = (false, false);
    adjust(&mut options);
    spirula_text::disassemble(&Binary::from_words(words).unwrap(), &options)
}

#[track_caller]
fn reprint(text: &str, adjust: impl FnOnce(&mut DisassembleOptions)) -> String {
    try_text(&module(text), adjust).unwrap()
}

/// A little of everything.
const SAMPLE: &str = include_str!("sample.spvasm");
