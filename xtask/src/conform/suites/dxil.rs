//! Microsoft's validator accepts each container that we write, its signatures are those that DXC gives our HLSL, and
//! its digest is the one that signed containers have.

use std::fs;

use anyhow::{Context as _, Result, ensure};
use serde_bytes::ByteBuf;
use spirula::bindings::BindingMap;
use spirula::grammar::ExecutionModel as Stage;
use spirula::hlsl::{HlslOptions, ShaderModel};
use spirula::{Options, Output, Target};

use super::{cases, hlsl};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::routes;
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "dxil",
    run: |context| run(context, hlsl::is_sampled),
    groups: &[
        Group::new("corpus/", 1150),
        Group::new("corpus/samples/", 705),
        Group::new("cases/", 30),
        Group::new("models/", 150),
        Group::new("same/", 150),
        Group::new("link/", 25),
        Group::new("digest/", 15),
        Group::new("control/", 2),
    ],
};

pub(super) const WHOLE: Suite = Suite {
    name: "dxil-all",
    run: |context| {
        let mut outcomes = context.check_each(&modules(context)?, |module, items| compare(context, items, module))?;
        outcomes.extend(hlsl::links(context, |_| true, MIXED)?);
        Ok(outcomes)
    },
    groups: &[Group::new("models/", 1150), Group::new("same/", 1150), Group::new("link/", 280)],
};

/// A vertex shader of ours, and a pixel shader by way of HLSL.
const MIXED: [(Target, hlsl::Compile); 2] = [(Target::Dxil, compile), (Target::Hlsl, hlsl::compile_plainly)];

pub(super) const FOLDERS: [&str; 3] = ["cases", "hlsl", "dxil"];

/// The valid vertex, fragment and compute modules.
fn modules(context: &Context<'_>) -> Result<Vec<Module>> {
    let is_wanted = |name: &str| ["corpus", "models", "same"].iter().any(|it| context.wants(&format!("{it}/{name}")));
    let mut modules = context.corpus.modules(context.checkers, is_wanted)?;
    let has_stage = |module: &Module| {
        matches!(routes::entry_point(module), Some((Stage::Vertex | Stage::Fragment | Stage::GLCompute, _)))
    };
    modules.retain(|module| module.valid && has_stage(module));
    Ok(modules)
}

fn run(context: &Context<'_>, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let check = |group: &str, module: &Module, items: &mut Items<'_>| {
        let item = format!("{group}/{}", module.name);
        items.check(item.clone(), || compile(context, module, Options::new(Target::Dxil), &item).map(drop))?;
        if group == "cases" || is_chosen(&module.name) { compare(context, items, module) } else { Ok(()) }
    };
    let paths = FOLDERS.into_iter().map(cases::files).collect::<Result<Vec<_>>>()?.concat();
    let outcomes = [
        context.check_each(&modules(context)?, |module, items| check("corpus", module, items))?,
        context.check_each(&paths, |path, items| check("cases", &cases::load(context, path)?.module, items))?,
        hlsl::links(context, is_chosen, MIXED)?,
        digests(context)?,
        controls(context)?,
    ];
    Ok(outcomes.into_iter().flatten().collect())
}

/// Our container, which is kept as `item` if the validator rejects it.
pub(super) fn compile(
    context: &Context<'_>,
    module: &Module,
    options: Options,
    item: &str,
) -> Verdict<(Output, ByteBuf)> {
    let (_, output) = routes::convert(module, options)?;
    let container = ByteBuf::from(output.bytes());
    if let Err(log) = context.checkers.validate_dxil(&container)? {
        context.keep(item, "dxil", &container)?;
        context.keep(item, "log", &log)?;
        return Err(miss("rejected by the validator", log));
    }
    Ok((output, container))
}

/// A module that is refused has no such items.
fn compare(context: &Context<'_>, items: &mut Items<'_>, module: &Module) -> Result<()> {
    let Ok((_, output)) = routes::convert(module, Options::new(Target::Dxil)) else { return Ok(()) };
    let item = format!("models/{}", module.name);
    items.check(item.clone(), || every_model(context, module, &output, &item))?;
    let item = format!("same/{}", module.name);
    match hlsl::compile_plainly(context, module, Options::new(Target::Hlsl), &item) {
        Ok((text, container)) => items.check(item, || same_interface(&output, &text, &container)),
        Err(Fault::Broken(error)) => Err(error),
        Err(Fault::Miss(_)) => Ok(()),
    }
}

/// Each shader model from the one that was chosen on gives a valid container. An earlier one does that or refuses.
/// Every other time, the unused resources are declared too.
fn every_model(context: &Context<'_>, module: &Module, output: &Output, item: &str) -> Verdict {
    let chosen = output
        .bindings()
        .profile
        .as_deref()
        .and_then(|it| it.rsplit('_').next()?.parse().ok())
        .context("no profile")?;
    for minor in 0..=8 {
        let mut options = HlslOptions::default();
        (options.shader_model, options.keep_unused) = (ShaderModel::new(6, minor), minor % 2 == 1);
        let may_refuse = minor < chosen || options.keep_unused;
        match compile(context, module, Options::new(Target::Dxil).hlsl(options), item) {
            Err(Fault::Miss(found)) if found.kind == "refused by name" && may_refuse => {}
            Err(Fault::Miss(found)) => return Err(miss(&found.kind, format_args!("6.{minor}: {}", found.detail))),
            other => _ = other?,
        }
    }
    Ok(())
}

/// Names aside, which HLSL has to change.
fn same_interface(ours: &Output, text: &Output, compiled: &[u8]) -> Verdict {
    for part in [b"ISG1", b"OSG1"] {
        let [native, expected] = [ours.bytes(), compiled].map(|it| hlsl::signature(it, part).unwrap_or_default());
        if native != expected {
            let index = native.iter().zip(&expected).take_while(|(a, b)| a == b).count();
            return Err(miss(
                "signature differs",
                format_args!("{:?} for {:?}", native.get(index), expected.get(index)),
            ));
        }
    }
    let places = |map: &BindingMap| {
        let mut places: Vec<_> =
            map.resources.iter().map(|it| format!("{:?}", (it.descriptor, it.kind, it.count, it.slot))).collect();
        places.sort();
        let variables = map.inputs.iter().chain(&map.outputs).map(|it| format!("{:?}", (it.location, &it.semantic)));
        places.into_iter().chain(variables).collect::<Vec<_>>()
    };
    let [native, expected] = [ours, text].map(|it| places(it.bindings()));
    if native == expected {
        Ok(())
    } else {
        Err(miss("binding map differs", format_args!("{native:?} for {expected:?}")))
    }
}

/// SDL's sources hold the signed shaders of its Direct3D 12 renderers as arrays of C.
fn digests(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let folder = context.checkers.prefix.join("../signed-containers");
    let mut containers = Vec::new();
    for entry in
        fs::read_dir(&folder).with_context(|| format!("{} is missing; run .ci/install-checkers", folder.display()))?
    {
        let entry = entry?;
        let text = fs::read_to_string(entry.path())?;
        let arrays = text.split("[] =").skip(1).map(|rest| {
            let words = rest.split("};").next().unwrap_or_default().split(|it: char| !it.is_ascii_alphanumeric());
            words.filter_map(|word| u8::from_str_radix(word.strip_prefix("0x")?, 16).ok()).collect::<Vec<_>>()
        });
        let named =
            arrays.enumerate().map(|(index, bytes)| (format!("digest/{}/{index}", entry.file_name().display()), bytes));
        containers.extend(named.filter(|it| it.1.starts_with(b"DXBC")));
    }
    // What is left after the whole blocks is padded in one of two ways.
    let is_long = |it: &(_, Vec<u8>)| (it.1.len() - 20) % 64 >= 56;
    ensure!(
        containers.iter().any(is_long) && !containers.iter().all(is_long),
        "the containers do not show both paddings"
    );
    context.check(
        &containers,
        |it| it.0.clone(),
        |(_, container)| match spirula_dxil::digest(container) {
            Some(digest) if digest == container[4..20] => Ok(()),
            other => Err(miss("differs", format_args!("{other:02x?}"))),
        },
    )
}

/// The validator reads the parts and the program: it rejects a container in which a bit of either has changed.
fn controls(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let module = cases::load(context, &crate::workspace().join("xtask/conform/cases/stages.vert"))?.module;
    context.check(
        &[("PSV0", 12), ("DXIL", 32)],
        |(part, _)| format!("control/{part}"),
        |&(part, offset)| {
            let (_, mut container) = compile(context, &module, Options::new(Target::Dxil), "control")?;
            let start = container.windows(4).position(|it| it == part.as_bytes()).context("no such part")?;
            container[start + offset] ^= 1;
            context.checkers.validate_dxil(&container)?.map_or(Ok(()), |()| Err(miss("not caught", "")))
        },
    )
}
