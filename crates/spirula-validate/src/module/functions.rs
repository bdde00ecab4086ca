//! Where functions and blocks lie.

use std::ops::Range;

use super::{Inst, Models, Module};

pub(crate) struct Function {
    pub id: u32,
    /// The offset of its `OpFunction`.
    pub start: u32,
    /// The offset past its `OpFunctionEnd`.
    pub end: u32,
    /// Its range of [`Module::blocks`], which is empty for a declaration.
    pub blocks: Range<usize>,
    /// The models of the entry points whose call trees hold it.
    pub models: Models,
    /// Its range of `Module::calls`.
    pub(super) calls: Range<usize>,
}

impl Function {
    /// From its `OpFunction` to its `OpFunctionEnd`.
    pub(crate) fn instructions<'a>(&self, module: &'a Module<'a>) -> impl Iterator<Item = Inst<'a>> + use<'a> {
        module.between(self.start, self.end)
    }
}

/// Each field but `function` is an instruction's offset.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub label: u32,
    /// Its last `OpSelectionMerge` or `OpLoopMerge`, or 0.
    pub merge: u32,
    pub terminator: u32,
    /// An index in [`Module::functions`].
    pub function: u32,
}

impl Module<'_> {
    /// The index in [`functions`](Self::functions) of the function with this id.
    pub(crate) fn function_index(&self, id: u32) -> Option<usize> {
        let offset = self.definition(id).offset;
        self.functions.binary_search_by_key(&offset, |function| function.start).ok()
    }
}

impl<'a> Inst<'a> {
    /// The index in [`Module::functions`] of the function that holds it.
    #[inline]
    pub(crate) fn function_index(self) -> Option<usize> {
        let functions = &self.module.functions;
        let index = functions.partition_point(|function| function.start <= self.offset()).checked_sub(1)?;
        (self.offset() < functions[index].end).then_some(index)
    }

    #[inline]
    pub(crate) fn function(self) -> Option<&'a Function> {
        self.function_index().map(|index| &self.module.functions[index])
    }

    /// The index in [`Module::blocks`] of the block that holds it.
    pub(crate) fn block_index(self) -> Option<usize> {
        let blocks = &self.module.blocks;
        let index = blocks.partition_point(|block| block.label <= self.offset()).checked_sub(1)?;
        (self.offset() <= blocks[index].terminator).then_some(index)
    }
}
