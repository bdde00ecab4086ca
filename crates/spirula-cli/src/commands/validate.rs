//! `spirula val`

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use spirula::grammar::TargetEnv;
use spirula::grammar::plain::PlainJson;
use spirula::validate::{self, Options};

use crate::batch::Cores;
use crate::failure::Failure;
use crate::input::Input;
use crate::rules::Rules;
use crate::{folder, output};

const JSON_VERSION: u32 = 1;

#[derive(clap::Args)]
#[command(version, args_override_self = true)]
pub(crate) struct Arguments {
    /// A SPIR-V binary, assembly or IR text, `-` for standard input, or a folder
    #[arg(value_name = "IN", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Whose rules apply besides those of SPIR-V [default: spv1.6]
    #[arg(long, value_name = "ENV", value_parser = super::env_parser(|_| true))]
    target_env: Option<TargetEnv>,
    /// How to report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The most errors to report for one module
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u8).range(1..=100))]
    max_errors: u8,
    #[command(flatten)]
    cores: Cores,
    #[command(flatten)]
    rules: Rules,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Messages on standard error, and none for a valid module
    Text,
    /// Every module's verdict on standard output
    Json,
}

type Reader = fn(&Path) -> Result<Input, Failure>;

struct Verdict {
    file: String,
    failures: Vec<Failure>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let mut options = arguments.rules.options(arguments.target_env);
    options.max_errors = arguments.max_errors.into();
    let verdicts = arguments.cores.map(folder::expand(&arguments.inputs), |path| judge(path, Input::read, &options))?;
    report(verdicts, arguments.format, &options)
}

/// Validates what `read` makes of each path, and reports as text.
pub(crate) fn check(paths: Vec<Result<PathBuf, Failure>>, read: Reader, options: &Options) -> Result<(), Failure> {
    report(Cores::default().map(paths, |path| judge(path, read, options))?, Format::Text, options)
}

fn report(mut verdicts: Vec<Verdict>, format: Format, options: &Options) -> Result<(), Failure> {
    let (count, failed) = (verdicts.len(), verdicts.iter().filter(|verdict| !verdict.failures.is_empty()).count());
    let summary = match (format, &mut verdicts[..]) {
        (Format::Text, [only]) if only.failures.len() <= 1 => return only.failures.pop().map_or(Ok(()), Err),
        (_, [only]) => Failure::invalid(errors(only.failures.len(), options.max_errors)).in_file(&only.file),
        _ => Failure::invalid(format_args!("{failed} of {count} inputs failed")),
    };
    match format {
        Format::Text => verdicts.iter().flat_map(|verdict| &verdict.failures).for_each(|failure| _ = failure.report()),
        Format::Json => output::write(None, to_json(&verdicts, options).as_bytes())?,
    }
    if failed == 0 { Ok(()) } else { Err(summary) }
}

fn judge(path: Result<PathBuf, Failure>, read: Reader, options: &Options) -> Verdict {
    match path.and_then(|path| read(&path)) {
        Ok(input) => {
            let errors = validate::module(&input.bytes, options).err().into_iter().flatten();
            Verdict { failures: errors.map(|error| input.blame(error)).collect(), file: input.name }
        }
        Err(failure) => Verdict { file: failure.file().unwrap_or_default().to_owned(), failures: vec![failure] },
    }
}

fn errors(count: usize, most: usize) -> String {
    match count {
        _ if count == most => format!("stopped at the limit of --max-errors, which is {most}"),
        1 => "1 error".to_owned(),
        _ => format!("{count} errors"),
    }
}

fn to_json(verdicts: &[Verdict], options: &Options) -> String {
    let module = |Verdict { file, failures }: &Verdict| {
        let errors = Value::from_iter(failures.iter().map(error_json));
        json!({"file": file, "valid": failures.is_empty(), "errors": errors})
    };
    let modules = Value::from_iter(verdicts.iter().map(module));
    let document = json!({"version": JSON_VERSION, "target_env": options.target_env.name(), "modules": modules});
    format!("{}\n", PlainJson(&format!("{document:#}")))
}

fn error_json(failure: &Failure) -> Value {
    let cause = failure.cause();
    let source =
        |it: &spirula::SourceLine| json!({"file": it.file, "line": it.line, "column": it.column, "text": it.text});
    let related = |it: &spirula::Related| json!({"offset": it.offset, "instruction": it.instruction});
    json!({
        "code": cause.and_then(|it| it.code()).unwrap_or("input.unreadable"),
        "vuid": cause.and_then(|it| it.vuid()),
        "message": failure.message(),
        "offset": cause.and_then(|it| it.offset()),
        "instruction": cause.and_then(|it| it.instruction()),
        "related": cause.and_then(|it| it.related()).map(related),
        "source": cause.and_then(|it| it.source_line()).map(source),
    })
}
