use alloc::boxed::Box;
use core::fmt;

use spirula_grammar::{Code, OperandKind};

/// Why words cannot be read. One pointer wide, so that results stay in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Option<usize>)>);

impl Error {
    /// An error in the instruction that starts at word `offset`.
    #[cold]
    #[doc(hidden)]
    pub fn at(offset: usize, kind: ErrorKind) -> Self {
        Self(Box::new((kind, Some(offset))))
    }

    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.0
    }

    /// The first word of the instruction at fault, if one is.
    pub fn offset(&self) -> Option<usize> {
        self.0.1
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new((kind, None)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.offset().map_or(Ok(()), |offset| write!(f, "word {offset}: "))?;
        self.kind().fmt(f)
    }
}

impl core::error::Error for Error {}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There are no bytes at all.
    Empty,
    /// The input is in another format that is easily mistaken for SPIR-V.
    Foreign(Foreign),
    /// The first word is not [`MAGIC`](crate::MAGIC) in either byte order.
    WrongMagic(u32),
    /// The input has this many bytes, fewer than a header.
    TruncatedHeader(usize),
    /// The input has this many bytes, which is not a whole number of words.
    PartialWord(usize),
    /// An instruction claims to have no words.
    ZeroWordCount(Code),
    /// An instruction runs past the end of the input.
    TruncatedInstruction {
        /// Its opcode.
        code: Code,
        /// Its word count.
        needed: usize,
        /// The words from its start to the end of the input.
        left: usize,
    },
    /// The grammar does not know this opcode.
    UnknownOpcode(Code),
    /// The grammar does not know this enumerant or mask bit, so it cannot tell what follows.
    UnknownEnumerant(OperandKind, u32),
    /// The instruction ends before a required operand.
    MissingOperand(Code, OperandKind),
    /// The instruction has this many words after its last operand.
    ExtraWords(Code, usize),
    /// A string runs to the end of the instruction without a NUL.
    UnterminatedString(Code),
    /// An instruction to be written has this many words, which its first word cannot count.
    TooManyWords(Code, usize),
    /// No words would read back as this owned instruction.
    Unencodable(Code),
    /// An instruction was asked for the view of another opcode.
    OtherOpcode {
        /// The view's opcode.
        expected: Code,
        /// The instruction's.
        found: Code,
    },
    /// A builder got this instruction where it cannot stand.
    Misplaced(Code),
    /// A builder was finished with a function still open.
    UnendedFunction,
    /// A builder has handed out every id.
    OutOfIds,
}

// By hand, since a derive macro would take longer to build than the rest of this crate.
impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const TRUNCATED: &str = "the module is truncated";
        match self {
            Self::Empty => f.write_str("the input is empty"),
            Self::Foreign(format) => write!(f, "this is {format}, not a SPIR-V binary"),
            Self::WrongMagic(word) => {
                write!(f, "wrong magic number {word:#010x}: a SPIR-V binary starts with 0x07230203")
            }
            Self::TruncatedHeader(bytes) => {
                write!(f, "{TRUNCATED}: it has {bytes} bytes, and the header alone takes 20")
            }
            Self::PartialWord(bytes) => {
                write!(f, "{TRUNCATED}: its {bytes} bytes are not a whole number of 32-bit words")
            }
            Self::ZeroWordCount(code) => write!(f, "{code} has a word count of zero"),
            Self::TruncatedInstruction { code, needed, left } => {
                write!(f, "{TRUNCATED}: {code} takes {needed} words, but only {left} remain")
            }
            Self::UnknownOpcode(code) => write!(f, "unknown {code}"),
            Self::UnknownEnumerant(kind, value) => write!(f, "unknown {} {value}", kind.name()),
            Self::MissingOperand(code, kind) => write!(f, "{code} ends before its {} operand", kind.name()),
            Self::ExtraWords(code, count) => write!(f, "{code} has {count} words too many"),
            Self::UnterminatedString(code) => write!(f, "a string in {code} has no terminating NUL"),
            Self::TooManyWords(code, count) => {
                write!(f, "{code} would take {count} words, and an instruction can have at most 65535")
            }
            Self::Unencodable(code) => write!(
                f,
                "{code} cannot be written: a string holds a NUL, a number is empty, or an operand follows one left out"
            ),
            Self::OtherOpcode { expected, found } => write!(f, "expected {expected}, found {found}"),
            Self::Misplaced(code) => {
                write!(f, "{code} cannot stand here: check that the right function and block are open")
            }
            Self::UnendedFunction => f.write_str("a function has no OpFunctionEnd"),
            Self::OutOfIds => f.write_str("no id is left below 2^32"),
        }
    }
}

impl core::error::Error for ErrorKind {}

/// A format that people pass by mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Foreign {
    /// A compiled Direct3D shader.
    DirectXContainer,
    /// LLVM bitcode, as in bare DXIL.
    LlvmBitcode,
    /// GLSL source.
    Glsl,
    /// Any other text.
    Text,
}

impl Foreign {
    /// Recognizes a format by its first bytes.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(4096)];
        let mentions = |word: &[u8]| head.windows(word.len()).any(|window| window == word);
        if head.starts_with(b"DXBC") {
            Some(Self::DirectXContainer)
        } else if head.starts_with(b"BC\xc0\xde") {
            Some(Self::LlvmBitcode)
        } else if head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
            None
        } else if mentions(b"#version") {
            Some(Self::Glsl)
        } else {
            Some(Self::Text)
        }
    }
}

impl fmt::Display for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DirectXContainer => "a DXIL or DXBC container",
            Self::LlvmBitcode => "LLVM bitcode",
            Self::Glsl => "GLSL source",
            Self::Text => "text",
        })
    }
}
