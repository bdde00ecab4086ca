//! The questions that are asked of a type.

use spirula_grammar::{Code, StorageClass};

use crate::{ImageType, Member, Module, Operand, Stride, Struct, Type, TypeKind};

impl Module {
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
