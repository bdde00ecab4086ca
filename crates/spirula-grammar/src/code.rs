use core::fmt;

use crate::generated::tables::{INSTRUCTIONS, OPCODES};
use crate::{Entry, Table};

/// An opcode, known or not. Each known one has a constant: `OpLoad` is [`Code::Load`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Code(pub u16);

const HAS_RESULT: u16 = 1 << 15;
const HAS_RESULT_TYPE: u16 = 1 << 14;
const ROW: u16 = HAS_RESULT_TYPE - 1;

impl Code {
    /// The table of all core instructions.
    pub const fn table() -> &'static Table {
        &INSTRUCTIONS
    }

    /// The opcode in an instruction's first word.
    #[inline]
    pub const fn from_word(first_word: u32) -> Self {
        Self(first_word as u16)
    }

    /// The opcode with this name or alias, such as `OpLoad`.
    pub fn from_name(name: &str) -> Option<Self> {
        INSTRUCTIONS.by_name(name).map(|entry| Self(entry.value() as u16))
    }

    /// What the grammar says of it, in constant time.
    #[inline]
    pub fn entry(self) -> Option<&'static Entry> {
        INSTRUCTIONS.entries().get(usize::from(self.slot() & ROW).wrapping_sub(1))
    }

    /// Its name, such as `OpLoad`.
    pub fn name(self) -> Option<&'static str> {
        self.entry().map(Entry::name)
    }

    /// Whether it is known to define an id.
    #[inline]
    pub fn has_result(self) -> bool {
        self.slot() & HAS_RESULT != 0
    }

    /// Whether it is known to start with a result type.
    #[inline]
    pub fn has_result_type(self) -> bool {
        self.slot() & HAS_RESULT_TYPE != 0
    }

    /// Which word of its instructions is the result, if it is known to have one.
    #[doc(hidden)]
    #[inline]
    pub fn result_word(self) -> Option<usize> {
        let slot = self.slot();
        (slot & HAS_RESULT != 0).then_some(1 + usize::from(slot & HAS_RESULT_TYPE != 0))
    }

    /// Whether it declares a type.
    pub fn is_type(self) -> bool {
        self.has_result() && self.name().is_some_and(|name| name.starts_with("OpType"))
    }

    /// Whether it defines a constant or a specialization constant.
    pub fn is_constant(self) -> bool {
        self.has_result()
            && self.name().is_some_and(|name| name.starts_with("OpConstant") || name.starts_with("OpSpecConstant"))
    }

    /// Whether `OpSpecConstantOp` may hold this operation.
    #[rustfmt::skip]
    pub fn is_spec_constant_operation(self) -> bool {
        use Code as C;
        matches!(
            self,
            C::AccessChain | C::InBoundsAccessChain | C::PtrAccessChain | C::InBoundsPtrAccessChain
                | C::UntypedAccessChainKHR | C::UntypedInBoundsAccessChainKHR
                | C::UntypedPtrAccessChainKHR | C::UntypedInBoundsPtrAccessChainKHR
                | C::VectorShuffle | C::CompositeExtract | C::CompositeInsert | C::Select
                | C::ConvertFToU | C::ConvertFToS | C::ConvertSToF | C::ConvertUToF | C::UConvert | C::SConvert
                | C::FConvert | C::QuantizeToF16 | C::ConvertPtrToU | C::ConvertUToPtr
                | C::PtrCastToGeneric | C::GenericCastToPtr | C::Bitcast
                | C::SNegate | C::FNegate | C::IAdd | C::FAdd | C::ISub | C::FSub | C::IMul | C::FMul
                | C::UDiv | C::SDiv | C::FDiv | C::UMod | C::SRem | C::SMod | C::FRem | C::FMod
                | C::LogicalEqual | C::LogicalNotEqual | C::LogicalOr | C::LogicalAnd | C::LogicalNot
                | C::IEqual | C::INotEqual | C::UGreaterThan | C::SGreaterThan | C::UGreaterThanEqual
                | C::SGreaterThanEqual | C::ULessThan | C::SLessThan | C::ULessThanEqual | C::SLessThanEqual
                | C::ShiftRightLogical | C::ShiftRightArithmetic | C::ShiftLeftLogical
                | C::BitwiseOr | C::BitwiseXor | C::BitwiseAnd | C::Not
                | C::CooperativeMatrixLengthKHR | C::CooperativeMatrixLengthNV
        )
    }

    #[inline]
    fn slot(self) -> u16 {
        OPCODES.get(usize::from(self.0)).copied().unwrap_or(0)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
