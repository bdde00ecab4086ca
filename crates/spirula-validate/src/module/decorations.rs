//! Decorations by target, with groups resolved and without those of `OpDecorateString` and its like.

use spirula_grammar::limits::validate as limits;
use spirula_grammar::{Code, Decoration};

use super::{Inst, Module, has_bit, set_bit};
use crate::fault::{Check, Place};

/// One decoration on an id, or on a member of it.
#[derive(Clone, Copy, PartialEq, Eq)]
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
    /// Orders by target, member, decoration and offset.
    fn key(&self) -> u128 {
        let member = self.member.map_or(0, |member| member.saturating_add(1));
        [self.target, member, self.decoration.0, self.offset].iter().fold(0, |key, &part| key << 32 | u128::from(part))
    }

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
    /// Where the decorations of each decorated id start, after an empty run for all other ids.
    starts: Vec<u32>,
    /// A bit for each decoration that occurs.
    present: [u64; 128],
}

impl Table {
    pub(super) fn new(words: usize) -> Self {
        Self { all: Vec::with_capacity((words / 8).min(256)), starts: Vec::new(), present: [0; _] }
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
        self.all.sort_unstable_by_key(Decorated::key);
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
            self.all.sort_unstable_by_key(Decorated::key);
        }
        Ok(())
    }

    fn of(&self, id: u32) -> &[Decorated] {
        let rest = &self.all[self.all.partition_point(|it| it.target < id)..];
        &rest[..rest.partition_point(|it| it.target == id)]
    }
}

impl Module<'_> {
    pub(super) fn index_decorations(&mut self) {
        let Table { all, starts, .. } = &mut self.decorations;
        starts.reserve(all.len() + 2);
        starts.extend([0, 0]);
        for run in all.chunk_by(|a, b| a.target == b.target) {
            self.definitions.get_mut(run[0].target).decorated = starts.len() as u32 - 1;
            starts.push(starts[starts.len() - 1] + run.len() as u32);
        }
    }

    #[inline]
    fn find_decoration(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<&Decorated> {
        let run = self.uses_decoration(decoration).then(|| self.decorations(id))?;
        if run.len() <= 8 {
            return run.iter().find(|it| it.decoration == decoration && it.member == member);
        }
        let index = run.partition_point(|it| (it.member, it.decoration) < (member, decoration));
        run.get(index).filter(|it| (it.member, it.decoration) == (member, decoration))
    }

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
    #[inline]
    pub(crate) fn decorations(&self, id: u32) -> &[Decorated] {
        let (Table { all, starts, .. }, index) = (&self.decorations, self.definition(id).decorated as usize);
        &all[starts[index] as usize..starts[index + 1] as usize]
    }

    /// The first such decoration of the id itself.
    #[inline]
    pub(crate) fn decoration(&self, id: u32, decoration: Decoration) -> Option<&Decorated> {
        self.find_decoration(id, None, decoration)
    }

    #[inline]
    pub(crate) fn is_decorated(&self, id: u32, decoration: Decoration) -> bool {
        self.decoration(id, decoration).is_some()
    }

    #[inline]
    pub(crate) fn member_decoration(&self, id: u32, member: u32, decoration: Decoration) -> Option<&Decorated> {
        self.find_decoration(id, Some(member), decoration)
    }
}
