//! The standard ways to lay types out in a buffer.

use rustc_hash::FxHashMap;

use spirula_grammar::StorageClass;

use crate::{Error, MatrixLayout, Module, Stride, Type, TypeKind};

/// A set of layout rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// As `Std430`, with arrays, structs and matrix columns aligned to 16 bytes.
    Std140,
    /// Vectors are aligned to two or four components.
    Std430,
    /// Everything is aligned to its scalars.
    Scalar,
}

/// The room that a type takes, in bytes. Sizes saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Its size, which for an array or struct includes any padding at the end.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
}

impl Extent {
    /// The distance between elements of this extent.
    pub fn stride(self) -> u64 {
        round_up(self.size, self.align)
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

/// Lays types out by one [`Packing`], ignoring the offsets and strides that they state. Structs are remembered.
#[derive(Clone, Debug)]
pub struct Layouter {
    packing: Packing,
    structs: FxHashMap<(Type, bool), Option<Extent>>,
    applied: FxHashMap<(Type, bool), Applied>,
}

#[derive(Clone, Copy, Debug)]
struct Applied {
    ty: Type,
    /// Whether its size is settled before the pipeline is made.
    is_fixed: bool,
}

impl Layouter {
    /// A layouter for the types of one module.
    pub fn new(packing: Packing) -> Self {
        Self { packing, structs: FxHashMap::default(), applied: FxHashMap::default() }
    }

    /// The extent of a type whose matrices are `row_major` unless a member says otherwise. A runtime array has size
    /// zero, and a specialized length counts as its default.
    ///
    /// `None` if the type cannot lie in a buffer, or if its length is an expression.
    pub fn extent(&mut self, module: &Module, ty: Type, row_major: bool) -> Option<Extent> {
        match module.kind(ty) {
            TypeKind::Int { bits, .. } | TypeKind::Float { bits, .. } => Some(self.packing.vector(bits, 1)),
            TypeKind::Vector { component, count } => Some(self.packing.vector(module.bits(component)?, count)),
            TypeKind::Pointer { .. } => Some(Extent { size: 8, align: 8 }),
            TypeKind::Matrix { .. } => {
                self.packing.matrix(module, ty, row_major).map(|(vector, count)| repeat(vector, count))
            }
            TypeKind::Array { element, length, .. } => {
                let length = length.map_or(Some(0), |length| module.default_bits(length))?;
                Some(repeat(self.packing.aggregate(self.extent(module, element, row_major)?), length))
            }
            TypeKind::Struct(_) => {
                if let Some(&known) = self.structs.get(&(ty, row_major)) {
                    return known;
                }
                let extent = self.place_members(module, ty, row_major, drop);
                self.structs.insert((ty, row_major), extent);
                extent
            }
            _ => None,
        }
    }

    /// Gives `place` the offset of each member in turn, and returns the struct's extent.
    pub fn place_members(
        &mut self,
        module: &Module,
        ty: Type,
        row_major: bool,
        mut place: impl FnMut(u64),
    ) -> Option<Extent> {
        let mut whole = Extent { size: 0, align: 1 };
        for member in module.members(ty) {
            let part = self.extent(module, member.ty, member.matrix.map_or(row_major, |matrix| matrix.row_major))?;
            let offset = round_up(whole.size, part.align);
            place(offset);
            whole = Extent { size: offset.saturating_add(part.size), align: whole.align.max(part.align) };
        }
        Some(self.packing.close_struct(whole))
    }

    /// A type of the same shape as `ty` that states this packing's offsets and strides. Each struct is copied once.
    ///
    /// An array whose length is specialized or bound later can only come last, since nothing could be placed after it.
    pub fn apply(&mut self, module: &mut Module, ty: Type, row_major: bool) -> Result<Type, Error> {
        self.applied(module, ty, row_major).map(|applied| applied.ty)
    }

    /// As [`apply`](Self::apply), but a struct gets a copy that nothing else shares, so it can be made a block.
    pub fn apply_unshared(&mut self, module: &mut Module, ty: Type, row_major: bool) -> Result<Type, Error> {
        self.copy(module, ty, row_major).map(|applied| applied.ty)
    }

    fn applied(&mut self, module: &mut Module, ty: Type, row_major: bool) -> Result<Applied, Error> {
        if let Some(&known) = self.applied.get(&(ty, row_major)) {
            return Ok(known);
        }
        let applied = self.copy(module, ty, row_major)?;
        self.applied.insert((ty, row_major), applied);
        Ok(applied)
    }

    fn copy(&mut self, module: &mut Module, ty: Type, row_major: bool) -> Result<Applied, Error> {
        Ok(match module.kind(ty) {
            TypeKind::Array { element, length, .. } => {
                let inner = self.applied(module, element, row_major)?;
                let stride = self.packing.aggregate(self.fixed_extent(module, inner, row_major)?).stride();
                let stride = Stride::Bytes(small(stride).ok().filter(|&it| it != 0).ok_or_else(|| unfit(module, ty))?);
                let is_fixed = module.part_count(ty).is_some();
                Applied { ty: module.intern_type(TypeKind::Array { element: inner.ty, length, stride }), is_fixed }
            }
            TypeKind::Struct(id) => {
                let (mut copy, mut end, mut is_fixed) = (module.structs[id].clone(), 0, true);
                let last = copy.members.len().wrapping_sub(1);
                for (index, member) in copy.members.iter_mut().enumerate() {
                    let row_major = member.matrix.map_or(row_major, |matrix| matrix.row_major);
                    let part = self.applied(module, member.ty, row_major)?;
                    let extent = match self.extent(module, member.ty, row_major) {
                        Some(extent) if index == last => extent,
                        _ => self.fixed_extent(module, part, row_major)?,
                    };
                    let offset = round_up(end, extent.align);
                    let matrix = self.packing.matrix(module, module.innermost_element(member.ty), row_major);
                    member.matrix =
                        matrix.map(|(vector, _)| MatrixLayout { stride: vector.stride() as u32, row_major });
                    (member.ty, member.offset) = (part.ty, Some(small(offset)?));
                    (end, is_fixed) = (offset.saturating_add(extent.size), part.is_fixed);
                }
                Applied { ty: module.add_struct(copy), is_fixed }
            }
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => Applied { ty, is_fixed: true },
            TypeKind::Int { .. } | TypeKind::Float { .. } | TypeKind::Vector { .. } | TypeKind::Matrix { .. }
                if module.is_numeric(ty) =>
            {
                Applied { ty, is_fixed: true }
            }
            _ => return Err(unfit(module, ty)),
        })
    }

    fn fixed_extent(&mut self, module: &Module, part: Applied, row_major: bool) -> Result<Extent, Error> {
        self.extent(module, part.ty, row_major).filter(|_| part.is_fixed).ok_or_else(|| {
            Error::invalid(format!(
                "the size of {} is not known yet, so it cannot be placed here",
                module.type_name(part.ty)
            ))
            .with_help("make it the last member, and give it a length that is a number or one specialization constant")
        })
    }
}

fn small(bytes: u64) -> Result<u32, Error> {
    bytes.try_into().map_err(|_| Error::limit("an offset in a buffer does not fit in 32 bits"))
}

fn unfit(module: &Module, ty: Type) -> Error {
    Error::invalid(format!("{} cannot lie in a buffer", module.type_name(ty)))
}

fn repeat(element: Extent, count: u64) -> Extent {
    Extent { size: element.stride().saturating_mul(count), align: element.align }
}

impl Packing {
    /// The extent of `count` components of `bits` each.
    pub fn vector(self, bits: u8, count: u32) -> Extent {
        let scalar = u64::from(bits.div_ceil(8));
        let aligned_lanes = if self == Self::Scalar { 1 } else { count.next_power_of_two().min(4) };
        Extent { size: scalar * u64::from(count), align: scalar * u64::from(aligned_lanes) }
    }

    /// The extent of one of the vectors that a matrix is stored as, and their number.
    pub fn matrix(self, module: &Module, ty: Type, row_major: bool) -> Option<(Extent, u64)> {
        let TypeKind::Matrix { column, count } = module.kind(ty) else { return None };
        let (lanes, vectors) = if row_major { (count, module.lanes(column)) } else { (module.lanes(column), count) };
        Some((self.aggregate(self.vector(module.bits(ty)?, lanes)), vectors.into()))
    }

    /// The extent that `element` has as part of an array.
    pub fn aggregate(self, element: Extent) -> Extent {
        Extent { align: if self == Self::Std140 { element.align.max(16) } else { element.align }, ..element }
    }

    /// The extent of a struct whose members end at `members.size`, and need at most `members.align`.
    pub fn close_struct(self, members: Extent) -> Extent {
        let whole = self.aggregate(members);
        if self == Self::Scalar { whole } else { Extent { size: whole.stride(), ..whole } }
    }
}
