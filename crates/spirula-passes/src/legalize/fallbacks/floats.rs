//! Functions on one 32-bit float, or a vector of them.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Op, Operand, Type};

use super::Helper;
use crate::rewrite::Rewriter;

pub(super) fn function(op: Op) -> Option<Helper> {
    const X: &[&str] = &["x"];
    let helper: Helper = match op {
        Op::Core(C::IsNan) => ("isNotNumber", X, |rw, ty, it| rw.emit(C::FUnordNotEqual, ty, &[it[0], it[0]])),
        Op::Core(C::IsInf) => ("isInfinite", X, |rw, ty, it| {
            let mut math = Math::new(rw, it);
            let operands = [math.of(G::FAbs, it[0]), math.number(f32::MAX)];
            rw.emit(C::FOrdGreaterThan, ty, &operands)
        }),
        Op::Std(op) => match op.get() {
            G::Trunc => ("truncate", X, |rw, _, it| Math::new(rw, it).odd(it[0], |math, x| math.of(G::Floor, x))),
            G::Round | G::RoundEven => ("roundToEven", X, |rw, _, it| Math::new(rw, it).round(it[0])),
            G::Sinh => ("hyperbolicSin", X, |rw, _, it| Math::new(rw, it).half_of_powers(C::FSub, it[0])),
            G::Cosh => ("hyperbolicCos", X, |rw, _, it| Math::new(rw, it).half_of_powers(C::FAdd, it[0])),
            G::Tanh => ("hyperbolicTan", X, |rw, _, it| Math::new(rw, it).odd(it[0], Math::tanh)),
            G::Asinh => ("areaSin", X, |rw, _, it| Math::new(rw, it).odd(it[0], |math, x| math.area(C::FAdd, x))),
            G::Acosh => ("areaCos", X, |rw, _, it| Math::new(rw, it).area(C::FSub, it[0])),
            G::Atanh => ("areaTan", X, |rw, _, it| Math::new(rw, it).atanh(it[0])),
            _ => return None,
        },
        _ => return None,
    };
    Some(helper)
}

/// Computes in the type of a helper's argument.
struct Math<'a, 'm> {
    rw: &'a mut Rewriter<'m>,
    ty: Type,
}

impl<'a, 'm> Math<'a, 'm> {
    fn new(rw: &'a mut Rewriter<'m>, arguments: &[Operand]) -> Self {
        Self { ty: rw.type_of(arguments[0]), rw }
    }

    fn number(&mut self, number: f32) -> Operand {
        self.rw.splat(self.ty, number.to_bits().into()).into()
    }

    fn of(&mut self, op: impl Into<Op>, x: Operand) -> Operand {
        self.rw.emit(op, self.ty, &[x])
    }

    fn apply(&mut self, op: impl Into<Op>, a: Operand, b: Operand) -> Operand {
        self.rw.emit(op, self.ty, &[a, b])
    }

    fn with(&mut self, op: impl Into<Op>, a: Operand, number: f32) -> Operand {
        let b = self.number(number);
        self.apply(op, a, b)
    }

    /// The odd function that is `positive` for positive numbers.
    fn odd(&mut self, x: Operand, positive: fn(&mut Self, Operand) -> Operand) -> Operand {
        let (sign, magnitude) = (self.of(G::FSign, x), self.of(G::FAbs, x));
        let value = positive(self, magnitude);
        self.apply(C::FMul, sign, value)
    }

    fn round(&mut self, x: Operand) -> Operand {
        let (below, half) = (self.of(G::Floor, x), self.number(0.5));
        let fraction = self.apply(C::FSub, x, below);
        let (reaches, stays) = (self.apply(G::Step, half, fraction), self.apply(G::Step, fraction, half));
        let nearest = self.apply(C::FAdd, below, reaches);
        let (is_tie, is_odd) = (self.apply(C::FMul, reaches, stays), self.with(C::FMod, nearest, 2.0));
        let excess = self.apply(C::FMul, is_tie, is_odd);
        self.apply(C::FSub, nearest, excess)
    }

    fn half_of_powers(&mut self, code: C, x: Operand) -> Operand {
        let [rising, falling] = [x, self.of(C::FNegate, x)].map(|exponent| self.of(G::Exp, exponent));
        let both = self.apply(code, rising, falling);
        self.with(C::FMul, both, 0.5)
    }

    /// `(1 a x) / (1 b x)`
    fn ratio(&mut self, codes: [C; 2], x: Operand) -> Operand {
        let one = self.number(1.0);
        let [above, below] = codes.map(|code| self.apply(code, one, x));
        self.apply(C::FDiv, above, below)
    }

    /// With a falling power, which cannot overflow.
    fn tanh(&mut self, x: Operand) -> Operand {
        let exponent = self.with(C::FMul, x, -2.0);
        let power = self.of(G::Exp, exponent);
        self.ratio([C::FSub, C::FAdd], power)
    }

    fn atanh(&mut self, x: Operand) -> Operand {
        let ratio = self.ratio([C::FAdd, C::FSub], x);
        let logarithm = self.of(G::Log, ratio);
        self.with(C::FMul, logarithm, 0.5)
    }

    /// `log(x + sqrt(x * x ± 1))`
    fn area(&mut self, code: C, x: Operand) -> Operand {
        let square = self.apply(C::FMul, x, x);
        let moved = self.with(code, square, 1.0);
        let root = self.of(G::Sqrt, moved);
        let sum = self.apply(C::FAdd, x, root);
        self.of(G::Log, sum)
    }
}
