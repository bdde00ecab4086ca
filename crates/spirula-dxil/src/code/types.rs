//! LLVM's types, each made once and after its parts.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A type's number in the bitcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(pub(crate) u32);

impl Ty {
    pub(crate) const VOID: Self = Self(0);
    pub(crate) const I1: Self = Self(1);
    /// Only for the constant operands of intrinsics.
    pub(crate) const I8: Self = Self(2);
    pub(crate) const I16: Self = Self(3);
    pub(crate) const I32: Self = Self(4);
    pub(crate) const I64: Self = Self(5);
    pub(crate) const F16: Self = Self(6);
    pub(crate) const F32: Self = Self(7);
    pub(crate) const F64: Self = Self(8);
    const PRIMITIVES: u32 = 9;

    pub(crate) fn int(bits: u32) -> Self {
        match bits {
            16 => Self::I16,
            64 => Self::I64,
            _ => Self::I32,
        }
    }

    pub(crate) fn float(bits: u32) -> Self {
        Self(Self::int(bits).0 + 3)
    }

    #[inline]
    pub(crate) fn is_float(self) -> bool {
        (Self::F16.0..=Self::F64.0).contains(&self.0)
    }

    /// Zero for what is not a number.
    #[inline]
    pub(crate) fn bits(self) -> u32 {
        [0, 1, 8, 16, 32, 64, 16, 32, 64].get(self.0 as usize).copied().unwrap_or(0)
    }

    /// The bits that a number of this type has.
    #[inline]
    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits().max(1))
    }

    /// The bits of an integer of this type, read with a sign.
    pub(crate) fn extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits().max(1);
        (bits << unused).cast_signed() >> unused
    }

    /// What ends the name of an intrinsic's overload for it.
    pub(crate) fn suffix(self) -> &'static str {
        ["", ".i1", ".i8", ".i16", ".i32", ".i64", ".f16", ".f32", ".f64"].get(self.0 as usize).unwrap_or(&"")
    }
}

/// Where a pointer points, with DXIL's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Thread = 0,
    Group = 3,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    Primitive,
    Pointer(Ty, Space),
    Array(u32, Ty),
    Vector(u32, Ty),
    /// One with no name is known by its members.
    Struct(Cow<'static, str>, SmallVec<[Ty; 6]>),
    /// The result, then the parameters.
    Function(Vec<Ty>),
}

pub(crate) struct Types {
    pub(crate) all: Vec<Definition>,
    known: FxHashMap<Definition, Ty>,
}

impl Default for Types {
    fn default() -> Self {
        let mut all = Vec::with_capacity(48);
        all.resize(Ty::PRIMITIVES as usize, Definition::Primitive);
        Self { all, known: FxHashMap::with_capacity_and_hasher(28, Default::default()) }
    }
}

impl Types {
    pub(crate) fn intern(&mut self, definition: Definition) -> Ty {
        *self.known.entry(definition).or_insert_with_key(|definition| {
            self.all.push(definition.clone());
            Ty(self.all.len() as u32 - 1)
        })
    }

    pub(crate) fn structure(&mut self, name: impl Into<Cow<'static, str>>, members: &[Ty]) -> Ty {
        self.intern(Definition::Struct(name.into(), members.into()))
    }

    pub(crate) fn pointer(&mut self, pointee: Ty, space: Space) -> Ty {
        self.intern(Definition::Pointer(pointee, space))
    }

    /// What a pointer points to, or part `index` of an array or struct.
    pub(crate) fn part(&self, ty: Ty, index: usize) -> Ty {
        match &self.all[ty.0 as usize] {
            Definition::Pointer(part, _) | Definition::Array(_, part) | Definition::Vector(_, part) => *part,
            Definition::Struct(_, members) => members[index],
            _ => Ty::VOID,
        }
    }

    pub(crate) fn space(&self, pointer: Ty) -> Space {
        if let Definition::Pointer(_, space) = self.all[pointer.0 as usize] { space } else { Space::Thread }
    }

    /// The bytes of a number, or of an array of numbers.
    pub(crate) fn size(&self, ty: Ty) -> u64 {
        match self.all[ty.0 as usize] {
            Definition::Array(count, element) => u64::from(count) * u64::from(element.bits() / 8),
            _ => u64::from(ty.bits() / 8),
        }
    }
}
