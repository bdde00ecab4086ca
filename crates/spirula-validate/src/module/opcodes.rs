//! Classes of opcodes that several topics ask for.

use spirula_grammar::{Code, OperandKind};

use super::{has_bit, set_bit};

/// A set with room for every opcode of the grammar.
pub(super) struct Opcodes([u64; 128]);

impl Opcodes {
    pub(crate) fn new() -> Self {
        Self([0; _])
    }

    /// Tells whether the set grew.
    #[inline]
    pub(crate) fn insert(&mut self, code: Code) -> bool {
        set_bit(&mut self.0, code.0.into())
    }

    #[inline]
    pub(crate) fn contains(&self, code: Code) -> bool {
        has_bit(&self.0, code.0.into())
    }
}

/// The words that the opcode, the result type and the result take. For an unknown opcode it is any of 1, 2 and 3.
#[inline]
pub(super) fn head_words(code: Code) -> usize {
    static WORDS: [u8; 8192] = {
        let (mut words, mut entries) = ([1; _], Code::table().entries());
        while let [entry, rest @ ..] = entries {
            words[entry.value() as usize] = match entry.operands() {
                [first, ..] if matches!(first.kind, OperandKind::IdResultType) => 3,
                [first, ..] if matches!(first.kind, OperandKind::IdResult) => 2,
                _ => 1,
            };
            entries = rest;
        }
        words
    };
    WORDS[usize::from(code.0) % WORDS.len()].into()
}

/// Whether it makes a constant or a specialization constant.
#[inline]
pub(crate) fn is_constant(code: Code) -> bool {
    (Code::ConstantTrue..=Code::SpecConstantOp).contains(&code) || (code > Code::TypeTensorARM && code.is_constant())
}

/// Whether it ends a block.
#[inline]
pub(crate) fn is_terminator(code: Code) -> bool {
    (Code::Branch..=Code::Unreachable).contains(&code)
        || matches!(
            code,
            Code::TerminateInvocation
                | Code::IgnoreIntersectionKHR
                | Code::TerminateRayKHR
                | Code::EmitMeshTasksEXT
                | Code::AbortKHR
        )
}
