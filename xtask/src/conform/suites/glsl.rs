//! glslang compiles our GLSL for each vertex, fragment and compute module, plain and after `spirv-opt -O`.

use anyhow::Result;

use crate::conform::context::Context;
use crate::conform::suite::{Group, Outcome, Suite};
use crate::conform::{routes, runner};

pub(super) const SUITE: Suite = Suite {
    name: "glsl",
    run,
    groups: &[
        Group::new("samples/", 738),
        Group::new("ggml/", 158),
        Group::new("edge/", 312),
        Group::new("reflect/", 84),
        Group::new("opt/samples/", 738),
        Group::new("opt/ggml/", 158),
        Group::new("opt/edge/", 312),
        Group::new("opt/reflect/", 84),
    ],
};

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut modules = context.modules()?;
    modules.extend(context.optimized_modules()?);
    modules.retain(|module| module.valid && runner::entry_point(&module.bytes).is_some());
    context.check_modules(&modules, |module| routes::compile_our_glsl(context, module, &module.name).map(drop))
}
