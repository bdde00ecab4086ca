//! Functions on 64-bit floats, from arithmetic, comparisons and conversions alone. A result of zero may lose its sign.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Op, Operand, Type};

use super::Helper;
use crate::rewrite::Rewriter;

/// From here on, every double is whole.
const WHOLE: f64 = (1u64 << 52) as f64;
/// Divides the smaller ones into two parts that each fit a 32-bit integer.
const HALFWAY: f64 = (1u64 << 26) as f64;

/// All but the dot product work on one lane.
pub(super) fn function(op: Op) -> Option<Helper> {
    const X: &[&str] = &["x"];
    const XY: &[&str] = &["x", "y"];
    let helper: Helper = match op {
        Op::Core(C::FMod) => ("modDouble", XY, |rw, ty, it| Math { rw, ty }.rest(it[0], it[1], Math::floor)),
        Op::Core(C::FRem) => ("remainderDouble", XY, |rw, ty, it| Math { rw, ty }.rest(it[0], it[1], Math::trunc)),
        Op::Core(C::Dot) => ("dotDouble", XY, |rw, ty, it| Math { rw, ty }.dot(it[0], it[1])),
        Op::Std(op) => match op.get() {
            G::Trunc => ("truncDouble", X, |rw, ty, it| Math { rw, ty }.trunc(it[0])),
            G::Floor => ("floorDouble", X, |rw, ty, it| Math { rw, ty }.floor(it[0])),
            G::Ceil => ("ceilDouble", X, |rw, ty, it| Math { rw, ty }.ceil(it[0])),
            G::Round | G::RoundEven => ("roundDouble", X, |rw, ty, it| Math { rw, ty }.round(it[0])),
            G::Fract => ("fractDouble", X, |rw, ty, it| {
                let whole = Math { rw, ty }.floor(it[0]);
                rw.emit(C::FSub, ty, &[it[0], whole])
            }),
            G::Step => ("stepDouble", &["edge", "x"], |rw, ty, it| {
                let mut math = Math { rw, ty };
                let numbers = [math.number(0.0), math.number(1.0)];
                math.choose(C::FOrdLessThan, [it[1], it[0]], numbers)
            }),
            _ => return None,
        },
        _ => return None,
    };
    Some(helper)
}

struct Math<'a, 'm> {
    rw: &'a mut Rewriter<'m>,
    ty: Type,
}

impl Math<'_, '_> {
    fn number(&mut self, number: f64) -> Operand {
        self.rw.splat(self.ty, number.to_bits()).into()
    }

    fn apply(&mut self, op: impl Into<Op>, operands: &[Operand]) -> Operand {
        self.rw.emit(op, self.ty, operands)
    }

    fn with(&mut self, code: C, x: Operand, number: f64) -> Operand {
        let number = self.number(number);
        self.apply(code, &[x, number])
    }

    fn choose(&mut self, comparison: C, compared: [Operand; 2], [then, otherwise]: [Operand; 2]) -> Operand {
        let holds = self.rw.emit(comparison, Type::BOOL, &compared);
        self.apply(C::Select, &[holds, then, otherwise])
    }

    fn through_integer(&mut self, x: Operand) -> Operand {
        let integer = self.rw.emit(C::ConvertFToS, Type::I32, &[x]);
        self.apply(C::ConvertSToF, &[integer])
    }

    /// Every step is exact, so no compiler's reordering can change the result.
    fn trunc(&mut self, x: Operand) -> Operand {
        let (range, zero) = ([self.apply(G::FAbs, &[x]), self.number(WHOLE)], self.number(0.0));
        let small = self.choose(C::FOrdLessThan, range, [x, zero]);
        let scaled = self.with(C::FMul, small, 1.0 / HALFWAY);
        let steps = self.through_integer(scaled);
        let high = self.with(C::FMul, steps, HALFWAY);
        let rest = self.apply(C::FSub, &[small, high]);
        let low = self.through_integer(rest);
        let whole = self.apply(C::FAdd, &[high, low]);
        self.choose(C::FOrdLessThan, range, [whole, x])
    }

    /// The truncated number, moved by `step` if `x` compares so with it.
    fn away(&mut self, x: Operand, comparison: C, step: f64) -> Operand {
        let whole = self.trunc(x);
        let next = self.with(C::FAdd, whole, step);
        self.choose(comparison, [x, whole], [next, whole])
    }

    fn floor(&mut self, x: Operand) -> Operand {
        self.away(x, C::FOrdLessThan, -1.0)
    }

    fn ceil(&mut self, x: Operand) -> Operand {
        self.away(x, C::FOrdGreaterThan, 1.0)
    }

    /// Takes the even number at or below the magnitude, and adds 0, 1 or 2 by what is left.
    fn round(&mut self, x: Operand) -> Operand {
        let magnitude = self.apply(G::FAbs, &[x]);
        let halved = self.with(C::FMul, magnitude, 0.5);
        let pairs = self.trunc(halved);
        let even = self.with(C::FMul, pairs, 2.0);
        let rest = self.apply(C::FSub, &[magnitude, even]);
        let [odd, next] = [1.0, 2.0].map(|step| self.with(C::FAdd, even, step));
        let [zero, low, high] = [0.0, 0.5, 1.5].map(|number| self.number(number));
        let lower = self.choose(C::FOrdGreaterThan, [rest, low], [odd, even]);
        let nearest = self.choose(C::FOrdGreaterThanEqual, [rest, high], [next, lower]);
        let negated = self.apply(C::FNegate, &[nearest]);
        self.choose(C::FOrdLessThan, [x, zero], [negated, nearest])
    }

    /// `x - y * whole(x / y)`
    fn rest(&mut self, x: Operand, y: Operand, whole: fn(&mut Self, Operand) -> Operand) -> Operand {
        let quotient = self.apply(C::FDiv, &[x, y]);
        let count = whole(self, quotient);
        let product = self.apply(C::FMul, &[y, count]);
        self.apply(C::FSub, &[x, product])
    }

    fn dot(&mut self, x: Operand, y: Operand) -> Operand {
        let vector = self.rw.type_of(x);
        let products = self.rw.emit(C::FMul, vector, &[x, y]);
        let first = self.rw.extract(products, 0);
        (1..self.rw.lanes(vector)).fold(first, |sum, lane| {
            let term = self.rw.extract(products, lane);
            self.apply(C::FAdd, &[sum, term])
        })
    }
}
