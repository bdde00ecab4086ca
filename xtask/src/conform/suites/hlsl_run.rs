//! Modules compute the same by way of our HLSL, DXC's DXIL and dxil-spirv.
//!
//! The runner plays the application: it binds by the binding map alone, and supplies the built-ins that the map lists.

use anyhow::Result;
use ash::vk::{self, DescriptorType as D};
use spirula::bindings::BindingMap;
use spirula::hlsl::SPECIAL_SPACE;
use spirula::reflect::{self, Scalar};
use spirula::{Options, Target};

use super::{cases, hlsl, programs};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::dxil_spirv::Request;
use crate::conform::worker::job::{Binding, Job, Resource, Shape, Work};

const SAMPLED_PROGRAMS: u64 = 40;
/// Beside the partner stage's buffer.
const SUPPLIED: [u32; 2] = [7, 1];

pub(super) const SAMPLE: Suite = Suite {
    name: "hlsl-run",
    run: |context| {
        let seeds: Vec<_> = (0..SAMPLED_PROGRAMS).collect();
        Ok([run_cases(context)?, run_corpus(context, hlsl::is_sampled)?, run_programs(context, &seeds)?]
            .into_iter()
            .flatten()
            .collect())
    },
    groups: &[Group::new("cases/", 20), Group::new("corpus/", 125), Group::new("programs/", 36)],
};

pub(super) const CORPUS: Suite = Suite {
    name: "hlsl-run-all",
    run: |context| run_corpus(context, |name| !super::differential::is_left_to_kernels(name)),
    groups: &[Group::new("corpus/", 1000)],
};

pub(super) const PROGRAMS: Suite = Suite {
    name: "hlsl-programs",
    run: |context| run_programs(context, &context.programs.seeds()),
    groups: &[Group::new("programs/", 1)],
};

fn run_cases(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let paths = [cases::files("cases")?, cases::files("hlsl")?].concat();
    context.check_each(&paths, |path, items| {
        check(context, items, "cases", &cases::load(context, path)?.module, Data::Tame)
    })
}

fn run_corpus(context: &Context<'_>, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let mut modules =
        context.corpus.modules(context.checkers, |name| is_chosen(name) && context.wants(&format!("corpus/{name}")))?;
    modules.retain(|module| module.valid && runner::entry_point(&module.bytes).is_some());
    context.check_each(&modules, |module, items| check(context, items, "corpus", module, Data::Tame))
}

fn run_programs(context: &Context<'_>, seeds: &[u64]) -> Result<Vec<Outcome>> {
    context.check_each(seeds, |&seed, items| {
        let name = programs::name(seed);
        if !context.wants(&format!("programs/{name}")) {
            return Ok(());
        }
        let module =
            Module { name, bytes: programs::assemble(context, &context.programs.assembly(seed))?, valid: true };
        check(context, items, "programs", &module, Data::AnyIntegers)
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

/// Where the result is wrong, the same text gets a second try without DXC's optimizer, to show whose fault that is.
fn compare(context: &Context<'_>, module: &Module, reference: &Reference<'_>, item: &str) -> Verdict {
    // Without `-Gis`, DXC reorders floats as it likes.
    match attempt(context, module, reference, item, " -Gis") {
        Err(Fault::Miss(first))
            if ["differs", "does not compile", "dxil-spirv fails", "translation fails"]
                .contains(&first.kind.as_str()) =>
        {
            match attempt(context, module, reference, &format!("{item}-Od"), " -Gis -Od") {
                Ok(()) => Err(miss("agrees only without DXC's optimizer", first)),
                Err(Fault::Miss(_)) => Err(Fault::Miss(first)),
                broken => broken,
            }
        }
        verdict => verdict,
    }
}

fn attempt(context: &Context<'_>, module: &Module, reference: &Reference<'_>, item: &str, flags: &str) -> Verdict {
    let latest = std::cell::RefCell::new(None);
    let verdict = reference.compare_adapted(|job| {
        let (output, container) = hlsl::compile(context, module, specialized(module, job)?, item, flags)?;
        let has_second_source =
            matches!(&job.work, Work::Triangles { colors, .. } if colors.iter().flatten().any(|it| it.dual_source));
        let map = output.bindings();
        let place = |it: &spirula::bindings::Resource| {
            let slot = it.slot?;
            Some(((slot.class?, slot.group?, slot.index), it.descriptor.map(|it| [it.set, it.binding])))
        };
        let places =
            map.resources.iter().filter_map(place).chain([(('b', SPECIAL_SPACE, 1), Some(SUPPLIED))]).collect();
        adapt(job, map);
        let translation = context.checkers.dxil_to_spirv(&Request { container, places, has_second_source })?;
        *latest.borrow_mut() = Some((output, translation.clone().unwrap_or_default()));
        translation.map(serde_bytes::ByteBuf::into_vec).map_err(|message| miss("dxil-spirv fails", message))
    });
    if let (Err(fault), Some((output, translation))) = (&verdict, latest.take()) {
        context.keep(item, "original.spv", &module.bytes)?;
        context.keep(item, "hlsl", output.bytes())?;
        context.keep(item, "translation.spv", &translation)?;
        if matches!(fault, Fault::Miss(found) if found.kind == "translation fails")
            && let Err(message) = context.checkers.validate(&translation)?
        {
            return Err(miss("dxil-spirv fails", format_args!("its module is invalid: {message}")));
        }
        if let Fault::Miss(found) = fault
            && found.kind == "differs"
            && output.warnings().iter().any(|it| it.contains("point size"))
        {
            return Err(miss("differs, with a warning of the point size", &found.detail));
        }
    }
    verdict
}

/// HLSL has no specialization, so the pipeline's values go into the translation.
fn specialized(module: &Module, job: &Job) -> Verdict<Options> {
    let (mut options, values) = (Options::new(Target::Hlsl), &job.shaders[0].specialization);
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
