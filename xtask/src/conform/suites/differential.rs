//! Each vertex, fragment and compute module, plain and after `spirv-opt -O`, computes the same after every route.
//!
//! The item `original/...` passes if the module shows something to compare. Only then has it an item for each route.

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::routes::{ROUTES, Route};
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite};

pub(super) const SUITE: Suite = Suite {
    name: "differential",
    run: |context| run(context, |name| !is_left_to_kernels(name)),
    groups: &[
        Group::new("original/", 2100),
        Group::new("original/opt/", 1050),
        Group::new("spirv-opt/", 1050),
        Group::new("glsl/", 2050),
        Group::new("glsl/opt/", 1025),
        Group::new("spv/", 2100),
        Group::new("spv-vulkan1.3/", 2100),
        Group::new("O/", 2100),
        Group::new("Os/", 2100),
    ],
};

/// The rest of the matrix kernels.
pub(super) const KERNELS: Suite = Suite {
    name: "kernels",
    run: |context| run(context, is_left_to_kernels),
    groups: &[Group::new("original/", 1), Group::new("glsl/", 1)],
};

/// ggml's matrix kernels come from a few templates, and each takes lavapipe seconds. One in twelve is always run.
pub(super) fn is_left_to_kernels(name: &str) -> bool {
    // This one takes about as long as the time limit, so its outcome would depend on the machine.
    name == "ggml/matmul_id_f32_f16_f16acc.spv"
        || ["ggml/matmul", "ggml/mul_mat"].iter().any(|family| name.contains(family))
            && !xxh3_64(name.as_bytes()).is_multiple_of(12)
}

/// A module that `spirv-opt` made is not optimized again.
fn routes(name: &str) -> impl Iterator<Item = &'static Route> {
    ROUTES.iter().filter(move |route| route.name != "spirv-opt" || !name.starts_with("opt/"))
}

fn run(context: &Context<'_>, belongs: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let wanted = |name: &str| {
        belongs(name) && (context.wants(&original(name)) || routes(name).any(|route| context.wants(&route.item(name))))
    };
    let mut modules = context.corpus.modules(context.checkers, wanted)?;
    modules.extend(context.corpus.optimized_modules(context.checkers, wanted)?);
    modules.retain(runner::takes);
    context.check_each(&modules, |module, items| check(context, module, items))
}

fn original(name: &str) -> String {
    format!("original/{name}")
}

fn check(context: &Context<'_>, module: &Module, items: &mut Items<'_>) -> Result<()> {
    let item = original(&module.name);
    let reference = match Reference::new(context.checkers, &module.bytes, Data::Tame) {
        Ok(reference) => reference,
        Err(Fault::Broken(error)) => return Err(error.context(item)),
        Err(fault) => return items.check(item, || Err(fault)),
    };
    items.check(item, || Ok(()))?;
    for route in routes(&module.name) {
        items.check(route.item(&module.name), || route.compare(context, module, &reference))?;
    }
    Ok(())
}
