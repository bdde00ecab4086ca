use alloc::collections::BTreeMap;
use core::cell::{Cell, OnceCell};

use spirula_grammar::{Code, ExtSet};

use crate::{Binary, IdMap, Instructions, LiteralString, OperandContext, RawInstruction};

/// Finds the instruction that defines an id, in constant time. It is also the context that operands need.
///
/// Where an invalid module defines an id twice, the last definition counts.
#[derive(Clone, Debug)]
pub struct Definitions<'a> {
    words: &'a [u32],
    /// Zero, which is in the header, stands for no definition.
    offsets: IdMap<usize>,
    sets: BTreeMap<u32, ExtSet>,
}

impl<'a> Definitions<'a> {
    /// Indexes a module in one pass.
    pub fn new(binary: &'a Binary<'_>) -> Self {
        let mut definitions = Self::empty(binary);
        binary.instructions().for_each(|instruction| definitions.record(instruction));
        definitions
    }

    /// For a caller that makes the pass itself.
    pub(crate) fn empty(binary: &'a Binary<'_>) -> Self {
        Self { words: binary.words(), offsets: IdMap::new(binary), sets: BTreeMap::new() }
    }

    #[inline]
    pub(crate) fn record(&mut self, instruction: RawInstruction<'_>) {
        let Some(id) = instruction.result_id() else { return };
        *self.offsets.get_mut(id) = instruction.offset();
        if instruction.code() == Code::ExtInstImport {
            self.import(id, &instruction.words()[2..]);
        }
    }

    #[cold]
    fn import(&mut self, id: u32, name: &[u32]) {
        self.sets.extend(set_named(name).map(|set| (id, set)));
    }

    /// The instruction that defines `id`.
    #[inline]
    pub fn get(&self, id: u32) -> Option<RawInstruction<'a>> {
        let offset = Some(*self.offsets.get(id)).filter(|&offset| offset != 0)?;
        Instructions::new(&self.words[offset..], offset).next()
    }

    /// The instruction that defines the type of the value `id`.
    #[inline]
    pub fn type_of(&self, id: u32) -> Option<RawInstruction<'a>> {
        self.get(self.get(id)?.result_type()?)
    }
}

impl OperandContext for Definitions<'_> {
    fn selector_words(&self, selector: u32) -> usize {
        match self.type_of(selector).map(|ty| (ty.code(), ty.words())) {
            Some((Code::TypeInt, [_, _, width, ..])) => width.div_ceil(32) as usize,
            _ => 1,
        }
    }

    #[inline]
    fn ext_set(&self, import: u32) -> Option<ExtSet> {
        self.sets.get(&import).copied()
    }
}

/// The context of a module's operands, for a caller that needs no [`Definitions`] of its own.
///
/// It indexes the module only when it meets a switch or a second extended set.
#[derive(Clone, Debug)]
pub struct LazyContext<'a> {
    binary: &'a Binary<'a>,
    /// The last import that was asked for.
    recent: Cell<Option<(u32, Option<ExtSet>)>>,
    definitions: OnceCell<Definitions<'a>>,
}

impl<'a> LazyContext<'a> {
    /// Reads nothing yet.
    pub fn new(binary: &'a Binary<'a>) -> Self {
        Self { binary, recent: Cell::new(None), definitions: OnceCell::new() }
    }

    fn definitions(&self) -> &Definitions<'a> {
        self.definitions.get_or_init(|| Definitions::new(self.binary))
    }

    /// Only the first import asked for is searched for, so that time stays linear.
    #[cold]
    fn find_set(&self, import: u32) -> Option<ExtSet> {
        if self.recent.get().is_none() && self.definitions.get().is_none() {
            let mut imports = self.binary.instructions().filter(|it| it.code() == Code::ExtInstImport);
            return set_named(&imports.find(|it| it.result_id() == Some(import))?.words()[2..]);
        }
        self.definitions().ext_set(import)
    }
}

impl OperandContext for LazyContext<'_> {
    fn selector_words(&self, selector: u32) -> usize {
        self.definitions().selector_words(selector)
    }

    #[inline]
    fn ext_set(&self, import: u32) -> Option<ExtSet> {
        let set =
            self.recent.get().filter(|recent| recent.0 == import).map_or_else(|| self.find_set(import), |it| it.1);
        self.recent.set(Some((import, set)));
        set
    }
}

fn set_named(name: &[u32]) -> Option<ExtSet> {
    ExtSet::from_name(&LiteralString::split(name)?.0.to_str_lossy())
}
