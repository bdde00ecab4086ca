//! The standard ways to lay types out in a buffer.

use rustc_hash::FxHashMap;

use crate::{Module, Type, TypeKind};

/// A set of layout rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// As `Std430`, with arrays, structs and matrix columns aligned to 16 bytes.
    Std140,
    /// Vectors are aligned to two or four components.
    Std430,
    /// Everything is aligned to its scalars.
    Scalar,
}

/// The room that a type takes, in bytes. Sizes saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Its size, which for an array or struct includes any padding at the end.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
}

impl Extent {
    /// The distance between elements of this extent.
    pub fn stride(self) -> u64 {
        round_up(self.size, self.align)
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

/// Lays types out by one [`Packing`], ignoring the offsets and strides that they state. Structs are remembered.
#[derive(Clone, Debug)]
pub struct Layouter {
    packing: Packing,
    structs: FxHashMap<(Type, bool), Option<Extent>>,
}

impl Layouter {
    /// A layouter for the types of one module.
    pub fn new(packing: Packing) -> Self {
        Self { packing, structs: FxHashMap::default() }
    }

    /// The extent of a type whose matrices are `row_major` unless a member says otherwise. A runtime array has size
    /// zero, and a specialized length counts as its default.
    ///
    /// `None` if the type cannot lie in a buffer, or if its length is an expression.
    pub fn extent(&mut self, module: &Module, ty: Type, row_major: bool) -> Option<Extent> {
        match module.kind(ty) {
            TypeKind::Int { bits, .. } | TypeKind::Float { bits, .. } => Some(self.packing.vector(bits, 1)),
            TypeKind::Vector { component, count } => Some(self.packing.vector(module.bits(component)?, count)),
            TypeKind::Pointer { .. } => Some(Extent { size: 8, align: 8 }),
            TypeKind::Matrix { .. } => {
                self.packing.matrix(module, ty, row_major).map(|(vector, count)| repeat(vector, count))
            }
            TypeKind::Array { element, length, .. } => {
                let length = length.map_or(Some(0), |length| module.default_bits(length))?;
                Some(repeat(self.packing.aggregate(self.extent(module, element, row_major)?), length))
            }
            TypeKind::Struct(_) => {
                if let Some(&known) = self.structs.get(&(ty, row_major)) {
                    return known;
                }
                let extent = self.place_members(module, ty, row_major, drop);
                self.structs.insert((ty, row_major), extent);
                extent
            }
            _ => None,
        }
    }

    /// Gives `place` the offset of each member in turn, and returns the struct's extent.
    pub fn place_members(
        &mut self,
        module: &Module,
        ty: Type,
        row_major: bool,
        mut place: impl FnMut(u64),
    ) -> Option<Extent> {
        let mut whole = Extent { size: 0, align: 1 };
        for member in module.members(ty) {
            let part = self.extent(module, member.ty, member.matrix.map_or(row_major, |matrix| matrix.row_major))?;
            let offset = round_up(whole.size, part.align);
            place(offset);
            whole = Extent { size: offset.saturating_add(part.size), align: whole.align.max(part.align) };
        }
        Some(self.packing.close_struct(whole))
    }
}

fn repeat(element: Extent, count: u64) -> Extent {
    Extent { size: element.stride().saturating_mul(count), align: element.align }
}

impl Packing {
    /// The extent of `count` components of `bits` each.
    pub fn vector(self, bits: u8, count: u32) -> Extent {
        let scalar = u64::from(bits.div_ceil(8));
        let aligned_lanes = if self == Self::Scalar { 1 } else { count.next_power_of_two().min(4) };
        Extent { size: scalar * u64::from(count), align: scalar * u64::from(aligned_lanes) }
    }

    /// The extent of one of the vectors that a matrix is stored as, and their number.
    pub fn matrix(self, module: &Module, ty: Type, row_major: bool) -> Option<(Extent, u64)> {
        let TypeKind::Matrix { column, count } = module.kind(ty) else { return None };
        let (lanes, vectors) = if row_major { (count, module.lanes(column)) } else { (module.lanes(column), count) };
        Some((self.aggregate(self.vector(module.bits(ty)?, lanes)), vectors.into()))
    }

    /// The extent that `element` has as part of an array.
    pub fn aggregate(self, element: Extent) -> Extent {
        Extent { align: if self == Self::Std140 { element.align.max(16) } else { element.align }, ..element }
    }

    /// The extent of a struct whose members end at `members.size`, and need at most `members.align`.
    pub fn close_struct(self, members: Extent) -> Extent {
        let whole = self.aggregate(members);
        if self == Self::Scalar { whole } else { Extent { size: whole.stride(), ..whole } }
    }
}
