//! Classes of opcodes that several topics ask for.

use spirula_grammar::{Code, OperandKind};

use super::{has_bit, set_bit};

/// The opcodes that occur in a module.
pub(crate) struct Opcodes {
    /// With room for every opcode of the grammar.
    set: [u64; 128],
    /// The offset of the first instruction with each.
    pub firsts: Vec<u32>,
}

impl Opcodes {
    pub(super) fn new() -> Self {
        Self { set: [0; _], firsts: Vec::with_capacity(64) }
    }

    #[inline]
    pub(super) fn record(&mut self, code: Code, offset: u32) {
        if set_bit(&mut self.set, code.0.into()) {
            self.firsts.push(offset);
        }
    }

    #[inline]
    pub(crate) fn contains(&self, code: Code) -> bool {
        has_bit(&self.set, code.0.into())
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
