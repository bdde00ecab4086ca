use alloc::string::String;
use alloc::vec::Vec;

use spirula_grammar::{self as g, Code, OperandKind};

use super::field::{Field, variants};
use super::operand::{self, Case, List, Literal, Operation};
use crate::typed::Cursor;
use crate::writer::framed;
use crate::{
    Error, ErrorKind, Id, IdMemorySemantics, IdRef, IdResult, IdResultType, IdScope, Instructions, Masked, Member,
    OperandContext, PhiSource, RawInstruction, Writer,
};

macro_rules! instructions {
    ($($rows:tt)*) => {
        variants! {
            /// Any instruction, with named operands that it owns.
            ///
            /// The operands of `ExtInst` are typed as ids, though `OpenCL.std` and the older debug sets have a few
            /// literals among them. [`for_each_id`](Self::for_each_id) and [`map_ids`](Self::map_ids) know which.
            Instruction,
            /// What no other variant can hold word for word: an unknown opcode, an operand that the grammar lacks,
            /// or a string that is not UTF-8 or not padded with zeros.
            code: Code,
            $($rows)*
        }
    };
}

include!("../generated/owned.rs");

impl Instruction {
    /// Reads an instruction, or the `raw()` of a view. Only `OpSwitch` asks the context.
    ///
    /// It fails if an operand is missing.
    #[inline]
    pub fn parse(raw: RawInstruction<'_>, context: &impl OperandContext) -> Result<Self, Error> {
        let mut cursor = Cursor::new(&[]);
        let mut instruction = Self::Nop;
        instruction.read(raw, &mut cursor, context);
        if cursor.is_clean() { Ok(instruction) } else { Self::keep_raw(raw, context) }
    }

    /// Takes `count` instructions; `None` if any needs the care of [`parse`](Self::parse).
    pub(super) fn parse_plain(
        rest: &mut Instructions<'_>,
        count: usize,
        context: &impl OperandContext,
    ) -> Option<Vec<Self>> {
        let mut cursor = Cursor::new(&[]);
        let mut list: Vec<_> = (0..count).map(|_| Self::Nop).collect();
        let mut instructions = rest.clone();
        list.iter_mut().zip(&mut instructions).for_each(|(place, raw)| place.read(raw, &mut cursor, context));
        *rest = instructions;
        cursor.is_clean().then_some(list)
    }

    #[inline(always)]
    fn read<'a>(&mut self, raw: RawInstruction<'a>, cursor: &mut Cursor<'a>, context: &impl OperandContext) {
        cursor.failed = !cursor.is_clean();
        cursor.rest = raw.operand_words();
        if let (Code::Switch, [selector, ..]) = (raw.code(), raw.operand_words()) {
            cursor.case_words = context.selector_words(*selector).max(1);
        }
        self.read_variant(raw.code(), cursor);
    }

    #[cold]
    fn keep_raw(raw: RawInstruction<'_>, context: &impl OperandContext) -> Result<Self, Error> {
        match raw.for_each_operand(context, |_| {}) {
            Err(error) if matches!(error.kind(), ErrorKind::MissingOperand(..) | ErrorKind::UnterminatedString(_)) => {
                Err(error)
            }
            _ => Ok(Self::Raw { code: raw.code(), operands: raw.operand_words().into() }),
        }
    }

    /// Appends its words, from which [`RawInstruction::parse`] gives a view. On an error it appends nothing.
    ///
    /// It fails if it is too long, a string holds a NUL, or an operand follows an optional one that is left out.
    pub fn write(&self, words: &mut Vec<u32>) -> Result<(), Error> {
        let code = self.code();
        framed(words, code, |words| self.write_fields(words).ok_or(ErrorKind::Unencodable(code)))
    }

    /// Its words, as [`write`](Self::write) makes them.
    pub fn to_words(&self) -> Result<Vec<u32>, Error> {
        let mut words = Vec::new();
        self.write(&mut words).map(|()| words)
    }

    /// The id of its result's type.
    pub fn result_type(&self) -> Option<Id> {
        self.code().has_result_type().then(|| self.id_at(0))?
    }

    /// The id that it defines.
    pub fn result_id(&self) -> Option<Id> {
        let code = self.code();
        code.has_result().then(|| self.id_at(code.has_result_type().into()))?
    }

    fn id_at(&self, index: usize) -> Option<Id> {
        if let Self::Raw { operands, .. } = self {
            return operands.get(index).copied().map(Id);
        }
        let mut id = None;
        self.with_fields(&mut |fields| id = fields.get(index).and_then(|field| field.id()));
        id
    }

    /// As [`RawInstruction::for_each_id`]. The context is asked only for extended sets, and `&()` makes them all ids.
    pub fn for_each_id(
        &self,
        context: &impl OperandContext,
        mut visit: impl FnMut(OperandKind, Id),
    ) -> Result<(), Error> {
        let context = OwnCases(self, context);
        RawInstruction::parse(&self.to_words()?, 0)?.for_each_id(&context, |kind, id| visit(kind, Id(id)))
    }

    /// Replaces each id that [`for_each_id`](Self::for_each_id) visits with what `map` gives.
    pub fn map_ids(
        &mut self,
        context: &impl OperandContext,
        mut map: impl FnMut(OperandKind, Id) -> Id,
    ) -> Result<(), Error> {
        let (context, mut mapped) = (OwnCases(self, context), Vec::new());
        RawInstruction::parse(&self.to_words()?, 0)?.map_ids(&context, &mut mapped, |kind, id| map(kind, Id(id)).0)?;
        *self = Self::parse(RawInstruction::parse(&mapped, 0)?, &context)?;
        Ok(())
    }
}

/// A context in which a switch is as wide as its own cases.
struct OwnCases<'a, C>(&'a Instruction, &'a C);

impl<C: OperandContext> OperandContext for OwnCases<'_, C> {
    fn selector_words(&self, selector: u32) -> usize {
        let Instruction::Switch { targets, .. } = self.0 else { return self.1.selector_words(selector) };
        match targets.first().map(|case| &case.value) {
            None | Some(Literal::Bits32(_)) => 1,
            Some(Literal::Bits64(_)) => 2,
            Some(Literal::Wide(words)) => words.len(),
        }
    }

    fn ext_set(&self, import: u32) -> Option<g::ExtSet> {
        self.1.ext_set(import)
    }
}

impl Writer {
    /// Appends an owned instruction, as [`Instruction::write`] does.
    pub fn push(&mut self, instruction: &Instruction) -> Result<(), Error> {
        instruction.write(&mut self.words)
    }
}
