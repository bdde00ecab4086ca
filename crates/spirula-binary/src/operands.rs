//! Splits an instruction into operands, driven by the grammar's tables.

use spirula_grammar::{Category, Code, ExtSet, OperandKind, OperandSpec, Quantifier};

use crate::shape::Shape;
use crate::{Error, ErrorKind, LiteralString, RawInstruction};

/// One operand. A pair comes as two, and an enumerant's parameters come after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawOperand<'a> {
    /// What it is. A switch's case values are `LiteralContextDependentNumber`.
    pub kind: OperandKind,
    /// At least one word; more only for strings and wide numbers.
    pub words: &'a [u32],
}

/// What operands depend on outside their own instruction.
pub trait OperandContext {
    /// How many words a literal takes that has the type of the value `selector`.
    fn selector_words(&self, selector: u32) -> usize;

    /// The set that the id `import` stands for. The operands of an unknown set count as ids.
    fn ext_set(&self, import: u32) -> Option<ExtSet>;
}

/// No context: switches are 32 bits wide, and the operands of extended instructions are ids.
impl OperandContext for () {
    fn selector_words(&self, _: u32) -> usize {
        1
    }

    fn ext_set(&self, _: u32) -> Option<ExtSet> {
        None
    }
}

impl<'a> RawInstruction<'a> {
    /// Calls `visit` with each operand in order, the result type and result included.
    ///
    /// On an error, the operands before the fault have been visited.
    #[inline]
    pub fn for_each_operand(
        self,
        context: &impl OperandContext,
        mut visit: impl FnMut(RawOperand<'a>),
    ) -> Result<(), Error> {
        let Some(shape) = Shape::of(self.code(), self.operand_words().len()) else { return self.walk(context, visit) };
        for (index, word) in self.operand_words().iter().enumerate() {
            visit(RawOperand { kind: shape.kind(index), words: core::slice::from_ref(word) });
        }
        Ok(())
    }

    /// The operands after the first `skip`, if each is one id or one word of a number, as in most instructions.
    ///
    /// This is the quickest way to them. On `None`, use [`for_each_operand`](Self::for_each_operand).
    #[inline]
    #[doc(hidden)]
    pub fn plain_operands(self, skip: usize) -> Option<impl ExactSizeIterator<Item = (OperandKind, u32)>> {
        let shape = Shape::of(self.code(), self.operand_words().len())?;
        let words = self.operand_words().get(skip..)?.iter().enumerate();
        Some(words.map(move |(index, &word)| (shape.kind(skip + index), word)))
    }

    #[inline]
    fn walk(self, context: &impl OperandContext, visit: impl FnMut(RawOperand<'a>)) -> Result<(), Error> {
        let code = self.code();
        let mut walk = Walk { instruction: self, rest: self.operand_words(), context, visit };
        let walked = code.entry().ok_or(ErrorKind::UnknownOpcode(code)).and_then(|entry| walk.list(entry.operands()));
        match (walked, walk.rest.len()) {
            (Ok(()), 0) => Ok(()),
            (Ok(()), extra) => Err(Error::at(self.offset(), ErrorKind::ExtraWords(code, extra))),
            (Err(kind), _) => Err(Error::at(self.offset(), kind)),
        }
    }
}

struct Walk<'a, 'c, C, V> {
    instruction: RawInstruction<'a>,
    rest: &'a [u32],
    context: &'c C,
    visit: V,
}

const IDS: &[OperandSpec] = &[OperandSpec { kind: OperandKind::IdRef, quantifier: Quantifier::Any }];

impl<'a, C: OperandContext, V: FnMut(RawOperand<'a>)> Walk<'a, '_, C, V> {
    /// Recursion is as deep as the grammar nests, since `OpSpecConstantOp` may not hold itself.
    #[inline(always)]
    fn list(&mut self, specs: &[OperandSpec]) -> Result<(), ErrorKind> {
        for spec in specs {
            if spec.kind == OperandKind::LiteralExtInstInteger {
                return self.extended_instruction();
            }
            match spec.quantifier {
                Quantifier::Optional if self.rest.is_empty() => {}
                Quantifier::One | Quantifier::Optional => self.operand(spec.kind)?,
                Quantifier::Any => {
                    while !self.rest.is_empty() {
                        self.operand(spec.kind)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn operand(&mut self, kind: OperandKind) -> Result<(), ErrorKind> {
        use OperandKind as K;
        match kind {
            K::IdRef | K::IdResult | K::IdResultType | K::LiteralInteger => self.take(kind, 1).map(drop),
            _ => self.complex_operand(kind),
        }
    }

    fn complex_operand(&mut self, kind: OperandKind) -> Result<(), ErrorKind> {
        use OperandKind as K;
        match kind {
            K::LiteralString if !self.rest.is_empty() => {
                let unterminated = ErrorKind::UnterminatedString(self.instruction.code());
                self.take(kind, LiteralString::split(self.rest).ok_or(unterminated)?.0.words().len())?;
            }
            // Always the last operand, so its type need not be looked up.
            K::LiteralContextDependentNumber => _ = self.take(kind, self.rest.len().max(1))?,
            K::LiteralSpecConstantOpInteger => self.nested_operation()?,
            K::PairLiteralIntegerIdRef => {
                let words = self.context.selector_words(self.instruction.words()[1]);
                self.take(K::LiteralContextDependentNumber, words.max(1))?;
                self.take(K::IdRef, 1)?;
            }
            K::PairIdRefLiteralInteger | K::PairIdRefIdRef => {
                self.take(K::IdRef, 1)?;
                self.take(if kind == K::PairIdRefIdRef { K::IdRef } else { K::LiteralInteger }, 1)?;
            }
            _ => {
                let value = self.take(kind, 1)?;
                match kind.category() {
                    Category::ValueEnum => self.parameters(kind, value)?,
                    Category::BitEnum => {
                        let mut bits = value;
                        while bits != 0 {
                            self.parameters(kind, 1 << bits.trailing_zeros())?;
                            bits &= bits - 1;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn parameters(&mut self, kind: OperandKind, value: u32) -> Result<(), ErrorKind> {
        self.list(kind.table().by_value(value).ok_or(ErrorKind::UnknownEnumerant(kind, value))?.operands())
    }

    fn extended_instruction(&mut self) -> Result<(), ErrorKind> {
        let number = self.take(OperandKind::LiteralExtInstInteger, 1)?;
        let set = self.context.ext_set(self.instruction.words()[3]);
        self.list(set.and_then(|set| set.table().by_value(number)).map_or(IDS, |entry| entry.operands()))?;
        // A later version of a non-semantic set may add operands, which can only be ids.
        if !self.rest.is_empty() && set.is_some_and(ExtSet::is_non_semantic) { self.list(IDS) } else { Ok(()) }
    }

    fn nested_operation(&mut self) -> Result<(), ErrorKind> {
        let kind = OperandKind::LiteralSpecConstantOpInteger;
        let number = self.take(kind, 1)?;
        let code = u16::try_from(number).ok().map(Code);
        let code = code.filter(|&code| code.has_result_type() && code != Code::SpecConstantOp);
        self.list(&code.and_then(Code::entry).ok_or(ErrorKind::UnknownEnumerant(kind, number))?.operands()[2..])
    }

    /// Visits the next `count` words as one operand, and returns the first.
    #[inline]
    fn take(&mut self, kind: OperandKind, count: usize) -> Result<u32, ErrorKind> {
        let Some((words, rest)) = self.rest.split_at_checked(count) else {
            return Err(ErrorKind::MissingOperand(self.instruction.code(), kind));
        };
        self.rest = rest;
        (self.visit)(RawOperand { kind, words });
        Ok(words[0])
    }
}
