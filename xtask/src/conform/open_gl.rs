//! Our GLSL for OpenGL on Mesa, bound by nothing but its binding map.

use serde_bytes::ByteBuf;
use spirula::bindings::{self, Descriptor, ResourceKind};
use spirula::grammar::{BuiltIn, ExecutionModel};
use spirula::{Options, Output, Target};

use super::context::Context;
use super::corpus::Module;
use super::routes;
use super::suite::{Verdict, miss};
use super::worker::job::{self, Job, Results, Shape};
use super::worker::mesa::{Block, Goal, Request, Run, Texture, Uniform, Work};

/// Shaders that were each translated alone.
pub(crate) struct Program {
    target: Target,
    pub(crate) shaders: Vec<(ExecutionModel, Output)>,
}

impl Program {
    pub(crate) fn new(target: Target) -> Self {
        Self { target, shaders: Vec::new() }
    }

    pub(crate) fn of(target: Target, modules: &[&Module]) -> Verdict<Self> {
        modules.iter().try_fold(Self::new(target), |program, module| program.with(module, |options| options))
    }

    pub(crate) fn with(mut self, module: &Module, adjust: impl FnOnce(Options) -> Options) -> Verdict<Self> {
        self.shaders.push(routes::convert(module, adjust(Options::new(self.target)))?);
        Ok(self)
    }

    /// It misses as `failure`, unless Mesa lacks an extension. The sources of a miss are kept as the item `item`.
    pub(crate) fn reach(&self, context: &Context<'_>, item: &str, goal: Goal, failure: &str) -> Verdict<Results> {
        self.reach_with(context, item, goal, failure, |text| text.to_owned())
    }

    fn reach_with(
        &self,
        context: &Context<'_>,
        item: &str,
        goal: Goal,
        failure: &str,
        edit: impl Fn(&str) -> String,
    ) -> Verdict<Results> {
        let shaders =
            self.shaders.iter().map(|(stage, output)| (stage.0, edit(output.text().unwrap_or_default()))).collect();
        let request = Request { is_es: self.target.name().starts_with("essl"), shaders, goal };
        let log = match context.checkers.open_gl(&request)? {
            Ok(results) => return Ok(results),
            Err(log) => log,
        };
        self.keep(context, item)?;
        let lacks_extension =
            log.lines().next().is_some_and(|line| line.contains("extension `") && line.contains("unsupported"));
        Err(miss(if lacks_extension { "checker lacks an extension" } else { failure }, log))
    }

    pub(crate) fn keep(&self, context: &Context<'_>, item: &str) -> anyhow::Result<()> {
        self.shaders.iter().try_for_each(|(stage, output)| context.keep(item, &format!("{stage}.glsl"), output.bytes()))
    }

    /// Runs a job that has only buffers, with its specialization values as macros.
    pub(crate) fn dispatch(&self, context: &Context<'_>, item: &str, job: &Job) -> Verdict<Results> {
        let job::Work::Dispatch { groups } = job.work else { return Err(miss("unsupported", "this stage")) };
        let size = |resource: &job::Resource| if let Shape::Buffer { size } = resource.shape { size } else { 0 };
        let fill = |(resource, pattern): (_, &ByteBuf)| {
            pattern.iter().copied().cycle().take(size(resource)).collect::<Vec<_>>().into()
        };
        let rounds = job.rounds.iter().map(|round| job.resources.iter().zip(round).map(fill).collect()).collect();
        let buffer = |descriptor: Option<Descriptor>, element: u32| {
            let Some(Descriptor { set, binding }) = descriptor else { return job.push_constants };
            let resources = &job.bindings.iter().find(|it| (it.set, it.binding) == (set, binding))?.resources;
            resources.get(element as usize % resources.len().max(1)).copied()
        };
        let goal = Goal::Run(self.bind(rounds, Work::Dispatch(groups), buffer)?);
        let constants = &self.shaders[0].1.bindings().constants;
        self.reach_with(context, item, goal, "translation fails", |text| {
            define(text, constants, &job.shaders[0].specialization)
        })
    }

    /// Draws one triangle, and gives the pixels. Word `i` of every block is the float `i`, and a texture's first texel
    /// is 16 times its set, its binding and its sampler's binding.
    pub(crate) fn draw(&self, context: &Context<'_>, item: &str) -> Verdict<Vec<[u8; 4]>> {
        let words: Vec<u8> = (0..256u16).flat_map(|index| f32::from(index).to_le_bytes()).collect();
        let mut supplied = self.shaders.iter().flat_map(|shader| &shader.1.bindings().built_ins);
        let attribute = supplied.find(|it| it.built_in == BuiltIn::VertexIndex).map(|it| it.name.clone());
        let run = self.bind(vec![vec![words.into()]], Work::Draw(attribute), |_, _| Some(0))?;
        let results = self.reach(context, item, Goal::Run(run), "translation fails")?;
        Ok(results.iter().flatten().flatten().flatten().flat_map(|pixels| pixels.as_chunks().0).copied().collect())
    }

    fn bind(
        &self,
        rounds: Vec<Vec<ByteBuf>>,
        work: Work,
        buffer: impl Fn(Option<Descriptor>, u32) -> Option<usize>,
    ) -> Verdict<Run> {
        let mut run = Run { blocks: Vec::new(), uniforms: Vec::new(), textures: Vec::new(), rounds, work };
        for resource in self.shaders.iter().flat_map(|shader| &shader.1.bindings().resources) {
            let buffer = |element| {
                buffer(resource.descriptor, element)
                    .ok_or_else(|| miss("translation fails", "the map names a binding that the module lacks"))
            };
            for it in &resource.uniforms {
                run.uniforms.push(uniform(it, buffer(it.element)?)?);
            }
            let (Some(slot), Some(Descriptor { set, binding })) = (resource.slot, resource.descriptor) else {
                continue;
            };
            for element in 0..resource.count.unwrap_or(1) {
                let index = if resource.count == Some(1) { String::new() } else { format!("[{element}]") };
                let (name, slot) =
                    ((!slot.declared).then(|| format!("{}{index}", resource.name)), slot.index + element);
                if resource.kind == ResourceKind::CombinedTexture {
                    let sampler =
                        resource.sampler.map_or(0, |it| it.descriptor.binding + it.element + element % it.count);
                    run.textures.push(Texture {
                        unit: slot,
                        name,
                        color: [set, binding, sampler, element / resource.sampler.map_or(1, |it| it.count)]
                            .map(|it| 16 * it as u8),
                    });
                } else {
                    run.blocks.push(Block {
                        is_storage: resource.kind == ResourceKind::StorageBuffer,
                        slot,
                        name,
                        buffer: buffer(element)?,
                    });
                }
            }
        }
        Ok(run)
    }
}

fn uniform(it: &bindings::Uniform, buffer: usize) -> Verdict<Uniform> {
    let (family, shape) =
        it.type_name.split_at(it.type_name.find(|it: char| it.is_ascii_digit()).unwrap_or(it.type_name.len()));
    let sizes: Vec<u32> = shape.split('x').filter_map(|size| size.parse().ok()).collect();
    let (first, last) = (sizes.first().copied().unwrap_or(1), sizes.last().copied().unwrap_or(1));
    let (setter, columns) = match family {
        "mat" => (format!("Matrix{shape}fv"), first),
        "float" | "vec" => (format!("{last}fv"), 1),
        "int" | "ivec" => (format!("{last}iv"), 1),
        "uint" | "uvec" => (format!("{last}uiv"), 1),
        _ => return Err(miss("unsupported", format_args!("a uniform of type {}", it.type_name))),
    };
    let (count, stride) = (it.length.unwrap_or(1), it.array_stride.unwrap_or(0));
    let between = it.matrix_stride.unwrap_or(0);
    let (column_step, row_step) = if it.row_major { (4, between) } else { (between, 4) };
    let offset = |word: u32| {
        it.offset + word / (columns * last) * stride + word / last % columns * column_step + word % last * row_step
    };
    Ok(Uniform {
        name: it.name.clone(),
        setter,
        count,
        buffer,
        offsets: (0..count * columns * last).map(offset).collect(),
    })
}

/// Defines the macro of each constant after the first line. The spelling of its default tells its type.
fn define(text: &str, constants: &[bindings::Constant], values: &[(u32, u32)]) -> String {
    let definition = |&(id, bits): &(u32, u32)| {
        let name = constants.iter().find(|it| it.id == id)?.macro_name.as_deref()?;
        let default = text.split_once(&format!("#define {name} "))?.1.lines().next()?;
        let value = match default {
            "true" | "false" => (bits != 0).to_string(),
            _ if default.ends_with('u') => format!("{bits}u"),
            _ if default.contains(['.', 'e']) => format!("{:?}", f32::from_bits(bits)),
            _ => bits.cast_signed().to_string(),
        };
        Some(format!("#define {name} {value}\n"))
    };
    text.replacen('\n', &format!("\n{}", values.iter().filter_map(definition).collect::<String>()), 1)
}
