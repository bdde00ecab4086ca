//! Text to words, in one pass that allocates only for the output and the tables of ids.

mod encoding;
mod error;
mod instruction;
mod lexer;
mod lookup;
mod names;
mod operands;
mod scan;
mod symbols;

use spirula_binary::MAGIC;
use spirula_grammar::{TargetEnv, Version, limits};

pub use encoding::decode_text;
pub use error::AssembleError;
use error::Fault;
use lexer::Lexer;
use lookup::Lookup;
use symbols::Symbols;

/// How to assemble. The default is what `spirv-as` does without flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// The version for the header. Without one, a leading `; Version: 1.3` comment decides, or else it is the latest.
    pub version: Option<Version>,
    /// The version in place of the latest, for text that has no such comment.
    pub default_version: Option<Version>,
    /// Whether `%7` is id 7, and named ids fill the gaps. Otherwise ids count up from 1 as they appear.
    pub preserve_numeric_ids: bool,
    /// Whether to take an opcode that only a later version has, such as `OpCopyLogical` before 1.4.
    pub allow_newer_opcodes: bool,
}

impl AssembleOptions {
    /// Sets [`version`](Self::version).
    #[must_use]
    pub fn with_version(self, version: Version) -> Self {
        Self { version: Some(version), ..self }
    }

    /// Sets [`preserve_numeric_ids`](Self::preserve_numeric_ids).
    #[must_use]
    pub fn with_numeric_ids(self) -> Self {
        Self { preserve_numeric_ids: true, ..self }
    }
}

/// The newest version that an environment such as `vulkan1.2` takes; `None` if `--target-env` has no such value.
pub fn target_env_version(name: &str) -> Option<Version> {
    TargetEnv::from_name(name).map(TargetEnv::version)
}

/// Assembles a module. Only the syntax is checked, so it may be invalid.
pub fn assemble(text: &str, options: &AssembleOptions) -> Result<Vec<u32>, AssembleError> {
    assemble_bytes(text.as_bytes(), options)
}

/// Assembles the contents of a file, in any encoding that [`decode_text`] reads.
pub fn assemble_bytes(bytes: &[u8], options: &AssembleOptions) -> Result<Vec<u32>, AssembleError> {
    let text = decode_text(bytes)?;
    Assembler::run(&text, options).map_err(|fault| fault.locate(&text))
}

/// The generator word of a tool that has no registered id.
const GENERATOR: u32 = 0;

struct Assembler<'a> {
    lexer: Lexer<'a>,
    lookup: &'static Lookup,
    symbols: Symbols<'a>,
    /// The opcodes of later versions are refused.
    newest: Version,
    words: Vec<u32>,
    /// Reused for the contents of each string.
    string: Vec<u8>,
}

impl<'a> Assembler<'a> {
    fn run(text: &'a [u8], options: &AssembleOptions) -> Result<Vec<u32>, Fault> {
        // A C string's terminator may have been saved with it.
        let text = text.strip_suffix(b"\0").unwrap_or(text);
        if text.is_empty() {
            return Err(Fault::new(0..0, "the input is empty".into()));
        }
        if text.len() > limits::text::MAX_BYTES {
            return Err(Fault::new(0..0, "the input is larger than the limit of 2 GiB".into()));
        }
        let version =
            options.version.or_else(|| version_comment(text)).or(options.default_version).unwrap_or(Version::LATEST);
        // Tables that start large enough spare the copying, and keep time and memory in step with the text.
        let ids = memchr::memchr_iter(b'=', text).count().min(text.len() / "%a = OpLabel ".len());
        let mut words = Vec::with_capacity(text.len() / 12 + 3 * ids + 16);
        words.extend([MAGIC, version.to_word(), GENERATOR, 0, 0]);
        let symbols = Symbols::new(text, ids, options.preserve_numeric_ids);
        let newest = if options.allow_newer_opcodes { Version::LATEST } else { version };
        let mut assembler =
            Self { lexer: Lexer::new(text), lookup: Lookup::get(), symbols, newest, words, string: Vec::new() };
        while !assembler.lexer.at_end() {
            assembler.instruction()?;
        }
        assembler.words[3] = assembler.symbols.bound();
        Ok(assembler.words)
    }
}

/// The first known version in the comments before the first instruction.
fn version_comment(text: &[u8]) -> Option<Version> {
    let comments = text[..Lexer::new(text).peek().start].split(|&byte| byte == b'\n');
    comments.filter_map(|line| line.trim_ascii_start().strip_prefix(b"; Version: 1.")).find_map(|minor| match minor {
        [_, b'0'..=b'9', ..] => None,
        [digit @ b'0'..=b'9', ..] => Some(Version::new(1, digit - b'0')).filter(|&found| found <= Version::LATEST),
        _ => None,
    })
}
