//! Branches, phis, dominance and structured control flow, in time near linear in a function's size.

mod constructs;
mod dominators;
mod graph;
mod instructions;
mod phis;
mod reconvergence;
mod selections;
mod switches;

use spirula_grammar::{Capability, Code};

use self::dominators::Dominators;
use self::graph::Graph;
pub(super) use self::instructions::rule;
use crate::fault::Check;
use crate::module::{Block, Function, Module};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    let reconverging = reconvergence::functions(module);
    let (mut graph, mut dominators, mut structure) = Default::default();
    let mut uses = module.uses.far.iter().copied().peekable();
    for (index, function) in module.functions.iter().enumerate() {
        let graph: &mut Graph = &mut graph;
        if !report.note(graph.build(module, function)) {
            continue;
        }
        let dominators: &mut Dominators = &mut dominators;
        dominators.compute(&graph.successors, &graph.predecessors);
        let body = Body { module, function, graph, dominators };
        report.note(body.block_order());
        while uses.next_if(|&(_, user)| user < function.start).is_some() {}
        body.check_uses(std::iter::from_fn(|| uses.next_if(|&(_, user)| user < function.end)), report);
        phis::check(&body, report);
        if module.has(Capability::Shader) {
            report.note(constructs::check(&body, &mut structure));
        }
        if reconverging.get(index).is_some_and(Option::is_some) {
            report.note(reconvergence::check(&body));
        }
        if report.is_full() {
            return;
        }
    }
}

/// A function with its graph. Blocks are numbered from 0 within it.
struct Body<'a> {
    module: &'a Module<'a>,
    function: &'a Function,
    graph: &'a Graph,
    /// By branches alone.
    dominators: &'a Dominators,
}

impl<'a> Body<'a> {
    fn blocks(&self) -> &'a [Block] {
        &self.module.blocks[self.function.blocks.clone()]
    }

    fn label(&self, block: u32) -> crate::module::Inst<'a> {
        self.module.at(self.blocks()[block as usize].label)
    }

    fn terminator(&self, block: u32) -> crate::module::Inst<'a> {
        self.module.at(self.blocks()[block as usize].terminator)
    }

    /// The block of this function that defines the id, or that it labels.
    fn block_of(&self, id: u32) -> Option<u32> {
        graph::block_of(self.module, self.function, id)
    }

    fn block_order(&self) -> Check {
        for block in 1..self.graph.len() {
            if let Some(dominator) = self.dominators.immediate(block).filter(|&dominator| dominator > block) {
                let (label, dominator) = (self.label(block), self.label(dominator));
                fail!(label, "cfg.block-order", "the block {label} must come after {dominator}, which dominates it");
            }
        }
        Ok(())
    }

    /// Each value must be defined on every path to its use. The uses are this function's far ones, in order.
    fn check_uses(&self, uses: impl Iterator<Item = (u32, u32)>, report: &mut Report) {
        let mut block = 0;
        for (id, user) in uses {
            while self.blocks().get(block + 1).is_some_and(|next| next.label <= user) {
                block += 1;
            }
            report.note(self.far_use(id, user, block as u32));
        }
    }

    fn far_use(&self, id: u32, user: u32, block: u32) -> Check {
        let (value, user) = (self.module.def(id), self.module.at(user));
        if value.code() == Code::Label || self.module.definition(id).block().is_none() {
            let is_own = (self.function.start..self.function.end).contains(&value.offset());
            let is_foreign = !is_own && value.code() != Code::Function && value.function().is_some();
            ensure!(!is_foreign, user, "cfg.other-function", "{value} belongs to another function");
        } else if self.is_reached(block, user.offset()) {
            let Some(home) = self.block_of(id) else {
                fail!(user, "cfg.other-function", "{value} belongs to another function")
            };
            if user.code() != Code::Phi && !self.dominators.dominates(home, block) {
                let (home, block) = (self.label(home), self.label(block));
                fail!(user, "cfg.dominance", "{value} is defined in {home}, which not every path to {block} passes");
            }
        }
        Ok(())
    }

    /// Whether the instruction at this offset lies in the block, and the block can run.
    fn is_reached(&self, block: u32, offset: u32) -> bool {
        let holds = |it: &Block| (it.label..=it.terminator).contains(&offset);
        self.blocks().get(block as usize).is_some_and(holds) && self.dominators.is_reachable(block)
    }
}
