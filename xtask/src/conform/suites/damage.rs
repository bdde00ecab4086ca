//! No damaged module makes any part panic, crash, hang or run out of memory.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_bytes::Bytes;

use crate::conform::suite::{Group, Suite, miss};
use crate::conform::worker::{Pool, Service};

/// Starting the program costs far more than its work, so only one seed in this many goes through it too.
const SEEDS_PER_PROGRAM_RUN: u64 = 200;

/// Each command that reads a module, and `convert` with and without validation.
const COMMAND_LINES: &[&str] = &[
    "dis in/a.spv --comment --nested-indent --handle-unknown-opcodes -o a.spvasm",
    "as a.spvasm -o out.spv",
    "val in/a.spv --target-env vulkan1.4",
    "val in/a.spv --format json",
    "reflect in/a.spv",
    "reflect in/a.spv --directx",
    "opt in/a.spv -O -o out.spv",
    "link in/a.spv --create-library -o out.spv",
    "graph in/a.spv --format svg",
    "diff original.spv in/a.spv",
    "convert in/a.spv --to glsl --map map.json",
    "convert in/a.spv --to glsl --validate",
    "build",
];
const PROJECT: &str = "version = 1\nin-dir = 'in'\nout-dir = 'out'\ntargets = ['hlsl', 'dxil', 'msl', 'wgsl', 'ir']";
const CAPS: &str = r#"ulimit -v 1048576 && ulimit -t 5 && ulimit -s 2048 && exec "$@""#;

pub(super) const SUITE: Suite = Suite {
    name: "damage",
    run: |context| {
        let modules = context.corpus.modules(context.checkers, |_| true)?;
        let program = crate::conform::cargo::command_line()?;
        let workers = Pool::new(Service::Spirula, &context.checkers.prefix, "");
        let name = |seed: &u64| format!("seed-{seed:07}");
        context.check(&context.changes.damage_seeds(), name, |seed| {
            let mut random = Rng::with_seed(*seed);
            let original = &modules[random.usize(..modules.len())].bytes;
            let damaged = spirula_stress::damage_anywhere(original, &mut random);
            let mut fault =
                workers.ask_afresh::<()>(&(Bytes::new(&damaged), Bytes::new(original), random.u64(..)))?.err();
            if fault.is_none() && seed.is_multiple_of(SEEDS_PER_PROGRAM_RUN) {
                fault = run_every_command(&program, &damaged, original)?;
            }
            let Some(fault) = fault else { return Ok(()) };
            context.keep(&name(seed), "spv", &damaged)?;
            Err(miss("breaks", fault))
        })
    },
    groups: &[Group::new("", 1)],
};

/// The first command that ends with a status that the manual does not have, or by a signal.
fn run_every_command(program: &Path, damaged: &[u8], original: &[u8]) -> Result<Option<String>> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("in"))?;
    for (name, contents) in [("in/a.spv", damaged), ("original.spv", original), ("spirula.toml", PROJECT.as_bytes())] {
        fs::write(folder.path().join(name), contents)?;
    }
    for line in COMMAND_LINES {
        let mut command = Command::new("bash");
        command.args(["-c", CAPS, "caps"]).arg(program).args(line.split(' ')).current_dir(&folder);
        // Each thread reserves address space, so their number must not depend on the machine.
        let output = command.args((*line == "build").then_some("-j2")).output().context("cannot run bash")?;
        // A line that the parser refuses would test nothing.
        let is_misspelled = output.stderr.ends_with(b"try '--help'.\n");
        if is_misspelled || !matches!(output.status.code(), Some(0..=3)) {
            return Ok(Some(format!("`spirula {line}` ends with {}", output.status)));
        }
    }
    Ok(None)
}
