//! Loads, stores, copies and atomics.

use super::types::{Class, I32, Place, Type, U32, Value};
use super::{Feature, Generator};

impl Generator {
    pub(super) fn load(&mut self, place: Place) -> Value {
        self.unread.remove(&place.id);
        Value { raw: place.raw, ..self.op(place.ty, format!("Load {place}")) }
    }

    pub(super) fn store(&mut self, place: Place, value: Value) {
        self.unread.insert(place.root);
        self.emit(format!("OpStore {place} {value}"));
    }

    /// Loads an operand of type `ty`, if some place has one.
    pub(super) fn load_of(&mut self, ty: Type) -> Option<Value> {
        let has_floats = self.module.has_floats(ty);
        let place = self.place_of(ty, |place| !(place.raw && has_floats))?;
        Some(self.load(place))
    }

    pub(super) fn access_any(&mut self) {
        if let Some(place) = self.any_place(|_| true) {
            self.access(place);
        }
    }

    /// Reads or writes `place`.
    pub(super) fn access(&mut self, place: Place) {
        if place.writable && self.random.chance(55) {
            self.overwrite(place);
        } else {
            let value = self.load(place);
            self.keep(value);
        }
    }

    pub(super) fn overwrite(&mut self, place: Place) {
        if place.in_buffer() && place.ty.is_aggregate() {
            return self.overwrite_laid_out(place);
        }
        let value = self.value(place.ty, 1);
        self.store(place, value);
    }

    pub(super) fn update(&mut self) {
        if let Some(place) = self.any_place(|place| place.writable) {
            self.update_place(place);
        }
    }

    /// A compound assignment, at times with a write to the same variable between its load and its store.
    pub(super) fn update_place(&mut self, place: Place) {
        let old = self.load(place);
        if self.random.chance(15) {
            self.disturb(place);
        }
        // A driver may change the bits of a NaN that it selects.
        let new = if old.raw && self.module.members(old.ty).is_empty() { self.leaf(old.ty) } else { self.changed(old) };
        self.store(place, new);
        match self.random.below(8) {
            0 => self.keep(old),
            1 => self.keep(new),
            _ => {}
        }
    }

    /// A load whose only use comes after a write that may change what it read.
    pub(super) fn load_around_write(&mut self) {
        let Some(place) = self.any_place(|place| place.writable) else { return };
        let old = self.load(place);
        // An expression of the load must stay before the write as much as the load itself.
        let old = if old.ty.is_int() && self.random.chance(30) { self.changed(old) } else { old };
        self.disturb(place);
        if old.ty.is_int() && self.random.chance(50) {
            let new = self.load(place);
            let difference = self.op(old.ty, format!("ISub {old} {new}"));
            self.keep(difference);
        } else {
            self.keep(old);
        }
    }

    /// Writes to `place`, or to something that may be it.
    fn disturb(&mut self, place: Place) {
        if self.random.chance(50) && self.call_with(Some(place)) {
            return;
        }
        let sibling = self.random.chance(50).then(|| self.place_of(place.ty, |other| other.root == place.root));
        let target = sibling.flatten().unwrap_or(place);
        if matches!(target.ty, U32 | I32) && is_shared(&target) && self.uses(Feature::Atomics, 50) {
            self.atomic(target);
        } else {
            self.overwrite(target);
        }
    }

    pub(super) fn copy_memory(&mut self) {
        let Some(target) = self.any_place(|place| place.writable) else { return };
        let takes_raw = target.raw || !self.module.has_floats(target.ty);
        // Different variables, unless they are aliased parameters, which then match exactly.
        match self.place_of(target.ty, |source| source.root != target.root && (takes_raw || !source.raw)) {
            Some(source) => {
                self.unread.insert(target.root);
                self.emit(format!("OpCopyMemory {target} {source}"));
            }
            None if self.module.without_layout(target.ty) == target.ty => {
                let copy = Place { raw: target.raw, ..self.variable(target.ty, None) };
                self.emit(format!("OpCopyMemory {copy} {target}"));
                self.unread.insert(copy.id);
                self.body.scope.places.push(copy);
            }
            None => self.access(target),
        }
    }

    pub(super) fn atomic_anywhere(&mut self) {
        let ty = self.random.one_of(&[U32, U32, I32]);
        if let Some(place) = self.place_of(ty, is_shared) {
            self.atomic(place);
        }
    }

    fn atomic(&mut self, place: Place) {
        const DEVICE: usize = 1;
        const WORKGROUP: usize = 2;
        let scope = self.module.index(if place.class == Class::Workgroup { WORKGROUP } else { DEVICE });
        let relaxed = self.module.index(0);
        let target = format!("{place} {scope} {relaxed}");
        let extrema = if self.acts_signed(place.ty) { ["SMin", "SMax"] } else { ["UMin", "UMax"] };
        let text = match self.random.below(10) {
            0 => format!("Atomic{} {target}", self.random.one_of(&["IIncrement", "IDecrement"])),
            1 => format!("AtomicLoad {target}"),
            2 => {
                let value = self.leaf(place.ty);
                return self.emit(format!("OpAtomicStore {target} {value}"));
            }
            3 => {
                let expected = if self.random.chance(60) { self.load(place) } else { self.leaf(place.ty) };
                format!("AtomicCompareExchange {target} {relaxed} {} {expected}", self.leaf(place.ty))
            }
            4..=5 => format!("Atomic{} {target} {}", self.random.one_of(&extrema), self.leaf(place.ty)),
            _ => {
                let name = self.random.one_of(&["IAdd", "ISub", "And", "Or", "Xor", "Exchange"]);
                format!("Atomic{name} {target} {}", self.leaf(place.ty))
            }
        };
        let old = self.op(place.ty, text);
        // An atomic whose result is unused must still happen.
        if self.random.chance(80) {
            self.keep(old);
        }
    }
}

/// Whether atomics may work on `place`.
fn is_shared(place: &Place) -> bool {
    place.writable && matches!(place.class, Class::Workgroup | Class::StorageBuffer)
}
