//! One function's blocks and edges, in buffers that the next function reuses.

use spirula_grammar::Code;

use crate::fault::Check;
use crate::module::{Function, Inst, Module};

pub(super) const NONE: u32 = u32::MAX;

/// A list of blocks for each block.
#[derive(Default)]
pub(super) struct Edges {
    /// Where each block's list starts, and where the last ends.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Edges {
    pub(super) fn len(&self) -> u32 {
        self.starts.len().saturating_sub(1) as u32
    }

    #[inline]
    pub(super) fn of(&self, block: u32) -> &[u32] {
        &self.targets[self.starts[block as usize] as usize..self.starts[block as usize + 1] as usize]
    }

    pub(super) fn clear(&mut self) {
        self.starts.clear();
        self.starts.push(0);
        self.targets.clear();
    }

    /// Adds the list of the next block.
    pub(super) fn push(&mut self, targets: impl IntoIterator<Item = u32>) {
        self.targets.extend(targets);
        self.starts.push(self.targets.len() as u32);
    }

    /// Becomes `other` with each edge turned around. Each list is then sorted.
    pub(super) fn reverse(&mut self, other: &Self) {
        self.starts.clear();
        self.starts.resize(other.starts.len(), 0);
        other.targets.iter().for_each(|&target| self.starts[target as usize] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.targets.clear();
        self.targets.resize(other.targets.len(), 0);
        for block in (0..other.len()).rev() {
            for &target in other.of(block) {
                self.starts[target as usize] -= 1;
                self.targets[self.starts[target as usize] as usize] = block;
            }
        }
    }
}

/// What a block's merge instruction declares, and what others declare of it. An absent block is [`NONE`].
#[derive(Clone, Copy)]
pub(super) struct Roles {
    pub merge: u32,
    /// Only a loop's header has one.
    pub continue_target: u32,
    /// The header whose merge block this is.
    pub merge_of: u32,
    /// A loop whose continue target this is, other than its own.
    pub continues: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    /// The targets of each terminator, in its order and with repeats.
    pub successors: Edges,
    pub predecessors: Edges,
    pub roles: Vec<Roles>,
}

impl Graph {
    pub(super) fn len(&self) -> u32 {
        self.successors.len()
    }

    pub(super) fn build(&mut self, module: &Module<'_>, function: &Function) -> Check {
        let blocks = &module.blocks[function.blocks.clone()];
        self.successors.clear();
        self.roles.clear();
        self.roles.resize(blocks.len(), Roles { merge: NONE, continue_target: NONE, merge_of: NONE, continues: NONE });
        for (index, block) in blocks.iter().enumerate() {
            let branch = module.at(block.terminator);
            for &id in targets(branch) {
                let target = labelled_block(branch, function, id)?;
                ensure!(
                    target != 0,
                    branch,
                    "cfg.entry-target",
                    "no branch may go to the first block, {}",
                    module.def(id)
                );
                self.successors.targets.push(target);
            }
            self.successors.push([]);
            if block.merge != 0 {
                self.declare(index as u32, module.at(block.merge), function)?;
            }
        }
        self.predecessors.reverse(&self.successors);
        Ok(())
    }

    fn declare(&mut self, header: u32, inst: Inst<'_>, function: &Function) -> Check {
        let merge = labelled_block(inst, function, inst.arg(0))?;
        let other = std::mem::replace(&mut self.roles[merge as usize].merge_of, header);
        if other != NONE {
            let other = inst.module.at(inst.module.blocks[function.blocks.start + other as usize].merge);
            let merge = inst.operand(0);
            fail!(inst, "cfg.shared-merge", see other, "{merge} is already the merge block of another header");
        }
        self.roles[header as usize].merge = merge;
        if inst.code() == Code::LoopMerge {
            let target = labelled_block(inst, function, inst.arg(1))?;
            self.roles[header as usize].continue_target = target;
            if target != header {
                self.roles[target as usize].continues = header;
            }
        }
        Ok(())
    }

    /// The blocks that branch to this one, each once.
    pub(super) fn distinct_predecessors(&self, block: u32) -> impl Iterator<Item = u32> {
        self.predecessors.of(block).chunk_by(u32::eq).map(|repeats| repeats[0])
    }
}

/// The labels that a terminator names. A switch's default comes first.
pub(super) fn targets(branch: Inst<'_>) -> impl Iterator<Item = &u32> {
    let (labels, step) = match branch.code() {
        Code::Branch => (branch.args(), 1),
        Code::BranchConditional => (branch.args().get(1..3).unwrap_or_default(), 1),
        Code::Switch => (branch.args_from(1), 1 + branch.operand_type(0).width().div_ceil(32).max(1) as usize),
        _ => (&[][..], 1),
    };
    labels.iter().step_by(step)
}

#[inline]
pub(super) fn block_of(module: &Module<'_>, function: &Function, id: u32) -> Option<u32> {
    let block = module.definition(id).block().filter(|block| function.blocks.contains(block))?;
    Some((block - function.blocks.start) as u32)
}

#[inline]
fn labelled_block(inst: Inst<'_>, function: &Function, id: u32) -> Check<u32> {
    let (module, code) = (inst.module, inst.code());
    let is_label =
        |&block: &u32| module.blocks[function.blocks.start + block as usize].label == module.definition(id).offset;
    block_of(module, function, id).filter(is_label).ok_or_else(|| match module.def(id) {
        label if label.code() == Code::Label => {
            fault!(inst, "cfg.other-function", "{label} belongs to another function")
        }
        other => fault!(inst, "cfg.not-a-label", "{code} needs a label, unlike {other}"),
    })
}
