use std::fmt;

/// Why a module cannot be lifted, transformed or printed. One pointer wide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    offset: Option<usize>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The module breaks a rule of SPIR-V or of the IR.
    Invalid,
    /// The module is past one of the [limits](crate::limits).
    Limit,
    /// The module may be valid, but the IR or the target cannot express it.
    Unsupported,
    /// The caller asked for something that the module does not have.
    Usage,
}

impl Error {
    #[cold]
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, help: None, offset: None }))
    }

    /// An [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into())
    }

    /// An [`ErrorKind::Limit`].
    #[cold]
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message.into())
    }

    /// An [`ErrorKind::Unsupported`].
    #[cold]
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message.into())
    }

    /// An [`ErrorKind::Usage`].
    #[cold]
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message.into())
    }

    /// Blames the instruction at this word offset, unless one is blamed already. Zero stands for none.
    #[must_use]
    #[cold]
    pub fn at(mut self, offset: u32) -> Self {
        self.0.offset = self.0.offset.or((offset != 0).then_some(offset as usize));
        self
    }

    /// Says what to do about it.
    #[must_use]
    #[cold]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The broken rule or the missing feature.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The word offset of the SPIR-V instruction at fault.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }
}

impl From<spirula_binary::Error> for Error {
    fn from(error: spirula_binary::Error) -> Self {
        Self::invalid(error.kind().to_string()).at(error.offset().unwrap_or(0) as u32)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.offset().map_or(Ok(()), |offset| write!(f, "word {offset}: "))?;
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
