//! Sums up the facts of the functions that an entry point reaches.

use std::collections::BTreeMap;

use spirula_grammar::StorageClass;

use super::{Access, Flow, HeapItem, HeapUse, MOVED, Place, ResourceUse, Root, SamplerPair};
use crate::error::Result;
use crate::resources::Found;
use crate::type_table::TypeTable;
use crate::{DescriptorKind, Heap};

/// What an entry point does with a global.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub(crate) access: Access,
    any_element: Access,
    /// Out of order, and with repeats.
    elements: Vec<(u32, Access)>,
    /// What was done at a constant index, at each of the two depths.
    depths: [Indices; 2],
}

/// A set of indices, in which the common small ones cost no allocation.
#[derive(Clone, Default)]
struct Indices {
    all: bool,
    low: u64,
    /// Sorted once gathering is over.
    high: Vec<u32>,
}

impl Indices {
    #[inline]
    fn insert(&mut self, index: u32) {
        match index {
            ..64 => self.low |= 1 << index,
            MOVED.. => self.all = true,
            _ => self.high.push(index),
        }
    }
}

impl Usage {
    /// Whether it accesses this member of a block that lies below `depth` arrays.
    pub(crate) fn has_member(&self, depth: usize, member: u32) -> bool {
        let Some(indices) = self.depths.get(depth) else { return self.access.is_used() };
        indices.all
            || if member < 64 { indices.low >> member & 1 != 0 } else { indices.high.binary_search(&member).is_ok() }
    }

    pub(crate) fn members(&self, depth: usize, count: usize) -> Vec<u32> {
        (0..count as u32).filter(|&member| self.has_member(depth, member)).collect()
    }
}

/// What a global is among the resources.
#[derive(Clone, Copy)]
struct Bound {
    resource: usize,
    dimensions: usize,
    kind: DescriptorKind,
}

impl Bound {
    /// In an array of arrays the first index alone selects no descriptor.
    fn element(self, place: Place) -> Option<u32> {
        Some(place.path[0]).filter(|&index| self.dimensions == 1 && index < MOVED)
    }
}

pub(crate) struct Gatherer<'a> {
    pub(crate) flow: Flow<'a>,
    bound: Vec<Option<Bound>>,
    resources: usize,
    /// For each function, the last round that reached it.
    reached: Vec<u32>,
    round: u32,
}

pub(crate) struct Gathered {
    /// For each global.
    pub(crate) usages: Vec<Usage>,
    pub(crate) pairs: Vec<SamplerPair>,
    heap_items: Vec<(u32, Access)>,
}

impl<'a> Gatherer<'a> {
    pub(crate) fn new(flow: Flow<'a>, found: &[Found<'_>]) -> Self {
        let mut bound = vec![None; flow.index.globals.len()];
        for (resource, found) in found.iter().enumerate() {
            bound[found.global] = Some(Bound { resource, dimensions: found.dimensions, kind: found.declaration.kind });
        }
        Self { reached: vec![0; flow.functions.len()], flow, bound, resources: found.len(), round: 0 }
    }

    pub(crate) fn is_bound(&self, global: usize) -> bool {
        self.bound[global].is_some()
    }

    /// The uses of the function `id` and of all that it calls.
    pub(crate) fn gather(&mut self, id: u32) -> Result<Gathered> {
        let (flow, index) = (&self.flow, self.flow.index);
        let start = flow.function(id).filter(|&function| flow.functions[function as usize].is_defined);
        let start = start.ok_or_else(|| index.fault(id, "is an entry point, but no function"))?;
        index.spend(4 * index.globals.len())?;
        let usages = vec![Usage::default(); index.globals.len()];
        let mut gathered = Gathered { usages, pairs: Vec::new(), heap_items: Vec::new() };
        self.round += 1;
        let (mut next, mut pending) = (Some(start), Vec::new());
        while let Some(function) = next {
            let mut steps = 1;
            if std::mem::replace(&mut self.reached[function as usize], self.round) != self.round {
                let function = flow.functions[function as usize];
                for (place, access) in flow.facts.iter(function.facts) {
                    self.add_fact(&mut gathered, place, access);
                    steps += 1;
                }
                for pair in flow.pairs.iter(function.pairs) {
                    gathered.pairs.extend(self.pair(pair));
                    steps += 8;
                }
                pending.extend(flow.callees.iter(function.callees));
            }
            index.spend(steps)?;
            next = pending.pop();
        }
        gathered.usages.iter_mut().flat_map(|usage| &mut usage.depths).for_each(|it| it.high.sort_unstable());
        gathered.pairs.sort_unstable();
        gathered.pairs.dedup();
        Ok(gathered)
    }

    #[inline]
    fn add_fact(&self, gathered: &mut Gathered, place: Place, access: Access) {
        let root = place.root as usize;
        let Some(usage) = gathered.usages.get_mut(root) else {
            if let Root::Heap(item) = self.flow.roots[root] {
                gathered.heap_items.push((item, access | Access::USE));
            }
            return;
        };
        usage.access |= access | Access::USE;
        if access.is_empty() {
            return;
        }
        usage.depths.iter_mut().zip(place.path).for_each(|(indices, index)| indices.insert(index));
        if let Some(bound) = self.bound[root].filter(|bound| bound.dimensions > 0) {
            match bound.element(place) {
                Some(element) => usage.elements.push((element, access | Access::USE)),
                None => usage.any_element |= access | Access::USE,
            }
        }
    }

    fn pair(&self, places: [Place; 2]) -> Option<SamplerPair> {
        let [image, sampler] = places.map(|place| {
            let bound = (*self.bound.get(place.root as usize)?)?;
            Some((bound.resource, bound.element(place)))
        });
        let ((image, image_element), (sampler, sampler_element)) = image.zip(sampler)?;
        Some(SamplerPair { image, image_element, sampler, sampler_element })
    }

    /// The use of each resource. `member_count` tells how many members a resource's block has.
    pub(crate) fn uses(
        &self,
        gathered: &mut Gathered,
        member_count: impl Fn(usize) -> usize,
    ) -> Result<Vec<ResourceUse>> {
        let mut uses = vec![ResourceUse::default(); self.resources];
        for (usage, bound) in gathered.usages.iter_mut().zip(&self.bound) {
            let Some(Bound { resource, dimensions, kind }) = bound.filter(|_| usage.access.is_used()) else { continue };
            self.flow.index.spend(member_count(resource))?;
            let mut elements = std::mem::take(&mut usage.elements);
            elements.sort_unstable_by_key(|element| element.0);
            elements.dedup_by(|later, kept| {
                kept.1 |= if later.0 == kept.0 { later.1 } else { Access::empty() };
                later.0 == kept.0
            });
            elements.iter_mut().for_each(|element| element.1 = possible(Some(kind), element.1));
            uses[resource] = ResourceUse {
                access: possible(Some(kind), usage.access),
                elements,
                any_element: possible(Some(kind), usage.any_element),
                members: usage.members(dimensions, member_count(resource)),
            };
        }
        Ok(uses)
    }

    pub(crate) fn heap_uses(&self, gathered: &Gathered, table: &mut TypeTable<'_>) -> Result<Vec<HeapUse>> {
        let index = self.flow.index;
        let mut uses = BTreeMap::<(Heap, _, _, _), Access>::new();
        for &(item, access) in &gathered.heap_items {
            let HeapItem { heap, descriptor, block, element } = self.flow.heap_items[item as usize];
            index.spend(8)?;
            let kind = index.descriptor_kind(StorageClass::UniformConstant, descriptor)?;
            let ty = table.add(block.unwrap_or(descriptor))?;
            *uses.entry((heap, kind, Some(ty), element)).or_default() |= possible(kind, access);
        }
        for (place, (global, usage)) in index.globals.iter().zip(&gathered.usages).enumerate() {
            if global.class == StorageClass::UniformConstant
                && usage.access.is_used()
                && !self.is_bound(place)
                && let Some(heap) = index.heap(global.id)?
            {
                *uses.entry((heap, None, None, None)).or_default() |= usage.access;
            }
        }
        Ok(uses
            .into_iter()
            .map(|((heap, kind, ty, element), access)| HeapUse { heap, kind, ty, element, access })
            .collect())
    }
}

/// Drops what cannot be done with this kind of descriptor. An instruction's effect is noted for all its operands.
fn possible(kind: Option<DescriptorKind>, access: Access) -> Access {
    use DescriptorKind as Kind;
    match kind {
        Some(Kind::Sampler) => access & (Access::USE | Access::SAMPLE | Access::COMPARE),
        Some(Kind::StorageBuffer | Kind::StorageImage | Kind::StorageTexelBuffer | Kind::Tensor) | None => access,
        Some(_) => access - Access::WRITE,
    }
}
