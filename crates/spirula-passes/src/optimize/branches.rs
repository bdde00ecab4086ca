//! Propagates constants through control flow, and removes the regions that cannot run.
//!
//! It is one walk, so a chain of conditions that each follow from the last is settled at once. A construct through
//! which one straight path is left is dissolved into the region around it. A parameter or result that gets one value
//! from everywhere is replaced by that value.

use std::ops::Range;

use spirula_grammar::Code;
use spirula_ir::{Exit, Local, Op, Operand, Type, When};

use super::editor::Editor;
use super::fold;
use crate::rewrite::Operands;

/// What is known of the marker at a position.
#[derive(Clone, Copy, Default)]
struct Marker {
    /// How many exits in its region go to another part of its own construct.
    own_exits: u32,
    /// For the start of a construct, the marker of the region that the survey is in.
    latest: u32,
    is_dissolved: bool,
    is_reached: bool,
}

/// The values that have been passed to a receiver, those that are undefined aside.
#[derive(Clone, Copy, PartialEq)]
enum Passed {
    Nothing,
    One(Operand),
    Several,
}

/// An open construct that stays.
struct Frame {
    start: usize,
    /// The marker of the present region.
    region: usize,
    /// The markers of the regions that may run.
    runs: Range<usize>,
}

struct Walk<'e, 'm> {
    editor: &'e mut Editor<'m>,
    order: &'e [Local],
    markers: Vec<Marker>,
    /// By position.
    passed: Vec<Passed>,
    /// By local.
    positions: Vec<u32>,
    frames: Vec<Frame>,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.has(Op::opens_construct) {
        return;
    }
    editor.survey();
    let (order, positions) = (editor.take_order(), vec![0; editor.body.local_count()]);
    let (markers, passed) = (vec![Marker::default(); order.len()], vec![Passed::Nothing; order.len()]);
    let mut walk = Walk { editor, order: &order, markers, passed, positions, frames: Vec::new() };
    walk.count_exits();
    let mut position = 0;
    while position < order.len() {
        position = walk.step(position);
    }
}

impl Walk<'_, '_> {
    fn op(&self, position: usize) -> Op {
        self.editor.body[self.order[position]].op
    }

    fn next_marker(&self, marker: usize) -> usize {
        self.editor.structure.next_marker(marker)
    }

    fn count_exits(&mut self) {
        let mut open = Vec::new();
        for (position, local) in self.order.iter().enumerate() {
            self.positions[local.index()] = position as u32;
            match self.op(position) {
                Op::Exit(exit, _) => {
                    let owner = self.editor.structure.construct(position);
                    let region = if exit == Exit::Fallthrough { owner } else { self.markers[owner].latest as usize };
                    self.markers[region].own_exits += 1;
                }
                Op::End => _ = open.pop(),
                op if op.opens_construct() || op.separates_regions() => {
                    open.extend(op.opens_construct().then_some(position));
                    self.markers[open.last().copied().unwrap_or(position)].latest = position as u32;
                }
                _ => {}
            }
        }
    }

    /// Deals with the instruction at `position`, and returns the position of the next one that can run.
    fn step(&mut self, position: usize) -> usize {
        let local = self.order[position];
        self.editor.update(local);
        match self.op(position) {
            Op::If | Op::Switch | Op::Loop => self.open(position),
            Op::Else | Op::Case | Op::Default | Op::Continuing | Op::End => self.enter(position),
            Op::Exit(exit, _) => self.exit(position, exit),
            op if op.ends_region() => {
                self.editor.keep(local);
                self.region_end()
            }
            _ => {
                match fold::constant(self.editor, local) {
                    Some(value) => self.editor.alias(local, value),
                    None => self.editor.keep(local),
                }
                position + 1
            }
        }
    }

    fn region_end(&self) -> usize {
        self.frames.last().map_or(self.order.len(), |frame| self.next_marker(frame.region))
    }

    fn open(&mut self, start: usize) -> usize {
        let (op, end) = (self.op(start), self.editor.structure.end(start));
        let subject = self.editor.body.operands(self.order[start]).first().and_then(|&it| self.editor.scalar_bits(it));
        let first = match (op, subject) {
            (Op::Loop, _) | (Op::If, Some(1..)) => Some(start),
            (Op::If, Some(0)) => Some(self.next_marker(start)),
            (Op::Switch, _) => self.chosen_case(start, subject),
            _ => None,
        };
        if let Some(first) = first.filter(|&first| self.dissolve(start, first)) {
            self.editor.update(self.order[first]);
            let initial = if op == Op::If { &[] } else { self.editor.body.initial_values(self.order[first]) };
            return self.editor.jump(self.order, first, &Operands::from_slice(initial));
        }
        let runs = match (op, first) {
            (Op::If, Some(arm)) => arm..arm + 1,
            (Op::Switch, Some(case)) => self.narrow_switch(case),
            _ => start..end,
        };
        self.frames.push(Frame { start, region: start, runs });
        self.enter(start)
    }

    fn cases(&self, first: usize) -> impl Iterator<Item = usize> {
        let next = |&case: &usize| Some(self.next_marker(case)).filter(|&next| self.op(next) != Op::End);
        std::iter::successors(Some(first), next)
    }

    /// The one case that the switch can jump to.
    fn chosen_case(&self, start: usize, selector: Option<u64>) -> Option<usize> {
        let (body, first) = (&self.editor.body, self.next_marker(start));
        let Some(selector) = selector else { return self.cases(first).nth(1).is_none().then_some(first) };
        let labelled = self.cases(first).find(|&case| body.case_labels(self.order[case]).any(|it| it == selector));
        labelled.or_else(|| self.cases(first).find(|&case| self.op(case) == Op::Default))
    }

    /// The cases that `first` can fall into, of which one then is the default.
    fn narrow_switch(&mut self, first: usize) -> Range<usize> {
        let falls = |case: usize| {
            let mut position = case + 1;
            while position < self.next_marker(case) && !matches!(self.op(position), Op::Exit(Exit::Fallthrough, _)) {
                position = 1 + if self.op(position).opens_construct() {
                    self.editor.structure.end(position)
                } else {
                    position
                };
            }
            position < self.next_marker(case)
        };
        let last = self.cases(first).find(|&case| !falls(case)).unwrap_or(first);
        if !self.cases(first).take_while(|&case| case <= last).any(|case| self.op(case) == Op::Default) {
            self.editor.body[self.order[first]].op = Op::Default;
        }
        first..last + 1
    }

    /// Dissolves the construct, if each region on the way from `first` can only be left for the next at its very end.
    fn dissolve(&mut self, start: usize, first: usize) -> bool {
        let mut region = first;
        loop {
            let (next, own_exits) = (self.next_marker(region), self.markers[region].own_exits);
            match (self.op(next - 1), own_exits) {
                (_, 0) => break,
                (Op::Exit(Exit::Repeat, _), 2) if self.always_breaks(next - 2) => break,
                (Op::Exit(Exit::Fallthrough, _), 1) => region = next,
                (Op::Exit(exit, _), 1) if self.editor.structure.construct(next - 1) == start => match exit {
                    Exit::Repeat => return false,
                    Exit::Continue => region = next,
                    _ => break,
                },
                _ => return false,
            }
        }
        let mut marker = start;
        while self.op(marker) != Op::End {
            marker = self.next_marker(marker);
            self.markers[marker].is_dissolved = true;
        }
        true
    }

    /// Whether the exit at `position` is taken, if that is known.
    fn is_taken(&self, position: usize) -> Option<bool> {
        let Some((condition, sense)) = self.editor.body.as_exit(self.order[position])?.condition else {
            return Some(true);
        };
        Some((self.editor.scalar_bits(condition)? != 0) == sense)
    }

    fn always_breaks(&self, position: usize) -> bool {
        matches!(self.op(position), Op::Exit(Exit::Break, _)) && self.is_taken(position) == Some(true)
    }

    fn exit(&mut self, position: usize, exit: Exit) -> usize {
        let (local, destination) = (self.order[position], self.editor.structure.destination(position, exit));
        let is_taken = self.is_taken(position);
        if is_taken == Some(false) {
            self.editor.changed = true;
            return position + 1;
        }
        let arguments = Operands::from_slice(self.editor.body.as_exit(local).map_or(&[], |exit| exit.arguments));
        if self.markers[destination].is_dissolved {
            return self.editor.jump(self.order, destination, &arguments);
        }
        self.pass(destination, &arguments);
        self.editor.keep(local);
        let is_conditional = !self.op(position).ends_region();
        // A continuing region has to end in its back edge, even if that is never taken.
        if is_conditional && (is_taken.is_none() || matches!(self.op(position + 1), Op::Exit(Exit::Repeat, _))) {
            return position + 1;
        }
        if is_conditional {
            self.editor.body.replace(local, Op::Exit(exit, When::Always), &arguments);
            self.editor.changed = true;
        }
        self.region_end()
    }

    fn pass(&mut self, marker: usize, arguments: &[Operand]) {
        self.markers[marker].is_reached = true;
        for (passed, &value) in self.passed[marker + 1..].iter_mut().zip(arguments) {
            *passed = match *passed {
                _ if self.editor.is_undefined(value) => *passed,
                Passed::Nothing => Passed::One(value),
                Passed::One(other) if other == value => *passed,
                _ => Passed::Several,
            };
        }
    }

    /// Goes on after a marker of a construct that stays.
    fn enter(&mut self, marker: usize) -> usize {
        let (op, local) = (self.op(marker), self.order[marker]);
        let frame = self.frames.last_mut().expect("a construct is open");
        frame.region = marker;
        let (start, mut runs) = (frame.start, frame.runs.contains(&marker));
        match op {
            Op::Case | Op::Default if !runs => {
                self.editor.changed = true;
                return self.next_marker(marker);
            }
            Op::Case | Op::Default | Op::Loop => {
                self.pass(marker, &Operands::from_slice(self.editor.body.initial_values(local)));
            }
            Op::Continuing | Op::End => runs = self.markers[marker].is_reached,
            _ => {}
        }
        self.editor.keep(local);
        if op == Op::End {
            self.frames.pop();
        }
        if !runs && op != Op::Switch {
            self.editor.changed |= self.op(marker + 1).code() != Code::Unreachable;
            self.editor.emit(local, Code::Unreachable, Type::VOID, &[]);
            return self.region_end();
        }
        let receivers = self.editor.receivers(self.order, marker);
        // A loop's parameters are visible in its continuing region.
        let visible =
            if op == Op::Continuing { start + 1 + self.editor.receivers(self.order, start).len() } else { start };
        for (index, &receiver) in receivers.iter().enumerate() {
            self.editor.keep(receiver);
            let is_visible =
                |value: Operand| value.local().is_none_or(|it| (self.positions[it.index()] as usize) < visible);
            let value = match self.passed[marker + 1 + index] {
                _ if op == Op::Loop => self.invariant(start, index),
                Passed::Nothing => Some(self.editor.undefined(self.editor.body[receiver].ty)),
                Passed::One(value) if is_visible(value) => Some(value),
                _ => None,
            };
            if let Some(value) = value.filter(|&value| self.editor.can_alias(receiver, value)) {
                self.editor.alias(receiver, value);
            }
        }
        marker + 1 + receivers.len()
    }

    /// The first value of a loop's parameter, if the loop never gives it another.
    fn invariant(&self, start: usize, index: usize) -> Option<Operand> {
        let (body, parameter) = (&self.editor.body, self.order[start + 1 + index]);
        let initial = *body.initial_values(self.order[start]).get(index)?;
        match body.as_exit(self.order[self.editor.structure.end(start) - 1]) {
            Some(repeat) if repeat.exit == Exit::Repeat => {
                [initial, parameter.into()].contains(repeat.arguments.get(index)?).then_some(initial)
            }
            _ => Some(initial),
        }
    }
}
