//! The project's own tasks, run as `cargo xtask TASK`.

mod chart;
#[cfg(feature = "conform")]
mod conform;
mod generate;
mod packages;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write the tables and types that come from Khronos' grammar.
    Generate(generate::Arguments),
    /// Check that the crates are fit to publish, and the licences of their dependencies.
    Packages,
    /// Draw the README's chart from the table in docs/performance.md.
    Chart,
    /// Check the product against the corpus and the independent checkers.
    #[cfg(feature = "conform")]
    Conform(conform::Arguments),
    /// Serve `conform`, which starts this by itself.
    #[cfg(feature = "conform")]
    #[command(hide = true)]
    ConformWorker(conform::worker::Arguments),
}

/// An error here is about the machine or the input, so it gets no backtrace.
fn main() -> ExitCode {
    let result = run(Task::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(task: Task) -> anyhow::Result<()> {
    match task {
        Task::Generate(arguments) => generate::run(&arguments),
        Task::Chart => chart::run(),
        Task::Packages => packages::run(),
        #[cfg(feature = "conform")]
        Task::Conform(arguments) => conform::run(&arguments),
        #[cfg(feature = "conform")]
        Task::ConformWorker(arguments) => conform::worker::run(&arguments),
    }
}

/// The root of the checkout.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// A folder of outside material, which is kept beside the checkout.
fn shared(folder: &str) -> PathBuf {
    workspace().with_file_name("shared").join(folder)
}
