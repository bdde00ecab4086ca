//! How values reach the output buffer.
//!
//! Code that runs at most once stores to a member of its own. Other code mixes into a private hash, which records
//! every iteration in order, costs a driver little, and is stored when the entry point returns.

use std::collections::BTreeMap;

use super::Generator;
use super::blocks::Scope;
use super::types::{Class, Id, Place, Scalar, Type, U32, Value, spaced};

/// How many parts of an array, struct or matrix are observed.
const PARTS: usize = 3;

pub(super) struct Results {
    buffer: Id,
    members: Vec<Type>,
    hashes: BTreeMap<Type, Id>,
}

impl Results {
    pub(super) fn new(buffer: Id) -> Self {
        Self { buffer, members: Vec::new(), hashes: BTreeMap::new() }
    }
}

impl Generator {
    pub(super) fn observe_one(&mut self) {
        let unread = self.body.scope.values.iter().find(|value| self.unread.contains(&value.id));
        if let Some(&value) = unread {
            self.unread.remove(&value.id);
            self.observe(vec![value]);
        }
    }

    /// Observes each unread value and variable in scope that `surviving` lacks.
    pub(super) fn observe_all_but(&mut self, surviving: &Scope) {
        let Scope { mut values, mut places, .. } = self.body.scope.clone();
        values.retain(|value| !surviving.values.contains(value) && self.unread.remove(&value.id));
        places.retain(|place| !surviving.places.contains(place) && self.unread.remove(&place.id));
        values.extend(places.into_iter().map(|place| self.load(place)));
        self.observe(values);
    }

    fn observe(&mut self, values: Vec<Value>) {
        for sum in self.sums(values) {
            if self.body.is_entry && self.body.loops == 0 && self.random.chance(70) {
                let member = self.new_result(sum.ty);
                self.store_result(member, sum);
            } else {
                self.hash(sum);
            }
        }
    }

    /// Reduces `values` to one integer scalar or vector of each shape.
    fn sums(&mut self, values: Vec<Value>) -> Vec<Value> {
        let mut sums = BTreeMap::new();
        for value in values {
            for part in self.parts(value) {
                let part = self.as_integers(part);
                let ty = part.ty.with_sign(false);
                let sum = match sums.get(&ty) {
                    Some(&sum) => self.mix(ty, sum, part),
                    None => part,
                };
                sums.insert(ty, sum);
            }
        }
        sums.into_values().collect()
    }

    /// A scalar or vector itself, or some of those within anything else.
    fn parts(&mut self, value: Value) -> Vec<Value> {
        if value.ty.scalar().is_some() {
            return vec![value];
        }
        let mut paths = self.paths(value.ty);
        paths.retain(|(_, ty)| ty.scalar().is_some() && ty.lanes() == 1);
        self.random.shuffle(&mut paths);
        paths.truncate(PARTS);
        paths.into_iter().map(|(path, ty)| self.op(ty, format!("CompositeExtract {value}{}", spaced(path)))).collect()
    }

    /// The same information in integers of 32 or 64 bits.
    fn as_integers(&mut self, value: Value) -> Value {
        let words = U32.with_lanes(value.ty.lanes());
        match value.ty.scalar() {
            Some(Scalar::Bool) => {
                let (one, two) = (self.module.int(words, 1), self.module.int(words, 2));
                self.op(words, format!("Select {value} {one} {two}"))
            }
            Some(Scalar::Float { .. }) => self.op(words, format!("Bitcast {value}")),
            _ if value.ty.bits() < 32 => self.convert(value, words.with_sign(value.ty.is_signed())),
            _ => value,
        }
    }

    /// Combines two values so that a change to either, or swapping them, shows.
    fn mix(&mut self, ty: Type, first: Value, second: Value) -> Value {
        let factor = self.module.int(ty, 31);
        let scaled = self.op(ty, format!("IMul {first} {factor}"));
        self.op(ty, format!("IAdd {scaled} {second}"))
    }

    fn hash(&mut self, value: Value) {
        let ty = value.ty.with_sign(false);
        let hash = *self.results.hashes.entry(ty).or_insert_with(|| {
            let (id, one) = (self.module.id(), self.module.int(ty, 1));
            self.module.global(id, Class::Private, ty, Some(one));
            id
        });
        let old = self.op(ty, format!("Load {hash}"));
        let new = self.mix(ty, old, value);
        self.emit(format!("OpStore {hash} {new}"));
    }

    fn new_result(&mut self, ty: Type) -> usize {
        self.results.members.push(ty);
        self.results.members.len() - 1
    }

    fn store_result(&mut self, member: usize, value: Value) {
        let buffer = Place::variable(self.results.buffer, value.ty, Class::StorageBuffer);
        let member = self.member(buffer, member, value.ty);
        self.emit(format!("OpStore {member} {value}"));
    }

    /// Stores the hashes and global variables at each return of the entry point, and declares the output buffer.
    pub(super) fn write_results(&mut self) {
        for block in self.body.returns.clone() {
            self.body.block = block;
            let globals: Vec<Place> = self.globals.iter().filter(|place| !place.in_buffer()).copied().collect();
            let globals = globals.into_iter().map(|place| self.load(place)).collect();
            let mut values = self.sums(globals);
            for (ty, hash) in self.results.hashes.clone() {
                values.push(self.op(ty, format!("Load {hash}")));
            }
            // Shows which return was taken, and that every program writes something.
            values.push(self.module.int(U32, self.random.bits()));
            for value in values {
                let member = self.new_result(value.ty);
                self.store_result(member, value);
            }
        }
        let ty = self.block_of(&self.results.members.clone());
        self.module.buffer(self.results.buffer, Class::StorageBuffer, ty, 1);
    }
}
