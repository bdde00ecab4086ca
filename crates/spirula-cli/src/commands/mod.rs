//! The subcommands. Each file has `Arguments` and `fn run(&Arguments) -> Result<(), Failure>`.

pub(crate) mod assemble;
mod build;
mod convert;
mod diff;
pub(crate) mod disassemble;
mod explain;
mod graph;
mod hlsl;
pub(crate) mod link;
mod manual;
pub(crate) mod optimize;
mod reflect;
pub(crate) mod validate;

use std::ffi::OsString;
use std::process::ExitCode;

use spirula::cli::flags::{env_parser, shader_env_parser};

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Translate a module, or a folder of them
    Convert(Box<convert::Arguments>),
    #[command(skip)]
    PlainConvert(convert::Files),
    /// Build a folder of shaders for several targets, as spirula.toml describes
    #[command(long_about = build::ABOUT)]
    Build(build::Arguments),
    /// Show bindings, layouts and resource use, of a module or of a pipeline
    Reflect(reflect::Arguments),
    /// Check modules against the rules of SPIR-V and of an environment, as `spirv-val` does
    Val(validate::Arguments),
    /// Optimize, specialize or strip a module, or a folder of them
    Opt(Box<optimize::Arguments>),
    /// Disassemble a module, as `spirv-dis` does
    Dis(disassemble::Arguments),
    /// Assemble a module, as `spirv-as` does
    As(assemble::Arguments),
    /// Link shaders or kernels with their libraries, as `spirv-link` does
    Link(link::Arguments),
    /// Draw a function's control flow, or the calls between functions
    Graph(graph::Arguments),
    /// Compare two modules as assembly, whatever the numbers of their ids
    Diff(diff::Arguments),
    /// Show what the grammar says of an opcode, enumerant, extension or number
    Explain(explain::Arguments),
    /// Write a script with which a shell completes commands and flags
    Completions(manual::Completions),
    /// Write the man pages
    Man(manual::Pages),
}

impl Command {
    /// The command that a well-formed line asks for, if it is one that builds run once for each shader. Setting up the
    /// parser for all the commands would take longer than their work, as would that for all the flags of `convert`.
    pub(crate) fn parse_alone(line: &[OsString]) -> Option<Self> {
        fn parse<A: clap::Args>(line: &[OsString]) -> Option<A> {
            let mut matches = A::augment_args(clap::Command::new("")).try_get_matches_from(line).ok()?;
            A::from_arg_matches_mut(&mut matches).ok()
        }
        match line.first()?.to_str()? {
            "convert" if convert::is_plain(line) => parse(line).map(Self::PlainConvert),
            "convert" => parse(line).map(Self::Convert),
            "reflect" => parse(line).map(Self::Reflect),
            "val" => parse(line).map(Self::Val),
            "opt" => parse(line).map(Self::Opt),
            "dis" => parse(line).map(Self::Dis),
            "as" => parse(line).map(Self::As),
            _ => None,
        }
    }

    pub(crate) fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Convert(arguments) => convert::run(&arguments),
            Self::PlainConvert(files) => convert::run_plain(&files),
            Self::Build(arguments) => build::run(&arguments),
            Self::Reflect(arguments) => reflect::run(&arguments),
            Self::Val(arguments) => validate::run(&arguments),
            Self::Opt(arguments) => optimize::run(&arguments),
            Self::Dis(arguments) => disassemble::run(&arguments),
            Self::As(arguments) => assemble::run(&arguments),
            Self::Link(arguments) => link::run(&arguments),
            Self::Explain(arguments) => explain::run(&arguments),
            Self::Graph(arguments) => graph::run(&arguments),
            Self::Diff(arguments) => return diff::run(&arguments),
            Self::Completions(arguments) => manual::completions(&arguments),
            Self::Man(arguments) => manual::pages(&arguments),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
