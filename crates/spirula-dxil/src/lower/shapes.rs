//! How many scalars of each kind a type has, and where its parts start.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_ir::{Module, Operand, Type, TypeKind};

use crate::code::Ty;

/// A scalar type of the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    /// DXIL has no such integer, so it is held in the low bits of a word whose others are clear.
    Byte,
    Number(Ty),
}

/// The types that memory has arrays of.
pub(super) const BANKS: [Ty; 6] = [Ty::I16, Ty::I32, Ty::I64, Ty::F16, Ty::F32, Ty::F64];

impl Scalar {
    #[inline]
    pub(super) fn of(kind: TypeKind) -> Option<Self> {
        Some(match kind {
            TypeKind::Bool => Self::Bool,
            TypeKind::Int { bits: 8, .. } => Self::Byte,
            TypeKind::Int { bits: bits @ (16 | 32 | 64), .. } => Self::Number(Ty::int(bits.into())),
            TypeKind::Float { bits: bits @ (16 | 32 | 64), encoding: None } => Self::Number(Ty::float(bits.into())),
            _ => return None,
        })
    }

    /// The type of its values.
    #[inline]
    pub(super) fn held(self) -> Ty {
        match self {
            Self::Bool => Ty::I1,
            Self::Byte => Ty::I32,
            Self::Number(ty) => ty,
        }
    }

    pub(super) fn bits(self) -> u32 {
        if self == Self::Byte { 8 } else { self.held().bits() }
    }

    /// The index in [`BANKS`] of the type that it is stored as.
    pub(super) fn bank(self) -> usize {
        (if let Self::Number(ty) = self { ty } else { Ty::I32 }.0 - Ty::I16.0) as usize
    }
}

/// A number of scalars for each bank. The sums stop at the greatest number.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts(pub(super) [u32; 6]);

impl Counts {
    #[inline]
    pub(super) fn total(self) -> u32 {
        self.0.into_iter().fold(0, u32::saturating_add)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|bank| self.0[bank].saturating_add(other.0[bank])))
    }

    fn times(self, count: u32) -> Self {
        Self(self.0.map(|it| it.saturating_mul(count)))
    }
}

#[derive(Clone, Copy, Default)]
struct Shape {
    counts: Counts,
    leaves: u32,
    /// A type in it that has no scalars to stand for it.
    obstacle: Option<Type>,
    /// For a struct, where the starts of its members are.
    members: u32,
}

pub(super) struct Shapes {
    shapes: Vec<Shape>,
    starts: Vec<Counts>,
    /// For the structs that have been asked for, the members that have any scalars.
    filled: FxHashMap<Type, Range<usize>>,
    members: Vec<Type>,
}

impl Shapes {
    pub(super) fn new(module: &Module) -> Self {
        let shapes = module.all_types().map(|ty| Shape { obstacle: Some(ty), ..Shape::default() }).collect();
        let mut this = Self { shapes, starts: Vec::new(), filled: FxHashMap::default(), members: Vec::new() };
        for &declaration in module.declarations() {
            if let Operand::Type(ty) = declaration {
                let shape = this.measure(module, ty);
                this.shapes[ty.index()] = Shape { leaves: shape.counts.total(), ..shape };
            }
        }
        this
    }

    fn measure(&mut self, module: &Module, ty: Type) -> Shape {
        let mut shape = Shape { members: self.starts.len() as u32, ..Shape::default() };
        match module.kind(ty) {
            TypeKind::Struct(_) => {
                for member in module.members(ty).iter().map(|it| &self.shapes[it.ty.index()]) {
                    self.starts.push(shape.counts);
                    (shape.counts, shape.obstacle) =
                        (shape.counts.plus(member.counts), shape.obstacle.or(member.obstacle));
                }
            }
            TypeKind::Vector { component: part, .. }
            | TypeKind::Matrix { column: part, .. }
            | TypeKind::Array { element: part, .. } => {
                let (part, count) = (self.shapes[part.index()], module.part_count(ty).filter(|&it| it > 0));
                shape.counts = part.counts.times(count.unwrap_or(0));
                shape.obstacle = part.obstacle.or(count.is_none().then_some(ty));
            }
            kind if let Some(scalar) = Scalar::of(kind) => shape.counts.0[scalar.bank()] = 1,
            _ => shape.obstacle = Some(ty),
        }
        shape
    }

    #[inline]
    pub(super) fn counts(&self, ty: Type) -> Counts {
        self.shapes[ty.index()].counts
    }

    #[inline]
    pub(super) fn leaves(&self, ty: Type) -> u32 {
        self.shapes[ty.index()].leaves
    }

    #[inline]
    pub(super) fn obstacle(&self, ty: Type) -> Option<Type> {
        self.shapes[ty.index()].obstacle
    }

    /// The type of a part, and the scalars before it. An index past the end stands for the last.
    #[inline]
    pub(super) fn part(&self, module: &Module, ty: Type, index: u32) -> Option<(Type, Counts)> {
        let index = index.min(module.part_count(ty)?.checked_sub(1)?);
        let part = module.part_type(ty, Some(index))?;
        Some(match module.kind(ty) {
            TypeKind::Struct(_) => (part, *self.starts.get((self.shapes[ty.index()].members + index) as usize)?),
            _ => (part, self.counts(part).times(index)),
        })
    }

    /// The type that a path leads to, and the number of scalars before it.
    pub(super) fn follow(&self, module: &Module, ty: Type, mut path: impl Iterator<Item = u32>) -> Option<(Type, u32)> {
        path.try_fold((ty, 0u32), |(ty, start), index| {
            self.part(module, ty, index).map(|(part, before)| (part, start.saturating_add(before.total())))
        })
    }

    /// The type of each scalar, of a type that has no obstacle and few enough of them.
    pub(super) fn layout(&mut self, module: &Module, ty: Type) -> SmallVec<[Scalar; 16]> {
        let mut scalars = SmallVec::new();
        self.append(module, ty, &mut scalars);
        scalars
    }

    /// It recurses only as deep as types nest.
    fn append(&mut self, module: &Module, ty: Type, scalars: &mut SmallVec<[Scalar; 16]>) {
        let (start, leaves) = (scalars.len(), self.leaves(ty) as usize);
        match module.kind(ty) {
            kind if let Some(scalar) = Scalar::of(kind) => scalars.push(scalar),
            TypeKind::Struct(_) => {
                let filled = self.filled.entry(ty).or_insert_with(|| {
                    let first = self.members.len();
                    let members = module.members(ty).iter().map(|it| it.ty);
                    self.members.extend(members.filter(|it| self.shapes[it.index()].leaves > 0));
                    first..self.members.len()
                });
                filled.clone().for_each(|index| self.append(module, self.members[index], scalars));
            }
            _ if let Some(part) = module.part_type(ty, None) => {
                self.append(module, part, scalars);
                (start..start + leaves - (scalars.len() - start)).for_each(|index| scalars.push(scalars[index]));
            }
            _ => {}
        }
    }
}
