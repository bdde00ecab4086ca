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
    /// Lanes of the result's type.
    LanesOfResult,
    /// A pointer to the result's type.
    PointsToResult,
    /// A pointer to a ray query.
    RayQuery,
    AccelerationStructure,
}

type Signature = (Rule, &'static [Rule]);

#[inline]
pub(super) fn of(op: Op) -> Option<Signature> {
    match op {
        Op::Core(code) => arithmetic(code).or_else(|| collective(code)),
        Op::Std(op) => standard(op.get()),
        _ => None,
    }
}

#[inline]
#[rustfmt::skip]
fn arithmetic(code: C) -> Option<Signature> {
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
        C::VectorTimesScalar => (Float, &[Same, Component]),
        C::Dot => (FloatScalar, &[LanesOfResult, AsFirst]),
        C::SDot | C::UDot | C::SUDot => (IntScalar, &[Int, BitsAsFirst]),
        C::SDotAccSat | C::UDotAccSat | C::SUDotAccSat => (IntScalar, &[Int, BitsAsFirst, Same]),
        C::Any | C::All => (BoolScalar, &[Bool]),
        C::IsNan | C::IsInf => (Bool, &[FloatPerLane]),
        C::LogicalNot => (Bool, &[Same]),
        C::LogicalEqual | C::LogicalNotEqual | C::LogicalOr | C::LogicalAnd => (Bool, &[Same, Same]),
        C::CopyObject => (Any, &[Same]),
        _ if (C::IEqual..=C::SLessThanEqual).contains(&code) => (Bool, &[IntPerLane, BitsAsFirst]),
        _ if (C::FOrdEqual..=C::FUnordGreaterThanEqual).contains(&code) => (Bool, &[FloatPerLane, AsFirst]),
        _ => return None,
    })
}

/// Barriers, subgroups and ray queries.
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
        | C::GroupNonUniformQuadSwap | C::GroupNonUniformRotateKHR => (Lanes, &[IntScalar, Same, IntScalar]),
        C::GroupNonUniformBallot => (Ballot, &[IntScalar, BoolScalar]),
        C::GroupNonUniformInverseBallot => (BoolScalar, &[IntScalar, Ballot]),
        C::GroupNonUniformBallotBitExtract => (BoolScalar, &[IntScalar, Ballot, IntScalar]),
        C::GroupNonUniformBallotBitCount => (IntScalar, &[IntScalar, Any, Ballot]),
        C::GroupNonUniformBallotFindLSB | C::GroupNonUniformBallotFindMSB => (IntScalar, &[IntScalar, Ballot]),
        C::RayQueryInitializeKHR => (Any, &[
            RayQuery, AccelerationStructure, IntScalar, IntScalar, Floats(3), FloatScalar, Floats(3), FloatScalar,
        ]),
        C::RayQueryGenerateIntersectionKHR => (Any, &[RayQuery, FloatScalar]),
        C::RayQueryProceedKHR => (BoolScalar, &[RayQuery]),
        C::RayQueryTerminateKHR | C::RayQueryConfirmIntersectionKHR | C::RayQueryGetIntersectionTypeKHR => (Any, &[RayQuery]),
        _ if (C::RayQueryGetRayTMinKHR..=C::RayQueryGetIntersectionWorldToObjectKHR).contains(&code) => (Any, &[RayQuery]),
        _ if (C::GroupNonUniformIAdd..=C::GroupNonUniformLogicalXor).contains(&code) => (Lanes, &[IntScalar, Any, Same]),
        _ => return None,
    })
}

#[rustfmt::skip]
fn standard(op: G) -> Option<Signature> {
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
        G::Determinant => (FloatScalar, &[SquareMatrix]),
        G::MatrixInverse => (SquareMatrix, &[Same]),
        G::PackSnorm4x8 | G::PackUnorm4x8 => (IntScalar, &[Floats(4)]),
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => (IntScalar, &[Floats(2)]),
        G::PackDouble2x32 => (FloatScalar, &[Ints(2)]),
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => (Floats(4), &[IntScalar]),
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => (Floats(2), &[IntScalar]),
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
        match operands.iter().enumerate().find(|&(index, &rule)| !self.fits(self.ty(index), rule)) {
            Some((index, &rule)) => Err(self.wrong_operand(index, &self.describe(rule))),
            None => Ok(()),
        }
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
            ty == other || is_int() && (module.lanes(ty), module.bits(ty)) == (module.lanes(other), module.bits(other))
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
            Rule::Ballot => is_int() && module.lanes(ty) == 4,
            Rule::SquareMatrix => {
                matches!(module.kind(ty), TypeKind::Matrix { column, count } if module.lanes(column) == count)
            }
            Rule::Floats(lanes) => is_float() && module.lanes(ty) == lanes,
            Rule::Ints(lanes) => is_int() && module.lanes(ty) == lanes,
            Rule::Same => ty == self.result,
            Rule::AsFirst => ty == self.ty(0),
            Rule::SameBits => same_bits(self.result),
            Rule::BitsAsFirst => same_bits(self.ty(0)),
            Rule::IntPerLane => is_int() && module.lanes(ty) == module.lanes(self.result),
            Rule::FloatPerLane => is_float() && module.lanes(ty) == module.lanes(self.result),
            Rule::Component => ty == module.component_type(self.result) || module.kind(ty) == self.lane(self.result),
            Rule::LanesOfResult => self.lane(ty) == module.kind(self.result),
            Rule::PointsToResult => module.pointee(ty) == Some(self.result),
            Rule::RayQuery => module.pointee(ty).is_some_and(|query| module.kind(query) == TypeKind::RayQuery),
            Rule::AccelerationStructure => module.kind(ty) == TypeKind::AccelerationStructure,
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
            Rule::IntScalar => "an integer".into(),
            Rule::FloatScalar => "a float".into(),
            Rule::Ballot => "a vector of 4 integers".into(),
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
            Rule::LanesOfResult => format!("made of {}", name(self.result)),
            Rule::PointsToResult => format!("a pointer to {}", name(self.result)),
            Rule::RayQuery => "a pointer to a ray query".into(),
            Rule::AccelerationStructure => "an acceleration structure".into(),
        }
    }
}
