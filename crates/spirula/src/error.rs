use std::fmt;

use spirula_binary::{Binary, Foreign};

/// Why a job cannot be done. One pointer wide.
///
/// Its texts can quote names from the module, which may hold any character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    offset: Option<usize>,
    instruction: Option<String>,
    source_line: Option<SourceLine>,
    code: Option<&'static str>,
    vuid: Option<String>,
    related: Option<Related>,
}

/// A definition, decoration or entry point that helps to understand an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// Where it starts, in words from the start of the module.
    pub offset: usize,
    /// The instruction, as assembly.
    pub instruction: String,
}

/// What has to change for the job to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input: it is unreadable, invalid or past a limit.
    Invalid,
    /// The options: they do not fit this module.
    Usage,
    /// The target: it cannot express this module.
    Unsupported,
}

/// A place in the text that a module was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name, if the module records one.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1, if it is known.
    pub column: Option<usize>,
    /// The text of that line, if the input holds it.
    pub text: Option<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display, offset: Option<usize>, help: Option<&str>) -> Self {
        let (message, help) = (message.to_string(), help.map(str::to_owned));
        let (instruction, source_line, code, vuid, related) = Default::default();
        Self(Box::new(Details { kind, message, help, offset, instruction, source_line, code, vuid, related }))
    }

    #[cfg(feature = "validate")]
    pub(crate) fn of_fault(
        fault: &spirula_validate::Fault,
        binary: &Binary<'_>,
        names: &spirula_text::Describer<'_>,
    ) -> Self {
        let mut error = Self::new(ErrorKind::Invalid, fault.message(|id| names.id(id)), fault.offset(), None);
        error.0.instruction = fault.offset().map(|offset| names.instruction(offset));
        error.0.source_line = fault.offset().and_then(|offset| crate::source_line::find(binary, offset));
        error.0.vuid = fault.vuid().map(str::to_owned);
        error.0.related =
            fault.related_offset().map(|offset| Related { offset, instruction: names.instruction(offset) });
        error.with_code(fault.code())
    }

    #[cfg(feature = "validate")]
    pub(crate) fn with_code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Adds the instruction at the error's offset in `binary`, and its source line.
    #[doc(hidden)]
    #[must_use]
    pub fn locate(mut self, binary: &Binary<'_>) -> Self {
        if let Some(offset) = self.offset() {
            #[cfg(feature = "text")]
            {
                self.0.instruction = Some(spirula_text::describe(binary, offset));
            }
            self.0.source_line = crate::source_line::find(binary, offset);
        }
        self
    }

    /// An error from assembling `input`, with the line at fault.
    #[cfg(feature = "text")]
    #[doc(hidden)]
    pub fn in_assembly(error: &spirula_text::AssembleError, input: &[u8]) -> Self {
        let mut this = Self::new(ErrorKind::Invalid, error.message(), None, error.help()).at_line_of(error, input);
        this.0.help = this.stray_advice().or(this.0.help);
        this
    }

    /// What to do, if the word at fault holds something that does not belong in any text.
    #[cfg(feature = "text")]
    pub(crate) fn stray_advice(&self) -> Option<String> {
        let source = self.source_line()?;
        crate::strays::advice(source.text.as_deref()?, source.column?)
    }

    /// Puts the line of `input` that `error` is at in place of any offset.
    #[cfg(feature = "text")]
    pub(crate) fn at_line_of(mut self, error: &spirula_text::AssembleError, input: &[u8]) -> Self {
        let decoded = spirula_text::decode_text(input).ok();
        let text = decoded.as_ref().and_then(|text| text.split(|&byte| byte == b'\n').nth(error.line() - 1));
        let text = text.map(|text| String::from_utf8_lossy(text).into_owned());
        self.0.offset = None;
        self.0.source_line = Some(SourceLine { file: None, line: error.line(), column: Some(error.column()), text });
        self
    }

    /// What has to change.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The rule that is broken, or the feature that is missing.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Where the instruction at fault starts, in words from the start of the module.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The instruction at fault, as assembly.
    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction.as_deref()
    }

    /// The line that the instruction at fault was made from.
    pub fn source_line(&self) -> Option<&SourceLine> {
        self.0.source_line.as_ref()
    }

    /// The stable code of the rule that validation found broken, such as `id.undefined`.
    pub fn code(&self) -> Option<&'static str> {
        self.0.code
    }

    /// Vulkan's id for that rule, such as `VUID-StandaloneSpirv-None-04633`.
    pub fn vuid(&self) -> Option<&str> {
        self.0.vuid.as_deref()
    }

    /// Another instruction that has a part in the fault.
    pub fn related(&self) -> Option<&Related> {
        self.0.related.as_ref()
    }
}

/// Not a `From`, which would make the IR's error part of this crate's interface.
#[cfg(any(feature = "_convert", feature = "opt"))]
pub(crate) fn public_error(error: &spirula_ir::Error) -> Error {
    use spirula_ir::ErrorKind as Cause;
    let (kind, usual_help) = match error.kind() {
        Cause::Invalid => {
            (ErrorKind::Invalid, Some("the module is damaged or was made wrongly; `spirula val` may say more"))
        }
        Cause::Limit => (ErrorKind::Invalid, Some("simplify the shader, or split it")),
        Cause::Usage => (ErrorKind::Usage, None),
        Cause::Unsupported => (ErrorKind::Unsupported, Some("change the shader so that it does without this")),
    };
    Error::new(kind, error.message(), error.offset(), error.help().or(usual_help))
}

impl From<spirula_binary::Error> for Error {
    fn from(error: spirula_binary::Error) -> Self {
        use spirula_binary::ErrorKind as Cause;
        let help = match error.kind() {
            Cause::Foreign(Foreign::Glsl) => "compile it to SPIR-V first, as with `glslang -V`",
            Cause::Foreign(Foreign::Text) => "compile shader source to SPIR-V first, with glslang, DXC or Slang",
            Cause::Foreign(_) => "compile the shader's source to SPIR-V instead, as with `dxc -spirv`",
            Cause::WrongMagic(_) => "check that this is the right file, and that it is not compressed",
            Cause::UnknownOpcode(_) | Cause::UnknownEnumerant(..) => {
                "the module is damaged, or uses an extension that is newer than this version of Spirula"
            }
            _ => "check that the step that wrote or copied it succeeded",
        };
        Self::new(ErrorKind::Invalid, error.kind(), error.offset(), Some(help))
    }
}

#[cfg(feature = "text")]
impl From<spirula_text::HexError> for Error {
    fn from(error: spirula_text::HexError) -> Self {
        Self::new(ErrorKind::Invalid, error, None, None)
    }
}

#[cfg(feature = "text")]
impl From<spirula_text::DisassembleError> for Error {
    fn from(error: spirula_text::DisassembleError) -> Self {
        Self::new(ErrorKind::Invalid, error.message(), error.offset(), Some(error.help()))
    }
}

/// One line: the place and the message, with control characters escaped.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.offset(), self.source_line()) {
            (Some(offset), _) => write!(f, "word {offset}: ")?,
            (None, Some(source)) => write!(f, "line {}: ", source.line)?,
            (None, None) => {}
        }
        crate::Plain(self.message()).fmt(f)
    }
}

impl std::error::Error for Error {}
