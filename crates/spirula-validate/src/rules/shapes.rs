//! That an operand has the result's number of components, or a cooperative matrix's shape.

use spirula_grammar::Code;

use super::operands::Kind;
use crate::fault::Check;
use crate::module::{Inst, Type};

/// The arguments of a cooperative matrix type.
pub(super) const SCOPE: usize = 1;
pub(super) const ROWS: usize = 2;
pub(super) const COLUMNS: usize = 3;
pub(super) const USE: usize = 4;

/// An argument of a cooperative matrix type, unless it is left to specialization.
pub(super) fn property(matrix: Type<'_>, index: usize) -> Option<u64> {
    let constant = matrix.inst().operand(index);
    constant.int_value().filter(|_| constant.ty().width() == 32)
}

/// Whether it is a vector whose length is an id: a cooperative or a long one.
#[inline]
pub(super) fn has_length_id(ty: Type<'_>) -> bool {
    ty.code() == Code::TypeVectorIdEXT
}

/// Whether two numbers are known, and differ.
pub(super) fn differ(a: Option<u64>, b: Option<u64>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

/// How the shape of a cooperative matrix may change on its way to the result.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub is_transposed: bool,
    pub of_use: bool,
}

impl Inst<'_> {
    /// Requires an operand to have as many components as the result.
    #[inline]
    pub(super) fn operand_count_matches(self, index: usize, rule: &'static str) -> Check {
        match self.operand_type(index).count() == self.ty().count() {
            true => Ok(()),
            false => Err(self.wrong_operand(index, format_args!("have as many components as {}", self.ty()), rule)),
        }
    }

    /// Requires an operand's components to have as many bits as those of a type.
    #[inline]
    pub(super) fn operand_width_matches(self, index: usize, ty: Type<'_>, rule: &'static str) -> Check {
        match self.operand_type(index).width() == ty.width() {
            true => Ok(()),
            false => Err(self.wrong_operand(index, format_args!("have the bit width of {ty}"), rule)),
        }
    }

    pub(super) fn operand_components_are(self, index: usize, kind: Kind, rule: &'static str) -> Check {
        match kind.admits(self.operand_type(index).scalar()) {
            true => Ok(()),
            false => Err(self.wrong_operand(index, format_args!("have {kind} in each component"), rule)),
        }
    }

    /// Requires an operand and the result to be `OpTypeVectorIdEXT`s that specialization can give one length.
    pub(super) fn operand_length_matches(self, index: usize, rule: &'static str) -> Check {
        let (ty, result) = (self.operand_type(index), self.ty());
        if !has_length_id(ty) || !has_length_id(result) {
            return Err(self.wrong_operand(index, format_args!("be the same sort of vector as {result}"), rule));
        }
        if ty.count().min(result.count()) == 0 { Ok(()) } else { self.operand_count_matches(index, rule) }
    }

    /// Requires an operand to be a cooperative matrix of the result's shape.
    pub(super) fn operand_shape_matches(self, index: usize, change: Change, rule: &'static str) -> Check {
        let (ty, result) = (self.operand_type(index), self.ty());
        let wrong = |what| Err(self.wrong_operand(index, format_args!("match {result} in {what}"), rule));
        if !ty.is_cooperative_matrix() || ty.code() != result.code() {
            return wrong("being a cooperative matrix");
        }
        let (rows, columns) = if change.is_transposed { (COLUMNS, ROWS) } else { (ROWS, COLUMNS) };
        let pairs = [("scope", SCOPE, SCOPE), ("rows", ROWS, rows), ("columns", COLUMNS, columns), ("use", USE, USE)];
        let mut pairs = pairs.into_iter().take(if change.of_use { 3 } else { 4 });
        pairs.find(|&(_, to, from)| differ(property(result, to), property(ty, from))).map_or(Ok(()), |it| wrong(it.0))
    }
}
