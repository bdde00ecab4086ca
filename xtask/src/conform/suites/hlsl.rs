//! DXC compiles our HLSL for each valid module, with the arguments that its first line gives, and validates the DXIL.

use anyhow::Result;
use serde_bytes::ByteBuf;
use spirula::hlsl::{HlslOptions, ShaderModel};
use spirula::{Options, Output, Target};
use xxhash_rust::xxh3::xxh3_64;

use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::routes;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::dxc::Request;

pub(super) const SAMPLE: Suite = Suite {
    name: "hlsl",
    run: |context| run(context, is_sampled),
    groups: &[Group::new("corpus/", 160), Group::new("sm5.1/", 95), Group::new("link/", 25)],
};

pub(super) const WHOLE: Suite = Suite {
    name: "hlsl-all",
    run: |context| run(context, |_| true),
    groups: &[
        Group::new("corpus/", 1350),
        Group::new("corpus/samples/", 830),
        Group::new("sm5.1/", 95),
        Group::new("link/", 280),
    ],
};

/// One module in eight, and one in forty of ggml's, which take DXC longest.
pub(super) fn is_sampled(name: &str) -> bool {
    xxh3_64(name.as_bytes()).is_multiple_of(if name.starts_with("ggml/") { 40 } else { 8 })
}

fn run(context: &Context<'_>, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let mut modules = context.corpus.modules(context.checkers, |name| {
        is_chosen(name) && ["corpus", "sm5.1"].iter().any(|it| context.wants(&format!("{it}/{name}")))
    })?;
    modules.retain(|module| module.valid);
    let mut old = HlslOptions::default();
    old.shader_model = ShaderModel::new(5, 1);
    let links = links(context, is_chosen, [(Target::Hlsl, compile_plainly); 2])?;
    let mut outcomes = context.check_each(&modules, |module, items| {
        let mut check = |group: &str, options: &HlslOptions| {
            let item = format!("{group}/{}", module.name);
            items.check(item.clone(), || {
                compile(context, module, Options::new(Target::Hlsl).hlsl(options.clone()), &item, "").map(drop)
            })
        };
        check("corpus", &HlslOptions::default())?;
        if is_sampled(&module.name) && module.name.starts_with("samples/") { check("sm5.1", &old) } else { Ok(()) }
    })?;
    outcomes.extend(links);
    Ok(outcomes)
}

/// A way from a module, for the target in the options, to a container. What misses is kept as the item.
pub(super) type Compile = fn(&Context<'_>, &Module, Options, &str) -> Verdict<(Output, ByteBuf)>;

/// The samples that are just a vertex and a fragment shader link, although each is translated alone.
pub(super) fn links(
    context: &Context<'_>,
    is_chosen: fn(&str) -> bool,
    ways: [(Target, Compile); 2],
) -> Result<Vec<Outcome>> {
    let samples = context.corpus.modules(context.checkers, |name| name.starts_with("samples/"))?;
    let find = |stem: &str, stage: &str| samples.iter().find(|it| it.valid && it.name == format!("{stem}.{stage}.spv"));
    let stems = samples.iter().filter(|it| is_chosen(&it.name)).filter_map(|it| it.name.strip_suffix(".frag.spv"));
    let stems = stems.filter(|stem| ["geom", "tese"].iter().all(|stage| find(stem, stage).is_none()));
    let pairs: Vec<_> =
        stems.filter_map(|stem| Some((format!("link/{stem}"), [find(stem, "vert")?, find(stem, "frag")?]))).collect();
    context.check(
        &pairs,
        |pair| pair.0.clone(),
        |(item, stages)| {
            let [vertex, pixel] =
                [0, 1].map(|stage| ways[stage].1(context, stages[stage], Options::new(ways[stage].0), item));
            let read = |container: &[u8], part| {
                signature(container, part).ok_or_else(|| miss("does not link", "no signature"))
            };
            let (outputs, mut inputs) = (read(&vertex?.1, b"OSG1")?, read(&pixel?.1, b"ISG1")?);
            let generated = ["SV_IsFrontFace", "SV_PrimitiveID", "SV_SampleIndex", "SV_Barycentrics", "SV_ShadingRate"];
            inputs.retain(|it| !generated.iter().any(|name| it.starts_with(name)));
            inputs
                .iter()
                .find(|it| !outputs.contains(it))
                .map_or(Ok(()), |it| Err(miss("does not link", format_args!("no output is {it}"))))
        },
    )
}

/// The semantic, type, register and components of each element of a container's part.
pub(super) fn signature(container: &[u8], name: &[u8; 4]) -> Option<Vec<String>> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let mut parts = (0..word(container, 28)?).filter_map(|index| container.get(word(container, 32 + 4 * index)?..));
    let part = parts.find_map(|part| part.strip_prefix(name)?.get(4..))?;
    let element = |index: usize| {
        let field = |field: usize| word(part, word(part, 4)? + 32 * index + 4 * field);
        let semantic = std::ffi::CStr::from_bytes_until_nul(part.get(field(1)?..)?).ok()?.to_str().ok()?;
        Some(format!(
            "{semantic}{} of type {} in register {}, mask {}",
            field(2)?,
            field(4)?,
            field(5)?,
            field(6)? & 0xff
        ))
    };
    (0..word(part, 0)?).map(element).collect()
}

pub(super) fn compile_plainly(
    context: &Context<'_>,
    module: &Module,
    options: Options,
    item: &str,
) -> Verdict<(Output, ByteBuf)> {
    compile(context, module, options, item, "")
}

/// Our HLSL and its DXIL. Text that does not compile is kept as `item`.
pub(super) fn compile(
    context: &Context<'_>,
    module: &Module,
    options: Options,
    item: &str,
    flags: &str,
) -> Verdict<(Output, ByteBuf)> {
    let (_, output) = routes::convert(module, options)?;
    match context.checkers.compile_hlsl(&request(&output, flags))? {
        Ok(container) => Ok((output, container)),
        Err(log) => {
            context.keep(item, "hlsl", output.bytes())?;
            context.keep(item, "log", &log)?;
            Err(miss("does not compile", log))
        }
    }
}

/// FXC does not run here, so what is written for it goes to DXC, in the version of the language that FXC knows.
fn request(output: &Output, flags: &str) -> Request {
    let source = output.text().unwrap_or_default().to_owned();
    let command = source.lines().next().unwrap_or_default();
    let arguments = command.replace("// dxc ", "").replace("// fxc", "-HV 2016").replace("_5_1", "_6_0") + flags;
    Request { source, arguments, disassemble: false }
}
