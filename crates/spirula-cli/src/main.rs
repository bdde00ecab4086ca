//! The `spirula` command. Each subcommand is a file in `commands/`; the other modules are what they share.

#![forbid(unsafe_code)]

mod batch;
mod commands;
mod spirv_opt;

use std::process::ExitCode;

use clap::Parser;
use spirula::cli::{failure, folder, input, output, rules};

use crate::commands::Command;
use crate::failure::Status;

/// A SPIR-V toolchain.
#[derive(Parser)]
#[command(name = "spirula", bin_name = "spirula", version)]
#[command(after_help = "Exit status: 0 done; 1 the input is unreadable or invalid, or the output cannot be written; \
                        2 wrong usage; 3 valid, but the target cannot express it.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let arguments = match spirv_opt::prepare(std::env::args_os()) {
        Ok(arguments) => arguments,
        Err(failure) => return failure.report().into(),
    };
    let result = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command.run(),
        Err(mut error) if error.use_stderr() => {
            // Its advice on an unknown flag is how to pass it as a file's name, which is hardly ever what was meant.
            error.remove(clap::error::ContextKind::Suggested);
            // These messages quote the arguments, which can be anyone's file names.
            error.render().to_string().lines().for_each(|line| failure::say(spirula::Plain(line)));
            return Status::Usage.into();
        }
        Err(help) => output::finish_stream(help.print(), "standard output"),
    };
    result.map_or_else(|failure| failure.report().into(), |()| ExitCode::SUCCESS)
}
