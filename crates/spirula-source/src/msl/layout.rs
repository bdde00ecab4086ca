//! How a buffer's types are declared, so that C++ puts each part where the module says that it is.
//!
//! A vector is packed where its usual alignment or size does not fit. A matrix with a stride of its own is an array of
//! vectors, an element with room after it is wrapped, and gaps become padding. What is thereby unlike its value is
//! loaded and stored part by part. So is what has gaps, which a store must leave alone.
//!
//! No array of C++ lets the next member into the room after its last element, as HLSL's constant buffers do. Such a
//! one is *clipped*: only its first element is declared, and the others are reached from there.

use std::ops::Range;

use smallvec::SmallVec;
use spirula_grammar::{Decoration, StorageClass};
use spirula_ir::{Global, MatrixLayout, Module, Operand, Stride, Type, TypeKind, View};
use spirula_passes::legalize::is_storage_buffer;

/// That of the widest vector.
const MAX_ALIGN: u32 = 32;

/// A part of a buffer, with all that decides its declaration.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) ty: Type,
    pub(super) matrix: Option<MatrixLayout>,
    /// The most alignment that its type may have.
    align: u32,
    /// The most bytes that it may take.
    room: u32,
    /// A vector of three is then packed, since storing the usual one writes four components.
    is_written: bool,
    /// Whether it is a column of a row-major matrix.
    pub(super) is_scattered: bool,
}

/// What C++ makes of a declaration. A size of zero stands for a type with no data, which is left out.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) size: u64,
    align: u64,
    /// Whether it is declared as its values are.
    pub(super) is_plain: bool,
    /// Whether each of its bytes is data.
    is_dense: bool,
}

/// A member of a struct as it lies in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub(super) index: u32,
    /// The bytes of padding that have to be declared before it.
    pub(super) padding: u64,
}

#[derive(Clone, Default)]
struct Record {
    /// As for a [`Spot`], over all places where the struct lies. Zero if it lies in no buffer.
    align: u32,
    room: Option<u32>,
    is_written: bool,
    /// `None` if no declaration gives its layout.
    extent: Option<Extent>,
    /// In `bounds` and in `fields`.
    members: Range<usize>,
}

pub(super) struct Layouts {
    records: Vec<Record>,
    /// The most alignment and room of each member, by index.
    bounds: Vec<[u32; 2]>,
    /// The members in the order of their offsets.
    fields: Vec<Field>,
    splits_anything: bool,
}

#[inline]
pub(super) fn is_laid_out(class: StorageClass) -> bool {
    use StorageClass as S;
    matches!(class, S::Uniform | S::StorageBuffer | S::PushConstant | S::PhysicalStorageBuffer)
}

pub(super) fn is_writable(module: &Module, global: Global) -> bool {
    let is_marked = |list| module.has_decoration(list, Decoration::NonWritable);
    let members = module.members(module.innermost_element(module.contents(global)));
    is_storage_buffer(module, global)
        && !is_marked(module.globals[global].decorations)
        && !members.iter().all(|it| is_marked(it.decorations))
}

/// `align`, or less if `bytes` is no multiple of that.
fn dividing(align: u32, bytes: u32) -> u32 {
    1 << (align | bytes).trailing_zeros().min(31)
}

/// The size, and alignment, of a vector that is not packed.
fn usual_size(scalar: u32, lanes: u32) -> u32 {
    scalar * lanes.min(4).next_power_of_two()
}

impl Spot {
    /// What a pointer that is a value leads to.
    pub(super) fn anywhere(ty: Type) -> Self {
        Self { ty, matrix: None, align: 1, room: u32::MAX, is_written: true, is_scattered: false }
    }

    /// The distance between the parts of an array or matrix, and how many follow the first.
    fn repetition(self, module: &Module) -> Option<(u32, u32)> {
        match (module.kind(self.ty), self.matrix) {
            (TypeKind::Array { stride: Stride::Bytes(stride), .. }, _) => {
                Some((stride, module.part_count(self.ty).unwrap_or(1).saturating_sub(1)))
            }
            (TypeKind::Matrix { column, count }, Some(it)) => {
                Some((it.stride, if it.row_major { module.lanes(column) } else { count } - 1))
            }
            _ => None,
        }
    }

    /// Its stride, if it is clipped.
    #[inline]
    pub(super) fn clipped_stride(self, module: &Module) -> Option<u32> {
        let (stride, more) = (self.room != u32::MAX).then(|| self.repetition(module))??;
        (u64::from(stride) * (u64::from(more) + 1) > self.room.into()).then_some(stride)
    }

    /// With the alignment and room that each of its parts has.
    fn for_parts(self, module: &Module) -> Self {
        let Some((stride, more)) = self.repetition(module) else { return self };
        let last = if self.room == u32::MAX { stride } else { self.room.saturating_sub(stride.saturating_mul(more)) };
        Self { align: dividing(self.align, stride), room: stride.min(last), ..self }
    }

    fn scalar(self, module: &Module) -> u32 {
        module.bits(self.ty).map_or(0, |bits| u32::from(bits / 8))
    }

    /// Whether a vector of this many of its components is packed here.
    pub(super) fn packs(self, module: &Module, lanes: u32) -> bool {
        lanes > 1 && usual_size(self.scalar(module), lanes) > self.align.min(self.room) || lanes == 3 && self.is_written
    }

    fn vector(self, module: &Module, lanes: u32) -> Extent {
        let (scalar, is_packed) = (self.scalar(module), self.packs(module, lanes));
        let [size, align] = if is_packed { [scalar * lanes, scalar] } else { [usual_size(scalar, lanes); 2] };
        Extent { size: size.into(), align: align.into(), is_plain: !is_packed, is_dense: size == scalar * lanes }
    }

    /// How a matrix is stored.
    pub(super) fn vectors(self, module: &Module) -> Option<Vectors> {
        let (TypeKind::Matrix { column, count }, MatrixLayout { stride, row_major }) =
            (module.kind(self.ty), self.matrix?)
        else {
            return None;
        };
        let (lanes, count) = if row_major { (count, module.lanes(column)) } else { (module.lanes(column), count) };
        let extent = self.for_parts(module).vector(module, lanes);
        let padding = u64::from(stride).checked_sub(extent.size)?;
        Some(Vectors { count, lanes, extent, padding, row_major, clipped_stride: self.clipped_stride(module) })
    }
}

/// The columns or rows of a matrix.
#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub(super) count: u32,
    pub(super) lanes: u32,
    pub(super) extent: Extent,
    /// The bytes after each.
    pub(super) padding: u64,
    pub(super) row_major: bool,
    pub(super) clipped_stride: Option<u32>,
}

impl Vectors {
    /// Whether one of Metal's matrices lies so.
    pub(super) fn is_matrix(self) -> bool {
        self.extent.is_plain && self.padding == 0
    }
}

impl Layouts {
    pub(super) fn new(module: &Module) -> Self {
        let records = vec![Record::default(); module.structs.len()];
        let mut this = Self { records, bounds: Vec::new(), fields: Vec::new(), splits_anything: false };
        for global in module.globals.keys().filter(|&it| is_laid_out(module.global_class(it))) {
            let (ty, is_written) = (module.innermost_element(module.contents(global)), is_writable(module, global));
            this.constrain(module, Spot { align: MAX_ALIGN, is_written, ..Spot::anywhere(ty) });
        }
        let mut structs = SmallVec::<[_; 8]>::new();
        for &declaration in module.declarations() {
            let Operand::Type(ty) = declaration else { continue };
            match module.kind(ty) {
                TypeKind::Struct(id) => structs.push((ty, id.index())),
                TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee: Some(pointee), .. } => {
                    this.splits_anything = true;
                    this.constrain(module, Spot::anywhere(pointee));
                }
                _ => {}
            }
        }
        // A struct is declared after its parts: constraints pass inward, and sizes outward.
        structs.iter().rev().for_each(|&(ty, id)| this.constrain_members(module, ty, id));
        for (ty, id) in structs {
            if this.records[id].align != 0 {
                this.records[id].extent = this.place_members(module, ty, id);
            }
        }
        this
    }

    fn constrain(&mut self, module: &Module, mut spot: Spot) {
        while let TypeKind::Array { .. } = module.kind(spot.ty) {
            spot = self.step(module, spot, None);
        }
        if let TypeKind::Struct(id) = module.kind(spot.ty) {
            let record = &mut self.records[id.index()];
            // Its size is rounded up to its alignment, which must not take it past its room.
            record.align = dividing(spot.align, record.align | if spot.room == u32::MAX { 0 } else { spot.room });
            record.room = Some(record.room.unwrap_or(u32::MAX).min(spot.room)).filter(|&it| it != u32::MAX);
            record.is_written |= spot.is_written;
        }
    }

    fn constrain_members(&mut self, module: &Module, ty: Type, id: usize) {
        let (members, whole, start) = (module.members(ty), self.records[id].align, self.fields.len());
        if whole == 0 {
            return;
        }
        self.fields.extend((0..members.len() as u32).map(|index| Field { index, padding: 0 }));
        self.fields[start..].sort_by_key(|it| members[it.index as usize].offset);
        self.bounds.resize(self.fields.len(), [0; 2]);
        self.records[id].members = start..self.fields.len();
        let mut next = self.records[id].room;
        for position in (start..self.fields.len()).rev() {
            let index = self.fields[position].index;
            let offset = members[index as usize].offset.unwrap_or(0);
            // An empty struct may share its offset with the member before it.
            let room = next.filter(|&it| it > offset).map_or(u32::MAX, |it| it - offset);
            self.bounds[start + index as usize] = [dividing(whole, offset), room];
            self.constrain(module, self.step(module, Spot::anywhere(ty), Some(index)));
            next = Some(offset);
        }
    }

    fn place_members(&mut self, module: &Module, ty: Type, id: usize) -> Option<Extent> {
        let mut whole = Extent { size: 0, align: 1, is_plain: true, is_dense: true };
        for (order, position) in self.records[id].members.clone().enumerate() {
            let index = self.fields[position].index;
            let spot = self.step(module, Spot::anywhere(ty), Some(index));
            let (part, offset) = (self.extent(module, spot)?, u64::from(module.members(ty)[index as usize].offset?));
            let is_vector = matches!(module.kind(spot.ty), TypeKind::Vector { .. });
            self.splits_anything |= !is_vector && (!part.is_plain || spot.is_written && !part.is_dense);
            whole.is_plain &= part.is_plain && order == index as usize;
            if part.size == 0 {
                continue;
            }
            let gap = offset.checked_sub(whole.size).filter(|_| offset.is_multiple_of(part.align))?;
            self.fields[position].padding = if gap < part.align { 0 } else { gap };
            whole.is_plain &= gap < part.align;
            whole.is_dense &= gap == 0 && part.is_dense;
            (whole.size, whole.align) = (offset.checked_add(part.size)?, whole.align.max(part.align));
        }
        whole.is_dense &= whole.size.is_multiple_of(whole.align);
        whole.is_plain &= whole.size > 0;
        self.splits_anything |= !whole.is_plain || self.records[id].is_written && !whole.is_dense;
        Some(Extent { size: whole.size.checked_next_multiple_of(whole.align)?, ..whole })
    }

    /// `None` if no declaration gives its layout. Recursion is bounded by the depth of types.
    pub(super) fn extent(&self, module: &Module, spot: Spot) -> Option<Extent> {
        let repeat = |part: Extent, padding: u64, count: u64| {
            if spot.clipped_stride(module).is_some() {
                return Some(Extent { is_plain: false, ..part });
            }
            let is_plain = part.is_plain && padding == 0;
            let size = if part.size == 0 { 0 } else { (part.size + padding).checked_mul(count)? };
            let extent = Extent { size, is_plain, is_dense: part.is_dense && padding == 0, ..part };
            (padding.is_multiple_of(part.align) && size <= u32::MAX.into()).then_some(extent)
        };
        match module.kind(spot.ty) {
            TypeKind::Struct(id) => self.records[id.index()].extent,
            TypeKind::Pointer { .. } => Some(Extent { size: 8, align: 8, is_plain: true, is_dense: true }),
            TypeKind::Matrix { .. } => {
                let vectors = spot.vectors(module)?;
                let extent = repeat(vectors.extent, vectors.padding, vectors.count.into())?;
                Some(Extent { is_plain: extent.is_plain && !vectors.row_major, ..extent })
            }
            TypeKind::Array { length, stride: Stride::Bytes(stride), .. } => {
                let part = self.extent(module, self.step(module, spot, None))?;
                let count = length.map_or(Some(1), |it| module.default_bits(it))?;
                repeat(part, u64::from(stride).checked_sub(part.size)?, count)
            }
            _ => Some(spot.vector(module, module.lanes(spot.ty))).filter(|it| it.size > 0),
        }
    }

    /// The bytes that follow each element of an array.
    pub(super) fn padding(&self, module: &Module, array: Spot) -> u64 {
        let TypeKind::Array { stride: Stride::Bytes(stride), .. } = module.kind(array.ty) else { return 0 };
        let element = self.step(module, array, None);
        let size = match element.repetition(module).filter(|_| element.clipped_stride(module).is_none()) {
            Some((stride, more)) => Some(u64::from(stride) * (u64::from(more) + 1)),
            None => self.extent(module, element).map(|it| it.size),
        };
        size.map_or(0, |it| u64::from(stride).saturating_sub(it))
    }

    /// A part of what lies at `spot`. Only a struct needs the index.
    #[inline]
    pub(super) fn step(&self, module: &Module, spot: Spot, index: Option<u32>) -> Spot {
        let ty = module.part_type(spot.ty, index).unwrap_or(Type::VOID);
        match (module.kind(spot.ty), spot.matrix) {
            (TypeKind::Struct(id), _) => {
                let (record, index) = (&self.records[id.index()], index.unwrap_or(0) as usize);
                let [align, room] = self.bounds[record.members.clone()].get(index).copied().unwrap_or([1, u32::MAX]);
                let matrix = module.structs[id].members.get(index).and_then(|it| it.matrix);
                Spot { ty, matrix, align, room, is_written: record.is_written, is_scattered: false }
            }
            (TypeKind::Matrix { .. }, Some(it)) => Spot { ty, is_scattered: it.row_major, ..spot.for_parts(module) },
            _ => Spot { ty, is_scattered: false, ..spot.for_parts(module) },
        }
    }

    /// The members of a struct that lies in some buffer, in the order of their offsets.
    pub(super) fn fields(&self, id: usize) -> &[Field] {
        &self.fields[self.records[id].members.clone()]
    }

    /// Whether a struct's values need a declaration besides the one for buffers.
    pub(super) fn has_two_forms(&self, id: usize) -> bool {
        self.records[id].align != 0 && !self.records[id].extent.is_some_and(|it| it.is_plain)
    }

    pub(super) fn splits_anything(&self) -> bool {
        self.splits_anything
    }

    /// Whether what a pointer leads to has to be moved part by part.
    pub(super) fn splits(&self, view: View<'_>, pointer: Operand, stores: bool) -> bool {
        let module = view.module;
        if !module.storage_class(view.type_of(pointer)).is_some_and(is_laid_out) {
            return false;
        }
        let spot = self.locate(view, pointer, 0);
        match module.kind(spot.ty) {
            TypeKind::Vector { .. } => spot.is_scattered,
            TypeKind::Matrix { .. } => spot.vectors(module).is_some_and(|it| !it.is_matrix()),
            _ => self.extent(module, spot).is_some_and(|it| !it.is_plain || stores && !it.is_dense),
        }
    }

    /// Each chain goes down at least one level of a type, unless it only changes a pointer's stride.
    fn locate(&self, view: View<'_>, pointer: Operand, depth: u16) -> Spot {
        let module = view.module;
        let (base, indices) = match view.definition(pointer) {
            _ if depth > spirula_ir::limits::MAX_TYPE_DEPTH => (None, &[][..]),
            Some((_, op, [base, indices @ ..])) if op.is_access_chain() => (Some(*base), indices),
            _ => (None, &[][..]),
        };
        let start = match base {
            Some(base) => self.locate(view, base, depth + 1),
            None => Spot::anywhere(module.pointee(view.type_of(pointer)).unwrap_or(Type::VOID)),
        };
        indices.iter().fold(start, |spot, &index| self.step(module, spot, module.number(index)))
    }
}
