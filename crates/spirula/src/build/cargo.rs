//! Speaks to Cargo for a build script.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Build, run};

pub(super) fn run(build: &Build) {
    let Some(out_dir) = env::var_os("OUT_DIR").map(PathBuf::from) else {
        return println!(
            "cargo::error=OUT_DIR is not set: `run_for_cargo` is for build scripts, and `run` for the rest"
        );
    };
    let build = Build {
        out_dir: build.out_dir.clone().or_else(|| Some(out_dir.join(build.project.file_stem()?))),
        jobs: build.jobs.or_else(|| env::var("NUM_JOBS").ok()?.parse().ok()),
        rust: Some(true),
        ..build.clone()
    };
    let run = run::run(&build, &|_| {});
    // Cargo looks all the way down a folder.
    let folders = &run.watched.folders;
    let is_covered = |path: &Path| path.ancestors().skip(1).any(|folder| folders.contains(folder));
    for path in run.watched.files.iter().chain(folders).filter(|path| !is_covered(path)) {
        // A name that a line cannot hold becomes that of no file, which makes Cargo run the script every time.
        println!("cargo::rerun-if-changed={}", path.to_string_lossy().replace(['\n', '\r'], "?"));
    }
    let out_dir = fs::canonicalize(&out_dir).unwrap_or(out_dir);
    if folders
        .iter()
        .any(|folder| !is_covered(folder) && fs::canonicalize(folder).is_ok_and(|it| out_dir.starts_with(it)))
    {
        println!(
            "cargo::warning=the shaders' folder holds Cargo's own outputs, so every build runs this script; set `in-dir`"
        );
    }
    run.report.warnings.iter().for_each(|warning| println!("cargo::warning={warning}"));
    for message in run.failures.iter().map(|failure| failure.to_plain_text()) {
        // Cargo says `error` itself.
        message.trim_start_matches("error: ").lines().for_each(|line| println!("cargo::error={line}"));
    }
}
