//! Finds names that were typed in the wrong case or with a slip.

use crate::{Entry, Table};

/// Longer than any name in the grammar, and the most that [`near_miss`] compares.
const LONGEST: usize = 96;

impl Table {
    /// The entry with this name or alias in any letter case. An exact spelling wins.
    pub fn by_name_ignoring_case(&self, name: &str) -> Option<&'static Entry> {
        self.by_name(name).or_else(|| Some(self.names().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1))
    }

    /// The name or alias that `typed` most likely means, if any is [near](near_miss).
    ///
    /// ```
    /// # use spirula_grammar::Code;
    /// assert_eq!(Code::table().suggest("OpLaod"), Some("OpLoad"));
    /// assert_eq!(Code::table().suggest("typeint"), Some("OpTypeInt"));
    /// assert_eq!(Code::table().suggest("banana"), None);
    /// ```
    pub fn suggest(&self, typed: &str) -> Option<&'static str> {
        nearest(typed, self.names().map(|(name, _)| name))
    }
}

/// The name that `typed` most likely means, if any is [near](near_miss).
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().filter_map(|name| Some((near_miss(typed, name)?, name))).min().map(|(_, name)| name)
}

/// How far `typed` is from `name`, if it is near enough to be a slip. Lower is nearer, and 0 is the same text.
///
/// Letter case, a missing `Op` and a missing or wrong vendor suffix count least. Then come insertions, deletions,
/// replacements and swaps, of which one is allowed for every three letters.
pub fn near_miss(typed: &str, name: &str) -> Option<usize> {
    if typed == name {
        return Some(0);
    }
    let (typed, name) = (typed.as_bytes(), name.as_bytes());
    let (typed, name) = match name {
        [b'O', b'p', b'A'..=b'Z', ..] => match typed {
            [b'O' | b'o', b'P' | b'p', rest @ ..] => (rest, &name[2..]),
            _ => (typed, &name[2..]),
        },
        _ => (typed, name),
    };
    let whole = edits(typed, name).map(|edits| 1 + 2 * edits);
    let stems = edits(without_vendor(typed), without_vendor(name)).map(|edits| 2 + 2 * edits);
    whole.into_iter().chain(stems).min()
}

/// A name without the two or more capitals at its end, unless it has nothing else.
fn without_vendor(name: &[u8]) -> &[u8] {
    match name.iter().rposition(|byte| !byte.is_ascii_uppercase()) {
        Some(last) if name.len() - last > 2 => &name[..=last],
        _ => name,
    }
}

/// The edit distance with adjacent swaps and without regard to case, if it is within the allowance.
fn edits(typed: &[u8], name: &[u8]) -> Option<usize> {
    let allowed = (typed.len() / 3).min(4);
    if typed.len().abs_diff(name.len()) > allowed || name.len() >= LONGEST {
        return None;
    }
    let same = |i: usize, j: usize| typed[i].eq_ignore_ascii_case(&name[j]);
    let mut previous: [u8; LONGEST] = core::array::from_fn(|column| column as u8);
    let mut before = previous;
    for i in 0..typed.len() {
        let mut row = [i as u8 + 1; LONGEST];
        for j in 0..name.len() {
            row[j + 1] = (previous[j] + u8::from(!same(i, j))).min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(before[j - 1] + 1);
            }
        }
        (before, previous) = (previous, row);
    }
    Some(usize::from(previous[name.len()])).filter(|&edits| edits <= allowed)
}
