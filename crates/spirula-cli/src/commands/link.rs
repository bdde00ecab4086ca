//! `spirula link`

use std::path::PathBuf;

use spirula::grammar::Version;
use spirula::link::{self, Options};

use super::assemble::environment_version;
use crate::failure::Failure;
use crate::input::Input;
use crate::result;

#[derive(clap::Args)]
#[command(version, args_override_self = true)]
pub(crate) struct Arguments {
    /// Binaries, SPIR-V assembly or IR text; `-` is standard input
    #[arg(value_name = "IN", required = true)]
    pub(crate) inputs: Vec<PathBuf>,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT", default_value = "out.spv")]
    pub(crate) output: PathBuf,
    /// Keep every export, and not only what the entry points reach
    #[arg(long)]
    create_library: bool,
    /// Leave an import that has no export for a later link
    #[arg(long)]
    allow_partial_linkage: bool,
    /// Cast pointer arguments where an import and its export point to different types
    #[arg(long)]
    allow_pointer_mismatch: bool,
    /// Take inputs of different versions, and write the highest
    #[arg(long)]
    use_highest_version: bool,
    /// Bind an import to an export of another name
    #[arg(long, value_name = "IMPORT=EXPORT", value_parser = binding)]
    bind: Vec<(String, String)>,
    /// Refuse an input whose version is too late for this environment, as in vulkan1.2 or spv1.5
    #[arg(long, value_name = "ENV", value_parser = environment_version)]
    target_env: Option<Version>,
    /// Changes nothing: an id that is defined twice is always refused
    #[arg(long)]
    verify_ids: bool,
}

fn binding(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(import, export)| (import.to_owned(), export.to_owned())).ok_or("write IMPORT=EXPORT")
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let files: Vec<_> = arguments.inputs.iter().map(|path| Input::read(path)).collect::<Result<_, _>>()?;
    result::write(Some(&arguments.output), &arguments.link(&files, arguments.target_env)?, &arguments.inputs)
}

impl Arguments {
    /// A file of a version after `latest` is refused.
    pub(crate) fn link(&self, files: &[Input], latest: Option<Version>) -> Result<Vec<u8>, Failure> {
        let mut options = self.bind.iter().fold(Options::default(), |options, (from, to)| options.bind(from, to));
        options.create_library = self.create_library;
        options.allow_partial_linkage = self.allow_partial_linkage;
        options.allow_pointer_mismatch = self.allow_pointer_mismatch;
        options.use_highest_version = self.use_highest_version;
        let inputs: Vec<_> = files.iter().map(|file| read(file, latest)).collect::<Result<_, _>>()?;
        Ok(link::modules(&inputs, &options)?)
    }
}

fn read(file: &Input, latest: Option<Version>) -> Result<link::Input<'_>, Failure> {
    let input = link::Input::new(&file.name, &file.bytes).map_err(|error| file.blame(error))?;
    match latest.filter(|&latest| input.version() > latest) {
        Some(latest) => {
            let message = format!("it is SPIR-V {}, but the target environment ends with {latest}", input.version());
            Err(file.blame(Failure::invalid(message).with_help("compile it for that environment")))
        }
        None => Ok(input),
    }
}
