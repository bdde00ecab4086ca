//! The layout that the entry points of several modules share.

use std::collections::BTreeMap;
use std::fmt;

use crate::print::plain;
use crate::{Access, Binding, Count, DescriptorKind, EntryPoint, Reflection, Stage, Stages, matching};

/// A pipeline layout for a set of entry points, and what keeps them from forming one pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pipeline {
    /// Every binding that any of them declares, by set and binding.
    pub bindings: Vec<PipelineBinding>,
    /// The ranges of push constants. No stage is in two of them.
    pub push_constant_ranges: Vec<PushConstantRange>,
    /// What does not fit together. The layout is of use only if this is empty.
    pub conflicts: Vec<Conflict>,
}

/// A binding of a [`Pipeline`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineBinding {
    /// Its descriptor set.
    pub set: u32,
    /// Its number in the set.
    pub binding: u32,
    /// The descriptor that serves every stage that uses it.
    pub kind: DescriptorKind,
    /// The count that serves them.
    pub count: Count,
    /// The stages that use it, or those that declare it if none does.
    pub stages: Stages,
    /// All that they do with it.
    pub access: Access,
}

/// A range of push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PushConstantRange {
    /// The stages that have this range.
    pub stages: Stages,
    /// Where it starts.
    pub offset: u32,
    /// Its bytes.
    pub size: u32,
}

/// Two entry points that do not fit together. It displays as one line of plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The modules of the two, counted from 0 in the order that they were given.
    pub modules: [usize; 2],
    pub(crate) message: String,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// An entry point, with where it comes from.
#[derive(Clone, Copy)]
pub(crate) struct Shader<'a> {
    pub(crate) module: usize,
    pub(crate) reflection: &'a Reflection,
    pub(crate) entry: &'a EntryPoint,
}

impl Shader<'_> {
    fn describe(&self, binding: &Binding) -> String {
        let in_use = binding.resources.clone().find(|&resource| self.entry.uses[resource].access.is_used());
        let name = in_use.map_or("", |resource| &self.reflection.resources[resource].declaration.name);
        format!("the {} `{}` in {self}", binding.kind, plain(name))
    }
}

impl fmt::Display for Shader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} shader `{}`", self.entry.stage, plain(&self.entry.name))
    }
}

impl Pipeline {
    /// Merges all the entry points of these modules.
    pub fn new<'a>(modules: impl IntoIterator<Item = &'a Reflection>) -> Self {
        let shaders: Vec<_> = (modules.into_iter().enumerate())
            .flat_map(|(module, reflection)| {
                reflection.entry_points.iter().map(move |entry| Shader { module, reflection, entry })
            })
            .collect();
        let mut pipeline = Self { push_constant_ranges: push_constant_ranges(&shaders), ..Self::default() };
        let mut sharers = BTreeMap::<_, Vec<_>>::new();
        for shader in &shaders {
            for binding in &shader.entry.bindings {
                sharers.entry((binding.set, binding.binding)).or_default().push((shader, binding));
            }
        }
        sharers.into_values().for_each(|sharers| pipeline.add_binding(sharers));
        matching::check(&shaders, &mut pipeline.conflicts);
        pipeline
    }

    fn add_binding(&mut self, mut sharers: Vec<(&Shader<'_>, &Binding)>) {
        // Vulkan asks nothing of a declaration that is not used.
        let is_used = sharers.iter().any(|(_, binding)| binding.access.is_used());
        sharers.retain(|(_, binding)| binding.access.is_used() == is_used);
        let (first, declared @ &Binding { set, binding, kind, count, access, .. }) = sharers[0];
        let mut merged = PipelineBinding { set, binding, kind, count, stages: Stages::default(), access };
        let mut is_reported = !is_used;
        for (shader, other) in sharers {
            let joined = merged.kind.join(other.kind);
            if joined != DescriptorKind::Mutable || [merged.kind, other.kind].contains(&joined) {
                merged.kind = joined;
            } else if !std::mem::replace(&mut is_reported, true) {
                let (one, another) = (first.describe(declared), shader.describe(other));
                let message = format!("set {set}, binding {binding} is {one}, but {another}");
                self.conflicts.push(Conflict { modules: [first.module, shader.module], message });
            }
            merged.count = merged.count.join(other.count);
            merged.stages.0 |= Stages::from(shader.entry.stage).0;
            merged.access |= other.access;
        }
        self.bindings.push(merged);
    }
}

fn push_constant_ranges(shaders: &[Shader<'_>]) -> Vec<PushConstantRange> {
    let mut ranges = Vec::<PushConstantRange>::new();
    for stage in Stages(!0).iter() {
        let Some((offset, end)) = extent(shaders, stage) else { continue };
        match ranges.iter_mut().find(|range| (range.offset, range.size) == (offset, end - offset)) {
            Some(same) => same.stages.0 |= Stages::from(stage).0,
            None => ranges.push(PushConstantRange { stages: stage.into(), offset, size: end - offset }),
        }
    }
    ranges
}

/// The start and end of all the push constants of one stage.
fn extent(shaders: &[Shader<'_>], stage: Stage) -> Option<(u32, u32)> {
    let blocks = shaders.iter().filter(|it| it.entry.stage == stage).filter_map(|it| it.entry.push_constants.as_ref());
    let extents = blocks.filter(|block| block.size > 0).map(|block| (block.offset, block.offset + block.size));
    extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
