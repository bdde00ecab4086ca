//! A picture that needs no other program. Lengths are in pixels.

use std::fmt::{self, Display};

use spirula::cli::failure::Failure;
use spirula::grammar::limits::cli::MAX_WAYPOINTS;

use super::layout::{Layout, Link};
use super::placement::place;
use super::{Edge, Graph, Kind};

/// A character of the font, a little wider than in most.
const COLUMN: f64 = 7.4;
const LINE: f64 = 16.0;
const PADDING: f64 = 6.0;
const MARGIN: f64 = 12.0;
const TITLE: f64 = 40.0;
/// Between rows, an arrow runs straight beside its label, bends, and runs straight into its head.
const ROW_GAP: f64 = 60.0;
const STRAIGHT: f64 = 14.0;
/// The least room for an arrow, on a box's side or between two boxes.
const LANE: f64 = 16.0;

const TAKEN: &str = "#333";
const MERGE: &str = "#4682b4";
const CONTINUE: &str = "#2e8b57";
const BACK: &str = "#c0392b";

impl Graph {
    pub(crate) fn to_svg(&self) -> Result<String, Failure> {
        let layout = Layout::new(self).ok_or_else(|| {
            Failure::invalid(format_args!("its arrows pass over more rows than the limit of {MAX_WAYPOINTS} in all"))
                .with_help("use --format dot, which has no limit")
        })?;
        let picture = Picture::new(self, layout);
        Ok(fmt::from_fn(|f| picture.write(f)).to_string())
    }
}

struct Picture<'a> {
    graph: &'a Graph,
    layout: Layout,
    /// For each slot.
    middles: Vec<f64>,
    /// For each node.
    widths: Vec<f64>,
    /// For each row, and for the end of the last.
    tops: Vec<f64>,
    /// For each link, where it meets its upper slot and its lower one.
    ports: Vec<[f64; 2]>,
    width: f64,
}

impl<'a> Picture<'a> {
    fn new(graph: &'a Graph, mut layout: Layout) -> Self {
        let nodes = graph.nodes.len();
        // The links at the bottom and the top of each slot, and the room that they need.
        let mut sides = vec![[Vec::new(), Vec::new()]; layout.row_of.len()];
        for (index, link) in layout.links.iter().enumerate() {
            for (side, slot) in [link.upper, link.lower].into_iter().enumerate() {
                let edge = &graph.edges[link.edge];
                sides[slot][side].push((index, LANE + if edge.from == slot { width_of(&edge.label) } else { 0.0 }));
            }
        }
        let room = |side: &Vec<(usize, f64)>| side.iter().map(|port| port.1).sum::<f64>();
        let width = |node: usize| {
            let lines = graph.nodes[node].lines.iter().map(|line| width_of(line) + 2.0 * PADDING);
            lines.chain(sides[node].iter().map(room)).fold(0.0, f64::max)
        };
        let widths: Vec<_> = (0..nodes).map(width).collect();
        let mut spaced: Vec<_> = widths.iter().map(|width| width + 2.0 * MARGIN).collect();
        for edge in graph.edges.iter().filter(|edge| is_drawn_loop(edge)) {
            spaced[edge.from] += 2.0 * (2.0 * LANE + width_of(&edge.label));
        }
        spaced.resize(layout.row_of.len(), LANE);
        let middles = place(&mut layout, &spaced, nodes);

        let mut ports: Vec<_> = layout.links.iter().map(|link| [middles[link.upper], middles[link.lower]]).collect();
        for (node, side) in (0..nodes).flat_map(|node| [(node, 0), (node, 1)]) {
            let (links, far_end) = (&mut sides[node][side], |link: &Link| middles[[link.lower, link.upper][side]]);
            links.sort_by(|a, b| far_end(&layout.links[a.0]).total_cmp(&far_end(&layout.links[b.0])));
            let slack = (widths[node] - room(links)) / (links.len() + 1) as f64;
            let mut left = middles[node] - widths[node] / 2.0;
            for &(link, room) in &*links {
                ports[link][side] = left + slack + LANE / 2.0;
                left += slack + room;
            }
        }
        let mut tops = vec![TITLE];
        for row in &layout.rows {
            let height = row.iter().map(|&slot| height_of(graph, slot)).fold(0.0, f64::max);
            tops.push(tops[tops.len() - 1] + height + ROW_GAP);
        }
        let rights = middles.iter().zip(&spaced).map(|(middle, width)| middle + width / 2.0);
        let width = rights.fold(width_of(&graph.title) + 2.0 * MARGIN, f64::max);
        Self { graph, layout, middles, widths, tops, ports, width }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = (self.width, TITLE.max(self.tops[self.tops.len() - 1] - ROW_GAP + MARGIN));
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" "#)?;
        writeln!(f, r#"viewBox="0 0 {width:.0} {height:.0}" font-family="monospace" font-size="12">"#)?;
        for color in [TAKEN, MERGE, CONTINUE, BACK] {
            write!(f, r#"<marker id="head{}" markerWidth="8" markerHeight="8" refX="8" refY="4" "#, &color[1..])?;
            writeln!(f, r#"orient="auto"><polygon points="0,0 8,4 0,8" fill="{color}"/></marker>"#)?;
        }
        writeln!(f, r#"<path d="M0 0H{width:.0}V{height:.0}H0z" fill="white"/>"#)?;
        text(f, (MARGIN, 2.0 * MARGIN), BOLD, &self.graph.title)?;
        (0..self.graph.nodes.len()).try_for_each(|node| self.node(f, node))?;
        self.layout.links.iter().zip(&self.ports).try_for_each(|(link, &ports)| self.link(f, link, ports))?;
        self.graph.edges.iter().filter(|edge| is_drawn_loop(edge)).try_for_each(|edge| self.own_loop(f, edge))?;
        writeln!(f, "</svg>")
    }

    fn top(&self, slot: usize) -> f64 {
        self.tops[self.layout.row_of[slot]]
    }

    fn node(&self, f: &mut fmt::Formatter<'_>, index: usize) -> fmt::Result {
        let (node, width, height) = (&self.graph.nodes[index], self.widths[index], height_of(self.graph, index));
        let (x, y) = (self.middles[index] - width / 2.0, self.top(index));
        write!(f, r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" rx="3" "#)?;
        writeln!(f, r#"fill="{}" stroke="{TAKEN}"/>"#, if node.is_entry { "#e3eefa" } else { "#f7f7f7" })?;
        node.lines.iter().enumerate().try_for_each(|(row, line)| {
            let at = (x + PADDING, y + PADDING + (row as f64 + 0.75) * LINE);
            text(f, at, if row == 0 { BOLD } else { "" }, line)
        })
    }

    fn link(&self, f: &mut fmt::Formatter<'_>, link: &Link, [upper, lower]: [f64; 2]) -> fmt::Result {
        let edge = &self.graph.edges[link.edge];
        let (start, end) = (self.top(link.upper) + height_of(self.graph, link.upper), self.top(link.lower));
        let mut points = [(upper, start), (upper, end - ROW_GAP + STRAIGHT), (lower, end - STRAIGHT), (lower, end)];
        let (mut from, mut to, mut label_y) = (link.upper, link.lower, start + STRAIGHT - 1.0);
        if link.is_back {
            points.reverse();
            (from, to, label_y) = (to, from, end - 4.0);
        }
        let [(x0, y0), (_, y1), (x1, y2), (_, y3)] = points;
        let bend = y1.midpoint(y2);
        let path = format_args!("M{x0:.0} {y0:.0}V{y1:.0}C{x0:.0} {bend:.0} {x1:.0} {bend:.0} {x1:.0} {y2:.0}V{y3:.0}");
        arrow(f, path, edge.kind, link.is_back, to == edge.to)?;
        if from == edge.from { text(f, (x0 + 4.0, label_y), "", &edge.label) } else { Ok(()) }
    }

    fn own_loop(&self, f: &mut fmt::Formatter<'_>, edge: &Edge) -> fmt::Result {
        let x = self.middles[edge.from] + self.widths[edge.from] / 2.0;
        let y = self.top(edge.from) + height_of(self.graph, edge.from) / 2.0;
        let reach = if edge.kind == Kind::Taken { 2.0 * LANE } else { 1.5 * LANE };
        arrow(f, format_args!("M{x:.0} {:.0}c{reach} 0 {reach} -16 0 -16", y + 8.0), edge.kind, true, true)?;
        text(f, (x + reach - 4.0, y + 4.0), "", &edge.label)
    }
}

const BOLD: &str = r#" font-weight="bold""#;

fn is_drawn_loop(edge: &Edge) -> bool {
    edge.from == edge.to && edge.kind != Kind::Above
}

/// A character outside ASCII may be twice as wide.
fn width_of(text: &str) -> f64 {
    COLUMN * text.chars().map(|character| if character.is_ascii() { 1.0 } else { 2.0 }).sum::<f64>()
}

fn height_of(graph: &Graph, slot: usize) -> f64 {
    graph.nodes.get(slot).map_or(0.0, |node| node.lines.len() as f64 * LINE + 2.0 * PADDING)
}

fn arrow(f: &mut fmt::Formatter<'_>, path: impl Display, kind: Kind, is_back: bool, has_head: bool) -> fmt::Result {
    let (color, dashes) = match kind {
        Kind::Merge => (MERGE, r#" stroke-dasharray="6 4""#),
        Kind::Continue => (CONTINUE, r#" stroke-dasharray="2 3""#),
        _ => (if is_back { BACK } else { TAKEN }, ""),
    };
    write!(f, r#"<path d="{path}" fill="none" stroke="{color}"{dashes}"#)?;
    if has_head { writeln!(f, r#" marker-end="url(#head{})"/>"#, &color[1..]) } else { writeln!(f, "/>") }
}

fn text(f: &mut fmt::Formatter<'_>, (x, y): (f64, f64), attributes: &str, text: &str) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(f, r#"<text x="{x:.0}" y="{y:.0}"{attributes}>{text}</text>"#)
}
