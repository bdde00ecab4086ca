//! The container: the parts that the runtime reads, the program, and the digest over them.

mod digest;
mod signatures;
mod state;

pub use digest::digest;

use crate::Facts;

/// Little-endian bytes.
struct Bytes(Vec<u8>);

impl Bytes {
    fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.0.extend_from_slice(&word.to_le_bytes()));
    }

    /// One word of four small numbers.
    fn quad(&mut self, numbers: [u32; 4]) {
        self.0.extend_from_slice(&numbers.map(|it| it as u8));
    }

    fn set(&mut self, offset: usize, word: usize) {
        self.0[offset..offset + 4].copy_from_slice(&(word as u32).to_le_bytes());
    }

    /// Writes how many bytes `contents` takes once it is padded to words, and then that.
    fn sized(&mut self, contents: impl FnOnce(&mut Self)) {
        self.words(&[0]);
        let start = self.0.len();
        contents(self);
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self.set(start - 4, self.0.len() - start);
    }

    fn part(&mut self, index: usize, name: &[u8; 4], contents: impl FnOnce(&mut Self)) {
        self.set(OFFSETS + 4 * index, self.0.len());
        self.0.extend_from_slice(name);
        self.sized(contents);
    }
}

const PARTS: usize = 5;
/// Where the header has the container's size, and the offset of each part.
const SIZE: usize = 24;
const OFFSETS: usize = 32;

/// A whole container, whose bitcode `program` appends.
pub(crate) fn write(facts: &Facts<'_>, capacity: usize, program: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Bytes(Vec::with_capacity(capacity));
    out.0.extend_from_slice(b"DXBC");
    out.words(&[0, 0, 0, 0, 1, 0, PARTS as u32]);
    out.words(&[0; PARTS]);
    out.part(0, b"SFI0", |out| out.0.extend_from_slice(&facts.flags.features().to_le_bytes()));
    out.part(1, b"ISG1", |out| signatures::write(out, &facts.signatures.inputs, false));
    out.part(2, b"OSG1", |out| signatures::write(out, &facts.signatures.outputs, true));
    out.part(3, b"PSV0", |out| state::write(out, facts));
    out.part(4, b"DXIL", |out| {
        let (start, minor) = (out.0.len(), u32::from(facts.model % 10));
        out.words(&[(facts.stage as u32) << 16 | 6 << 4 | minor, 0, u32::from_le_bytes(*b"DXIL"), 1 << 8 | minor, 16]);
        out.sized(|out| program(&mut out.0));
        out.set(start + 4, (out.0.len() - start) / 4);
    });
    out.set(SIZE, out.0.len());
    let digest = digest(&out.0).unwrap_or_default();
    out.0[digest::PLACE].copy_from_slice(&digest);
    out.0
}
