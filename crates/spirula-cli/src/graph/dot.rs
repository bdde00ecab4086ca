//! Graphviz's language.

use std::fmt::{self, Display};

use super::{Graph, Kind};

impl Graph {
    pub(crate) fn to_dot(&self) -> String {
        fmt::from_fn(|f| self.write_dot(f)).to_string()
    }

    fn write_dot(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {{\n  label=\"{}\";\n  labelloc=t;", escaped(&self.title))?;
        writeln!(f, "  fontname=monospace;\n  node [shape=box, fontname=monospace];\n  edge [fontname=monospace];")?;
        for (index, node) in self.nodes.iter().enumerate() {
            write!(f, "  n{index} [{}label=", if node.is_entry { "style=bold, " } else { "" })?;
            // A string for each line, since Graphviz limits the length of one.
            for (row, line) in node.lines.iter().enumerate() {
                write!(f, "{}\"{}\\l\"", if row == 0 { "" } else { "\n    + " }, escaped(line))?;
            }
            writeln!(f, "];")?;
        }
        for edge in &self.edges {
            write!(f, "  n{} -> n{}", edge.from, edge.to)?;
            match edge.kind {
                Kind::Taken if edge.label.is_empty() => writeln!(f, ";"),
                Kind::Taken => writeln!(f, " [label=\"{}\"];", escaped(&edge.label)),
                Kind::Merge => writeln!(f, " [style=dashed, color=steelblue];"),
                Kind::Continue => writeln!(f, " [style=dotted, color=seagreen];"),
                Kind::Above => writeln!(f, " [style=invis];"),
            }?;
        }
        writeln!(f, "}}")
    }
}

/// Graphviz reads HTML's entities in a label too.
fn escaped(text: &str) -> impl Display {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
