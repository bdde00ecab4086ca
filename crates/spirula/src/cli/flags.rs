//! The flags that say how to convert a module. Each is also a key of `spirula.toml`, under its long name.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::rules::Rules;
use crate::grammar::TargetEnv;
use crate::opt::Goal;
use crate::{Options, Producer, Target, validate};

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// The version of SPIR-V or Vulkan, for --to spv and --validate [default: the module's version of SPIR-V]
    #[arg(long, value_name = "ENV", value_parser = shader_env_parser())]
    target_env: Option<TargetEnv>,
    /// The entry point, where the module has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Give a specialization constant its value; repeat it for more
    #[arg(long, value_name = "ID|NAME=VALUE", value_parser = parse_specialization)]
    spec: Vec<(String, String)>,
    /// Validate the input first, for --target-env or else spv1.6, with the flags of `val`
    #[arg(long)]
    validate: bool,
    /// For source text: negate the position's Y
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
    level: Level,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    hlsl: super::hlsl::Flags,
    #[command(flatten)]
    msl: super::msl::Flags,
    #[command(flatten)]
    wgsl: super::wgsl::Flags,
}

/// `-O` and `-Os`, as `convert` takes them too.
#[derive(clap::Args)]
pub struct Level {
    /// Optimize for speed; as `-Os`, for size
    #[arg(short = 'O', long = "optimize", value_name = "s", num_args = 0..=1, require_equals = true, default_missing_value = "", value_parser = parse_goal)]
    pub goal: Option<Goal>,
}

impl Flags {
    /// A parser of these flags alone.
    pub(crate) fn command() -> clap::Command {
        let mut command = <Self as clap::Args>::augment_args(clap::Command::new("convert"));
        command = command.no_binary_name(true).disable_help_flag(true);
        command.build();
        command
    }

    /// The options for `target`, and what to validate the input for first, if anything.
    pub fn options(&self, target: Target) -> (Options, Option<validate::Options>) {
        let (mut hlsl, mut wgsl) = (self.hlsl.options(), self.wgsl.options());
        // One flag serves both.
        wgsl.zero_base = target == Target::Wgsl && std::mem::take(&mut hlsl.zero_base);
        let mut options = Options::new(target)
            .hlsl(hlsl)
            .msl(self.msl.options())
            .wgsl(wgsl)
            .flip_y(self.flip_y)
            .symmetric_depth(self.symmetric_depth);
        for &[set, binding, slot] in &self.bind {
            options = options.bind(set, binding, slot);
        }
        if let Some(producer) = self.inputs_from {
            options = options.inputs_from(producer);
        }
        // With other targets, the environment is only what the input is validated for.
        if let Some(env) = self.target_env.filter(|_| target == Target::Spirv || !self.validate) {
            options = options.target_env(env);
        }
        if let Some(name) = &self.entry {
            options = options.entry_point(name);
        }
        if let Some(goal) = self.level.goal {
            options = options.optimize(goal);
        }
        for (constant, value) in &self.spec {
            options = options.specialize(constant, value);
        }
        let rules = self.validate.then(|| self.rules.options(self.target_env));
        (options, rules)
    }
}

/// Parses `--target-env`, for a command that takes these environments.
pub fn env_parser(is_taken: fn(TargetEnv) -> bool) -> impl TypedValueParser<Value = TargetEnv> {
    PossibleValuesParser::new(TargetEnv::ALL.iter().filter(|&&env| is_taken(env)).map(|env| env.name()))
        .try_map(|name| TargetEnv::from_name(&name).ok_or("no such environment"))
}

/// The same for a command that goes through the IR, which holds no kernels.
pub fn shader_env_parser() -> impl TypedValueParser<Value = TargetEnv> {
    env_parser(|env| env.opencl().is_none())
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

pub fn parse_specialization(argument: &str) -> Result<(String, String), &'static str> {
    // A name may hold `=`, and a value cannot.
    match argument.rsplit_once('=') {
        Some((constant, value)) if !constant.is_empty() && !value.is_empty() => Ok((constant.into(), value.into())),
        _ => Err("write the constant's id or name and its value, as in 0=64 or use_fog=true"),
    }
}

fn parse_goal(text: &str) -> Result<Goal, &'static str> {
    match text {
        "" | "speed" => Ok(Goal::Speed),
        "s" | "size" => Ok(Goal::Size),
        _ => Err("the levels are `speed` and `size`, or -O and -Os"),
    }
}
