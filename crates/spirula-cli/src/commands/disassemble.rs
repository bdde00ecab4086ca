//! `spirula dis`

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use spirula::text::{DisassembleOptions, disassemble_to_bytes};

use crate::batch::{self, Batch};
use crate::failure::Failure;
use crate::input::{Input, is_standard_stream};
use crate::output;

#[derive(clap::Args)]
#[command(version, args_override_self = true)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, the same as a hex stream, `-` for standard input, or a folder
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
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
    #[command(flatten)]
    batch: Batch,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let options = arguments.options();
    let disassemble = |input: &Input| {
        let binary = spirula::read(&input.bytes).map_err(|error| input.blame(error))?;
        disassemble_to_bytes(&binary, &options)
            .map_err(|error| input.blame(spirula::Error::from(error).locate(&binary)))
    };
    if let Some(out_dir) = &arguments.batch.out_dir {
        return arguments.batch.run(&arguments.input, out_dir, "spvasm", disassemble);
    }
    batch::refuse_folder(&arguments.input)?;
    output::write(arguments.output.as_deref(), &disassemble(&Input::read(&arguments.input)?)?)
}

impl Arguments {
    fn options(&self) -> DisassembleOptions {
        let file = self.output.as_deref().filter(|path| !is_standard_stream(path)).or(self.batch.out_dir.as_deref());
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
