//! Linear algebra. A matrix is its columns, one after another.

use super::Vals;
use crate::code::{Dx, Ty, Val};

/// The sum of the products of some pairs.
fn accumulate<'b>(mut pairs: impl DoubleEndedIterator<Item = (Val<'b>, Val<'b>)>) -> Val<'b> {
    let last = pairs.next_back().map(|(a, b)| a * b).expect("a vector has components");
    pairs.rfold(last, |sum, (a, b)| a.builder().call(Dx::Mad, a.ty, a.ty, &[a, b, sum]))
}

pub(super) fn dot<'b>(a: &[Val<'b>], b: &[Val<'b>]) -> Val<'b> {
    let ty = a[0].ty;
    match [Dx::Dot2, Dx::Dot3, Dx::Dot4].get(a.len().wrapping_sub(2)) {
        Some(&dx) if ty != Ty::F64 => {
            a[0].builder().call(dx, ty, ty, &a.iter().chain(b).copied().collect::<smallvec::SmallVec<[_; 8]>>())
        }
        _ => accumulate(a.iter().copied().zip(b.iter().copied())),
    }
}

/// A matrix with this many rows, times each column of `right`.
pub(super) fn product<'b>(left: &[Val<'b>], rows: usize, right: &[Val<'b>]) -> Vals<'b> {
    let entry = |column: &[Val<'b>], row: usize| {
        accumulate(column.iter().enumerate().map(|(at, &it)| (left[at * rows + row], it)))
    };
    right.chunks(left.len() / rows).flat_map(|column| (0..rows).map(move |row| entry(column, row))).collect()
}

pub(super) fn outer_product<'b>(column: &[Val<'b>], row: &[Val<'b>]) -> Vals<'b> {
    row.iter().flat_map(|&factor| column.iter().map(move |&it| it * factor)).collect()
}

pub(super) fn transpose<'b>(matrix: &[Val<'b>], rows: usize) -> Vals<'b> {
    (0..rows).flat_map(|row| matrix.iter().skip(row).step_by(rows).copied()).collect()
}

/// The determinant of the columns and rows whose bits are set. Equal minors are only computed once, as any equal
/// operations are.
fn minor<'b>(matrix: &[Val<'b>], columns: u32, rows: u32) -> Val<'b> {
    let (size, column) = (matrix.len().isqrt(), columns.trailing_zeros() as usize);
    let term = |row: usize| {
        let (entry, others) = (matrix[column * size + row], columns & (columns - 1));
        if others == 0 { entry } else { entry * minor(matrix, others, rows & !(1 << row)) }
    };
    let mut terms = (0..size).filter(|row| rows >> row & 1 == 1).map(term);
    let first = terms.next().expect("a minor has a row");
    terms.enumerate().fold(first, |sum, (index, term)| if index % 2 == 0 { sum - term } else { sum + term })
}

/// Of a square matrix of two to four columns; `None` for any other.
pub(super) fn determinant<'b>(matrix: &[Val<'b>]) -> Option<Val<'b>> {
    let all = [4, 9, 16].contains(&matrix.len()).then(|| (1 << matrix.len().isqrt()) - 1)?;
    Some(minor(matrix, all, all))
}

pub(super) fn inverse<'b>(matrix: &[Val<'b>]) -> Option<Vals<'b>> {
    let (whole, size) = (determinant(matrix)?, matrix.len().isqrt());
    let (scale, all) = (whole.like(1.0) / whole, (1 << size) - 1);
    let entry = |index: usize| {
        let (column, row) = (index / size, index % size);
        let cofactor = minor(matrix, all & !(1 << row), all & !(1 << column));
        (if (column + row) % 2 == 0 { cofactor } else { -cofactor }) * scale
    };
    Some((0..matrix.len()).map(entry).collect())
}
