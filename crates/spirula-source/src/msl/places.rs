//! What pointers lead to, and pointers as values.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Global, Op, Operand, Stride, Type, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

use super::Printer;
use super::layout::{Spot, Vectors, is_laid_out};
use super::needs::{Extra, Need};
use crate::plan::Home;
use crate::print::prelude::*;
use crate::print::{INT, Node, Precedence, Shape, UINT};

/// What has been written of a place.
#[derive(Clone, Copy)]
pub(super) struct Place {
    spot: Spot,
    /// Where its text starts.
    start: usize,
    class: StorageClass,
    /// Whether the text is a pointer to it so far.
    is_pointer: bool,
    /// Whether it is an array of buffers, whose elements are pointers.
    is_descriptors: bool,
    /// The buffer that it lies in, if that is named.
    buffer: Option<Global>,
    /// The column of a row-major matrix, which is written after the row.
    column: Option<Column>,
}

#[derive(Clone, Copy)]
struct Column {
    index: Operand,
    matrix: Vectors,
}

impl Printer<'_> {
    /// Writes what a pointer leads to.
    #[inline]
    pub(super) fn place(&mut self, pointer: Operand) -> Spot {
        let Some(variable) = pointer.local().filter(|&it| self.body[it].op.code() == Code::Variable) else {
            return self.other_place(pointer);
        };
        self.name(self.plan.name(variable));
        Spot::anywhere(self.module.pointee(self.body[variable].ty).unwrap_or(Type::VOID))
    }

    fn other_place(&mut self, pointer: Operand) -> Spot {
        let place = self.open_place(pointer);
        if matches!(place.class, StorageClass::Input | StorageClass::Output) {
            self.state.uses_whole_block |= self.module.is_block(self.module.innermost_element(place.spot.ty));
        }
        if place.column.is_some() || place.is_descriptors {
            self.refuse("a pointer to a column of a row-major matrix, or to an array of buffers, as a value");
        }
        self.dereference(place).spot
    }

    #[inline]
    fn dereference(&mut self, place: Place) -> Place {
        // A pointer to an array of no fixed length is one to its first element.
        if place.is_pointer && !matches!(self.module.kind(place.spot.ty), TypeKind::Array { length: None, .. }) {
            self.enclose(place.start, |this| this.put("(*"));
        }
        Place { is_pointer: false, ..place }
    }

    /// Recursion is bounded by the planner's depth for references.
    fn open_place(&mut self, pointer: Operand) -> Place {
        if let Some(Node { op, operands: [base, indices @ ..], .. }) = self.inlined(pointer)
            && op.is_access_chain()
        {
            let base = self.open_place(*base);
            return indices.iter().fold(base, |place, &index| self.step(place, index));
        }
        let (class, ty) = match self.module.kind(self.type_of(pointer)) {
            TypeKind::Pointer { class, pointee: Some(pointee), .. } => (class, pointee),
            _ => {
                self.refuse("untyped pointers");
                (StorageClass::Function, Type::VOID)
            }
        };
        let (spot, start) = (Spot::anywhere(ty), self.here());
        let mut place =
            Place { spot, start, class, is_pointer: false, is_descriptors: false, buffer: None, column: None };
        match pointer {
            Operand::Global(global) => {
                self.need(Need::Global(global));
                place.buffer = is_laid_out(class).then_some(global);
                place.is_descriptors = is_laid_out(class) && self.module.as_struct(ty).is_none();
            }
            Operand::Local(local) if self.is_reference(local) => self.name(self.plan.name(local)),
            _ => {
                self.value(pointer, Precedence::Postfix);
                place.is_pointer = true;
            }
        }
        place
    }

    /// Whether a pointer is a variable, or a parameter that stands for one.
    #[inline]
    pub(super) fn is_reference(&self, local: spirula_ir::Local) -> bool {
        let inst = self.body[local];
        inst.op.code() == Code::Variable
            || inst.op == Op::Param
                && self.module.storage_class(inst.ty) == Some(StorageClass::Function)
                && self.plan.home(local) == Home::Variable(local)
    }

    fn step(&mut self, place: Place, index: Operand) -> Place {
        let (module, whole) = (self.module, place.spot);
        let (number, is_laid_out) = (module.number(index), is_laid_out(place.class));
        let mut next = Place { is_pointer: false, is_descriptors: false, column: None, ..place };
        if is_laid_out {
            next.spot = self.state.layouts.step(module, whole, number);
        } else {
            next.spot.ty = module.part_type(whole.ty, number).unwrap_or(Type::VOID);
        }
        if let TypeKind::Struct(_) = module.kind(whole.ty) {
            if place.is_pointer {
                self.put("->")
            } else {
                self.put(".")
            }
            self.member_name(whole.ty, number.unwrap_or(0) as usize);
            if matches!(place.class, StorageClass::Input | StorageClass::Output) {
                self.note_built_in(whole.ty, number.unwrap_or(0) as usize);
            }
            return next;
        }
        self.dereference(place);
        let is_wrapped = match (module.kind(whole.ty), place.column) {
            _ if next.spot.is_scattered => {
                return Place { column: whole.vectors(module).map(|matrix| Column { index, matrix }), ..next };
            }
            (_, Some(Column { index: column, matrix })) => {
                if let Some(stride) = matrix.clipped_stride {
                    let row = self.shape(whole.ty).times(matrix.lanes);
                    self.clipped_part(place, index, stride, |this| this.stored_vector(row, !matrix.extent.is_plain));
                } else {
                    self.subscript(index, matrix.count);
                    self.put(if matrix.padding > 0 { ".spirula_value" } else { "" });
                }
                self.subscript(column, matrix.lanes);
                return next;
            }
            _ if let Some(stride) = whole.clipped_stride(module) => {
                self.clipped_part(place, index, stride, |this| this.stored_name(next.spot));
                return next;
            }
            (TypeKind::Array { length, .. }, _) if place.is_descriptors => {
                next.is_pointer = true;
                length.is_none()
            }
            (TypeKind::Array { .. }, _) if is_laid_out => self.state.layouts.padding(module, whole) > 0,
            (TypeKind::Matrix { .. }, _) => whole.vectors(module).is_some_and(|it| it.padding > 0),
            _ => false,
        };
        self.parts(whole.ty, &[index]);
        if is_wrapped {
            self.put(".spirula_value");
        }
        next
    }

    /// A part of a clipped array or matrix, whose type `name` writes.
    fn clipped_part(&mut self, first: Place, index: Operand, stride: u32, name: impl FnOnce(&mut Self)) {
        let is_constant = first.buffer.is_some_and(|it| !is_storage_buffer(self.module, it));
        let space = if is_constant { "constant " } else { "device " };
        self.put(" + ");
        self.value(index, Precedence::Multiplicative);
        self.put(" * ");
        self.number(stride);
        self.put(")");
        self.enclose(first.start, |this| {
            this.put_all(["(*(", space]);
            name(this);
            this.put_all(["*)((", space, "uchar*)&"]);
        });
    }

    fn note_built_in(&mut self, block: Type, member: usize) {
        let built_in = self.module.members(block).get(member).and_then(|it| self.module.built_in(it.decorations));
        if let Some(built_in) = built_in.filter(|it| !self.state.used_built_ins.contains(it)) {
            self.state.used_built_ins.push(built_in);
        }
    }

    /// A constant index past the end of a vector or matrix does not compile, and any value will do for it.
    pub(super) fn subscript(&mut self, index: Operand, count: u32) {
        self.put("[");
        match self.module.number(index) {
            Some(number) => self.number(number.min(count - 1)),
            None => self.value(index, Precedence::Lowest),
        }
        self.put("]");
    }

    pub(super) fn load(&mut self, pointer: Operand, ty: Type) {
        let start = self.here();
        let spot = self.place(pointer);
        match self.module.kind(ty) {
            TypeKind::Vector { count, .. } if self.lies_in_buffer(pointer) && spot.packs(self.module, count) => self
                .enclose(start, |this| {
                    this.type_name(ty);
                    this.put("(");
                }),
            TypeKind::Matrix { .. } if spot.matrix.is_some_and(|it| it.row_major) => {
                self.enclose(start, |this| this.put("transpose("))
            }
            _ => {}
        }
    }

    #[inline]
    pub(super) fn lies_in_buffer(&self, pointer: Operand) -> bool {
        self.module.storage_class(self.type_of(pointer)).is_some_and(is_laid_out)
    }

    /// A pointer, as the type that `name` writes.
    pub(super) fn address(&mut self, pointer: Operand, name: impl FnOnce(&mut Self)) {
        let is_value = pointer.local().is_some_and(|it| !self.is_reference(it)) || pointer.constant().is_some();
        match self.inlined(pointer) {
            Some(node) if node.op.is_access_chain() => self.chain_address(node, name),
            _ => self.group(true, |this| {
                this.group(true, name);
                if is_value {
                    return this.value(pointer, Precedence::Postfix);
                }
                this.put("&");
                this.place(pointer);
            }),
        }
    }

    /// The pointer that any kind of access chain gives, as the type that `name` writes.
    pub(super) fn chain_address(&mut self, node: Node<'_>, name: impl FnOnce(&mut Self)) {
        let (mut place, mut indices, mut lane) = (None, &node.operands[1..], None);
        self.put("(");
        self.group(true, name);
        let start = self.here();
        if !node.op.is_access_chain() {
            place = Some(self.offset_pointer(node.operands[0], indices[0]));
            indices = &indices[1..];
        }
        let mut place = place.unwrap_or_else(|| self.open_place(node.operands[0]));
        for &index in indices {
            // Nothing can take the address of a component by its name.
            match self.module.kind(place.spot.ty) {
                TypeKind::Vector { component, .. } => lane = Some((index, component)),
                _ => place = self.step(place, index),
            }
        }
        if place.column.is_some() || place.is_descriptors {
            self.refuse("a pointer into a row-major matrix, or to an array of buffers, as a value");
        }
        if !place.is_pointer {
            self.state.out.bytes.insert(start, b'&');
        }
        if let Some((index, component)) = lane {
            self.put(" + ");
            self.value(index, Precedence::Multiplicative);
            self.enclose(start, |this| {
                this.put("((");
                this.pointer_name(place.class, component);
                this.put(")");
            });
        }
        self.put(")");
    }

    /// What lies `count` elements after what `base` points to.
    fn offset_pointer(&mut self, base: Operand, count: Operand) -> Place {
        let TypeKind::Pointer { class, pointee: Some(ty), stride } = self.module.kind(self.type_of(base)) else {
            return self.open_place(base);
        };
        let (start, wide) = (self.here(), Shape { bits: 64, ..INT });
        self.put("((");
        self.pointer_name(class, ty);
        self.put(")(");
        match stride {
            Stride::Bytes(_) if is_laid_out(class) => self.address(base, |this| this.put("device uchar*")),
            _ if is_laid_out(class) => self.refuse("indexing a pointer that states no stride"),
            _ => self.value(base, Precedence::Postfix),
        }
        self.put(" + ");
        self.construct(wide, |this| this.value_signed(count, Some(true), Precedence::Lowest));
        if let (Stride::Bytes(stride), true) = (stride, is_laid_out(class)) {
            self.put(" * ");
            self.number(stride);
        }
        self.put("))");
        Place {
            spot: Spot::anywhere(ty),
            start,
            class,
            is_pointer: true,
            is_descriptors: false,
            buffer: None,
            column: None,
        }
    }

    /// `OpPtrDiff`, in elements.
    pub(super) fn pointer_difference(&mut self, node: Node<'_>) {
        let (pointer, result) = (self.type_of(node.operands[0]), self.shape(node.ty));
        self.construct(result, |this| match this.module.kind(pointer) {
            TypeKind::Pointer { class, stride: Stride::Bytes(stride), .. } if is_laid_out(class) => {
                this.put("(");
                this.address(node.operands[0], |this| this.put("device uchar*"));
                this.put(" - ");
                this.address(node.operands[1], |this| this.put("device uchar*"));
                this.put(") / ");
                this.number(stride);
            }
            TypeKind::Pointer { class, .. } if is_laid_out(class) => {
                this.refuse("the difference of pointers that state no stride")
            }
            _ => {
                this.value(node.operands[0], Precedence::Postfix);
                this.put(" - ");
                this.value(node.operands[1], Precedence::Postfix);
            }
        });
    }

    /// Metal does not know a buffer's size, so the application supplies it.
    pub(super) fn array_length(&mut self, node: Node<'_>, context: Precedence) {
        let (module, block) = (self.module, node.operands[0]);
        let member = module.pointee(self.type_of(block)).zip(node.operands[1].literal());
        let member = member.and_then(|(ty, index)| module.members(ty).get(index as usize));
        let (Some((global, element)), Some((Some(offset), TypeKind::Array { stride: Stride::Bytes(stride), .. }))) =
            (super::images::source(self.view(), block, false), member.map(|it| (it.offset, module.kind(it.ty))))
        else {
            return self.refuse("the length of an array in a buffer that is chosen by a pointer");
        };
        let first = self.size_index(global);
        self.convert(UINT, self.shape(node.ty), context, |this, context| {
            this.group(context > Precedence::Multiplicative, |this| {
                this.put("subsat(");
                this.need(Need::Extra(Extra::Sizes));
                this.put("[");
                this.number(first);
                if let Some(element) = element {
                    this.put(" + ");
                    this.value(element, Precedence::Multiplicative);
                }
                this.put("], ");
                this.number(offset);
                this.put("u) / ");
                this.number(stride);
                this.put("u");
            })
        });
    }
}
