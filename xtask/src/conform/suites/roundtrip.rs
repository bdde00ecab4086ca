//! Each valid module lifts, verifies and lowers to a valid module, and a second round trip changes nothing.

use anyhow::Result;
use spirula::binary::Binary;
use spirula::grammar::TargetEnv;
use spirula_ir::{LiftOptions, LowerOptions};

use super::words::bytes_of;
use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "roundtrip",
    run,
    groups: &[
        Group::new("own/", 1565),
        Group::new("opt/", 1564),
        Group::new("vulkan1.0/", 1418),
        Group::new("vulkan1.3/", 1565),
    ],
};

/// `own/` and `opt/` keep each module's version. The oldest and the newest version take every conversion between them.
fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut outcomes = context.check_modules(&context.optimized_modules()?, |module| check(context, module, None))?;
    for prefix in ["own", "vulkan1.0", "vulkan1.3"] {
        let item = |name: &str| format!("{prefix}/{name}");
        let mut modules = context.corpus.modules(context.checkers, |name| context.wants(&item(name)))?;
        modules.retain(|module| module.valid);
        modules.iter_mut().for_each(|module| module.name = item(&module.name));
        outcomes.extend(context.check_modules(&modules, |it| check(context, it, TargetEnv::from_name(prefix)))?);
    }
    Ok(outcomes)
}

fn check(context: &Context<'_>, module: &Module, env: Option<TargetEnv>) -> Verdict {
    let first = round_trip(&module.bytes, env)?;
    let flags = ["--target-env", env.map_or("vulkan1.3", TargetEnv::name), "--scalar-block-layout"];
    let fault = match context.checkers.run(Tool::Val, &flags, &first)?.into_result() {
        Err(message) => miss("invalid", message),
        Ok(_) if round_trip(&first, env)? != first => miss("unstable", "a second round trip changes it"),
        Ok(_) => return Ok(()),
    };
    context.keep(&module.name, "spv", &first)?;
    Err(fault)
}

/// Lifts, verifies and lowers.
pub(crate) fn round_trip(bytes: &[u8], env: Option<TargetEnv>) -> Verdict<Vec<u8>> {
    let binary = Binary::from_bytes(bytes).map_err(|error| miss("unreadable", error))?;
    let module = spirula_ir::lift(&binary, &LiftOptions::default()).map_err(|error| miss("not lifted", error))?;
    if let Some(error) = spirula_ir::verify(&module).first() {
        return Err(miss("not verified", error));
    }
    let mut options = LowerOptions::default();
    options.target_env = env;
    spirula_ir::lower(&module, &options).map(|words| bytes_of(&words)).map_err(|error| miss("refused", error))
}
