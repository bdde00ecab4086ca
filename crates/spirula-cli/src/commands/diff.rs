//! `spirula diff`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use spirula::Plain;

use crate::diff::{Comparison, Listing};
use crate::failure::{Failure, say};
use crate::input::{Input, is_standard_stream};
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, assembly or IR text, or `-` for standard input
    old: PathBuf,
    /// The module to compare it with
    new: PathBuf,
    /// How many unchanged lines to show around a change
    #[arg(short = 'U', long, value_name = "N", default_value_t = 3)]
    unified: u32,
    /// Say only whether the modules differ
    #[arg(short = 'q', long)]
    brief: bool,
}

/// As with `diff`, the status is 1 if they differ.
pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    if is_standard_stream(&arguments.old) && is_standard_stream(&arguments.new) {
        return Err(Failure::usage("standard input can be only one of the two modules"));
    }
    let inputs = [Input::read(&arguments.old)?, Input::read(&arguments.new)?];
    let comparison = Comparison::new(list(&inputs[0])?, list(&inputs[1])?);
    if comparison.is_same() {
        return Ok(ExitCode::SUCCESS);
    }
    let [old, new] = inputs.each_ref().map(|input| Plain(&input.name));
    let text = match arguments.brief {
        true => format!("Modules {old} and {new} differ\n"),
        false => {
            let is_colored = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            format!("--- {old}\n+++ {new}\n{}", comparison.hunks(arguments.unified as usize, is_colored))
        }
    };
    output::write(None, text.as_bytes()).map(|()| ExitCode::FAILURE)
}

fn list(input: &Input) -> Result<Listing, Failure> {
    let listing = Listing::new(&input.bytes).map_err(|failure| input.blame(failure))?;
    if listing.has_unknown_instructions() {
        let name = Plain(&input.name);
        say(format_args!("warning: {name}: the ids in instructions that the grammar lacks are compared as numbers"));
    }
    Ok(listing)
}
