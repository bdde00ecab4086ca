//! Gives each resource that the shader uses its index: in order of set and binding, around those that were chosen.

use std::ops::Range;

use spirula_ir::Error;

use super::needs::Need;
use super::{MetalSlot, MetalTable, refusal};
use crate::bindings::Descriptor;

/// How many entries each table has.
const LIMITS: [u64; 3] = [31, 128, 16];

/// Something that the application binds.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub(super) need: Need,
    pub(super) descriptor: Option<Descriptor>,
    pub(super) kind: MetalTable,
    /// `None` for an array of no fixed length, which is a buffer of its own.
    pub(super) count: Option<u32>,
    pub(super) is_array: bool,
    /// Buffers that agree in this and in all else are views of one. Metal does not let two of its arguments overlap.
    pub(super) view_of: Option<bool>,
    /// The argument buffer that it is in.
    pub(super) group: Option<u32>,
    pub(super) index: u32,
}

impl Bound {
    pub(super) fn table(&self) -> MetalTable {
        if self.count.is_some() { self.kind } else { MetalTable::Buffer }
    }

    /// The ids of an argument buffer are all of one kind.
    fn space(&self) -> Space {
        self.group.map_or(Space::Table(self.table()), Space::Group)
    }

    fn identity(&self) -> impl Ord + use<> {
        (self.descriptor.is_none(), self.descriptor, self.kind, self.view_of, self.count, self.is_array)
    }

    pub(super) fn is_same_buffer(&self, other: &Self) -> bool {
        self.view_of.is_some() && self.identity() == other.identity()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Table(MetalTable),
    Group(u32),
}

/// Sorts them, and sets their indices. With `grouped`, set `n` is the argument buffer at index `n`.
pub(super) fn assign(all: &mut [Bound], chosen: &[MetalSlot], grouped: bool) -> Result<(), Error> {
    all.sort_by_key(Bound::identity);
    let mut taken = Vec::<(Space, Range<u64>)>::new();
    let choice = |it: &Bound| {
        let fits = |table| table == it.kind || table == it.table() && !matches!(it.need, Need::Sampler(_));
        let is_meant = |slot: &&MetalSlot| slot.descriptor == it.descriptor && fits(slot.table);
        chosen.iter().rfind(is_meant).filter(|_| !matches!(it.need, Need::Extra(_))).map(|slot| u64::from(slot.index))
    };
    let overlap = |taken: &[(Space, Range<u64>)], space, range: &Range<u64>| {
        taken.iter().find(|it| it.0 == space && it.1.start < range.end && range.start < it.1.end).map(|it| it.1.end)
    };
    let mut latest_group = None;
    for views in all.chunk_by_mut(Bound::is_same_buffer) {
        let group = views[0].descriptor.filter(|_| grouped && views[0].count.is_some()).map(|it| it.set);
        views.iter_mut().for_each(|it| it.group = group);
        let own = group.filter(|_| group != latest_group).map(|set| (Space::Table(MetalTable::Buffer), set.into(), 1));
        latest_group = group.or(latest_group);
        let fixed = choice(&views[0]).map(|index| (views[0].space(), index, views[0].count.unwrap_or(1)));
        for (space, start, count) in own.into_iter().chain(fixed) {
            let range = start..start + u64::from(count);
            check(space, range.end)?;
            if overlap(&taken, space, &range).is_some() {
                return Err(Error::usage(format!(
                    "two resources, or one and an argument buffer, would have index {start}"
                )));
            }
            taken.push((space, range));
        }
    }
    // The next index of each table, and of the latest argument buffer, whose members all come before the next one's.
    let (mut tables, mut group) = ([0; LIMITS.len()], (0, 0));
    for views in all.chunk_by_mut(Bound::is_same_buffer) {
        let (space, count) = (views[0].space(), u64::from(views[0].count.unwrap_or(1)));
        let index = choice(&views[0]).unwrap_or_else(|| {
            let next = match space {
                Space::Table(table) => &mut tables[table as usize],
                Space::Group(set) => {
                    group = if group.0 == set { group } else { (set, 0) };
                    &mut group.1
                }
            };
            while let Some(end) = overlap(&taken, space, &(*next..*next + count)) {
                *next = end;
            }
            std::mem::replace(next, *next + count)
        });
        check(space, index + count)?;
        views.iter_mut().for_each(|it| it.index = index as u32);
    }
    Ok(())
}

fn check(space: Space, end: u64) -> Result<(), Error> {
    match space {
        Space::Table(table) if end > LIMITS[table as usize] => {
            Err(refusal(format_args!("a {} index past {}", table.name(), LIMITS[table as usize] - 1)))
        }
        Space::Group(_) if end > u32::MAX.into() => Err(refusal("an argument buffer of more than 2^32 resources")),
        _ => Ok(()),
    }
}
