//! Classes of ids that stand for one thing: a union-find whose latest joins can be undone.

use crate::program::Id;

#[derive(Clone, Copy)]
struct Node {
    parent: Id,
    /// For a root, the member whose definition is written.
    leader: Id,
    rank: u8,
}

pub(crate) struct Classes {
    nodes: Vec<Node>,
    /// What each change overwrote. Undoing rules out path compression, so ranks alone keep the trees shallow.
    trail: Vec<(Id, Node)>,
}

impl Classes {
    pub(crate) fn new(ids: usize) -> Self {
        Self { nodes: (0..ids as Id).map(|id| Node { parent: id, leader: id, rank: 0 }).collect(), trail: Vec::new() }
    }

    fn root(&self, mut id: Id) -> Id {
        while self.nodes[id as usize].parent != id {
            id = self.nodes[id as usize].parent;
        }
        id
    }

    pub(crate) fn leader(&self, id: Id) -> Id {
        self.nodes[self.root(id) as usize].leader
    }

    /// Joins two classes under the leader of the first.
    pub(crate) fn join(&mut self, winner: Id, loser: Id) {
        let leader = self.leader(winner);
        let mut roots = [self.root(winner), self.root(loser)].map(|root| (root, self.nodes[root as usize]));
        if roots[0].0 != roots[1].0 {
            roots.sort_by_key(|root| root.1.rank);
            let [(child, low), (parent, high)] = roots;
            self.trail.extend(roots);
            self.nodes[child as usize].parent = parent;
            self.nodes[parent as usize] = Node { parent, leader, rank: high.rank.max(low.rank + 1) };
        }
    }

    /// Makes the joins so far final.
    pub(crate) fn commit(&mut self) {
        self.trail.clear();
    }

    /// Undoes the joins since the last commit.
    pub(crate) fn undo(&mut self) {
        while let Some((id, node)) = self.trail.pop() {
            self.nodes[id as usize] = node;
        }
    }

    /// The leader of each id.
    pub(crate) fn flatten(&self) -> Vec<Id> {
        (0..self.nodes.len() as Id).map(|id| self.leader(id)).collect()
    }
}
