//! Reading inputs and writing outputs.

use spirula_directx::ElementType;
use spirula_directx::shader::signature::Interpolation;
use spirula_grammar::{GlslStd450 as G, StorageClass};
use spirula_ir::{Error, Global, Operand};

use super::interface::Link;
use super::memory::{Path, Place};
use super::shapes::Scalar;
use super::{Lowering, Vals};
use crate::code::{Cast, Dx, Ty, Val};
use crate::signature::Element;
use crate::{Stage, refusal};

/// The intrinsic that interpolates an input at a place of the shader's choosing, and what it takes besides the input.
type Pull<'a, 'b> = (Dx, &'a [Val<'b>]);

fn type_of(element: &Element) -> Ty {
    if element.scalar == ElementType::F32 { Ty::F32 } else { Ty::I32 }
}

/// Between the types of the module and those of a signature. An integer travels as the bits of a float.
fn adapt(value: Val<'_>, ty: Ty, is_signed: bool) -> Val<'_> {
    match (value.ty.is_float(), ty.is_float()) {
        _ if value.ty == ty => value,
        (true, false) => adapt(value.resize(Ty::F32, false).cast(Cast::Bits, Ty::I32), ty, is_signed),
        (false, true) => value.resize(Ty::I32, is_signed).cast(Cast::Bits, Ty::F32).resize(ty, false),
        _ if ty == Ty::I1 => value.is_set(),
        _ => value.resize(ty, is_signed),
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn link_leaves(&mut self) {
        for (index, Link { part, lanes, .. }) in self.task.interface.links.iter().enumerate() {
            let found = self.shapes.follow(self.module, self.module.contents(part.global), part.steps.iter().copied());
            if let Some((_, first)) = found {
                self.leaves.extend((0..*lanes).map(|lane| ((part.global, first.saturating_add(lane)), (index, lane))));
            }
        }
    }

    /// An index that is not constant chooses among all that it could mean.
    pub(super) fn read_input(
        &mut self,
        global: Global,
        path: Path,
        pull: Option<Pull<'_, 'b>>,
    ) -> Result<Vals<'b>, Error> {
        if self.module.global_class(global) != StorageClass::Input {
            return Err(refusal("this use of an output"));
        }
        let (layout, first) = (self.layout(path.ty)?, path.before.total());
        self.afford(self.memory.steps(path).fold(layout.len(), |all, step| all.saturating_mul(step.count as usize)))?;
        let (mut offset, mut candidates) = (self.b.word(0), smallvec::SmallVec::<[u32; 1]>::from([0]));
        for step in self.memory.steps(path).filter(|_| !layout.is_empty()) {
            let stride = step.stride.total();
            offset = offset + step.index * stride;
            candidates = (0..step.count)
                .flat_map(|it| candidates.iter().map(move |rest| it.saturating_mul(stride).saturating_add(*rest)))
                .collect();
        }
        let mut values = Vals::new();
        for (leaf, scalar) in (0u32..).map(|it| it.saturating_add(first)).zip(layout) {
            let mut value = self.read_leaf(global, leaf, scalar, pull)?;
            for &candidate in &candidates[1..] {
                value = offset
                    .equals(candidate)
                    .select(self.read_leaf(global, leaf.saturating_add(candidate), scalar, pull)?, value);
            }
            values.push(value);
        }
        Ok(values)
    }

    fn read_leaf(
        &mut self,
        global: Global,
        leaf: u32,
        scalar: Scalar,
        pull: Option<Pull<'_, 'b>>,
    ) -> Result<Val<'b>, Error> {
        let Some(&(link, lane)) = self.leaves.get(&(global, leaf)) else {
            return Ok(self.b.constant(scalar.held(), 0));
        };
        let link = &self.task.interface.links[link];
        let value = match link.built_in {
            Some(built_in) if pull.is_some() => {
                return Err(refusal(format_args!("interpolating the built-in {built_in}")));
            }
            Some(built_in) => self.built_in(link, built_in, lane)?,
            None => self.load_input(link, lane, pull),
        };
        let value = adapt(value, scalar.held(), self.module.sign(link.part.ty) == Some(true));
        Ok(if scalar == Scalar::Byte { value & 0xff } else { value })
    }

    /// A lane of a link that has an element.
    pub(super) fn load_input(&self, link: &Link, lane: u32, pull: Option<Pull<'_, 'b>>) -> Val<'b> {
        let (b, id) = (self.b, link.element.unwrap_or(0));
        let element = &self.task.interface.signatures.inputs[id as usize];
        let (ty, mut arguments) =
            (type_of(element), Vals::from_slice(&[b.word(id), b.word(0), b.byte(link.column + lane)]));
        let is_flat = element.interpolation == Some(Interpolation::Constant);
        let dx = match (link.vertex, pull) {
            (Some(vertex), _) if is_flat => {
                arguments.push(b.byte(vertex));
                Dx::AtVertex
            }
            (_, Some((dx, more))) if !is_flat => {
                arguments.extend_from_slice(more);
                dx
            }
            _ => {
                arguments.push(b.undefined(Ty::I32));
                Dx::LoadInput
            }
        };
        b.call(dx, ty, ty, &arguments)
    }

    pub(super) fn interpolate(&mut self, function: G, operands: &[Operand]) -> Result<Vals<'b>, Error> {
        self.require_stage(Stage::Pixel, function)?;
        let Place::Varying(global, path) = self.place(operands[0])? else {
            return Err(refusal(format_args!("{function} on what is not an input")));
        };
        // Offsets count sixteenths of a pixel.
        let snap = |it: Val<'b>| {
            if let Some(offset) = it.number() {
                return it.builder().word((((offset * 16.0).floor() as i32).clamp(-8, 7)).cast_unsigned());
            }
            let sixteenths = (it.resize(Ty::F32, false) * 16.0).unary(Dx::Floor).cast(Cast::FloatToSigned, Ty::I32);
            sixteenths.with(Dx::SMax, (-8i32).cast_unsigned()).with(Dx::SMin, 7)
        };
        let (dx, arguments) = match function {
            G::InterpolateAtCentroid => (Dx::AtCentroid, Vals::new()),
            G::InterpolateAtSample => (Dx::AtSample, Vals::from_elem(self.index(operands[1])?, 1)),
            _ => (Dx::AtOffset, self.values(operands[1])?.into_iter().map(snap).collect()),
        };
        self.read_input(global, path, Some((dx, &arguments)))
    }

    /// The passes have left only stores of whole outputs, just before a return.
    pub(super) fn set_output(&mut self, global: Global, path: Path, values: &[Val<'b>]) -> Result<(), Error> {
        if self.module.global_class(global) != StorageClass::Output {
            return Err(Error::invalid("an input cannot be written"));
        }
        for (leaf, &value) in (path.before.total()..=u32::MAX).zip(values) {
            let Some(&(link, lane)) = self.leaves.get(&(global, leaf)) else { continue };
            let link = &self.task.interface.links[link];
            let (id, is_signed) = (link.element.unwrap_or(0) as usize, self.module.sign(link.part.ty) == Some(true));
            let value = if is_signed { self.signed(value, link.part.ty) } else { value };
            let ty = type_of(&self.task.interface.signatures.outputs[id]);
            self.outputs[id][(link.column + lane) as usize] = Some(adapt(value, ty, is_signed));
        }
        Ok(())
    }

    /// A value for each column of each element, since the validator wants them all written.
    pub(super) fn take_outputs(&mut self) -> Vals<'b> {
        let (b, mut all) = (self.b, Vals::with_capacity(4 * self.outputs.len()));
        for (element, values) in self.task.interface.signatures.outputs.iter().zip(&mut self.outputs) {
            let values = std::mem::take(values).into_iter().take(element.columns as usize);
            all.extend(values.map(|it| it.unwrap_or_else(|| b.constant(type_of(element), 0))));
        }
        all
    }

    pub(super) fn write_outputs(&self, values: &[Val<'b>]) {
        let (b, elements) = (self.b, (0..).zip(&self.task.interface.signatures.outputs));
        for ((id, column), &value) in
            elements.flat_map(|(id, it)| (0..it.columns).map(move |column| (id, column))).zip(values)
        {
            b.call(Dx::StoreOutput, value.ty, Ty::VOID, &[b.word(id), b.word(0), b.byte(column), value]);
        }
    }
}
