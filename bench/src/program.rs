//! Timing whole processes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::measure::Bench;

/// The `spirula` program, built as `cargo install` builds it unless another was named.
pub fn spirula(bench: &Bench) -> anyhow::Result<PathBuf> {
    if let Some(path) = &bench.spirula {
        return Ok(std::path::absolute(path)?);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| Ok(root.join("target")), std::path::absolute)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "spirula-cli", "--target-dir"]).arg(&target).current_dir(root);
    ensure!(cargo.status()?.success(), "the program does not build");
    Ok(target.join("release/spirula"))
}

/// The least times of several runs, in milliseconds.
#[derive(Clone, Copy)]
pub struct Times {
    /// From the start to the end.
    pub wall: f64,
    /// Of all threads, in the program and in the kernel.
    pub cpu: f64,
    /// Not a time: the pages of memory that it has touched.
    pub pages: f64,
}

impl Times {
    pub const NONE: Self = Self { wall: f64::INFINITY, cpu: f64::INFINITY, pages: f64::INFINITY };

    /// Adds a run, whose messages are dropped.
    pub fn run(&mut self, command: &mut Command) -> anyhow::Result<ExitStatus> {
        // Cargo adds its own folders, in which the loader would look for every library.
        command.env_remove("LD_LIBRARY_PATH").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let (before, start) = (children_usage(), Instant::now());
        let status = command.status().with_context(|| format!("starting {}", command.get_program().display()))?;
        self.wall = self.wall.min(start.elapsed().as_secs_f64() * 1e3);
        let after = children_usage();
        self.cpu = self.cpu.min((after.0 - before.0).as_secs_f64() * 1e3);
        self.pages = self.pages.min((after.1 - before.1) as f64);
        Ok(status)
    }
}

/// Their CPU time and their page faults.
fn children_usage() -> (Duration, libc::c_long) {
    // SAFETY: the structure is all integers, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    (duration(usage.ru_utime) + duration(usage.ru_stime), usage.ru_minflt)
}
