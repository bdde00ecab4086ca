//! Fills the table of types on demand. Each type is visited once, and without recursion.

use rustc_hash::FxHashMap;
use spirula_grammar::{BuiltIn, Code, Decoration, Dim, FPEncoding, ImageFormat, StorageClass};

use crate::error::Result;
use crate::index::{Index, NAME, NO_MEMBER};
use crate::{Image, Length, Member, Scalar, Type, TypeKind};

pub(crate) struct TypeTable<'a> {
    index: &'a Index<'a>,
    pub(crate) types: Vec<Type>,
    by_id: FxHashMap<u32, usize>,
    /// The ids to add, each above those that wait for it.
    pending: Vec<u32>,
    /// Each pointer whose pointee is still to be filled in, with that type's id. Only these can close a cycle.
    pointers: Vec<(usize, u32)>,
}

impl Index<'_> {
    pub(crate) fn scalar_type(&self, id: u32) -> Option<Scalar> {
        match self.parts(id)? {
            (Code::TypeBool, _) => Some(Scalar::Bool),
            (Code::TypeInt, &[_, bits @ 1..=64, 0]) => Some(Scalar::Unsigned(bits)),
            (Code::TypeInt, &[_, bits @ 1..=64, _]) => Some(Scalar::Signed(bits)),
            (Code::TypeFloat, &[_, bits @ 1..=64]) => Some(Scalar::Float(bits)),
            (Code::TypeFloat, &[_, bits @ 1..=64, encoding]) => Some(Scalar::EncodedFloat(bits, FPEncoding(encoding))),
            _ => None,
        }
    }

    pub(crate) fn image_type(&self, id: u32) -> Result<Image> {
        let Some((Code::TypeImage, &[_, texel, dim, depth, arrayed, multisampled, sampled, format, ..])) =
            self.parts(id)
        else {
            return Err(self.fault(id, "is not an image type"));
        };
        Ok(Image {
            scalar: self.scalar_type(texel),
            dim: Dim(dim),
            arrayed: arrayed != 0,
            multisampled: multisampled != 0,
            depth: depth == 1,
            storage: sampled == 2,
            format: ImageFormat(format),
        })
    }

    fn vector_type(&self, id: u32) -> Result<Option<(Scalar, u32)>> {
        Ok(match self.parts(id) {
            Some((Code::TypeVector, &[_, scalar, components])) => self.scalar_type(scalar).zip(Some(components)),
            Some((Code::TypeVectorIdEXT, &[_, scalar, count])) => self.scalar_type(scalar).zip(self.number(count)?),
            _ => None,
        })
    }
}

impl<'a> TypeTable<'a> {
    pub(crate) fn new(index: &'a Index<'a>) -> Self {
        let by_id = FxHashMap::with_capacity_and_hasher(28, Default::default());
        Self { index, types: Vec::with_capacity(12), by_id, pending: Vec::new(), pointers: Vec::new() }
    }

    /// The place of the type `id` in the table, which gains it and all that it refers to.
    pub(crate) fn add(&mut self, id: u32) -> Result<usize> {
        let added = self.add_with_parts(id)?;
        while let Some((pointer, pointee_id)) = self.pointers.pop() {
            let added = self.add_with_parts(pointee_id)?;
            if let TypeKind::Pointer { pointee, .. } = &mut self.types[pointer].kind {
                *pointee = Some(added);
            }
        }
        Ok(added)
    }

    fn add_with_parts(&mut self, root: u32) -> Result<usize> {
        if let Some(&known) = self.by_id.get(&root) {
            return Ok(known);
        }
        self.pending.push(root);
        while let Some(&id) = self.pending.last() {
            if !self.by_id.contains_key(&id) {
                let (code, operands) = self.index.parts(id).ok_or_else(|| self.index.fault(id, "is not defined"))?;
                if self.queue_parts(id, code, operands)? {
                    continue;
                }
                let ty = self.describe(id, code, operands)?;
                self.by_id.insert(id, self.types.len());
                self.types.push(ty);
            }
            self.pending.pop();
        }
        Ok(self.types.len() - 1)
    }

    /// Tells whether any part has yet to be added.
    fn queue_parts(&mut self, id: u32, code: Code, operands: &[u32]) -> Result<bool> {
        let parts = match (code, operands) {
            (Code::TypeStruct, [_, members @ ..]) => members,
            (Code::TypeArray | Code::TypeRuntimeArray, [_, element, ..]) => std::slice::from_ref(element),
            _ => return Ok(false),
        };
        let waiting = self.pending.len();
        for &part in parts.iter().rev().filter(|part| !self.by_id.contains_key(part)) {
            let is_pointer = || matches!(self.index.parts(part), Some((Code::TypePointer, _)));
            if self.index.offset(part) >= self.index.offset(id) && !is_pointer() {
                return Err(self.index.fault(id, "is made of a type that is not declared before it"));
            }
            self.pending.push(part);
        }
        Ok(self.pending.len() > waiting)
    }

    fn describe(&mut self, id: u32, code: Code, operands: &[u32]) -> Result<Type> {
        let (index, mut name) = (self.index, String::new());
        let kind = match (code, operands) {
            (Code::TypeBool | Code::TypeInt | Code::TypeFloat, _) => {
                index.scalar_type(id).map_or(TypeKind::Opaque(code), TypeKind::Scalar)
            }
            (Code::TypeVector | Code::TypeVectorIdEXT, _) => match index.vector_type(id)? {
                Some((scalar, components)) => TypeKind::Vector { scalar, components },
                None => TypeKind::Opaque(code),
            },
            (Code::TypeMatrix, &[_, column, columns]) => {
                let column = index.vector_type(column)?;
                let (scalar, rows) = column.ok_or_else(|| index.fault(id, "has columns that are not vectors"))?;
                TypeKind::Matrix { scalar, columns, rows }
            }
            (Code::TypeArray | Code::TypeRuntimeArray, &[_, element, ref length @ ..]) => {
                let length = length.first().map_or(Ok(Length::Runtime), |&length| index.length(length))?;
                TypeKind::Array { element: self.by_id[&element], length, stride: self.stride(id)? }
            }
            (Code::TypeStruct, [_, members @ ..]) => self.structure(id, members, &mut name)?,
            (Code::TypePointer | Code::TypeUntypedPointerKHR, &[_, class, ref pointee @ ..]) => {
                self.pointers.extend(pointee.first().map(|&pointee| (self.types.len(), pointee)));
                TypeKind::Pointer { storage_class: StorageClass(class), pointee: None, stride: self.stride(id)? }
            }
            (Code::TypeImage, _) => TypeKind::Image(index.image_type(id)?),
            (Code::TypeSampledImage, &[_, image]) => TypeKind::SampledImage(index.image_type(image)?),
            (Code::TypeSampler, _) => TypeKind::Sampler,
            _ if code.is_type() => TypeKind::Opaque(code),
            _ => return Err(index.fault(id, "is not a type")),
        };
        let innermost = match kind {
            TypeKind::Array { element, .. } => self.types[element].innermost,
            _ => self.types.len(),
        };
        let (size, std430, locations) =
            (size(&kind, &self.types), std430(&kind, &self.types), locations(&kind, &self.types));
        Ok(Type { id, name, kind, size, std430, locations, innermost })
    }

    fn stride(&self, id: u32) -> Result<Option<u32>> {
        let (mut stride, mut constant) = (None, None);
        self.index.notes(id, |note| match note.kind {
            Decoration::ArrayStride => stride = note.number(),
            Decoration::ArrayStrideIdEXT => constant = note.number(),
            _ => {}
        })?;
        constant.map_or(Ok(stride), |constant| self.index.number(constant))
    }

    fn structure(&self, id: u32, types: &[u32], name: &mut String) -> Result<TypeKind> {
        let index = self.index;
        let mut members: Vec<_> = types.iter().map(|ty| Member { ty: self.by_id[ty], ..Member::default() }).collect();
        let (mut is_block, mut outcome) = (false, Ok(()));
        index.notes(id, |note| {
            let done = match (members.get_mut(note.member as usize), note.kind) {
                (None, NAME) if note.member == NO_MEMBER => index.string(note.words).map(|text| *name = text),
                (Some(member), NAME) => index.string(note.words).map(|text| member.name = text),
                (Some(member), Decoration::OffsetIdEXT) => {
                    index.number(note.number().unwrap_or(0)).map(|offset| member.offset = offset)
                }
                (Some(member), kind) => return decorate(member, kind, note.number()),
                (None, kind) => return is_block |= matches!(kind, Decoration::Block | Decoration::BufferBlock),
            };
            if done.is_err() {
                outcome = done;
            }
        })?;
        for member in &mut members {
            member.size = match self.types[member.ty].kind {
                TypeKind::Matrix { columns, rows, .. } => {
                    let vectors = if member.row_major { rows } else { columns };
                    member.matrix_stride.map(|stride| u64::from(stride) * u64::from(vectors))
                }
                _ => member.offset.and(self.types[member.ty].size),
            };
        }
        outcome.map(|()| TypeKind::Struct { members, is_block })
    }
}

fn decorate(member: &mut Member, kind: Decoration, number: Option<u32>) {
    match kind {
        Decoration::Offset => member.offset = number,
        Decoration::MatrixStride => member.matrix_stride = number,
        Decoration::RowMajor => member.row_major = true,
        Decoration::NonWritable => member.read_only = true,
        Decoration::NonReadable => member.write_only = true,
        Decoration::BuiltIn => member.built_in = number.map(BuiltIn),
        Decoration::Location => member.location = number,
        Decoration::Component => member.component = number.unwrap_or(0),
        _ => {}
    }
}

fn size(kind: &TypeKind, types: &[Type]) -> Option<u64> {
    match *kind {
        TypeKind::Scalar(scalar) => Some(scalar.bytes()),
        TypeKind::Vector { scalar, components } => Some(scalar.bytes() * u64::from(components)),
        TypeKind::Array { length: Length::Runtime, .. } => Some(0),
        TypeKind::Array { length, stride, .. } => length.value()?.checked_mul(stride?.into()),
        TypeKind::Struct { ref members, .. } => struct_size(members, types),
        TypeKind::Pointer { storage_class: StorageClass::PhysicalStorageBuffer, .. } => Some(8),
        _ => None,
    }
}

/// HLSL packs members into the last stride of an array or a matrix, which then ends where they begin.
fn struct_size(members: &[Member], types: &[Type]) -> Option<u64> {
    let last = u64::from(members.iter().filter_map(|member| member.offset).max().unwrap_or(0));
    members.iter().try_fold(0, |size: u64, member| {
        let end = member.size?.checked_add(member.offset?.into())?;
        let stride = match types[member.ty].kind {
            TypeKind::Array { stride, .. } => stride,
            _ => member.matrix_stride,
        };
        let is_cut_short = member.offset? < last as u32 && end.saturating_sub(stride.unwrap_or(0).into()) < last;
        Some(size.max(if is_cut_short { last } else { end }))
    })
}

fn std430(kind: &TypeKind, types: &[Type]) -> Option<(u64, u64)> {
    let vector = |scalar: Scalar, components: u32| {
        let alignment = if components > 2 { 4 } else { components.max(1) };
        (scalar.bytes() * u64::from(components), scalar.bytes() * u64::from(alignment))
    };
    let array = |(size, alignment): (u64, u64), length: u64| {
        Some((size.checked_next_multiple_of(alignment)?.checked_mul(length)?, alignment))
    };
    match *kind {
        TypeKind::Scalar(scalar) => Some(vector(scalar, 1)),
        TypeKind::Vector { scalar, components } => Some(vector(scalar, components)),
        TypeKind::Matrix { scalar, columns, rows } => array(vector(scalar, rows), columns.into()),
        TypeKind::Array { element, length, .. } => array(types[element].std430?, length.value()?),
        TypeKind::Struct { ref members, .. } => array(in_sequence(members.iter().map(|it| types[it.ty].std430))?, 1),
        TypeKind::Pointer { storage_class: StorageClass::PhysicalStorageBuffer, .. } => Some((8, 8)),
        _ => None,
    }
}

/// The end and the alignment of parts that follow each other, each given by its size and alignment.
pub(crate) fn in_sequence(mut parts: impl Iterator<Item = Option<(u64, u64)>>) -> Option<(u64, u64)> {
    parts.try_fold((0, 1), |(end, most): (u64, u64), part| {
        let (size, alignment) = part?;
        Some((end.checked_next_multiple_of(alignment)?.checked_add(size)?, most.max(alignment)))
    })
}

/// A location holds 16 bytes, and at most four components.
pub(crate) fn vector_locations(scalar: Scalar, components: u32) -> u32 {
    components.div_ceil(if scalar.bits() > 32 { 2 } else { 4 })
}

fn locations(kind: &TypeKind, types: &[Type]) -> u32 {
    match *kind {
        TypeKind::Vector { scalar, components } => vector_locations(scalar, components),
        TypeKind::Matrix { scalar, columns, rows } => vector_locations(scalar, rows).saturating_mul(columns),
        TypeKind::Array { element, length, .. } => {
            types[element].locations.saturating_mul(length.value().unwrap_or(0).try_into().unwrap_or(u32::MAX))
        }
        TypeKind::Struct { ref members, .. } => {
            members.iter().fold(0, |sum, member| types[member.ty].locations.saturating_add(sum))
        }
        _ => 1,
    }
}
