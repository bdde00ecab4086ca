//! Gives a buffer whose layout no packing describes a type that scalar packing does.
//!
//! Gaps become padding members, an array element with room after it is wrapped in a struct, and a matrix becomes an
//! array of its columns or rows. Pointers into such a buffer are followed as [`Place`]s, and values move leaf by leaf,
//! so that padding is never written. Empty structs, and what is made of nothing else, are left out.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code, StorageClass};

use spirula_ir::{
    Decorations, Error, Global, Local, MatrixLayout, Member, Module, Operand, Packing, Stride, Struct, Type, TypeKind,
};

use super::Fitter;
use super::places::{Mapping, remap};
use crate::rewrite::{Action, Rewriter};

/// Pads every uniform, storage and push constant buffer that none of `packings` fits. Functions must not be passed
/// pointers into buffers, and copies must be split.
pub fn pad_buffers(module: &mut Module, fitter: &mut Fitter, packings: &[Packing]) -> Result<(), Error> {
    let mut padder = Padder::default();
    for global in module.globals.keys() {
        let (class, contents) = (module.global_class(global), module.contents(global));
        let block = module.innermost_element(contents);
        let is_buffer = matches!(
            class,
            StorageClass::Uniform
                | StorageClass::StorageBuffer
                | StorageClass::PushConstant
                | StorageClass::ShaderRecordBufferKHR
        );
        // A layout that cannot be padded either is left for the back end to refuse, if it is used.
        if is_buffer
            && module.as_struct(block).is_some()
            && fitter.block(module, block, packings).is_none()
            && let Some(padded) = padder.descriptors(module, contents)
        {
            module.set_contents(global, padded);
            padder.globals.insert(global, contents);
        }
    }
    if padder.globals.is_empty() {
        return Ok(());
    }
    module.redeclare_globals(|global| padder.globals.contains_key(&global));
    remap(module, &padder)
}

#[derive(Clone, Copy)]
struct Padded {
    ty: Type,
    size: u64,
    align: u64,
}

/// What a type with no data becomes.
const HOLLOW: Padded = Padded { ty: Type::VOID, size: 0, align: 1 };

#[derive(Default)]
struct Padder {
    /// The original contents of the globals that were changed.
    globals: FxHashMap<Global, Type>,
    known: FxHashMap<(Type, Option<MatrixLayout>), Option<Padded>>,
    /// For a padded struct, where each original member went.
    members: FxHashMap<Type, Vec<u32>>,
    /// The structs that only hold an array's element, by that element and the stride.
    wrappers: FxHashMap<(Type, u32), Type>,
}

impl Padder {
    fn is_hollow(&self, module: &Module, ty: Type) -> bool {
        self.known.get(&(module.innermost_element(ty), None)).copied().flatten().is_some_and(|it| it.ty == Type::VOID)
    }

    /// Arrays of descriptors have no layout of their own.
    fn descriptors(&mut self, module: &mut Module, ty: Type) -> Option<Type> {
        let TypeKind::Array { element, length, stride } = module.kind(ty) else {
            return match self.pad(module, ty, None)?.ty {
                Type::VOID => Some(module.add_struct(Struct { members: Vec::new(), ..module.as_struct(ty)?.clone() })),
                padded => Some(padded),
            };
        };
        let element = self.descriptors(module, element)?;
        Some(module.intern_type(TypeKind::Array { element, length, stride }))
    }

    fn pad(&mut self, module: &mut Module, ty: Type, matrix: Option<MatrixLayout>) -> Option<Padded> {
        let matrix = matrix.filter(|_| module.as_struct(ty).is_none());
        if let Some(&known) = self.known.get(&(ty, matrix)) {
            return known;
        }
        let padded = match module.kind(ty) {
            TypeKind::Pointer { .. } => Some(Padded { ty, size: 8, align: 8 }),
            TypeKind::Matrix { column, count } => {
                let MatrixLayout { stride, row_major } = matrix?;
                let (lanes, vectors) =
                    if row_major { (count, module.lanes(column)) } else { (module.lanes(column), count) };
                let (vector, length) =
                    (module.vector_type(module.component_type(ty), lanes), module.splat(Type::U32, vectors.into()));
                self.pad(module, vector, None).and_then(|vector| self.array(module, vector, Some(length), stride))
            }
            TypeKind::Array { element, length, stride: Stride::Bytes(stride) } => {
                self.pad(module, element, matrix).and_then(|element| self.array(module, element, length, stride))
            }
            TypeKind::Struct(_) => self.pad_struct(module, ty),
            _ => module.bits(ty).map(|bits| {
                let extent = Packing::Scalar.vector(bits, module.lanes(ty));
                Padded { ty, size: extent.size, align: extent.align }
            }),
        };
        self.known.insert((ty, matrix), padded);
        padded
    }

    fn array(
        &mut self,
        module: &mut Module,
        element: Padded,
        length: Option<spirula_ir::Constant>,
        stride: u32,
    ) -> Option<Padded> {
        let mut ty = element.ty;
        if ty == Type::VOID {
            return Some(HOLLOW);
        }
        if element.size != u64::from(stride) {
            let mut members = vec![Member { offset: Some(0), ..Member::new(module.add_string("value"), ty) }];
            fill(module, &mut members, element.size, stride.into(), element.align)?;
            let name = module.add_string("Padded");
            let wrapper = || module.add_struct(Struct { name, decorations: Decorations::NONE, members });
            ty = *self.wrappers.entry((ty, stride)).or_insert_with(wrapper);
        }
        let count = length.and_then(|length| module.default_bits(length)).unwrap_or(0);
        let ty = module.intern_type(TypeKind::Array { element: ty, length, stride: Stride::Bytes(stride) });
        Some(Padded { ty, size: count.saturating_mul(stride.into()), align: element.align })
    }

    fn pad_struct(&mut self, module: &mut Module, ty: Type) -> Option<Padded> {
        let original = module.as_struct(ty)?.clone();
        let mut parts = Vec::with_capacity(original.members.len());
        for (index, member) in original.members.iter().enumerate() {
            parts.push((u64::from(member.offset?), index, self.pad(module, member.ty, member.matrix)?));
        }
        parts.retain(|part| part.2.ty != Type::VOID);
        parts.sort_by_key(|part| part.0);
        let Some(align) = parts.iter().map(|part| part.2.align).max() else { return Some(HOLLOW) };
        let (mut members, mut positions, mut size) = (Vec::new(), vec![0; original.members.len()], 0);
        for (offset, index, part) in parts {
            fill(module, &mut members, size, offset, align)?;
            positions[index] = members.len() as u32;
            members.push(Member { ty: part.ty, matrix: None, ..original.members[index] });
            size = offset.saturating_add(part.size);
        }
        let ty = module.add_struct(Struct { members, ..original });
        self.members.insert(ty, positions);
        Some(Padded { ty, size, align })
    }
}

/// Adds members that cover the bytes `from..to` and need no more alignment than `align`. `None` if `to` lies before.
fn fill(module: &mut Module, members: &mut Vec<Member>, mut from: u64, to: u64, align: u64) -> Option<()> {
    /// Up to here, scalars are used: unlike an array, they are valid in any kind of buffer.
    const SCALARS: u64 = 16;
    while to.checked_sub(from)? > 0 {
        let unit =
            [4, 2, 1].into_iter().find(|&unit| unit <= align && from.is_multiple_of(unit) && unit <= to - from)?;
        let mut ty = module.intern_type(TypeKind::Int { bits: 8 * unit as u8, signed: false });
        let count = Some((to - from) / unit).filter(|&count| count > SCALARS && unit == align.min(4)).unwrap_or(1);
        if count > 1 {
            let length = Some(module.splat(Type::U32, count));
            ty = module.intern_type(TypeKind::Array { element: ty, length, stride: Stride::Bytes(unit as u32) });
        }
        members.push(Member { offset: Some(from.try_into().ok()?), ..Member::new(module.add_string("padding"), ty) });
        from += count * unit;
    }
    Some(())
}

/// What a pointer into a padded buffer stood for.
#[derive(Clone, Copy)]
struct Place {
    /// A pointer into the padded type.
    pointer: Operand,
    /// The original type.
    ty: Type,
    row_major: bool,
    /// For a column of a row-major matrix, which one. The pointer is then still to the matrix.
    column: Option<Operand>,
}

impl Mapping for Padder {
    type Place = Place;
    const SUBJECT: &str = "a buffer whose layout needs padding";

    fn root(&self, global: Global) -> Option<Place> {
        self.globals.get(&global).map(|&ty| Place { pointer: global.into(), ty, row_major: false, column: None })
    }

    fn type_at(place: Place) -> Type {
        place.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let ty = rw.part_type(place.ty, rw.number(index)).unwrap_or(Type::VOID);
        let mut next = Place { ty, column: None, ..place };
        if self.is_hollow(rw, ty) {
            return Ok(next);
        }
        next.pointer = match (rw.kind(place.ty), place.column) {
            (_, Some(column)) => {
                let row = self.element(rw, place.pointer, index)?;
                rw.step(row, column)?
            }
            (TypeKind::Struct(_), _) => {
                let position = self.member(rw, place, index)?;
                let member = rw.members(place.ty)[rw.number(index).unwrap_or(0) as usize];
                next.row_major = member.matrix.is_some_and(|matrix| matrix.row_major);
                let position = rw.index(position);
                rw.step(place.pointer, position)?
            }
            (TypeKind::Matrix { .. }, _) if place.row_major => return Ok(Place { column: Some(index), ..next }),
            _ => self.element(rw, place.pointer, index)?,
        };
        Ok(next)
    }

    fn pointer(&self, rw: &Rewriter<'_>, place: Place) -> Option<Operand> {
        (place.column.is_none() && rw.pointee(rw.type_of(place.pointer)) == Some(place.ty)).then_some(place.pointer)
    }

    fn other(&self, rw: &mut Rewriter<'_>, local: Local, place: Place) -> Result<Option<Action>, Error> {
        if rw.body[local].op.code() != Code::ArrayLength {
            return Ok(None);
        }
        let member = self.member(rw, place, rw.body.operands(local)[1])?;
        rw.body.set_operands(local, &[place.pointer, Operand::Literal(member)]);
        Ok(Some(Action::Keep))
    }
}

impl Padder {
    /// Where a member of the struct at `place` went.
    fn member(&self, rw: &Rewriter<'_>, place: Place, index: Operand) -> Result<u32, Error> {
        let positions = rw.pointee(rw.type_of(place.pointer)).and_then(|padded| self.members.get(&padded));
        let position = positions.and_then(|positions| positions.get(rw.number(index)? as usize).copied());
        position.ok_or_else(|| Error::invalid("wrong type: an index into something that has no such member"))
    }

    /// An element of an array or vector, inside its wrapper if it has one.
    fn element(&self, rw: &mut Rewriter<'_>, array: Operand, index: Operand) -> Result<Operand, Error> {
        let element = rw.step(array, index)?;
        let is_wrapper = |ty| rw.as_struct(ty).is_some() && !self.members.contains_key(&ty);
        if !rw.pointee(rw.type_of(element)).is_some_and(is_wrapper) {
            return Ok(element);
        }
        let first = rw.index(0);
        rw.step(element, first)
    }
}
