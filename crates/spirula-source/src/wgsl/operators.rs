//! The operations that are an operator or a plain call.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::Op;

use crate::print::Precedence::{self, *};
use crate::print::{binary_operator, common_function};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Binary(&'static str, Precedence),
    Negation(&'static str),
    Call(&'static str),
    /// A call that only takes 32 bits.
    WordCall(&'static str),
    Derivative(&'static str),
}

/// The contexts of a binary operator's operands. WGSL does not rank `&&` against `||` or against bitwise operators.
#[inline]
pub(super) fn sides(precedence: Precedence) -> (Precedence, Precedence) {
    if precedence <= And { (Equality, Equality) } else { precedence.sides() }
}

#[inline]
#[rustfmt::skip]
pub(super) fn form(op: Op, is_vector: impl Fn() -> bool) -> Option<Form> {
    use Form::*;
    let code = match op {
        Op::Std(op) => return standard(op.get()),
        _ => op.code(),
    };
    Some(match code {
        C::VectorTimesMatrix | C::MatrixTimesVector | C::MatrixTimesMatrix => Binary(" * ", Multiplicative),
        C::SRem | C::FRem => Binary(" % ", Multiplicative),
        C::LogicalOr if is_vector() => Binary(" | ", BitOr),
        C::LogicalAnd if is_vector() => Binary(" & ", BitAnd),
        C::SNegate | C::FNegate => Negation("-"),
        C::Not => Negation("~"),
        C::LogicalNot => Negation("!"),
        C::Any => Call("any"),
        C::All => Call("all"),
        C::Transpose => Call("transpose"),
        C::Dot => Call("dot"),
        C::QuantizeToF16 => WordCall("quantizeToF16"),
        C::BitReverse => WordCall("reverseBits"),
        C::DPdx => Derivative("dpdx"),
        C::DPdy => Derivative("dpdy"),
        C::Fwidth => Derivative("fwidth"),
        C::DPdxFine => Derivative("dpdxFine"),
        C::DPdyFine => Derivative("dpdyFine"),
        C::FwidthFine => Derivative("fwidthFine"),
        C::DPdxCoarse => Derivative("dpdxCoarse"),
        C::DPdyCoarse => Derivative("dpdyCoarse"),
        C::FwidthCoarse => Derivative("fwidthCoarse"),
        _ => return binary_operator(code).map(|(symbol, precedence)| Binary(symbol, precedence)),
    })
}

#[inline]
fn standard(op: G) -> Option<Form> {
    Some(Form::Call(match op {
        G::FindILsb => return Some(Form::WordCall("firstTrailingBit")),
        G::FindSMsb | G::FindUMsb => return Some(Form::WordCall("firstLeadingBit")),
        G::FAbs | G::SAbs => "abs",
        G::FSign | G::SSign => "sign",
        G::FMin | G::SMin | G::UMin => "min",
        G::FMax | G::SMax | G::UMax => "max",
        G::FClamp | G::SClamp | G::UClamp => "clamp",
        G::Fma => "fma",
        G::Round | G::RoundEven => "round",
        G::Fract => "fract",
        G::Radians => "radians",
        G::Degrees => "degrees",
        G::Asinh => "asinh",
        G::Acosh => "acosh",
        G::Atanh => "atanh",
        G::InverseSqrt => "inverseSqrt",
        G::FMix => "mix",
        G::FaceForward => "faceForward",
        _ => common_function(op)?,
    }))
}
