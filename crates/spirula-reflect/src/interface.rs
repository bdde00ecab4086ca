//! The inputs and outputs of a stage.

use std::fmt;

use spirula_grammar::{BuiltIn, Decoration, StorageClass};

use crate::error::Result;
use crate::index::{Global, Index, NAME, Note};
use crate::type_table::TypeTable;
use crate::uses::Usage;
use crate::{Scalar, Stage, Type, TypeKind};

/// What it costs to hold one [`StageVariable`].
const STEPS: usize = 16;

/// An input or an output. A block gives one for each of its members.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageVariable {
    /// Its name, or an empty one. A member of a named block is `block.member`.
    pub name: String,
    /// Its type, without the array that [`arrayed`](Self::arrayed) stands for.
    pub ty: usize,
    /// Its first location. A built-in has none.
    pub location: Option<u32>,
    /// How many locations it takes.
    pub location_count: u32,
    /// Its first component in each location.
    pub component: u32,
    /// For a fragment output, which source of a blend it is.
    pub index: u32,
    /// The format of each of its vectors, unless it is a struct or Vulkan has no such format.
    pub format: Option<Format>,
    /// Which built-in it is.
    pub built_in: Option<BuiltIn>,
    /// Its HLSL semantic, where the module records that.
    pub semantic: Option<String>,
    /// How it is interpolated.
    pub interpolation: Interpolation,
    /// Whether it is decorated `Centroid`.
    pub centroid: bool,
    /// Whether it is decorated `Sample`.
    pub sample: bool,
    /// Whether there is one for each patch.
    pub patch: bool,
    /// Whether there is one for each primitive.
    pub per_primitive: bool,
    /// Whether the shader sees an array of them, with an element for each vertex or primitive.
    pub arrayed: bool,
    /// Whether the entry point uses it, or it has an initializer.
    pub used: bool,
}

/// How a value varies over a primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// With perspective.
    #[default]
    Smooth,
    /// Not at all.
    Flat,
    /// Linearly on the screen.
    NoPerspective,
    /// The shader gets each vertex's value.
    PerVertex,
}

impl Interpolation {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Smooth => "smooth",
            Self::Flat => "flat",
            Self::NoPerspective => "no_perspective",
            Self::PerVertex => "per_vertex",
        }
    }
}

/// The `VkFormat` that holds a scalar or a vector exactly. It displays as its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    scalar: Scalar,
    components: u32,
}

impl Format {
    pub(crate) fn new(scalar: Scalar, components: u32) -> Option<Self> {
        let exists = match scalar {
            Scalar::Signed(bits) | Scalar::Unsigned(bits) => matches!(bits, 8 | 16 | 32 | 64),
            Scalar::Float(bits) => matches!(bits, 16 | 32 | 64),
            Scalar::Bool | Scalar::EncodedFloat(..) => false,
        };
        (exists && (1..=4).contains(&components)).then_some(Self { scalar, components })
    }

    /// The type of each component.
    pub fn scalar(self) -> Scalar {
        self.scalar
    }

    /// How many components it has, from 1 to 4.
    pub fn components(self) -> u32 {
        self.components
    }

    /// Vulkan's number for it.
    pub fn as_raw(self) -> i32 {
        // Each unsigned format is followed by the signed one, and then by the one of floats.
        let unsigned = match self.scalar.bits() {
            8 => [13, 20, 27, 41],
            16 => [74, 81, 88, 95],
            32 => [98, 101, 104, 107],
            _ => [110, 113, 116, 119],
        };
        unsigned[self.components as usize - 1] + self.class() as i32
    }

    fn class(self) -> usize {
        match self.scalar {
            Scalar::Unsigned(_) => 0,
            Scalar::Signed(_) => 1,
            _ => 2,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut channels = "rgba".chars().take(self.components as usize);
        channels.try_for_each(|channel| write!(f, "{channel}{}", self.scalar.bits()))?;
        f.write_str(["_uint", "_sint", "_sfloat"][self.class()])
    }
}

/// A variable or member whose strings are still words.
#[derive(Clone, Default)]
struct Draft<'a> {
    variable: StageVariable,
    name: &'a [u32],
    semantic: Option<&'a [u32]>,
    per_task: bool,
}

impl<'a> Draft<'a> {
    fn take(&mut self, note: Note<'a>) {
        let variable = &mut self.variable;
        match note.kind {
            NAME => self.name = note.words,
            Decoration::UserSemantic => self.semantic = Some(note.words),
            Decoration::Location => variable.location = note.number(),
            Decoration::Component => variable.component = note.number().unwrap_or(0),
            Decoration::Index => variable.index = note.number().unwrap_or(0),
            Decoration::BuiltIn => variable.built_in = note.number().map(BuiltIn),
            Decoration::Flat => variable.interpolation = Interpolation::Flat,
            Decoration::NoPerspective => variable.interpolation = Interpolation::NoPerspective,
            Decoration::PerVertexKHR => variable.interpolation = Interpolation::PerVertex,
            Decoration::Centroid => variable.centroid = true,
            Decoration::Sample => variable.sample = true,
            Decoration::Patch => variable.patch = true,
            Decoration::PerPrimitiveEXT => variable.per_primitive = true,
            Decoration::PerTaskNV => self.per_task = true,
            _ => {}
        }
    }

    /// Whether the stage has an outer array around such a variable.
    fn is_arrayed(&self, stage: Stage, class: StorageClass) -> bool {
        use BuiltIn as B;
        let variable = &self.variable;
        let is_per_vertex =
            matches!(variable.built_in, None | Some(B::Position | B::PointSize | B::ClipDistance | B::CullDistance));
        match (stage, class == StorageClass::Input) {
            (Stage::TessellationControl, _) | (Stage::TessellationEvaluation | Stage::Geometry, true) => {
                is_per_vertex && !variable.patch
            }
            (Stage::Mesh, false) => !self.per_task,
            (Stage::Fragment, true) => variable.interpolation == Interpolation::PerVertex,
            _ => false,
        }
    }

    fn finish(self, index: &Index<'_>, types: &[Type], ty: usize, used: bool) -> Result<StageVariable> {
        index.spend(STEPS)?;
        let format = match types[types[ty].innermost].kind {
            TypeKind::Scalar(scalar) => Format::new(scalar, 1),
            TypeKind::Vector { scalar, components: rows } | TypeKind::Matrix { scalar, rows, .. } => {
                Format::new(scalar, rows)
            }
            _ => None,
        };
        let location = self.variable.location.filter(|_| self.variable.built_in.is_none());
        let location_count = location.map_or(0, |_| types[ty].locations);
        let (name, semantic) = (index.string(self.name)?, self.semantic.map(|it| index.string(it)).transpose()?);
        Ok(StageVariable { name, ty, location, location_count, format, semantic, used, ..self.variable })
    }
}

/// Appends the input or output `global`, or its members.
pub(crate) fn add(
    index: &Index<'_>,
    table: &mut TypeTable<'_>,
    stage: Stage,
    (global, usage): (&Global, &Usage),
    list: &mut Vec<StageVariable>,
) -> Result<()> {
    let mut draft = Draft::default();
    index.notes(global.id, |note| draft.take(note))?;
    let mut ty = table.add(global.ty)?;
    let types = &table.types;
    let innermost = &types[types[ty].innermost];
    if let TypeKind::Struct { .. } = innermost.kind {
        // A block says through its members that it is one for each patch, or comes from each vertex.
        index.notes(innermost.id, |note| {
            if let Decoration::Patch | Decoration::PerTaskNV | Decoration::PerVertexKHR = note.kind {
                draft.take(note);
            }
        })?;
    }
    if let TypeKind::Array { element, .. } = types[ty].kind
        && draft.is_arrayed(stage, global.class)
    {
        (ty, draft.variable.arrayed) = (element, true);
    }
    let TypeKind::Struct { members, is_block } = &types[ty].kind else {
        list.push(draft.finish(index, types, ty, usage.access.is_used() || global.initialized)?);
        return Ok(());
    };
    index.spend(members.len())?;
    if !is_block && members.iter().all(|member| member.built_in.is_none() && member.location.is_none()) {
        list.push(draft.finish(index, types, ty, usage.access.is_used() || global.initialized)?);
        return Ok(());
    }

    let (block, mut next) = (index.string(draft.name)?, draft.variable.location.take());
    let depth = draft.variable.arrayed.into();
    let mut drafts = vec![Draft { name: &[], ..draft }; members.len()];
    index.notes(types[ty].id, |note| drafts.get_mut(note.member as usize).map_or((), |draft| draft.take(note)))?;
    for ((mut draft, member), position) in drafts.into_iter().zip(members).zip(0..) {
        draft.variable.location = draft.variable.location.or(next);
        let used = usage.has_member(depth, position) || global.initialized;
        let mut variable = draft.finish(index, types, member.ty, used)?;
        next = variable.location.map(|location| location.saturating_add(variable.location_count)).or(next);
        if !block.is_empty() && !variable.name.is_empty() {
            index.spend(block.len() / 4)?;
            variable.name = [&block, ".", &variable.name].concat();
        }
        list.push(variable);
    }
    Ok(())
}

/// A scalar, a vector or a column of an input or output.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) location: u32,
    pub(crate) component: u32,
    pub(crate) scalar: Scalar,
    pub(crate) components: u32,
}

impl StageVariable {
    /// Appends its parts, taking a step from `steps` for each type that it visits. `None` means that those ran out.
    pub(crate) fn parts(&self, types: &[Type], steps: &mut usize, parts: &mut Vec<Part>) -> Option<()> {
        let mut pending: Vec<_> =
            self.location.map(|location| (self.ty, location, self.component)).into_iter().collect();
        while let Some((ty, mut location, component)) = pending.pop() {
            let mut spend = |count: u64| steps.checked_sub(count.try_into().ok()?).map(|left| *steps = left);
            let mut advance = |by: u32| {
                let here = location;
                location = here.saturating_add(by);
                here
            };
            let (scalar, components, vectors) = match types[ty].kind {
                TypeKind::Scalar(scalar) => (scalar, 1, 1),
                TypeKind::Vector { scalar, components } => (scalar, components, 1),
                TypeKind::Matrix { scalar, columns, rows } => (scalar, rows, columns),
                TypeKind::Pointer { .. } => (Scalar::Unsigned(64), 1, 1),
                TypeKind::Array { element, length, .. } => {
                    spend(length.value()?)?;
                    pending
                        .extend((0..length.value()?).map(|_| (element, advance(types[element].locations), component)));
                    continue;
                }
                TypeKind::Struct { ref members, .. } => {
                    spend(members.len() as u64)?;
                    for member in members {
                        location = member.location.unwrap_or(location);
                        pending.push((member.ty, location, member.component));
                        location = location.saturating_add(types[member.ty].locations);
                    }
                    continue;
                }
                _ => continue,
            };
            spend(u64::from(vectors) * u64::from(components.max(1)))?;
            let width = crate::type_table::vector_locations(scalar, components);
            parts.extend((0..vectors).map(|_| Part { location: advance(width), component, scalar, components }));
        }
        Some(())
    }
}
