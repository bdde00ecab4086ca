//! The names of module-level things, and which of them the output has mentioned.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{BuiltIn, Decoration, StorageClass};
use spirula_ir::spare::{self, Spare};
use spirula_ir::{Constant, EntryPoint, Func, Global, Module, Operand, Symbol, Type, TypeKind};

use super::intrinsics::Intrinsic;
use super::primitives::VertexBlock;
use super::slots::Declaration;
use super::uniforms::is_loose;
use super::{GlslOptions, Printer, State, linking, reserved};
use crate::names::{Name, Names};
use crate::print::prelude::*;
use crate::print::{Shape, made};

/// Something that has to be declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Needed {
    Struct(Type),
    /// The `buffer_reference` block for addresses of this type.
    Reference(Type),
    /// The function that copies values of this type.
    Copier(Type),
    Constant(Constant),
    Global(Global),
}

bitflags::bitflags! {
    /// How a global, or what lies behind a device address, is used.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Usage: u8 {
        const MENTIONED = 1;
        /// A combined sampler is used with, or without, depth comparison. Each takes a declaration.
        const COMPARED = 2;
        const NOT_COMPARED = 4;
        /// Accesses say for themselves what GLSL can only say of the variable.
        const COHERENT = 8;
        const VOLATILE = 16;
        const READ = 32;
const WRITTEN = 64;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct TypeSymbol {
    name: Name,
    is_mentioned: bool,
    pub(super) is_copied_by_parts: Option<bool>,
    pub(super) has_copier: bool,
    reference: Name,
    pub(super) reference_usage: Usage,
    /// One more than where its members start in `member_names`.
    members: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct GlobalSymbol {
    pub(super) name: Name,
    /// The name of its block, if its type is one. For OpenGL also the module's name for a varying that is named after
    /// its location, and the name of a texture's second declaration.
    pub(super) block: Name,
    pub(super) usage: Usage,
    /// For a block with no instance name, where its members start in `member_names`.
    pub(super) bare_members: Option<u32>,
}

pub(super) struct Symbols {
    pub(super) names: Names,
    /// Members have a name space of their own for each struct.
    members: Names,
    member_names: Vec<Name>,
    pub(super) types: Vec<TypeSymbol>,
    pub(super) globals: Vec<GlobalSymbol>,
    constants: Vec<(Name, bool)>,
    functions: Vec<Name>,
    /// The constant that has been declared with each specialization id.
    pub(super) specialized: FxHashMap<u32, Constant>,
    /// Whether any variable shares its location.
    pub(super) has_components: bool,
    /// The component type in each location and index of the inputs and outputs that have been declared.
    pub(super) locations: FxHashMap<(StorageClass, u32, u32), Type>,
    /// The built-ins that have been mentioned.
    pub(super) built_ins: Vec<(BuiltIn, StorageClass)>,
    /// What has been mentioned of the inputs' and of the outputs' array of built-in blocks.
    pub(super) vertex_blocks: [VertexBlock; 2],
    /// The location that each ray payload has been given.
    pub(super) payloads: FxHashMap<Global, u32>,
    /// The globals by their location in the module, once a call has named a payload that way.
    pub(super) located_payloads: Option<FxHashMap<(StorageClass, u32), Global>>,
    pub(super) callbacks: FxHashSet<Func>,
    pub(super) slots: FxHashMap<Declaration, u32>,
    /// The type and default of the macro for each specialization id.
    pub(super) macros: BTreeMap<u32, (Shape, u64)>,
    /// Whether a color output has a location other than the first.
    pub(super) has_draw_buffers: Option<bool>,
    /// The number of each, and the word offset of its first use.
    pub(super) intrinsics: FxHashMap<Intrinsic, (u32, u32)>,
    /// The specialization id and default of each dimension of the workgroup that has them.
    pub(super) workgroup_ids: [Option<(u32, u64)>; 3],
    /// What has been mentioned but not yet declared.
    pub(super) pending: Vec<Needed>,
}

thread_local!(static SPARE: Spare<[Names; 2]> = const { Spare::new(None) });

fn is_built_in_block(module: &Module, ty: Type) -> bool {
    module.members(ty).first().is_some_and(|member| module.built_in(member.decorations).is_some())
}

impl Symbols {
    /// Claims every module-level name, so that no local variable hides one.
    pub(super) fn new(module: &Module, entry: &EntryPoint, functions: &[Func], options: &GlslOptions) -> Self {
        let [mut names, mut members] = spare::take(&SPARE);
        names.renew(reserved::is_reserved);
        members.renew(reserved::is_keyword);
        let mut symbols = Self {
            names,
            members,
            member_names: Vec::with_capacity(32),
            types: Vec::with_capacity(module.type_count()),
            globals: vec![GlobalSymbol::default(); module.globals.len()],
            constants: Vec::with_capacity(module.constants.len()),
            functions: vec![Name::Unassigned; module.functions.len()],
            specialized: FxHashMap::default(),
            built_ins: Vec::new(),
            vertex_blocks: Default::default(),
            payloads: FxHashMap::default(),
            located_payloads: None,
            slots: FxHashMap::default(),
            macros: BTreeMap::new(),
            has_draw_buffers: None,
            callbacks: super::cooperative::callbacks(module),
            intrinsics: FxHashMap::default(),
            has_components: module
                .globals
                .values()
                .any(|it| module.has_decoration(it.decorations, Decoration::Component)),
            locations: FxHashMap::default(),
            workgroup_ids: [None; 3],
            pending: Vec::with_capacity(32),
        };
        symbols.cover(module);
        if options.profile.is_open_gl() {
            symbols.name_varyings(module, entry, options);
        }
        for global in module.globals.keys() {
            if symbols.globals[global.index()].name == Name::Unassigned {
                symbols.name_global(module, global);
            }
        }
        for global in module.globals.keys() {
            let ty = module.innermost_element(module.contents(global));
            if let Some(block) = module.as_struct(ty).filter(|_| module.is_block(ty) && !is_built_in_block(module, ty))
            {
                let name = symbols.names.claim_symbol(module, block.name, Name::Unassigned);
                symbols.globals[global.index()].block = name;
                if is_loose(module, options.profile, global) {
                    symbols.types[ty.index()].name = name;
                }
            }
        }
        if options.profile.is_open_gl() {
            symbols.name_second_textures(module);
        }
        for &function in functions.iter().filter(|&&function| function != entry.function) {
            let wanted = module.string(module.functions[function].name);
            symbols.functions[function.index()] = symbols.names.claim(wanted, made(b'f', function.index()));
        }
        for (constant, data) in module.constants.iter().filter(|(_, data)| data.name != Symbol::EMPTY) {
            if data.specialized || module.is_aggregate(data.ty) {
                symbols.constants[constant.index()].0 = symbols.names.claim_symbol(module, data.name, Name::Unassigned);
            }
        }
        for ty in module.all_types() {
            if let TypeKind::Struct(_) | TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } =
                module.kind(ty)
            {
                symbols.name_type(module, ty);
            }
        }
        symbols
    }

    /// Leaves the memory of its names for the next translation on this thread.
    pub(super) fn recycle(self) {
        let size = self.names.size().max(self.members.size());
        spare::leave(&SPARE, [self.names, self.members], size);
    }

    /// Makes room for the types and constants that have been added.
    pub(super) fn cover(&mut self, module: &Module) {
        self.types.resize(module.type_count(), TypeSymbol::default());
        self.constants.resize(module.constants.len(), (Name::Unassigned, false));
    }

    fn name_varyings(&mut self, module: &Module, entry: &EntryPoint, options: &GlslOptions) {
        let varyings: Vec<_> = entry
            .interface
            .iter()
            .filter_map(|&it| Some((it, linking::varying_name(module, entry, options, it)?)))
            .collect();
        for (global, name) in &varyings {
            self.globals[global.index()].name = self.names.claim(name, Name::Unassigned);
        }
        for (global, _) in varyings {
            let mark = self.names.mark();
            self.globals[global.index()].block =
                self.names.claim_symbol(module, module.globals[global].name, Name::Unassigned);
            self.names.release(mark);
        }
    }

    /// Applications bind by name, and stages must not share one by chance.
    fn name_second_textures(&mut self, module: &Module) {
        for (global, data) in module.globals.iter() {
            if matches!(module.kind(module.innermost_element(module.contents(global))), TypeKind::SampledImage(_)) {
                self.globals[global.index()].block =
                    self.names.claim(&format!("other_{}", module.string(data.name)), Name::Unassigned);
            }
        }
    }

    fn name_global(&mut self, module: &Module, global: Global) {
        let (data, contents) = (&module.globals[global], module.contents(global));
        let (wanted, members) = (module.string(data.name), module.members(contents));
        let is_built_in = wanted.starts_with("gl_") && module.built_in(data.decorations).is_some();
        if is_built_in || is_built_in_block(module, module.innermost_element(contents)) {
            return self.globals[global.index()].name = made(b'g', global.index());
        }
        let class = module.global_class(global);
        let is_interface = !matches!(class, StorageClass::Private | StorageClass::Workgroup)
            && super::ray_tracing::payload_qualifier(class).is_none();
        if wanted.is_empty()
            && is_interface
            && module.is_block(contents)
            && members.iter().any(|member| member.name != Symbol::EMPTY)
        {
            self.globals[global.index()].bare_members = Some(self.member_names.len() as u32);
            for member in members {
                let name = self.names.claim_symbol(module, member.name, made(b'u', self.member_names.len()));
                self.member_names.push(name);
            }
        }
        self.globals[global.index()].name = self.names.claim(wanted, made(b'g', global.index()));
    }

    /// A block's name goes to the block, so a plain struct of the same members gets a made-up one.
    fn name_type(&mut self, module: &Module, ty: Type) {
        if let Some(definition) = module.as_struct(ty).filter(|_| !module.is_block(ty)) {
            self.types[ty.index()].name = self.names.claim_symbol(module, definition.name, Name::Unassigned);
        }
        let pointee =
            module.pointee(ty).filter(|_| module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer));
        if let Some((pointee, definition)) = pointee.and_then(|pointee| Some((pointee, module.as_struct(pointee)?)))
            && self.types[pointee.index()].reference == Name::Unassigned
            && definition.name != Symbol::EMPTY
        {
            let wanted =
                format!("{}{}", module.string(definition.name), if module.is_block(pointee) { "" } else { "Ref" });
            self.types[pointee.index()].reference = self.names.claim(&wanted, Name::Unassigned);
        }
    }
}

impl Printer<'_> {
    pub(super) fn block_name(&self, global: Global) -> Name {
        let name = self.state.symbols.globals[global.index()].block;
        if name == Name::Unassigned { made(b'B', global.index()) } else { name }
    }

    fn name_or(&mut self, name: Name, letter: u8, number: usize) {
        self.name(if name == Name::Unassigned { made(letter, number) } else { name });
    }

    pub(super) fn function_name(&mut self, function: Func) {
        if function == self.entry.function {
            self.put("main")
        } else {
            self.name(self.state.symbols.functions[function.index()])
        }
    }

    pub(super) fn struct_name(&mut self, ty: Type) {
        let symbols = &mut self.state.symbols;
        if !std::mem::replace(&mut symbols.types[ty.index()].is_mentioned, true) {
            symbols.pending.push(Needed::Struct(ty));
        }
        self.name_or(self.state.symbols.types[ty.index()].name, b'S', ty.index());
    }

    pub(super) fn reference_name(&mut self, pointee: Type) {
        self.use_reference(pointee, Usage::empty());
        self.name_or(self.state.symbols.types[pointee.index()].reference, b'P', pointee.index());
    }

    pub(super) fn use_reference(&mut self, pointee: Type, usage: Usage) {
        let symbols = &mut self.state.symbols;
        let known = &mut symbols.types[pointee.index()].reference_usage;
        if known.is_empty() {
            symbols.pending.push(Needed::Reference(pointee));
        }
        *known |= usage | Usage::MENTIONED;
    }

    pub(super) fn use_constant(&mut self, constant: Constant) {
        let symbols = &mut self.state.symbols;
        if !std::mem::replace(&mut symbols.constants[constant.index()].1, true) {
            symbols.pending.push(Needed::Constant(constant));
        }
    }

    pub(super) fn constant_name(&mut self, constant: Constant) {
        self.use_constant(constant);
        self.name_or(self.state.symbols.constants[constant.index()].0, b'c', constant.index());
    }

    #[inline]
    pub(super) fn use_global(&mut self, global: Global, usage: Usage) -> GlobalSymbol {
        let symbols = &mut self.state.symbols;
        let symbol = &mut symbols.globals[global.index()];
        if symbol.usage.is_empty() {
            symbols.pending.push(Needed::Global(global));
        }
        symbol.usage |= usage | Usage::MENTIONED;
        *symbol
    }

    /// The name of a member of `ty`, or of the block with no instance name whose members start at `bare`.
    pub(super) fn member_name(&mut self, ty: Type, member: usize, bare: Option<u32>) {
        let State { symbols, out, .. } = &mut *self.state;
        if let Some(start) = bare {
            return symbols.names.write(symbols.member_names[start as usize + member], out);
        }
        if symbols.types[ty.index()].members == 0 {
            symbols.types[ty.index()].members = symbols.member_names.len() as u32 + 1;
            for (index, member) in self.module.members(ty).iter().enumerate() {
                symbols.member_names.push(symbols.members.claim(self.module.string(member.name), made(b'm', index)));
            }
            symbols.members.release(0);
        }
        symbols.members.write(symbols.member_names[symbols.types[ty.index()].members as usize - 1 + member], out);
    }
}

impl Needed {
    /// The declaration in the module that gives its place among the others.
    pub(super) fn declaration(self) -> Operand {
        match self {
            Self::Struct(ty) | Self::Reference(ty) | Self::Copier(ty) => Operand::Type(ty),
            Self::Constant(constant) => constant.into(),
            Self::Global(global) => global.into(),
        }
    }
}
