//! `spirula reflect`

use std::path::PathBuf;

use spirula::cli::flags::parse_specialization;
use spirula::reflect::{self, Options, Pipeline, Reflection};

use crate::batch::Batch;
use crate::failure::Failure;
use crate::input::Input;
use crate::{folder, result};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A SPIR-V binary or assembly, `-` for standard input, or a folder; several modules form one pipeline
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Keep only the entry points with this name, or name:stage
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Give a specialization constant its value; repeat it for more
    #[arg(long, value_name = "ID|NAME=VALUE", value_parser = parse_specialization)]
    spec: Vec<(String, String)>,
    /// Show each resource as Direct3D sees it: its class, register, space and handle type
    #[arg(long, conflicts_with_all = ["format", "out_dir"])]
    directx: bool,
    #[command(flatten)]
    batch: Batch,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Tables for people
    Table,
    /// JSON with a versioned schema
    Json,
    /// Structs and constants
    Rust,
}

impl Format {
    fn print(self, modules: &[(&str, &Reflection)]) -> Vec<u8> {
        match self {
            Self::Table => reflect::to_table(modules).into(),
            Self::Json => reflect::to_json(modules).into(),
            Self::Rust => reflect::to_rust(modules).into(),
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Table => "txt",
            Self::Json => "json",
            Self::Rust => "rs",
        }
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let options = arguments.entry.iter().fold(Options::default(), Options::entry_point);
    let options = arguments.spec.iter().fold(options, |options, (constant, value)| options.specialize(constant, value));
    match (&arguments.batch.out_dir, &arguments.inputs[..]) {
        _ if arguments.directx => directx(arguments),
        (None, _) => merge(arguments, options),
        (Some(out_dir), [input]) => arguments.batch.run(input, out_dir, arguments.format.extension(), |input| {
            Ok(arguments.format.print(&[(&input.name, &reflect_input(input, &options)?)]))
        }),
        _ => Err(Failure::usage("--out-dir takes one IN").with_help("name the folder that holds the modules")),
    }
}

fn directx(arguments: &Arguments) -> Result<(), Failure> {
    let mut hlsl = spirula::hlsl::HlslOptions::default();
    hlsl.keep_unused = true;
    let options = arguments
        .entry
        .iter()
        .fold(spirula::Options::new(spirula::Target::Hlsl).hlsl(hlsl), spirula::Options::entry_point);
    let options = arguments.spec.iter().fold(options, |options, (constant, value)| options.specialize(constant, value));
    let table = |path: &PathBuf| {
        let input = Input::read(path)?;
        let resources = spirula::hlsl::resources(&input.bytes, &options).map_err(|error| input.blame(error))?;
        Ok(format!("{}\n{}", spirula::Plain(&input.name), super::hlsl::table(&resources)))
    };
    let paths = folder::expand(&arguments.inputs).into_iter().collect::<Result<Vec<_>, _>>()?;
    let tables: Vec<_> = paths.iter().map(table).collect::<Result<_, Failure>>()?;
    result::write(arguments.output.as_deref(), tables.join("\n").as_bytes(), &paths)
}

fn reflect_input(input: &Input, options: &Options) -> Result<Reflection, Failure> {
    reflect::module(&input.bytes, options).map_err(|error| input.blame(error))
}

/// Writes one result for all the modules.
fn merge(arguments: &Arguments, options: Options) -> Result<(), Failure> {
    let paths = folder::expand(&arguments.inputs).into_iter().collect::<Result<Vec<_>, _>>()?;
    let is_pipeline = paths.len() > 1;
    let options = if is_pipeline { options.allow_missing() } else { options };
    let read = |path: &PathBuf| {
        let input = Input::read(path)?;
        reflect_input(&input, &options).map(|reflection| (input.name, reflection))
    };
    let modules: Vec<_> = paths.iter().map(read).collect::<Result<_, _>>()?;
    let modules: Vec<_> = modules.iter().map(|(name, reflection)| (name.as_str(), reflection)).collect();
    refuse_unmatched_options(arguments, &modules)?;
    result::write(arguments.output.as_deref(), &arguments.format.print(&modules), &paths)?;
    // The entry points of one module need not be meant for one pipeline.
    if is_pipeline { report_conflicts(&modules) } else { Ok(()) }
}

fn refuse_unmatched_options(arguments: &Arguments, modules: &[(&str, &Reflection)]) -> Result<(), Failure> {
    let help = "run the command without this option to see what they have";
    let reflections = || modules.iter().map(|module| module.1);
    if let Some(name) = arguments.entry.as_ref().filter(|_| reflections().all(|it| it.entry_points.is_empty())) {
        return Err(Failure::usage(format_args!("no module has an entry point called `{name}`")).with_help(help));
    }
    let is_known = |key: &str| reflections().flat_map(|it| &it.spec_constants).any(|constant| constant.is_called(key));
    arguments.spec.iter().find(|(key, _)| !is_known(key)).map_or(Ok(()), |(key, _)| {
        let message = format!("no module has a specialization constant with the id or name `{key}`");
        Err(Failure::usage(message).with_help(help))
    })
}

fn report_conflicts(modules: &[(&str, &Reflection)]) -> Result<(), Failure> {
    let conflicts = Pipeline::new(modules.iter().map(|module| module.1)).conflicts;
    for conflict in &conflicts {
        let [first, second] = conflict.modules.map(|module| modules[module].0);
        Failure::invalid(conflict).in_file(format_args!("{first} and {second}")).report();
    }
    let help = "change the shaders to agree, choose entry points with --entry, or reflect each module alone";
    match conflicts.is_empty() {
        true => Ok(()),
        false => Err(Failure::invalid("the modules do not form one pipeline").with_help(help)),
    }
}
