//! Whether the differences of a translation are faults, or lie where the original has no one right result.

use std::collections::BTreeSet;

use spirula::binary::Binary;

use super::compare::{Place, Round};
use super::plan::Plan;
use super::twin::{self, Rule};
use super::{Data, Reference, writes};
use crate::conform::suite::{Verdict, miss};
use crate::conform::worker::job::{Changes, Results};

/// The places at which one round differs.
struct Differences<'a> {
    round: Round<'a>,
    actual: &'a Changes,
    places: Vec<Place>,
}

impl Differences<'_> {
    fn first(&self) -> Option<String> {
        Some(self.round.describe(*self.places.first()?, self.actual))
    }

    /// Takes out the places that a rule's twin accounts for, and says whether there were any.
    fn excuse(&mut self, rule: Rule, twin: &Results) -> bool {
        let (Some(twin), count) = (&twin[self.round.index], self.places.len()) else { return false };
        self.places.retain(|&place| match rule {
            Rule::Offset | Rule::Rounding => !self.round.reaches(place, twin, self.actual),
            _ => !self.round.moves(place, twin),
        });
        self.places.len() < count
    }
}

impl Reference<'_> {
    pub(super) fn compare_by(&self, execute: impl Fn(&Plan) -> Verdict<Results>) -> Verdict {
        let (mut any_telling, mut first_dropped, mut first_open, mut rules) = (false, None, None, BTreeSet::new());
        for (plan, expected) in &self.runs {
            let results = execute(plan)?;
            let rounds = expected
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some(Round { plan, index, expected: it.as_ref()? }));
            let (mut stable, mut unstable) = (Vec::new(), Vec::new());
            for round in rounds.clone() {
                match &results[round.index] {
                    Some(actual) => stable.push(Differences { round, actual, places: round.differences(actual) }),
                    None => unstable.push(round.index),
                }
            }
            let differs = !unstable.is_empty() || stable.iter().any(|it| !it.places.is_empty());
            let dropped = if differs { self.undefined_rounds(plan, rounds)? } else { BTreeSet::new() };
            for round in unstable {
                let difference = format!("only the translation is unstable ({})", plan.describe(round));
                if !dropped.contains(&round) {
                    return Err(miss("differs", difference));
                }
                first_dropped = first_dropped.or(Some(difference));
            }
            let (gone, mut kept): (Vec<_>, Vec<_>) =
                stable.into_iter().partition(|it| dropped.contains(&it.round.index));
            first_dropped = first_dropped.or_else(|| gone.iter().find_map(Differences::first));
            first_open = first_open.or_else(|| kept.iter().find_map(Differences::first));
            any_telling |= kept.iter().any(|it| writes(it.round.expected));
            rules.extend(self.excuse(plan, &mut kept)?);
            if let Some(difference) = kept.iter().find_map(Differences::first) {
                return Err(miss("differs", difference));
            }
        }
        let reasons: Vec<_> = rules.into_iter().map(Rule::name).collect();
        match (first_open, first_dropped) {
            (Some(first), _) => Err(miss("original open in part", format_args!("{}: {first}", reasons.join(", ")))),
            (_, Some(first)) if !any_telling => Err(miss("original undefined", first)),
            _ => Ok(()),
        }
    }

    /// The rounds in which a twin disagrees with the original.
    fn undefined_rounds<'a>(&self, plan: &Plan, rounds: impl Iterator<Item = Round<'a>>) -> Verdict<BTreeSet<usize>> {
        let twins = twin::twins(&self.binary()?)?;
        let results = twins.iter().map(|twin| self.run_twin(plan, twin)).collect::<Verdict<Vec<_>>>()?;
        let disagrees = |round: &Round<'_>| {
            results.iter().flatten().flat_map(|it| &it[round.index]).any(|it| !round.differences(it).is_empty())
        };
        Ok(rounds.filter(disagrees).map(|round| round.index).collect())
    }

    /// Takes out each difference that a rule accounts for, and gives those rules.
    fn excuse(&self, plan: &Plan, rounds: &mut [Differences<'_>]) -> Verdict<BTreeSet<Rule>> {
        let mut rules = BTreeSet::new();
        // The random programs are exact, and leave nothing open.
        if matches!(self.data, Data::AnyIntegers) {
            return Ok(rules);
        }
        let is_done = |rounds: &[Differences<'_>]| rounds.iter().all(|it| it.places.is_empty());
        for rule in Rule::ALL {
            let twins = if is_done(rounds) { break } else { rule.twins(&self.binary()?)? };
            for twin in twins {
                let Some(results) = (if is_done(rounds) { break } else { self.run_twin(plan, &twin)? }) else {
                    continue;
                };
                rules.extend(rounds.iter_mut().filter_map(|it| it.excuse(rule, &results).then_some(rule)));
            }
        }
        Ok(rules)
    }

    /// A twin that fails excuses nothing, and nor does one that is invalid, whatever lavapipe makes of it.
    fn run_twin(&self, plan: &Plan, twin: &[u32]) -> Verdict<Option<Results>> {
        let bytes: Vec<_> = twin.iter().flat_map(|word| word.to_le_bytes()).collect();
        if self.checkers.validate(&bytes)?.is_err() {
            return Ok(None);
        }
        let twin = Binary::from_words(twin).map_err(anyhow::Error::from)?;
        Ok(self.checkers.execute(&plan.job_for(&twin)?)?.ok())
    }

    fn binary(&self) -> anyhow::Result<Binary<'_>> {
        Ok(Binary::from_bytes(&self.original)?)
    }
}
