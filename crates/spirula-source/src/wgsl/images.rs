//! Sampling, fetching, storing and queries.

use spirula_grammar::{Code as C, Dim};
use spirula_ir::{ConstantKind, Global, ImageExtras, ImageType, Operand};
use spirula_passes::legalize::compares_depth;

use super::Printer;
use super::usage::root;
use crate::print::prelude::*;
use crate::print::{FLOAT, INT, Node, Precedence, Shape, UINT};

/// A texture that an operation works on.
#[derive(Clone, Copy)]
struct Texture {
    global: Global,
    sampler: Option<Global>,
    image: ImageType,
}

impl Texture {
    /// The number of coordinates, less any layer.
    fn axes(self) -> u32 {
        match self.image.dim {
            Dim::Dim1D => 1,
            Dim::Dim2D => 2,
            _ => 3,
        }
    }
}

impl Printer<'_> {
    pub(super) fn image_operation(&mut self, node: Node<'_>, context: Precedence) {
        let code = node.op.code();
        let count = match code {
            C::ImageSampleImplicitLod | C::ImageSampleExplicitLod | C::ImageFetch | C::ImageRead => 2,
            C::ImageSampleDrefImplicitLod | C::ImageSampleDrefExplicitLod => 3,
            C::ImageGather | C::ImageDrefGather | C::ImageWrite => 3,
            C::ImageQuerySize | C::ImageQuerySizeLod | C::ImageQueryLevels | C::ImageQuerySamples => {
                node.operands.len()
            }
            _ => return self.refuse(code),
        };
        let Some(texture) = self.texture(node.operands[0]) else { return };
        let extras = ImageExtras::new(node.operands, count);
        if extras.min_level.is_some() {
            self.refuse("sampling with a least level of detail");
        } else if extras.has_four_offsets() {
            self.refuse("sampling with four offsets");
        }
        match code {
            C::ImageFetch | C::ImageRead | C::ImageWrite => self.texel(node, texture, &extras, context),
            _ if code < C::ImageRead => self.sample(node, texture, &extras, context),
            _ => self.query(node, texture, context),
        }
    }

    fn texture(&mut self, handle: Operand) -> Option<Texture> {
        let parts = self.view().made_by(handle, C::SampledImage);
        let sampler = parts.map(|it| self.handle(it[1]).ok_or(())).transpose().ok()?;
        let global = self.handle(parts.map_or(handle, |it| it[0]))?;
        Some(Texture { global, sampler, image: self.module.as_image(self.module.contents(global))? })
    }

    fn handle(&mut self, handle: Operand) -> Option<Global> {
        match root(self.body, handle) {
            Operand::Global(global) if !self.module.is_aggregate(self.module.contents(global)) => return Some(global),
            Operand::Global(_) => self.refuse_array(),
            _ => self.refuse("an image or sampler that is chosen at run time"),
        }
        None
    }

    fn sample(&mut self, node: Node<'_>, texture: Texture, extras: &ImageExtras, context: Precedence) {
        let (code, texel) = (node.op.code(), self.shape(texture.image.texel));
        let name = self.sampling_function(code, texture, extras);
        let natural = match code {
            C::ImageSampleDrefImplicitLod | C::ImageSampleDrefExplicitLod => FLOAT,
            _ => texel.times(4),
        };
        self.convert(natural, self.shape(node.ty), context, |this, _| {
            this.put(name);
            this.put("(");
            if code == C::ImageGather {
                match this.module.number(node.operands[2]) {
                    Some(component @ 0..4) => this.page().number(component),
                    _ => this.refuse("gathering a component that is not constant"),
                }
                this.put(", ");
            }
            this.commas([texture.global].into_iter().chain(texture.sampler), Self::global_name);
            this.coordinates(texture, node.operands[1], None);
            let floats = [compares_depth(code).then(|| node.operands[2]), extras.bias, extras.level];
            let gradients = extras.gradients.into_iter().flatten();
            // A comparison has no level but the first.
            let count = if compares_depth(code) { 1 } else { usize::MAX };
            for argument in floats.into_iter().flatten().chain(gradients).take(count) {
                this.put(", ");
                this.value_as(argument, FLOAT.times(this.shape_of(argument).lanes), Precedence::Lowest);
            }
            extras.offset.into_iter().for_each(|offset| this.constant_offset(offset));
            this.put(")");
        });
    }

    fn sampling_function(&mut self, code: C, texture: Texture, extras: &ImageExtras) -> &'static str {
        let is_zero = |it: &Operand| self.module.splat_bits(*it) == Some(0);
        let is_first_level = extras.level.iter().chain(extras.gradients.iter().flatten()).all(is_zero);
        let name = match code {
            C::ImageGather | C::ImageDrefGather if extras.bias.or(extras.level).is_some() => {
                Err("a gather with a level")
            }
            C::ImageGather => Ok("textureGather"),
            C::ImageDrefGather => Ok("textureGatherCompare"),
            _ if self.shape(texture.image.texel) != FLOAT => Err("sampling a texture of integers"),
            C::ImageSampleDrefImplicitLod if extras.bias.is_none() => Ok("textureSampleCompare"),
            C::ImageSampleDrefExplicitLod if is_first_level => Ok("textureSampleCompareLevel"),
            _ if compares_depth(code) => Err("a depth comparison with a bias, or at a level other than 0"),
            _ if texture.axes() == 1 && (extras.bias.or(extras.offset).is_some() || extras.gradients.is_some()) => {
                Err("sampling a 1D texture with a bias, an offset or gradients")
            }
            _ if extras.bias.is_some() => Ok("textureSampleBias"),
            _ if extras.level.is_some() => Ok("textureSampleLevel"),
            _ if extras.gradients.is_some() => Ok("textureSampleGrad"),
            _ => Ok("textureSample"),
        };
        if matches!(code, C::ImageSampleImplicitLod | C::ImageSampleDrefImplicitLod) {
            self.require_derivatives();
        }
        name.map_err(|feature| self.refuse(feature)).unwrap_or_default()
    }

    /// `, coordinates` and then any `, layer`.
    fn coordinates(&mut self, texture: Texture, coordinate: Operand, offset: Option<Operand>) {
        let (own, axes) = (self.shape_of(coordinate), texture.axes());
        let wanted = if own.sign().is_some() { INT.signed(own.sign()) } else { FLOAT }.times(axes);
        self.put(", ");
        self.value_as(coordinate, wanted, if offset.is_some() { Precedence::Additive } else { Precedence::Lowest });
        if let Some(offset) = offset {
            self.put(" + ");
            self.value_as(offset, wanted, Precedence::Multiplicative);
        }
        if texture.image.arrayed {
            self.put(if own.sign().is_some() { ", " } else { ", i32(round(" });
            self.value(coordinate, Precedence::Postfix);
            self.put(".");
            self.lane(axes);
            self.put(if own.sign().is_some() { "" } else { "))" });
        }
    }

    fn constant_offset(&mut self, offset: Operand) {
        let is_small = |&lane: &Operand| self.module.number(lane).is_some_and(|it| (-8..8).contains(&it.cast_signed()));
        match offset.constant().map(|it| self.module.constants[it].kind) {
            Some(ConstantKind::Composite(lanes)) if self.module.list(lanes).iter().all(is_small) => {
                self.put(", ");
                self.value_as(offset, INT.times(self.shape_of(offset).lanes), Precedence::Lowest);
            }
            _ => self.refuse("a texel offset that is not a constant from -8 to 7"),
        }
    }

    fn texel(&mut self, node: Node<'_>, texture: Texture, extras: &ImageExtras, context: Precedence) {
        let texel = self.shape(texture.image.texel).times(4);
        if texture.image.storage && extras.level.is_some() {
            return self.refuse("a level of a storage image");
        }
        let open = |this: &mut Self, name| {
            this.put(name);
            this.global_name(texture.global);
            this.coordinates(texture, node.operands[1], extras.offset);
        };
        let used = self.state.usage.note(texture.global);
        used.is_read |= node.op.code() == C::ImageRead;
        if node.op.code() == C::ImageWrite {
            used.is_written = true;
            open(self, "textureStore(");
            self.put(", ");
            self.widened(node.operands[2], texel);
            return self.put(")");
        }
        self.convert(texel, self.shape(node.ty), context, |this, _| {
            open(this, "textureLoad(");
            match extras.level.or(extras.sample) {
                Some(index) => this.further(index),
                None => this.put(if texture.image.storage { "" } else { ", 0i" }),
            }
            this.put(")");
        });
    }

    /// A value with zeros for the lanes that it lacks.
    fn widened(&mut self, value: Operand, shape: Shape) {
        let lanes = self.shape_of(value).lanes;
        if lanes >= shape.lanes {
            return self.value_as(value, shape, Precedence::Lowest);
        }
        self.construct(shape, |this| {
            this.value_as(value, shape.times(lanes), Precedence::Lowest);
            this.put(", ");
            this.splat(shape.times(shape.lanes - lanes), 0, Precedence::Lowest);
        });
    }

    fn query(&mut self, node: Node<'_>, texture: Texture, context: Precedence) {
        let call = |this: &mut Self, name, level: Option<&Operand>| {
            this.put(name);
            this.global_name(texture.global);
            level.into_iter().for_each(|&level| this.further(level));
            this.put(")");
        };
        let (result, level) = (self.shape(node.ty), node.operands.get(1));
        let natural = UINT.times(result.lanes);
        self.convert(natural, result, context, |this, _| match node.op.code() {
            C::ImageQueryLevels => call(this, "textureNumLevels(", None),
            C::ImageQuerySamples => call(this, "textureNumSamples(", None),
            _ if !texture.image.arrayed => call(this, "textureDimensions(", level),
            _ => this.construct(natural, |this| {
                call(this, "textureDimensions(", level);
                call(this, ", textureNumLayers(", None);
            }),
        });
    }
}
