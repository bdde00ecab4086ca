//! The ground that the other suites stand on: the installed `spirv-val` agrees with the corpus's verdicts, and each
//! valid module has a valid form after `spirv-opt -O`.

use anyhow::Result;

use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "corpus",
    run,
    groups: &[Group::new("", 3198), Group::new("opt/", 1564), Group::new("opt/samples/", 867)],
};

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut outcomes = context.check_modules(&context.modules()?, |module| check_verdict(context, module))?;
    outcomes.extend(context.check_modules(&[context.corpus.libclc()?], |module| {
        let output = context.checkers.run(Tool::Val, &[], &module.bytes)?;
        output.into_result().map(drop).map_err(|message| miss("invalid", message))
    })?);

    let optimized = context.optimized_modules()?;
    let name = |module: &Module| format!("opt/{}", module.name);
    let mut originals = context.corpus.modules(context.checkers, |name| context.wants(&format!("opt/{name}")))?;
    originals.retain(|module| module.valid);
    outcomes.extend(context.check(&originals, name, |module| {
        let name = name(module);
        if optimized.iter().any(|optimized| optimized.name == name) {
            return Ok(());
        }
        Err(miss("spirv-opt fails", context.checkers.optimize(&module.bytes)?.err().unwrap_or_default()))
    })?);
    Ok(outcomes)
}

fn check_verdict(context: &Context<'_>, module: &Module) -> Verdict {
    let fault = match (context.checkers.validate(&module.bytes)?, module.valid) {
        (Err(message), true) => miss("invalid", message),
        (Ok(()), false) => miss("valid", "the index calls it invalid"),
        _ => return Ok(()),
    };
    context.keep(&module.name, "spv", &module.bytes)?;
    Err(fault)
}
