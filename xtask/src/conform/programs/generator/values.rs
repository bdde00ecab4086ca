//! Operands: values that exist, constants, and new expressions. Nothing here leaves the block.

use super::types::{BOOL, F32, I32, Scalar, Type, U32, Value, spaced};
use super::{Feature, Generator};

impl Generator {
    pub(super) fn choose_palette(&mut self) {
        self.palette = vec![U32, U32, I32];
        for (feature, bits) in [(Feature::Int8, 8), (Feature::Int16, 16), (Feature::Int64, 64)] {
            if self.uses(feature, 100) {
                self.palette.extend([Type::int(bits, false), Type::int(bits, true)]);
            }
        }
        if self.uses(Feature::Floats, 100) {
            self.palette.push(F32);
        }
        self.palette.push(BOOL);
        if self.uses(Feature::Vectors, 100) {
            let lanes = self.random.between(2, 4);
            let scalars = [self.random.one_of(&[U32, I32]), self.any_type(), self.any_type()];
            self.palette.extend(scalars.map(|scalar| scalar.with_lanes(lanes)));
        }
        if self.uses(Feature::Aggregates, 100) {
            for _ in 0..self.random.between(1, 2) {
                let is_array = self.random.chance(50);
                let (count, first) = (self.random.between(2, 3), self.any_type());
                let members = (0..count).map(|_| if is_array { first } else { self.any_type() }).collect();
                self.palette.push(self.module.plain_aggregate(is_array, members));
            }
        }
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.random.one_of(&self.palette)
    }

    /// One of this program's integer types, with `lanes` lanes.
    pub(super) fn any_int(&mut self, lanes: usize) -> Type {
        let ints: Vec<Type> = self.palette.iter().copied().filter(|ty| ty.is_int()).collect();
        self.random.one_of(&ints).with_lanes(lanes)
    }

    /// Puts `value` in scope, to be used later.
    pub(super) fn keep(&mut self, value: Value) {
        self.body.scope.values.push(value);
        self.unread.insert(value.id);
    }

    /// An expression at most `depth` operations deep, not counting guards and conversions.
    pub(super) fn value(&mut self, ty: Type, depth: usize) -> Value {
        if depth == 0 || self.random.chance(35) {
            return self.leaf(ty);
        }
        let value = self.operation(ty, depth - 1);
        if self.random.chance(20) {
            self.body.scope.values.push(value);
        }
        value
    }

    /// An operation on expressions of `depth`.
    pub(super) fn operation(&mut self, ty: Type, depth: usize) -> Value {
        if let Some(value) = self.generic_operation(ty, depth) {
            return value;
        }
        match ty.scalar() {
            Some(Scalar::Bool) => self.boolean(ty, depth),
            Some(Scalar::Int { .. }) => self.integer(ty, depth),
            Some(Scalar::Float { .. }) => self.small_float(ty),
            None => self.composite(ty, depth),
        }
    }

    /// A value that depends on the input, made with as few instructions as may be.
    pub(super) fn leaf(&mut self, ty: Type) -> Value {
        if self.random.chance(75)
            && let Some(value) = self.unread_value(ty, |_| true)
        {
            return value;
        }
        let made = match self.random.below(10) {
            0..=2 => self.load_of(ty),
            3 => self.call_for(ty),
            4 => self.extract(ty),
            _ => None,
        };
        made.or_else(|| self.value_in_scope(ty)).unwrap_or_else(|| {
            let value = self.derived(ty);
            self.body.scope.values.push(value);
            value
        })
    }

    /// A second operand, which is often a constant.
    pub(super) fn operand(&mut self, ty: Type, depth: usize) -> Value {
        if self.random.chance(25) { self.constant(ty) } else { self.value(ty, depth) }
    }

    /// A value that takes no instruction.
    pub(super) fn existing(&mut self, ty: Type) -> Value {
        let found = if self.random.chance(70) { self.value_in_scope(ty) } else { None };
        found.unwrap_or_else(|| self.constant(ty))
    }

    /// Takes an unread value of type `ty` that is `wanted`.
    pub(super) fn unread_value(&mut self, ty: Type, wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        let unread = self.body.scope.values.iter().filter(|value| self.unread.contains(&value.id));
        let value = *self.random.recent(unread.filter(|value| value.ty == ty && !value.raw && wanted(value)))?;
        self.unread.remove(&value.id);
        self.last_operand = value.id;
        Some(value)
    }

    /// Not the same one twice running, if there is a choice: `x - x` and `x < x` show nothing.
    fn value_in_scope(&mut self, ty: Type) -> Option<Value> {
        let fitting = self.body.scope.values.iter().filter(|value| value.ty == ty && !value.raw).copied();
        let fresh = self.random.recent(fitting.clone().filter(|value| value.id != self.last_operand));
        let value = fresh.or_else(|| self.random.recent(fitting))?;
        self.last_operand = value.id;
        Some(value)
    }

    /// Makes the first value of a type from a `u32`, of which every scope has one.
    fn derived(&mut self, ty: Type) -> Value {
        match ty {
            BOOL => self.comparison(ty, 0),
            F32 => self.small_float(ty),
            Type::Lanes(_, 1) => {
                let word = self.value_in_scope(U32).expect("every function starts with a u32");
                // The factor fills the high half of a wide integer, and sets the value apart from the word.
                let value = self.convert(word, ty);
                let factor = self.module.int(ty, self.random.bits() | 1);
                self.op(ty, format!("IMul {value} {factor}"))
            }
            _ => {
                let mut parts = Vec::new();
                for (index, member) in self.module.members(ty).into_iter().enumerate() {
                    parts.push(if index == 0 { self.leaf(member) } else { self.existing(member) });
                }
                self.op(ty, format!("CompositeConstruct{}", spaced(parts)))
            }
        }
    }

    /// A value that depends on `old`.
    pub(super) fn changed(&mut self, old: Value) -> Value {
        let ty = old.ty;
        if ty.is_int() {
            let name = self.random.one_of(&["IAdd", "IAdd", "ISub", "ISub", "IMul", "BitwiseXor", "BitwiseOr"]);
            let other = if self.random.chance(15) { self.module.int(ty, 1) } else { self.value(ty, 1) };
            let (left, right) = if self.random.chance(70) { (old, other) } else { (other, old) };
            self.op(ty, format!("{name} {left} {right}"))
        } else if ty == BOOL {
            let other = self.leaf(ty);
            self.op(ty, format!("LogicalNotEqual {old} {other}"))
        } else if ty == F32 {
            let (condition, other) = (self.leaf(BOOL), self.operand(ty, 0));
            self.op(ty, format!("Select {condition} {old} {other}"))
        } else {
            self.insert(old)
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> Value {
        match ty {
            BOOL => self.module.splat(ty, self.random.one_of(&["True", "False"])),
            F32 => self.module.splat(ty, &(self.random.between(0, 16).cast_signed() - 8).to_string()),
            Type::Lanes(_, 1) => {
                let (least, any) = (1 << (ty.bits() - 1), self.random.bits());
                let pattern = self.random.one_of(&[1, 2, 3, 7, u64::MAX, u64::MAX - 4, least, least - 1, any, any]);
                self.module.int(ty, pattern)
            }
            _ if self.random.chance(10) => self.module.null(ty),
            _ => {
                let parts: Vec<Value> = self.module.members(ty).into_iter().map(|ty| self.constant(ty)).collect();
                self.module.composite(ty, &parts)
            }
        }
    }
}
