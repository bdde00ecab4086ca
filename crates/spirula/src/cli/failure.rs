//! Messages and exit statuses. All text is escaped here, on its way out, so callers pass names as they are.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use crate::{ErrorKind, Plain};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// The most characters that a message quotes in one piece.
const MAX_QUOTED: usize = 2000;

/// The exit status of a failure. Where several files fail, the least status stands for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The input is unreadable or invalid, or the output cannot be written.
    Invalid = 1,
    Usage = 2,
    /// The input is valid, but the target cannot express it.
    Unsupported = 3,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Why a command stops. `?` makes one from the library's errors.
#[derive(Clone, Debug)]
pub struct Failure(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    status: Status,
    message: String,
    file: Option<String>,
    help: Option<String>,
    /// Says where in the file the fault lies.
    cause: Option<crate::Error>,
    /// How many characters to mark there, in place of one word.
    width: Option<usize>,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self(Box::new(Details {
            status,
            message: message.to_string(),
            file: None,
            help: None,
            cause: None,
            width: None,
        }))
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(Status::Invalid, message)
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Status::Usage, message)
    }

    /// Names the file that the message is about.
    pub fn in_file(mut self, file: impl Display) -> Self {
        self.0.file = Some(file.to_string());
        self
    }

    /// Says what to do about it.
    pub fn with_help(mut self, help: impl Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    pub(crate) fn marking(mut self, width: usize) -> Self {
        self.0.width = Some(width);
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The library's error, if this was made from one.
    pub fn cause(&self) -> Option<&crate::Error> {
        self.0.cause.as_ref()
    }

    /// Writes the message to standard error.
    pub fn report(&self) -> Status {
        say(self.render(&Renderer::styled()));
        self.0.status
    }

    pub(crate) fn to_plain_text(&self) -> String {
        self.render(&Renderer::plain())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let Details { message, file, help, cause, width, .. } = &*self.0;
        let title = match file {
            Some(file) => format!("{}: {}", Plain(file), quote(message)),
            None => quote(message),
        };
        let code = cause.as_ref().and_then(crate::Error::code);
        let title = code.into_iter().fold(Level::ERROR.primary_title(title), |title, code| title.id(code));
        let mut group = Group::with_title(title);
        if let Some(cause) = cause {
            group = with_place(group, cause, file.as_deref(), *width);
        }
        group = group.elements(help.as_deref().map(|help| Level::HELP.message(quote(help))));
        renderer.render(&[group])
    }
}

impl<E: Into<crate::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error.kind() {
            ErrorKind::Usage => Status::Usage,
            ErrorKind::Unsupported => Status::Unsupported,
            _ => Status::Invalid,
        };
        let (message, help) = (error.message().to_owned(), error.help().map(str::to_owned));
        Self(Box::new(Details { status, message, file: None, help, cause: Some(error), width: None }))
    }
}

/// Adds the source line, the instructions and Vulkan's rule.
fn with_place<'a>(mut group: Group<'a>, cause: &crate::Error, input: Option<&str>, width: Option<usize>) -> Group<'a> {
    if let Some(source) = cause.source_line() {
        let path = quote(source.file.as_deref().or(input).unwrap_or("source"));
        group = match &source.text {
            Some(text) => {
                let (text, span) = mark(text, source.column, width);
                let marker = AnnotationKind::Primary.span(span);
                group.element(Snippet::source(text).path(path).line_start(source.line).annotation(marker))
            }
            None => group.element(Origin::path(path).line(source.line)),
        };
    }
    let note = |name: String, text: &str| Level::NOTE.with_name(name).message(quote(text));
    group
        .elements(cause.offset().map(|offset| match cause.instruction() {
            Some(instruction) => note(format!("word {offset}"), instruction),
            None => Level::NOTE.message(format!("at word {offset}")),
        }))
        .elements(cause.related().map(|related| note(format!("see word {}", related.offset), &related.instruction)))
        .elements(cause.vuid().map(|vuid| note("rule".into(), vuid)))
}

/// Escapes a line of source, and finds in the result `width` characters or the word at `column`, or else the whole statement.
fn mark(line: &str, column: Option<usize>, width: Option<usize>) -> (String, std::ops::Range<usize>) {
    let line = line.replace('\t', " ");
    let line = line.trim_end();
    let start = column.and_then(|column| line.char_indices().nth(column.saturating_sub(1))).map(|(start, _)| start);
    let (start, length) = match (start, width) {
        (Some(start), Some(width)) => (start, line[start..].char_indices().nth(width.max(1)).map(|(length, _)| length)),
        (Some(start), None) => (start, line[start..].find(' ')),
        (None, Some(_)) => (line.len(), None),
        (None, None) => (line.len() - line.trim_start().len(), None),
    };
    let end = length.map_or(line.len(), |length| start + length);
    let [before, marked, after] = [&line[..start], &line[start..end], &line[end..]].map(quote);
    (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
}

/// Text of unknown origin, made safe and short enough to show.
fn quote(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("{}...", Plain(&text[..end])),
        None => Plain(text).to_string(),
    }
}

/// Writes a line, which must already be escaped, to standard error.
pub fn say(line: impl Display) {
    // There is nowhere left to report that this failed, and `eprintln!` would panic.
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}
