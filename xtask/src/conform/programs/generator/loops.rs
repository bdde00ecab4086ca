//! Loops of every shape, each bounded by a counter.

use super::blocks::Scope;
use super::selections::Construct;
use super::types::{BOOL, F32, I32, Id, Place, U32, Value};
use super::{Feature, Generator};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// The header tests the counter.
    Header,
    /// The block after the header tests it, as in glslang's `for` and `while`.
    Top,
    /// A selection in the body tests it, and leaves.
    Middle,
    /// The back edge is conditional.
    Bottom,
    OneBlock,
}

#[derive(Clone, Copy)]
enum Count {
    Phi(Value),
    Variable(Place),
}

#[derive(Clone, Copy)]
struct Counter {
    count: Count,
    start: Value,
    end: Value,
    descends: bool,
}

/// A loop being written.
struct Loop {
    shape: Shape,
    header: Id,
    continuing: Id,
    merge: Id,
    counter: Counter,
    /// The header's phis other than the counter, each with its first value.
    carried: Vec<(Value, Value)>,
    /// The scope just after the header's phis.
    outer: Scope,
}

impl Generator {
    pub(super) fn any_loop(&mut self) {
        if self.body.loops == 3 {
            return;
        }
        let shape = if self.uses(Feature::OneBlockLoops, 25) {
            Shape::OneBlock
        } else if self.uses(Feature::BottomTests, 40) {
            Shape::Bottom
        } else {
            self.random.one_of(&[Shape::Header, Shape::Top, Shape::Top, Shape::Middle])
        };
        let counter = self.counter();
        let carried = self.carried_values();
        let [header, continuing, merge] = self.labels();
        let continuing = if shape == Shape::OneBlock { header } else { continuing };
        let before = self.label();
        self.branch(header);
        self.enter(header);
        let header_block = self.body.block;
        self.body.loops += 1;
        let mut phis = carried.clone();
        if let Count::Phi(phi) = counter.count {
            phis.push((phi, counter.start));
        }
        self.body.scope.values.extend(phis.iter().map(|phi| phi.0));
        let this = Loop { shape, header, continuing, merge, counter, carried, outer: self.body.scope.clone() };

        let next = if shape == Shape::OneBlock {
            self.straight_statements(3);
            self.back_edge(&this)
        } else {
            self.loop_body(&this);
            self.continue_construct(&this).unwrap_or_else(|| phis.iter().map(|phi| phi.1).collect())
        };
        let latch = self.label();
        let mut sources: Vec<_> = phis.into_iter().zip(next).collect();
        self.random.shuffle(&mut sources);
        for ((phi, first), next) in sources {
            self.phi(header_block, phi, &[(first, before), (next, latch)]);
        }
        self.merge(merge, &this.outer);
        self.body.loops -= 1;
        self.unread.extend(this.carried.iter().map(|(phi, _)| phi.id));
    }

    fn counter(&mut self) -> Counter {
        let ty = if self.uses(Feature::Floats, 15) { F32 } else { self.random.one_of(&[U32, I32]) };
        let zero = self.module.splat(ty, "0");
        let trips = match self.random.below(3) {
            0 if ty != F32 => self.masked(ty, 3),
            _ => self.module.splat(ty, self.random.one_of(&["2", "3", "3", "4"])),
        };
        let descends = ty == I32 && self.random.chance(40);
        let (start, end) = if descends { (trips, zero) } else { (zero, trips) };
        let count = if self.uses(Feature::Locals, 40) {
            let variable = self.variable(ty, None);
            self.emit(format!("OpStore {variable} {start}"));
            self.body.scope.places.push(Place { writable: false, ..variable });
            Count::Variable(variable)
        } else {
            Count::Phi(self.new_value(ty))
        };
        Counter { count, start, end, descends }
    }

    fn carried_values(&mut self) -> Vec<(Value, Value)> {
        let ty = self.any_type();
        let count = self.random.one_of(if self.allows(Feature::RotatingPhis) { &[0, 1, 2, 3] } else { &[0, 1, 1, 1] });
        (0..count)
            .map(|index| (self.new_value(ty), if index == 0 { self.leaf(ty) } else { self.existing(ty) }))
            .collect()
    }

    fn count(&mut self, counter: Counter) -> Value {
        match counter.count {
            Count::Phi(phi) => phi,
            Count::Variable(variable) => self.load(variable),
        }
    }

    /// Tests `count`. Gives the condition, and the value of it that ends the loop.
    fn test(&mut self, counter: Counter, count: Value, may_branch: bool) -> (Value, bool) {
        let ends_when = self.random.chance(30);
        let (low, high) = if counter.descends { (counter.end, count) } else { (count, counter.end) };
        let kind = match count.ty {
            F32 => "FOrd",
            I32 => "S",
            _ => "U",
        };
        let comparison = match (ends_when, self.random.chance(70)) {
            (false, true) => format!("{kind}LessThan {low} {high}"),
            (false, false) => format!("{kind}GreaterThan {high} {low}"),
            (true, true) => format!("{kind}GreaterThanEqual {low} {high}"),
            (true, false) => format!("{kind}LessThanEqual {high} {low}"),
        };
        let condition = self.op(BOOL, comparison);
        if may_branch && !ends_when && self.uses(Feature::ShortCircuits, 25) {
            return (self.short_circuit(Some(condition), 0), false);
        }
        (condition, ends_when)
    }

    fn test_count(&mut self, counter: Counter, may_branch: bool) -> (Value, bool) {
        let count = self.count(counter);
        self.test(counter, count, may_branch)
    }

    fn loop_body(&mut self, this: &Loop) {
        let &Loop { shape, continuing, merge, counter, .. } = this;
        let body = self.module.id();
        let declaration = format!("OpLoopMerge {merge} {continuing} None\n");
        if self.random.chance(20) {
            self.straight_statements(1);
        }
        if shape == Shape::Header {
            let (condition, ends_when) = self.test_count(counter, false);
            self.fork(&declaration, condition, if ends_when { [merge, body] } else { [body, merge] });
        } else if shape == Shape::Bottom && self.uses(Feature::BareExits, 20) {
            let condition = self.biased_condition(true);
            let other = self.random.one_of(&[continuing, merge]);
            self.fork(&declaration, condition, [body, other]);
        } else {
            self.terminate(format!("{declaration}OpBranch {body}"), &[body]);
        }
        self.enter(body);
        self.body.constructs.push(Construct::Loop { merge, continuing });
        if shape == Shape::Top {
            let (condition, ends_when) = self.test_count(counter, true);
            self.exit_when(condition, ends_when, merge);
        } else if shape == Shape::Middle {
            self.straight_statements(2);
            let (condition, ends_when) = self.test_count(counter, true);
            self.select(condition, [ends_when, !ends_when], |this, _, _| {
                this.straight_statements(1);
                this.branch(merge);
            });
        }
        if self.uses(Feature::CarriedLocals, 30) {
            self.carried_local(counter);
        }
        self.statements(1, 4);
        if self.allows(Feature::UnreachableBlocks) {
            match self.random.below(6) {
                0 => self.diverge(),
                1 => self.leave(&this.outer),
                _ => {}
            }
        }
        self.branch(continuing);
        self.body.constructs.pop();
    }

    /// A variable that only the loop mentions, and that must still outlive an iteration.
    fn carried_local(&mut self, counter: Counter) {
        let variable = self.variable(U32, None);
        let count = self.count(counter);
        let equal = if count.ty == F32 { "FOrdEqual" } else { "IEqual" };
        let is_first = self.op(BOOL, format!("{equal} {count} {}", counter.start));
        self.select(is_first, [true, false], |this, _, _| {
            let first = this.leaf(U32);
            this.store(variable, first);
        });
        self.body.scope.places.push(variable);
        self.update_place(variable);
    }

    /// Gives the phis' next values, unless nothing reaches the construct.
    fn continue_construct(&mut self, this: &Loop) -> Option<Vec<Value>> {
        if !self.is_reached(this.continuing) {
            self.used.insert(Feature::UnreachableBlocks);
            self.begin_block(this.continuing, this.outer.clone());
            self.branch(this.header);
            return None;
        }
        self.body.constructs.push(Construct::Continuing);
        self.join(this.continuing, &this.outer, Feature::BodyValuesInContinuing);
        if self.uses(Feature::BusyContinuing, 60) {
            self.statements(1, 2);
        }
        let next = self.back_edge(this);
        self.body.constructs.pop();
        Some(next)
    }

    /// Steps the counter and branches to the header. Gives the next values of the carried phis, then the counter's.
    fn back_edge(&mut self, this: &Loop) -> Vec<Value> {
        let &Loop { shape, header, merge, counter, .. } = this;
        let step_first = self.random.chance(50).then(|| self.step(counter));
        let mut next = self.next_values(&this.carried);
        let (old, new) = step_first.unwrap_or_else(|| self.step(counter));
        if matches!(shape, Shape::Bottom | Shape::OneBlock) {
            if self.random.chance(50) {
                self.observe_all_but(&this.outer);
            }
            let may_branch = shape == Shape::Bottom && self.allows(Feature::BusyContinuing);
            let (condition, ends_when) = match self.random.below(3) {
                0 => self.test(counter, old, may_branch),
                1 => self.test(counter, new, may_branch),
                _ => self.test_count(counter, may_branch),
            };
            self.body.scope.values.extend(&next);
            let declaration = format!("OpLoopMerge {merge} {header} None\n");
            let targets = if ends_when { [merge, header] } else { [header, merge] };
            self.fork(if shape == Shape::OneBlock { &declaration } else { "" }, condition, targets);
        } else {
            self.observe_all_but(&this.outer);
            self.branch(header);
        }
        next.push(new);
        next
    }

    /// Gives the count before and after.
    fn step(&mut self, counter: Counter) -> (Value, Value) {
        let old = self.count(counter);
        let (name, step) = match old.ty {
            F32 => ("FAdd", "1"),
            _ if counter.descends => self.random.one_of(&[("ISub", "1"), ("IAdd", "-1")]),
            _ => ("IAdd", "1"),
        };
        let step = self.module.splat(old.ty, step);
        let new = self.op(old.ty, format!("{name} {old} {step}"));
        if let Count::Variable(variable) = counter.count {
            self.emit(format!("OpStore {variable} {new}"));
        }
        (old, new)
    }

    fn next_values(&mut self, carried: &[(Value, Value)]) -> Vec<Value> {
        let mut next: Vec<Value> = carried.iter().map(|&(phi, _)| phi).collect();
        let rotates = next.len() > 1 && self.uses(Feature::RotatingPhis, 85);
        if rotates {
            next.rotate_left(1);
        }
        for value in &mut next {
            if !rotates || self.random.chance(30) {
                *value = self.changed(*value);
            }
        }
        next
    }
}
