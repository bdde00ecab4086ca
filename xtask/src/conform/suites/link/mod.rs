//! The linker: what it writes is valid, and computes what its inputs mean.

mod libraries;
mod split;

use anyhow::Result;
use spirula::binary::{Binary, LiteralString, Writer};
use spirula::grammar::Code;
use spirula::link::{self, Input, Options};

use super::assemble::words_of;
use super::differential::is_left_to_kernels;
use super::words::bytes_of;
use crate::conform::cases::Case;
use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::runner::{Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "link",
    run,
    groups: &[
        Group::new("libraries/", 4),
        Group::new("libclc/", 2),
        Group::new("alone/", 1565),
        Group::new("pair/", 1555),
        Group::new("split/", 1565),
        Group::new("run/", 1000),
        Group::new("case/", 7777),
    ],
};

/// Larger modules are linked and validated, but not run: each pipeline takes seconds.
const LARGEST_RUN: usize = 16 << 10;

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut outcomes = libraries::run(context)?;
    let mut modules = context.corpus.modules(context.checkers, |_| true)?;
    modules.retain(|module| module.valid);
    outcomes.extend(context.check(&modules, |module| format!("alone/{}", module.name), |it| alone(context, it))?);

    // Neighbours in this order can be linked, and come from different folders and compilers.
    modules.sort_by_cached_key(|module| (agreement(&module.bytes), module.bytes.len()));
    let pairs: Vec<_> = modules.windows(2).filter(|it| agreement(&it[0].bytes) == agreement(&it[1].bytes)).collect();
    let name = |both: &&[Module]| format!("pair/{}", both[0].name);
    outcomes.extend(context.check(&pairs, name, |both| pair(context, &name(both), both))?);

    outcomes.extend(context.check_each(&modules, |module, items| {
        let halves = split::halves(&module.bytes)?;
        let [shader, library] = halves.each_ref().map(Vec::as_slice);
        let item = format!("split/{}", module.name);
        items.check(item.clone(), || {
            valid(context, &item, &linked(&[shader, library], &Options::default())?)?;
            valid(context, &item, &linked(&[library, shader], &Options::default())?)
        })?;
        let item = format!("run/{}", module.name);
        if module.bytes.len() > LARGEST_RUN || is_left_to_kernels(&module.name) || !context.wants(&item) {
            return Ok(());
        }
        match Reference::new(context.checkers, &module.bytes, Data::Tame) {
            Ok(reference) => items.check(item, || reference.compare(&linked(&[library, shader], &Options::default())?)),
            Err(Fault::Broken(error)) => Err(error),
            // The `differential` suite lists the originals that show nothing.
            Err(Fault::Miss(_)) => Ok(()),
        }
    })?);

    let _loaded = context.checkers.library("spv1.6")?;
    let cases: Vec<_> = (1..).zip(context.corpus.validation_cases()?).filter(|(_, case)| case.valid).collect();
    let name = |(line, case): &(usize, Case)| format!("case/{line}/{}", case.test);
    outcomes.extend(context.check(&cases, name, |numbered| case(context, &name(numbered), &numbered.1))?);
    Ok(outcomes)
}

fn linked(modules: &[&[u8]], options: &Options) -> Verdict<Vec<u8>> {
    let inputs = modules.iter().zip(["first", "second", "third"]).map(|(module, name)| Input::new(name, module));
    let linked = inputs.collect::<Result<Vec<_>, _>>().and_then(|inputs| link::modules(&inputs, options));
    linked.map_err(|error| miss("refused", error))
}

/// For a library that keeps its imports.
fn partial() -> Options {
    let mut options = Options::default();
    (options.create_library, options.allow_partial_linkage) = (true, true);
    options
}

fn valid(context: &Context<'_>, item: &str, module: &[u8]) -> Verdict {
    valid_with(context, item, module, &["--target-env", "vulkan1.3", "--scalar-block-layout"])
}

fn valid_with(context: &Context<'_>, item: &str, module: &[u8], flags: &[&str]) -> Verdict {
    let Err(message) = context.checkers.run(Tool::Val, flags, module)?.into_result() else { return Ok(()) };
    context.keep(item, "spv", module)?;
    Err(miss("invalid", message))
}

fn alone(context: &Context<'_>, module: &Module) -> Verdict {
    let once = linked(&[&module.bytes], &Options::default())?;
    valid(context, &format!("alone/{}", module.name), &once)?;
    let twice = linked(&[&once], &Options::default())?;
    if once.len() == twice.len() { Ok(()) } else { Err(miss("unstable", "a second link changes the size")) }
}

/// The version and the memory model, which the modules of a link must share.
fn agreement(module: &[u8]) -> Option<(u32, u32)> {
    let binary = Binary::from_bytes(module).ok()?;
    Some((binary.words()[1], binary.instructions().find(|it| it.code() == Code::MemoryModel)?.words()[2]))
}

fn pair(context: &Context<'_>, item: &str, both: &[Module]) -> Verdict {
    valid(context, item, &linked(&[&both[0].bytes, &with_other_entry_names(&both[1].bytes)?], &Options::default())?)
}

fn with_other_entry_names(module: &[u8]) -> Result<Vec<u8>> {
    let binary = Binary::from_bytes(module)?;
    let mut writer = Writer::new(binary.header());
    for instruction in binary.instructions() {
        let mut operands = instruction.operand_words().to_vec();
        if instruction.code() == Code::EntryPoint
            && let Some((name, interface)) = LiteralString::split(&instruction.operand_words()[2..])
        {
            operands.truncate(2);
            LiteralString::encode(format!("other_{name}").as_bytes(), &mut operands);
            operands.extend(interface);
        }
        writer.instruction(instruction.code(), operands)?;
    }
    Ok(bytes_of(&writer.finish()))
}

/// A valid case of Khronos' validator tests stays valid in its own environment.
fn case(context: &Context<'_>, item: &str, case: &Case) -> Verdict {
    let library = context.checkers.library(&case.as_env)?;
    let words = library.assemble(case.text.as_bytes(), 0).ok_or_else(|| anyhow::anyhow!("spirv-as refuses it"))?;
    let flags: Vec<_> = ["--target-env", &case.env].into_iter().chain(case.flags.iter().map(String::as_str)).collect();
    valid_with(context, item, &linked(&[&bytes_of(&words)], &partial())?, &flags)
}

/// The names of the functions that a module holds, in order.
fn function_names(module: &[u8]) -> Result<Vec<String>> {
    let words = words_of(module);
    let binary = Binary::from_words(&words)?;
    let module = spirula::binary::Module::new(&binary);
    let ids = binary.instructions().filter(|it| it.code() == Code::Function).filter_map(|it| it.result_id());
    let mut names: Vec<_> = ids.map(|id| module.name(id).map_or_else(String::new, |name| name.to_string())).collect();
    names.sort();
    Ok(names)
}
