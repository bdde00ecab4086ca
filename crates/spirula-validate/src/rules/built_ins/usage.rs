//! Where a built-in is stored, and which execution models use it.
//!
//! Declarations hand a built-in on: from a struct to its arrays, their pointer types and their variables. An
//! instruction in a function that names any of those uses it. Standing in an entry point's interface is no use.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula_grammar::{Code, StorageClass};

use crate::fault::Check;
use crate::module::{Inst, Models};

/// An instruction that uses the built-in, from a model or by a storage class that no site before it has.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub user: Inst<'a>,
    pub models: Models,
    pub class: Option<StorageClass>,
}

#[derive(Default)]
pub(super) struct Usage<'a> {
    /// A variable or a pointer type for each storage class that holds it.
    pub holders: SmallVec<[(StorageClass, Inst<'a>); 2]>,
    pub sites: SmallVec<[Site<'a>; 2]>,
    /// An instruction that uses it, for each run of uses in one function.
    pub users: SmallVec<[Inst<'a>; 4]>,
}

impl<'a> Usage<'a> {
    pub(super) fn of(target: Inst<'a>) -> Check<Self> {
        let mut usage = Self::default();
        let mut pending = SmallVec::<[_; 4]>::from_elem((target, None), 1);
        let mut seen = FxHashSet::default();
        let mut last_function = None;
        while let Some((holder, inherited)) = pending.pop() {
            let class = usage.hold(holder).or(inherited);
            let mut steps = 0;
            for user in holder.uses().map(|it| it.user) {
                steps += 1;
                match user.function_index() {
                    Some(function) if last_function.replace((function, class)) != Some((function, class)) => {
                        usage.add(Site { user, models: target.module.functions[function].models, class });
                    }
                    None if hands_on(user) && seen.insert((user.id(), class)) => pending.push((user, class)),
                    _ => {}
                }
            }
            target.module.spend(steps)?;
        }
        Ok(usage)
    }

    /// Notes the storage class of a variable or a pointer type.
    fn hold(&mut self, holder: Inst<'a>) -> Option<StorageClass> {
        let class =
            (holder.is_variable() || holder.code() == Code::TypePointer).then(|| StorageClass(holder.arg(0)))?;
        if self.holders.iter().all(|&(known, _)| known != class) {
            self.holders.push((class, holder));
        }
        Some(class)
    }

    fn add(&mut self, site: Site<'a>) {
        self.users.push(site.user);
        let alike = self.sites.iter().filter(|known| known.class == site.class);
        if !alike.fold(site.models, |new, known| new.without(known.models)).is_empty() {
            self.sites.push(site);
        }
    }

    /// The first site that one of these models reaches.
    pub(super) fn site_in(&self, models: Models) -> Option<Site<'a>> {
        self.sites.iter().copied().find(|site| site.models.intersects(models))
    }
}

fn hands_on(user: Inst<'_>) -> bool {
    user.id() != 0 && user.import().is_none()
}
