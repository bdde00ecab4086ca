//! Checks that each barrier stands where WGSL's uniformity analysis finds the control flow uniform.
//!
//! No directive relaxes that rule, so a shader that breaks it is refused. This follows the specification's analysis on
//! the statements as they are printed, but gives each variable one verdict for its whole life. It may therefore refuse
//! what a compiler would take, and never the reverse.

use spirula_grammar::Code;
use spirula_ir::{Error, Func, Global, Local, Op, Operand, View};

use super::refusal;
use super::usage::root;
use crate::plan::{Condition, Home, Plan, Statement};

/// What a value or the control flow depends on: a bit for each parameter, and [`VARYING`].
type Sources = u64;

/// Something that may differ between invocations.
const VARYING: Sources = 1;

/// The last parameters share a bit.
fn parameter(index: usize) -> Sources {
    2 << index.min(62)
}

#[derive(Clone, Default)]
struct Summary {
    /// What has to be uniform besides the control flow at the call, if it reaches a barrier.
    required: Option<Sources>,
    result: Sources,
    /// What it leaves in each pointer parameter.
    written: Vec<Sources>,
}

/// The summaries of the functions that have been checked.
#[derive(Default)]
pub(super) struct Uniformity(Vec<Summary>);

/// The index of a variable, or of a point in the control flow.
type Node = usize;

/// Ways to leave a block early.
const BREAK: u8 = 1;
const CONTINUE: u8 = 2;
const RETURN: u8 = 4;

struct Block {
    statement: Statement,
    /// The control flow before it, at the start of its latest part, and at the ends of all its parts.
    before: Node,
    start: Node,
    ends: Node,
    exits: u8,
}

struct Graph<'a> {
    view: View<'a>,
    plan: &'a Plan,
    summaries: &'a [Summary],
    is_uniform: &'a dyn Fn(Global) -> bool,
    sources: Vec<Sources>,
    /// The second node of each depends on the first.
    edges: Vec<(Node, Node)>,
    /// What has to be uniform, with the instruction that needs it.
    required: Vec<(Node, Local)>,
    flow: Node,
    result: Node,
    blocks: Vec<Block>,
}

impl Uniformity {
    /// Checks a function, after all that it calls.
    pub(super) fn check(
        &mut self,
        view: View<'_>,
        plan: &Plan,
        function: Func,
        is_uniform: &dyn Fn(Global) -> bool,
    ) -> Result<(), Error> {
        self.0.resize_with(view.module.functions.len(), Summary::default);
        let (count, parameters) = (view.body.local_count(), view.module.functions[function].parameters.len());
        let (parameters, mut sources) = (&view.body.order[..parameters], vec![0; count + 2]);
        parameters.iter().enumerate().for_each(|(index, it)| sources[it.index()] = parameter(index));
        let (edges, required, blocks) = (Vec::with_capacity(count), Vec::new(), Vec::new());
        let mut graph = Graph {
            view,
            plan,
            summaries: &self.0,
            is_uniform,
            sources,
            edges,
            required,
            flow: count,
            result: count + 1,
            blocks,
        };
        plan.statements.iter().for_each(|&statement| graph.statement(statement));
        graph.spread();
        let Graph { sources, required, result, .. } = graph;
        if let Some(&(_, local)) = required.iter().find(|it| sources[it.0] & VARYING != 0) {
            let help = "let nothing that leads to it depend on an invocation's id, or on memory that can be written";
            let error = refusal("a barrier in control flow that its rules do not find uniform");
            return Err(error.with_help(help).at(view.body.notes(local).offset));
        }
        self.0[function.index()] = Summary {
            required: required.iter().map(|it| sources[it.0]).reduce(|a, b| a | b),
            result: sources[result],
            written: parameters.iter().map(|it| sources[it.index()]).collect(),
        };
        Ok(())
    }
}

impl Graph<'_> {
    /// A node that depends on the control flow here.
    fn node(&mut self) -> Node {
        self.sources.push(0);
        self.edges.push((self.flow, self.sources.len() - 1));
        self.sources.len() - 1
    }

    fn branch(&mut self, condition: Condition) {
        let node = self.node();
        self.value(condition.value, node);
        self.flow = node;
    }

    fn open(&mut self, statement: Statement, enter: impl FnOnce(&mut Self)) {
        let (before, ends) = (self.flow, self.node());
        enter(self);
        self.blocks.push(Block { statement, before, start: self.flow, ends, exits: 0 });
    }

    fn exit(&mut self, way: u8) {
        self.blocks.last_mut().into_iter().for_each(|it| it.exits |= way);
    }

    fn statement(&mut self, statement: Statement) {
        match statement {
            Statement::Nothing | Statement::Declare { value: None, .. } => {}
            Statement::Declare { variable, value: Some(value) } | Statement::Assign { variable, value } => {
                self.edges.push((self.flow, variable.index()));
                self.value(value, variable.index());
            }
            Statement::Define(local) | Statement::Run(local) => self.run(local),
            Statement::If(condition, _) => self.open(statement, |this| this.branch(condition)),
            Statement::Switch(switch) => {
                let value = self.view.body.operands(switch)[0];
                self.open(statement, |this| this.branch(Condition { value, holds: true }));
            }
            Statement::Case { .. } => self.open(statement, |_| {}),
            Statement::Do(_) => self.open(statement, |this| this.flow = this.node()),
            Statement::Loop(index) => {
                let header = &self.plan.loops[index as usize];
                header.start.into_iter().for_each(|start| self.statement(start));
                self.open(statement, |this| this.flow = this.node());
                header.condition.into_iter().for_each(|condition| self.branch(condition));
            }
            Statement::ElseIf(_) | Statement::Else => {
                let Some(mut block) = self.blocks.pop() else { return };
                self.edges.push((std::mem::replace(&mut self.flow, block.start), block.ends));
                if let Statement::ElseIf(condition) = statement {
                    self.branch(condition);
                }
                block.start = self.flow;
                self.blocks.push(block);
            }
            Statement::BreakIf(condition) => {
                self.branch(condition);
                self.exit(BREAK);
            }
            Statement::Break => self.exit(BREAK),
            Statement::Continue => self.exit(CONTINUE),
            Statement::While(condition) => {
                self.branch(condition);
                self.close();
            }
            Statement::End => self.close(),
        }
    }

    /// Invocations meet again after a statement that all of them leave by its end.
    fn close(&mut self) {
        let Some(Block { statement, before, start, ends, mut exits }) = self.blocks.pop() else { return };
        if let Statement::Loop(index) = statement {
            self.plan.loops[index as usize].steps.iter().for_each(|&step| self.statement(step));
        }
        match statement {
            Statement::Loop(_) | Statement::Do(_) => {
                self.edges.push((self.flow, start));
                exits &= RETURN;
            }
            Statement::Switch(_) => exits &= !BREAK,
            _ => {}
        }
        self.edges.push((self.flow, ends));
        match (statement, self.blocks.last()) {
            (Statement::Case { .. }, Some(switch)) => {
                self.edges.push((ends, switch.ends));
                self.flow = before;
            }
            _ => self.flow = if exits == 0 { before } else { ends },
        }
        self.exit(exits);
    }

    fn run(&mut self, local: Local) {
        let (op, operands) = (self.view.body[local].op, self.view.body.operands(local));
        let target = match (op.code(), self.plan.home(local)) {
            (Code::ControlBarrier | Code::MemoryBarrier, _) => return self.required.push((self.flow, local)),
            (Code::Store, _) => root(self.view.body, operands[0]).local().map(Local::index),
            (Code::ReturnValue, _) => Some(self.result),
            (_, Home::Variable(variable)) => Some(variable.index()),
            _ => None,
        };
        let node = self.node();
        self.edges.extend(target.map(|target| (node, target)));
        self.instruction(local, node);
        if op.ends_region() {
            self.exit(RETURN);
        }
    }

    /// Recursion is bounded by the depth of expressions.
    fn value(&mut self, operand: Operand, user: Node) {
        match operand {
            Operand::Global(global) if !(self.is_uniform)(global) => self.sources[user] |= VARYING,
            Operand::Local(local) => match self.plan.home(local) {
                Home::Variable(variable) => self.edges.push((variable.index(), user)),
                _ => self.instruction(local, user),
            },
            _ => {}
        }
    }

    fn instruction(&mut self, local: Local, user: Node) {
        let (op, operands) = (self.view.body[local].op, self.view.body.operands(local));
        match (op, operands) {
            (Op::Core(Code::FunctionCall), &[Operand::Function(callee), ref arguments @ ..]) => {
                return self.call(local, callee, arguments, user);
            }
            (Op::Core(Code::ArrayLength), _) => return,
            (Op::Core(Code::Load | Code::Store | Code::ReturnValue), _) => {}
            _ if !op.effects().is_empty() => self.sources[user] |= VARYING,
            _ => {}
        }
        operands.iter().for_each(|&operand| self.value(operand, user));
    }

    fn call(&mut self, call: Local, callee: Func, arguments: &[Operand], user: Node) {
        let summary = &self.summaries[callee.index()];
        let nodes: Vec<_> = arguments.iter().map(|_| self.node()).collect();
        arguments.iter().zip(&nodes).for_each(|(&argument, &node)| self.value(argument, node));
        let connect = |this: &mut Self, sources: Sources, target: Node| {
            this.sources[target] |= sources & VARYING;
            let used = nodes.iter().enumerate().filter(|it| sources & parameter(it.0) != 0);
            this.edges.extend(used.map(|it| (*it.1, target)));
        };
        connect(self, summary.result, user);
        if let Some(sources) = summary.required {
            let node = self.node();
            connect(self, sources, node);
            self.required.push((node, call));
        }
        for (index, (&argument, &sources)) in arguments.iter().zip(&summary.written).enumerate() {
            let is_pointer = self.view.module.storage_class(self.view.type_of(argument)).is_some();
            if let Some(variable) = argument.local().filter(|_| is_pointer && self.plan.writes_parameter(callee, index))
            {
                self.edges.push((self.flow, variable.index()));
                connect(self, sources, variable.index());
            }
        }
    }

    /// Uses the edges up. Each node gains bits at most 64 times.
    fn spread(&mut self) {
        // The edges from each node form a chain, which ends at an index past them all.
        let mut latest = vec![usize::MAX; self.sources.len()];
        for (index, edge) in self.edges.iter_mut().enumerate() {
            edge.0 = std::mem::replace(&mut latest[edge.0], index);
        }
        let mut pending: Vec<_> = (0..self.sources.len()).filter(|&it| self.sources[it] != 0).collect();
        while let Some(node) = pending.pop() {
            let mut next = latest[node];
            while let Some(&(earlier, user)) = self.edges.get(next) {
                next = earlier;
                if self.sources[node] & !self.sources[user] != 0 {
                    self.sources[user] |= self.sources[node];
                    pending.push(user);
                }
            }
        }
    }
}
