//! The validator gives the verdicts of `spirv-val`.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use clap::Parser;
use fastrand::Rng;
use spirula::grammar::TargetEnv;
use spirula::text::{AssembleOptions, assemble, target_env_version};
use spirula::validate::{self, Errors, Options};

use super::assemble::words_of;
use super::words::bytes_of;
use crate::conform::cases::Case;
use crate::conform::changes::change;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "val",
    run,
    groups: &[
        Group::new("valid/", 1566),
        Group::new("invalid/", 68),
        Group::new("opt/", 1564),
        Group::new("test/", 4284),
        Group::new("vuid/", 369),
    ],
};

pub(super) const CHANGES: Suite = Suite {
    name: "val-changes",
    run: run_changes,
    groups: &[Group::new("", 19_960), Group::new("valid/", 0), Group::new("invalid/", 0)],
};

/// The command line's own flags, so that the cases test those too.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    rules: spirula::cli::rules::Rules,
}

fn options(env: &str, flags: impl IntoIterator<Item: Into<std::ffi::OsString> + Clone>) -> Result<Options> {
    let env = TargetEnv::from_name(env).with_context(|| format!("no environment is called {env}"))?;
    Ok(Flags::try_parse_from(flags)?.rules.options(Some(env)))
}

fn corpus_options() -> Result<Options> {
    options("vulkan1.3", ["--scalar-block-layout"])
}

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let (vulkan, universal) = (corpus_options()?, Options::default());
    let mut modules = context.corpus.modules(context.checkers, |_| true)?;
    modules.push(context.corpus.libclc()?);
    let check = |module: &Module| {
        let options = if module.name == "libclc" { &universal } else { &vulkan };
        compare(&validate::module(&module.bytes, options), module.valid)
    };
    let name = |module: &Module| format!("{}/{}", verdict_name(module.valid), module.name);
    let mut outcomes = context.check(&modules, name, check)?;
    outcomes.extend(context.check_modules(&context.optimized_modules()?, check)?);

    let mut tests = BTreeMap::<_, Vec<_>>::new();
    for case in context.corpus.validation_cases()? {
        tests.entry(format!("{}/{}", case.area, case.test)).or_default().push(case);
    }
    outcomes.extend(context.check_each(&Vec::from_iter(tests), |(name, cases), items| {
        items.check(format!("test/{name}"), || cases.iter().try_for_each(|case| compare(&judge(case)?, case.valid)))?;
        match cases.iter().any(|case| case.vuid.is_some()) {
            true => items.check(format!("vuid/{name}"), || cases.iter().try_for_each(check_vuid)),
            false => Ok(()),
        }
    })?);
    Ok(outcomes)
}

fn judge(case: &Case) -> Result<Result<(), Errors>> {
    let mut assembly = AssembleOptions::default();
    assembly.version = target_env_version(&case.as_env);
    let options = match case.flags.is_empty() {
        true => Options::new(TargetEnv::from_name(&case.env).context("no such environment")?),
        false => options(&case.env, &case.flags)?,
    };
    Ok(validate::module(&bytes_of(&assemble(&case.text, &assembly)?), &options))
}

fn check_vuid(case: &Case) -> Verdict {
    let Some(vuid) = &case.vuid else { return Ok(()) };
    let errors = judge(case)?.err().into_iter().flatten();
    let ours: Vec<_> = errors.filter_map(|error| error.vuid().map(str::to_owned)).collect();
    if ours.contains(vuid) { Ok(()) } else { Err(miss("other id", format_args!("{vuid} is not among {ours:?}"))) }
}

fn compare(ours: &Result<(), Errors>, is_valid: bool) -> Verdict {
    match (ours, is_valid) {
        (Err(errors), true) => Err(miss("refused", errors)),
        (Ok(()), false) => Err(miss("accepted", "spirv-val refuses it")),
        _ => Ok(()),
    }
}

fn run_changes(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let options = corpus_options()?;
    let mut modules = context.corpus.modules(context.checkers, |_| true)?;
    modules.retain(|module| module.valid);
    let _stays_loaded = context.checkers.library("vulkan1.3")?;
    context.check_each(&context.changes.seeds(), |&seed, items| {
        let mut rng = Rng::with_seed(seed);
        let module = rng.choice(&modules).context("the corpus has no valid module")?;
        let (kind, words) = change(&words_of(&module.bytes), &mut rng).context("the module cannot be changed")?;
        let (bytes, is_valid) = (bytes_of(&words), context.checkers.library("vulkan1.3")?.is_valid(&words));
        let item = format!("{}/{seed}-{kind}", verdict_name(is_valid));
        items.check(item.clone(), || {
            let verdict = compare(&validate::module(&bytes, &options), is_valid);
            if verdict.is_err() {
                context.keep(&item, "spv", &bytes)?;
            }
            verdict
        })
    })
}

fn verdict_name(is_valid: bool) -> &'static str {
    if is_valid { "valid" } else { "invalid" }
}
