//! A shader with two libraries from the IR's builder, and a kernel with libclc.

#[path = "../../../../../crates/spirula/examples/link_libraries/modules.rs"]
mod modules;

use anyhow::Result;
use spirula::binary::Binary;
use spirula::grammar::{Capability, Code};
use spirula::link::Options;
use spirula::{Error, Target};

use super::{function_names, linked, partial, valid, valid_with};
use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::runner;
use crate::conform::suite::{Outcome, Verdict, miss};

const KERNEL: &[u8] = include_bytes!("kernel.spvasm");

type Check = fn(&Context<'_>, &str) -> Verdict;

const CHECKS: &[(&str, Check)] = &[
    ("libraries/inputs", inputs_are_valid),
    ("libraries/at-once", |context, item| {
        let [shader, geometry, arithmetic] = built()?;
        check_shader(context, item, &linked(&[&shader, &geometry, &arithmetic], &bound())?)
    }),
    ("libraries/reversed", |context, item| {
        let [shader, geometry, arithmetic] = built()?;
        check_shader(context, item, &linked(&[&arithmetic, &geometry, &shader], &bound())?)
    }),
    ("libraries/in-stages", |context, item| {
        let [shader, geometry, arithmetic] = built()?;
        let both = linked(&[&geometry, &arithmetic], &partial())?;
        valid_with(context, item, &both, &[])?;
        check_shader(context, item, &linked(&[&shader, &both], &bound())?)
    }),
    ("libclc/kernel", kernel),
    ("libclc/whole", whole_library),
];

pub(super) fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    context.check(CHECKS, |check| check.0.to_owned(), |(item, check)| check(context, item))
}

fn bound() -> Options {
    Options::default().bind("measure", "norm")
}

fn built() -> Verdict<[Vec<u8>; 3]> {
    let spirv = |module: Result<spirula::ir::Module, Error>| {
        let output = module.and_then(|module| module.translate(&spirula::Options::new(Target::Spirv)));
        output.map(spirula::Output::into_bytes).map_err(|error| miss("refused", error))
    };
    Ok([spirv(modules::shader())?, spirv(modules::geometry())?, spirv(modules::arithmetic())?])
}

fn inputs_are_valid(context: &Context<'_>, item: &str) -> Verdict {
    built()?.iter().try_for_each(|module| valid_with(context, item, module, &[]))
}

fn check_shader(context: &Context<'_>, item: &str, module: &[u8]) -> Verdict {
    valid(context, item, module)?;
    let names = function_names(module)?;
    if names != ["main", "norm", "own_word", "square"] {
        return Err(miss("unpruned", format_args!("{names:?}")));
    }
    let binary = Binary::from_bytes(module).map_err(anyhow::Error::from)?;
    let declared = binary.instructions().filter(|it| it.code() == Code::Capability).map(|it| Capability(it.words()[1]));
    let declared: Vec<_> = declared.collect();
    if declared != [Capability::Shader] {
        return Err(miss("unpruned", format_args!("{declared:?}")));
    }
    // Two calls, and the sum of the squares of the word and of 3. The fifth word belongs to no invocation.
    let words = runner::run_once(context.checkers, module, |_, index| 4 + index)?;
    match words[..5] {
        [2025, 2034, 2045, 2058, 8] => Ok(()),
        _ => Err(miss("differs", format_args!("{:?}", &words[..5]))),
    }
}

fn kernel(context: &Context<'_>, item: &str) -> Verdict {
    let kernel = context.checkers.run(Tool::As, &["--target-env", "spv1.0"], KERNEL)?;
    let kernel = kernel.into_result().map_err(anyhow::Error::msg)?;
    let libclc = context.corpus.libclc()?.bytes;
    for inputs in [[&kernel[..], &libclc], [&libclc, &kernel]] {
        let module = linked(&inputs, &Options::default())?;
        valid_with(context, item, &module, &["--target-env", "opencl2.2"])?;
        let names = function_names(&module)?;
        let has = |name: &str| names.iter().any(|known| known == name);
        if !has("_Z3powff") || !has("_Z6sincosfPf") || has("_Z3powdd") || module.len() > libclc.len() / 50 {
            return Err(miss("unpruned", format_args!("{} bytes, with {names:?}", module.len())));
        }
    }
    Ok(())
}

/// Every export stays, and the result is still a library.
fn whole_library(context: &Context<'_>, item: &str) -> Verdict {
    let libclc = context.corpus.libclc()?.bytes;
    let module = linked(&[&libclc], &partial())?;
    valid_with(context, item, &module, &[])?;
    let exports = |module: &[u8]| -> Result<usize> {
        let text = spirula::text::disassemble(&Binary::from_bytes(module)?, &Default::default())?;
        Ok(text.lines().filter(|line| line.ends_with("\" Export")).count())
    };
    let (before, after) = (exports(&libclc)?, exports(&module)?);
    if before == after { Ok(()) } else { Err(miss("differs", format_args!("{after} exports of {before}"))) }
}
