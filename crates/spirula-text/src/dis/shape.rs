//! The quick way to print the most common instructions: straight into a line of fixed size.
//!
//! Whatever is rare, long or malformed gives `None`, and the general printer then starts the line again.

use std::sync::LazyLock;

use spirula_binary::LiteralString;
use spirula_grammar::{Category, Code, OperandKind, OperandSpec, Quantifier};

use super::names::{BLOCK, Names};
use crate::number::{SHORT, short_digits};

/// The room for one line.
pub(super) const LINE: usize = 160;

/// The opcodes of the core specification lie below this.
const COMMON: u16 = 512;

/// An instruction's name and operands: a run of ids, and then the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    name: [u8; BLOCK],
    name_length: u8,
    has_result_type: bool,
    has_result: bool,
    least_ids: u16,
    most_ids: u16,
    others: &'static [OperandSpec],
}

impl Shape {
    /// By opcode.
    pub(super) fn table() -> &'static [Option<Self>] {
        static SHAPES: LazyLock<Vec<Option<Shape>>> = LazyLock::new(|| (0..COMMON).map(Code).map(Shape::of).collect());
        &SHAPES
    }

    fn of(code: Code) -> Option<Self> {
        use OperandKind as K;
        let entry = code.entry()?;
        let is_id = |spec: &&OperandSpec| spec.kind.category() == Category::Id || spec.kind == K::PairIdRefIdRef;
        let (ids, others) = entry.operands().split_at(entry.operands().iter().take_while(is_id).count());
        if others.iter().any(|spec| matches!(spec.kind, K::LiteralContextDependentNumber | K::LiteralExtInstInteger)) {
            return None;
        }
        let count = |quantifier| ids.iter().filter(|spec| spec.quantifier == quantifier).count() as u16;
        let mut name = [0; BLOCK];
        name.get_mut(..entry.name().len())?.copy_from_slice(entry.name().as_bytes());
        Some(Self {
            name,
            name_length: entry.name().len() as u8,
            has_result_type: code.has_result_type(),
            has_result: code.has_result(),
            least_ids: count(Quantifier::One),
            most_ids: if count(Quantifier::Any) == 0 { ids.len() as u16 } else { u16::MAX },
            others,
        })
    }

    /// Prints the instruction over a line of spaces, and returns its length.
    #[inline(always)]
    pub(super) fn print(
        &self,
        bytes: &mut [u8; LINE],
        operands: &[u32],
        names: &Names,
        margin: usize,
        nesting: usize,
    ) -> Option<usize> {
        let (mut ids, rest) = operands.split_at(operands.len().min(self.most_ids.into()));
        if ids.len() < self.least_ids.into() {
            return None;
        }
        let mut line = Line { bytes, length: margin };
        let result_type = if self.has_result_type { ids.split_off_first() } else { None };
        if self.has_result {
            let (block, length) = names.block(*ids.split_off_first()?)?;
            line.length = margin.saturating_sub(length + 2);
            line.put(block.last_chunk::<{ BLOCK - 1 }>()?, length - 1)?;
            line.put(b" =  ", 3)?;
            if nesting != 0 {
                line.bytes.get_mut(line.length..line.length + nesting)?.fill(b' ');
            }
        }
        line.length += nesting;
        line.put(&self.name, self.name_length.into())?;
        if let Some(&id) = result_type {
            line.id(names, id)?;
        }
        for &id in ids {
            line.id(names, id)?;
        }
        match (self.others, rest) {
            ([] | [OperandSpec { quantifier: Quantifier::Optional, .. }], []) => Some(line.length),
            _ => line.finish(names, self.others, rest),
        }
    }
}

struct Line<'a> {
    bytes: &'a mut [u8; LINE],
    length: usize,
}

impl Line<'_> {
    /// Copies the whole block, of which the next one overwrites all but `length` bytes.
    #[inline(always)]
    fn put<const N: usize>(&mut self, block: &[u8; N], length: usize) -> Option<()> {
        (self.length <= LINE - N).then(|| {
            self.bytes[self.length..][..N].copy_from_slice(block);
            self.length += length;
        })
    }

    #[inline(always)]
    fn id(&mut self, names: &Names, id: u32) -> Option<()> {
        let (block, length) = names.block(id)?;
        self.put(block, length)
    }

    #[inline(never)]
    fn finish(mut self, names: &Names, mut specs: &[OperandSpec], mut words: &[u32]) -> Option<usize> {
        use OperandKind as K;
        while let [word, rest @ ..] = words {
            let spec = specs.first()?;
            specs = &specs[usize::from(spec.quantifier != Quantifier::Any)..];
            let operand = std::mem::replace(&mut words, rest);
            match spec.kind {
                K::IdRef | K::IdScope => self.id(names, *word)?,
                K::LiteralInteger => {
                    let (digits, length) = (*word < SHORT).then(|| short_digits(*word))?;
                    self.put(b" ", 1)?;
                    self.put(&digits, length)?;
                }
                K::LiteralString => words = self.string(operand)?,
                // A mask has an entry if it has one bit or none, and the other kinds have no table.
                kind => {
                    let entry = kind.table().by_value(*word)?;
                    self.put(b" ", 1)?;
                    let name = entry.name().as_bytes();
                    self.bytes.get_mut(self.length..self.length + name.len())?.copy_from_slice(name);
                    self.length += name.len();
                    if !entry.operands().is_empty() {
                        specs = specs.is_empty().then_some(entry.operands())?;
                    }
                }
            }
        }
        specs.first().is_none_or(|spec| spec.quantifier != Quantifier::One).then_some(self.length)
    }

    /// Prints a string that needs no escapes, and returns the words after it.
    #[inline(always)]
    fn string<'w>(&mut self, words: &'w [u32]) -> Option<&'w [u32]> {
        let (string, rest) = LiteralString::split(words)?;
        self.put(b" \"", 2)?;
        let bytes = string.bytes();
        let mut plain = true;
        for (place, &byte) in self.bytes.get_mut(self.length..self.length + bytes.len())?.iter_mut().zip(&*bytes) {
            plain &= PLAIN[usize::from(byte)];
            *place = byte;
        }
        self.length += bytes.len();
        self.put(b"\"", 1).filter(|()| plain).map(|()| rest)
    }
}

static PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte <= b'~' {
        table[byte as usize] = byte != b'"' && byte != b'\\';
        byte += 1;
    }
    table
};
