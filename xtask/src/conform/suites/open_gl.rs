//! Mesa compiles and links our GLSL for OpenGL and OpenGL ES.

use std::collections::BTreeMap;

use anyhow::Result;
use spirula::grammar::ExecutionModel;
use spirula::{Producer, Target};

use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::open_gl::Program;
use crate::conform::routes;
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::mesa::Goal;

pub(super) const COMPILE: Suite = Suite {
    name: "opengl",
    run: compile,
    groups: &[
        Group::new("glsl450/", 885),
        Group::new("essl310/", 875),
        Group::new("glsl330/", 846),
        Group::new("essl300/", 822),
        Group::new("essl100/", 646),
        Group::new("other/glsl450/", 234),
        Group::new("other/essl310/", 223),
        Group::new("other/", 3406),
        Group::new("opt/", 1766),
    ],
};

pub(super) const LINK: Suite = Suite {
    name: "opengl-link",
    run: link,
    groups: &[
        Group::new("glsl330/", 261),
        Group::new("essl300/", 253),
        Group::new("essl100/", 185),
        Group::new("glsl400/", 5),
        Group::new("glsl450/", 276),
        Group::new("essl310/", 276),
    ],
};

/// The targets whose refusals of vertex and fragment shaders are listed. Other refusals make no item, and only the
/// minimum counts hold them in check.
const LISTED: [Target; 2] = [Target::Glsl450, Target::Essl310];
const OLDEST: [Target; 3] = [Target::Glsl330, Target::Essl300, Target::Essl100];
const BETWEEN: [Target; 3] = [Target::Glsl400, Target::Glsl420, Target::Essl320];

/// The item `TARGET/...` is a vertex or fragment shader, `other/TARGET/...` is of another stage or for a version in
/// between, and `opt/TARGET/...` is after `spirv-opt -O`.
fn compile(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut modules = context.corpus.modules(context.checkers, |_| true)?;
    modules.extend(context.corpus.optimized_modules(context.checkers, |_| true)?);
    modules.retain(|module| module.valid);
    context.check_each(&modules, |module, items| {
        let is_common =
            matches!(routes::entry_point(module), Some((ExecutionModel::Vertex | ExecutionModel::Fragment, _)));
        for target in LISTED.into_iter().chain(OLDEST).chain(BETWEEN) {
            let (folder, name) = match module.name.strip_prefix("opt/") {
                Some(_) if ![Target::Essl310, Target::Essl100].contains(&target) => continue,
                Some(name) => ("opt/", name),
                None => (if is_common && !BETWEEN.contains(&target) { "" } else { "other/" }, module.name.as_str()),
            };
            let item = format!("{folder}{}/{name}", target.name());
            let is_listed = folder.is_empty() && LISTED.contains(&target);
            check(
                context,
                items,
                item,
                is_listed,
                || Program::of(target, &[module]),
                |program, item| program.reach(context, item, Goal::Compile, "does not compile").map(drop),
            )?;
        }
        Ok(())
    })
}

/// Judges what translates. A refusal by name makes an item only if `is_listed`.
pub(super) fn check(
    context: &Context<'_>,
    items: &mut Items<'_>,
    item: String,
    is_listed: bool,
    translate: impl FnOnce() -> Verdict<Program>,
    judge: impl FnOnce(&Program, &str) -> Verdict,
) -> Result<()> {
    match context.wants(&item).then(translate) {
        None => Ok(()),
        Some(Err(Fault::Miss(miss))) if miss.kind == "refused by name" && !is_listed => Ok(()),
        Some(program) => items.check(item.clone(), || judge(&program?, &item)),
    }
}

/// The samples whose files differ only in their stage make a program, if they have a vertex and a fragment shader.
fn link(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let modules = context.corpus.modules(context.checkers, |name| name.starts_with("samples/"))?;
    let mut programs = BTreeMap::<&str, BTreeMap<&str, &Module>>::new();
    for module in modules.iter().filter(|module| module.valid) {
        if let Some((stem, stage)) = module.name.strip_suffix(".spv").and_then(|name| name.rsplit_once('.')) {
            programs.entry(stem).or_default().insert(stage, module);
        }
    }
    let programs: Vec<_> =
        programs.into_iter().filter(|it| it.1.contains_key("vert") && it.1.contains_key("frag")).collect();
    context.check_each(&programs, |(stem, stages), items| {
        let has_more = ["tese", "geom"].iter().any(|stage| stages.contains_key(stage));
        for target in OLDEST.into_iter().chain(LISTED).chain(has_more.then_some(Target::Glsl400)) {
            check(
                context,
                items,
                format!("{}/{stem}", target.name()),
                false,
                || pipeline(target, stages),
                |program, item| {
                    check_locations(program)?;
                    program.reach(context, item, Goal::Link, "does not link").map(drop)
                },
            )?;
        }
        Ok(())
    })
}

fn pipeline(target: Target, stages: &BTreeMap<&str, &Module>) -> Verdict<Program> {
    let (mut program, mut producer) = (Program::new(target), Producer::Vertex);
    for (stage, module) in
        ["vert", "tesc", "tese", "geom", "frag"].into_iter().filter_map(|it| Some((it, stages.get(it)?)))
    {
        program = program.with(module, |options| options.inputs_from(producer))?;
        producer = match stage {
            "tese" => Producer::Tessellation,
            "geom" => Producer::Geometry,
            _ => producer,
        };
    }
    Ok(program)
}

/// Some samples put stages between the two that have other names.
fn check_locations(program: &Program) -> Verdict {
    let [.., (_, before), (_, fragment)] = &program.shaders[..] else { return Ok(()) };
    let is_written = |location| before.bindings().outputs.iter().any(|it| it.location == location);
    match fragment.bindings().inputs.iter().find(|it| !is_written(it.location)) {
        Some(input) => Err(miss("not a pair", format_args!("nothing writes location {}", input.location))),
        None => Ok(()),
    }
}
