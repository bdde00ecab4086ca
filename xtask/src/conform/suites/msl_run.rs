//! Kernels compute on the CPU, by way of our MSL and clang++, what their originals do on lavapipe.

use anyhow::{Context as _, Result};
use spirula::msl::MslOptions;
use spirula::{Options, Target};

use super::{cases, hlsl, msl, programs};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::metal::{Clang, Launch, Run, Unit};
use crate::conform::routes;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::job::{Job, Results, Stage, Work};

const SAMPLED_PROGRAMS: u64 = 100;
/// How many modules share a process of clang.
const BATCH: usize = 25;

pub(super) const SAMPLE: Suite = Suite {
    name: "msl-run",
    run: |context| {
        let (clang, seeds) = (&Clang::new(context.checkers)?, (0..SAMPLED_PROGRAMS).collect::<Vec<_>>());
        let is_chosen = |name: &str| hlsl::is_sampled(name) && !name.starts_with("ggml/");
        let parts =
            [run_cases(context, clang)?, run_corpus(context, clang, is_chosen)?, run_programs(context, clang, &seeds)?];
        Ok(parts.into_iter().flatten().collect())
    },
    groups: &[
        Group::new("words/", 10),
        Group::new("cases/", 14),
        Group::new("corpus/", 10),
        Group::new("programs/", 85),
    ],
};

pub(super) const CORPUS: Suite = Suite {
    name: "msl-run-all",
    run: |context| {
        run_corpus(context, &Clang::new(context.checkers)?, |name| !super::differential::is_left_to_kernels(name))
    },
    groups: &[Group::new("corpus/", 140)],
};

pub(super) const PROGRAMS: Suite = Suite {
    name: "msl-programs",
    run: |context| run_programs(context, &Clang::new(context.checkers)?, &context.programs.seeds()),
    groups: &[Group::new("programs/", 1)],
};

struct Subject {
    item: String,
    module: Module,
    options: MslOptions,
    /// How binding 0 has to start after one workgroup, where that is stated.
    words: Option<Vec<i32>>,
}

impl Subject {
    fn new(group: &str, module: Module) -> Self {
        Self { item: format!("{group}/{}", module.name), module, options: MslOptions::default(), words: None }
    }
}

fn run_cases(context: &Context<'_>, clang: &Clang<'_>) -> Result<Vec<Outcome>> {
    context.check_each(&["cases", "msl", "hlsl"], |folder, items| {
        let mut subjects = Vec::new();
        for path in cases::files(folder)? {
            let cases::Case { module, words } = cases::load(context, &path)?;
            subjects.extend(words.is_some().then(|| Subject { words, ..Subject::new("words", module.clone()) }));
            subjects.push(Subject { options: msl::other_options(), ..Subject::new("cases/options", module.clone()) });
            subjects.push(Subject::new("cases", module));
        }
        check(context, clang, &subjects, Data::Tame, items)
    })
}

fn run_corpus(context: &Context<'_>, clang: &Clang<'_>, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let modules =
        context.corpus.modules(context.checkers, |name| is_chosen(name) && context.wants(&format!("corpus/{name}")))?;
    let subjects: Vec<_> =
        modules.into_iter().filter(|it| it.valid && is_kernel(it)).map(|it| Subject::new("corpus", it)).collect();
    context.check_each(&subjects.chunks(BATCH).collect::<Vec<_>>(), |subjects, items| {
        check(context, clang, subjects, Data::Tame, items)
    })
}

/// Every other one has argument buffers.
fn run_programs(context: &Context<'_>, clang: &Clang<'_>, seeds: &[u64]) -> Result<Vec<Outcome>> {
    context.check_each(&seeds.chunks(BATCH).collect::<Vec<_>>(), |seeds, items| {
        let mut subjects = Vec::new();
        for &seed in seeds.iter().filter(|&&seed| context.wants(&format!("programs/{}", programs::name(seed)))) {
            let bytes = programs::assemble(context, &context.programs.assembly(seed))?;
            let options = if seed % 2 == 0 { MslOptions::default() } else { msl::other_options() };
            subjects.push(Subject {
                options,
                ..Subject::new("programs", Module { name: programs::name(seed), bytes, valid: true })
            });
        }
        check(context, clang, &subjects, Data::AnyIntegers, items)
    })
}

fn is_kernel(module: &Module) -> bool {
    matches!(runner::entry_point(&module.bytes), Some((Stage::Compute, _)))
}

/// A module that shows nothing on lavapipe, or needs more than buffers, has no item.
fn check(
    context: &Context<'_>,
    clang: &Clang<'_>,
    subjects: &[Subject],
    data: Data,
    items: &mut Items<'_>,
) -> Result<()> {
    let mut pending = Vec::new();
    for subject in subjects.iter().filter(|it| context.wants(&it.item) && is_kernel(&it.module)) {
        let reference = match Reference::new(context.checkers, &subject.module.bytes, data) {
            Ok(reference) if reference.jobs().all(Launch::suits) => reference,
            Err(Fault::Broken(error)) => return Err(error.context(subject.item.clone())),
            _ => continue,
        };
        let launches: Verdict<Vec<_>> = match &subject.words {
            Some(_) => reference.jobs().take(1).map(|job| launch(subject, &counting(job))).collect(),
            None => reference.jobs().map(|job| launch(subject, job)).collect(),
        };
        pending.push((subject, reference, launches));
    }
    let all: Vec<_> = pending.iter().flat_map(|it| it.2.iter().flatten()).map(|it| &it.1).collect();
    let mut answers = clang.run(&all)?.into_iter();
    for (subject, reference, launches) in pending {
        let answers: Vec<_> = answers.by_ref().take(launches.as_ref().map_or(0, Vec::len)).collect();
        let results = |index: usize| {
            answers[index]
                .clone()
                .map_err(msl::rejection)?
                .map_err(|it| miss("translation fails", it))
                .map(|it| it.results)
        };
        items.check(subject.item.clone(), || {
            let launches = launches?;
            let verdict = match (&subject.words, reference.jobs().next()) {
                (Some(words), Some(job)) => results(0).and_then(|results| check_words(job, &results, words)),
                _ => reference
                    .compare_results(|job| results(reference.jobs().take_while(|it| !std::ptr::eq(*it, job)).count())),
            };
            if verdict.is_err() {
                context.keep(&subject.item, "original.spv", &subject.module.bytes)?;
                context.keep(&subject.item, "metal", &launches[0].0)?;
            }
            verdict.map_err(|fault| explained(fault, answers.iter().flatten().flatten()))
        })?;
    }
    Ok(())
}

/// Adds to a difference what the host noted in its round.
fn explained<'a>(fault: Fault, mut runs: impl DoubleEndedIterator<Item = &'a Run>) -> Fault {
    let Fault::Miss(found) = &fault else { return fault };
    let run = if found.detail.contains("constants changed") { runs.next_back() } else { runs.next() };
    let round = found.detail.split_once("(round ").and_then(|it| it.1.get(..1)?.parse::<usize>().ok());
    match run.zip(round).and_then(|(run, round)| run.notes.get(round)).filter(|it| !it.is_empty()) {
        Some(notes) => {
            miss(&found.kind, format_args!("{}; {}", found.detail, Vec::from_iter(notes.iter().cloned()).join("; ")))
        }
        None => fault,
    }
}

/// The text, and its launch. The constants that the map does not list are given when converting.
fn launch(subject: &Subject, job: &Job) -> Verdict<(String, Launch)> {
    let Subject { module, options, .. } = subject;
    let options = Options::new(Target::Msl).msl(options.clone());
    let mut output = msl::translate(module, options.clone())?;
    // The assertions take each length at its default.
    let mut unit = msl::unit(&output, module)?;
    let is_fixed = |it: &&(u32, u32)| output.bindings().constants.iter().all(|constant| constant.id != it.0);
    let fixed: Vec<_> = job.shaders[0].specialization.iter().filter(is_fixed).copied().collect();
    if !fixed.is_empty() {
        output = msl::translate(module, routes::specialized(options, module, &fixed)?)?;
        unit = Unit::new(output.text().unwrap_or_default()).map_err(msl::rejection)?;
    }
    let text = output.text().unwrap_or_default();
    Ok((text.to_owned(), Launch::new(unit, text, output.bindings(), job).map_err(|it| miss("translation fails", it))?))
}

/// One workgroup, in which word `i` of binding 0 starts as the integer `i`, and that of any other as the float.
fn counting(job: &Job) -> Job {
    let mut round = job.rounds[0].clone();
    for (binding, &resource) in
        job.bindings.iter().flat_map(|it| it.resources.iter().map(|resource| (it.binding, resource)))
    {
        for (index, word) in (0u32..).zip(round[resource].as_chunks_mut().0) {
            *word = if binding == 0 { index } else { (index as f32).to_bits() }.to_le_bytes();
        }
    }
    Job { rounds: vec![round], work: Work::Dispatch { groups: [1; 3] }, ..job.clone() }
}

fn check_words(job: &Job, results: &Results, expected: &[i32]) -> Verdict {
    let binding = job.bindings.iter().find(|it| (it.set, it.binding) == (0, 0)).context("nothing is at binding 0")?;
    let bytes = results[0].as_ref().and_then(|it| it[binding.resources[0]].as_ref()).map_or(&[][..], |it| &it[..]);
    let words: Vec<_> = bytes.as_chunks().0.iter().take(expected.len()).map(|&it| i32::from_le_bytes(it)).collect();
    if words == expected { Ok(()) } else { Err(miss("differs", format_args!("{words:?} for {expected:?}"))) }
}
