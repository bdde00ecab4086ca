use std::ops::Range;

use spirula_grammar::Code;

use crate::module::{Inst, Module};

/// Where the definitions lie that dominate the current instruction without a doubt, if they come before it.
pub(super) struct Near {
    /// The offset of the first function.
    functions: u32,
    /// The current function's first block, and the current block.
    first_block: Range<u32>,
    block: Range<u32>,
}

impl Near {
    pub(super) fn new(module: &Module<'_>) -> Self {
        // Before the first function, nothing is far.
        Self { functions: module.functions.first().map_or(0, |it| it.start), first_block: 0..0, block: 0..u32::MAX }
    }

    #[inline]
    pub(super) fn advance(&mut self, inst: Inst<'_>) {
        if inst.code() == Code::Function {
            (self.first_block, self.block) = (0..0, 0..0);
        } else if inst.code() == Code::Label
            && let Some(block) = inst.module.definition(inst.id()).block().map(|index| inst.module.blocks[index])
        {
            self.block = block.label..block.terminator;
            if self.first_block.end == 0 {
                self.first_block = self.block.clone();
            }
        }
    }

    #[inline]
    pub(super) fn holds(&self, offset: u32) -> bool {
        offset < self.functions || self.block.contains(&offset) || self.first_block.contains(&offset)
    }
}
