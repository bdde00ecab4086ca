//! Each random program computes the same after every route of the product.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, anyhow};
use spirula::text::{self, AssembleOptions};

use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::routes::{ROUTES, Route, SMALL_ROUTES};
use crate::conform::runner::{Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite};

pub(super) const SUITE: Suite =
    Suite { name: "programs", run, groups: &[Group::new("original/", 1), Group::new("", 1)] };

/// The item `original/...` passes if the program runs and writes something. Only then has it an item for each route.
fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let programs = context.programs;
    let routes: Vec<&Route> =
        ROUTES.iter().chain(SMALL_ROUTES).filter(|route| route.name != "spirv-opt" || programs.spirv_opt).collect();
    let mut seeds = programs.seeds();
    seeds.retain(|&seed| {
        context.wants(&original(seed)) || routes.iter().any(|route| context.wants(&route.item(&name(seed))))
    });
    let outcomes = context.check_each(&seeds, |&seed, items| check(context, seed, &routes, items))?;

    let missed = outcomes.iter().filter(|outcome| outcome.miss.is_some());
    let missed: BTreeSet<&str> = missed.filter_map(|outcome| outcome.item.rsplit('/').next()).collect();
    for seed in seeds.into_iter().filter(|&seed| programs.keep_programs || missed.contains(name(seed).as_str())) {
        context.keep(&name(seed), "spvasm", programs.assembly(seed))?;
    }
    Ok(outcomes)
}

pub(super) fn name(seed: u64) -> String {
    format!("seed-{seed:05}")
}

fn original(seed: u64) -> String {
    format!("original/{}", name(seed))
}

fn check(context: &Context<'_>, seed: u64, routes: &[&Route], items: &mut Items<'_>) -> Result<()> {
    let assembly = context.programs.assembly(seed);
    let module = match assemble(context, &assembly) {
        Ok(bytes) => Module { name: name(seed), bytes, valid: true },
        Err(error) => {
            context.keep(&name(seed), "spvasm", assembly)?;
            return Err(error.context(name(seed)));
        }
    };
    let reference = match Reference::new(context.checkers, &module.bytes, Data::AnyIntegers) {
        Ok(reference) => reference,
        Err(Fault::Broken(error)) => return Err(error.context(original(seed))),
        Err(fault) => return items.check(original(seed), || Err(fault)),
    };
    items.check(original(seed), || Ok(()))?;
    for route in routes {
        items.check(route.item(&module.name), || route.compare(context, &module, &reference))?;
    }
    Ok(())
}

/// An invalid program is the generator's fault, and no list may excuse it.
pub(super) fn assemble(context: &Context<'_>, assembly: &str) -> Result<Vec<u8>> {
    // Messages then name the ids that the kept assembly has.
    let options = AssembleOptions::default().with_numeric_ids();
    let words = text::assemble(assembly, &options).context("the program does not assemble")?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    context.checkers.validate(&bytes)?.map_err(|message| anyhow!("the program is invalid: {message}"))?;
    Ok(bytes)
}
