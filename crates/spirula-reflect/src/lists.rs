//! Many short lists in one allocation.

/// A list in some [`Lists`]. The default is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List(u32);

pub(crate) struct Lists<T>(Vec<(T, List)>);

impl<T: Copy> Lists<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    #[inline]
    pub(crate) fn push(&mut self, list: &mut List, item: T) {
        self.0.push((item, *list));
        *list = List(self.0.len() as u32);
    }

    /// Moves `list` past its newest item. Unlike an iterator, this lets the lists grow meanwhile.
    #[inline]
    pub(crate) fn next(&self, list: &mut List) -> Option<T> {
        let (item, rest) = *self.0.get((list.0 as usize).wrapping_sub(1))?;
        *list = rest;
        Some(item)
    }

    /// The newest item comes first.
    pub(crate) fn iter(&self, mut list: List) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || self.next(&mut list))
    }
}
