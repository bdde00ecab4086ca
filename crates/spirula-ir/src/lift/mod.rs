//! From SPIR-V to the IR.
//!
//! One scan indexes ids, annotations and blocks. Declarations are then lifted in order, and each function by following
//! its declared merges. Every operand is checked on the way, so what comes out is well typed and well scoped.

mod annotations;
mod declarations;
mod flow;
mod function;
mod groups;
mod index;
mod operands;
mod regions;
mod switch;
mod types;
mod usual;

use spirula_binary::{Binary, RawInstruction};
use spirula_grammar::{Code, Version};

use crate::limits::{Budget, MAX_ID_BOUND, MAX_WORDS};
use crate::spare::{self, Spare};
use crate::{Error, List, Module, Operand};
use index::Index;
use regions::Regions;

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
    let Buffers { mut index, mut regions, operands, member_decorations } = spare::take(&BUFFERS);
    let mut budget = Budget::for_size(size);
    index.scan(binary, &mut budget)?;
    regions.reset();
    let (module, body) = Module::reused(index.declarations.len());
    let mut lifter = Lifter {
        binary,
        debug_info: options.debug_info,
        module,
        index,
        budget,
        regions,
        operands,
        member_decorations,
        forward: Vec::new(),
        unresolved: Vec::new(),
    };
    lifter.module.version = header.version;
    lifter.module.start_strings_with(&binary.words()[lifter.index.names.clone()]);
    lifter.declarations()?;
    lifter.functions(body)?;
    let Lifter { module, index, regions, operands, member_decorations, .. } = lifter;
    let size = size + index.annotations.len() + regions.count();
    spare::leave(&BUFFERS, Buffers { index, regions, operands, member_decorations }, size);
    Ok(module)
}

/// What one lift leaves for the next.
#[derive(Default)]
struct Buffers {
    index: Index,
    regions: Regions,
    operands: Vec<Operand>,
    member_decorations: Vec<(u32, u32)>,
}

thread_local!(static BUFFERS: Spare<Buffers> = const { Spare::new(None) });

struct Lifter<'a> {
    binary: &'a Binary<'a>,
    debug_info: bool,
    module: Module,
    index: Index,
    budget: Budget,
    regions: Regions,
    /// The operands of the instruction in hand.
    operands: Vec<Operand>,
    /// (member, word offset) of the decorations of the struct in hand.
    member_decorations: Vec<(u32, u32)>,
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

/// The instruction at an offset that the index recorded.
#[inline(always)]
fn instruction_at<'a>(binary: &'a Binary<'_>, offset: u32) -> RawInstruction<'a> {
    binary.instruction_at(offset as usize).expect("the index holds only offsets of instructions")
}

/// The first `N` operand words, for instructions that are not taken apart by the grammar.
#[inline(always)]
fn fixed<const N: usize>(instruction: RawInstruction<'_>) -> Result<[u32; N], Error> {
    let words = instruction.operand_words().first_chunk().copied();
    words.ok_or_else(|| too_short(instruction.code(), instruction.offset()))
}

#[cold]
fn too_short(code: Code, offset: usize) -> Error {
    Error::invalid(format!("{code} has too few operands")).at(offset as u32)
}
