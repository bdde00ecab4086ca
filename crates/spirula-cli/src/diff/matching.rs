//! Decides which id of the old module is which of the new.
//!
//! The lines are lined up by keys that no numbering can change. Each pair of lines then votes for the ids that stand in
//! the same places, so an id that looks like many others is known by how it is used. Modules that differ only in their
//! numbering have the same keys, and so match in full. A poor match makes the differences longer, but hides none.

use std::cmp::Reverse;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

use super::listing::{Line, Listing};
use super::lists::changes;

/// The keys of a line, from the most telling to the least. What one leaves unpaired goes to the next.
const KEYS: [fn(&Side<'_>, Line<'_>) -> u64; 4] = [
    |side, line| hash((line.text, line.ids.iter().map(|&id| side.ids[id].likeness).collect::<Vec<_>>())),
    |_, line| hash(line.text),
    |_, line| hash(line.opcode()),
    |_, line| u64::from(line.result().is_some()),
];

/// For each id of the new module, its partner in the old one. No two have the same.
pub(super) fn partners(old: &Listing, new: &Listing) -> Vec<Option<usize>> {
    let mut election = Election { old: Side::new(old), new: Side::new(new), votes: Vec::new() };
    election.line_up(0, 0..old.len(), 0..new.len());
    election.votes.sort_unstable();
    let total = |votes: &[(_, u8)]| (votes[0].0, votes.iter().map(|it| u64::from(it.1)).sum::<u64>());
    let mut votes: Vec<_> = election.votes.chunk_by(|one, other| one.0 == other.0).map(total).collect();
    votes.sort_by_key(|&(_, count)| Reverse(count));
    let (mut partners, mut is_taken) = (vec![None; new.names.len()], vec![false; old.names.len()]);
    for (old, new) in votes.into_iter().map(|((old, new), _)| (old as usize, new as usize)) {
        if partners[new].is_none() && !is_taken[old] {
            (partners[new], is_taken[old]) = (Some(old), true);
        }
    }
    // Otherwise `%float_1` could stand for 2, and the uses of it would seem unchanged.
    for (line, id) in new.lines().filter_map(|line| Some((line, line.result()?))) {
        let is_same = |other: Line<'_>| {
            other.text == line.text && line.ids.iter().zip(other.ids).all(|(&new, &old)| partners[new] == Some(old))
        };
        let other = partners[id].and_then(|old| election.old.ids[old].definition);
        if other.is_some_and(|other| (is_named_by_value(line) || is_named_by_value(other)) && !is_same(other)) {
            partners[id] = None;
        }
    }
    partners
}

fn is_named_by_value(line: Line<'_>) -> bool {
    let opcode = line.opcode();
    matches!(opcode, "OpConstant" | "OpConstantTrue" | "OpConstantFalse")
        || matches!(opcode, "OpTypeVoid" | "OpTypeBool" | "OpTypeInt" | "OpTypeFloat" | "OpTypeVector")
        || matches!(opcode, "OpTypeMatrix" | "OpTypeArray" | "OpTypeRuntimeArray" | "OpTypePointer")
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

struct Side<'a> {
    listing: &'a Listing,
    ids: Vec<Id<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Id<'a> {
    definition: Option<Line<'a>>,
    /// A hash of the definition's text.
    shape: u64,
    /// A hash of that, of its name and decorations, and of the declarations that it uses. Values in functions are left
    /// out of it, so that a change does not spread along them.
    likeness: u64,
    is_declaration: bool,
}

impl<'a> Side<'a> {
    fn new(listing: &'a Listing) -> Self {
        let (mut ids, mut is_declaration) = (vec![Id::default(); listing.names.len()], true);
        for line in listing.lines() {
            is_declaration &= line.opcode() != "OpFunction";
            match (line.result(), line.opcode(), line.ids) {
                (Some(id), opcode, [_, operands @ ..]) => {
                    let (shape, notes) = (hash(line.text), ids[id].likeness);
                    let used = operands.iter().map(|&it| ids[it]).filter(|it| it.is_declaration);
                    // A struct with a name stays the same struct when its members change.
                    let likeness = match opcode == "OpTypeStruct" && !listing.names[id].starts_with("%_struct_") {
                        true => notes,
                        false => used.fold(hash((shape, notes)), |all, it| hash((all, it.likeness))),
                    };
                    ids[id] = Id { definition: Some(line), shape, likeness, is_declaration };
                }
                (None, "OpName" | "OpDecorate", &[id]) => {
                    ids[id].likeness = ids[id].likeness.wrapping_add(hash(line.text));
                }
                _ => {}
            }
        }
        Self { listing, ids }
    }

    fn keys(&self, level: usize, lines: Range<usize>) -> impl Iterator<Item = u64> {
        lines.map(move |index| KEYS[level](self, self.listing.line(index)))
    }
}

struct Election<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// For an old id and a new one.
    votes: Vec<((u32, u32), u8)>,
}

impl Election<'_> {
    fn line_up(&mut self, level: usize, old: Range<usize>, new: Range<usize>) {
        if level == KEYS.len() || old.is_empty() || new.is_empty() {
            return;
        }
        let mut done = (old.start, new.start);
        let found = changes(self.old.keys(level, old.clone()), self.new.keys(level, new.clone()));
        let shift = |range: Range<usize>, by| range.start + by..range.end + by;
        let found = found.into_iter().map(|(removed, added)| (shift(removed, old.start), shift(added, new.start)));
        for (removed, added) in found.chain([(old.end..old.end, new.end..new.end)]) {
            (done.0..removed.start).zip(done.1..).for_each(|(old, new)| self.vote(level, old, new));
            done = (removed.end, added.end);
            self.line_up(level + 1, removed, added);
        }
    }

    fn vote(&mut self, level: usize, old: usize, new: usize) {
        let (old, new) = (self.old.listing.line(old), self.new.listing.line(new));
        for (place, (&first, &second)) in old.ids.iter().zip(new.ids).enumerate() {
            let (one, other) = (self.old.ids[first], self.new.ids[second]);
            let is_result = place == 0 && old.result().is_some() && new.result().is_some();
            // A use counts for more than a definition, which may be one of a long run of equals.
            let count = match (level, is_result) {
                (0, false) => 5,
                (0, true) => 4,
                _ if one.likeness == other.likeness => 3,
                (_, true) => 2,
                _ if one.shape == other.shape => 1,
                _ => continue,
            };
            self.votes.push(((first as u32, second as u32), count));
        }
    }
}
