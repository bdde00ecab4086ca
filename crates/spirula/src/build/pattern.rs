//! Patterns of paths. They match a name at a time, which tells a search where not to go and needs no backtracking.

use super::source::Span;

const LONGEST: usize = 1024;

pub(super) struct Pattern {
    pub(super) text: String,
    pub(super) span: Span,
    /// The names before the first wildcard, joined by `/`.
    pub(super) root: String,
    parts: Vec<Part>,
}

enum Part {
    /// `**`
    Folders,
    Name(glob::Pattern),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Whole,
    /// Something below the path may match.
    Start,
    None,
}

impl Pattern {
    pub(super) fn new(text: &str, span: Span) -> Result<Self, &'static str> {
        if text.is_empty() || text.len() > LONGEST {
            return Err("a pattern has 1 to 1024 bytes");
        }
        let is_wild = |name: &&str| name.contains(['*', '?', '[']);
        let names: Vec<_> = text.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
        let (root, rest) = names.split_at(names.iter().position(is_wild).unwrap_or(names.len()));
        let part = |name: &&str| match *name {
            "**" => Ok(Part::Folders),
            _ if name.contains("**") => Err("`**` stands only for whole folders, as in **/*.spv"),
            _ => glob::Pattern::new(name).map(Part::Name).map_err(|_| "a `[` is not closed; for the sign, write [[]"),
        };
        let mut parts = rest.iter().map(part).collect::<Result<Vec<_>, _>>()?;
        // A plain name may be a folder's, and then stands for all below it.
        if !names.last().is_some_and(is_wild) {
            parts.push(Part::Folders);
        }
        let top = if text.starts_with(['/', '\\']) { "/" } else { "" };
        Ok(Self { text: text.to_owned(), span, root: format!("{top}{}", root.join("/")), parts })
    }

    /// Whether all that it matches lies below the folder that it starts from, on any system.
    pub(super) fn stays_below(&self) -> bool {
        let has_drive = matches!(self.root.as_bytes(), [_, b':'] | [_, b':', b'/', ..]);
        !has_drive && !self.root.starts_with('/') && self.root.split('/').all(|name| name != "..")
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        let below =
            path.strip_prefix(&self.root).filter(|it| self.root.is_empty() || it.is_empty() || it.starts_with('/'));
        below.is_some_and(|below| self.fit(below) == Fit::Whole)
    }

    /// How it fits a path from its root.
    pub(super) fn fit(&self, below: &str) -> Fit {
        let end = self.parts.len();
        let pass_folders = |mut reached: Vec<bool>| {
            for (at, part) in self.parts.iter().enumerate() {
                reached[at + 1] |= reached[at] && matches!(part, Part::Folders);
            }
            reached
        };
        // For each part, whether the names so far can have led up to it.
        let mut reached = pass_folders((0..=end).map(|at| at == 0).collect());
        for name in below.split('/').filter(|name| !name.is_empty()) {
            let mut next = vec![false; end + 1];
            for (at, part) in self.parts.iter().enumerate().filter(|&(at, _)| reached[at]) {
                match part {
                    Part::Folders => next[at] = true,
                    Part::Name(pattern) => next[at + 1] |= pattern.matches(name),
                }
            }
            reached = pass_folders(next);
        }
        match reached[end] {
            true => Fit::Whole,
            false if reached.contains(&true) => Fit::Start,
            false => Fit::None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Pattern {
        Pattern::new(text, 0..0).unwrap()
    }

    #[test]
    fn patterns_match_by_whole_names() {
        let paths = ["a.spv", "sky/a.spv", "sky/old/b.spv", "skyline/a.spv"];
        for (text, expected) in [
            ("*.spv", [true, false, false, false]),
            ("**/a.spv", [true, true, false, true]),
            ("sky", [false, true, true, false]),
            ("sky/*", [false, true, false, false]),
            ("./sky/**", [false, true, true, false]),
            (r"sky*\?.spv", [false, true, false, true]),
            ("**/old", [false, false, true, false]),
            ("**/[b-z].spv", [false, false, true, false]),
            (".", [true; 4]),
        ] {
            assert_eq!(paths.map(|path| pattern(text).matches(path)), expected, "{text}");
        }
    }

    #[test]
    fn a_search_learns_where_nothing_can_match() {
        assert_eq!(["sky", "sea"].map(|folder| pattern("sk*/*.spv").fit(folder)), [Fit::Start, Fit::None]);
    }

    #[test]
    fn many_wildcards_do_not_backtrack() {
        let text = format!("{}b", "**/*a*a*a*a*a*a*a*/".repeat(20));
        assert!(!pattern(&text).matches(&format!("{}/", "a".repeat(200)).repeat(60)));
    }

    #[test]
    fn ways_out_of_the_folder_are_seen() {
        assert!(["../a", "a/../../b", "/a", r"\a", r"C:\a", r"..\*"].iter().all(|text| !pattern(text).stays_below()));
        assert!(pattern("a..b/*").stays_below());
    }
}
