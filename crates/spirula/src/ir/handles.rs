//! What a builder hands out, and takes back.

use spirula_grammar as grammar;
use spirula_ir as inner;

/// Tells builders apart, so that a handle is never read against another module's tables.
pub(super) type Owner = u64;

/// The owner of what is the same in every module.
pub(super) const EVERYONE: Owner = 0;

/// A type. Equal handles mean equal types; [`Builder::inspect`](super::Builder::inspect) tells the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) owner: Owner,
    pub(super) ty: inner::Type,
}

impl Type {
    /// `void`
    pub const VOID: Self = Self { owner: EVERYONE, ty: inner::Type::VOID };
    /// `bool`
    pub const BOOL: Self = Self { owner: EVERYONE, ty: inner::Type::BOOL };
    /// `i32`
    pub const I32: Self = Self { owner: EVERYONE, ty: inner::Type::I32 };
    /// `u32`
    pub const U32: Self = Self { owner: EVERYONE, ty: inner::Type::U32 };
    /// `f32`
    pub const F32: Self = Self { owner: EVERYONE, ty: inner::Type::F32 };

    pub(super) fn new(owner: Owner, ty: inner::Type) -> Self {
        Self { owner: if ty <= inner::Type::F32 { EVERYONE } else { owner }, ty }
    }
}

/// A constant, the address of a variable, or the result of an operation.
///
/// A `bool`, `i32`, `u32` or `f32` converts into a constant that any builder takes, and so do a
/// [`Scope`](grammar::Scope) and [`MemorySemantics`](grammar::MemorySemantics).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(super) Held);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Held {
    /// The bits of a constant of one of the types that every module has.
    Immediate(inner::Type, u32),
    /// A constant or a global.
    Declared(Owner, inner::Operand),
    Local(Function, inner::Local),
}

/// A function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub(super) owner: Owner,
    pub(super) function: inner::Func,
}

/// An operation of SPIR-V or of GLSL.std.450: convert a [`Code`](grammar::Code) or a
/// [`GlslStd450`](grammar::GlslStd450).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation(pub(super) inner::Op);

impl From<grammar::Code> for Operation {
    fn from(code: grammar::Code) -> Self {
        Self(code.into())
    }
}

impl From<grammar::GlslStd450> for Operation {
    fn from(instruction: grammar::GlslStd450) -> Self {
        Self(instruction.into())
    }
}

/// Anything that an instruction, a decoration or a mode can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand<'a> {
    /// A value.
    Value(Value),
    /// One word of a literal number, an enumerant or a mask.
    Literal(u32),
    /// A type.
    Type(Type),
    /// A function.
    Function(Function),
    /// A string, or the name of an extended instruction set.
    Text(&'a str),
}

impl From<Value> for Operand<'_> {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

macro_rules! immediates {
    ($($source:ty => $ty:ident, $bits:expr;)*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self(Held::Immediate(inner::Type::$ty, $bits(value)))
            }
        }
    )*};
}

immediates! {
    bool => BOOL, u32::from;
    i32 => I32, i32::cast_unsigned;
    u32 => U32, u32::from;
    f32 => F32, f32::to_bits;
    grammar::Scope => U32, |scope: grammar::Scope| scope.0;
    grammar::MemorySemantics => U32, |semantics: grammar::MemorySemantics| semantics.0;
}
