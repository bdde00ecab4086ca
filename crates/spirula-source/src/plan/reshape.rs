//! Undoes three things that compilers did to the source.
//!
//! An `If` that only computes one value becomes `&&`, `||` or `?:`, with its arms' instructions marked as guarded. A
//! continuing region that only the end of the body reaches joins the body. A temporary that only carries an argument
//! to a function that does not change it is replaced by that argument.

use spirula_grammar::Code;
use spirula_ir::{Body, Effects, Exit, Flags, Local, Module, Op, OpSet, Operand, Type, When};

use super::{Dialect, Marks, Plan};

/// The most instructions in the arms of one conditional expression.
const MAX_GUARDED: usize = 32;

/// How far before a call the store of an argument is looked for.
const MAX_ARGUMENT_DISTANCE: usize = 96;

#[derive(Clone, Copy)]
struct Open {
    /// The positions in the new order of the construct's first and latest marker.
    start: usize,
    latest: usize,
}

impl Plan {
    pub(super) fn reshape<D: Dialect>(&mut self, module: &Module, body: &mut Body) {
        const COUNTED: OpSet = OpSet::of(&[Op::Result, Op::Core(Code::FunctionCall)]);
        let counts_uses = body.ops().may_meet(&COUNTED);
        if counts_uses {
            body.for_each_operand(|operand| operand.local().into_iter().for_each(|it| self.info(it).uses += 1));
        } else if !body.ops().may_hold(Op::Loop) {
            return;
        }
        self.rewrite::<D>(module, body);
        if counts_uses {
            self.infos.iter_mut().for_each(|info| info.uses = 0);
        }
    }

    fn rewrite<D: Dialect>(&mut self, module: &Module, body: &mut Body) {
        self.spare_order.clear();
        self.spare_order.reserve(body.order.len());
        let old = std::mem::replace(&mut body.order, std::mem::take(&mut self.spare_order));
        let mut open = smallvec::SmallVec::<[Open; 16]>::new();
        // For each open loop, its number of `Continue`s.
        let mut continues = smallvec::SmallVec::<[u32; 8]>::new();
        let mut aliases: Vec<Option<Operand>> = Vec::new();
        let (mut position, mut loop_depth) = (0, 0);
        while let Some(&local) = old.get(position) {
            position += 1;
            if !aliases.is_empty() {
                for operand in body.operands_mut(local) {
                    *operand = operand.local().and_then(|used| aliases[used.index()]).unwrap_or(*operand);
                }
            }
            let (op, here) = (body[local].op, body.order.len());
            let depth = &mut self.info(local).loop_depth;
            *depth = loop_depth.max(*depth);
            if matches!(op, Op::Core(_) | Op::Std(_)) & (op != Op::Core(Code::FunctionCall)) {
                body.order.push(local);
                continue;
            }
            match op {
                Op::If | Op::Switch | Op::Loop => {
                    open.push(Open { start: here, latest: here });
                    continues.extend((op == Op::Loop).then_some(0));
                    loop_depth = continues.len() as u16;
                }
                Op::Exit(Exit::Continue, _) => continues.last_mut().into_iter().for_each(|count| *count += 1),
                Op::Continuing
                    if continues.last() == Some(&1)
                        && body[body.order[here - 1]].op == Op::Exit(Exit::Continue, When::Always) =>
                {
                    let exit = body.order.pop().expect("the body has just ended");
                    for (&parameter, &argument) in old[position..].iter().zip(body.operands(exit)) {
                        aliases.resize(body.local_count(), None);
                        aliases[parameter.index()] = Some(argument);
                        if let Some(argument) = argument.local() {
                            self.info(argument).uses += self.info(parameter).uses;
                        }
                    }
                    position += body.operands(exit).len();
                    continue;
                }
                Op::Else => open.last_mut().into_iter().for_each(|construct| construct.latest = here),
                Op::End => {
                    let construct = open.pop().expect("constructs are balanced");
                    let is_result =
                        |offset: usize| old.get(position + offset).is_some_and(|&next| body[next].op == Op::Result);
                    let opener = body[body.order[construct.start]].op;
                    match opener {
                        Op::Loop => {
                            continues.pop();
                            loop_depth -= 1;
                        }
                        Op::If
                            if is_result(0)
                                && !is_result(1)
                                && self.fold_conditional::<D>(module, body, construct, old[position]) =>
                        {
                            continue;
                        }
                        _ => {}
                    }
                }
                Op::Core(Code::FunctionCall) => self.pass_values(module, body, local),
                _ => {}
            }
            body.order.push(local);
        }
        self.spare_order = old;
    }

    /// Turns `result` into an operator and removes the construct's markers and exits, if both arms are expressions.
    fn fold_conditional<D: Dialect>(
        &mut self,
        module: &Module,
        body: &mut Body,
        construct: Open,
        result: Local,
    ) -> bool {
        let (ty, Open { start, latest }) = (body[result].ty, construct);
        if body.order.len() - start > MAX_GUARDED || module.is_aggregate(ty) || module.storage_class(ty).is_some() {
            return false;
        }
        let arm = |locals: &[Local]| {
            let (&exit, instructions) = locals.split_last()?;
            let is_expression = body[exit].op == Op::Exit(Exit::Yield, When::Always)
                && instructions.iter().all(|&local| self.can_guard::<D>(body, local));
            is_expression.then(|| body.operands(exit)[0])
        };
        let (Some(then), Some(otherwise)) = (arm(&body.order[start + 1..latest]), arm(&body.order[latest + 1..]))
        else {
            return false;
        };
        let condition = body.operands(body.order[start])[0];
        let opposite =
            spirula_ir::View { module, body }.made_by(condition, Code::LogicalNot).map(|operands| operands[0]);
        let is = |value, truth: bool| {
            ty == Type::BOOL && (value == condition || module.scalar_bits(value) == Some(truth.into()))
        };
        let (code, operands, shared): (_, &[_], _) = match opposite {
            _ if is(otherwise, false) => (Code::LogicalAnd, &[condition, then], otherwise),
            _ if is(then, true) => (Code::LogicalOr, &[condition, otherwise], then),
            Some(opposite) if opposite == otherwise => (Code::LogicalOr, &[opposite, then], otherwise),
            Some(opposite) if opposite == then => (Code::LogicalAnd, &[opposite, otherwise], then),
            _ if !D::HAS_CONDITIONAL_OPERATOR => return false,
            _ => (Code::Select, &[condition, then, otherwise], Operand::Literal(0)),
        };
        body.replace(result, code, operands);
        if let Some(shared) = shared.local() {
            self.info(shared).uses -= 1;
        }
        let mut kept = start;
        for position in start..body.order.len() {
            let local = body.order[position];
            if matches!(body[local].op, Op::Core(_) | Op::Std(_)) {
                self.info(local).marks |= Marks::GUARDED;
                body.order[kept] = local;
                kept += 1;
            }
        }
        body.order.truncate(kept);
        self.info(result).marks |= Marks::GUARDS;
        true
    }

    fn can_guard<D: Dialect>(&self, body: &Body, local: Local) -> bool {
        let (inst, info) = (body[local], &self.infos[local.index()]);
        let repeats = || (0..body.operands(local).len()).any(|operand| D::repeats(inst.op, operand));
        matches!(inst.op, Op::Core(_) | Op::Std(_))
            && (info.effects - Effects::READS).is_empty()
            && !inst.flags.contains(Flags::NO_CONTRACTION)
            && !D::needs_statement(inst.op)
            // A copy is there for its variable.
            && inst.op.code() != Code::CopyObject
            && (info.uses <= 1 || info.uses <= 4 && info.marks.contains(Marks::FIXED))
            && !repeats()
    }

    /// Afterwards the call has values where its function has pointers, which a printer writes the same way.
    fn pass_values(&mut self, module: &Module, body: &mut Body, call: Local) {
        for index in 1..body.operands(call).len() {
            let Some(variable) = body.operands(call)[index].local() else { continue };
            let is_temporary = body[variable].op.code() == Code::Variable
                && self.infos[variable.index()].uses == 2
                && matches!(module.string(body.notes(variable).name), "" | "param");
            if !is_temporary
                || self.callee(body.operands(call)).is_none_or(|summary| summary.writes_parameter(index - 1))
            {
                continue;
            }
            let recent = body.order.iter().enumerate().rev().take(MAX_ARGUMENT_DISTANCE);
            let mut same_block = recent.take_while(|&(_, &local)| matches!(body[local].op, Op::Core(_) | Op::Std(_)));
            let is_store =
                |local: Local| body[local].op.code() == Code::Store && body.operands(local)[0] == variable.into();
            if let Some((position, &store)) = same_block.find(|&(_, &local)| is_store(local)) {
                body.operands_mut(call)[index] = body.operands(store)[1];
                body.order.remove(position);
            }
        }
    }
}
