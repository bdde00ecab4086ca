//! What ten times the size costs each job, on modules that are large in one way.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use cpu_time::ThreadTime;
use spirula::binary::Binary;
use spirula::grammar::TargetEnv;
use spirula::text::{self, AssembleOptions, DisassembleOptions};
use spirula::{Options, Target, link, opt, reflect, validate};

use crate::measure::Bench;
use crate::memory;
use crate::program::{self, Times};

/// The shapes of `grow.py`, each with the smaller of its two sizes.
const SHAPES: [(&str, u32); 12] = [
    ("line", 2000),
    ("ifs", 1000),
    ("nest", 100),
    ("loops", 500),
    ("switch", 1000),
    ("locals", 500),
    ("funcs", 1000),
    ("calls", 1000),
    ("calltree", 1000),
    ("structs", 25),
    ("structchain", 25),
    ("block", 2),
];

const TARGETS: [&str; 9] = ["spv", "ir", "glsl", "glsl450", "essl100", "hlsl", "msl", "wgsl", "dxil"];

/// How many processes of each size make one sample. A short one would more often fall into a quiet moment of the machine.
const RUNS: [u32; 2] = [10, 1];

struct Input {
    assembly: String,
    bytes: Vec<u8>,
}

/// Gives whether it took the module.
type Job = Box<dyn Fn(&Input) -> bool>;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let jobs = jobs()?;
    println!("\nTime and heap at ten times N, as multiples of those at N. A star marks a refusal at the larger size.");
    println!("{:<12}{}", "shape", jobs.iter().map(|job| format!("{:>11}", job.0)).collect::<String>());
    let inputs = SHAPES.iter().map(|&(shape, size)| Ok([grow(shape, size)?, grow(shape, 10 * size)?]));
    let inputs = inputs.collect::<anyhow::Result<Vec<_>>>()?;
    let mut ratios = vec![vec![Vec::new(); jobs.len()]; SHAPES.len()];
    // A round takes in every pair, since a shared host's speed and free cache change for seconds at a time.
    for _ in 0..bench.rounds.get() {
        for (inputs, ratios) in inputs.iter().zip(&mut ratios) {
            jobs.iter().zip(ratios).for_each(|((_, job), ratios)| ratios.push(time_ratio(job, inputs)));
        }
    }
    for (((shape, _), inputs), ratios) in SHAPES.iter().zip(&inputs).zip(ratios) {
        print!("{shape:<12}");
        for ((_, job), mut ratios) in jobs.iter().zip(ratios) {
            // Not the least times: the shorter run would more often fall into a quiet moment of the machine.
            ratios.sort_by(f64::total_cmp);
            let [small, large] = inputs.each_ref().map(|input| memory::peak(|| job(input)) as f64);
            let star = if job(&inputs[1]) { "" } else { "*" };
            print!("{:>11}", format!("{star}{:.1}/{:.1}", ratios[ratios.len() / 2], large / small));
        }
        println!();
    }
    commands(bench)
}

fn time_ratio(job: &Job, inputs: &[Input; 2]) -> f64 {
    // This warms the job's code for both sizes alike. After the smaller, that one would reuse the thread's buffers.
    black_box(job(&inputs[1]));
    let [small, large] = inputs.each_ref().map(|input| {
        memory::give_back();
        let start = ThreadTime::now();
        black_box(job(input));
        start.elapsed()
    });
    large.div_duration_f64(small)
}

/// The program's commands, as whole processes.
fn commands(bench: &Bench) -> anyhow::Result<()> {
    const COMMANDS: [(&str, &str); 10] = [
        ("dis", "dis in/a.spv"),
        ("as", "as a.spvasm -o -"),
        ("val", "val in/a.spv --target-env vulkan1.3"),
        ("reflect", "reflect in/a.spv"),
        ("link", "link in/a.spv -o -"),
        ("opt", "opt in/a.spv -O -o -"),
        ("diff", "diff in/a.spv longer.spv"),
        ("graph", "graph in/a.spv --format svg"),
        ("--calls", "graph in/a.spv --format svg --calls"),
        ("build", "build -j1"),
    ];
    const PROJECT: &str = "version = 1\nin-dir = 'in'\nout-dir = 'out'\ntargets = ['spv', 'glsl']";
    let spirula = program::spirula(bench)?;
    let conversions = TARGETS.map(|name| (name, format!("convert in/a.spv --to {name} -o -")));
    let commands: Vec<_> = COMMANDS.into_iter().chain(conversions.iter().map(|it| (it.0, &*it.1))).collect();
    println!("\nThe same for whole processes, by CPU time and pages touched. A star marks a status other than 0.");
    println!("{:<12}{}", "shape", commands.iter().map(|it| format!("{:>11}", it.0)).collect::<String>());
    for (shape, size) in SHAPES {
        let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
        for (folder, scale) in folders.iter().map(|it| it.path()).zip([1, 10]) {
            fs::create_dir(folder.join("in"))?;
            let Input { assembly, bytes } = grow(shape, scale * size)?;
            fs::write(folder.join("in/a.spv"), bytes)?;
            fs::write(folder.join("a.spvasm"), assembly)?;
            fs::write(folder.join("longer.spv"), grow(shape, scale * size + 1)?.bytes)?;
            fs::write(folder.join("spirula.toml"), PROJECT)?;
        }
        print!("{shape:<12}");
        for (_, arguments) in &commands {
            let (mut times, mut star) = ([Times::NONE; 2], "");
            for _ in 0..bench.rounds.get() {
                for ((least, folder), runs) in times.iter_mut().zip(&folders).zip(RUNS) {
                    let mut cpu = 0.0;
                    for _ in 0..runs {
                        let mut one = Times::NONE;
                        let status = one.run(Command::new(&spirula).current_dir(folder).args(arguments.split(' ')))?;
                        ensure!(
                            matches!(status.code(), Some(0 | 1 | 3)),
                            "`{arguments}` ends with {status} on {shape}"
                        );
                        (cpu, least.pages, star) = (cpu + one.cpu, one.pages, if status.success() { "" } else { "*" });
                        // Only `build` makes it.
                        _ = fs::remove_dir_all(folder.path().join("out"));
                    }
                    least.cpu = least.cpu.min(cpu / f64::from(runs));
                }
            }
            let [small, large] = times;
            print!("{:>11}", format!("{star}{:.1}/{:.1}", large.cpu / small.cpu, large.pages / small.pages));
        }
        println!();
    }
    Ok(())
}

fn jobs() -> anyhow::Result<Vec<(&'static str, Job)>> {
    let rules = validate::Options::new(TargetEnv::from_name("vulkan1.3").context("no such environment")?);
    let disassemble = |it: &Input| {
        Binary::from_bytes(&it.bytes).is_ok_and(|it| text::disassemble(&it, &DisassembleOptions::default()).is_ok())
    };
    let link = |it: &Input| link::Input::new("", &it.bytes).and_then(|it| link::modules([&it], &Default::default()));
    let mut jobs: Vec<(_, Job)> = vec![
        ("dis", Box::new(disassemble)),
        ("as", Box::new(|it| text::assemble(&it.assembly, &AssembleOptions::default()).is_ok())),
        ("val", Box::new(move |it| validate::module(&it.bytes, &rules).is_ok())),
        ("reflect", Box::new(|it| reflect::module(&it.bytes, &reflect::Options::default()).is_ok())),
        ("link", Box::new(move |it| link(it).is_ok())),
        ("opt", Box::new(|it| opt::optimize(&it.bytes, &opt::Options::new(opt::Goal::Speed)).is_ok())),
    ];
    for name in TARGETS {
        let options = Options::new(*Target::ALL.iter().find(|it| it.name() == name).context(name)?);
        jobs.push((name, Box::new(move |it| spirula::convert(&it.bytes, &options).is_ok())));
    }
    Ok(jobs)
}

fn grow(shape: &str, size: u32) -> anyhow::Result<Input> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/tools/grow.py");
    let output = Command::new("python3").arg(script).args([shape, &size.to_string()]).output()?;
    ensure!(output.status.success(), "grow.py fails: {}", String::from_utf8_lossy(&output.stderr));
    let assembly = String::from_utf8(output.stdout)?;
    let words = text::assemble(&assembly, &AssembleOptions::default())?;
    Ok(Input { assembly, bytes: bytemuck::cast_slice(&words).to_vec() })
}
