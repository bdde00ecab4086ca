//! Draws the README's chart from the first table in `docs/performance.md`, so that the figures stand once.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, ensure};

use crate::workspace;

const CHART: &str = "docs/speed.svg";

/// The jobs that are drawn, in order, each with its label. A job gets a bar for each of its peers.
const JOBS: [(&str, &str); 10] = [
    ("dis", "Disassembling"),
    ("as", "Assembling"),
    ("val", "Validating"),
    ("opt", "Optimizing"),
    ("reflect", "Reflection"),
    ("glsl", "To GLSL"),
    ("hlsl", "To HLSL"),
    ("msl", "To MSL"),
    ("wgsl", "To WGSL"),
    ("dxil", "To DXIL"),
];

/// A higher ratio gets a bar of this length that ends in a point.
const LONGEST: f64 = 20.0;
const UNIT: f64 = 18.0;
const LEFT: f64 = 116.0;
const TOP: usize = 32;
const ROW: usize = 24;

/// Middle tones, which show on white and on black. An image cannot know the page behind it.
const INK: &str = "#777f89";
const BAR: &str = "#2f81d6";

#[derive(Debug, PartialEq)]
struct Bar<'a> {
    label: &'a str,
    peer: &'a str,
    ratio: f64,
}

pub(crate) fn run() -> anyhow::Result<()> {
    Ok(fs::write(workspace().join(CHART), chart()?)?)
}

fn chart() -> anyhow::Result<String> {
    let page = fs::read_to_string(workspace().join("docs/performance.md"))?;
    let mut all = Vec::new();
    for (job, label) in JOBS {
        all.extend(bars(&page, job, label).with_context(|| format!("reading the rows of `{job}`"))?);
    }
    Ok(draw(&all)?)
}

/// The job's rows for the small samples, the fastest peer's first.
fn bars<'a>(page: &'a str, job: &str, label: &'a str) -> anyhow::Result<Vec<Bar<'a>>> {
    let mut bars = Vec::new();
    for line in page.lines() {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        if let ["", name, peer, modules, _, _, ratio, ..] = cells[..]
            && name.ends_with(&format!("(`{job}`)"))
            && modules.ends_with("`samples`")
        {
            bars.push(Bar { label, peer, ratio: ratio.trim_matches('*').parse()? });
        }
    }
    ensure!(!bars.is_empty(), "there is none for `samples`");
    bars.sort_by(|one, other| one.ratio.total_cmp(&other.ratio));
    Ok(bars)
}

fn draw(bars: &[Bar<'_>]) -> Result<String, std::fmt::Error> {
    let (mut svg, bottom) = (String::new(), TOP + ROW * bars.len());
    let (size, font) =
        (format!(r#"width="730" height="{}""#, bottom + 22), r#"font-family="sans-serif" font-size="14""#);
    writeln!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {font} fill="{INK}">"#)?;
    writeln!(
        svg,
        r#"<text y="16" font-weight="bold">Times as fast as the peer, on one thread over small shaders</text>"#
    )?;
    for (row, &Bar { label, peer, ratio }) in bars.iter().enumerate() {
        let (top, length) = (TOP + ROW * row, UNIT * ratio.min(LONGEST));
        let (line, tip) = (top + 13, if ratio > LONGEST { 12.0 } else { 0.0 });
        writeln!(svg, r#"<text x="{}" y="{line}" text-anchor="end">{label}</text>"#, LEFT - 8.0)?;
        writeln!(svg, r#"<path d="M{LEFT} {top}h{length:.0}l{tip} 8l-{tip} 8H{LEFT}z" fill="{BAR}"/>"#)?;
        let figure = format!(r#"<tspan font-weight="bold">{ratio:.1}×</tspan>"#);
        writeln!(svg, r#"<text x="{:.0}" y="{line}">{figure} {peer}</text>"#, LEFT + length + tip + 6.0)?;
    }
    let (one, top) = (LEFT + UNIT, TOP - 4);
    writeln!(svg, r#"<path d="M{one} {top}V{bottom}" stroke="{INK}" stroke-dasharray="3"/>"#)?;
    writeln!(svg, r#"<text x="{one}" y="{}" text-anchor="middle">1×</text>"#, bottom + 15)?;
    Ok(svg + "</svg>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chart_has_the_figures_of_the_table() {
        assert!(fs::read_to_string(workspace().join(CHART)).unwrap() == chart().unwrap(), "run `cargo chart`");
    }

    #[test]
    fn a_job_has_a_bar_for_each_peer_on_the_samples() {
        let page = "| A (`a`) | Slow | 8 of `samples` | 9 | 1 | **9.0** | 1; 2 |
                    | A (`a`) | Slow | 8 of `ggml` | 7 | 1 | **7.0** | 1; 2 |
                    | A (`a`) | Fast | 8 of `samples` | 9 | 6 | **1.5** | 1; 2 |";
        let bar = |peer, ratio| Bar { label: "A", peer, ratio };
        assert_eq!(bars(page, "a", "A").unwrap(), [bar("Fast", 1.5), bar("Slow", 9.0)]);
        assert!(bars(page, "b", "B").is_err());
    }
}
