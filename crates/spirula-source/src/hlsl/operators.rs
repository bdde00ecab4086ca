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
    /// A call that would round a double to a float.
    NarrowCall(&'static str),
}

#[inline(always)]
#[rustfmt::skip]
pub(super) fn form(op: Op) -> Option<Form> {
    use Form::*;
    let code = match op {
        Op::Std(op) => return standard(op.get()),
        _ => op.code(),
    };
    Some(match code {
        C::SRem => Binary(" % ", Multiplicative),
        C::FUnordNotEqual => Binary(" != ", Equality),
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
        _ => return binary_operator(code).map(|(symbol, precedence)| Binary(symbol, precedence)),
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
        G::Fract => "frac",
        G::Radians => "radians",
        G::Degrees => "degrees",
        G::InverseSqrt => "rsqrt",
        G::FMix => "lerp",
        G::FaceForward => "faceforward",
        _ => common_function(op)?,
    }))
}
