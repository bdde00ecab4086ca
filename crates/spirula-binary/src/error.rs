use alloc::boxed::Box;
use core::fmt;

use spirula_grammar::{Code, OperandKind};

/// Why words cannot be read. One pointer wide, so that results stay in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Option<usize>)>);

impl Error {
    /// An error in the instruction that starts at word `offset`.
    #[cold]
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
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There are no bytes at all.
    #[error("the input is empty")]
    Empty,
    /// The input is in another format that is easily mistaken for SPIR-V.
    #[error("this is {0}, not a SPIR-V binary")]
    Foreign(Foreign),
    /// The first word is not [`MAGIC`](crate::MAGIC) in either byte order.
    #[error("wrong magic number {0:#010x}: a SPIR-V binary starts with 0x07230203")]
    WrongMagic(u32),
    /// The input has this many bytes, fewer than a header.
    #[error("the module is truncated: it has {0} bytes, and the header alone takes 20")]
    TruncatedHeader(usize),
    /// The input has this many bytes, which is not a whole number of words.
    #[error("the module is truncated: its {0} bytes are not a whole number of 32-bit words")]
    PartialWord(usize),
    /// An instruction claims to have no words.
    #[error("{0} has a word count of zero")]
    ZeroWordCount(Code),
    /// An instruction runs past the end of the input.
    #[error("the module is truncated: {code} takes {needed} words, but only {left} remain")]
    TruncatedInstruction {
        /// Its opcode.
        code: Code,
        /// Its word count.
        needed: usize,
        /// The words from its start to the end of the input.
        left: usize,
    },
    /// The grammar does not know this opcode.
    #[error("unknown {0}")]
    UnknownOpcode(Code),
    /// The grammar does not know this enumerant or mask bit, so it cannot tell what follows.
    #[error("unknown {} {}", .0.name(), .1)]
    UnknownEnumerant(OperandKind, u32),
    /// The instruction ends before a required operand.
    #[error("{} ends before its {} operand", .0, .1.name())]
    MissingOperand(Code, OperandKind),
    /// The instruction has this many words after its last operand.
    #[error("{0} has {1} words too many")]
    ExtraWords(Code, usize),
    /// A string runs to the end of the instruction without a NUL.
    #[error("a string in {0} has no terminating NUL")]
    UnterminatedString(Code),
    /// An instruction to be written has this many words, which its first word cannot count.
    #[error("{0} would take {1} words, and an instruction can have at most 65535")]
    TooManyWords(Code, usize),
    /// No words would read back as this owned instruction.
    #[error("{0} cannot be written: a string holds a NUL, a number is empty, or an operand follows one left out")]
    Unencodable(Code),
    /// An instruction was asked for the view of another opcode.
    #[error("expected {expected}, found {found}")]
    OtherOpcode {
        /// The view's opcode.
        expected: Code,
        /// The instruction's.
        found: Code,
    },
    /// A builder got this instruction where it cannot stand.
    #[error("{0} cannot stand here: check that the right function and block are open")]
    Misplaced(Code),
    /// A builder was finished with a function still open.
    #[error("a function has no OpFunctionEnd")]
    UnendedFunction,
    /// A builder has handed out every id.
    #[error("no id is left below 2^32")]
    OutOfIds,
}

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
