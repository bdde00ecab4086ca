//! The choice of what comes next.

use super::{Feature, Generator};

/// A kind of statement: its weight, the feature that it needs, and what writes it.
type Kind = (usize, Option<Feature>, fn(&mut Generator));

/// Statements that stay within one block.
const STRAIGHT: &[Kind] = &[
    (14, None, Generator::compute),
    (2, None, Generator::observe_one),
    (6, Some(Feature::Locals), Generator::declare_local),
    (9, None, Generator::access_any),
    (6, None, Generator::update),
    (6, None, Generator::load_around_write),
    (3, Some(Feature::CopyMemory), Generator::copy_memory),
    (4, Some(Feature::Atomics), Generator::atomic_anywhere),
    (8, Some(Feature::Calls), Generator::call_any),
    (16, Some(Feature::Layouts), Generator::access_laid_out),
    (7, Some(Feature::Floats), Generator::float_statement),
];

const NESTING: &[Kind] = &[
    (8, None, Generator::selection),
    (3, Some(Feature::RejoiningArms), Generator::rejoining_selection),
    (14, Some(Feature::Loops), Generator::any_loop),
    (8, Some(Feature::Switches), Generator::switch),
    (3, Some(Feature::OneArmedSwitches), Generator::one_armed_switch),
    (2, Some(Feature::ShortCircuits), Generator::keep_short_circuit),
    (2, Some(Feature::Locals), Generator::local_set_in_both_arms),
];

const MAX_DEPTH: usize = 4;

impl Generator {
    pub(super) fn statement(&mut self) {
        let depth = self.body.constructs.len();
        if depth > 0 && self.random.chance(25) && self.conditional_exit() {
            return;
        }
        let nest = depth < MAX_DEPTH && self.random.chance(if depth == 0 { 45 } else { 35 });
        self.one_statement_of(if nest { NESTING } else { STRAIGHT });
    }

    /// From `least` to `most` statements, while there is room.
    pub(super) fn statements(&mut self, least: usize, most: usize) {
        for _ in 0..self.random.between(least, most) {
            if self.body.open && self.has_room() {
                self.statement();
            }
        }
    }

    /// Up to `most` statements that stay within the block.
    pub(super) fn straight_statements(&mut self, most: usize) {
        for _ in 0..self.random.between(0, most) {
            self.one_statement_of(STRAIGHT);
        }
    }

    /// A statement that finds nothing to work on writes nothing, and another is tried.
    fn one_statement_of(&mut self, kinds: &[Kind]) {
        let allowed = kinds.iter().filter(|(_, feature, _)| feature.is_none_or(|feature| self.allows(feature)));
        let weighted: Vec<Kind> = allowed.flat_map(|&kind| std::iter::repeat_n(kind, kind.0)).collect();
        let before = self.size;
        while self.size == before {
            let (_, feature, write) = self.random.one_of(&weighted);
            write(self);
            self.used.extend(feature.filter(|_| self.size > before));
        }
    }

    fn compute(&mut self) {
        let ty = self.any_type();
        let value = self.operation(ty, 1);
        self.maybe_name(value.id);
        self.keep(value);
    }

    fn keep_short_circuit(&mut self) {
        let value = self.short_circuit(None, 1);
        self.keep(value);
    }
}
