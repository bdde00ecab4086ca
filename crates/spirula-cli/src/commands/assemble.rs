//! `spirula as`

use std::path::PathBuf;

use spirula::binary::Binary;
use spirula::grammar::Version;
use spirula::text::{AssembleOptions, assemble_bytes, target_env_version};

use crate::batch::{self, Batch};
use crate::failure::Failure;
use crate::input::Input;
use crate::result;

const ENVIRONMENTS: &str = "use spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, opengl4.0 to opengl4.3, \
                            opengl4.5, or opencl1.2 or opencl2.0 to opencl2.2, with or without `embedded` after it";

#[derive(clap::Args)]
#[command(version, args_override_self = true)]
pub(crate) struct Arguments {
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    batch: Batch,
}

// What `spirv-as` has too.
#[derive(clap::Args)]
pub(crate) struct Flags {
    /// SPIR-V assembly, `-` for standard input, or a folder
    #[arg(value_name = "IN", default_value = "-")]
    pub(crate) input: PathBuf,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT", default_value = "out.spv")]
    pub(crate) output: PathBuf,
    /// Keep numeric ids such as %7 as they are; named ids fill the gaps
    #[arg(long)]
    preserve_numeric_ids: bool,
    /// Write the version that this environment takes, as in vulkan1.2 or spv1.5 [default: the `; Version:` comment's,
    /// or else the latest]
    #[arg(long, value_name = "ENV", value_parser = environment_version)]
    target_env: Option<Version>,
}

/// Reads `--target-env` for a command to which only the version matters.
pub(super) fn environment_version(name: &str) -> Result<Version, &'static str> {
    target_env_version(name).ok_or(ENVIRONMENTS)
}

pub(crate) fn run(Arguments { flags, batch }: &Arguments) -> Result<(), Failure> {
    if let Some(out_dir) = &batch.out_dir {
        return batch.run(&flags.input, out_dir, "spv", |input| flags.assemble(input));
    }
    batch::refuse_folder(&flags.input)?;
    result::write(Some(&flags.output), &flags.assemble(&Input::read(&flags.input)?)?, [&flags.input])
}

impl Flags {
    pub(crate) fn assemble(&self, input: &Input) -> Result<Vec<u8>, Failure> {
        let mut options = AssembleOptions::default();
        options.version = self.target_env;
        options.preserve_numeric_ids = self.preserve_numeric_ids;
        match assemble_bytes(&input.bytes, &options) {
            Ok(words) => Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect()),
            Err(_) if Binary::from_bytes(&input.bytes).is_ok() => {
                Err(input.blame(Failure::invalid("this is a binary already").with_help("use `spirula dis` to read it")))
            }
            Err(error) => Err(input.blame(spirula::Error::in_assembly(&error, &input.bytes))),
        }
    }
}
