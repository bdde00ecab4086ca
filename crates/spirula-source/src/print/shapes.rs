//! Scalar and vector types, and the conversions between them.

use spirula_grammar::{FPEncoding, StorageClass};
use spirula_ir::{Module, Operand, ScalarKind, Summary, Type, TypeKind};

use super::{Precedence, Print};

/// A float that is not IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    BFloat16,
    E4M3,
    E5M2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Bool,
    Int,
    Uint,
    Float,
    /// Not a scalar or vector that the language has.
    Other,
    // Only from `Shape::encoded`. As one variant with a field, these would slow every comparison of shapes.
    BFloat16,
    E4M3,
    E5M2,
}

impl Base {
    pub(crate) fn encoding(self) -> Option<Encoding> {
        match self {
            Self::BFloat16 => Some(Encoding::BFloat16),
            Self::E4M3 => Some(Encoding::E4M3),
            Self::E5M2 => Some(Encoding::E5M2),
            _ => None,
        }
    }
}

/// A scalar or vector type, whether or not the module has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) base: Base,
    pub(crate) bits: u8,
    pub(crate) lanes: u32,
}

pub(crate) const BOOL: Shape = Shape::word(Base::Bool);
pub(crate) const INT: Shape = Shape::word(Base::Int);
pub(crate) const UINT: Shape = Shape::word(Base::Uint);
pub(crate) const FLOAT: Shape = Shape::word(Base::Float);
pub(crate) const OTHER: Shape = Shape::word(Base::Other);

impl Shape {
    const fn word(base: Base) -> Self {
        Self { base, bits: 32, lanes: 1 }
    }

    /// Of a boolean, an integer, an IEEE 754 float, or up to four of one.
    #[inline(always)]
    pub(crate) fn of(module: &Module, ty: Type) -> Self {
        let Summary { kind, bits, lanes, is_plain, .. } = module.summary(ty);
        if !is_plain {
            return if kind == ScalarKind::Bool && lanes > 0 { BOOL.times(lanes.into()) } else { OTHER };
        }
        let base = match kind {
            ScalarKind::Signed => Base::Int,
            ScalarKind::Unsigned => Base::Uint,
            _ => Base::Float,
        };
        Self { base, bits, lanes: lanes.into() }
    }

    /// Of any other float, or up to four of one.
    #[cold]
    pub(crate) fn encoded(module: &Module, ty: Type) -> Self {
        let Summary { component, lanes: lanes @ 1.., .. } = module.summary(ty) else { return OTHER };
        let TypeKind::Float { bits, encoding: Some(encoding) } = module.kind(component) else { return OTHER };
        let base = match encoding {
            FPEncoding::BFloat16KHR => Base::BFloat16,
            FPEncoding::Float8E4M3EXT => Base::E4M3,
            FPEncoding::Float8E5M2EXT => Base::E5M2,
            _ => return OTHER,
        };
        Self { base, bits, lanes: lanes.into() }
    }

    pub(crate) const fn times(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    #[inline]
    pub(crate) fn sign(self) -> Option<bool> {
        matches!(self.base, Base::Int | Base::Uint).then_some(self.base == Base::Int)
    }

    /// With this sign, if it is an integer and a sign is given.
    #[inline]
    pub(crate) fn signed(self, sign: Option<bool>) -> Self {
        match self.sign().and(sign) {
            Some(signed) => Self { base: if signed { Base::Int } else { Base::Uint }, ..self },
            None => self,
        }
    }
}

/// The spelling of shapes.
pub(crate) trait Types<'a>: Print<'a> {
    /// Whether a scalar may stand where a vector of it is wanted.
    const WIDENS_SCALARS: bool = false;

    fn shape_name(&mut self, shape: Shape);

    #[inline]
    fn shape(&self, ty: Type) -> Shape {
        Shape::of(self.module(), ty)
    }

    #[inline(always)]
    fn shape_of(&self, operand: Operand) -> Shape {
        self.shape(self.type_of(operand))
    }

    /// `shape(…)`
    #[inline]
    fn construct(&mut self, shape: Shape, inner: impl FnOnce(&mut Self)) {
        self.shape_name(shape);
        self.group(true, inner);
    }

    /// Writes an expression of shape `from` where `to` is wanted, which may have fewer lanes.
    #[inline]
    fn convert(&mut self, from: Shape, to: Shape, context: Precedence, inner: impl FnOnce(&mut Self, Precedence)) {
        if from == to {
            return inner(self, context);
        }
        let drops = to.lanes < from.lanes;
        let shortened = |this: &mut Self, context| {
            inner(this, if drops { Precedence::Postfix } else { context });
            this.put(if drops { &".xyzw"[..=to.lanes as usize] } else { "" });
        };
        if from.times(1) == to.times(1) && (drops || Self::WIDENS_SCALARS) {
            shortened(self, context)
        } else {
            self.construct(to, |this| shortened(this, Precedence::Lowest))
        }
    }

    /// The letter of a vector's component.
    #[inline]
    fn lane(&mut self, lane: u32) {
        self.page().char(b"xyzw"[lane as usize % 4].into());
    }

    /// `.x`
    #[inline(always)]
    fn dot_lane(&mut self, lane: u32) {
        self.page().char('.');
        self.lane(lane);
    }

    /// Refuses a type, by the feature that it stands for.
    #[cold]
    fn refuse_type(&mut self, ty: Type) {
        let module = self.module();
        match module.kind(ty) {
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => self.refuse("device addresses"),
            TypeKind::Pointer { .. } => self.refuse("variable pointers"),
            TypeKind::CooperativeMatrix { .. } => self.refuse("cooperative matrices"),
            _ if module.is_handle(ty) => self.refuse("an image or sampler that is kept in a variable"),
            _ => self.refuse(format_args!("the type {}", module.type_name(ty))),
        }
    }
}
