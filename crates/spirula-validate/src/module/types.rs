//! Types, each summarized once as it is declared, so that no query walks them.

use std::fmt;
use std::ops::BitOr;

use spirula_grammar::{Code, Decoration, FPEncoding, StorageClass};

use super::{Inst, Module};
use crate::fault::{Mention, Place};

/// What a type is or contains, at any depth but not behind a pointer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Holds(u32);

impl Holds {
    pub(crate) const BOOL: Self = Self(1);
    pub(crate) const INT8: Self = Self(1 << 1);
    pub(crate) const INT16: Self = Self(1 << 2);
    /// A 16-bit IEEE float.
    pub(crate) const FLOAT16: Self = Self(1 << 3);
    pub(crate) const RUNTIME_ARRAY: Self = Self(1 << 4);
    /// A pointer of any kind.
    pub(crate) const POINTER: Self = Self(1 << 5);
    /// An image, a sampler or another handle without a size.
    pub(crate) const OPAQUE: Self = Self(1 << 6);
    pub(crate) const COOPERATIVE_MATRIX: Self = Self(1 << 7);
    pub(crate) const VECTOR_ID: Self = Self(1 << 8);
}

impl BitOr for Holds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Summary {
    id: u32,
    row: u32,
    offset: u32,
    code: Code,
    /// The row of the scalar that a scalar, vector or matrix of any kind is made of.
    scalar: u32,
    scalar_code: Code,
    width: u32,
    is_signed: bool,
    /// The id of its component, column, element or pointee.
    inner: u32,
    count: u32,
    class: StorageClass,
    holds: Holds,
    pub depth: u32,
}

impl Summary {
    pub(super) const NULL: Self = Self {
        id: 0,
        row: 0,
        offset: 0,
        code: Code::Nop,
        scalar: 0,
        scalar_code: Code::Nop,
        width: 0,
        is_signed: false,
        inner: 0,
        count: 0,
        class: StorageClass::Function,
        holds: Holds(0),
        depth: 0,
    };

    /// Summarizes the type that will take this row.
    pub(super) fn new(inst: Inst<'_>, row: u32) -> Self {
        let code = inst.code();
        let mut summary = Self { id: inst.id(), row, offset: inst.offset(), code, depth: 1, ..Self::NULL };
        match code {
            Code::TypeBool | Code::TypeInt | Code::TypeFloat => {
                (summary.scalar, summary.scalar_code, summary.count) = (row, code, 1);
                summary.width = if code == Code::TypeBool { 1 } else { inst.arg(0) };
                summary.is_signed = code == Code::TypeInt && inst.arg(1) != 0;
            }
            Code::TypeVector
            | Code::TypeMatrix
            | Code::TypeVectorIdEXT
            | Code::TypeCooperativeMatrixKHR
            | Code::TypeCooperativeMatrixNV => {
                let Self { scalar, scalar_code, width, is_signed, .. } = *inst.type_arg(0).summary;
                summary = Self { scalar, scalar_code, width, is_signed, inner: inst.arg(0), ..summary };
                summary.count = match code {
                    Code::TypeVector | Code::TypeMatrix => inst.arg(1),
                    Code::TypeVectorIdEXT => inst.operand(1).int_value().unwrap_or(0) as u32,
                    _ => 0,
                };
                summary.include(inst.type_arg(0));
            }
            Code::TypeArray | Code::TypeRuntimeArray | Code::TypeNodePayloadArrayAMDX | Code::TypeSampledImage => {
                summary.inner = inst.arg(0);
                summary.include(inst.type_arg(0));
            }
            Code::TypeStruct => {
                summary.count = inst.args().len() as u32;
                inst.args().iter().for_each(|&member| summary.include(inst.module.ty(member)));
            }
            Code::TypePointer | Code::TypeUntypedPointerKHR => {
                (summary.class, summary.inner) = (StorageClass(inst.arg(0)), inst.arg(1))
            }
            _ => {}
        }
        summary.holds = summary.holds | summary.own_holds(inst);
        summary
    }

    fn include(&mut self, part: Type<'_>) {
        // Only a pointer can be named before it is declared.
        self.holds = self.holds | if part.exists() { part.summary.holds } else { Holds::POINTER };
        self.depth = self.depth.max(part.summary.depth + 1);
    }

    fn own_holds(&self, inst: Inst<'_>) -> Holds {
        match (self.code, self.width) {
            (Code::TypeBool, _) => Holds::BOOL,
            (Code::TypeInt, 8) => Holds::INT8,
            (Code::TypeInt, 16) => Holds::INT16,
            (Code::TypeFloat, 16) if inst.args().len() == 1 => Holds::FLOAT16,
            (Code::TypeRuntimeArray, _) => Holds::RUNTIME_ARRAY,
            (Code::TypePointer | Code::TypeUntypedPointerKHR, _) => Holds::POINTER,
            (Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV, _) => Holds::COOPERATIVE_MATRIX,
            (Code::TypeVectorIdEXT, _) => Holds::VECTOR_ID,
            (code, _) if is_opaque(code) => Holds::OPAQUE,
            _ => Holds(0),
        }
    }
}

fn is_opaque(code: Code) -> bool {
    matches!(code, Code::TypeImage | Code::TypeSampler | Code::TypeSampledImage | Code::TypeOpaque)
        || (Code::TypeEvent..=Code::TypePipe).contains(&code)
        || matches!(code, Code::TypePipeStorage | Code::TypeNamedBarrier)
}

/// A type. Two are equal if they have the same id, and the null type equals only itself.
///
/// `is_int` and its like mean a scalar. `is_int_or_vector` takes vectors too, and `has_int_components` also matrices
/// and cooperative matrices. `OpTypeVectorIdEXT` counts as a vector.
#[derive(Clone, Copy)]
pub(crate) struct Type<'a> {
    pub module: &'a Module<'a>,
    summary: &'a Summary,
}

impl<'a> Type<'a> {
    #[inline]
    pub(super) fn in_row(module: &'a Module<'a>, row: u32) -> Self {
        Self { module, summary: module.types.get(row as usize).unwrap_or(&Summary::NULL) }
    }

    #[inline]
    pub(crate) fn exists(self) -> bool {
        self.summary.id != 0
    }

    #[inline]
    pub(crate) fn id(self) -> u32 {
        self.summary.id
    }

    /// Its index in a table of [`Module::type_rows`] entries. Its parts have lower ones, and the null type has 0.
    #[inline]
    pub(crate) fn row(self) -> usize {
        self.summary.row as usize
    }

    #[inline]
    pub(crate) fn code(self) -> Code {
        self.summary.code
    }

    /// Its declaration, for the operands that have no query here.
    #[inline]
    pub(crate) fn inst(self) -> Inst<'a> {
        self.module.at(self.summary.offset)
    }

    /// Whether it is or contains any of these.
    #[inline]
    pub(crate) fn holds(self, any: Holds) -> bool {
        self.summary.holds.0 & any.0 != 0
    }

    /// The scalar itself, or the one that a vector or matrix of any kind is made of.
    #[inline]
    pub(crate) fn scalar(self) -> Self {
        Self::in_row(self.module, self.summary.scalar)
    }

    /// The bits in its [`scalar`](Self::scalar): 1 for a boolean, and 0 if it has none.
    #[inline]
    pub(crate) fn width(self) -> u32 {
        self.summary.width
    }

    /// Whether its scalar is an integer with signedness.
    #[inline]
    pub(crate) fn is_signed(self) -> bool {
        self.summary.is_signed
    }

    /// The encoding of its scalar, if that is a float other than IEEE's.
    pub(crate) fn encoding(self) -> Option<FPEncoding> {
        self.scalar().inst().args().get(1).filter(|_| self.has_float_components()).map(|&word| FPEncoding(word))
    }

    /// 1 for a scalar; the components, columns or members of a vector, matrix or struct; otherwise 0.
    ///
    /// It is also 0 for a vector whose length is left to specialization.
    #[inline]
    pub(crate) fn count(self) -> u32 {
        self.summary.count
    }

    /// The component, column or element of a vector, matrix or array, or the image of a sampled image.
    #[inline]
    pub(crate) fn element(self) -> Self {
        self.module.ty(if self.code() == Code::TypePointer { 0 } else { self.summary.inner })
    }

    /// The length of an `OpTypeArray`, unless it is left to specialization.
    pub(crate) fn array_length(self) -> Option<u64> {
        self.inst().operand(1).int_value().filter(|_| self.code() == Code::TypeArray)
    }

    /// What is left after removing all arrays around it.
    pub(crate) fn without_arrays(mut self) -> Self {
        while self.is_array() {
            self = self.element();
        }
        self
    }

    /// The members of a struct.
    pub(crate) fn members(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        let ids = if self.is_struct() { self.inst().args() } else { &[] };
        ids.iter().map(move |&id| self.module.ty(id))
    }

    pub(crate) fn member(self, index: u32) -> Self {
        self.inst().type_arg(if self.is_struct() { index as usize } else { u16::MAX.into() })
    }

    /// What a typed pointer points to.
    #[inline]
    pub(crate) fn pointee(self) -> Self {
        self.module.ty(if self.code() == Code::TypePointer { self.summary.inner } else { 0 })
    }

    /// The storage class of a typed or untyped pointer.
    #[inline]
    pub(crate) fn storage_class(self) -> Option<StorageClass> {
        self.is_pointer().then_some(self.summary.class)
    }
}

macro_rules! predicates {
    ($($name:ident($code:pat $(, $scalar:pat)?);)*) => {
        impl Type<'_> {$(
            #[inline]
            pub(crate) fn $name(self) -> bool {
                matches!(self.summary.code, $code) $(&& matches!(self.summary.scalar_code, $scalar))?
            }
        )*}
    };
}

predicates! {
    is_void(Code::TypeVoid);
    is_bool(Code::TypeBool);
    is_int(Code::TypeInt);
    is_float(Code::TypeFloat);
    is_scalar(Code::TypeBool | Code::TypeInt | Code::TypeFloat);
    is_vector(Code::TypeVector | Code::TypeVectorIdEXT);
    is_int_vector(Code::TypeVector | Code::TypeVectorIdEXT, Code::TypeInt);
    is_bool_or_vector(Code::TypeBool | Code::TypeVector | Code::TypeVectorIdEXT, Code::TypeBool);
    is_int_or_vector(Code::TypeInt | Code::TypeVector | Code::TypeVectorIdEXT, Code::TypeInt);
    is_float_or_vector(Code::TypeFloat | Code::TypeVector | Code::TypeVectorIdEXT, Code::TypeFloat);
    has_int_components(_, Code::TypeInt);
    has_float_components(_, Code::TypeFloat);
    is_matrix(Code::TypeMatrix);
    is_cooperative_matrix(Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV);
    is_array(Code::TypeArray | Code::TypeRuntimeArray);
    is_struct(Code::TypeStruct);
    is_pointer(Code::TypePointer | Code::TypeUntypedPointerKHR);
    is_untyped_pointer(Code::TypeUntypedPointerKHR);
}

impl Type<'_> {
    /// Whether it is a struct that is decorated `Block` or `BufferBlock`.
    pub(crate) fn is_block(self) -> bool {
        self.is_struct()
            && [Decoration::Block, Decoration::BufferBlock].iter().any(|&it| self.module.is_decorated(self.id(), it))
    }

    /// Whether it is a scalar integer of this width, with either signedness.
    #[inline]
    pub(crate) fn is_int_of(self, width: u32) -> bool {
        self.is_int() && self.width() == width
    }

    #[inline]
    pub(crate) fn is_float_of(self, width: u32) -> bool {
        self.is_float() && self.width() == width
    }
}

impl PartialEq for Type<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.summary.id == other.summary.id
    }
}

impl From<Type<'_>> for Place {
    fn from(ty: Type<'_>) -> Self {
        Self(ty.summary.offset)
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.exists() { Mention(self.id(), (*self).into()).fmt(f) } else { f.write_str("no type") }
    }
}
