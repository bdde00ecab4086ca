//! Handles, constant buffers and raw buffers.

use spirula_directx::{Class, Kind};
use spirula_ir::{Error, MatrixLayout, Module, Operand, Stride, Type, TypeKind};

use super::composites::choose;
use super::memory::{Place, Resources};
use super::packing::{from_words, to_words};
use super::{Lowering, Vals};
use crate::code::{Dx, Space, Ty, Val};
use crate::flags::Flags;
use crate::refusal;

const ROW: u32 = 16;

/// A constant buffer, two numbers whose sum is one of its rows, and the type that this is read as.
pub(super) type Row<'b> = (Val<'b>, Val<'b>, u32, Ty);

/// A part of a constant buffer. The passes have left only layouts that HLSL could declare, so no vector crosses a row.
#[derive(Clone, Copy)]
pub(super) struct Constants<'b> {
    handle: Val<'b>,
    ty: Type,
    /// Its offset is the sum of these bytes, rows and words.
    bytes: u32,
    rows: Val<'b>,
    words: Val<'b>,
    matrix: Option<MatrixLayout>,
    /// Whether it is a column of a row-major matrix.
    is_scattered: bool,
}

impl<'b> Constants<'b> {
    pub(super) fn new(handle: Val<'b>, ty: Type, bytes: u32) -> Self {
        let zero = handle.builder().word(0);
        Self { handle, ty, bytes, rows: zero, words: zero, matrix: None, is_scattered: false }
    }

    /// A constant index past the end stands for the last.
    pub(super) fn part(self, module: &Module, index: Val<'b>) -> Result<Self, Error> {
        let unstated = || refusal("the layout of this constant buffer");
        let last = module.part_count(self.ty).and_then(|it| it.checked_sub(1)).ok_or_else(unstated)?;
        let number = index.bits().map(|it| last.min(it as u32));
        let part = Self { ty: module.part_type(self.ty, number).ok_or_else(unstated)?, is_scattered: false, ..self };
        let (part, stride) = match module.kind(self.ty) {
            TypeKind::Struct(_) => {
                let member = module.members(self.ty)[number.unwrap_or(0) as usize];
                return Ok(Self {
                    bytes: self.bytes + member.offset.ok_or_else(unstated)?,
                    matrix: member.matrix,
                    ..part
                });
            }
            TypeKind::Array { stride: Stride::Bytes(stride), .. } => (part, stride),
            TypeKind::Matrix { .. } if self.matrix.is_some_and(|it| it.row_major) => {
                (Self { is_scattered: true, ..part }, 4)
            }
            TypeKind::Vector { .. } if !self.is_scattered => (part, 4),
            _ => (part, ROW),
        };
        Ok(match number {
            Some(number) => Self { bytes: self.bytes + number * stride, ..part },
            None if stride == 4 => Self { words: self.words + index, ..part },
            None => Self { rows: self.rows + index * (stride / ROW), ..part },
        })
    }
}

impl<'b> Lowering<'b> {
    /// The place of some resources, or the start of one constant buffer.
    pub(super) fn enter(&mut self, resources: Resources<'b>) -> Place<'b> {
        if self.resources[resources.declaration].class() == Class::CBuffer
            && self.module.as_struct(resources.ty).is_some()
        {
            return Place::Constants(Constants::new(self.handle(resources), resources.ty, 0));
        }
        Place::Resources(resources)
    }

    /// One with a constant index is made where the shader starts.
    pub(super) fn handle(&mut self, Resources { declaration, index, is_non_uniform, .. }: Resources<'b>) -> Val<'b> {
        let (b, binding) = (self.b, &self.resources[declaration].binding);
        let (is_single, first) = (binding.count == Some(1), binding.register);
        if let Some(handle) = self.handles[declaration] {
            return handle;
        }
        let Some(number) = index.bits().or(is_single.then_some(0)) else {
            return self.create_handle(declaration, index + first, is_non_uniform);
        };
        let register = first.saturating_add(number as u32).min(self.resources[declaration].last_register());
        let handle = b.in_prologue(|| self.create_handle(declaration, b.word(register), false));
        self.handles[declaration] = is_single.then_some(handle);
        handle
    }

    fn create_handle(&mut self, declaration: usize, register: Val<'b>, is_non_uniform: bool) -> Val<'b> {
        let (b, declared) = (self.b, &self.resources[declaration]);
        let (class, is_non_uniform) = (b.byte(declared.class() as u32), b.truth(is_non_uniform));
        let address = b.types().pointer(Ty::I8, Space::Thread);
        let ty = b.types().structure("dx.types.Handle", &[address]);
        if !self.annotates {
            return b.call(Dx::CreateHandle, Ty::VOID, ty, &[class, b.word(declared.id), register, is_non_uniform]);
        }
        let [first, last, space] =
            [declared.binding.register, declared.last_register(), declared.binding.space].map(|it| b.word(it));
        let range = b.types().structure("dx.types.ResBind", &[Ty::I32, Ty::I32, Ty::I32, Ty::I8]);
        let range = b.aggregate(range, &[first, last, space, class]);
        let bare = b.call(Dx::HandleFromBinding, Ty::VOID, ty, &[range, register, is_non_uniform]);
        let properties = b.types().structure("dx.types.ResourceProperties", &[Ty::I32; 2]);
        let properties = b.aggregate(properties, &declared.binding.resource.properties().map(|it| b.word(it)));
        let handle = b.call(Dx::AnnotateHandle, Ty::VOID, ty, &[bare, properties]);
        self.noted.extend((declared.class() == Class::Uav).then_some((handle.id(), Flags::NO_ALIASING)));
        handle
    }

    pub(super) fn load_constants(&mut self, place: Constants<'b>) -> Result<Vals<'b>, Error> {
        let mut values = Vals::new();
        self.check_plain(place.ty)?;
        self.append_constants(place, &mut values).map(|()| values)
    }

    /// It recurses only as deep as types nest.
    fn append_constants(&mut self, place: Constants<'b>, values: &mut Vals<'b>) -> Result<(), Error> {
        let Some(count) = self.module.part_count(place.ty) else {
            values.push(self.constant_word(place, if self.module.is_float(place.ty) { Ty::F32 } else { Ty::I32 }));
            return Ok(());
        };
        self.afford(count as usize)?;
        (0..count).try_for_each(|index| self.append_constants(place.part(self.module, self.b.word(index))?, values))
    }

    pub(super) fn constant_word(&mut self, place: Constants<'b>, ty: Ty) -> Val<'b> {
        let key = (place.handle, place.rows, place.bytes / ROW, ty);
        // The words of a row mostly come one after another.
        let row =
            self.last_row.filter(|it| it.0 == key && self.b.is_visible(it.1)).map_or_else(|| self.row(key), |it| it.1);
        self.last_row = Some((key, row));
        let first = (place.bytes % ROW / 4) as usize;
        match place.words.bits() {
            Some(_) => row.extract(first),
            None => choose(place.words, &(first..4).map(|lane| row.extract(lane)).collect::<Vals<'b>>()),
        }
    }

    fn row(&self, (handle, rows, more, ty): Row<'b>) -> Val<'b> {
        let name = if ty == Ty::F32 { "dx.types.CBufRet.f32" } else { "dx.types.CBufRet.i32" };
        let result = self.b.types().structure(name, &[ty; 4]);
        self.b.call(Dx::LoadRow, ty, result, &[handle, rows + more])
    }

    /// The index of its declaration, and its handle.
    pub(super) fn raw_buffer(&mut self, pointer: Operand) -> Result<(usize, Val<'b>), Error> {
        match self.place(pointer)? {
            Place::Resources(it)
                if self.resources[it.declaration].kind() == Kind::RawBuffer
                    && self.module.as_struct(it.ty).is_some() =>
            {
                Ok((it.declaration, self.handle(it)))
            }
            _ => Err(refusal("descriptor heaps and other untyped pointers")),
        }
    }

    /// The struct of four components and a status, which loading and sampling give.
    pub(super) fn texel_struct(&self, ty: Ty) -> Ty {
        let name = match ty {
            Ty::I16 => "dx.types.ResRet.i16",
            Ty::F16 => "dx.types.ResRet.f16",
            Ty::F32 => "dx.types.ResRet.f32",
            _ => "dx.types.ResRet.i32",
        };
        self.b.types().structure(name, &[ty, ty, ty, ty, Ty::I32])
    }

    /// Wider numbers travel as words, which every shader model can do.
    pub(super) fn load_bytes(&mut self, handle: Val<'b>, offset: Val<'b>, ty: Type) -> Result<Vals<'b>, Error> {
        let (b, scalar) = (self.b, self.scalar_type(ty)?);
        if scalar.bits() < 16 {
            return Err(self.type_refusal(ty));
        }
        let unit = self.unit(scalar.held())?;
        let (count, mut units) = (self.shapes.leaves(ty) * scalar.bits() / unit.bits(), Vals::new());
        for first in (0..count).step_by(4) {
            let (lanes, size) = ((count - first).min(4), unit.bits() / 8);
            let arguments =
                [handle, offset + first * size, b.undefined(Ty::I32), b.byte((1 << lanes) - 1), b.word(size)];
            let (dx, arguments) =
                if self.model < 62 { (Dx::BufferLoad, &arguments[..3]) } else { (Dx::RawLoad, &arguments[..]) };
            let loaded = b.call(dx, unit, self.texel_struct(unit), arguments);
            units.extend((0..lanes as usize).map(|lane| loaded.extract(lane)));
        }
        Ok(if scalar.bits() == 16 { units } else { from_words(&units, scalar) })
    }

    pub(super) fn store_bytes(
        &mut self,
        declaration: usize,
        handle: Val<'b>,
        offset: Val<'b>,
        values: &[Val<'b>],
    ) -> Result<(), Error> {
        let (b, Some(first)) = (self.b, values.first()) else { return Ok(()) };
        self.check_writable(declaration)?;
        let unit = self.unit(first.ty)?;
        let (units, size) = (if unit == Ty::I32 { to_words(values) } else { values.into() }, unit.bits() / 8);
        for (chunk, index) in units.chunks(4).zip(0u32..) {
            let [x, y, z, w] =
                std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or_else(|| b.undefined(unit)));
            let (offset, mask) = (offset + 4 * index * size, b.byte((1 << chunk.len()) - 1));
            let arguments = [handle, offset, b.undefined(Ty::I32), x, y, z, w, mask, b.word(size)];
            let (dx, arguments) =
                if self.model < 62 { (Dx::BufferStore, &arguments[..8]) } else { (Dx::RawStore, &arguments[..]) };
            b.call(dx, unit, Ty::VOID, arguments);
        }
        Ok(())
    }

    /// The type that a raw buffer moves such numbers in.
    fn unit(&mut self, ty: Ty) -> Result<Ty, Error> {
        if ty.bits() == 16 { self.require(62, "16-bit types").map(|()| ty) } else { Ok(Ty::I32) }
    }

    pub(super) fn check_writable(&self, declaration: usize) -> Result<(), Error> {
        match self.resources[declaration].class() {
            Class::Uav => Ok(()),
            _ => Err(refusal("writing to a resource that is declared as read-only")),
        }
    }

    /// The number of whole elements after the start of a block's last member.
    pub(super) fn array_length(&mut self, block: Operand) -> Result<Val<'b>, Error> {
        let last = self.module.pointee(self.type_of(block)).and_then(|ty| self.module.members(ty).last());
        let Some((Some(offset), TypeKind::Array { stride: Stride::Bytes(stride @ 1..), .. })) =
            last.map(|it| (it.offset, self.module.kind(it.ty)))
        else {
            return Err(refusal("the length of this array"));
        };
        let handle = self.raw_buffer(block)?.1;
        let size = self.dimensions(handle, self.b.undefined(Ty::I32)).extract(0);
        let rest = if offset == 0 { size } else { size.with(Dx::UMax, offset) - offset };
        Ok(rest.binary(crate::code::Binary::DivideUnsigned, stride))
    }

    pub(super) fn dimensions(&self, handle: Val<'b>, level: Val<'b>) -> Val<'b> {
        let ty = self.b.types().structure("dx.types.Dimensions", &[Ty::I32; 4]);
        self.b.call(Dx::Dimensions, Ty::VOID, ty, &[handle, level])
    }
}
