//! What an instruction does.

use std::fmt;

use spirula_grammar::{Code, Entry, GlslStd450};

/// An operation of SPIR-V or GLSL.std.450, or a piece of structure.
///
/// Constructs are written flat, with `…` for a region that ends in an unconditional exit or a terminator:
///
/// ```text
/// If      …  Else …                             End Result*
/// Switch  (Case | Default) Param* …  (repeated) End Result*
/// Loop    Param* …  Continuing Param* …         End Result*
/// ```
///
/// A value is visible from its definition to the end of its region. A loop's parameters are also visible in its
/// continuing region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A SPIR-V instruction other than labels, branches, merges and phis.
    Core(Code),
    /// An instruction of GLSL.std.450.
    Std(StdOp),
    /// Operands: the condition, then the selection control mask.
    If,
    /// Starts the second region of an `If`.
    Else,
    /// Operands: the selector, then the selection control mask. Exactly one of its regions is a `Default`.
    Switch,
    /// Operands: each label as a low and a high word, then its parameters' values when the switch jumps here.
    Case,
    /// As `Case`, and also taken when no label matches.
    Default,
    /// Operands: the loop control mask with its literals, then the first values of its parameters.
    Loop,
    /// Starts the region that runs between iterations.
    Continuing,
    /// Closes a construct.
    End,
    /// A parameter of the function or of the region just opened.
    Param,
    /// A result of the construct just closed.
    Result,
    /// Leaves the region. Operands: the condition unless it is `Always`, then one value for each `Param` or `Result`
    /// where it arrives.
    Exit(Exit, When),
}

/// Where an exit goes. These are exactly the branches that SPIR-V allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Exit {
    /// From a continuing region itself to the start of its loop. Never conditional.
    Repeat,
    /// From a case itself to the next case.
    Fallthrough,
    /// From an arm itself to the end of its `If`.
    Yield,
    /// To the continuing region of the nearest loop.
    Continue,
    /// To the end of the nearest switch, with no loop in between.
    Leave,
    /// To the end of the nearest loop, through any switches.
    Break,
}

/// When an exit is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    /// Always, so it ends its region.
    Always,
    /// If its first operand is true.
    True,
    /// If its first operand is false.
    False,
}

/// A [`GlslStd450`] in two bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StdOp(u16);

impl StdOp {
    /// The instruction.
    #[inline]
    pub const fn get(self) -> GlslStd450 {
        GlslStd450(self.0 as u32)
    }
}

impl From<Code> for Op {
    #[inline]
    fn from(code: Code) -> Self {
        Self::Core(code)
    }
}

impl From<GlslStd450> for Op {
    #[inline]
    fn from(instruction: GlslStd450) -> Self {
        Self::Std(StdOp(instruction.0.try_into().unwrap_or(0)))
    }
}

impl Op {
    /// The opcode of a core operation, and `OpNop` for anything else.
    #[inline]
    pub fn code(self) -> Code {
        if let Self::Core(code) = self { code } else { Code::Nop }
    }

    /// What the grammar says of a core or GLSL.std.450 operation.
    pub fn entry(self) -> Option<&'static Entry> {
        match self {
            Self::Core(code) => code.entry(),
            Self::Std(op) => op.get().entry(),
            _ => None,
        }
    }

    /// Whether it opens a construct.
    #[inline]
    pub fn opens_construct(self) -> bool {
        matches!(self, Self::If | Self::Switch | Self::Loop)
    }

    /// Whether it starts another region of the open construct.
    #[inline]
    pub fn separates_regions(self) -> bool {
        matches!(self, Self::Else | Self::Case | Self::Default | Self::Continuing)
    }

    /// Whether control never reaches the next instruction.
    #[inline]
    pub fn ends_region(self) -> bool {
        matches!(self, Self::Exit(_, When::Always)) || is_terminator(self.code())
    }

    /// Whether it is `OpAccessChain` or `OpInBoundsAccessChain`.
    #[inline]
    pub fn is_access_chain(self) -> bool {
        matches!(self, Self::Core(Code::AccessChain | Code::InBoundsAccessChain))
    }
}

/// Whether the instruction ends a block without naming another.
#[inline]
pub(crate) const fn is_terminator(code: Code) -> bool {
    matches!(
        code,
        Code::Return
            | Code::ReturnValue
            | Code::Kill
            | Code::Unreachable
            | Code::TerminateInvocation
            | Code::IgnoreIntersectionKHR
            | Code::TerminateRayKHR
            | Code::EmitMeshTasksEXT
            | Code::AbortKHR
    )
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(code) => code.fmt(f),
            Self::Std(op) => op.get().fmt(f),
            Self::Exit(exit, _) => write!(f, "{exit:?}"),
            _ => write!(f, "{self:?}"),
        }
    }
}
