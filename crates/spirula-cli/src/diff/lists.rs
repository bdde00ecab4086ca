//! The differences of two lists, in time that follows their lengths.
//!
//! Myers' algorithm finds the fewest, but on lists that have little in common it takes far longer than that. So long
//! lists are cut at runs that each has just once, and what is still long goes through a window.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};

/// Items of the old list, and those of the new one that stand in their place.
pub(super) type Change = (Range<usize>, Range<usize>);

/// The most items, of both lists together, that are compared in one piece.
const LONGEST_PIECE: usize = 4096;
/// How many items make a run to cut at.
const RUN: usize = 8;
/// How many items of each list a window shows.
const WINDOW: usize = 128;

pub(super) fn changes<T: Eq + Hash + Default>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<Change> {
    let mut input = InternedInput::default();
    input.update_before(old);
    input.update_after(new);
    let (old, new) = (&input.before[..], &input.after[..]);
    let cuts = if old.len() + new.len() > LONGEST_PIECE { anchors(old, new) } else { Vec::new() };
    let (mut found, mut start) = (Vec::new(), (0, 0));
    for end in cuts.into_iter().chain([(old.len(), new.len())]) {
        compare_between(&old[..end.0], &new[..end.1], start, &mut found);
        start = (end.0 + 1, end.1 + 1);
    }
    found
}

/// Where each list has a run that neither has twice: as many as come in the same order in both.
fn anchors(old: &[Token], new: &[Token]) -> Vec<(usize, usize)> {
    // Sorting reads memory in order, where a table as long as the lists would miss the cache at each step.
    let mut runs: Vec<_> = runs_of(old, false).chain(runs_of(new, true)).collect();
    runs.sort_unstable();
    let mut partners = vec![None; old.len()];
    for alike in runs.chunk_by(|one, other| one.0 == other.0) {
        if let &[(_, false, place), (_, true, other)] = alike {
            partners[place as usize] = Some(other);
        }
    }
    // Runs may share a hash, and a cut takes only the first item for granted.
    let pairs = partners.into_iter().enumerate().filter_map(|(place, other)| Some((place, other? as usize)));
    let pairs: Vec<_> = pairs.filter(|&(place, other)| old[place] == new[other]).collect();

    // For each length, the pair that ends such a chain the earliest. Each pair knows the one before it.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (index, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
        before.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut chain: Vec<_> = std::iter::successors(ends.pop(), |&index| before[index]).map(|it| pairs[it]).collect();
    chain.reverse();
    chain
}

/// A hash of each run, with which list has it and where.
fn runs_of(list: &[Token], is_new: bool) -> impl Iterator<Item = (u64, bool, u32)> {
    let mix =
        |hash: u64, token: &Token| (hash.rotate_left(29) ^ u64::from(token.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    list.windows(RUN).zip(0..).map(move |(run, place)| (run.iter().fold(1, mix), is_new, place))
}

/// Adds the changes from `at` to the ends of the lists.
fn compare_between(old: &[Token], new: &[Token], mut at: (usize, usize), found: &mut Vec<Change>) {
    while at != (old.len(), new.len()) {
        let (old, new) = (&old[at.0..], &new[at.1..]);
        let is_last = old.len() + new.len() <= LONGEST_PIECE || old.is_empty() || new.is_empty();
        let mut end = if is_last { (old.len(), new.len()) } else { (old.len().min(WINDOW), new.len().min(WINDOW)) };
        let mut changes = fewest_changes(&old[..end.0], &new[..end.1]);
        // A change late in the window may be due to its edge, so the next window starts there.
        if let Some(late) = changes.iter().position(|it| !is_last && it.0.start.max(it.1.start) >= WINDOW / 2) {
            end = (changes[late].0.start, changes[late].1.start);
            changes.truncate(late);
        }
        for (removed, added) in changes {
            let change = (at.0 + removed.start..at.0 + removed.end, at.1 + added.start..at.1 + added.end);
            match found.last_mut() {
                Some(last) if last.0.end == change.0.start => (last.0.end, last.1.end) = (change.0.end, change.1.end),
                _ => found.push(change),
            }
        }
        at = (at.0 + end.0, at.1 + end.1);
    }
}

fn fewest_changes(old: &[Token], new: &[Token]) -> Vec<Change> {
    // Numbered afresh, since the algorithm makes a table as long as the highest number.
    let mut input = InternedInput::<u32>::default();
    input.update_before(old.iter().map(|token| token.0));
    input.update_after(new.iter().map(|token| token.0));
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    Diff::compute(Algorithm::Myers, &input).hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: usize = 3 * LONGEST_PIECE;

    /// How many items are removed or added, once it is checked that the changes do make one list of the other.
    fn cost(old: &[u32], new: &[u32]) -> usize {
        let (found, mut made, mut done) = (changes(old.iter().copied(), new.iter().copied()), Vec::new(), 0);
        for (removed, added) in found.iter().cloned() {
            made.extend_from_slice(&old[done..removed.start]);
            assert_eq!(made.len(), added.start);
            made.extend_from_slice(&new[added]);
            done = removed.end;
        }
        assert!([&made, &old[done..]].concat() == new);
        assert!(found.windows(2).all(|pair| pair[0].0.end < pair[1].0.start));
        found.iter().map(|(removed, added)| removed.len() + added.len()).sum()
    }

    fn random(seed: u64, length: usize) -> Vec<u32> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| random.u32(..20)).collect()
    }

    #[test]
    fn an_insertion_longer_than_a_piece_costs_its_length() {
        let old = random(1, LONG);
        let new = [&old[..LONG / 2], &random(2, LONG), &old[LONG / 2..]].concat();
        assert_eq!((cost(&old, &old), cost(&old, &new), cost(&new, &old)), (0, LONG, LONG));
    }

    #[test]
    fn a_list_that_repeats_itself_stays_lined_up() {
        let old: Vec<u32> = (0..LONG as u32).map(|index| index % 7).collect();
        let mut new = old.clone();
        (1..=20).for_each(|count| new.insert(count * 501, 99));
        assert_eq!((cost(&old, &new), cost(&new, &old)), (20, 20));
    }

    #[test]
    fn unrelated_lists_still_share_some_items() {
        assert!(cost(&random(1, LONG), &random(2, LONG)) < 2 * LONG * 3 / 4);
        assert_eq!(cost(&random(1, LONG), &[]), LONG);
        assert_eq!(cost(&[99], &random(1, LONG)), LONG + 1);
    }
}
