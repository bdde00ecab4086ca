//! HLSL's rules for constant buffers, and the padding with which they give a block's own offsets.
//!
//! A vector may not cross a row of 16 bytes. A struct, an array, each element and each vector of a matrix start a row,
//! and what follows them may share their last one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_ir::{MatrixLayout, Module, Stride, Type, TypeKind};

const ROW: u32 = 16;

/// Measures structs, each once.
#[derive(Default)]
pub struct Packer {
    /// By type, as far as any struct has been measured: its size, if it can be declared.
    sizes: SmallVec<[Option<Option<u32>>; 32]>,
    /// For each member that needs padding before it, where the one before it ends.
    gaps: FxHashMap<(Type, usize), u32>,
}

impl Packer {
    /// Where a type ends, if it can be declared with the offsets and strides that it states.
    pub fn size(&mut self, module: &Module, ty: Type, matrix: Option<MatrixLayout>) -> Option<u32> {
        match module.kind(ty) {
            TypeKind::Array { element, stride, .. } => {
                let size = self.size(module, element, matrix)?;
                let step = size.checked_next_multiple_of(ROW).filter(|&step| stride == Stride::Bytes(step))?;
                module.part_count(ty)?.checked_sub(1)?.checked_mul(step)?.checked_add(size)
            }
            TypeKind::Struct(_) => {
                if let Some(&Some(known)) = self.sizes.get(ty.index()) {
                    return known;
                }
                let size = self.fit(module, ty);
                self.sizes.resize(self.sizes.len().max(ty.index() + 1), None);
                *self.sizes[ty.index()].insert(size)
            }
            _ if module.bits(ty) != Some(32) => None,
            TypeKind::Matrix { column, count } => {
                let (layout, rows) = (matrix.filter(|it| it.stride == ROW && count <= 4)?, module.lanes(column));
                let (vectors, lanes) = if layout.row_major { (rows, count) } else { (count, rows) };
                Some((vectors - 1) * ROW + 4 * lanes)
            }
            _ => Some(4 * module.lanes(ty)),
        }
    }

    fn fit(&mut self, module: &Module, ty: Type) -> Option<u32> {
        let mut end = 0;
        for (index, member) in module.members(ty).iter().enumerate() {
            let (size, offset) = (self.size(module, member.ty, member.matrix)?, member.offset?);
            let starts_row = !module.is_scalar(member.ty) && module.lanes(member.ty) == 1;
            let place = |end: u32| {
                if starts_row || end % ROW + size > ROW { end.checked_next_multiple_of(ROW) } else { Some(end) }
            };
            if offset < end || !offset.is_multiple_of(4) || place(offset)? != offset {
                return None;
            }
            if place(end)? != offset {
                self.gaps.insert((ty, index), end);
            }
            end = offset.checked_add(size)?;
        }
        (end > 0).then_some(end)
    }

    /// Whether a struct has been found to be declarable.
    #[inline]
    pub fn fits(&self, ty: Type) -> bool {
        matches!(self.sizes.get(ty.index()), Some(Some(Some(_))))
    }

    /// The padding before a member: some words, some whole rows, and some more words.
    #[inline]
    pub fn padding(&self, module: &Module, ty: Type, member: usize) -> [u32; 3] {
        let Some(&start) = self.gaps.get(&(ty, member)).filter(|_| self.fits(ty)) else { return [0; 3] };
        let end = module.members(ty)[member].offset.unwrap_or(start);
        let first = (start.wrapping_neg() % ROW).min(end - start);
        let rest = end - start - first;
        [first / 4, rest / ROW, rest % ROW / 4]
    }
}
