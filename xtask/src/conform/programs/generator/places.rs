//! Variables, and pointers into them.

use super::types::{Class, I32, Place, Type, U32, Value, spaced};
use super::{Feature, Generator};

impl Generator {
    /// Gives the globals that the entry point must initialize.
    pub(super) fn declare_globals(&mut self) -> Vec<Place> {
        let mut uninitialized = Vec::new();
        for (feature, class) in [(Feature::Privates, Class::Private), (Feature::Workgroup, Class::Workgroup)] {
            for index in 0..if self.uses(feature, 100) { self.random.between(1, 2) } else { 0 } {
                let ty = if index == 0 { U32 } else { self.variable_type() };
                let place = Place::variable(self.module.id(), ty, class);
                let initializer = (class == Class::Private && self.random.chance(60)).then(|| self.constant(ty));
                self.module.global(place.id, class, ty, initializer);
                self.maybe_name(place.id);
                self.globals.push(place);
                uninitialized.extend(initializer.is_none().then_some(place));
            }
        }
        if self.uses(Feature::Cells, 100) {
            self.declare_cells();
        }
        uninitialized
    }

    fn variable_type(&mut self) -> Type {
        if self.random.chance(20) {
            let element = self.random.one_of(&[U32, I32]);
            return self.module.plain_aggregate(true, vec![element; self.random.between(2, 3)]);
        }
        self.any_type()
    }

    /// A new local variable, not yet in scope.
    pub(super) fn variable(&mut self, ty: Type, initializer: Option<Value>) -> Place {
        let (id, pointer) = (self.module.id(), self.module.pointer(Class::Function, ty));
        self.body.variables.push(format!("{id} = OpVariable {pointer} Function{}", spaced(initializer)));
        self.size += 1;
        self.maybe_name(id);
        Place::variable(id, ty, Class::Function)
    }

    /// A new local variable in scope, holding `value`.
    pub(super) fn local(&mut self, value: Value) -> Place {
        let variable = Place { raw: value.raw, ..self.variable(value.ty, None) };
        self.store(variable, value);
        self.body.scope.places.push(variable);
        variable
    }

    pub(super) fn declare_local(&mut self) {
        let ty = self.variable_type();
        let members = self.module.members(ty);
        if self.random.chance(20) {
            // An initializer runs once a call, even if the variable is first mentioned in a loop.
            let initializer = self.constant(ty);
            let variable = self.variable(ty, Some(initializer));
            self.body.scope.places.push(variable);
            self.update_place(variable);
        } else if !members.is_empty() && self.random.chance(30) {
            let variable = self.variable(ty, None);
            for (index, ty) in members.into_iter().enumerate() {
                let (value, member) = (self.operand(ty, 0), self.member(variable, index, ty));
                self.store(member, value);
            }
            self.body.scope.places.push(variable);
        } else {
            let value = self.value(ty, 1);
            self.local(value);
        }
    }

    /// How glslang writes `?:`.
    pub(super) fn local_set_in_both_arms(&mut self) {
        let (ty, condition) = (self.any_type(), self.branch_condition());
        let variable = self.variable(ty, None);
        self.select(condition, [true, true], |this, _, _| {
            let value = this.operand(ty, 1);
            this.store(variable, value);
        });
        self.body.scope.places.push(variable);
    }

    /// One of the variables and pointers in scope that are `wanted`.
    pub(super) fn find_place(&mut self, wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        self.random.recent(self.globals.iter().chain(&self.body.scope.places).copied().filter(wanted))
    }

    /// A place that is `wanted`, or a part of one.
    pub(super) fn any_place(&mut self, wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        let place = self.find_place(wanted)?;
        Some(self.narrow(place))
    }

    /// `place`, or a part of it.
    pub(super) fn narrow(&mut self, place: Place) -> Place {
        let (mut ty, mut path) = (place.ty, Vec::new());
        loop {
            let members = self.module.members(ty);
            let stop = match ty {
                _ if members.is_empty() => true,
                Type::Aggregate(_) if place.in_buffer() && place.is_root() && path.is_empty() => false,
                Type::Aggregate(_) if place.in_buffer() => self.uses(Feature::WholeAccesses, 30),
                Type::Aggregate(_) => self.random.chance(25),
                _ => self.random.chance(55),
            };
            if stop {
                return self.follow(place, &path);
            }
            path.push(self.random.below(members.len()));
            ty = members[path[path.len() - 1]];
        }
    }

    /// A place of type `ty` within one that is `wanted`.
    pub(super) fn place_of(&mut self, ty: Type, wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut choices = Vec::new();
        for &place in self.globals.iter().chain(&self.body.scope.places).filter(|place| wanted(place)) {
            let mut paths: Vec<_> = self.paths(place.ty).into_iter().filter(|path| path.1 == ty).collect();
            if place.ty == ty {
                paths.push((Vec::new(), ty));
            }
            choices.extend(self.random.recent(paths).map(|path| (place, path.0)));
        }
        let (place, path) = self.random.recent(choices)?;
        Some(self.follow(place, &path))
    }

    /// Follows `path`, with some of its indices replaced by dynamic ones, and puts the pointer in scope.
    fn follow(&mut self, place: Place, path: &[usize]) -> Place {
        if path.is_empty() {
            return place;
        }
        let (mut ty, mut indices) = (place.ty, Vec::new());
        for &index in path {
            let members = self.module.members(ty);
            let dynamic = !self.module.is_struct(ty) && self.random.chance(if ty.is_aggregate() { 50 } else { 25 });
            indices.push(if dynamic { self.dynamic_index(members.len()) } else { self.module.index(index) });
            ty = members[index];
        }
        let part = self.chain(place, ty, &indices);
        self.body.scope.places.push(part);
        part
    }

    pub(super) fn member(&mut self, place: Place, index: usize, ty: Type) -> Place {
        let index = self.module.index(index);
        self.chain(place, ty, &[index])
    }

    fn chain(&mut self, place: Place, ty: Type, indices: &[Value]) -> Place {
        let (id, pointer) = (self.module.id(), self.module.pointer(place.class, ty));
        let name = if self.random.chance(10) { "InBoundsAccessChain" } else { "AccessChain" };
        self.emit(format!("{id} = Op{name} {pointer} {place}{}", spaced(indices)));
        Place { id, ty, raw: place.raw && self.module.has_floats(ty), ..place }
    }
}
