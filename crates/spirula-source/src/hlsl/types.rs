//! The spelling of types.
//!
//! A matrix's columns are the rows of its HLSL type, so indexing stays as it is and products are written in reverse.
//! HLSL has no 8-bit integers, so they are held in 32 bits, always extended as their own sign says.

use spirula_ir::{Module, Operand, Type, TypeKind};

use super::Printer;
use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Bool,
    Int,
    Uint,
    Float,
    /// Not a scalar or vector that HLSL has.
    Other,
}

/// A scalar or vector type, whether or not the module has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) base: Base,
    pub(super) bits: u8,
    pub(super) lanes: u32,
}

pub(super) const BOOL: Shape = Shape::word(Base::Bool);
pub(super) const INT: Shape = Shape::word(Base::Int);
pub(super) const UINT: Shape = Shape::word(Base::Uint);
pub(super) const FLOAT: Shape = Shape::word(Base::Float);
pub(super) const OTHER: Shape = Shape::word(Base::Other);

impl Shape {
    const fn word(base: Base) -> Self {
        Self { base, bits: 32, lanes: 1 }
    }

    #[inline]
    pub(super) fn of(module: &Module, ty: Type) -> Self {
        let (scalar, lanes) = match module.kind(ty) {
            TypeKind::Vector { component, count: count @ ..=4 } => (module.kind(component), count),
            kind => (kind, 1),
        };
        match scalar {
            TypeKind::Bool => BOOL.times(lanes),
            TypeKind::Int { bits, signed } => Self { bits, lanes, ..UINT }.signed(Some(signed)),
            TypeKind::Float { bits: bits @ (16 | 32 | 64), encoding: None } => Self { bits, lanes, ..FLOAT },
            _ => OTHER,
        }
    }

    pub(super) const fn times(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    #[inline]
    pub(super) fn sign(self) -> Option<bool> {
        [Base::Uint, Base::Int].contains(&self.base).then_some(self.base == Base::Int)
    }

    /// With this sign, if it is an integer and a sign is given.
    #[inline]
    pub(super) fn signed(self, sign: Option<bool>) -> Self {
        Self { base: self.sign().and(sign).map_or(self.base, |it| if it { Base::Int } else { Base::Uint }), ..self }
    }

    /// What arithmetic on it gives.
    #[inline]
    pub(super) fn held(self) -> Self {
        if self.bits == 8 { Self { bits: 32, ..self } } else { self }
    }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn shape(&self, ty: Type) -> Shape {
        Shape::of(self.module, ty)
    }

    #[inline]
    pub(super) fn shape_of(&self, operand: Operand) -> Shape {
        self.shape(self.type_of(operand))
    }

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

    #[inline]
    pub(super) fn shape_name(&mut self, shape: Shape) {
        let names = match shape.base {
            Base::Bool => ["bool"; 3],
            Base::Int => ["int", "int16_t", "int64_t"],
            Base::Uint => ["uint", "uint16_t", "uint64_t"],
            Base::Float => ["float", "half", "double"],
            Base::Other => return self.refuse("an operation on this type"),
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

    /// A type as one word. An array gets a `typedef` for that.
    pub(super) fn type_name(&mut self, ty: Type) {
        match self.module.kind(ty) {
            _ if self.shape(ty) != OTHER => self.shape_name(self.shape(ty)),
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

    #[cold]
    pub(super) fn refuse_type(&mut self, ty: Type) {
        match self.module.kind(ty) {
            TypeKind::Pointer { class: spirula_grammar::StorageClass::PhysicalStorageBuffer, .. } => {
                self.refuse("device addresses")
            }
            TypeKind::Pointer { .. } => self.refuse("variable pointers"),
            TypeKind::CooperativeMatrix { .. } => self.refuse("cooperative matrices"),
            _ if self.module.is_handle(ty) => self.refuse("an image or sampler that is kept in a variable"),
            _ => self.refuse(format_args!("the type {}", self.module.type_name(ty))),
        }
    }

    /// `T name[n]`
    #[inline]
    pub(super) fn declarator(&mut self, ty: Type, name: impl FnOnce(&mut Self)) {
        self.type_name(self.module.innermost_element(ty));
        self.put(" ");
        name(self);
        self.dimensions(ty, false);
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
