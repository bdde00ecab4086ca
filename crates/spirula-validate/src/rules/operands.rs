//! The kinds of type that an operand or a result can be required to have, so that regular rules are tables.

use std::fmt;

use crate::fault::{Check, Rule};
use crate::module::{Inst, Type};

/// What a value is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Component {
    Bool,
    /// Of either signedness.
    Int,
    Unsigned,
    Float,
    /// An integer or a float.
    Number,
}

/// How many components it has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Scalar,
    Vector,
    ScalarOrVector,
    VectorOf(u8),
}

/// A set of scalar and vector types, such as `FLOAT.bits(32).vector_of(3)`. It shows as words, with its article.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    component: Component,
    form: Form,
    /// The allowed widths, which are powers of two, or'ed together; 0 allows any.
    widths: u32,
}

pub(super) const BOOL: Kind = Kind::scalar(Component::Bool);
pub(super) const INT: Kind = Kind::scalar(Component::Int);
pub(super) const UINT: Kind = Kind::scalar(Component::Unsigned);
pub(super) const FLOAT: Kind = Kind::scalar(Component::Float);
pub(super) const NUMBER: Kind = Kind::scalar(Component::Number);
pub(super) const INT32: Kind = INT.bits(32);
pub(super) const UINT32: Kind = UINT.bits(32);
pub(super) const FLOAT32: Kind = FLOAT.bits(32);

impl Kind {
    const fn scalar(component: Component) -> Self {
        Self { component, form: Form::Scalar, widths: 0 }
    }

    /// Only these widths, as in `bits(32 | 64)`.
    pub(super) const fn bits(self, widths: u32) -> Self {
        Self { widths, ..self }
    }

    pub(super) const fn vector(self) -> Self {
        Self { form: Form::Vector, ..self }
    }

    pub(super) const fn or_vector(self) -> Self {
        Self { form: Form::ScalarOrVector, ..self }
    }

    pub(super) const fn vector_of(self, count: u8) -> Self {
        Self { form: Form::VectorOf(count), ..self }
    }

    #[inline]
    pub(super) fn admits(self, ty: Type<'_>) -> bool {
        let has_form = match self.form {
            Form::Scalar => ty.is_scalar(),
            Form::Vector => ty.is_vector(),
            Form::ScalarOrVector => ty.is_scalar() || ty.is_vector(),
            Form::VectorOf(count) => ty.is_vector() && ty.count() == u32::from(count),
        };
        let has_component = match self.component {
            Component::Bool => ty.is_bool_or_vector(),
            Component::Int => ty.has_int_components(),
            Component::Unsigned => ty.has_int_components() && !ty.is_signed(),
            Component::Float => ty.has_float_components(),
            Component::Number => ty.has_int_components() || ty.has_float_components(),
        };
        has_form
            && has_component
            && (self.widths == 0 || (ty.width().is_power_of_two() && ty.width() & self.widths != 0))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = (0..32).map(|bit| 1u32 << bit).filter(|width| self.widths & width != 0);
        let widths = crate::fault::any_of(widths.map(|width| format!("{width}-")));
        let name = match self.component {
            Component::Bool => "boolean",
            Component::Int => "integer",
            Component::Unsigned => "unsigned integer",
            Component::Float => "float",
            Component::Number => "number",
        };
        let name = if widths.is_empty() { name.to_owned() } else { format!("{widths}bit {name}") };
        let article = if name.starts_with(['i', 'u', '8']) { "an" } else { "a" };
        match self.form {
            Form::Scalar => write!(f, "{article} {name}"),
            Form::Vector => write!(f, "a vector of {name}s"),
            Form::ScalarOrVector => write!(f, "{article} {name} or a vector of them"),
            Form::VectorOf(count) => write!(f, "a vector of {count} {name}s"),
        }
    }
}

impl<'a> Inst<'a> {
    /// Requires the result type to be of a kind, and returns it.
    #[inline]
    pub(super) fn result_is(self, kind: Kind, rule: impl Into<Rule>) -> Check<Type<'a>> {
        let ty = self.ty();
        ensure!(kind.admits(ty), self, rule, "the result type of {} must be {kind}, but is {ty}", self.name());
        Ok(ty)
    }

    /// Requires the type of an operand to be of a kind, and returns it.
    #[inline]
    pub(super) fn operand_is(self, index: usize, kind: Kind, rule: impl Into<Rule>) -> Check<Type<'a>> {
        let ty = self.operand_type(index);
        if kind.admits(ty) { Ok(ty) } else { Err(self.wrong_operand(index, format_args!("be {kind}"), rule.into())) }
    }

    /// Requires an operand to have exactly this type.
    #[inline]
    pub(super) fn operand_has(self, index: usize, ty: Type<'_>, rule: impl Into<Rule>) -> Check {
        if self.operand_type(index) == ty && ty.exists() {
            return Ok(());
        }
        Err(self.wrong_operand(index, format_args!("have the type {ty}"), rule.into()))
    }

    /// The fault "Base of `OpBitCount` must ..., but %x has the type %y".
    #[cold]
    pub(super) fn wrong_operand(self, index: usize, must: fmt::Arguments<'_>, rule: impl Into<Rule>) -> crate::Fault {
        let (operand, name, operation) = (self.operand(index), self.arg_name(index), self.name());
        match operand.ty() {
            ty if ty.exists() => {
                fault!(self, rule, see operand, "{name} of {operation} must {must}, but {operand} has the type {ty}")
            }
            _ => fault!(self, rule, see operand, "{name} of {operation} must {must}, but {operand} is not a value"),
        }
    }
}
