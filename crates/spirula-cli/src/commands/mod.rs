//! The subcommands. Each file has `Arguments` and `fn run(&Arguments) -> Result<(), Failure>`.

mod assemble;
mod convert;
mod disassemble;
mod explain;
mod hlsl;
mod link;
mod optimize;
mod reflect;
mod validate;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirula::grammar::TargetEnv;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Translate a module, or a folder of them
    Convert(Box<convert::Arguments>),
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
    /// Show what the grammar says of an opcode, enumerant, extension or number
    Explain(explain::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Convert(arguments) => convert::run(&arguments),
            Self::Reflect(arguments) => reflect::run(&arguments),
            Self::Val(arguments) => validate::run(&arguments),
            Self::Opt(arguments) => optimize::run(&arguments),
            Self::Dis(arguments) => disassemble::run(&arguments),
            Self::As(arguments) => assemble::run(&arguments),
            Self::Link(arguments) => link::run(&arguments),
            Self::Explain(arguments) => explain::run(&arguments),
        }
    }
}

/// Parses `--target-env`, for a command that takes these environments.
fn env_parser(is_taken: fn(TargetEnv) -> bool) -> impl TypedValueParser<Value = TargetEnv> {
    PossibleValuesParser::new(TargetEnv::ALL.iter().filter(|&&env| is_taken(env)).map(|env| env.name()))
        .try_map(|name| TargetEnv::from_name(&name).ok_or("no such environment"))
}

/// The same for a command that goes through the IR, which holds no kernels.
fn shader_env_parser() -> impl TypedValueParser<Value = TargetEnv> {
    env_parser(|env| env.opencl().is_none())
}
