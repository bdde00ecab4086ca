//! Binds imports to exports.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{AddressingModel, Code, Decoration, LinkageType, StorageClass, nearest};

use crate::Options;
use crate::error::{Error, Result};
use crate::program::{Id, Part, Program};
use crate::prune::Kept;
use crate::unify::{Difference, Unifier};

/// The most inputs that a message lists.
const MOST_LISTED: usize = 8;

struct Symbol<'p> {
    id: Id,
    name: Cow<'p, [u8]>,
    linkage: LinkageType,
}

impl Symbol<'_> {
    fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }
}

/// The outcome of binding.
pub(crate) struct Symbols {
    /// The definition that stands for each exported name.
    pub exports: Vec<Id>,
    /// The imports that have no export, and that the device does not supply either.
    unresolved: Vec<Id>,
    /// The imported functions whose arguments need casts.
    pub cast_calls: FxHashSet<Id>,
    /// For each input, whether another one uses a symbol of its.
    pub is_library: Vec<bool>,
}

pub(crate) fn bind(unifier: &mut Unifier<'_>, options: &Options) -> Result<Symbols> {
    let program = unifier.program;
    let all = gather(program)?;
    let (imports, mut exports): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.linkage == LinkageType::Import);
    // A definition that may occur many times gives way to one that may not.
    exports.sort_by_key(|symbol| symbol.linkage != LinkageType::Export);
    let is_library = vec![false; program.units.len()];
    let symbols = Symbols { exports: Vec::new(), unresolved: Vec::new(), cast_calls: FxHashSet::default(), is_library };
    let mut binder = Binder { unifier, options, symbols };

    let mut exported: FxHashMap<&[u8], &Symbol<'_>> = FxHashMap::default();
    exported.reserve(exports.len());
    for export in exports {
        match exported.entry(&export.name) {
            Entry::Vacant(slot) => binder.symbols.exports.push(slot.insert(export).id),
            Entry::Occupied(first) if export.linkage != LinkageType::Export => binder.join(export, first.get())?,
            Entry::Occupied(first) => {
                let (a, b) = (program.file(first.get().id), program.file(export.id));
                let message = format!("`{}` is exported by both {a} and {b}", export.text());
                return Err(program.error(export.id, message, "rename one, or leave out one of the modules"));
            }
        }
    }

    let renamed = renamings(options, &imports, &exported)?;
    let mut open: FxHashMap<&[u8], &Symbol<'_>> = FxHashMap::default();
    for import in imports {
        if let Some(export) = renamed.get(&*import.name).or_else(|| exported.get(&*import.name)) {
            binder.join(import, export)?;
            continue;
        }
        let first = *open.entry(&import.name).or_insert(import);
        if first.id != import.id {
            binder.join(import, first)?;
        }
        if program.decoration(import.id, Decoration::BuiltIn).is_none() {
            binder.symbols.unresolved.push(import.id);
        }
    }
    Ok(binder.symbols)
}

fn gather<'p>(program: &'p Program<'_>) -> Result<Vec<Symbol<'p>>> {
    let (mut symbols, mut seen) = (Vec::new(), FxHashSet::default());
    for note in program.decorations.iter().map(|&at| program.instruction(at)) {
        // Elsewhere, as on a decoration group, it makes no symbol.
        if note.decorates(Decoration::LinkageAttributes) && program.is_object(note.id(1)) {
            let (id, linkage) = (note.id(1), LinkageType(note.word(note.words.len() - 1)));
            if !seen.insert(id) {
                return Err(program.invalid(id, "a function or variable has two LinkageAttributes"));
            }
            symbols.push(Symbol { id, name: note.string(3).bytes(), linkage });
        }
    }
    Ok(symbols)
}

/// The export that the options give each import.
fn renamings<'s, 'p>(
    options: &'s Options,
    imports: &[&Symbol<'_>],
    exported: &FxHashMap<&[u8], &'s Symbol<'p>>,
) -> Result<FxHashMap<&'s [u8], &'s Symbol<'p>>> {
    let imported: FxHashSet<&[u8]> = imports.iter().map(|import| &*import.name).collect();
    let unknown = |verb: &str, name: &str, known: Vec<&[u8]>| {
        let help = suggestion(name, known).unwrap_or_else(|| "--bind takes IMPORT=EXPORT".into());
        Error::usage(format!("no module {verb} `{name}`"), help)
    };
    let mut renamed = FxHashMap::default();
    for (import, export) in &options.bindings {
        if !imported.contains(import.as_bytes()) {
            return Err(unknown("imports", import, imported.into_iter().collect()));
        }
        let found = exported.get(export.as_bytes());
        let found = found.ok_or_else(|| unknown("exports", export, exported.keys().copied().collect()))?;
        renamed.insert(import.as_bytes(), *found);
    }
    Ok(renamed)
}

fn suggestion(name: &str, known: Vec<&[u8]>) -> Option<String> {
    let texts = known.into_iter().filter_map(|known| str::from_utf8(known).ok());
    nearest(name, texts).map(|near| format!("did you mean `{near}`?"))
}

struct Binder<'b, 'p> {
    unifier: &'b mut Unifier<'p>,
    options: &'b Options,
    symbols: Symbols,
}

impl Binder<'_, '_> {
    /// Makes `theirs` stand for `ours`.
    fn join(&mut self, ours: &Symbol<'_>, theirs: &Symbol<'_>) -> Result {
        let program = self.unifier.program;
        if let Some((subject, difference)) = self.compare(ours.id, theirs.id)? {
            let side = |symbol: &Symbol<'_>| {
                let verb = if symbol.linkage == LinkageType::Import { "imported" } else { "exported" };
                format!("`{}` as {verb} by {}", symbol.text(), program.file(symbol.id))
            };
            let detail = match difference.map(|id| describe(program, id)) {
                [a, b] if a == b => format!("both have {a}, but with other decorations"),
                [a, b] => format!("one has {a} where the other has {b}"),
            };
            let message = format!("{} does not match {}: in {subject}, {detail}", side(ours), side(theirs));
            return Err(program.error(ours.id, message, "compile both from the same declaration"));
        }
        self.unifier.classes.join(theirs.id, ours.id);
        self.symbols.is_library[program.owner(theirs.id).unit as usize] |= theirs.linkage != LinkageType::Import;
        Ok(())
    }

    /// Unifies the types of two symbols, or tells where they differ.
    fn compare(&mut self, ours: Id, theirs: Id) -> Result<Option<(String, Difference)>> {
        let program = self.unifier.program;
        let [a, b] = [ours, theirs].map(|id| program.definition(id));
        if a.code() != b.code() {
            return Ok(Some(("its kind".into(), [ours, theirs])));
        }
        if a.is_variable() {
            let mut difference = self.unifier.unify(a.id(1), b.id(1))?;
            if a.code() == Code::UntypedVariableKHR && difference.is_none() && a.id(4) != 0 && b.id(4) != 0 {
                difference = self.unifier.unify(a.id(4), b.id(4))?;
            }
            return Ok(difference.map(|difference| ("its type".into(), difference)));
        }
        let signatures = [a.id(4), b.id(4)];
        let Some(difference) = self.unifier.unify(signatures[0], signatures[1])? else { return Ok(None) };
        let [a, b] = signatures.map(|id| program.definition(id));
        if a.word(0) != b.word(0) || a.code() != Code::TypeFunction {
            return Ok(Some(("its type".into(), difference)));
        }
        for (index, (a, b)) in a.from(2).ids().zip(b.from(2).ids()).enumerate() {
            match (index, self.unifier.unify(a, b)?) {
                (_, None) => {}
                (0, Some(difference)) => return Ok(Some(("its result".into(), difference))),
                _ if self.can_cast(a, b) => _ = self.symbols.cast_calls.insert(ours),
                (_, Some(difference)) => return Ok(Some((format!("parameter {index}"), difference))),
            }
        }
        Ok(None)
    }

    /// A logical pointer cannot be cast.
    fn can_cast(&self, from: Id, to: Id) -> bool {
        let program = self.unifier.program;
        let [from, to] = [from, to].map(|id| {
            let ty = program.definition(id);
            matches!(ty.code(), Code::TypePointer | Code::TypeUntypedPointerKHR).then(|| StorageClass(ty.word(2)))
        });
        let model = program.part(Part::MemoryModel).next().map(|item| AddressingModel(program.body(item).word(1)));
        let is_physical = matches!(model, Some(AddressingModel::Physical32 | AddressingModel::Physical64))
            || from == Some(StorageClass::PhysicalStorageBuffer);
        self.options.allow_pointer_mismatch && from.is_some() && from == to && is_physical
    }
}

/// A declaration in a few words, without its parts.
fn describe(program: &Program<'_>, id: Id) -> String {
    let definition = program.definition(id);
    let counted = |skipped: usize, noun: &str| {
        let count = program.body(program.owner(id)).from(skipped).ids().count();
        format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
    };
    match definition.code() {
        Code::Function => "a function".into(),
        Code::Variable => "a variable".into(),
        Code::TypeFunction => format!("a function of {}", counted(3, "parameter")),
        Code::TypeStruct => format!("a struct of {}", counted(2, "member")),
        Code::TypePointer => format!("a pointer to {}", StorageClass(definition.word(2))),
        code => {
            let words = definition.words.iter().zip(definition.is_id).skip(1).filter(|pair| !*pair.1).take(8);
            words.fold(code.to_string(), |text, (word, _)| format!("{text} {word}"))
        }
    }
}

impl Symbols {
    /// Refuses a result that would be empty, or that uses an import which nothing supplies.
    pub(crate) fn check_resolved(&self, kept: &Kept<'_>, options: &Options) -> Result {
        let program = kept.program;
        if !options.create_library && program.part(Part::EntryPoints).chain(program.part(Part::Graphs)).next().is_none()
        {
            let message = "no module has an entry point, so nothing would be kept".into();
            return Err(Error::usage(message, "add --create-library to keep the exports"));
        }
        let mut missing = self.unresolved.iter().copied().filter(|&id| kept.is_reached(id));
        let Some(id) = missing.next().filter(|_| !options.allow_partial_linkage) else { return Ok(()) };
        let name_of = |id| {
            let note = program.notes(id).find(|note| note.decorates(Decoration::LinkageAttributes));
            note.unwrap_or_default().string(3).to_str_lossy()
        };
        let (name, importer) = (name_of(id), program.owner(id).unit as usize);
        let others = program.units.iter().enumerate().filter(|pair| pair.0 != importer).map(|pair| pair.1.name);
        let mut searched = others.clone().take(MOST_LISTED).collect::<Vec<_>>().join(" or ");
        match others.count() {
            0 => searched.push_str("any module"),
            1..=MOST_LISTED => {}
            count => searched.push_str(&format!(" or the {} others", count - MOST_LISTED)),
        }
        let mut message = format!("`{name}` is imported by {}, but not exported by {searched}", program.file(id));
        let more: FxHashSet<_> = missing.map(name_of).filter(|other| *other != name).collect();
        if !more.is_empty() {
            message.push_str(&format!(" ({} symbols are missing in all)", more.len() + 1));
        }
        let known: Vec<_> = self.exports.iter().map(|&id| name_of(id)).collect();
        let help = "add the library that has it, name another export with --bind, or add --allow-partial-linkage";
        let near = suggestion(&name, known.iter().map(|name| name.as_bytes()).collect());
        Err(program.error(id, message, near.map_or(help.into(), |near| format!("{near} Otherwise {help}"))))
    }
}
