//! Instructions whose result and operands each have a type of their own, as a list of what each must be.

use std::fmt;

use spirula_grammar::{Code, StorageClass};

use super::operands::Kind;
use crate::fault::{Check, any_of};
use crate::module::{Inst, Type};

/// What a result or an operand must be. It shows as words, with its article.
#[derive(Clone, Copy)]
pub(super) enum Want {
    Any,
    Of(Kind),
    /// A constant or a specialization constant.
    Constant(Kind),
    /// A value whose type is declared by this opcode.
    Opaque(Code),
    PointerTo(Code),
    /// An `OpVariable` in one of these storage classes.
    Variable(&'static [StorageClass]),
    ArrayOf(u8, Kind),
    MatrixOf(u8, Kind),
    /// A boolean, a number or a vector of either.
    ScalarOrVector,
    SameAsResult,
}

impl Want {
    #[inline]
    fn admits(self, inst: Inst<'_>, value: u32, ty: Type<'_>) -> bool {
        match self {
            Self::Any => true,
            Self::Of(kind) => kind.admits(ty),
            Self::Constant(kind) => kind.admits(ty) && inst.module.def(value).is_constant(),
            Self::Opaque(code) => ty.code() == code,
            Self::PointerTo(code) => ty.pointee().code() == code,
            Self::Variable(classes) => {
                let variable = inst.module.def(value);
                variable.code() == Code::Variable && classes.contains(&StorageClass(variable.arg(0)))
            }
            Self::ArrayOf(length, kind) => ty.array_length() == Some(length.into()) && kind.admits(ty.element()),
            Self::MatrixOf(columns, kind) => {
                ty.is_matrix() && ty.count() == columns.into() && kind.admits(ty.element())
            }
            Self::ScalarOrVector => ty.is_bool_or_vector() || ty.is_int_or_vector() || ty.is_float_or_vector(),
            Self::SameAsResult => ty == inst.ty(),
        }
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Any => f.write_str("anything"),
            Self::Of(kind) => kind.fmt(f),
            Self::Constant(kind) => write!(f, "a constant that is {kind}"),
            Self::Opaque(code) => write!(f, "an {code}"),
            Self::PointerTo(code) => write!(f, "a pointer to an {code}"),
            Self::Variable(classes) => write!(f, "a variable in {}", any_of(classes)),
            Self::ArrayOf(length, kind) => write!(f, "an array of {length} elements, each {kind}"),
            Self::MatrixOf(columns, kind) => write!(f, "a matrix of {columns} columns, each {kind}"),
            Self::ScalarOrVector => f.write_str("a scalar or a vector"),
            Self::SameAsResult => f.write_str("of the result type"),
        }
    }
}

impl Inst<'_> {
    #[inline]
    pub(super) fn gives(self, want: Want, rule: &'static str) -> Check {
        let ty = self.ty();
        ensure!(want.admits(self, 0, ty), self, rule, "the result type of {} must be {want}, but is {ty}", self.name());
        Ok(())
    }

    /// Checks the operands from `first` on. Optional ones that are absent pass.
    #[inline]
    pub(super) fn takes(self, first: usize, wants: &[Want], rule: &'static str) -> Check {
        for (index, (&id, want)) in self.args_from(first).iter().zip(wants).enumerate() {
            if !want.admits(self, id, self.module.type_of(id)) {
                return Err(self.wrong_operand(first + index, format_args!("be {want}"), rule));
            }
        }
        Ok(())
    }
}
