//! `spirula dis`

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use spirula::text::{DisassembleOptions, disassemble_to_bytes};

use crate::batch::{self, Batch};
use crate::failure::Failure;
use crate::input::{Input, is_standard_stream};
use crate::result;

#[derive(clap::Args)]
#[command(version, args_override_self = true)]
pub(crate) struct Arguments {
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    batch: Batch,
}

// What `spirv-dis` has too.
#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A SPIR-V binary, the same as a hex stream, `-` for standard input, or a folder
    #[arg(value_name = "IN", default_value = "-")]
    pub(crate) input: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// Colour standard output, even if it is no terminal
    #[arg(long, overrides_with = "no_color")]
    color: bool,
    /// Use no colour, even on a terminal
    #[arg(long)]
    no_color: bool,
    /// Do not line the opcodes up
    #[arg(long)]
    no_indent: bool,
    /// Leave out the header's comments
    #[arg(long)]
    no_header: bool,
    /// Show ids as numbers, not by friendly names
    #[arg(long)]
    raw_id: bool,
    /// Indent blocks by their depth in structured control flow
    #[arg(long)]
    nested_indent: bool,
    /// Print blocks in the order of structured control flow, not of the binary
    #[arg(long)]
    reorder_blocks: bool,
    /// Show each instruction's byte offset
    #[arg(long)]
    offsets: bool,
    /// Mark the sections, and show decorations beside what they decorate
    #[arg(long)]
    comment: bool,
    /// Print an instruction that cannot be decoded as `OpUnknown`, instead of failing
    #[arg(long)]
    handle_unknown_opcodes: bool,
}

pub(crate) fn run(Arguments { flags, batch }: &Arguments) -> Result<(), Failure> {
    let options = flags.options(flags.output.as_deref().or(batch.out_dir.as_deref()));
    if let Some(out_dir) = &batch.out_dir {
        return batch.run(&flags.input, out_dir, "spvasm", |input| disassemble(input, &options));
    }
    batch::refuse_folder(&flags.input)?;
    result::write(flags.output.as_deref(), &disassemble(&Input::read(&flags.input)?, &options)?, [&flags.input])
}

pub(crate) fn disassemble(input: &Input, options: &DisassembleOptions) -> Result<Vec<u8>, Failure> {
    let binary = spirula::read(&input.bytes).map_err(|error| input.blame(error))?;
    disassemble_to_bytes(&binary, options).map_err(|error| input.blame(spirula::Error::from(error).locate(&binary)))
}

impl Flags {
    /// The options for text that goes to this file or folder, or else to standard output.
    pub(crate) fn options(&self, output: Option<&Path>) -> DisassembleOptions {
        let file = output.filter(|path| !is_standard_stream(path));
        let on_terminal = io::stdout().is_terminal() && file.is_none_or(|path| path.parent() == Some("/dev".as_ref()));
        let color_unwanted = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let mut options = DisassembleOptions::default();
        // As with `spirv-dis`, a named file never gets colour.
        options.color = file.is_none() && (self.color || (on_terminal && !self.no_color && !color_unwanted));
        options.terminal_safe = on_terminal;
        options.indent = !self.no_indent;
        options.header = !self.no_header;
        options.friendly_names = !self.raw_id;
        options.nested_indent = self.nested_indent;
        options.reorder_blocks = self.reorder_blocks;
        options.offsets = self.offsets;
        options.comments = self.comment;
        options.handle_unknown_opcodes = self.handle_unknown_opcodes;
        options
    }
}
