//! Classes of opcodes that several topics ask for.

use spirula_grammar::Code;

use super::{has_bit, set_bit};

/// A set with room for every opcode of the grammar.
pub(crate) struct Opcodes([u64; 128]);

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
