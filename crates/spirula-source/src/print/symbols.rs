//! The names of module-level things, and which of them the output has mentioned.

use spirula_grammar::Code;
use spirula_ir::spare::{self, Spare, renew};
use spirula_ir::{Constant, Func, Global, Local, Module, Operand, StructId, Symbol, Type, TypeKind};

use super::{Expressions, Page, Precedence};
use crate::bindings::lazy::ShortText;
use crate::names::{IsReserved, Name, Names};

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

/// The name of each thing, by its index.
#[derive(Default)]
pub(crate) struct Symbols {
    pub(crate) names: Names,
    /// Members have a name space of their own for each struct.
    members: Names,
    member_names: Vec<Name>,
    /// For each struct whose members have been named, where they start in `member_names`.
    first_members: Vec<Option<u32>>,
    pub(crate) types: Vec<Entry>,
    pub(crate) constants: Vec<Entry>,
    pub(crate) globals: Vec<Entry>,
    /// The entry point's function has none.
    functions: Vec<Name>,
}

thread_local!(static SPARE: Spare<Box<Symbols>> = const { Spare::new(None) });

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
        [is_reserved, is_keyword]: [IsReserved; 2],
        declared_as: impl Fn(Global) -> Global,
    ) -> Box<Self> {
        let mut symbols = spare::take(&SPARE);
        let Self { names, members, member_names, first_members, types, constants, globals, functions: named } =
            &mut *symbols;
        names.renew(is_reserved);
        members.renew(is_keyword);
        renew(member_names, 32);
        renew(globals, module.globals.len());
        first_members.clear();
        types.clear();
        constants.clear();
        named.clear();
        for (global, data) in module.globals.iter() {
            let built_in = module.built_in(data.decorations).and_then(|it| Some(it.entry()?.name()));
            let name = match (declared_as(global), built_in) {
                (first, _) if first != global => globals[first.index()].name,
                (_, Some(built_in)) => names.claim(built_in, made(b'g', global.index())),
                _ => names.claim_symbol(module, data.name, made(b'g', global.index())),
            };
            globals.push(Entry { name, is_mentioned: false });
        }
        named.resize(module.functions.len(), Name::Unassigned);
        for &function in functions.iter().filter(|&&it| it != module.entry_points[0].function) {
            named[function.index()] =
                names.claim_symbol(module, module.functions[function].name, made(b'f', function.index()));
        }
        symbols.cover(module);
        let Self { names, types, constants, .. } = &mut *symbols;
        let mut claim = |name: Symbol, entry: &mut Entry| entry.name = names.claim_symbol(module, name, entry.name);
        for (ty, entry) in module.all_types().zip(types) {
            module.as_struct(ty).into_iter().for_each(|it| claim(it.name, entry));
        }
        for (data, entry) in module.constants.values().zip(constants) {
            if data.name != Symbol::EMPTY && (data.specialized || module.is_aggregate(data.ty)) {
                claim(data.name, entry);
            }
        }
        symbols
    }

    /// Leaves its memory for the next translation on this thread.
    pub(crate) fn recycle(self: Box<Self>) {
        let things = self.types.len() + self.constants.len() + self.globals.len() + self.functions.len();
        let size = things + self.member_names.len() + self.names.size().max(self.members.size());
        spare::leave(&SPARE, self, size);
    }

    /// Makes room for the types and constants that have been added.
    pub(crate) fn cover(&mut self, module: &Module) {
        let unnamed = |letter| move |index| Entry { name: made(letter, index), is_mentioned: false };
        let Self { types, constants, .. } = self;
        types.extend((types.len()..module.type_count()).map(unnamed(b'T')));
        constants.extend((constants.len()..module.constants.len()).map(unnamed(b'c')));
    }

    #[inline]
    fn member(&mut self, module: &Module, ty: Type, member: usize) -> Name {
        match module.kind(ty) {
            TypeKind::Struct(id) if member < module.structs[id].members.len() => {
                let first = self.first_members.get(id.index()).copied().flatten();
                let first = first.unwrap_or_else(|| self.name_members(module, id));
                self.member_names[first as usize + member]
            }
            _ => made(b'm', member),
        }
    }

    fn name_members(&mut self, module: &Module, id: StructId) -> u32 {
        let first = self.member_names.len() as u32;
        for (index, member) in module.structs[id].members.iter().enumerate() {
            self.member_names.push(self.members.claim_symbol(module, member.name, made(b'm', index)));
        }
        self.members.release(0);
        self.first_members.resize(module.structs.len(), None);
        *self.first_members[id.index()].insert(first)
    }

    pub(crate) fn listed_name(&self, global: Global) -> ShortText {
        self.names.short_text(self.globals[global.index()].name)
    }

    pub(crate) fn global_name(&self, global: Global) -> String {
        self.names.spelling(self.globals[global.index()].name)
    }
}

/// Writes the names of module-level things, and notes each as mentioned.
pub(crate) trait Naming<'a>: Expressions<'a> {
    /// The name of the entry point's function.
    const MAIN: &'static str;

    fn symbols(&mut self) -> (&mut Symbols, &mut Page);

    /// `[index]`, into a value of any type but a struct.
    fn element_at(&mut self, whole: Type, index: Operand);

    /// Writes the steps from a value of type `ty` to a part of it, and returns that part's type.
    #[inline]
    fn parts(&mut self, mut ty: Type, path: &[Operand]) -> Type {
        let module = self.module();
        for &index in path {
            let number = module.number(index);
            ty = match (module.kind(ty), number) {
                (TypeKind::Struct(id), _) => {
                    self.put(".");
                    self.member_name(ty, number.unwrap_or(0) as usize);
                    number.and_then(|it| module.structs[id].members.get(it as usize)).map_or(Type::VOID, |it| it.ty)
                }
                (TypeKind::Vector { component, count }, Some(lane)) => {
                    // Any value will do for a lane that is not there.
                    self.dot_lane(lane.min(count - 1));
                    component
                }
                _ => {
                    self.element_at(ty, index);
                    module.part_type(ty, number).unwrap_or(Type::VOID)
                }
            };
        }
        ty
    }

    /// `whole.part`, from the operands of an extraction.
    #[inline]
    fn extract_part(&mut self, operands: &[Operand]) {
        self.value(operands[0], Precedence::Postfix);
        self.parts(self.type_of(operands[0]), &operands[1..]);
    }

    /// `copy.part = value`, for an insertion whose variable holds the copy.
    fn insert_part(&mut self, insertion: Local, context: Precedence) {
        let node = self.node(insertion);
        self.value(insertion.into(), Precedence::Postfix);
        self.parts(node.ty, &node.operands[2..]);
        self.put(" = ");
        self.value(node.operands[usize::from(node.op.code() == Code::VectorInsertDynamic)], context);
    }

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
        let (symbols, page) = self.symbols();
        let name = symbols.member(module, ty, member);
        symbols.members.write(name, page);
    }
}
