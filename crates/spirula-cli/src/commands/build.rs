//! `spirula build`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use spirula::build::{Build, Report};
use spirula::cli::progress::Progress;

use crate::bar::Bar;
use crate::failure::{Failure, Status, say};

pub(super) const ABOUT: &str = r#"Build a folder of shaders for several targets, and redo only what has changed.

Each flag of `convert` is a key of spirula.toml. One to start from:

  version = 1
  in-dir = "shaders"
  out-dir = "build/shaders"
  targets = ["spv", "hlsl", "essl300"]

  [target.essl300]
  flip-y = true
  refused = "warn""#;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The file that describes the build, or the folder that has it as spirula.toml
    #[arg(value_name = "PROJECT", default_value = "spirula.toml")]
    project: PathBuf,
    /// Take the shaders from DIR [default: the file's in-dir]
    #[arg(long, value_name = "DIR")]
    in_dir: Option<PathBuf>,
    /// Write below DIR [default: the file's out-dir]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// How many variants to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Show only warnings and errors
    #[arg(short, long)]
    quiet: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let project = match &arguments.project {
        folder if folder.is_dir() => folder.join("spirula.toml"),
        file => file.clone(),
    };
    if project.as_os_str() != "-" && project.try_exists().is_ok_and(|exists| !exists) {
        let failure = Failure::invalid("there is no such file").in_file(project.display());
        return Err(failure.with_help("`spirula build --help` shows one to start from"));
    }
    let build = arguments.in_dir.iter().fold(Build::new(project), Build::in_dir);
    let build = arguments.out_dir.iter().fold(build, Build::out_dir);
    let build = arguments.jobs.and_then(|jobs| NonZeroUsize::new(jobs.into())).into_iter().fold(build, Build::jobs);

    #[cfg(unix)]
    crate::interrupt::prepare_for_threads();
    let bar = Bar::new();
    let (report, mut failures) = build.run_with(&|progress| match progress {
        _ if arguments.quiet => {}
        Progress::Waiting => say("note: waiting for another build of the same output folder"),
        Progress::Planned(count) => bar.plan(count),
        Progress::Finished => bar.advance(),
    });
    drop(bar);
    report.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    let has_run = report != Report::default();
    if !has_run && failures.len() == 1 {
        return Err(failures.remove(0));
    }
    let statuses: Vec<_> = failures.iter().map(Failure::report).collect();
    let Some(&status) = statuses.iter().min() else {
        if !arguments.quiet {
            say(summary(&report));
        }
        return Ok(());
    };
    let failure = Failure::new(status, format_args!("{}; {}", count(statuses.len(), "error"), summary(&report)));
    Err(match statuses.contains(&Status::Unsupported) {
        true => failure.with_help(r#"to leave out what a target cannot express, give it refused = "warn" or "skip""#),
        false => failure,
    })
}

fn summary(report: &Report) -> String {
    let Report { translated, reused, refused, written, removed, .. } = report;
    let (translated, written) = (count(*translated, "variant"), count(written.len(), "file"));
    format!(
        "{translated} translated, {reused} up to date, {refused} left out; {written} written, {} removed",
        removed.len()
    )
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
