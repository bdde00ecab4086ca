//! The operators and functions that HLSL, MSL and WGSL all have, under one name.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{ScalarKind, View};

use super::Node;
use super::Precedence::{self, *};

#[inline(always)]
pub(crate) fn binary_operator(code: C) -> Option<(&'static str, Precedence)> {
    Some(match code {
        C::IAdd | C::FAdd => (" + ", Additive),
        C::ISub | C::FSub => (" - ", Additive),
        C::IMul | C::FMul | C::VectorTimesScalar | C::MatrixTimesScalar => (" * ", Multiplicative),
        C::UDiv | C::SDiv | C::FDiv => (" / ", Multiplicative),
        C::UMod => (" % ", Multiplicative),
        C::ShiftLeftLogical => (" << ", Shift),
        C::ShiftRightArithmetic | C::ShiftRightLogical => (" >> ", Shift),
        C::BitwiseOr => (" | ", BitOr),
        C::BitwiseXor => (" ^ ", BitXor),
        C::BitwiseAnd => (" & ", BitAnd),
        C::LogicalOr => (" || ", Or),
        C::LogicalAnd => (" && ", And),
        C::LogicalEqual | C::IEqual | C::FOrdEqual => (" == ", Equality),
        C::LogicalNotEqual | C::INotEqual => (" != ", Equality),
        C::ULessThan | C::SLessThan | C::FOrdLessThan => (" < ", Relational),
        C::UGreaterThan | C::SGreaterThan | C::FOrdGreaterThan => (" > ", Relational),
        C::ULessThanEqual | C::SLessThanEqual | C::FOrdLessThanEqual => (" <= ", Relational),
        C::UGreaterThanEqual | C::SGreaterThanEqual | C::FOrdGreaterThanEqual => (" >= ", Relational),
        _ => return None,
    })
}

/// Each takes floats.
#[inline(always)]
pub(crate) fn common_function(op: G) -> Option<&'static str> {
    Some(match op {
        G::Trunc => "trunc",
        G::Floor => "floor",
        G::Ceil => "ceil",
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
        G::Determinant => "determinant",
        G::Step => "step",
        G::SmoothStep => "smoothstep",
        G::Length => "length",
        G::Distance => "distance",
        G::Cross => "cross",
        G::Normalize => "normalize",
        G::Reflect => "reflect",
        G::Refract => "refract",
        _ => return None,
    })
}

/// The sign of an operator's integers as they are declared: that of its result, or of what it compares.
#[inline(always)]
pub(crate) fn operand_sign(view: View<'_>, node: Node<'_>) -> Option<bool> {
    match view.module.summary(node.ty).kind {
        ScalarKind::Signed => Some(true),
        ScalarKind::Unsigned => Some(false),
        ScalarKind::Bool => {
            let variable = node.operands.iter().find(|it| it.constant().is_none()).or(node.operands.first());
            view.module.sign(view.type_of(*variable?))
        }
        _ => None,
    }
}
