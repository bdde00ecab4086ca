//! Times each of Spirula's jobs beside its peers: in one process, on one thread, over the modules that both accept.
//!
//! Run it as `cargo compare [JOB]...` from the root of the checkout.

mod corpus;
#[cfg(feature = "translators")]
#[allow(dead_code, reason = "the conformance suites use the rest")]
mod dxc;
mod jobs;
mod measure;
mod memory;
mod program;
mod spirv_tools;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::corpus::Corpus;
use crate::jobs::JOBS;
use crate::measure::Bench;

/// Times each of Spirula's jobs beside its peers.
#[derive(Parser)]
#[command(bin_name = "cargo compare")]
struct Arguments {
    /// The jobs to time [default: all]
    #[arg(value_parser = PossibleValuesParser::new(JOBS.iter().map(|(name, _)| name)))]
    jobs: Vec<String>,
    /// A folder of `.spv` files, timed as one set; repeat it for more [default: samples and ggml in ../shared/corpus]
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    /// How many times each side runs; the fastest counts
    #[arg(long, default_value = "5")]
    rounds: NonZeroUsize,
    /// Take only every Nth module, for a quick look
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// Leave the peers out, for a profiler
    #[arg(long)]
    alone: bool,
    /// The program for the jobs `folder` and `process` [default: a release build of this checkout]
    #[arg(long, value_name = "FILE")]
    spirula: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    // spirq makes errors as it goes, and a backtrace for each would slow it twentyfold.
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("RUST_LIB_BACKTRACE", "0") };
    let Arguments { jobs, corpus, rounds, every, alone, spirula } = Arguments::parse();
    let folders = if corpus.is_empty() { corpus::default_folders() } else { corpus };
    let corpora = folders.iter().map(|folder| Corpus::load(folder, every)).collect::<Result<_, _>>()?;
    let bench = Bench { corpora, rounds, alone, spirula };
    for (name, run) in JOBS {
        if jobs.is_empty() || jobs.iter().any(|job| job == name) {
            run(&bench)?;
        }
    }
    Ok(())
}
