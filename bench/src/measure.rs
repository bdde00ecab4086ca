//! The method, which is the same for every job.
//!
//! An untimed pass finds the modules that both sides accept, and warms them up. The sides then take turns at the whole
//! set, and each keeps its least thread CPU time. A megabyte is 10^6 bytes of binary SPIR-V, whatever the job reads.
//! One more untimed pass finds each side's peak of heap.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

use anyhow::ensure;
use cpu_time::ThreadTime;

use crate::corpus::{Corpus, Module};
use crate::memory;

pub struct Bench {
    pub corpora: Vec<Corpus>,
    pub rounds: NonZeroUsize,
    /// Whether the peers are left out.
    pub alone: bool,
    /// The `spirula` program, if it is not to be built.
    pub spirula: Option<PathBuf>,
}

impl Bench {
    /// Prints a row for each corpus. A side returns its result, which is dropped on its own time, or `None` to refuse.
    pub fn compare<A, B>(
        &self,
        job: &str,
        mut ours: impl FnMut(&Module) -> Option<A>,
        peer_name: &str,
        mut peer: impl FnMut(&Module) -> Option<B>,
    ) -> anyhow::Result<()> {
        self.compare_prepared(job, Some, |module| ours(module), peer_name, |module| peer(module))
    }

    /// As [`compare`](Self::compare), for a job whose input is made from each module beforehand, as assembly is.
    pub fn compare_prepared<'a, I, A, B>(
        &'a self,
        job: &str,
        mut prepare: impl FnMut(&'a Module) -> Option<I>,
        mut ours: impl FnMut(&I) -> Option<A>,
        peer_name: &str,
        mut peer: impl FnMut(&I) -> Option<B>,
    ) -> anyhow::Result<()> {
        static HEADING: Once = Once::new();
        HEADING.call_once(print_heading);
        let mut has_run = false;
        for corpus in &self.corpora {
            let (sizes, inputs): (Vec<_>, Vec<_>) = (corpus.modules.iter())
                .filter_map(|module| Some((module.bytes().len(), prepare(module)?)))
                .filter(|(_, input)| ours(input).is_some() && (self.alone || peer_accepts(|| peer(input))))
                .unzip();
            let (mut our_time, mut peer_time) = (Duration::MAX, Duration::MAX);
            for _ in 0..self.rounds.get() {
                our_time = our_time.min(time(&inputs, &mut ours));
                if !self.alone {
                    peer_time = peer_time.min(time(&inputs, &mut peer));
                }
            }
            let our_peak = peak(&inputs, &mut ours);
            let peer_peak = if self.alone { 0.0 } else { peak(&inputs, &mut peer) };
            let megabytes = sizes.iter().sum::<usize>() as f64 / 1e6;
            let [our_speed, peer_speed] = [our_time, peer_time].map(|time| megabytes / time.as_secs_f64());
            let (any, both) = (!inputs.is_empty(), !inputs.is_empty() && !self.alone);
            let figure = |known, value: f64| if known { format!("{value:.1}") } else { "-".to_owned() };
            print_row([
                job,
                &corpus.name,
                peer_name,
                &format!("{}/{}", inputs.len(), corpus.modules.len()),
                &format!("{megabytes:.2}"),
                &figure(any, our_speed),
                &figure(both, peer_speed),
                &figure(both, our_speed / peer_speed),
                &figure(any, our_peak),
                &figure(both, peer_peak),
            ]);
            has_run |= any;
        }
        ensure!(has_run, "{job}: there is no module that both Spirula and {peer_name} accept");
        Ok(())
    }
}

/// A peer that panics has refused the module.
fn peer_accepts<T>(run: impl FnOnce() -> Option<T>) -> bool {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    panic::set_hook(hook);
    matches!(result, Ok(Some(_)))
}

/// The most kilobytes of heap that any one input takes.
fn peak<I, T>(inputs: &[I], run: &mut impl FnMut(&I) -> Option<T>) -> f64 {
    inputs.iter().map(|input| memory::peak(|| run(input))).max().unwrap_or(0) as f64 / 1e3
}

fn time<I, T>(inputs: &[I], run: &mut impl FnMut(&I) -> Option<T>) -> Duration {
    let start = ThreadTime::now();
    for input in inputs {
        assert!(black_box(run(black_box(input))).is_some(), "a side refused a module that it had accepted");
    }
    start.elapsed()
}

fn print_heading() {
    print_row(["job", "corpus", "peer", "modules", "MB", "Spirula MB/s", "peer MB/s", "ratio", "our kB", "peer kB"]);
}

fn print_row([job, corpus, peer, modules, size, our_speed, peer_speed, ratio, our_peak, peer_peak]: [&str; 10]) {
    println!(
        "{job:<12} {corpus:<9} {peer:<12} {modules:>9} {size:>6} {our_speed:>13} {peer_speed:>10} {ratio:>7} {our_peak:>9} {peer_peak:>9}"
    );
}
