//! The ways from a module, through the product, to a module that must compute the same.

use spirula::binary::{Binary, LiteralString};
use spirula::grammar::{Code, ExecutionModel, FunctionControl, LoopControl, SelectionControl, TargetEnv};
use spirula::reflect::{self, Scalar};
use spirula::{ErrorKind, Options, Target};

use super::context::Context;
use super::corpus::Module;
use super::runner::{self, Reference};
use super::suite::{Fault, Verdict, miss};
use super::suites::optimize::optimize;
use super::suites::roundtrip::round_trip;

pub(crate) struct Route {
    /// The first part of its items' names.
    pub(crate) name: &'static str,
    pub(crate) translate: fn(&Context<'_>, &Module) -> Verdict<Translation>,
}

/// The first is no part of the product. It is a control, which shows whether the runner raises false alarms.
pub(crate) const ROUTES: &[Route] = &[
    Route { name: "spirv-opt", translate: through_spirv_opt },
    Route { name: "glsl", translate: through_glsl },
    Route { name: "spv", translate: |_, module| through_ir(module, None) },
    Route { name: "spv-vulkan1.3", translate: |_, module| through_ir(module, TargetEnv::from_name("vulkan1.3")) },
    Route { name: "O", translate: |_, module| through_optimizer(module, "O") },
    Route { name: "Os", translate: |_, module| through_optimizer(module, "Os") },
];

/// Further routes for the cases and the random programs, which are small.
pub(crate) const SMALL_ROUTES: &[Route] = &[
    Route { name: "O-hinted", translate: |_, module| through_optimizer(&with_hints(module)?, "monomorphize") },
    Route { name: "optimized-glsl", translate: through_optimizer_and_glsl },
];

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

/// The entry point that the runner takes, or else the first: its stage, and its name as `--entry` takes it.
pub(crate) fn entry_point(module: &Module) -> Option<(ExecutionModel, String)> {
    runner::entry_point(&module.bytes).map(|(stage, name)| (stage.into(), name)).or_else(|| {
        let binary = Binary::from_bytes(&module.bytes).ok()?;
        let instruction = binary.instructions().find(|it| it.code() == Code::EntryPoint)?;
        let [model, _, rest @ ..] = instruction.operand_words() else { return None };
        let stage = ExecutionModel(*model);
        Some((stage, format!("{}:{stage}", LiteralString::split(rest)?.0)))
    })
}

/// Converts that entry point.
pub(crate) fn convert(module: &Module, options: Options) -> Verdict<(ExecutionModel, spirula::Output)> {
    let (stage, name) = entry_point(module).ok_or_else(|| miss("unsupported", "no entry point"))?;
    Ok((stage, spirula::convert(&module.bytes, &options.entry_point(name)).map_err(refusal)?))
}

/// Sets each of these `SpecId`s to its bits, for a target that fixes constants when it converts.
pub(crate) fn specialized(mut options: Options, module: &Module, values: &[(u32, u32)]) -> Verdict<Options> {
    if values.is_empty() {
        return Ok(options);
    }
    for constant in
        reflect::module(&module.bytes, &reflect::Options::default()).map_err(anyhow::Error::from)?.spec_constants
    {
        let Some(&(id, bits)) = values.iter().find(|it| it.0 == constant.id) else { continue };
        options = match constant.scalar {
            Scalar::Bool => options.specialize(id, bits != 0),
            Scalar::Float(_) => options.specialize(id, f32::from_bits(bits)),
            _ => options.specialize(id, format!("{bits:#x}")),
        };
    }
    Ok(options)
}

/// Our GLSL, compiled by glslang. Text that does not compile is kept as the item `item`.
pub(crate) fn compile_our_glsl(context: &Context<'_>, module: &Module, item: &str) -> Verdict<Translation> {
    let (stage, output) = convert(module, Options::new(Target::Glsl))?;
    let text = output.into_text().unwrap_or_default();
    match context.checkers.compile_glsl(stage, &text)? {
        Ok(module) => Ok(Translation { module, source: Some(("glsl", text)) }),
        Err(log) => {
            context.keep(item, "original.spv", &module.bytes)?;
            context.keep(item, "glsl", text)?;
            Err(miss("does not compile", log))
        }
    }
}

/// Naming what a target cannot express is right. Any other error about a valid module is a fault.
fn refusal(error: spirula::Error) -> Fault {
    miss(if error.kind() == ErrorKind::Unsupported { "refused by name" } else { "wrongly rejected" }, error.message())
}

fn through_glsl(context: &Context<'_>, module: &Module) -> Verdict<Translation> {
    compile_our_glsl(context, module, &format!("glsl/{}", module.name))
}

fn through_spirv_opt(context: &Context<'_>, module: &Module) -> Verdict<Translation> {
    let module = context.checkers.optimize(&module.bytes)?.map_err(|message| miss("refused", message))?;
    Ok(Translation { module, source: None })
}

fn through_ir(module: &Module, env: Option<TargetEnv>) -> Verdict<Translation> {
    Ok(Translation { module: round_trip(&module.bytes, env)?, source: None })
}

fn through_optimizer(module: &Module, options: &str) -> Verdict<Translation> {
    Ok(Translation { module: optimize(module, options)?, source: None })
}

fn through_optimizer_and_glsl(context: &Context<'_>, module: &Module) -> Verdict<Translation> {
    let optimized = Module { bytes: optimize(module, "O")?, ..module.clone() };
    compile_our_glsl(context, &optimized, &format!("optimized-glsl/{}", module.name))
}

/// The module, asking for every loop to be unrolled, every selection flattened and every function inlined.
fn with_hints(module: &Module) -> Verdict<Module> {
    let binary = Binary::from_bytes(&module.bytes).map_err(anyhow::Error::from)?;
    let mut words = binary.words().to_vec();
    for instruction in binary.instructions() {
        let (position, hint) = match instruction.code() {
            Code::LoopMerge => (3, LoopControl::Unroll.0),
            Code::SelectionMerge => (2, SelectionControl::Flatten.0),
            Code::Function => (3, FunctionControl::Inline.0),
            _ => continue,
        };
        if words[instruction.offset() + position] == 0 {
            words[instruction.offset() + position] = hint;
        }
    }
    Ok(Module { bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect(), ..module.clone() })
}
