//! The parts of a module's inputs and outputs, and where each lies in a signature.
//!
//! Direct3D links stages by place as well as by semantic. So between stages the position comes first, and then each
//! location from zero on is a whole `float4`, used or not. Any stage's inputs are then a prefix of the outputs before it.

use std::ops::Range;

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, Decoration as D, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Decorations, Global, Module, Type, TypeKind};
use spirula_passes::legalize::is_per_vertex;

use super::HlslOptions;

/// The rows of a signature.
pub const MAX_ROWS: u32 = 32;
const MAX_TARGETS: u32 = 8;
/// The most parts that are visited, of which a valid shader has far fewer.
const MAX_PARTS: usize = 4096;

/// Where an element is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// Among what the stage before gives.
    Input,
    /// Among what the stage gives for each vertex or pixel.
    Output,
    /// Among a patch's own values.
    Patch,
    /// Among a mesh's values for each primitive.
    Primitive,
    /// After the inputs, among the system values that no stage gives.
    Parameter,
}

/// The order of a group's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The position, or a patch's tessellation factors.
    Leading(u32),
    /// A location.
    Location(u32),
    /// Any other built-in, and which of its elements.
    Trailing(BuiltIn, u32),
}

/// How a pixel shader's input is interpolated, with DXIL's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Not at all.
    Constant = 1,
    /// At the pixel's center.
    Linear = 2,
    /// Within the covered area.
    Centroid = 3,
    /// In screen space, at the pixel's center.
    NoPerspective = 4,
    /// In screen space, within the covered area.
    NoPerspectiveCentroid = 5,
    /// At each sample.
    Sample = 6,
    /// In screen space, at each sample.
    NoPerspectiveSample = 7,
}

impl Interpolation {
    /// At the same place, in screen space.
    #[must_use]
    pub fn without_perspective(self) -> Self {
        match self {
            Self::Centroid | Self::NoPerspectiveCentroid => Self::NoPerspectiveCentroid,
            Self::Sample | Self::NoPerspectiveSample => Self::NoPerspectiveSample,
            _ => Self::NoPerspective,
        }
    }
}

/// A part of an input or output variable.
#[derive(Clone)]
pub struct Part {
    /// The variable.
    pub global: Global,
    /// The part's type.
    pub ty: Type,
    /// The indices that lead to it, after any index of a vertex.
    pub steps: SmallVec<[u32; 4]>,
    /// Where it is declared.
    pub group: Group,
    /// Whether the stage gives it.
    pub is_output: bool,
    /// Whether the variable has an element for each vertex.
    pub is_arrayed: bool,
    /// Those of the variable, and of the latest member that has any.
    decorations: [Decorations; 2],
}

/// What a part that is not divided further stands for.
#[derive(Clone, Copy)]
pub enum Place {
    /// A built-in, whole.
    BuiltIn(BuiltIn),
    /// A scalar or vector at a location.
    Row(Row),
}

/// Where a scalar or vector lies.
#[derive(Clone, Copy)]
pub struct Row {
    /// Below [`MAX_ROWS`].
    pub location: u32,
    /// Its first component.
    pub component: u32,
    /// The vertex of the primitive whose own value it is.
    pub vertex: Option<u32>,
}

impl Part {
    /// The whole of a global, if it belongs in a signature. Unused ones do where another stage may count on them.
    #[inline]
    pub fn whole(module: &Module, stage: Stage, global: Global, is_used: bool) -> Option<Self> {
        let (class, own) = (module.global_class(global), module.globals[global].decorations);
        let is_output = class == StorageClass::Output;
        if !is_output && class != StorageClass::Input {
            return None;
        }
        let is_needed = is_used
            || module.built_in(own).is_none() && (is_output || !matches!(stage, Stage::Vertex | Stage::Fragment));
        if !is_needed {
            return None;
        }
        let group = if is_output { Group::Output } else { Group::Input };
        let is_arrayed = is_per_vertex(module, stage, global);
        let part = Self {
            global,
            ty: Type::VOID,
            steps: SmallVec::new(),
            group,
            is_output,
            is_arrayed,
            decorations: [own; 2],
        };
        Some(Self { ty: part.root_type(module), ..part })
    }

    /// The type that the steps start from.
    #[inline]
    pub fn root_type(&self, module: &Module) -> Type {
        let whole = module.contents(self.global);
        if self.is_arrayed { module.part_type(whole, None).unwrap_or(whole) } else { whole }
    }

    /// Whether it or its variable has a decoration.
    #[inline]
    pub fn is_decorated(&self, module: &Module, kind: D) -> bool {
        module.has_decoration(self.decorations[0], kind) || module.has_decoration(self.decorations[1], kind)
    }

    /// Its part `index`.
    #[must_use]
    pub fn descend(&self, module: &Module, index: u32) -> Self {
        let member = module.members(self.ty).get(index as usize);
        let own = member.map(|it| it.decorations).filter(|&it| !module.decorations(it).is_empty());
        let mut steps = SmallVec::from_slice(&self.steps);
        steps.push(index);
        Self {
            ty: module.part_type(self.ty, Some(index)).unwrap_or(Type::VOID),
            steps,
            decorations: [self.decorations[0], own.unwrap_or(self.decorations[1])],
            ..*self
        }
    }

    /// The same part, declared elsewhere.
    #[must_use]
    pub fn moved(self, group: Group) -> Self {
        Self { group, ..self }
    }

    /// How a pixel shader gets it.
    pub fn interpolation(&self, module: &Module, is_flat: bool) -> Interpolation {
        let has = |kind| self.is_decorated(module, kind);
        let place = match has(D::Sample) {
            _ if is_flat || has(D::Flat) || has(D::PerPrimitiveEXT) => return Interpolation::Constant,
            true => Interpolation::Sample,
            false if has(D::Centroid) => Interpolation::Centroid,
            false => Interpolation::Linear,
        };
        if has(D::NoPerspective) { place.without_perspective() } else { place }
    }
}

/// Divides variables into what has a [`Place`].
pub struct Divider<'a> {
    module: &'a Module,
    stage: Stage,
    visited: usize,
    location: Option<u32>,
    leaves: SmallVec<[(Part, Place); 2]>,
}

impl<'a> Divider<'a> {
    /// One for all the variables of a stage.
    pub fn new(module: &'a Module, stage: Stage) -> Self {
        Self { module, stage, visited: 0, location: None, leaves: SmallVec::new() }
    }

    /// The parts of a whole variable, in order. Of a block of built-ins, only the members that `is_used` are given.
    ///
    /// # Errors
    ///
    /// The name of what Direct3D does not have.
    pub fn divide(
        &mut self,
        whole: Part,
        is_used: &dyn Fn(u32) -> bool,
    ) -> Result<impl Iterator<Item = (Part, Place)> + use<'_>, String> {
        self.leaves.clear();
        self.location = self.module.decoration_number(whole.decorations[0], D::Location);
        self.visit(whole, is_used)?;
        Ok(self.leaves.drain(..))
    }

    fn visit(&mut self, mut part: Part, is_used: &dyn Fn(u32) -> bool) -> Result<(), String> {
        let module = self.module;
        self.visited += 1;
        if part.is_decorated(module, D::Patch) {
            part.group = Group::Patch;
        } else if part.is_output && part.is_decorated(module, D::PerPrimitiveEXT) {
            part.group = Group::Primitive;
        }
        if let Some(built_in) = module.built_in(part.decorations[1]) {
            self.leaves.push((part, Place::BuiltIn(built_in)));
            return Ok(());
        }
        let is_composite = module.is_aggregate(part.ty) || matches!(module.kind(part.ty), TypeKind::Matrix { .. });
        let Some(count) = module.part_count(part.ty).filter(|_| is_composite) else { return self.locate(part, None) };
        let by_vertex = part.steps.is_empty() && part.is_decorated(module, D::PerVertexKHR);
        for index in 0..count {
            if self.visited > MAX_PARTS {
                return Err("so many inputs and outputs".to_owned());
            }
            match module.members(part.ty).get(index as usize).map(|it| it.decorations) {
                _ if by_vertex => {
                    let location = self.location;
                    self.visited += 1;
                    self.locate(part.descend(module, index), Some(index))?;
                    self.location = location;
                }
                Some(own) if module.built_in(own).is_some() && !is_used(index) => {}
                own => {
                    self.location = own.and_then(|own| module.decoration_number(own, D::Location)).or(self.location);
                    self.visit(part.descend(module, index), is_used)?;
                }
            }
        }
        Ok(())
    }

    /// Puts a scalar or vector at the next location.
    fn locate(&mut self, part: Part, vertex: Option<u32>) -> Result<(), String> {
        let module = self.module;
        let of = |index: usize, kind| module.decoration_number(part.decorations[index], kind);
        let number = |kind| of(1, kind).or_else(|| of(0, kind)).unwrap_or(0);
        let (component, location) =
            (number(D::Component), self.location.unwrap_or(u32::MAX).saturating_add(number(D::Index)));
        let scalar = if let TypeKind::Vector { component, .. } = module.kind(part.ty) { component } else { part.ty };
        let is_number = matches!(
            module.kind(scalar),
            TypeKind::Int { bits: ..=32, .. } | TypeKind::Float { bits: 16 | 32, encoding: None }
        );
        if !is_number || component.saturating_add(module.lanes(part.ty)) > 4 {
            return Err(format!("an input or output of type {}", module.type_name(part.ty)));
        }
        if location >= if self.stage == Stage::Fragment && part.is_output { MAX_TARGETS } else { MAX_ROWS } {
            return Err("an input or output with no location, or one past Direct3D's last".to_owned());
        }
        self.location = Some(location + 1);
        self.leaves.push((part, Place::Row(Row { location, component, vertex })));
        Ok(())
    }
}

/// The groups that link a stage with another.
pub fn linked_groups(stage: Stage) -> &'static [Group] {
    match stage {
        Stage::Vertex | Stage::MeshEXT => &[Group::Output],
        Stage::Fragment => &[Group::Input],
        Stage::Geometry => &[Group::Input, Group::Output],
        Stage::TessellationControl | Stage::TessellationEvaluation => &[Group::Input, Group::Output, Group::Patch],
        _ => &[],
    }
}

/// The locations that such a group declares, given a bit for each that it uses.
pub fn linked_locations(group: Group, options: &HlslOptions, used: u32) -> Range<u32> {
    let least = if group == Group::Patch { 0 } else { options.varyings.min(MAX_ROWS) };
    0..(u32::BITS - used.leading_zeros()).max(least)
}

/// The warning for an input that follows the last location, if the stages may disagree on where that is.
pub fn trailing_input_warning(options: &HlslOptions) -> Option<&'static str> {
    (options.varyings == 0).then_some(
        "a system value among the inputs follows the last location, so give this stage and the one before it one number of varyings",
    )
}
