//! The names of module-level things, and which of them the output has mentioned.

use rustc_hash::FxHashMap;
use spirula_ir::{Constant, Func, Global, Module, Symbol, Type};

use super::{Page, Print};
use crate::names::{Name, Names};
use crate::text::Text;

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub(crate) name: Name,
    pub(crate) is_mentioned: bool,
}

impl Entry {
    #[inline]
    fn mention(&mut self) -> Name {
        self.is_mentioned = true;
        self.name
    }
}

pub(crate) struct Symbols {
    pub(crate) names: Names,
    /// Members have a name space of their own for each struct.
    members: Names,
    member_names: FxHashMap<Type, Vec<Name>>,
    pub(crate) types: Vec<Entry>,
    pub(crate) constants: Vec<Entry>,
    pub(crate) globals: Vec<Entry>,
    /// The entry point's function has none.
    functions: Vec<Name>,
}

/// The name of what has none.
pub(crate) fn made(letter: u8, number: usize) -> Name {
    Name::Made(Some(letter), number as u32)
}

impl Symbols {
    /// Claims every module-level name, so that no local variable hides one.
    ///
    /// Members avoid only keywords. `declared_as` gives the global whose declaration serves this one too, which is
    /// itself or an earlier one.
    pub(crate) fn new(
        module: &Module,
        functions: &[Func],
        [is_reserved, is_keyword]: [fn(&str) -> bool; 2],
        declared_as: impl Fn(Global) -> Global,
    ) -> Self {
        let mut names = Names::new(is_reserved);
        let mut globals = Vec::<Entry>::with_capacity(module.globals.len());
        for (global, data) in module.globals.iter() {
            let name = match (declared_as(global), module.built_in(data.decorations)) {
                (first, _) if first != global => globals[first.index()].name,
                (_, Some(built_in)) => names.claim(&built_in.to_string(), made(b'g', global.index())),
                _ => names.claim(module.string(data.name), made(b'g', global.index())),
            };
            globals.push(Entry { name, is_mentioned: false });
        }
        let mut named = vec![Name::Unassigned; module.functions.len()];
        for &function in functions.iter().filter(|&&it| it != module.entry_points[0].function) {
            named[function.index()] =
                names.claim(module.string(module.functions[function].name), made(b'f', function.index()));
        }
        let mut claim =
            |name: Symbol, fallback| Entry { name: names.claim(module.string(name), fallback), is_mentioned: false };
        let types = module
            .all_types()
            .map(|ty| claim(module.as_struct(ty).map_or(Symbol::EMPTY, |it| it.name), made(b'T', ty.index())))
            .collect();
        let constants = module.constants.iter().map(|(constant, data)| {
            claim(if module.is_aggregate(data.ty) { data.name } else { Symbol::EMPTY }, made(b'c', constant.index()))
        });
        let constants = constants.collect();
        let members = Names::new(is_keyword);
        Self { names, members, member_names: FxHashMap::default(), types, constants, globals, functions: named }
    }

    /// Makes room for the types and constants that have been added.
    pub(crate) fn cover(&mut self, module: &Module) {
        let unnamed = |letter| move |index| Entry { name: made(letter, index), is_mentioned: false };
        self.types.extend((self.types.len()..module.type_count()).map(unnamed(b'T')));
        self.constants.extend((self.constants.len()..module.constants.len()).map(unnamed(b'c')));
    }

    pub(crate) fn global_name(&self, global: Global) -> String {
        let mut text = Text::default();
        self.names.write(self.globals[global.index()].name, &mut text);
        text.into_string()
    }
}

/// Writes the names of module-level things, and notes each as mentioned.
pub(crate) trait Naming<'a>: Print<'a> {
    /// The name of the entry point's function.
    const MAIN: &'static str;

    fn symbols(&mut self) -> (&mut Symbols, &mut Page);

    fn function_name(&mut self, function: Func) {
        match self.symbols().0.functions[function.index()] {
            Name::Unassigned => self.put(Self::MAIN),
            name => self.name(name),
        }
    }

    fn aggregate_name(&mut self, ty: Type) {
        let name = self.symbols().0.types[ty.index()].mention();
        self.name(name);
    }

    fn constant_name(&mut self, constant: Constant) {
        let name = self.symbols().0.constants[constant.index()].mention();
        self.name(name);
    }

    #[inline]
    fn global_name(&mut self, global: Global) {
        let name = self.symbols().0.globals[global.index()].mention();
        self.name(name);
    }

    fn member_name(&mut self, ty: Type, member: usize) {
        let module = self.module();
        let (Symbols { members, member_names, .. }, page) = self.symbols();
        let names = member_names.entry(ty).or_insert_with(|| {
            let wanted = module.members(ty).iter().enumerate();
            let names = wanted.map(|(index, it)| members.claim(module.string(it.name), made(b'm', index))).collect();
            members.release(0);
            names
        });
        members.write(names.get(member).copied().unwrap_or(made(b'm', member)), page);
    }
}
