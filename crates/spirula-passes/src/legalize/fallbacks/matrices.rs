//! Functions on matrices of 32-bit floats.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Op, Operand, Type};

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
        Op::Std(op) if op.get() == G::Determinant => ("determinantOf", &["m"], |rw, _, it| {
            let mut minors = Minors::new(rw, it[0]);
            minors.of(rw, minors.all, minors.all)
        }),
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
    let mut minors = Minors::new(rw, arguments[0]);
    let all = minors.all;
    let adjugate = build(rw, ty, |rw, column, row| {
        let minor = minors.of(rw, all & !(1 << (row % 4)), all & !(1 << (column % 4)));
        if (column + row) % 2 == 0 { minor } else { rw.emit(C::FNegate, Type::F32, &[minor]) }
    });
    let (one, determinant) = (rw.splat(Type::F32, 1f32.to_bits().into()).into(), minors.of(rw, all, all));
    let scale = rw.emit(C::FDiv, Type::F32, &[one, determinant]);
    rw.emit(C::MatrixTimesScalar, ty, &[adjugate, scale])
}

/// The determinants of the parts of a square matrix, by a bit for each of their columns and rows.
struct Minors {
    matrix: Operand,
    all: u32,
    known: FxHashMap<(u32, u32), Operand>,
}

impl Minors {
    fn new(rw: &Rewriter<'_>, matrix: Operand) -> Self {
        let size = rw.part_count(rw.type_of(matrix)).unwrap_or(0).min(4);
        Self { matrix, all: (1 << size) - 1, known: FxHashMap::default() }
    }

    /// Expands along the first column.
    fn of(&mut self, rw: &mut Rewriter<'_>, columns: u32, rows: u32) -> Operand {
        if let Some(&known) = self.known.get(&(columns, rows)) {
            return known;
        }
        let (column, mut sum) = (columns.trailing_zeros(), None);
        for (position, row) in (0..4).filter(|row| rows >> row & 1 != 0).enumerate() {
            let mut term = element(rw, self.matrix, column, row);
            if rows != 1 << row {
                let rest = self.of(rw, columns & (columns - 1), rows & !(1 << row));
                term = rw.emit(C::FMul, Type::F32, &[term, rest]);
            }
            let code = if position % 2 == 0 { C::FAdd } else { C::FSub };
            sum = Some(sum.map_or(term, |sum| rw.emit(code, Type::F32, &[sum, term])));
        }
        let sum = sum.unwrap_or_else(|| rw.zero(Type::F32).into());
        *self.known.entry((columns, rows)).or_insert(sum)
    }
}
