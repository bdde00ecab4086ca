//! How a module keeps each type once, with what it knows of it.

use cranelift_entity::EntityRef;
use spirula_grammar::StorageClass;

use crate::{Decorations, Module, Operand, Stride, Struct, Summary, Symbol, Type, TypeKind};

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
    key: u8,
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

/// The sibling and key of a type that is in no chain.
const UNCHAINED: (Type, u8) = (Type::VOID, 0);

/// Most types are a pointer to, or a few of, another. Each type can have only a few of those, so a chain of them is
/// quicker to search than a table. This gives that other type, and a key that tells the types in its chain apart.
#[inline(always)]
fn found_through(kind: TypeKind) -> Option<(Type, u8)> {
    Some(match kind {
        TypeKind::Pointer { class, pointee, stride: Stride::Implicit } if class <= StorageClass::StorageBuffer => {
            (pointee?, class.0 as u8)
        }
        TypeKind::Vector { component, count: count @ ..=4 } => (component, 0x10 | count as u8),
        TypeKind::Matrix { column, count: count @ ..=4 } => (column, 0x20 | count as u8),
        TypeKind::SampledImage(image) => (image, 0x30),
        _ => return None,
    })
}

impl Module {
    pub(crate) fn add_first_types(&mut self) {
        for kind in FIRST_TYPES {
            self.add_type(kind, 0, UNCHAINED);
        }
    }

    /// The type of this kind.
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        self.find_or_add_type(kind)
    }

    #[inline(always)]
    pub(crate) fn find_or_add_type(&mut self, kind: TypeKind) -> Type {
        let Some((part, key)) = found_through(kind) else { return self.intern_other_type(kind) };
        let (TypeData { depth, derived: first, .. }, next) = (self.types[part], self.types.next_key());
        let mut known = first;
        while known != Type::VOID {
            if self.types[known].key == key {
                debug_assert_eq!(self.kind(known), kind);
                return known;
            }
            known = self.types[known].sibling;
        }
        self.types[part].derived = next;
        self.add_type(kind, depth, (first, key))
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
            self.add_type(kind, depth, UNCHAINED);
        }
        ty
    }

    #[inline(always)]
    fn add_type(&mut self, kind: TypeKind, depth_of_parts: u16, (sibling, key): (Type, u8)) -> Type {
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
        self.types.push(TypeData { kind, summary, is_handle, depth, offset: 0, derived: Type::VOID, sibling, key })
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
            key: 0,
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

    /// Whether it is an image, sampler or acceleration structure, or an array of them.
    #[inline]
    pub fn is_handle(&self, ty: Type) -> bool {
        self.types[ty].is_handle
    }
}
