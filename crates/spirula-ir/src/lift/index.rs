//! The first scan: where each id is defined and annotated, and how functions divide into blocks.

use std::ops::Range;

use spirula_binary::{Binary, IdMap, OperandContext, RawInstruction};
use spirula_grammar::{Code, ExtSet};

use super::fixed;
use crate::op::is_terminator;
use crate::{Error, Operand, Symbol};

/// What an id stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Entity {
    /// Nothing, or not yet anything.
    #[default]
    Unlifted,
    Operand(Operand),
    /// The block with this index.
    Block(u32),
    FunctionType,
    Set(Option<ExtSet>, Symbol),
    /// Debug information that was not asked for.
    Dropped,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    pub(super) entity: Entity,
    /// The word offset of its definition; zero if it has none.
    pub(super) offset: u32,
    /// The word offset of its `OpName`.
    pub(super) name: u32,
    /// One more than the index of its last annotation.
    pub(super) annotations: u32,
}

/// A decoration, a member's name, or the application of a decoration group.
#[derive(Clone, Copy, Debug)]
pub(super) struct Annotation {
    pub(super) offset: u32,
    pub(super) member: Option<u32>,
    /// One more than the index of the id's previous annotation.
    pub(super) previous: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Block {
    pub(super) label: u32,
    /// The word offset after the label.
    pub(super) start: u32,
    /// The word offset after the last phi.
    pub(super) phis_end: u32,
    /// The word offset of its merge instruction, or zero.
    pub(super) merge: u32,
    pub(super) terminator: u32,
    /// How many open constructs wait to continue here. Only their exits may branch to it.
    pub(super) reserved: u32,
    /// The region that it was last lifted into, or zero.
    pub(super) region: u32,
}

#[derive(Clone, Debug)]
pub(super) struct FunctionSpan {
    pub(super) words: Range<u32>,
    pub(super) blocks: Range<usize>,
}

pub(super) struct Index {
    pub(super) slots: IdMap<Slot>,
    pub(super) annotations: Vec<Annotation>,
    /// The word offsets of the instructions outside functions, annotations aside.
    pub(super) declarations: Vec<u32>,
    pub(super) functions: Vec<FunctionSpan>,
    pub(super) blocks: Vec<Block>,
}

impl Index {
    pub(super) fn new(binary: &Binary<'_>) -> Result<Self, Error> {
        let estimate = (binary.words().len() / 4).min(256);
        let mut index = Self {
            slots: IdMap::new(binary),
            annotations: Vec::with_capacity(estimate),
            declarations: Vec::with_capacity(estimate),
            functions: Vec::new(),
            blocks: Vec::with_capacity(16),
        };
        let bound = binary.header().bound;
        let mut in_function = false;
        for instruction in binary.instructions() {
            let offset = instruction.offset() as u32;
            if instruction.code().has_result() {
                index.define(instruction, bound).map_err(|error| error.at(offset))?;
            }
            in_function = if in_function { index.in_function(instruction) } else { index.outside(instruction) }
                .map_err(|error| error.at(offset))?;
        }
        if in_function {
            return Err(Error::invalid("the module is truncated: its last function has no OpFunctionEnd"));
        }
        Ok(index)
    }

    #[inline]
    fn define(&mut self, instruction: RawInstruction<'_>, bound: u32) -> Result<(), Error> {
        let id = instruction
            .result_id()
            .ok_or_else(|| Error::invalid(format!("{} has no result id", instruction.code())))?;
        if id == 0 || id >= bound {
            return Err(Error::invalid(format!("id %{id} is not between 0 and the header's id bound of {bound}")));
        }
        let slot = self.slots.get_mut(id);
        if slot.offset != 0 {
            return Err(Error::invalid(format!("id %{id} is already defined at word {}", slot.offset)));
        }
        slot.offset = instruction.offset() as u32;
        Ok(())
    }

    /// Returns whether a function has begun.
    #[inline]
    fn outside(&mut self, instruction: RawInstruction<'_>) -> Result<bool, Error> {
        let offset = instruction.offset() as u32;
        match instruction.code() {
            Code::Name => self.slots.get_mut(fixed::<2>(instruction)?[0]).name = offset,
            Code::Decorate | Code::DecorateId | Code::DecorateString => {
                self.annotate(fixed::<2>(instruction)?[0], None, offset);
            }
            Code::MemberName | Code::MemberDecorate | Code::MemberDecorateString | Code::MemberDecorateIdEXT => {
                let [target, member, _] = fixed(instruction)?;
                self.annotate(target, Some(member), offset);
            }
            Code::GroupDecorate => {
                instruction.operand_words().iter().skip(1).for_each(|&target| self.annotate(target, None, offset));
            }
            Code::GroupMemberDecorate => {
                for &[target, member] in instruction.operand_words().get(1..).unwrap_or_default().as_chunks().0 {
                    self.annotate(target, Some(member), offset);
                }
            }
            Code::DecorationGroup | Code::Line | Code::NoLine | Code::Nop => {}
            Code::Function => {
                self.declarations.push(offset);
                self.functions
                    .push(FunctionSpan { words: offset..offset, blocks: self.blocks.len()..self.blocks.len() });
                return Ok(true);
            }
            _ => self.declarations.push(offset),
        }
        Ok(false)
    }

    fn annotate(&mut self, target: u32, member: Option<u32>, offset: u32) {
        let slot = self.slots.get_mut(target);
        self.annotations.push(Annotation { offset, member, previous: slot.annotations });
        slot.annotations = self.annotations.len() as u32;
    }

    /// Returns whether the function goes on.
    #[inline]
    fn in_function(&mut self, instruction: RawInstruction<'_>) -> Result<bool, Error> {
        let (code, offset) = (instruction.code(), instruction.offset() as u32);
        let end = offset + instruction.words().len() as u32;
        if let Some(block) = self.blocks.last_mut().filter(|block| block.terminator == 0) {
            match code {
                // One test, and no jump to guess, for nearly all.
                _ if (Code::FunctionCall..Code::Phi).contains(&code) => {}
                Code::Phi => block.phis_end = end,
                Code::SelectionMerge | Code::LoopMerge => block.merge = offset,
                Code::Branch | Code::BranchConditional | Code::Switch => block.terminator = offset,
                Code::Label | Code::Function | Code::FunctionEnd => {
                    return Err(Error::invalid(format!("block %{} ends without a branch or a return", block.label)));
                }
                _ if is_terminator(code) => block.terminator = offset,
                _ => {}
            }
            return Ok(true);
        }
        let function = self.functions.last_mut().expect("a function has begun");
        match code {
            Code::Label => {
                let [label] = fixed(instruction)?;
                self.slots.get_mut(label).entity = Entity::Block(self.blocks.len() as u32);
                self.blocks.push(Block { label, start: end, phis_end: end, ..Block::default() });
                function.blocks.end = self.blocks.len();
            }
            Code::FunctionEnd => function.words.end = offset,
            Code::FunctionParameter if function.blocks.is_empty() => {}
            // Producers put debug scopes between blocks.
            Code::Line | Code::NoLine | Code::ExtInst => {}
            _ => return Err(Error::invalid(format!("{code} stands in a function but outside any block"))),
        }
        Ok(code != Code::FunctionEnd)
    }
}

impl OperandContext for Index {
    /// Switches are taken apart by hand, where the selector's type is known.
    fn selector_words(&self, _: u32) -> usize {
        1
    }

    fn ext_set(&self, import: u32) -> Option<ExtSet> {
        if let Entity::Set(set, _) = self.slots.get(import).entity { set } else { None }
    }
}
