//! Two-way selections, short circuits, and the ways out of a construct.

use super::blocks::Scope;
use super::types::{BOOL, Id, Value};
use super::{Feature, Generator};

#[derive(Clone, Copy)]
pub(super) enum Construct {
    Selection {
        merge: Id,
    },
    Switch {
        merge: Id,
    },
    Loop {
        merge: Id,
        continuing: Id,
    },
    /// The part of a selection after its arms have met. Nothing here branches early to the merge, for lavapipe then
    /// loses the code after the selection.
    Rejoined,
    /// A continue construct, which nothing may leave early.
    Continuing,
}

/// Where control goes, and the feature that this needs. Without a label it returns.
type Exit = (Option<Id>, Feature);

pub(super) fn selection_merge(merge: Id) -> String {
    format!("OpSelectionMerge {merge} None\n")
}

impl Generator {
    pub(super) fn selection(&mut self) {
        let condition = self.branch_condition();
        let arms = self.random.one_of(&[[true, true], [true, true], [true, false], [true, false], [false, true]]);
        let leaving = self.random.below(6);
        self.select(condition, arms, |this, arm, outer| {
            this.statements(usize::from(arms != [true, true]), 2);
            if arm == leaving {
                this.leave(outer);
            } else if this.random.chance(10) {
                this.diverge();
            }
        });
    }

    /// A selection with the `arms` that are true, each written by `write` given its number and the header's scope.
    pub(super) fn select(
        &mut self,
        condition: Value,
        arms: [bool; 2],
        mut write: impl FnMut(&mut Self, usize, &Scope),
    ) {
        let merge = self.module.id();
        let targets = arms.map(|present| if present { self.module.id() } else { merge });
        let outer = self.body.scope.clone();
        self.fork(&selection_merge(merge), condition, targets);
        self.body.constructs.push(Construct::Selection { merge });
        for (arm, target) in targets.into_iter().enumerate().filter(|&(_, target)| target != merge) {
            self.enter(target);
            write(self, arm, &outer);
            self.branch(merge);
        }
        self.body.constructs.pop();
        self.merge(merge, &outer);
    }

    /// A selection whose arms meet in a block before its merge.
    pub(super) fn rejoining_selection(&mut self) {
        let condition = self.condition();
        let [first, second, meeting, merge] = self.labels();
        let outer = self.body.scope.clone();
        self.fork(&selection_merge(merge), condition, [first, second]);
        for arm in [first, second] {
            self.enter(arm);
            self.straight_statements(1);
            self.branch(meeting);
        }
        self.join(meeting, &outer, Feature::EscapingValues);
        self.body.constructs.push(Construct::Rejoined);
        self.statements(1, 2);
        self.body.constructs.pop();
        self.branch(merge);
        self.merge(merge, &outer);
    }

    /// A condition that may take several blocks to work out.
    pub(super) fn branch_condition(&mut self) -> Value {
        if self.uses(Feature::ShortCircuits, 30) { self.short_circuit(None, 1) } else { self.condition() }
    }

    /// `a && b` or `a || b`. If `required` is given, it is `required && b`.
    pub(super) fn short_circuit(&mut self, required: Option<Value>, depth: usize) -> Value {
        let is_and = required.is_some() || self.random.chance(50);
        let left = required.unwrap_or_else(|| self.short_circuit_operand(depth));
        let [right_label, merge] = self.labels();
        // Compilers either negate the condition or swap the targets.
        let negate = self.random.chance(if is_and { 10 } else { 50 });
        let tested = if negate { self.op(BOOL, format!("LogicalNot {left}")) } else { left };
        let targets = if is_and == negate { [merge, right_label] } else { [right_label, merge] };
        let (outer, left_end) = (self.body.scope.clone(), self.label());
        self.fork(&selection_merge(merge), tested, targets);

        self.enter(right_label);
        if self.random.chance(25) {
            self.straight_statements(1);
        }
        let right = if required.is_some() { self.biased_condition(true) } else { self.short_circuit_operand(depth) };
        self.observe_all_but(&outer);
        let right_end = self.label();
        self.branch(merge);

        self.rejoin(merge, &outer);
        // The opposite constant makes an implication, which only looks like a short circuit.
        let skipped = match self.random.below(8) {
            0 if required.is_none() => self.module.splat(BOOL, if is_and { "True" } else { "False" }),
            1..=3 => self.module.splat(BOOL, if is_and { "False" } else { "True" }),
            _ => left,
        };
        let phi = self.new_value(BOOL);
        self.phi(self.body.block, phi, &[(skipped, left_end), (right, right_end)]);
        phi
    }

    fn short_circuit_operand(&mut self, depth: usize) -> Value {
        if depth > 0 && self.random.chance(20) { self.short_circuit(None, depth - 1) } else { self.condition() }
    }

    /// The exits that SPIR-V and this program's features allow from here.
    fn exits(&self) -> Vec<Exit> {
        let mut exits = Vec::new();
        let mut in_switch = false;
        for construct in self.body.constructs.iter().rev() {
            match *construct {
                Construct::Switch { merge } if !in_switch => {
                    exits.push((Some(merge), Feature::Exits));
                    in_switch = true;
                }
                Construct::Selection { .. } | Construct::Switch { .. } | Construct::Rejoined => {}
                Construct::Loop { merge, continuing } => {
                    let breaking = if in_switch { Feature::LoopBreaksInSwitches } else { Feature::Exits };
                    exits.extend([(Some(merge), breaking), (Some(continuing), Feature::Exits)]);
                    break;
                }
                Construct::Continuing => break,
            }
        }
        // A return early in the entry point would leave most of the program idle.
        let too_early = self.body.is_entry && self.size + 50 < self.body.size_limit;
        if !self.in_continuing() && !too_early {
            exits.push((None, Feature::EarlyReturns));
        }
        exits.retain(|&(_, feature)| self.allows(feature));
        exits
    }

    /// Whether a continue construct is around this point. Every path in one must reach its back edge, so it holds no
    /// return and no `OpUnreachable`.
    fn in_continuing(&self) -> bool {
        self.body.constructs.iter().any(|construct| matches!(construct, Construct::Continuing))
    }

    /// Ends the block with an exit, if there is one. `outer` is the scope before the arm that this ends.
    pub(super) fn leave(&mut self, outer: &Scope) {
        let exits = self.exits();
        if self.body.open && !exits.is_empty() {
            let (target, feature) = self.random.one_of(&exits);
            self.used.insert(feature);
            match target {
                Some(target) => self.branch(target),
                None => self.return_from(outer),
            }
        }
    }

    /// Leaves on some runs, if there is an exit.
    pub(super) fn conditional_exit(&mut self) -> bool {
        let exits = self.exits();
        let mut bare: Vec<Exit> = exits.iter().filter(|exit| exit.0.is_some()).copied().collect();
        bare.retain(|_| self.allows(Feature::BareExits));
        if let Some(&Construct::Selection { merge }) = self.body.constructs.last()
            && self.allows(Feature::EarlyMerges)
        {
            bare.push((Some(merge), Feature::EarlyMerges));
        }
        let when = self.random.chance(65);
        if self.random.chance(60)
            && let Some((Some(target), feature)) = self.random.recent(bare)
        {
            self.used.insert(feature);
            self.used.extend((feature != Feature::EarlyMerges).then_some(Feature::BareExits));
            let condition = self.biased_condition(!when);
            self.exit_when(condition, when, target);
        } else if !exits.is_empty() {
            let condition = self.biased_condition(!when);
            self.select(condition, [when, !when], |this, _, outer| {
                this.straight_statements(1);
                this.leave(outer);
            });
        } else {
            return false;
        }
        true
    }

    /// Goes to `target` if `condition` equals `when`, with no merge instruction, and otherwise carries on.
    pub(super) fn exit_when(&mut self, condition: Value, when: bool, target: Id) {
        let next = self.module.id();
        self.fork("", condition, if when { [target, next] } else { [next, target] });
        self.enter(next);
    }

    /// May end the block with a choice between two exits.
    pub(super) fn diverge(&mut self) {
        let exits = self.exits();
        if !self.body.open || exits.is_empty() || self.in_continuing() || !self.allows(Feature::UnreachableBlocks) {
            return;
        }
        let condition = self.condition();
        if let [(Some(first), first_feature), (Some(second), second_feature), ..] = exits[..]
            && self.uses(Feature::BareExits, 50)
        {
            self.used.extend([first_feature, second_feature]);
            self.fork("", condition, [first, second]);
        } else {
            self.select(condition, [true, true], |this, _, outer| {
                this.straight_statements(1);
                this.leave(outer);
            });
        }
    }

    /// Returns, having observed what is not in `outer`.
    fn return_from(&mut self, outer: &Scope) {
        let result = self.body.result.map(|ty| self.value(ty, 1));
        self.observe_all_but(outer);
        self.body.returns.push(self.body.block);
        self.terminate(result.map_or("OpReturn".to_owned(), |value| format!("OpReturnValue {value}")), &[]);
    }

    /// Writes the end of the function.
    pub(super) fn end_body(&mut self) {
        if self.body.open && self.allows(Feature::UnreachableBlocks) && self.uses(Feature::EarlyReturns, 40) {
            let condition = self.condition();
            self.observe_all_but(&Scope::default());
            self.select(condition, [true, true], |this, _, outer| {
                this.straight_statements(1);
                this.return_from(outer);
            });
        } else if self.body.open {
            self.return_from(&Scope::default());
        }
    }
}
