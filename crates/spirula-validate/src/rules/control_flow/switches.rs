//! Cases that fall through to others.

use super::Body;
use crate::fault::Check;

const RULE: &str = "cfg.fallthrough";

/// Takes the first blocks of each case that branches to another, and of that other.
pub(super) fn check(body: &Body<'_>, fallthroughs: &mut Vec<(u32, u32)>, header_of: impl Fn(u32) -> u32) -> Check {
    fallthroughs.sort_unstable_by_key(|&(from, to)| (to, from));
    fallthroughs.dedup();
    if let Some(&[(first, to), (second, _)]) = fallthroughs.array_windows().find(|[a, b]| a.1 == b.1) {
        let [first, second, to] = [first, second, to].map(|block| body.label(block));
        fail!(to, RULE, "only one case may fall through to {to}, but {first} and {second} do");
    }
    fallthroughs.sort_unstable_by_key(|&(from, to)| (header_of(from), from, to));
    if let Some(&[(from, first), (_, second)]) = fallthroughs.array_windows().find(|[a, b]| a.0 == b.0) {
        let [from, first, second] = [from, first, second].map(|block| body.label(block));
        fail!(from, RULE, "the case {from} may fall through to only one other, but goes to {first} and {second}");
    }
    let mut switches = fallthroughs.chunk_by(|a, b| header_of(a.0) == header_of(b.0));
    switches.try_for_each(|fallthroughs| check_order(body, header_of(fallthroughs[0].0), fallthroughs))
}

/// A case must stand just before the one that it falls to. A default that is no case's label is passed through.
fn check_order(body: &Body<'_>, header: u32, fallthroughs: &[(u32, u32)]) -> Check {
    let [default, cases @ ..] = body.graph.successors.of(header) else { return Ok(()) };
    let is_default_listed = cases.contains(default);
    let next = |case: u32| fallthroughs.binary_search_by_key(&case, |it| it.0).ok().map(|index| fallthroughs[index].1);
    let mut labels = cases.chunk_by(u32::eq).map(|repeats| repeats[0]).peekable();
    while let Some(case) = labels.next() {
        let to = next(case).and_then(|to| if to == *default && !is_default_listed { next(to) } else { Some(to) });
        if let Some(to) = to.filter(|to| labels.peek() != Some(to)) {
            let (case, to) = (body.label(case), body.label(to));
            fail!(
                body.terminator(header),
                RULE,
                "the case {case} falls through to {to}, so it must be listed just before it"
            );
        }
    }
    Ok(())
}
