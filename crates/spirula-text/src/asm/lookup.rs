//! Finds opcodes, enumerants and extended instructions by name.

use std::sync::{LazyLock, OnceLock};

use spirula_grammar::{Code, Entry, ExtSet, OperandKind, OperandSpec, Quantifier, Table};

use super::names::{Hash, Names};
use crate::syntax::is_type;

/// What the grammar says of an opcode, in the form that is quickest to follow.
pub(super) struct Opcode {
    pub entry: &'static Entry,
    pub has_result_type: bool,
    pub has_result: bool,
    pub declares_type: bool,
    /// Whether only a later version than the first has it. One that a capability or an extension can enable is left
    /// to the validator.
    pub needs_version: bool,
    /// How many ids must follow the result.
    pub ids: u8,
    /// The operands after those.
    pub rest: &'static [OperandSpec],
}

impl Opcode {
    fn new(entry: &'static Entry) -> Self {
        let (code, known) = (Code(entry.value() as u16), entry.availability());
        let (has_result_type, has_result) = (code.has_result_type(), code.has_result());
        let operands = &entry.operands()[usize::from(has_result_type) + usize::from(has_result)..];
        let is_id = |spec: &&OperandSpec| spec.kind == OperandKind::IdRef && spec.quantifier == Quantifier::One;
        let ids = operands.iter().take_while(is_id).count();
        Self {
            entry,
            has_result_type,
            has_result,
            declares_type: is_type(code),
            needs_version: known.capabilities.is_empty()
                && known.extensions.is_empty()
                && known.min_version.is_some_and(|version| version.minor > 0),
            ids: ids as u8,
            rest: &operands[ids..],
        }
    }
}

type Index<T> = Names<'static, T>;

/// An index for each table of the grammar, built when it is first needed.
pub(super) struct Lookup {
    opcodes: Index<Opcode>,
    kinds: Vec<OnceLock<Index<&'static Entry>>>,
    sets: Vec<OnceLock<Index<&'static Entry>>>,
}

impl Lookup {
    pub(super) fn get() -> &'static Self {
        static LOOKUP: LazyLock<Lookup> = LazyLock::new(|| Lookup {
            opcodes: index(Code::table(), Opcode::new),
            kinds: OperandKind::ALL.iter().map(|_| OnceLock::new()).collect(),
            sets: ExtSet::ALL.iter().map(|_| OnceLock::new()).collect(),
        });
        &LOOKUP
    }

    #[inline(always)]
    pub(super) fn opcode(&self, name: &[u8], hash: Hash) -> Option<&Opcode> {
        self.opcodes.get(name, hash)
    }

    #[inline(always)]
    pub(super) fn enumerant(&self, kind: OperandKind, name: &[u8], hash: Hash) -> Option<&'static Entry> {
        self.kinds[kind as usize].get_or_init(|| index(kind.table(), |entry| entry)).get(name, hash).copied()
    }

    pub(super) fn extended(&self, set: ExtSet, name: &[u8], hash: Hash) -> Option<&'static Entry> {
        self.sets[set as usize].get_or_init(|| index(set.table(), |entry| entry)).get(name, hash).copied()
    }
}

fn index<T>(table: &Table, value: fn(&'static Entry) -> T) -> Index<T> {
    // Spare room makes the first probe the last.
    let mut index = Names::with_capacity(2 * table.entries().len());
    for (name, entry) in table.names() {
        index.insert(name.as_bytes(), Hash::of(name.as_bytes()), value(entry));
    }
    index
}
