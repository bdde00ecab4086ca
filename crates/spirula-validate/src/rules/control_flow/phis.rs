//! That a phi has one fitting value for each block that branches to its own.

use spirula_grammar::Code;

use super::Body;
use super::graph::NONE;
use crate::fault::Check;
use crate::module::Inst;
use crate::report::Report;

const PARENTS: &str = "phi.parents";

pub(super) fn check(body: &Body<'_>, report: &mut Report) {
    if !body.module.has_opcode(Code::Phi) {
        return;
    }
    // For each block, the last of its successors to be looked at, and the last phi that named it.
    let mut marks = vec![(NONE, 0); body.blocks().len()];
    for (block, span) in (0..).zip(body.blocks()) {
        let start = body.module.between(span.label, span.terminator).skip(1);
        let phis = start.take_while(|&inst| inst.code() == Code::Phi || super::instructions::is_annotation(inst));
        let mut count = None;
        for phi in phis.filter(|inst| inst.code() == Code::Phi) {
            let mark = |&parent: &u32| marks[parent as usize].0 = block;
            let count = *count.get_or_insert_with(|| body.graph.distinct_predecessors(block).inspect(mark).count());
            report.note(check_phi(body, phi, block, count, &mut marks));
        }
    }
}

fn check_phi(body: &Body<'_>, phi: Inst<'_>, block: u32, predecessors: usize, marks: &mut [(u32, u32)]) -> Check {
    let (module, pairs) = (body.module, phi.args().as_chunks().0);
    let count = pairs.len();
    ensure!(
        count == predecessors,
        phi,
        PARENTS,
        "the phi has {count} values, but {predecessors} blocks branch to {}",
        body.label(block)
    );
    for (index, &[value, parent]) in pairs.iter().enumerate() {
        phi.operand_has(2 * index, phi.ty(), "phi.value-type")?;
        let is_parent = |&from: &u32| marks[from as usize].0 == block && module.def(parent).code() == Code::Label;
        let Some(from) = body.block_of(parent).filter(is_parent) else {
            fail!(phi, PARENTS, "{} is not a block that branches to {}", module.def(parent), body.label(block))
        };
        let last_phi = std::mem::replace(&mut marks[from as usize].1, phi.offset());
        ensure!(last_phi != phi.offset(), phi, PARENTS, "the phi has two values for {}", body.label(from));
        if let Some(home) = body.block_of(value).filter(|_| body.dominators.is_reachable(from))
            && !body.dominators.dominates(home, from)
        {
            let (value, home, from) = (module.def(value), body.label(home), body.label(from));
            fail!(phi, "cfg.dominance", "{value} is defined in {home}, which not every path to {from} passes");
        }
    }
    Ok(())
}
