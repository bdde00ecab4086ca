//! Arithmetic on values. What integers and constants settle is folded, so addresses cost no more than they must.

use std::ops;

use super::{Binary, Builder, Cast, Dx, Id, Op, Predicate as P, Ty};

/// A scalar, an address, a label, or the struct that an intrinsic gives.
#[derive(Clone, Copy)]
pub(crate) struct Val<'b> {
    pub(super) builder: &'b Builder,
    pub(super) id: Id,
    pub(crate) ty: Ty,
}

impl PartialEq for Val<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A value, or a number that takes the type of the value beside it.
pub(crate) trait Other<'b> {
    fn beside(self, value: Val<'b>) -> Val<'b>;
}

impl<'b> Other<'b> for Val<'b> {
    fn beside(self, _: Val<'b>) -> Val<'b> {
        self
    }
}

impl<'b> Other<'b> for u32 {
    fn beside(self, value: Val<'b>) -> Val<'b> {
        value.with_bits(self.into())
    }
}

impl<'b> Other<'b> for f64 {
    fn beside(self, value: Val<'b>) -> Val<'b> {
        value.builder.float(value.ty, self)
    }
}

fn evaluate(op: Binary, ty: Ty, a: u64, b: u64) -> u64 {
    let (amount, [x, y]) = (b as u32 % 64, [a, b].map(|it| ty.extend(it)));
    match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::DivideUnsigned => a / b,
        Binary::Divide => x.wrapping_div(y).cast_unsigned(),
        Binary::RemainderUnsigned => a % b,
        Binary::Remainder => x.wrapping_rem(y).cast_unsigned(),
        Binary::ShiftLeft => a << amount,
        Binary::ShiftRight => a >> amount,
        Binary::ShiftRightSigned => (x >> amount).cast_unsigned(),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
    }
}

impl<'b> Val<'b> {
    /// Its bits, if it is a constant.
    #[inline]
    pub(crate) fn bits(self) -> Option<u64> {
        self.builder.read(|code| code.bits(self.id))
    }

    /// Its value, if it is a constant float.
    pub(crate) fn number(self) -> Option<f64> {
        self.bits().map(|bits| match self.ty {
            Ty::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Ty::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        })
    }

    pub(crate) fn op(self) -> Op {
        self.builder.read(|code| code.node(self.id).op)
    }

    pub(crate) fn builder(self) -> &'b Builder {
        self.builder
    }

    /// A constant of its type.
    pub(crate) fn with_bits(self, bits: u64) -> Self {
        self.builder.constant(self.ty, bits)
    }

    /// A constant of its type.
    pub(crate) fn like(self, number: impl Other<'b>) -> Self {
        number.beside(self)
    }

    pub(crate) fn id(self) -> Id {
        self.id
    }

    pub(crate) fn operand(self, index: usize) -> Self {
        let (id, ty) =
            self.builder.read(|code| (code.operands(self.id)[index], code.node(code.operands(self.id)[index]).ty));
        self.builder.value(id, ty)
    }

    pub(crate) fn binary(self, op: Binary, other: impl Other<'b>) -> Self {
        let other = other.beside(self);
        let folded = if self.ty.is_float() { None } else { self.fold(op, other) };
        folded.unwrap_or_else(|| self.builder.pure(Op::Binary(op), self.ty, &[self.id, other.id]))
    }

    fn fold(self, op: Binary, other: Self) -> Option<Self> {
        use Binary::*;
        let all = self.ty.mask();
        Some(match (op, self.bits(), other.bits()) {
            // The validator rejects a division by the constant zero. This is what a device gives for it.
            (DivideUnsigned | Divide | RemainderUnsigned | Remainder, _, Some(0)) => self.with_bits(all),
            (_, Some(a), Some(b)) => self.with_bits(evaluate(op, self.ty, a, b)),
            (Add | Multiply | And | Or | Xor, Some(_), None) => other.binary(op, self),
            (Multiply | And, _, Some(0)) => other,
            (_, _, Some(0)) | (Multiply | DivideUnsigned | Divide, _, Some(1)) => self,
            (And, _, Some(b)) if b == all => self,
            (Or, _, Some(b)) if b == all => other,
            (Multiply, _, Some(b)) if b.is_power_of_two() => self << b.ilog2(),
            (DivideUnsigned, _, Some(b)) if b.is_power_of_two() => self >> b.ilog2(),
            (RemainderUnsigned, _, Some(b)) if b.is_power_of_two() => self & self.with_bits(b - 1),
            (Add | And | Xor, _, Some(b)) if self.op() == Op::Binary(op) => {
                let inner = self.operand(1).bits()?;
                self.operand(0).binary(op, self.with_bits(evaluate(op, self.ty, inner, b)))
            }
            _ => return None,
        })
    }

    pub(crate) fn compare(self, predicate: P, other: impl Other<'b>) -> Self {
        let other = other.beside(self);
        if let (false, Some(a), Some(b)) = (self.ty.is_float(), self.bits(), other.bits()) {
            let order = if predicate.0 >= P::GREATER.0 { self.ty.extend(a).cmp(&self.ty.extend(b)) } else { a.cmp(&b) };
            return self.builder.truth(match predicate {
                P::EQUAL => order.is_eq(),
                P::NOT_EQUAL => order.is_ne(),
                P::ABOVE | P::GREATER => order.is_gt(),
                P::NOT_BELOW | P::NOT_LESS => order.is_ge(),
                P::BELOW | P::LESS => order.is_lt(),
                _ => order.is_le(),
            });
        }
        self.builder.pure(Op::Compare(predicate), Ty::I1, &[self.id, other.id])
    }

    pub(crate) fn equals(self, other: impl Other<'b>) -> Self {
        self.compare(if self.ty.is_float() { P::FLOAT_EQUAL } else { P::EQUAL }, other)
    }

    /// Integers are read with a sign.
    pub(crate) fn is_less(self, other: impl Other<'b>) -> Self {
        self.compare(if self.ty.is_float() { P::FLOAT_LESS } else { P::LESS }, other)
    }

    /// Integers are read with a sign.
    pub(crate) fn is_greater(self, other: impl Other<'b>) -> Self {
        self.compare(if self.ty.is_float() { P::FLOAT_GREATER } else { P::GREATER }, other)
    }

    pub(crate) fn is_below(self, other: impl Other<'b>) -> Self {
        self.compare(P::BELOW, other)
    }

    pub(crate) fn is_set(self) -> Self {
        self.compare(P::NOT_EQUAL, 0)
    }

    /// `yes` where this condition holds, and else `no`.
    pub(crate) fn select(self, yes: Self, no: impl Other<'b>) -> Self {
        let no = no.beside(yes);
        match self.bits() {
            Some(0) => no,
            None if yes != no => self.builder.pure(Op::Select, yes.ty, &[self.id, yes.id, no.id]),
            _ => yes,
        }
    }

    pub(crate) fn cast(self, cast: Cast, ty: Ty) -> Self {
        match (cast, self.bits()) {
            _ if ty == self.ty => self,
            (Cast::Truncate | Cast::ZeroExtend | Cast::Bits, Some(bits)) => self.builder.constant(ty, bits),
            (Cast::SignExtend, Some(bits)) => self.builder.constant(ty, self.ty.extend(bits).cast_unsigned()),
            (Cast::Bits, _) if self.op() == Op::Cast(cast) => self.operand(0),
            _ => self.builder.pure(Op::Cast(cast), ty, &[self.id]),
        }
    }

    /// An integer as one of another width, or a float likewise.
    pub(crate) fn resize(self, ty: Ty, is_signed: bool) -> Self {
        let cast = match (ty.is_float(), ty.bits() < self.ty.bits()) {
            (true, true) => Cast::Narrow,
            (true, false) => Cast::Widen,
            (false, true) => Cast::Truncate,
            (false, false) if is_signed => Cast::SignExtend,
            (false, false) => Cast::ZeroExtend,
        };
        self.cast(cast, ty)
    }

    /// Member `index` of what an intrinsic gave.
    pub(crate) fn extract(self, index: usize) -> Self {
        let ty = self.builder.read(|code| code.types.part(self.ty, index));
        self.builder.pure(Op::Extract(index as u8), ty, &[self.id])
    }

    /// An intrinsic that gives a value of its operand's type.
    pub(crate) fn unary(self, dx: Dx) -> Self {
        self.builder.call(dx, self.ty, self.ty, &[self])
    }

    /// An intrinsic that gives a value of its two operands' type.
    pub(crate) fn with(self, dx: Dx, other: impl Other<'b>) -> Self {
        self.builder.call(dx, self.ty, self.ty, &[self, other.beside(self)])
    }

    pub(crate) fn shift_signed(self, amount: impl Other<'b>) -> Self {
        self.binary(Binary::ShiftRightSigned, amount)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'b, T: Other<'b>> ops::$name<T> for Val<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide,
    Shl shl ShiftLeft, Shr shr ShiftRight, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
}

impl ops::Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        (if self.ty.is_float() { self.like(-0.0) } else { self.like(0) }).binary(Binary::Subtract, self)
    }
}

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.binary(Binary::Xor, self.with_bits(u64::MAX))
    }
}
