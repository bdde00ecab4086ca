//! Puts the file together: declares what the functions mentioned, and what those declarations mention in turn.

use std::ops::Range;

use spirula_grammar::{Decoration, MemoryModel, StorageClass};
use spirula_ir::{ConstantKind, Decorations, Global, Numbering, Operand, Type};

use super::features as f;
use super::ray_tracing::payload_qualifier;
use super::symbols::{Needed, Usage};
use super::{Printer, Profile};
use crate::print::Precedence;
use crate::print::prelude::*;

/// The parts of the file before the functions, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Macros,
    Modes,
    ForwardReferences,
    TypesAndConstants,
    References,
    Resources,
    Inputs,
    Outputs,
    Variables,
    Intrinsics,
    Copiers,
}

/// One declaration's place in the file, and its text in the output buffer.
type Piece = (Section, u32, Range<usize>);

/// The position of each type, constant and global among the module's declarations.
struct Ranks {
    ranks: Vec<u32>,
    numbering: Numbering,
}

impl Ranks {
    fn new(module: &spirula_ir::Module) -> Self {
        let numbering = Numbering::new(module);
        let mut ranks = Self { ranks: vec![0; numbering.count()], numbering };
        (0..).zip(module.declarations()).for_each(|(rank, &declaration)| *ranks.of(declaration) = rank);
        ranks
    }

    fn of(&mut self, declaration: Operand) -> &mut u32 {
        &mut self.ranks[self.numbering.index(declaration).unwrap_or(0)]
    }
}

impl Printer<'_> {
    /// The whole file, given that the output so far holds the functions.
    pub(super) fn assemble(&mut self) {
        let functions = 0..self.state.out.bytes.len();
        let (mut pieces, mut ranks) = (Vec::with_capacity(32), Ranks::new(self.module));
        if self.profile.is_open_gl() {
            self.assign_slots();
        }
        self.piece(&mut pieces, Section::Modes, 0, Self::modes);
        self.piece(&mut pieces, Section::Intrinsics, 0, Self::declare_intrinsics);
        self.declare_pending(&mut pieces, &mut ranks);
        self.declare_unused(&mut pieces, &mut ranks);
        for (section, class) in [(Section::Inputs, StorageClass::Input), (Section::Outputs, StorageClass::Output)] {
            self.piece(&mut pieces, section, u32::MAX, |this| this.redeclare_vertex_block(class));
        }
        self.declare_pending(&mut pieces, &mut ranks);
        self.piece(&mut pieces, Section::Resources, u32::MAX, Self::declare_supplied_built_ins);
        self.piece(&mut pieces, Section::Macros, 0, Self::declare_macros);
        pieces.sort_unstable_by_key(|piece| (piece.0, piece.1));

        let is_vulkan_model = self.module.memory_model == MemoryModel::Vulkan && !self.profile.is_open_gl();
        self.require_if(is_vulkan_model, f::MEMORY_SCOPES);
        let (text, file) = (self.state.out.turn(512), &mut *self.state.out);
        match self.profile {
            Profile::Vulkan => file.put("#version 460\n"),
            Profile::Es(version @ 300..) => file.put(&format!("#version {version} es\n")),
            Profile::Desktop(version) | Profile::Es(version) => file.put(&format!("#version {version}\n")),
        }
        self.state.extensions.write(file);
        file.put(if is_vulkan_model { "#pragma use_vulkan_memory_model\n" } else { "" });
        file.put(if self.profile.is_es() { "\nprecision highp float;\nprecision highp int;\n" } else { "" });
        let mut previous = None;
        for (section, _, range) in pieces {
            let has_braces = memchr::memchr(b'{', &text[range.clone()]).is_some();
            if previous != Some((section, false)) || has_braces {
                file.separate();
            }
            file.bytes.extend_from_slice(&text[range]);
            previous = Some((section, has_braces));
        }
        file.separate();
        file.bytes.extend_from_slice(&text[functions]);
    }

    fn piece(&mut self, pieces: &mut Vec<Piece>, section: Section, rank: u32, write: impl FnOnce(&mut Self)) {
        let start = self.state.out.bytes.len();
        write(self);
        if self.state.out.bytes.len() > start {
            pieces.push((section, rank, start..self.state.out.bytes.len()));
        }
    }

    fn declare_pending(&mut self, pieces: &mut Vec<Piece>, ranks: &mut Ranks) {
        let mut next = 0;
        while let Some(&needed) = self.state.symbols.pending.get(next) {
            if self.is_too_long() {
                break;
            }
            next += 1;
            let rank = *ranks.of(needed.declaration());
            match needed {
                Needed::Struct(ty) => {
                    self.piece(pieces, Section::TypesAndConstants, rank, |this| this.declare_struct(ty))
                }
                Needed::Copier(ty) => self.piece(pieces, Section::Copiers, rank, |this| this.declare_copier(ty)),
                Needed::Constant(constant) => {
                    self.state.out.offset = self.module.constants[constant].offset;
                    self.piece(pieces, Section::TypesAndConstants, rank, |this| this.declare_constant(constant));
                }
                Needed::Reference(pointee) => {
                    self.piece(pieces, Section::ForwardReferences, rank, |this| this.announce_reference(pointee));
                    self.piece(pieces, Section::References, rank, |this| this.declare_reference(pointee));
                }
                Needed::Global(global) => {
                    let section = match self.module.global_class(global) {
                        StorageClass::Input => Section::Inputs,
                        StorageClass::Output => Section::Outputs,
                        StorageClass::Private | StorageClass::Workgroup => Section::Variables,
                        class if payload_qualifier(class).is_some() => Section::Variables,
                        _ => Section::Resources,
                    };
                    self.piece(pieces, section, rank, |this| this.declare_global(global));
                }
            }
        }
        self.state.symbols.pending.clear();
    }

    /// Keeps the inputs, outputs, resources and specialization constants that nothing uses, where they are plain enough
    /// not to cost the shader its translation or an extension.
    fn declare_unused(&mut self, pieces: &mut Vec<Piece>, ranks: &mut Ranks) {
        let module = self.module;
        let mut plain = rustc_hash::FxHashMap::default();
        for &global in &self.entry.interface {
            let has = |kind| module.has_decoration(module.globals[global].decorations, kind);
            if self.state.symbols.globals[global.index()].usage.is_empty() {
                // The next stage may read any output, and would not link without it.
                let is_output = module.global_class(global) == StorageClass::Output;
                if is_output
                    || !self.profile.is_open_gl()
                        && (module.global_class(global) == StorageClass::Input && has(Decoration::Location)
                            || has(Decoration::Binding))
                        && self.is_plain(module.contents(global), &mut plain)
                {
                    self.use_global(global, Usage::empty());
                }
            }
        }
        self.declare_pending(pieces, ranks);
        if self.profile.is_open_gl() {
            return;
        }
        for (constant, data) in module.constants.iter() {
            let id = module.decoration_number(data.decorations, Decoration::SpecId);
            let is_new = |id| !self.state.symbols.specialized.contains_key(&id) && self.workgroup_axis(id).is_none();
            if id.is_some_and(is_new) && module.bits(data.ty).is_none_or(|bits| bits == 32) {
                self.use_constant(constant);
                self.declare_pending(pieces, ranks);
            }
        }
    }

    /// Whether core GLSL has everything that a type is made of.
    fn is_plain(&self, ty: Type, known: &mut rustc_hash::FxHashMap<Type, bool>) -> bool {
        let (module, element) = (self.module, self.module.innermost_element(ty));
        if let Some(image) = module.as_image(element) {
            return module.bits(image.texel) == Some(32) && ty == element;
        }
        if module.as_struct(element).is_none() {
            return module.kind(ty) == spirula_ir::TypeKind::Sampler
                || module.bits(element) == Some(32) && module.lanes(element) <= 4;
        }
        if let Some(&answer) = known.get(&element) {
            return answer;
        }
        let members = module.members(element);
        let answer = !members.is_empty() && members.iter().all(|member| self.is_plain(member.ty, known));
        known.insert(element, answer);
        answer
    }

    fn declare_struct(&mut self, ty: Type) {
        self.state.out.offset = self.module.type_offset(ty);
        self.put("struct ");
        self.struct_name(ty);
        self.members(ty, None, false, |_, _| {});
        self.put(";\n");
    }

    /// `{ … }`, with `qualify` writing what stands before each member's type.
    pub(super) fn members(
        &mut self,
        ty: Type,
        bare: Option<u32>,
        may_end_open: bool,
        mut qualify: impl FnMut(&mut Self, usize),
    ) {
        let members = self.module.members(ty);
        self.state.out.open();
        if members.is_empty() {
            self.put("    int empty;\n");
        }
        for index in 0..members.len() {
            if self.is_too_long() {
                break;
            }
            self.state.out.indent();
            qualify(self, index);
            self.declare_member(ty, index, bare, may_end_open && index + 1 == members.len());
        }
        self.state.out.close();
    }

    /// A member from its type on.
    pub(super) fn declare_member(&mut self, ty: Type, index: usize, bare: Option<u32>, may_be_open: bool) {
        let member = self.module.members(ty)[index];
        self.decorated_precision(member.decorations, member.ty);
        self.element_name(member.ty);
        self.put(" ");
        self.member_name(ty, index, bare);
        if may_be_open {
            self.open_dimensions(member.ty)
        } else {
            self.dimensions(member.ty)
        }
        self.put(";\n");
    }

    fn declare_global(&mut self, global: Global) {
        let (data, class) = (&self.module.globals[global], self.module.global_class(global));
        self.state.out.offset = data.offset;
        self.check_variable_decorations(data.decorations);
        match class {
            _ if self.module.pointee(data.ty).is_none() => self.refuse("untyped pointers"),
            StorageClass::Input | StorageClass::Output => self.declare_interface(global, class),
            StorageClass::UniformConstant => self.declare_handle(global),
            _ if self.is_loose(global) => self.declare_loose_block(global),
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::ShaderRecordBufferKHR => self.declare_buffer(global, class),
            StorageClass::Private | StorageClass::Workgroup => self.declare_variable(global, class),
            _ => match payload_qualifier(class) {
                Some(qualifier) => {
                    self.payload_qualifiers(global, qualifier);
                    self.declare_variable(global, class);
                }
                None => self.refuse(format_args!("the storage class {class}")),
            },
        }
    }

    fn declare_variable(&mut self, global: Global, class: StorageClass) {
        let (ty, symbol) = (self.module.contents(global), self.state.symbols.globals[global.index()]);
        let is_shared = class == StorageClass::Workgroup;
        if is_shared && self.module.is_block(ty) {
            return self.refuse("workgroup memory with an explicit layout");
        }
        self.put(if is_shared { "shared " } else { "" });
        self.decorated_precision(self.module.globals[global].decorations, ty);
        self.element_name(ty);
        self.put(" ");
        self.name(symbol.name);
        self.dimensions(ty);
        let initializer = self.module.globals[global].initializer;
        match initializer.filter(|&value| !self.module.is_undefined(value)) {
            // Workgroup memory can only start as zeros.
            Some(value)
                if is_shared
                    || self.module.is_aggregate(ty)
                        && value.constant().is_some_and(|it| self.module.constants[it].kind == ConstantKind::Null)
                        && self.is_long_zero(ty) =>
            {
                self.require(f::NULL_INITIALIZER);
                self.put(" = {}");
            }
            Some(value) => {
                self.put(" = ");
                self.value(value, Precedence::Lowest);
            }
            None => {}
        }
        self.put(";\n");
    }

    /// Refuses a decoration of a variable or member that is neither printed nor harmless to leave out.
    pub(super) fn check_variable_decorations(&mut self, decorations: Decorations) {
        use Decoration as D;
        for decorated in self.module.decorations(decorations) {
            let is_known = matches!(
                decorated.kind,
                D::Location
                    | D::Component
                    | D::Index
                    | D::Binding
                    | D::DescriptorSet
                    | D::InputAttachmentIndex
                    | D::BuiltIn
                    | D::Flat
                    | D::NoPerspective
                    | D::Centroid
                    | D::Sample
                    | D::Invariant
                    | D::PerVertexKHR
                    | D::PerPrimitiveEXT
                    | D::Patch
                    | D::Stream
                    | D::Offset
                    | D::XfbBuffer
                    | D::XfbStride
                    | D::Coherent
                    | D::Volatile
                    | D::Restrict
                    | D::NonWritable
                    | D::NonReadable
                    | D::RelaxedPrecision
                    | D::Aliased
                    | D::AliasedPointer
                    | D::RestrictPointer
                    | D::NonUniform
                    | D::Uniform
                    | D::UserSemantic
                    | D::UserTypeGOOGLE
                    | D::CounterBuffer
                    | D::NoContraction
                    | D::Alignment
            );
            if !is_known {
                self.refuse(format_args!("the decoration {}", decorated.kind));
            }
        }
    }

    /// Writes `layout(…) `, or nothing if no item is left.
    #[inline(always)]
    pub(super) fn layout<'w>(&mut self, items: impl IntoIterator<Item = Qualifier<'w>>) {
        let mut is_open = false;
        for item in items {
            let (word, number) = match item {
                Qualifier::Word(word) if !word.is_empty() => (word, None),
                Qualifier::Number(word, Some(number)) => (word, Some(number)),
                _ => continue,
            };
            self.state.out.put_start(if is_open { b",       " } else { b"layout( " }, if is_open { 2 } else { 7 });
            is_open = true;
            self.put(word);
            if let Some(number) = number {
                self.put(" = ");
                self.state.out.number(number);
            }
        }
        self.put(if is_open { ") " } else { "" });
    }
}

/// One item of a `layout(…)`. An empty word or a missing number leaves it out.
#[derive(Clone, Copy)]
pub(super) enum Qualifier<'a> {
    Word(&'a str),
    Number(&'a str, Option<u32>),
}
