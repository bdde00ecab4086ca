use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use spirula_grammar::plain::is_unprintable;

/// How many bytes of the line are kept before the fault, in it, and after it.
const CONTEXT: usize = 80;

/// An error that knows only its byte range. One pointer wide, so that results stay in registers.
pub(super) struct Fault(Box<(Range<usize>, String, Option<String>)>);

impl Fault {
    #[cold]
    pub(super) fn new(span: Range<usize>, message: String) -> Self {
        Self(Box::new((span, message, None)))
    }

    pub(super) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.2 = Some(help.into());
        self
    }

    pub(super) fn suggest(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub(super) fn locate(self, text: &[u8]) -> AssembleError {
        let (span, message, help) = *self.0;
        let (before, after) = text.split_at(span.start);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let before = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        let after = after[..memchr::memchr(b'\n', after).unwrap_or(after.len())].trim_ascii_end();
        let (marked, after) = after.split_at(span.len().min(after.len()));
        let (before, marked, after) = (visible(before), visible(marked), visible(after));
        let column = before.chars().count() + 1;

        let skipped = before.floor_char_boundary(before.len().saturating_sub(CONTEXT));
        let mut excerpt = format!("{}{}", if skipped == 0 { "" } else { "..." }, &before[skipped..]);
        let rest = marked.clone() + &after;
        let marked = marked.floor_char_boundary(CONTEXT);
        let kept = rest.floor_char_boundary(marked + CONTEXT);
        let span = excerpt.len()..excerpt.len() + marked;
        excerpt.extend([&rest[..kept], if kept == rest.len() { "" } else { "..." }]);
        AssembleError(Box::new(Located { line, column, message, help, excerpt, span }))
    }
}

fn visible(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|character| character != '\t' && is_unprintable(character), "\u{fffd}")
}

/// Why text does not assemble. It displays as the message and the line, with a caret under the fault.
#[derive(Clone, PartialEq, Eq)]
pub struct AssembleError(Box<Located>);

#[derive(Clone, PartialEq, Eq)]
struct Located {
    line: usize,
    column: usize,
    message: String,
    help: Option<String>,
    excerpt: String,
    /// Within the excerpt.
    span: Range<usize>,
}

impl AssembleError {
    /// A fault in these bytes of `text`, for another reader of text that reports in the same way.
    #[doc(hidden)]
    pub fn new(text: &[u8], span: Range<usize>, message: &str, help: Option<&str>) -> Self {
        let span = span.start.min(text.len())..span.end;
        Fault(Box::new((span, message.into(), help.map(String::from)))).locate(text)
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The character within the line, from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it, such as the name that was probably meant.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The line, a caret under the fault, and the help. It holds no control character but line breaks.
    pub fn snippet(&self) -> String {
        let caret = AnnotationKind::Primary.span(self.0.span.clone()).label(self.help());
        let snippet = Snippet::source(&self.0.excerpt).line_start(self.0.line).fold(false).annotation(caret);
        let report = [annotate_snippets::Group::with_level(Level::ERROR).element(snippet)];
        Renderer::plain().term_width(16 * CONTEXT).render(&report)
    }
}

impl fmt::Display for AssembleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}\n{}", self.line(), self.column(), self.message(), self.snippet())
    }
}

impl fmt::Debug for AssembleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for AssembleError {}
