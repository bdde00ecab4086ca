//! The computed requirements are enough: with them in place of its own declarations, a module is still valid.

use anyhow::Result;
use spirula::binary::{Binary, Error, Requirements, Writer};
use spirula::grammar::Code;

use super::words::bytes_of;
use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite { name: "requirements", run, groups: &[Group::new("", 1566)] };

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut modules = context.modules()?;
    modules.retain(|module| module.valid);
    modules.push(context.corpus.libclc()?);
    context.check_modules(&modules, |module| check(context, module))
}

fn check(context: &Context<'_>, module: &Module) -> Verdict {
    for (kind, words) in rewritten(&module.bytes).map_err(|error| miss("refused", error))? {
        let bytes = bytes_of(&words);
        let verdict = match module.name.as_str() {
            "libclc" => context.checkers.run(Tool::Val, &[], &bytes)?.into_result().map(drop),
            _ => context.checkers.validate(&bytes)?,
        };
        if let Err(message) = verdict {
            context.keep(&module.name, "spv", &bytes)?;
            return Err(miss(kind, message));
        }
    }
    Ok(())
}

/// The module under each way of asking, with the name of the miss if that is invalid.
fn rewritten(bytes: &[u8]) -> Result<[(&'static str, Vec<u32>); 3], Error> {
    let binary = Binary::from_bytes(bytes)?;
    let version = binary.header().version;
    let mut bare = Writer::new(binary.header());
    binary
        .instructions()
        .filter(|it| !matches!(it.code(), Code::Capability | Code::Extension))
        .for_each(|it| bare.copy(it));
    let bare = bare.finish();
    Ok([
        ("invalid at its own version", Requirements::for_version(&binary, version)?.apply(&binary)),
        ("invalid at the lowest version", Requirements::of(&binary)?.apply(&binary)),
        (
            "invalid if it declares nothing",
            Requirements::for_version(&Binary::from_words(&bare)?, version)?.apply(&binary),
        ),
    ])
}
