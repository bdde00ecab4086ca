//! A module as lines of assembly, with the ids taken out of the text.

use std::ops::Range;

use spirula::binary::IdMap;
use spirula::cli::failure::Failure;
use spirula::grammar::limits::cli::MAX_LINES;
use spirula::text::{Describer, DisassembleOptions, disassemble};

/// An id with a longer name goes by its number, so that the output stays in proportion to the input.
const LONGEST_NAME: usize = 64;
/// Stands for an id in a line's text. No string of a module can hold it.
pub(super) const HOLE: char = '\0';

/// Ids are counted from 0 here, in the order in which they first appear.
pub(crate) struct Listing {
    text: String,
    ids: Vec<usize>,
    /// Each line's part of those two.
    spans: Vec<(Range<usize>, Range<usize>)>,
    /// The friendly name of each id, with its `%`.
    pub(super) names: Vec<String>,
}

/// An instruction, or one line of it if a string has several.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// With a [`HOLE`] for each id.
    pub(super) text: &'a str,
    pub(super) ids: &'a [usize],
}

impl Listing {
    pub(crate) fn new(input: &[u8]) -> Result<Self, Failure> {
        let binary = spirula::read(input)?;
        let mut options = DisassembleOptions::default();
        (options.header, options.indent, options.friendly_names) = (false, false, false);
        options.handle_unknown_opcodes = true;
        let assembly = disassemble(&binary, &options).map_err(|error| spirula::Error::from(error).locate(&binary))?;
        if assembly.lines().count() > MAX_LINES {
            return Err(Failure::invalid(format_args!("its assembly has more lines than the limit of {MAX_LINES}")));
        }
        let mut listing = Self { text: String::new(), ids: Vec::new(), spans: Vec::new(), names: Vec::new() };
        let (version, mut is_in_string) = (format!("; Version: {}", binary.header().version), false);
        let (describer, mut indices) = (Describer::new(&binary), IdMap::<Option<u32>>::new(&binary));
        for line in [&*version].into_iter().chain(assembly.split_terminator('\n')) {
            let start = (listing.text.len(), listing.ids.len());
            split(line, &mut is_in_string, &mut listing.text, |id| {
                listing.ids.push(*indices.get_mut(id).get_or_insert_with(|| {
                    let name = describer.id(id);
                    listing.names.push(if name.len() > LONGEST_NAME { format!("%{id}") } else { name });
                    listing.names.len() as u32 - 1
                }) as usize);
            });
            listing.spans.push((start.0..listing.text.len(), start.1..listing.ids.len()));
        }
        Ok(listing)
    }

    pub(crate) fn has_unknown_instructions(&self) -> bool {
        self.lines().any(|line| line.text.starts_with("OpUnknown("))
    }

    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn line(&self, index: usize) -> Line<'_> {
        let (text, ids) = self.spans[index].clone();
        Line { text: &self.text[text], ids: &self.ids[ids] }
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (0..self.len()).map(|index| self.line(index))
    }
}

impl<'a> Line<'a> {
    /// The id that it defines, which is its first.
    pub(super) fn result(self) -> Option<usize> {
        self.text.starts_with(HOLE).then(|| self.ids[0])
    }

    pub(super) fn opcode(self) -> &'a str {
        self.text.split(' ').nth(if self.result().is_some() { 2 } else { 0 }).unwrap_or_default()
    }
}

/// Appends a line to `text`, with a hole for each id, which goes to `found`. A string may go on into the next line.
fn split(line: &str, is_in_string: &mut bool, text: &mut String, mut found: impl FnMut(u32)) {
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '%' && !*is_in_string {
            let digits = std::iter::from_fn(|| characters.next_if(char::is_ascii_digit)?.to_digit(10));
            found(digits.fold(0, |id, digit| 10 * id + digit));
            text.push(HOLE);
            continue;
        }
        text.push(character);
        match character {
            '"' => *is_in_string ^= true,
            '\\' => text.extend(characters.next()),
            _ => {}
        }
    }
}
