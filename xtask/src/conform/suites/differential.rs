//! Each vertex, fragment and compute module of the corpus computes the same after every route.

use anyhow::Result;

use crate::conform::context::Context;
use crate::conform::routes::ROUTES;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite};

pub(super) const SUITE: Suite =
    Suite { name: "differential", run, groups: &[Group::new("original/", 800), Group::new("spirv-opt/", 800)] };

/// The item `original/...` passes if the module shows something to compare. Only then has it an item for each route.
fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let wanted = |name: &str| {
        context.wants(&format!("original/{name}")) || ROUTES.iter().any(|route| context.wants(&route.item(name)))
    };
    let mut modules = context.corpus.modules(context.checkers, wanted)?;
    modules.retain(|module| module.valid && runner::stage_of(&module.bytes).is_some());
    context.check_each(&modules, |module, items| {
        let reference = Reference::new(context.checkers, &module.bytes, Data::Tame);
        let item = format!("original/{}", module.name);
        let reference = match reference {
            Ok(reference) => reference,
            Err(Fault::Broken(error)) => return Err(error.context(item)),
            Err(fault) => return items.check(item, || Err(fault)),
        };
        items.check(item, || Ok(()))?;
        ROUTES
            .iter()
            .try_for_each(|route| items.check(route.item(&module.name), || route.compare(context, module, &reference)))
    })
}
