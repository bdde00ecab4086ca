//! Tint and naga both accept our WGSL for each valid vertex, fragment and compute module, or we refuse it by name.

use anyhow::Result;
use spirula::{Options, Output, Target};

use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::naga::Request;
use crate::conform::{routes, runner};

pub(super) const SUITE: Suite = Suite {
    name: "wgsl",
    run: |context| check_all(context, context.modules()?, ours),
    groups: &[Group::new("", 1000), Group::new("samples/", 660)],
};

pub(super) const OPTIMIZED: Suite = Suite {
    name: "wgsl-opt",
    run: |context| check_all(context, context.optimized_modules()?, ours),
    groups: &[Group::new("", 1000), Group::new("opt/samples/", 660)],
};

/// The same test of naga's own translation, for comparison. It uses none of Spirula.
pub(super) const PEER: Suite = Suite {
    name: "wgsl-naga",
    run: |context| check_all(context, context.modules()?, theirs),
    groups: &[Group::new("", 1), Group::new("samples/", 1)],
};

fn check_all(
    context: &Context<'_>,
    mut modules: Vec<Module>,
    check: fn(&Context<'_>, &Module) -> Verdict,
) -> Result<Vec<Outcome>> {
    modules.retain(runner::takes);
    context.check_modules(&modules, |module| check(context, module))
}

fn ours(context: &Context<'_>, module: &Module) -> Verdict {
    let output = translate(context, module, Options::new(Target::Wgsl), &module.name)?;
    let text = output.text().unwrap_or_default();
    let check = |text: String| context.checkers.naga(&Request::Check(text));
    if check(text.to_owned())?.is_ok() {
        return Ok(());
    }
    let Err(message) = check(text.replace("enable subgroups;\n", ""))? else {
        return Err(miss("naga takes it only without `enable subgroups`", ""));
    };
    context.keep(&module.name, "wgsl", text)?;
    Err(miss("naga rejects", message))
}

/// Our WGSL, which Tint accepts. Text that it rejects is kept as `item`.
pub(super) fn translate(context: &Context<'_>, module: &Module, options: Options, item: &str) -> Verdict<Output> {
    let (_, output) = routes::convert(module, options)?;
    if let Err(message) = context.checkers.tint(output.text().unwrap_or_default())? {
        context.keep(item, "wgsl", output.bytes())?;
        return Err(miss("Tint rejects", message));
    }
    Ok(output)
}

fn theirs(context: &Context<'_>, module: &Module) -> Verdict {
    let text = context.checkers.naga(&Request::Translate(module.bytes.clone().into()))?;
    let text = String::from_utf8_lossy(&text.map_err(|_| miss("refused", ""))?).into_owned();
    context.checkers.tint(&text)?.map_err(|_| miss("Tint rejects", ""))?;
    context.checkers.naga(&Request::Check(text))?.map(drop).map_err(|_| miss("naga rejects", ""))
}
