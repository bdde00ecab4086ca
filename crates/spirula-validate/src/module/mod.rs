//! The indexed module that the rules query.
//!
//! No query fails or panics. An absent word reads as 0, and an id that is not what was asked for gives a null
//! [`Inst`] or [`Type`], of which every predicate is false. So a rule may chain queries freely, and must not assume
//! that any other rule has held, save those of the first stage:
//!
//! - each instruction decodes by the grammar and stands in its section, and each block ends in one terminator;
//! - each id in use is defined once, before its use unless the specification lets that operand refer forward;
//! - types are acyclic, and no deeper than `MAX_TYPE_DEPTH`, except through pointers.

mod calls;
mod decorations;
#[macro_use]
mod entry_points;
mod functions;
mod index;
mod inst;
mod opcodes;
mod types;
mod uses;

use std::any::Any;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use spirula_binary::{Binary, HEADER_WORDS, IdMap, OperandContext};
use spirula_grammar::{AddressingModel, Capability, Code, ExtSet, MemoryModel, Version};

pub(crate) use decorations::Decorated;
pub(crate) use entry_points::{EntryPoint, Models};
pub(crate) use functions::{Block, Function};
pub(crate) use inst::Inst;
use opcodes::Opcodes;
pub(crate) use opcodes::{is_constant, is_terminator};
pub(crate) use types::{Holds, Type};
pub(crate) use uses::{Use, Uses};

use crate::Options;
use crate::fault::{Check, Place};

/// What is known of an id. All zeros for one that is not defined.
#[derive(Clone, Copy, Default)]
pub(crate) struct Definition {
    pub offset: u32,
    pub sort: Sort,
    /// The row in `Module::types` of a type, or of a value's type. Row 0 is the null type.
    row: u32,
    /// The index of the block that holds it, plus one.
    block: u32,
    /// Which of the decorated ids it is, from 1.
    decorated: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Sort {
    #[default]
    Other,
    Type,
    Value,
    NonSemanticSet,
    NonSemanticValue,
}

impl Definition {
    #[inline]
    pub(crate) fn is_type(self) -> bool {
        self.sort == Sort::Type
    }

    #[inline]
    fn own_row(self) -> u32 {
        if self.is_type() { self.row } else { 0 }
    }

    #[inline]
    fn type_row(self) -> u32 {
        if self.is_type() { 0 } else { self.row }
    }

    /// The index in [`Module::blocks`] of the block that holds it, or that it labels.
    pub(crate) fn block(self) -> Option<usize> {
        (self.block as usize).checked_sub(1)
    }
}

/// What an `OpExtInstImport` names.
#[derive(Clone, Copy)]
pub(crate) struct Import {
    pub id: u32,
    pub set: Option<ExtSet>,
    pub is_non_semantic: bool,
}

/// A fact about the whole module that is worked out when first asked for. It holds ids, not borrows.
pub(crate) trait Derived: Any {
    fn derive(module: &Module<'_>) -> Self;
}

/// Enough bits for the number of any capability.
const CAPABILITY_WORDS: usize = 128;

pub(crate) struct Module<'a> {
    pub binary: &'a Binary<'a>,
    pub options: &'a Options,
    pub version: Version,
    pub addressing_model: AddressingModel,
    pub memory_model: MemoryModel,
    pub entry_points: Vec<EntryPoint>,
    pub functions: Vec<Function>,
    /// The blocks of all functions, in order.
    pub blocks: Vec<Block>,
    /// Filled when the ids are checked.
    pub uses: Uses,
    words: &'a [u32],
    definitions: IdMap<Definition>,
    types: Vec<types::Summary>,
    decorations: decorations::Table,
    /// The function and the offset of each execution mode, sorted by function and mode.
    modes: Vec<(u32, u32)>,
    /// The offsets of the variables outside functions.
    globals: Vec<u32>,
    /// The offset of each `OpFunctionCall`, in order.
    calls: Vec<u32>,
    capabilities: [u64; CAPABILITY_WORDS],
    /// Sorted.
    extensions: Vec<Cow<'a, str>>,
    /// Sorted by id.
    imports: Vec<Import>,
    pub opcodes: Opcodes,
    derived: RefCell<Vec<Rc<dyn Any>>>,
    work_left: Cell<u64>,
}

impl<'a> Module<'a> {
    /// Whether the capability is declared, or implied by one that is.
    #[inline]
    pub(crate) fn has(&self, capability: Capability) -> bool {
        has_bit(&self.capabilities, capability.0)
    }

    pub(crate) fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.extensions.binary_search_by(|other| other.as_ref().cmp(name)).is_ok()
    }

    /// Whether any instruction has this opcode. A topic that few modules touch starts by asking.
    #[inline]
    pub(crate) fn has_opcode(&self, code: Code) -> bool {
        self.opcodes.contains(code)
    }

    /// Whether the module's own version is at least `1.minor`.
    #[inline]
    pub(crate) fn is_at_least(&self, minor: u8) -> bool {
        self.version >= Version::new(1, minor)
    }

    #[inline]
    pub(crate) fn is_vulkan(&self) -> bool {
        self.options.target_env.vulkan().is_some()
    }

    /// Whether the environment is Vulkan `1.minor` or later.
    pub(crate) fn is_vulkan_at_least(&self, minor: u8) -> bool {
        self.options.target_env.vulkan() >= Some(Version::new(1, minor))
    }

    pub(crate) fn is_opencl(&self) -> bool {
        self.options.target_env.opencl().is_some()
    }

    #[inline(always)]
    pub(crate) fn definition(&self, id: u32) -> Definition {
        *self.definitions.get(id)
    }

    /// The instruction that defines `id`.
    #[inline]
    pub(crate) fn def(&self, id: u32) -> Inst<'_> {
        self.at(self.definitions.get(id).offset)
    }

    /// The instruction that starts at this word.
    #[inline]
    pub(crate) fn at(&self, offset: u32) -> Inst<'_> {
        Inst::at(self, offset)
    }

    /// The type that `id` declares.
    #[inline]
    pub(crate) fn ty(&self, id: u32) -> Type<'_> {
        Type::in_row(self, self.definitions.get(id).own_row())
    }

    /// The type of the value `id`.
    #[inline]
    pub(crate) fn type_of(&self, id: u32) -> Type<'_> {
        Type::in_row(self, self.definitions.get(id).type_row())
    }

    /// Every type, each after its parts.
    pub(crate) fn types(&self) -> impl DoubleEndedIterator<Item = Type<'_>> {
        (1..self.types.len() as u32).map(|row| Type::in_row(self, row))
    }

    /// The length of a table that [`Type::row`] indexes.
    pub(crate) fn type_rows(&self) -> usize {
        self.types.len()
    }

    /// The typed and untyped variables outside functions.
    pub(crate) fn globals(&self) -> impl ExactSizeIterator<Item = Inst<'_>> {
        self.globals.iter().map(|&offset| self.at(offset))
    }

    #[inline]
    pub(crate) fn instructions(&self) -> impl Iterator<Item = Inst<'_>> {
        self.between(HEADER_WORDS as u32, self.words.len() as u32)
    }

    /// The instructions before the first function.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = Inst<'_>> {
        self.between(HEADER_WORDS as u32, self.functions.first().map_or(self.words.len() as u32, |first| first.start))
    }

    /// The instructions from word `start` up to word `end`.
    #[inline]
    pub(crate) fn between(&self, mut start: u32, end: u32) -> impl Iterator<Item = Inst<'_>> {
        std::iter::from_fn(move || {
            let inst = (start < end).then(|| self.at(start))?;
            start += inst.size();
            Some(inst)
        })
    }

    /// The extended set imported as `id`.
    #[inline]
    pub(crate) fn import(&self, id: u32) -> Option<Import> {
        self.imports.binary_search_by_key(&id, |import| import.id).ok().map(|index| self.imports[index])
    }

    /// A map from ids, sized for this module. It costs the id bound, so a small set is better hashed.
    pub(crate) fn id_map<T: Clone + Default>(&self) -> IdMap<T> {
        IdMap::new(self.binary)
    }

    pub(crate) fn derived<T: Derived>(&self) -> Rc<T> {
        let known = self.derived.borrow().iter().find(|fact| fact.is::<T>()).cloned();
        known.and_then(|fact| fact.downcast().ok()).unwrap_or_else(|| {
            let fact = Rc::new(T::derive(self));
            self.derived.borrow_mut().push(fact.clone());
            fact
        })
    }

    /// Pays for steps whose number can outgrow the module, such as a walk for each entry point.
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Check {
        let left = self.work_left.get().saturating_sub(steps as u64);
        self.work_left.set(left);
        ensure!(
            left > 0,
            Place::MODULE,
            "limit.work",
            "checking this module would take more steps than the limit allows"
        );
        Ok(())
    }
}

impl OperandContext for Module<'_> {
    fn selector_words(&self, selector: u32) -> usize {
        self.type_of(selector).width().div_ceil(32).max(1) as usize
    }

    fn ext_set(&self, import: u32) -> Option<ExtSet> {
        self.import(import)?.set
    }
}

#[inline]
fn has_bit(bits: &[u64], index: u32) -> bool {
    bits.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
}

/// Tells whether the bit was clear.
#[inline]
fn set_bit(bits: &mut [u64], index: u32) -> bool {
    let bit = 1 << (index % 64);
    bits.get_mut(index as usize / 64).is_some_and(|word| std::mem::replace(word, *word | bit) & bit == 0)
}
