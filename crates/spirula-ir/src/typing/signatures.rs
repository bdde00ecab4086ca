//! The operations whose types follow a pattern: one rule for the result, and one for each operand.

use spirula_grammar::{Code as C, GlslStd450 as G};

use super::Check;
use crate::{Error, Op, Type, TypeKind};

/// A condition on one type. "Lanes" are a scalar, a vector or a cooperative matrix.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Any,
    Bool,
    Int,
    Float,
    /// Lanes of any scalar.
    Lanes,
    BoolScalar,
    IntScalar,
    FloatScalar,
    /// The vector of four 32-bit integers that holds a ballot.
    Ballot,
    SquareMatrix,
    /// Floats with this many lanes.
    Floats(u32),
    /// Integers with this many lanes.
    Ints(u32),
    /// The result's type.
    Same,
    /// The first operand's type.
    AsFirst,
    /// The result's type, but for its sign.
    SameBits,
    /// The first operand's type, but for its sign.
    BitsAsFirst,
    /// Integers with as many lanes as the result.
    IntPerLane,
    /// Floats with as many lanes as the result.
    FloatPerLane,
    /// The result's component type.
    Component,
    /// The first operand's component type.
    ComponentOfFirst,
    /// Lanes of the result's type.
    LanesOfResult,
    /// A pointer to the result's type.
    PointsToResult,
    /// A pointer to a ray query.
    RayQuery,
    AccelerationStructure,
    /// A vector, of the result's type if that is a scalar.
    VectorOfResult,
    FloatVector,
    /// Exactly 32 bits of integer.
    Word,
    Pointer,
    CooperativeMatrix,
    /// The offsets of a gather's four texels.
    FourOffsets,
    /// A matrix of four columns and three rows.
    Transform,
}

/// Rules past the last operand are for optional ones.
pub(super) type Signature = (Rule, &'static [Rule]);

#[inline(always)]
pub(super) fn of(op: Op) -> Option<Signature> {
    match op {
        Op::Core(code) if code < C::EmitVertex => arithmetic(code),
        Op::Core(code) => arithmetic(code).or_else(|| collective(code)).or_else(|| staged(code)),
        Op::Std(op) => standard(op.get()),
        _ => None,
    }
}

#[inline]
#[rustfmt::skip]
pub(super) const fn arithmetic(code: C) -> Option<Signature> {
    use Rule::*;
    Some(match code {
        C::FNegate | C::QuantizeToF16 | C::DPdx | C::DPdy | C::Fwidth | C::DPdxFine | C::DPdyFine | C::FwidthFine
        | C::DPdxCoarse | C::DPdyCoarse | C::FwidthCoarse => (Float, &[Same]),
        C::FAdd | C::FSub | C::FMul | C::FDiv | C::FRem | C::FMod => (Float, &[Same, Same]),
        C::FmaKHR => (Float, &[Same, Same, Same]),
        C::SNegate | C::Not | C::BitReverse => (Int, &[SameBits]),
        C::IAdd | C::ISub | C::IMul | C::UDiv | C::SDiv | C::UMod | C::SRem | C::SMod | C::BitwiseOr | C::BitwiseXor
        | C::BitwiseAnd => (Int, &[SameBits, SameBits]),
        C::ShiftRightLogical | C::ShiftRightArithmetic | C::ShiftLeftLogical => (Int, &[SameBits, IntPerLane]),
        C::BitFieldInsert => (Int, &[Same, Same, IntScalar, IntScalar]),
        C::BitFieldSExtract | C::BitFieldUExtract => (Int, &[Same, IntScalar, IntScalar]),
        C::BitCount | C::UConvert | C::SConvert => (Int, &[IntPerLane]),
        C::ConvertFToU | C::ConvertFToS => (Int, &[FloatPerLane]),
        C::ConvertSToF | C::ConvertUToF => (Float, &[IntPerLane]),
        C::FConvert => (Float, &[FloatPerLane]),
        C::VectorTimesScalar => (FloatVector, &[Same, Component]),
        C::Dot => (FloatScalar, &[VectorOfResult, AsFirst]),
        C::SDot | C::UDot | C::SUDot => (IntScalar, &[Int, BitsAsFirst]),
        C::SDotAccSat | C::UDotAccSat | C::SUDotAccSat => (IntScalar, &[Int, BitsAsFirst, Same]),
        C::Any | C::All => (BoolScalar, &[VectorOfResult]),
        C::IsNan | C::IsInf => (Bool, &[FloatPerLane]),
        C::LogicalNot => (Bool, &[Same]),
        C::LogicalEqual | C::LogicalNotEqual | C::LogicalOr | C::LogicalAnd => (Bool, &[Same, Same]),
        C::CopyObject | C::FreezeKHR => (Any, &[Same]),
        C::ExpectKHR => (Lanes, &[Same, Same]),
        C::AssumeTrueKHR => (Any, &[BoolScalar]),
        C::PtrEqual | C::PtrNotEqual => (BoolScalar, &[Pointer, Pointer]),
        C::PtrDiff => (IntScalar, &[Pointer, AsFirst]),
        _ if C::IEqual.0 <= code.0 && code.0 <= C::SLessThanEqual.0 => (Bool, &[IntPerLane, BitsAsFirst]),
        _ if C::FOrdEqual.0 <= code.0 && code.0 <= C::FUnordGreaterThanEqual.0 => (Bool, &[FloatPerLane, AsFirst]),
        _ => return None,
    })
}

/// Barriers, subgroups and cooperative matrices.
#[inline]
#[rustfmt::skip]
fn collective(code: C) -> Option<Signature> {
    use Rule::*;
    Some(match code {
        C::ControlBarrier => (Any, &[IntScalar, IntScalar, IntScalar]),
        C::MemoryBarrier => (Any, &[IntScalar, IntScalar]),
        C::IsHelperInvocationEXT => (BoolScalar, &[]),
        C::ImageSparseTexelsResident | C::GroupNonUniformElect => (BoolScalar, &[IntScalar]),
        C::GroupNonUniformAll | C::GroupNonUniformAny => (BoolScalar, &[IntScalar, BoolScalar]),
        C::GroupNonUniformAllEqual => (BoolScalar, &[IntScalar, Lanes]),
        C::GroupNonUniformBroadcastFirst => (Lanes, &[IntScalar, Same]),
        C::GroupNonUniformBroadcast | C::GroupNonUniformShuffle | C::GroupNonUniformShuffleXor
        | C::GroupNonUniformShuffleUp | C::GroupNonUniformShuffleDown | C::GroupNonUniformQuadBroadcast
        | C::GroupNonUniformQuadSwap | C::GroupNonUniformRotateKHR => (Lanes, &[IntScalar, Same, IntScalar, IntScalar]),
        C::GroupNonUniformBallot => (Ballot, &[IntScalar, BoolScalar]),
        C::GroupNonUniformInverseBallot => (BoolScalar, &[IntScalar, Ballot]),
        C::GroupNonUniformBallotBitExtract => (BoolScalar, &[IntScalar, Ballot, IntScalar]),
        C::GroupNonUniformBallotBitCount => (IntScalar, &[IntScalar, Any, Ballot]),
        C::GroupNonUniformBallotFindLSB | C::GroupNonUniformBallotFindMSB => (IntScalar, &[IntScalar, Ballot]),
        C::GroupNonUniformIAdd | C::GroupNonUniformIMul | C::GroupNonUniformSMin | C::GroupNonUniformUMin
        | C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformBitwiseAnd | C::GroupNonUniformBitwiseOr
        | C::GroupNonUniformBitwiseXor => (Int, &[IntScalar, Any, Same, Int]),
        C::GroupNonUniformFAdd | C::GroupNonUniformFMul | C::GroupNonUniformFMin | C::GroupNonUniformFMax => {
            (Float, &[IntScalar, Any, Same, Int])
        }
        C::GroupNonUniformLogicalAnd | C::GroupNonUniformLogicalOr | C::GroupNonUniformLogicalXor => {
            (Bool, &[IntScalar, Any, Same, Int])
        }
        C::GroupNonUniformQuadAllKHR | C::GroupNonUniformQuadAnyKHR | C::SubgroupAllKHR | C::SubgroupAnyKHR => {
            (BoolScalar, &[BoolScalar])
        }
        C::SubgroupAllEqualKHR => (BoolScalar, &[Lanes]),
        C::SubgroupBallotKHR => (Ballot, &[BoolScalar]),
        C::SubgroupFirstInvocationKHR => (Lanes, &[Same]),
        C::SubgroupReadInvocationKHR => (Lanes, &[Same, IntScalar]),
        C::ReadClockKHR => (Int, &[IntScalar]),
        C::CooperativeMatrixLoadKHR => (CooperativeMatrix, &[Pointer, IntScalar, IntScalar]),
        C::CooperativeMatrixStoreKHR => (Any, &[Pointer, CooperativeMatrix, IntScalar, IntScalar]),
        C::CooperativeMatrixMulAddKHR => (CooperativeMatrix, &[CooperativeMatrix, CooperativeMatrix, CooperativeMatrix]),
        _ => return None,
    })
}

/// Geometry, meshes, rays and ray queries.
#[rustfmt::skip]
fn staged(code: C) -> Option<Signature> {
    use Rule::*;
    Some(match code {
        C::EmitStreamVertex | C::EndStreamPrimitive => (Any, &[IntScalar]),
        C::SetMeshOutputsEXT => (Any, &[Word, Word]),
        C::EmitMeshTasksEXT => (Any, &[Word, Word, Word, Pointer]),
        C::TraceRayKHR => (Any, &[
            AccelerationStructure, Word, Word, Word, Word, Word, Floats(3), FloatScalar, Floats(3), FloatScalar, Pointer,
        ]),
        C::ExecuteCallableKHR => (Any, &[Word, Pointer]),
        C::ReportIntersectionKHR => (BoolScalar, &[FloatScalar, Word]),
        C::ConvertUToAccelerationStructureKHR => (AccelerationStructure, &[Int]),
        C::RayQueryInitializeKHR => (Any, &[
            RayQuery, AccelerationStructure, Word, Word, Floats(3), FloatScalar, Floats(3), FloatScalar,
        ]),
        C::RayQueryGenerateIntersectionKHR => (Any, &[RayQuery, FloatScalar]),
        C::RayQueryTerminateKHR | C::RayQueryConfirmIntersectionKHR => (Any, &[RayQuery]),
        C::RayQueryProceedKHR | C::RayQueryGetIntersectionFrontFaceKHR
        | C::RayQueryGetIntersectionCandidateAABBOpaqueKHR => (BoolScalar, &[RayQuery, Word]),
        C::RayQueryGetRayTMinKHR | C::RayQueryGetIntersectionTKHR => (FloatScalar, &[RayQuery, Word]),
        C::RayQueryGetIntersectionBarycentricsKHR => (Floats(2), &[RayQuery, Word]),
        C::RayQueryGetIntersectionObjectRayDirectionKHR | C::RayQueryGetIntersectionObjectRayOriginKHR
        | C::RayQueryGetWorldRayDirectionKHR | C::RayQueryGetWorldRayOriginKHR => (Floats(3), &[RayQuery, Word]),
        C::RayQueryGetIntersectionObjectToWorldKHR | C::RayQueryGetIntersectionWorldToObjectKHR => {
            (Transform, &[RayQuery, Word])
        }
        C::RayQueryGetIntersectionTypeKHR => (Word, &[RayQuery, Word]),
        _ if (C::RayQueryGetRayFlagsKHR..=C::RayQueryGetIntersectionPrimitiveIndexKHR).contains(&code) => {
            (Word, &[RayQuery, Word])
        }
        _ => return None,
    })
}

#[rustfmt::skip]
pub(super) const fn standard(op: G) -> Option<Signature> {
    use Rule::*;
    Some(match op {
        G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct => return None,
        G::SAbs | G::SSign | G::FindILsb | G::FindSMsb | G::FindUMsb => (Int, &[SameBits]),
        G::UMin | G::SMin | G::UMax | G::SMax => (Int, &[SameBits, SameBits]),
        G::UClamp | G::SClamp | G::IMix => (Int, &[SameBits, SameBits, SameBits]),
        G::Atan2 | G::Pow | G::FMin | G::FMax | G::NMin | G::NMax | G::Step | G::Reflect => (Float, &[Same, Same]),
        G::Cross => (Floats(3), &[Same, Same]),
        G::FClamp | G::NClamp | G::FMix | G::SmoothStep | G::Fma | G::FaceForward => (Float, &[Same, Same, Same]),
        G::Refract => (Float, &[Same, Same, FloatScalar]),
        G::Ldexp => (Float, &[Same, IntPerLane]),
        G::Length => (FloatScalar, &[LanesOfResult]),
        G::Distance => (FloatScalar, &[LanesOfResult, AsFirst]),
        G::Determinant => (ComponentOfFirst, &[SquareMatrix]),
        G::MatrixInverse => (SquareMatrix, &[Same]),
        G::PackSnorm4x8 | G::PackUnorm4x8 => (Word, &[Floats(4)]),
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => (Word, &[Floats(2)]),
        G::PackDouble2x32 => (FloatScalar, &[Ints(2)]),
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => (Floats(4), &[Word]),
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => (Floats(2), &[Word]),
        G::UnpackDouble2x32 => (Ints(2), &[FloatScalar]),
        G::InterpolateAtCentroid => (Float, &[PointsToResult]),
        G::InterpolateAtSample => (Float, &[PointsToResult, IntScalar]),
        G::InterpolateAtOffset => (Float, &[PointsToResult, Floats(2)]),
        _ => (Float, &[Same]),
    })
}

impl Check<'_> {
    #[inline]
    pub(super) fn signature(&self, (result, operands): Signature) -> Result<(), Error> {
        if !self.fits(self.result, result) {
            return Err(self.wrong_result(&self.describe(result)));
        }
        (0..self.operands.len()).zip(operands).try_for_each(|(index, &rule)| self.require_rule(index, rule))
    }

    #[inline]
    pub(super) fn require_rule(&self, index: usize, rule: Rule) -> Result<(), Error> {
        if self.fits(self.ty(index), rule) { Ok(()) } else { Err(self.wrong_operand(index, &self.describe(rule))) }
    }

    /// The number of lanes of a scalar or a vector, and zero where the type does not say.
    #[inline]
    fn width(&self, ty: Type) -> u32 {
        match self.module.kind(ty) {
            TypeKind::Vector { count, .. } => count,
            TypeKind::CooperativeMatrix { .. } | TypeKind::Extension { .. } => 0,
            _ => 1,
        }
    }

    /// The width of a cooperative vector is a constant that specialization may set, so it matches any vector's.
    #[inline]
    fn same_width(&self, a: Type, b: Type) -> bool {
        let is_open = |ty| matches!(self.module.kind(ty), TypeKind::Extension { .. });
        self.width(a) == self.width(b) || is_open(a) || is_open(b)
    }

    /// The kind of the scalars in a scalar, a vector, or a cooperative matrix or vector.
    #[inline]
    fn lane(&self, ty: Type) -> TypeKind {
        match self.module.kind(ty) {
            TypeKind::Vector { component, .. } | TypeKind::CooperativeMatrix { component, .. } => {
                self.module.kind(component)
            }
            TypeKind::Extension { .. } => self.module.kind(self.module.part_type(ty, None).unwrap_or(ty)),
            kind => kind,
        }
    }

    #[inline]
    pub(super) fn fits(&self, ty: Type, rule: Rule) -> bool {
        let module = self.module;
        let is_int = || matches!(self.lane(ty), TypeKind::Int { .. });
        let is_float = || matches!(self.lane(ty), TypeKind::Float { .. });
        let same_bits = |other| {
            let bits = |ty| if let TypeKind::Int { bits, .. } = self.lane(ty) { Some(bits) } else { None };
            ty == other || is_int() && bits(ty) == bits(other) && self.same_width(ty, other)
        };
        match rule {
            Rule::Any => true,
            Rule::Bool => self.lane(ty) == TypeKind::Bool,
            Rule::Int => is_int(),
            Rule::Float => is_float(),
            Rule::Lanes => is_int() || is_float() || self.lane(ty) == TypeKind::Bool,
            Rule::BoolScalar => ty == Type::BOOL,
            Rule::IntScalar => self.is_int_scalar(ty),
            Rule::FloatScalar => matches!(module.kind(ty), TypeKind::Float { .. }),
            Rule::Ballot => module.lanes(ty) == 4 && matches!(self.lane(ty), TypeKind::Int { bits: 32, .. }),
            Rule::SquareMatrix => {
                matches!(module.kind(ty), TypeKind::Matrix { column, count } if module.lanes(column) == count)
            }
            Rule::Floats(lanes) => is_float() && self.width(ty) == lanes,
            Rule::Ints(lanes) => is_int() && self.width(ty) == lanes,
            Rule::Same => ty == self.result,
            Rule::AsFirst => ty == self.ty(0),
            Rule::SameBits => same_bits(self.result),
            Rule::BitsAsFirst => same_bits(self.ty(0)),
            Rule::IntPerLane => is_int() && self.same_width(ty, self.result),
            Rule::FloatPerLane => is_float() && self.same_width(ty, self.result),
            Rule::Component => ty == module.component_type(self.result) || module.kind(ty) == self.lane(self.result),
            Rule::ComponentOfFirst => ty == module.component_type(self.ty(0)),
            Rule::LanesOfResult => self.lane(ty) == module.kind(self.result),
            Rule::PointsToResult => module.pointee(ty) == Some(self.result),
            Rule::RayQuery => module.pointee(ty).is_some_and(|query| module.kind(query) == TypeKind::RayQuery),
            Rule::AccelerationStructure => module.kind(ty) == TypeKind::AccelerationStructure,
            Rule::VectorOfResult => self.width(ty) != 1 && self.lane(ty) == module.kind(self.result),
            Rule::FloatVector => self.width(ty) != 1 && is_float(),
            Rule::Word => ty == Type::U32 || ty == Type::I32,
            Rule::Pointer => module.storage_class(ty).is_some(),
            Rule::CooperativeMatrix => matches!(module.kind(ty), TypeKind::CooperativeMatrix { .. }),
            Rule::FourOffsets => {
                let is_offset = |element| self.fits(element, Rule::Ints(2));
                module.part_count(ty) == Some(4)
                    && module.as_struct(ty).is_none()
                    && module.part_type(ty, None).is_some_and(is_offset)
            }
            Rule::Transform => {
                matches!(module.kind(ty), TypeKind::Matrix { column, count: 4 } if module.lanes(column) == 3)
            }
        }
    }

    #[cold]
    fn describe(&self, rule: Rule) -> String {
        let name = |ty| self.module.type_name(ty);
        match rule {
            Rule::Any | Rule::Lanes => "a scalar or a vector".into(),
            Rule::Bool => "bool or a vector of bool".into(),
            Rule::Int => "an integer or a vector of integers".into(),
            Rule::Float => "a float or a vector of floats".into(),
            Rule::BoolScalar => "bool".into(),
            Rule::IntScalar | Rule::Ints(1) => "an integer".into(),
            Rule::FloatScalar | Rule::Floats(1) => "a float".into(),
            Rule::Ballot => "a vector of four 32-bit integers".into(),
            Rule::SquareMatrix => "a square matrix".into(),
            Rule::Floats(lanes) => format!("a vector of {lanes} floats"),
            Rule::Ints(lanes) => format!("a vector of {lanes} integers"),
            Rule::Same => name(self.result).to_string(),
            Rule::AsFirst => name(self.ty(0)).to_string(),
            Rule::SameBits => format!("{} of either sign", name(self.result)),
            Rule::BitsAsFirst => format!("{} of either sign", name(self.ty(0))),
            Rule::IntPerLane => "an integer for each component of the result".into(),
            Rule::FloatPerLane => "a float for each component of the result".into(),
            Rule::Component => name(self.module.component_type(self.result)).to_string(),
            Rule::ComponentOfFirst => "the component type of its operand".into(),
            Rule::LanesOfResult => format!("made of {}", name(self.result)),
            Rule::PointsToResult => format!("a pointer to {}", name(self.result)),
            Rule::RayQuery => "a pointer to a ray query".into(),
            Rule::AccelerationStructure => "an acceleration structure".into(),
            Rule::VectorOfResult => format!("a vector of {}", name(self.result)),
            Rule::FloatVector => "a vector of floats".into(),
            Rule::Word => "a 32-bit integer".into(),
            Rule::Pointer => "a pointer".into(),
            Rule::CooperativeMatrix => "a cooperative matrix".into(),
            Rule::FourOffsets => "an array of 4 vectors of 2 integers".into(),
            Rule::Transform => "a matrix of 4 columns and 3 rows".into(),
        }
    }
}
