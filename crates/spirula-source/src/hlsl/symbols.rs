//! The names of module-level things, and which of them the output has mentioned.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{ExecutionModel as Stage, StorageClass};
use spirula_ir::{Constant, EntryPoint, Func, Global, Module, Symbol, Type};

use super::{Printer, State, reserved};
use crate::directx::Assignment;
use crate::names::{Name, Names};
use crate::text::Text;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) name: Name,
    pub(super) is_mentioned: bool,
}

pub(super) struct Symbols {
    pub(super) names: Names,
    /// Members have a name space of their own for each struct.
    members: Names,
    member_names: FxHashMap<Type, Vec<Name>>,
    /// An array is mentioned if it needs a `typedef`.
    pub(super) types: Vec<Entry>,
    pub(super) constants: Vec<Entry>,
    pub(super) globals: Vec<Entry>,
    functions: Vec<Name>,
    /// The aggregates that need a function to construct them.
    pub(super) constructed: FxHashSet<Type>,
    /// Those that need one to choose between two, which `?:` cannot.
    pub(super) selected: FxHashSet<Type>,
    /// The members of input and output blocks that have been mentioned.
    pub(super) used_members: FxHashSet<(Global, u32)>,
    /// The globals that are parameters of `main`, which every function is passed.
    pub(super) passed: Vec<Global>,
}

pub(super) fn made(letter: u8, number: usize) -> Name {
    Name::Made(Some(letter), number as u32)
}

impl Symbols {
    /// Claims every module-level name, so that no local variable hides one.
    pub(super) fn new(module: &Module, entry: &EntryPoint, functions: &[Func], resources: &Assignment) -> Self {
        let mut names = Names::new(reserved::is_reserved);
        let mut globals = Vec::<Entry>::with_capacity(module.globals.len());
        for (global, data) in module.globals.iter() {
            let first = resources.of_global.get(&global).map(|&index| resources.declarations[index].0);
            let name = match (first.filter(|&first| first != global), module.built_in(data.decorations)) {
                (Some(first), _) => globals[first.index()].name,
                (_, Some(built_in)) => names.claim(&built_in.to_string(), made(b'g', global.index())),
                _ => names.claim(module.string(data.name), made(b'g', global.index())),
            };
            globals.push(Entry { name, is_mentioned: false });
        }
        let mut named = vec![Name::Unassigned; module.functions.len()];
        for &function in functions.iter().filter(|&&it| it != entry.function) {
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
        let is_passed = |global: &Global| match module.global_class(*global) {
            StorageClass::IncomingRayPayloadKHR | StorageClass::IncomingCallableDataKHR => true,
            StorageClass::HitAttributeKHR => entry.stage != Stage::IntersectionKHR,
            class => class == StorageClass::TaskPayloadWorkgroupEXT && entry.stage == Stage::MeshEXT,
        };
        Self {
            names,
            members: Names::new(reserved::is_keyword),
            member_names: FxHashMap::default(),
            types,
            constants,
            globals,
            functions: named,
            constructed: FxHashSet::default(),
            selected: FxHashSet::default(),
            used_members: FxHashSet::default(),
            passed: entry.interface.iter().copied().filter(is_passed).take(3).collect(),
        }
    }

    /// Makes room for the types and constants that have been added.
    pub(super) fn cover(&mut self, module: &Module) {
        let unnamed = |letter| move |index| Entry { name: made(letter, index), is_mentioned: false };
        self.types.extend((self.types.len()..module.type_count()).map(unnamed(b'T')));
        self.constants.extend((self.constants.len()..module.constants.len()).map(unnamed(b'c')));
    }

    pub(super) fn global_name(&self, global: Global) -> String {
        let mut text = Text::default();
        self.names.write(self.globals[global.index()].name, &mut text);
        text.into_string()
    }
}

impl Entry {
    fn mention(&mut self) -> Name {
        self.is_mentioned = true;
        self.name
    }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn name(&mut self, name: Name) {
        self.state.symbols.names.write(name, &mut self.state.out);
    }

    pub(super) fn function_name(&mut self, function: Func) {
        if function == self.entry.function {
            self.put("shader_main")
        } else {
            self.name(self.state.symbols.functions[function.index()])
        }
    }

    pub(super) fn aggregate_name(&mut self, ty: Type) {
        let name = self.state.symbols.types[ty.index()].mention();
        self.name(name);
    }

    pub(super) fn constant_name(&mut self, constant: Constant) {
        let name = self.state.symbols.constants[constant.index()].mention();
        self.name(name);
    }

    #[inline]
    pub(super) fn global_name(&mut self, global: Global) {
        let name = self.state.symbols.globals[global.index()].mention();
        self.name(name);
    }

    pub(super) fn member_name(&mut self, ty: Type, member: usize) {
        let State { symbols: Symbols { members, member_names, .. }, out, .. } = &mut *self.state;
        let names = member_names.entry(ty).or_insert_with(|| {
            let wanted = self.module.members(ty).iter().enumerate();
            let names =
                wanted.map(|(index, it)| members.claim(self.module.string(it.name), made(b'm', index))).collect();
            members.release(0);
            names
        });
        members.write(names.get(member).copied().unwrap_or(made(b'm', member)), out);
    }
}
