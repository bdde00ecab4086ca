//! The operations that are an operator or a plain call.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::Op;

use crate::print::Precedence::{self, *};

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
pub(super) fn form(op: Op, is_vector: bool) -> Option<Form> {
    use Form::*;
    let code = match op {
        Op::Std(op) => return standard(op.get()),
        _ => op.code(),
    };
    Some(match code {
        C::IAdd | C::FAdd => Binary(" + ", Additive),
        C::ISub | C::FSub => Binary(" - ", Additive),
        C::IMul | C::FMul | C::VectorTimesScalar | C::MatrixTimesScalar => Binary(" * ", Multiplicative),
        C::VectorTimesMatrix | C::MatrixTimesVector | C::MatrixTimesMatrix => Binary(" * ", Multiplicative),
        C::UDiv | C::SDiv | C::FDiv => Binary(" / ", Multiplicative),
        C::UMod | C::SRem | C::FRem => Binary(" % ", Multiplicative),
        C::ShiftLeftLogical => Binary(" << ", Shift),
        C::ShiftRightArithmetic | C::ShiftRightLogical => Binary(" >> ", Shift),
        C::LogicalOr if !is_vector => Binary(" || ", Or),
        C::LogicalAnd if !is_vector => Binary(" && ", And),
        C::BitwiseOr | C::LogicalOr => Binary(" | ", BitOr),
        C::BitwiseXor => Binary(" ^ ", BitXor),
        C::BitwiseAnd | C::LogicalAnd => Binary(" & ", BitAnd),
        C::LogicalEqual | C::IEqual | C::FOrdEqual => Binary(" == ", Equality),
        C::LogicalNotEqual | C::INotEqual => Binary(" != ", Equality),
        C::ULessThan | C::SLessThan | C::FOrdLessThan => Binary(" < ", Relational),
        C::UGreaterThan | C::SGreaterThan | C::FOrdGreaterThan => Binary(" > ", Relational),
        C::ULessThanEqual | C::SLessThanEqual | C::FOrdLessThanEqual => Binary(" <= ", Relational),
        C::UGreaterThanEqual | C::SGreaterThanEqual | C::FOrdGreaterThanEqual => Binary(" >= ", Relational),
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
        _ => return None,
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
        G::Trunc => "trunc",
        G::Floor => "floor",
        G::Ceil => "ceil",
        G::Fract => "fract",
        G::Radians => "radians",
        G::Degrees => "degrees",
        G::Sin => "sin",
        G::Cos => "cos",
        G::Tan => "tan",
        G::Asin => "asin",
        G::Acos => "acos",
        G::Atan => "atan",
        G::Atan2 => "atan2",
        G::Sinh => "sinh",
        G::Cosh => "cosh",
        G::Tanh => "tanh",
        G::Asinh => "asinh",
        G::Acosh => "acosh",
        G::Atanh => "atanh",
        G::Pow => "pow",
        G::Exp => "exp",
        G::Log => "log",
        G::Exp2 => "exp2",
        G::Log2 => "log2",
        G::Sqrt => "sqrt",
        G::InverseSqrt => "inverseSqrt",
        G::Determinant => "determinant",
        G::FMix => "mix",
        G::Step => "step",
        G::SmoothStep => "smoothstep",
        G::Length => "length",
        G::Distance => "distance",
        G::Cross => "cross",
        G::Normalize => "normalize",
        G::FaceForward => "faceForward",
        G::Reflect => "reflect",
        G::Refract => "refract",
        _ => return None,
    }))
}
