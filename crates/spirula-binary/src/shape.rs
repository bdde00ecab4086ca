//! A short cut for the many instructions whose operands are all single ids and integers.

use spirula_grammar::{Code, OperandKind as K, OperandSpec, Quantifier};

/// The opcodes below this are those of the core, which make up nearly all of any module.
const CODES: usize = 512;

/// The operands' kinds, for an instruction with a number of operand words in this range.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// The last stands for all that follow.
    kinds: [K; 6],
    least: u8,
    most: u8,
}

static SHAPES: [Shape; CODES] = {
    let mut shapes = [Shape::NONE; CODES];
    let mut entries = Code::table().entries();
    while let [entry, rest @ ..] = entries
        && (entry.value() as usize) < CODES
    {
        shapes[entry.value() as usize] = Shape::new(entry.operands());
        entries = rest;
    }
    shapes
};

impl Shape {
    const NONE: Self = Self { kinds: [K::IdRef; 6], least: 1, most: 0 };
    const LAST: usize = Self::NONE.kinds.len() - 1;

    /// Covers the operands up to the first that is not plain, if an instruction may end there.
    const fn new(specs: &[OperandSpec]) -> Self {
        let mut shape = Self { least: 0, ..Self::NONE };
        let mut index = 0;
        while index < specs.len() {
            let OperandSpec { kind, quantifier } = specs[index];
            let is_plain = index <= Self::LAST
                && matches!(
                    kind,
                    K::IdRef
                        | K::IdResult
                        | K::IdResultType
                        | K::IdScope
                        | K::IdMemorySemantics
                        | K::LiteralInteger
                        | K::LiteralContextDependentNumber
                );
            match (is_plain, quantifier) {
                (false, Quantifier::One) => return Self::NONE,
                (false, _) => break,
                (true, Quantifier::One) => (shape.least, shape.most) = (index as u8 + 1, index as u8 + 1),
                (true, Quantifier::Optional) => shape.most = index as u8 + 1,
                (true, Quantifier::Any) => shape.most = u8::MAX,
            }
            let mut place = index;
            while place <= Self::LAST {
                shape.kinds[place] = kind;
                place += 1;
            }
            index += 1;
        }
        shape
    }

    /// The shape of an instruction with this many operand words, if each is one operand of a kind known beforehand.
    #[inline]
    pub(crate) fn of(code: Code, words: usize) -> Option<&'static Self> {
        SHAPES.get(usize::from(code.0)).filter(|shape| (shape.least.into()..=shape.most.into()).contains(&words))
    }

    #[inline]
    pub(crate) fn kind(&self, index: usize) -> K {
        self.kinds[index.min(Self::LAST)]
    }
}
