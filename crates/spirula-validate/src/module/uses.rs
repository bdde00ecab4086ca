//! The uses of each id, as linked lists in one pool.

use spirula_binary::IdMap;

use super::{Inst, Module};

/// An operand that names an id. Result types count, and so do names, decorations and interfaces.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub user: Inst<'a>,
    /// Which argument of `user` it is; `None` for its result type.
    pub arg: Option<usize>,
}

#[derive(Clone, Copy)]
struct Link {
    user: u32,
    /// The operand's word in `user`.
    word: u32,
    /// The index of the id's previous use, plus one.
    previous: u32,
}

#[derive(Default)]
pub(crate) struct Uses {
    /// The index of each id's last use, plus one.
    last: IdMap<u32>,
    links: Vec<Link>,
    /// The id and the user's offset where a function uses what neither that block nor its first defines, in order.
    pub far: Vec<(u32, u32)>,
}

impl Uses {
    pub(crate) fn new(module: &Module<'_>) -> Self {
        Self { last: module.id_map(), links: Vec::with_capacity(module.words.len() / 2), far: Vec::new() }
    }

    #[inline]
    pub(crate) fn add(&mut self, id: u32, user: u32, word: u32) {
        let previous = std::mem::replace(self.last.get_mut(id), self.links.len() as u32 + 1);
        self.links.push(Link { user, word, previous });
    }
}

impl Module<'_> {
    /// The uses of an id, from the last to the first.
    pub(crate) fn uses_of(&self, id: u32) -> impl Iterator<Item = Use<'_>> {
        let link = |index: u32| self.uses.links.get((index as usize).wrapping_sub(1));
        std::iter::successors(link(*self.uses.last.get(id)), move |it| link(it.previous)).map(|link| {
            let user = self.at(link.user);
            Use { user, arg: (link.word as usize).checked_sub(user.first_arg()) }
        })
    }
}

impl<'a> Inst<'a> {
    /// The uses of its result, from the last to the first.
    pub(crate) fn uses(self) -> impl Iterator<Item = Use<'a>> {
        self.module.uses_of(self.id())
    }
}
