//! Hands what is done with parameters, phis and local variables on to the globals that they stand for.

use rustc_hash::FxHashSet;

use super::{ANY, Flow, Place, Root};
use crate::error::Result;

/// What it costs to remember one fact or pair.
const STEPS: usize = 4;

impl Flow<'_> {
    pub(super) fn solve(&mut self) -> Result<()> {
        let (mut seen, mut origins) = (FxHashSet::default(), Vec::new());
        while let Some((place, access)) = self.open_facts.pop() {
            if seen.insert((place, access)) {
                self.origins([place], &mut origins)?;
                origins.drain(..).for_each(|(function, [origin])| self.record(function, origin, access));
            }
        }
        self.solve_pairs()
    }

    fn solve_pairs(&mut self) -> Result<()> {
        let (mut seen, mut singles, mut doubles) = (FxHashSet::default(), Vec::new(), Vec::new());
        while let Some((function, pair)) = self.open_pairs.pop() {
            let Some(open) = pair.iter().position(|&place| !self.is_final(place)) else {
                self.pairs.push(&mut self.functions[function as usize].pairs, pair);
                continue;
            };
            if !seen.insert(pair) {
                continue;
            }
            match pair.map(|place| self.roots[place.root as usize]) {
                // Both must come from the same call, or every image would meet every sampler.
                [Root::Parameter { function: a, .. }, Root::Parameter { function: b, .. }] if a == b => {
                    self.origins(pair, &mut doubles)?;
                    self.open_pairs.append(&mut doubles);
                }
                _ => {
                    self.origins([pair[open]], &mut singles)?;
                    self.open_pairs.extend(singles.drain(..).map(|(function, [origin])| {
                        (function, if open == 0 { [origin, pair[1]] } else { [pair[0], origin] })
                    }));
                }
            }
        }
        Ok(())
    }

    /// Appends what `places` may stand for, one step further out, each with the function in which it does.
    ///
    /// Several places must be parameters of one function.
    fn origins<const N: usize>(&self, places: [Place; N], origins: &mut Vec<(u32, [Place; N])>) -> Result<()> {
        let root = self.roots[places[0].root as usize];
        match root {
            Root::Parameter { function, .. } => {
                for (caller, arguments) in self.calls.iter(self.functions[function as usize].calls_to_it) {
                    self.index.spend(STEPS)?;
                    let passed = places.map(|place| {
                        let Root::Parameter { position, .. } = self.roots[place.root as usize] else { return None };
                        Some(self.place(*arguments.get(position as usize)?)?.along(place.path))
                    });
                    if passed.iter().all(Option::is_some) {
                        origins.push((caller, passed.map(|place| place.unwrap_or(places[0]))));
                    }
                }
            }
            Root::Choice(sources) | Root::Memory(sources) => {
                // Indices into a variable say nothing about what was stored in it.
                let path = if matches!(root, Root::Memory(_)) { [ANY; 2] } else { places[0].path };
                for source in self.sources.iter(sources) {
                    self.index.spend(STEPS)?;
                    origins.extend(self.place(source.value).map(|place| (source.function, [place.along(path); N])));
                }
            }
            Root::Global | Root::Heap(_) => {}
        }
        Ok(())
    }
}
