//! `cargo xtask conform`: checks the product against real modules and independent tools.
//!
//! A suite is one file in `suites/` that gives a verdict for each item. What does not pass must stand in the suite's
//! list in `xtask/conform/known/`, and what stands there must not pass.

mod cache;
mod cargo;
mod cases;
mod changes;
mod checkers;
mod context;
mod corpus;
mod dxil_on_cpu;
mod known;
mod library;
mod metal;
mod open_gl;
mod programs;
mod routes;
mod runner;
mod suite;
mod suites;
pub(crate) mod worker;

use std::path::PathBuf;
use std::process;
use std::time::Instant;

use anyhow::{Context as _, Result};
use clap::builder::PossibleValuesParser;

use changes::Changes;
use checkers::Checkers;
use context::Context;
use corpus::Corpus;
use known::KnownList;
use programs::Programs;
use suite::Suite;
use suites::{ON_REQUEST, SUITES};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The suites to run [default: all but the slow ones, which docs/conformance.md marks]
    #[arg(value_name = "SUITE", value_parser = PossibleValuesParser::new(SUITES.iter().chain(ON_REQUEST).map(|suite| suite.name)))]
    suites: Vec<String>,
    /// The folder that holds index.tsv [default: ../shared/corpus]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Check only the items whose name holds this text; minimum counts then do not apply
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Rewrite the lists of items that do not pass
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    programs: Programs,
    #[command(flatten)]
    changes: Changes,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let checkers = Checkers::find()?;
    let corpus = Corpus::open(arguments.corpus.clone().unwrap_or_else(|| crate::shared("corpus")))?;
    let named = |suite: &&Suite| arguments.suites.iter().any(|name| name == suite.name);
    let usual = SUITES.iter().filter(|suite| arguments.suites.is_empty() || named(suite));
    let mut total = Tally::default();
    for suite in usual.chain(ON_REQUEST.iter().filter(named)) {
        let context = Context::new(suite, &corpus, &checkers, arguments)?;
        run_suite(suite, &context, arguments, &mut total).with_context(|| format!("suite {} broke", suite.name))?;
    }
    anyhow::ensure!(total.passed + total.listed + total.failed > 0, "no item matches the filter");
    println!("{} listed as not passing", total.listed);
    println!("{} passed, {} failed", total.passed, total.failed);
    // Exiting would skip the destructor that ends the workers.
    drop(checkers);
    if total.failed > 0 {
        process::exit(1);
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    passed: usize,
    /// Items that miss in the way their list says.
    listed: usize,
    /// Surprises: new misses, stale entries and counts below a minimum.
    failed: usize,
}

fn run_suite(suite: &Suite, context: &Context<'_>, arguments: &Arguments, total: &mut Tally) -> Result<()> {
    let start = Instant::now();
    let outcomes = (suite.run)(context)?;
    let mut known = KnownList::load(suite.name)?;
    if arguments.bless {
        known.bless(&outcomes, |item| context.wants(item));
        known.save()?;
    }
    let mut surprises = known.surprises(&outcomes, |item| context.wants(item));
    println!("{} ({:.0} s)", suite.name, start.elapsed().as_secs_f32());
    for group in suite.groups {
        println!("  {}", group.summary(&outcomes));
        surprises.extend(group.shortfall(&outcomes).filter(|_| arguments.filter.is_none()));
    }
    for surprise in &surprises {
        println!("  FAILED {surprise}");
    }
    if !surprises.is_empty() && context.kept_folder().exists() {
        println!("  outputs are kept in {}", context.kept_folder().display());
    }
    total.passed += outcomes.iter().filter(|outcome| outcome.miss.is_none()).count();
    total.listed += outcomes.iter().filter(|outcome| known.expects(outcome)).count();
    total.failed += surprises.len();
    Ok(())
}
