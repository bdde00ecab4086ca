//! What the binary is when it is called as one of Khronos' tools: the same jobs, with that tool's ways.

mod opt;
pub(crate) mod opt_flags;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use spirula::Format;
use spirula::grammar::TargetEnv;

use crate::commands::{assemble, disassemble, link, validate};
use crate::failure::{Failure, say};
use crate::input::{Input, is_standard_stream};
use crate::rules::Rules;
use crate::{folder, result};

const VERSION: &str = concat!("(Spirula ", env!("CARGO_PKG_VERSION"), "), with the flags of SPIRV-Tools v2026.4");

/// `SPV_ERROR_INVALID_TEXT` and `SPV_ERROR_INVALID_BINARY`, as exit statuses. Every other failure is 1.
const INVALID_TEXT: u8 = 251;
const INVALID_BINARY: u8 = 252;

#[derive(Parser)]
#[command(multicall = true, disable_help_subcommand = true, args_override_self = true)]
enum Tool {
    /// Assemble a module
    #[command(name = "spirv-as", version = VERSION)]
    As(assemble::Flags),
    /// Disassemble a module
    #[command(name = "spirv-dis", version = VERSION)]
    Dis(disassemble::Flags),
    /// Validate a module, or every .spv file below a folder
    #[command(name = "spirv-val", version = VERSION)]
    Val(Box<Val>),
    /// Optimize a module
    #[command(name = "spirv-opt", version = VERSION, after_help = opt_flags::help())]
    Opt(Box<opt::Arguments>),
    /// Link modules
    #[command(name = "spirv-link", version = VERSION)]
    Link(link::Arguments),
}

#[derive(clap::Args)]
struct Val {
    /// A SPIR-V binary, `-` for standard input, or a folder
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// Whose rules apply besides those of SPIR-V [default: spv1.6]
    #[arg(long, value_name = "ENV", value_parser = spirula::cli::flags::env_parser(|_| true))]
    target_env: Option<TargetEnv>,
    #[command(flatten)]
    rules: Rules,
}

/// The tool that the binary was called as, if any.
pub(crate) fn tool(arguments: &[OsString]) -> Option<&str> {
    let name = Path::new(arguments.first()?).file_stem()?.to_str()?;
    <Tool as clap::Subcommand>::has_subcommand(name).then_some(name)
}

pub(crate) fn run(name: &str, arguments: &[OsString]) -> ExitCode {
    try_run(name, arguments.to_vec()).unwrap_or_else(|failure| {
        failure.report();
        ExitCode::FAILURE
    })
}

fn try_run(name: &str, mut arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let mut extras = opt::Extras::default();
    match name {
        "spirv-opt" => (arguments, extras) = opt::translate(arguments)?,
        "spirv-val" => {}
        _ => arguments = plain_switches(name, arguments)?,
    }
    let tool = match Tool::try_parse_from(arguments) {
        Ok(tool) => tool,
        Err(version) if version.kind() == ErrorKind::DisplayVersion && name == "spirv-opt" => {
            say(version.to_string().trim_end());
            return Ok(ExitCode::SUCCESS);
        }
        Err(error) => return crate::show(error, ExitCode::FAILURE),
    };
    match tool {
        Tool::As(flags) => finish(flags.assemble(&Input::read(&flags.input)?), Some(&flags.output), INVALID_TEXT),
        Tool::Dis(flags) => {
            let input = read_binary(&flags.input)?;
            let is_words = input.bytes.len().is_multiple_of(4) || Format::detect(&input.bytes) == Format::HexStream;
            let text = disassemble::disassemble(&input, &flags.options(flags.output.as_deref()));
            finish(text, flags.output.as_deref(), if is_words { INVALID_BINARY } else { 1 })
        }
        Tool::Val(val) => val.run().map(|()| ExitCode::SUCCESS),
        Tool::Opt(arguments) => finish(arguments.optimize(&extras), Some(&arguments.output), 1),
        Tool::Link(arguments) => {
            let files: Vec<_> = arguments.inputs.iter().map(|path| read_binary(path)).collect::<Result<_, _>>()?;
            // Its `--target-env` refuses no version.
            finish(arguments.link(&files, None), Some(&arguments.output), 1)
        }
    }
}

/// Writes the result, over the input if a script says so, or else gives `status`.
fn finish(result: Result<Vec<u8>, Failure>, path: Option<&Path>, status: u8) -> Result<ExitCode, Failure> {
    match result {
        Ok(bytes) => result::write(path, &bytes, []).map(|()| ExitCode::SUCCESS),
        Err(failure) => {
            failure.report();
            Ok(status.into())
        }
    }
}

/// The arguments with each `--flag=true` as `--flag`, and without each `--flag=false`.
fn plain_switches(name: &str, arguments: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let is_switch = |flag: &str| {
        let tools = Tool::command();
        let mut flags = tools.find_subcommand(name).into_iter().flat_map(|tool| tool.get_arguments());
        flags.any(|it| it.get_long() == flag.strip_prefix("--") && !it.get_action().takes_values())
    };
    let (mut plain, mut rest) = (Vec::new(), arguments.into_iter().peekable());
    while let Some(argument) = rest.next_if(|argument| argument != "--") {
        match argument.to_str().map(|text| text.split_once('=').unwrap_or((text, ""))) {
            Some((flag, "true")) if is_switch(flag) => plain.push(flag.into()),
            Some((flag, "false")) if is_switch(flag) => {}
            Some((flag, _)) if name == "spirv-link" && flag.starts_with("--fnvar-") => return Err(lacks(flag, name)),
            _ => plain.push(argument),
        }
    }
    Ok(plain.into_iter().chain(rest).collect())
}

fn lacks(flag: &str, tool: &str) -> Failure {
    Failure::usage(format_args!("{flag} is a flag of {tool} that Spirula does not have"))
        .with_help(format_args!("leave it out, or run Khronos' {tool} for this step"))
}

/// A script may rely on these tools to refuse text, which no driver would take.
fn read_binary(path: &Path) -> Result<Input, Failure> {
    let input = Input::read(path)?;
    match Format::detect(&input.bytes) {
        Format::Binary | Format::HexStream => Ok(input),
        _ => Err(input.blame(Failure::invalid("this is text, not a SPIR-V binary").with_help("assemble it first"))),
    }
}

impl Val {
    fn run(&self) -> Result<(), Failure> {
        let is_spv = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "spv");
        let paths = match !is_standard_stream(&self.input) && self.input.is_dir() {
            true => {
                folder::modules(&self.input, None).into_iter().filter(|it| it.as_ref().map_or(true, is_spv)).collect()
            }
            false => vec![Ok(self.input.clone())],
        };
        validate::check(paths, read_binary, &self.rules.options(self.target_env))
    }
}
