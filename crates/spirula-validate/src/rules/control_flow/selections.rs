//! That each branch which makes control flow diverge has a merge instruction.

use spirula_grammar::Code;

use super::Body;
use super::graph::NONE;
use crate::fault::Check;

/// A two-way branch needs none if an earlier instruction has already named one of its targets, as for a break.
pub(super) fn check(body: &Body<'_>, blocks: impl Iterator<Item = u32>, named: &mut Vec<u8>) -> Check {
    named.clear();
    named.resize(body.graph.roles.len(), 0);
    let mut is_new = |block: u32| block != NONE && std::mem::replace(&mut named[block as usize], 1) == 0;
    for block in blocks {
        let (roles, branch) = (body.graph.roles[block as usize], body.terminator(block));
        is_new(roles.merge);
        is_new(roles.continue_target);
        if branch.code() != Code::Branch {
            let new_targets = body.graph.successors.of(block).iter().filter(|&&target| is_new(target)).count();
            let has_merge = roles.merge != NONE && roles.continue_target == NONE;
            let diverges = new_targets > 1 || branch.code() == Code::Switch;
            ensure!(
                has_merge || !diverges,
                branch,
                "cfg.missing-merge",
                "this {branch} needs an OpSelectionMerge before it"
            );
        }
    }
    Ok(())
}
