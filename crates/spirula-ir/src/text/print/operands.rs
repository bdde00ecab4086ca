//! The one routine that writes any operation's operands, and the spelling of each.

use std::fmt::{self, Write};

use spirula_grammar::{Category, ExtSet, OperandKind, OperandSpec, Quantifier};

use super::Printer;
use super::labels::{Label, is_short};
use crate::text::number::has_digits;
use crate::text::{IDS, STD_PREFIX, extended_specs, is_plain_name, mnemonic, names_of_id, operand_specs};
use crate::type_name::Speller;
use crate::typing::is_extended;
use crate::{Constant, ConstantKind, Op, Operand, Symbol, Type, TypeKind};

/// Operands that are being written between commas.
struct Run<'r, 'o> {
    rest: &'r mut &'o [Operand],
    /// What stands before the next one.
    separator: &'static str,
    comma: &'static str,
    /// The type that a bare number would have.
    implied: Option<Type>,
}

impl<'r, 'o> Run<'r, 'o> {
    fn new(rest: &'r mut &'o [Operand], opening: &'static str) -> Self {
        Self { rest, separator: opening, comma: ", ", implied: None }
    }

    fn has_begun(&self) -> bool {
        self.separator == self.comma
    }
}

impl Speller for Printer<'_> {
    fn part(&mut self, part: Operand) -> fmt::Result {
        self.operand(part, Some(Type::U32))
    }

    fn stride(&mut self, stride: Constant) -> fmt::Result {
        self.operand(stride.into(), Some(Type::VOID))
    }
}

impl Printer<'_> {
    /// A core or GLSL.std.450 operation.
    pub(super) fn operation(&mut self, op: Op, mut operands: &[Operand]) -> fmt::Result {
        match op {
            Op::Core(code) => self.write_str(mnemonic(code))?,
            Op::Std(_) => write!(self, "{STD_PREFIX}{op}")?,
            _ => write!(self, "{op}")?,
        }
        if let (true, &[Operand::Text(name), Operand::Literal(number), ref rest @ ..]) =
            (is_extended(op.code()), operands)
        {
            return self.extended_instruction(name, number, rest);
        }
        self.run(&[operand_specs(op.entry()), IDS], &mut Run::new(&mut operands, " "))
    }

    fn extended_instruction(&mut self, name: Symbol, number: u32, mut operands: &[Operand]) -> fmt::Result {
        let set = ExtSet::from_name(self.module.string(name));
        self.write_str(" ")?;
        self.string(name)?;
        match set.and_then(|set| set.table().by_value(number)) {
            Some(entry) => write!(self, ", {}", entry.name())?,
            None => write!(self, ", {number}")?,
        }
        self.parameters(&[extended_specs(set, number)[0], IDS], &mut operands)
    }

    /// A decoration or an execution mode.
    pub(super) fn enumerant_with(&mut self, kind: OperandKind, value: u32, mut operands: &[Operand]) -> fmt::Result {
        write!(self, "{}", kind.display(value))?;
        self.parameters(&[operand_specs(kind.table().by_value(value)), IDS], &mut operands)
    }

    /// An enumerant or the bits of a mask, each with the parameters that it takes from `rest`.
    pub(super) fn enumerants(&mut self, kind: OperandKind, value: u32, rest: &mut &[Operand]) -> fmt::Result {
        if value == 0 && kind.category() == Category::BitEnum {
            return write!(self, "{}", kind.display(0));
        }
        for (index, part) in kind.parts(value).enumerate() {
            self.write_str(if index == 0 { "" } else { "|" })?;
            match part {
                Ok(entry) => {
                    self.write_str(entry.name())?;
                    self.parameters(&[entry.operands()], rest)?;
                }
                Err(number) => write!(self, "{number}")?,
            }
        }
        Ok(())
    }

    fn parameters(&mut self, specs: &[&[OperandSpec]], rest: &mut &[Operand]) -> fmt::Result {
        let mut run = Run::new(rest, "(");
        self.run(specs, &mut run)?;
        self.write_str(if run.has_begun() { ")" } else { "" })
    }

    /// Recursion is as deep as the grammar nests.
    fn run(&mut self, specs: &[&[OperandSpec]], run: &mut Run<'_, '_>) -> fmt::Result {
        for spec in specs.iter().copied().flatten() {
            while let Some(&operand) = run.rest.split_off_first() {
                self.write_str(std::mem::replace(&mut run.separator, run.comma))?;
                match (operand, spec.kind.category()) {
                    (Operand::Literal(value), Category::ValueEnum | Category::BitEnum) => {
                        self.enumerants(spec.kind, value, run.rest)?;
                    }
                    _ => match self.named_value(spec.kind, operand) {
                        Some((kind, value)) => write!(self, "{}", kind.display(value))?,
                        None => self.operand(operand, run.implied)?,
                    },
                }
                if spec.quantifier != Quantifier::Any {
                    break;
                }
            }
        }
        Ok(())
    }

    /// A scope or memory semantics that is a plain `u32` with a name in the grammar.
    fn named_value(&self, kind: OperandKind, operand: Operand) -> Option<(OperandKind, u32)> {
        let (kind, constant) = (names_of_id(kind)?, operand.constant()?);
        let is_plain = self.module.constants[constant].ty == Type::U32 && self.labels.get(operand).is_none();
        let value = self.module.number(operand).filter(|_| is_plain)?;
        kind.parts(value).all(|part| part.is_ok()).then_some((kind, value))
    }

    /// `implied` is the type that the place gives to a constant which states none.
    pub(super) fn operand(&mut self, operand: Operand, implied: Option<Type>) -> fmt::Result {
        let label = match operand {
            Operand::Local(local) => self.locals.get(local.index()).copied().flatten(),
            _ => self.labels.get(operand),
        };
        match (operand, label) {
            (Operand::Local(_), Some(label)) => self.label('%', label),
            (Operand::Type(_), Some(label)) => self.label('$', label),
            (_, Some(label)) => self.label('@', label),
            (Operand::Type(ty), None) => self.type_definition(ty),
            (Operand::Constant(constant), None) => self.inline_constant(constant, implied),
            (Operand::String(text) | Operand::Text(text), None) => self.string(text),
            (Operand::Literal(word), None) => write!(self, "{word}"),
            (_, None) => write!(self, "<undefined {operand:?}>"),
        }
    }

    pub(super) fn ty(&mut self, ty: Type) -> fmt::Result {
        self.operand(Operand::Type(ty), None)
    }

    pub(super) fn type_definition(&mut self, ty: Type) -> fmt::Result {
        let module = self.module;
        module.spell_type(ty, self)?;
        let TypeKind::Extension { code, operands } = module.kind(ty) else { return Ok(()) };
        let mut run = Run { rest: &mut module.list(operands), separator: "<", comma: ",", implied: Some(Type::U32) };
        self.run(&[operand_specs(code.entry()), IDS], &mut run)?;
        self.write_str(if run.has_begun() { ">" } else { "" })
    }

    fn inline_constant(&mut self, constant: Constant, implied: Option<Type>) -> fmt::Result {
        let data = self.module.constants[constant];
        let (ty, kind) = (data.ty, data.kind);
        match kind {
            _ if implied == Some(ty) => self.constant_definition(ty, kind),
            ConstantKind::Scalar(bits) if ty == Type::U32 => write!(self, "{bits}u"),
            ConstantKind::Scalar(bits) => {
                let is_default = matches!(ty, Type::I32 | Type::F32) && has_digits(self.module.kind(ty), bits);
                if ty == Type::BOOL || (is_default && implied.is_none()) {
                    return self.constant_definition(ty, kind);
                }
                self.ty(ty)?;
                self.write_str("(")?;
                self.constant_definition(ty, kind)?;
                self.write_str(")")
            }
            ConstantKind::Null | ConstantKind::Undefined => {
                self.constant_definition(ty, kind)?;
                self.write_str("<")?;
                self.ty(ty)?;
                self.write_str(">")
            }
            _ => {
                self.ty(ty)?;
                self.constant_definition(ty, kind)
            }
        }
    }

    fn label(&mut self, sigil: char, label: Label) -> fmt::Result {
        self.out.push(sigil);
        if label.name == Symbol::EMPTY {
            return write!(self, "{}", label.number);
        }
        self.name(self.module.string(label.name))?;
        if label.number == 0 { Ok(()) } else { write!(self, ".{}", label.number) }
    }

    pub(super) fn name(&mut self, name: &str) -> fmt::Result {
        if is_plain_name(name) { self.write_str(name) } else { self.quoted(name) }
    }

    /// A string, or the label of its declaration if it is long.
    pub(super) fn string(&mut self, symbol: Symbol) -> fmt::Result {
        let text = self.module.string(symbol);
        if is_short(text) {
            return self.quoted(text);
        }
        let number = *self.numbers_by_symbol.entry(symbol).or_insert_with(|| {
            *self.numbers_by_text.entry(text).or_insert_with(|| {
                self.long_strings.push(text);
                self.labels.last_number + self.long_strings.len()
            })
        });
        write!(self, "@{number}")
    }

    pub(super) fn quoted(&mut self, text: &str) -> fmt::Result {
        self.out.push('"');
        for character in text.chars() {
            match character {
                '\'' => self.out.push(character),
                _ => self.out.extend(character.escape_debug()),
            }
        }
        self.write_str("\"")
    }
}
