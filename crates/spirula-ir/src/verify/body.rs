//! One function: its regions, scopes, operations and exits.

use rustc_hash::FxHashSet;
use spirula_grammar::{Code, OperandKind};

use super::{Site, Verifier};
use crate::limits::MAX_NESTING;
use crate::typing::check_mask;
use crate::{Error, Exit, Func, Function, Local, Op, Operand, Structure, Type, TypeKind, View, When};

/// An open construct.
struct Frame {
    /// The marker that started the current region.
    marker: Op,
    /// The height of the stack of visible values outside the construct.
    outside: usize,
    /// That height where the current region's own values start.
    region: usize,
    /// The marker of the current region of the nearest loop.
    nearest_loop: Option<Op>,
    /// Whether there is a switch with no loop in between.
    in_switch: bool,
    /// Whether it lies in the continuing region of any loop.
    in_continuing: bool,
    /// The bits of a switch's selector.
    mask: u64,
    labels: FxHashSet<u64>,
    defaults: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Unplaced,
    Visible,
    Closed,
}

struct Walk<'v, 'a> {
    verifier: &'v mut Verifier<'a>,
    function: &'a Function,
    view: View<'a>,
    site: Site,
    frames: Vec<Frame>,
    scopes: Vec<Scope>,
    visible: Vec<Local>,
    /// The last instruction that was not a `Param` or `Result`.
    previous: Option<Op>,
    /// Whether markers nest, so that [`Structure`] applies.
    nests: bool,
    /// The positions of the exits that have somewhere to go, and of the markers with first values.
    senders: Vec<usize>,
}

impl Verifier<'_> {
    /// Returns whether the function's instructions are safe to look at.
    pub(super) fn function(&mut self, id: Func) -> bool {
        if self.is_full() || !self.body_handles(id) {
            return false;
        }
        let function = &self.module.functions[id];
        let (body, whole) = (&function.body, Site::Declaration(Operand::Function(id)));
        let parameters = body.order.iter().take_while(|&&local| body[local].op == Op::Param);
        let agree = body.order.is_empty() || parameters.map(|&it| body[it].ty).eq(function.parameters.iter().copied());
        self.require(whole, agree, "wrong type: a function must start with one Param for each of its parameters");
        let mut walk = Walk {
            view: View { module: self.module, body },
            verifier: self,
            function,
            site: whole,
            frames: Vec::new(),
            scopes: vec![Scope::Unplaced; body.local_count()],
            visible: Vec::new(),
            previous: None,
            nests: true,
            senders: Vec::new(),
        };
        for position in 0..body.order.len() {
            if walk.verifier.is_full() {
                return false;
            }
            walk.site = Site::Instruction(id, position);
            walk.instruction(position);
        }
        walk.finish(id);
        true
    }
}

impl Walk<'_, '_> {
    fn require(&mut self, holds: bool, rule: &str) {
        self.verifier.require(self.site, holds, rule);
    }

    fn check(&mut self, outcome: Result<(), Error>) {
        self.verifier.check(self.site, outcome);
    }

    fn instruction(&mut self, position: usize) {
        let body = self.view.body;
        let local = body.order[position];
        let (op, ty, operands) = (body[local].op, body[local].ty, body.operands(local));
        self.placement(op);
        self.uses(operands);
        match op {
            Op::Core(_) | Op::Std(_) => self.operation(op, ty, operands),
            Op::Param | Op::Result => {
                self.require(operands.is_empty(), "a parameter or a result takes no operands");
                self.check(self.view.module.check_storable(ty));
                let is_passed = self.verifier.strict && self.previous.is_some();
                self.require(
                    !is_passed || !self.view.module.is_handle(ty),
                    "an image or a sampler cannot cross an exit",
                );
            }
            _ => {
                self.require(ty == Type::VOID, "wrong type: a marker or an exit has no value");
                self.marker_or_exit(position, op, operands);
            }
        }
        self.verifier.decorations(self.site, body.notes(local).decorations);
        self.require(self.scopes[local.index()] == Scope::Unplaced, "the instruction stands twice in its function");
        self.scopes[local.index()] = Scope::Visible;
        self.visible.push(local);
        match (op, self.previous, self.frames.last_mut()) {
            // A loop's parameters outlive its first region.
            (Op::Param, Some(Op::Loop), Some(frame)) => frame.region = self.visible.len(),
            (Op::Param | Op::Result, ..) => {}
            _ => self.previous = Some(op),
        }
    }

    /// Whether the instruction can follow the one before. A marker also closes the scope of the region before it.
    fn placement(&mut self, op: Op) {
        let has_ended = self.previous.is_some_and(Op::ends_region);
        match op {
            Op::Param => self.require(
                matches!(self.previous, None | Some(Op::Loop | Op::Continuing | Op::Case | Op::Default)),
                "a parameter must stand at the start of a function, a loop, a continuing region or a case",
            ),
            Op::Result => self.require(self.previous == Some(Op::End), "a result must follow the end of a construct"),
            _ if op.separates_regions() || op == Op::End => {
                let is_closed = has_ended || self.previous == Some(Op::Switch);
                self.require(is_closed, "the region before this must end in an exit or a return");
                let height = self.frames.last().map(|frame| if op == Op::End { frame.outside } else { frame.region });
                for local in self.visible.drain(height.unwrap_or(self.visible.len())..) {
                    self.scopes[local.index()] = Scope::Closed;
                }
            }
            _ => {
                self.require(!has_ended, "nothing can follow the exit or return that ends a region");
                self.require(self.previous != Some(Op::Switch), "a switch must start with a case");
            }
        }
    }

    fn uses(&mut self, operands: &[Operand]) {
        for (index, operand) in operands.iter().enumerate() {
            let Some(local) = operand.local() else { continue };
            let fault = match (self.scopes[local.index()], self.view.body[local].op) {
                (Scope::Unplaced, _) => "is not defined before this instruction",
                (Scope::Closed, _) => "is out of scope: a value leaves its region only on an exit",
                (_, Op::Std(_) | Op::Param | Op::Result) => continue,
                (_, Op::Core(code)) if code.has_result() => continue,
                _ => "is an instruction that has no result",
            };
            self.verifier.fail(self.site, format!("operand {} {fault}", index + 1));
        }
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[Operand]) {
        let form = self.view.module.check_instruction_form(op, operands);
        let mut typed = form.and_then(|()| self.view.check_operation(op, ty, operands));
        if self.verifier.strict {
            typed = typed.and_then(|()| self.view.check_exactly(op, ty, operands));
        }
        self.check(typed);
        if matches!(op.code(), Code::Return | Code::ReturnValue) {
            self.check(self.view.check_return(self.function.result, operands));
        }
        if self.verifier.strict && op.ends_region() && op.code() != Code::Unreachable {
            let in_continuing = self.frames.last().is_some_and(|frame| frame.in_continuing);
            self.require(!in_continuing, "a continuing region cannot end its function or invocation");
        }
    }

    fn marker_or_exit(&mut self, position: usize, op: Op, operands: &[Operand]) {
        match op {
            Op::Exit(exit, when) => self.exit(position, exit, when, operands),
            Op::If | Op::Switch => {
                self.open(op);
                self.selection(op, operands);
            }
            Op::Loop => {
                self.open(op);
                let control = operands.iter().take_while(|operand| !operand.is_value()).count();
                self.require(operands[..control].iter().all(|it| it.literal().is_some()), "loop control is literal");
                self.check(check_mask("Loop", OperandKind::LoopControl, &operands[..control]));
                self.senders.push(position);
            }
            Op::Case | Op::Default => {
                if self.next_region(op) {
                    self.case(position, op, operands);
                }
            }
            _ => {
                self.require(operands.is_empty(), "this marker takes no operands");
                self.next_region(op);
            }
        }
    }

    fn open(&mut self, marker: Op) {
        if self.frames.len() == MAX_NESTING {
            self.check(Err(Error::limit(format!("control flow nests deeper than the limit of {MAX_NESTING}"))));
        }
        let outer = self.frames.last();
        self.frames.push(Frame {
            marker,
            outside: self.visible.len(),
            region: self.visible.len(),
            nearest_loop: if marker == Op::Loop { Some(marker) } else { outer.and_then(|it| it.nearest_loop) },
            in_switch: marker == Op::Switch || marker == Op::If && outer.is_some_and(|it| it.in_switch),
            in_continuing: outer.is_some_and(|it| it.in_continuing),
            mask: u64::MAX,
            labels: FxHashSet::default(),
            defaults: 0,
        });
    }

    fn selection(&mut self, op: Op, operands: &[Operand]) {
        let &[subject, Operand::Literal(_)] = operands else {
            return self.require(false, "an if or a switch takes a value and a control mask");
        };
        if self.verifier.strict {
            self.check(check_mask("the selection", OperandKind::SelectionControl, &operands[1..]));
        }
        let ty = self.view.type_of(subject);
        match (op, self.view.module.kind(ty), self.frames.last_mut()) {
            (Op::If, ..) => self.require(ty == Type::BOOL, "wrong type: a condition must be a bool"),
            (_, TypeKind::Int { .. }, Some(frame)) => frame.mask = self.view.module.value_mask(ty),
            _ => self.require(false, "wrong type: a selector must be an integer"),
        }
    }

    /// Returns whether the marker belongs here.
    fn next_region(&mut self, marker: Op) -> bool {
        let fits = matches!(
            (self.frames.last().map(|frame| frame.marker), marker),
            (Some(Op::If), Op::Else)
                | (Some(Op::Loop), Op::Continuing)
                | (Some(Op::Switch | Op::Case | Op::Default), Op::Case | Op::Default)
                | (Some(Op::Else | Op::Continuing | Op::Case | Op::Default), Op::End)
        );
        self.require(fits, "markers must run If Else End, Loop Continuing End, or Switch, cases and End");
        self.nests &= fits;
        if marker == Op::End {
            if let Some(Frame { marker: Op::Case | Op::Default, defaults, .. }) = self.frames.pop() {
                self.require(defaults == 1, "a switch must have exactly one default");
            }
        } else if let Some(frame) = self.frames.last_mut().filter(|_| fits) {
            frame.marker = marker;
            if marker == Op::Continuing {
                (frame.nearest_loop, frame.in_continuing) = (Some(marker), true);
            }
        }
        fits
    }

    fn case(&mut self, position: usize, op: Op, operands: &[Operand]) {
        let (body, Some(frame)) = (self.view.body, self.frames.last_mut()) else { return };
        frame.defaults += usize::from(op == Op::Default);
        let (local, mut words) = (body.order[position], 0);
        for label in body.case_labels(local) {
            words += 2;
            if label > frame.mask {
                self.verifier.fail(self.site, format!("the label {label} has more bits than the selector"));
            } else if !frame.labels.insert(label) {
                self.verifier.fail(self.site, format!("the switch has two cases for the value {label}"));
            }
        }
        self.require(words + body.initial_values(local).len() == operands.len(), "each label takes two literal words");
        self.require(words > 0 || op == Op::Default, "a case must have a label");
        self.senders.push(position);
    }

    fn exit(&mut self, position: usize, exit: Exit, when: When, operands: &[Operand]) {
        let top = self.frames.last();
        let (marker, nearest_loop) = (top.map(|it| it.marker), top.and_then(|it| it.nearest_loop));
        let (allowed, rule) = match exit {
            Exit::Repeat => (
                marker == Some(Op::Continuing) && when == When::Always,
                "only a continuing region itself can repeat, and with no condition",
            ),
            Exit::Fallthrough => {
                (matches!(marker, Some(Op::Case | Op::Default)), "only a case itself can fall through")
            }
            Exit::Yield => (matches!(marker, Some(Op::If | Op::Else)), "only an arm of an if itself can yield"),
            Exit::Continue => (nearest_loop == Some(Op::Loop), "only the body of a loop can continue"),
            Exit::Leave => (top.is_some_and(|it| it.in_switch), "there is no switch to leave, or a loop is in between"),
            Exit::Break => (nearest_loop.is_some(), "there is no loop to break out of"),
        };
        self.require(allowed, rule);
        if allowed {
            self.senders.push(position);
        }
        if when != When::Always {
            let is_bool = operands.first().is_some_and(|&condition| self.view.type_of(condition) == Type::BOOL);
            self.require(is_bool, "wrong type: a condition must be a bool");
        }
        if self.verifier.strict && exit == Exit::Break && nearest_loop == Some(Op::Continuing) {
            let next = self.view.body.order.get(position + 1).map(|&next| self.view.body[next].op);
            let is_last = when != When::Always && matches!(next, Some(Op::Exit(Exit::Repeat, _)));
            self.require(is_last, "a continuing region can only break on a condition, just before it repeats");
        }
    }

    fn finish(&mut self, function: Func) {
        self.require(self.frames.is_empty(), "the function ends inside a construct");
        self.require(
            self.previous.is_none_or(|op| op.ends_region() || !self.frames.is_empty()),
            "the function must end in a return",
        );
        if !self.nests || !self.frames.is_empty() {
            return;
        }
        let (body, structure) = (self.view.body, Structure::new(self.view.body));
        for position in std::mem::take(&mut self.senders) {
            self.site = Site::Instruction(function, position);
            match body.as_exit(body.order[position]) {
                _ if self.verifier.is_full() => return,
                None => self.arguments(body.initial_values(body.order[position]), position),
                Some(exit) => match structure.destination(position, exit.exit) {
                    end if exit.exit == Exit::Fallthrough && body[body.order[end]].op == Op::End => {
                        self.require(false, "the last case cannot fall through");
                    }
                    destination => self.arguments(exit.arguments, destination),
                },
            }
        }
    }

    /// Checks the values that are passed to the receivers after the marker at `destination`.
    fn arguments(&mut self, arguments: &[Operand], destination: usize) {
        let body = self.view.body;
        self.check(self.view.check_arguments(arguments, body.receivers(destination).iter().map(|&it| body[it].ty)));
    }
}
