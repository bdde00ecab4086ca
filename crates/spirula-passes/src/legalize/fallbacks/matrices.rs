//! Functions on matrices of 32-bit floats.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{ConstantKind, Op, Operand, Type};

use super::Helper;
use crate::rewrite::{Operands, Rewriter};

pub(super) fn function(op: Op) -> Option<Helper> {
    let helper: Helper = match op {
        Op::Core(C::Transpose) => {
            ("transposed", &["m"], |rw, ty, it| build(rw, ty, |rw, column, row| element(rw, it[0], row, column)))
        }
        Op::Core(C::OuterProduct) => ("outer", &["c", "r"], |rw, ty, it| {
            build(rw, ty, |rw, column, row| {
                let factors = [rw.extract(it[0], row), rw.extract(it[1], column)];
                rw.emit(C::FMul, Type::F32, &factors)
            })
        }),
        Op::Std(op) if op.get() == G::Determinant => ("determinantOf", &["m"], |rw, _, it| adjugate(rw, it[0]).1),
        Op::Std(op) if op.get() == G::MatrixInverse => ("inverted", &["m"], inverse),
        _ => return None,
    };
    Some(helper)
}

fn element(rw: &mut Rewriter<'_>, matrix: Operand, column: u32, row: u32) -> Operand {
    rw.emit(C::CompositeExtract, Type::F32, &[matrix, Operand::Literal(column), Operand::Literal(row)])
}

fn build(rw: &mut Rewriter<'_>, ty: Type, mut element: impl FnMut(&mut Rewriter<'_>, u32, u32) -> Operand) -> Operand {
    let (vector, mut columns) = (rw.part_type(ty, None).unwrap_or(Type::VOID), Operands::new());
    for column in 0..rw.part_count(ty).unwrap_or(0) {
        let rows: Operands = (0..rw.lanes(vector)).map(|row| element(rw, column, row)).collect();
        columns.push(rw.emit(C::CompositeConstruct, vector, &rows));
    }
    rw.emit(C::CompositeConstruct, ty, &columns)
}

fn inverse(rw: &mut Rewriter<'_>, ty: Type, arguments: &[Operand]) -> Operand {
    let (rows, determinant) = adjugate(rw, arguments[0]);
    let adjugate = build(rw, ty, |rw, column, row| match rows[row as usize % 4] {
        [first, last] if rw.type_of(first) == Type::F32 => [first, last][column as usize % 2],
        [triple, _] if column < 3 => rw.extract(triple, column),
        [_, last] => last,
    });
    let one = rw.splat(Type::F32, 1f32.to_bits().into()).into();
    let scale = rw.emit(C::FDiv, Type::F32, &[one, determinant]);
    rw.emit(C::MatrixTimesScalar, ty, &[adjugate, scale])
}

/// The rows of a square matrix's adjugate, each as a scalar or a triple and what follows that, and the determinant.
fn adjugate(rw: &mut Rewriter<'_>, matrix: Operand) -> ([[Operand; 2]; 4], Operand) {
    let triple = rw.vector_type(Type::F32, 3);
    let cross = |rw: &mut Rewriter<'_>, a, b| rw.emit(G::Cross, triple, &[a, b]);
    let dot = |rw: &mut Rewriter<'_>, a, b| rw.emit(C::Dot, Type::F32, &[a, b]);
    let negated = |rw: &mut Rewriter<'_>, value| rw.emit(C::FNegate, Type::F32, &[value]);
    match rw.part_count(rw.type_of(matrix)) {
        Some(2) => {
            let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(column, row)| element(rw, matrix, column, row));
            let products = [[a, d], [b, c]].map(|it| rw.emit(C::FMul, Type::F32, &it));
            let rows = [[d, negated(rw, b)], [negated(rw, c), a]];
            ([0, 1, 1, 1].map(|it| rows[it]), rw.emit(C::FSub, Type::F32, &products))
        }
        Some(3) => {
            let [a, b, c] = [0, 1, 2].map(|it| rw.extract(matrix, it));
            let rows = [(b, c), (c, a), (a, b)].map(|(left, right)| cross(rw, left, right));
            ([0, 1, 2, 2].map(|it| [rows[it]; 2]), dot(rw, rows[0], a))
        }
        _ => {
            // Each column is a triple over a scalar. The 2×2 minors of the two left and the two right ones serve all.
            let ([a, b, c, d], [x, y, z, w]) =
                ([0, 1, 2, 3].map(|it| top(rw, matrix, it, triple)), [0, 1, 2, 3].map(|it| element(rw, matrix, it, 3)));
            let scaled = |rw: &mut Rewriter<'_>, vector, by| rw.emit(C::VectorTimesScalar, triple, &[vector, by]);
            let (left, right) = (cross(rw, a, b), cross(rw, c, d));
            let [low_left, low_right] = [[(a, y), (b, x)], [(c, w), (d, z)]].map(|terms| {
                let terms = terms.map(|(vector, by)| scaled(rw, vector, by));
                rw.emit(C::FSub, triple, &terms)
            });
            let halves = [dot(rw, left, low_right), dot(rw, right, low_left)];
            let mut row = |code, (first, second), (minors, by), other| {
                let (terms, last) = ([cross(rw, first, second), scaled(rw, minors, by)], dot(rw, other, minors));
                [rw.emit(code, triple, &terms), if code == C::FAdd { negated(rw, last) } else { last }]
            };
            let rows = [
                row(C::FAdd, (b, low_right), (right, y), b),
                row(C::FSub, (low_right, a), (right, x), a),
                row(C::FAdd, (d, low_left), (left, w), d),
                row(C::FSub, (low_left, c), (left, z), c),
            ];
            (rows, rw.emit(C::FAdd, Type::F32, &halves))
        }
    }
}

/// The first three rows of a column.
fn top(rw: &mut Rewriter<'_>, matrix: Operand, column: u32, triple: Type) -> Operand {
    let whole = rw.extract(matrix, column);
    let ty = rw.type_of(whole);
    let (unused, [x, y, z]) = (rw.intern_constant(ty, ConstantKind::Undefined).into(), [0, 1, 2].map(Operand::Literal));
    rw.emit(C::VectorShuffle, triple, &[whole, unused, x, y, z])
}
