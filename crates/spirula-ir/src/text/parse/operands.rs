//! The one routine that reads any operation's operands, as the grammar lays them out.

use spirula_grammar::{Category, Code, ExtSet, GlslStd450, OperandKind, OperandSpec, Quantifier};

use super::Parser;
use super::cursor::{names, suggest};
use super::lexer::{Kind, Token};
use super::values::push;
use crate::text::{STD_PREFIX, extended_specs, names_of_id, operand_specs};
use crate::typing::is_extended;
use crate::{Error, List, Op, Operand, Type};

/// Operands that are being read.
#[derive(Default)]
pub(super) struct Run<'a> {
    pub(super) operands: Vec<Operand>,
    /// Whether the next one needs a comma.
    has_begun: bool,
    /// The type of a bare number.
    implied: Option<Type>,
    /// Those that name later declarations, if that is allowed here.
    forward: Option<Vec<(usize, Token<'a>)>>,
}

impl Run<'_> {
    /// For a list that is stored outside functions, and may refer forward.
    pub(super) fn declaring() -> Self {
        Self { forward: Some(Vec::new()), ..Self::default() }
    }

    pub(super) fn implying(ty: Type) -> Self {
        Self { implied: Some(ty), ..Self::default() }
    }
}

pub(super) fn code_of(mnemonic: &str) -> Option<Code> {
    Code::from_name(&format!("Op{mnemonic}"))
}

impl<'a> Parser<'a> {
    pub(super) fn op(&mut self) -> Result<Op, Error> {
        let text = self.token.text;
        let op = match text.strip_prefix(STD_PREFIX) {
            Some(name) => GlslStd450::from_name(name).map(Op::from),
            None => code_of(text).map(Op::from),
        };
        let op = op.ok_or_else(|| self.unknown_op())?;
        self.bump();
        Ok(op)
    }

    fn unknown_op(&self) -> Error {
        let (error, typed) = (self.expected("an operation"), self.token.text);
        let std: Vec<_> = ExtSet::GlslStd450.table().names().map(|(name, _)| format!("{STD_PREFIX}{name}")).collect();
        if let Some(name) = std.iter().find(|name| name[STD_PREFIX.len()..].eq_ignore_ascii_case(typed)) {
            return suggest(error, name, [name.as_str()]);
        }
        let core = Code::table().names().map(|(name, _)| &name[2..]);
        let keywords = ["if", "switch", "loop", "mode"].into_iter().chain(crate::text::EXITS.map(|it| it.1));
        let typed = typed.strip_prefix("Op").unwrap_or(typed);
        suggest(error, typed, core.chain(keywords).map(|name| -> &str { name }).chain(std.iter().map(String::as_str)))
    }

    pub(super) fn operation(&mut self, op: Op, run: &mut Run<'a>) -> Result<(), Error> {
        if !is_extended(op.code()) {
            return self.operands(operand_specs(op.entry()), run);
        }
        let name = self.string()?;
        let set = ExtSet::from_name(self.module.string(name));
        self.expect(",")?;
        let number = match set.and_then(|set| set.table().by_name(self.token.text)) {
            Some(entry) => {
                self.bump();
                entry.value()
            }
            None => self.word().map_err(|_| {
                let known = set.into_iter().flat_map(|set| set.table().names()).map(|(name, _)| name);
                self.expected_among("an instruction of this set", known)
            })?,
        };
        run.operands.extend([Operand::Text(name), Operand::Literal(number)]);
        self.parameters(&extended_specs(set, number), run)
    }

    /// Recursion is as deep as the grammar nests.
    pub(super) fn operands(&mut self, specs: &[OperandSpec], run: &mut Run<'a>) -> Result<(), Error> {
        for spec in specs {
            while spec.quantifier == Quantifier::One
                || if run.has_begun { self.token.text == "," } else { !self.is_at_stop() }
            {
                match spec.kind {
                    OperandKind::PairIdRefIdRef | OperandKind::PairIdRefLiteralInteger => {
                        let is_id = spec.kind == OperandKind::PairIdRefIdRef;
                        self.next_operand(OperandKind::IdRef, run)?;
                        self.next_operand(if is_id { OperandKind::IdRef } else { OperandKind::LiteralInteger }, run)?;
                    }
                    kind => self.next_operand(kind, run)?,
                }
                if spec.quantifier != Quantifier::Any {
                    break;
                }
            }
        }
        Ok(())
    }

    fn next_operand(&mut self, kind: OperandKind, run: &mut Run<'a>) -> Result<(), Error> {
        if std::mem::replace(&mut run.has_begun, true) && !self.eat(",") {
            return Err(self.expected("`,` and another operand"));
        }
        let operand = match (kind, kind.category()) {
            (_, Category::Id) => self.id(kind, run)?,
            (_, Category::BitEnum) => return self.mask(kind, run),
            (_, Category::ValueEnum) => {
                let entry = self.enumerant(kind)?;
                push(&mut run.operands, Operand::Literal(entry.value()))?;
                return self.parameters(&[entry.operands()], run);
            }
            (OperandKind::LiteralString, _) => Operand::Text(self.string()?),
            _ => Operand::Literal(self.word()?),
        };
        push(&mut run.operands, operand)
    }

    fn id(&mut self, kind: OperandKind, run: &mut Run<'a>) -> Result<Operand, Error> {
        let start = self.token;
        if let Some(kind) = names_of_id(kind).filter(|_| start.text.starts_with(|it: char| it.is_ascii_uppercase())) {
            let mut value = self.enumerant(kind)?.value();
            while kind.category() == Category::BitEnum && self.eat("|") {
                value |= self.enumerant(kind)?.value();
            }
            return Ok(self.module.splat(Type::U32, value.into()).into());
        }
        if let Some(forward) = run.forward.as_mut().filter(|_| self.is_declaring) {
            let mut is_forward = false;
            self.skip(true, |parser, token| is_forward |= token.kind == Kind::Label && !parser.is_declared(token));
            if is_forward {
                forward.push((run.operands.len(), start));
                return Ok(Operand::Literal(0));
            }
            self.token = start;
        }
        self.operand(run.implied)
    }

    /// Bits may be written in any order, but their parameters are stored from the lowest bit up.
    pub(super) fn mask(&mut self, kind: OperandKind, run: &mut Run<'a>) -> Result<(), Error> {
        // Some kinds have no name for the empty mask.
        if self.eat("0") {
            return push(&mut run.operands, Operand::Literal(0));
        }
        let (mut mask, mut bits) = (0, Vec::new());
        loop {
            let (start, entry) = (self.token, self.enumerant(kind)?);
            if mask & entry.value() != 0 {
                return Err(start.error(format!("{} stands twice in this mask", start.shown())));
            }
            mask |= entry.value();
            let mut parameters = Run::default();
            self.parameters(&[entry.operands()], &mut parameters)?;
            bits.push((entry.value(), parameters.operands));
            if !self.eat("|") {
                break;
            }
        }
        bits.sort_by_key(|bit| bit.0);
        let parameters = bits.into_iter().flat_map(|bit| bit.1);
        [Operand::Literal(mask)].into_iter().chain(parameters).try_for_each(|it| push(&mut run.operands, it))
    }

    /// The parameters of an enumerant or an extended instruction, which stand in parentheses if there are any.
    pub(super) fn parameters(&mut self, specs: &[&[OperandSpec]], run: &mut Run<'a>) -> Result<(), Error> {
        let is_required = specs.iter().copied().flatten().any(|spec| spec.quantifier == Quantifier::One);
        if is_required || self.token.text == "(" {
            run.has_begun = false;
            self.parenthesized(|parser| specs.iter().try_for_each(|specs| parser.operands(specs, run)))?;
        }
        run.has_begun = true;
        Ok(())
    }

    /// A decoration or an execution mode. `others` are the words that could also stand here.
    pub(super) fn enumerant_with(&mut self, kind: OperandKind, others: &[&'static str]) -> Result<(u32, List), Error> {
        let typed = self.token.text;
        let entry =
            self.enumerant(kind).map_err(|error| suggest(error, typed, names(kind).chain(others.iter().copied())))?;
        let mut run = Run::declaring();
        self.parameters(&[entry.operands()], &mut run)?;
        Ok((entry.value(), self.store(run)?))
    }

    pub(super) fn store(&mut self, run: Run<'a>) -> Result<List, Error> {
        if run.operands.iter().any(|operand| operand.local().is_some()) {
            return Err(self.token.error("a decoration or a mode cannot refer to a value inside a function"));
        }
        let list = self.module.add_list(&run.operands);
        self.forward_operands.extend(run.forward.into_iter().flatten().map(|(index, token)| (list, index, token)));
        Ok(list)
    }
}
