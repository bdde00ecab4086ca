//! Structured control flow.
//!
//! The specification defines a construct as a set of blocks, by dominance over branches and merge and continue edges.
//! Building those sets takes time in the square of the nesting. Here each block only learns the innermost construct
//! around it, from its immediate dominator, and each branch is then judged by the constructs at its two ends.

use spirula_grammar::Code;

use super::dominators::Dominators;
use super::graph::{Edges, NONE, Roles};
use super::{Body, selections, switches};
use crate::fault::Check;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy)]
struct Construct {
    kind: Kind,
    /// Its first block.
    start: u32,
    /// The block with its merge instruction.
    header: u32,
    /// The header of the nearest loop, unless a continue construct is nearer.
    nearest_loop: u32,
    /// The header of the nearest switch, unless a loop or a continue construct is nearer.
    nearest_switch: u32,
    /// The header of the nearest loop whose continue construct holds it.
    continued_loop: u32,
    depth: u32,
}

#[derive(Clone, Copy)]
struct Placement {
    /// The construct that the block's dominator leaves it in, or, for a merge block, the one around its header.
    around: u32,
    /// The same, or the case or continue construct that starts here.
    within: u32,
    /// The same, or the construct that the block's own merge instruction starts. Its branches leave from this one.
    inner: u32,
    is_case: bool,
    /// For a loop's header, the block that branches back to it.
    back_edge: u32,
}

/// Buffers that the next function reuses.
#[derive(Default)]
pub(super) struct Structure {
    successors: Edges,
    predecessors: Edges,
    dominators: Dominators,
    constructs: Vec<Construct>,
    placements: Vec<Placement>,
    /// The first blocks of each case that branches to another, and of that other.
    fallthroughs: Vec<(u32, u32)>,
    marks: Vec<u8>,
}

pub(super) fn check(body: &Body<'_>, structure: &mut Structure) -> Check {
    let graph = body.graph;
    if graph.len() <= 1 && graph.roles.iter().all(|roles| roles.merge == NONE) {
        return Ok(());
    }
    structure.successors.clear();
    for (block, roles) in (0..).zip(&graph.roles) {
        let declared = [roles.merge, roles.continue_target].into_iter().filter(|&target| target != NONE);
        structure.successors.push(declared.chain(graph.successors.of(block).iter().copied()));
    }
    structure.predecessors.reverse(&structure.successors);
    structure.dominators.compute(&structure.successors, &structure.predecessors);
    structure.place_blocks(body)?;
    structure.find_back_edges(body)?;
    selections::check(body, structure.dominators.reverse_postorder(), &mut structure.marks)?;
    structure.fallthroughs.clear();
    for block in 0..graph.len() {
        if structure.dominators.is_reachable(block) {
            structure.check_exits(body, block)?;
        } else {
            let target = graph.roles[block as usize].continue_target;
            let (is_entered, header) = (structure.dominators.is_reachable(target), body.label(block));
            ensure!(
                !is_entered,
                header,
                "cfg.header-dominance",
                "every path to the continue target {} must first pass its header, {header}",
                body.label(target)
            );
        }
    }
    switches::check(body, &mut structure.fallthroughs, |case| structure.dominators.immediate(case).unwrap_or(0))
}

impl Structure {
    fn place_blocks(&mut self, body: &Body<'_>) -> Check {
        let Self { dominators, constructs, placements, .. } = self;
        let (nearest_loop, nearest_switch, continued_loop) = (NONE, NONE, NONE);
        constructs.clear();
        constructs.push(Construct {
            kind: Kind::Function,
            start: 0,
            header: NONE,
            nearest_loop,
            nearest_switch,
            continued_loop,
            depth: 0,
        });
        placements.clear();
        placements.resize(
            body.graph.roles.len(),
            Placement { around: 0, within: 0, inner: 0, is_case: false, back_edge: NONE },
        );
        for block in dominators.reverse_postorder() {
            let roles = body.graph.roles[block as usize];
            let mut placement = placements[block as usize];
            if let Some(dominator) = dominators.immediate(block) {
                let above = placements[dominator as usize];
                let leaves = roles.merge_of == dominator || roles.continues == dominator;
                placement.around = if leaves { above.within } else { above.inner };
                placement.within = match (roles.continues == dominator, placement.is_case) {
                    (true, _) => open(constructs, placement.around, Kind::Continue, block, dominator),
                    (_, true) => open(constructs, placement.around, Kind::Case, block, dominator),
                    _ => placement.around,
                };
            }
            let (depth, most) =
                (constructs[placement.within as usize].depth, body.module.options.limits.control_flow_nesting_depth);
            ensure!(depth <= most, body.label(block), "limit.nesting", "control flow may nest only {most} deep");
            placement.inner = placement.within;
            if roles.merge != NONE {
                let kind = check_header(body, dominators, block, roles)?;
                placement.inner = open(constructs, placement.within, kind, block, block);
                if kind == Kind::Switch {
                    let cases = body.graph.successors.of(block).iter().filter(|&&case| case != roles.merge);
                    cases.for_each(|&case| placements[case as usize].is_case = true);
                }
            }
            placements[block as usize] = placement;
        }
        Ok(())
    }

    /// A back edge is a branch to a block that a depth-first search is still inside of. Unreachable cycles count.
    fn find_back_edges(&mut self, body: &Body<'_>) -> Check {
        const NEW: u8 = 0;
        const OPEN: u8 = 1;
        const DONE: u8 = 2;
        let Self { successors, predecessors, marks, placements, .. } = self;
        marks.clear();
        marks.resize(placements.len(), NEW);
        let mut stack = smallvec::SmallVec::<[(u32, u32); 32]>::new();
        let sources = (0..successors.len()).filter(|&block| block == 0 || predecessors.of(block).is_empty());
        for root in sources.chain(0..successors.len()) {
            if marks[root as usize] == NEW {
                stack.push((root, 0));
            }
            while let Some(&mut (block, ref mut done)) = stack.last_mut() {
                let (all, index) = (successors.of(block), *done as usize);
                *done += 1;
                marks[block as usize] = if index < all.len() { OPEN } else { DONE };
                let is_branch = index + body.graph.successors.of(block).len() >= all.len();
                match all.get(index).map(|&target| (target, marks[target as usize])) {
                    Some((target, NEW)) => stack.push((target, 0)),
                    Some((target, OPEN)) if is_branch => {
                        let (branch, header) = (body.terminator(block), body.label(target));
                        let is_loop = body.graph.roles[target as usize].continue_target != NONE;
                        ensure!(
                            is_loop,
                            branch,
                            "cfg.back-edge",
                            "a branch back to {header} needs an OpLoopMerge there"
                        );
                        let other = std::mem::replace(&mut placements[target as usize].back_edge, block);
                        let is_only = other == NONE || other == block || !self.dominators.is_reachable(target);
                        ensure!(
                            is_only,
                            branch,
                            "cfg.back-edge",
                            "{} already branches back to {header}",
                            body.label(other)
                        );
                    }
                    Some(_) => {}
                    None => _ = stack.pop(),
                }
            }
        }
        Ok(())
    }

    fn check_exits(&mut self, body: &Body<'_>, block: u32) -> Check {
        let from = self.constructs[self.placements[block as usize].inner as usize];
        if from.kind == Kind::Loop && from.header == block {
            self.check_loop(body, block)?;
        }
        let targets = body.graph.successors.of(block);
        if targets.is_empty() && from.continued_loop != NONE {
            let (inst, header) = (body.terminator(block), body.label(from.continued_loop));
            fail!(
                inst,
                "cfg.continue-construct",
                "every path through the continue construct of {header} must reach its back edge, not an {inst}"
            );
        }
        for &target in targets {
            if !self.may_branch(body, block, target) {
                let (branch, target) = (body.terminator(block), body.label(target));
                let (start, kind) = (body.label(from.start), name(from.kind));
                fail!(
                    branch,
                    "cfg.unstructured-branch",
                    "a branch from the {kind} at {start} cannot go to {target}: {}",
                    exits(from.kind)
                );
            }
        }
        Ok(())
    }

    fn check_loop(&self, body: &Body<'_>, header: u32) -> Check {
        let (last, label) = (self.placements[header as usize].back_edge, body.label(header));
        ensure!(last != NONE, label, "cfg.back-edge", "one block must branch back to the loop at {label}");
        let target = body.graph.roles[header as usize].continue_target;
        let ends = self.constructs[self.placements[last as usize].inner as usize];
        let is_in_place =
            if target == header { last == header } else { ends.kind == Kind::Continue && ends.header == header };
        let (branch, target) = (body.terminator(last), body.label(target));
        ensure!(
            is_in_place,
            branch,
            "cfg.continue-construct",
            "the branch back to {label} must end the continue construct that starts at {target}"
        );
        Ok(())
    }

    fn may_branch(&mut self, body: &Body<'_>, block: u32, target: u32) -> bool {
        let (source, goal) = (self.placements[block as usize], self.placements[target as usize]);
        let (from, roles) = (self.constructs[source.inner as usize], body.graph.roles[target as usize]);
        let is_declared_by = |header: u32| header != NONE && self.dominators.is_reachable(header);
        if goal.back_edge == block {
            true
        } else if from.header != NONE && self.placements[from.header as usize].back_edge == block {
            roles.merge_of == from.header
        } else if is_declared_by(roles.continues) {
            from.nearest_loop == roles.continues
        } else if is_declared_by(roles.merge_of) {
            let is_own = from.kind == Kind::Selection && from.header == roles.merge_of;
            is_own || from.nearest_switch == roles.merge_of || from.nearest_loop == roles.merge_of
        } else if goal.is_case {
            let switch = self.constructs[goal.within as usize].header;
            // As in `spirv-val`, a branch that only a merge edge leads to is no fallthrough.
            if block != switch && (body.dominators.is_reachable(block) || !body.dominators.is_reachable(from.start)) {
                self.fallthroughs.push((from.start, target));
            }
            block == switch || (from.kind == Kind::Case && from.header == switch)
        } else {
            goal.within == source.inner
        }
    }
}

/// That the header dominates what it declares. It has an edge to each, so it must be their immediate dominator.
fn check_header(body: &Body<'_>, dominators: &Dominators, header: u32, roles: Roles) -> Check<Kind> {
    let dominate = |block: u32, role: &str| {
        if dominators.immediate(block) != Some(header) {
            let (inst, header, block) =
                (body.module.at(body.blocks()[header as usize].merge), body.label(header), body.label(block));
            fail!(
                inst,
                "cfg.header-dominance",
                "every path to the {role} {block} must first pass its header, {header}"
            );
        }
        Ok(())
    };
    dominate(roles.merge, "merge block")?;
    if roles.continue_target != NONE {
        if roles.continue_target != header {
            dominate(roles.continue_target, "continue target")?;
        }
        Ok(Kind::Loop)
    } else if body.terminator(header).code() == Code::Switch {
        body.graph.successors.of(header).iter().try_for_each(|&case| dominate(case, "case"))?;
        Ok(Kind::Switch)
    } else {
        Ok(Kind::Selection)
    }
}

fn open(constructs: &mut Vec<Construct>, parent: u32, kind: Kind, start: u32, header: u32) -> u32 {
    let outer = constructs[parent as usize];
    let mut construct = Construct { kind, start, header, depth: outer.depth + u32::from(kind != Kind::Case), ..outer };
    match kind {
        Kind::Loop => (construct.nearest_loop, construct.nearest_switch) = (header, NONE),
        Kind::Continue => {
            (construct.nearest_loop, construct.nearest_switch, construct.continued_loop) = (NONE, NONE, header)
        }
        Kind::Switch => construct.nearest_switch = header,
        _ => {}
    }
    constructs.push(construct);
    constructs.len() as u32 - 1
}

fn name(kind: Kind) -> &'static str {
    match kind {
        Kind::Function => "body",
        Kind::Selection => "selection",
        Kind::Switch => "switch",
        Kind::Case => "case",
        Kind::Loop => "loop",
        Kind::Continue => "continue construct",
    }
}

fn exits(kind: Kind) -> &'static str {
    match kind {
        Kind::Function => "a construct can be entered only by its header",
        Kind::Selection => {
            "it can be left only to its merge block, or by a break or continue of the nearest loop or switch"
        }
        Kind::Switch | Kind::Case => {
            "it can be left only to the next case or the merge block, or by a break or continue of the nearest loop"
        }
        Kind::Loop => "it can be left only to its own merge block or continue target",
        Kind::Continue => "only its last block can leave it, to the loop's header or merge block",
    }
}
