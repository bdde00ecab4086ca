//! Subgroup operations.

use spirula_grammar::{Code as C, GroupOperation, Scope};
use spirula_ir::{Error, Operand};

use super::composites::choose;
use super::shapes::Scalar;
use super::{Inst, Lowering, Vals};
use crate::code::{Dx, Predicate, Ty, Val};
use crate::{Stage, refusal};

pub(super) fn is_known(code: C) -> bool {
    (C::GroupNonUniformElect..=C::GroupNonUniformQuadSwap).contains(&code) || code == C::GroupNonUniformRotateKHR
}

/// One word of the mask of the lanes below `limit`.
pub(super) fn lanes_below(limit: Val<'_>, word: u32) -> Val<'_> {
    if limit.bits() == Some(0) {
        return limit;
    }
    let count = (limit - 32 * word).with(Dx::SMax, 0).with(Dx::SMin, 32);
    (limit.like(1) << (count & 31)) - 1 - (count >> 5)
}

fn has_bit<'b>(ballot: &[Val<'b>], lane: Val<'b>) -> Val<'b> {
    (choose(lane >> 5, ballot) >> (lane & 31) & 1).is_set()
}

/// What a reduction does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Combination {
    Sum,
    Product,
    Least,
    Greatest,
    And,
    Or,
    Xor,
}

impl Combination {
    fn of(code: C) -> Option<Self> {
        Some(match code {
            C::GroupNonUniformIAdd | C::GroupNonUniformFAdd => Self::Sum,
            C::GroupNonUniformIMul | C::GroupNonUniformFMul => Self::Product,
            C::GroupNonUniformSMin | C::GroupNonUniformUMin | C::GroupNonUniformFMin => Self::Least,
            C::GroupNonUniformSMax | C::GroupNonUniformUMax | C::GroupNonUniformFMax => Self::Greatest,
            C::GroupNonUniformBitwiseAnd | C::GroupNonUniformLogicalAnd => Self::And,
            C::GroupNonUniformBitwiseOr | C::GroupNonUniformLogicalOr => Self::Or,
            C::GroupNonUniformBitwiseXor | C::GroupNonUniformLogicalXor => Self::Xor,
            _ => return None,
        })
    }

    fn apply<'b>(self, is_signed: bool, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        let by_type = |float, signed, unsigned| {
            a.with(
                if a.ty.is_float() {
                    float
                } else if is_signed {
                    signed
                } else {
                    unsigned
                },
                b,
            )
        };
        match self {
            Self::Sum => a + b,
            Self::Product => a * b,
            Self::Least => by_type(Dx::FMin, Dx::SMin, Dx::UMin),
            Self::Greatest => by_type(Dx::FMax, Dx::SMax, Dx::UMax),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }

    /// What it makes of no values, for numbers of `bits` that are held like `x`.
    fn identity(self, is_signed: bool, x: Val<'_>, bits: u32) -> Val<'_> {
        let greatest = u64::MAX >> (64 - bits) >> u32::from(is_signed);
        match (self, x.ty.is_float()) {
            (Self::Product, true) => x.like(1.0),
            (Self::Product, false) => x.like(1),
            (Self::Least, true) => x.like(f64::INFINITY),
            (Self::Greatest, true) => x.like(f64::NEG_INFINITY),
            (Self::Least | Self::And, _) => x.with_bits(greatest),
            (Self::Greatest, _) if is_signed => x.with_bits(!greatest),
            _ => x.like(0),
        }
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn lane_index(&self) -> Val<'b> {
        self.b.call(Dx::LaneIndex, Ty::VOID, Ty::I32, &[])
    }

    pub(super) fn lane_count(&self) -> Val<'b> {
        self.b.call(Dx::LaneCount, Ty::VOID, Ty::I32, &[])
    }

    fn ballot(&self, condition: Val<'b>) -> Vals<'b> {
        let ty = self.b.types().structure("dx.types.fouri32", &[Ty::I32; 4]);
        let words = self.b.call(Dx::Ballot, Ty::VOID, ty, &[condition]);
        (0..4).map(|word| words.extract(word)).collect()
    }

    pub(super) fn wave_operation(&mut self, inst: Inst<'b>) -> Result<Vals<'b>, Error> {
        let (b, code, one) = (self.b, inst.op.code(), |value| Vals::from_elem(value, 1));
        if inst.operands.first().and_then(|&it| self.module.number(it)) != Some(Scope::Subgroup.0) {
            return Err(refusal(format_args!("{code} on more than a subgroup")));
        }
        Ok(match (code, &inst.operands[1..]) {
            (C::GroupNonUniformElect, _) => one(b.call(Dx::IsFirstLane, Ty::VOID, Ty::I1, &[])),
            (C::GroupNonUniformAll, &[x]) => one(b.call(Dx::AllTrue, Ty::VOID, Ty::I1, &[self.scalar(x)?])),
            (C::GroupNonUniformAny, &[x]) => one(b.call(Dx::AnyTrue, Ty::VOID, Ty::I1, &[self.scalar(x)?])),
            (C::GroupNonUniformAllEqual, &[x]) => one(self
                .values(x)?
                .iter()
                .fold(b.truth(true), |all, &it| all & b.call(Dx::AllEqual, it.ty, Ty::I1, &[it]))),
            (C::GroupNonUniformBallot, &[x]) => self.scalar(x).map(|it| self.ballot(it))?,
            (C::GroupNonUniformBroadcastFirst, &[x]) => {
                self.values(x)?.iter().map(|it| it.unary(Dx::ReadFirstLane)).collect()
            }
            (C::GroupNonUniformInverseBallot, &[bits]) => one(has_bit(&self.values(bits)?, self.lane_index())),
            (C::GroupNonUniformBallotBitExtract, &[bits, lane]) => one(has_bit(&self.values(bits)?, self.index(lane)?)),
            (
                C::GroupNonUniformBallotBitCount | C::GroupNonUniformBallotFindLSB | C::GroupNonUniformBallotFindMSB,
                &[.., bits],
            ) => one(self.search_ballot(inst, bits)?),
            (_, &[Operand::Literal(scan), x, ref cluster @ ..]) if let Some(combination) = Combination::of(code) => {
                self.reduce(inst, combination, GroupOperation(scan), x, cluster.first())?
            }
            (_, &[x, lane, ref cluster @ ..]) => {
                let (dx, lane) = self.source_lane(code, lane, cluster.first())?;
                self.values(x)?.iter().map(|it| it.with(dx, lane)).collect()
            }
            _ => return Err(refusal(code)),
        })
    }

    /// The intrinsic that reads another lane, and its second operand.
    fn source_lane(&mut self, code: C, operand: Operand, cluster: Option<&Operand>) -> Result<(Dx, Val<'b>), Error> {
        let (lane, own) = (self.index(operand)?, self.lane_index());
        let has_quads = self.task.stage != Stage::Vertex;
        let lane = match (code, lane.bits()) {
            (C::GroupNonUniformQuadSwap, Some(direction @ ..3)) if has_quads => {
                return Ok((Dx::ReadAcrossQuad, self.b.byte(direction as u32)));
            }
            (C::GroupNonUniformQuadBroadcast, Some(..4)) if has_quads => return Ok((Dx::ReadQuadLane, lane)),
            (C::GroupNonUniformQuadSwap, _) => own ^ (lane + 1),
            (C::GroupNonUniformQuadBroadcast, _) => own & !3 | lane & 3,
            (C::GroupNonUniformBroadcast | C::GroupNonUniformShuffle, _) => lane,
            (C::GroupNonUniformShuffleXor, _) => own ^ lane,
            (C::GroupNonUniformShuffleUp, _) => own - lane,
            (C::GroupNonUniformShuffleDown, _) => own + lane,
            (C::GroupNonUniformRotateKHR, _) => {
                let mask = cluster.map_or(Ok(self.lane_count()), |&it| self.index(it))? - 1;
                own & !mask | (own + lane) & mask
            }
            _ => return Err(refusal(code)),
        };
        Ok((Dx::ReadLane, lane))
    }

    fn search_ballot(&mut self, inst: Inst<'b>, ballot: Operand) -> Result<Val<'b>, Error> {
        let limit = match inst.operands[1].literal().map(GroupOperation) {
            Some(GroupOperation::InclusiveScan) => self.lane_index() + 1,
            Some(GroupOperation::ExclusiveScan) => self.lane_index(),
            _ => self.lane_count(),
        };
        let words = (0..).zip(self.values(ballot)?).map(|(index, word)| (32 * index, word & lanes_below(limit, index)));
        let none = self.b.word(u32::MAX);
        let found = match inst.op.code() {
            C::GroupNonUniformBallotBitCount => {
                words.fold(self.b.word(0), |sum, (_, word)| sum + word.unary(Dx::CountBits))
            }
            C::GroupNonUniformBallotFindLSB => {
                words.fold(none, |least, (first, word)| least.with(Dx::UMin, word.unary(Dx::FirstBitLow) | first))
            }
            _ => words.fold(none, |found, (first, word)| {
                word.is_set().select(word.like(first + 31) - word.unary(Dx::FirstBitHigh), found)
            }),
        };
        Ok(match self.scalar_type(inst.ty)? {
            Scalar::Byte => found & 0xff,
            result => found.resize(result.held(), false),
        })
    }

    /// Direct3D reduces a whole wave, and scans sums and products. Anything else visits each lane in turn.
    fn reduce(
        &mut self,
        inst: Inst<'b>,
        how: Combination,
        scan: GroupOperation,
        x: Operand,
        cluster: Option<&Operand>,
    ) -> Result<Vals<'b>, Error> {
        let (b, code, own) = (self.b, inst.op.code(), self.scalar_type(inst.ty)?);
        let is_signed = matches!(code, C::GroupNonUniformSMin | C::GroupNonUniformSMax);
        let cluster =
            cluster.filter(|_| scan == GroupOperation::ClusteredReduce).map(|&it| self.index(it)).transpose()?;
        let mut values = if is_signed { self.signed_values(x)? } else { self.values(x)? };
        for value in &mut values {
            let x = if own == Scalar::Bool { value.resize(Ty::I32, false) } else { *value };
            let arguments = [x, b.byte(how as u32 % 4), b.byte((!is_signed && !x.ty.is_float()).into())];
            let (is_arithmetic, call) = (matches!(how, Combination::Sum | Combination::Product), |dx, count| {
                b.call(dx, x.ty, x.ty, &arguments[..count])
            });
            let result = match (scan, cluster) {
                (GroupOperation::Reduce, _) if how as u32 >= Combination::And as u32 => call(Dx::ReduceBits, 2),
                (GroupOperation::Reduce, _) => call(Dx::Reduce, 3),
                (GroupOperation::ExclusiveScan, _) if is_arithmetic => call(Dx::Prefix, 3),
                (GroupOperation::InclusiveScan, _) if is_arithmetic => how.apply(is_signed, call(Dx::Prefix, 3), x),
                (GroupOperation::ExclusiveScan | GroupOperation::InclusiveScan, _) | (_, Some(_)) => {
                    let (active, own_lane) = (self.ballot(b.truth(true)), self.lane_index());
                    b.fold(
                        [b.word(0), self.lane_count(), b.word(1)],
                        how.identity(is_signed, x, own.bits()),
                        |lane, so_far| {
                            let counts = match cluster {
                                Some(size) => (lane ^ own_lane).is_below(size),
                                None if scan == GroupOperation::ExclusiveScan => lane.is_below(own_lane),
                                None => lane.compare(Predicate::NOT_ABOVE, own_lane),
                            };
                            (counts & has_bit(&active, lane))
                                .select(how.apply(is_signed, so_far, x.with(Dx::ReadLane, lane)), so_far)
                        },
                    )
                }
                _ => return Err(refusal(format_args!("{code} with {scan}"))),
            };
            *value = match own {
                Scalar::Bool => result.is_set(),
                Scalar::Byte => result & 0xff,
                Scalar::Number(_) => result,
            };
        }
        Ok(values)
    }
}
