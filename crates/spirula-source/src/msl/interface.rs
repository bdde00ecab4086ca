//! A stage's inputs and outputs. Metal has only scalars and vectors there, so each variable is taken apart.

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, Decoration as D, ExecutionModel as Stage, GlslStd450 as G, StorageClass};
use spirula_ir::{Decorations, Global, Operand, Type, TypeKind};

use super::Printer;
use super::legalize::Use;
use super::needs::{Extra, Need};
use crate::bindings::Variable;
use crate::print::prelude::*;
use crate::print::{FLOAT, Node, OTHER, Precedence, Shape, UINT};

/// More steps than any interface that Metal takes can need.
const MAX_STEPS: u32 = 4096;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Qualities: u8 {
        const FLAT = 1;
        const LINEAR = 2;
        const CENTROID = 4;
        const SAMPLE = 8;
        const PER_PRIMITIVE = 16;
        const INVARIANT = 32;
        const SECOND_SOURCE = 64;
    }
}

/// A scalar or vector with a location, or a whole built-in.
pub(super) struct Leaf {
    pub(super) global: Global,
    /// From the variable, or from a mesh's element of it.
    pub(super) path: SmallVec<[Operand; 2]>,
    pub(super) ty: Type,
    pub(super) built_in: Option<BuiltIn>,
    pub(super) qualities: Qualities,
    location: u32,
    component: u32,
}

impl Leaf {
    fn place(&self) -> (u32, bool) {
        (self.location, self.qualities.contains(Qualities::SECOND_SOURCE))
    }
}

/// The leaves of one direction.
#[derive(Default)]
pub(super) struct Leaves {
    pub(super) located: Vec<Leaf>,
    pub(super) built_ins: Vec<Leaf>,
    steps: u32,
}

impl Printer<'_> {
    /// The type that the paths into a variable start from, and whether a mesh has one of those for each element.
    #[inline]
    fn root(&self, global: Global) -> (Type, bool) {
        let ty = self.module.contents(global);
        let is_arrayed = self.entry.stage == Stage::MeshEXT && self.module.global_class(global) == StorageClass::Output;
        (if is_arrayed { self.module.part_type(ty, None).unwrap_or(ty) } else { ty }, is_arrayed)
    }

    pub(super) fn take_apart(&mut self, global: Global, leaves: &mut Leaves) {
        let (module, (ty, _)) = (self.module, self.root(global));
        self.state.out.offset = module.globals[global].offset;
        let qualities = Qualities::empty();
        let mut leaf = Leaf { global, path: SmallVec::new(), ty, built_in: None, qualities, location: 0, component: 0 };
        self.decorate(&mut leaf, module.globals[global].decorations);
        self.walk(leaf, leaves);
    }

    fn decorate(&mut self, leaf: &mut Leaf, decorations: Decorations) {
        for decoration in self.module.decorations(decorations) {
            let number = || self.module.list(decoration.operands).first().and_then(|it| it.literal()).unwrap_or(0);
            match decoration.kind {
                D::Location => leaf.location = number(),
                D::Component => leaf.component = number().min(3),
                D::BuiltIn => leaf.built_in = Some(BuiltIn(number())),
                D::Index => leaf.qualities.set(Qualities::SECOND_SOURCE, number() != 0),
                D::Flat => leaf.qualities |= Qualities::FLAT,
                D::NoPerspective => leaf.qualities |= Qualities::LINEAR,
                D::Centroid => leaf.qualities |= Qualities::CENTROID,
                D::Sample => leaf.qualities |= Qualities::SAMPLE,
                D::PerPrimitiveEXT => leaf.qualities |= Qualities::PER_PRIMITIVE,
                D::Invariant => leaf.qualities |= Qualities::INVARIANT,
                kind @ (D::PerVertexKHR | D::ExplicitInterpAMD | D::PerViewNV) => {
                    self.refuse(format_args!("the decoration {kind}"))
                }
                _ => {}
            }
        }
    }

    /// Returns the location after it. Recursion is bounded by the depth of types.
    fn walk(&mut self, whole: Leaf, leaves: &mut Leaves) -> u32 {
        let mut location = whole.location;
        if whole.built_in.is_some() {
            leaves.built_ins.push(whole);
            return location;
        }
        let shape = self.shape(whole.ty);
        if shape != OTHER {
            if !matches!(shape.bits, 16 | 32) || whole.component + shape.lanes > 4 {
                self.refuse(format_args!("an input or output of type {}", self.module.type_name(whole.ty)));
            }
            leaves.located.push(whole);
            return location.saturating_add(1);
        }
        use TypeKind::{Array, Matrix, Struct, Vector};
        if !matches!(self.module.kind(whole.ty), Struct(_) | Array { .. } | Matrix { .. } | Vector { .. }) {
            self.refuse_type(whole.ty);
            return location;
        }
        for index in 0..self.module.part_count(whole.ty).unwrap_or(u32::MAX) {
            leaves.steps += 1;
            if leaves.steps > MAX_STEPS {
                self.refuse("this many inputs or outputs");
                break;
            }
            let ty = self.module.part_type(whole.ty, Some(index)).unwrap_or(Type::U32);
            let mut part = Leaf { path: SmallVec::from_slice(&whole.path), ty, location, ..whole };
            part.path.push(Operand::Literal(index));
            if let Some(member) = self.module.members(whole.ty).get(index as usize) {
                self.decorate(&mut part, member.decorations);
            }
            location = self.walk(part, leaves);
        }
        location
    }

    /// Whether the pipeline's fixed parts lie on that side, where a location has one field however it is shared.
    fn is_end(&self, is_input: bool) -> bool {
        self.entry.stage == if is_input { Stage::Vertex } else { Stage::Fragment }
    }

    /// The leaves of each field. They must be sorted.
    pub(super) fn fields<'l>(&self, leaves: &'l [Leaf], is_input: bool) -> impl Iterator<Item = &'l [Leaf]> + use<'l> {
        let is_end = self.is_end(is_input);
        leaves.chunk_by(move |a, b| is_end && a.place() == b.place())
    }

    pub(super) fn sort_leaves(leaves: &mut Leaves) {
        leaves.located.sort_by_key(|it| (it.place(), it.component));
    }

    fn field_shape(&self, field: &[Leaf], is_input: bool) -> Shape {
        let shape = self.shape(field[0].ty);
        let end = || field.iter().map(|it| it.component + self.shape(it.ty).lanes).max().unwrap_or(1);
        if self.is_end(is_input) { shape.times(end().min(4)) } else { shape }
    }

    fn field_name(&mut self, first: &Leaf, is_input: bool) {
        self.put("location");
        self.number(first.location);
        if first.component > 0 && !self.is_end(is_input) {
            self.put("_");
            self.number(first.component);
        }
        if first.qualities.contains(Qualities::SECOND_SOURCE) {
            self.put("_second");
        }
    }

    fn is_interpolant(&self, leaf: &Leaf) -> bool {
        self.state.survey.of(leaf.global).contains(Use::INTERPOLATED) && !leaf.qualities.contains(Qualities::FLAT)
    }

    pub(super) fn declare_field(&mut self, field: &[Leaf], is_input: bool) {
        let (first, shape) = (&field[0], self.field_shape(field, is_input));
        let (has, is_interpolant) = (|quality| first.qualities.contains(quality), self.is_interpolant(first));
        let perspective = if has(Qualities::LINEAR) { "no_perspective" } else { "perspective" };
        self.state.out.offset = self.module.globals[first.global].offset;
        self.state.out.indent();
        if is_interpolant {
            self.put("interpolant<");
            self.shape_name(shape);
            self.put_all([", interpolation::", perspective, ">"]);
        } else {
            self.shape_name(shape);
        }
        self.put(" ");
        let start = self.here();
        self.field_name(first, is_input);
        let name = String::from_utf8(self.state.out.bytes[start..].to_vec()).unwrap_or_default();
        let map = &mut self.state.bindings;
        if is_input { &mut map.inputs } else { &mut map.outputs }.push(Variable::new(name, first.location));
        let (attribute, limit) = match (self.is_end(is_input), is_input) {
            (true, true) => (" [[attribute(", 31),
            (true, false) => (" [[color(", 8),
            (false, _) => (" [[user(locn", u32::MAX),
        };
        if first.location >= limit {
            self.refuse(format_args!("the location {} in this stage", first.location));
        }
        self.put(attribute);
        self.number(first.location);
        if first.component > 0 && !self.is_end(is_input) {
            self.put("_");
            self.number(first.component);
        }
        self.put(if has(Qualities::SECOND_SOURCE) { "), index(1)" } else { ")" });
        match (has(Qualities::SAMPLE), has(Qualities::CENTROID), has(Qualities::LINEAR)) {
            _ if !is_input || self.is_end(true) || is_interpolant => {}
            _ if has(Qualities::FLAT) || has(Qualities::PER_PRIMITIVE) || shape.sign().is_some() => self.put(", flat"),
            (true, ..) => self.put_all([", sample_", perspective]),
            (_, true, _) => self.put_all([", centroid_", perspective]),
            (_, _, true) => self.put(", center_no_perspective"),
            _ => {}
        }
        self.put("]];\n");
    }

    /// The part of a field that one of its leaves is.
    fn field_part(&mut self, holder: &str, field: &[Leaf], leaf: &Leaf, is_input: bool) {
        self.put(holder);
        self.field_name(&field[0], is_input);
        let lanes = self.shape(leaf.ty).lanes;
        if lanes < self.field_shape(field, is_input).lanes {
            self.put(".");
            (leaf.component..leaf.component + lanes).for_each(|lane| self.lane(lane));
        }
    }

    /// A leaf in its variable. A mesh's is that of the vertex or primitive that is being copied.
    pub(super) fn leaf(&mut self, leaf: &Leaf) {
        self.global_name(leaf.global);
        let (root, is_arrayed) = self.root(leaf.global);
        if is_arrayed {
            self.put("[stage_index]");
        }
        if !leaf.path.is_empty() {
            self.parts(root, &leaf.path);
        }
    }

    /// Starts a statement that sets an input, which it also declares if it is all of its variable.
    pub(super) fn set_input(&mut self, leaf: &Leaf) {
        self.state.out.indent();
        if leaf.path.is_empty() {
            self.type_name(leaf.ty);
            self.put(" ");
        }
        self.leaf(leaf);
        self.put(" = ");
    }

    pub(super) fn copy_in(&mut self, field: &[Leaf]) {
        let whole = self.field_shape(field, true);
        for leaf in field {
            let shape = self.shape(leaf.ty);
            self.set_input(leaf);
            self.convert(whole.times(shape.lanes), shape, Precedence::Lowest, |this, _| {
                this.field_part("stage_input.", field, leaf, true)
            });
            match (leaf.qualities.contains(Qualities::SAMPLE), leaf.qualities.contains(Qualities::CENTROID)) {
                _ if !self.is_interpolant(leaf) => {}
                (true, _) => {
                    self.put(".interpolate_at_sample");
                    self.group(true, |this| this.system_value("sample_id", UINT));
                }
                (_, true) => self.put(".interpolate_at_centroid()"),
                _ => self.put(".interpolate_at_center()"),
            }
            self.put(";\n");
        }
    }

    pub(super) fn copy_out(&mut self, holder: &str, field: &[Leaf]) {
        let whole = self.field_shape(field, false);
        for leaf in field {
            let shape = self.shape(leaf.ty);
            self.state.out.indent();
            self.field_part(holder, field, leaf, false);
            self.put(" = ");
            self.convert(shape, whole.times(shape.lanes), Precedence::Lowest, |this, _| this.leaf(leaf));
            self.put(";\n");
        }
    }

    pub(super) fn interpolate(&mut self, node: Node<'_>, op: G) {
        let source = super::images::source(self.view(), node.operands[0], false);
        let mut leaves = Leaves::default();
        if let Some((global, _)) = source.filter(|it| self.shape(self.module.contents(it.0)) != OTHER) {
            self.take_apart(global, &mut leaves);
        }
        let (Some((global, lane)), [leaf]) = (source, &leaves.located[..]) else {
            return self.refuse(format_args!("{op} on a built-in, or on a part of an array, matrix or struct"));
        };
        self.state.needs.note(Need::Global(global));
        if !self.is_interpolant(leaf) {
            return self.load(node.operands[0], node.ty);
        }
        self.need(Need::Extra(Extra::Input));
        self.put(".");
        self.field_name(leaf, true);
        match op {
            G::InterpolateAtCentroid => self.put(".interpolate_at_centroid()"),
            G::InterpolateAtSample => {
                self.put(".interpolate_at_sample");
                self.arguments([(node.operands[1], UINT)]);
            }
            // Metal counts from the pixel's corner.
            _ => {
                self.put(".interpolate_at_offset(");
                self.value_as(node.operands[1], FLOAT.times(2), Precedence::Additive);
                self.put(" + 0.5f)");
            }
        }
        self.parts(leaf.ty, lane.as_slice());
    }
}
