//! Regions to blocks, in one walk. Each exit is a branch that SPIR-V allows, so no flag is ever needed.
//!
//! A loop's header holds the start of its body, an arm that only exits has no block, and a parameter or result that
//! gets one value from everywhere has no phi. Lifting the output gives the same regions again.

use smallvec::SmallVec;
use spirula_grammar::Code;

use super::Writer;
use super::function::FunctionWriter;
use crate::{Error, Exit, Flags, Local, Op, Operand, When};

/// The words of a loop header's phi: the opcode, type and id, then a value and a block for each of its two edges.
const LOOP_PHI_WORDS: usize = 7;

/// The block that follows a marker.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    /// Zero if its region only exits, and the header branches past it.
    label: u32,
    /// One more than the index of the last edge to it.
    edges: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Edge<'m> {
    from: u32,
    arguments: &'m [Operand],
    /// One more than the index of the previous edge to the same block.
    previous: u32,
}

/// An open construct.
#[derive(Clone, Copy)]
pub(super) struct Open {
    /// The position of its first marker.
    start: usize,
    /// The exit that leads on from the present region.
    onward: Exit,
    /// Whether the present region lies in any continuing region.
    continues: bool,
    /// Where a loop's phis are in the code.
    phis: usize,
}

/// An exit: the position of the marker that it arrives at, and its values. It has none if it is never taken.
#[derive(Clone, Copy)]
struct Jump<'m> {
    exit: Exit,
    marker: usize,
    arguments: &'m [Operand],
}

impl<'m> FunctionWriter<'_, 'm> {
    pub(super) fn control_flow(&mut self, mut position: usize) -> Result<(), Error> {
        while let Some(&local) = self.body.order.get(position) {
            match self.body[local].op {
                Op::Core(code) if crate::op::is_terminator(code) => self.terminator(position),
                Op::Core(_) | Op::Std(_) => {
                    self.operation(local);
                    Ok(1)
                }
                Op::Param | Op::Result => Ok(1),
                Op::If => Ok(self.open_if(position)),
                Op::Switch => self.open_switch(position),
                Op::Loop => Ok(self.open_loop(position)),
                Op::Else | Op::Case | Op::Default | Op::Continuing | Op::End => Ok(self.marker(position)),
                Op::Exit(..) => self.exit(position),
            }
            .map(|taken| position += taken)
            .map_err(|error| error.at(self.body.notes(local).offset))?;
        }
        Ok(())
    }

    fn op_at(&self, position: usize) -> Op {
        self.body[self.body.order[position]].op
    }

    fn continues(&self) -> bool {
        self.scratch.open.last().is_some_and(|open| open.continues)
    }

    fn push(&mut self, start: usize, onward: Exit) {
        let open = Open { start, onward, continues: self.continues(), phis: self.writer.code.words.len() };
        self.scratch.open.push(open);
    }

    fn new_label(&mut self, marker: usize) -> u32 {
        self.scratch.targets[marker].label = self.writer.ids.fresh();
        self.scratch.targets[marker].label
    }

    /// The exit at `position`. All paths through a continuing region must lead to its back edge, even those that
    /// cannot run, so there `OpUnreachable` is an exit too.
    fn jump_at(&self, position: usize) -> Option<Jump<'m>> {
        let (local, structure) = (self.body.order[position], &self.scratch.structure);
        if let Some(view) = self.body.as_exit(local) {
            let marker = structure.destination(position, view.exit);
            return Some(Jump { exit: view.exit, marker, arguments: view.arguments });
        }
        let open = self.scratch.open.last().filter(|open| open.continues);
        let open = open.filter(|_| self.body[local].op.code() == Code::Unreachable)?;
        let marker = match open.onward {
            Exit::Repeat => open.start,
            Exit::Continue => structure.next_marker(open.start),
            _ => structure.end(open.start),
        };
        Some(Jump { exit: open.onward, marker, arguments: &[] })
    }

    /// Notes an edge from the present block, and returns the label that it leads to.
    fn follow(&mut self, jump: Jump<'m>) -> u32 {
        if jump.exit == Exit::Repeat {
            let phis = self.scratch.open.last().map_or(0, |open| open.phis);
            for index in 0..self.body.receivers(jump.marker).len() {
                let end = phis + (index + 1) * LOOP_PHI_WORDS;
                if let Some(&value) = jump.arguments.get(index) {
                    self.writer.code.words[end - 2] = self.writer.ids.word(value);
                }
                self.writer.code.words[end - 1] = self.block;
            }
        } else {
            self.add_edge(jump.marker, jump.arguments);
        }
        self.scratch.targets[jump.marker].label
    }

    fn add_edge(&mut self, marker: usize, arguments: &'m [Operand]) {
        let target = &mut self.scratch.targets[marker];
        self.scratch.edges.push(Edge { from: self.block, arguments, previous: target.edges });
        target.edges = self.scratch.edges.len() as u32;
    }

    /// Writes the `OpLoopMerge` that the present block owes, if it is a loop's header.
    fn declare_loop(&mut self) {
        let Some(start) = self.header_of.take() else { return };
        let label = |marker: usize| self.scratch.targets[marker].label;
        let (merge, continuing) = (self.scratch.structure.end(start), self.scratch.structure.next_marker(start));
        let code = &mut self.writer.code;
        let begun = code.begin(Code::LoopMerge, [label(merge), label(continuing)]);
        code.words.extend(self.body.operands(self.body.order[start]).iter().map_while(|operand| operand.literal()));
        code.end(begun);
    }

    /// A loop's header can neither head a selection nor return, so those go in a block after it.
    fn leave_header(&mut self) {
        if self.header_of.is_some() {
            let label = self.writer.ids.fresh();
            self.declare_loop();
            self.writer.code.write(Code::Branch, [label]);
            self.start_block(label);
        }
    }

    /// Opens an `If` or a `Switch` up to its `OpSelectionMerge`, and returns the id that it tests.
    fn open_selection(&mut self, position: usize, onward: Exit) -> u32 {
        let local = self.body.order[position];
        self.leave_header();
        self.locate(local);
        let (operands, merge) = (self.body.operands(local), self.new_label(self.scratch.structure.end(position)));
        let control = operands.get(1).and_then(|control| control.literal()).unwrap_or(0);
        self.writer.code.write(Code::SelectionMerge, [merge, control]);
        self.push(position, onward);
        self.writer.ids.word(operands[0])
    }

    /// The label for the region after `marker`. If it may `skip` a region that only leaves, that is the merge's.
    fn enter(&mut self, marker: usize, skip: bool) -> u32 {
        if skip && let Some(jump) = self.jump_at(marker + 1) {
            return self.follow(jump);
        }
        self.new_label(marker)
    }

    fn open_if(&mut self, position: usize) -> usize {
        let condition = self.open_selection(position, Exit::Yield);
        let otherwise = self.scratch.structure.next_marker(position);
        // A block may branch to another only once.
        let is_empty = |marker| self.op_at(marker + 1) == Op::Exit(Exit::Yield, When::Always);
        let (skips_then, skips_else) = (is_empty(position) && !is_empty(otherwise), is_empty(otherwise));
        let operands = [condition, self.enter(position, skips_then), self.enter(otherwise, skips_else)];
        self.writer.code.write(Code::BranchConditional, operands);
        self.arrive(position)
    }

    /// Targets stand in the order of their regions, which is the one that fallthrough needs.
    fn open_switch(&mut self, position: usize) -> Result<usize, Error> {
        let body = self.body;
        let ty = self.view().type_of(body.operands(body.order[position])[0]);
        let selector = self.open_selection(position, Exit::Leave);
        let start = self.writer.code.begin(Code::Switch, [selector, 0]);
        let (mut marker, mut may_skip) = (self.scratch.structure.next_marker(position), true);
        while self.op_at(marker) != Op::End {
            let case = body.order[marker];
            let skip = may_skip
                && self.op_at(marker + 1) == Op::Exit(Exit::Leave, When::Always)
                && !self.scratch.fallen_into.contains(&marker);
            may_skip &= !skip;
            let label = self.enter(marker, skip);
            self.add_edge(marker, body.initial_values(case));
            let Writer { ids, code, .. } = self.writer;
            if body[case].op == Op::Default {
                code.words[start + 2] = label;
            } else if body.case_labels(case).next().is_none() {
                return Err(Error::invalid("a case that is not the default needs a label"));
            }
            for value in body.case_labels(case) {
                ids.number(code, ty, value);
                code.words.push(label);
            }
            marker = self.scratch.structure.next_marker(marker);
        }
        self.writer.code.end(start);
        Ok(1)
    }

    fn open_loop(&mut self, position: usize) -> usize {
        let (body, local, before) = (self.body, self.body.order[position], self.block);
        self.locate(local);
        self.declare_loop();
        let header = self.new_label(position);
        self.new_label(self.scratch.structure.next_marker(position));
        self.new_label(self.scratch.structure.end(position));
        self.writer.code.write(Code::Branch, [header]);
        self.start_block(header);
        self.push(position, Exit::Continue);
        for (&parameter, &initial) in body.receivers(position).iter().zip(body.initial_values(local)) {
            let Writer { ids, code, .. } = self.writer;
            let (ty, initial, id) = (ids.ty(body[parameter].ty), ids.word(initial), ids.define(parameter));
            // The back edge fills in the last two words. One that is never taken passes the phi itself.
            code.write(Code::Phi, [ty, id, initial, before, id, 0]);
            self.writer.annotate_local(id, body, parameter);
        }
        self.header_of = Some(position);
        1
    }

    fn marker(&mut self, position: usize) -> usize {
        match (self.op_at(position), self.scratch.open.last_mut()) {
            (Op::Continuing, Some(open)) => (open.onward, open.continues) = (Exit::Repeat, true),
            (Op::End, _) => _ = self.scratch.open.pop(),
            _ => {}
        }
        self.arrive(position)
    }

    /// Starts the block after a marker, with its phis. Returns how many instructions that dealt with.
    fn arrive(&mut self, marker: usize) -> usize {
        let Target { label, edges: mut link } = self.scratch.targets[marker];
        if label == 0 {
            return 2;
        }
        self.start_block(label);
        let receivers = self.body.receivers(marker);
        let mut edges = SmallVec::<[Edge<'m>; 4]>::new();
        while link != 0 && !receivers.is_empty() {
            edges.push(self.scratch.edges[link as usize - 1]);
            link = self.scratch.edges[link as usize - 1].previous;
        }
        edges.reverse();
        receivers.iter().enumerate().for_each(|(index, &receiver)| self.receive(receiver, index, &edges));
        1 + receivers.len()
    }

    fn receive(&mut self, receiver: Local, index: usize, edges: &[Edge<'m>]) {
        let (body, Writer { ids, code, .. }) = (self.body, &mut *self.writer);
        let ty = body[receiver].ty;
        let mut values = edges.iter().map(|edge| edge.arguments.get(index).copied());
        let Some(first) = values.next() else {
            ids.locals[receiver.index()] = Operand::Literal(ids.undefined(ty));
            return;
        };
        // A phi could need capabilities that the value does not, and cannot take every type.
        let is_non_uniform = |local: Local| body[local].flags.contains(Flags::NON_UNIFORM);
        if let Some(first) = first.filter(|first| !is_non_uniform(receiver) || first.local().is_none_or(is_non_uniform))
            && values.all(|value| value.is_some_and(|value| ids.resolve(value) == ids.resolve(first)))
        {
            ids.locals[receiver.index()] = ids.resolve(first);
            return;
        }
        let (type_id, id) = (ids.ty(ty), ids.define(receiver));
        let start = code.begin(Code::Phi, [type_id, id]);
        for edge in edges {
            let value = match edge.arguments.get(index) {
                Some(&value) => ids.word(value),
                None => ids.undefined(ty),
            };
            code.words.extend([value, edge.from]);
        }
        code.end(start);
        self.writer.annotate_local(id, body, receiver);
    }

    fn terminator(&mut self, position: usize) -> Result<usize, Error> {
        if self.jump_at(position).is_some() {
            return self.exit(position);
        }
        if self.continues() {
            return Err(Error::invalid(format!("{} cannot stand in a loop's continuing region", self.op_at(position))));
        }
        self.leave_header();
        self.operation(self.body.order[position]);
        Ok(1)
    }

    /// Writes an exit. A conditional one shares its branch with an unconditional one that follows.
    fn exit(&mut self, position: usize) -> Result<usize, Error> {
        let local = self.body.order[position];
        let jump = self.jump_at(position).expect("an exit stands here");
        let condition = self.body.as_exit(local).and_then(|view| view.condition);
        let mut other =
            condition.filter(|_| self.op_at(position + 1).ends_region()).and_then(|_| self.jump_at(position + 1));
        other = other.filter(|other| other.marker != jump.marker);
        let taken = 1 + usize::from(other.is_some());
        let condition = condition.map(|(value, sense)| (self.writer.ids.word(value), sense));
        if self.breaks_from_continuing(position, jump) && other.is_none_or(|other| other.exit != Exit::Repeat) {
            return Err(Error::invalid("a continuing region can only break on a condition, just before it repeats"));
        }
        self.locate(local);
        self.declare_loop();
        let target = self.follow(jump);
        let Some((condition, sense)) = condition else {
            self.writer.code.write(Code::Branch, [target]);
            return Ok(taken);
        };
        let next = match other {
            Some(other) => self.follow(other),
            None => self.writer.ids.fresh(),
        };
        let (on_true, on_false) = if sense { (target, next) } else { (next, target) };
        self.writer.code.write(Code::BranchConditional, [condition, on_true, on_false]);
        if other.is_none() {
            self.start_block(next);
        }
        Ok(taken)
    }

    fn breaks_from_continuing(&self, position: usize, jump: Jump<'m>) -> bool {
        let structure = &self.scratch.structure;
        jump.exit == Exit::Break && position > structure.next_marker(structure.construct(position))
    }
}
