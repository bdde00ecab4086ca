//! From SPIR-V to the IR.
//!
//! One scan indexes ids, annotations and blocks. Declarations are then lifted in order, and each function by following
//! its declared merges. Every operand is checked on the way, so what comes out is well typed and well scoped.

mod annotations;
mod declarations;
mod flow;
mod function;
mod index;
mod operands;
mod switch;
mod types;

use spirula_binary::Binary;
use spirula_grammar::Version;

use crate::limits::{Budget, MAX_ID_BOUND, MAX_WORDS};
use crate::{Decorated, Error, List, Module, Operand};
use index::Index;

/// How to lift.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiftOptions {
    /// Whether to keep source text, lines and non-semantic instructions. Names and `DebugPrintf` are always kept.
    pub debug_info: bool,
}

impl Default for LiftOptions {
    fn default() -> Self {
        Self { debug_info: true }
    }
}

/// Lifts a shader module. Blocks that can never run are left out.
pub fn lift(binary: &Binary<'_>, options: &LiftOptions) -> Result<Module, Error> {
    let (header, size) = (binary.header(), binary.words().len());
    if header.bound > MAX_ID_BOUND {
        return Err(Error::limit(format!("the id bound is {}, past the limit of {MAX_ID_BOUND}", header.bound))
            .with_help("the header may be damaged; if it is not, compact the module's ids"));
    }
    if !(Version::new(1, 0)..=Version::LATEST).contains(&header.version) {
        return Err(Error::invalid(format!("the header gives SPIR-V {}, which is no known version", header.version))
            .with_help(format!("the header may be damaged; the latest is {}", Version::LATEST)));
    }
    if size > MAX_WORDS {
        return Err(Error::limit(format!("the module has {size} words, past the limit of {MAX_WORDS}")));
    }
    let index = Index::new(binary)?;
    let mut lifter = Lifter {
        binary,
        debug_info: options.debug_info,
        module: Module::with_capacity(index.declarations.len()),
        index,
        budget: Budget::for_size(size),
        operands: Vec::with_capacity(16),
        decorations: Vec::new(),
        forward: Vec::new(),
        unresolved: Vec::new(),
    };
    lifter.module.version = header.version;
    lifter.declarations()?;
    lifter.functions()?;
    Ok(lifter.module)
}

struct Lifter<'a> {
    binary: &'a Binary<'a>,
    debug_info: bool,
    module: Module,
    index: Index,
    budget: Budget,
    /// The operands of the instruction in hand.
    operands: Vec<Operand>,
    /// The decorations of the id in hand.
    decorations: Vec<Decorated>,
    /// (position in `operands`, id) of those that are declared later.
    forward: Vec<(usize, u32)>,
    /// Operands of stored lists that wait for a later declaration.
    unresolved: Vec<Unresolved>,
}

struct Unresolved {
    list: List,
    position: usize,
    id: u32,
    offset: u32,
}

/// The first `N` operand words, for instructions that are not taken apart by the grammar.
#[inline]
fn fixed<const N: usize>(instruction: spirula_binary::RawInstruction<'_>) -> Result<[u32; N], Error> {
    let words = instruction.operand_words().first_chunk().copied();
    words.ok_or_else(|| {
        Error::invalid(format!("{} has too few operands", instruction.code())).at(instruction.offset() as u32)
    })
}
