//! Finds opcodes, enumerants and extended instructions by name.

use std::sync::{LazyLock, OnceLock};

use hashbrown::{DefaultHashBuilder, HashTable};
use spirula_grammar::{Code, Entry, ExtSet, OperandKind, Table};

use super::scan::same_name;
use crate::syntax::hash_name;

struct Index {
    entries: HashTable<(&'static [u8], &'static Entry)>,
    seed: DefaultHashBuilder,
}

/// An index for each table of the grammar, built when it is first needed.
pub(super) struct Lookup {
    opcodes: Index,
    kinds: Vec<OnceLock<Index>>,
    sets: Vec<OnceLock<Index>>,
}

impl Lookup {
    pub(super) fn get() -> &'static Self {
        static LOOKUP: LazyLock<Lookup> = LazyLock::new(|| Lookup {
            opcodes: Index::new(Code::table()),
            kinds: OperandKind::ALL.iter().map(|_| OnceLock::new()).collect(),
            sets: ExtSet::ALL.iter().map(|_| OnceLock::new()).collect(),
        });
        &LOOKUP
    }

    #[inline(always)]
    pub(super) fn opcode(&self, name: &[u8]) -> Option<&'static Entry> {
        self.opcodes.get(name)
    }

    pub(super) fn enumerant(&self, kind: OperandKind, name: &[u8]) -> Option<&'static Entry> {
        self.kinds[kind as usize].get_or_init(|| Index::new(kind.table())).get(name)
    }

    pub(super) fn extended(&self, set: ExtSet, name: &[u8]) -> Option<&'static Entry> {
        self.sets[set as usize].get_or_init(|| Index::new(set.table())).get(name)
    }
}

impl Index {
    fn new(table: &Table) -> Self {
        let (mut entries, seed) = (HashTable::with_capacity(2 * table.entries().len()), DefaultHashBuilder::default());
        for (name, entry) in table.names() {
            let hash = |known: &(&[u8], _)| hash_name(&seed, known.0);
            let row = (name.as_bytes(), entry);
            entries.insert_unique(hash(&row), row, hash);
        }
        Self { entries, seed }
    }

    #[inline(always)]
    fn get(&self, name: &[u8]) -> Option<&'static Entry> {
        self.entries.find(hash_name(&self.seed, name), |known| same_name(known.0, name)).map(|known| known.1)
    }
}
