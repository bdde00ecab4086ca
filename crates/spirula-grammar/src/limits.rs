//! Every limit on size, nesting and ids past which Spirula refuses its input, by the part that has it.
//!
//! `docs/limits.md` lists them. Each lies above the specification's own. What a target's language or device allows
//! stands with that target, and a bound that only makes a pass stop trying stands with that pass.

/// The command line and project builds.
pub mod cli {
    /// The largest input, so that an endless device or a wrong file cannot exhaust memory.
    pub const MAX_INPUT_BYTES: u64 = 256 << 20;
    /// The most lines in `diff`. Lining up two lists that have little in common takes about n * sqrt(n) steps.
    pub const MAX_LINES: usize = 500_000;
    /// The most rows that the arrows of a drawing pass over. Constructs that nest n deep need about n * n.
    pub const MAX_WAYPOINTS: usize = 250_000;
    /// The most variants of one shader for one target.
    pub const MAX_VARIANTS: usize = 4096;
}

/// The assembler and the disassembler.
pub mod text {
    /// The most bytes of assembly to read, so that every offset fits in 32 bits.
    pub const MAX_BYTES: usize = i32::MAX as usize;

    /// The most bytes of assembly to write for this many words. Deep nesting can make the text quadratic.
    pub const fn output(words: usize) -> usize {
        words.saturating_mul(128).saturating_add(256 << 20)
    }
}

/// The constant evaluator.
pub mod evaluate {
    /// The most parts of composites that folding makes in a module of this many words.
    pub const fn parts(words: usize) -> usize {
        words + (1 << 20)
    }
}

/// The validator. The specification's own limits, which it checks, are among its options.
pub mod validate {
    /// How deep types may nest, not counting what lies behind a pointer. It bounds every recursion over a type.
    pub const MAX_TYPE_DEPTH: u32 = 1024;

    /// The steps that the rules may take, beyond one pass each, on a module of this many words.
    pub const fn steps(words: usize) -> u64 {
        (1 << 26) + 64 * words as u64
    }

    /// How many decorations the groups in a module of this many words may spread.
    pub const fn decorations(words: usize) -> usize {
        (1 << 20) + 4 * words
    }
}

/// Reflection.
pub mod reflect {
    /// The most words in a module, so that every offset and every count of steps fits in 32 bits.
    pub const MAX_WORDS: usize = 1 << 26;

    /// The steps for a module of this many words. One is a visit to an item, or about eight bytes of the result.
    /// Entry points multiply both, as do decoration groups and calls.
    pub const fn steps(words: usize) -> usize {
        (1 << 23) + 32 * words
    }
}

/// The linker.
pub mod link {
    /// The most words of all inputs together. With all that [`steps`] lets groups add, positions fit in 32 bits.
    pub const MAX_WORDS: usize = 1 << 27;

    /// The steps for inputs of this many words, beyond one pass over each.
    pub const fn steps(words: usize) -> usize {
        (1 << 24) + 16 * words
    }
}

/// The IR, and so the optimizer and every target.
pub mod ir {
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
    /// The most arguments of a call that passes a pointer or a handle. The specification promises 255.
    pub const MAX_ARGUMENTS: usize = 1024;

    /// The most bytes in the text form, so that every offset and index fits in 32 bits.
    pub const MAX_TEXT_BYTES: usize = 1 << 30;
    /// How deep types and constants may nest within one line of the text form. Deeper ones take declarations.
    pub const MAX_TEXT_NESTING: usize = 64;

    /// Source text may take this many bytes for each instruction and declaration, plus [`BASE_TEXT`].
    pub const TEXT_PER_INSTRUCTION: usize = 512;
    /// The source text that any module may become.
    pub const BASE_TEXT: usize = 32 << 20;

    /// A step that copies code may do this much work for each word of its input, plus [`BASE_GROWTH`].
    pub const GROWTH_PER_WORD: usize = 16;
    /// The work that a step may do however small its input is.
    pub const BASE_GROWTH: usize = 1 << 20;
}

/// Lowering to DXIL.
pub mod dxil {
    /// The most scalars and operands for a module of this many instructions and declarations.
    pub const fn scalars(instructions: usize) -> usize {
        instructions.saturating_mul(256).saturating_add(1 << 23)
    }
}
