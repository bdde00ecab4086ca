//! Puts a graph into rows, so that each arrow only ever joins one row to the next.
//!
//! An arrow that spans more rows passes through a waypoint in each, and so never crosses a box. Arrows of one kind to
//! one box share their waypoints, which keeps a function with many early exits linear in size.

use std::collections::HashMap;

use spirula::grammar::limits::cli::MAX_WAYPOINTS;

use super::{Graph, Kind};

/// A *slot* is a node of the graph, by its index, or else a waypoint.
pub(super) struct Layout {
    /// The slots of each row, from left to right.
    pub(super) rows: Vec<Vec<usize>>,
    pub(super) row_of: Vec<usize>,
    pub(super) links: Vec<Link>,
}

/// The part of an edge between two rows.
pub(super) struct Link {
    pub(super) upper: usize,
    pub(super) lower: usize,
    pub(super) edge: usize,
    /// Whether the edge closes a cycle, and so runs from the lower slot to the upper.
    pub(super) is_back: bool,
}

impl Layout {
    /// `None` if it takes too many waypoints. An edge from a node to itself gets no link.
    pub(super) fn new(graph: &Graph) -> Option<Self> {
        let order = reverse_postorder(graph);
        let mut place = vec![0; order.len()];
        order.iter().enumerate().for_each(|(index, &node)| place[node] = index);
        let downward = |(edge, it): (usize, &super::Edge)| {
            let is_back = place[it.to] < place[it.from];
            let (upper, lower) = if is_back { (it.to, it.from) } else { (it.from, it.to) };
            (upper != lower).then_some(Link { upper, lower, edge, is_back })
        };
        let mut spans: Vec<_> = graph.edges.iter().enumerate().filter_map(downward).collect();
        spans.sort_by_key(|span| place[span.upper]);

        let mut layout = Self { rows: Vec::new(), row_of: vec![0; order.len()], links: Vec::new() };
        for span in &spans {
            layout.row_of[span.lower] = layout.row_of[span.lower].max(layout.row_of[span.upper] + 1);
        }
        let mut shared = HashMap::new();
        for span in spans.into_iter().filter(|span| graph.edges[span.edge].kind != Kind::Above) {
            layout.route(span, graph, &mut shared)?;
        }
        layout.rows = vec![Vec::new(); layout.row_of.iter().max().map_or(0, |last| last + 1)];
        layout.row_of.iter().enumerate().for_each(|(slot, &row)| layout.rows[row].push(slot));
        Some(layout)
    }

    /// Links `span` through waypoints. `shared` has those that lead down to a node, by that node, kind and row.
    fn route(&mut self, span: Link, graph: &Graph, shared: &mut HashMap<(usize, Kind, usize), usize>) -> Option<()> {
        let mut upper = span.upper;
        for row in self.row_of[span.upper] + 1..self.row_of[span.lower] {
            let (new, key) = (self.row_of.len(), (span.lower, graph.edges[span.edge].kind, row));
            let lower = if span.is_back { new } else { *shared.entry(key).or_insert(new) };
            self.links.push(Link { upper, lower, ..span });
            if lower != new {
                return Some(());
            }
            if new - graph.nodes.len() == MAX_WAYPOINTS {
                return None;
            }
            self.row_of.push(row);
            upper = lower;
        }
        self.links.push(Link { upper, ..span });
        Some(())
    }
}

/// An order in which only the edges that close a cycle lead backward. A header's merge block is visited first, and so
/// comes after all of its construct.
fn reverse_postorder(graph: &Graph) -> Vec<usize> {
    let mut successors = vec![Vec::new(); graph.nodes.len()];
    graph.edges.iter().for_each(|edge| successors[edge.from].push(edge.to));
    let (mut is_seen, mut order, mut stack) = (vec![false; graph.nodes.len()], Vec::new(), Vec::new());
    let all = 0..graph.nodes.len();
    for root in all.clone().filter(|&node| graph.nodes[node].is_entry).chain(all) {
        stack.extend((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, successors[root].iter())));
        while let Some((node, rest)) = stack.last_mut() {
            match rest.find(|&&next| !std::mem::replace(&mut is_seen[next], true)) {
                Some(&next) => stack.push((next, successors[next].iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order.reverse();
    order
}
