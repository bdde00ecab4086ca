//! Buffers: their types, their layouts, and moving whole parts of them.
//!
//! Binding 0 is the input and 1 the output. The cells are at 2 and 3, and the buffers of random types at 4 and 5.

use super::types::{Aggregate, Class, F32, Place, Type, U32, Value};
use super::{Feature, Generator};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    Std140,
    Std430,
    Scalar,
    /// Scalar alignment, with random gaps.
    Padded,
}

/// A type as it lies in a buffer.
#[derive(Clone)]
struct Laid {
    ty: Type,
    size: usize,
    alignment: usize,
    /// What the struct that holds it must say of the matrices in it.
    decorations: Vec<String>,
}

impl Rule {
    fn lanes(self, ty: Type) -> Laid {
        let bytes = ty.bits() / 8;
        let aligned_lanes =
            if matches!(self, Self::Scalar | Self::Padded) { 1 } else { ty.lanes().next_power_of_two() };
        Laid { ty, size: bytes * ty.lanes(), alignment: bytes * aligned_lanes, decorations: Vec::new() }
    }

    /// The alignment of an array, matrix or struct whose parts have `alignment`.
    fn outer_alignment(self, alignment: usize) -> usize {
        if self == Self::Std140 { alignment.max(16) } else { alignment }
    }
}

/// The most scalars in a buffer of random type. A driver takes long over each one that is loaded or stored.
const SCALARS: usize = 40;

impl Generator {
    pub(super) fn input_buffer(&mut self, words: usize) -> Place {
        let (ty, class) =
            (self.block_of(&vec![U32; words]), self.random.one_of(&[Class::Uniform, Class::StorageBuffer]));
        self.buffer(ty, class, 0)
    }

    /// A block of scalars and vectors.
    pub(super) fn block_of(&mut self, members: &[Type]) -> Type {
        let members: Vec<Laid> = members.iter().map(|&ty| Rule::Std430.lanes(ty)).collect();
        self.lay_struct(Rule::Std430, &members, true, false).ty
    }

    fn buffer(&mut self, ty: Type, class: Class, binding: usize) -> Place {
        let id = self.module.id();
        self.module.buffer(id, class, ty, binding);
        self.maybe_name(id);
        Place { raw: self.module.has_floats(ty), ..Place::variable(id, ty, class) }
    }

    pub(super) fn declare_cells(&mut self) {
        let length = self.random.between(2, 3);
        let cells = self.lay_array(Rule::Std430, Rule::Std430.lanes(U32), length);
        let ty = self.lay_struct(Rule::Std430, &[cells], true, false).ty;
        for binding in [2, 3] {
            let buffer = self.buffer(ty, Class::StorageBuffer, binding);
            self.globals.push(buffer);
        }
    }

    pub(super) fn declare_laid_out_buffers(&mut self) {
        if !self.uses(Feature::Layouts, 100) {
            return;
        }
        // Both buffers have the same shape, so that parts can be copied between two layouts.
        let count = self.random.between(2, 3);
        let shapes: Vec<Type> = (0..count).map(|_| self.shape(SCALARS / count, 3)).collect();
        let source = self.random.one_of(&[Class::Uniform, Class::StorageBuffer]);
        for (binding, class) in [(4, source), (5, Class::StorageBuffer)] {
            let rule = if self.uses(Feature::PaddedLayout, 50) {
                Rule::Padded
            } else if self.uses(Feature::ScalarLayout, 50) {
                Rule::Scalar
            } else {
                self.random.one_of(&[Rule::Std140, Rule::Std430])
            };
            let members: Vec<Laid> = shapes.iter().map(|&shape| self.lay(rule, class, shape)).collect();
            let shuffled = self.uses(Feature::ShuffledOffsets, 60);
            let ty = self.lay_struct(rule, &members, true, shuffled).ty;
            let buffer = Place { writable: binding == 5, ..self.buffer(ty, class, binding) };
            if !buffer.writable && class == Class::StorageBuffer {
                self.module.decorate(buffer.id, "NonWritable");
            }
            self.globals.push(buffer);
        }
    }

    /// A type with no layout, of at most `scalars` scalars.
    fn shape(&mut self, scalars: usize, depth: usize) -> Type {
        let (count, columns, rows) = (self.random.between(2, 3), self.random.between(2, 4), self.random.between(2, 4));
        let nests = depth > 0 && scalars >= count;
        match self.random.below(10) {
            0..=2 if nests => {
                let element = self.shape(scalars / count, depth - 1);
                self.module.plain_aggregate(true, vec![element; count])
            }
            3..=4 if nests => {
                let members = (0..count).map(|_| self.shape(scalars * 2 / (count + 1), depth - 1)).collect();
                self.module.plain_aggregate(false, members)
            }
            0..=7 if scalars >= 4 => {
                let rows = rows.min(scalars / 2);
                Type::Matrix { columns: columns.min(scalars / rows), rows }
            }
            _ => {
                let scalar = if self.random.chance(30) { F32 } else { self.any_int(1) };
                scalar.with_lanes(self.random.between(1, scalars.min(4)))
            }
        }
    }

    fn lay(&mut self, rule: Rule, class: Class, shape: Type) -> Laid {
        let members = self.module.members(shape);
        match shape {
            Type::Lanes(..) => {
                match (shape.bits(), class) {
                    (8, Class::Uniform) => self.module.require("UniformAndStorageBuffer8BitAccess"),
                    (16, Class::Uniform) => self.module.require("UniformAndStorageBuffer16BitAccess"),
                    (8, _) => self.module.require("StorageBuffer8BitAccess"),
                    (16, _) => self.module.require("StorageBuffer16BitAccess"),
                    _ => {}
                }
                rule.lanes(shape)
            }
            Type::Matrix { columns, rows } => {
                let (major, count, lanes) =
                    self.random.one_of(&[("RowMajor", rows, columns), ("ColMajor", columns, rows)]);
                let (stride, alignment) = self.stride(rule, &rule.lanes(F32.with_lanes(lanes)));
                let decorations = vec![major.to_owned(), format!("MatrixStride {stride}")];
                Laid { ty: shape, size: stride * count, alignment, decorations }
            }
            Type::Aggregate(_) if self.module.is_struct(shape) => {
                let members: Vec<Laid> = members.into_iter().map(|member| self.lay(rule, class, member)).collect();
                let shuffled = self.uses(Feature::ShuffledOffsets, 40);
                self.lay_struct(rule, &members, false, shuffled)
            }
            Type::Aggregate(_) => {
                let element = self.lay(rule, class, members[0]);
                self.lay_array(rule, element, members.len())
            }
        }
    }

    fn gap(&mut self, rule: Rule, alignment: usize) -> usize {
        if rule == Rule::Padded { alignment * self.random.below(4) } else { 0 }
    }

    /// The stride and alignment of a run of `element`.
    fn stride(&mut self, rule: Rule, element: &Laid) -> (usize, usize) {
        let alignment = rule.outer_alignment(element.alignment);
        (element.size.next_multiple_of(alignment) + self.gap(rule, alignment), alignment)
    }

    fn lay_array(&mut self, rule: Rule, element: Laid, length: usize) -> Laid {
        let (stride, alignment) = self.stride(rule, &element);
        let decorations = vec![(None, format!("ArrayStride {stride}"))];
        let ty = self.module.aggregate(Aggregate { is_array: true, members: vec![element.ty; length], decorations });
        Laid { ty, size: stride * length, alignment, ..element }
    }

    fn lay_struct(&mut self, rule: Rule, members: &[Laid], is_block: bool, shuffled: bool) -> Laid {
        let mut order: Vec<usize> = (0..members.len()).collect();
        if shuffled {
            self.random.shuffle(&mut order);
        }
        let mut decorations = Vec::from_iter(is_block.then(|| (None, "Block".to_owned())));
        let mut end = 0_usize;
        for index in order {
            let member = &members[index];
            let offset = end.next_multiple_of(member.alignment) + self.gap(rule, member.alignment);
            decorations.push((Some(index), format!("Offset {offset}")));
            decorations.extend(member.decorations.iter().map(|text| (Some(index), text.clone())));
            end = offset + member.size;
        }
        let alignment = rule.outer_alignment(members.iter().fold(1, |most, member| member.alignment.max(most)));
        let members = members.iter().map(|member| member.ty).collect();
        let ty = self.module.aggregate(Aggregate { is_array: false, members, decorations });
        Laid { ty, size: end.next_multiple_of(alignment), alignment, decorations: Vec::new() }
    }

    pub(super) fn access_laid_out(&mut self) {
        let [.., source, target] = self.globals[..] else { return };
        match self.random.below(8) {
            0 if self.uses(Feature::WholeBlocks, 100) => self.read_whole(source),
            0..=2 => {
                let part = self.narrow(source);
                self.read_whole(part);
            }
            3..=4 => {
                let part = self.narrow(target);
                self.overwrite(part);
                // Now its floats are known to be small.
                if matches!(part.ty, Type::Matrix { .. }) && self.uses(Feature::Matrices, 70) {
                    let matrix = self.load(part);
                    self.multiply_by(matrix);
                }
            }
            _ => {
                let part = self.narrow(target);
                self.overwrite_laid_out(part);
            }
        }
    }

    /// Loads `place`, and at times copies it to a variable, where it can be indexed dynamically.
    fn read_whole(&mut self, place: Place) {
        let value = self.load(place);
        let plain = self.module.without_layout(value.ty);
        if plain != value.ty && self.uses(Feature::CopyLogical, 60) {
            let copy = self.copy_logical(value, plain);
            let variable = self.local(copy);
            let part = self.narrow(variable);
            self.access(part);
        } else {
            self.keep(value);
        }
    }

    /// Stores to a place in a buffer, for choice from a place of the same shape in another.
    pub(super) fn overwrite_laid_out(&mut self, place: Place) {
        let shape = self.module.without_layout(place.ty);
        let roots = self.globals.iter().filter(|root| root.in_buffer() && root.id != place.root);
        let mut types: Vec<Type> = roots.flat_map(|root| self.paths(root.ty)).map(|path| path.1).collect();
        types.retain(|&ty| {
            ty == place.ty || self.allows(Feature::CopyLogical) && self.module.without_layout(ty) == shape
        });
        let source = self.random.recent(types).and_then(|ty| self.place_of(ty, |other| other.root != place.root));
        let value = match source {
            Some(source) if self.random.chance(75) => self.load(source),
            _ if self.uses(Feature::CopyLogical, 50) => self.constant(shape),
            _ => self.constant(place.ty),
        };
        let value = if place.ty.is_aggregate() && self.random.chance(40) { self.insert(value) } else { value };
        let value = self.copy_logical(value, place.ty);
        self.store(place, value);
    }

    fn copy_logical(&mut self, value: Value, ty: Type) -> Value {
        if value.ty == ty {
            return value;
        }
        self.used.insert(Feature::CopyLogical);
        Value { raw: value.raw, ..self.op(ty, format!("CopyLogical {value}")) }
    }
}
