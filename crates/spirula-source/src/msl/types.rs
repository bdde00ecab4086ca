//! The spelling of types: as values, and as they lie in buffers.

use spirula_grammar::StorageClass;
use spirula_ir::{Type, TypeKind};

use super::layout::{Spot, is_laid_out};
use super::{Printer, helpers};
use crate::print::prelude::*;
use crate::print::{Base, OTHER, Shape, Types};

impl<'a> Types<'a> for Printer<'a> {
    #[inline]
    fn shape_name(&mut self, shape: Shape) {
        let name = match (shape.base, shape.bits) {
            (Base::Float, 32) => "float",
            (Base::Uint, 32) => "uint",
            (Base::Int, 32) => "int",
            (Base::Bool, _) => "bool",
            (Base::Float, 16) => "half",
            (Base::Uint, 8) => "uchar",
            (Base::Int, 8) => "char",
            (Base::Uint, 16) => "ushort",
            (Base::Int, 16) => "short",
            (Base::Uint, 64) => "ulong",
            (Base::Int, 64) => "long",
            (Base::Float, _) => return self.refuse("64-bit floats"),
            _ => return self.refuse("an operation on this type"),
        };
        self.put(name);
        if shape.lanes > 1 {
            self.state.out.char(char::from(b'0' + shape.lanes as u8));
        }
    }
}

impl Printer<'_> {
    /// The type of a value. Recursion is bounded by the depth of types.
    pub(super) fn type_name(&mut self, ty: Type) {
        let shape = self.shape(ty);
        if shape != OTHER {
            return self.shape_name(shape);
        }
        match self.module.kind(ty) {
            TypeKind::Void => self.put("void"),
            TypeKind::Matrix { column, count } => self.matrix_name(self.shape(column), count),
            TypeKind::Struct(_) => self.struct_name(ty, false),
            TypeKind::Array { element, .. } => self.array_name(ty, |this| this.type_name(element)),
            TypeKind::Pointer { class, pointee: Some(pointee), .. } => self.pointer_name(class, pointee),
            TypeKind::Pointer { .. } => self.refuse("untyped pointers"),
            TypeKind::RayQuery => {
                self.require(24, "ray queries");
                self.put("raytracing::intersection_query<raytracing::instancing, raytracing::triangle_data>");
            }
            _ => self.refuse_type(ty),
        }
    }

    fn matrix_name(&mut self, column: Shape, count: u32) {
        if count > 4 {
            return self.refuse("a matrix of more than four columns");
        }
        self.shape_name(column.times(count));
        self.put("x");
        self.number(column.lanes);
    }

    pub(super) fn array_name(&mut self, array: Type, element: impl FnOnce(&mut Self)) {
        if self.module.kind(self.module.innermost_element(array)) == TypeKind::RayQuery {
            return self.refuse("an array of ray queries");
        }
        match self.module.part_count(array) {
            Some(count @ 1..0x8000_0000) => self.sized_array(count, element),
            _ => self.refuse("an array whose length is not a known, positive number"),
        }
    }

    fn sized_array(&mut self, count: u32, element: impl FnOnce(&mut Self)) {
        self.put("array<");
        element(self);
        self.put(", ");
        self.number(count);
        self.put(">");
    }

    /// `is_stored` picks the form that lies in buffers, where a struct has two.
    pub(super) fn struct_name(&mut self, ty: Type, is_stored: bool) {
        let TypeKind::Struct(id) = self.module.kind(ty) else { return };
        let has_two = self.state.layouts.has_two_forms(id.index());
        let is_stored = is_stored && has_two;
        if !std::mem::replace(&mut self.state.declared_forms[id.index()][usize::from(is_stored)], true) {
            self.state.structs.push((ty, is_stored));
        }
        let name = self.state.symbols.types[ty.index()].name;
        self.put(if self.state.elaborates { "struct " } else { "" });
        self.put(match name {
            _ if is_stored || !has_two => "",
            crate::names::Name::Made(..) => "spirula_plain",
            _ => "spirula_plain_",
        });
        self.name(name);
    }

    pub(super) fn pointer_name(&mut self, class: StorageClass, pointee: Type) {
        self.state.has_pointers = true;
        self.qualified(class, pointee, "*");
    }

    pub(super) fn reference(&mut self, class: StorageClass, pointee: Type) {
        self.qualified(class, pointee, "&");
    }

    /// A pointer's own address space stands after its star.
    fn qualified(&mut self, class: StorageClass, pointee: Type, mark: &str) {
        let (space, is_pointer) = (self.space(class), self.module.storage_class(pointee).is_some());
        if !is_pointer {
            self.put_all([space, " "]);
        }
        if is_laid_out(class) {
            self.stored_name(Spot::anywhere(pointee))
        } else {
            self.type_name(pointee)
        }
        if is_pointer {
            self.put_all([" ", space]);
        }
        self.put(mark);
    }

    /// The type of what lies in a buffer. For an array of no fixed length, that of its elements.
    pub(super) fn stored_name(&mut self, spot: Spot) {
        let module = self.module;
        match module.kind(spot.ty) {
            TypeKind::Struct(_) => self.struct_name(spot.ty, true),
            TypeKind::Vector { count, .. } => self.stored_vector(self.shape(spot.ty), spot.packs(module, count)),
            TypeKind::Matrix { column, .. } => match spot.vectors(module) {
                Some(it) if it.is_matrix() => self.matrix_name(self.shape(column).times(it.lanes), it.count),
                Some(it) if it.clipped_stride.is_some() => {
                    self.stored_vector(self.shape(column).times(it.lanes), !it.extent.is_plain)
                }
                Some(it) => self.sized_array(it.count, |this| {
                    let shape = this.shape(column).times(it.lanes);
                    this.padded(it.padding, |this| this.stored_vector(shape, !it.extent.is_plain));
                }),
                None => self.refuse("a pointer to a matrix in a buffer as a value"),
            },
            TypeKind::Array { length, .. } => {
                let layouts = &self.state.layouts;
                let (padding, part) = (layouts.padding(module, spot), layouts.step(module, spot, None));
                let element = |this: &mut Self| this.padded(padding, |this| this.stored_name(part));
                match length {
                    Some(_) if spot.clipped_stride(module).is_some() => self.stored_name(part),
                    Some(_) => self.array_name(spot.ty, element),
                    None => element(self),
                }
            }
            _ => self.type_name(spot.ty),
        }
    }

    pub(super) fn stored_vector(&mut self, shape: Shape, is_packed: bool) {
        // This one has no name of its own.
        if is_packed && (shape.base, shape.bits) == (Base::Uint, 64) {
            self.put("packed_vec<ulong, ");
            self.number(shape.lanes);
            return self.put(">");
        }
        if is_packed {
            self.put("packed_");
        }
        self.shape_name(shape);
    }

    fn padded(&mut self, padding: u64, element: impl FnOnce(&mut Self)) {
        if padding == 0 {
            return element(self);
        }
        self.helper(helpers::PADDED);
        self.put("<");
        element(self);
        self.put(", ");
        self.number(padding);
        self.put(">");
    }
}
