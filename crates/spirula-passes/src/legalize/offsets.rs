//! Turns each access to a buffer into one at a byte offset, so that no layout has to be declared.
//!
//! A storage buffer keeps its type, and is reached through `UntypedAccessChainKHR` over an array of bytes. A constant
//! buffer becomes rows of four words. What is narrower than the target can access is cut out of a word, and written
//! with two atomics, since other invocations may own the rest of that word.

use rustc_hash::FxHashMap;
use spirula_grammar::{Class, Code, StorageClass};
use spirula_ir::{Error, Global, Local, Module, Operand, Stride, Type, TypeKind};

use super::layout::Part;
use super::places::{Mapping, remap};
use super::words::{cast, flat_type, is_storage_buffer, number, replace_bits, size, sum};
use crate::rewrite::{Action, Rewriter};

/// Runs the pass on every storage buffer, and on the constant buffers whose block `is_declarable` rejects. Functions
/// must not be passed pointers into buffers, and copies must be split.
pub fn address_buffers(module: &mut Module, mut is_declarable: impl FnMut(&Module, Type) -> bool) -> Result<(), Error> {
    let (mut roots, mut sizes) = (FxHashMap::default(), FxHashMap::default());
    for global in module.globals.keys() {
        let (class, contents) = (module.global_class(global), module.contents(global));
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            continue;
        }
        let (block, has_rows) = (module.innermost_element(contents), is_constant_buffer(module, global));
        if module.as_struct(block).is_none()
            || if has_rows { is_declarable(module, block) } else { !is_storage_buffer(module, global) }
        {
            continue;
        }
        if has_rows {
            // One with no known size is left for the back end to refuse, if it is used.
            let Some(rows) = size(module, block, None, &mut sizes).and_then(|it| u32::try_from(it.div_ceil(16)).ok())
            else {
                continue;
            };
            let flat = flat_type(module, contents, Some(rows));
            module.set_contents(global, flat);
        }
        roots.insert(global, (contents, has_rows));
    }
    if roots.is_empty() {
        return Ok(());
    }
    if roots.values().any(|root| root.1) {
        module.redeclare_globals(|global| roots.contains_key(&global));
    }
    let byte = module.intern_type(TypeKind::Int { bits: 8, signed: false });
    let bytes = module.intern_type(TypeKind::Array { element: byte, length: None, stride: Stride::Bytes(1) });
    remap(module, &Offsets { roots, bytes })
}

/// Whether a global is a uniform buffer, the push constants or a shader record.
pub fn is_constant_buffer(module: &Module, global: Global) -> bool {
    match module.global_class(global) {
        StorageClass::Uniform => !is_storage_buffer(module, global),
        class => matches!(class, StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR),
    }
}

struct Offsets {
    /// The original contents of each buffer, and whether it has become rows.
    roots: FxHashMap<Global, (Type, bool)>,
    bytes: Type,
}

#[derive(Clone, Copy)]
struct Place {
    part: Part,
    has_rows: bool,
    /// What is added to the part's constant offset.
    variable: Option<Operand>,
    /// The bits of all strides in `variable`, so it is a multiple of the lowest one.
    strides: u32,
}

fn apply(rw: &mut Rewriter<'_>, code: Code, value: Operand, constant: u32) -> Operand {
    let constant = number(rw, constant);
    rw.emit(code, Type::U32, &[value, constant])
}

fn unsigned(rw: &mut Rewriter<'_>, bits: u8) -> Type {
    rw.intern_type(TypeKind::Int { bits, signed: false })
}

impl Place {
    fn advanced(self, rw: &mut Rewriter<'_>, index: Operand, stride: u32) -> Self {
        let is_word = rw.bits(rw.type_of(index)) == Some(32);
        let index = if is_word { cast(rw, Type::U32, index) } else { rw.emit(Code::SConvert, Type::U32, &[index]) };
        let scaled = if stride == 1 { index } else { apply(rw, Code::IMul, index, stride) };
        Self { variable: Some(sum(rw, self.variable, scaled)), strides: self.strides | stride, ..self }
    }

    fn offset(self, rw: &mut Rewriter<'_>) -> Operand {
        let fixed = number(rw, self.part.offset);
        sum(rw, self.variable, fixed)
    }

    /// The offset's remainder by `size`, times 8 and divided by `unit`. All three are powers of two.
    fn bits_into(self, rw: &mut Rewriter<'_>, size: u32, unit: u32) -> Operand {
        if self.strides.is_multiple_of(size) {
            return number(rw, self.part.offset % size * 8 / unit);
        }
        let offset = self.offset(rw);
        let rest = apply(rw, Code::BitwiseAnd, offset, size - 1);
        if unit == 1 { apply(rw, Code::IMul, rest, 8) } else { apply(rw, Code::UDiv, rest, unit / 8) }
    }
}

impl Offsets {
    fn at(&self, rw: &mut Rewriter<'_>, block: Operand, offset: Operand) -> Operand {
        let class = rw.storage_class(rw.type_of(block)).unwrap_or(StorageClass::StorageBuffer);
        let ty = rw.intern_type(TypeKind::Pointer { class, pointee: None, stride: Stride::Implicit });
        rw.emit(Code::UntypedAccessChainKHR, ty, &[Operand::Type(self.bytes), block, offset])
    }

    fn start(&self, rw: &mut Rewriter<'_>, place: Place) -> Operand {
        let offset = place.offset(rw);
        self.at(rw, place.part.block, offset)
    }

    /// A pointer to the word that holds the place's first byte.
    fn word(&self, rw: &mut Rewriter<'_>, place: Place) -> Result<Operand, Error> {
        if !place.has_rows && place.strides.is_multiple_of(4) {
            return Ok(self.start(rw, Place { part: place.part.at(place.part.offset & !3), ..place }));
        }
        let offset = place.offset(rw);
        if !place.has_rows {
            let offset = apply(rw, Code::BitwiseAnd, offset, !3);
            return Ok(self.at(rw, place.part.block, offset));
        }
        let row = if place.variable.is_some() {
            apply(rw, Code::UDiv, offset, 16)
        } else {
            number(rw, place.part.offset / 16)
        };
        [rw.index(0), row, place.bits_into(rw, 16, 32)]
            .into_iter()
            .try_fold(place.part.block, |pointer, index| rw.step(pointer, index))
    }

    /// Whether a storage buffer can give or take the place in one access.
    fn is_direct(rw: &Rewriter<'_>, place: Place) -> bool {
        let is_whole = rw.is_scalar(place.part.ty) || rw.lanes(place.part.ty) > 1 && !place.part.is_scattered;
        !place.has_rows && is_whole && rw.bits(place.part.ty) > Some(8)
    }
}

/// The width of a scalar.
fn scalar_bits(rw: &Rewriter<'_>, ty: Type) -> Result<Option<u8>, Error> {
    match rw.kind(ty) {
        TypeKind::Pointer { .. } => Err(Error::unsupported("device addresses, which the target does not have")),
        TypeKind::Int { bits, .. } | TypeKind::Float { bits, .. } => Ok(Some(bits)),
        TypeKind::Bool => Err(Error::invalid("a Boolean cannot lie in a buffer")),
        _ => Ok(None),
    }
}

impl Mapping for Offsets {
    type Place = Place;
    const SUBJECT: &str = "a buffer that is addressed by bytes";

    fn root(&self, global: Global) -> Option<Place> {
        let &(ty, has_rows) = self.roots.get(&global)?;
        Some(Place { part: Part::whole(global, ty), has_rows, variable: None, strides: 0 })
    }

    fn type_at(place: Place) -> Type {
        place.part.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let (part, stride) = place.part.step(rw, index)?;
        let place = Place { part, ..place };
        Ok(stride.map_or(place, |stride| place.advanced(rw, index, stride)))
    }

    fn pointer(&self, _: &Rewriter<'_>, _: Place) -> Option<Operand> {
        None
    }

    fn load_scalar(&self, rw: &mut Rewriter<'_>, place: Place, access: &[Operand]) -> Result<Option<Operand>, Error> {
        if Self::is_direct(rw, place) {
            let pointer = self.start(rw, place);
            return Ok(Some(rw.load_as(place.part.ty, pointer, access)));
        }
        let Some(bits) = scalar_bits(rw, place.part.ty)? else { return Ok(None) };
        let pointer = self.word(rw, place)?;
        let mut value = rw.load_as(Type::U32, pointer, access);
        if bits == 64 {
            let pointer = self.word(rw, Place { part: place.part.moved(4), ..place })?;
            let (high, pair) = (rw.load_as(Type::U32, pointer, access), rw.vector_type(Type::U32, 2));
            value = rw.emit(Code::CompositeConstruct, pair, &[value, high]);
        } else if bits < 32 {
            let (shift, narrow) = (place.bits_into(rw, 4, 1), unsigned(rw, bits));
            if rw.number(shift) != Some(0) {
                value = rw.emit(Code::ShiftRightLogical, Type::U32, &[value, shift]);
            }
            value = rw.emit(Code::UConvert, narrow, &[value]);
        }
        Ok(Some(cast(rw, place.part.ty, value)))
    }

    fn store_scalar(
        &self,
        rw: &mut Rewriter<'_>,
        place: Place,
        value: Operand,
        access: &[Operand],
    ) -> Result<bool, Error> {
        if place.has_rows {
            return Err(Error::invalid("a constant buffer cannot be written"));
        }
        if Self::is_direct(rw, place) {
            let pointer = self.start(rw, place);
            rw.store_as(pointer, value, access);
            return Ok(true);
        }
        let Some(bits) = scalar_bits(rw, place.part.ty)? else { return Ok(false) };
        let (pointer, shift, narrow) = (self.word(rw, place)?, place.bits_into(rw, 4, 1), unsigned(rw, bits));
        let value = cast(rw, narrow, value);
        replace_bits(rw, pointer, shift, value);
        Ok(true)
    }

    fn other(&self, rw: &mut Rewriter<'_>, local: Local, place: Place) -> Result<Option<Action>, Error> {
        let op = rw.body[local].op;
        rw.body.operands_mut(local)[0] = match op.entry().and_then(|entry| entry.class()) {
            _ if place.has_rows => return Ok(None),
            _ if op.code() == Code::ArrayLength => place.part.block,
            Some(Class::Atomic) => self.start(rw, place),
            _ => return Ok(None),
        };
        Ok(Some(Action::Keep))
    }
}
