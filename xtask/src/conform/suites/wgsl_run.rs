//! Modules compute the same by way of our WGSL, which Tint accepts, and naga's SPIR-V.
//!
//! The runner plays the application: it binds by the binding map alone, sets the overrides that the map lists, and
//! supplies its built-ins. The other specialization constants go into the translation.

use std::cell::RefCell;

use anyhow::{Context as _, Result};
use ash::vk::{self, DescriptorType as D};
use spirula::bindings::{BindingMap, ResourceKind};
use spirula::reflect::{self, Scalar};
use spirula::{Options, Target};

use super::{cases, hlsl, programs, wgsl};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::routes;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::job::{Binding, Job, Resource, Shape, Work};
use crate::conform::worker::naga::Request;

const SAMPLED_PROGRAMS: u64 = 40;

pub(super) const SAMPLE: Suite = Suite {
    name: "wgsl-run",
    run: |context| {
        let seeds: Vec<_> = (0..SAMPLED_PROGRAMS).collect();
        let outcomes = [run_cases(context)?, run_corpus(context, hlsl::is_sampled)?, run_programs(context, &seeds)?];
        Ok(outcomes.into_iter().flatten().collect())
    },
    groups: &[Group::new("cases/", 24), Group::new("corpus/", 110), Group::new("programs/", 39)],
};

pub(super) const CORPUS: Suite =
    Suite { name: "wgsl-run-all", run: |context| run_corpus(context, |_| true), groups: &[Group::new("corpus/", 960)] };

pub(super) const PROGRAMS: Suite = Suite {
    name: "wgsl-programs",
    run: |context| run_programs(context, &context.programs.seeds()),
    groups: &[Group::new("programs/", 1)],
};

fn run_cases(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let paths = [cases::files("cases")?, cases::files("wgsl")?].concat();
    context.check_each(&paths, |path, items| {
        check(context, items, "cases", &cases::load(context, path)?.module, Data::Tame)
    })
}

/// The suite `wgsl` lists the modules that are refused.
fn run_corpus(context: &Context<'_>, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let mut modules =
        context.corpus.modules(context.checkers, |name| is_chosen(name) && context.wants(&format!("corpus/{name}")))?;
    modules.retain(runner::takes);
    context.check_each(&modules, |module, items| match routes::convert(module, Options::new(Target::Wgsl)) {
        Ok(_) => check(context, items, "corpus", module, Data::Tame),
        Err(_) => Ok(()),
    })
}

/// WGSL has no numbers of 64 bits, so the programs have none.
fn run_programs(context: &Context<'_>, seeds: &[u64]) -> Result<Vec<Outcome>> {
    context.check_each(seeds, |&seed, items| {
        let name = programs::name(seed);
        if !context.wants(&format!("programs/{name}")) {
            return Ok(());
        }
        let bytes = programs::assemble(context, &context.programs.assembly_within_32_bits(seed))?;
        check(context, items, "programs", &Module { name, bytes, valid: true }, Data::AnyIntegers)
    })
}

/// A module that shows nothing to compare has no item. The suites for the other routes list those.
fn check(context: &Context<'_>, items: &mut Items<'_>, group: &str, module: &Module, data: Data) -> Result<()> {
    let item = format!("{group}/{}", module.name);
    match Reference::new(context.checkers, &module.bytes, data) {
        Ok(reference) => items.check(item.clone(), || compare(context, module, &reference, &item)),
        Err(Fault::Broken(error)) => Err(error.context(item)),
        Err(Fault::Miss(_)) => Ok(()),
    }
}

fn compare(context: &Context<'_>, module: &Module, reference: &Reference<'_>, item: &str) -> Verdict {
    let latest = RefCell::new(None);
    let verdict = reference.compare_adapted(|job| {
        let (options, overrides) = specialized(module, job)?;
        let output = wgsl::translate(context, module, options, item)?;
        adapt(job, output.bindings())?;
        // This is all that the option `implicit_subgroups` does.
        let text = output.text().unwrap_or_default().replace("enable subgroups;\n", "");
        let translation = context.checkers.naga(&Request::Compile(text, overrides))?;
        *latest.borrow_mut() = Some((output, translation.clone().unwrap_or_default()));
        translation.map(serde_bytes::ByteBuf::into_vec).map_err(|message| miss("naga rejects", message))
    });
    if let (Err(_), Some((output, translation))) = (&verdict, latest.take()) {
        context.keep(item, "original.spv", &module.bytes)?;
        context.keep(item, "wgsl", output.bytes())?;
        context.keep(item, "translation.spv", &translation)?;
    }
    verdict
}

/// The pipeline's values, as options for the constants that cannot be overrides, and as overrides for the others.
fn specialized(module: &Module, job: &Job) -> Verdict<(Options, Vec<(u32, f64)>)> {
    let (mut options, mut overrides, values) = (Options::new(Target::Wgsl), Vec::new(), &job.shaders[0].specialization);
    if values.is_empty() {
        return Ok((options, overrides));
    }
    let (_, plain) = routes::convert(module, options.clone())?;
    let reflection = reflect::module(&module.bytes, &reflect::Options::default()).map_err(anyhow::Error::from)?;
    for constant in reflection.spec_constants {
        let Some(&(id, bits)) = values.iter().find(|it| it.0 == constant.id) else { continue };
        let (number, text) = match constant.scalar {
            Scalar::Bool => (bits.into(), (bits != 0).to_string()),
            Scalar::Float(_) => (f32::from_bits(bits).into(), f32::from_bits(bits).to_string()),
            Scalar::Signed(_) => (bits.cast_signed().into(), format!("{bits:#x}")),
            _ => (bits.into(), format!("{bits:#x}")),
        };
        if plain.bindings().constants.iter().any(|it| it.id == id) {
            overrides.push((id, number));
        } else {
            options = options.specialize(id, text);
        }
    }
    Ok((options, overrides))
}

/// Binds each resource of the map where the map says, in place of the original's bindings.
fn adapt(job: &mut Job, map: &BindingMap) -> Result<()> {
    // The partner stage's buffer comes last.
    let partner = job.bindings.len() - usize::from(job.shaders.len() > 1);
    let originals: Vec<_> = job.bindings.drain(..partner).collect();
    for resource in &map.resources {
        let slot = resource.slot.context("a resource has no slot")?;
        let original = originals
            .iter()
            .find(|it| resource.descriptor.is_some_and(|at| (at.set, at.binding) == (it.set, it.binding)));
        let mut resources = original.map(|it| it.resources.clone()).unwrap_or_default();
        if let Some(element) = resource.element.filter(|_| !resources.is_empty()) {
            resources = vec![resources[element as usize % resources.len()]];
        }
        let mut sampler = None;
        let descriptor_type = match resource.kind {
            ResourceKind::PushConstants => {
                resources.extend(job.push_constants);
                D::UNIFORM_BUFFER
            }
            ResourceKind::UniformBuffer if resource.descriptor.is_none() => {
                resources.push(supply_built_ins(job));
                D::UNIFORM_BUFFER
            }
            ResourceKind::UniformBuffer => D::UNIFORM_BUFFER,
            ResourceKind::StorageBuffer => D::STORAGE_BUFFER,
            ResourceKind::StorageImage => D::STORAGE_IMAGE,
            ResourceKind::Sampler => {
                sampler = original.and_then(|it| it.sampler);
                resources.clear();
                D::SAMPLER
            }
            _ => D::SAMPLED_IMAGE,
        };
        if resource.input_attachment.is_some()
            && let Shape::Image(image) = &mut job.resources[*resources.first().context("nothing is bound")?].shape
        {
            image.usage |= vk::ImageUsageFlags::SAMPLED.as_raw();
            image.view_type = vk::ImageViewType::TYPE_2D.as_raw();
        }
        let (set, descriptor_type) = (slot.group.unwrap_or(0), descriptor_type.as_raw());
        job.bindings.push(Binding { set, binding: slot.index, descriptor_type, count: 1, resources, sampler });
    }
    Ok(())
}

/// Adds the buffer with the base vertex, the base instance, the draw and the view, and returns its index.
fn supply_built_ins(job: &mut Job) -> usize {
    let draws_points = matches!(job.work, Work::Points { .. });
    for (index, round) in (0..).zip(&mut job.rounds) {
        let base = if draws_points { index } else { 0 };
        round.push([base, base, 0, 0].map(u32::to_le_bytes).concat().into());
    }
    job.resources.push(Resource { shape: Shape::Buffer { size: 16 }, observed: false, links: Vec::new() });
    job.resources.len() - 1
}
