//! Marks what the entry points and the exports reach.

use spirula_grammar::{Code, Decoration, StorageClass};

use crate::debug::is_debug_info;
use crate::error::Result;
use crate::program::{Id, Item, Part, Program};

/// What the result holds.
pub(crate) struct Kept<'p> {
    pub program: &'p Program<'p>,
    leaders: &'p [Id],
    /// For each id, whether something that is kept names it, or it leads one that is named.
    reached: Vec<bool>,
    /// For each input, whether a function or variable of its is kept. Otherwise its capabilities and sources go too.
    contributes: Vec<bool>,
    pending: Vec<Id>,
}

pub(crate) fn prune<'p>(
    program: &'p Program<'p>,
    leaders: &'p [Id],
    roots: impl Iterator<Item = Id>,
) -> Result<Kept<'p>> {
    let (reached, contributes) = (vec![false; leaders.len()], vec![false; program.units.len()]);
    let mut kept = Kept { program, leaders, reached, contributes, pending: Vec::new() };
    let graphs = program.part(Part::Graphs).filter(|item| program.body(item).code() == Code::GraphEntryPointARM);
    let entry_points = program.part(Part::EntryPoints).chain(program.part(Part::Modes)).chain(graphs);
    entry_points.map(|item| item.id).chain(roots).try_for_each(|id| kept.keep(id))?;

    // A library without exports still needs its capabilities.
    let is_empty = !kept.contributes.contains(&true);
    for item in &program.items[1..] {
        if (is_empty || kept.contributes[item.unit as usize]) && kept.comes_along(item) {
            kept.keep(item.id)?;
        }
    }
    Ok(kept)
}

impl Kept<'_> {
    pub(crate) fn leader(&self, id: Id) -> Id {
        self.leaders[id as usize]
    }

    pub(crate) fn is_reached(&self, id: Id) -> bool {
        self.reached[id as usize]
    }

    /// Whether the definition of `id` is written.
    pub(crate) fn has(&self, id: Id) -> bool {
        self.is_reached(id) && self.leader(id) == id
    }

    pub(crate) fn part(&self, part: Part) -> impl Iterator<Item = &Item> {
        self.program.part(part).filter(|item| self.has(item.id))
    }

    /// Whether an item of an input that contributes is kept although nothing names it.
    fn comes_along(&self, item: &Item) -> bool {
        let body = self.program.body(item);
        match item.part {
            Part::Capabilities | Part::Extensions | Part::Sources | Part::Processes => true,
            Part::MemoryModel => body.code() != Code::MemoryModel,
            _ if body.is_extended() => self.wants(item),
            // NVIDIA's ray tracing instructions name these by their location.
            _ if body.is_variable() => {
                matches!(StorageClass(body.word(3)), StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR)
                    && self.program.decoration(item.id, Decoration::Location).is_some()
            }
            _ => !body.code().has_result(),
        }
    }

    /// Marks `root` and all that it reaches.
    fn keep(&mut self, root: Id) -> Result {
        let program = self.program;
        self.reach(root, root)?;
        while let Some(id) = self.pending.pop() {
            for note in program.notes(id) {
                note.from(2).ids().try_for_each(|named| self.reach(named, id))?;
            }
            let item = program.owner(id);
            if item.id != id {
                self.reach(item.id, id)?;
                continue;
            }
            let body = program.body(item);
            self.contributes[item.unit as usize] |= program.is_object(id) || body.code() == Code::GraphARM;
            program.instruction(item.line).ids().try_for_each(|named| self.reach(named, id))?;
            if is_debug_info(item.set) {
                [body.id(1), body.id(3)]
                    .into_iter()
                    .chain(body.ids().filter(|&named| !program.is_object(named)))
                    .try_for_each(|named| self.reach(named, id))?;
            } else {
                body.ids().try_for_each(|named| self.reach(named, id))?;
            }
        }
        Ok(())
    }

    /// Marks an id that `user` names, and leaves its leader pending.
    #[inline]
    fn reach(&mut self, id: Id, user: Id) -> Result {
        if std::mem::replace(&mut self.reached[id as usize], true) {
            return Ok(());
        }
        if self.program.position(id) == 0 {
            return Err(self.program.invalid(self.program.owner(user).id, "an id is used here but never defined"));
        }
        let leader = self.leader(id);
        if leader == id || !std::mem::replace(&mut self.reached[leader as usize], true) {
            self.pending.push(leader);
        }
        Ok(())
    }
}
