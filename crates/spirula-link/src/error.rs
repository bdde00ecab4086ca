use std::fmt;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// Why modules cannot be linked. Its texts name the inputs, and can quote any character from them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    help: String,
    place: Option<(usize, usize)>,
    is_usage: bool,
}

impl Error {
    #[cold]
    pub(crate) fn new(place: Option<(usize, usize)>, message: String, help: impl Into<String>) -> Self {
        Self(Box::new(Details { message, help: help.into(), place, is_usage: false }))
    }

    #[cold]
    pub(crate) fn usage(message: String, help: impl Into<String>) -> Self {
        Self(Box::new(Details { message, help: help.into(), place: None, is_usage: true }))
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.0.help
    }

    /// The index of the input at fault, and the first word of the instruction in it.
    pub fn place(&self) -> Option<(usize, usize)> {
        self.0.place
    }

    /// Whether the options are at fault, and not the modules.
    pub fn is_usage(&self) -> bool {
        self.0.is_usage
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
