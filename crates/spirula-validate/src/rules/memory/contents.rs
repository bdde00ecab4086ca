//! What each type contains, for the few questions that [`Holds`](crate::module::Holds) does not answer.

use spirula_grammar::{Code, Decoration, FPEncoding, StorageClass};

use crate::module::{Derived, Module, Type};

/// What a type is or contains, at any depth but not behind a pointer.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    features: u16,
    /// The bytes in its widest scalar or pointer.
    pub widest: u32,
}

impl Contents {
    pub(super) const MATRIX: u16 = 1;
    /// A vector of more than four components.
    pub(super) const LONG_VECTOR: u16 = 1 << 1;
    pub(super) const UNSIZED_VECTOR: u16 = 1 << 2;
    pub(super) const BFLOAT: u16 = 1 << 3;
    /// A float of 8 bits or fewer.
    pub(super) const TINY_FLOAT: u16 = 1 << 4;
    pub(super) const SUB_BYTE_FLOAT: u16 = 1 << 5;
    /// A boolean that no built-in struct encloses.
    pub(super) const USER_BOOL: u16 = 1 << 6;
    pub(super) const BUFFER_POINTER: u16 = 1 << 7;
    pub(super) const WORKGROUP_POINTER: u16 = 1 << 8;
    /// A pointer to any class but those two and `PhysicalStorageBuffer`.
    pub(super) const OTHER_POINTER: u16 = 1 << 9;

    pub(super) fn of(ty: Type<'_>) -> Self {
        ty.module.derived::<Table>().0[ty.row()]
    }

    pub(super) fn has(self, any: u16) -> bool {
        self.features & any != 0
    }

    fn own(ty: Type<'_>) -> Self {
        let features = match ty.code() {
            Code::TypeBool => Self::USER_BOOL,
            Code::TypeMatrix => Self::MATRIX,
            Code::TypeVectorIdEXT if ty.count() == 0 => Self::UNSIZED_VECTOR,
            Code::TypeVector | Code::TypeVectorIdEXT if ty.count() > 4 => Self::LONG_VECTOR,
            Code::TypeFloat => match ty.encoding() {
                Some(FPEncoding::BFloat16KHR) => Self::BFLOAT,
                Some(_) if ty.width() < 8 => Self::TINY_FLOAT | Self::SUB_BYTE_FLOAT,
                Some(_) => Self::TINY_FLOAT,
                None => 0,
            },
            _ => match ty.storage_class() {
                None | Some(StorageClass::PhysicalStorageBuffer) => 0,
                Some(StorageClass::StorageBuffer) => Self::BUFFER_POINTER,
                Some(StorageClass::Workgroup) => Self::WORKGROUP_POINTER,
                Some(_) => Self::OTHER_POINTER,
            },
        };
        let is_physical = ty.storage_class() == Some(StorageClass::PhysicalStorageBuffer);
        Self { features, widest: if is_physical { 8 } else { ty.width() / 8 } }
    }
}

struct Table(Vec<Contents>);

impl Derived for Table {
    fn derive(module: &Module<'_>) -> Self {
        let mut table = vec![Contents::default(); module.type_rows()];
        for ty in module.types() {
            let mut contents = Contents::own(ty);
            for part in ty.members().chain([ty.element()]) {
                // A pointer can be declared after the type that holds it.
                let part = if part.is_pointer() { Contents::own(part) } else { table[part.row()] };
                contents.features |= part.features;
                contents.widest = contents.widest.max(part.widest);
            }
            if contents.has(Contents::USER_BOOL) && is_built_in(module, ty.id()) {
                contents.features &= !Contents::USER_BOOL;
            }
            table[ty.row()] = contents;
        }
        Self(table)
    }
}

/// Whether the id or one of its members is a built-in.
pub(super) fn is_built_in(module: &Module<'_>, id: u32) -> bool {
    module.decorations(id).iter().any(|it| it.decoration == Decoration::BuiltIn)
}

pub(super) fn is_block_array(ty: Type<'_>) -> bool {
    ty.is_array() && ty.element().is_block()
}

/// The element of an array, or else the type itself.
pub(super) fn without_array(ty: Type<'_>) -> Type<'_> {
    if ty.is_array() { ty.element() } else { ty }
}
