//! The subcommands. Each file has `Arguments` and `fn run(&Arguments) -> Result<(), Failure>`.

mod assemble;
mod disassemble;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Disassemble a module, as `spirv-dis` does
    Dis(disassemble::Arguments),
    /// Assemble a module, as `spirv-as` does
    As(assemble::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Dis(arguments) => disassemble::run(&arguments),
            Self::As(arguments) => assemble::run(&arguments),
        }
    }
}
