//! Builds a folder of shaders for several targets, as `spirula.toml` describes. This is `spirula build`.
//!
//! A Cargo build script needs one call:
//!
//! ```no_run
//! spirula::build::Build::new("spirula.toml").run_for_cargo();
//! ```
//!
//! The crate then gets each shader's code, binding numbers and buffer layouts with
//! `include!(concat!(env!("OUT_DIR"), "/spirula/shaders.rs"))`. The manual's page on building describes the file and
//! the outputs.

mod cargo;
mod depfile;
mod journal;
mod manifest;
mod pattern;
mod plan;
mod project;
mod reader;
mod run;
mod rust;
mod search;
mod settings;
mod slots;
mod source;
mod store;
mod translate;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::cli::failure::Failure;
use crate::cli::progress::Progress;

/// A build that is yet to run.
#[derive(Clone, Debug)]
#[must_use]
pub struct Build {
    project: PathBuf,
    in_dir: Option<PathBuf>,
    out_dir: Option<PathBuf>,
    jobs: Option<NonZeroUsize>,
    rust: Option<bool>,
}

impl Build {
    /// The build that this `spirula.toml` describes.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self { project: project.into(), in_dir: None, out_dir: None, jobs: None, rust: None }
    }

    /// Takes the shaders from this folder, in place of the file's `in-dir`.
    pub fn in_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.in_dir = Some(folder.into());
        self
    }

    /// Writes below this folder, in place of the file's `out-dir`.
    pub fn out_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.out_dir = Some(folder.into());
        self
    }

    /// Uses this many threads, in place of the file's `jobs` or one for each core.
    pub fn jobs(mut self, jobs: NonZeroUsize) -> Self {
        self.jobs = Some(jobs);
        self
    }

    /// Brings the output folder up to date. It prints nothing, and waits for any other build of that folder.
    ///
    /// # Errors
    ///
    /// A mistake in the file stops the build before it changes an output. A shader that fails stops no other.
    pub fn run(&self) -> Result<Report, Error> {
        match self.run_with(&|_| {}) {
            (report, failures) if failures.is_empty() => Ok(report),
            (report, failures) => Err(Error(Box::new((report, failures)))),
        }
    }

    /// Runs as part of a Cargo build script, and tells Cargo the warnings, the errors and when to run it again.
    ///
    /// Unless [`out_dir`](Self::out_dir) was called, it writes to the folder in `OUT_DIR` that is named after the file:
    /// `spirula` for `spirula.toml`. The outputs include `shaders.rs`. After an error, Cargo fails the build.
    pub fn run_for_cargo(&self) {
        cargo::run(self);
    }

    /// For the `spirula` command only.
    #[doc(hidden)]
    pub fn run_with(&self, progress: &(dyn Fn(Progress) + Sync)) -> (Report, Vec<Failure>) {
        let outcome = run::run(self, progress);
        (outcome.report, outcome.failures)
    }
}

/// What a build did. A variant is one shader for one target, entry point and permutation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many variants were translated.
    pub translated: usize,
    /// How many were up to date.
    pub reused: usize,
    /// How many are left out because their target cannot express them, where the file allows that.
    pub refused: usize,
    /// The files that got new contents, below the output folder and in order of name.
    pub written: Vec<PathBuf>,
    /// The files of earlier builds that were removed, likewise.
    pub removed: Vec<PathBuf>,
    /// A line for each warning, with control characters escaped.
    pub warnings: Vec<String>,
}

/// Why a build failed. It displays as the messages of `spirula build`.
pub struct Error(Box<(Report, Vec<Failure>)>);

impl Error {
    /// What the build did all the same.
    pub fn report(&self) -> &Report {
        &self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1.iter().map(Failure::to_plain_text).collect::<Vec<_>>().join("\n"))
    }
}

/// As `Display`, since this is what `main` and `unwrap` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
