//! glslang compiles our GLSL for each valid module, plain and after `spirv-opt -O`, and what it makes is valid.
//!
//! The shaders in `xtask/conform/extensions` add what the corpus lacks.

use anyhow::Result;

use super::cases;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::routes;
use crate::conform::suite::{Group, Outcome, Suite, miss};

pub(super) const SUITE: Suite = Suite {
    name: "glsl",
    run,
    groups: &[
        Group::new("samples/", 867),
        Group::new("ggml/", 207),
        Group::new("edge/", 365),
        Group::new("reflect/", 102),
        Group::new("extensions/", 4),
        Group::new("opt/samples/", 867),
        Group::new("opt/ggml/", 207),
        Group::new("opt/edge/", 365),
        Group::new("opt/reflect/", 102),
    ],
};

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut modules = context.modules()?;
    modules.extend(context.optimized_modules()?);
    for path in cases::files("extensions")? {
        let module = cases::load(context, &path)?.module;
        modules.push(Module { name: format!("extensions/{}", module.name), ..module });
    }
    modules.retain(|module| module.valid);
    context.check_modules(&modules, |module| {
        let translation = routes::compile_our_glsl(context, module, &module.name)?;
        let verdict = context.checkers.validate(&translation.module)?;
        if let (Err(_), Some((extension, text))) = (&verdict, &translation.source) {
            context.keep(&module.name, extension, text)?;
        }
        verdict.map_err(|message| miss("compiles to an invalid module", message))
    })
}
