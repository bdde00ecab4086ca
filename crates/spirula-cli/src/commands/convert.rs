//! `spirula convert`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spirula::grammar::TargetEnv;
use spirula::{Options, Output, Plain, Producer, Target};

use crate::batch::{self, Batch};
use crate::failure::{Failure, say};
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
    #[arg(long, value_name = "ENV", value_parser = super::shader_env_parser())]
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
    /// Write the binding map, as JSON: every name and slot that the application has to bind
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir")]
    map: Option<PathBuf>,
    /// For GLSL and HLSL: negate the position's Y
    #[arg(long)]
    flip_y: bool,
    /// For GLSL: move the position's depth from 0..1 to OpenGL's -1..1
    #[arg(long)]
    symmetric_depth: bool,
    /// For OpenGL: choose a resource's slot; repeat it for more [default: 8 * SET + BINDING]
    #[arg(long, value_name = "SET:BINDING=SLOT", value_parser = parse_slot)]
    bind: Vec<[u32; 3]>,
    /// For OpenGL versions that match varyings by name: the stage before this one [default: vertex]
    #[arg(long, value_name = "STAGE", value_parser = producer_parser())]
    inputs_from: Option<Producer>,
    #[command(flatten)]
    level: super::optimize::Level,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    hlsl: super::hlsl::Flags,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let target = arguments.to.map_or_else(|| target_of(arguments.output.as_deref()), Ok)?;
    if arguments.map.is_some() && arguments.map.as_deref() == arguments.output.as_deref().or(Some(Path::new("-"))) {
        return Err(Failure::usage("the binding map and the output would go to the same place")
            .with_help("give --map a file of its own"));
    }
    let mut options = Options::new(target)
        .hlsl(arguments.hlsl.options())
        .flip_y(arguments.flip_y)
        .symmetric_depth(arguments.symmetric_depth);
    for &[set, binding, slot] in &arguments.bind {
        options = options.bind(set, binding, slot);
    }
    if let Some(producer) = arguments.inputs_from {
        options = options.inputs_from(producer);
    }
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

fn producer_parser() -> impl TypedValueParser<Value = Producer> {
    PossibleValuesParser::new(["vertex", "tessellation", "geometry"]).map(|name| match name.as_str() {
        "vertex" => Producer::Vertex,
        "tessellation" => Producer::Tessellation,
        _ => Producer::Geometry,
    })
}

fn parse_slot(argument: &str) -> Result<[u32; 3], &'static str> {
    let parse = || {
        let (descriptor, slot) = argument.split_once('=')?;
        let (set, binding) = descriptor.split_once(':')?;
        Some([set.parse().ok()?, binding.parse().ok()?, slot.parse().ok()?])
    };
    parse().ok_or("write three numbers, as in 1:0=5")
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
