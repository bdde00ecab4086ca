//! A text file that a person wrote, and messages that point into it.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use spirula_text::{AssembleError, decode_text};

use crate::cli::failure::Failure;
use crate::cli::input::Input;
use crate::grammar::nearest;
use crate::{Error, ErrorKind};

/// Bytes of a [`Source`].
pub(super) type Span = Range<usize>;

pub(super) struct Source {
    name: String,
    pub(super) text: String,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let input = Input::read(path)?;
        let bytes = decode_text(&input.bytes).map_err(|error| input.blame(Error::in_assembly(&error, &input.bytes)))?;
        let source = Self { name: input.name.clone(), text: String::from_utf8_lossy(&bytes).into_owned() };
        match str::from_utf8(&bytes).map_err(|error| error.valid_up_to()) {
            Ok(_) => Ok(source),
            Err(at) => Err(source.mistake(&(at..at), "the text is not UTF-8 here").with_help("save it as UTF-8")),
        }
    }

    /// Wrong usage, with a caret under `span`.
    pub(super) fn mistake(&self, span: &Span, message: impl Display) -> Failure {
        let place = AssembleError::new(self.text.as_bytes(), span.clone(), "", None);
        let error = Error::new(ErrorKind::Usage, message, None, None).at_line_of(&place, self.text.as_bytes());
        let width = self.text.get(span.clone()).map_or(1, |marked| marked.chars().count());
        Failure::from(error).in_file(&self.name).marking(width)
    }

    /// A mistake in the syntax of `language`. `help` is for where nothing has strayed into the text.
    pub(super) fn syntax_error(&self, span: &Span, language: &str, message: &str, help: Option<&str>) -> Failure {
        let failure = self.mistake(span, format_args!("this is not {language}: {message}"));
        let help = failure.cause().and_then(Error::stray_advice).or(help.map(str::to_owned));
        help.into_iter().fold(failure, Failure::with_help)
    }

    /// The file and line of `span`, for a warning.
    pub(super) fn place(&self, span: &Span) -> String {
        format!("{}:{}", self.name, AssembleError::new(self.text.as_bytes(), span.clone(), "", None).line())
    }
}

/// Advice on a name that is not among `names`.
pub(super) fn suggest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match nearest(typed, names.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("write one of: {}", names.join(", ")),
    }
}
