//! Most instructions are some ids and then some plain numbers, and print without a walk over the grammar.

use std::sync::LazyLock;

use spirula_grammar::{Category, Code, OperandKind, Quantifier};

use super::names::{BLOCK, Names};
use crate::number::{SHORT, short_digits};

/// The room for one line. A longer one is left to the general printer.
pub(super) const LINE: usize = 160;

/// The opcodes of the core specification lie below this.
const COMMON: u16 = 512;

#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    name: [u8; BLOCK],
    name_length: u8,
    has_result_type: bool,
    has_result: bool,
    /// How many of the operand words are ids, at most.
    ids: u16,
    /// The counts of operand words that have this shape.
    least: u16,
    most: u16,
}

impl Shape {
    /// By opcode.
    pub(super) fn table() -> &'static [Option<Self>] {
        static SHAPES: LazyLock<Vec<Option<Shape>>> = LazyLock::new(|| (0..COMMON).map(Code).map(Shape::of).collect());
        &SHAPES
    }

    #[inline]
    pub(super) fn fits(&self, operand_words: usize) -> bool {
        (usize::from(self.least)..=usize::from(self.most)).contains(&operand_words)
    }

    /// Prints operands that [fit](Self::fits) over a line of spaces, and returns the length, or else `None`.
    #[inline(always)]
    pub(super) fn print(
        &self,
        line: &mut [u8; LINE],
        operands: &[u32],
        names: &Names,
        margin: usize,
        nesting: usize,
    ) -> Option<usize> {
        let (mut ids, numbers) = operands.split_at(operands.len().min(self.ids.into()));
        let result_type = if self.has_result_type { ids.split_off_first() } else { None };
        let mut at = margin;
        if self.has_result {
            let (block, length) = names.block(*ids.split_off_first()?)?;
            at = margin.saturating_sub(length + 2);
            put(line, &mut at, block.last_chunk::<{ BLOCK - 1 }>()?, length - 1)?;
            put(line, &mut at, b" =  ", 3)?;
            if nesting != 0 {
                line.get_mut(at..at + nesting)?.fill(b' ');
            }
        }
        at += nesting;
        put(line, &mut at, &self.name, self.name_length.into())?;
        if let Some(&id) = result_type {
            let (block, length) = names.block(id)?;
            put(line, &mut at, block, length)?;
        }
        for &id in ids {
            let (block, length) = names.block(id)?;
            put(line, &mut at, block, length)?;
        }
        for &number in numbers {
            let (digits, length) = (number < SHORT).then(|| short_digits(number))?;
            put(line, &mut at, b" ", 1)?;
            put(line, &mut at, &digits, length)?;
        }
        Some(at)
    }

    fn of(code: Code) -> Option<Self> {
        let entry = code.entry()?;
        let mut shape = Self {
            name_length: entry.name().len() as u8,
            has_result_type: code.has_result_type(),
            has_result: code.has_result(),
            ..Self::default()
        };
        shape.name.get_mut(..entry.name().len())?.copy_from_slice(entry.name().as_bytes());
        for spec in entry.operands() {
            let is_id = spec.kind.category() == Category::Id || spec.kind == OperandKind::PairIdRefIdRef;
            if !(is_id && shape.ids == shape.most || spec.kind == OperandKind::LiteralInteger) {
                return (spec.quantifier != Quantifier::One).then_some(shape);
            }
            shape.least += u16::from(spec.quantifier == Quantifier::One);
            shape.most = shape.most.saturating_add(if spec.quantifier == Quantifier::Any { u16::MAX } else { 1 });
            if is_id {
                shape.ids = shape.most;
            }
        }
        Some(shape)
    }
}

/// Copies the whole block, of which the next one overwrites all but `length` bytes.
#[inline(always)]
fn put<const N: usize>(line: &mut [u8; LINE], at: &mut usize, block: &[u8; N], length: usize) -> Option<()> {
    (*at <= LINE - N).then(|| {
        line[*at..][..N].copy_from_slice(block);
        *at += length;
    })
}
