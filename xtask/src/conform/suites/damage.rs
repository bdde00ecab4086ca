//! No damaged module makes any part panic, crash, hang or run out of memory.

use fastrand::Rng;
use serde_bytes::Bytes;

use crate::conform::suite::{Group, Suite, miss};
use crate::conform::worker::{Pool, Service};

/// A larger module costs more time, and shows little that a small one does not.
const LARGEST: usize = 24 << 10;

pub(super) const SUITE: Suite = Suite {
    name: "damage",
    run: |context| {
        let mut modules = context.corpus.modules(context.checkers, |_| true)?;
        modules.retain(|module| module.bytes.len() <= LARGEST);
        let workers = Pool::new(Service::Spirula, &context.checkers.prefix, "");
        let name = |seed: &u64| format!("seed-{seed:07}");
        context.check(&context.changes.damage_seeds(), name, |seed| {
            let mut random = Rng::with_seed(*seed);
            let original = &modules[random.usize(..modules.len())];
            let damaged = spirula_stress::damage_anywhere(&original.bytes, &mut random);
            let Err(fault) = workers.ask_afresh::<()>(&(Bytes::new(&damaged), random.u64(..)))? else { return Ok(()) };
            context.keep(&name(seed), "spv", &damaged)?;
            Err(miss("breaks", fault))
        })
    },
    groups: &[Group::new("", 1)],
};
