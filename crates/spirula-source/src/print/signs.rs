//! In SPIR-V an operation decides how integers are read, and in source languages their types do.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::Op;

/// Whether the operation reads its integers as signed; `None` where it makes no difference.
#[inline]
#[rustfmt::skip]
pub(crate) fn required_sign(op: Op) -> Option<bool> {
    match op {
        Op::Core(
            C::SDiv | C::SRem | C::SMod | C::ShiftRightArithmetic | C::SConvert | C::ConvertSToF | C::ConvertFToS
            | C::SGreaterThan | C::SGreaterThanEqual | C::SLessThan | C::SLessThanEqual | C::BitFieldSExtract
            | C::SMulExtended | C::AtomicSMin | C::AtomicSMax | C::GroupNonUniformSMin | C::GroupNonUniformSMax,
        ) => Some(true),
        Op::Core(
            C::UDiv | C::UMod | C::ShiftRightLogical | C::UConvert | C::ConvertUToF | C::ConvertFToU
            | C::UGreaterThan | C::UGreaterThanEqual | C::ULessThan | C::ULessThanEqual | C::BitFieldUExtract
            | C::IAddCarry | C::ISubBorrow | C::UMulExtended | C::AtomicUMin | C::AtomicUMax
            | C::GroupNonUniformUMin | C::GroupNonUniformUMax,
        ) => Some(false),
        Op::Std(op) => match op.get() {
            G::SAbs | G::SSign | G::SMin | G::SMax | G::SClamp | G::FindSMsb => Some(true),
            G::UMin | G::UMax | G::UClamp | G::FindUMsb => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the operation may overflow. Where compilers assume that signed arithmetic never does, it is done without a
/// sign.
#[inline]
pub(crate) fn wraps(op: Op) -> bool {
    matches!(op.code(), C::IAdd | C::ISub | C::IMul | C::SNegate | C::ShiftLeftLogical)
}
