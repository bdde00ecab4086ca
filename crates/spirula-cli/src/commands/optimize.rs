//! `spirula opt`

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use spirula::cli::flags::{Level, parse_specialization};
use spirula::grammar::TargetEnv;
use spirula::opt::{self, Options, Pass};

use crate::batch::{self, Batch};
use crate::failure::{self, Failure};
use crate::input::Input;
use crate::result;
use crate::rules::Rules;

/// A descriptor set and a binding.
type Slot = (u32, u32);

#[derive(clap::Args)]
#[command(version, args_override_self = true)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, assembly or IR text, `-` for standard input, or a folder
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "out_dir")]
    output: Option<PathBuf>,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    flags: Flags,
}

// What `spirv-opt` has too.
#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    level: Level,
    /// Run these passes, once each and in this order
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = pass_parser())]
    passes: Vec<Pass>,
    /// Copy each function for each distinct constant, pointer or handle that it is passed
    #[arg(long)]
    monomorphize: bool,
    /// Fix a specialization constant, and fold what that decides; repeat it for more
    #[arg(long, value_name = "ID|NAME=VALUE", value_parser = parse_specialization)]
    spec: Vec<(String, String)>,
    /// Fix the other specialization constants at their defaults
    #[arg(long)]
    freeze_spec_const: bool,
    /// Keep only this entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Remove names, source text, lines and other debug information
    #[arg(long)]
    strip_debug: bool,
    /// Remove non-semantic instructions and HLSL's reflection decorations
    #[arg(long, alias = "strip-reflect")]
    strip_nonsemantic: bool,
    /// Keep unused resources and push constants
    #[arg(long)]
    preserve_bindings: bool,
    /// Keep unused inputs
    #[arg(long)]
    preserve_interface: bool,
    /// Keep unused specialization constants
    #[arg(long)]
    preserve_spec_constants: bool,
    /// Number the ids from 1 with no gaps, as is always done
    #[arg(long)]
    compact_ids: bool,
    /// Drop the capabilities and extensions that are not needed, as is always done
    #[arg(long)]
    trim_capabilities: bool,
    /// Give a descriptor set another number; repeat it for more
    #[arg(long, value_name = "FROM:TO", value_parser = |text: &str| pair(text, ':', number).ok_or("write two sets, as in 0:2"))]
    switch_descriptorset: Vec<(u32, u32)>,
    /// Give one resource another set and binding; repeat it for more
    #[arg(long, value_name = "SET.BINDING:SET.BINDING", value_parser = parse_move)]
    move_binding: Vec<(Slot, Slot)>,
    /// Show the time that each pass takes, on standard error
    #[arg(long)]
    time_report: bool,
    /// Do not validate the input first
    #[arg(long)]
    skip_validation: bool,
    /// The environment to validate for; a module of a later version is converted to it [default: spv1.6]
    #[arg(long, value_name = "ENV", value_parser = super::shader_env_parser())]
    target_env: Option<TargetEnv>,
    #[command(flatten)]
    rules: Rules,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (optimizer, input) = (Optimizer::new(&arguments.flags), &arguments.input);
    let result = match &arguments.batch.out_dir {
        Some(out_dir) => arguments.batch.run(input, out_dir, "spv", |input| optimizer.run(input)),
        None => {
            batch::refuse_folder(input)?;
            result::write(arguments.output.as_deref(), &optimizer.run(&Input::read(input)?)?, [input])
        }
    };
    optimizer.finish();
    result
}

pub(crate) struct Optimizer<'a> {
    flags: &'a Flags,
    options: Options,
    report: Mutex<TimeReport>,
}

impl<'a> Optimizer<'a> {
    pub(crate) fn new(flags: &'a Flags) -> Self {
        Self { flags, options: flags.options(), report: Mutex::default() }
    }

    /// A module that is too late for the environment is then invalid, rather than converted.
    pub(crate) fn keeping_the_version(mut self) -> Self {
        self.options.target_env = None;
        self
    }

    pub(crate) fn run(&self, input: &Input) -> Result<Vec<u8>, Failure> {
        let (flags, mut last) = (self.flags, Instant::now());
        let mut finished = |step| {
            if flags.time_report {
                let time = std::mem::replace(&mut last, Instant::now()).elapsed();
                self.report.lock().unwrap_or_else(PoisonError::into_inner).add(step, time);
            }
        };
        let input = input.assembled(flags.rules().target_env)?;
        let is_later = |env: TargetEnv| spirula::read(&input.bytes).is_ok_and(|it| it.header().version > env.version());
        let is_converted = self.options.target_env.is_some_and(is_later);
        if !flags.skip_validation {
            input.validate(&flags.rules.options(flags.target_env.filter(|_| !is_converted)))?;
            finished("validate");
        }
        let bytes = opt::optimize_with_progress(&input.bytes, &self.options, &mut finished);
        let bytes = bytes.map_err(|error| input.blame(error))?;
        // A longer array can run into the next member, and an older environment has rules of its own.
        if !flags.skip_validation && (!flags.spec.is_empty() || is_converted) {
            spirula::validate::module(&bytes, &flags.rules()).map_err(|errors| {
                input.blame(
                    Failure::usage(format_args!("the result would be invalid: {}", errors[0].message()))
                        .with_help("check the values of --spec, and --target-env"),
                )
            })?;
            finished("validate");
        }
        Ok(bytes)
    }

    /// Shows the times, if they were asked for.
    pub(crate) fn finish(self) {
        self.report.into_inner().unwrap_or_else(PoisonError::into_inner).show();
    }
}

impl Flags {
    pub(crate) fn rules(&self) -> spirula::validate::Options {
        self.rules.options(self.target_env)
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.goal = self.level.goal;
        options.passes.clone_from(&self.passes);
        options.monomorphize = self.monomorphize;
        for (constant, value) in &self.spec {
            options.specializations.retain(|earlier| earlier.0 != *constant);
            options.specializations.push((constant.clone(), value.clone()));
        }
        options.freeze_spec_constants = self.freeze_spec_const;
        options.entry_point.clone_from(&self.entry);
        options.target_env = self.target_env;
        options.strip_debug = self.strip_debug;
        options.strip_non_semantic = self.strip_nonsemantic;
        options.preserve_bindings = self.preserve_bindings;
        options.preserve_interface = self.preserve_interface;
        options.preserve_spec_constants = self.preserve_spec_constants;
        self.switch_descriptorset.iter().for_each(|&(from, to)| options.move_set(from, to));
        self.move_binding.iter().for_each(|&(from, to)| options.move_binding(from, to));
        options
    }
}

/// Each step in the order of its first run, with its number of runs and their time.
#[derive(Default)]
struct TimeReport(Vec<(&'static str, usize, Duration)>);

impl TimeReport {
    fn add(&mut self, step: &'static str, time: Duration) {
        match self.0.iter_mut().find(|row| row.0 == step) {
            Some(row) => *row = (step, row.1 + 1, row.2 + time),
            None => self.0.push((step, 1, time)),
        }
    }

    fn show(mut self) {
        if self.0.is_empty() {
            return;
        }
        let total: Duration = self.0.iter().map(|row| row.2).sum();
        self.0.push(("total", self.0.iter().map(|row| row.1).sum(), total));
        failure::say(format_args!("{:<14}{:>8}{:>12}{:>8}", "step", "runs", "ms", "share"));
        for (step, runs, time) in self.0 {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            failure::say(format_args!("{step:<14}{runs:>8}{:>12.3}{share:>7.1}%", 1e3 * time.as_secs_f64()));
        }
    }
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.summary())))
        .try_map(|name| Pass::from_name(&name).ok_or("no such pass"))
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok()
}

fn pair<T>(text: &str, separator: char, parse: impl Fn(&str) -> Option<T>) -> Option<(T, T)> {
    text.split_once(separator).and_then(|(first, second)| parse(first).zip(parse(second)))
}

fn parse_move(text: &str) -> Result<(Slot, Slot), &'static str> {
    pair(text, ':', |slot| pair(slot, '.', number)).ok_or("write the old and the new set and binding, as in 0.3:1.0")
}
