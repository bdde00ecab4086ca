//! The operations that are an operator or a plain call.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::Op;

use crate::print::Precedence::{self, *};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Binary(&'static str, Precedence),
    Negation(&'static str),
    Call(&'static str),
    /// A call that would round a double to a float.
    NarrowCall(&'static str),
}

#[inline]
#[rustfmt::skip]
pub(super) fn form(op: Op) -> Option<Form> {
    use Form::*;
    let code = match op {
        Op::Std(op) => return standard(op.get()),
        _ => op.code(),
    };
    Some(match code {
        C::IAdd | C::FAdd => Binary(" + ", Additive),
        C::ISub | C::FSub => Binary(" - ", Additive),
        C::IMul | C::FMul | C::VectorTimesScalar | C::MatrixTimesScalar => Binary(" * ", Multiplicative),
        C::UDiv | C::SDiv | C::FDiv => Binary(" / ", Multiplicative),
        C::UMod | C::SRem => Binary(" % ", Multiplicative),
        C::ShiftLeftLogical => Binary(" << ", Shift),
        C::ShiftRightArithmetic | C::ShiftRightLogical => Binary(" >> ", Shift),
        C::BitwiseOr => Binary(" | ", BitOr),
        C::BitwiseXor => Binary(" ^ ", BitXor),
        C::BitwiseAnd => Binary(" & ", BitAnd),
        C::LogicalOr => Binary(" || ", Or),
        C::LogicalAnd => Binary(" && ", And),
        C::LogicalEqual | C::IEqual | C::FOrdEqual => Binary(" == ", Equality),
        C::LogicalNotEqual | C::INotEqual | C::FUnordNotEqual => Binary(" != ", Equality),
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
        C::Dot => NarrowCall("dot"),
        C::IsNan => NarrowCall("isnan"),
        C::IsInf => NarrowCall("isinf"),
        C::DPdx => NarrowCall("ddx"),
        C::DPdy => NarrowCall("ddy"),
        C::DPdxFine => NarrowCall("ddx_fine"),
        C::DPdyFine => NarrowCall("ddy_fine"),
        C::DPdxCoarse => NarrowCall("ddx_coarse"),
        C::DPdyCoarse => NarrowCall("ddy_coarse"),
        C::Fwidth | C::FwidthCoarse => NarrowCall("fwidth"),
        _ => return None,
    })
}

#[inline]
fn standard(op: G) -> Option<Form> {
    Some(Form::NarrowCall(match op {
        G::FAbs | G::SAbs => return Some(Form::Call("abs")),
        G::FMin | G::NMin | G::SMin | G::UMin => return Some(Form::Call("min")),
        G::FMax | G::NMax | G::SMax | G::UMax => return Some(Form::Call("max")),
        G::FClamp | G::NClamp | G::SClamp | G::UClamp => return Some(Form::Call("clamp")),
        G::Fma => return Some(Form::Call("mad")),
        G::Round | G::RoundEven => "round",
        G::Trunc => "trunc",
        G::Floor => "floor",
        G::Ceil => "ceil",
        G::Fract => "frac",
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
        G::Pow => "pow",
        G::Exp => "exp",
        G::Log => "log",
        G::Exp2 => "exp2",
        G::Log2 => "log2",
        G::Sqrt => "sqrt",
        G::InverseSqrt => "rsqrt",
        G::Determinant => "determinant",
        G::FMix => "lerp",
        G::Step => "step",
        G::SmoothStep => "smoothstep",
        G::Length => "length",
        G::Distance => "distance",
        G::Cross => "cross",
        G::Normalize => "normalize",
        G::FaceForward => "faceforward",
        G::Reflect => "reflect",
        G::Refract => "refract",
        _ => return None,
    }))
}
