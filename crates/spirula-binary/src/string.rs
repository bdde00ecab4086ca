use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// A string operand, borrowed from its words. SPIR-V asks for UTF-8, but modules do not always comply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LiteralString<'a> {
    /// Up to and including the word with the NUL.
    words: &'a [u32],
}

impl<'a> LiteralString<'a> {
    /// The string with no bytes.
    pub const EMPTY: Self = Self { words: &[0] };

    /// Splits the string at the start of `words` from what follows it; `None` if it has no NUL.
    #[inline]
    pub fn split(words: &'a [u32]) -> Option<(Self, &'a [u32])> {
        let last = words.iter().position(|&word| zero_bytes(word) != 0)?;
        let (words, rest) = words.split_at(last + 1);
        Some((Self { words }, rest))
    }

    /// Appends the words of a string with these bytes, which must hold no NUL.
    pub fn encode(bytes: &[u8], words: &mut Vec<u32>) {
        let (whole, rest) = bytes.as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        words.extend(whole.iter().chain([&last]).map(|&word| u32::from_le_bytes(word)));
    }

    /// The words that hold it, padding included.
    #[inline]
    pub fn words(self) -> &'a [u32] {
        self.words
    }

    /// Its bytes, without the NUL. They are borrowed on little-endian machines.
    #[inline]
    pub fn bytes(self) -> Cow<'a, [u8]> {
        let last = self.words.len() - 1;
        let length = 4 * last + zero_bytes(self.words[last]).trailing_zeros() as usize / 8;
        if cfg!(target_endian = "little") {
            Cow::Borrowed(&bytemuck::cast_slice(self.words)[..length])
        } else {
            self.words.iter().flat_map(|word| word.to_le_bytes()).take(length).collect()
        }
    }

    /// Its text, with U+FFFD in place of what is not UTF-8.
    pub fn to_str_lossy(self) -> Cow<'a, str> {
        match self.bytes() {
            // Checking first is much faster on text that needs no repair.
            Cow::Borrowed(bytes) => {
                str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
            }
            Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
        }
    }
}

/// Non-zero if the word has a zero byte; the lowest set bit then lies in the first such byte.
#[inline]
fn zero_bytes(word: u32) -> u32 {
    word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080
}

impl fmt::Display for LiteralString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_str_lossy())
    }
}

impl fmt::Debug for LiteralString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_str_lossy(), f)
    }
}
