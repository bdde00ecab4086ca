//! Questions about a type.

use std::fmt;

use spirula_grammar::StorageClass;
use spirula_ir as inner;

use super::handles::{Owner, Type};

/// What sort of type something is. The set is closed, so a back end can match it exhaustively.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// No value.
    Void,
    /// True or false.
    Bool,
    /// An integer.
    Int,
    /// A floating-point number.
    Float,
    /// Several scalars.
    Vector,
    /// Several column vectors.
    Matrix,
    /// Several elements of one type.
    Array,
    /// Several members.
    Struct,
    /// An address.
    Pointer,
    /// An image that is sampled or fetched from.
    Texture,
    /// An image that is read and written directly, or an input attachment.
    StorageImage,
    /// A sampler.
    Sampler,
    /// A texture combined with a sampler.
    SampledImage,
    /// A scene to trace rays in.
    AccelerationStructure,
    /// The state of a ray query.
    RayQuery,
    /// A matrix that is spread over a group of invocations.
    CooperativeMatrix,
    /// A type of any other extension.
    Extension,
}

/// A type together with its module.
///
/// It displays as a stable, target-neutral name such as `u32`, `vec<f32,3>` or `array<vec<f32,4>,8>`.
#[derive(Clone, Copy)]
pub struct TypeInfo<'a> {
    pub(super) module: &'a inner::Module,
    pub(super) owner: Owner,
    pub(super) ty: inner::Type,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Its name, which may be empty.
    pub name: &'a str,
    /// Its type.
    pub ty: TypeInfo<'a>,
    /// Its distance in bytes from the start, if the struct is laid out.
    pub offset: Option<u32>,
    /// The distance in bytes between the columns, or rows, of the matrices in it.
    pub matrix_stride: Option<u32>,
    /// Whether those matrices are stored by rows.
    pub row_major: bool,
}

impl<'a> TypeInfo<'a> {
    fn with(self, ty: inner::Type) -> Self {
        Self { ty, ..self }
    }

    /// The handle that the module's builder knows it by.
    pub fn handle(self) -> Type {
        Type::new(self.owner, self.ty)
    }

    /// What sort of type it is.
    pub fn kind(self) -> TypeKind {
        use inner::TypeKind as K;
        match self.module.kind(self.ty) {
            K::Void => TypeKind::Void,
            K::Bool => TypeKind::Bool,
            K::Int { .. } => TypeKind::Int,
            K::Float { .. } => TypeKind::Float,
            K::Vector { .. } => TypeKind::Vector,
            K::Matrix { .. } => TypeKind::Matrix,
            K::Array { .. } => TypeKind::Array,
            K::Struct(_) => TypeKind::Struct,
            K::Pointer { .. } => TypeKind::Pointer,
            K::Image(image) if image.storage => TypeKind::StorageImage,
            K::Image(_) => TypeKind::Texture,
            K::Sampler => TypeKind::Sampler,
            K::SampledImage(_) => TypeKind::SampledImage,
            K::AccelerationStructure => TypeKind::AccelerationStructure,
            K::RayQuery => TypeKind::RayQuery,
            K::CooperativeMatrix { .. } => TypeKind::CooperativeMatrix,
            K::Extension { .. } => TypeKind::Extension,
        }
    }

    /// Whether it is `void`.
    pub fn is_void(self) -> bool {
        self.module.is_void(self.ty)
    }

    /// Whether it is one boolean or number.
    pub fn is_scalar(self) -> bool {
        self.module.is_scalar(self.ty)
    }

    /// Whether it is one integer, of any width and either sign.
    pub fn is_integer(self) -> bool {
        self.module.is_integer(self.ty)
    }

    /// Whether it is one unsigned integer.
    pub fn is_unsigned(self) -> bool {
        self.module.is_unsigned(self.ty)
    }

    /// Whether it is one floating-point number.
    pub fn is_float(self) -> bool {
        self.module.is_float(self.ty)
    }

    /// Whether it is one number of 64 bits.
    pub fn is_64bit(self) -> bool {
        self.module.is_64bit(self.ty)
    }

    /// Whether arithmetic applies to it: it is a number, or a vector or matrix of numbers.
    pub fn is_numeric(self) -> bool {
        self.module.is_numeric(self.ty)
    }

    /// The scalar that each lane of a vector or matrix holds; of any other type, the type itself.
    #[must_use]
    pub fn component_type(self) -> Self {
        self.with(self.module.component_type(self.ty))
    }

    /// The width of the component type, if that is a number.
    pub fn bits(self) -> Option<u32> {
        self.module.bits(self.ty).map(u32::from)
    }

    /// The type of a vector's components, a matrix's columns or an array's elements.
    pub fn element(self) -> Option<Self> {
        self.module.part_type(self.ty, None).map(|part| self.with(part))
    }

    /// How many components, columns, elements or members it has, unless only the pipeline or a bound buffer tells.
    pub fn count(self) -> Option<u32> {
        self.module.part_count(self.ty)
    }

    /// The distance in bytes between the elements of an array that is laid out.
    pub fn stride(self) -> Option<u32> {
        match self.module.kind(self.ty) {
            inner::TypeKind::Array { stride: inner::Stride::Bytes(bytes), .. } => Some(bytes),
            _ => None,
        }
    }

    /// The members of a struct, and none of any other type.
    pub fn members(self) -> impl ExactSizeIterator<Item = Member<'a>> {
        self.module.members(self.ty).iter().map(move |member| Member {
            name: self.module.string(member.name),
            ty: self.with(member.ty),
            offset: member.offset,
            matrix_stride: member.matrix.map(|matrix| matrix.stride),
            row_major: member.matrix.is_some_and(|matrix| matrix.row_major),
        })
    }

    /// What a typed pointer points to.
    pub fn pointee(self) -> Option<Self> {
        self.module.pointee(self.ty).map(|pointee| self.with(pointee))
    }

    /// The memory that a pointer points into.
    pub fn storage_class(self) -> Option<StorageClass> {
        self.module.storage_class(self.ty)
    }
}

impl fmt::Display for TypeInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module.type_name(self.ty).fmt(f)
    }
}

impl fmt::Debug for TypeInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
