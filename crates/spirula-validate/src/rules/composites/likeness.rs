//! Which types match logically: arrays and structs that differ only in their ids and decorations.

use rustc_hash::FxHashMap;
use spirula_grammar::Code;

use crate::module::{Derived, Module, Type};

/// For each row, the id of the first type of the same structure.
struct Likeness(Vec<u32>);

impl Derived for Likeness {
    fn derive(module: &Module<'_>) -> Self {
        let mut firsts = vec![0; module.type_rows()];
        let mut by_structure = FxHashMap::default();
        for ty in module.types() {
            let first = |part: Type<'_>| if part.is_pointer() { part.id() } else { firsts[part.row()] };
            let parts: Option<Vec<_>> = match ty.code() {
                Code::TypeArray => Some(vec![first(ty.element()), ty.inst().arg(1)]),
                Code::TypeStruct => Some(ty.members().map(first).collect()),
                _ => None,
            };
            firsts[ty.row()] =
                parts.map_or(ty.id(), |parts| *by_structure.entry((ty.code(), parts)).or_insert(ty.id()));
        }
        Self(firsts)
    }
}

pub(in crate::rules) fn are_alike(a: Type<'_>, b: Type<'_>) -> bool {
    let firsts = &a.module.derived::<Likeness>().0;
    firsts[a.row()] == firsts[b.row()]
}
