//! Labels in use, and constants that are written in place.

use half::f16;

use super::Parser;
use super::cursor::suggest;
use super::lexer::{Kind, Token};
use crate::limits::MAX_OPERANDS;
use crate::text::number::plain_nan;
use crate::{ConstantKind, Error, Operand, Type, TypeKind};

impl<'a> Parser<'a> {
    /// Whether a label stands for something complete.
    pub(super) fn is_declared(&self, label: Token<'a>) -> bool {
        self.find(label).is_some()
    }

    fn find(&self, label: Token<'a>) -> Option<Operand> {
        let labels = if label.is_label('%') { &self.function.labels } else { &self.labels };
        labels
            .get(label.text)
            .copied()
            .filter(|&it| !matches!(it, Operand::Type(ty) if self.module.type_depth(ty) == 0))
    }

    pub(super) fn look_up(&self, label: Token<'a>) -> Result<Operand, Error> {
        self.find(label).ok_or_else(|| self.undeclared(label))
    }

    pub(super) fn undeclared(&self, label: Token<'a>) -> Error {
        let place = if self.is_declaring || label.is_label('%') { " before this" } else { "" };
        let known = self.labels.keys().chain(self.function.labels.keys()).copied();
        // Every number is near another.
        let is_name = |text: &str| !text.as_bytes()[1].is_ascii_digit();
        let error = label.error(format!("{} is not defined{place}", label.shown()));
        suggest(error, label.text, known.filter(|&known| known != label.text && is_name(known)))
    }

    /// Anything that SPIR-V refers to by id. A constant that states no type has the `implied` one, or a default.
    pub(super) fn operand(&mut self, implied: Option<Type>) -> Result<Operand, Error> {
        let start = self.token;
        let ty = match (start.kind, start.text) {
            (Kind::Label, _) if !start.is_label('$') => {
                self.bump();
                return self.look_up(start);
            }
            (Kind::String, _) => return self.string().map(Operand::String),
            (_, "true" | "false") => Type::BOOL,
            (_, "null" | "undef") if self.after(start).text == "<" => return self.typed_placeholder(),
            (_, "null" | "undef" | "bits" | "(") => implied.ok_or_else(|| {
                let help = "state it, as in `null<f32>`, `f32(bits(0x1))` or `vec<f32,2>(0.0, 1.0)`";
                start.error("nothing tells the type of this constant").with_help(help)
            })?,
            (Kind::Word, text) if is_number(text) => match implied {
                _ if text.ends_with('u') => Type::U32,
                Some(implied) => implied,
                None if unsigned(text.trim_start_matches('-')).is_some() => Type::I32,
                None => Type::F32,
            },
            _ if self.is_at_type() => return self.type_or_typed_constant(),
            _ => {
                let known = self.labels.keys().chain(self.function.labels.keys()).copied();
                return Err(self.expected_among("an operand", known.chain(["true", "false", "null", "undef"])));
            }
        };
        let kind = self.value(ty)?;
        self.intern_constant(ty, kind, start)
    }

    /// `null<type>` or `undef<type>`
    fn typed_placeholder(&mut self) -> Result<Operand, Error> {
        let keyword = self.bump();
        self.expect("<")?;
        let ty = self.storable_type()?;
        self.expect(">")?;
        let kind = self.placeholder(keyword, ty);
        self.intern_constant(ty, kind, keyword)
    }

    fn placeholder(&mut self, keyword: Token<'a>, ty: Type) -> ConstantKind {
        if keyword.text == "undef" {
            return ConstantKind::Undefined;
        }
        let zero = self.module.zero(ty);
        self.module.constants[zero].kind
    }

    fn type_or_typed_constant(&mut self) -> Result<Operand, Error> {
        let (start, ty) = (self.token, self.ty()?);
        if self.token.text != "(" {
            return Ok(Operand::Type(ty));
        }
        let kind =
            if self.module.is_scalar(ty) { self.parenthesized(|parser| parser.value(ty))? } else { self.value(ty)? };
        self.intern_constant(ty, kind, start)
    }

    fn intern_constant(&mut self, ty: Type, kind: ConstantKind, start: Token<'a>) -> Result<Operand, Error> {
        self.module.check_constant(ty, kind).map_err(|error| error.at(start.offset))?;
        let constant = self.module.intern_constant(ty, kind);
        let offset = &mut self.module.constants[constant].offset;
        *offset = if *offset == 0 { start.offset } else { *offset };
        Ok(constant.into())
    }

    /// A constant of a known type.
    pub(super) fn value(&mut self, ty: Type) -> Result<ConstantKind, Error> {
        if matches!(self.token.text, "null" | "undef") {
            let keyword = self.bump();
            return Ok(self.placeholder(keyword, ty));
        }
        if !self.eat("(") {
            return self.scalar(ty).map(ConstantKind::Scalar);
        }
        let mut parts = Vec::new();
        self.nested(|parser| {
            parser.list(")", |parser| {
                let part = parser.operand(parser.module.part_type(ty, Some(parts.len() as u32)))?;
                push(&mut parts, part)
            })
        })?;
        Ok(ConstantKind::Composite(self.module.intern_list(&parts)))
    }

    pub(super) fn scalar(&mut self, ty: Type) -> Result<u64, Error> {
        let mask = self.module.value_mask(ty);
        if self.eat("bits") {
            return self.parenthesized(|parser| {
                let bits = unsigned(parser.token.text).filter(|&bits| bits <= mask);
                let bits = bits.ok_or_else(|| parser.expected(&format!("a number up to {mask:#x}")))?;
                parser.bump();
                Ok(bits)
            });
        }
        let (text, kind) = (self.token.text, self.module.kind(ty));
        let bits = match kind {
            TypeKind::Bool => text.parse::<bool>().ok().map(u64::from),
            TypeKind::Int { signed, .. } => {
                integer(text.strip_suffix('u').filter(|_| !signed).unwrap_or(text), signed, mask)
            }
            TypeKind::Float { bits, encoding: None } => float(text, bits),
            _ => None,
        };
        let bits = bits.ok_or_else(|| {
            let error = self.expected(&format!("a value of type {}", self.module.type_name(ty)));
            if matches!(kind, TypeKind::Float { .. }) {
                error.with_help("`bits(0x…)` gives any pattern")
            } else {
                error
            }
        })?;
        self.bump();
        Ok(bits)
    }
}

pub(super) fn push(operands: &mut Vec<Operand>, operand: Operand) -> Result<(), Error> {
    if operands.len() >= MAX_OPERANDS {
        return Err(Error::limit(format!("there are more than {MAX_OPERANDS} operands")));
    }
    operands.push(operand);
    Ok(())
}

fn is_number(text: &str) -> bool {
    matches!(text, "inf" | "nan") || text.starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

pub(super) fn unsigned(text: &str) -> Option<u64> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    u64::from_str_radix(digits, radix).ok()
}

/// Hexadecimal gives the bits themselves, whatever the sign.
fn integer(text: &str, signed: bool, mask: u64) -> Option<u64> {
    match text.strip_prefix('-') {
        Some(magnitude) => {
            unsigned(magnitude).filter(|&it| signed && it <= mask / 2 + 1).map(|it| it.wrapping_neg() & mask)
        }
        None => unsigned(text).filter(|&it| it <= if signed && !text.starts_with("0x") { mask / 2 } else { mask }),
    }
}

/// A number too large for the type is refused, rather than taken as infinite.
fn float(text: &str, width: u8) -> Option<u64> {
    if text == "nan" {
        return Some(plain_nan(width));
    }
    let (bits, is_finite) = match width {
        16 => text.parse().ok().map(f16::from_f64).map(|it| (it.to_bits().into(), it.is_finite()))?,
        32 => text.parse::<f32>().ok().map(|it| (it.to_bits().into(), it.is_finite()))?,
        _ => text.parse::<f64>().ok().map(|it| (it.to_bits(), it.is_finite()))?,
    };
    (is_finite || matches!(text, "inf" | "-inf")).then_some(bits)
}
