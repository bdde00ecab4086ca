//! `--out-dir`: the same job on every module below a folder, on all cores.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::available_parallelism;

use rayon::prelude::*;

use crate::bar::Bar;
use crate::failure::Failure;
use crate::input::{Input, is_standard_stream};
use crate::result::{self, Identities};
use crate::{folder, output};

#[derive(clap::Args)]
pub(crate) struct Batch {
    /// Write a file below DIR for each module below IN
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    pub(crate) out_dir: Option<PathBuf>,
    #[command(flatten)]
    cores: Cores,
}

#[derive(clap::Args, Default)]
pub(crate) struct Cores {
    /// How many modules to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

struct Task {
    input: PathBuf,
    outputs: Vec<PathBuf>,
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
        self.run_to_several(input, &[(out_dir, extension)], |input| Ok(vec![job(input)?]))
    }

    /// The same for a job with several results. `places` has the folder and the extension of each.
    pub(crate) fn run_to_several(
        &self,
        input: &Path,
        places: &[(&Path, &str)],
        job: impl Fn(&Input) -> Result<Vec<Vec<u8>>, Failure> + Sync,
    ) -> Result<(), Failure> {
        let is_folder = input.is_dir();
        let root = if is_folder { input } else { input.parent().unwrap_or(input) };
        let results = self.cores.share(if is_folder { usize::MAX } else { 1 }, || -> Result<_, Failure> {
            let mut tasks = plan(root, input, places)?;
            refuse_collisions(&mut tasks, root, places);
            places.iter().try_for_each(|place| create_folder(place.0))?;
            Ok(with_progress(tasks, |task| task.and_then(|task| task.run(&job))))
        })??;
        let count = results.len();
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
        self.share(tasks.len(), || with_progress(tasks, &job))
    }

    /// Runs `work` in a pool of at most `most` threads. This thread is one of them for good, so it can do that only once.
    fn share<R: Send>(&self, most: usize, work: impl FnOnce() -> R + Send) -> Result<R, Failure> {
        let threads = self.jobs.map_or_else(|| available_parallelism().map_or(1, usize::from), usize::from).min(most);
        #[cfg(unix)]
        if threads > 1 {
            crate::interrupt::prepare_for_threads();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build();
        Ok(pool.map_err(|error| Failure::usage(error).with_help("ask for fewer threads with -j"))?.install(work))
    }
}

fn with_progress<T: Send, R: Send>(tasks: Vec<T>, job: impl Fn(T) -> R + Sync) -> Vec<R> {
    let bar = Bar::new();
    bar.plan(tasks.len());
    // Modules differ a thousandfold in size, so each is handed out on its own.
    tasks.into_par_iter().with_max_len(1).map(&job).inspect(|_| bar.advance()).collect()
}

impl Task {
    fn run(&self, job: impl Fn(&Input) -> Result<Vec<Vec<u8>>, Failure>) -> Result<(), Failure> {
        self.outputs.iter().zip(job(&Input::read(&self.input)?)?).try_for_each(|(path, bytes)| {
            // Looking takes no lock on the folder above, as an attempt to make it does.
            path.parent().filter(|folder| !folder.is_dir()).map_or(Ok(()), create_folder)?;
            result::write(Some(path), &bytes, [&self.input])
        })
    }
}

fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path).map_err(|error| output::unwritable(path.display(), error))
}

/// Pairs each module with its outputs, which have the same path below their folders. There is at least one module.
fn plan(root: &Path, input: &Path, places: &[(&Path, &str)]) -> Result<Vec<Result<Task, Failure>>, Failure> {
    if is_standard_stream(input) {
        return Err(Failure::usage("standard input has no name to give a file in --out-dir").with_help("use -o"));
    }
    if places.iter().any(|place| is_standard_stream(place.0)) {
        return Err(Failure::usage("standard output cannot hold a file for each module").with_help("name a folder"));
    }
    let modules = if input.is_dir() { folder::modules(input, Some(places[0].0)) } else { vec![Ok(input.to_owned())] };
    if modules.is_empty() {
        let help = "a module is a .spv, .spvasm or .spir file, or any file that starts with SPIR-V's magic number";
        return Err(Failure::invalid("the folder holds no modules").in_file(input.display()).with_help(help));
    }
    let task = |input: PathBuf| {
        let below = input.strip_prefix(root).expect("a module lies below the root");
        let output = |&(folder, extension): &(&Path, &str)| match folder::has_module_extension(below) {
            true => folder.join(below).with_extension(extension),
            false => folder.join(below).with_added_extension(extension),
        };
        Task { outputs: places.iter().map(output).collect(), input }
    };
    Ok(modules.into_par_iter().map(|module| module.map(task)).collect())
}

/// Fails each task whose output is also another task's output or input, by any name.
fn refuse_collisions(tasks: &mut [Result<Task, Failure>], root: &Path, places: &[(&Path, &str)]) {
    let identities = Identities::below(places.iter().map(|place| place.0).chain([root]));
    // No input lies in a folder that has yet to be made.
    let may_meet_inputs = places.iter().any(|place| result::identity(place.0).exists());
    let planned = tasks.par_iter().enumerate().filter_map(|(index, task)| Some((index, task.as_ref().ok()?)));
    let files = planned.flat_map_iter(|(index, task)| {
        let outputs = may_meet_inputs.then_some(None).into_iter().chain(task.outputs.iter().map(Some));
        outputs.map(move |output| (index, &task.input, output))
    });
    let mut users: Vec<_> = files
        .map_with(identities, |identities, user| (identities.of(user.2.unwrap_or(user.1)).into_os_string(), user))
        .collect();
    users.par_sort_by(|a, b| a.0.cmp(&b.0));
    let mut clashes = Vec::new();
    for all in users.chunk_by(|a, b| a.0 == b.0) {
        for &(_, (index, input, output)) in all {
            if let Some((output, (_, other))) = output.zip(all.iter().find(|other| other.1.0 != index)) {
                let message = format!("its output, {}, is also needed for {}", output.display(), other.1.display());
                clashes.push((index, message, input.clone()));
            }
        }
    }
    for (index, message, input) in clashes {
        tasks[index] = Err(Failure::usage(message).in_file(input.display()).with_help("rename one of the two"));
    }
}
