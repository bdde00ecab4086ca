//! SPIR-V's own operations on numbers and Booleans.

use smallvec::SmallVec;
use spirula_grammar::{Code as C, Decoration, FPRoundingMode, GlslStd450 as G};
use spirula_ir::{Error, Op, Operand, Type};

use super::functions::{fused, round};
use super::matrices::{dot, outer_product, product, transpose};
use super::packing::bitcast;
use super::shapes::Scalar;
use super::{Inst, Lowering, Vals};
use crate::code::{Binary, Cast, Dx, Predicate as P, Ty, Val};
use crate::refusal;

fn binary(code: C) -> Option<Binary> {
    Some(match code {
        C::IAdd | C::FAdd => Binary::Add,
        C::ISub | C::FSub => Binary::Subtract,
        C::IMul | C::FMul | C::VectorTimesScalar | C::MatrixTimesScalar => Binary::Multiply,
        C::UDiv => Binary::DivideUnsigned,
        C::SDiv | C::FDiv => Binary::Divide,
        C::UMod => Binary::RemainderUnsigned,
        C::SRem => Binary::Remainder,
        C::BitwiseAnd | C::LogicalAnd => Binary::And,
        C::BitwiseOr | C::LogicalOr => Binary::Or,
        C::BitwiseXor | C::LogicalNotEqual => Binary::Xor,
        _ => return None,
    })
}

fn predicate(code: C) -> Option<P> {
    let [equal, greater, less] = [P::FLOAT_EQUAL, P::FLOAT_GREATER, P::FLOAT_LESS];
    Some(match code {
        C::IEqual => P::EQUAL,
        C::INotEqual => P::NOT_EQUAL,
        C::UGreaterThan => P::ABOVE,
        C::UGreaterThanEqual => P::NOT_BELOW,
        C::ULessThan => P::BELOW,
        C::ULessThanEqual => P::NOT_ABOVE,
        C::SGreaterThan => P::GREATER,
        C::SGreaterThanEqual => P::NOT_LESS,
        C::SLessThan => P::LESS,
        C::SLessThanEqual => P::NOT_GREATER,
        C::FOrdEqual => equal,
        C::FOrdNotEqual => less.or(greater),
        C::FOrdLessThan => less,
        C::FOrdGreaterThan => greater,
        C::FOrdLessThanEqual => less.or(equal),
        C::FOrdGreaterThanEqual => greater.or(equal),
        C::FUnordEqual => P::UNORDERED.or(equal),
        C::FUnordNotEqual => P::UNORDERED.or(less).or(greater),
        C::FUnordLessThan => P::UNORDERED.or(less),
        C::FUnordGreaterThan => P::UNORDERED.or(greater),
        C::FUnordLessThanEqual => P::UNORDERED.or(less).or(equal),
        C::FUnordGreaterThanEqual => P::UNORDERED.or(greater).or(equal),
        _ => return None,
    })
}

/// Whether it reads its first operands with a sign.
fn is_signed(op: Op) -> bool {
    match op {
        Op::Std(op) => matches!(op.get(), G::SAbs | G::SSign | G::SMin | G::SMax | G::SClamp | G::FindSMsb | G::Ldexp),
        _ => matches!(
            op.code(),
            C::SDiv
                | C::SRem
                | C::SMod
                | C::ShiftRightArithmetic
                | C::SConvert
                | C::ConvertSToF
                | C::SGreaterThan
                | C::SGreaterThanEqual
                | C::SLessThan
                | C::SLessThanEqual
        ),
    }
}

/// LLVM gives a shift past the width no value, so the amount is cut down as a device would.
fn shift<'b>(op: Binary, value: Val<'b>, amount: Val<'b>) -> Val<'b> {
    value.binary(op, amount.resize(value.ty, false) & (value.ty.bits() - 1))
}

fn low_bits<'b>(like: Val<'b>, count: Val<'b>) -> Val<'b> {
    count.is_below(like.ty.bits()).select(shift(Binary::ShiftLeft, like.like(1), count) - 1, like.with_bits(u64::MAX))
}

/// One lane of an operation whose result has the type `result`.
fn lane<'b>(code: C, result: Scalar, operands: &[Val<'b>]) -> Option<Val<'b>> {
    let ty = result.held();
    Some(match (code, operands) {
        (_, &[a, b]) if let Some(op) = binary(code) => a.binary(op, b),
        (_, &[a, b]) if let Some(predicate) = predicate(code) => a.compare(predicate, b),
        (C::Select, &[condition, yes, no]) => condition.select(yes, no),
        (C::SNegate | C::FNegate, &[x]) => -x,
        (C::Not | C::LogicalNot, &[x]) => !x,
        (C::LogicalEqual, &[a, b]) => !(a ^ b),
        (C::ShiftLeftLogical, &[x, amount]) => shift(Binary::ShiftLeft, x, amount),
        (C::ShiftRightLogical, &[x, amount]) => shift(Binary::ShiftRight, x, amount),
        (C::ShiftRightArithmetic, &[x, amount]) => shift(Binary::ShiftRightSigned, x, amount),
        (C::SMod, &[a, b]) => {
            let rest = a.binary(Binary::Remainder, b);
            (rest.is_set() & (rest ^ b).is_less(0)).select(rest + b, rest)
        }
        (C::FMod, &[a, b]) => a - b * round(a / b, Dx::Floor),
        (C::FRem, &[a, b]) => a - b * round(a / b, Dx::Trunc),
        (C::FmaKHR, &[a, b, c]) if ty == Ty::F64 => fused(a, b, c),
        (C::ConvertFToU, &[x]) => x.cast(Cast::FloatToUnsigned, ty),
        (C::ConvertFToS, &[x]) => x.cast(Cast::FloatToSigned, ty),
        (C::ConvertUToF, &[x]) => x.cast(Cast::UnsignedToFloat, ty),
        (C::ConvertSToF, &[x]) => x.cast(Cast::SignedToFloat, ty),
        (C::UConvert | C::SConvert | C::FConvert, &[x]) => x.resize(ty, code == C::SConvert),
        (C::IsNan, &[x]) if x.ty == Ty::F64 => x.compare(P::UNORDERED.or(P::FLOAT_LESS).or(P::FLOAT_GREATER), x),
        (C::IsInf, &[x]) if x.ty == Ty::F64 => x.unary(Dx::Abs).equals(f64::INFINITY),
        (C::IsNan | C::IsInf, &[x]) => x.builder().call(
            if code == C::IsNan { Dx::IsNan } else { Dx::IsInf },
            Ty::F32,
            ty,
            &[x.resize(Ty::F32, false)],
        ),
        _ => return bit_operation(code, result, operands),
    })
}

fn bit_operation<'b>(code: C, result: Scalar, operands: &[Val<'b>]) -> Option<Val<'b>> {
    let words = |x: Val<'b>| {
        if x.ty == Ty::I64 { super::packing::to_words(&[x]) } else { Vals::from_elem(x.resize(Ty::I32, false), 1) }
    };
    Some(match (code, operands) {
        (C::BitCount, &[x]) => {
            let counts = words(x).into_iter().map(|word| word.unary(Dx::CountBits));
            counts.reduce(|a, b| a + b)?.resize(result.held(), false)
        }
        (C::BitReverse, &[x]) => {
            let reversed: Vals<'b> = words(x).into_iter().rev().map(|word| word.unary(Dx::ReverseBits)).collect();
            match result.bits() {
                64 => super::packing::from_words(&reversed, result)[0],
                bits => (reversed[0] >> (32 - bits)).resize(x.ty, false),
            }
        }
        (C::BitFieldUExtract, &[x, offset, count]) => shift(Binary::ShiftRight, x, offset) & low_bits(x, count),
        (C::BitFieldSExtract, &[x, offset, count]) => {
            let [offset, count] = [offset, count].map(|it| it.resize(x.ty, false));
            let above = x.like(x.ty.bits()) - count;
            count
                .is_set()
                .select(shift(Binary::ShiftRightSigned, shift(Binary::ShiftLeft, x, above - offset), above), 0)
        }
        (C::BitFieldInsert, &[x, field, offset, count]) => {
            let mask = shift(Binary::ShiftLeft, low_bits(x, count), offset);
            x & !mask | shift(Binary::ShiftLeft, field, offset) & mask
        }
        _ => return None,
    })
}

/// That of a constant is zero, and the validator rejects that of a NaN.
fn derivative(code: C, x: Val<'_>) -> Val<'_> {
    let width = |along_x, along_y| x.unary(along_x).unary(Dx::Abs) + x.unary(along_y).unary(Dx::Abs);
    match code {
        _ if x.bits().is_some() => x.like(0),
        C::DPdx | C::DPdxCoarse => x.unary(Dx::CoarseX),
        C::DPdy | C::DPdyCoarse => x.unary(Dx::CoarseY),
        C::DPdxFine => x.unary(Dx::FineX),
        C::DPdyFine => x.unary(Dx::FineY),
        C::FwidthFine => width(Dx::FineX, Dx::FineY),
        _ => width(Dx::CoarseX, Dx::CoarseY),
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn arithmetic(&mut self, inst: Inst<'b>) -> Result<Vals<'b>, Error> {
        let (code, one) = (inst.op.code(), |value| Vals::from_elem(value, 1));
        let rows = |this: &Self, matrix| {
            this.module.part_type(this.type_of(matrix), None).map_or(1, |it| this.module.lanes(it)) as usize
        };
        Ok(match (code, inst.operands) {
            (C::Dot, &[a, b]) => one(dot(&self.values(a)?, &self.values(b)?)),
            (C::MatrixTimesVector | C::MatrixTimesMatrix, &[a, b]) => {
                product(&self.values(a)?, rows(self, a), &self.values(b)?)
            }
            (C::VectorTimesMatrix, &[a, b]) => {
                let vector = self.values(a)?;
                self.values(b)?.chunks(vector.len()).map(|column| dot(&vector, column)).collect()
            }
            (C::OuterProduct, &[a, b]) => outer_product(&self.values(a)?, &self.values(b)?),
            (C::Transpose, &[a]) => transpose(&self.values(a)?, rows(self, a)),
            (C::Any, &[a]) => self.values(a)?.into_iter().reduce(|a, b| a | b).into_iter().collect(),
            (C::All, &[a]) => self.values(a)?.into_iter().reduce(|a, b| a & b).into_iter().collect(),
            (C::Bitcast, &[a]) => {
                bitcast(&self.values(a)?, self.scalar_type(self.type_of(a))?, self.scalar_type(inst.ty)?)
            }
            (C::ArrayLength, &[block, _]) => {
                one(self.array_length(block)?.resize(self.scalar_type(inst.ty)?.held(), false))
            }
            _ if (C::SDot..=C::SUDotAccSat).contains(&code) => one(self.integer_dot(inst)?),
            _ if (C::DPdx..=C::FwidthCoarse).contains(&code) => {
                self.require_derivatives()?;
                self.by_lane(inst, |result, operands| (result.bits() < 64).then(|| derivative(code, operands[0])))?
            }
            (C::Select, &[condition, yes, no]) if self.module.is_aggregate(inst.ty) => {
                let condition = self.scalar(condition)?;
                self.values(yes)?.into_iter().zip(self.values(no)?).map(|(yes, no)| condition.select(yes, no)).collect()
            }
            _ => self.by_lane(inst, |result, operands| lane(code, result, operands))?,
        })
    }

    /// Applies an operation to each lane, which gives `None` if there is no such one. A scalar serves all lanes.
    pub(super) fn by_lane(
        &mut self,
        inst: Inst<'b>,
        apply: impl Fn(Scalar, &[Val<'b>]) -> Option<Val<'b>>,
    ) -> Result<Vals<'b>, Error> {
        let mut operands = SmallVec::<[Vals<'b>; 3]>::new();
        for &operand in inst.operands {
            operands.push(match operand {
                _ if !operand.is_value() => return Err(refusal(inst.op)),
                _ if is_signed(inst.op) => self.signed_values(operand)?,
                _ => self.values(operand)?,
            });
        }
        if inst.ty == Type::VOID || self.module.is_aggregate(inst.ty) || operands.is_empty() {
            return Err(refusal(inst.op));
        }
        let rounding =
            self.module.decoration_number(self.body.notes(inst.local).decorations, Decoration::FPRoundingMode);
        if let Some(mode) = rounding.map(FPRoundingMode).filter(|&it| it != FPRoundingMode::RTE) {
            return Err(refusal(format_args!("the rounding mode {mode}")));
        }
        let (result, mut values) = (self.scalar_type(inst.ty)?, Vals::new());
        for index in 0..self.shapes.leaves(inst.ty) as usize {
            let lanes: Vals<'b> = operands.iter().filter_map(|it| it.get(index).or(it.first()).copied()).collect();
            let value = apply(result, &lanes)
                .ok_or_else(|| refusal(format_args!("{} on {}", inst.op, self.module.type_name(inst.ty))))?;
            values.push(if result == Scalar::Byte { value & 0xff } else { value });
        }
        Ok(values)
    }

    /// A component of a value of type `ty`, with the sign spread over the word if it is a byte.
    pub(super) fn signed(&self, value: Val<'b>, ty: Type) -> Val<'b> {
        if self.module.bits(ty) == Some(8) { (value << 24).shift_signed(24) } else { value }
    }

    pub(super) fn signed_values(&mut self, operand: Operand) -> Result<Vals<'b>, Error> {
        let mut values = self.values(operand)?;
        values.iter_mut().for_each(|it| *it = self.signed(*it, self.type_of(operand)));
        Ok(values)
    }

    fn integer_dot(&mut self, inst: Inst<'b>) -> Result<Val<'b>, Error> {
        let (code, result) = (inst.op.code(), self.scalar_type(inst.ty)?);
        let signs = [!matches!(code, C::UDot | C::UDotAccSat), matches!(code, C::SDot | C::SDotAccSat)];
        let (ty, [a, b]) = (result.held(), [self.values(inst.operands[0])?, self.values(inst.operands[1])?]);
        let has_packed = self.task.options.shader_model.is_none_or(|it| it.0 >= 64);
        let sum = if a.len() == 1 && a[0].ty == Ty::I32 && ty == Ty::I32 && signs[0] == signs[1] && has_packed {
            self.require(64, "packed dot products")?;
            self.b.call(
                if signs[0] { Dx::SignedPackedDot } else { Dx::UnsignedPackedDot },
                ty,
                ty,
                &[self.b.word(0), a[0], b[0]],
            )
        } else {
            let bits = if a.len() == 1 { 8 } else { self.scalar_type(self.type_of(inst.operands[0]))?.bits() };
            let factors = |values: Vals<'b>, is_signed: bool| -> Vals<'b> {
                let values = if values.len() == 1 {
                    bitcast(&values, Scalar::Number(values[0].ty), Scalar::Byte)
                } else {
                    values
                };
                let extend = |it: Val<'b>| if is_signed && bits == 8 { (it << 24).shift_signed(24) } else { it };
                values.into_iter().map(|it| extend(it).resize(ty, is_signed)).collect()
            };
            factors(a, signs[0])
                .into_iter()
                .zip(factors(b, signs[1]))
                .fold(self.b.constant(ty, 0), |sum, (a, b)| sum + a * b)
        };
        // The sum is made in the top bits, where its carry shows.
        let spare = ty.bits() - result.bits();
        if code < C::SDotAccSat {
            return Ok(if result == Scalar::Byte { sum & 0xff } else { sum });
        }
        let [a, b] = [sum, self.scalar(inst.operands[2])?].map(|it| it << spare);
        let (total, greatest) = (a + b, a.with_bits(ty.mask() >> u32::from(signs[0])));
        let saturated = match signs[0] {
            true => ((total ^ a) & (total ^ b)).is_less(0).select(a.is_less(0).select(!greatest, greatest), total),
            false => total.is_below(a).select(greatest, total),
        };
        Ok(saturated >> spare)
    }
}
