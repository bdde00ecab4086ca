//! The spelling of types.
//!
//! A matrix's columns are the rows of its HLSL type, so indexing stays as it is and products are written in reverse.
//! HLSL has no 8-bit integers, so they are held in 32 bits, always extended as their own sign says.

use spirula_ir::{Type, TypeKind};

use super::{Printer, helpers};
use crate::names::Name;
use crate::print::prelude::*;
use crate::print::{Base, OTHER, Shape, Types};

impl Shape {
    /// What arithmetic on it gives.
    #[inline]
    pub(super) fn held(self) -> Self {
        if self.bits == 8 { Self { bits: 32, ..self } } else { self }
    }
}

impl<'a> Types<'a> for Printer<'a> {
    const WIDENS_SCALARS: bool = true;

    #[inline]
    fn shape_name(&mut self, shape: Shape) {
        if let (32, Base::Float | Base::Int | Base::Uint) = (shape.bits, shape.base) {
            let (name, length) = match shape.base {
                Base::Float => (*b"float\0\0\0", 5),
                Base::Int => (*b"int\0\0\0\0\0", 3),
                _ => (*b"uint\0\0\0\0", 4),
            };
            let spelled = u64::from_le_bytes(name) | u64::from(b'0' + shape.lanes as u8) << (8 * length);
            return self.state.out.put_start(&spelled.to_le_bytes(), length + usize::from(shape.lanes > 1));
        }
        let names = match shape.base {
            Base::Bool => ["bool"; 3],
            Base::Int => ["int", "int16_t", "int64_t"],
            Base::Uint => ["uint", "uint16_t", "uint64_t"],
            Base::Float => ["float", "half", "double"],
            _ => return self.refuse("an operation on this type"),
        };
        self.require_width(shape);
        self.put(
            names[match shape.bits {
                16 => 1,
                64 => 2,
                _ => 0,
            }],
        );
        if shape.lanes > 1 {
            self.state.out.number(shape.lanes);
        }
    }

    /// `shape(…)`, cut down to 8 bits if the shape has no more.
    #[inline]
    fn construct(&mut self, shape: Shape, inner: impl FnOnce(&mut Self)) {
        let is_byte = shape.bits == 8;
        if is_byte && shape.base == Base::Int {
            self.helper(helpers::INT8, shape.held());
        }
        self.group(is_byte, |this| {
            this.shape_name(shape);
            this.group(true, inner);
            if is_byte && shape.base == Base::Uint {
                this.put(" & 0xFFu");
            }
        });
    }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn require_width(&mut self, shape: Shape) {
        match shape.bits {
            16 => {
                self.require(62, "16-bit types");
                self.state.has_16_bits = true;
            }
            64 if shape.base != Base::Float => self.require(60, "64-bit integers"),
            _ => {}
        }
    }

    /// A type as one word. An array gets a `typedef` for that.
    pub(super) fn type_name(&mut self, ty: Type) {
        let shape = self.shape(ty);
        if shape != OTHER {
            return self.shape_name(shape);
        }
        match self.module.kind(ty) {
            TypeKind::Void => self.put("void"),
            TypeKind::Matrix { column, count: count @ ..=4 } if self.shape(column) != OTHER => {
                self.shape_name(self.shape(column).times(count));
                self.put("x");
                self.state.out.number(self.module.lanes(column));
            }
            TypeKind::Struct(_) | TypeKind::Array { .. } => self.aggregate_name(ty),
            TypeKind::RayQuery => {
                self.require(65, "ray queries");
                self.put("RayQuery<RAY_FLAG_NONE>");
            }
            _ => self.refuse_type(ty),
        }
    }

    /// `T name[n]`
    #[inline]
    pub(super) fn declarator(&mut self, ty: Type, name: impl FnOnce(&mut Self)) {
        let element = self.module.innermost_element(ty);
        self.type_name(element);
        self.put(" ");
        name(self);
        if element != ty {
            self.dimensions(ty, false);
        }
    }

    pub(super) fn variable(&mut self, ty: Type, name: Name) {
        self.declarator(ty, |this| this.name(name));
    }

    /// With `may_be_open`, the first needs no length.
    pub(super) fn dimensions(&mut self, mut ty: Type, mut may_be_open: bool) {
        while let TypeKind::Array { element, length, .. } = self.module.kind(ty) {
            self.put("[");
            match length.map(|it| self.module.default_bits(it)) {
                Some(Some(length @ 1..0x8000_0000)) => self.state.out.number(length),
                None if may_be_open => {}
                _ => self.refuse("an array whose length is not a known, positive number"),
            }
            self.put("]");
            (ty, may_be_open) = (element, false);
        }
    }
}
