//! Whether WGSL can give a type the offsets and strides that it states.
//!
//! WGSL lays everything out as `std430` does, but `@size` can leave room after any member. The last member's makes a
//! struct fill an array's stride. A uniform buffer must also have its structs and array elements on multiples of 16.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula_ir::{Extent, Global, MatrixLayout, Module, Packing, Stride, Type, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

/// The longest array that Tint takes.
pub(super) const MAX_LENGTH: u64 = 65535;

/// The most bytes of a type that both Tint and naga take.
pub(super) const MAX_SIZE: u64 = i32::MAX as u64;

#[derive(Clone, Copy)]
struct Room {
    extent: Extent,
    suits_uniforms: bool,
}

struct Fit {
    room: Room,
    /// The members that need a `@size`, in order.
    sizes: SmallVec<[(u32, u32); 2]>,
}

#[derive(Default)]
pub(super) struct Layouts {
    structs: FxHashMap<Type, Option<Fit>>,
    /// For a struct, the stride of the first array of it, among the first `scanned` types.
    strides: FxHashMap<Type, u32>,
    scanned: usize,
    /// Of the structs that lie in no buffer.
    extents: FxHashMap<Type, Extent>,
}

impl Layouts {
    /// Whether a buffer can be declared as it is.
    pub(super) fn fits(&mut self, module: &Module, buffer: Global) -> bool {
        let room = self.room(module, module.contents(buffer), None);
        room.is_some_and(|it| it.suits_uniforms || is_storage_buffer(module, buffer))
    }

    /// The size of the member that has to come before a struct's own, if it needs one.
    pub(super) fn padding(&mut self, module: &Module, ty: Type) -> Option<u32> {
        let Some(first) = module.members(ty).first() else { return Some(4) };
        first.offset.filter(|&offset| offset > 0 && self.room(module, ty, None).is_some())
    }

    /// The `@size` of a member, if it needs one. Only a struct that has been found to fit has any.
    pub(super) fn size(&self, ty: Type, member: u32) -> Option<u32> {
        let sizes = &self.structs.get(&ty)?.as_ref()?.sizes;
        sizes.binary_search_by_key(&member, |it| it.0).ok().map(|index| sizes[index].1)
    }

    /// The room that WGSL gives a type, wherever it lies. Sizes saturate. Recursion is bounded by the depth of types.
    pub(super) fn extent(&mut self, module: &Module, ty: Type) -> Extent {
        match module.kind(ty) {
            TypeKind::Struct(_) if let Some(Some(fit)) = self.structs.get(&ty) => fit.room.extent,
            TypeKind::Struct(_) if let Some(&known) = self.extents.get(&ty) => known,
            TypeKind::Struct(id) => {
                let mut whole = Extent { size: 0, align: 1 };
                for member in &module.structs[id].members {
                    let part = self.extent(module, member.ty);
                    let offset = Extent { align: part.align, ..whole }.stride();
                    whole = Extent { size: offset.saturating_add(part.size), align: whole.align.max(part.align) };
                }
                // An empty one is given a word.
                *self.extents.entry(ty).or_insert(Extent { size: whole.stride().max(4), ..whole })
            }
            TypeKind::Array { element: part, .. } | TypeKind::Matrix { column: part, .. } => {
                let part = self.extent(module, part);
                Extent { size: part.stride().saturating_mul(module.part_count(ty).unwrap_or(1).into()), ..part }
            }
            _ => {
                let is_half = matches!(module.kind(module.component_type(ty)), TypeKind::Float { bits: 16, .. });
                Packing::Std430.vector(if is_half { 16 } else { 32 }, module.lanes(ty))
            }
        }
    }

    /// Recursion is bounded by the depth of types.
    fn room(&mut self, module: &Module, ty: Type, matrix: Option<MatrixLayout>) -> Option<Room> {
        let plain = |extent| Some(Room { extent, suits_uniforms: true });
        match module.kind(ty) {
            TypeKind::Struct(_) => {
                if let Some(known) = self.structs.get(&ty) {
                    return known.as_ref().map(|it| it.room);
                }
                let fit = self.fit(module, ty);
                self.structs.entry(ty).or_insert(fit).as_ref().map(|it| it.room)
            }
            TypeKind::Array { element, length, stride } => {
                let element = self.room(module, element, matrix)?;
                let count = length.map_or(Some(0), |it| module.default_bits(it)).filter(|&it| it <= MAX_LENGTH)?;
                let step = element.extent.stride();
                let extent = Extent { size: step.checked_mul(count)?, ..element.extent };
                let suits_uniforms = element.suits_uniforms && step.is_multiple_of(16) && count > 0;
                (stride == Stride::Implicit || stride == Stride::Bytes(step.try_into().ok()?))
                    .then_some(Room { extent, suits_uniforms })
            }
            _ if !matches!(
                module.kind(module.component_type(ty)),
                TypeKind::Int { bits: 32, .. } | TypeKind::Float { bits: 16 | 32, encoding: None }
            ) =>
            {
                None
            }
            TypeKind::Matrix { .. } => {
                let (column, count) = Packing::Std430.matrix(module, ty, false)?;
                matrix.filter(|it| !it.row_major && u64::from(it.stride) == column.stride())?;
                plain(Extent { size: column.stride() * count, ..column })
            }
            _ => plain(Packing::Std430.vector(module.bits(ty)?, module.lanes(ty))),
        }
    }

    fn fit(&mut self, module: &Module, ty: Type) -> Option<Fit> {
        let members = module.members(ty);
        let (mut start, mut sizes, mut suits_uniforms) = (members.first()?.offset?, SmallVec::new(), true);
        // Where the latest member ends, and where the next may start in a uniform buffer.
        let (mut end, mut free, mut align) = (u64::from(start), 0, if start > 0 { 4 } else { 1 });
        if (1..4).contains(&start) {
            return None;
        }
        for (index, member) in (0u32..).zip(members) {
            let (room, offset) = (self.room(module, member.ty, member.matrix)?, u64::from(member.offset?));
            if offset < end || !offset.is_multiple_of(room.extent.align) {
                return None;
            }
            if end.next_multiple_of(room.extent.align) != offset {
                sizes.push((index - 1, offset as u32 - start));
            }
            let is_aggregate = module.is_aggregate(member.ty);
            suits_uniforms &= room.suits_uniforms && offset >= free && (!is_aggregate || offset.is_multiple_of(16));
            (start, align) = (offset as u32, align.max(room.extent.align));
            end = offset.checked_add(room.extent.size).filter(|&it| it <= MAX_SIZE)?;
            free = if is_aggregate { end.next_multiple_of(16) } else { end };
        }
        let mut size = end.next_multiple_of(align);
        if let Some(stride) = self.stride(module, ty).filter(|&it| u64::from(it) > size && it <= i32::MAX as u32)
            && u64::from(stride).is_multiple_of(align)
            && !module.is_runtime_sized(ty)
        {
            sizes.push((members.len() as u32 - 1, stride - start));
            size = stride.into();
        }
        Some(Fit { room: Room { extent: Extent { size, align }, suits_uniforms }, sizes })
    }

    fn stride(&mut self, module: &Module, ty: Type) -> Option<u32> {
        if module.is_block(ty) {
            return None;
        }
        for array in module.all_types().skip(std::mem::replace(&mut self.scanned, module.type_count())) {
            if let TypeKind::Array { element, stride: Stride::Bytes(stride), .. } = module.kind(array) {
                self.strides.entry(element).or_insert(stride);
            }
        }
        self.strides.get(&ty).copied()
    }
}
