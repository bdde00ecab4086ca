//! Compares two modules as assembly, whatever the numbers of their ids.

mod listing;
mod lists;
mod matching;

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::ops::Range;

use smallvec::SmallVec;
use spirula::Plain;

use listing::HOLE;
pub(crate) use listing::Listing;
use lists::{Change, changes};

const OLD: usize = 0;
const NEW: usize = 1;

type Ids = SmallVec<[usize; 4]>;

pub(crate) struct Comparison {
    listings: [Listing; 2],
    /// What each id of each module is called in the output. Partners, and only they, share a name.
    names: [Vec<String>; 2],
    changes: Vec<Change>,
}

impl Comparison {
    pub(crate) fn new(old: Listing, new: Listing) -> Self {
        let partners = matching::partners(&old, &new);
        let shared = |id: usize| partners[id].unwrap_or(old.names.len() + id);
        let changes = changes(
            old.lines().map(|line| (line.text, Ids::from_slice(line.ids))),
            new.lines().map(|line| (line.text, line.ids.iter().map(|&id| shared(id)).collect())),
        );
        let mut taken = HashSet::new();
        // No friendly name has a dot.
        let mut claim = |name: &String, suffix: &str| {
            let mut name = name.clone();
            while !taken.insert(name.clone()) {
                name += suffix;
            }
            name
        };
        let old_names: Vec<_> = old.names.iter().map(|name| claim(name, ".old")).collect();
        let name = |(name, partner): (_, Option<usize>)| match partner {
            Some(partner) => old_names[partner].clone(),
            None => claim(name, ".new"),
        };
        let new_names = new.names.iter().zip(partners).map(name).collect();
        Self { listings: [old, new], names: [old_names, new_names], changes }
    }

    pub(crate) fn is_same(&self) -> bool {
        self.changes.is_empty()
    }

    /// The differences in the unified format, with this many lines around each.
    pub(crate) fn hunks(&self, context: usize, is_colored: bool) -> impl Display {
        fmt::from_fn(move |f| {
            let old = &self.listings[OLD];
            let mut starts = old.lines().enumerate().filter(|(_, line)| line.opcode() == "OpFunction").peekable();
            let mut function = None;
            for group in self.changes.chunk_by(|one, next| (next.0.start - one.0.end).div_ceil(2) <= context) {
                let (first, last) = (&group[0], &group[group.len() - 1]);
                while let Some((_, line)) = starts.next_if(|&(index, _)| index < first.0.start) {
                    function = line.result();
                }
                let (before, after) = (context.min(first.0.start), context.min(old.len() - last.0.end));
                let removed = place(first.0.start - before..last.0.end + after);
                let added = place(first.1.start - before..last.1.end + after);
                write!(f, "@@ -{removed} +{added} @@")?;
                function.iter().try_for_each(|&id| write!(f, " {}", self.names[OLD][id]))?;
                writeln!(f)?;
                let mut done = first.0.start - before;
                for (removed, added) in group {
                    self.write(f, OLD, done..removed.start, ' ', None)?;
                    self.write(f, OLD, removed.clone(), '-', is_colored.then_some(31))?;
                    self.write(f, NEW, added.clone(), '+', is_colored.then_some(32))?;
                    done = removed.end;
                }
                self.write(f, OLD, done..done + after, ' ', None)?;
            }
            Ok(())
        })
    }

    fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        side: usize,
        lines: Range<usize>,
        sign: char,
        color: Option<u8>,
    ) -> fmt::Result {
        for line in lines.map(|index| self.listings[side].line(index)) {
            color.iter().try_for_each(|color| write!(f, "\x1b[{color}m"))?;
            write!(f, "{sign}")?;
            let names = line.ids.iter().map(|&id| &*self.names[side][id]).chain([""]);
            line.text.split(HOLE).zip(names).try_for_each(|(text, name)| write!(f, "{}{name}", Plain(text)))?;
            writeln!(f, "{}", if color.is_some() { "\x1b[0m" } else { "" })?;
        }
        Ok(())
    }
}

/// Lines count from 1, and an empty range goes by the line before it.
fn place(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}
