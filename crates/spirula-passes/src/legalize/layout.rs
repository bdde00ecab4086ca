//! Walks the layout that a buffer's type states, from its start to one of its parts.

use spirula_ir::{Error, Global, MatrixLayout, Operand, Stride, Type, TypeKind};

use crate::rewrite::Rewriter;

/// A part of a buffer, and as much of its offset as is constant.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// A pointer to the block, or to an array of them.
    pub(super) block: Operand,
    pub(super) ty: Type,
    pub(super) offset: u32,
    matrix: Option<MatrixLayout>,
    /// Whether it is a column of a row-major matrix.
    pub(super) is_scattered: bool,
}

impl Part {
    /// All of a buffer, whose contents were `ty` before a pass changed them.
    pub(super) fn whole(global: Global, ty: Type) -> Self {
        Self { block: global.into(), ty, offset: 0, matrix: None, is_scattered: false }
    }

    /// The part at `index`. If that is not constant, the caller must add it to the offset, times the stride given.
    pub(super) fn step(self, rw: &mut Rewriter<'_>, index: Operand) -> Result<(Self, Option<u32>), Error> {
        let unstated = || Error::invalid("a buffer does not state all of its layout");
        let number = rw.number(index);
        let part = Self { ty: rw.part_type(self.ty, number).ok_or_else(unstated)?, is_scattered: false, ..self };
        if rw.pointee(rw.type_of(self.block)).is_some_and(|ty| rw.as_struct(ty).is_none()) {
            return Ok((Self { block: rw.step(self.block, index)?, ..part }, None));
        }
        let scalar = u32::from(rw.bits(self.ty).unwrap_or(0) / 8);
        let (part, stride) = match (rw.kind(self.ty), self.matrix) {
            (TypeKind::Struct(_), _) => {
                let member = rw.members(self.ty)[number.unwrap_or(0) as usize];
                let part = Self { matrix: member.matrix, ..part };
                return Ok((part.moved(member.offset.ok_or_else(unstated)?), None));
            }
            (TypeKind::Array { stride: Stride::Bytes(stride), .. }, _) => (part, stride),
            (TypeKind::Matrix { .. }, Some(layout)) if layout.row_major => {
                (Self { is_scattered: true, ..part }, scalar)
            }
            (TypeKind::Matrix { .. }, Some(layout)) => (part, layout.stride),
            (TypeKind::Vector { .. }, Some(layout)) if self.is_scattered => (part, layout.stride),
            (TypeKind::Vector { .. }, _) => (part, scalar),
            _ => return Err(unstated()),
        };
        Ok(number.map_or((part, Some(stride)), |number| (part.moved(number.wrapping_mul(stride)), None)))
    }

    pub(super) fn moved(self, bytes: u32) -> Self {
        self.at(self.offset.wrapping_add(bytes))
    }

    pub(super) fn at(self, offset: u32) -> Self {
        Self { offset, ..self }
    }
}
