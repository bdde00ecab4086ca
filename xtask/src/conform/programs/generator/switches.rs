//! Switches.

use super::selections::{Construct, selection_merge};
use super::types::{I32, Id, U32, Value, spaced};
use super::{Feature, Generator};

impl Generator {
    pub(super) fn switch(&mut self) {
        let arms: Vec<Id> = (0..self.random.between(2, 4)).map(|_| self.module.id()).collect();
        let merge = self.module.id();
        let default = if self.random.chance(25) { merge } else { self.random.one_of(&arms) };
        let (selector, mut patterns) = self.selector(if arms.len() > 2 { 3 } else { 2 });

        // Cases are listed in the order in which they fall through.
        let mut cases = Vec::new();
        for (index, &arm) in arms.iter().enumerate() {
            let wanted = self.random.one_of(if arm == default { &[0, 0, 0, 1] } else { &[1, 1, 2, 2] });
            let spare = patterns.len() - (arms.len() - index);
            cases.extend(patterns.drain(..wanted.min(spare + 1)).map(|pattern| (pattern, arm)));
        }
        if self.random.chance(20) {
            cases.extend(patterns.pop().map(|pattern| (pattern, merge)));
        }
        let listed = spaced(cases.iter().map(|&(pattern, arm)| format!("{} {arm}", selector.ty.literal(pattern))));
        let successors: Vec<Id> = cases.iter().map(|case| case.1).chain([default]).collect();
        let outer = self.body.scope.clone();
        self.terminate(format!("{}OpSwitch {selector} {default}{listed}", selection_merge(merge)), &successors);

        self.body.constructs.push(Construct::Switch { merge });
        for (index, &arm) in arms.iter().enumerate() {
            self.join(arm, &outer, Feature::EscapingValues);
            self.statements(0, 1);
            if !self.body.open {
                continue;
            }
            match arms.get(index + 1) {
                Some(&next) if self.uses(Feature::Fallthrough, 50) => self.fall_through(next, merge),
                _ if self.is_reached(merge) && self.random.chance(35) => self.leave(&outer),
                _ => {}
            }
            self.branch(merge);
        }
        self.body.constructs.pop();
        self.merge(merge, &outer);
    }

    fn fall_through(&mut self, next: Id, merge: Id) {
        if self.uses(Feature::BareExits, 25) {
            let condition = self.condition();
            let targets = self.random.one_of(&[[next, merge], [merge, next]]);
            self.fork("", condition, targets);
        } else {
            self.branch(next);
        }
    }

    /// A selector in which only `bits` bits vary, and every pattern that it can have.
    fn selector(&mut self, bits: usize) -> (Value, Vec<u64>) {
        let sized = self.palette.iter().filter(|ty| ty.is_int() && ty.bits() != 32);
        let ty = match self.random.recent(sized.copied()) {
            Some(ty) if self.uses(Feature::SizedSelectors, 70) => ty.with_lanes(1),
            _ => self.random.one_of(&[U32, I32]),
        };
        let mut positions: Vec<usize> = (0..bits).collect();
        if ty.bits() == 64 || self.random.chance(40) {
            positions[bits - 1] = ty.bits() - self.random.between(1, 2);
        }
        let mut patterns = vec![0];
        for position in positions {
            patterns = patterns.iter().flat_map(|&pattern| [pattern, pattern | 1 << position]).collect();
        }
        let selector = self.masked(ty, patterns[patterns.len() - 1]);
        self.random.shuffle(&mut patterns);
        (selector, patterns)
    }

    /// The construct that optimizers wrap around an inlined function, so that its returns become breaks.
    pub(super) fn one_armed_switch(&mut self) {
        let selector = if self.random.chance(70) { self.module.index(0) } else { self.leaf(U32) };
        let [arm, merge] = self.labels();
        let outer = self.body.scope.clone();
        self.terminate(format!("{}OpSwitch {selector} {arm}", selection_merge(merge)), &[arm]);
        self.body.constructs.push(Construct::Switch { merge });
        self.enter(arm);
        self.straight_statements(2);
        self.conditional_exit();
        self.statements(1, 2);
        self.branch(merge);
        self.body.constructs.pop();
        self.merge(merge, &outer);
    }
}
