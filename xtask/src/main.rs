//! The project's own tasks, run as `cargo xtask TASK`.

#[cfg(feature = "conform")]
mod conform;
mod generate;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write the tables and types that come from Khronos' grammar.
    Generate(generate::Arguments),
    /// Check the product against the corpus and the independent checkers.
    #[cfg(feature = "conform")]
    Conform(conform::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Generate(arguments) => generate::run(&arguments),
        #[cfg(feature = "conform")]
        Task::Conform(arguments) => conform::run(&arguments),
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
