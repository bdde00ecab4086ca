//! Modules compute the same by way of DXIL and dxil-spirv: our own DXIL, and what DXC makes of our HLSL.
//!
//! The runner plays the application: it binds by the binding map alone, and supplies the built-ins that the map lists.

use anyhow::Result;
use ash::vk::{self, DescriptorType as D};
use serde_bytes::ByteBuf;
use spirula::binary::{Binary, Writer};
use spirula::bindings::BindingMap;
use spirula::grammar::{Code, Decoration, StorageClass};
use spirula::hlsl::SPECIAL_SPACE;
use spirula::{Options, Output, Target};

use super::{cases, dxil, hlsl, programs};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::dxil_spirv::{Register, Request};
use crate::conform::worker::job::{Binding, Job, Resource, Results, Shape, Work};
use crate::conform::{dxil_on_cpu, routes};

const SAMPLED_PROGRAMS: u64 = 40;
const CHECKERS_FAULT: &str = "checker's fault: the same on the CPU";
const CONTROLS: usize = 6;
/// Beside the partner stage's buffer.
const SUPPLIED: [u32; 2] = [7, 1];

/// How a module becomes a container.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// By HLSL and DXC, with these flags.
    Dxc(&'static str),
    Native,
}

/// Without this flag, DXC reorders floats as it likes.
const STRICT: Way = Way::Dxc(" -Gis");
const UNOPTIMIZED: Way = Way::Dxc(" -Gis -Od");

impl Way {
    fn options(self) -> Options {
        Options::new(if self == Self::Native { Target::Dxil } else { Target::Hlsl })
    }

    fn compile(
        self,
        context: &Context<'_>,
        module: &Module,
        options: Options,
        item: &str,
    ) -> Verdict<(Output, ByteBuf)> {
        match self {
            Self::Dxc(flags) => hlsl::compile(context, module, options, item, flags),
            Self::Native => dxil::compile(context, module, options, item),
        }
    }
}

pub(super) const HLSL_SAMPLE: Suite = Suite {
    name: "hlsl-run",
    run: |context| run_sample(context, STRICT),
    groups: &[
        Group::new("cases/", 26),
        Group::new("corpus/", 125),
        Group::new("programs/", 39),
        Group::new("cpu/", CONTROLS),
    ],
};

pub(super) const HLSL_CORPUS: Suite =
    Suite { name: "hlsl-run-all", run: |context| run_whole(context, STRICT), groups: &[Group::new("corpus/", 1000)] };

pub(super) const HLSL_PROGRAMS: Suite = Suite {
    name: "hlsl-programs",
    run: |context| run_programs(context, STRICT, &context.programs.seeds()),
    groups: &[Group::new("programs/", 1)],
};

pub(super) const DXIL_SAMPLE: Suite = Suite {
    name: "dxil-run",
    run: |context| run_sample(context, Way::Native),
    groups: &[
        Group::new("cases/", 30),
        Group::new("corpus/", 125),
        Group::new("programs/", 40),
        Group::new("cpu/", CONTROLS),
    ],
};

pub(super) const DXIL_CORPUS: Suite = Suite {
    name: "dxil-run-all",
    run: |context| run_whole(context, Way::Native),
    groups: &[Group::new("corpus/", 1000)],
};

pub(super) const DXIL_PROGRAMS: Suite = Suite {
    name: "dxil-programs",
    run: |context| run_programs(context, Way::Native, &context.programs.seeds()),
    groups: &[Group::new("programs/", 1)],
};

fn run_sample(context: &Context<'_>, way: Way) -> Result<Vec<Outcome>> {
    let seeds: Vec<_> = (0..SAMPLED_PROGRAMS).collect();
    let (corpus, controls) =
        (run_corpus(context, way, hlsl::is_sampled)?, run_controls(context, way, &seeds[..CONTROLS])?);
    Ok([run_cases(context, way)?, corpus, run_programs(context, way, &seeds)?, controls]
        .into_iter()
        .flatten()
        .collect())
}

fn run_whole(context: &Context<'_>, way: Way) -> Result<Vec<Outcome>> {
    run_corpus(context, way, |name| !super::differential::is_left_to_kernels(name))
}

fn run_cases(context: &Context<'_>, way: Way) -> Result<Vec<Outcome>> {
    let folders = dxil::FOLDERS.into_iter().filter(|&it| way == Way::Native || it != "dxil");
    let paths = folders.map(cases::files).collect::<Result<Vec<_>>>()?.concat();
    context.check_each(&paths, |path, items| {
        let cases::Case { module, words } = cases::load(context, path)?;
        let Some(words) = words else { return check(context, way, items, "cases", &module, Data::Tame) };
        let item = format!("cases/{}", module.name);
        items.check(item.clone(), || check_words(context, way, &module, &words, &item))
    })
}

fn check_words(context: &Context<'_>, way: Way, module: &Module, words: &[i32], item: &str) -> Verdict {
    let (output, container) = way.compile(context, module, way.options(), item)?;
    let request = Request { container, places: places(output.bindings()) };
    let translation = context.checkers.dxil_to_spirv(&request)?.map_err(|message| miss("dxil-spirv fails", message));
    let first = match translation.and_then(|it| cases::check_words(context, &it, words)) {
        Err(Fault::Miss(first)) => first,
        verdict => return verdict,
    };
    let execute = |job: &Job| run_on_cpu(context, way, module, job, item, str::to_owned);
    cases::compare_words(runner::run_once_by(context.checkers, &module.bytes, cases::first_word, execute)?, words)?;
    Err(miss(CHECKERS_FAULT, first))
}

/// The route on the CPU agrees with lavapipe on right DXIL, and not once its products have become sums.
fn run_controls(context: &Context<'_>, way: Way, seeds: &[u64]) -> Result<Vec<Outcome>> {
    let item = |&seed: &u64| format!("cpu/{}", programs::name(seed));
    context.check(seeds, item, |seed| {
        let (module, item) = (program(context, *seed)?, item(seed));
        let reference = Reference::new(context.checkers, &module.bytes, Data::AnyIntegers)?;
        let attempt = |change| reference.compare_results(|job| run_on_cpu(context, way, &module, job, &item, change));
        attempt(str::to_owned)?;
        match attempt(|text| text.replace("= mul ", "= add ")) {
            Err(Fault::Miss(caught)) if caught.kind == "differs" => Ok(()),
            Ok(()) => Err(miss("not caught", "")),
            other => other,
        }
    })
}

fn program(context: &Context<'_>, seed: u64) -> Result<Module> {
    let bytes = programs::assemble(context, &context.programs.assembly(seed))?;
    Ok(Module { name: programs::name(seed), bytes, valid: true })
}

fn run_corpus(context: &Context<'_>, way: Way, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let mut modules =
        context.corpus.modules(context.checkers, |name| is_chosen(name) && context.wants(&format!("corpus/{name}")))?;
    modules.retain(runner::takes);
    context.check_each(&modules, |module, items| check(context, way, items, "corpus", module, Data::Tame))
}

fn run_programs(context: &Context<'_>, way: Way, seeds: &[u64]) -> Result<Vec<Outcome>> {
    context.check_each(seeds, |&seed, items| {
        if !context.wants(&format!("programs/{}", programs::name(seed))) {
            return Ok(());
        }
        check(context, way, items, "programs", &program(context, seed)?, Data::AnyIntegers)
    })
}

/// A module that shows nothing to compare has no item. The suites for the other routes list those.
fn check(
    context: &Context<'_>,
    way: Way,
    items: &mut Items<'_>,
    group: &str,
    module: &Module,
    data: Data,
) -> Result<()> {
    let item = format!("{group}/{}", module.name);
    match Reference::new(context.checkers, &module.bytes, data) {
        Ok(mut reference) => items.check(item.clone(), || {
            let (_, output) = routes::convert(module, way.options())?;
            if output.warnings().iter().any(|it| it.contains("point size")) {
                reference.ignore_point_size();
            }
            compare(context, way, module, &reference, &item)
        }),
        Err(Fault::Broken(error)) => Err(error.context(item)),
        Err(Fault::Miss(_)) => Ok(()),
    }
}

/// Where the result is wrong, the same DXIL runs on the CPU, and then any HLSL is compiled without DXC's optimizer,
/// to show whose fault that is.
fn compare(context: &Context<'_>, way: Way, module: &Module, reference: &Reference<'_>, item: &str) -> Verdict {
    const FAULTS: [&str; 4] = ["differs", "does not compile", "dxil-spirv fails", "translation fails"];
    let first = match attempt(context, way, module, reference, item) {
        Err(Fault::Miss(first)) if FAULTS.contains(&first.kind.as_str()) => first,
        verdict => return verdict,
    };
    let second = match reference.compare_results(|job| run_on_cpu(context, way, module, job, item, str::to_owned)) {
        Ok(()) => return Err(miss(CHECKERS_FAULT, first)),
        Err(Fault::Miss(second)) => second,
        broken => return broken,
    };
    let detail = format!("{}; on the CPU: {}", first.detail, second.detail);
    if way == Way::Native {
        return Err(miss(&first.kind, detail));
    }
    match attempt(context, UNOPTIMIZED, module, reference, &format!("{item}-Od")) {
        Ok(()) => Err(miss("agrees only without DXC's optimizer", format_args!("{}: {detail}", first.kind))),
        Err(Fault::Miss(_)) => Err(miss(&first.kind, detail)),
        broken => broken,
    }
}

/// Runs what `change` makes of DXC's disassembly.
fn run_on_cpu(
    context: &Context<'_>,
    way: Way,
    module: &Module,
    job: &Job,
    item: &str,
    change: fn(&str) -> String,
) -> Verdict<Results> {
    let (output, container) = way.compile(context, module, specialized(way, module, job)?, item)?;
    let text = context.checkers.disassemble_dxil(container)?.map_err(|log| miss("does not disassemble", log))?;
    let text = change(String::from_utf8_lossy(&text).trim_end_matches('\0'));
    context.keep(item, "ll", &text)?;
    let mut job = job.clone();
    adapt(&mut job, output.bindings());
    dxil_on_cpu::run(context.checkers, &text, &places(output.bindings()), &job)
}

fn places(map: &BindingMap) -> Vec<(Register, Option<[u32; 2]>)> {
    let place = |it: &spirula::bindings::Resource| {
        let slot = it.slot?;
        Some(((slot.class?, slot.group?, slot.index), it.descriptor.map(|it| [it.set, it.binding])))
    };
    map.resources.iter().filter_map(place).chain([(('b', SPECIAL_SPACE, 1), Some(SUPPLIED))]).collect()
}

fn attempt(context: &Context<'_>, way: Way, module: &Module, reference: &Reference<'_>, item: &str) -> Verdict {
    let latest = std::cell::RefCell::new(None);
    let verdict = reference.compare_adapted(|job| {
        let (output, container) = way.compile(context, module, specialized(way, module, job)?, item)?;
        let has_second_source =
            matches!(&job.work, Work::Triangles { colors, .. } if colors.iter().flatten().any(|it| it.dual_source));
        let places = places(output.bindings());
        adapt(job, output.bindings());
        let translation = context.checkers.dxil_to_spirv(&Request { container, places })?;
        let translation = match translation {
            Ok(module) if has_second_source => Ok(with_second_source(&module)?),
            other => other,
        };
        *latest.borrow_mut() = Some((output, translation.clone().unwrap_or_default()));
        translation.map(ByteBuf::into_vec).map_err(|message| miss("dxil-spirv fails", message))
    });
    if let (Err(fault), Some((output, translation))) = (&verdict, latest.take()) {
        context.keep(item, "original.spv", &module.bytes)?;
        context.keep(item, if way == Way::Native { "dxil" } else { "hlsl" }, output.bytes())?;
        context.keep(item, "translation.spv", &translation)?;
        if matches!(fault, Fault::Miss(found) if found.kind == "translation fails")
            && let Err(message) = context.checkers.validate(&translation)?
        {
            return Err(miss("dxil-spirv fails", format_args!("its module is invalid: {message}")));
        }
    }
    verdict
}

/// Makes target 1 the second source of target 0, as a blend state does in Direct3D. dxil-spirv has an option for this,
/// which also drops the depth output.
fn with_second_source(module: &[u8]) -> Result<ByteBuf> {
    let binary = Binary::from_bytes(module)?;
    let (index, mut writer) = (spirula::binary::Module::new(&binary), Writer::new(binary.header()));
    let is_output = |id| index.definition(id).is_some_and(|it| it.words().get(3) == Some(&StorageClass::Output.0));
    for instruction in binary.instructions() {
        match (instruction.code(), instruction.operand_words()) {
            (Code::Decorate, &[id, kind, 1]) if kind == Decoration::Location.0 && is_output(id) => {
                writer.instruction(Code::Decorate, [id, kind, 0])?;
                writer.instruction(Code::Decorate, [id, Decoration::Index.0, 1])?;
            }
            _ => writer.copy(instruction),
        }
    }
    Ok(ByteBuf::from(writer.finish().into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>()))
}

/// Direct3D has no specialization, so the pipeline's values go into the translation.
fn specialized(way: Way, module: &Module, job: &Job) -> Verdict<Options> {
    routes::specialized(way.options(), module, &job.shaders[0].specialization)
}

/// Binds what has become a plain texture as one, and adds the constant buffer of built-ins.
fn adapt(job: &mut Job, map: &BindingMap) {
    for binding in &mut job.bindings {
        let is_here = |it: &&spirula::bindings::Resource| {
            it.descriptor.is_some_and(|it| (it.set, it.binding) == (binding.set, binding.binding))
        };
        let is_read = map.resources.iter().filter(is_here).all(|it| it.slot.and_then(|it| it.class) == Some('t'));
        let old = D::from_raw(binding.descriptor_type);
        binding.descriptor_type = match old {
            D::INPUT_ATTACHMENT | D::STORAGE_IMAGE if is_read => D::SAMPLED_IMAGE.as_raw(),
            D::STORAGE_TEXEL_BUFFER if is_read => D::UNIFORM_TEXEL_BUFFER.as_raw(),
            _ => continue,
        };
        for &resource in &binding.resources {
            if let Shape::Image(image) = &mut job.resources[resource].shape {
                image.usage |= vk::ImageUsageFlags::SAMPLED.as_raw();
                image.view_type =
                    if old == D::INPUT_ATTACHMENT { vk::ImageViewType::TYPE_2D.as_raw() } else { image.view_type };
            }
        }
    }
    if !map.built_ins.is_empty() {
        let [x, y, z] = if let Work::Dispatch { groups } = job.work { groups } else { [0; 3] };
        for (index, round) in (0..).zip(&mut job.rounds) {
            round.push([index, index, 0, 0, x, y, z, 0].map(u32::to_le_bytes).concat().into());
        }
        let ([set, binding], resources) = (SUPPLIED, vec![job.resources.len()]);
        job.bindings.push(Binding {
            set,
            binding,
            descriptor_type: D::UNIFORM_BUFFER.as_raw(),
            count: 1,
            resources,
            sampler: None,
        });
        job.resources.push(Resource { shape: Shape::Buffer { size: 32 }, observed: false, links: Vec::new() });
    }
}
