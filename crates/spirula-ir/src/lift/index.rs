//! The first scan: where each id is defined and annotated, and how functions divide into blocks.

use std::ops::Range;

use spirula_binary::{Binary, IdMap, Instructions, OperandContext, RawInstruction};
use spirula_grammar::{Code, Decoration, ExtSet};

use super::regions::MODULE;
use super::{fixed, groups};
use crate::limits::Budget;
use crate::op::is_terminator;
use crate::spare::renew;
use crate::{Error, Operand, Symbol, Type};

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

#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(super) struct Slot {
    pub(super) entity: Entity,
    /// The type of a value, and `void` for anything else.
    pub(super) ty: Type,
    /// The region that a value belongs to.
    pub(super) region: u32,
    /// The word offset of its definition; zero if it has none.
    pub(super) offset: u32,
    /// The word offset of its `OpName`.
    pub(super) name: u32,
    /// One more than the index of its first annotation.
    pub(super) annotations: u32,
}

impl Default for Slot {
    fn default() -> Self {
        Self { entity: Entity::Unlifted, ty: Type::VOID, region: MODULE, offset: 0, name: 0, annotations: 0 }
    }
}

/// A decoration or a member's name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Annotation {
    pub(super) target: u32,
    pub(super) offset: u32,
    pub(super) member: Option<u32>,
    /// One more than the index of the id's next annotation.
    pub(super) next: u32,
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
    /// The region that it was last lifted into, or that of the module.
    pub(super) region: u32,
}

#[derive(Clone, Debug)]
pub(super) struct FunctionSpan {
    pub(super) words: Range<u32>,
    pub(super) blocks: Range<usize>,
}

#[derive(Default)]
pub(super) struct Index {
    pub(super) slots: IdMap<Slot>,
    pub(super) annotations: Vec<Annotation>,
    /// The word offsets of the instructions outside functions, annotations aside.
    pub(super) declarations: Vec<u32>,
    pub(super) functions: Vec<FunctionSpan>,
    pub(super) blocks: Vec<Block>,
    /// The words from the first name to the last.
    pub(super) names: Range<usize>,
    has_groups: bool,
}

impl Index {
    pub(super) fn scan(&mut self, binary: &Binary<'_>, budget: &mut Budget) -> Result<(), Error> {
        let estimate = (binary.words().len() / 4).min(256);
        self.slots.reset(binary);
        (self.names, self.has_groups) = (0..0, false);
        renew(&mut self.annotations, estimate);
        renew(&mut self.declarations, estimate);
        renew(&mut self.functions, 1);
        renew(&mut self.blocks, 16);
        let (bound, mut instructions) = (binary.header().bound, binary.instructions());
        while let Some(instruction) = instructions.next() {
            self.define(instruction, bound)?;
            self.outside(instruction)?;
            if instruction.code() == Code::Function {
                instructions = self.function(instruction.offset() as u32, instructions, bound)?;
            }
        }
        binary.check_end(&instructions)?;
        if self.has_groups {
            self.annotations = groups::expand(binary, &self.annotations, budget)?;
        }
        for (index, annotation) in self.annotations.iter_mut().enumerate().rev() {
            annotation.next =
                std::mem::replace(&mut self.slots.get_mut(annotation.target).annotations, index as u32 + 1);
        }
        Ok(())
    }

    #[inline(always)]
    fn define(&mut self, instruction: RawInstruction<'_>, bound: u32) -> Result<(), Error> {
        if let Some(word) = instruction.code().result_word() {
            let id = instruction.words().get(word).copied().unwrap_or(0);
            let earlier = &mut self.slots.get_mut(id).offset;
            if *earlier != 0 || id == 0 || id >= bound {
                let error = ill_defined(instruction.code(), instruction.result_id(), *earlier, bound);
                return Err(error.at(instruction.offset() as u32));
            }
            *earlier = instruction.offset() as u32;
        }
        Ok(())
    }

    #[inline(always)]
    fn outside(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let (code, offset) = (instruction.code(), instruction.offset() as u32);
        let mut annotate = |target, member| self.annotations.push(Annotation { target, offset, member, next: 0 });
        match code {
            Code::Name => self.slots.get_mut(fixed::<2>(instruction)?[0]).name = offset,
            Code::Decorate | Code::DecorateId | Code::DecorateString => annotate(fixed::<2>(instruction)?[0], None),
            Code::MemberName | Code::MemberDecorate | Code::MemberDecorateString | Code::MemberDecorateIdEXT => {
                let [target, member, _] = fixed(instruction)?;
                annotate(target, Some(member));
            }
            Code::GroupDecorate => {
                instruction.operand_words().iter().skip(1).for_each(|&target| annotate(target, None));
                self.has_groups = true;
            }
            Code::GroupMemberDecorate => {
                let pairs = instruction.operand_words().get(1..).unwrap_or_default().as_chunks().0;
                pairs.iter().for_each(|&[target, member]| annotate(target, Some(member)));
                self.has_groups = true;
            }
            Code::DecorationGroup | Code::Line | Code::NoLine | Code::Nop => {}
            _ => self.declarations.push(offset),
        }
        if matches!(code, Code::Name | Code::MemberName) {
            let start = if self.names.end == 0 { instruction.offset() } else { self.names.start };
            self.names = start..instruction.offset() + instruction.words().len();
        }
        Ok(())
    }

    /// Scans the rest of the function that starts at word `start`, and returns what follows it.
    fn function<'a>(&mut self, start: u32, mut rest: Instructions<'a>, bound: u32) -> Result<Instructions<'a>, Error> {
        let (first_block, mut open) = (self.blocks.len(), None::<Block>);
        while let Some(instruction) = rest.next() {
            self.define(instruction, bound)?;
            let (code, offset, end) = (instruction.code(), instruction.offset() as u32, rest.offset() as u32);
            match (code, &mut open) {
                // One test, and no jump to guess, for nearly all.
                (_, Some(_)) if (Code::FunctionCall..Code::Phi).contains(&code) => {}
                (Code::Phi, Some(block)) => block.phis_end = end,
                (Code::SelectionMerge | Code::LoopMerge, Some(block)) => block.merge = offset,
                (Code::Label | Code::Function | Code::FunctionEnd, Some(Block { label, .. })) => {
                    return Err(
                        Error::invalid(format!("block %{} ends without a branch or a return", { *label })).at(offset)
                    );
                }
                (_, Some(block)) => {
                    if matches!(code, Code::Branch | Code::BranchConditional | Code::Switch) || is_terminator(code) {
                        self.blocks.push(Block { terminator: offset, ..*block });
                        open = None;
                    }
                }
                (Code::Label, None) => {
                    let [label] = fixed(instruction)?;
                    self.slots.get_mut(label).entity = Entity::Block(self.blocks.len() as u32);
                    open = Some(Block { label, start: end, phis_end: end, ..Block::default() });
                }
                (Code::FunctionEnd, None) => {
                    self.functions.push(FunctionSpan { words: start..offset, blocks: first_block..self.blocks.len() });
                    return Ok(rest);
                }
                (Code::FunctionParameter, None) if self.blocks.len() == first_block => {}
                // Producers put debug scopes between blocks.
                (Code::Line | Code::NoLine | Code::ExtInst, None) => {}
                _ => {
                    return Err(
                        Error::invalid(format!("{} stands in a function but outside any block", { code })).at(offset)
                    );
                }
            }
        }
        Err(Error::invalid("the module is truncated: its last function has no OpFunctionEnd"))
    }
}

#[cold]
fn ill_defined(code: Code, id: Option<u32>, earlier: u32, bound: u32) -> Error {
    Error::invalid(match id {
        None => format!("{code} has no result id"),
        Some(id) if earlier == 0 => format!("id %{id} is not between 0 and the header's id bound of {bound}"),
        Some(id) => format!("id %{id} is already defined at word {earlier}"),
    })
}

/// A decorating instruction's decoration and its parameters.
#[inline(always)]
pub(super) fn split_decoration(instruction: RawInstruction<'_>) -> Option<(Decoration, &[u32])> {
    let start = match instruction.code() {
        Code::Decorate | Code::DecorateId | Code::DecorateString => 2,
        Code::MemberDecorate | Code::MemberDecorateString | Code::MemberDecorateIdEXT => 3,
        _ => return None,
    };
    let (&kind, parameters) = instruction.words().get(start..)?.split_first()?;
    Some((Decoration(kind), parameters))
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
