//! `spirula convert`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirula::grammar::TargetEnv;
use spirula::{Options, Target};

use crate::batch::{self, Batch};
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::rules::Rules;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, assembly or IR text, `-` for standard input, or a folder
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// What to convert it to [default: what OUT's extension stands for]
    #[arg(long, value_name = "TARGET", value_parser = target_parser())]
    to: Option<Target>,
    /// The version of SPIR-V or Vulkan, for --to spv and --validate [default: the module's version of SPIR-V]
    #[arg(long, value_name = "ENV", value_parser = env_parser())]
    target_env: Option<TargetEnv>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// The entry point, where the module has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Give a specialization constant its value; repeat it for more
    #[arg(long, value_name = "ID|NAME=VALUE", value_parser = parse_specialization)]
    spec: Vec<(String, String)>,
    /// Validate the input first, for --target-env or else spv1.6, with the flags of `val`
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    level: super::optimize::Level,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    rules: Rules,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let target = arguments.to.map_or_else(|| target_of(arguments.output.as_deref()), Ok)?;
    let mut options = Options::new(target);
    // With other targets, the environment is only what the input is validated for.
    if let Some(env) = arguments.target_env.filter(|_| target == Target::Spirv || !arguments.validate) {
        options = options.target_env(env);
    }
    if let Some(name) = &arguments.entry {
        options = options.entry_point(name);
    }
    if let Some(goal) = arguments.level.goal {
        options = options.optimize(goal);
    }
    for (constant, value) in &arguments.spec {
        options = options.specialize(constant, value);
    }
    let rules = arguments.validate.then(|| arguments.rules.options(arguments.target_env));
    let convert = |input: &Input| {
        rules.iter().try_for_each(|rules| input.validate(rules))?;
        Ok(spirula::convert(&input.bytes, &options).map_err(|error| input.blame(error))?.into_bytes())
    };
    match &arguments.batch.out_dir {
        Some(out_dir) => arguments.batch.run(&arguments.input, out_dir, target.extensions()[0], convert),
        None => {
            batch::refuse_folder(&arguments.input)?;
            output::write(arguments.output.as_deref(), &convert(&Input::read(&arguments.input)?)?)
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

pub(super) fn env_parser() -> impl TypedValueParser<Value = TargetEnv> {
    PossibleValuesParser::new(TargetEnv::ALL.iter().filter(|env| env.opencl().is_none()).map(|env| env.name()))
        .try_map(|name| TargetEnv::from_name(&name).ok_or("no such environment"))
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

pub(super) fn parse_specialization(argument: &str) -> Result<(String, String), &'static str> {
    // A name may hold `=`, and a value cannot.
    match argument.rsplit_once('=') {
        Some((constant, value)) if !constant.is_empty() && !value.is_empty() => Ok((constant.into(), value.into())),
        _ => Err("write the constant's id or name and its value, as in 0=64 or use_fog=true"),
    }
}
