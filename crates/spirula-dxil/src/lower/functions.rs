//! The functions of GLSL.std.450.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use spirula_grammar::GlslStd450 as G;
use spirula_ir::{Error, Operand};

use super::matrices::{determinant, dot, inverse};
use super::shapes::Scalar;
use super::{Inst, Lowering, Vals, doubles, packing};
use crate::code::{Cast, Dx, Ty, Val};
use crate::refusal;

/// `how` is one of the four intrinsics that round.
pub(super) fn round(x: Val<'_>, how: Dx) -> Val<'_> {
    if x.ty == Ty::F64 { doubles::round(x, how) } else { x.unary(how) }
}

/// Only that of doubles is sure to round once.
pub(super) fn fused<'b>(a: Val<'b>, b: Val<'b>, c: Val<'b>) -> Val<'b> {
    a.builder().call(if a.ty == Ty::F64 { Dx::Fma } else { Dx::Mad }, a.ty, a.ty, &[a, b, c])
}

fn sqrt(x: Val<'_>) -> Val<'_> {
    if x.ty == Ty::F64 { doubles::sqrt(x) } else { x.unary(Dx::Sqrt) }
}

fn inverse_sqrt(x: Val<'_>) -> Val<'_> {
    if x.ty == Ty::F64 { x.like(1.0) / doubles::sqrt(x) } else { x.unary(Dx::InverseSqrt) }
}

/// The validator rejects these three for some constants, so all constants are evaluated here.
fn partial(x: Val<'_>, dx: Dx) -> Val<'_> {
    match (x.number(), dx) {
        (None, _) => x.unary(dx),
        (Some(number), Dx::Asin) => x.like(libm::asin(number)),
        (Some(number), Dx::Acos) => x.like(libm::acos(number)),
        (Some(number), _) => x.like(libm::log2(number)),
    }
}

fn log(x: Val<'_>) -> Val<'_> {
    partial(x, Dx::Log2) * LN_2
}

fn atan2<'b>(y: Val<'b>, x: Val<'b>) -> Val<'b> {
    let toward_y = |angle: f64| y.is_less(0.0).select(y.like(-angle), angle);
    let angle = (y / x).unary(Dx::Atan);
    x.equals(0.0)
        .select(y.equals(0.0).select(y, toward_y(FRAC_PI_2)), x.is_less(0.0).select(angle + toward_y(PI), angle))
}

/// In as many steps as it takes to get from the least number to the greatest, each of which is a power that there is.
fn ldexp<'b>(x: Val<'b>, exponent: Val<'b>) -> Val<'b> {
    let (wide, exponent) = (if x.ty == Ty::F64 { x.ty } else { Ty::F32 }, exponent.resize(Ty::I32, true));
    // Regrouped, the powers would overflow.
    x.builder().set_precise(true);
    let limit: u32 = if wide == Ty::F64 { 1022 } else { 126 };
    let steps = (0..if x.ty == Ty::F16 { 1 } else { 3 }).fold((x.resize(wide, false), exponent), |(value, rest), _| {
        let step = rest.with(Dx::SMax, limit.wrapping_neg()).with(Dx::SMin, limit);
        let power = if wide == Ty::F64 { doubles::power(step) } else { ((step + 127) << 23).cast(Cast::Bits, wide) };
        (value * power, rest - step)
    });
    steps.0.resize(x.ty, false)
}

/// A denormal float counts as zero, as Direct3D may have it.
fn frexp(x: Val<'_>) -> [Val<'_>; 2] {
    if x.ty == Ty::F64 {
        return doubles::frexp(x);
    }
    let bits = x.resize(Ty::F32, false).cast(Cast::Bits, Ty::I32);
    let (biased, sign) = (bits >> 23 & 0xff, bits & 0x8000_0000);
    let fraction = biased.is_set().select(bits & 0x807f_ffff | 0x3f00_0000, sign);
    [fraction.cast(Cast::Bits, Ty::F32).resize(x.ty, false), biased.is_set().select(biased - 126, 0)]
}

/// DXIL counts the highest bit from the top, and gives all ones for none as SPIR-V does.
fn find_bit(function: G, x: Val<'_>) -> Val<'_> {
    let wide = x.resize(if x.ty == Ty::I64 { x.ty } else { Ty::I32 }, function == G::FindSMsb);
    let find = |dx| x.builder().call(dx, wide.ty, Ty::I32, &[wide]);
    let from_top = match function {
        G::FindILsb => return find(Dx::FirstBitLow).resize(x.ty, true),
        G::FindUMsb => find(Dx::FirstBitHigh),
        _ => find(Dx::FirstBitSignedHigh),
    };
    from_top.equals(u32::MAX).select(from_top, from_top.like(wide.ty.bits() - 1) - from_top).resize(x.ty, true)
}

fn lane<'b>(function: G, operands: &[Val<'b>]) -> Option<Val<'b>> {
    Some(match (function, operands) {
        (G::Round | G::RoundEven, &[x]) => round(x, Dx::RoundEven),
        (G::Trunc, &[x]) => round(x, Dx::Trunc),
        (G::Floor, &[x]) => round(x, Dx::Floor),
        (G::Ceil, &[x]) => round(x, Dx::Ceil),
        (G::Fract, &[x]) if x.ty == Ty::F64 => x - round(x, Dx::Floor),
        (G::FAbs, &[x]) => x.unary(Dx::Abs),
        (G::SAbs, &[x]) => x.with(Dx::SMax, -x),
        (G::FSign, &[x]) => x.is_greater(0.0).select(x.like(1.0), x.is_less(0.0).select(x.like(-1.0), 0.0)),
        (G::SSign, &[x]) => x.with(Dx::SMin, 1).with(Dx::SMax, x.with_bits(u64::MAX)),
        (G::Radians, &[x]) => x * (PI / 180.0),
        (G::Degrees, &[x]) => x * (180.0 / PI),
        (G::Sqrt, &[x]) => sqrt(x),
        (G::InverseSqrt, &[x]) => inverse_sqrt(x),
        (G::FMin | G::NMin, &[a, b]) => a.with(Dx::FMin, b),
        (G::FMax | G::NMax, &[a, b]) => a.with(Dx::FMax, b),
        (G::UMin, &[a, b]) => a.with(Dx::UMin, b),
        (G::UMax, &[a, b]) => a.with(Dx::UMax, b),
        (G::SMin, &[a, b]) => a.with(Dx::SMin, b),
        (G::SMax, &[a, b]) => a.with(Dx::SMax, b),
        (G::FClamp | G::NClamp, &[x, low, high]) if low.bits() == Some(0) && high.number() == Some(1.0) => {
            x.unary(Dx::Saturate)
        }
        (G::FClamp | G::NClamp, &[x, low, high]) => x.with(Dx::FMax, low).with(Dx::FMin, high),
        (G::UClamp, &[x, low, high]) => x.with(Dx::UMax, low).with(Dx::UMin, high),
        (G::SClamp, &[x, low, high]) => x.with(Dx::SMax, low).with(Dx::SMin, high),
        (G::FMix, &[x, y, share]) => x * (x.like(1.0) - share) + y * share,
        (G::Step, &[edge, x]) => x.is_less(edge).select(x.like(0.0), 1.0),
        (G::SmoothStep, &[low, high, x]) => {
            let t = ((x - low) / (high - low)).unary(Dx::Saturate);
            t * (t * (t.like(3.0) - t * 2.0))
        }
        (G::Fma, &[a, b, c]) => fused(a, b, c),
        (G::Ldexp, &[x, exponent]) => ldexp(x, exponent),
        (G::FindILsb | G::FindUMsb | G::FindSMsb, &[x]) => find_bit(function, x),
        (_, &[x, ..]) if x.ty != Ty::F64 => return transcendental(function, operands),
        _ => return None,
    })
}

fn transcendental<'b>(function: G, operands: &[Val<'b>]) -> Option<Val<'b>> {
    Some(match (function, operands) {
        (G::Fract, &[x]) => x.unary(Dx::Fract),
        (G::Sin, &[x]) => x.unary(Dx::Sin),
        (G::Cos, &[x]) => x.unary(Dx::Cos),
        (G::Tan, &[x]) => x.unary(Dx::Tan),
        (G::Asin, &[x]) => partial(x, Dx::Asin),
        (G::Acos, &[x]) => partial(x, Dx::Acos),
        (G::Atan, &[x]) => x.unary(Dx::Atan),
        (G::Atan2, &[y, x]) => atan2(y, x),
        (G::Sinh, &[x]) => x.unary(Dx::Sinh),
        (G::Cosh, &[x]) => x.unary(Dx::Cosh),
        (G::Tanh, &[x]) => x.unary(Dx::Tanh),
        (G::Asinh, &[x]) => {
            let size = log(x.unary(Dx::Abs) + sqrt(x * x + 1.0));
            x.is_less(0.0).select(-size, size)
        }
        (G::Acosh, &[x]) => log(x + sqrt(x * x - 1.0)),
        (G::Atanh, &[x]) => log((x + 1.0) / (x.like(1.0) - x)) * 0.5,
        // A small power is exact this way, and also has a value for a negative number, on which shaders count.
        (G::Pow, &[x, y]) if y.number() == Some(2.0) => x * x,
        (G::Pow, &[x, y]) => (partial(x, Dx::Log2) * y).unary(Dx::Exp2),
        (G::Exp, &[x]) => (x * LOG2_E).unary(Dx::Exp2),
        (G::Exp2, &[x]) => x.unary(Dx::Exp2),
        (G::Log, &[x]) => log(x),
        (G::Log2, &[x]) => partial(x, Dx::Log2),
        _ => return None,
    })
}

fn length<'b>(x: &[Val<'b>]) -> Val<'b> {
    if let [x] = x { x.unary(Dx::Abs) } else { sqrt(dot(x, x)) }
}

/// The functions whose lanes depend on each other.
fn geometry<'b>(function: G, operands: &[Vals<'b>]) -> Option<Vals<'b>> {
    let each = |x: &Vals<'b>, apply: &dyn Fn(usize) -> Val<'b>| (0..x.len()).map(apply).collect::<Vals<'b>>();
    Some(match (function, operands) {
        (G::Length, [x]) => Vals::from_elem(length(x), 1),
        (G::Distance, [a, b]) => Vals::from_elem(length(&each(a, &|at| a[at] - b[at])), 1),
        (G::Normalize, [x]) => {
            let scale = inverse_sqrt(dot(x, x));
            each(x, &|at| x[at] * scale)
        }
        (G::Cross, [a, b]) if a.len() == 3 => {
            each(a, &|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
        }
        (G::FaceForward, [normal, ray, reference]) => {
            let faces = dot(reference, ray).is_less(0.0);
            each(normal, &|at| faces.select(normal[at], -normal[at]))
        }
        (G::Reflect, [ray, normal]) => {
            let twice = dot(normal, ray) * 2.0;
            each(ray, &|at| ray[at] - twice * normal[at])
        }
        (G::Refract, [ray, normal, ratio]) => {
            let (cosine, ratio) = (dot(normal, ray), ratio[0].resize(ray[0].ty, false));
            let square = ratio.like(1.0) - ratio * (ratio * (ratio.like(1.0) - cosine * cosine));
            let along = ratio * cosine + sqrt(square);
            each(ray, &|at| square.is_less(0.0).select(ratio.like(0.0), ratio * ray[at] - along * normal[at]))
        }
        (G::Determinant, [matrix]) => Vals::from_elem(determinant(matrix)?, 1),
        (G::MatrixInverse, [matrix]) => inverse(matrix)?,
        (_, [x]) => packing::function(function, x)?,
        _ => return None,
    })
}

impl<'b> Lowering<'b> {
    pub(super) fn function(&mut self, inst: Inst<'b>, function: G) -> Result<Vals<'b>, Error> {
        match function {
            G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct => self.two_results(inst, function),
            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => {
                self.interpolate(function, inst.operands)
            }
            _ if matches!(function, G::Determinant | G::MatrixInverse)
                || (G::PackSnorm4x8..=G::Refract).contains(&function) =>
            {
                let operands = inst
                    .operands
                    .iter()
                    .map(|&it| self.values(it))
                    .collect::<Result<smallvec::SmallVec<[_; 3]>, _>>()?;
                geometry(function, &operands)
                    .ok_or_else(|| refusal(format_args!("{function} on {}", self.module.type_name(inst.ty))))
            }
            _ => self.by_lane(inst, |_, operands| lane(function, operands)),
        }
    }

    /// The second goes through a pointer, or after the first in a struct.
    fn two_results(&mut self, inst: Inst<'b>, function: G) -> Result<Vals<'b>, Error> {
        let pointer: Option<Operand> = inst.operands.get(1).copied();
        let second =
            pointer.map_or(self.module.part_type(inst.ty, Some(1)), |it| self.module.pointee(self.type_of(it)));
        let second =
            self.scalar_type(second.ok_or_else(|| refusal(format_args!("{function} through an untyped pointer")))?)?;
        let divide = |x: Val<'b>| match function {
            G::Modf | G::ModfStruct => (x - round(x, Dx::Trunc), round(x, Dx::Trunc)),
            _ => {
                let [fraction, exponent] = frexp(x);
                (fraction, if second == Scalar::Byte { exponent & 0xff } else { exponent.resize(second.held(), true) })
            }
        };
        let (mut firsts, seconds): (Vals<'b>, Vals<'b>) =
            self.values(inst.operands[0])?.into_iter().map(divide).unzip();
        match pointer {
            Some(pointer) => self.place(pointer).and_then(|place| self.store(place, &seconds))?,
            None => firsts.extend(seconds),
        }
        Ok(firsts)
    }
}
