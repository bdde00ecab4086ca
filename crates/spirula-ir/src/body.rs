//! A function's instructions.

use std::ops::{Index, IndexMut, Range};

use crate::limits::MAX_OPERANDS;
use crate::spare::renew;
use crate::{Decorations, LineId, Local, Op, OpSet, Operand, Symbol, Type};

bitflags::bitflags! {
    /// The decorations that every rewrite has to carry over.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// The value may differ between invocations, although it selects a descriptor.
        const NON_UNIFORM = 1;
        /// The operation may not be fused or reassociated.
        const NO_CONTRACTION = 2;
        /// Half precision is enough.
        const RELAXED_PRECISION = 4;
    }
}

/// An instruction, in 16 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The type of its value; `void` if it has none.
    pub ty: Type,
    start: u32,
    length: [u8; 3],
    /// The decorations that affect its meaning.
    pub flags: Flags,
}

impl Inst {
    /// How many operands it has.
    #[inline(always)]
    pub fn operand_count(&self) -> u32 {
        let [a, b, c] = self.length;
        // With the byte that follows, this is one load.
        u32::from_le_bytes([a, b, c, self.flags.bits()]) & 0xff_ffff
    }

    #[inline(always)]
    fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.operand_count() as usize
    }
}

/// What is known of an instruction besides its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notes {
    /// Its name.
    pub name: Symbol,
    /// Its place in the source.
    pub line: LineId,
    /// Its decorations, other than its [`Flags`].
    pub decorations: Decorations,
    /// The word offset of the SPIR-V instruction that it came from, or zero.
    pub offset: u32,
}

impl Notes {
    /// Nothing known.
    pub const NONE: Self = Self { name: Symbol::EMPTY, line: LineId::NONE, decorations: Decorations::NONE, offset: 0 };

    /// Only the place, for an instruction that helps to implement this one.
    #[must_use]
    pub fn place(self) -> Self {
        Self { line: self.line, offset: self.offset, ..Self::NONE }
    }
}

/// The code of a function: an arena of instructions, and the order of those that are part of it.
///
/// A pass takes `order`, and pushes back what it keeps and what it adds. See [`Op`] for the structure.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The function's parameters, then its outermost region.
    pub order: Vec<Local>,
    insts: Vec<(Inst, Notes)>,
    operands: Vec<Operand>,
    /// Holds the operation of every instruction, whatever is done to it.
    ops: OpSet,
    /// Whether any instruction may have flags.
    has_flags: bool,
}

impl Body {
    /// An empty body with room for this many instructions.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut body = Self::default();
        body.renew(capacity);
        body
    }

    /// Empties it, and makes room for this many instructions.
    pub(crate) fn renew(&mut self, capacity: usize) {
        renew(&mut self.order, capacity);
        renew(&mut self.insts, capacity);
        renew(&mut self.operands, 2 * capacity);
        (self.ops, self.has_flags) = (OpSet::default(), false);
    }

    /// The size of the arena. Every local's index is below this.
    #[inline]
    pub fn local_count(&self) -> usize {
        self.insts.len()
    }

    /// How many instructions and operands a copy of it holds, as a measure for budgets.
    pub fn size(&self) -> usize {
        self.insts.len() + self.operands.len()
    }

    /// Makes an instruction without placing it.
    #[inline(always)]
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Operand], notes: Notes) -> Local {
        self.stage_all(operands);
        self.create_staged(op, ty, operands.len(), notes)
    }

    /// Stores an operand ahead of its instruction.
    #[inline(always)]
    pub(crate) fn stage(&mut self, operand: Operand) {
        self.operands.push(operand);
    }

    /// The last `count` operands that were staged.
    #[inline]
    pub(crate) fn last_staged(&self, count: usize) -> &[Operand] {
        &self.operands[self.operands.len() - count..]
    }

    /// Makes an instruction of the last `count` operands that were staged.
    #[inline(always)]
    pub(crate) fn create_staged(&mut self, op: Op, ty: Type, count: usize, notes: Notes) -> Local {
        let (local, (start, length)) = (Local(self.insts.len() as u32), self.staged(count));
        self.ops.insert(op);
        self.insts.push((Inst { op, ty, start, length, flags: Flags::empty() }, notes));
        local
    }

    /// Makes an instruction and places it last.
    #[inline(always)]
    pub fn append(&mut self, op: Op, ty: Type, operands: &[Operand], notes: Notes) -> Local {
        let local = self.create(op, ty, operands, notes);
        self.order.push(local);
        local
    }

    /// Makes a copy of an instruction with operands of its own, without placing it.
    pub fn duplicate(&mut self, local: Local) -> Local {
        let mut copy = self[local];
        let range = copy.range();
        copy.start = self.operands.len() as u32;
        self.operands.extend_from_within(range);
        self.insts.push((copy, *self.notes(local)));
        Local(self.insts.len() as u32 - 1)
    }

    /// An instruction's operands.
    #[inline(always)]
    pub fn operands(&self, local: Local) -> &[Operand] {
        &self.operands[self[local].range()]
    }

    /// An instruction's operands, to change.
    #[inline]
    pub fn operands_mut(&mut self, local: Local) -> &mut [Operand] {
        let range = self[local].range();
        &mut self.operands[range]
    }

    /// Calls `visit` with each operand of the placed instructions, in order.
    #[inline(always)]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        for_each_run(&self.order, &self.insts, |run| self.operands[run].iter().for_each(|&it| visit(it)));
    }

    /// Replaces each operand of the placed instructions by what `change` makes of it.
    #[inline(always)]
    pub fn map_operands(&mut self, mut change: impl FnMut(Operand) -> Operand) {
        for_each_run(&self.order, &self.insts, |run| self.operands[run].iter_mut().for_each(|it| *it = change(*it)));
    }

    /// Gives an instruction other operands.
    pub fn set_operands(&mut self, local: Local, operands: &[Operand]) {
        self.stage_all(operands);
        let (start, length) = self.staged(operands.len());
        let inst = &mut self.insts[local.index()].0;
        (inst.start, inst.length) = (start, length);
    }

    /// Turns an instruction into another that gives the same value.
    pub fn replace(&mut self, local: Local, op: impl Into<Op>, operands: &[Operand]) {
        let op = op.into();
        self.ops.insert(op);
        self.insts[local.index()].0.op = op;
        self.set_operands(local, operands);
    }

    /// Every instruction, placed or not, by its local.
    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = &Inst> {
        self.insts.iter().map(|it| &it.0)
    }

    /// The type of every instruction, placed or not.
    #[inline]
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.instructions().map(|inst| inst.ty)
    }

    /// The flags that any instruction has, placed or not.
    pub fn all_flags(&self) -> Flags {
        if self.has_flags {
            self.instructions().fold(Flags::empty(), |all, inst| all | inst.flags)
        } else {
            Flags::empty()
        }
    }

    /// The operations that it may hold.
    #[inline]
    pub fn ops(&self) -> &OpSet {
        &self.ops
    }

    /// An instruction's flags, to change. Unlike indexing, this keeps what is known of the [operations](Self::ops).
    #[inline]
    pub fn flags_mut(&mut self, local: Local) -> &mut Flags {
        self.has_flags = true;
        &mut self.insts[local.index()].0.flags
    }

    /// An instruction's name, place and decorations.
    #[inline]
    pub fn notes(&self, local: Local) -> &Notes {
        &self.insts[local.index()].1
    }

    /// An instruction's name, place and decorations, to change.
    #[inline]
    pub fn notes_mut(&mut self, local: Local) -> &mut Notes {
        &mut self.insts[local.index()].1
    }

    #[inline(always)]
    fn stage_all(&mut self, operands: &[Operand]) {
        // A call to copy memory costs more than the few operands that most instructions have.
        match *operands {
            [a] => self.operands.push(a),
            [a, b] => self.operands.extend_from_slice(&[a, b]),
            [] => {}
            [a, b, c] => self.operands.extend_from_slice(&[a, b, c]),
            _ => self.operands.extend_from_slice(operands),
        }
    }

    #[inline(always)]
    fn staged(&self, count: usize) -> (u32, [u8; 3]) {
        assert!(count <= MAX_OPERANDS, "callers refuse what has more operands");
        let [a, b, c, _] = (count as u32).to_le_bytes();
        ((self.operands.len() - count) as u32, [a, b, c])
    }
}

/// Most instructions' operands lie next to those of the one before. A loop over each such run spares a guess at where
/// each instruction ends.
#[inline(always)]
fn for_each_run(order: &[Local], insts: &[(Inst, Notes)], mut visit: impl FnMut(Range<usize>)) {
    let mut ranges = order.iter().map(|local| insts[local.index()].0.range());
    let mut next = ranges.next();
    while let Some(mut run) = next {
        next = ranges.find(|range| {
            let is_apart = range.start != run.end;
            if !is_apart {
                run.end = range.end;
            }
            is_apart
        });
        visit(run);
    }
}

impl Index<Local> for Body {
    type Output = Inst;

    #[inline(always)]
    fn index(&self, local: Local) -> &Inst {
        &self.insts[local.index()].0
    }
}

impl IndexMut<Local> for Body {
    #[inline]
    fn index_mut(&mut self, local: Local) -> &mut Inst {
        (self.ops, self.has_flags) = (OpSet::ALL, true);
        &mut self.insts[local.index()].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hot_types_stay_small() {
        assert_eq!(size_of::<Inst>(), 16);
        assert_eq!(size_of::<Operand>(), 8);
        assert_eq!(size_of::<Result<(), crate::Error>>(), size_of::<usize>());
    }
}
