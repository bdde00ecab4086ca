//! Makes equal declarations one.
//!
//! There are two ways. Where two types have to be equal, as an import's and its export's, they are compared as graphs:
//! a pair is assumed equal while its parts are compared, which ends on recursive types. All the rest is hashed in the
//! order of its declaration. Only hashing looks at names, so a struct loses its name only where a symbol demands it.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Class, Code};

use crate::classes::Classes;
use crate::error::Result;
use crate::program::{Id, Item, Part, Program, Span};

/// How many unequal declarations a new one is compared with, among those that look alike.
const MOST_CANDIDATES: usize = 8;

/// The first two declarations that turned out to differ.
pub(crate) type Difference = [Id; 2];

pub(crate) struct Unifier<'p> {
    pub program: &'p Program<'p>,
    pub classes: Classes,
    pending: Vec<[Id; 2]>,
}

/// Declarations that may be equal, by a key that equal ones share.
pub(crate) struct Candidates<K>(FxHashMap<K, Vec<Id>>);

impl<K: Hash + Eq> Candidates<K> {
    pub(crate) fn new() -> Self {
        Self(FxHashMap::default())
    }

    /// Joins `id` to an equal candidate from another input. If there is none, it becomes one itself if it `may_lead`.
    pub(crate) fn offer(&mut self, unifier: &mut Unifier<'_>, key: K, id: Id, may_lead: bool) -> Result {
        let (program, known) = (unifier.program, self.0.entry(key).or_default());
        for &other in known.iter().filter(|&&other| program.owner(other).unit != program.owner(id).unit) {
            if unifier.compare(other, id, true)?.is_none() {
                return Ok(());
            }
        }
        if may_lead && known.len() < MOST_CANDIDATES {
            known.push(id);
        }
        Ok(())
    }
}

impl<'p> Unifier<'p> {
    pub(crate) fn new(program: &'p Program<'p>) -> Self {
        Self { program, classes: Classes::new(program.definitions.len()), pending: Vec::new() }
    }

    /// Joins two types and all their parts, or else changes nothing.
    pub(crate) fn unify(&mut self, a: Id, b: Id) -> Result<Option<Difference>> {
        self.compare(a, b, false)
    }

    /// With `any_kind`, the two themselves may be what is otherwise never joined, such as variables.
    fn compare(&mut self, a: Id, b: Id, mut any_kind: bool) -> Result<Option<Difference>> {
        let program = self.program;
        self.classes.commit();
        self.pending.clear();
        self.pending.push([a, b]);
        while let Some(pair) = self.pending.pop() {
            let [a, b] = pair.map(|id| self.classes.leader(id));
            if a == b {
                continue;
            }
            let may_join = std::mem::take(&mut any_kind) || is_value(program.definition(pair[0]).code());
            if !(may_join && self.are_alike(pair)?) {
                self.classes.undo();
                return Ok(Some(pair));
            }
            // The earliest leads, so that it stands before every use of the others.
            if program.position(a) < program.position(b) { self.classes.join(a, b) } else { self.classes.join(b, a) }
        }
        Ok(None)
    }

    /// Whether two items and their decorations differ in ids at most. It leaves the pairs of those ids pending.
    fn are_alike(&mut self, pair: [Id; 2]) -> Result<bool> {
        let program = self.program;
        let [Some(a), Some(b)] = pair.map(|id| program.item(id)) else { return Ok(false) };
        let [mut left, mut right] = [a, b].map(|item| vec![program.body(item)]);
        for (spans, item) in [(&mut left, a), (&mut right, b)] {
            add_notes(program, item, false, spans);
            program.spend(program.notes(item.id).len() + spans.iter().map(|span| span.words.len()).sum::<usize>())?;
        }
        let pairs = || left.iter().zip(&right);
        if left.len() != right.len() || !pairs().all(|(a, b)| a.is_id == b.is_id && a.literals().eq(b.literals())) {
            return Ok(false);
        }
        self.pending.extend(pairs().flat_map(|(a, b)| a.ids().zip(b.ids())).map(<[Id; 2]>::from));
        Ok(true)
    }

    /// Joins all other equal declarations, and returns the leader of each id.
    pub(crate) fn finish(mut self) -> Result<Vec<Id>> {
        if self.program.units.len() > 1 {
            self.join_recursive()?;
        }
        self.join_by_hash();
        Ok(self.classes.flatten())
    }

    /// A cycle of types has no first member to hash. Each one passes a forward pointer.
    fn join_recursive(&mut self) -> Result {
        let program = self.program;
        let mut candidates = Candidates::new();
        for &id in &program.forward_pointers {
            let pointer = program.definition(id);
            let pointee = pointer.id(3);
            let name = program.notes(pointee).next().filter(|note| note.is_name()).map(|it| it.from(2).words);
            program.spend(name.map_or(0, <[u32]>::len))?;
            if pointer.code() == Code::TypePointer {
                candidates.offer(self, (pointer.word(2), program.definition(pointee).word(0), name), id, true)?;
            }
        }
        Ok(())
    }

    /// Only leaders are hashed, and a class changes its leader only before its first use, so no key goes stale.
    fn join_by_hash(&mut self) {
        let program = self.program;
        let mut known: FxHashMap<Box<[u32]>, Id> = FxHashMap::default();
        known.reserve(program.parts[Part::Globals as usize].len());
        let mut used_early = FxHashSet::default();
        let (mut key, mut spans) = (Vec::new(), Vec::new());
        for item in [Part::Imports, Part::Strings, Part::Globals].into_iter().flat_map(|part| program.part(part)) {
            let body = program.body(item);
            if !is_value(body.code()) || self.classes.leader(item.id) != item.id {
                continue;
            }
            spans.clear();
            spans.push(body);
            add_notes(program, item, has_identity(body.code()), &mut spans);
            key.clear();
            for span in &spans {
                key.extend(span.mapped(|id| {
                    let leader = self.classes.leader(id);
                    if program.position(leader) >= item.end {
                        used_early.insert(leader);
                    }
                    if leader == item.id { 0 } else { leader }
                }));
            }
            match known.get(&key[..]) {
                // A pointer may be declared twice, so one that is already in a key can stay as it is.
                Some(_) if body.code() == Code::TypePointer && used_early.contains(&item.id) => {}
                Some(&first) => self.classes.join(first, item.id),
                None => _ = known.insert(key[..].into(), item.id),
            }
            self.classes.commit();
        }
    }
}

/// Appends the notes that tell an item from others with the same words, in an order that does not depend on the input.
fn add_notes<'p>(program: &'p Program<'_>, item: &Item, with_names: bool, spans: &mut Vec<Span<'p>>) {
    let notes = program.notes(item.id);
    if notes.len() > 0 && !must_be_unique(program.body(item).code()) {
        let start = spans.len();
        spans.extend(notes.filter(|note| with_names || !note.is_name()));
        spans[start..].sort_by(|a, b| a.literals().cmp(b.literals()));
    }
}

/// Whether two with the same operands and decorations mean the same.
fn is_value(code: Code) -> bool {
    match code {
        Code::String | Code::ExtInstImport | Code::Undef => true,
        Code::Variable | Code::ExtInst => false,
        _ if !code.has_result() => false,
        _ => {
            let class = code.entry().and_then(|entry| entry.class());
            matches!(class, Some(Class::TypeDeclaration | Class::ConstantCreation))
                || code.is_type()
                || code.is_constant()
        }
    }
}

/// Whether people know it by its name, through reflection.
fn has_identity(code: Code) -> bool {
    matches!(code, Code::TypeStruct | Code::SpecConstant | Code::SpecConstantTrue | Code::SpecConstantFalse)
}

/// Whether SPIR-V forbids a second one with the same operands, however it is decorated.
fn must_be_unique(code: Code) -> bool {
    let is_aggregate =
        matches!(code, Code::TypeStruct | Code::TypeArray | Code::TypeRuntimeArray | Code::TypeNodePayloadArrayAMDX);
    !is_aggregate && !matches!(code, Code::TypePointer | Code::TypeUntypedPointerKHR) && code.is_type()
}
