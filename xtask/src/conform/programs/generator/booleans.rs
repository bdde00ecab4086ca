//! Comparisons and logic.

use super::types::{BOOL, Type, U32, Value};
use super::{Feature, Generator};

pub(super) const ORDERINGS: [&str; 4] = ["LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"];

impl Generator {
    /// A condition that is true about half the time.
    pub(super) fn condition(&mut self) -> Value {
        let unread = self.unread_value(BOOL, |_| true);
        unread.unwrap_or_else(|| self.boolean(BOOL, 0))
    }

    /// A condition that is `usually` three times in four.
    pub(super) fn biased_condition(&mut self, usually: bool) -> Value {
        // Tests of the same bits of one value would rule each other out.
        let shift = self.random.one_of(&[0, 0, 1, 2, 4, 6]);
        let bits = self.masked(U32, 3 << shift);
        let rare = self.module.index(self.random.below(4) << shift);
        self.op(BOOL, format!("{} {bits} {rare}", if usually { "INotEqual" } else { "IEqual" }))
    }

    pub(super) fn boolean(&mut self, ty: Type, depth: usize) -> Value {
        if self.uses(Feature::Floats, 20) {
            return self.float_comparison(ty);
        }
        match self.random.below(12) {
            0 => {
                let operand = self.value(ty, depth.max(1));
                self.op(ty, format!("LogicalNot {operand}"))
            }
            1..=2 => {
                let name = self.random.one_of(&["And", "And", "Or", "Or", "Equal", "NotEqual"]);
                let (left, right) = (self.value(ty, depth), self.comparison(ty, 0));
                self.op(ty, format!("Logical{name} {left} {right}"))
            }
            3 if ty == BOOL && self.allows(Feature::Vectors) => {
                let (name, lanes) = (self.random.one_of(&["Any", "All"]), self.random.between(2, 3));
                let vector = self.comparison(BOOL.with_lanes(lanes), 0);
                self.op(ty, format!("{name} {vector}"))
            }
            _ => self.comparison(ty, depth),
        }
    }

    pub(super) fn comparison(&mut self, ty: Type, depth: usize) -> Value {
        let left_type = self.any_int(ty.lanes());
        let right_type = self.maybe_flipped(left_type);
        let sign = if self.acts_signed(left_type) { "S" } else { "U" };
        let ordering = format!("{sign}{}", self.random.one_of(&ORDERINGS));
        // Only narrow operands are ever equal, and only wide ones show a wrong sign.
        if self.random.chance(35) {
            let name = self.random.one_of(&["IEqual", "INotEqual", &ordering]);
            let (left, right) =
                (self.masked(left_type, 3), self.module.int(right_type, self.random.between(1, 2) as u64));
            return self.op(ty, format!("{name} {left} {right}"));
        }
        let (left, mut right) = (self.value(left_type, depth), self.value(right_type, depth));
        if left == right {
            right = self.module.int(right_type, self.random.bits());
        }
        self.op(ty, format!("{ordering} {left} {right}"))
    }
}
