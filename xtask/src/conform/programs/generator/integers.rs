//! Integer operations, each guarded so that it is defined for all operands.

use super::types::{I32, Type, U32, Value};
use super::{Feature, Generator};

impl Generator {
    pub(super) fn integer(&mut self, ty: Type, depth: usize) -> Value {
        let is_word = ty.bits() == 32;
        if self.uses(Feature::Division, 20) {
            return self.division(ty, depth);
        } else if is_word && self.uses(Feature::BitFields, 25) {
            return self.bit_field(ty, depth);
        } else if is_word && self.uses(Feature::ExtendedArithmetic, 20) {
            return self.extended(ty, depth);
        }
        match self.random.below(16) {
            0..=2 => self.shift(ty, depth),
            3..=4 => self.extremum(ty, depth),
            5..=7 => self.conversion(ty, depth),
            8..=9 => {
                let (name, operand) = (self.random.one_of(&["Not", "SNegate"]), self.either_sign(ty, depth));
                self.op(ty, format!("{name} {operand}"))
            }
            _ => {
                let names = ["IAdd", "IAdd", "ISub", "ISub", "IMul", "BitwiseXor", "BitwiseOr", "BitwiseAnd"];
                let (name, right_type) = (self.random.one_of(&names), self.maybe_flipped(ty));
                let (left, right) = (self.either_sign(ty, depth), self.operand(right_type, depth));
                self.op(ty, format!("{name} {left} {right}"))
            }
        }
    }

    /// `ty`, or at times its twin of the other signedness.
    pub(super) fn maybe_flipped(&mut self, ty: Type) -> Type {
        ty.with_sign(self.acts_signed(ty))
    }

    /// Whether an operation on `ty` is to be a signed one.
    pub(super) fn acts_signed(&mut self, ty: Type) -> bool {
        ty.is_signed() != self.uses(Feature::MixedSigns, 40)
    }

    fn either_sign(&mut self, ty: Type, depth: usize) -> Value {
        let ty = self.maybe_flipped(ty);
        self.value(ty, depth)
    }

    /// A value with no bits outside `mask`.
    pub(super) fn masked(&mut self, ty: Type, mask: u64) -> Value {
        let value = self.leaf(ty);
        self.with_constant("BitwiseAnd", value, mask)
    }

    pub(super) fn with_constant(&mut self, name: &str, value: Value, pattern: u64) -> Value {
        let constant = self.module.int(value.ty, pattern);
        self.op(value.ty, format!("{name} {value} {constant}"))
    }

    /// An index below `length`, known only at run time.
    pub(super) fn dynamic_index(&mut self, length: usize) -> Value {
        if length.is_power_of_two() {
            let ty = self.random.one_of(&[U32, U32, I32]);
            return self.masked(ty, length as u64 - 1);
        }
        let value = self.leaf(U32);
        self.with_constant("UMod", value, length as u64)
    }

    fn division(&mut self, ty: Type, depth: usize) -> Value {
        if self.acts_signed(ty) {
            let (dividend, divisor_type) = (self.either_sign(ty, depth), self.maybe_flipped(ty));
            // -11, -3, 5 or 13: never 0, nor the -1 that can overflow.
            let divisor = if self.random.chance(30) {
                self.module.int(divisor_type, self.random.one_of(&[-11_i64, -4, 5, 8]).cast_unsigned())
            } else {
                let bits = self.masked(divisor_type, 24);
                self.with_constant("ISub", bits, 11)
            };
            let name = self.random.one_of(&["SDiv", "SRem", "SMod"]);
            return self.op(ty, format!("{name} {dividend} {divisor}"));
        }
        let unsigned = ty.with_sign(false);
        let dividend = self.value(unsigned, depth);
        let bits = if self.random.chance(70) { self.masked(unsigned, 30) } else { self.leaf(unsigned) };
        let divisor = self.with_constant("BitwiseOr", bits, 1);
        let name = self.random.one_of(&["UDiv", "UMod"]);
        let result = self.op(unsigned, format!("{name} {dividend} {divisor}"));
        self.convert(result, ty)
    }

    fn shift(&mut self, ty: Type, depth: usize) -> Value {
        let right = if self.acts_signed(ty) { "ShiftRightArithmetic" } else { "ShiftRightLogical" };
        let name = self.random.one_of(&[right, right, "ShiftLeftLogical"]);
        let (base, amount_type) = (self.either_sign(ty, depth), self.any_int(ty.lanes()));
        let amount = if self.random.chance(50) {
            self.module.int(amount_type, self.random.between(1, ty.bits() / 2) as u64)
        } else {
            let mask = self.random.one_of(&[7, ty.bits() as u64 - 1]);
            self.masked(amount_type, mask)
        };
        self.op(ty, format!("{name} {base} {amount}"))
    }

    fn extremum(&mut self, ty: Type, depth: usize) -> Value {
        let signed = self.acts_signed(ty);
        let (sign, value) = (if signed { 'S' } else { 'U' }, self.either_sign(ty, depth));
        let text = match self.random.below(6) {
            0 if signed => format!("SSign {value}"),
            // The least integer has no absolute value, and is even.
            1 if signed => format!("SAbs {}", self.with_constant("BitwiseOr", value, 1)),
            2 => {
                let quarter = 1 << (ty.bits() - 2);
                let (low, high) = if signed { (3 * quarter, quarter) } else { (quarter, 3 * quarter) };
                format!("{sign}Clamp {value} {} {}", self.module.int(ty, low), self.module.int(ty, high))
            }
            _ => format!("{sign}{} {value} {}", self.random.one_of(&["Min", "Max"]), self.either_sign(ty, depth)),
        };
        self.glsl(ty, text)
    }

    fn conversion(&mut self, ty: Type, depth: usize) -> Value {
        let source = self.any_int(ty.lanes());
        let total = ty.bits() * ty.lanes();
        if source.bits() != ty.bits()
            && total.is_multiple_of(source.bits())
            && total / source.bits() <= 4
            && self.uses(Feature::Vectors, 50)
        {
            let value = self.value(source.with_lanes(total / source.bits()), depth);
            return self.op(ty, format!("Bitcast {value}"));
        }
        let value = self.value(if source == ty { ty.with_sign(!ty.is_signed()) } else { source }, depth);
        self.convert(value, ty)
    }

    /// Converts between integer types with the same number of lanes.
    pub(super) fn convert(&mut self, value: Value, ty: Type) -> Value {
        if value.ty == ty {
            value
        } else if value.ty.bits() == ty.bits() {
            self.op(ty, format!("Bitcast {value}"))
        } else if self.acts_signed(value.ty) {
            self.op(ty, format!("SConvert {value}"))
        } else {
            let unsigned = self.op(ty.with_sign(false), format!("UConvert {value}"));
            self.convert(unsigned, ty)
        }
    }

    fn bit_field(&mut self, ty: Type, depth: usize) -> Value {
        let sign = if self.acts_signed(ty) { 'S' } else { 'U' };
        let kind = self.random.below(8);
        let base = if kind < 3 { self.either_sign(ty, depth) } else { self.value(ty, depth) };
        match kind {
            0 => self.op(ty, format!("BitCount {base}")),
            1 => self.glsl(ty, format!("FindILsb {base}")),
            2 => self.glsl(ty, format!("Find{sign}Msb {base}")),
            3 => self.op(ty, format!("BitReverse {base}")),
            4..=5 => {
                let (insert, offset, count) = (self.operand(ty, 0), self.half_word_count(), self.half_word_count());
                self.op(ty, format!("BitFieldInsert {base} {insert} {offset} {count}"))
            }
            _ => {
                let (offset, count) = (self.half_word_count(), self.half_word_count());
                self.op(ty, format!("BitField{sign}Extract {base} {offset} {count}"))
            }
        }
    }

    /// At most 16, so that an offset and a count together stay within a word.
    fn half_word_count(&mut self) -> Value {
        let ty = self.random.one_of(&[U32, I32]);
        if self.random.chance(50) { self.masked(ty, 15) } else { self.module.int(ty, self.random.below(17) as u64) }
    }

    fn extended(&mut self, ty: Type, depth: usize) -> Value {
        let name = self.random.one_of(&["IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"]);
        let signed = name == "SMulExtended" && self.acts_signed(I32);
        let half = ty.with_sign(signed);
        let pair = self.module.plain_aggregate(false, vec![half; 2]);
        let (left, right) = (self.value(half, depth), self.operand(half, 0));
        let both = self.op(pair, format!("{name} {left} {right}"));
        let [low, high] = [0, 1].map(|index| self.op(half, format!("CompositeExtract {both} {index}")));
        self.op(ty, format!("ISub {low} {high}"))
    }
}
