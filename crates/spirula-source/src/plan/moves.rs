//! An exit sets all its receivers at once. This finds an order of assignments that does the same.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_ir::{Local, Operand};

use super::statements::Writer;
use super::{Home, Statement};

struct Move {
    variable: Local,
    value: Operand,
    /// The other moves whose variables `value` names.
    reads: SmallVec<[usize; 2]>,
    /// How often moves that are still to be made name `variable`.
    readers: usize,
    done: bool,
}

impl Writer<'_> {
    /// Assigns the arguments of `exit` to the receivers after the marker at `destination`.
    pub(super) fn assign_in_parallel(&mut self, exit: Local, destination: usize) {
        let arguments = self.body.as_exit(exit).map_or(&[][..], |parts| parts.arguments);
        if arguments.is_empty() {
            return;
        }
        let mut moves = SmallVec::<[Move; 4]>::new();
        for (&receiver, &value) in self.body.receivers(destination).iter().zip(arguments) {
            let is_there = |home| value.local().is_some_and(|local| self.plan.home(local) == home);

            if let home @ Home::Variable(variable) = self.plan.home(receiver)
                && !is_there(home)
                && !self.module.is_undefined(value)
            {
                moves.push(Move { variable, value, reads: SmallVec::new(), readers: 0, done: false });
            }
        }
        if moves.len() > 1 {
            self.find_readers(&mut moves);
            // A counter goes last, where it can become the step of a `for`.
            let mut order: SmallVec<[usize; 8]> = (0..moves.len()).collect();
            order.sort_by_key(|&index| self.counts(moves[index].variable, moves[index].value));
            self.make_moves(&mut moves, &order);
        } else if let [Move { variable, value, .. }] = moves[..] {
            self.push(Statement::Assign { variable, value });
        }
    }

    fn find_readers(&self, moves: &mut [Move]) {
        let targets: FxHashMap<Local, usize> =
            moves.iter().enumerate().map(|(index, it)| (it.variable, index)).collect();
        for reader in 0..moves.len() {
            self.plan.for_each_variable(self.body, moves[reader].value, &mut |variable| {
                if let Some(&target) = targets.get(&variable).filter(|&&target| target != reader) {
                    moves[reader].reads.push(target);
                    moves[target].readers += 1;
                }
            });
        }
    }

    fn make_moves(&mut self, moves: &mut [Move], order: &[usize]) {
        let mut ready: std::collections::VecDeque<_> =
            order.iter().copied().filter(|&index| moves[index].readers == 0).collect();
        let mut candidates = order.iter().copied();
        loop {
            let index = if let Some(index) = ready.pop_front() {
                moves[index].done = true;
                self.push(Statement::Assign { variable: moves[index].variable, value: moves[index].value });
                index
            } else if let Some(index) = candidates.find(|&index| !moves[index].done && !moves[index].reads.is_empty()) {
                // What is left waits in a circle, so one value is set aside.
                let variable = self.temporary(self.body[moves[index].variable].ty);
                self.push(Statement::Declare { variable, value: Some(moves[index].value) });
                moves[index].value = variable.into();
                index
            } else {
                return;
            };
            for target in std::mem::take(&mut moves[index].reads) {
                moves[target].readers -= 1;
                if moves[target].readers == 0 {
                    ready.push_back(target);
                }
            }
        }
    }

    /// Whether `value` is `variable` combined with a constant.
    pub(super) fn counts(&self, variable: Local, value: Operand) -> bool {
        matches!(
            self.plan.inlined(self.body, value),
            Some((_, &[Operand::Local(first), Operand::Constant(_)])) if self.plan.home(first) == Home::Variable(variable)
        )
    }
}
