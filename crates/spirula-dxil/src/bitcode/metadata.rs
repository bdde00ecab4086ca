//! A module's metadata.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Numbers;
use super::stream::Stream;
use crate::code::{Code, Id, Op, Ty};

const BLOCK: u32 = 15;
const STRING: u32 = 1;
const VALUE: u32 = 2;
const NODE: u32 = 3;
const NAME: u32 = 4;
const KIND: u32 = 6;
const NAMED_NODE: u32 = 10;

/// The number that this module gives the attachment `dx.precise`. Those before it are LLVM's own.
pub(super) const PRECISE_KIND: u32 = 16;

/// An entry, counted from one as nodes refer to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Meta(pub(super) u32);

impl Meta {
    pub(crate) const NULL: Self = Self(0);
}

enum Entry {
    Text(Cow<'static, str>),
    Constant(Id),
    Main,
    Node(std::ops::Range<usize>),
}

/// Entries, each after those that it refers to. Its constants are added to the code.
pub(crate) struct Metadata {
    pub(crate) code: Code,
    entries: Vec<Entry>,
    parts: Vec<u32>,
    numbers: FxHashMap<(Ty, u64), Meta>,
    named: Vec<(&'static str, Meta)>,
}

impl Metadata {
    pub(crate) fn new(code: Code) -> Self {
        let numbers = FxHashMap::with_capacity_and_hasher(48, Default::default());
        Self { code, entries: Vec::with_capacity(96), parts: Vec::with_capacity(192), numbers, named: Vec::new() }
    }

    fn push(&mut self, entry: Entry) -> Meta {
        self.entries.push(entry);
        Meta(self.entries.len() as u32)
    }

    pub(crate) fn text(&mut self, text: impl Into<Cow<'static, str>>) -> Meta {
        self.push(Entry::Text(text.into()))
    }

    pub(crate) fn main(&mut self) -> Meta {
        self.push(Entry::Main)
    }

    pub(crate) fn constant(&mut self, op: Op, ty: Ty, parts: &[Id]) -> Meta {
        let id = self.code.add(op, ty, parts);
        self.push(Entry::Constant(id))
    }

    pub(crate) fn number(&mut self, ty: Ty, bits: impl Into<u64>) -> Meta {
        let bits = bits.into() & ty.mask();
        self.numbers.get(&(ty, bits)).copied().unwrap_or_else(|| {
            let made = self.constant(Op::Constant(bits), ty, &[]);
            *self.numbers.entry((ty, bits)).or_insert(made)
        })
    }

    pub(crate) fn word(&mut self, number: u32) -> Meta {
        self.number(Ty::I32, number)
    }

    pub(crate) fn node(&mut self, parts: &[Meta]) -> Meta {
        self.parts.extend(parts.iter().map(|it| it.0));
        self.push(Entry::Node(self.parts.len() - parts.len()..self.parts.len()))
    }

    /// A node, unless it would hold nothing.
    pub(crate) fn list(&mut self, parts: &[Meta]) -> Meta {
        if parts.iter().all(|&it| it == Meta::NULL) { Meta::NULL } else { self.node(parts) }
    }

    pub(crate) fn words(&mut self, numbers: &[u32]) -> Meta {
        let parts: smallvec::SmallVec<[_; 4]> = numbers.iter().map(|&it| self.word(it)).collect();
        self.list(&parts)
    }

    /// Makes a node the one operand of a name, unless it is null.
    pub(crate) fn name(&mut self, name: &'static str, node: Meta) {
        self.named.extend((node != Meta::NULL).then_some((name, node)));
    }

    pub(super) fn write(&self, stream: &mut Stream<'_>, numbers: &Numbers) {
        stream.block(BLOCK, |stream| {
            stream.allow_text();
            for entry in &self.entries {
                match entry {
                    Entry::Text(text) => stream.text(STRING, &[text.as_bytes()]),
                    Entry::Constant(id) => stream.record(VALUE, &[self.code.node(*id).ty.0, numbers.of(*id)]),
                    Entry::Main => stream.record(VALUE, &[numbers.main_pointer.0, numbers.main]),
                    Entry::Node(parts) => stream.record(NODE, &self.parts[parts.clone()]),
                }
            }
            for (name, node) in &self.named {
                stream.text(NAME, &[name.as_bytes()]);
                stream.record(NAMED_NODE, &[node.0 - 1]);
            }
        });
        stream.block(BLOCK, |stream| stream.mixed(KIND, &[PRECISE_KIND], &[b"dx.precise"]));
    }
}
