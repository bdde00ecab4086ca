//! Follows a function's declared merges, with a stack of open constructs in place of recursion.
//!
//! Nothing is restructured. A branch is either an exit that an open construct allows, or it leads on within the region.
//! A block where two arms meet before their merge is therefore lifted into both, which SPIR-V permits: invocations are
//! only promised to reconverge at the merge.

use smallvec::SmallVec;
use spirula_binary::RawInstruction;
use spirula_grammar::Code;

use super::fixed;
use super::function::FunctionLifter;
use super::index::Block;
use super::regions::MODULE;
use crate::limits::MAX_NESTING;
use crate::{Error, Exit, LineId, Op, Operand, Type, When};

/// What to do next.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Go to a label with `arguments`, which were `received` for it or else come along one edge.
    Goto { label: u32, received: bool },
    /// The region has ended.
    Close,
}

/// An open construct.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) next: Next,
    /// The label of the header block.
    pub(super) header: u32,
    /// The word offset to blame.
    pub(super) offset: u32,
    /// The label of the merge block; zero if there is none.
    pub(super) merge: u32,
    merge_reached: bool,
    continue_reached: bool,
    /// The region around the construct.
    outer_region: u32,
    /// The region of a loop's parameters.
    parameter_region: u32,
    /// For each kind of exit, the label it goes to (or zero) and the index of that construct's frame.
    pub(super) exits: [(u32, usize); 6],
}

/// The region that follows the current one.
#[derive(Clone, Copy)]
pub(super) enum Next {
    /// The else arm, which starts at this label; zero if it cannot run.
    Else(u32),
    /// The continuing region, which starts at this label.
    Continuing(u32),
    /// The top of the stack of cases, unless the stack is down to this height.
    Case(usize),
    End,
}

/// In the order of precedence where two lead to the same block.
const EXITS: [Exit; 6] = [Exit::Yield, Exit::Leave, Exit::Fallthrough, Exit::Continue, Exit::Break, Exit::Repeat];

impl FunctionLifter<'_, '_> {
    pub(super) fn control_flow(&mut self) -> Result<(), Error> {
        let entry = self.lifter.index.blocks[self.span.blocks.start];
        if entry.phis_end != entry.start {
            return Err(Error::invalid("the first block of a function cannot have an OpPhi"));
        }
        self.arguments.clear();
        let (mut step, mut blame) = (Step::Goto { label: entry.label, received: false }, entry.terminator);
        loop {
            step = match step {
                Step::Goto { label, received } => match self.exit_to(label) {
                    Some(exit) => self.take_exit(exit, None, blame).map(|()| Step::Close),
                    None => self.enter(label, received, &mut blame),
                },
                Step::Close => match self.frames.last() {
                    Some(frame) => {
                        blame = frame.offset;
                        self.next_region(*frame)
                    }
                    None => return Ok(()),
                },
            }
            .map_err(|error| error.at(blame))?;
        }
    }

    pub(super) fn exit_to(&self, label: u32) -> Option<Exit> {
        let exits = &self.frames.last()?.exits;
        EXITS.into_iter().find(|&exit| label != 0 && exits[exit as usize].0 == label)
    }

    fn take_exit(&mut self, exit: Exit, condition: Option<(Operand, When)>, offset: u32) -> Result<(), Error> {
        let owner = self.top().exits[exit as usize].1;
        self.frames[owner].merge_reached |= matches!(exit, Exit::Yield | Exit::Leave | Exit::Break);
        self.frames[owner].continue_reached |= exit == Exit::Continue;
        match condition {
            Some((condition, when)) => self.emit_with_arguments(Op::Exit(exit, when), &[condition], offset),
            None => self.emit_with_arguments(Op::Exit(exit, When::Always), &[], offset),
        }
    }

    pub(super) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a construct is open")
    }

    /// Lifts a block into the current region, and sets `blame` to its terminator.
    fn enter(&mut self, label: u32, received: bool, blame: &mut u32) -> Result<Step, Error> {
        let (block, region) = (*self.block(label)?, self.region);
        if block.reserved != 0 || block.region != MODULE && self.lifter.regions.is_open(block.region) {
            return Err(Error::invalid(format!("the branch to %{label} is not structured"))
                .with_help("a branch may only leave for its own merge, or the nearest loop's or switch's"));
        }
        self.block(label)?.region = region;
        *blame = block.terminator;
        let merge = (block.merge != 0).then(|| self.lifter.at(block.merge));
        let mut received = received.then_some(region);
        if let Some(merge) = merge.filter(|merge| merge.code() == Code::LoopMerge) {
            self.open_loop(block, merge)?;
            received = Some(self.top().parameter_region);
        }
        self.straight_code(block, received)?;
        let terminator = self.lifter.at(block.terminator);
        let selection = merge.filter(|merge| merge.code() == Code::SelectionMerge).map(fixed::<2>).transpose()?;
        match (terminator.code(), selection) {
            (Code::BranchConditional, Some([merge, control])) => self.open_if(label, terminator, merge, control),
            (Code::BranchConditional, None) => self.conditional_exit(label, terminator),
            (Code::Switch, Some([merge, control])) => self.open_switch(label, terminator, merge, control),
            (Code::Switch, None) => Err(Error::invalid("OpSwitch is not structured: it needs an OpSelectionMerge")),
            (code, Some(_)) => Err(Error::invalid(format!("OpSelectionMerge cannot be followed by {code}"))),
            (Code::Branch, None) => self.branch(label, fixed::<1>(terminator)?[0]),
            _ => Ok(Step::Close),
        }
    }

    pub(super) fn branch(&mut self, from: u32, to: u32) -> Result<Step, Error> {
        self.follow_edge(from, to)?;
        Ok(Step::Goto { label: to, received: false })
    }

    /// Opens a construct whose `merge` is reached by `exit`, and its first region.
    pub(super) fn push_frame(
        &mut self,
        next: Next,
        header: u32,
        offset: u32,
        merge: u32,
        exit: Exit,
    ) -> Result<(), Error> {
        if self.frames.len() >= MAX_NESTING {
            return Err(Error::limit(format!("control flow nests deeper than the limit of {MAX_NESTING}")));
        }
        let mut exits = self.frames.last().map_or([(0, 0); 6], |outer| outer.exits);
        for local in [Exit::Yield, Exit::Fallthrough, Exit::Repeat] {
            exits[local as usize].0 = 0;
        }
        exits[exit as usize] = (merge, self.frames.len());
        if merge != 0 {
            self.block(merge)?.reserved += 1;
        }
        let outer_region = self.region;
        self.open_region();
        let (merge_reached, continue_reached, parameter_region) = (false, false, MODULE);
        self.frames.push(Frame {
            next,
            header,
            offset,
            merge,
            merge_reached,
            continue_reached,
            outer_region,
            parameter_region,
            exits,
        });
        Ok(())
    }

    fn condition(&mut self, id: u32) -> Result<Operand, Error> {
        match self.value(id)? {
            (condition, Type::BOOL) => Ok(condition),
            _ => Err(self.lifter.misuse(id, "a bool")),
        }
    }

    fn open_if(&mut self, header: u32, branch: RawInstruction<'_>, merge: u32, control: u32) -> Result<Step, Error> {
        let ([condition, then, mut otherwise], offset) = (fixed(branch)?, branch.offset() as u32);
        let mut condition = self.condition(condition)?;
        self.block_index(otherwise)?;
        if then == otherwise && then != merge {
            (condition, otherwise) = (self.lifter.module.splat(Type::BOOL, 1).into(), 0);
        }
        self.emit(Op::If, Type::VOID, &[condition, Operand::Literal(control)], offset);
        self.push_frame(Next::Else(otherwise), header, offset, merge, Exit::Yield)?;
        self.branch(header, then)
    }

    /// A conditional branch with no merge of its own.
    fn conditional_exit(&mut self, from: u32, branch: RawInstruction<'_>) -> Result<Step, Error> {
        let [condition, on_true, on_false] = fixed(branch)?;
        if on_true == on_false {
            return self.branch(from, on_true);
        }
        // The exit that goes further becomes the conditional one, so a back edge is never.
        let (true_exit, false_exit) = (self.exit_to(on_true), self.exit_to(on_false));
        let (exit, when, taken, other) = if true_exit > false_exit {
            (true_exit, When::True, on_true, on_false)
        } else {
            (false_exit, When::False, on_false, on_true)
        };
        match exit {
            Some(Exit::Repeat) => Err(Error::invalid("a back edge's other target must be its loop's merge block")),
            Some(exit) => {
                let condition = self.condition(condition)?;
                self.follow_edge(from, taken)?;
                self.take_exit(exit, Some((condition, when)), branch.offset() as u32)?;
                self.branch(from, other)
            }
            // Both ways stay in the region, so they can only meet where it yields.
            None => {
                let merge = self.frames.last().map_or(0, |frame| frame.exits[Exit::Yield as usize].0);
                self.open_if(from, branch, merge, 0)
            }
        }
    }

    fn open_loop(&mut self, header: Block, instruction: RawInstruction<'_>) -> Result<(), Error> {
        let [merge, continuing, _] = fixed(instruction)?;
        instruction.for_each_operand(&(), drop)?;
        self.block_index(merge)?;
        let control: SmallVec<[_; 2]> =
            instruction.operand_words()[2..].iter().map(|&word| Operand::Literal(word)).collect();
        self.emit_with_arguments(Op::Loop, &control, header.merge)?;
        self.push_frame(Next::Continuing(continuing), header.label, header.merge, merge, Exit::Break)?;
        self.block(continuing)?.reserved += 1;
        let (index, parameter_region) = (self.frames.len() - 1, self.region);
        let frame = self.top();
        frame.parameter_region = parameter_region;
        frame.exits[Exit::Leave as usize].0 = 0;
        frame.exits[Exit::Continue as usize] = (continuing, index);
        self.receive(Op::Param, header.label)?;
        self.open_region();
        Ok(())
    }

    fn next_region(&mut self, frame: Frame) -> Result<Step, Error> {
        self.lifter.regions.close(self.region);
        match frame.next {
            Next::Else(label) => {
                self.start_last_region(Op::Else, frame);
                if label == 0 { Ok(self.unreachable(frame)) } else { self.branch(frame.header, label) }
            }
            Next::Continuing(label) => {
                self.start_last_region(Op::Continuing, frame);
                self.block(label)?.reserved -= 1;
                let index = self.frames.len() - 1;
                self.top().exits[Exit::Continue as usize].0 = 0;
                self.top().exits[Exit::Repeat as usize] = (frame.header, index);
                self.arrive(Op::Param, label, frame.continue_reached, frame)
            }
            Next::Case(height) if self.cases.len() > height => self.next_case(frame, height),
            Next::Case(_) | Next::End => {
                self.frames.pop();
                self.lifter.regions.close(frame.parameter_region);
                self.region = frame.outer_region;
                self.emit(Op::End, Type::VOID, &[], frame.offset);
                if frame.merge != 0 {
                    self.block(frame.merge)?.reserved -= 1;
                }
                self.arrive(Op::Result, frame.merge, frame.merge_reached, frame)
            }
        }
    }

    fn start_last_region(&mut self, marker: Op, frame: Frame) {
        self.emit(marker, Type::VOID, &[], frame.offset);
        self.top().next = Next::End;
        self.open_region();
    }

    /// Goes on at a merge or continue block, unless no exit leads there.
    fn arrive(&mut self, receiver: Op, label: u32, reached: bool, frame: Frame) -> Result<Step, Error> {
        if !reached {
            return Ok(self.unreachable(frame));
        }
        self.receive(receiver, label)?;
        Ok(Step::Goto { label, received: true })
    }

    fn unreachable(&mut self, frame: Frame) -> Step {
        self.line = LineId::NONE;
        self.emit(Code::Unreachable.into(), Type::VOID, &[], frame.offset);
        Step::Close
    }
}
