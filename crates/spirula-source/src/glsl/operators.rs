//! The operations that are an operator or a plain call.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::Op;

use crate::print::Precedence::{self, *};
use crate::print::{FLOAT, Shape, UINT};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Binary(&'static str, Precedence),
    /// With the function that does the same for vectors.
    Comparison(&'static str, Precedence, &'static str),
    Negation(&'static str),
    Call(&'static str),
    /// A call that only exists for 32-bit floats and narrower.
    NarrowCall(&'static str),
}

#[inline]
pub(super) fn form(op: Op) -> Option<Form> {
    match op {
        Op::Core(code) => core(code),
        Op::Std(op) => standard(op.get()),
        _ => None,
    }
}

#[inline]
#[rustfmt::skip]
fn core(code: C) -> Option<Form> {
    use Form::*;
    Some(match code {
        C::FAdd | C::IAdd => Binary("+", Additive),
        C::FSub | C::ISub => Binary("-", Additive),
        C::FMul | C::IMul | C::VectorTimesScalar | C::MatrixTimesScalar | C::VectorTimesMatrix | C::MatrixTimesVector
        | C::MatrixTimesMatrix => Binary("*", Multiplicative),
        C::FDiv | C::SDiv | C::UDiv => Binary("/", Multiplicative),
        // glslang compiles a signed `%` to OpSMod.
        C::UMod | C::SMod => Binary("%", Multiplicative),
        C::ShiftLeftLogical => Binary("<<", Shift),
        C::ShiftRightLogical | C::ShiftRightArithmetic => Binary(">>", Shift),
        C::BitwiseAnd => Binary("&", BitAnd),
        C::BitwiseXor => Binary("^", BitXor),
        C::BitwiseOr => Binary("|", BitOr),
        C::LogicalAnd => Binary("&&", And),
        C::LogicalOr => Binary("||", Or),
        C::IEqual | C::FOrdEqual | C::LogicalEqual => Comparison("==", Equality, "equal"),
        C::INotEqual | C::FUnordNotEqual | C::LogicalNotEqual => Comparison("!=", Equality, "notEqual"),
        C::SLessThan | C::ULessThan | C::FOrdLessThan => Comparison("<", Relational, "lessThan"),
        C::SGreaterThan | C::UGreaterThan | C::FOrdGreaterThan => Comparison(">", Relational, "greaterThan"),
        C::SLessThanEqual | C::ULessThanEqual | C::FOrdLessThanEqual => Comparison("<=", Relational, "lessThanEqual"),
        C::SGreaterThanEqual | C::UGreaterThanEqual | C::FOrdGreaterThanEqual => Comparison(">=", Relational, "greaterThanEqual"),
        C::FNegate | C::SNegate => Negation("-"),
        C::Not => Negation("~"),
        C::FMod => Call("mod"),
        C::Dot => Call("dot"),
        C::Transpose => Call("transpose"),
        C::OuterProduct => Call("outerProduct"),
        C::Any => Call("any"),
        C::All => Call("all"),
        C::IsNan => Call("isnan"),
        C::IsInf => Call("isinf"),
        C::DPdx => NarrowCall("dFdx"),
        C::DPdy => NarrowCall("dFdy"),
        C::Fwidth => NarrowCall("fwidth"),
        C::DPdxFine => NarrowCall("dFdxFine"),
        C::DPdyFine => NarrowCall("dFdyFine"),
        C::FwidthFine => NarrowCall("fwidthFine"),
        C::DPdxCoarse => NarrowCall("dFdxCoarse"),
        C::DPdyCoarse => NarrowCall("dFdyCoarse"),
        C::FwidthCoarse => NarrowCall("fwidthCoarse"),
        _ => return None,
    })
}

#[inline]
fn standard(op: G) -> Option<Form> {
    use Form::*;
    Some(match op {
        G::Round => Call("round"),
        G::RoundEven => Call("roundEven"),
        G::Trunc => Call("trunc"),
        G::FAbs | G::SAbs => Call("abs"),
        G::FSign | G::SSign => Call("sign"),
        G::Floor => Call("floor"),
        G::Ceil => Call("ceil"),
        G::Fract => Call("fract"),
        G::Radians => NarrowCall("radians"),
        G::Degrees => NarrowCall("degrees"),
        G::Sin => NarrowCall("sin"),
        G::Cos => NarrowCall("cos"),
        G::Tan => NarrowCall("tan"),
        G::Asin => NarrowCall("asin"),
        G::Acos => NarrowCall("acos"),
        G::Atan | G::Atan2 => NarrowCall("atan"),
        G::Sinh => NarrowCall("sinh"),
        G::Cosh => NarrowCall("cosh"),
        G::Tanh => NarrowCall("tanh"),
        G::Asinh => NarrowCall("asinh"),
        G::Acosh => NarrowCall("acosh"),
        G::Atanh => NarrowCall("atanh"),
        G::Pow => NarrowCall("pow"),
        G::Exp => NarrowCall("exp"),
        G::Log => NarrowCall("log"),
        G::Exp2 => NarrowCall("exp2"),
        G::Log2 => NarrowCall("log2"),
        G::Sqrt => Call("sqrt"),
        G::InverseSqrt => Call("inversesqrt"),
        G::Determinant => Call("determinant"),
        G::MatrixInverse => Call("inverse"),
        G::FMin | G::UMin | G::SMin => Call("min"),
        G::FMax | G::UMax | G::SMax => Call("max"),
        G::FClamp | G::UClamp | G::SClamp => Call("clamp"),
        G::FMix => Call("mix"),
        G::Step => Call("step"),
        G::SmoothStep => Call("smoothstep"),
        G::Fma => Call("fma"),
        G::Length => Call("length"),
        G::Distance => Call("distance"),
        G::Cross => Call("cross"),
        G::Normalize => Call("normalize"),
        G::FaceForward => Call("faceforward"),
        G::Reflect => Call("reflect"),
        _ => return None,
    })
}

/// The functions whose types are fixed: (name, result, parameters). Integers are cast to fit.
pub(super) fn packing_function(op: G) -> Option<(&'static str, Shape, Shape)> {
    const DOUBLE: Shape = Shape { bits: 64, ..FLOAT };
    Some(match op {
        G::PackSnorm4x8 => ("packSnorm4x8", UINT, FLOAT.times(4)),
        G::PackUnorm4x8 => ("packUnorm4x8", UINT, FLOAT.times(4)),
        G::PackSnorm2x16 => ("packSnorm2x16", UINT, FLOAT.times(2)),
        G::PackUnorm2x16 => ("packUnorm2x16", UINT, FLOAT.times(2)),
        G::PackHalf2x16 => ("packHalf2x16", UINT, FLOAT.times(2)),
        G::PackDouble2x32 => ("packDouble2x32", DOUBLE, UINT.times(2)),
        G::UnpackSnorm4x8 => ("unpackSnorm4x8", FLOAT.times(4), UINT),
        G::UnpackUnorm4x8 => ("unpackUnorm4x8", FLOAT.times(4), UINT),
        G::UnpackSnorm2x16 => ("unpackSnorm2x16", FLOAT.times(2), UINT),
        G::UnpackUnorm2x16 => ("unpackUnorm2x16", FLOAT.times(2), UINT),
        G::UnpackHalf2x16 => ("unpackHalf2x16", FLOAT.times(2), UINT),
        G::UnpackDouble2x32 => ("unpackDouble2x32", UINT.times(2), DOUBLE),
        _ => return None,
    })
}
