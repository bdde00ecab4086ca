//! Classes of opcodes that several topics ask for.

use spirula_grammar::Code;

/// Enough 64-bit words for a bit for each opcode.
pub(super) const WORDS: usize = 128;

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
