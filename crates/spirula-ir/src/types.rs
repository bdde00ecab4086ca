//! The closed set of types, and the queries on them.

use cranelift_entity::EntityRef;
use spirula_grammar::{Code, Dim, FPEncoding, ImageFormat, StorageClass};

use crate::{Constant, Decorations, List, Module, Operand, StructId, Summary, Symbol, Type};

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeData {
    kind: TypeKind,
    pub(crate) summary: Summary,
    is_handle: bool,
    /// How many types nest in it. A pointer to a struct that is not yet defined stops the count.
    depth: u16,
    /// The word offset of its declaration.
    pub(crate) offset: u32,
    /// The first of the types that are found through it, and the next of those that are found through the same one as
    /// it is. `void` ends the chain. See [`found_through`].
    derived: Type,
    sibling: Type,
}

impl Type {
    /// `void`
    pub const VOID: Self = Self(0);
    /// `bool`
    pub const BOOL: Self = Self(1);
    /// `i32`
    pub const I32: Self = Self(2);
    /// `u32`
    pub const U32: Self = Self(3);
    /// `f32`
    pub const F32: Self = Self(4);
}

/// What the constants of [`Type`] stand for.
const FIRST_TYPES: [TypeKind; 5] = [
    TypeKind::Void,
    TypeKind::Bool,
    TypeKind::Int { bits: 32, signed: true },
    TypeKind::Int { bits: 32, signed: false },
    TypeKind::Float { bits: 32, encoding: None },
];

/// Most types are a pointer to, or a few of, another. Each type can have only a few of those, so a chain of them is
/// quicker to search than a table.
#[inline(always)]
fn found_through(kind: TypeKind) -> Option<Type> {
    match kind {
        TypeKind::Pointer { class, pointee, stride: Stride::Implicit } if class <= StorageClass::StorageBuffer => {
            pointee
        }
        TypeKind::Vector { component: part, count: ..=4 }
        | TypeKind::Matrix { column: part, count: ..=4 }
        | TypeKind::SampledImage(part) => Some(part),
        _ => None,
    }
}

impl Module {
    pub(crate) fn add_first_types(&mut self) {
        for kind in FIRST_TYPES {
            self.add_type(kind, 0, Type::VOID);
        }
    }

    /// The type of this kind.
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        self.find_or_add_type(kind)
    }

    #[inline(always)]
    pub(crate) fn find_or_add_type(&mut self, kind: TypeKind) -> Type {
        let Some(part) = found_through(kind) else { return self.intern_other_type(kind) };
        let (TypeData { depth, derived: first, .. }, next) = (self.types[part], self.types.next_key());
        let mut known = first;
        while known != Type::VOID {
            if self.types[known].kind == kind {
                return known;
            }
            known = self.types[known].sibling;
        }
        self.types[part].derived = next;
        self.add_type(kind, depth, first)
    }

    fn intern_other_type(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => return Type::VOID,
            TypeKind::Bool => return Type::BOOL,
            TypeKind::Int { bits: 32, signed } => return if signed { Type::I32 } else { Type::U32 },
            TypeKind::Float { bits: 32, encoding: None } => return Type::F32,
            _ => {}
        }
        let next = self.types.next_key();
        let ty = Type(self.type_index.intern(kind, next.0, |index| self.types[Type(index)].kind == kind));
        if ty == next {
            let mut depth = 0;
            self.for_each_part(kind, |part| depth = depth.max(self.operand_depth(part)));
            self.add_type(kind, depth, Type::VOID);
        }
        ty
    }

    #[inline(always)]
    fn add_type(&mut self, kind: TypeKind, depth_of_parts: u16, sibling: Type) -> Type {
        let (ty, depth) = (self.types.next_key(), depth_of_parts.saturating_add(1));
        let summary = Summary::new(self, ty, kind);
        let is_handle = match kind {
            TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_) | TypeKind::AccelerationStructure => {
                true
            }
            TypeKind::Array { element, .. } => self.is_handle(element),
            _ => false,
        };
        self.declarations.push(Operand::Type(ty));
        self.types.push(TypeData { kind, summary, is_handle, depth, offset: 0, derived: Type::VOID, sibling })
    }

    fn operand_depth(&self, operand: Operand) -> u16 {
        if let Operand::Type(ty) = operand { self.type_depth(ty) } else { 0 }
    }

    /// A new struct type, so that pointers to it can be made before [`define_struct`](Self::define_struct).
    pub fn declare_struct(&mut self) -> Type {
        let id = self.structs.push(Struct { name: Symbol::EMPTY, decorations: Decorations::NONE, members: Vec::new() });
        let kind = TypeKind::Struct(id);
        let summary = Summary::new(self, self.types.next_key(), kind);
        self.types.push(TypeData {
            kind,
            summary,
            is_handle: false,
            depth: 0,
            offset: 0,
            derived: Type::VOID,
            sibling: Type::VOID,
        })
    }

    /// Completes a type that [`declare_struct`](Self::declare_struct) gave.
    pub fn define_struct(&mut self, ty: Type, definition: Struct) {
        let TypeKind::Struct(id) = self.kind(ty) else { panic!("{ty} is not a struct") };
        let depth = definition.members.iter().map(|member| self.type_depth(member.ty)).max().unwrap_or(0);
        self.types[ty].depth = depth.saturating_add(1);
        self.structs[id] = definition;
        self.declarations.push(Operand::Type(ty));
    }

    /// A new struct type.
    pub fn add_struct(&mut self, definition: Struct) -> Type {
        let ty = self.declare_struct();
        self.define_struct(ty, definition);
        ty
    }

    /// `component` itself for a count of one, else a vector of it.
    pub fn vector_type(&mut self, component: Type, count: u32) -> Type {
        if count == 1 { component } else { self.intern_type(TypeKind::Vector { component, count }) }
    }

    /// A typed pointer with no stride.
    pub fn pointer_type(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.find_or_add_type(TypeKind::Pointer { class, pointee: Some(pointee), stride: Stride::Implicit })
    }

    /// The scalar, vector or cooperative matrix `ty` with another component type.
    pub fn with_component(&mut self, ty: Type, component: Type) -> Type {
        match self.kind(ty) {
            TypeKind::CooperativeMatrix { shape, .. } => {
                self.intern_type(TypeKind::CooperativeMatrix { component, shape })
            }
            _ => self.vector_type(component, self.lanes(ty)),
        }
    }

    /// The integer type that differs from `ty` at most in sign. Other types are returned as they are.
    pub fn with_sign(&mut self, ty: Type, signed: bool) -> Type {
        match self.kind(self.component_type(ty)) {
            TypeKind::Int { bits, signed: has } if has != signed => {
                let component = self.intern_type(TypeKind::Int { bits, signed });
                self.with_component(ty, component)
            }
            _ => ty,
        }
    }

    /// What a type is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.types[ty].kind
    }

    /// How many types there are. Every type's index is below this.
    #[inline]
    pub fn type_count(&self) -> usize {
        self.types.len()
    }

    /// Every type.
    #[inline]
    pub fn all_types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.types.len()).map(Type::new)
    }

    /// How deep types nest in this one; zero for a struct that is declared but not defined.
    #[inline]
    pub fn type_depth(&self, ty: Type) -> u16 {
        self.types[ty].depth
    }

    /// The word offset of the type's declaration, or zero.
    pub fn type_offset(&self, ty: Type) -> u32 {
        self.types[ty].offset
    }

    /// The definition of a struct type.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        if let TypeKind::Struct(id) = self.kind(ty) { Some(&self.structs[id]) } else { None }
    }

    /// The members of a struct type, and none of any other.
    #[inline]
    pub fn members(&self, ty: Type) -> &[Member] {
        self.as_struct(ty).map_or(&[], |definition| &definition.members)
    }

    /// The shape of an image or of a combined image and sampler.
    #[inline]
    pub fn as_image(&self, ty: Type) -> Option<ImageType> {
        let ty = if let TypeKind::SampledImage(image) = self.kind(ty) { image } else { ty };
        if let TypeKind::Image(image) = self.kind(ty) { Some(image) } else { None }
    }

    /// The number of a vector's components, and one for any other type.
    #[inline]
    pub fn lanes(&self, ty: Type) -> u32 {
        if let TypeKind::Vector { count, .. } = self.kind(ty) { count } else { 1 }
    }

    /// Whether it is one boolean or number.
    #[inline]
    pub fn is_scalar(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Bool | TypeKind::Int { .. } | TypeKind::Float { .. })
    }

    /// Whether it is `void`.
    #[inline]
    pub fn is_void(&self, ty: Type) -> bool {
        ty == Type::VOID
    }

    /// Whether it is one integer, of any width and either sign.
    #[inline]
    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int { .. })
    }

    /// Whether it is one unsigned integer.
    #[inline]
    pub fn is_unsigned(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int { signed: false, .. })
    }

    /// Whether it is one floating-point number.
    #[inline]
    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float { .. })
    }

    /// Whether it is one number of 64 bits.
    #[inline]
    pub fn is_64bit(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int { bits: 64, .. } | TypeKind::Float { bits: 64, .. })
    }

    /// Whether arithmetic applies to it: it is a number, or a vector or matrix of numbers.
    #[inline]
    pub fn is_numeric(&self, ty: Type) -> bool {
        self.bits(ty).is_some()
    }

    /// Whether it is a runtime array, or a struct that ends in one.
    #[inline]
    pub fn is_runtime_sized(&self, ty: Type) -> bool {
        let tail = self.members(ty).last().map_or(ty, |member| member.ty);
        matches!(self.kind(tail), TypeKind::Array { length: None, .. })
    }

    /// Whether it is an array or a struct.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Struct(_))
    }

    /// Whether it is an image, sampler or acceleration structure, or an array of them.
    #[inline]
    pub fn is_handle(&self, ty: Type) -> bool {
        self.types[ty].is_handle
    }

    /// What a typed pointer points to.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer { pointee, .. } = self.kind(ty) { pointee } else { None }
    }

    /// The memory that a pointer points into.
    #[inline]
    pub fn storage_class(&self, ty: Type) -> Option<StorageClass> {
        if let TypeKind::Pointer { class, .. } = self.kind(ty) { Some(class) } else { None }
    }

    /// The type inside any number of arrays.
    #[inline]
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeKind::Array { element, .. } = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// The type of a composite's part. Only a struct needs the index, and only a struct checks it.
    #[inline(always)]
    pub fn part_type(&self, ty: Type, index: Option<u32>) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Vector { component: part, .. }
            | TypeKind::Matrix { column: part, .. }
            | TypeKind::Array { element: part, .. }
            | TypeKind::CooperativeMatrix { component: part, .. } => Some(part),
            TypeKind::Struct(id) => self.structs[id].members.get(index? as usize).map(|member| member.ty),
            TypeKind::Extension { code: Code::TypeVectorIdEXT | Code::TypeTensorARM, operands } => {
                if let Some(&Operand::Type(part)) = self.list(operands).first() { Some(part) } else { None }
            }
            _ => None,
        }
    }

    /// How many parts a composite has, unless that is only known later.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector { count, .. } | TypeKind::Matrix { count, .. } => Some(count),
            TypeKind::Array { length, .. } => self.number(length?.into()),
            TypeKind::Struct(id) => Some(self.structs[id].members.len() as u32),
            _ => None,
        }
    }

    /// Calls `visit` with each type and constant that `kind` refers to, decorations aside.
    pub fn for_each_part(&self, kind: TypeKind, mut visit: impl FnMut(Operand)) {
        if let TypeKind::Array { stride: Stride::Constant(stride), .. }
        | TypeKind::Pointer { stride: Stride::Constant(stride), .. } = kind
        {
            visit(stride.into());
        }
        match kind {
            TypeKind::Vector { component: part, .. }
            | TypeKind::Matrix { column: part, .. }
            | TypeKind::Pointer { pointee: Some(part), .. }
            | TypeKind::Image(ImageType { texel: part, .. })
            | TypeKind::SampledImage(part) => visit(Operand::Type(part)),
            TypeKind::Array { element, length, .. } => {
                visit(Operand::Type(element));
                length.map(Operand::Constant).map(visit);
            }
            TypeKind::Struct(id) => self.structs[id].members.iter().for_each(|member| visit(Operand::Type(member.ty))),
            TypeKind::CooperativeMatrix { component, shape } => {
                visit(Operand::Type(component));
                self.list(shape).iter().copied().for_each(visit);
            }
            TypeKind::Extension { operands, .. } => {
                self.list(operands).iter().copied().filter(|part| part.literal().is_none()).for_each(visit);
            }
            _ => {}
        }
    }
}
