//! The group and binding of each resource.
//!
//! A resource keeps its set and binding. What shares those with another moves up by [`STEP`] until it finds room,
//! a sampler first. Each place follows from the module's own numbers, so stages that are translated apart agree.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula_grammar::StorageClass;
use spirula_ir::{Error, Global, TypeKind};

use super::{Placed, Printer};
use crate::bindings::Descriptor;
use crate::print::prelude::*;

const STEP: u32 = 100;

/// The longest array of resources. WebGPU's default limits give a stage no more textures than this.
pub(super) const MAX_ELEMENTS: u32 = 16;
/// Where arrays start. Each binding has room there for its textures and then their samplers.
const FIRST_ELEMENT: u32 = 500;

/// The last two bindings that WebGPU's default limits allow.
const PUSH_CONSTANTS: Descriptor = Descriptor { set: 0, binding: 999 };
const BUILT_INS: Descriptor = Descriptor { set: 0, binding: 998 };

/// Something that needs a group and a binding.
struct Claim {
    /// Where it goes if nothing else is there.
    wanted: Descriptor,
    what: Placed,
    element: u32,
    /// `None` for the buffer of built-ins.
    global: Option<Global>,
    given: Option<Descriptor>,
}

type Claims = SmallVec<[Claim; 8]>;

impl Printer<'_> {
    /// The resources that the text mentions, each with its place.
    pub(super) fn slots(&mut self) -> impl Iterator<Item = (Option<Global>, Descriptor)> + use<> {
        let mut claims = self.claims();
        let is_contested = claims.windows(2).any(|it| it[0].wanted == it[1].wanted);
        if (is_contested || !self.options.placements.is_empty())
            && let Err(error) = self.settle(&mut claims)
        {
            self.fail(error);
        }
        for Descriptor { set, binding } in claims.iter().map(|it| it.given.unwrap_or(it.wanted)) {
            if set.max(binding) > i32::MAX as u32 {
                self.refuse("a group or binding above 2,147,483,647");
            } else if set >= 4 || binding >= 1000 {
                self.warn(
                    "WebGPU's default limits end at group 3 and binding 999; move what lies past them with --place",
                );
            }
        }
        claims.into_iter().map(|it| (it.global, it.given.unwrap_or(it.wanted)))
    }

    fn claims(&mut self) -> Claims {
        let mut claims = Claims::new();
        for global in self.module.globals.keys() {
            let (mut wanted, what) = match self.module.global_class(global) {
                _ if !self.is_mentioned(global) => continue,
                StorageClass::PushConstant => (PUSH_CONSTANTS, Placed::PushConstants),
                StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant => {
                    let Some(descriptor) = Descriptor::of(self.module, global) else {
                        self.page().offset = self.module.globals[global].offset;
                        self.refuse("a resource that has no binding, such as a descriptor heap");
                        continue;
                    };
                    let is_sampler = self.module.kind(self.module.contents(global)) == TypeKind::Sampler;
                    (descriptor, if is_sampler { Placed::Sampler(descriptor) } else { Placed::Resource(descriptor) })
                }
                _ => continue,
            };
            let element = self.state.facts.element(global);
            if let Some(element) = element {
                let within = element + if matches!(what, Placed::Sampler(_)) { MAX_ELEMENTS } else { 0 };
                wanted.binding = wanted.binding.saturating_mul(2 * MAX_ELEMENTS).saturating_add(FIRST_ELEMENT + within);
            }
            claims.push(Claim { wanted, what, element: element.unwrap_or(0), global: Some(global), given: None });
        }
        if !self.state.bindings.built_ins.is_empty() {
            claims.push(Claim { wanted: BUILT_INS, what: Placed::BuiltIns, element: 0, global: None, given: None });
        }
        claims.sort_by_key(|it| (it.wanted, !matches!(it.what, Placed::Resource(_)), it.global));
        claims
    }

    /// Serves the caller's placements, then the first claim to each place, and then moves the others.
    fn settle(&self, claims: &mut [Claim]) -> Result<(), Error> {
        let placements: FxHashMap<_, _> = self.options.placements.iter().map(|it| (it.what, it)).collect();
        let room = claims.len() + self.module.globals.len();
        let (mut taken, mut served) = (FxHashSet::with_capacity_and_hasher(room, FxBuildHasher), FxHashSet::default());
        for claim in claims.iter_mut() {
            let placement = placements.get(&claim.what).filter(|_| served.insert((claim.what, claim.element)));
            claim.given =
                placement.map(|it| Descriptor { set: it.group, binding: it.binding.saturating_add(claim.element) });
            if let Some(Descriptor { set, binding }) = claim.given.filter(|&it| !taken.insert(it)) {
                return Err(Error::usage(format!("two resources are placed at group {set}, binding {binding}")));
            }
        }
        for claim in claims.iter_mut().filter(|it| it.given.is_none()) {
            claim.given = taken.insert(claim.wanted).then_some(claim.wanted);
        }
        // Another stage may use what this one does not.
        taken.extend(self.module.globals.keys().filter_map(|it| Descriptor::of(self.module, it)));
        for samplers in [true, false] {
            // For each group and remainder, where the latest search ended.
            let mut latest = FxHashMap::default();
            for claim in
                claims.iter_mut().filter(|it| it.given.is_none() && matches!(it.what, Placed::Sampler(_)) == samplers)
            {
                let Descriptor { set, binding: first } = claim.wanted;
                let binding = latest.entry((set, first % STEP)).or_insert(first);
                *binding = first.max(*binding);
                while !taken.insert(Descriptor { set, binding: *binding }) && *binding <= i32::MAX as u32 {
                    *binding += STEP;
                }
                claim.given = Some(Descriptor { set, binding: *binding });
            }
        }
        Ok(())
    }
}
