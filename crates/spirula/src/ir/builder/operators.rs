//! The operators of a C-like language, which choose their opcode by the operands' types.

use spirula_grammar::Code as C;
use spirula_ir::{self as inner, TypeKind};

use super::{Builder, Held, Result, Value, misuse};

/// An operator with two operands, for [`Builder::binary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`, which is the product of linear algebra where a matrix takes part.
    Multiply,
    /// `/`
    Divide,
    /// `%`, with the sign of the left operand.
    Remainder,
    /// `&` of integers or booleans. Both operands are evaluated.
    And,
    /// `|` of integers or booleans. Both operands are evaluated.
    Or,
    /// `^` of integers or booleans.
    Xor,
    /// `<<`
    ShiftLeft,
    /// `>>`, which keeps the sign of a signed operand.
    ShiftRight,
    /// `==`
    Equal,
    /// `!=`, the only comparison that holds for NaN.
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

impl Operator {
    /// The opcodes for floats, signed integers, unsigned integers and booleans; `OpNop` where there is none.
    #[rustfmt::skip]
    fn codes(self) -> [C; 4] {
        match self {
            Self::Add => [C::FAdd, C::IAdd, C::IAdd, C::Nop],
            Self::Subtract => [C::FSub, C::ISub, C::ISub, C::Nop],
            Self::Multiply => [C::FMul, C::IMul, C::IMul, C::Nop],
            Self::Divide => [C::FDiv, C::SDiv, C::UDiv, C::Nop],
            Self::Remainder => [C::FRem, C::SRem, C::UMod, C::Nop],
            Self::And => [C::Nop, C::BitwiseAnd, C::BitwiseAnd, C::LogicalAnd],
            Self::Or => [C::Nop, C::BitwiseOr, C::BitwiseOr, C::LogicalOr],
            Self::Xor => [C::Nop, C::BitwiseXor, C::BitwiseXor, C::LogicalNotEqual],
            Self::ShiftLeft => [C::Nop, C::ShiftLeftLogical, C::ShiftLeftLogical, C::Nop],
            Self::ShiftRight => [C::Nop, C::ShiftRightArithmetic, C::ShiftRightLogical, C::Nop],
            Self::Equal => [C::FOrdEqual, C::IEqual, C::IEqual, C::LogicalEqual],
            Self::NotEqual => [C::FUnordNotEqual, C::INotEqual, C::INotEqual, C::LogicalNotEqual],
            Self::Less => [C::FOrdLessThan, C::SLessThan, C::ULessThan, C::Nop],
            Self::LessOrEqual => [C::FOrdLessThanEqual, C::SLessThanEqual, C::ULessThanEqual, C::Nop],
            Self::Greater => [C::FOrdGreaterThan, C::SGreaterThan, C::UGreaterThan, C::Nop],
            Self::GreaterOrEqual => [C::FOrdGreaterThanEqual, C::SGreaterThanEqual, C::UGreaterThanEqual, C::Nop],
        }
    }
}

/// # Operators
impl Builder {
    /// Applies an operator to operands of one component type, or shifts by an integer of any type.
    ///
    /// A scalar beside a vector stands for each component. A Rust integer takes the other operand's integer type if it
    /// fits, so `1` can be added to a `u32`.
    pub fn binary(&mut self, operator: Operator, left: impl Into<Value>, right: impl Into<Value>) -> Result<Value> {
        let (left, right) = (left.into(), right.into());
        let shifts = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
        let right = if shifts { right } else { self.adapt(right, left)? };
        let left = if shifts { left } else { self.adapt(left, right)? };
        let (a, b) = (self.value_type(left)?, self.value_type(right)?);
        let module = &self.module;
        let [float, signed, unsigned, boolean] = operator.codes();
        let code = match module.kind(module.component_type(a)) {
            _ if !shifts && module.component_type(a) != module.component_type(b) => C::Nop,
            TypeKind::Float { .. } => float,
            TypeKind::Int { signed: true, .. } => signed,
            TypeKind::Int { .. } => unsigned,
            TypeKind::Bool => boolean,
            _ => C::Nop,
        };
        let is_matrix = |ty| matches!(module.kind(ty), TypeKind::Matrix { .. });
        let (code, operands) = match (code, is_matrix(a), is_matrix(b)) {
            (C::Nop, ..) => {
                let (a, b) = (module.type_name(a), module.type_name(b));
                return Err(misuse(format!("wrong type: {operator:?} does not apply to {a} and {b}")));
            }
            (C::FMul, true, true) => (C::MatrixTimesMatrix, [left, right]),
            (C::FMul, true, _) if module.is_scalar(b) => (C::MatrixTimesScalar, [left, right]),
            (C::FMul, _, true) if module.is_scalar(a) => (C::MatrixTimesScalar, [right, left]),
            (C::FMul, true, _) => (C::MatrixTimesVector, [left, right]),
            (C::FMul, _, true) => (C::VectorTimesMatrix, [left, right]),
            (C::FMul, ..) if module.lanes(a) > 1 && module.is_scalar(b) => (C::VectorTimesScalar, [left, right]),
            (C::FMul, ..) if module.lanes(b) > 1 && module.is_scalar(a) => (C::VectorTimesScalar, [right, left]),
            _ => (code, [self.spread(left, b)?, self.spread(right, a)?]),
        };
        self.op(code, &operands)
    }

    /// [`binary`](Self::binary) with [`Operator::Add`].
    pub fn add(&mut self, left: impl Into<Value>, right: impl Into<Value>) -> Result<Value> {
        self.binary(Operator::Add, left, right)
    }

    /// [`binary`](Self::binary) with [`Operator::Subtract`].
    pub fn sub(&mut self, left: impl Into<Value>, right: impl Into<Value>) -> Result<Value> {
        self.binary(Operator::Subtract, left, right)
    }

    /// [`binary`](Self::binary) with [`Operator::Multiply`].
    pub fn mul(&mut self, left: impl Into<Value>, right: impl Into<Value>) -> Result<Value> {
        self.binary(Operator::Multiply, left, right)
    }

    /// [`binary`](Self::binary) with [`Operator::Divide`].
    pub fn div(&mut self, left: impl Into<Value>, right: impl Into<Value>) -> Result<Value> {
        self.binary(Operator::Divide, left, right)
    }

    /// `-value`
    pub fn neg(&mut self, value: Value) -> Result<Value> {
        let is_integer = self.module.sign(self.value_type(value)?).is_some();
        self.op(if is_integer { C::SNegate } else { C::FNegate }, &[value])
    }

    /// The opposite of a boolean, or an integer with every bit flipped.
    pub fn not(&mut self, value: Value) -> Result<Value> {
        let is_integer = self.module.sign(self.value_type(value)?).is_some();
        self.op(if is_integer { C::Not } else { C::LogicalNot }, &[value])
    }

    /// The bits of `number` as the integer type `ty`, if it is one that holds it.
    pub(super) fn integer_bits(&self, ty: inner::Type, number: i64) -> Option<u64> {
        let (mask, signed) = (self.module.value_mask(ty), self.module.sign(ty)?);
        let largest = i128::from(mask >> u32::from(signed));
        let smallest = if signed { -largest - 1 } else { 0 };
        (smallest..=largest).contains(&number.into()).then_some(number.cast_unsigned() & mask)
    }

    /// Gives a Rust integer the component type of `other`, if it fits.
    fn adapt(&mut self, value: Value, other: Value) -> Result<Value> {
        let ty = self.module.component_type(self.value_type(other)?);
        let number = match value.0 {
            Held::Immediate(inner::Type::I32, bits) => bits.cast_signed().into(),
            Held::Immediate(inner::Type::U32, bits) => bits.into(),
            _ => return Ok(value),
        };
        self.integer_bits(ty, number).map_or(Ok(value), |bits| self.constant(self.hand_out(ty), bits))
    }

    /// Repeats a scalar for each component of a vector of type `other`.
    fn spread(&mut self, value: Value, other: inner::Type) -> Result<Value> {
        let (ty, lanes) = (self.value_type(value)?, self.module.lanes(other));
        if lanes == 1 || !self.module.is_scalar(ty) {
            return Ok(value);
        }
        let vector = self.module.vector_type(ty, lanes);
        self.construct(self.hand_out(vector), &[value])
    }
}
