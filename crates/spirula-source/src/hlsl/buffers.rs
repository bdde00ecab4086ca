//! Places in memory, and accesses to buffers by bytes.

use smallvec::SmallVec;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Flags, Global, Local, Operand, Stride, Type, TypeKind};
use spirula_passes::legalize::is_constant_buffer;

use super::symbols::member_bit;
use super::{Printer, built_ins, rays};
use crate::plan::Home;
use crate::print::prelude::*;
use crate::print::{Base, Precedence, Shape, UINT};

/// A pointer, taken apart.
pub(super) struct Path {
    pub(super) root: Operand,
    indices: SmallVec<[Operand; 8]>,
    is_non_uniform: bool,
}

impl Printer<'_> {
    pub(super) fn path(&self, pointer: Operand) -> Path {
        let mut path = Path { root: pointer, indices: SmallVec::new(), is_non_uniform: false };
        while let Some(chain) = path.root.local().filter(|&it| self.body[it].op.is_access_chain()) {
            let operands = self.body.operands(chain);
            path.indices.extend(operands[1..].iter().rev().copied());
            path.is_non_uniform |= self.body[chain].flags.contains(Flags::NON_UNIFORM);
            path.root = operands[0];
        }
        path.indices.reverse();
        path
    }

    /// What a pointer points to.
    pub(super) fn place(&mut self, pointer: Operand) {
        if !self.short_place(pointer) {
            let path = self.path(pointer);
            self.follow(path.root, &path.indices, path.is_non_uniform);
        }
    }

    /// Writes a variable, or a part of one that one chain of constants selects. Returns whether it is such a place.
    #[inline]
    fn short_place(&mut self, pointer: Operand) -> bool {
        let Some(local) = pointer.local() else {
            match pointer {
                Operand::Global(global) if self.state.needs.is_bare[global.index()] => self.global_name(global),
                _ => self.follow(pointer, &[], false),
            }
            return true;
        };
        let is_variable = |it: Operand| it.local().is_none_or(|it| self.body[it].op.code() == Code::Variable);
        match self.body[local].op.code() {
            Code::Variable => self.name(self.plan.name(local)),
            Code::AccessChain
                if let [root, indices @ ..] = self.body.operands(local)
                    && is_variable(*root)
                    && self.body[local].flags.is_empty()
                    && indices.iter().all(|it| it.constant().is_some()) =>
            {
                self.follow(*root, indices, false)
            }
            _ => return false,
        }
        true
    }

    /// As [`place`](Self::place), where it is only read.
    #[inline]
    fn read(&mut self, pointer: Operand) {
        if self.short_place(pointer) {
            return;
        }
        let path = self.path(pointer);
        let Some((depth, whole)) = self.needs_copy(&path) else {
            return self.follow(path.root, &path.indices, path.is_non_uniform);
        };
        self.type_name(whole);
        self.group(true, |this| this.follow(path.root, &path.indices[..depth], path.is_non_uniform));
        self.parts(whole, &path.indices[depth..]);
    }

    /// DXC miscompiles a variable index into a constant buffer's matrix or a group-shared vector, but not one into a
    /// copy. This gives the number of steps to such a one, and its type.
    #[inline]
    fn needs_copy(&self, path: &Path) -> Option<(usize, Type)> {
        let Operand::Global(global) = path.root else { return None };
        let last_variable = path.indices.iter().rposition(|it| it.local().is_some())?;
        let mut ty = self.module.contents(global);
        for (depth, &index) in path.indices[..=last_variable].iter().enumerate() {
            match self.module.kind(ty) {
                TypeKind::Matrix { .. } if is_constant_buffer(self.module, global) => return Some((depth, ty)),
                TypeKind::Vector { .. } if self.module.global_class(global) == StorageClass::Workgroup => {
                    return Some((depth, ty));
                }
                _ => ty = self.module.part_type(ty, self.module.number(index))?,
            }
        }
        None
    }

    fn follow(&mut self, root: Operand, mut indices: &[Operand], is_non_uniform: bool) {
        let (class, mut ty) = match self.module.kind(self.type_of(root)) {
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                return self.refuse("device addresses");
            }
            TypeKind::Pointer { class, pointee: Some(ty), .. } if ty != Type::VOID => (class, ty),
            _ => return self.refuse("descriptor heaps and other untyped pointers"),
        };
        match root {
            Operand::Global(global) => {
                match class {
                    StorageClass::Input | StorageClass::Output => self.varying(global, ty, indices),
                    StorageClass::UniformConstant | StorageClass::Uniform => self.global_name(global),
                    _ => {
                        self.variable_name(global);
                        if rays::is_wrapped(self.module, global) {
                            self.put(".value");
                        }
                    }
                }
                let is_resource = is_non_uniform && self.resources.index_of(global).is_some();
                while let (true, TypeKind::Array { element, .. }, [index, rest @ ..]) =
                    (is_resource, self.module.kind(ty), indices)
                {
                    self.put("[NonUniformResourceIndex(");
                    self.index(*index);
                    self.put(")]");
                    (ty, indices) = (element, rest);
                }
            }
            Operand::Local(local)
                if class == StorageClass::Function && self.plan.home(local) == Home::Variable(local) =>
            {
                self.name(self.plan.name(local))
            }
            _ => return self.refuse("variable pointers"),
        }
        if !indices.is_empty() {
            self.parts(ty, indices);
        }
    }

    /// Writes an input or output of type `ty`, and notes which of its members the indices lead to.
    fn varying(&mut self, global: Global, mut ty: Type, indices: &[Operand]) {
        if let Some((call, model)) =
            self.module.built_in(self.module.globals[global].decorations).and_then(built_ins::changing)
        {
            self.require(model, call);
            return self.put(call);
        }
        self.state.needs.is_bare[global.index()] = !self.module.is_aggregate(ty) && self.extra_dimensions(global) == 0;
        if self.module.is_aggregate(ty) {
            let mut indices = indices.iter();
            while let TypeKind::Array { element, .. } = self.module.kind(ty) {
                (ty, _) = (element, indices.next());
            }
            let member = indices.next().and_then(|&it| self.module.number(it));
            self.state.needs.used_members[global.index()] |= member.map_or(u64::MAX, member_bit);
        }
        self.variable_name(global);
    }

    /// The buffer and the offset, if the pointer is one that counts bytes.
    #[inline]
    pub(super) fn byte_address(&self, pointer: Operand) -> Option<(Operand, Operand)> {
        let chain = pointer.local().filter(|&it| self.body[it].op.code() == Code::UntypedAccessChainKHR)?;
        match *self.body.operands(chain) {
            [Operand::Type(bytes), buffer, offset]
                if matches!(self.module.kind(bytes), TypeKind::Array { stride: Stride::Bytes(1), .. }) =>
            {
                Some((buffer, offset))
            }
            _ => None,
        }
    }

    /// `buffer.Method(offset`, for a value of this shape. Words have methods of their own, which every compiler knows.
    fn open_access(&mut self, (buffer, offset): (Operand, Operand), method: &str, shape: Shape) {
        self.place(buffer);
        self.put(method);
        if shape.bits != 32 {
            self.require(62, "16 or 64 bits in a storage buffer");
            self.put("<");
            self.shape_name(shape);
            self.put(">");
        } else if shape.lanes > 1 {
            self.state.out.number(shape.lanes);
        }
        self.put("(");
        self.value(offset, Precedence::Lowest);
    }

    #[inline]
    pub(super) fn load(&mut self, pointer: Operand, ty: Type, context: Precedence) {
        match self.byte_address(pointer) {
            Some(address) => self.load_bytes(address, ty, context),
            None if self.module.is_handle(ty) => self.refuse_type(ty),
            None => self.read(pointer),
        }
    }

    fn load_bytes(&mut self, address: (Operand, Operand), ty: Type, context: Precedence) {
        let shape = self.shape(ty);
        let stored = if shape.bits == 32 { UINT.times(shape.lanes) } else { shape };
        let access = |this: &mut Self| {
            this.open_access(address, ".Load", stored);
            this.put(")");
        };
        match shape.base {
            Base::Other => self.refuse_type(ty),
            Base::Float if stored != shape => self.reinterpret(stored, shape, access),
            _ => self.convert(stored, shape, context, |this, _| access(this)),
        }
    }

    pub(super) fn store_bytes(&mut self, address: (Operand, Operand), value: Operand) {
        let shape = self.shape_of(value);
        let stored = if shape.bits == 32 { UINT.times(shape.lanes) } else { shape };
        self.open_access(address, ".Store", stored);
        self.put(", ");
        match shape.base {
            Base::Other => self.refuse_type(self.type_of(value)),
            Base::Float if stored != shape => {
                self.reinterpret(shape, stored, |this| this.value(value, Precedence::Lowest))
            }
            _ => self.value_as(value, stored, Precedence::Lowest),
        }
        self.put(")");
    }

    /// The number of whole elements after the start of a block's last member.
    pub(super) fn array_length(&mut self, local: Local) {
        let block = self.body.operands(local)[0];
        let last = self.module.pointee(self.type_of(block)).and_then(|ty| self.module.members(ty).last());
        let Some((Some(offset), TypeKind::Array { stride: Stride::Bytes(stride @ 1..), .. })) =
            last.map(|it| (it.offset, self.module.kind(it.ty)))
        else {
            return self.refuse("the length of this array");
        };
        let (buffer, length) =
            (self.spelled(|this| this.place(block)), self.spelled(|this| this.value(local.into(), Precedence::Lowest)));
        self.put(&format!("{{ uint spirula_size; {buffer}.GetDimensions(spirula_size); {length} = (max(spirula_size, {offset}u) - {offset}u) / {stride}u; }}"));
    }
}
