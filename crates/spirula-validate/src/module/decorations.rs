//! Decorations by target, with groups resolved and without those of `OpDecorateString` and its like.

use spirula_grammar::{Code, Decoration};

use super::{Inst, Module, has_bit, set_bit};
use crate::fault::{Check, Place};
use crate::limits;

/// One decoration on an id, or on a member of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Decorated {
    pub target: u32,
    pub member: Option<u32>,
    pub decoration: Decoration,
    /// The instruction that holds its parameters.
    offset: u32,
    /// Its first parameter, or 0.
    pub value: u32,
}

impl Decorated {
    /// The instruction that states it. For one that comes by way of a group, this decorates the group.
    pub(crate) fn inst<'a>(&self, module: &'a Module<'a>) -> Inst<'a> {
        module.at(self.offset)
    }

    pub(crate) fn parameters<'a>(&self, module: &'a Module<'a>) -> &'a [u32] {
        let inst = self.inst(module);
        inst.args_from(if is_on_member(inst.code()) { 3 } else { 2 })
    }
}

impl From<&Decorated> for Place {
    fn from(decorated: &Decorated) -> Self {
        Self(decorated.offset)
    }
}

fn is_on_member(code: Code) -> bool {
    matches!(code, Code::MemberDecorate | Code::MemberDecorateIdEXT)
}

pub(super) struct Table {
    /// Sorted, once the module is indexed.
    all: Vec<Decorated>,
    /// A bit for each decoration that occurs.
    present: [u64; 128],
}

impl Table {
    pub(super) fn new() -> Self {
        Self { all: Vec::new(), present: [0; _] }
    }

    pub(super) fn add(&mut self, code: Code, operands: &[u32], offset: u32) {
        let (target, member, rest) = match operands {
            [target, member, rest @ ..] if is_on_member(code) => (*target, Some(*member), rest),
            [target, rest @ ..] => (*target, None, rest),
            [] => return,
        };
        if let [decoration, parameters @ ..] = rest {
            let value = parameters.first().copied().unwrap_or(0);
            self.all.push(Decorated { target, member, decoration: Decoration(*decoration), offset, value });
            set_bit(&mut self.present, *decoration);
        }
    }

    /// Sorts the table, and applies the `OpGroupDecorate` and `OpGroupMemberDecorate` at these offsets.
    pub(super) fn finish(&mut self, words: &[u32], groups: &[u32]) -> Check {
        self.all.sort_unstable();
        let mut spread = Vec::new();
        for &offset in groups {
            let first = words[offset as usize];
            let [_, group, targets @ ..] = &words[offset as usize..][..(first >> 16) as usize] else { continue };
            let decorations = self.of(*group);
            for target in targets.chunks(if Code::from_word(first) == Code::GroupDecorate { 1 } else { 2 }) {
                let apply = |it: &Decorated| Decorated { target: target[0], member: target.get(1).copied(), ..*it };
                spread.extend(decorations.iter().map(apply));
                let most = limits::decorations(words.len());
                ensure!(
                    spread.len() <= most,
                    Place(offset),
                    "limit.decorations",
                    "groups may spread only {most} decorations"
                );
            }
        }
        if !spread.is_empty() {
            self.all.append(&mut spread);
            self.all.sort_unstable();
        }
        Ok(())
    }

    fn of(&self, id: u32) -> &[Decorated] {
        let rest = &self.all[self.all.partition_point(|it| it.target < id)..];
        if rest.first().is_none_or(|it| it.target != id) {
            &[]
        } else {
            &rest[..rest.partition_point(|it| it.target == id)]
        }
    }

    #[inline]
    fn find(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<&Decorated> {
        if !has_bit(&self.present, decoration.0) {
            return None;
        }
        let key = |it: &Decorated| (it.target, it.member, it.decoration);
        let index = self.all.partition_point(|it| key(it) < (id, member, decoration));
        self.all.get(index).filter(|it| key(it) == (id, member, decoration))
    }
}

impl Module<'_> {
    /// Every decoration, sorted by target, then by member with the id's own first, then by decoration.
    pub(crate) fn all_decorations(&self) -> &[Decorated] {
        &self.decorations.all
    }

    /// Whether anything has this decoration.
    #[inline]
    pub(crate) fn uses_decoration(&self, decoration: Decoration) -> bool {
        has_bit(&self.decorations.present, decoration.0)
    }

    /// The decorations of an id and of its members, in the same order.
    pub(crate) fn decorations(&self, id: u32) -> &[Decorated] {
        self.decorations.of(id)
    }

    /// The first such decoration of the id itself.
    #[inline]
    pub(crate) fn decoration(&self, id: u32, decoration: Decoration) -> Option<&Decorated> {
        self.decorations.find(id, None, decoration)
    }

    #[inline]
    pub(crate) fn is_decorated(&self, id: u32, decoration: Decoration) -> bool {
        self.decoration(id, decoration).is_some()
    }

    #[inline]
    pub(crate) fn member_decoration(&self, id: u32, member: u32, decoration: Decoration) -> Option<&Decorated> {
        self.decorations.find(id, Some(member), decoration)
    }
}
