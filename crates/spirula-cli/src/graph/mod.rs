//! A module's control flow and calls as a [`Graph`], and the ways to draw one.

mod dot;
mod extract;
mod layout;
mod placement;
mod svg;

pub(crate) use extract::Source;

/// Boxes and arrows. All its text is free of control characters.
pub(crate) struct Graph {
    pub(crate) title: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    /// A heading, and what stands below it.
    lines: Vec<String>,
    /// Whether execution starts here.
    is_entry: bool,
}

struct Edge {
    from: usize,
    to: usize,
    kind: Kind,
    label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    /// A branch or a call.
    Taken,
    /// From a header to its merge block.
    Merge,
    /// From a loop's header to its continue target.
    Continue,
    /// Not drawn: it only keeps what follows a loop below the loop.
    Above,
}
