//! The one table of what each operation does besides computing its result.

use spirula_grammar::{Code as C, GlslStd450};

use crate::Op;
use crate::op::is_terminator;

bitflags::bitflags! {
    /// What moving, merging or removing an operation has to respect. With no flag set, it is pure.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// Its result depends on memory or on other state that can change.
        const READS = 1;
        /// It changes memory or other state, or orders accesses to it.
        const WRITES = 2;
        /// It depends on which invocations run it together, so it never crosses control flow.
        const CONVERGENT = 4;
        /// It can end the function or the invocation.
        const TERMINATES = 8;
    }
}

const PURE: Effects = Effects::empty();
const READS: Effects = Effects::READS;
const ACCESSES: Effects = Effects::READS.union(Effects::WRITES);
/// Demoting an invocation changes who takes part, so these also count as reading.
const COLLECTIVE: Effects = Effects::READS.union(Effects::CONVERGENT);
/// The safe assumption, which holds for every operation that is not listed.
const ANYTHING: Effects = ACCESSES.union(Effects::CONVERGENT);

/// Inclusive ranges of opcodes.
const RANGES: &[(C, C, Effects)] = &[
    (C::FunctionCall, C::FunctionCall, Effects::all()),
    (C::Variable, C::ImageTexelPointer, PURE),
    (C::Load, C::Load, READS),
    (C::Store, C::Store, Effects::WRITES),
    (C::CopyMemory, C::CopyMemorySized, ACCESSES),
    (C::AccessChain, C::ArrayLength, PURE),
    (C::InBoundsPtrAccessChain, C::InBoundsPtrAccessChain, PURE),
    (C::VectorExtractDynamic, C::SampledImage, PURE),
    (C::ImageSampleImplicitLod, C::ImageSampleImplicitLod, COLLECTIVE),
    (C::ImageSampleExplicitLod, C::ImageSampleExplicitLod, READS),
    (C::ImageSampleDrefImplicitLod, C::ImageSampleDrefImplicitLod, COLLECTIVE),
    (C::ImageSampleDrefExplicitLod, C::ImageSampleDrefExplicitLod, READS),
    (C::ImageSampleProjImplicitLod, C::ImageSampleProjImplicitLod, COLLECTIVE),
    (C::ImageSampleProjExplicitLod, C::ImageSampleProjExplicitLod, READS),
    (C::ImageSampleProjDrefImplicitLod, C::ImageSampleProjDrefImplicitLod, COLLECTIVE),
    (C::ImageSampleProjDrefExplicitLod, C::ImageFetch, READS),
    // A gather with a bias takes derivatives.
    (C::ImageGather, C::ImageGather, COLLECTIVE),
    (C::ImageDrefGather, C::ImageRead, READS),
    (C::ImageWrite, C::ImageWrite, Effects::WRITES),
    (C::Image, C::ImageQuerySize, PURE),
    (C::ImageQueryLod, C::ImageQueryLod, COLLECTIVE),
    (C::ImageQueryLevels, C::BitCount, PURE),
    (C::DPdx, C::FwidthCoarse, COLLECTIVE),
    (C::AtomicLoad, C::AtomicXor, ACCESSES),
    (C::ImageSparseSampleImplicitLod, C::ImageSparseDrefGather, COLLECTIVE),
    (C::ImageSparseTexelsResident, C::ImageSparseTexelsResident, PURE),
    (C::ImageSparseRead, C::ImageSparseRead, READS),
    (C::GroupNonUniformElect, C::GroupNonUniformQuadSwap, COLLECTIVE),
    (C::CopyLogical, C::PtrDiff, PURE),
    (C::UntypedVariableKHR, C::UntypedInBoundsAccessChainKHR, PURE),
    (C::UntypedPtrAccessChainKHR, C::UntypedArrayLengthKHR, PURE),
    (C::FmaKHR, C::FmaKHR, PURE),
    (C::SubgroupAllKHR, C::SubgroupReadInvocationKHR, COLLECTIVE),
    (C::ConvertUToAccelerationStructureKHR, C::ConvertUToAccelerationStructureKHR, PURE),
    (C::SDot, C::SUDotAccSat, PURE),
    (C::CooperativeMatrixLengthKHR, C::CooperativeMatrixLengthKHR, PURE),
    (C::CompositeConstructReplicateEXT, C::CompositeConstructReplicateEXT, PURE),
    (C::RayQueryGetIntersectionTypeKHR, C::RayQueryGetIntersectionTypeKHR, READS),
    (C::BufferPointerEXT, C::BufferPointerEXT, PURE),
    (C::CooperativeMatrixLengthNV, C::CooperativeMatrixLengthNV, PURE),
    (C::IsHelperInvocationEXT, C::IsHelperInvocationEXT, READS),
    (C::RayQueryGetRayTMinKHR, C::RayQueryGetIntersectionWorldToObjectKHR, READS),
];

const TABLE_LENGTH: usize = C::RayQueryGetIntersectionWorldToObjectKHR.0 as usize + 1;

static TABLE: [Effects; TABLE_LENGTH] = {
    let mut table = [ANYTHING; TABLE_LENGTH];
    let mut row = 0;
    while row < RANGES.len() {
        let (C(mut code), C(last), effects) = RANGES[row];
        while code <= last {
            table[code as usize] = effects;
            code += 1;
        }
        row += 1;
    }
    let mut code = 0;
    while code < TABLE_LENGTH {
        if is_terminator(C(code as u16)) {
            table[code] = Effects::TERMINATES;
        }
        code += 1;
    }
    table
};

impl Op {
    /// What the operation may do. For a call, that is anything; an analysis of the callee can say less.
    #[inline]
    pub fn effects(self) -> Effects {
        match self {
            Self::Core(code) => TABLE.get(usize::from(code.0)).copied().unwrap_or(ANYTHING),
            Self::Std(op) => match op.get() {
                GlslStd450::Modf | GlslStd450::Frexp => Effects::WRITES,
                GlslStd450::InterpolateAtCentroid
                | GlslStd450::InterpolateAtSample
                | GlslStd450::InterpolateAtOffset => COLLECTIVE,
                _ => PURE,
            },
            Self::Param | Self::Result => PURE,
            _ => Effects::CONVERGENT,
        }
    }
}

#[cfg(test)]
mod tests {
    use spirula_grammar::Class;

    use super::*;

    /// A range must not swallow an instruction that a newer grammar puts inside it.
    #[test]
    fn no_pure_range_holds_a_collective_or_atomic_instruction() {
        for entry in C::table().entries() {
            let effects = Op::Core(C(entry.value() as u16)).effects();
            match entry.class() {
                Some(Class::Derivative | Class::Group | Class::NonUniform | Class::Barrier) => {
                    assert!(effects.contains(Effects::CONVERGENT), "{}", entry.name());
                }
                Some(Class::Atomic) => assert!(effects.contains(ACCESSES), "{}", entry.name()),
                _ => assert!(effects.contains(Effects::CONVERGENT) || !entry.name().contains("ImplicitLod")),
            }
        }
    }

    #[test]
    fn unlisted_operations_may_do_anything() {
        assert_eq!(Op::Core(C(0xfff0)).effects(), ANYTHING);
        assert_eq!(Op::Core(C::CooperativeMatrixMulAddKHR).effects(), ANYTHING);
        for entry in C::table().entries().iter().map(|it| C(it.value() as u16)).filter(|&it| is_terminator(it)) {
            assert_eq!(Op::Core(entry).effects(), Effects::TERMINATES);
        }
        assert_eq!(Op::Core(C::SMod).effects(), PURE);
    }
}
