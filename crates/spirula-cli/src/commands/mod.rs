//! The subcommands. Each file has `Arguments` and `fn run(&Arguments) -> Result<(), Failure>`.

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {}
    }
}
