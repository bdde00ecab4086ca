//! Visits and rewrites the ids among operands.

use alloc::vec::Vec;

use spirula_grammar::{Category, OperandKind};

use crate::{Binary, Error, LazyContext, OperandContext, RawInstruction};

impl RawInstruction<'_> {
    /// Calls `visit` with the kind and value of each id, in order.
    ///
    /// That includes the result type and result, and the ids among the parameters of masks, decorations and modes.
    #[inline]
    pub fn for_each_id(
        self,
        context: &impl OperandContext,
        mut visit: impl FnMut(OperandKind, u32),
    ) -> Result<(), Error> {
        self.for_each_operand(context, |operand| {
            if operand.kind.category() == Category::Id {
                visit(operand.kind, operand.words[0]);
            }
        })
    }

    /// Appends its words to `words`, with each id replaced by what `map` gives. On an error it appends nothing.
    #[inline]
    pub fn map_ids(
        self,
        context: &impl OperandContext,
        words: &mut Vec<u32>,
        mut map: impl FnMut(OperandKind, u32) -> u32,
    ) -> Result<(), Error> {
        let start = words.len();
        words.extend_from_slice(self.words());
        let mut at = start + 1;
        let walked = self.for_each_operand(context, |operand| {
            if operand.kind.category() == Category::Id {
                words[at] = map(operand.kind, operand.words[0]);
            }
            at += operand.words.len();
        });
        walked.inspect_err(|_| words.truncate(start))
    }
}

impl Binary<'_> {
    /// A copy of the module with each id replaced by what `map` gives, and the lowest bound above them.
    ///
    /// It fails on an opcode or enumerant that the grammar lacks, whose ids cannot be told from its literals.
    ///
    /// ```
    /// # let words = [0x0723_0203, 0x0001_0000, 0, 8, 0, 0x4_0015, 7, 32, 0];
    /// # let binary = spirula_binary::Binary::from_words(&words)?;
    /// let shifted = binary.map_ids(|_, id| id + 100)?;
    /// assert_eq!(shifted[3..], [108, 0, 0x4_0015, 107, 32, 0]);
    /// # Ok::<(), spirula_binary::Error>(())
    /// ```
    pub fn map_ids(&self, mut map: impl FnMut(OperandKind, u32) -> u32) -> Result<Vec<u32>, Error> {
        let context = LazyContext::new(self);
        let mut words = Vec::with_capacity(self.words().len());
        words.extend(&self.words()[..crate::HEADER_WORDS]);
        let mut highest = 0;
        for instruction in self.instructions() {
            instruction.map_ids(&context, &mut words, |kind, id| {
                let id = map(kind, id);
                highest = highest.max(id);
                id
            })?;
        }
        words[3] = highest.saturating_add(1);
        Ok(words)
    }
}
