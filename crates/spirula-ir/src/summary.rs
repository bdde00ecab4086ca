//! What nearly every step asks of a type, worked out once.

use crate::{Module, Type, TypeKind};

/// The kind of a type's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    /// True or false.
    Bool,
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// An IEEE 754 float.
    Float,
    /// Any other float.
    Encoded,
    /// Not a scalar.
    Other,
}

/// A type's components.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// The scalar that each lane of a vector or matrix holds; of any other type, the type itself.
    pub component: Type,
    /// What that is.
    pub kind: ScalarKind,
    /// Its width if it is a number, and otherwise zero.
    pub bits: u8,
    /// One for a scalar, the count for a vector of up to four, and otherwise zero.
    pub lanes: u8,
    /// Whether it is an integer or an IEEE 754 float of at least 8 bits, or up to four of one.
    pub is_plain: bool,
}

impl Summary {
    /// Of a new type, whose parts the module has.
    #[inline(always)]
    pub(crate) fn new(module: &Module, ty: Type, kind: TypeKind) -> Self {
        let own = |kind, bits| Self {
            component: ty,
            kind,
            bits,
            lanes: u8::from(kind != ScalarKind::Other),
            is_plain: bits >= 8 && kind != ScalarKind::Encoded,
        };
        match kind {
            TypeKind::Bool => own(ScalarKind::Bool, 0),
            TypeKind::Int { bits, signed } => own(if signed { ScalarKind::Signed } else { ScalarKind::Unsigned }, bits),
            TypeKind::Float { bits, encoding: None } => own(ScalarKind::Float, bits),
            TypeKind::Float { bits, .. } => own(ScalarKind::Encoded, bits),
            TypeKind::Vector { component, count: count @ 1..=4 } if module.is_scalar(component) => {
                Self { lanes: count as u8, ..module.summary(component) }
            }
            TypeKind::Vector { component: part, .. }
            | TypeKind::Matrix { column: part, .. }
            | TypeKind::CooperativeMatrix { component: part, .. } => {
                Self { lanes: 0, is_plain: false, ..module.summary(part) }
            }
            _ => own(ScalarKind::Other, 0),
        }
    }
}

impl Module {
    /// What a type's components are.
    #[inline]
    pub fn summary(&self, ty: Type) -> Summary {
        self.types[ty].summary
    }

    /// The scalar that each lane of a vector or matrix holds; of any other type, the type itself.
    #[inline]
    pub fn component_type(&self, ty: Type) -> Type {
        self.summary(ty).component
    }

    /// The width of the component type, if that is a number.
    #[inline]
    pub fn bits(&self, ty: Type) -> Option<u8> {
        let Summary { kind, bits, .. } = self.summary(ty);
        (!matches!(kind, ScalarKind::Bool | ScalarKind::Other)).then_some(bits)
    }

    /// Whether the component type is signed, if it is an integer.
    #[inline]
    pub fn sign(&self, ty: Type) -> Option<bool> {
        let kind = self.summary(ty).kind;
        matches!(kind, ScalarKind::Signed | ScalarKind::Unsigned).then_some(kind == ScalarKind::Signed)
    }
}
