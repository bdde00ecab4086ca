//! The closed set of types.

mod queries;
mod store;

use spirula_grammar::{Code, Dim, FPEncoding, ImageFormat, StorageClass};

use crate::{Constant, Decorations, List, StructId, Symbol, Type};
pub(crate) use store::TypeData;

/// What a [`Type`] is. Layout is part of a type's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// A tag of its own is quicker to test than one that hides among the fields.
#[repr(u8)]
pub enum TypeKind {
    /// No value.
    Void,
    /// True or false.
    Bool,
    /// An integer. Operations, not types, decide how the sign bit is read.
    Int {
        /// The width.
        bits: u8,
        /// Whether it is declared as signed.
        signed: bool,
    },
    /// A floating-point number.
    Float {
        /// The width.
        bits: u8,
        /// `None` for IEEE 754.
        encoding: Option<FPEncoding>,
    },
    /// Several scalars.
    Vector {
        /// The scalar type.
        component: Type,
        /// How many.
        count: u32,
    },
    /// Several column vectors.
    Matrix {
        /// The vector type.
        column: Type,
        /// How many.
        count: u32,
    },
    /// Several elements of one type.
    Array {
        /// The element type.
        element: Type,
        /// Possibly a specialization constant; `None` if only the bound resource tells.
        length: Option<Constant>,
        /// The distance between elements.
        stride: Stride,
    },
    /// A struct. Two are the same type only if they have the same id.
    Struct(StructId),
    /// An address.
    Pointer {
        /// The memory that it points into.
        class: StorageClass,
        /// `None` for an untyped pointer.
        pointee: Option<Type>,
        /// The step of pointer arithmetic.
        stride: Stride,
    },
    /// A texture, storage image, texel buffer or input attachment.
    Image(ImageType),
    /// A sampler.
    Sampler,
    /// An image of this type, combined with a sampler.
    SampledImage(Type),
    /// A scene to trace rays in.
    AccelerationStructure,
    /// The state of a ray query.
    RayQuery,
    /// A matrix that is spread over a group of invocations.
    CooperativeMatrix {
        /// The scalar type.
        component: Type,
        /// Constants for the scope, rows, columns and, in the Khronos form, use.
        shape: List,
    },
    /// A type of another extension, kept as the instruction that declares it.
    Extension {
        /// The opcode.
        code: Code,
        /// The operands after the result.
        operands: List,
    },
}

/// The distance in bytes between array elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stride {
    /// The memory has no layout that a host can see.
    Implicit,
    /// A number.
    Bytes(u32),
    /// A constant, such as the size of a descriptor.
    Constant(Constant),
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// The scalar type that reading gives.
    pub texel: Type,
    /// The dimensions.
    pub dim: Dim,
    /// The producer's hint that it holds depth. Comparison itself belongs to operations.
    pub depth: Option<bool>,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples per texel.
    pub multisampled: bool,
    /// Whether it is read and written without a sampler.
    pub storage: bool,
    /// The format of a storage image.
    pub format: ImageFormat,
}

/// A struct's name and members.
#[derive(Clone, Debug)]
pub struct Struct {
    /// Its name.
    pub name: Symbol,
    /// `Block`, `BufferBlock` and the like.
    pub decorations: Decorations,
    /// Its members.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name.
    pub name: Symbol,
    /// Its type.
    pub ty: Type,
    /// Its distance in bytes from the start of the struct.
    pub offset: Option<u32>,
    /// The layout of the matrix, or array of matrices, that it is.
    pub matrix: Option<MatrixLayout>,
    /// Its other decorations.
    pub decorations: Decorations,
}

impl Member {
    /// A member with no layout or decorations.
    pub fn new(name: Symbol, ty: Type) -> Self {
        Self { name, ty, offset: None, matrix: None, decorations: Decorations::NONE }
    }
}

/// How a matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixLayout {
    /// The distance in bytes between columns, or between rows if it is row-major.
    pub stride: u32,
    /// Whether the components of a row lie together.
    pub row_major: bool,
}
