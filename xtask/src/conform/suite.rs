//! What a suite is, and what it says of each item.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::context::Context;

/// One check, made on many items.
pub(crate) struct Suite {
    /// Its name on the command line, and that of its list.
    pub(crate) name: &'static str,
    /// Checks every item, by way of [`Context::check`].
    pub(crate) run: fn(&Context<'_>) -> anyhow::Result<Vec<Outcome>>,
    /// The counts to print and to hold up.
    pub(crate) groups: &'static [Group],
}

/// The items whose names start alike.
pub(crate) struct Group {
    /// Empty for the whole suite.
    pub(crate) prefix: &'static str,
    /// How many must pass, whatever the list says.
    pub(crate) minimum: usize,
}

impl Group {
    pub(crate) const fn new(prefix: &'static str, minimum: usize) -> Self {
        Self { prefix, minimum }
    }

    fn members<'a>(&self, outcomes: &'a [Outcome]) -> impl Iterator<Item = &'a Outcome> {
        outcomes.iter().filter(|outcome| outcome.item.starts_with(self.prefix))
    }

    fn passes(&self, outcomes: &[Outcome]) -> usize {
        self.members(outcomes).filter(|outcome| outcome.miss.is_none()).count()
    }

    /// A line with the number of passes, and of each kind of miss.
    pub(crate) fn summary(&self, outcomes: &[Outcome]) -> String {
        let mut kinds = BTreeMap::<&str, usize>::new();
        for miss in self.members(outcomes).filter_map(|outcome| outcome.miss.as_ref()) {
            *kinds.entry(&miss.kind).or_default() += 1;
        }
        let kinds: String = kinds.iter().map(|(kind, count)| format!("; {count} {kind}")).collect();
        let label = format!("{}*", self.prefix);
        format!("{label:24} {} of {} pass{kinds}", self.passes(outcomes), self.members(outcomes).count())
    }

    /// A complaint, if too few pass.
    pub(crate) fn shortfall(&self, outcomes: &[Outcome]) -> Option<String> {
        let passes = self.passes(outcomes);
        (passes < self.minimum).then(|| format!("{}*: {passes} pass, of at least {}", self.prefix, self.minimum))
    }
}

/// An item and how it fared.
pub(crate) struct Outcome {
    pub(crate) item: String,
    pub(crate) miss: Option<Miss>,
}

/// Why an item does not pass.
#[derive(Clone, Debug)]
pub(crate) struct Miss {
    /// A few fixed words, such as `refused`. A listed item that misses in another way fails.
    pub(crate) kind: String,
    /// One line for the reader, free to change.
    pub(crate) detail: String,
}

impl Miss {
    pub(crate) fn new(kind: &str, detail: impl Display) -> Self {
        const LONGEST: usize = 200;
        let detail = detail.to_string();
        let line = detail.trim_start().lines().next().unwrap_or_default();
        let line: String = line.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { kind: kind.to_owned(), detail: line.trim_end().to_owned() }
    }
}

impl Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.detail.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.kind, self.detail)
    }
}

/// What ends the check of an item early.
#[derive(Debug)]
pub(crate) enum Fault {
    /// The item does not pass.
    Miss(Miss),
    /// The check could not be made, say for want of a file. This stops the run and can never be listed.
    Broken(anyhow::Error),
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(error)
    }
}

/// The result of checking an item, or of a step on the way.
pub(crate) type Verdict<T = ()> = Result<T, Fault>;

/// The item does not pass. The first line of `detail` is kept.
pub(crate) fn miss(kind: &str, detail: impl Display) -> Fault {
    Fault::Miss(Miss::new(kind, detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_counts_only_its_own_passes() {
        let outcome = |item: &str, miss| Outcome { item: item.to_owned(), miss };
        let outcomes = [outcome("a/1", None), outcome("a/2", Some(Miss::new("refused", ""))), outcome("b/1", None)];
        assert!(Group::new("a/", 1).summary(&outcomes).ends_with("1 of 2 pass; 1 refused"));
        assert_eq!(Group::new("a/", 1).shortfall(&outcomes), None);
        assert_eq!(Group::new("a/", 2).shortfall(&outcomes).unwrap(), "a/*: 1 pass, of at least 2");
    }

    #[test]
    fn a_detail_is_one_plain_line() {
        assert_eq!(Miss::new("differs", "\none\ttwo\x1b \nthree").detail, "one two");
    }
}
