//! `--out-dir`: the same job on every module below a folder, on all cores.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::available_parallelism;

use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;

use crate::failure::Failure;
use crate::input::{Input, is_standard_stream};
use crate::{folder, output};

#[derive(clap::Args)]
pub(crate) struct Batch {
    /// Write a file below DIR for each module below IN
    #[arg(long, value_name = "DIR")]
    pub(crate) out_dir: Option<PathBuf>,
    #[command(flatten)]
    cores: Cores,
}

#[derive(clap::Args)]
pub(crate) struct Cores {
    /// How many modules to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

struct Task {
    input: PathBuf,
    output: PathBuf,
}

/// For a command that was given no `--out-dir`.
pub(crate) fn refuse_folder(input: &Path) -> Result<(), Failure> {
    if !is_standard_stream(input) && input.is_dir() {
        let help = "add --out-dir DIR, to get a file for each module below it";
        return Err(Failure::usage("this is a folder").in_file(input.display()).with_help(help));
    }
    Ok(())
}

impl Batch {
    /// Writes what `job` makes of each module to a file with this extension. One failure stops no other module.
    pub(crate) fn run(
        &self,
        input: &Path,
        out_dir: &Path,
        extension: &str,
        job: impl Fn(&Input) -> Result<Vec<u8>, Failure> + Sync,
    ) -> Result<(), Failure> {
        let mut tasks = plan(input, out_dir, extension)?;
        refuse_collisions(&mut tasks);
        create_folder(out_dir)?;

        let count = tasks.len();
        let results = self.cores.map(tasks, |task| task.and_then(|task| task.run(&job)))?;
        let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        match failures.iter().map(Failure::report).min() {
            Some(status) => Err(Failure::new(status, format_args!("{} of {count} inputs failed", failures.len()))),
            None => Ok(()),
        }
    }
}

impl Cores {
    /// The result of each task, in order. A progress bar shows on a terminal.
    pub(crate) fn map<T: Send, R: Send>(&self, tasks: Vec<T>, job: impl Fn(T) -> R + Sync) -> Result<Vec<R>, Failure> {
        if tasks.len() <= 1 {
            return Ok(tasks.into_iter().map(job).collect());
        }
        let threads = self.jobs.map_or_else(|| available_parallelism().map_or(1, usize::from), usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(tasks.len())).build();
        let pool = pool.map_err(|error| Failure::usage(error).with_help("ask for fewer threads with -j"))?;
        let progress = ProgressBar::new(tasks.len() as u64).with_finish(ProgressFinish::AndClear);
        // Modules differ a thousandfold in size, so each is handed out on its own.
        Ok(pool.install(|| tasks.into_par_iter().with_max_len(1).map(&job).inspect(|_| progress.inc(1)).collect()))
    }
}

impl Task {
    fn run(&self, job: impl Fn(&Input) -> Result<Vec<u8>, Failure>) -> Result<(), Failure> {
        let bytes = job(&Input::read(&self.input)?)?;
        self.output.parent().map_or(Ok(()), create_folder)?;
        output::write(Some(&self.output), &bytes)
    }
}

fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path).map_err(|error| output::unwritable(path.display(), error))
}

/// Pairs each module with its output, which has the same path below `out_dir`. There is at least one.
fn plan(input: &Path, out_dir: &Path, extension: &str) -> Result<Vec<Result<Task, Failure>>, Failure> {
    if is_standard_stream(input) {
        return Err(Failure::usage("standard input has no name to give a file in --out-dir").with_help("use -o"));
    }
    let (root, modules) = match input.is_dir() {
        true => (input, folder::modules(input, Some(out_dir))),
        false => (input.parent().unwrap_or(input), vec![Ok(input.to_owned())]),
    };
    if modules.is_empty() {
        let help = "a module is a .spv, .spvasm or .spir file, or any file that starts with SPIR-V's magic number";
        return Err(Failure::invalid("the folder holds no modules").in_file(input.display()).with_help(help));
    }
    let task = |input: PathBuf| {
        let output = out_dir.join(input.strip_prefix(root).expect("a module lies below the root"));
        match folder::has_module_extension(&input) {
            true => Task { output: output.with_extension(extension), input },
            false => Task { output: output.with_added_extension(extension), input },
        }
    };
    Ok(modules.into_iter().map(|module| module.map(task)).collect())
}

/// Fails each task whose output is also another task's output or input, by any name.
fn refuse_collisions(tasks: &mut [Result<Task, Failure>]) {
    let mut users: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
    for task in tasks.iter().flatten() {
        for path in [&task.input, &task.output] {
            users.entry(identity(path)).or_default().push(task.input.clone());
        }
    }
    for slot in tasks {
        if let Ok(task) = slot
            && let Some(other) =
                users.get(&identity(&task.output)).into_iter().flatten().find(|&user| *user != task.input)
        {
            let message = format!("its output, {}, is also needed for {}", task.output.display(), other.display());
            *slot = Err(Failure::usage(message).in_file(task.input.display()).with_help("rename one of the two"));
        }
    }
}

/// One name for all the paths that lead to a file, which need not exist yet.
fn identity(path: &Path) -> PathBuf {
    let path = output::follow_links(&Path::new(".").join(path));
    let resolve = |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or(path)
}
