//! What the languages of C's family spell alike.

use spirula_grammar::Code as C;
use spirula_ir::{Body, Flags, Local, Op, Operand, Type};

/// How tightly an operator binds. As a context: the loosest operator that may stand there bare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Lowest,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Postfix,
}

impl Precedence {
    /// The contexts of a binary operator's operands. Where people would add parentheses to be sure, so does this.
    pub(crate) fn sides(self) -> (Self, Self) {
        match self {
            Self::Or => (self, Self::BitOr),
            Self::And => (self, Self::Equality),
            Self::Equality | Self::Relational => (Self::Additive, Self::Additive),
            Self::Additive => (self, Self::Multiplicative),
            Self::Multiplicative => (self, Self::Unary),
            _ => (Self::Unary, Self::Unary),
        }
    }
}

/// An operation of an instruction or of a constant.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    pub(crate) operands: &'a [Operand],
    pub(crate) flags: Flags,
}

impl<'a> Node<'a> {
    #[inline]
    pub(crate) fn of(body: &'a Body, local: Local) -> Self {
        let inst = body[local];
        Self { op: inst.op, ty: inst.ty, operands: body.operands(local), flags: inst.flags }
    }
}

/// The comparison that holds exactly when this one does not.
pub(crate) fn opposite(code: C) -> Option<C> {
    const PAIRS: [(C, C); 7] = [
        (C::IEqual, C::INotEqual),
        (C::SLessThan, C::SGreaterThanEqual),
        (C::SGreaterThan, C::SLessThanEqual),
        (C::ULessThan, C::UGreaterThanEqual),
        (C::UGreaterThan, C::ULessThanEqual),
        (C::FOrdEqual, C::FUnordNotEqual),
        (C::LogicalEqual, C::LogicalNotEqual),
    ];
    PAIRS.iter().find_map(|&(a, b)| if code == a { Some(b) } else { (code == b).then_some(a) })
}
