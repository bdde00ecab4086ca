//! Most instructions are some ids and then some plain numbers, and print without a walk over the grammar.

use std::sync::LazyLock;

use spirula_grammar::{Category, Code, OperandKind, Quantifier};

use super::names::BLOCK;

/// The opcodes of the core specification lie below this.
const COMMON: u16 = 512;

#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub name: [u8; BLOCK],
    pub name_length: u8,
    /// How many of the operand words are ids, at most.
    pub ids: u16,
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

    fn of(code: Code) -> Option<Self> {
        let entry = code.entry()?;
        let mut shape = Self { name_length: entry.name().len() as u8, ..Self::default() };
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
