//! The ways from a module, through the product, to a module that must compute the same.

use super::context::Context;
use super::corpus::Module;
use super::runner::Reference;
use super::suite::{Verdict, miss};

pub(crate) struct Route {
    /// The first part of its items' names.
    pub(crate) name: &'static str,
    pub(crate) translate: fn(&Context<'_>, &Module) -> Verdict<Translation>,
}

pub(crate) const ROUTES: &[Route] = &[Route { name: "spirv-opt", translate: through_spirv_opt }];

pub(crate) struct Translation {
    pub(crate) module: Vec<u8>,
    /// The text that it was compiled from, after that text's file extension.
    pub(crate) source: Option<(&'static str, String)>,
}

impl Route {
    /// The name of the item that takes `module` along this route.
    pub(crate) fn item(&self, module: &str) -> String {
        format!("{}/{module}", self.name)
    }

    /// Translates `module` and judges the result, which is kept if it misses.
    pub(crate) fn check(&self, context: &Context<'_>, module: &Module, judge: impl Fn(&[u8]) -> Verdict) -> Verdict {
        let translation = (self.translate)(context, module)?;
        let verdict = judge(&translation.module);
        if verdict.is_err() {
            let item = self.item(&module.name);
            context.keep(&item, "original.spv", &module.bytes)?;
            context.keep(&item, "translation.spv", &translation.module)?;
            if let Some((extension, text)) = &translation.source {
                context.keep(&item, extension, text)?;
            }
        }
        verdict
    }

    /// Checks that the translation of `module` computes what `reference` shows.
    pub(crate) fn compare(&self, context: &Context<'_>, module: &Module, reference: &Reference<'_>) -> Verdict {
        self.check(context, module, |translation| reference.compare(translation))
    }
}

fn through_spirv_opt(context: &Context<'_>, module: &Module) -> Verdict<Translation> {
    let module = context.checkers.optimize(&module.bytes)?.map_err(|message| miss("refused", message))?;
    Ok(Translation { module, source: None })
}
