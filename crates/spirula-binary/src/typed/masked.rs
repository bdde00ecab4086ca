use alloc::boxed::Box;
use core::ops::Range;

use spirula_grammar::Enumerant;

use super::{Cursor, Read};

/// A mask with the parameters of its bits, such as an image's operands. Each parameter is one word.
///
/// ```
/// use spirula_binary::Masked;
/// use spirula_grammar::ImageOperands;
///
/// let operands = Masked::new().with(ImageOperands::ConstOffset, &[9]).with(ImageOperands::Grad, &[4, 5]);
/// assert_eq!(operands.parameters(), [4, 5, 9]);
/// assert_eq!(operands.get(ImageOperands::Grad), Some(&[4, 5][..]));
/// assert_eq!(operands.get(ImageOperands::Lod), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Masked<M, P = Box<[u32]>> {
    mask: M,
    parameters: P,
}

impl<M: Enumerant, P: AsRef<[u32]>> Masked<M, P> {
    /// Its bits.
    pub fn mask(&self) -> M {
        self.mask
    }

    /// The parameters of all its bits, from the lowest up. With an unknown bit, all the instruction's remaining words.
    pub fn parameters(&self) -> &[u32] {
        self.parameters.as_ref()
    }

    /// The parameters of one bit, if it is set and no unknown bit lies below it.
    pub fn get(&self, bit: M) -> Option<&[u32]> {
        let place = self.place(bit).filter(|_| self.mask.to_word() & bit.to_word() != 0)?;
        self.parameters().get(place)
    }

    fn place(&self, bit: M) -> Option<Range<usize>> {
        let start = parameter_count::<M>(self.mask.to_word() & bit.to_word().wrapping_sub(1))?;
        Some(start..start + M::KIND.table().by_value(bit.to_word())?.operands().len())
    }
}

impl<M: Enumerant> Masked<M> {
    /// No bits.
    pub fn new() -> Self {
        Self { mask: M::from_word(0), parameters: Box::default() }
    }

    /// Sets one bit, with these parameters in place of any that it had.
    ///
    /// # Panics
    ///
    /// If the grammar does not give the bit this many parameters, or an unknown bit lies below it.
    #[must_use]
    pub fn with(self, bit: M, parameters: &[u32]) -> Self {
        let place = self.place(bit).filter(|place| place.len() == parameters.len());
        let place = place.expect("a known bit, with as many parameters as the grammar gives it");
        let end = if self.get(bit).is_some() { place.end } else { place.start };
        let parameters = [&self.parameters[..place.start], parameters, &self.parameters[end..]].concat().into();
        Self { mask: M::from_word(self.mask.to_word() | bit.to_word()), parameters }
    }
}

impl<M: Enumerant> Default for Masked<M> {
    fn default() -> Self {
        Self::new()
    }
}

fn parameter_count<M: Enumerant>(mask: u32) -> Option<usize> {
    M::KIND.parts(mask).map(|bit| Some(bit.ok()?.operands().len())).sum()
}

impl<'a, M: Enumerant, P: From<&'a [u32]>> Read<'a> for Masked<M, P> {
    fn read(cursor: &mut Cursor<'a>) -> Self {
        let mask = u32::read(cursor);
        let count = parameter_count::<M>(mask).unwrap_or(cursor.rest.len());
        Self { mask: M::from_word(mask), parameters: cursor.take(count).into() }
    }
}
