//! Sampling, loading, storing and measuring textures.

use smallvec::SmallVec;
use spirula_directx::{Class, Kind};
use spirula_grammar::{Code as C, Dim};
use spirula_ir::{Error, ImageExtras, Operand, is_sparse};
use spirula_passes::legalize::compares_depth;

use super::memory::Place;
use super::packing::{from_words, to_words};
use super::shapes::Scalar;
use super::{Inst, Lowering, Vals};
use crate::code::{Dx, Ty, Val};
use crate::flags::Flags;
use crate::refusal;

type Arguments<'b> = SmallVec<[Val<'b>; 20]>;

/// A texture as it is declared.
#[derive(Clone, Copy)]
struct Texture<'b> {
    declaration: usize,
    handle: Val<'b>,
    sampler: Option<Val<'b>>,
    kind: Kind,
    texel: Ty,
    lanes: usize,
    is_uav: bool,
}

impl Texture<'_> {
    /// The number of coordinates without the layer, and with it.
    fn axes(self) -> (usize, usize) {
        let (axes, coordinates) = self.kind.axes();
        (axes as usize, coordinates as usize)
    }

    /// The type that intrinsics move its texels in.
    fn unit(self) -> Ty {
        if self.texel.bits() == 64 { Ty::I32 } else { self.texel }
    }
}

/// The values of an instruction's image operands.
struct Extras<'b> {
    bias: Option<Val<'b>>,
    level: Option<Val<'b>>,
    gradients: Option<[Vals<'b>; 2]>,
    offset: Option<Vals<'b>>,
    sample: Option<Val<'b>>,
    clamp: Option<Val<'b>>,
}

impl<'b> Lowering<'b> {
    pub(super) fn image_operation(&mut self, inst: Inst<'b>) -> Result<Vals<'b>, Error> {
        let (code, operands) = (inst.op.code(), inst.operands);
        let values = match (code, operands) {
            (C::ImageSparseTexelsResident, &[status]) => return Ok(Vals::from_elem(self.scalar(status)?.is_set(), 1)),
            (C::ImageWrite, &[image, ..]) => return self.texture(image).and_then(|it| self.write_texel(it, operands)),
            (C::ImageFetch | C::ImageRead | C::ImageSparseFetch | C::ImageSparseRead, &[image, ..]) => {
                self.texture(image).and_then(|it| self.read_texel(it, inst))?
            }
            (C::ImageQuerySize | C::ImageQuerySizeLod | C::ImageQueryLevels | C::ImageQuerySamples, &[image, ..]) => {
                self.texture(image).and_then(|it| self.measure(it, inst))?
            }
            (C::ImageQueryLod, &[image, coordinate]) => {
                let texture = self.texture(image)?;
                self.require_derivatives()?;
                let mut arguments = self.start_sampling(texture, code)?;
                let coordinate = self.floats(coordinate)?;
                self.pad(&mut arguments, &coordinate, texture.axes().0, 3, Ty::F32);
                let level = |is_clamped| {
                    self.b.call(
                        Dx::LevelOfDetail,
                        Ty::F32,
                        Ty::F32,
                        &[&arguments[..], &[self.b.truth(is_clamped)]].concat(),
                    )
                };
                Vals::from_slice(&[level(true), level(false)])
            }
            (_, &[image, ..])
                if (C::ImageSampleImplicitLod..=C::ImageDrefGather).contains(&code) || is_sparse(code) =>
            {
                self.texture(image).and_then(|it| self.sample(it, inst))?
            }
            _ => return Err(refusal(code)),
        };
        // A sparse result starts with its status. Components that the result lacks are dropped.
        let fit = |(scalar, value): (Scalar, Val<'b>)| match scalar {
            Scalar::Number(ty) if ty.is_float() == value.ty.is_float() => Ok(value.resize(ty, false)),
            _ => Err(refusal(format_args!("{code} that gives this type"))),
        };
        self.layout(inst.ty)?.into_iter().zip(values).map(fit).collect()
    }

    fn texture(&mut self, image: Operand) -> Result<Texture<'b>, Error> {
        let values = self.values(image)?;
        let number = values.get(1).and_then(|it| it.bits()).ok_or_else(|| self.type_refusal(self.type_of(image)))?;
        self.declared_texture(number as usize, values[0], values.get(2).copied())
    }

    fn declared_texture(
        &self,
        declaration: usize,
        handle: Val<'b>,
        sampler: Option<Val<'b>>,
    ) -> Result<Texture<'b>, Error> {
        let declared = &self.resources[declaration];
        let (texel, lanes) = declared.texel().ok_or_else(|| refusal("an image of this type"))?;
        Ok(Texture {
            declaration,
            handle,
            sampler,
            kind: declared.kind(),
            texel,
            lanes: lanes as usize,
            is_uav: declared.class() == Class::Uav,
        })
    }

    fn floats(&mut self, operand: Operand) -> Result<Vals<'b>, Error> {
        let values = self.values(operand)?;
        values
            .iter()
            .map(|it| {
                it.ty.is_float().then(|| it.resize(Ty::F32, false)).ok_or_else(|| refusal("sampling at integers"))
            })
            .collect()
    }

    /// Appends the first `count` of some values, and then undefined ones up to `room`.
    fn pad(&self, arguments: &mut Arguments<'b>, values: &[Val<'b>], count: usize, room: usize, ty: Ty) {
        let value = |index: usize| values.get(index).map_or_else(|| self.b.constant(ty, 0), |it| it.resize(ty, true));
        arguments.extend((0..room).map(|index| if index < count { value(index) } else { self.b.undefined(ty) }));
    }

    fn extras(&mut self, texture: Texture<'b>, operands: &[Operand]) -> Result<Extras<'b>, Error> {
        let extras = ImageExtras::new(operands, 0);
        let is_signed = self.resources[texture.declaration].binding.resource.handle.is_signed();
        if extras.has_four_offsets() || extras.changes_sign(is_signed) {
            return Err(refusal("these offsets for each texel, or a texel of the other sign"));
        }
        let mut values = |operand: Option<Operand>| operand.map(|it| self.signed_values(it)).transpose();
        let first = |values: Option<Vals<'b>>| {
            values?.first().map(|it| it.resize(if it.ty.is_float() { Ty::F32 } else { Ty::I32 }, true))
        };
        Ok(Extras {
            bias: first(values(extras.bias)?),
            level: first(values(extras.level)?),
            gradients: values(extras.gradients.map(|it| it[0]))?
                .zip(values(extras.gradients.map(|it| it[1]))?)
                .map(Into::into),
            offset: values(extras.offset)?,
            sample: first(values(extras.sample)?),
            clamp: first(values(extras.min_level)?),
        })
    }

    fn start_sampling(&self, texture: Texture<'b>, code: C) -> Result<Arguments<'b>, Error> {
        let is_sampled = !texture.is_uav && !texture.kind.is_multisampled() && texture.kind != Kind::TypedBuffer;
        let sampler = texture.sampler.filter(|_| is_sampled && texture.texel.bits() < 64);
        Ok(Arguments::from_slice(&[
            texture.handle,
            sampler.ok_or_else(|| refusal(format_args!("{code} on this image")))?,
        ]))
    }

    /// The intrinsic that samples so.
    fn method(&mut self, texture: Texture<'b>, code: C, is_gather: bool, extras: &Extras<'b>) -> Result<Dx, Error> {
        let compares = compares_depth(code);
        if compares && (!texture.texel.is_float() || texture.kind == Kind::Texture3D)
            || is_gather && !matches!(texture.axes(), (2, _) | (3, 3..) if texture.kind != Kind::Texture3D)
        {
            return Err(refusal(format_args!("{code} on this image")));
        }
        let (dx, model) = match (compares, extras) {
            (_, Extras { bias: Some(_), .. } | Extras { level: Some(_), .. } | Extras { clamp: Some(_), .. })
                if is_gather =>
            {
                return Err(refusal("a gather with a level or a bias"));
            }
            _ if is_gather => return Ok(if compares { Dx::GatherCmp } else { Dx::Gather }),
            (true, Extras { level: Some(level), .. }) if level.number() == Some(0.0) => (Dx::SampleCmpLevelZero, 60),
            (true, Extras { level: Some(_), .. }) => (Dx::SampleCmpLevel, 67),
            (true, Extras { bias: Some(_), .. }) => (Dx::SampleCmpBias, 68),
            (true, Extras { gradients: Some(_), .. }) => (Dx::SampleCmpGrad, 68),
            (true, _) => (Dx::SampleCmp, 60),
            (_, Extras { level: Some(_), .. }) => (Dx::SampleLevel, 60),
            (_, Extras { bias: Some(_), .. }) => (Dx::SampleBias, 60),
            (_, Extras { gradients: Some(_), .. }) => (Dx::SampleGrad, 60),
            _ => (Dx::Sample, 60),
        };
        self.require(model, format_args!("{dx:?}"))?;
        if !texture.texel.is_float() {
            self.require(67, "sampling integers")?;
        }
        if extras.level.is_none() && extras.gradients.is_none() {
            self.require_derivatives()?;
        }
        Ok(dx)
    }

    fn sample(&mut self, texture: Texture<'b>, inst: Inst<'b>) -> Result<Vals<'b>, Error> {
        let (b, code, operands, (axes, coordinates)) = (self.b, inst.op.code(), inst.operands, texture.axes());
        let is_gather =
            matches!(code, C::ImageGather | C::ImageDrefGather | C::ImageSparseGather | C::ImageSparseDrefGather);
        let (compares, mut flags) = (compares_depth(code), Flags::empty());
        let extras =
            self.extras(texture, operands.get(2 + usize::from(compares || is_gather)..).unwrap_or_default())?;
        let (mut arguments, dx) =
            (self.start_sampling(texture, code)?, self.method(texture, code, is_gather, &extras)?);
        let (coordinate, offset) = (self.floats(operands[1])?, extras.offset.unwrap_or_default());
        self.pad(&mut arguments, &coordinate, coordinates, 4, Ty::F32);
        self.pad(
            &mut arguments,
            &offset,
            if texture.kind.is_cube() { 0 } else { axes },
            if is_gather { 2 } else { 3 },
            Ty::I32,
        );
        if !is_gather && offset.iter().any(|it| it.bits().is_some_and(|bits| !(-8..8).contains(&it.ty.extend(bits)))) {
            return Err(refusal("a texel offset outside -8 to 7"));
        }
        if !is_gather && offset.iter().any(|it| it.bits().is_none()) {
            self.require(67, "a variable offset")?;
            flags |= Flags::ADVANCED_TEXTURES;
        }
        if is_gather {
            let channel = if compares { Some(0) } else { self.module.number(operands[2]).filter(|&it| it < 4) };
            arguments.push(b.word(channel.ok_or_else(|| refusal("a gather of a variable component"))?));
        }
        if compares {
            arguments.extend(self.floats(operands[2])?.first().copied());
        }
        match (dx, &extras.gradients) {
            // The validator rejects a constant bias past what a device takes.
            (Dx::SampleBias | Dx::SampleCmpBias, _) => {
                arguments
                    .extend(extras.bias.map(|it| it.number().map_or(it, |bias| it.like(bias.clamp(-16.0, 15.99)))));
            }
            (Dx::SampleLevel | Dx::SampleCmpLevel, _) => arguments.extend(extras.level),
            (Dx::SampleGrad | Dx::SampleCmpGrad, Some(gradients)) => {
                gradients.iter().for_each(|it| self.pad(&mut arguments, it, axes, 3, Ty::F32));
            }
            _ => {}
        }
        if !is_gather && extras.level.is_none() {
            arguments.push(extras.clamp.unwrap_or_else(|| b.undefined(Ty::F32)));
            flags.set(Flags::TILED, extras.clamp.is_some_and(|it| it.bits() != Some(0)));
        }
        let texel = b.call(dx, texture.texel, self.texel_struct(texture.texel), &arguments);
        self.noted.extend((!flags.is_empty()).then_some((texel.id(), flags)));
        Ok(self.status(code, texel).into_iter().chain((0..4).map(|lane| texel.extract(lane))).collect())
    }

    /// The status may only go straight into its test, so the module gets the outcome of that.
    fn status(&self, code: C, texel: Val<'b>) -> Option<Val<'b>> {
        is_sparse(code).then(|| self.b.call(Dx::IsMapped, Ty::I32, Ty::I1, &[texel.extract(4)]).resize(Ty::I32, false))
    }

    /// The three coordinates of a texel, with any offset added.
    fn position(
        &mut self,
        texture: Texture<'b>,
        coordinate: Operand,
        offset: &[Val<'b>],
    ) -> Result<[Val<'b>; 3], Error> {
        let (mut values, mut padded) = (self.signed_values(coordinate)?, Arguments::new());
        if texture.kind.is_cube() || values.iter().any(|it| it.ty.is_float()) {
            return Err(refusal("this access to a texel"));
        }
        values.iter_mut().zip(offset).for_each(|(it, offset)| *it = *it + offset.resize(it.ty, true));
        self.pad(&mut padded, &values, texture.axes().1, 3, Ty::I32);
        Ok([padded[0], padded[1], padded[2]])
    }

    /// A format with fewer components gives zeros for the others, and one for alpha.
    fn read_texel(&mut self, texture: Texture<'b>, inst: Inst<'b>) -> Result<Vals<'b>, Error> {
        let (b, extras, unit) = (self.b, self.extras(texture, &inst.operands[2..])?, texture.unit());
        let [x, y, z] = self.position(texture, inst.operands[1], &extras.offset.unwrap_or_default())?;
        let (none, ty) = (b.undefined(Ty::I32), self.texel_struct(unit));
        let level = match texture.kind.is_multisampled() {
            true => extras.sample.unwrap_or(b.word(0)),
            false if !texture.is_uav => extras.level.unwrap_or(b.word(0)),
            false if extras.level.is_some() => return Err(refusal("a level of a storage image")),
            false => none,
        };
        let texel = match texture.kind {
            Kind::TypedBuffer => b.call(Dx::BufferLoad, unit, ty, &[texture.handle, x, none]),
            _ => b.call(Dx::TextureLoad, unit, ty, &[texture.handle, level, x, y, z, none, none, none]),
        };
        if texture.is_uav && texture.lanes > 1 {
            self.noted.push((texel.id(), Flags::MORE_LOAD_FORMATS));
        }
        if texture.is_uav && texture.kind.is_multisampled() {
            self.require(67, "a multisampled storage image")?;
            self.noted.push((texel.id(), Flags::WRITABLE_SAMPLES));
        }
        let mut values: Vals<'b> = match texture.texel.bits() {
            64 => from_words(&[texel.extract(0), texel.extract(1)], Scalar::Number(texture.texel)),
            _ => (0..texture.lanes).map(|lane| texel.extract(lane)).collect(),
        };
        let one = if texture.texel.is_float() { values[0].like(1.0) } else { values[0].like(1) };
        values.extend((values.len()..4).map(|lane| if lane == 3 { one } else { one.like(0) }));
        Ok(self.status(inst.op.code(), texel).into_iter().chain(values).collect())
    }

    /// The validator wants all four components given.
    fn write_texel(&mut self, texture: Texture<'b>, operands: &[Operand]) -> Result<Vals<'b>, Error> {
        self.check_writable(texture.declaration)?;
        let (b, extras, given) = (self.b, self.extras(texture, &operands[3..])?, self.values(operands[2])?);
        let position = self.position(texture, operands[1], &extras.offset.unwrap_or_default())?;
        if extras.level.is_some() || given.iter().any(|it| it.ty != texture.texel) {
            return Err(refusal("a level of a storage image, or a texel of another type than its image's"));
        }
        let units = if texture.texel.bits() == 64 { to_words(&given[..1]) } else { given };
        let mut arguments = Arguments::from_elem(texture.handle, 1);
        arguments.extend_from_slice(&position[..if texture.kind == Kind::TypedBuffer { 2 } else { 3 }]);
        self.pad(&mut arguments, &units, 4, 4, texture.unit());
        arguments.push(b.byte(0xf));
        let dx = match texture.kind {
            Kind::TypedBuffer => Dx::BufferStore,
            kind if kind.is_multisampled() => {
                self.require(67, "a multisampled storage image")?;
                arguments.push(extras.sample.unwrap_or(b.word(0)));
                Dx::StoreSample
            }
            _ => Dx::TextureStore,
        };
        b.call(dx, texture.unit(), Ty::VOID, &arguments);
        Ok(Vals::new())
    }

    pub(super) fn texel_place(&mut self, image: Operand, coordinate: Operand) -> Result<Place<'b>, Error> {
        let Place::Resources(resources) = self.place(image)? else {
            return Err(self.type_refusal(self.type_of(image)));
        };
        let handle = self.handle(resources);
        let texture = self.declared_texture(resources.declaration, handle, None)?;
        if texture.kind.is_multisampled() || texture.lanes > 1 {
            return Err(refusal("atomics on this image"));
        }
        Ok(Place::Texel(texture.declaration, handle, self.position(texture, coordinate, &[])?))
    }

    /// One intrinsic gives the size and the layers, and in its last member the levels or samples.
    fn measure(&mut self, texture: Texture<'b>, inst: Inst<'b>) -> Result<Vals<'b>, Error> {
        let has_levels = texture.kind != Kind::TypedBuffer && !texture.kind.is_multisampled();
        let level = match inst.operands.get(1) {
            _ if !has_levels => self.b.undefined(Ty::I32),
            Some(&level) if !texture.is_uav => self.index(level)?,
            _ => self.b.word(0),
        };
        let all = self.dimensions(texture.handle, level);
        match inst.op.code() {
            C::ImageQueryLevels if !has_levels || texture.is_uav => return Ok(Vals::from_elem(self.b.word(1), 1)),
            C::ImageQueryLevels | C::ImageQuerySamples => return Ok(Vals::from_elem(all.extract(3), 1)),
            _ => {}
        }
        let mut size: Vals<'b> =
            (0..texture.axes().1 - usize::from(texture.kind.is_cube())).map(|it| all.extract(it)).collect();
        // A storage cube is an array of its faces.
        if !texture.kind.is_cube()
            && self.module.as_image(self.type_of(inst.operands[0])).is_some_and(|it| it.dim == Dim::Cube)
        {
            size[2] = size[2].binary(crate::code::Binary::DivideUnsigned, 6);
        }
        Ok(size)
    }
}
