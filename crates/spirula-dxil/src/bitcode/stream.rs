//! LLVM's bitstream: blocks of records, packed from the low bit of each word on.

const END_BLOCK: u32 = 0;
const ENTER_BLOCK: u32 = 1;
const DEFINE_ABBREVIATION: u32 = 2;
const PLAIN_RECORD: u32 = 3;
const FIRST_ABBREVIATION: u32 = 4;
/// The bits that say what comes next: outside any block, and in each of ours.
const OUTER_WIDTH: u32 = 2;
const INNER_WIDTH: u32 = 3;

pub(super) struct Stream<'a> {
    bytes: &'a mut Vec<u8>,
    pending: u64,
    /// How many bits of `pending` count. Less than 32.
    filled: u32,
    depth: u32,
}

impl<'a> Stream<'a> {
    /// Appends to `bytes`, from the magic number on.
    pub(super) fn new(bytes: &'a mut Vec<u8>) -> Self {
        bytes.extend_from_slice(b"BC\xc0\xde");
        Self { bytes, pending: 0, filled: 0, depth: 0 }
    }

    #[inline]
    fn fixed(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.filled;
        self.filled += width;
        if self.filled >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.filled) = (self.pending >> 32, self.filled - 32);
        }
    }

    /// In chunks of `WIDTH` bits, of which the highest says that another follows.
    #[inline(always)]
    fn variable<const WIDTH: u32>(&mut self, value: u64) {
        if value < 1 << (WIDTH - 1) { self.fixed(value as u32, WIDTH) } else { self.chunks::<WIDTH>(value) }
    }

    fn chunks<const WIDTH: u32>(&mut self, mut value: u64) {
        let more = 1 << (WIDTH - 1);
        while value >= more {
            self.fixed((value % more + more) as u32, WIDTH);
            value /= more;
        }
        self.fixed(value as u32, WIDTH);
    }

    fn align(&mut self) {
        self.fixed(0, self.filled.wrapping_neg() % 32);
    }

    pub(super) fn block(&mut self, id: u32, contents: impl FnOnce(&mut Self)) {
        self.fixed(ENTER_BLOCK, if self.depth == 0 { OUTER_WIDTH } else { INNER_WIDTH });
        self.variable::<8>(id.into());
        self.variable::<4>(INNER_WIDTH.into());
        self.align();
        self.fixed(0, 32);
        let start = self.bytes.len();
        self.depth += 1;
        contents(self);
        self.depth -= 1;
        self.fixed(END_BLOCK, INNER_WIDTH);
        self.align();
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    /// Starts a record, for which `count` [operands](Self::operand) have to follow.
    #[inline]
    pub(super) fn open(&mut self, code: u32, count: usize) {
        self.fixed(PLAIN_RECORD, INNER_WIDTH);
        self.variable::<6>(code.into());
        self.variable::<6>(count as u64);
    }

    #[inline]
    pub(super) fn operand(&mut self, value: impl Into<u64>) {
        self.variable::<6>(value.into());
    }

    #[inline]
    pub(super) fn record(&mut self, code: u32, operands: &[u32]) {
        self.open(code, operands.len());
        operands.iter().for_each(|&it| self.operand(it));
    }

    /// Lets the open block have [records of text](Self::text): a code, and then bytes.
    pub(super) fn allow_text(&mut self) {
        // Each operand is a clear bit, then its encoding: 1 for a fixed width, 2 for chunks, 3 for an array.
        self.fixed(DEFINE_ABBREVIATION, INNER_WIDTH);
        self.variable::<5>(3);
        self.fixed(2 << 1, 4);
        self.variable::<5>(6);
        self.fixed(3 << 1, 4);
        self.fixed(1 << 1, 4);
        self.variable::<5>(8);
    }

    /// A record whose operands are the bytes of these pieces.
    pub(super) fn text(&mut self, code: u32, pieces: &[&[u8]]) {
        self.fixed(FIRST_ABBREVIATION, INNER_WIDTH);
        self.variable::<6>(code.into());
        self.variable::<6>(pieces.iter().map(|it| it.len() as u64).sum());
        pieces.iter().copied().flatten().for_each(|&byte| self.fixed(byte.into(), 8));
    }

    /// A record of some numbers and then the bytes of these pieces.
    pub(super) fn mixed(&mut self, code: u32, numbers: &[u32], pieces: &[&[u8]]) {
        self.open(code, numbers.len() + pieces.iter().map(|it| it.len()).sum::<usize>());
        numbers.iter().for_each(|&it| self.operand(it));
        pieces.iter().copied().flatten().for_each(|&byte| self.operand(byte));
    }
}

/// The sign goes in the lowest bit.
pub(super) fn signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_counts_its_words_and_chunks_its_numbers() {
        let mut bytes = Vec::new();
        Stream::new(&mut bytes).block(8, |stream| stream.record(1, &[33]));
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let record = 3 | 1 << 3 | 1 << 9 | 0b10_0001 << 15 | 1 << 21;
        assert_eq!(words, [0xdec0_4342, 1 | 8 << 2 | 3 << 10, 1, record]);
    }

    #[test]
    fn the_least_integer_is_a_negative_zero() {
        assert_eq!([0, 1, -1, i64::MIN].map(signed), [0, 2, 3, 1]);
    }
}
