//! Places in memory, loads and stores.

use spirula_grammar::{Code, MemoryAccess, StorageClass};
use spirula_ir::{Flags, Global, Operand, Type, TypeKind};
use spirula_passes::legalize::{is_per_vertex, is_storage_buffer};

use super::Printer;
use super::features as f;
use super::symbols::Usage;
use crate::names::Name;
use crate::plan::Home;
use crate::print::prelude::*;
use crate::print::{Base, INT, Node, Precedence, Shape};

impl<'a> Printer<'a> {
    /// The base, indices and flags of an access chain.
    #[inline]
    fn chain(&self, pointer: Operand) -> Option<(Operand, &'a [Operand], Flags)> {
        let local = pointer.local().filter(|&local| self.body[local].op.is_access_chain())?;
        let (&base, indices) = self.body.operands(local).split_first()?;
        Some((base, indices, self.body[local].flags))
    }

    /// The variable or device address that a pointer starts from, and the first two indices into it.
    pub(super) fn root(&self, mut pointer: Operand) -> (Operand, [Option<Operand>; 2]) {
        let mut first = [None; 2];
        while let Some((base, indices, _)) = self.chain(pointer) {
            first = match *indices {
                [] => first,
                [only] => [Some(only), first[0]],
                [outer, inner, ..] => [Some(outer), Some(inner)],
            };
            pointer = base;
        }
        (pointer, first)
    }

    /// The composite that a pointer leads to a part of, and that part's index.
    pub(super) fn parent(&self, pointer: Operand) -> Option<(Type, Operand)> {
        let (base, indices, _) = self.chain(pointer)?;
        let (&last, path) = indices.split_last()?;
        let whole = self.module.pointee(self.type_of(base))?;
        Some((path.iter().try_fold(whole, |ty, &index| self.module.part_type(ty, self.module.number(index)))?, last))
    }

    /// Writes that composite.
    pub(super) fn place_of_parent(&mut self, pointer: Operand) {
        if let Some((base, [path @ .., _], flags)) = self.chain(pointer) {
            self.path(base, path, flags, None);
        }
    }

    /// Writes what a pointer points to.
    #[inline]
    pub(super) fn place(&mut self, pointer: Operand) {
        self.place_of_handle(pointer, None);
    }

    /// As [`place`](Self::place), saying for a combined sampler whether it compares, if that matters.
    pub(super) fn place_of_handle(&mut self, pointer: Operand, compared: Option<bool>) {
        if let Operand::Local(local) = pointer
            && self.body[local].op.code() == Code::Variable
        {
            return self.name(self.plan.name(local));
        }
        match self.chain(pointer) {
            Some((base, indices, flags)) => self.path(base, indices, flags, compared),
            None => self.whole(pointer, compared),
        }
    }

    fn path(&mut self, base: Operand, indices: &[Operand], flags: Flags, compared: Option<bool>) {
        let Some((&first, rest)) = indices.split_first() else { return self.place_of_handle(base, compared) };
        let ty = self.module.pointee(self.type_of(base)).unwrap_or(Type::VOID);
        if self.module.as_struct(ty).is_some() {
            self.member(base, first);
        } else if let Operand::Global(global) = base
            && is_per_vertex(self.module, self.entry.stage, global)
        {
            return self.vertex_part(global, first, rest);
        } else {
            self.place_of_handle(base, compared);
            let selects_descriptor = || {
                self.module.is_handle(ty)
                    || matches!(base, Operand::Global(_)) && self.module.is_block(self.module.innermost_element(ty))
            };
            if self.profile.is_open_gl() && selects_descriptor() {
                self.check_descriptor_index(base, ty, if self.module.is_handle(ty) { indices } else { &indices[..1] });
            }
            let is_marked = self
                .plan
                .inlined(self.body, first)
                .is_some_and(|(index, _)| self.body[index].op.code() == Code::CopyObject);
            if flags.contains(Flags::NON_UNIFORM) && selects_descriptor() && !is_marked {
                self.require(f::NON_UNIFORM);
                self.put("[nonuniformEXT(");
                self.index(first);
                self.put(")]");
            } else {
                self.part(ty, first);
            }
        }
        self.parts(self.module.part_type(ty, self.module.number(first)).unwrap_or(Type::VOID), rest);
    }

    fn check_descriptor_index(&mut self, base: Operand, ty: Type, indices: &[Operand]) {
        let is_storage = match base {
            Operand::Global(global) if is_storage_buffer(self.module, global) => true,
            _ => self.module.as_image(self.module.innermost_element(ty)).is_some_and(|image| image.storage),
        };
        self.require_if(
            indices.iter().any(|index| index.constant().is_none()),
            if is_storage { f::INDEXED_STORAGE } else { f::INDEXED_SAMPLERS },
        );
    }

    /// Writes a member of the struct that `pointer` points to, which may be a block with no instance name.
    pub(super) fn member(&mut self, pointer: Operand, index: Operand) {
        let ty = self.module.pointee(self.type_of(pointer)).unwrap_or(Type::VOID);
        let member = self.module.number(index).unwrap_or(0) as usize;
        if let Some(built_in) = self.module.members(ty).get(member).and_then(|it| self.module.built_in(it.decorations))
            && let (Operand::Global(global), [vertex, _]) = self.root(pointer)
            && let class @ (StorageClass::Input | StorageClass::Output) = self.module.global_class(global)
        {
            self.use_global(global, Usage::empty());
            return self.built_in(built_in, class, vertex);
        }
        if let Operand::Global(global) = pointer {
            let symbol = self.use_global(global, Usage::empty());
            if symbol.bare_members.is_some() {
                return self.member_name(ty, member, symbol.bare_members);
            }
        }
        self.place(pointer);
        self.put(".");
        self.member_name(ty, member, None);
    }

    fn whole(&mut self, pointer: Operand, compared: Option<bool>) {
        let TypeKind::Pointer { class, pointee: Some(pointee), .. } = self.module.kind(self.type_of(pointer)) else {
            return self.refuse("untyped pointers");
        };
        match pointer {
            Operand::Global(global) => self.global(global, compared),
            _ if class == StorageClass::PhysicalStorageBuffer => {
                self.value(pointer, Precedence::Postfix);
                self.put(if self.module.as_struct(pointee).is_some() { "" } else { ".value" });
            }
            Operand::Local(local) if self.plan.home(local) == Home::Variable(local) => self.name(self.plan.name(local)),
            _ => self.refuse("variable pointers"),
        }
    }

    fn global(&mut self, global: Global, compared: Option<bool>) {
        let (data, class) = (&self.module.globals[global], self.module.global_class(global));
        if class == StorageClass::UniformConstant {
            let compared = compared.unwrap_or_else(|| self.compares_by_default(global));
            self.use_global(global, if compared { Usage::COMPARED } else { Usage::NOT_COMPARED });
            return self.name(self.sampler_name(global, compared));
        }
        let symbol = self.use_global(global, Usage::empty());
        match self
            .module
            .built_in(data.decorations)
            .filter(|_| matches!(class, StorageClass::Input | StorageClass::Output))
        {
            Some(built_in) => self.built_in(built_in, class, None),
            None if self.is_legacy_color(global) => self.legacy_color_place(global),
            None if symbol.bare_members.is_some() => self.refuse("a pointer to a whole block"),
            None => self.name(symbol.name),
        }
    }

    fn compares_by_default(&self, global: Global) -> bool {
        let ty = self.module.innermost_element(self.module.contents(global));
        matches!(self.module.kind(ty), TypeKind::SampledImage(_))
            && self.module.as_image(ty).is_some_and(|image| image.depth == Some(true))
    }

    /// A combined sampler that is used against its type is declared once more, under a made-up name.
    pub(super) fn sampler_name(&self, global: Global, compared: bool) -> Name {
        let symbol = self.state.symbols.globals[global.index()];
        match symbol.block {
            _ if compared == self.compares_by_default(global) => symbol.name,
            Name::Unassigned => Name::Made(Some(b'h'), global.index() as u32),
            second => second,
        }
    }

    #[inline]
    pub(super) fn parts(&mut self, mut ty: Type, indices: &[Operand]) {
        for &index in indices {
            self.part(ty, index);
            ty = self.module.part_type(ty, self.module.number(index)).unwrap_or(Type::VOID);
        }
    }

    /// Writes the suffix that selects a part of `ty`.
    #[inline]
    pub(super) fn part(&mut self, ty: Type, index: Operand) {
        match (self.module.kind(ty), self.module.number(index)) {
            (TypeKind::Struct(_), Some(member)) => {
                self.put(".");
                self.member_name(ty, member as usize, None);
            }
            (TypeKind::Vector { count: count @ ..=4, .. }, Some(lane)) => {
                self.put(".");
                self.lane(lane.min(count - 1));
            }
            _ => self.element(ty, index),
        }
    }

    fn element(&mut self, ty: Type, index: Operand) {
        // GLSL rejects a constant index out of bounds, where SPIR-V leaves the access undefined.
        let last = self.module.part_count(ty).unwrap_or(1 << 31).saturating_sub(1);
        let number = index
            .literal()
            .map(u64::from)
            .or_else(|| self.module.scalar_bits(index))
            .map(|it| it.min(last.into()) as usize);
        match (self.module.kind(ty), number) {
            // glslang checks a constant index against the default length, or against one, but not a specialized index.
            (TypeKind::Array { length: Some(length), .. }, Some(number))
                if self.module.default_bits(length).is_none_or(|count| count <= number as u64) && number > 0 =>
            {
                self.put("[");
                self.state.out.number(number);
                self.put(" + 0 * ");
                self.value_as(length.into(), INT, Precedence::Unary);
                self.put("]");
            }
            // The same goes for a specialization constant's default as an index.
            (_, None)
                if index.constant().and_then(|it| self.module.default_bits(it)).is_some_and(|it| it > last.into()) =>
            {
                let unsigned = self.shape_of(index).signed(Some(false));
                self.put("[");
                self.value_as(index, unsigned, Precedence::Multiplicative);
                self.put(" % ");
                self.scalar(unsigned, u64::from(last) + 1, Precedence::Unary);
                self.put("]");
            }
            _ => {
                self.put("[");
                match number {
                    Some(number) => self.state.out.number(number),
                    None => self.index(index),
                }
                self.put("]");
            }
        }
    }

    fn index(&mut self, index: Operand) {
        let shape = self.shape_of(index);
        self.value_as(index, Shape { bits: 32, ..shape }, Precedence::Lowest);
    }

    /// Writes an image, a sampler or both. `compared` is as for [`place_of_handle`](Self::place_of_handle).
    pub(super) fn handle(&mut self, handle: Operand, compared: Option<bool>) {
        let Some(local) = handle.local() else { return self.refuse("an undefined image or sampler") };
        let node = self.node(local);
        match (self.plan.home(local), node.op.code()) {
            (Home::Variable(variable), _) => self.name(self.plan.name(variable)),
            (_, Code::Load)
                if self.module.kind(self.module.innermost_element(node.ty)) == self.module.kind(node.ty) =>
            {
                let is_combined = matches!(self.module.kind(node.ty), TypeKind::SampledImage(_));
                self.place_of_handle(node.operands[0], compared.filter(|_| is_combined));
            }
            (_, Code::Image) => match self.view().made_by(node.operands[0], Code::SampledImage) {
                Some(parts) => self.handle(parts[0], None),
                None => self.handle(node.operands[0], compared),
            },
            (_, Code::SampledImage) => self.combine(node, compared == Some(true)),
            (_, Code::ConvertUToAccelerationStructureKHR) => {
                self.handle_name(node.ty, false);
                self.group(true, |this| this.value_signed(node.operands[0], Some(false), Precedence::Lowest));
            }
            _ => self.refuse(format_args!("an image or sampler that {} chooses", node.op)),
        }
    }

    fn combine(&mut self, node: Node<'_>, compared: bool) {
        if self.is_combined(node.operands[0]) {
            return self.refuse("the image of a combined sampler with another sampler");
        }
        let is_marked = |operand: &Operand| operand.local().is_some_and(|local| self.is_non_uniform(local));
        let is_non_uniform = node.flags.contains(Flags::NON_UNIFORM) || node.operands.iter().any(is_marked);
        if is_non_uniform {
            self.require(f::NON_UNIFORM);
            self.put("nonuniformEXT");
        }
        self.group(is_non_uniform, |this| {
            this.handle_name(node.ty, compared);
            this.group(true, |this| this.commas(node.operands, |this, &part| this.handle(part, None)));
        });
    }

    fn is_non_uniform(&self, load: spirula_ir::Local) -> bool {
        let chain = self.body.operands(load).first().and_then(|&pointer| self.chain(pointer));
        chain.is_some_and(|(.., flags)| flags.contains(Flags::NON_UNIFORM))
    }

    /// Whether an image is written as a combined sampler.
    pub(super) fn is_combined(&self, image: Operand) -> bool {
        self.view()
            .made_by(image, Code::Image)
            .is_some_and(|from| self.view().made_by(from[0], Code::SampledImage).is_none())
    }

    /// The shape that GLSL gives the value behind a pointer, if that differs from the module's, as a built-in's may.
    #[inline(always)]
    pub(super) fn other_shape(&self, pointer: Operand, value: Type) -> Option<Shape> {
        self.module.sign(value)?;
        let class = self.module.storage_class(self.type_of(pointer))?;
        matches!(class, StorageClass::Input | StorageClass::Output).then(|| self.interface_shape(pointer, value))?
    }

    fn interface_shape(&self, pointer: Operand, value: Type) -> Option<Shape> {
        let shape = Some(self.shape(value)).filter(|it| it.sign().is_some())?;
        let stored = match self.built_in_sign(pointer) {
            // Attributes are always floats there.
            None if self.profile.is_legacy() => Shape { base: Base::Float, ..shape },
            sign => shape.signed(sign),
        };
        (stored != shape).then_some(stored)
    }

    #[inline(never)]
    pub(super) fn load(&mut self, node: Node<'_>, context: Precedence) {
        let pointer = node.operands[0];
        self.note_access(pointer, node.operands.get(1));
        match self.other_shape(pointer, node.ty) {
            Some(stored) => self.convert(stored, self.shape(node.ty), context, |this, _| this.place(pointer)),
            None => self.place(pointer),
        }
    }

    /// Passes what an access says about itself on to its variable.
    #[inline]
    pub(super) fn note_access(&mut self, pointer: Operand, mask: Option<&Operand>) {
        let Some(access) = mask.and_then(|mask| mask.literal()).map(MemoryAccess) else { return };
        let mut usage = Usage::empty();
        usage.set(Usage::VOLATILE, access.contains(MemoryAccess::Volatile));
        let ordered =
            MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible | MemoryAccess::NonPrivatePointer;
        usage.set(Usage::COHERENT, access.intersects(ordered));
        self.note_usage(pointer, usage);
    }

    pub(super) fn note_usage(&mut self, pointer: Operand, usage: Usage) {
        if usage.is_empty() {
            return;
        }
        match self.root(pointer).0 {
            Operand::Global(global) => _ = self.use_global(global, usage),
            root => {
                if let TypeKind::Pointer {
                    class: StorageClass::PhysicalStorageBuffer, pointee: Some(pointee), ..
                } = self.module.kind(self.type_of(root))
                {
                    self.use_reference(pointee, usage);
                }
            }
        }
    }
}
