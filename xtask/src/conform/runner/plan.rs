//! The pipeline and the data for a module.

use std::time::Duration;

use anyhow::anyhow;
use ash::vk::{self, ImageUsageFlags as Usage};
use serde_bytes::ByteBuf;
use spirula::binary::{Binary, Module, Section};
use spirula::grammar::{BuiltIn, Capability, ExecutionMode, StorageClass};
use spirula::reflect::{self, Pipeline, Reflection, Scalar};

use super::data::{Content, Number, Role, Style};
use super::descriptors::{Binder, PARTNER_SET, PATTERN};
use super::interface::{self, EntryPoint, Interface, unsupported};
use super::partner::{self, Partner};
use super::specialization::Constants;
use super::varyings::Varyings;
use super::{formats, input_blocks, shared_memory};
use crate::conform::checkers::Checkers;
use crate::conform::suite::{Verdict, miss};
use crate::conform::worker::job::{
    Attribute, Binding, Color, Image, Job, Resource, Shader, Shape, Stage, TARGET_SIZE, Work,
};

const VERTICES: usize = 12;
const WORKGROUPS: [u32; 3] = [3, 2, 1];
const COLOR_ATTACHMENTS: usize = 8;

/// Made-up data sends some shaders into endless loops, so the original gets little time. A translation gets enough
/// more that it runs out only if it really hangs.
const ROUND_TIME: Duration = Duration::from_millis(500);
const COMPILE_TIME_PER_WORD: Duration = Duration::from_millis(1);
const TRANSLATION_TIME_FACTOR: u32 = 10;

/// What lavapipe lacks, or the runner cannot feed or observe.
const UNSUPPORTED: &[Capability] = &[
    Capability::BFloat16TypeKHR,
    Capability::CooperativeMatrixKHR,
    Capability::DescriptorHeapEXT,
    Capability::FMAKHR,
    Capability::FragmentBarycentricKHR,
    Capability::FragmentShadingRateKHR,
    Capability::IntegerFunctions2INTEL,
    Capability::StencilExportEXT,
];

pub(super) struct Plan {
    pub(super) job: Job,
    /// For each of the job's resources, its name in a message and what it holds.
    pub(super) contents: Vec<(String, Content)>,
    constants: Constants,
    zero_shared_memory: bool,
    /// The resource that records the point size, and its column among how many.
    point_size: Option<[usize; 3]>,
    pub(super) ignores_point_size: bool,
}

impl Plan {
    /// It has no rounds yet.
    pub(super) fn new(checkers: &Checkers, binary: &Binary<'_>, constants: Constants) -> Verdict<Self> {
        let module = Module::new(binary);
        let mut capabilities = module.section(Section::Capabilities).map(|it| Capability(it.operand_words()[0]));
        if let Some(capability) = capabilities.find(|capability| UNSUPPORTED.contains(capability)) {
            return Err(unsupported(capability));
        }
        // lavapipe crashes on this mode in some runs and not in others.
        let mode = ExecutionMode::FPFastMathDefault;
        if module.section(Section::ExecutionModes).any(|it| it.operand_words().get(1) == Some(&mode.0)) {
            return Err(unsupported(mode));
        }
        let entry = interface::entry_points(binary).next().ok_or_else(|| unsupported("this stage"))?;
        let specialization = constants.values(&Interface::new(&module, &[]));
        let interface = Interface::new(&module, &specialization);
        let reflection = reflect_entry_point(binary, &entry, &specialization)?;
        let zero_shared_memory = !shared_memory::is_initialized(binary);
        let code = code(binary, zero_shared_memory)?;
        let job = Job {
            shaders: vec![Shader { stage: entry.stage, entry: entry.name.clone(), code, specialization }],
            resources: Vec::new(),
            bindings: Vec::new(),
            push_constants: None,
            work: Work::Dispatch { groups: WORKGROUPS },
            rounds: Vec::new(),
            time_limits: [ROUND_TIME * 4 + COMPILE_TIME_PER_WORD * binary.words().len() as u32, ROUND_TIME],
        };
        let mut plan = Self {
            job,
            contents: Vec::new(),
            constants,
            zero_shared_memory,
            point_size: None,
            ignores_point_size: false,
        };
        Binder::bind_all(&interface, &Pipeline::new([&reflection]), &mut plan)?;
        let inputs = Varyings::read(&interface, &entry, StorageClass::Input)?;
        let outputs = Varyings::read(&interface, &entry, StorageClass::Output)?;
        match entry.stage {
            Stage::Vertex => {
                plan.job.work = plan.points(&reflection)?;
                plan.add_partner(checkers, partner::recorder(&outputs, VERTICES))?;
            }
            Stage::Fragment => {
                plan.job.work = plan.triangles(&outputs, interface.discards())?;
                plan.add_partner(checkers, partner::feeder(&inputs))?;
            }
            Stage::Compute | Stage::Geometry => {}
        }
        Ok(plan)
    }

    pub(super) fn stage(&self) -> Stage {
        self.job.shaders[0].stage
    }

    pub(super) fn describe(&self, round: usize) -> String {
        let specialized = if self.constants == Constants::Changed { ", constants changed" } else { "" };
        format!("round {round}{specialized}")
    }

    /// Whether a byte of a resource is left out of the comparison.
    pub(super) fn ignores(&self, resource: usize, offset: usize) -> bool {
        self.ignores_point_size
            && self.point_size.is_some_and(|[rows, column, count]| (resource, offset / 16 % count) == (rows, column))
    }

    /// Makes a round of each style.
    pub(super) fn seed(&mut self, styles: &[Style]) {
        let round = |(round, style): (u64, &Style)| {
            (round << 32..)
                .zip(&self.contents)
                .map(|(seed, (_, content))| content.generate(style, seed).into())
                .collect()
        };
        self.job.rounds = (0..).zip(styles).map(round).collect();
    }

    /// Makes one round of one workgroup, with `word(binding, index)` in each buffer. Gives the resource at binding 0.
    pub(super) fn set_words(&mut self, word: impl Fn(u32, u32) -> u32) -> Option<usize> {
        let mut round: Vec<_> = self.contents.iter().map(|(_, content)| ByteBuf::from(vec![0; content.size])).collect();
        for binding in &self.job.bindings {
            for &resource in &binding.resources {
                let words = (0..).zip(round[resource].as_chunks_mut().0);
                words.for_each(|(index, bytes)| *bytes = word(binding.binding, index).to_le_bytes());
            }
        }
        self.job.rounds = vec![round];
        self.job.work = Work::Dispatch { groups: [1; 3] };
        self.job.bindings.iter().find(|it| (it.set, it.binding) == (0, 0))?.resources.first().copied()
    }

    /// The same job for another module, whose entry point has the original's name or else is `main`.
    pub(super) fn job_for(&self, translation: &Binary<'_>) -> Verdict<Job> {
        let mut job = self.job.clone();
        job.time_limits = job.time_limits.map(|limit| limit * TRANSLATION_TIME_FACTOR);
        let shader = &mut job.shaders[0];
        let named =
            |name: &str| interface::entry_points(translation).find(|it| it.stage == shader.stage && it.name == name);
        let entry = named(&shader.entry).or_else(|| named("main"));
        shader.entry = entry.ok_or_else(|| miss("translation fails", "the entry point is gone"))?.name;
        shader.code = code(translation, self.zero_shared_memory)?;
        Ok(job)
    }

    pub(super) fn add(&mut self, name: String, shape: Shape, content: Content, observed: bool) -> usize {
        self.job.resources.push(Resource { shape, observed, links: Vec::new() });
        self.contents.push((name, content));
        self.contents.len() - 1
    }

    fn add_partner(&mut self, checkers: &Checkers, Partner { stage, source, content, legend }: Partner) -> Verdict {
        let code =
            checkers.compile_glsl(stage, &source)?.map_err(|log| anyhow!("{source}\ndoes not compile: {log}"))?;
        self.job.shaders.push(Shader {
            stage,
            entry: "main".to_owned(),
            code: code.into(),
            specialization: Vec::new(),
        });
        let records = stage == Stage::Geometry;
        let content = Content { role: if records { Role::Blank } else { Role::Data }, ..content };
        let name = format!("outputs of 16 bytes each ({})", legend.join(" ").replace("location", ""));
        let resource = self.add(name, Shape::Buffer { size: content.size }, content, records);
        self.point_size = legend.iter().position(|it| it == "gl_PointSize").map(|it| [resource, it, legend.len()]);
        self.job.bindings.push(Binding {
            set: PARTNER_SET,
            binding: 0,
            descriptor_type: vk::DescriptorType::STORAGE_BUFFER.as_raw(),
            count: 1,
            resources: vec![resource],
            sampler: None,
        });
        Ok(())
    }

    /// Each attribute is widened to four components, so that a translation may declare it wider too.
    fn points(&mut self, reflection: &Reflection) -> Verdict<Work> {
        let reflected = reflection.vk_vertex_attributes(&reflection.entry_points[0], 0);
        let (reflected, _) = reflected.ok_or_else(|| unsupported("an input that has no format"))?;
        let attribute = |vk::VertexInputAttributeDescription { location, format, .. }| {
            let (format, number) = formats::widest(formats::component_of(format));
            // Later rounds start at later vertices.
            let content = Content::uniform(number, 4 * 2 * VERTICES);
            let resource = self.add(format!("input {location}"), Shape::Buffer { size: content.size }, content, false);
            Attribute { location, format: format.as_raw(), resource }
        };
        Ok(Work::Points { count: VERTICES as u32, attributes: reflected.into_iter().map(attribute).collect() })
    }

    fn triangles(&mut self, outputs: &Varyings, discards: bool) -> Verdict<Work> {
        let mut colors = Vec::new();
        for varyings in outputs.located.chunk_by(|a, b| a.location == b.location) {
            let (location, (format, number)) = (varyings[0].location as usize, formats::widest(varyings[0].number));
            if location >= COLOR_ATTACHMENTS {
                return Err(unsupported(format_args!("a color attachment past {}", COLOR_ATTACHMENTS - 1)));
            }
            let content = Content::uniform(number, PATTERN);
            colors.resize(location, None);
            colors.push(Some(Color {
                resource: self.add(format!("color {location}"), target(format, Usage::COLOR_ATTACHMENT), content, true),
                mask: varyings.iter().fold(0, |mask, it| mask | ((1 << it.count) - 1) << it.component),
                dual_source: varyings.iter().any(|varying| varying.second_source),
            }));
        }
        // Without a color, only depth shows which fragments are discarded.
        let depth = (outputs.built_in(BuiltIn::FragDepth).is_some() || discards && colors.is_empty()).then(|| {
            let content = Content { role: Role::Depth, ..Content::uniform(Number::Float(4), PATTERN) };
            self.add("depth".to_owned(), target(vk::Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT), content, true)
        });
        Ok(Work::Triangles { colors, depth })
    }
}

/// The product's own account of the entry point, less the inputs that it does not use.
fn reflect_entry_point(
    binary: &Binary<'_>,
    entry: &EntryPoint<'_>,
    specialization: &[(u32, u32)],
) -> Verdict<Reflection> {
    let bytes: Vec<_> = binary.words().iter().flat_map(|word| word.to_le_bytes()).collect();
    let reflect = |options: &_| reflect::module(&bytes, options).map_err(|error| miss("original fails", error));
    let mut options = reflect::Options::default().entry_point(format!("{}:{:?}", entry.name, entry.stage));
    for constant in reflect(&options)?.spec_constants {
        // Only integers and Booleans can bear on a count.
        match (constant.scalar, specialization.iter().find(|given| given.0 == constant.id)) {
            (Scalar::Bool, Some(&(id, bits))) => options = options.specialize(id, bits != 0),
            (Scalar::Signed(32) | Scalar::Unsigned(32), Some((id, bits))) => {
                options = options.specialize(id, format!("{bits:#x}"));
            }
            _ => {}
        }
    }
    let mut reflection = reflect(&options)?;
    reflection.entry_points[0].inputs.retain(|input| input.used);
    Ok(reflection)
}

fn target(format: vk::Format, usage: Usage) -> Shape {
    Shape::Image(Image {
        view_type: vk::ImageViewType::TYPE_2D.as_raw(),
        format: format.as_raw(),
        usage: usage.as_raw(),
        extent: [TARGET_SIZE, TARGET_SIZE, 1],
        layers: 1,
        levels: 1,
        samples: 1,
    })
}

fn code(binary: &Binary<'_>, zero_shared_memory: bool) -> anyhow::Result<ByteBuf> {
    let words = if zero_shared_memory { shared_memory::zeroed(binary)? } else { binary.words().to_vec() };
    let words = input_blocks::decorated(&Binary::from_words(&words)?)?;
    let words = super::descriptor_indices::guarded(&Binary::from_words(&words)?)?;
    Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>().into())
}
