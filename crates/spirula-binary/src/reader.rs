use alloc::borrow::Cow;

use spirula_grammar::Version;

use crate::{Error, ErrorKind, Foreign, Instructions, RawInstruction};

/// The first word of every module.
pub const MAGIC: u32 = 0x0723_0203;

/// The number of words before the first instruction.
pub const HEADER_WORDS: usize = 5;

/// The words that follow the magic number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The version of SPIR-V.
    pub version: Version,
    /// The producer's registered id in the high half, and its own version in the low half.
    pub generator: u32,
    /// Claimed to exceed every id. It is untrusted: size nothing by it alone.
    pub bound: u32,
    /// Reserved, and zero in valid modules.
    pub schema: u32,
}

/// A module whose words are known to divide into whole instructions.
///
/// It borrows its input when that is aligned and in this machine's byte order, and otherwise copies it once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary<'a> {
    words: Cow<'a, [u32]>,
}

impl<'a> Binary<'a> {
    /// Reads bytes in either byte order and at any alignment.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let binary = Self::unwalked(bytes)?;
        let mut instructions = binary.instructions();
        instructions.by_ref().for_each(drop);
        binary.check_end(&instructions)?;
        Ok(binary)
    }

    /// Reads words in either byte order.
    pub fn from_words(words: &'a [u32]) -> Result<Self, Error> {
        Self::from_bytes(bytemuck::cast_slice(words))
    }

    /// For a caller that walks the instructions first of all, and then calls [`check_end`](Self::check_end).
    #[doc(hidden)]
    pub fn unwalked(bytes: &'a [u8]) -> Result<Self, Error> {
        // Each step of the walk waits for the one before it. Reading ahead lets the misses of the cache overlap.
        let lines = bytes.as_chunks::<4>().0.as_chunks::<16>().0.iter().take(256);
        core::hint::black_box(lines.fold(0, |all, line| all | u32::from_ne_bytes(line[0])));
        check_start(bytes)?;
        let mut words = match bytemuck::try_cast_slice(bytes) {
            Ok(words) => Cow::Borrowed(words),
            Err(_) => bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect(),
        };
        if words[0] != MAGIC {
            words.to_mut().iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        Ok(Self { words })
    }

    /// Fails if a walk has stopped before the module's end.
    #[doc(hidden)]
    pub fn check_end(&self, walk: &Instructions<'_>) -> Result<(), Error> {
        match self.words.get(walk.offset()..) {
            None | Some([]) => Ok(()),
            Some(rest) => RawInstruction::parse(rest, walk.offset()).map(drop),
        }
    }

    /// The same module, holding its own words.
    pub fn into_owned(self) -> Binary<'static> {
        Binary { words: Cow::Owned(self.words.into_owned()) }
    }

    /// The whole module, header included, in this machine's byte order.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The header.
    pub fn header(&self) -> Header {
        let words = self.words();
        Header { version: Version::from_word(words[1]), generator: words[2], bound: words[3], schema: words[4] }
    }

    /// Every instruction, in order.
    #[inline]
    pub fn instructions(&self) -> Instructions<'_> {
        self.instructions_from(HEADER_WORDS)
    }

    /// The instructions from word `offset` on, which should be where one starts.
    #[inline]
    pub fn instructions_from(&self, offset: usize) -> Instructions<'_> {
        Instructions::new(self.words.get(offset..).unwrap_or_default(), offset)
    }

    /// The instruction that starts at word `offset`.
    #[inline]
    pub fn instruction_at(&self, offset: usize) -> Option<RawInstruction<'_>> {
        self.instructions_from(offset).next()
    }
}

/// Checks the magic number first, so that a file of another kind is named as such whatever its length.
fn check_start(bytes: &[u8]) -> Result<(), ErrorKind> {
    match bytes.first_chunk().map(|&word| u32::from_le_bytes(word)) {
        None if bytes.is_empty() => Err(ErrorKind::Empty),
        Some(word) if word != MAGIC && word != MAGIC.swap_bytes() => {
            Err(Foreign::detect(bytes).map_or(ErrorKind::WrongMagic(word), ErrorKind::Foreign))
        }
        _ if bytes.len() < 4 * HEADER_WORDS => Err(ErrorKind::TruncatedHeader(bytes.len())),
        _ if !bytes.len().is_multiple_of(4) => Err(ErrorKind::PartialWord(bytes.len())),
        _ => Ok(()),
    }
}
