//! The optional operands of an instruction on an image.

use spirula_grammar::{Code, ImageOperands as Mask};

use crate::Operand;

/// Whether the instruction also reports which texels were resident.
#[inline]
pub fn is_sparse(code: Code) -> bool {
    (Code::ImageSparseSampleImplicitLod..=Code::ImageSparseDrefGather).contains(&code) || code == Code::ImageSparseRead
}

/// The image operands that choose texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageExtras {
    /// All that the instruction states, with those that have no field here.
    pub mask: Mask,
    /// What is added to the level of detail.
    pub bias: Option<Operand>,
    /// The level of detail.
    pub level: Option<Operand>,
    /// The coordinate's derivatives in x and in y.
    pub gradients: Option<[Operand; 2]>,
    /// What is added to the texel's coordinate, whether constant or not.
    pub offset: Option<Operand>,
    /// A constant offset for each texel of a gather.
    pub offsets: Option<Operand>,
    /// The sample.
    pub sample: Option<Operand>,
    /// The least level of detail.
    pub min_level: Option<Operand>,
}

impl ImageExtras {
    /// Reads the mask at `position` among an instruction's operands, if there is one, and what follows it.
    pub fn new(operands: &[Operand], position: usize) -> Self {
        let mut rest = operands.get(position..).unwrap_or_default().iter().copied();
        let mask = Mask(rest.next().and_then(Operand::literal).unwrap_or(0));
        let mut take = |bit| mask.contains(bit).then(|| rest.next()).flatten();
        Self {
            mask,
            bias: take(Mask::Bias),
            level: take(Mask::Lod),
            gradients: take(Mask::Grad).zip(take(Mask::Grad)).map(Into::into),
            offset: take(Mask::ConstOffset).or(take(Mask::Offset)),
            offsets: take(Mask::ConstOffsets),
            sample: take(Mask::Sample),
            min_level: take(Mask::MinLod),
        }
    }

    /// Whether each texel of a gather has an offset of its own, constant or not.
    pub fn has_four_offsets(&self) -> bool {
        self.mask.intersects(Mask::ConstOffsets | Mask::Offsets)
    }

    /// Whether texels are extended in another way than those of this sign are by themselves.
    pub fn changes_sign(&self, is_signed: bool) -> bool {
        self.mask.contains(if is_signed { Mask::ZeroExtend } else { Mask::SignExtend })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_follow_in_the_order_of_their_bits() {
        let mask = Mask::Grad | Mask::ConstOffsets | Mask::MinLod;
        let operands = [9, mask.0, 1, 2, 3, 4].map(Operand::Literal);
        let extras = ImageExtras::new(&operands, 1);
        assert_eq!(extras.gradients, Some([operands[2], operands[3]]));
        assert_eq!([extras.offset, extras.offsets, extras.min_level], [None, Some(operands[4]), Some(operands[5])]);
        assert_eq!(ImageExtras::new(&operands, 7).mask, Mask(0));
    }
}
