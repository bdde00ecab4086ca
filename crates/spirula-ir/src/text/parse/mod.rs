//! From text to the IR.
//!
//! Declarations are read first, so that entry points, decorations and bodies can name any of them. The parser checks
//! only what it relies on, and leaves the other rules to the verifier.

mod attributes;
mod body;
mod cursor;
mod declarations;
mod lexer;
mod operands;
mod types;
mod values;

use std::collections::HashMap;
use std::fmt;

use spirula_text::AssembleError;

use crate::limits::MAX_TEXT_BYTES;
use crate::{Body, Error, Func, LineId, List, Module, Operand, Symbol};
use lexer::{Kind, Token};

/// The most faults that one [`ParseError`] shows.
const MAX_FAULTS: usize = 20;

/// Reads the text form, and [verifies](crate::verify) the module.
///
/// Where a lifted module has word offsets, this one has byte offsets into `text`. [`ParseError::new`] turns a later
/// error's offset into a line.
///
/// ```
/// let text = "spir 1
///
/// fn @half(%x: f32) -> f32 {
///   %1: f32 = FMul %x, 0.5
///   ReturnValue %1
/// }
/// ";
/// assert_eq!(spirula_ir::print(&spirula_ir::parse(text)?), text);
///
/// let error = spirula_ir::parse(&text.replace("FMul", "FMull")).unwrap_err();
/// assert_eq!((error.first().line(), error.first().help()), (4, Some("did you mean `FMul`?")));
/// # Ok::<(), spirula_ir::ParseError>(())
/// ```
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let module = read(text).map_err(|error| ParseError::new(text, &error))?;
    let mut faults: Vec<_> = crate::verify(&module).iter().take(MAX_FAULTS).map(|error| locate(text, error)).collect();
    faults.sort_by_key(|fault| (fault.line(), fault.column()));
    if faults.is_empty() { Ok(module) } else { Err(ParseError(faults)) }
}

/// Whether the first thing after the comments is the text form's version line, of any version.
pub fn is_text(text: &[u8]) -> bool {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with(b"//") {
        let Some(end) = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else { return false };
        rest = rest[end..].trim_ascii_start();
    }
    matches!(rest, [b's', b'p', b'i', b'r', b' ' | b'\t', ..])
}

fn read(source: &str) -> Result<Module, Error> {
    if source.len() > MAX_TEXT_BYTES {
        return Err(Error::limit(format!("the text is longer than the limit of {MAX_TEXT_BYTES} bytes")));
    }
    let mut parser = Parser {
        source,
        token: Token::at(source, if source.starts_with('\u{feff}') { 3 } else { 0 }),
        module: Module::default(),
        labels: HashMap::new(),
        strings: HashMap::new(),
        forward_structs: Vec::new(),
        forward_operands: Vec::new(),
        postponed: Vec::new(),
        is_declaring: true,
        nesting: 0,
        function: Locals::default(),
    };
    parser.module()?;
    Ok(parser.module)
}

struct Parser<'a> {
    source: &'a str,
    token: Token<'a>,
    module: Module,
    /// What each `@` and `$` label stands for, by its spelling.
    labels: HashMap<&'a str, Operand>,
    strings: HashMap<String, Symbol>,
    /// The first mentions of structs that pointers named before their declarations.
    forward_structs: Vec<Token<'a>>,
    /// Places in stored lists that wait for later declarations, with where each operand is written.
    forward_operands: Vec<(List, usize, Token<'a>)>,
    postponed: Vec<Postponed<'a>>,
    /// Whether more declarations may follow.
    is_declaring: bool,
    /// How many types and constants are open.
    nesting: usize,
    function: Locals<'a>,
}

/// What is read once everything is declared.
enum Postponed<'a> {
    /// An entry point or an instruction of the preamble.
    Statement(Token<'a>),
    /// A function's body, from its opening brace.
    Body(Token<'a>, Func, Box<Locals<'a>>),
}

/// The function in hand.
struct Locals<'a> {
    body: Body,
    labels: HashMap<&'a str, Operand>,
    line: LineId,
    file: Option<Symbol>,
}

impl Default for Locals<'_> {
    fn default() -> Self {
        Self { body: Body::default(), labels: HashMap::new(), line: LineId::NONE, file: None }
    }
}

/// Why text is not a module. It displays each fault with its line and a caret.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError(Vec<AssembleError>);

impl ParseError {
    /// Finds the line of an error that a later step gave for the module that was [parsed](parse) from `text`.
    pub fn new(text: &str, error: &Error) -> Self {
        Self(vec![locate(text, error)])
    }

    /// The fault that stands first in the text.
    pub fn first(&self) -> &AssembleError {
        &self.0[0]
    }

    /// One fault of syntax, or the first twenty that the verifier finds.
    pub fn faults(&self) -> &[AssembleError] {
        &self.0
    }
}

fn locate(text: &str, error: &Error) -> AssembleError {
    let token = Token::at(text, error.offset().unwrap_or(0));
    let start = token.offset as usize;
    let end = if token.kind == Kind::Newline { start } else { token.end() };
    AssembleError::new(text.as_bytes(), start..end, error.message(), error.help())
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first().fmt(f)?;
        self.0[1..].iter().try_for_each(|fault| write!(f, "\n{fault}"))
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ParseError {}
