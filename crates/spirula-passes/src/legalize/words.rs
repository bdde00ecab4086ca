//! Turns a buffer into an array of words, which any target can declare, and computes the offset of each access.
//!
//! A storage buffer becomes single words. A uniform buffer becomes rows of four, since its arrays have a stride of 16.

use rustc_hash::FxHashMap;
use spirula_grammar::{Class, Code, Decoration, GlslStd450, Scope, StorageClass};
use spirula_ir::{
    Decorated, Error, Global, List, Local, MatrixLayout, Member, Module, Operand, Stride, Struct, Type, TypeKind,
};

use super::layout::Part;
use super::places::{Mapping, remap};
use crate::rewrite::{Action, Operands, Rewriter};

/// Whether a buffer can be written, whichever way the module says so.
pub fn is_storage_buffer(module: &Module, global: Global) -> bool {
    let block = module.as_struct(module.innermost_element(module.contents(global)));
    matches!(module.global_class(global), StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR)
        || block.is_some_and(|block| module.has_decoration(block.decorations, Decoration::BufferBlock))
}

/// Flattens the uniform and storage buffers that `is_chosen` picks. Functions must not be passed pointers into buffers,
/// and copies must be split.
pub fn flatten_buffers(module: &mut Module, mut is_chosen: impl FnMut(&Module, Global) -> bool) -> Result<(), Error> {
    let is_buffer = |module: &Module, global| {
        matches!(module.global_class(global), StorageClass::Uniform | StorageClass::StorageBuffer)
            && module.as_struct(module.innermost_element(module.contents(global))).is_some()
    };
    let chosen = module.globals.keys().filter(|&it| is_buffer(module, it) && is_chosen(module, it));
    let chosen: Vec<_> = chosen.map(|it| (it, it)).collect();
    flatten(module, &chosen, false)
}

/// As [`flatten_buffers`], for any blocks, with values of any width. Each block comes with the one whose words it is
/// to share, which is itself or an earlier storage buffer.
///
/// What is narrower than a word is written with two atomics, since other invocations may own the rest of that word.
pub fn flatten_blocks(module: &mut Module, blocks: &[(Global, Global)]) -> Result<(), Error> {
    flatten(module, blocks, true)
}

fn flatten(module: &mut Module, blocks: &[(Global, Global)], cuts_words: bool) -> Result<(), Error> {
    let (mut words, mut sizes) = (Words { roots: FxHashMap::default(), cuts_words }, FxHashMap::default());
    for &(global, host) in blocks {
        let contents = module.contents(global);
        let block = module.innermost_element(contents);
        let has_rows = !is_storage_buffer(module, global);
        // A uniform buffer with no known size is left for the back end to refuse, if it is used.
        let rows = size(module, block, None, &mut sizes).and_then(|size| u32::try_from(size.div_ceil(16)).ok());
        if rows.is_some() || !has_rows {
            let flat = flat_type(module, contents, rows.filter(|_| has_rows));
            module.set_contents(global, flat);
            words.roots.insert(global, (host, contents, has_rows));
        }
    }
    if words.roots.is_empty() {
        return Ok(());
    }
    module.redeclare_globals(|global| words.roots.contains_key(&global));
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

struct Words {
    /// For each global that was changed: the one that has its words, its original contents, and whether the words lie
    /// in rows.
    roots: FxHashMap<Global, (Global, Type, bool)>,
    /// Whether values may be narrower than a word.
    cuts_words: bool,
}

#[derive(Clone, Copy)]
struct Place {
    part: Part,
    has_rows: bool,
    /// These bytes, words and rows are added to the part's constant offset.
    bytes: Option<Operand>,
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
    fn advance(&mut self, rw: &mut Rewriter<'_>, mut index: Operand, stride: u32) {
        if rw.type_of(index) != Type::U32 {
            let code = if rw.bits(rw.type_of(index)) == Some(32) { Code::Bitcast } else { Code::UConvert };
            index = rw.emit(code, Type::U32, &[index]);
        }
        let (total, factor) = if self.has_rows && stride.is_multiple_of(16) {
            (&mut self.rows, stride / 16)
        } else if stride.is_multiple_of(4) {
            (&mut self.words, stride / 4)
        } else {
            (&mut self.bytes, stride)
        };
        if factor != 1 {
            let factor = number(rw, factor);
            index = rw.emit(Code::IMul, Type::U32, &[index, factor]);
        }
        *total = Some(sum(rw, *total, index));
    }

    /// A pointer to the word that holds the place's first byte, and the number of bits before that byte.
    fn word_around(self, rw: &mut Rewriter<'_>) -> Result<(Operand, Operand), Error> {
        let offset = self.part.offset;
        let Some(bytes) = self.bytes else {
            return Ok((Self { part: self.part.at(offset & !3), ..self }.word(rw, 0)?, number(rw, offset % 4 * 8)));
        };
        let [fixed, two, three] = [offset, 2, 3].map(|it| number(rw, it));
        let bytes = sum(rw, Some(bytes), fixed);
        let words = rw.emit(Code::ShiftRightLogical, Type::U32, &[bytes, two]);
        let word = Self { part: self.part.at(0), bytes: None, words: Some(sum(rw, self.words, words)), ..self };
        let rest = rw.emit(Code::BitwiseAnd, Type::U32, &[bytes, three]);
        Ok((word.word(rw, 0)?, rw.emit(Code::ShiftLeftLogical, Type::U32, &[rest, three])))
    }

    /// A pointer to the word that lies this many after the place's first.
    fn word(self, rw: &mut Rewriter<'_>, skipped: u32) -> Result<Operand, Error> {
        if !self.part.offset.is_multiple_of(4) || self.bytes.is_some() {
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

impl Words {
    /// The unsigned type that is as wide as the place, if that is a scalar which has to be cut out of a word.
    fn narrow_type(&self, rw: &mut Rewriter<'_>, place: Place) -> Option<Type> {
        let bits =
            rw.bits(place.part.ty).filter(|&bits| self.cuts_words && bits < 32 && rw.is_scalar(place.part.ty))?;
        Some(rw.intern_type(TypeKind::Int { bits, signed: false }))
    }
}

impl Mapping for Words {
    type Place = Place;
    const SUBJECT: &str = "a buffer whose layout the target cannot declare";

    fn root(&self, global: Global) -> Option<Place> {
        let &(host, ty, has_rows) = self.roots.get(&global)?;
        Some(Place { part: Part::whole(host, ty), has_rows, bytes: None, words: None, rows: None })
    }

    fn type_at(place: Place) -> Type {
        place.part.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let (part, stride) = place.part.step(rw, index)?;
        let mut next = Place { part, ..place };
        match stride {
            Some(stride) if !self.cuts_words && !stride.is_multiple_of(4) => return Err(unaligned()),
            Some(stride) => next.advance(rw, index, stride),
            None => {}
        }
        Ok(next)
    }

    fn pointer(&self, _: &Rewriter<'_>, _: Place) -> Option<Operand> {
        None
    }

    fn load_scalar(&self, rw: &mut Rewriter<'_>, place: Place, access: &[Operand]) -> Result<Option<Operand>, Error> {
        if let Some(narrow) = self.narrow_type(rw, place) {
            let (pointer, shift) = place.word_around(rw)?;
            let mut word = rw.load_as(Type::U32, pointer, access);
            if rw.number(shift) != Some(0) {
                word = rw.emit(Code::ShiftRightLogical, Type::U32, &[word, shift]);
            }
            let bits = rw.emit(Code::UConvert, narrow, &[word]);
            return Ok(Some(cast(rw, place.part.ty, bits)));
        }
        let Some(count) = place.word_count(rw)? else { return Ok(None) };
        let mut words = Operands::new();
        for index in 0..count {
            let pointer = place.word(rw, index)?;
            words.push(rw.load_as(Type::U32, pointer, access));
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
        if let Some(narrow) = self.narrow_type(rw, place) {
            let ((pointer, shift), value) = (place.word_around(rw)?, cast(rw, narrow, value));
            replace_bits(rw, pointer, shift, value);
            return Ok(true);
        }
        let Some(count) = place.word_count(rw)? else { return Ok(false) };
        let pair = rw.vector_type(Type::U32, count);
        let bits = cast(rw, pair, value);
        for index in 0..count {
            let (pointer, word) = (place.word(rw, index)?, if count == 1 { bits } else { rw.extract(bits, index) });
            rw.store_as(pointer, word, access);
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

/// Writes a narrow unsigned value into a word, after `shift` of its bits, and leaves the others to their owners.
pub(super) fn replace_bits(rw: &mut Rewriter<'_>, word: Operand, shift: Operand, value: Operand) {
    let ones = rw.value_mask(rw.type_of(value)) as u32;
    let parts = [number(rw, ones), rw.emit(Code::UConvert, Type::U32, &[value])];
    let [mask, moved] = parts.map(|it| rw.emit(Code::ShiftLeftLogical, Type::U32, &[it, shift]));
    let (others, scope, relaxed) = (rw.emit(Code::Not, Type::U32, &[mask]), number(rw, Scope::Device.0), number(rw, 0));
    rw.emit(Code::AtomicAnd, Type::U32, &[word, scope, relaxed, others]);
    rw.emit(Code::AtomicOr, Type::U32, &[word, scope, relaxed, moved]);
}

/// The number of whole elements that fit after the start of the block's last member.
fn array_length(rw: &mut Rewriter<'_>, place: Place, ty: Type) -> Option<Operand> {
    let member = *rw.members(place.part.ty).last()?;
    let TypeKind::Array { stride: Stride::Bytes(stride), .. } = rw.kind(member.ty) else { return None };
    let offset = member.offset.filter(|_| ty == Type::U32)?;
    let unit = if (offset | stride).is_multiple_of(4) { 4 } else { 1 };
    let (start, stride) = (number(rw, offset / unit), number(rw, stride / unit));
    let mut units = rw.emit(Code::ArrayLength, ty, &[place.part.block, Operand::Literal(0)]);
    if unit == 1 {
        let four = number(rw, 4);
        units = rw.emit(Code::IMul, ty, &[units, four]);
    }
    let end = rw.emit(GlslStd450::UMax, ty, &[units, start]);
    let rest = rw.emit(Code::ISub, ty, &[end, start]);
    Some(rw.emit(Code::UDiv, ty, &[rest, stride]))
}
