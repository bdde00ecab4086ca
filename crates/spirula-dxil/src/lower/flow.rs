//! Regions become blocks, and their parameters and results become phis.
//!
//! Readers of DXIL have to find the structure again, so it is kept plain: every construct is left through its own end,
//! and the function through its one return.
//! An exit that would jump further goes there with a flag, and is taken again from the region around. Invocations thus
//! also meet where the module has them meet. Cases that fall through become a series of `if`s.

use smallvec::SmallVec;
use spirula_grammar::Code as C;
use spirula_ir::{Error, Exit, Op as IrOp, Operand, When};

use super::{Inst, Lowering, Vals};
use crate::code::{Dx, Op, Ty, Val};
use crate::{Stage, refusal};

/// Where an edge leads in the end: where an exit of the IR does, or to the function's one return.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Yield,
    Fallthrough,
    Continue,
    Leave,
    Break,
    Return,
}

struct Edge<'b> {
    source: Val<'b>,
    exit: Way,
    values: Vals<'b>,
}

/// A block where paths meet.
struct Join<'b> {
    label: Val<'b>,
    /// The exit that ends here. Others go on.
    own: Way,
    edges: Vec<Edge<'b>>,
}

enum Kind<'b> {
    Function,
    /// With the label of its second arm, unless that is empty.
    If(Option<Val<'b>>),
    /// With the labels of the cases to come, the next one last. A lone case has none.
    Switch(Vec<Val<'b>>),
    /// A switch with fallthrough, and for each case to come whether it is chosen.
    Series(Vec<Val<'b>>),
    /// A case of that. What falls out of it is preceded by `true`.
    Case,
    Loop(Loop<'b>),
}

struct Loop<'b> {
    header: Val<'b>,
    phis: Vals<'b>,
    /// `None` once the continuing region has begun.
    next: Option<Join<'b>>,
    /// A phi that counts its rounds, in case it turns out to have no way out.
    rounds: Val<'b>,
}

struct Frame<'b> {
    kind: Kind<'b>,
    end: Join<'b>,
}

#[derive(Default)]
pub(super) struct Flow<'b> {
    frames: Vec<Frame<'b>>,
    loops: usize,
}

impl Flow<'_> {
    pub(super) fn is_in_loop(&self) -> bool {
        self.loops > 0
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn control(&mut self, position: usize, inst: Inst<'b>) -> Result<(), Error> {
        match inst.op {
            IrOp::If => self.open_if(position, inst)?,
            IrOp::Else => {
                self.b.close_region();
                self.b.open_region();
                if let Kind::If(Some(label)) = self.top().kind {
                    self.b.start(label);
                }
            }
            IrOp::Switch => self.open_switch(position, inst)?,
            IrOp::Case | IrOp::Default => self.open_case(position, inst)?,
            IrOp::Loop => self.open_loop(position, inst)?,
            IrOp::Continuing => {
                self.b.close_region();
                self.b.open_region();
                if let Kind::Loop(Loop { next, .. }) = &mut self.top().kind
                    && let Some(next) = next.take()
                {
                    let values = self.settle(next)?;
                    self.receive(position, values)?;
                }
            }
            IrOp::End => self.close(position)?,
            IrOp::Exit(exit, when) => {
                let (condition, arguments) = inst.operands.split_at(usize::from(when != When::Always));
                let condition = condition.first().map(|&it| self.scalar(it)).transpose()?;
                let mut values = self.all_values(arguments)?;
                let way = match exit {
                    Exit::Repeat => {
                        self.repeat(&values);
                        return Ok(());
                    }
                    Exit::Fallthrough => {
                        values.insert(0, self.b.truth(true));
                        Way::Fallthrough
                    }
                    Exit::Yield => Way::Yield,
                    Exit::Continue => Way::Continue,
                    Exit::Leave => Way::Leave,
                    Exit::Break => Way::Break,
                };
                self.exit(way, condition.map(|it| (it, when == When::True)), values);
            }
            _ => {}
        }
        Ok(())
    }

    fn top(&mut self) -> &mut Frame<'b> {
        self.flow.frames.last_mut().expect("markers and exits stand in a construct")
    }

    fn join(&self, own: Way) -> Join<'b> {
        Join { label: self.b.label(), own, edges: Vec::new() }
    }

    fn push(&mut self, kind: Kind<'b>, end: Join<'b>) {
        self.flow.frames.push(Frame { kind, end });
        self.b.open_region();
    }

    fn all_values(&mut self, operands: &[Operand]) -> Result<Vals<'b>, Error> {
        let mut values = Vals::new();
        for &operand in operands {
            self.check_plain(self.type_of(operand))?;
            values.extend(self.values(operand)?);
        }
        Ok(values)
    }

    /// Hands values to the parameters or results after a marker.
    fn receive(&mut self, marker: usize, values: Option<Vals<'b>>) -> Result<(), Error> {
        let Some(values) = values else { return Ok(()) };
        let mut rest = &values[..];
        for &receiver in self.body.receivers(marker) {
            let ty = self.body[receiver].ty;
            match rest.split_at_checked(self.shapes.leaves(ty) as usize) {
                Some((own, others)) => {
                    self.define(receiver, own);
                    rest = others;
                }
                // Only an edge that is never taken brings none.
                None => self.zeros(ty).map(|zeros| self.define(receiver, &zeros))?,
            }
        }
        Ok(())
    }

    fn open_if(&mut self, position: usize, inst: Inst<'b>) -> Result<(), Error> {
        let (condition, first, mut end) = (self.scalar(inst.operands[0])?, self.b.label(), self.join(Way::Yield));
        let second = self.body.order[self.structure.next_marker(position) + 1];
        let is_empty = self.body[second].op == IrOp::Exit(Exit::Yield, When::Always);
        let label = (!is_empty).then(|| self.b.label());
        let source = self.b.end(Op::Branch, &[condition, first, label.unwrap_or(end.label)]);
        if is_empty {
            end.edges.push(Edge { source, exit: Way::Yield, values: self.all_values(self.body.operands(second))? });
        }
        self.push(Kind::If(label), end);
        self.b.start(first);
        Ok(())
    }

    fn open_switch(&mut self, position: usize, inst: Inst<'b>) -> Result<(), Error> {
        let (b, body, selector) = (self.b, self.body, self.scalar(inst.operands[0])?);
        let (mut cases, mut falls, mut at) = (Vec::new(), false, position + 1);
        while at < self.structure.end(position) {
            let op = body[body.order[at]].op;
            cases.extend(op.separates_regions().then_some(body.order[at]));
            falls |= matches!(op, IrOp::Exit(Exit::Fallthrough, _));
            at = if op.opens_construct() { self.structure.end(at) } else { at } + 1;
        }
        // The default takes its own labels anyway.
        let default = cases.iter().position(|&it| body[it].op == IrOp::Default).unwrap_or(0);
        let labels = |index: usize| {
            body.case_labels(cases[index]).filter(move |_| index != default).map(|it| selector.with_bits(it))
        };
        let kind = if falls {
            let is_chosen = |index| labels(index).fold(b.truth(false), |any, label| any | selector.equals(label));
            let mut chosen: Vec<_> = (0..cases.len()).map(is_chosen).collect();
            chosen[default] = !chosen.iter().fold(b.truth(false), |any, &it| any | it);
            chosen.reverse();
            Kind::Series(chosen)
        } else if cases.len() > 1 {
            let mut targets: Vec<_> = cases.iter().map(|_| b.label()).collect();
            let mut operands = vec![selector, targets[default]];
            operands.extend(
                targets.iter().enumerate().flat_map(|(index, &it)| labels(index).flat_map(move |label| [label, it])),
            );
            b.end(Op::Switch, &operands);
            targets.reverse();
            Kind::Switch(targets)
        } else {
            Kind::Switch(Vec::new())
        };
        self.push(kind, self.join(Way::Leave));
        Ok(())
    }

    fn open_case(&mut self, position: usize, inst: Inst<'b>) -> Result<(), Error> {
        let (b, mut values) = (self.b, self.all_values(self.body.initial_values(inst.local))?);
        let fallen = self.close_case()?;
        match &mut self.top().kind {
            Kind::Switch(targets) => {
                b.close_region();
                b.open_region();
                targets.pop().into_iter().for_each(|label| b.start(label));
            }
            Kind::Series(chosen) => {
                let mut runs = chosen.pop().unwrap_or(b.truth(false));
                if let Some([falls, passed @ ..]) = fallen.as_deref() {
                    runs = runs | *falls;
                    values.iter_mut().zip(passed).for_each(|(value, &passed)| *value = falls.select(passed, *value));
                }
                let (label, mut end) = (b.label(), self.join(Way::Fallthrough));
                let source = b.end(Op::Branch, &[runs, label, end.label]);
                end.edges.push(Edge { source, exit: Way::Fallthrough, values: Vals::from_elem(b.truth(false), 1) });
                self.push(Kind::Case, end);
                b.start(label);
            }
            _ => {}
        }
        self.receive(position, Some(values))
    }

    /// Ends the case of a series, if one is open. The path around it always leads on.
    fn close_case(&mut self) -> Result<Option<Vals<'b>>, Error> {
        let Some(case) = self.flow.frames.pop_if(|frame| matches!(frame.kind, Kind::Case)) else { return Ok(None) };
        self.b.close_region();
        self.settle(case.end)
    }

    fn open_loop(&mut self, position: usize, inst: Inst<'b>) -> Result<(), Error> {
        let (b, header) = (self.b, self.b.label());
        let initial = self.all_values(self.body.initial_values(inst.local))?;
        let before = b.end(Op::Jump, &[header]);
        b.start(header);
        // The parameters have a region of their own, around the body and the continuing region.
        b.open_region();
        let phi = |value: Val<'b>| b.emit(Op::Phi, value.ty, &[value, before]);
        let (phis, rounds) = (initial.into_iter().map(phi).collect::<Vals<'b>>(), phi(b.word(0)));
        self.receive(position, Some(phis.clone()))?;
        let next = Some(self.join(Way::Continue));
        self.push(Kind::Loop(Loop { header, phis, next, rounds }), self.join(Way::Break));
        self.flow.loops += 1;
        Ok(())
    }

    fn close(&mut self, position: usize) -> Result<(), Error> {
        if self.close_case()?.is_some() {
            self.exit(Way::Leave, None, Vals::new());
        }
        let Some(frame) = self.flow.frames.pop() else { return Ok(()) };
        self.b.close_region();
        if matches!(frame.kind, Kind::Loop(_)) {
            self.b.close_region();
            self.flow.loops -= 1;
        }
        let values = self.settle(frame.end)?;
        self.receive(position, values)
    }

    /// Goes to the end of the innermost construct, or to its next round. A condition comes with the value for which
    /// the exit is taken. `values` may stop short on an edge where they do not matter.
    fn exit(&mut self, exit: Way, condition: Option<(Val<'b>, bool)>, values: Vals<'b>) {
        let b = self.b;
        let frame = self.top();
        let join = match &mut frame.kind {
            Kind::Loop(Loop { next: Some(next), .. }) if exit == Way::Continue => next,
            _ => &mut frame.end,
        };
        let source = match condition {
            None => b.end(Op::Jump, &[join.label]),
            Some((condition, is_taken)) => {
                let rest = b.label();
                let [yes, no] = if is_taken { [join.label, rest] } else { [rest, join.label] };
                let source = b.end(Op::Branch, &[condition, yes, no]);
                b.start(rest);
                source
            }
        };
        join.edges.push(Edge { source, exit, values });
    }

    fn repeat(&mut self, values: &[Val<'b>]) {
        let b = self.b;
        let Frame { kind: Kind::Loop(inner), end } = self.top() else { return };
        let (header, rounds, phis) = (inner.header, inner.rounds, std::mem::take(&mut inner.phis));
        let (is_endless, next) = (end.edges.is_empty(), rounds + 1);
        if is_endless {
            // The validator rejects a loop with no way out. This one is taken after 2³² rounds, which no device waits for.
            self.warn("a loop has no way out, so it may never end; check the values of the specialization constants");
            self.exit(Way::Break, Some((next.equals(0), true)), Vals::new());
        }
        let source = b.end(Op::Jump, &[header]);
        phis.iter().zip(values).chain([(&rounds, &next)]).for_each(|(&phi, &value)| b.complete(phi, value, source));
    }

    /// Starts the block of a join, and takes again each exit that goes further. Gives the values of its own exit, if
    /// any edge has that.
    fn settle(&mut self, Join { label, own, edges }: Join<'b>) -> Result<Option<Vals<'b>>, Error> {
        match &edges[..] {
            [] => return Ok(None),
            [edge] => self.b.resume(label, edge.source),
            _ => self.b.start(label),
        }
        let has = |exit: &Way| edges.iter().any(|edge| edge.exit == *exit);
        let further: SmallVec<[_; 4]> = [Way::Return, Way::Break, Way::Continue, Way::Leave]
            .into_iter()
            .filter(|it| *it != own && has(it))
            .collect();
        let values = has(&own).then(|| self.merge(&edges, own)).transpose()?;
        let mut exits = SmallVec::<[_; 4]>::new();
        for (index, &exit) in further.iter().enumerate() {
            let is_certain = values.is_none() && index + 1 == further.len();
            let flag = (!is_certain).then(|| self.phi(&edges, |edge| Some(self.b.truth(edge.exit == exit))));
            exits.push((exit, flag, self.merge(&edges, exit)?));
        }
        exits.into_iter().for_each(|(exit, flag, values)| self.exit(exit, flag.map(|it| (it, true)), values));
        Ok(values)
    }

    /// The values of one exit, after a join.
    fn merge(&mut self, edges: &[Edge<'b>], exit: Way) -> Result<Vals<'b>, Error> {
        let count = edges.iter().filter(|edge| edge.exit == exit).map(|edge| edge.values.len()).max().unwrap_or(0);
        self.afford(count.saturating_mul(edges.len()))?;
        Ok((0..count)
            .map(|index| self.phi(edges, |edge| edge.values.get(index).copied().filter(|_| edge.exit == exit)))
            .collect())
    }

    /// What each edge brings. At least one brings something.
    fn phi(&self, edges: &[Edge<'b>], brought: impl Fn(&Edge<'b>) -> Option<Val<'b>>) -> Val<'b> {
        let first = edges.iter().find_map(&brought).expect("an edge brings the value");
        let is_visible = self.b.is_visible(first);
        if edges.iter().all(|edge| brought(edge).map_or(is_visible, |it| it == first)) {
            return first;
        }
        let pairs = edges.iter().flat_map(|edge| [brought(edge).unwrap_or_else(|| first.like(0)), edge.source]);
        self.b.emit(Op::Phi, first.ty, &pairs.collect::<SmallVec<[_; 8]>>())
    }

    /// Returns or discards. What cannot be reached returns too, since DXIL has no other way to end a block.
    pub(super) fn leave(&mut self, code: C) -> Result<(), Error> {
        if !matches!(code, C::Return | C::Unreachable) {
            self.require_stage(Stage::Pixel, "discarding")?;
            self.b.call(Dx::Discard, Ty::VOID, Ty::VOID, &[self.b.truth(true)]);
        }
        if code != C::DemoteToHelperInvocation {
            let outputs = if code == C::Return { self.take_outputs() } else { Vals::new() };
            self.exit(Way::Return, None, outputs);
        }
        Ok(())
    }

    pub(super) fn open_function(&mut self) {
        self.push(Kind::Function, self.join(Way::Return));
    }

    /// The validator wants every output written, even by a shader that only ever discards.
    pub(super) fn close_function(&mut self) -> Result<(), Error> {
        let Some(frame) = self.flow.frames.pop().filter(|_| !self.b.is_reachable()) else {
            return Err(refusal("an imported entry point").with_help("link the module first"));
        };
        self.b.close_region();
        let values = self.settle(frame.end)?.filter(|it| !it.is_empty()).unwrap_or_else(|| self.take_outputs());
        self.write_outputs(&values);
        self.b.end(Op::Return, &[]);
        Ok(())
    }
}
