use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::Binary;

/// A value for every id, which starts as the default.
///
/// Lookups take constant time for the ids of any ordinary module. Memory follows the module's size and not its
/// claimed bound: ids far beyond that size go into a tree.
#[derive(Clone, Debug, Default)]
pub struct IdMap<T> {
    dense: Vec<T>,
    sparse: BTreeMap<u32, T>,
    default: T,
}

impl<T: Clone + Default> IdMap<T> {
    /// A map sized for this module.
    pub fn new(binary: &Binary<'_>) -> Self {
        let mut map = Self::default();
        map.reset(binary);
        map
    }

    /// Empties the map and sizes it for this module, keeping its memory.
    pub fn reset(&mut self, binary: &Binary<'_>) {
        self.dense.clear();
        self.dense.resize((binary.header().bound as usize).min(binary.words().len() + 1024), T::default());
        self.sparse.clear();
    }

    /// The value of `id`.
    #[inline]
    pub fn get(&self, id: u32) -> &T {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    /// The value of `id`, to change.
    #[inline]
    pub fn get_mut(&mut self, id: u32) -> &mut T {
        match self.dense.get_mut(id as usize) {
            Some(value) => value,
            None => Self::insert_sparse(&mut self.sparse, id),
        }
    }

    #[cold]
    fn get_sparse(&self, id: u32) -> &T {
        self.sparse.get(&id).unwrap_or(&self.default)
    }

    #[cold]
    fn insert_sparse(sparse: &mut BTreeMap<u32, T>, id: u32) -> &mut T {
        sparse.entry(id).or_default()
    }
}
