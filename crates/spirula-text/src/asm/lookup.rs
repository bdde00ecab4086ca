//! Finds opcodes, enumerants and extended instructions by name.

use std::sync::{LazyLock, OnceLock};

use hashbrown::HashMap;
use spirula_grammar::{Code, Entry, ExtSet, OperandKind, Table};

type Index = HashMap<&'static [u8], &'static Entry>;

/// An index for each table of the grammar, built when it is first needed.
pub(super) struct Lookup {
    opcodes: Index,
    kinds: Vec<OnceLock<Index>>,
    sets: Vec<OnceLock<Index>>,
}

impl Lookup {
    pub(super) fn get() -> &'static Self {
        static LOOKUP: LazyLock<Lookup> = LazyLock::new(|| Lookup {
            opcodes: index(Code::table()),
            kinds: vec![OnceLock::new(); OperandKind::ALL.len()],
            sets: vec![OnceLock::new(); ExtSet::ALL.len()],
        });
        &LOOKUP
    }

    #[inline]
    pub(super) fn opcode(&self, name: &[u8]) -> Option<&'static Entry> {
        self.opcodes.get(name).copied()
    }

    pub(super) fn enumerant(&self, kind: OperandKind, name: &[u8]) -> Option<&'static Entry> {
        self.kinds[kind as usize].get_or_init(|| index(kind.table())).get(name).copied()
    }

    pub(super) fn extended(&self, set: ExtSet, name: &[u8]) -> Option<&'static Entry> {
        self.sets[set as usize].get_or_init(|| index(set.table())).get(name).copied()
    }
}

fn index(table: &Table) -> Index {
    table.names().map(|(name, entry)| (name.as_bytes(), entry)).collect()
}
