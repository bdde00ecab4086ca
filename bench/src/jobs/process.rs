//! One small shader from file to file, as a whole process, beside the peer's own program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{bail, ensure};
use spirula::binary::Binary;
use spirula::text::{self, DisassembleOptions};

use crate::corpus::Module;
use crate::measure::Bench;
use crate::program::{self, Times};

/// Each job's name, our arguments, the peer's command, and the file that both write.
#[rustfmt::skip]
const JOBS: [(&str, &str, &str, Option<&str>); 8] = [
    ("dis", "dis in.spv -o", "spirv-dis in.spv -o", Some("out.spvasm")),
    ("as", "as in.spvasm -o", "spirv-as in.spvasm -o", Some("out.spv")),
    ("val", "val in.spv --target-env vulkan1.3", "spirv-val in.spv --target-env vulkan1.3", None),
    ("opt", "opt in.spv -O -o", "spirv-opt in.spv -O -o", Some("out.spv")),
    ("glsl", "convert in.spv -o", "spirv-cross in.spv --vulkan-semantics --version 460 --output", Some("out.glsl")),
    ("hlsl", "convert in.spv -o", "spirv-cross in.spv --hlsl --shader-model 60 --output", Some("out.hlsl")),
    ("msl", "convert in.spv -o", "spirv-cross in.spv --msl --output", Some("out.metal")),
    ("wgsl", "convert in.spv -o", "naga in.spv", Some("out.wgsl")),
];

struct Job {
    name: &'static str,
    peer: &'static str,
    /// Ours and the peer's.
    commands: [Command; 2],
    output: Option<PathBuf>,
}

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let (spirula, scratch) = (program::spirula(bench)?, tempfile::tempdir()?);
    let mut jobs = Vec::new();
    for (name, ours, theirs, output) in JOBS {
        let (peer, theirs) = theirs.split_once(' ').unwrap_or_default();
        let Some(path) = find(peer) else {
            eprintln!("`{name}` is left out of `process`, since {peer} is not on PATH");
            continue;
        };
        let commands = [(&spirula, ours), (&path, theirs)].map(|(program, arguments)| {
            let mut command = Command::new(program);
            command.current_dir(scratch.path()).args(arguments.split(' ').chain(output));
            command
        });
        jobs.push(Job { name, peer, commands, output: output.map(|name| scratch.path().join(name)) });
    }
    ensure!(!jobs.is_empty(), "no peer's program is on PATH");
    let shader = choose(&bench.corpora[0].modules, &mut jobs, scratch.path())?;
    println!("\nA whole process for one shader of {} bytes, in milliseconds.", shader.bytes().len());
    print_row("job", "peer", ["Spirula", "peer", "ratio", "our CPU", "peer CPU"].map(str::to_owned));
    for job in &mut jobs {
        let [ours, theirs] = job.time(20 * bench.rounds.get())?;
        let figures = [ours.wall, theirs.wall, theirs.wall / ours.wall, ours.cpu, theirs.cpu];
        print_row(job.name, job.peer, figures.map(|figure| format!("{figure:.2}")));
    }
    Ok(())
}

/// The first module from the median size up that every program takes. It is left in `folder` as the input.
fn choose<'a>(modules: &'a [Module], jobs: &mut [Job], folder: &Path) -> anyhow::Result<&'a Module> {
    let mut modules: Vec<_> = modules.iter().collect();
    modules.sort_by_key(|module| module.words().len());
    for module in modules.split_off(modules.len() / 2) {
        let assembly = text::disassemble(&Binary::from_words(module.words())?, &DisassembleOptions::default())?;
        fs::write(folder.join("in.spv"), module.bytes())?;
        fs::write(folder.join("in.spvasm"), assembly)?;
        if jobs.iter_mut().all(|job| job.time(1).is_ok()) {
            return Ok(module);
        }
    }
    bail!("there is no module that every program takes")
}

impl Job {
    fn time(&mut self, rounds: usize) -> anyhow::Result<[Times; 2]> {
        let mut times = [Times::NONE; 2];
        for _ in 0..rounds {
            for (command, times) in self.commands.iter_mut().zip(&mut times) {
                let status = times.run(command)?;
                ensure!(status.success(), "{command:?} ends with {status}");
                // This fails if nothing was written.
                self.output.iter().try_for_each(fs::remove_file)?;
            }
        }
        Ok(times)
    }
}

/// So that the search is not on the peer's time.
fn find(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

fn print_row(job: &str, peer: &str, figures: [String; 5]) {
    println!("{job:<12}{peer:<12}{}", figures.map(|figure| format!("{figure:>10}")).concat());
}
