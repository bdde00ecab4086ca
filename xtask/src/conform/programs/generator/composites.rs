//! Operations that build, take apart and choose between values.

use super::types::{BOOL, Type, Value, spaced};
use super::{Feature, Generator};

impl Generator {
    /// At times, an operation that is not particular to the scalars of `ty`.
    pub(super) fn generic_operation(&mut self, ty: Type, depth: usize) -> Option<Value> {
        match self.random.below(20) {
            0..=1 => self.selected(ty, depth),
            2..=3 => self.extract(ty),
            4..=5 if ty.lanes() == 1 && ty.scalar().is_some() && self.allows(Feature::Vectors) => {
                let lanes = self.random.between(2, 4);
                let vector = self.value(ty.with_lanes(lanes), depth);
                let text = match self.random.chance(50) {
                    true => format!("VectorExtractDynamic {vector} {}", self.dynamic_index(lanes)),
                    false => format!("CompositeExtract {vector} {}", self.random.below(lanes)),
                };
                Some(self.op(ty, text))
            }
            4..=10 if ty.lanes() > 1 => Some(self.vector(ty, depth)),
            _ => None,
        }
    }

    fn selected(&mut self, ty: Type, depth: usize) -> Option<Value> {
        let whole = !self.module.members(ty).is_empty() && self.uses(Feature::WholeSelects, 60);
        if !whole && ty.scalar().is_none() {
            return None;
        }
        let condition = self.value(BOOL.with_lanes(if whole { 1 } else { ty.lanes() }), depth);
        let (yes, no) = (self.value(ty, depth), self.operand(ty, depth));
        Some(self.op(ty, format!("Select {condition} {yes} {no}")))
    }

    fn vector(&mut self, ty: Type, depth: usize) -> Value {
        let lanes = ty.lanes();
        match self.random.below(6) {
            0 => {
                let (vector, lane) = (self.value(ty, depth), self.leaf(ty.with_lanes(1)));
                let index = self.dynamic_index(lanes);
                self.op(ty, format!("VectorInsertDynamic {vector} {lane} {index}"))
            }
            1 if lanes > 2 => {
                let mut parts = [self.value(ty.with_lanes(2), depth), self.operand(ty.with_lanes(lanes - 2), 0)];
                self.random.shuffle(&mut parts);
                self.op(ty, format!("CompositeConstruct{}", spaced(parts)))
            }
            1..=2 => self.composite(ty, depth),
            _ => {
                let (first, other) = (self.value(ty, depth), ty.with_lanes(self.random.between(2, 4)));
                let second = if self.random.chance(35) { first } else { self.operand(other, 0) };
                let picks: Vec<usize> = (0..lanes).map(|_| self.random.below(lanes + second.ty.lanes())).collect();
                self.op(ty, format!("VectorShuffle {first} {second}{}", spaced(picks)))
            }
        }
    }

    pub(super) fn composite(&mut self, ty: Type, depth: usize) -> Value {
        if self.random.chance(55) {
            let old = self.operand(ty, depth);
            return self.insert(old);
        }
        let parts: Vec<Value> = self.module.members(ty).into_iter().map(|member| self.operand(member, 0)).collect();
        self.op(ty, format!("CompositeConstruct{}", spaced(parts)))
    }

    /// `old` with one part replaced.
    pub(super) fn insert(&mut self, old: Value) -> Value {
        let mut paths = self.paths(old.ty);
        paths.retain(|(_, ty)| !ty.is_aggregate() || self.palette.contains(ty));
        let (path, ty) = paths.swap_remove(self.random.below(paths.len()));
        let part = self.value(ty, 1);
        Value { raw: old.raw, ..self.op(old.ty, format!("CompositeInsert {part} {old}{}", spaced(path))) }
    }

    /// A part of type `ty` from a value in scope.
    pub(super) fn extract(&mut self, ty: Type) -> Option<Value> {
        let mut choices = Vec::new();
        for &whole in self.body.scope.values.iter().filter(|whole| !whole.raw || !self.module.has_floats(ty)) {
            choices.extend(self.paths(whole.ty).into_iter().filter(|path| path.1 == ty).map(|path| (whole, path.0)));
        }
        let (whole, path) = self.random.recent(choices)?;
        Some(self.op(ty, format!("CompositeExtract {whole}{}", spaced(path))))
    }

    /// The indices and type of each part of `ty`, at every depth.
    pub(super) fn paths(&self, ty: Type) -> Vec<(Vec<usize>, Type)> {
        let mut paths = Vec::new();
        for (index, member) in self.module.members(ty).into_iter().enumerate() {
            paths.push((vec![index], member));
            paths.extend(self.paths(member).into_iter().map(|(rest, ty)| ([vec![index], rest].concat(), ty)));
        }
        paths
    }
}
