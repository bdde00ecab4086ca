//! The assembler writes the same words as `spirv-as`, the generator word aside.

use std::fs;

use anyhow::{Context as _, Result};
use spirula::text::{AssembleOptions, assemble_bytes, target_env_version};

use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::library::{self, FRIENDLY_NAMES, INDENT};
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "as",
    run,
    groups: &[
        Group::new("source/", 437),
        Group::new("printed/", 1633),
        Group::new("preserved/", 1633),
        Group::new("environment/", 26),
        Group::new("case/", 29_984),
    ],
};

/// The bit of `spv_text_to_binary_options_t`.
const PRESERVE_NUMERIC_IDS: u32 = 1 << 1;
const GENERATOR_WORD: usize = 2;

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let library = context.checkers.library("spv1.6")?;

    // The files that are assembly go to the program, which alone reads their `; Version:` comments.
    let sources: Vec<_> =
        context.corpus.entries.iter().filter_map(|e| Some((&e.name, e.assemble_env.as_ref()?))).collect();
    let check_source = |&(name, environment): &(&String, &String)| {
        let text = fs::read(context.corpus.folder.join(name)).context("cannot read it")?;
        by_program(context, &text, Some(environment), false)?;
        by_program(context, &text, None, true)
    };
    let mut outcomes = context.check(&sources, |source| format!("source/{}", source.0), check_source)?;

    let mut modules = context.corpus.modules(context.checkers, |_| true)?;
    modules.push(context.corpus.libclc()?);
    let printed: Vec<_> = (modules.iter())
        .filter_map(|module| {
            Some((&module.name, library.disassemble(&words_of(&module.bytes), INDENT | FRIENDLY_NAMES)?.to_vec()))
        })
        .collect();
    for (label, preserve) in [("printed", false), ("preserved", true)] {
        let check = |(_, text): &(_, Vec<u8>)| by_library(context, text, "spv1.6", preserve);
        outcomes.extend(context.check(&printed, |(name, _)| format!("{label}/{name}"), check)?);
    }

    let check = |name: &&str| by_program(context, b"; Version: 1.1\nOpNop", Some(name), false);
    outcomes.extend(context.check(&library::environments(), |name| format!("environment/{name}"), check)?);

    let cases: Vec<_> = (1..).zip(context.corpus.validation_cases()?).collect();
    outcomes.extend(context.check(
        &cases,
        |(line, case)| format!("case/{line}/{}", case.test),
        |(_, case)| by_library(context, case.text.as_bytes(), &case.as_env, false),
    )?);
    Ok(outcomes)
}

fn by_program(context: &Context<'_>, text: &[u8], environment: Option<&str>, preserve: bool) -> Verdict {
    let flags = environment.into_iter().flat_map(|name| ["--target-env", name]);
    let flags: Vec<_> = flags.chain(preserve.then_some("--preserve-numeric-ids")).collect();
    let theirs = context.checkers.run(Tool::As, &flags, text)?.into_result().ok();
    compare(text, environment, preserve, theirs.map(|bytes| words_of(&bytes)).as_deref())
}

fn by_library(context: &Context<'_>, text: &[u8], environment: &str, preserve: bool) -> Verdict {
    let library = context.checkers.library(environment)?;
    let theirs = library.assemble(text, if preserve { PRESERVE_NUMERIC_IDS } else { 0 });
    compare(text, Some(environment), preserve, theirs.as_deref())
}

fn compare(text: &[u8], environment: Option<&str>, preserve: bool, theirs: Option<&[u32]>) -> Verdict {
    let mut options = AssembleOptions::default();
    options.version = environment.and_then(target_env_version);
    options.preserve_numeric_ids = preserve;
    let (ours, theirs) = match (assemble_bytes(text, &options), theirs) {
        (Ok(ours), Some(theirs)) => (ours, theirs),
        // A few files use an opcode that is newer than their `; Version:` comment.
        (Err(_), None) if environment.is_none() => return Ok(()),
        (Err(error), _) => return Err(miss("refused", error)),
        (Ok(_), None) => return Err(miss("accepted", "spirv-as refuses it")),
    };
    match (0..ours.len().max(theirs.len())).find(|&at| at != GENERATOR_WORD && ours.get(at) != theirs.get(at)) {
        Some(at) => Err(miss("differs", format_args!("at word {at}"))),
        None => Ok(()),
    }
}

pub(super) fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
