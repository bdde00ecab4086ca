//! What earlier builds have done, a record to a line.
//!
//! A record is added before the step that it tells of, and starts with its own hash. So a build may stop at any point,
//! and a line that is cut short or damaged is as if it had never been written.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Component, Path};

const VERSION: &str = "1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hash(u128);

impl Hash {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(bytes))
    }

    fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().map(Self)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// What came of a translation.
#[derive(Clone)]
pub(super) enum Outcome {
    Made { contents: Hash, is_text: bool, map: String, warnings: Vec<String> },
    Refused(String),
}

#[derive(Default)]
pub(super) struct Journal {
    /// Each file that a build wrote, with the contents that it may have been left with.
    pub(super) files: BTreeMap<String, BTreeSet<Hash>>,
    /// By the hash of all that a translation depends on.
    pub(super) outcomes: BTreeMap<Hash, Outcome>,
}

impl Journal {
    /// Gives `None` for one of another version.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut journal = Self::default();
        for fields in bytes.split(|&byte| byte == b'\n').filter_map(fields) {
            match &fields.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["version", version] if *version != VERSION => return None,
                ["file", path, contents] if stays_below(path) => {
                    journal.files.entry((*path).to_owned()).or_default().extend(Hash::parse(contents));
                }
                [form @ ("text" | "binary"), key, contents, map, ..] => {
                    let is_text = *form == "text";
                    let made = |contents| Outcome::Made {
                        contents,
                        is_text,
                        map: (*map).to_owned(),
                        warnings: fields[4..].to_vec(),
                    };
                    journal.outcomes.extend(Hash::parse(key).zip(Hash::parse(contents).map(made)));
                }
                ["refused", key, message] => {
                    journal.outcomes.extend(Hash::parse(key).map(|key| (key, Outcome::Refused((*message).to_owned()))));
                }
                _ => {}
            }
        }
        Some(journal)
    }

    pub(super) fn to_text(&self) -> String {
        let files = self.files.iter().flat_map(|(path, all)| all.iter().map(|&contents| file_record(path, contents)));
        let outcomes = self.outcomes.iter().map(|(&key, outcome)| outcome_record(key, outcome));
        [record(&["version", VERSION])].into_iter().chain(files).chain(outcomes).collect()
    }
}

pub(super) fn file_record(path: &str, contents: Hash) -> String {
    record(&["file", path, &contents.to_string()])
}

pub(super) fn outcome_record(key: Hash, outcome: &Outcome) -> String {
    let key = key.to_string();
    match outcome {
        Outcome::Made { contents, is_text, map, warnings } => {
            let (form, contents) = (if *is_text { "text" } else { "binary" }, contents.to_string());
            record(
                &[form, &key, &contents, map]
                    .into_iter()
                    .chain(warnings.iter().map(String::as_str))
                    .collect::<Vec<_>>(),
            )
        }
        Outcome::Refused(message) => record(&["refused", &key, message]),
    }
}

/// The line break comes first, to end a line that was cut short.
fn record(fields: &[&str]) -> String {
    let text = serde_json::to_string(fields).expect("strings always have a JSON form");
    format!("\n{} {text}", Hash::of(text.as_bytes()))
}

fn fields(line: &[u8]) -> Option<Vec<String>> {
    let (hash, text) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
    (Hash::parse(hash)? == Hash::of(text.as_bytes())).then(|| serde_json::from_str(text).ok())?
}

/// Whether joining `path` to a folder gives a place below it.
pub(super) fn stays_below(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str) -> Vec<String> {
        Journal::parse(text.as_bytes()).unwrap().files.into_keys().collect()
    }

    #[test]
    fn a_line_that_is_cut_or_changed_does_not_count() {
        let [a, b, c] = ["a.spv", "b.spv", "c.spv"].map(|path| file_record(path, Hash(1)));
        assert_eq!(paths(&format!("{}{}{c}", &a[..40], b.replace("b.spv", "x.spv"))), ["c.spv"]);
    }

    #[test]
    fn no_record_leads_out_of_the_folder() {
        let records = ["../a", "/a", "a/../../b", "", "a/b"].map(|path| file_record(path, Hash(1)));
        assert_eq!(paths(&records.concat()), ["a/b"]);
    }

    #[test]
    fn another_version_is_not_read() {
        assert!(Journal::parse(record(&["version", "2"]).as_bytes()).is_none());
    }
}
