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
pub struct Packer(FxHashMap<Type, Option<Fit>>);

struct Fit {
    size: u32,
    /// For each member, where the one before it ends, if padding has to lie between.
    gaps: SmallVec<[Option<u32>; 8]>,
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
                if !self.0.contains_key(&ty) {
                    let fit = self.fit(module, ty);
                    self.0.insert(ty, fit);
                }
                self.0[&ty].as_ref().map(|fit| fit.size)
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

    fn fit(&mut self, module: &Module, ty: Type) -> Option<Fit> {
        let mut fit = Fit { size: 0, gaps: SmallVec::new() };
        for member in module.members(ty) {
            let (size, offset) = (self.size(module, member.ty, member.matrix)?, member.offset?);
            let starts_row = !module.is_scalar(member.ty) && module.lanes(member.ty) == 1;
            let place = |end: u32| {
                if starts_row || end % ROW + size > ROW { end.checked_next_multiple_of(ROW) } else { Some(end) }
            };
            if offset < fit.size || !offset.is_multiple_of(4) || place(offset)? != offset {
                return None;
            }
            fit.gaps.push((place(fit.size)? != offset).then_some(fit.size));
            fit.size = offset.checked_add(size)?;
        }
        (fit.size > 0).then_some(fit)
    }

    /// Whether a struct has been found to be declarable.
    pub fn fits(&self, ty: Type) -> bool {
        self.0.get(&ty).is_some_and(Option::is_some)
    }

    /// The padding before a member: some words, some whole rows, and some more words.
    pub fn padding(&self, module: &Module, ty: Type, member: usize) -> [u32; 3] {
        let start = self.0.get(&ty).and_then(|fit| *fit.as_ref()?.gaps.get(member)?);
        let Some((start, end)) = start.zip(module.members(ty)[member].offset) else { return [0; 3] };
        let first = (start.wrapping_neg() % ROW).min(end - start);
        let rest = end - start - first;
        [first / 4, rest / ROW, rest % ROW / 4]
    }
}
