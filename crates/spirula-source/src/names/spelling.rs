//! The identifier nearest to a module's name.

/// Longer names are cut. Compilers take about a thousand characters.
const MAX_LENGTH: usize = 128;

/// Nearly every name fits in this many bytes, which are checked, hashed, compared and copied all at once.
pub(super) const HEAD: usize = 32;

/// An identifier under construction, with room for a prefix and a suffix.
pub(crate) struct Spelling {
    /// Those of the head that lie past the end are zero.
    bytes: [u8; MAX_LENGTH + 16],
    length: usize,
}

impl Spelling {
    pub(super) const EMPTY: Self = Self { bytes: [0; _], length: 0 };

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    #[inline]
    pub(super) fn head(&self) -> &[u8; HEAD] {
        self.bytes.first_chunk().expect("the head is the shorter")
    }

    /// What follows the head.
    #[inline]
    pub(super) fn tail(&self) -> &[u8] {
        &self.bytes[HEAD..self.length.max(HEAD)]
    }

    #[inline]
    pub(super) fn hash(&self) -> u32 {
        hash(self.head(), self.tail())
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.bytes[length..self.length].fill(0);
        self.length = length;
    }

    #[inline]
    pub(super) fn set(&mut self, bytes: &[u8]) {
        self.bytes[..HEAD].fill(0);
        self.length = 0;
        self.push(bytes);
    }

    /// Becomes the identifier nearest to the first `length` bytes of `onward`, and returns whether anything of them is left.
    ///
    /// It never has two underscores in a row or one at the end, so that a suffix can follow.
    #[inline]
    pub(super) fn sanitize(&mut self, onward: &[u8], length: usize) -> bool {
        if length >= HEAD || !self.replace_in_head(onward, length as u8) {
            self.replace_each(&onward[..length]);
        }
        if let [start @ .., b'_'] = self.bytes() {
            self.truncate(start.len());
        }
        let prefix = match self.bytes() {
            bytes if !is_meaningful(bytes) => return false,
            [b'0'..=b'9', ..] => b'n',
            [b'g', b'l'] | [b'G', b'L'] | [b'g', b'l', b'_', ..] | [b'G', b'L', b'_', ..] => b'_',
            // WebGL keeps the first two prefixes, and the output's own names have the others.
            _ if [&b"webgl_"[..], b"_webgl_", b"spirula_", b"SPIRULA_"]
                .iter()
                .any(|it| self.head().starts_with(it)) =>
            {
                b'n'
            }
            _ => return true,
        };
        self.push(&[prefix]);
        self.bytes[..self.length].rotate_right(1);
        true
    }

    /// As [`replace_each`](Self::replace_each) with no branches, unless the length would change.
    #[inline]
    fn replace_in_head(&mut self, onward: &[u8], length: u8) -> bool {
        let mut head = onward.first_chunk().copied().unwrap_or_else(|| {
            self.set(onward);
            *self.head()
        });
        let mut is_cut = false;
        for (index, byte) in (0u8..).zip(&mut head) {
            let own = if index < length { *byte } else { 0 };
            is_cut |= own == b'(';
            let stays = ((own | 0x20).wrapping_sub(b'a') < 26) | (own.wrapping_sub(b'0') < 10) | (index >= length);
            *byte = if stays { own } else { b'_' };
        }
        self.bytes[..HEAD].copy_from_slice(&head);
        self.length = length.into();
        let is_doubled = |index: usize| (self.bytes[index] == b'_') & (self.bytes[index + 1] == b'_');
        !(0..HEAD).fold(is_cut, |found, index| found | is_doubled(index))
    }

    /// Puts one underscore for each run of bytes that are neither letters nor digits.
    fn replace_each(&mut self, wanted: &[u8]) {
        self.set(&[]);
        // glslang appends a function's signature after a parenthesis.
        for &byte in wanted.iter().take(MAX_LENGTH).take_while(|&&byte| byte != b'(') {
            let byte = if byte.is_ascii_alphanumeric() { byte } else { b'_' };
            if byte != b'_' || self.bytes().last() != Some(&b'_') {
                self.bytes[self.length] = byte;
                self.length += 1;
            }
        }
    }
}

#[inline]
pub(super) const fn hash(head: &[u8; HEAD], mut tail: &[u8]) -> u32 {
    const fn word(head: &[u8; HEAD], index: usize) -> u64 {
        u64::from_le_bytes(head.as_chunks().0[index])
    }
    let mut hash = mix(word(head, 0), word(head, 1)) ^ mix(word(head, 2), word(head, 3)).rotate_left(23);
    while let &[byte, ref rest @ ..] = tail {
        (hash, tail) = (mix(hash, byte as u64), rest);
    }
    hash as u32
}

#[inline]
const fn mix(a: u64, b: u64) -> u64 {
    let product = (a ^ 0x243f_6a88_85a3_08d3) as u128 * (b ^ 0x9e37_79b9_7f4a_7c15) as u128;
    product as u64 ^ (product >> 64) as u64
}

/// Whether a name is neither empty nor of the kind that tools make up, such as `_12` or `_S3`.
#[inline]
pub(crate) fn is_meaningful(name: &[u8]) -> bool {
    let is_number = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    match name {
        [] => false,
        [b'_', rest @ ..] => !is_number(rest) && !is_number(rest.get(1..).unwrap_or_default()),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_to_replace_agree() {
        let (mut quick, mut plain) = (Spelling::EMPTY, Spelling::EMPTY);
        let mut agreed = 0;
        for [a, b] in (0..=u16::MAX).map(u16::to_le_bytes) {
            for (before, after) in [(0, 0), (0, HEAD), (15, HEAD), (HEAD - 3, 0), (HEAD - 3, 2)] {
                let onward = [&vec![b'x'; before][..], &[a, b], &vec![b'('; after]].concat();
                if quick.replace_in_head(&onward, before as u8 + 2) {
                    plain.replace_each(&onward[..before + 2]);
                    assert_eq!((quick.head(), quick.length), (plain.head(), plain.length));
                    agreed += 1;
                }
            }
        }
        assert!(agreed > 125_000, "{agreed}");
    }
}
