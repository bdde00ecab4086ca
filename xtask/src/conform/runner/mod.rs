//! The differential runner: does a translation compute what the original does?
//!
//! [`Reference::new`] reads the original's interface, makes a pipeline and seeded data to fit, and runs it on
//! lavapipe. [`Reference::compare`] puts another module in its place. The two meet only by set, binding, location and
//! `SpecId`, so a translation may rename anything and drop what is unused.

mod compare;
mod data;
mod descriptor_indices;
mod descriptors;
mod formats;
mod input_blocks;
mod interface;
mod judge;
mod layout;
mod partner;
mod plan;
mod shared_memory;
mod specialization;
mod twin;
mod varyings;

use anyhow::Result;
use spirula::binary::Binary;
use spirula::grammar::{Code, StorageClass};

use super::checkers::{Answer, Checkers};
use super::suite::{Fault, Verdict, miss};
use super::worker::job::{Changes, Job, Resource, Results, Shape, Stage};
pub(crate) use data::Data;
use data::Style;
pub(crate) use interface::entry_point;
use plan::Plan;
use specialization::Constants;

/// Larger modules are run only with the defaults of their specialization constants: each pipeline takes seconds.
const LARGEST_SPECIALIZED: usize = 16 << 10;

/// Whether it is valid, and of a stage that runs.
pub(crate) fn takes(module: &super::corpus::Module) -> bool {
    module.valid && entry_point(&module.bytes).is_some()
}

/// Whether the module also runs with each of its specialization constants changed.
pub(crate) fn runs_with_changed_constants(binary: &Binary<'_>) -> bool {
    size_of_val(binary.words()) <= LARGEST_SPECIALIZED && interface::has_specialization(binary)
}

/// What an original module computes.
pub(crate) struct Reference<'a> {
    checkers: &'a Checkers,
    original: Vec<u8>,
    data: Data,
    /// The plans under which it shows something.
    runs: Vec<(Plan, Results)>,
}

impl<'a> Reference<'a> {
    /// Runs the first vertex, fragment or compute entry point of a valid module.
    ///
    /// It misses as `unsupported`, `original fails`, `original unstable` or `writes nothing` if there is nothing to
    /// compare.
    pub(crate) fn new(checkers: &'a Checkers, original: &[u8], data: Data) -> Verdict<Self> {
        let binary = Binary::from_bytes(original).map_err(|error| miss("original fails", error))?;
        let plan = |constants| Plan::new(checkers, &binary, constants);
        let mut runs = vec![first_telling_run(checkers, plan(Constants::Default)?, data)];
        if runs_with_changed_constants(&binary) {
            runs.push(plan(Constants::Changed).and_then(|plan| first_telling_run(checkers, plan, data)));
        }
        let (mut telling, mut first_miss) = (Vec::new(), None);
        for run in runs {
            match run {
                Ok(run) => telling.push(run),
                Err(broken @ Fault::Broken(_)) => return Err(broken),
                Err(miss) => first_miss = first_miss.or(Some(miss)),
            }
        }
        match first_miss {
            Some(miss) if telling.is_empty() => Err(miss),
            _ => Ok(Self { checkers, original: original.to_vec(), data, runs: telling }),
        }
    }

    /// Compares all but the point size from now on, for a target that has none.
    pub(crate) fn ignore_point_size(&mut self) {
        self.runs.iter_mut().for_each(|(plan, _)| plan.ignores_point_size = true);
    }

    /// Runs `translation` on the same data. It misses as `differs` or `translation fails`; as `original undefined` if it
    /// differs only in rounds that have no one right result, and no other round shows anything; or as `original open in
    /// part` if it differs only in single numbers that have none.
    pub(crate) fn compare(&self, translation: &[u8]) -> Verdict {
        self.compare_each(|_| Ok(translation.to_vec()))
    }

    /// As [`compare`](Self::compare), with a translation for each set of `SpecId`s and bits that the pipeline is given.
    pub(crate) fn compare_each(&self, translate: impl Fn(&[(u32, u32)]) -> Verdict<Vec<u8>>) -> Verdict {
        self.compare_by(|plan| {
            let translation = translate(&plan.job.shaders[0].specialization)?;
            let binary = Binary::from_bytes(&translation).map_err(|error| miss("translation fails", error))?;
            self.checkers.execute(&plan.job_for(&binary)?)?.map_err(|message| miss("translation fails", message))
        })
    }

    /// As [`compare_each`](Self::compare_each), for a translation that needs its job changed. Resources may only be added.
    pub(crate) fn compare_adapted(&self, translate: impl Fn(&mut Job) -> Verdict<Vec<u8>>) -> Verdict {
        self.compare_by(|plan| {
            let mut job = plan.job.clone();
            let translation = translate(&mut job)?;
            let binary = Binary::from_bytes(&translation).map_err(|error| miss("translation fails", error))?;
            let Job { shaders, time_limits, .. } = plan.job_for(&binary)?;
            let mut results = self
                .checkers
                .execute(&Job { shaders, time_limits, ..job })?
                .map_err(|message| miss("translation fails", message))?;
            results.iter_mut().flatten().for_each(|changes| changes.truncate(plan.job.resources.len()));
            Ok(results)
        })
    }

    /// What [`compare_results`](Self::compare_results) will ask to have run.
    pub(crate) fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.runs.iter().map(|(plan, _)| &plan.job)
    }

    /// Whether the jobs dispatch on plain buffers alone, with no shared memory that would have to start as zeros.
    pub(crate) fn needs_only_buffers(&self) -> bool {
        let is_plain = |it: &Resource| matches!(it.shape, Shape::Buffer { .. }) && it.links.is_empty();
        let has_shared = |binary: Binary<'_>| {
            binary
                .instructions()
                .any(|it| it.code() == Code::Variable && it.words().get(3) == Some(&StorageClass::Workgroup.0))
        };
        self.runs.iter().all(|(plan, _)| plan.stage() == Stage::Compute && plan.job.resources.iter().all(is_plain))
            && Binary::from_bytes(&self.original).is_ok_and(|binary| !has_shared(binary))
    }

    /// As [`compare`](Self::compare), for a translation that `execute` runs in some other way.
    pub(crate) fn compare_results(&self, execute: impl Fn(&Job) -> Verdict<Results>) -> Verdict {
        self.compare_by(|plan| execute(&plan.job))
    }
}

/// Tries milder data until the original survives it and writes something.
fn first_telling_run(checkers: &Checkers, mut plan: Plan, data: Data) -> Verdict<(Plan, Results)> {
    let mut reason = None;
    for styles in data.attempts(plan.stage()) {
        reason = reason.or(Some(match run(checkers, &mut plan, styles)? {
            Ok(results) if results.iter().flatten().any(writes) => return Ok((plan, results)),
            Ok(results) if results.contains(&None) => miss("original unstable", "two runs give two results"),
            Ok(_) => miss("writes nothing", ""),
            Err(message) => miss("original fails", message),
        }));
    }
    Err(reason.expect("there is at least one attempt"))
}

fn run(checkers: &Checkers, plan: &mut Plan, styles: &[Style]) -> Result<Answer<Results>> {
    plan.seed(styles);
    checkers.execute(&plan.job)
}

fn writes(changes: &Changes) -> bool {
    changes.iter().any(Option::is_some)
}

/// Runs one workgroup of a compute shader whose buffers at set 0 hold `word(binding, index)`, and gives the words of
/// binding 0.
pub(crate) fn run_once(checkers: &Checkers, module: &[u8], word: impl Fn(u32, u32) -> u32) -> Verdict<Vec<u32>> {
    run_once_by(checkers, module, word, |job| checkers.execute(job)?.map_err(|it| miss("translation fails", it)))
}

/// As [`run_once`], where `execute` runs the module's job in some other way.
pub(crate) fn run_once_by(
    checkers: &Checkers,
    module: &[u8],
    word: impl Fn(u32, u32) -> u32,
    execute: impl FnOnce(&Job) -> Verdict<Results>,
) -> Verdict<Vec<u32>> {
    let binary = Binary::from_bytes(module).map_err(|error| miss("translation fails", error))?;
    let mut plan = Plan::new(checkers, &binary, Constants::Default)?;
    let output = plan.set_words(word).ok_or_else(|| miss("translation fails", "nothing is at binding 0"))?;
    let results = execute(&plan.job)?;
    let changes = results[0].as_ref().ok_or_else(|| miss("differs", "two runs give two results"))?;
    let bytes = changes[output].as_ref().unwrap_or(&plan.job.rounds[0][output]);
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}
