//! `spirula convert`. The flags that `spirula.toml` has too are in the library, as [`Flags`].

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirula::cli::flags::Flags;
use spirula::{Output, Plain, Target};

use crate::batch::{self, Batch};
use crate::failure::{Failure, say};
use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, assembly or IR text, `-` for standard input, or a folder
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// What to convert it to [default: what OUT's extension stands for]
    #[arg(long, value_name = "TARGET", value_parser = target_parser())]
    to: Option<Target>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write the binding map, as JSON: every name and slot that the application has to bind
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir")]
    map: Option<PathBuf>,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    flags: Flags,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let target = arguments.to.map_or_else(|| target_of(arguments.output.as_deref()), Ok)?;
    if arguments.map.is_some() && arguments.map.as_deref() == arguments.output.as_deref().or(Some(Path::new("-"))) {
        return Err(Failure::usage("the binding map and the output would go to the same place")
            .with_help("give --map a file of its own"));
    }
    let (options, rules) = arguments.flags.options(target);
    let convert = |input: &Input| {
        rules.iter().try_for_each(|rules| input.validate(rules))?;
        let output = spirula::convert(&input.bytes, &options).map_err(|error| input.blame(error))?;
        for warning in output.warnings() {
            say(format_args!("warning: {}: {}", Plain(&input.name), Plain(warning)));
        }
        Ok(output)
    };
    match &arguments.batch.out_dir {
        Some(out_dir) => arguments
            .batch
            .run(&arguments.input, out_dir, target.extensions()[0], |input| convert(input).map(Output::into_bytes)),
        None => {
            batch::refuse_folder(&arguments.input)?;
            let converted = convert(&Input::read(&arguments.input)?)?;
            output::write(arguments.output.as_deref(), converted.bytes())?;
            arguments
                .map
                .as_deref()
                .map_or(Ok(()), |map| output::write(Some(map), converted.bindings().to_json().as_bytes()))
        }
    }
}

fn target_names() -> impl Iterator<Item = &'static str> {
    Target::ALL.iter().map(|target| target.name())
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(target_names())
        .try_map(|name| Target::ALL.iter().copied().find(|target| target.name() == name).ok_or("no such target"))
}

/// The target that the output's extension stands for.
fn target_of(output: Option<&Path>) -> Result<Target, Failure> {
    let failure = match output.and_then(Path::extension) {
        Some(extension) => {
            let stands_for =
                |target: &&Target| target.extensions().iter().any(|known| extension.eq_ignore_ascii_case(known));
            if let Some(&target) = Target::ALL.iter().find(stands_for) {
                return Ok(target);
            }
            Failure::usage(format_args!("no target has the extension .{}", extension.display()))
        }
        None => Failure::usage("no target is given"),
    };
    Err(failure.with_help(format_args!("add --to with one of: {}", target_names().collect::<Vec<_>>().join(", "))))
}
