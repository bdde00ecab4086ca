//! All the inputs as one list of words, in which each id is unique and is marked as an id.
//!
//! After loading, no step needs the grammar to find or replace ids, and each id can index a table.

use std::cell::Cell;
use std::fmt::Display;

use spirula_binary::LiteralString;
use spirula_grammar::{Code, Decoration, ExtSet, Version};

use crate::error::{Error, Result};

/// An id of the program. 0 stands for none.
pub(crate) type Id = u32;
/// A position in the program's words. 0, which is in a header, stands for none.
pub(crate) type At = u32;

/// A part of the result, in the order of the logical layout. Names and decorations are notes, and not items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Strings,
    Sources,
    Processes,
    Globals,
    /// Functions without a body.
    Declarations,
    /// The other functions, and the non-semantic instructions among and after them.
    Definitions,
    Graphs,
}

/// What is kept or dropped as a whole: a function, or another instruction with those that continue it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Item {
    /// Its result, or an id of its own if it has none.
    pub id: Id,
    pub start: At,
    pub end: At,
    /// The `OpLine` that holds for it.
    pub line: At,
    pub unit: u32,
    pub part: Part,
    /// The set of an extended instruction.
    pub set: Option<ExtSet>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Definition {
    pub at: At,
    /// The index of the item that holds it.
    pub item: u32,
}

/// One input.
pub(crate) struct Unit<'a> {
    pub name: &'a str,
    /// Where its header starts.
    pub start: At,
    pub version: Version,
}

/// One instruction, or all of an item's. It reads as zeros past its end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span<'a> {
    pub words: &'a [u32],
    pub is_id: &'a [bool],
}

impl<'a> Span<'a> {
    pub(crate) fn code(self) -> Code {
        Code::from_word(self.word(0))
    }

    pub(crate) fn word(self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// The word at `index` if it is an id, so that a malformed module cannot pass a literal off as one.
    pub(crate) fn id(self, index: usize) -> Id {
        if self.is_id.get(index) == Some(&true) { self.words[index] } else { 0 }
    }

    pub(crate) fn from(self, index: usize) -> Self {
        let index = index.min(self.words.len());
        Self { words: &self.words[index..], is_id: &self.is_id[index..] }
    }

    pub(crate) fn ids(self) -> impl Iterator<Item = Id> + Clone {
        self.words.iter().zip(self.is_id).filter(|pair| *pair.1).map(|pair| *pair.0)
    }

    /// Its words, with what `map` gives in place of each id.
    pub(crate) fn mapped(self, mut map: impl FnMut(Id) -> u32) -> impl Iterator<Item = u32> {
        self.words.iter().zip(self.is_id).map(move |(&word, &is_id)| if is_id { map(word) } else { word })
    }

    /// Its words, with 0 in place of each id.
    pub(crate) fn literals(self) -> impl Iterator<Item = u32> {
        self.mapped(|_| 0)
    }

    pub(crate) fn string(self, index: usize) -> LiteralString<'a> {
        LiteralString::split(self.from(index).words).map_or(LiteralString::EMPTY, |split| split.0)
    }

    pub(crate) fn is_variable(self) -> bool {
        matches!(self.code(), Code::Variable | Code::UntypedVariableKHR)
    }

    pub(crate) fn is_extended(self) -> bool {
        matches!(self.code(), Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
    }

    pub(crate) fn is_name(self) -> bool {
        matches!(self.code(), Code::Name | Code::MemberName)
    }

    pub(crate) fn decorates(self, kind: Decoration) -> bool {
        self.code() == Code::Decorate && self.word(2) == kind.0
    }
}

pub(crate) struct Program<'a> {
    pub words: Vec<u32>,
    pub is_id: Vec<bool>,
    pub units: Vec<Unit<'a>>,
    /// By id.
    pub definitions: Vec<Definition>,
    /// In the order of the inputs, after an empty one that holds every id without a definition.
    pub items: Vec<Item>,
    /// The indices of the items of each part.
    pub parts: [Vec<u32>; Part::Graphs as usize + 1],
    /// Each `OpName` and `OpMemberName`.
    pub names: Vec<At>,
    /// Each decoration, with groups expanded.
    pub decorations: Vec<At>,
    /// The names and decorations sorted by their target, and where those of each id start.
    pub notes: Vec<At>,
    pub note_starts: Vec<u32>,
    /// The instructions whose operand must have another type than their result.
    pub conversions: Vec<At>,
    /// The pointer types that have an `OpTypeForwardPointer`.
    pub forward_pointers: Vec<Id>,
    pub budget: Cell<usize>,
}

impl Program<'_> {
    pub(crate) fn span(&self, start: At, end: At) -> Span<'_> {
        let range = start as usize..end as usize;
        Span { words: &self.words[range.clone()], is_id: &self.is_id[range] }
    }

    pub(crate) fn instruction(&self, at: At) -> Span<'_> {
        if at == 0 { Span::default() } else { self.span(at, at + (self.words[at as usize] >> 16)) }
    }

    pub(crate) fn body(&self, item: &Item) -> Span<'_> {
        self.span(item.start, item.end)
    }

    pub(crate) fn position(&self, id: Id) -> At {
        self.definitions[id as usize].at
    }

    pub(crate) fn definition(&self, id: Id) -> Span<'_> {
        self.instruction(self.position(id))
    }

    /// The item that `id` is, or is defined in.
    pub(crate) fn owner(&self, id: Id) -> &Item {
        &self.items[self.definitions[id as usize].item as usize]
    }

    /// The item whose result is `id`.
    pub(crate) fn item(&self, id: Id) -> Option<&Item> {
        Some(self.owner(id)).filter(|item| item.id == id && id != 0)
    }

    pub(crate) fn part(&self, part: Part) -> impl Iterator<Item = &Item> + Clone {
        self.parts[part as usize].iter().map(|&index| &self.items[index as usize])
    }

    /// Whether `id` is a function or a global variable.
    pub(crate) fn is_object(&self, id: Id) -> bool {
        let definition = self.definition(id);
        (definition.code() == Code::Function || definition.is_variable()) && self.item(id).is_some()
    }

    /// The names and decorations of `id`.
    pub(crate) fn notes(&self, id: Id) -> impl ExactSizeIterator<Item = Span<'_>> + Clone {
        let range = self.note_starts[id as usize] as usize..self.note_starts[id as usize + 1] as usize;
        self.notes[range].iter().map(|&at| self.instruction(at))
    }

    /// The first parameter of a decoration of `id`, or 0 if it takes none.
    pub(crate) fn decoration(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.notes(id).find(|note| note.decorates(kind)).map(|note| note.word(3))
    }

    /// The name of the input that defines `id`.
    pub(crate) fn file(&self, id: Id) -> &str {
        self.units[self.owner(id).unit as usize].name
    }

    /// The input and the offset in it of the instruction that defines `id`.
    pub(crate) fn place(&self, id: Id) -> Option<(usize, usize)> {
        let unit = self.owner(id).unit as usize;
        Some((unit, self.position(id).checked_sub(self.units[unit].start + 1)? as usize + 1))
    }

    /// An error at the definition of `id`.
    pub(crate) fn error(&self, id: Id, message: String, help: impl Into<String>) -> Error {
        Error::new(self.place(id), message, help)
    }

    /// The error for an input that breaks a rule which the linker relies on.
    pub(crate) fn invalid(&self, id: Id, fault: impl Display) -> Error {
        self.error(id, format!("{}: {fault}", self.file(id)), INVALID)
    }

    /// Accounts for work that could grow faster than the input.
    pub(crate) fn spend(&self, steps: usize) -> Result {
        let left = self.budget.get().checked_sub(steps).ok_or_else(|| {
            let message = "linking these modules takes more work than the limit for their size".into();
            Error::new(None, message, "link fewer entry points at a time, or write decorations without groups")
        })?;
        self.budget.set(left);
        Ok(())
    }

    /// Turns a conversion between two types that have become one into a copy.
    pub(crate) fn relax_conversions(&mut self, leaders: &[Id]) {
        for at in std::mem::take(&mut self.conversions) {
            let conversion = self.instruction(at);
            let (to, from) = (conversion.id(1), self.definition(conversion.id(3)).id(1));
            if to != from && leaders[to as usize] == leaders[from as usize] {
                self.words[at as usize] = first_word(Code::CopyObject, 4);
            }
        }
    }
}

pub(crate) const INVALID: &str = "the module is not valid: `spirula val` tells more";

pub(crate) fn first_word(code: Code, length: usize) -> u32 {
    (length as u32) << 16 | u32::from(code.0)
}
