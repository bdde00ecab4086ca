//! `spirula convert`. The flags that `spirula.toml` has too are in the library, as [`Flags`].

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirula::cli::flags::Flags;
use spirula::{Options, Plain, Target, validate};

use crate::batch::{self, Batch};
use crate::failure::{Failure, say};
use crate::input::{Input, is_standard_stream};
use crate::result;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    flags: Flags,
}

// What goes where. A doc comment would become the help of the command.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Files {
    /// A SPIR-V binary, assembly or IR text, `-` for standard input, or a folder
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// What to convert it to [default: what OUT's extension stands for]
    #[arg(long, value_name = "TARGET", value_parser = target_parser())]
    to: Option<Target>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the binding map, as JSON: every name and slot that the application has to bind. With --out-dir, this
    /// is a folder, and gets a map for each module
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[command(flatten)]
    batch: Batch,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    run_with(&arguments.files, &|target| arguments.flags.options(target))
}

/// Whether a line surely has none of the [`Flags`].
pub(crate) fn is_plain(line: &[OsString]) -> bool {
    line.iter().all(|word| word == "-o" || word == "--to" || !word.as_encoded_bytes().starts_with(b"-"))
}

pub(crate) fn run_plain(files: &Files) -> Result<(), Failure> {
    run_with(files, &|target| (Options::new(target), None))
}

fn run_with(
    arguments: &Files,
    options: &dyn Fn(Target) -> (Options, Option<validate::Options>),
) -> Result<(), Failure> {
    let target = arguments.to.map_or_else(|| target_of(arguments.output.as_deref()), Ok)?;
    let output = arguments.output.as_deref();
    if arguments.batch.out_dir.is_none() && arguments.map.as_deref().is_some_and(|map| is_same_place(map, output)) {
        return Err(Failure::usage("the binding map and the output would go to the same place")
            .with_help("give --map a file of its own"));
    }
    let (options, rules) = options(target);
    let convert = |input: &Input| {
        let assembled = rules.as_ref().map(|rules| input.assembled(rules.target_env)).transpose()?;
        let input = assembled.as_deref().unwrap_or(input);
        rules.iter().try_for_each(|rules| input.validate(rules))?;
        let output = spirula::convert(&input.bytes, &options).map_err(|error| input.blame(error))?;
        for warning in output.warnings() {
            say(format_args!("warning: {}: {}", Plain(&input.name), Plain(warning)));
        }
        let map = arguments.map.as_ref().map(|_| output.bindings().to_json().into_bytes());
        Ok([output.into_bytes()].into_iter().chain(map).collect::<Vec<_>>())
    };
    let (input, extension) = (&arguments.input, target.extensions()[0]);
    if let Some(out_dir) = &arguments.batch.out_dir {
        let map_extension = format!("{extension}.json");
        let maps = arguments.map.as_deref().map(|folder| (folder, &*map_extension));
        let places: Vec<_> = [(&**out_dir, extension)].into_iter().chain(maps).collect();
        return arguments.batch.run_to_several(input, &places, convert);
    }
    batch::refuse_folder(input)?;
    let results = convert(&Input::read(input)?)?;
    let mut results = [output, arguments.map.as_deref()].into_iter().zip(results);
    results.try_for_each(|(path, bytes)| result::write(path, &bytes, [input]))
}

fn is_same_place(map: &Path, output: Option<&Path>) -> bool {
    match output.filter(|path| !is_standard_stream(path)) {
        None => is_standard_stream(map),
        Some(output) => result::identity(map) == result::identity(output),
    }
}

fn target_names() -> impl Iterator<Item = &'static str> {
    Target::ALL.iter().map(|target| target.name())
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(target_names()).try_map(|name| name.parse::<Target>())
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
