//! Words to text: a survey that checks and names the ids, then one pass that prints.

mod blocks;
mod describe;
mod layout;
mod names;
mod printer;
mod shape;
mod survey;

use spirula_binary::Binary;

pub use describe::{Describer, describe};

/// How to disassemble. The default is what `spirv-dis` writes to a file without flags.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DisassembleOptions {
    /// Starts with the header, as comments. On by default.
    pub header: bool,
    /// Lines the opcodes up in a column. On by default.
    pub indent: bool,
    /// Names ids after their `OpName`, built-in, type or value, rather than by number. On by default.
    pub friendly_names: bool,
    /// Indents blocks by their depth in structured control flow.
    pub nested_indent: bool,
    /// Prints blocks in the order of structured control flow.
    pub reorder_blocks: bool,
    /// Gives each instruction's byte offset in a comment.
    pub offsets: bool,
    /// Marks the sections, and lists an id's decorations beside its definition.
    pub comments: bool,
    /// Colours the text with ANSI escapes.
    pub color: bool,
    /// Prints an instruction with an unknown opcode or enumerant as `OpUnknown` and its words, rather than failing.
    pub handle_unknown_opcodes: bool,
    /// Prints a string as `!` words if it holds a character that could control a terminal.
    pub terminal_safe: bool,
}

impl Default for DisassembleOptions {
    fn default() -> Self {
        Self {
            header: true,
            indent: true,
            friendly_names: true,
            nested_indent: false,
            reorder_blocks: false,
            offsets: false,
            comments: false,
            color: false,
            handle_unknown_opcodes: false,
            terminal_safe: false,
        }
    }
}

/// Why a module cannot be disassembled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", offset.map_or(String::new(), |offset| format!("word {offset}: ")))]
pub struct DisassembleError {
    offset: Option<usize>,
    message: String,
    help: &'static str,
}

const MALFORMED: &str = "the module is malformed: build it again, or report this to the makers of its compiler";

impl DisassembleError {
    #[cold]
    fn at(offset: usize, message: impl ToString) -> Box<Self> {
        Box::new(Self { offset: Some(offset), message: message.to_string(), help: MALFORMED })
    }

    #[cold]
    fn whole(message: String, help: &'static str) -> Box<Self> {
        Box::new(Self { offset: None, message, help })
    }

    /// The first word of the instruction at fault, if one is.
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        self.help
    }
}

/// Boxed, so that results stay in registers.
type Outcome<T = ()> = Result<T, Box<DisassembleError>>;

/// Disassembles a module, valid or not. A string that is not UTF-8 is printed as `!` words.
pub fn disassemble(binary: &Binary<'_>, options: &DisassembleOptions) -> Result<String, DisassembleError> {
    String::from_utf8(disassemble_to_bytes(binary, options)?).or_else(|_| {
        let text = layout::module(binary, options, true).map_err(|error| *error)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    })
}

/// Disassembles a module with the bytes of its strings as they are, UTF-8 or not, as `spirv-dis` does.
pub fn disassemble_to_bytes(binary: &Binary<'_>, options: &DisassembleOptions) -> Result<Vec<u8>, DisassembleError> {
    layout::module(binary, options, false).map_err(|error| *error)
}
