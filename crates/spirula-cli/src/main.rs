//! The `spirula` command. Each subcommand is a file in `commands/`; the other modules are what they share.

#![forbid(unsafe_code)]

mod bar;
mod batch;
mod commands;
mod diff;
mod drop_in;
mod examples;
mod graph;
#[cfg(unix)]
mod interrupt;
mod result;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use spirula::cli::{failure, folder, input, output, rules};

use crate::commands::Command;
use crate::failure::{Failure, Status};

const CLOSING_HELP: &str = "\
Exit status:
  0  Done
  1  The input is unreadable or invalid, or the output cannot be written
  2  Wrong usage
  3  The input is valid, but the target cannot express it

Other names:
  Through a link named spirv-as, spirv-dis, spirv-val, spirv-opt or spirv-link,
  this program stands in for that tool.";

/// A SPIR-V toolchain.
#[derive(Parser)]
#[command(name = "spirula", bin_name = "spirula", version, after_help = CLOSING_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    match drop_in::tool(&arguments) {
        Some(name) => drop_in::run(name, &arguments),
        None => run(arguments).unwrap_or_else(|failure| failure.report().into()),
    }
}

fn run(arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let arguments = drop_in::opt_flags::prepare(arguments)?;
    if let Some(command) = arguments.get(1..).and_then(Command::parse_alone) {
        return command.run();
    }
    let matches = command().try_get_matches_from(arguments);
    match matches.and_then(|mut matches| Arguments::from_arg_matches_mut(&mut matches)) {
        Ok(arguments) => arguments.command.run(),
        Err(error) => show(error, Status::Usage.into()),
    }
}

fn command() -> clap::Command {
    examples::add(Arguments::command())
}

/// Shows the help or the version, or else what is wrong with the arguments, which gives the status `wrong_usage`.
fn show(mut error: clap::Error, wrong_usage: ExitCode) -> Result<ExitCode, Failure> {
    if !error.use_stderr() {
        return output::finish_stream(error.print(), "standard output").map(|()| ExitCode::SUCCESS);
    }
    // Its advice on an unknown flag is how to pass it as a file's name, which is hardly ever what was meant.
    error.remove(clap::error::ContextKind::Suggested);
    // These messages quote the arguments, which can be anyone's file names.
    error.render().to_string().lines().for_each(|line| failure::say(spirula::Plain(line)));
    Ok(wrong_usage)
}
