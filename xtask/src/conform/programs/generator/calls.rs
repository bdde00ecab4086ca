//! Functions and calls. A function calls only those written before it, so there is no recursion.

use super::types::{Class, Id, Place, Type, U32, Value, spaced};
use super::{Feature, Generator};

/// A driver inlines every call, so each one costs it the whole callee.
const MAX_CALLS: usize = 3;

/// A type, and the storage class if the parameter points to one.
type Parameter = (Type, Option<Class>);

#[derive(Clone)]
pub(super) struct Callee {
    id: Id,
    result: Option<Type>,
    parameters: Vec<Parameter>,
    size: usize,
    calls: usize,
}

impl Generator {
    pub(super) fn callee(&mut self) {
        let result = self.random.chance(75).then(|| self.any_type());
        let parameters = self.parameters();
        let (start, room) = (self.size, self.random.between(8, 40));
        self.begin_function(result, start + room);
        let declared: Vec<(Id, String)> = parameters.iter().map(|&parameter| self.parameter(parameter)).collect();
        self.write_one_and_read_another();
        while self.body.open && self.has_room() {
            if self.random.chance(25) && self.conditional_exit() {
                continue;
            }
            self.statement();
        }
        // The caller observes what the parameters point to.
        for (id, _) in &declared {
            self.unread.remove(id);
        }
        self.end_body();
        let id = self.end_function(&declared);
        self.maybe_name(id);
        self.callees.push(Callee { id, result, parameters, size: self.size - start, calls: 0 });
    }

    fn parameters(&mut self) -> Vec<Parameter> {
        let mut parameters = vec![(U32, None)];
        if self.random.chance(40) {
            parameters.push((self.any_type(), None));
        }
        if self.uses(Feature::PointerArguments, 85) {
            let globals = self.globals.iter().filter(|global| !global.in_buffer()).copied();
            let pointer = match self.random.recent(globals) {
                Some(global) if self.uses(Feature::AliasedArguments, 60) => (global.ty, Some(global.class)),
                _ if self.random.chance(50) => (U32, Some(Class::Function)),
                _ => (self.any_type(), Some(Class::Function)),
            };
            parameters.extend(vec![pointer; self.random.between(1, 2)]);
        }
        self.random.shuffle(&mut parameters);
        parameters
    }

    /// Puts a parameter in scope, and gives its id and the name of its type.
    fn parameter(&mut self, (ty, class): Parameter) -> (Id, String) {
        let value = self.new_value(ty);
        self.maybe_name(value.id);
        let Some(class) = class else {
            self.keep(value);
            return (value.id, ty.to_string());
        };
        if self.allows(Feature::AliasedArguments) {
            self.module.alias(value.id);
        }
        self.body.scope.places.push(Place::variable(value.id, ty, class));
        (value.id, self.module.pointer(class, ty).to_string())
    }

    /// Makes it matter whether two pointers are the same, and whether a caller's load moves past the call.
    fn write_one_and_read_another(&mut self) {
        let Some(first) = self.body.scope.places.first().copied().or_else(|| self.find_place(|p| !p.in_buffer()))
        else {
            return;
        };
        let other = self.find_place(|other| other.id != first.id && other.ty == first.ty && other.class == first.class);
        let mut pair = [first, other.unwrap_or(first)];
        self.random.shuffle(&mut pair);
        self.update_place(pair[0]);
        if other.is_some() {
            self.access(pair[1]);
        }
    }

    /// A function that is `wanted` and may be called again.
    fn find_callee(&mut self, wanted: impl Fn(&Callee) -> bool) -> Option<usize> {
        let most = if self.body.is_entry { MAX_CALLS } else { 1 };
        let choices = self.callees.iter().enumerate().filter(|(_, callee)| callee.calls < most && wanted(callee));
        self.random.recent(choices.map(|(index, _)| index))
    }

    pub(super) fn call_any(&mut self) {
        self.call_with(None);
    }

    /// Calls a function, if there is one, passing it the variable of `place` where that fits.
    pub(super) fn call_with(&mut self, place: Option<Place>) -> bool {
        let Some(index) = self.find_callee(|_| true) else { return false };
        if let Some(result) = self.call(index, place)
            && self.random.chance(90)
        {
            self.keep(result);
        }
        true
    }

    /// The result of a function that returns `ty`.
    pub(super) fn call_for(&mut self, ty: Type) -> Option<Value> {
        let index = self.find_callee(|callee| callee.result == Some(ty))?;
        self.call(index, None)
    }

    pub(super) fn call_the_uncalled(&mut self) {
        while let Some(index) = self.find_callee(|callee| callee.calls == 0) {
            if let Some(result) = self.call(index, None) {
                self.keep(result);
            }
        }
    }

    fn call(&mut self, index: usize, favoured: Option<Place>) -> Option<Value> {
        self.callees[index].calls += 1;
        let Callee { id, result, parameters, size, calls } = self.callees[index].clone();
        if calls > 1 {
            self.size += size / 3;
        }
        let (mut arguments, mut pointers) = (Vec::new(), Vec::new());
        for (ty, class) in parameters {
            arguments.push(match class {
                Some(class) => {
                    pointers.push(self.pointer_argument(ty, class, &pointers, favoured));
                    pointers[pointers.len() - 1].id
                }
                None => self.leaf(ty).id,
            });
        }
        self.unread.extend(pointers.iter().map(|pointer| pointer.id));
        let (value, ty) = (self.module.id(), self.result_type(result));
        self.emit(format!("{value} = OpFunctionCall {ty} {id}{}", spaced(arguments)));
        result.map(|ty| Value { id: value, ty, raw: false })
    }

    fn pointer_argument(&mut self, ty: Type, class: Class, earlier: &[Place], favoured: Option<Place>) -> Place {
        if let Some(&same) = earlier.last()
            && self.uses(Feature::AliasedArguments, 65)
        {
            return same;
        }
        let fits = |place: &Place| {
            let is_free = class != Class::Function || !earlier.contains(place);
            place.is_root() && place.writable && !place.raw && place.ty == ty && place.class == class && is_free
        };
        let found = self.find_place(|place| fits(place) && favoured.is_some_and(|favoured| favoured.root == place.id));
        let place = found.or_else(|| self.find_place(fits)).unwrap_or_else(|| {
            let value = self.leaf(ty);
            self.local(value)
        });
        if class != Class::Function {
            self.module.alias(place.id);
        }
        place
    }
}
