//! Dominators by Lengauer and Tarjan's simple method, without recursion. The root is block 0.

use super::graph::{Edges, NONE};

/// A reachable block. All fields but the first refer to nodes, which are numbered in depth-first preorder.
#[derive(Clone, Copy)]
struct Node {
    block: u32,
    parent: u32,
    semi: u32,
    /// Its link in the forest, and the node of least `semi` on the path there.
    ancestor: u32,
    best: u32,
    immediate: u32,
    /// The first node whose semidominator this is, and the next with the same as this one.
    bucket: u32,
    next: u32,
    /// Its subtree of the dominator tree takes the numbers from `enter` up to `enter + size`.
    enter: u32,
    size: u32,
}

#[derive(Default)]
pub(super) struct Dominators {
    /// Each block's node, or [`NONE`].
    numbers: Vec<u32>,
    nodes: Vec<Node>,
    /// The reachable blocks in depth-first postorder.
    postorder: Vec<u32>,
    stack: Vec<(u32, u32)>,
}

impl Dominators {
    pub(super) fn compute(&mut self, successors: &Edges, predecessors: &Edges) {
        self.search(successors);
        for node in (1..self.nodes.len() as u32).rev() {
            let Node { block, parent, .. } = self.nodes[node as usize];
            let mut semi = parent;
            for &predecessor in predecessors.of(block) {
                if self.is_reachable(predecessor) {
                    let best = self.evaluate(self.numbers[predecessor as usize]);
                    semi = semi.min(self.nodes[best as usize].semi);
                }
            }
            let next = std::mem::replace(&mut self.nodes[semi as usize].bucket, node);
            self.nodes[node as usize] = Node { semi, next, ancestor: parent, ..self.nodes[node as usize] };
            let mut waiting = std::mem::replace(&mut self.nodes[parent as usize].bucket, NONE);
            while waiting != NONE {
                let best = self.evaluate(waiting);
                let is_lower = self.nodes[best as usize].semi < parent;
                self.nodes[waiting as usize].immediate = if is_lower { best } else { parent };
                waiting = self.nodes[waiting as usize].next;
            }
        }
        self.finish_tree();
    }

    fn search(&mut self, successors: &Edges) {
        self.numbers.clear();
        self.numbers.resize(successors.len() as usize, NONE);
        self.nodes.clear();
        self.nodes.reserve(self.numbers.len());
        self.postorder.clear();
        self.postorder.reserve(self.numbers.len());
        if successors.len() > 0 {
            self.visit(0, 0);
        }
        while let Some((block, done)) = self.stack.last_mut() {
            let (block, next) = (*block, successors.of(*block).get(*done as usize));
            *done += 1;
            match next {
                Some(&next) if self.numbers[next as usize] == NONE => self.visit(next, self.numbers[block as usize]),
                Some(_) => {}
                None => self.postorder.extend(self.stack.pop().map(|(block, _)| block)),
            }
        }
    }

    fn visit(&mut self, block: u32, parent: u32) {
        let node = self.nodes.len() as u32;
        self.numbers[block as usize] = node;
        let (ancestor, bucket, next) = (NONE, NONE, NONE);
        self.nodes.push(Node {
            block,
            parent,
            semi: node,
            ancestor,
            best: node,
            immediate: 0,
            bucket,
            next,
            enter: 0,
            size: 1,
        });
        self.stack.push((block, 0));
    }

    /// The node of least semidominator on the forest's path above this one, which is compressed on the way.
    fn evaluate(&mut self, node: u32) -> u32 {
        let mut lower = node;
        while let upper = self.nodes[lower as usize].ancestor
            && self.nodes.get(upper as usize).is_some_and(|upper| upper.ancestor != NONE)
        {
            self.stack.push((lower, upper));
            lower = upper;
        }
        while let Some((lower, upper)) = self.stack.pop() {
            let (Node { ancestor, best, .. }, own) = (self.nodes[upper as usize], self.nodes[lower as usize].best);
            if self.nodes[best as usize].semi < self.nodes[own as usize].semi {
                self.nodes[lower as usize].best = best;
            }
            self.nodes[lower as usize].ancestor = ancestor;
        }
        self.nodes[node as usize].best
    }

    /// A dominator has a lower number than what it dominates, so plain loops walk the tree either way.
    fn finish_tree(&mut self) {
        let nodes = &mut self.nodes;
        for node in 1..nodes.len() {
            if nodes[node].immediate != nodes[node].semi {
                nodes[node].immediate = nodes[nodes[node].immediate as usize].immediate;
            }
        }
        for node in (1..nodes.len()).rev() {
            let Node { immediate, size, .. } = nodes[node];
            nodes[node].enter = nodes[immediate as usize].size;
            nodes[immediate as usize].size += size;
        }
        for node in 1..nodes.len() {
            nodes[node].enter += nodes[nodes[node].immediate as usize].enter;
        }
    }

    #[inline]
    fn node(&self, block: u32) -> Option<&Node> {
        self.nodes.get(*self.numbers.get(block as usize)? as usize)
    }

    #[inline]
    pub(super) fn is_reachable(&self, block: u32) -> bool {
        self.node(block).is_some()
    }

    /// The closest strict dominator of a reachable block other than the root.
    #[inline]
    pub(super) fn immediate(&self, block: u32) -> Option<u32> {
        self.node(block).filter(|_| block != 0).map(|node| self.nodes[node.immediate as usize].block)
    }

    /// Whether both are reachable, and every path to `lower` passes `upper`.
    #[inline]
    pub(super) fn dominates(&self, upper: u32, lower: u32) -> bool {
        self.node(upper)
            .zip(self.node(lower))
            .is_some_and(|(upper, lower)| lower.enter.wrapping_sub(upper.enter) < upper.size)
    }

    /// The reachable blocks, each before its successors but for back edges.
    pub(super) fn reverse_postorder(&self) -> impl Iterator<Item = u32> {
        self.postorder.iter().rev().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(edges: &Edges, target: u32, avoided: u32) -> bool {
        let (mut seen, mut pending) = (vec![false; edges.len() as usize], vec![0]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block as usize], true) {
                pending.extend(edges.of(block));
            }
        }
        seen[target as usize]
    }

    #[test]
    fn dominance_matches_its_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut edges, mut reversed, mut dominators) = (Edges::default(), Edges::default(), Dominators::default());
        for _ in 0..2000 {
            let blocks = rng.u32(1..14);
            edges.clear();
            (0..blocks).for_each(|_| edges.push((0..rng.u32(0..4)).map(|_| rng.u32(0..blocks))));
            reversed.reverse(&edges);
            dominators.compute(&edges, &reversed);
            for (upper, lower) in (0..blocks).flat_map(|upper| (0..blocks).map(move |lower| (upper, lower))) {
                let expected = reaches(&edges, lower, NONE) && !reaches(&edges, lower, upper);
                assert_eq!(dominators.dominates(upper, lower), expected);
            }
        }
    }
}
