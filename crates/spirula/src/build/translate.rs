//! Brings the outputs of one shader up to date.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::Report;
use super::journal::{Hash, Outcome};
use super::plan::{Plan, Variant};
use super::settings::Refused;
use super::store::Store;
use crate::ErrorKind;
use crate::cli::failure::Failure;
use crate::cli::input::Input;
use crate::cli::progress::Progress;

/// What became of a variant.
pub(super) struct Built {
    pub(super) outcome: Result<Outcome, Failure>,
    is_reused: bool,
}

pub(super) struct Translator<'a> {
    store: &'a Store,
    progress: &'a (dyn Fn(Progress) + Sync),
    /// Tells this Spirula from others.
    identity: String,
}

impl<'a> Translator<'a> {
    pub(super) fn new(store: &'a Store, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        // Two builds from source can differ and have one version.
        let program = std::env::current_exe().and_then(fs::metadata).ok().map(|it| (it.len(), it.modified().ok()));
        Self { store, progress, identity: format!("{} {program:?}", env!("CARGO_PKG_VERSION")) }
    }

    pub(super) fn shader(&self, plan: &Plan<'_>) -> Vec<Built> {
        let validated: HashMap<_, _> = plan.variants.iter().map(|it| (it.recipe.name, OnceLock::new())).collect();
        let build = |variant: &Variant<'_>| {
            let key = self.key(plan, variant);
            let earlier = self.store.earlier_outcome(key).filter(|outcome| match outcome {
                Outcome::Made { contents, .. } => self.store.keep(&variant.path(*contents), *contents),
                // The journal has too little for an error's whole message.
                Outcome::Refused(_) => variant.recipe.refused != Refused::Fail,
            });
            let outcome =
                earlier.cloned().map_or_else(|| self.translate(plan, variant, &validated[variant.recipe.name]), Ok);
            let outcome = outcome.and_then(|outcome| {
                self.store.remember(key, &outcome);
                if let (Outcome::Made { map, .. }, true) = (&outcome, variant.recipe.map) {
                    self.store.put(&variant.map_path(map), map.as_bytes())?;
                }
                Ok(outcome)
            });
            (self.progress)(Progress::Finished);
            Built { outcome, is_reused: earlier.is_some() }
        };
        plan.variants.par_iter().with_max_len(1).map(build).collect()
    }

    fn key(&self, plan: &Plan<'_>, variant: &Variant<'_>) -> Hash {
        let (recipe, values) = (variant.recipe, &plan.interfaces[variant.interface].values);
        let parts =
            (&self.identity, plan.hash, recipe.options.target.name(), &recipe.arguments, &variant.entry, values);
        Hash::of(format!("{parts:?}").as_bytes())
    }

    /// `validated` is the module after validation, which the variants for one target share.
    fn translate<'p>(
        &self,
        plan: &'p Plan<'_>,
        variant: &Variant<'_>,
        validated: &OnceLock<Result<Cow<'p, Input>, Failure>>,
    ) -> Result<Outcome, Failure> {
        let recipe = variant.recipe;
        let validate = || match &recipe.rules {
            Some(rules) => {
                plan.input.assembled(rules.target_env).and_then(|input| input.validate(rules).map(|()| input))
            }
            None => Ok(Cow::Borrowed(&plan.input)),
        };
        let input = validated.get_or_init(validate).as_ref().map_err(Failure::clone)?;
        let options = variant.entry.iter().fold(recipe.options.clone(), crate::Options::entry_point);
        let values = plan.interfaces[variant.interface].values.iter();
        match crate::convert(
            &input.bytes,
            &values.fold(options, |options, (key, value)| options.specialize(key, value)),
        ) {
            Ok(output) => {
                let contents = Hash::of(output.bytes());
                self.store.put(&variant.path(contents), output.bytes())?;
                Ok(Outcome::Made {
                    contents,
                    is_text: output.text().is_some(),
                    map: output.bindings().to_json(),
                    warnings: output.warnings().to_vec(),
                })
            }
            Err(error) if error.kind() == ErrorKind::Unsupported && recipe.refused != Refused::Fail => {
                Ok(Outcome::Refused(error.message().to_owned()))
            }
            Err(error) => Err(input.blame(error)),
        }
    }
}

/// Counts the variants of a shader, and gives each of their messages once, with the targets that it is for.
pub(super) fn tally(plan: &Plan<'_>, built: &[Built], report: &mut Report, failures: &mut Vec<Failure>) {
    let (mut warnings, mut errors) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, (_, Vec<_>)>::new());
    for (variant, Built { outcome, is_reused }) in plan.variants.iter().zip(built) {
        match outcome {
            Ok(Outcome::Made { warnings: own, .. }) => {
                *(if *is_reused { &mut report.reused } else { &mut report.translated }) += 1;
                own.iter().for_each(|warning| warnings.entry(warning.clone()).or_default().push(variant));
            }
            Ok(Outcome::Refused(message)) => {
                report.refused += 1;
                if variant.recipe.refused == Refused::Warn {
                    warnings.entry(format!("left out: {message}")).or_default().push(variant);
                }
            }
            Err(failure) => {
                errors.entry((failure.file(), failure.message())).or_insert((failure, Vec::new())).1.push(variant)
            }
        }
    }
    let label = |file: &str, variants: &[&Variant<'_>]| {
        let mut targets: Vec<_> = variants.iter().map(|variant| variant.recipe.name).collect();
        targets.dedup();
        let more = if variants.iter().all(|variant| variant.name == variants[0].name) { "" } else { " and more" };
        match variants[0].name.as_str() {
            "" => format!("{file} ({})", targets.join(", ")),
            name => format!("{file} ({}; {name}{more})", targets.join(", ")),
        }
    };
    report
        .warnings
        .extend(warnings.iter().map(|(text, variants)| format!("{}: {text}", label(&plan.input.name, variants))));
    for ((file, _), (failure, variants)) in errors {
        failures.push(failure.clone().in_file(label(file.unwrap_or_default(), &variants)));
    }
}
