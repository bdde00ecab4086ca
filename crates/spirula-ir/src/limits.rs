//! Every limit on what the IR takes. Each lies above the specification's own.

use crate::Error;

/// The highest id bound in a module's header. The specification promises 4,194,303.
pub const MAX_ID_BOUND: u32 = 1 << 26;

/// The most words in a module, so that every offset and index fits in 32 bits.
pub const MAX_WORDS: usize = 1 << 28;

/// How deep control flow may nest. The specification promises 1,023.
pub const MAX_NESTING: usize = 4096;

/// How deep types may nest, which bounds every recursion over them. The specification promises 255 for structs.
pub const MAX_TYPE_DEPTH: u16 = 512;

/// The longest chain of instructions that computes one pointer or handle, where it has to be computed again.
pub const MAX_POINTER_CHAIN: usize = 256;

/// The most operands of one instruction.
pub const MAX_OPERANDS: usize = (1 << 24) - 1;

/// The most bytes in the text form, so that every offset and index fits in 32 bits.
pub const MAX_TEXT_BYTES: usize = 1 << 30;

/// How deep types and constants may nest within one line of the text form. Deeper ones take declarations.
pub const MAX_TEXT_NESTING: usize = 64;

/// The most arguments of a call that passes a pointer or a handle. The specification promises 255.
pub const MAX_ARGUMENTS: usize = 1024;

/// Source text may take this many bytes for each instruction and declaration, plus [`BASE_TEXT`].
pub const TEXT_PER_INSTRUCTION: usize = 512;

/// The source text that any module may become.
pub const BASE_TEXT: usize = 32 << 20;

/// A step that copies code may do this much work for each word of its input, plus [`BASE_GROWTH`].
pub const GROWTH_PER_WORD: usize = 16;

/// The work that a step may do however small its input is.
pub const BASE_GROWTH: usize = 1 << 20;

/// Bounds the work of a step whose output can outgrow its input.
#[derive(Clone, Debug)]
pub struct Budget(usize);

impl Budget {
    /// The budget for an input of this many words or instructions.
    pub fn for_size(size: usize) -> Self {
        Self(size.saturating_mul(GROWTH_PER_WORD).saturating_add(BASE_GROWTH))
    }

    /// Accounts for `amount` of work on `task`, which reads as in "copying shared blocks".
    #[inline]
    pub fn spend(&mut self, amount: usize, task: &str) -> Result<(), Error> {
        self.0 = self.0.checked_sub(amount).ok_or_else(|| exhausted(task))?;
        Ok(())
    }
}

#[cold]
fn exhausted(task: &str) -> Error {
    Error::limit(format!("{task} would make the module more than {GROWTH_PER_WORD} times as large"))
}
