//! Finds the standard packing, if any, that gives a block the offsets and strides that it states.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_ir::{Extent, MatrixLayout, Module, Packing, Stride, Type, TypeKind};

/// How to declare a block in a language that has the standard packings, and where only a block's own members can state
/// an offset or the order of their matrices.
#[derive(Clone, Debug)]
pub struct BlockFit {
    /// The packing.
    pub packing: Packing,
    /// What each member has to state.
    pub members: SmallVec<[MemberFit; 16]>,
}

/// What one member of a block has to state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberFit {
    /// Its offset, where the packing alone may not give it.
    pub offset: Option<u32>,
    /// Whether all matrices in it are row-major.
    pub row_major: bool,
    /// Its size, if compilers agree on it.
    size: Option<u64>,
    align: u64,
}

impl BlockFit {
    /// The members in the order of their offsets, each with the bytes before it that the packing alone would not skip.
    ///
    /// `None` if one starts before the end of another, as the packing sees it.
    pub fn gaps(&self, module: &Module, block: Type) -> Option<Vec<(usize, Range<u32>)>> {
        let mut order = module
            .members(block)
            .iter()
            .enumerate()
            .map(|(index, it)| Some((index, 0..it.offset?)))
            .collect::<Option<Vec<_>>>()?;
        order.sort_by_key(|it| it.1.end);
        let mut end = Some(0);
        for (index, gap) in &mut order {
            let (member, start) = (self.members[*index], end.filter(|&end| end <= u64::from(gap.end))?);
            gap.start = if start.next_multiple_of(member.align) == u64::from(gap.end) { gap.end } else { start as u32 };
            end = member.size.map(|size| size.saturating_add(gap.end.into()));
        }
        Some(order)
    }
}

/// The room that a type takes when it fits.
#[derive(Clone, Copy)]
struct Room {
    extent: Extent,
    /// Whether compilers agree on where it ends. Nothing may depend on its size otherwise.
    certain: bool,
}

/// Tests the types of one module against the packings, and remembers structs.
#[derive(Default)]
pub struct Fitter {
    known: FxHashMap<(Type, Packing, bool), Option<Room>>,
    follows_specialization: bool,
}

impl Fitter {
    /// For a compiler that lays a block out after its lengths are specialized, so that nothing can follow such an
    /// array.
    pub fn following_specialization() -> Self {
        Self { follows_specialization: true, ..Self::default() }
    }

    /// The first of `packings` that can declare the struct `block`.
    pub fn block(&mut self, module: &Module, block: Type, packings: &[Packing]) -> Option<BlockFit> {
        packings.iter().find_map(|&packing| self.block_as(module, block, packing))
    }

    /// The first of `packings` that lays out `ty` as it states, when it is all that a block holds.
    pub fn sole_member(&mut self, module: &Module, ty: Type, packings: &[Packing]) -> Option<BlockFit> {
        let mut choices = packings.iter().flat_map(|&packing| [(packing, false), (packing, true)]);
        let (packing, row_major) =
            choices.find(|&(packing, row_major)| self.room(module, ty, None, packing, row_major).is_some())?;
        Some(BlockFit {
            packing,
            members: [MemberFit { offset: None, row_major, size: None, align: 1 }].into_iter().collect(),
        })
    }

    fn block_as(&mut self, module: &Module, block: Type, packing: Packing) -> Option<BlockFit> {
        let (mut members, mut end) = (SmallVec::new(), Some(0u64));
        for member in module.members(block) {
            let fit = |row_major| Some((row_major, self.room(module, member.ty, member.matrix, packing, row_major)?));
            let (row_major, room) = [false, true].into_iter().find_map(fit)?;
            let offset = member.offset.filter(|&offset| u64::from(offset).is_multiple_of(room.extent.align))?;
            let is_implied = end.and_then(|end| end.checked_next_multiple_of(room.extent.align)) == Some(offset.into());
            members.push(MemberFit {
                offset: (!is_implied).then_some(offset),
                row_major,
                size: room.certain.then_some(room.extent.size),
                align: room.extent.align,
            });
            end = room.certain.then(|| room.extent.size.saturating_add(offset.into()));
        }
        Some(BlockFit { packing, members })
    }

    fn room(
        &mut self,
        module: &Module,
        ty: Type,
        matrix: Option<MatrixLayout>,
        packing: Packing,
        row_major: bool,
    ) -> Option<Room> {
        let certain = |extent| Some(Room { extent, certain: true });
        match module.kind(ty) {
            TypeKind::Int { .. } | TypeKind::Float { .. } | TypeKind::Vector { .. } => {
                certain(packing.vector(module.bits(ty)?, module.lanes(ty)))
            }
            TypeKind::Pointer { .. } => certain(Extent { size: 8, align: 8 }),
            TypeKind::Matrix { .. } => {
                let (vector, count) = packing.matrix(module, ty, row_major)?;
                matrix.filter(|stated| stated.row_major == row_major && u64::from(stated.stride) == vector.stride())?;
                certain(Extent { size: vector.stride() * count, ..vector })
            }
            TypeKind::Array { element, length, stride } => {
                let room = self.room(module, element, matrix, packing, row_major).filter(|room| room.certain)?;
                let element = packing.aggregate(room.extent);
                let count = length.and_then(|length| module.default_bits(length));
                // Compilers differ on whether the last element of a scalar array is padded.
                let is_fixed = count.is_some() && !(self.follows_specialization && module.part_count(ty).is_none());
                let certain = is_fixed && (packing != Packing::Scalar || element.size == element.stride());
                let extent = Extent { size: element.stride().saturating_mul(count.unwrap_or(0)), ..element };
                matches!(stride, Stride::Bytes(bytes) if u64::from(bytes) == element.stride())
                    .then_some(Room { extent, certain })
            }
            TypeKind::Struct(_) => {
                if let Some(&known) = self.known.get(&(ty, packing, row_major)) {
                    return known;
                }
                let room = self.struct_room(module, ty, packing, row_major);
                self.known.insert((ty, packing, row_major), room);
                room
            }
            _ => None,
        }
    }

    fn struct_room(&mut self, module: &Module, ty: Type, packing: Packing, row_major: bool) -> Option<Room> {
        // An empty struct is declared with a member, which would overlay other bytes of the buffer.
        module.members(ty).first()?;
        let (mut whole, mut certain) = (Extent { size: 0, align: 1 }, true);
        for member in module.members(ty) {
            let part = self.room(module, member.ty, member.matrix, packing, row_major).filter(|_| certain)?;
            let offset = whole
                .size
                .checked_next_multiple_of(part.extent.align)
                .filter(|&at| member.offset.map(u64::from) == Some(at))?;
            whole = Extent { size: offset.saturating_add(part.extent.size), align: whole.align.max(part.extent.align) };
            certain = part.certain;
        }

        Some(Room { extent: packing.close_struct(whole), certain })
    }
}
