//! A suite's committed list of the items that do not pass: a line each, with item, kind and detail between tabs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::suite::{Miss, Outcome};

#[derive(Default)]
pub(super) struct KnownList {
    path: PathBuf,
    misses: BTreeMap<String, Miss>,
}

impl KnownList {
    /// A suite whose items all pass has no file.
    pub(super) fn load(suite: &str) -> Result<Self> {
        let path = crate::workspace().join(format!("xtask/conform/known/{suite}.tsv"));
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let parse = |line: &str| {
            let (item, rest) =
                line.split_once('\t').with_context(|| format!("{}: no reason: {line}", path.display()))?;
            let (kind, detail) = rest.split_once('\t').unwrap_or((rest, ""));
            Ok((item.to_owned(), Miss::new(kind, detail)))
        };
        let misses = text.lines().map(parse).collect::<Result<_>>()?;
        Ok(Self { path, misses })
    }

    pub(super) fn save(&self) -> Result<()> {
        let line = |(item, miss): (&String, &Miss)| format!("{item}\t{}\t{}", miss.kind, miss.detail);
        let text: String = self.misses.iter().map(|entry| format!("{}\n", line(entry).trim_end())).collect();
        let saved = match text.is_empty() {
            true if self.path.exists() => fs::remove_file(&self.path),
            true => Ok(()),
            false => fs::create_dir_all(self.path.with_file_name("")).and_then(|()| fs::write(&self.path, text)),
        };
        saved.with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Replaces the entries that this run `covers`.
    pub(super) fn bless(&mut self, outcomes: &[Outcome], covers: impl Fn(&str) -> bool) {
        self.misses.retain(|item, _| !covers(item));
        self.misses.extend(outcomes.iter().filter_map(|outcome| Some((outcome.item.clone(), outcome.miss.clone()?))));
    }

    /// Whether the item misses in the way that is listed.
    pub(super) fn expects(&self, outcome: &Outcome) -> bool {
        outcome.miss.as_ref().zip(self.misses.get(&outcome.item)).is_some_and(|(miss, known)| miss.kind == known.kind)
    }

    /// A line for each new miss, and for each stale entry that this run `covers`.
    pub(super) fn surprises(&self, outcomes: &[Outcome], covers: impl Fn(&str) -> bool) -> Vec<String> {
        let unexpected = outcomes.iter().filter(|outcome| !self.expects(outcome));
        let changed = unexpected.filter_map(|Outcome { item, miss }| match (miss, self.misses.get(item)) {
            (None, None) => None,
            (Some(miss), None) => Some(format!("{item}: {miss}")),
            (Some(miss), Some(known)) => Some(format!("{item}: {miss} (listed as `{}`)", known.kind)),
            (None, Some(_)) => Some(format!("{item}: passes, but is listed; run with --bless")),
        });
        let checked: BTreeSet<_> = outcomes.iter().map(|outcome| &outcome.item).collect();
        let gone = self.misses.keys().filter(|item| covers(item) && !checked.contains(item));
        changed.chain(gone.map(|item| format!("{item}: is listed, but is no item; run with --bless"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(item: &str, kind: Option<&str>) -> Outcome {
        Outcome { item: item.to_owned(), miss: kind.map(|kind| Miss::new(kind, "why")) }
    }

    fn list(items: &[&str]) -> KnownList {
        let misses = items.iter().map(|&item| (item.to_owned(), Miss::new("refused", "")));
        KnownList { misses: misses.collect(), ..KnownList::default() }
    }

    #[test]
    fn whatever_departs_from_the_list_is_a_surprise() {
        let outcomes = [
            outcome("passes", None),
            outcome("same", Some("refused")),
            outcome("new", Some("differs")),
            outcome("worse", Some("differs")),
            outcome("fixed", None),
        ];
        let surprises = list(&["same", "worse", "fixed", "gone", "filtered"]).surprises(&outcomes, |i| i != "filtered");
        let items: Vec<_> = surprises.iter().filter_map(|line| line.split(':').next()).collect();
        assert_eq!(items, ["new", "worse", "fixed", "gone"]);
    }

    #[test]
    fn blessing_keeps_what_the_filter_left_out() {
        let mut known = list(&["a/fixed", "b/other"]);
        known.bless(&[outcome("a/fixed", None), outcome("a/new", Some("differs"))], |item| item.starts_with("a/"));
        assert_eq!(known.misses.keys().collect::<Vec<_>>(), ["a/new", "b/other"]);
    }
}
