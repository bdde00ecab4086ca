use spirula_grammar::Code;

use crate::{Error, ErrorKind};

/// The words of one instruction, not yet split into operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawInstruction<'a> {
    /// Never empty.
    words: &'a [u32],
    offset: usize,
}

impl<'a> RawInstruction<'a> {
    /// Takes the instruction at the start of `words`, which lie at word `offset` of their module.
    #[inline]
    pub fn parse(words: &'a [u32], offset: usize) -> Result<Self, Error> {
        let first = words.first().copied().unwrap_or(0);
        let (code, needed) = (Code::from_word(first), (first >> 16) as usize);
        match words.get(..needed) {
            Some([]) => Err(Error::at(offset, ErrorKind::ZeroWordCount(code))),
            Some(words) => Ok(Self { words, offset }),
            None => Err(Error::at(offset, ErrorKind::TruncatedInstruction { code, needed, left: words.len() })),
        }
    }

    /// The opcode.
    #[inline]
    pub fn code(self) -> Code {
        Code::from_word(self.words[0])
    }

    /// Where it starts, in words from the start of the module.
    #[inline]
    pub fn offset(self) -> usize {
        self.offset
    }

    /// All its words, the opcode's included.
    #[inline]
    pub fn words(self) -> &'a [u32] {
        self.words
    }

    /// The words after the opcode's.
    #[inline]
    pub fn operand_words(self) -> &'a [u32] {
        &self.words[1..]
    }

    /// The id of its result's type.
    #[inline]
    pub fn result_type(self) -> Option<u32> {
        if self.code().has_result_type() { self.words.get(1).copied() } else { None }
    }

    /// The id that it defines.
    #[inline]
    pub fn result_id(self) -> Option<u32> {
        self.words.get(self.code().result_word()?).copied()
    }
}

/// The instructions of a [`Binary`](crate::Binary).
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    rest: &'a [u32],
    offset: usize,
}

impl<'a> Instructions<'a> {
    #[inline]
    pub(crate) fn new(rest: &'a [u32], offset: usize) -> Self {
        Self { rest, offset }
    }

    /// Takes the next instruction, and those after it up to one whose opcode `stops`.
    pub(crate) fn split_before(&mut self, stops: impl Fn(Code) -> bool) -> Self {
        let stop = self.clone().skip(1).find(|instruction| stops(instruction.code()));
        let (taken, rest) = self.rest.split_at(stop.map_or(self.rest.len(), |stop| stop.offset - self.offset));
        let offset = self.offset;
        *self = Self::new(rest, offset + taken.len());
        Self::new(taken, offset)
    }

    /// Where the next instruction starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = RawInstruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let count = (self.rest.first()? >> 16) as usize;
        let (words, rest) = self.rest.split_at_checked(count).filter(|_| count != 0)?;
        let instruction = RawInstruction { words, offset: self.offset };
        self.rest = rest;
        self.offset += count;
        Some(instruction)
    }
}

impl core::iter::FusedIterator for Instructions<'_> {}
