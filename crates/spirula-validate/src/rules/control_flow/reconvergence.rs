//! What `MaximallyReconvergesKHR` asks of the functions that its entry points reach.

use spirula_grammar::{Code, ExecutionMode};

use super::Body;
use super::graph::NONE;
use crate::fault::Check;
use crate::module::{EntryPoint, Module};

const RULE: &str = "cfg.maximal-reconvergence";

/// For each function, an entry point with the mode that reaches it. The list is empty if none has the mode.
pub(super) fn functions(module: &Module<'_>) -> Vec<Option<EntryPoint>> {
    let has_mode = |entry_point: EntryPoint| entry_point.has_mode(module, ExecutionMode::MaximallyReconvergesKHR);
    if module.entry_points.iter().copied().any(has_mode) { module.reached_from(has_mode) } else { Vec::new() }
}

pub(super) fn check(body: &Body<'_>) -> Check {
    for (block, roles) in (0..).zip(&body.graph.roles) {
        let (label, branch) = (body.label(block), body.terminator(block));
        let is_pointless = branch.code() == Code::BranchConditional && branch.arg(1) == branch.arg(2);
        ensure!(!is_pointless, branch, RULE, "with maximal reconvergence, the two targets of a branch must differ");
        let is_declared = roles.merge_of != NONE || roles.continues != NONE || roles.continue_target != NONE;
        let is_case =
            || body.graph.distinct_predecessors(block).any(|from| body.terminator(from).code() == Code::Switch);
        let may_join = is_declared || body.graph.distinct_predecessors(block).nth(1).is_none() || is_case();
        ensure!(
            may_join,
            label,
            RULE,
            "with maximal reconvergence, paths cannot join at {label}: it is no merge block, continue target, loop or case"
        );
    }
    Ok(())
}
