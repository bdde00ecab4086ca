//! The names of module-level things, and what the declarations have to supply besides.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use spirula_directx::shader::Assignment;
use spirula_grammar::{ExecutionModel as Stage, StorageClass};
use spirula_ir::{Func, Global, Module, Operand, Type, TypeKind};

use super::{Printer, reserved};
use crate::print::{Naming, Page, Print, Symbols, Types};

/// Globals that share a declaration share its name.
pub(super) fn claim(module: &Module, functions: &[Func], resources: &Assignment) -> Box<Symbols> {
    let declared_as = |global| resources.index_of(global).map_or(global, |it| resources.declarations[it].0);
    Symbols::new(module, functions, [reserved::is_reserved, reserved::is_keyword], declared_as)
}

#[derive(Default)]
pub(super) struct Needs {
    /// The aggregates that need a function to construct them.
    pub(super) constructed: FxHashSet<Type>,
    /// Those that need one to choose between two, which `?:` cannot.
    pub(super) selected: FxHashSet<Type>,
    /// The structs that are declared a second time, for a constant buffer.
    pub(super) layouts: FxHashSet<Type>,
    /// For each struct, whether it would be, once that has been asked.
    has_layout: SmallVec<[Option<bool>; 16]>,
    /// For each input and output block, the [`member_bit`] of each member that has been mentioned.
    pub(super) used_members: SmallVec<[u64; 16]>,
    /// For each global, whether it has turned out to need nothing but its name.
    pub(super) is_bare: SmallVec<[bool; 32]>,
    /// The globals that are parameters of `main`, which every function is passed.
    pub(super) passed: Vec<Global>,
}

/// Only built-ins are left out if unused, and no block has so many that they share the last bit.
pub(super) fn member_bit(member: u32) -> u64 {
    1 << member.min(63)
}

impl Needs {
    pub(super) fn new(module: &Module) -> Self {
        let entry = &module.entry_points[0];
        let count = module.globals.len();
        let has_layout = smallvec![None; module.structs.len()];
        let needs =
            Self { has_layout, used_members: smallvec![0; count], is_bare: smallvec![false; count], ..Self::default() };
        if entry.stage <= Stage::GLCompute {
            return needs;
        }
        let is_passed = |global: &Global| match module.global_class(*global) {
            StorageClass::IncomingRayPayloadKHR | StorageClass::IncomingCallableDataKHR => true,
            StorageClass::HitAttributeKHR => entry.stage != Stage::IntersectionKHR,
            class => class == StorageClass::TaskPayloadWorkgroupEXT && entry.stage == Stage::MeshEXT,
        };
        Self { passed: entry.interface.iter().copied().filter(is_passed).take(3).collect(), ..needs }
    }
}

impl Printer<'_> {
    /// A global, where its contents are meant.
    #[inline]
    pub(super) fn variable_name(&mut self, global: Global) {
        self.global_name(global);
        (0..self.extra_dimensions(global)).for_each(|_| self.put("[0]"));
    }

    /// DXC splits group-shared vectors, matrices and structs into arrays of scalars. If constants fill one of those, it
    /// makes them an initializer, which group-shared memory cannot have. It leaves arrays of arrays alone, so such a
    /// variable gets dimensions of length 1.
    #[inline]
    pub(super) fn extra_dimensions(&self, global: Global) -> usize {
        if self.entry.stage < Stage::GLCompute { 0 } else { self.shared_dimensions(global) }
    }

    fn shared_dimensions(&self, global: Global) -> usize {
        match self.module.global_class(global) {
            StorageClass::Workgroup => {}
            StorageClass::Output if self.entry.stage == Stage::MeshEXT => {}
            _ => return 0,
        }
        let (mut ty, mut dimensions) = (self.module.contents(global), 0);
        while let TypeKind::Array { element, .. } = self.module.kind(ty) {
            (ty, dimensions) = (element, dimensions + 1);
        }
        match self.module.kind(ty) {
            TypeKind::Struct(_) => 2usize.saturating_sub(dimensions),
            TypeKind::Vector { .. } | TypeKind::Matrix { .. } => 1usize.saturating_sub(dimensions),
            _ => 0,
        }
    }

    /// A type as a constant buffer holds it.
    pub(super) fn layout_name(&mut self, ty: Type) {
        if !self.has_layout(ty) {
            return self.type_name(ty);
        }
        self.state.needs.layouts.insert(ty);
        self.put("spirula_layout_");
        self.name(self.state.symbols.types[ty.index()].name);
    }

    /// DXC copies an array of matrices as bytes, even to one of the other order. So a struct that holds a `row_major`
    /// array has two declarations: one for the buffer, whose matrices are read one by one, and one for values.
    pub(super) fn has_layout(&mut self, ty: Type) -> bool {
        let (TypeKind::Struct(id), true) = (self.module.kind(ty), self.state.packer.fits(ty)) else { return false };
        if let Some(known) = self.state.needs.has_layout[id.index()] {
            return known;
        }
        let has = self.module.structs[id].members.iter().any(|member| {
            let element = self.module.innermost_element(member.ty);
            match self.module.kind(element) {
                TypeKind::Matrix { .. } => element != member.ty && member.matrix.is_some_and(|it| !it.row_major),
                TypeKind::Struct(_) => self.has_layout(element),
                _ => false,
            }
        });
        *self.state.needs.has_layout[id.index()].insert(has)
    }
}

impl<'a> Naming<'a> for Printer<'a> {
    const MAIN: &'static str = "shader_main";

    #[inline]
    fn symbols(&mut self) -> (&mut Symbols, &mut Page) {
        (&mut self.state.symbols, &mut self.state.out)
    }

    fn element_at(&mut self, whole: Type, index: Operand) {
        if matches!(self.module.kind(whole), TypeKind::CooperativeMatrix { .. }) {
            return self.refuse_type(whole);
        }
        self.put("[");
        // Compilers reject a constant index past the end, even in code that never runs.
        let last = self.module.part_count(whole).map_or(u32::MAX, |it| it.max(1) - 1);
        match self.module.number(index) {
            Some(number) => self.state.out.number(number.min(last)),
            None => self.index(index),
        }
        self.put("]");
    }
}
