//! Flattens sets and bindings into OpenGL's slots, and fills the binding map.
//!
//! A slot follows from the set and binding alone where it can, so that stages agree although each is translated alone.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirula_grammar::ExecutionModel;
use spirula_ir::Global;

use super::Printer;
use super::features as f;
use super::symbols::Usage;
use crate::bindings::{self, Descriptor, Resource, ResourceKind, Sampler, Slot};
use crate::names::Name;
use crate::print::prelude::*;

/// How far apart the sets start.
const SLOTS_PER_SET: u64 = 8;

/// How many slots of a kind a driver can be expected to have.
fn usual_limit(kind: ResourceKind) -> u64 {
    match kind {
        ResourceKind::CombinedTexture => 32,
        ResourceKind::UniformBuffer => 24,
        _ => 8,
    }
}

/// One declaration: a global, and for a texture whether it compares.
pub(super) type Declaration = (Global, bool);

/// The declarations that go into the same slots.
struct Request {
    kind: ResourceKind,
    descriptor: Option<Descriptor>,
    count: u64,
    declarations: Vec<Declaration>,
}

/// The slots of one kind that are taken.
#[derive(Default)]
struct Taken {
    /// The end of each range, by its start.
    ranges: BTreeMap<u64, u64>,
    /// Where the search for free slots goes on.
    next: u64,
}

impl Taken {
    /// Takes the slots from `start`, or else gives the end of a range that is in the way.
    fn take(&mut self, start: u64, count: u64) -> Result<u64, u64> {
        match self.ranges.range(..start + count).next_back() {
            Some((_, &end)) if end > start => Err(end),
            _ => {
                self.ranges.insert(start, start + count);
                Ok(start)
            }
        }
    }

    fn take_free(&mut self, count: u64) -> u64 {
        while let Err(end) = self.take(self.next, count) {
            self.next = end;
        }
        self.next
    }
}

fn doubt(kind: ResourceKind, Descriptor { set, binding }: Descriptor, slot: u64, count: u64) -> String {
    let kind = kind.name().replace('_', " ");
    let slots = if count > 1 { format!("slots {slot} to {}", slot + count - 1) } else { format!("slot {slot}") };
    format!("a {kind} of set {set}, binding {binding} has {slots}, which another stage may use for something else")
}

impl Printer<'_> {
    /// Gives slots to what the functions have mentioned: first those that the caller chose, then those that follow
    /// from set and binding, and then what is left.
    pub(super) fn assign_slots(&mut self) {
        let mut requests = self.requests();
        let chosen: FxHashMap<_, _> = self.state.options.slots.iter().copied().collect();
        let mut taken = FxHashMap::<ResourceKind, Taken>::default();
        for round in 0..3 {
            requests.retain(|&Request { kind, descriptor, count, ref declarations }| {
                let taken = taken.entry(kind).or_default();
                let own = descriptor.and_then(|it| chosen.get(&it)).map(|&slot| u64::from(slot));
                let usual = descriptor.map(|it| u64::from(it.set) * SLOTS_PER_SET + u64::from(it.binding));
                let wanted = match round {
                    0 => own,
                    1 => usual.filter(|&slot| own.is_none() && (slot == 0 || slot + count <= usual_limit(kind))),
                    _ => None,
                };
                let slot = if round == 2 {
                    Some(taken.take_free(count))
                } else {
                    wanted.and_then(|slot| taken.take(slot, count).ok())
                };
                let Some(slot) = slot else { return true };
                if slot + count > i32::MAX as u64 {
                    self.refuse("this many descriptors");
                }
                let is_doubtful = round == 2 || round == 1 && !self.owns_slot(descriptor, count, declarations);
                if let Some(descriptor) = descriptor
                    && is_doubtful
                    && (own.is_some() || !self.has_workgroup())
                {
                    self.warn(doubt(kind, descriptor, slot, count));
                }
                self.state.symbols.slots.extend(declarations.iter().map(|&declaration| (declaration, slot as u32)));
                false
            });
        }
    }

    /// Whether no other stage can want the usual slot for something else. Of two stages that give an image different
    /// samplers, one is not the fragment stage.
    fn owns_slot(&self, descriptor: Option<Descriptor>, count: u64, declarations: &[Declaration]) -> bool {
        let has_own_sampler = || declarations.iter().any(|it| self.state.samplers.contains_key(&it.0));
        count == 1
            && descriptor.is_some_and(|it| u64::from(it.binding) < SLOTS_PER_SET)
            && (self.entry.stage == ExecutionModel::Fragment || !has_own_sampler())
    }

    /// Buffers and images that alias share their slots. Textures cannot, since a unit has one type and one sampler.
    fn requests(&mut self) -> Vec<Request> {
        let (module, mut requests) = (self.module, Vec::new());
        for global in module.globals.keys() {
            let usage = self.state.symbols.globals[global.index()].usage;
            let Some(kind) = ResourceKind::of(module, global).filter(|_| !usage.is_empty() && !self.is_loose(global))
            else {
                continue;
            };
            let (descriptor, count) = (Descriptor::of(module, global), bindings::count(module, global));
            if count.is_none() && !module.is_runtime_sized(module.contents(global)) {
                self.state.out.offset = module.globals[global].offset;
                self.refuse("an array of descriptors whose length is computed");
            }
            let count = count.unwrap_or(1).max(1).into();
            requests.extend(usage.variants().map(|compared| Request {
                kind,
                descriptor,
                count,
                declarations: vec![(global, compared)],
            }));
        }
        requests.sort_by_key(|it| (it.kind, it.descriptor));
        requests.dedup_by(|later, first| {
            let is_alias = (later.kind, later.descriptor) == (first.kind, first.descriptor)
                && first.descriptor.is_some()
                && first.kind != ResourceKind::CombinedTexture;
            if is_alias {
                first.count = first.count.max(later.count);
                first.declarations.append(&mut later.declarations);
            }
            is_alias
        });
        requests
    }

    /// Enters a declaration in the binding map.
    pub(super) fn map_resource(&mut self, (global, compared): Declaration, name: Name) {
        let Some(kind) = ResourceKind::of(self.module, global) else { return };
        let mut resource = Resource::of(self.module, global, kind, self.spelled(|this| this.name(name)));
        if self.profile.is_open_gl() {
            let (slot, declared) = (self.state.symbols.slots.get(&(global, compared)), self.profile.has(f::BINDINGS));
            resource.slot = slot.map(|&index| Slot::new(None, index));
            resource.slot.iter_mut().for_each(|slot| slot.declared = declared);
            resource.sampler = self.state.samplers.get(&global).and_then(|&(sampler, element)| {
                let count = if element.is_some() { 1 } else { bindings::count(self.module, sampler)? };
                Some(Sampler::new(Descriptor::of(self.module, sampler)?, element.unwrap_or(0), count))
            });
        }
        self.state.bindings.resources.push(resource);
    }
}

impl Usage {
    /// For each declaration that a global takes, whether it compares.
    pub(super) fn variants(self) -> impl Iterator<Item = bool> {
        let compares = self.contains(Self::COMPARED);
        [(!compares || self.contains(Self::NOT_COMPARED)).then_some(false), compares.then_some(true)]
            .into_iter()
            .flatten()
    }
}
