//! Float arithmetic that is exact however a driver fuses or reorders it.
//!
//! Each expression is a whole number of at most `2^bits`, for a budget of bits that its type holds exactly. It ends in
//! a comparison or a conversion to an integer, which hides the sign of a zero.

use super::booleans::ORDERINGS;
use super::types::{BOOL, F32, I32, Scalar, Type, U32, Value, spaced};
use super::{Feature, Generator};

/// The floats in scope are at most `2^SMALL`.
const SMALL: usize = 3;

impl Generator {
    /// A float that may be put in scope.
    pub(super) fn small_float(&mut self, ty: Type) -> Value {
        if self.random.chance(30) {
            let source = self.maybe_flipped(U32.with_lanes(ty.lanes()));
            let bits = self.masked(source, 7);
            return self.op(ty, format!("ConvertUToF {bits}"));
        }
        let source = self.maybe_flipped(I32.with_lanes(ty.lanes()));
        let word = self.leaf(source);
        let bits = self.with_constant("ShiftRightArithmetic", word, 31 - SMALL as u64);
        self.op(ty, format!("ConvertSToF {bits}"))
    }

    pub(super) fn float_statement(&mut self) {
        let lanes = if self.allows(Feature::Vectors) { self.any_type().lanes() } else { 1 };
        let value = if self.uses(Feature::Matrices, 45) {
            self.matrix_product()
        } else if self.uses(Feature::Nans, 25) {
            let ty = F32.with_lanes(lanes);
            let mut operands = [self.maybe_nan(ty), self.leaf(ty)];
            self.random.shuffle(&mut operands);
            let name = self.random.one_of(&["NMin", "NMax"]);
            self.glsl(ty, format!("{name}{}", spaced(operands)))
        } else {
            let width = if self.uses(Feature::SizedFloats, 60) { self.random.one_of(&[16, 64]) } else { 32 };
            self.arithmetic(Type::Lanes(Scalar::Float { bits: width }, lanes), if width == 16 { 10 } else { 20 }, 1)
        };
        self.keep_as_integer(value);
    }

    fn keep_as_integer(&mut self, value: Value) {
        let ty = I32.with_lanes(value.ty.lanes());
        let integer = if self.random.chance(20) {
            let magnitude = self.glsl(value.ty, format!("FAbs {value}"));
            self.op(ty.with_sign(false), format!("ConvertFToU {magnitude}"))
        } else {
            let ty = self.maybe_flipped(ty);
            self.op(ty, format!("ConvertFToS {value}"))
        };
        self.keep(integer);
    }

    fn exact(&mut self, ty: Type, bits: usize, depth: usize) -> Value {
        if depth > 0 && bits > SMALL && self.random.chance(60) {
            return self.arithmetic(ty, bits, depth - 1);
        }
        let small = self.operand(F32.with_lanes(ty.lanes()), 1);
        if small.ty == ty { small } else { self.op(ty, format!("FConvert {small}")) }
    }

    fn arithmetic(&mut self, ty: Type, bits: usize, depth: usize) -> Value {
        let factor = (bits - 1) / 2;
        match self.random.below(12) {
            0..=2 if factor >= SMALL => {
                let scales = ty.lanes() > 1 && self.random.chance(40);
                let left = self.exact(ty, factor, depth);
                let right = self.exact(if scales { ty.with_lanes(1) } else { ty }, factor, depth);
                self.op(ty, format!("{} {left} {right}", if scales { "VectorTimesScalar" } else { "FMul" }))
            }
            3 if factor >= SMALL => {
                let operands = [depth, 0, 0].map(|depth| self.exact(ty, factor, depth));
                self.glsl(ty, format!("Fma{}", spaced(operands)))
            }
            4 if ty.lanes() == 1 && bits >= 2 * SMALL + 2 && self.allows(Feature::Vectors) => {
                let vector = ty.with_lanes(self.random.between(2, 4));
                let operands = [0, 0].map(|depth| self.exact(vector, SMALL, depth));
                self.op(ty, format!("Dot{}", spaced(operands)))
            }
            5 => {
                let value = self.exact(ty, bits, depth);
                let (name, by) = self.random.one_of(&[("FMul", "0.25"), ("FMul", "-0.5"), ("FDiv", "4")]);
                let by = self.module.splat(ty, by);
                let fraction = self.op(ty, format!("{name} {value} {by}"));
                let rounding = self.random.one_of(&["Floor", "Ceil", "Trunc", "RoundEven"]);
                self.glsl(ty, format!("{rounding} {fraction}"))
            }
            6 => {
                let (name, value) = (self.random.one_of(&["FMod", "FRem"]), self.exact(ty, bits, depth));
                let by = self.module.splat(ty, self.random.one_of(&["4", "-4"]));
                self.op(ty, format!("{name} {value} {by}"))
            }
            7 => {
                let value = self.exact(ty, bits, depth);
                match self.random.below(4) {
                    0 => self.glsl(ty, format!("FSign {value}")),
                    _ => self.op(ty, format!("FNegate {value}")),
                }
            }
            8 => {
                let name = self.random.one_of(&["FMin", "FMax", "Step"]);
                let operands = [depth, 0].map(|depth| self.exact(ty, bits, depth));
                self.glsl(ty, format!("{name}{}", spaced(operands)))
            }
            _ => {
                let name = self.random.one_of(&["FAdd", "FSub", "FSub"]);
                let operands = [depth; 2].map(|depth| self.exact(ty, bits - 1, depth));
                self.op(ty, format!("{name}{}", spaced(operands)))
            }
        }
    }

    pub(super) fn float_comparison(&mut self, ty: Type) -> Value {
        let floats = F32.with_lanes(ty.lanes());
        let with_nans = self.uses(Feature::Nans, 70);
        let first = if with_nans { self.maybe_nan(floats) } else { self.small_float(floats) };
        if with_nans && self.random.chance(15) {
            return self.op(ty, format!("IsNan {first}"));
        }
        let mut operands = [first, self.operand(floats, 1)];
        self.random.shuffle(&mut operands);
        let ordering = self.random.one_of(&ORDERINGS);
        let relation = self.random.one_of(&["Equal", "NotEqual", ordering, ordering]);
        let kind = self.random.one_of(&["FOrd", "FUnord"]);
        self.op(ty, format!("{kind}{relation}{}", spaced(operands)))
    }

    /// Chosen as bits: a driver may assume that the floats which it selects between are numbers.
    fn maybe_nan(&mut self, ty: Type) -> Value {
        let words = U32.with_lanes(ty.lanes());
        let condition = self.comparison(BOOL.with_lanes(ty.lanes()), 0);
        let number = self.random.one_of(&[-2.0_f32, 1.0, 3.0]);
        let [nan, number] = [0x7fc0_0000, number.to_bits()].map(|bits| self.module.int(words, bits.into()));
        let bits = self.op(words, format!("Select {condition} {nan} {number}"));
        self.op(ty, format!("Bitcast {bits}"))
    }

    /// A vector that a matrix went into.
    fn matrix_product(&mut self) -> Value {
        let [columns, rows, inner] = [(); 3].map(|()| self.random.one_of(&[2, 2, 3, 4]));
        let ty = Type::Matrix { columns, rows };
        let (name, operands) = match self.random.below(5) {
            0 => ("Transpose", vec![Type::Matrix { columns: rows, rows: columns }]),
            1 => ("OuterProduct", vec![F32.with_lanes(rows), F32.with_lanes(columns)]),
            2 => ("MatrixTimesScalar", vec![ty, F32]),
            3 => (
                "MatrixTimesMatrix",
                vec![Type::Matrix { columns: inner, rows }, Type::Matrix { columns, rows: inner }],
            ),
            _ => ("CopyObject", vec![ty]),
        };
        let operands: Vec<Value> = operands.into_iter().map(|ty| self.leaf(ty)).collect();
        let matrix = self.op(ty, format!("{name}{}", spaced(operands)));
        self.times_vector(matrix, columns, rows)
    }

    fn times_vector(&mut self, matrix: Value, columns: usize, rows: usize) -> Value {
        if self.random.chance(50) {
            let vector = self.operand(F32.with_lanes(columns), 0);
            self.op(F32.with_lanes(rows), format!("MatrixTimesVector {matrix} {vector}"))
        } else {
            let vector = self.operand(F32.with_lanes(rows), 0);
            self.op(F32.with_lanes(columns), format!("VectorTimesMatrix {vector} {matrix}"))
        }
    }

    /// Multiplies by `matrix`, if it is one. Its elements must be small.
    pub(super) fn multiply_by(&mut self, matrix: Value) {
        if let Type::Matrix { columns, rows } = matrix.ty {
            let product = self.times_vector(matrix, columns, rows);
            self.keep_as_integer(product);
        }
    }
}
