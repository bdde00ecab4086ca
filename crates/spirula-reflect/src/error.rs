use std::fmt;

/// Why a module cannot be reflected. Its texts can quote names from the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    is_usage: bool,
    message: String,
    help: String,
    offset: Option<usize>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn invalid(offset: Option<usize>, message: impl fmt::Display) -> Self {
        let help = "the module is damaged or was made wrongly; a validator may say more".to_owned();
        Self(Box::new(Details { is_usage: false, message: message.to_string(), help, offset }))
    }

    #[cold]
    pub(crate) fn usage(message: String, help: String) -> Self {
        Self(Box::new(Details { is_usage: true, message, help, offset: None }))
    }

    pub(crate) fn with_help(mut self, help: &str) -> Self {
        help.clone_into(&mut self.0.help);
        self
    }

    /// Whether the options are at fault, and not the module.
    pub fn is_usage(&self) -> bool {
        self.0.is_usage
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.0.help
    }

    /// Where the instruction at fault starts, in words from the start of the module.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
