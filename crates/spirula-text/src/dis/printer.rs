//! Prints one instruction, without its line's end.

use spirula_binary::{LiteralString, RawInstruction, RawOperand};
use spirula_grammar::plain::is_unprintable;
use spirula_grammar::{Category, Code, OperandKind};

use super::Outcome;
use super::names::BLOCK;
use super::shape::{LINE, Shape};
use super::survey::Survey;
use crate::number::{NumberType, push_integer, push_word};

pub(super) const RESET: &[u8] = b"\x1b[0m";
pub(super) const GREY: &[u8] = b"\x1b[1;30m";
const RED: &[u8] = b"\x1b[31m";
const GREEN: &[u8] = b"\x1b[32m";
const YELLOW: &[u8] = b"\x1b[33m";
const BLUE: &[u8] = b"\x1b[34m";

/// Which strings go between quotes. The others are printed as `!` words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strings {
    Verbatim,
    Utf8,
    Printable,
}

pub(super) struct Printer<'a> {
    pub out: Vec<u8>,
    survey: &'a Survey,
    shapes: &'static [Option<Shape>],
    color: bool,
    strings: Strings,
    /// Whether this instruction has had a `!`, after which the assembler reads no names.
    raw: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(survey: &'a Survey, color: bool, strings: Strings) -> Self {
        Self { out: Vec::new(), survey, shapes: if color { &[] } else { Shape::table() }, color, strings, raw: false }
    }

    /// The opcode stands at column `margin`, if the result's name leaves room, and then `nesting` further in.
    #[inline(always)]
    pub(super) fn instruction(&mut self, instruction: RawInstruction<'_>, margin: usize, nesting: usize) -> Outcome {
        if let Some(Some(shape)) = self.shapes.get(usize::from(instruction.code().0)) {
            let start = self.out.len();
            self.out.extend_from_slice(&[b' '; LINE]);
            let line = self.out.last_chunk_mut().expect("the line was just added");
            let length = shape.print(line, instruction.operand_words(), &self.survey.names, margin, nesting);
            self.out.truncate(start + length.unwrap_or(0));
            if length.is_some() {
                return Ok(());
            }
        }
        self.any_instruction(instruction, margin, nesting)
    }

    #[inline(never)]
    fn any_instruction(&mut self, instruction: RawInstruction<'_>, margin: usize, nesting: usize) -> Outcome {
        match instruction.result_id() {
            Some(id) => self.result(id, margin),
            None => self.spaces(margin),
        }
        if nesting != 0 {
            self.spaces(nesting);
        }
        self.text(instruction.code().name().unwrap_or_default().as_bytes());
        self.operands(instruction, 0)
    }

    /// Prints the operands after the first `skipped`, each after a space.
    pub(super) fn operands(&mut self, instruction: RawInstruction<'_>, mut skipped: usize) -> Outcome {
        self.raw = false;
        self.survey.definitions.walk(instruction, |operand| match skipped {
            0 => self.operand(instruction, operand),
            _ => skipped -= 1,
        })
    }

    /// Prints as much by name as can be decoded.
    pub(super) fn best_effort(&mut self, instruction: RawInstruction<'_>) {
        let Some(name) = instruction.code().name() else { return self.unknown(instruction) };
        if let Some(id) = instruction.result_id() {
            self.result(id, 0);
        }
        self.text(name.as_bytes());
        let mut rest = instruction.operand_words();
        let walked = self.survey.definitions.walk(instruction, |operand| {
            self.operand(instruction, operand);
            rest = &rest[operand.words.len()..];
        });
        if walked.is_err() {
            self.immediates(rest);
        }
    }

    pub(super) fn unknown(&mut self, instruction: RawInstruction<'_>) {
        self.text(b"OpUnknown(");
        push_integer(&mut self.out, instruction.code().0);
        self.text(b", ");
        push_integer(&mut self.out, instruction.words().len());
        self.out.push(b')');
        for &word in instruction.operand_words() {
            self.out.push(b' ');
            push_integer(&mut self.out, word);
        }
    }

    #[inline]
    fn result(&mut self, id: u32, margin: usize) {
        self.paint(BLUE);
        if let Some((block, length)) = self.survey.names.block(id) {
            self.spaces(margin.saturating_sub(length + 2));
            self.text(&block[1..length]);
        } else {
            let mut name = b"%".to_vec();
            self.survey.names.push_bare(&mut name, id);
            self.spaces(margin.saturating_sub(name.len() + 3));
            self.text(&name);
        }
        self.paint(RESET);
        self.text(b" = ");
    }

    /// Writes ` %name`.
    #[inline(always)]
    fn id(&mut self, id: u32) {
        match self.survey.names.block(id) {
            Some((block, length)) => self.block(block, length),
            None => self.rare_id(id, b" %"),
        }
    }

    fn rare_id(&mut self, id: u32, prefix: &[u8]) {
        self.text(prefix);
        self.survey.names.push_bare(&mut self.out, id);
    }

    #[inline(always)]
    fn operand(&mut self, instruction: RawInstruction<'_>, operand: RawOperand<'_>) {
        match operand.kind {
            OperandKind::IdResult => return,
            OperandKind::IdRef | OperandKind::IdResultType | OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                if !self.color {
                    return self.id(operand.words[0]);
                }
                self.start(YELLOW);
                self.rare_id(operand.words[0], b"%");
            }
            _ => {
                if self.raw || self.literal(instruction, operand).is_none() {
                    return self.immediates(operand.words);
                }
            }
        }
        self.paint(RESET);
    }

    /// Prints nothing and returns `None` if the operand has no spelling.
    fn literal(&mut self, instruction: RawInstruction<'_>, operand: RawOperand<'_>) -> Option<()> {
        use OperandKind as K;
        let (definitions, words, word) = (&self.survey.definitions, instruction.words(), operand.words[0]);
        match operand.kind {
            K::LiteralInteger => {
                self.start(RED);
                push_word(&mut self.out, word);
                self.paint(RESET);
                Some(())
            }
            K::LiteralFloat => self.number(NumberType::F32, operand.words),
            K::LiteralContextDependentNumber if instruction.code() == Code::Switch => {
                self.number(definitions.type_of(words[1])?, operand.words)
            }
            K::LiteralContextDependentNumber => self.number(definitions.number(words[1])?, operand.words),
            K::LiteralString => self.string(&LiteralString::split(operand.words)?.0.bytes()),
            K::LiteralSpecConstantOpInteger => self.name(RED, &Code(word.try_into().ok()?).name()?[2..]),
            K::LiteralExtInstInteger => {
                self.start(RED);
                match definitions.import(words[3]).and_then(|import| import.entry(word)) {
                    Some(entry) => self.text(entry.name().as_bytes()),
                    None => push_integer(&mut self.out, word),
                }
                Some(())
            }
            kind if kind.category() == Category::BitEnum && word != 0 => self.mask(kind, word),
            kind => self.name(b"", kind.table().by_value(word)?.name()),
        }
    }

    fn name(&mut self, color: &[u8], name: &str) -> Option<()> {
        self.start(color);
        self.text(name.as_bytes());
        Some(())
    }

    fn mask(&mut self, kind: OperandKind, mut bits: u32) -> Option<()> {
        let (start, mut separator) = (self.out.len(), b' ');
        while bits != 0 {
            let Some(entry) = kind.table().by_value(1 << bits.trailing_zeros()) else {
                self.out.truncate(start);
                return None;
            };
            self.out.push(std::mem::replace(&mut separator, b'|'));
            self.text(entry.name().as_bytes());
            bits &= bits - 1;
        }
        Some(())
    }

    #[inline]
    fn number(&mut self, number: NumberType, words: &[u32]) -> Option<()> {
        (number.has_literals() && number.words() == words.len()).then(|| {
            self.start(RED);
            number.print(&mut self.out, words);
            self.paint(RESET);
        })
    }

    fn string(&mut self, mut bytes: &[u8]) -> Option<()> {
        if self.strings != Strings::Verbatim {
            let text = str::from_utf8(bytes).ok()?;
            let is_harmful = |character| character != '\t' && is_unprintable(character);
            if self.strings == Strings::Printable && text.lines().any(|line| line.contains(is_harmful)) {
                return None;
            }
        }
        self.text(b" \"");
        self.paint(GREEN);
        while let Some(special) = memchr::memchr2(b'"', b'\\', bytes) {
            self.text(&bytes[..special]);
            self.text(&[b'\\', bytes[special]]);
            bytes = &bytes[special + 1..];
        }
        self.text(bytes);
        self.paint(RESET);
        self.out.push(b'"');
        Some(())
    }

    #[cold]
    fn immediates(&mut self, words: &[u32]) {
        self.raw = true;
        for &word in words {
            self.text(b" !");
            push_integer(&mut self.out, word);
        }
    }

    #[inline]
    fn start(&mut self, color: &[u8]) {
        self.out.push(b' ');
        self.paint(color);
    }

    #[inline]
    pub(super) fn paint(&mut self, escape: &[u8]) {
        if self.color {
            self.text(escape);
        }
    }

    #[inline]
    pub(super) fn text(&mut self, text: &[u8]) {
        self.out.extend_from_slice(text);
    }

    #[inline]
    pub(super) fn spaces(&mut self, count: usize) {
        static SPACES: [u8; 1024] = [b' '; 1024];
        if count <= BLOCK {
            return self.block(&[b' '; BLOCK], count);
        }
        (0..count).step_by(SPACES.len()).for_each(|done| self.text(&SPACES[..SPACES.len().min(count - done)]));
    }

    /// Copying a whole block and dropping the excess is quicker than a copy of variable length.
    #[inline]
    fn block(&mut self, block: &[u8; BLOCK], length: usize) {
        let end = self.out.len() + length;
        self.out.extend_from_slice(block);
        self.out.truncate(end);
    }
}
