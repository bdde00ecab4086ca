//! Turns a buffer into an array of words, which any target can declare, and computes the offset of each access.
//!
//! A storage buffer becomes single words. A uniform buffer becomes rows of four, since its arrays have a stride of 16.

use rustc_hash::FxHashMap;
use spirula_grammar::{Class, Code, Decoration, GlslStd450, StorageClass};
use spirula_ir::{
    Decorated, Error, Global, List, Local, MatrixLayout, Member, Module, Operand, Stride, Struct, Type, TypeKind,
};

use super::layout::Part;
use super::places::{Mapping, remap};
use crate::rewrite::{Action, Rewriter};

/// Whether a buffer can be written, whichever way the module says so.
pub fn is_storage_buffer(module: &Module, global: Global) -> bool {
    let block = module.as_struct(module.innermost_element(module.contents(global)));
    matches!(module.global_class(global), StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR)
        || block.is_some_and(|block| module.has_decoration(block.decorations, Decoration::BufferBlock))
}

/// Flattens the uniform and storage buffers that `is_chosen` picks. Functions must not be passed pointers into buffers,
/// and copies must be split.
pub fn flatten_buffers(module: &mut Module, mut is_chosen: impl FnMut(&Module, Global) -> bool) -> Result<(), Error> {
    let (mut words, mut sizes) = (Words::default(), FxHashMap::default());
    for global in module.globals.keys() {
        let (class, contents) = (module.global_class(global), module.contents(global));
        let block = module.innermost_element(contents);
        if !matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
            || module.as_struct(block).is_none()
            || !is_chosen(module, global)
        {
            continue;
        }
        let has_rows = !is_storage_buffer(module, global);
        // A uniform buffer with no known size is left for the back end to refuse, if it is used.
        let rows = size(module, block, None, &mut sizes).and_then(|size| u32::try_from(size.div_ceil(16)).ok());
        if rows.is_some() || !has_rows {
            let flat = flat_type(module, contents, rows.filter(|_| has_rows));
            module.globals[global].ty = module.pointer_type(class, flat);
            words.0.insert(global, (contents, has_rows));
        }
    }
    if words.0.is_empty() {
        return Ok(());
    }
    module.redeclare_globals(|global| words.0.contains_key(&global));
    remap(module, &words)
}

/// Where the last byte of a type ends, if that is fixed.
pub(super) fn size(
    module: &Module,
    ty: Type,
    matrix: Option<MatrixLayout>,
    known: &mut FxHashMap<Type, Option<u64>>,
) -> Option<u64> {
    let run = |count: u32, stride: u32, last: u64| {
        Some((u64::from(count.checked_sub(1)?) * u64::from(stride)).saturating_add(last))
    };
    let scalar = module.bits(ty).map_or(8, |bits| u64::from(bits / 8));
    match module.kind(ty) {
        TypeKind::Array { element, stride: Stride::Bytes(stride), .. } => {
            run(module.part_count(ty)?, stride, size(module, element, matrix, known)?)
        }
        TypeKind::Matrix { column, count } => {
            let (lanes, vectors) =
                if matrix?.row_major { (count, module.lanes(column)) } else { (module.lanes(column), count) };
            run(vectors, matrix?.stride, scalar * u64::from(lanes))
        }
        TypeKind::Struct(_) => {
            if let Some(&size) = known.get(&ty) {
                return size;
            }
            // Members do not overlap, so only the length of one that starts last has to be known.
            let last = module.members(ty).iter().map(|member| member.offset).max();
            let end = |end: u64, it: &Member| {
                let size = size(module, it.ty, it.matrix, known).or((Some(it.offset) != last).then_some(0))?;
                Some(end.max(size.saturating_add(it.offset?.into())))
            };
            let end = module.members(ty).iter().try_fold(0, end);
            *known.entry(ty).or_insert(end)
        }
        TypeKind::Array { .. } => None,
        _ => Some(scalar * u64::from(module.lanes(ty))),
    }
}

/// The block, or array of them, with nothing but the words.
pub(super) fn flat_type(module: &mut Module, ty: Type, rows: Option<u32>) -> Type {
    if let TypeKind::Array { element, length, stride } = module.kind(ty) {
        let element = flat_type(module, element, rows);
        return module.intern_type(TypeKind::Array { element, length, stride });
    }
    let lanes = if rows.is_some() { 4 } else { 1 };
    let (element, length) =
        (module.vector_type(Type::U32, lanes), rows.map(|rows| module.splat(Type::U32, rows.max(1).into())));
    let array = module.intern_type(TypeKind::Array { element, length, stride: Stride::Bytes(4 * lanes) });
    let Some(original) = module.as_struct(ty).cloned() else { return ty };

    // A promise holds for the words if all members make it, and a demand if any does.
    let having =
        |kind| original.members.iter().filter(|member| module.has_decoration(member.decorations, kind)).count();
    let all = original.members.len().max(1);
    let kinds = [
        (Decoration::NonWritable, all),
        (Decoration::NonReadable, all),
        (Decoration::Coherent, 1),
        (Decoration::Volatile, 1),
    ];
    let kept = kinds.into_iter().filter(|&(kind, least)| having(kind) >= least);
    let kept: Vec<_> = kept.map(|(kind, _)| Decorated { kind, operands: List::EMPTY }).collect();
    let decorations = module.add_decorations(&kept);
    let member = Member { offset: Some(0), decorations, ..Member::new(module.add_string("words"), array) };
    module.add_struct(Struct { members: vec![member], ..original })
}

/// The original contents of each global that was changed, and whether its words lie in rows.
#[derive(Default)]
struct Words(FxHashMap<Global, (Type, bool)>);

#[derive(Clone, Copy)]
struct Place {
    part: Part,
    has_rows: bool,
    /// These words and rows are added to the part's constant offset.
    words: Option<Operand>,
    rows: Option<Operand>,
}

fn unaligned() -> Error {
    Error::unsupported("values that are not whole words, in a buffer whose layout the target cannot declare")
}

pub(super) fn number(rw: &mut Rewriter<'_>, value: u32) -> Operand {
    rw.splat(Type::U32, value.into()).into()
}

pub(super) fn sum(rw: &mut Rewriter<'_>, variable: Option<Operand>, other: Operand) -> Operand {
    match variable {
        Some(variable) if rw.number(other) == Some(0) => variable,
        Some(variable) => rw.emit(Code::IAdd, Type::U32, &[variable, other]),
        None => other,
    }
}

impl Place {
    fn advance(&mut self, rw: &mut Rewriter<'_>, mut index: Operand, stride: u32) -> Result<(), Error> {
        if !stride.is_multiple_of(4) {
            return Err(unaligned());
        }
        if rw.type_of(index) != Type::U32 {
            let code = if rw.bits(rw.type_of(index)) == Some(32) { Code::Bitcast } else { Code::UConvert };
            index = rw.emit(code, Type::U32, &[index]);
        }
        let (total, factor) = if self.has_rows && stride.is_multiple_of(16) {
            (&mut self.rows, stride / 16)
        } else {
            (&mut self.words, stride / 4)
        };
        if factor != 1 {
            let factor = number(rw, factor);
            index = rw.emit(Code::IMul, Type::U32, &[index, factor]);
        }
        *total = Some(sum(rw, *total, index));
        Ok(())
    }

    /// A pointer to the word that lies this many after the place's first.
    fn word(self, rw: &mut Rewriter<'_>, skipped: u32) -> Result<Operand, Error> {
        if !self.part.offset.is_multiple_of(4) {
            return Err(unaligned());
        }
        let (fixed, first) = (self.part.offset / 4 + skipped, rw.index(0));
        let (array, word) = (rw.step(self.part.block, first)?, number(rw, fixed));
        let word = sum(rw, self.words, word);
        if !self.has_rows {
            return rw.step(array, word);
        }
        let (row, lane) = if self.words.is_some() {
            let (two, three) = (number(rw, 2), number(rw, 3));
            (
                rw.emit(Code::ShiftRightLogical, Type::U32, &[word, two]),
                rw.emit(Code::BitwiseAnd, Type::U32, &[word, three]),
            )
        } else {
            (number(rw, fixed / 4), number(rw, fixed % 4))
        };
        let row = sum(rw, self.rows, row);
        let row = rw.step(array, row)?;
        rw.step(row, lane)
    }

    /// How many words it is, if it is a scalar.
    fn word_count(self, rw: &Rewriter<'_>) -> Result<Option<u32>, Error> {
        match rw.bits(self.part.ty) {
            _ if rw.storage_class(self.part.ty).is_some() => {
                Err(Error::unsupported("device addresses in a buffer whose layout the target cannot declare"))
            }
            _ if !rw.is_scalar(self.part.ty) => Ok(None),
            Some(bits @ (32 | 64)) => Ok(Some(u32::from(bits) / 32)),
            _ => Err(unaligned()),
        }
    }
}

pub(super) fn cast(rw: &mut Rewriter<'_>, ty: Type, value: Operand) -> Operand {
    if rw.type_of(value) == ty { value } else { rw.emit(Code::Bitcast, ty, &[value]) }
}

impl Mapping for Words {
    type Place = Place;
    const SUBJECT: &str = "a buffer whose layout the target cannot declare";

    fn root(&self, global: Global) -> Option<Place> {
        let &(ty, has_rows) = self.0.get(&global)?;
        Some(Place { part: Part::whole(global, ty), has_rows, words: None, rows: None })
    }

    fn type_at(place: Place) -> Type {
        place.part.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let (part, stride) = place.part.step(rw, index)?;
        let mut next = Place { part, ..place };
        if let Some(stride) = stride {
            next.advance(rw, index, stride)?;
        }
        Ok(next)
    }

    fn pointer(&self, _: &Rewriter<'_>, _: Place) -> Option<Operand> {
        None
    }

    fn load_scalar(&self, rw: &mut Rewriter<'_>, place: Place, access: &[Operand]) -> Result<Option<Operand>, Error> {
        let Some(count) = place.word_count(rw)? else { return Ok(None) };
        let mut words = Vec::new();
        for index in 0..count {
            let pointer = place.word(rw, index)?;
            words.push(rw.emit(Code::Load, Type::U32, &[&[pointer], access].concat()));
        }
        let pair = rw.vector_type(Type::U32, count);
        let bits = if count == 1 { words[0] } else { rw.emit(Code::CompositeConstruct, pair, &words) };
        Ok(Some(cast(rw, place.part.ty, bits)))
    }

    fn store_scalar(
        &self,
        rw: &mut Rewriter<'_>,
        place: Place,
        value: Operand,
        access: &[Operand],
    ) -> Result<bool, Error> {
        let Some(count) = place.word_count(rw)? else { return Ok(false) };
        let pair = rw.vector_type(Type::U32, count);
        let bits = cast(rw, pair, value);
        for index in 0..count {
            let (pointer, word) = (place.word(rw, index)?, if count == 1 { bits } else { rw.extract(bits, index) });
            rw.emit(Code::Store, Type::VOID, &[&[pointer, word], access].concat());
        }
        Ok(true)
    }

    fn other(&self, rw: &mut Rewriter<'_>, local: Local, place: Place) -> Result<Option<Action>, Error> {
        let (inst, mut operands) = (rw.body[local], rw.operands(local));
        if inst.op.code() == Code::ArrayLength {
            return Ok(array_length(rw, place, inst.ty).map(Action::Alias));
        }
        if inst.op.entry().and_then(|entry| entry.class()) != Some(Class::Atomic)
            || !matches!(place.part.ty, Type::I32 | Type::U32)
        {
            return Ok(None);
        }
        operands[0] = place.word(rw, 0)?;
        let first_value = if inst.op.code() == Code::AtomicCompareExchange { 4 } else { 3 };
        for value in operands.iter_mut().skip(first_value) {
            *value = cast(rw, Type::U32, *value);
        }
        if inst.ty == Type::VOID {
            rw.emit(inst.op, Type::VOID, &operands);
            return Ok(Some(Action::Remove));
        }
        let old = rw.emit(inst.op, Type::U32, &operands);
        Ok(Some(Action::Alias(cast(rw, inst.ty, old))))
    }
}

/// The number of whole elements that fit after the start of the block's last member.
fn array_length(rw: &mut Rewriter<'_>, place: Place, ty: Type) -> Option<Operand> {
    let member = *rw.members(place.part.ty).last()?;
    let TypeKind::Array { stride: Stride::Bytes(stride), .. } = rw.kind(member.ty) else { return None };
    let offset =
        member.offset.filter(|offset| offset.is_multiple_of(4) && stride.is_multiple_of(4) && ty == Type::U32)?;
    let (start, stride) = (number(rw, offset / 4), number(rw, stride / 4));
    let words = rw.emit(Code::ArrayLength, ty, &[place.part.block, Operand::Literal(0)]);
    let end = rw.emit(GlslStd450::UMax, ty, &[words, start]);
    let rest = rw.emit(Code::ISub, ty, &[end, start]);
    Some(rw.emit(Code::UDiv, ty, &[rest, stride]))
}
