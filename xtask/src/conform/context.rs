//! What a suite works with.

use std::any::Any;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use rayon::prelude::*;

use super::changes::Changes;
use super::checkers::Checkers;
use super::corpus::{Corpus, Module};
use super::programs::Programs;
use super::suite::{Fault, Miss, Outcome, Suite, Verdict};

pub(crate) struct Context<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) checkers: &'a Checkers,
    pub(crate) programs: &'a Programs,
    pub(crate) changes: &'a Changes,
    filter: Option<&'a str>,
    kept: PathBuf,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        suite: &Suite,
        corpus: &'a Corpus,
        checkers: &'a Checkers,
        arguments: &'a super::Arguments,
    ) -> Result<Self> {
        let (programs, changes, filter) = (&arguments.programs, &arguments.changes, arguments.filter.as_deref());
        let kept = crate::workspace().join("target/conform").join(suite.name);
        if filter.is_none() && kept.exists() {
            fs::remove_dir_all(&kept).with_context(|| format!("cannot empty {}", kept.display()))?;
        }
        Ok(Self { corpus, checkers, programs, changes, filter, kept })
    }

    /// Whether `--filter` lets this item through.
    pub(crate) fn wants(&self, item: &str) -> bool {
        self.filter.is_none_or(|filter| item.contains(filter))
    }

    /// Checks the wanted items on all cores. A panic is a miss.
    pub(crate) fn check<T: Sync>(
        &self,
        items: &[T],
        name: impl Fn(&T) -> String + Sync,
        check: impl Fn(&T) -> Verdict + Sync,
    ) -> Result<Vec<Outcome>> {
        self.check_each(items, |item, checked| checked.check(name(item), || check(item)))
    }

    /// For subjects that make several items each, which share work. The subjects are spread over all cores.
    pub(crate) fn check_each<T: Sync>(
        &self,
        subjects: &[T],
        check: impl Fn(&T, &mut Items<'_>) -> Result<()> + Sync,
    ) -> Result<Vec<Outcome>> {
        let outcomes = subjects.par_iter().with_max_len(1).map(|subject| {
            let mut items = Items { context: self, outcomes: Vec::new() };
            check(subject, &mut items).map(|()| items.outcomes)
        });
        Ok(outcomes.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// [`check`](Self::check), for modules under their own names.
    pub(crate) fn check_modules(
        &self,
        modules: &[Module],
        check: impl Fn(&Module) -> Verdict + Sync,
    ) -> Result<Vec<Outcome>> {
        self.check(modules, |module| module.name.clone(), check)
    }

    /// Every module of the corpus, valid or not, that `--filter` lets through. Assembly comes assembled.
    pub(crate) fn modules(&self) -> Result<Vec<Module>> {
        self.corpus.modules(self.checkers, |name| self.wants(name))
    }

    /// Each valid module after `spirv-opt -O`, named `opt/...`, if `--filter` lets it through. The `corpus` suite
    /// lists the few that have no such form.
    pub(crate) fn optimized_modules(&self) -> Result<Vec<Module>> {
        self.corpus.optimized_modules(self.checkers, |name| self.wants(name))
    }

    /// Saves the output of an item that misses, as `target/conform/SUITE/ITEM.EXTENSION`.
    pub(crate) fn keep(&self, item: &str, extension: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.kept.join(format!("{item}.{extension}"));
        let write = || fs::create_dir_all(path.parent().unwrap_or(&self.kept)).and_then(|()| fs::write(&path, content));
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    pub(super) fn kept_folder(&self) -> &Path {
        &self.kept
    }
}

/// The items of one subject.
pub(crate) struct Items<'a> {
    context: &'a Context<'a>,
    outcomes: Vec<Outcome>,
}

impl Items<'_> {
    /// Checks one item, if it is wanted. A panic is a miss.
    pub(crate) fn check(&mut self, item: String, check: impl FnOnce() -> Verdict) -> Result<()> {
        if self.context.wants(&item) {
            let miss = match panic::catch_unwind(AssertUnwindSafe(check)) {
                Ok(Ok(())) => None,
                Ok(Err(Fault::Miss(miss))) => Some(miss),
                Ok(Err(Fault::Broken(error))) => return Err(error.context(item)),
                Err(payload) => Some(Miss::new("panics", panic_message(&*payload))),
            };
            self.outcomes.push(Outcome { item, miss });
        }
        Ok(())
    }
}

fn panic_message(payload: &(dyn Any + Send)) -> &str {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied()).unwrap_or_default()
}
