//! The text of one translation, with what went wrong on the way.

use std::ops::{Deref, DerefMut};

use spirula_ir::limits::{BASE_TEXT, TEXT_PER_INSTRUCTION};
use spirula_ir::spare::{self, Spare, renew};
use spirula_ir::{Error, Module};

use crate::Translation;
use crate::bindings::BindingMap;
use crate::bindings::lazy::{Entry, LazyMap, Pending, ShortText};
use crate::text::Text;

/// Further ones are dropped.
const MAX_WARNINGS: usize = 32;

pub(crate) struct Page {
    text: Text,
    /// The word offset of what is being printed.
    pub(crate) offset: u32,
    /// The most bytes of text. A long string or path that is used often could otherwise make it quadratic.
    longest: usize,
    refusal: Option<Error>,
    warnings: Vec<String>,
    pending: Vec<Pending>,
}

thread_local!(static SPARE: Spare<Vec<u8>> = const { Spare::new(None) });

/// The pieces of a text, in the order in which they were printed.
pub(crate) struct Draft(Vec<u8>);

impl Deref for Draft {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let size = self.0.capacity() / 16;
        spare::leave(&SPARE, std::mem::take(&mut self.0), size);
    }
}

impl Page {
    /// For a legalized module, with the warnings of its passes.
    pub(crate) fn new(module: &Module, warnings: Vec<String>) -> Self {
        let size = module.size();
        let mut bytes = spare::take(&SPARE);
        renew(&mut bytes, 20 * size + 2048);
        Self {
            text: Text { bytes, depth: 0 },
            offset: module.entry_points.first().map_or(0, |it| it.offset),
            longest: BASE_TEXT.saturating_add(size.saturating_mul(TEXT_PER_INSTRUCTION)),
            refusal: None,
            warnings,
            pending: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn is_too_long(&mut self) -> bool {
        let is_too_long = self.text.bytes.len() > self.longest;
        if is_too_long {
            self.fail_on_length();
        }
        is_too_long
    }

    #[cold]
    fn fail_on_length(&mut self) {
        if !self.has_failed() {
            let limit = self.longest;
            self.fail(Error::limit(format!(
                "the text would be longer than the limit of {limit} bytes for a module of this size"
            )));
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.refusal.get_or_insert(error.at(self.offset));
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.refusal.is_some()
    }

    pub(super) fn warn(&mut self, warning: &str) {
        if self.warnings.len() < MAX_WARNINGS && self.warnings.iter().all(|it| it != warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Leaves an entry's strings for the map to take when it is read.
    pub(crate) fn list(&mut self, entry: Entry, name: ShortText, detail: ShortText) {
        if self.pending.is_empty() {
            // Allocators are quickest up to a kilobyte.
            self.pending = Vec::with_capacity(1000 / size_of::<Pending>());
        }
        self.pending.push(Pending { entry, name, detail });
    }

    /// The first refusal so far.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// Takes all that has been printed, and leaves room to put it back in order with `more` bytes.
    pub(crate) fn turn(&mut self, more: usize) -> Draft {
        let fair = Text { bytes: Vec::with_capacity(self.text.bytes.len() + more), depth: 0 };
        Draft(std::mem::replace(&mut self.text, fair).bytes)
    }

    /// The result, once the page holds the whole text in order.
    pub(crate) fn finish(mut self, bindings: BindingMap) -> Result<Translation, Error> {
        self.check()?;
        let bindings = LazyMap::new(bindings, self.pending);
        Ok(Translation { text: self.text.into_string(), bindings, warnings: self.warnings })
    }
}

impl Deref for Page {
    type Target = Text;

    #[inline]
    fn deref(&self) -> &Text {
        &self.text
    }
}

impl DerefMut for Page {
    #[inline]
    fn deref_mut(&mut self) -> &mut Text {
        &mut self.text
    }
}
