//! The module, with its globals, functions and entry points.

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;
use spirula_grammar::{
    Capability, Code, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, StorageClass, Version,
};

use crate::pools::{Interner, Slices, Strings};
use crate::spare::{self, Spare, renew};
use crate::types::TypeData;
use crate::{
    Body, Constant, ConstantData, Decorated, Decorations, Func, Global, LineId, List, Operand, Struct, StructId,
    Symbol, Type,
};

/// A whole program. Types, constants and globals are only ever added; what nothing reaches is not written out.
#[derive(Clone, Debug)]
pub struct Module {
    /// The version of SPIR-V whose rules it follows.
    pub version: Version,
    /// The memory model.
    pub memory_model: MemoryModel,
    /// The capabilities that its producer declared. They only guide the choice among alternatives.
    pub declared_capabilities: Vec<Capability>,
    /// The extensions that its producer declared. They only guide the choice among alternatives.
    pub declared_extensions: Vec<Symbol>,
    /// Module-level instructions with no result, such as `OpSource`.
    pub preamble: Vec<(Code, List)>,
    /// Where execution can start.
    pub entry_points: Vec<EntryPoint>,
    /// The definitions of struct types.
    pub structs: PrimaryMap<StructId, Struct>,
    /// The constants. Add to them with [`intern_constant`](Self::intern_constant) and its kin.
    pub constants: PrimaryMap<Constant, ConstantData>,
    /// The globals. Add to them with [`add_global`](Self::add_global).
    pub globals: PrimaryMap<Global, GlobalData>,
    /// The functions.
    pub functions: PrimaryMap<Func, Function>,
    /// Places in source files. The first stands for none.
    pub lines: PrimaryMap<LineId, Line>,
    pub(crate) types: PrimaryMap<Type, TypeData>,
    pub(crate) declarations: Vec<Operand>,
    /// The memory and contents of each global, which its type decides. Every step asks for these.
    global_places: Vec<(StorageClass, Type)>,
    pub(crate) strings: Strings,
    pub(crate) lists: Slices<Operand>,
    pub(crate) decorations: Slices<Decorated>,
    /// For each list of decorations, a bit for each kind in it.
    pub(crate) decoration_bits: Vec<u64>,
    pub(crate) type_index: Interner,
    pub(crate) constant_index: Interner,
    pub(crate) list_index: Interner,
}

/// A variable that outlives any function: a resource, a stage input or output, or shared or private memory.
#[derive(Clone, Copy, Debug)]
pub struct GlobalData {
    /// Its name.
    pub name: Symbol,
    /// The type of its address. Change it with [`Module::set_contents`].
    pub ty: Type,
    /// The type of its contents, where its address is an untyped pointer.
    pub untyped_contents: Option<Type>,
    /// A constant or a global.
    pub initializer: Option<Operand>,
    /// Its location, binding, built-in and so on.
    pub decorations: Decorations,
    /// The word offset of its declaration, or zero.
    pub offset: u32,
}

impl GlobalData {
    /// A variable with no initializer or decorations, whose address has type `ty`.
    pub fn new(name: Symbol, ty: Type) -> Self {
        Self { name, ty, untyped_contents: None, initializer: None, decorations: Decorations::NONE, offset: 0 }
    }
}

/// A function. Its signature stays readable while a pass has taken its body.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: Symbol,
    /// The types of the `Param`s that start its body.
    pub parameters: SmallVec<[Type; 4]>,
    /// The type that it returns.
    pub result: Type,
    /// Hints such as `Inline`.
    pub control: FunctionControl,
    /// Linkage and the like.
    pub decorations: Decorations,
    /// The modes of the entry points that start here.
    pub modes: Vec<(ExecutionMode, List)>,
    /// Its code; only parameters if it is imported.
    pub body: Body,
    /// The word offset of its declaration, or zero.
    pub offset: u32,
}

impl Function {
    /// A function with an empty body.
    pub fn new(name: Symbol, parameters: &[Type], result: Type) -> Self {
        Self {
            name,
            parameters: SmallVec::from_slice(parameters),
            result,
            control: FunctionControl::None,
            decorations: Decorations::NONE,
            modes: Vec::new(),
            body: Body::default(),
            offset: 0,
        }
    }

    /// Whether another module has to supply its code.
    pub fn is_imported(&self) -> bool {
        self.body.order.len() <= self.parameters.len()
    }
}

/// A shader.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The name that the pipeline asks for.
    pub name: Symbol,
    /// Its stage.
    pub stage: ExecutionModel,
    /// Where it starts.
    pub function: Func,
    /// Globals that belong to it even if it does not use them.
    pub interface: Vec<Global>,
    /// The word offset of its declaration, or zero.
    pub offset: u32,
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The file's name.
    pub file: Symbol,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl Default for Module {
    fn default() -> Self {
        let mut module = Unready::default().0;
        module.renew(0);
        module
    }
}

/// A module that is only good for its memory.
struct Unready(Module);

thread_local!(static SPARE: Spare<Unready> = const { Spare::new(None) });

impl Default for Unready {
    fn default() -> Self {
        Self(Module {
            version: Version::new(1, 0),
            memory_model: MemoryModel::GLSL450,
            declared_capabilities: Vec::new(),
            declared_extensions: Vec::new(),
            preamble: Vec::new(),
            entry_points: Vec::new(),
            structs: PrimaryMap::new(),
            constants: PrimaryMap::new(),
            globals: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            lines: PrimaryMap::new(),
            types: PrimaryMap::new(),
            declarations: Vec::new(),
            global_places: Vec::new(),
            strings: Strings::default(),
            lists: Slices::new(),
            decorations: Slices::new(),
            decoration_bits: Vec::new(),
            type_index: Interner::default(),
            constant_index: Interner::default(),
            list_index: Interner::default(),
        })
    }
}

fn renew_map<K: EntityRef, V>(map: &mut PrimaryMap<K, V>, capacity: usize) {
    map.clear();
    map.reserve_exact(capacity);
}

impl Module {
    /// Drops it, and leaves its memory for the next module that this thread lifts.
    pub fn recycle(self) {
        let code: usize = self.functions.values().map(|function| function.body.size()).sum();
        let tables = self.declarations.len() + self.functions.len() + self.lines.len() + self.lists.items().len();
        let size = code + tables + self.strings.bytes() / 4;
        spare::leave(&SPARE, Unready(self), size);
    }

    /// An empty module with room for about this many declarations. With it comes a body to renew.
    pub(crate) fn reused(declarations: usize) -> (Self, Body) {
        let mut module = spare::take(&SPARE).0;
        let body = module.functions.values_mut().next().map(|first| std::mem::take(&mut first.body));
        module.renew(declarations);
        (module, body.unwrap_or_default())
    }

    fn renew(&mut self, declarations: usize) {
        // Every field is named, so that a new one cannot carry anything over.
        let Self {
            version,
            memory_model,
            declared_capabilities,
            declared_extensions,
            preamble,
            entry_points,
            structs,
            constants,
            globals,
            functions,
            lines,
            types,
            declarations: log,
            global_places,
            strings,
            lists,
            decorations,
            decoration_bits,
            type_index,
            constant_index,
            list_index,
        } = self;
        let half = declarations / 2 + 16;
        (*version, *memory_model) = (Version::new(1, 0), MemoryModel::GLSL450);
        declared_capabilities.clear();
        declared_extensions.clear();
        preamble.clear();
        entry_points.clear();
        functions.clear();
        renew_map(structs, 8);
        renew_map(constants, half);
        renew_map(globals, 16);
        renew(global_places, 16);
        renew_map(types, half);
        renew(log, 2 * half);
        strings.renew(half);
        lists.renew(half);
        decorations.renew(half);
        type_index.renew(0);
        constant_index.renew(half);
        list_index.renew(0);
        renew_map(lines, 1);
        lines.push(Line { file: Symbol::EMPTY, line: 0, column: 0 });
        renew(decoration_bits, half);
        decoration_bits.push(0);
        self.add_first_types();
    }

    /// Every type, constant and global, each after those that it refers to.
    ///
    /// The exceptions are a pointer to a struct that holds such a pointer, decorations, and debug information.
    pub fn declarations(&self) -> &[Operand] {
        &self.declarations
    }

    /// Calls `visit` with each operand of a declaration and of its decorations.
    #[inline]
    pub fn for_each_need(&self, declaration: Operand, mut visit: impl FnMut(Operand)) {
        let mut decorations = |list: Decorations| {
            self.decorations(list).iter().flat_map(|it| self.list(it.operands)).for_each(|&it| visit(it));
        };
        match declaration {
            Operand::Type(ty) => {
                if let Some(definition) = self.as_struct(ty) {
                    decorations(definition.decorations);
                    definition.members.iter().for_each(|member| decorations(member.decorations));
                }
                self.for_each_part(self.kind(ty), visit);
            }
            Operand::Constant(constant) => {
                let data = &self.constants[constant];
                decorations(data.decorations);
                visit(Operand::Type(data.ty));
                self.list(data.kind.operands()).iter().copied().for_each(visit);
            }
            Operand::Global(global) => {
                let data = &self.globals[global];
                decorations(data.decorations);
                visit(Operand::Type(data.ty));
                data.untyped_contents.map(Operand::Type).into_iter().chain(data.initializer).for_each(visit);
            }
            _ => {}
        }
    }

    /// Adds a global.
    pub fn add_global(&mut self, data: GlobalData) -> Global {
        self.global_places.push(self.place_of(&data));
        let global = self.globals.push(data);
        self.declarations.push(global.into());
        global
    }

    /// Gives a global contents of another type, in the same memory.
    pub fn set_contents(&mut self, global: Global, contents: Type) {
        let ty = self.pointer_type(self.global_class(global), contents);
        self.retype_global(global, ty);
    }

    pub(crate) fn retype_global(&mut self, global: Global, ty: Type) {
        self.globals[global].ty = ty;
        self.global_places[global.index()] = self.place_of(&self.globals[global]);
    }

    #[inline]
    fn place_of(&self, data: &GlobalData) -> (StorageClass, Type) {
        let contents = self.pointee(data.ty).or(data.untyped_contents).unwrap_or(Type::VOID);
        (self.storage_class(data.ty).unwrap_or(StorageClass::Private), contents)
    }

    #[inline]
    fn place(&self, global: Global) -> (StorageClass, Type) {
        debug_assert_eq!(self.global_places[global.index()], self.place_of(&self.globals[global]));
        self.global_places[global.index()]
    }

    /// Moves globals to the end of the [declarations](Self::declarations), once they have been given later types.
    pub fn redeclare_globals(&mut self, is_changed: impl Fn(Global) -> bool) {
        let is_moved = |it: &mut Operand| matches!(*it, Operand::Global(global) if is_changed(global));
        let moved: SmallVec<[_; 16]> = self.declarations.extract_if(.., is_moved).collect();
        self.declarations.extend_from_slice(&moved);
    }

    /// The type of a global's contents; `void` for an untyped one that does not say.
    #[inline]
    pub fn contents(&self, global: Global) -> Type {
        self.place(global).1
    }

    /// The memory that a global lies in.
    #[inline]
    pub fn global_class(&self, global: Global) -> StorageClass {
        self.place(global).0
    }

    /// The parameters of a function's execution mode.
    pub fn mode(&self, function: Func, mode: ExecutionMode) -> Option<&[Operand]> {
        self.functions[function].modes.iter().find(|it| it.0 == mode).map(|it| self.list(it.1))
    }

    /// The number of instructions in all functions, as a measure for budgets.
    pub fn size(&self) -> usize {
        self.functions.values().map(|function| function.body.order.len()).sum::<usize>() + self.declarations.len()
    }
}
