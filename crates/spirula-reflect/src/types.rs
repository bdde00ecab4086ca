//! The types of an interface.

use std::fmt;

use spirula_grammar::{BuiltIn, Code, Dim, FPEncoding, ImageFormat, StorageClass};

/// An entry of [`Reflection::types`](crate::Reflection::types).
///
/// It refers to other types by their index there. Only a pointer can refer to one that is not before it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Type {
    /// Its id in the module.
    pub id: u32,
    /// A struct's name. Other types have an empty one.
    pub name: String,
    /// What it is made of.
    pub kind: TypeKind,
    /// Its bytes in a block, with a runtime array taken as empty.
    ///
    /// It is `None` without an explicit layout, and past 2^64. A matrix gets its layout from a [`Member`].
    pub size: Option<u64>,
    /// Its size and alignment by the rules of std430, for memory that has no explicit layout.
    pub(crate) std430: Option<(u64, u64)>,
    /// How many locations it takes as an input or output, up to `u32::MAX`.
    pub(crate) locations: u32,
    /// The type that is left when all arrays are taken off.
    pub(crate) innermost: usize,
}

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// A number or a Boolean.
    Scalar(Scalar),
    /// A vector.
    #[non_exhaustive]
    Vector {
        /// The type of each component.
        scalar: Scalar,
        /// How many it has.
        components: u32,
    },
    /// A matrix.
    #[non_exhaustive]
    Matrix {
        /// The type of each component.
        scalar: Scalar,
        /// How many columns it has.
        columns: u32,
        /// How many components a column has.
        rows: u32,
    },
    /// An array.
    #[non_exhaustive]
    Array {
        /// The type of each element.
        element: usize,
        /// How many it has.
        length: Length,
        /// The bytes from one to the next, under an explicit layout.
        stride: Option<u32>,
    },
    /// A struct.
    #[non_exhaustive]
    Struct {
        /// Its members, in the order of their declaration, which need not be that of their offsets.
        members: Vec<Member>,
        /// Whether it is decorated `Block` or `BufferBlock`.
        is_block: bool,
    },
    /// A pointer. One to `PhysicalStorageBuffer` is a device address.
    #[non_exhaustive]
    Pointer {
        /// Where it points.
        storage_class: StorageClass,
        /// What it points to, unless it is untyped.
        pointee: Option<usize>,
        /// The bytes that pointer arithmetic steps by.
        stride: Option<u32>,
    },
    /// An image.
    Image(Image),
    /// An image together with a sampler.
    SampledImage(Image),
    /// A sampler.
    Sampler,
    /// Any other type, such as an acceleration structure, by the opcode that declares it.
    Opaque(Code),
}

/// A number's or a Boolean's type. A number comes with its width in bits, which is from 1 to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// A Boolean.
    Bool,
    /// A signed integer.
    Signed(u32),
    /// An unsigned integer.
    Unsigned(u32),
    /// An IEEE 754 float.
    Float(u32),
    /// A float in another encoding.
    EncodedFloat(u32, FPEncoding),
}

impl Scalar {
    /// Its width. A Boolean counts as 32 bits, as it does in Vulkan.
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 32,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) | Self::EncodedFloat(bits, _) => bits,
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        self.bits().div_ceil(8).into()
    }
}

/// Such as `bool`, `i32`, `u8`, `f16` or `BFloat16KHR`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bits) => write!(f, "i{bits}"),
            Self::Unsigned(bits) => write!(f, "u{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
            Self::EncodedFloat(_, encoding) => encoding.fmt(f),
        }
    }
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Length {
    /// Always this many.
    Fixed(u64),
    /// This many, with the specialization constants as they are in this reflection.
    Specialized(u64),
    /// As many as the buffer holds.
    Runtime,
    /// It depends on the device, or its value is negative or undefined.
    Unknown,
}

impl Length {
    /// The number, if there is one.
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Fixed(value) | Self::Specialized(value) => Some(value),
            Self::Runtime | Self::Unknown => None,
        }
    }
}

/// A member of a struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its name, or an empty one.
    pub name: String,
    /// Its type.
    pub ty: usize,
    /// Where it starts in the struct, under an explicit layout.
    pub offset: Option<u32>,
    /// Its bytes, under an explicit layout. An array's last element counts with its whole stride, as does a matrix's
    /// last column or row.
    pub size: Option<u64>,
    /// For matrices, the bytes from one column to the next, or from one row to the next.
    pub matrix_stride: Option<u32>,
    /// Whether its matrices are stored row by row.
    pub row_major: bool,
    /// Whether it is decorated `NonWritable`.
    pub read_only: bool,
    /// Whether it is decorated `NonReadable`.
    pub write_only: bool,
    pub(crate) built_in: Option<BuiltIn>,
    pub(crate) location: Option<u32>,
    pub(crate) component: u32,
}

/// The type of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Image {
    /// The type of a texel's components. OpenCL's images have none.
    pub scalar: Option<Scalar>,
    /// Its shape. With `arrayed`, this gives the view type.
    pub dim: Dim,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples for each texel.
    pub multisampled: bool,
    /// Whether it is declared a depth image. Vulkan ignores this: see [`Access::COMPARE`](crate::Access::COMPARE).
    pub depth: bool,
    /// Whether it is used without a sampler.
    pub storage: bool,
    /// The format that the shader declares.
    pub format: ImageFormat,
}
