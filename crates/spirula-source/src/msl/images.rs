//! Operations on textures.

use spirula_grammar::{Code as C, Dim};
use spirula_ir::{Global, ImageExtras, ImageType, Operand, TypeKind, View};
use spirula_passes::legalize::compares_depth;

use super::legalize::Use;
use super::needs::Need;
use super::{Printer, helpers};
use crate::print::prelude::*;
use crate::print::{FLOAT, INT, Node, Precedence, Shape, UINT};

/// Longer ways to a handle are not followed.
const MAX_STEPS: usize = 64;
const CHOSEN: &str = "a texture, sampler or scene that is chosen at run time, other than by one index";

#[inline]
pub(super) fn takes_image(code: C) -> bool {
    (C::ImageSampleImplicitLod..=C::ImageQuerySamples).contains(&code) && code != C::Image || is_sparse(code)
}

#[inline]
fn is_sparse(code: C) -> bool {
    (C::ImageSparseSampleImplicitLod..=C::ImageSparseDrefGather).contains(&code) || code == C::ImageSparseRead
}

/// The global that a handle or pointer comes from, and the index into it.
pub(super) fn source(view: View<'_>, mut from: Operand, wants_sampler: bool) -> Option<(Global, Option<Operand>)> {
    let mut element = None;
    for _ in 0..MAX_STEPS {
        if let Operand::Global(global) = from {
            return Some((global, element));
        }
        let (local, op, operands) = view.definition(from)?;
        from = match (op.code(), operands) {
            (C::SampledImage, &[image, sampler]) => [image, sampler][usize::from(wants_sampler)],
            (C::Image | C::Load, &[inner, ..]) if view.module.is_handle(view.body[local].ty) => inner,
            (_, &[base, index]) if op.is_access_chain() && element.replace(index).is_none() => base,
            _ => return None,
        };
    }
    None
}

/// An image as Metal sees it.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub(super) image: ImageType,
    pub(super) uses: Use,
    pub(super) is_depth: bool,
}

impl Texture {
    /// How many coordinates it has, its layer aside.
    fn axes(&self) -> u32 {
        match self.image.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    fn has_levels(&self) -> bool {
        self.axes() > 1 && !self.image.multisampled
    }

    pub(super) fn has_atomics(&self) -> bool {
        self.image.dim != Dim::Cube && !self.image.multisampled
    }
}

impl Printer<'_> {
    pub(super) fn texture_of(&self, global: Global) -> Option<Texture> {
        let image = self.module.as_image(self.module.innermost_element(self.module.contents(global)))?;
        let uses = self.state.survey.of(global);
        let may_be_depth = matches!(image.dim, Dim::Dim2D | Dim::Cube) && self.shape(image.texel) == FLOAT;
        let is_hinted = image.depth == Some(true) && may_be_depth && !image.storage;
        Some(Texture { image, uses, is_depth: uses.contains(Use::COMPARED) || is_hinted })
    }

    /// Writes an image, sampler or acceleration structure.
    pub(super) fn handle(&mut self, handle: Operand, wants_sampler: bool) -> Option<Global> {
        let Some((global, element)) = source(self.view(), handle, wants_sampler) else {
            self.refuse(CHOSEN);
            return None;
        };
        let (module, contents) = (self.module, self.module.contents(global));
        let is_combined = matches!(module.kind(module.innermost_element(contents)), TypeKind::SampledImage(_));
        self.need(if wants_sampler && is_combined { Need::Sampler(global) } else { Need::Global(global) });
        if let Some(element) = element {
            self.subscript(element, u32::MAX);
            self.put(if module.is_runtime_sized(contents) { ".spirula_value" } else { "" });
        }
        Some(global)
    }

    pub(super) fn texture(&mut self, handle: Operand) -> Option<Texture> {
        self.handle(handle, false).and_then(|global| self.texture_of(global))
    }

    fn extras(&mut self, operands: &[Operand]) -> ImageExtras {
        let extras = ImageExtras::new(operands, 0);
        if extras.has_four_offsets() {
            self.refuse("this gather with an offset for each texel");
        }
        extras
    }

    pub(super) fn image_operation(&mut self, node: Node<'_>, context: Precedence) {
        let (code, operands) = (node.op.code(), node.operands);
        let texture = source(self.view(), operands[0], false).and_then(|it| self.texture_of(it.0));
        let Some(texture) = texture else { return self.refuse(CHOSEN) };
        let (result, texel) = (self.shape(node.ty), self.shape(texture.image.texel).times(4));
        let gathers =
            [C::ImageGather, C::ImageDrefGather, C::ImageSparseGather, C::ImageSparseDrefGather].contains(&code);
        let access = |this: &mut Self| match code {
            C::ImageFetch | C::ImageRead | C::ImageSparseFetch | C::ImageSparseRead => this.read(node, texture),
            _ => this.sample(node, texture, gathers),
        };
        match code {
            C::ImageWrite => self.write(operands, texture, texel),
            C::ImageQuerySizeLod | C::ImageQuerySize => self.size(node, texture, context),
            C::ImageQueryLevels if texture.axes() == 1 => self.splat(result, 1, context),
            C::ImageQueryLevels | C::ImageQuerySamples => self.convert(UINT, result, context, |this, _| {
                this.handle(operands[0], false);
                this.put(if code == C::ImageQueryLevels { ".get_num_mip_levels()" } else { ".get_num_samples()" });
            }),
            C::ImageQueryLod if texture.has_levels() => self.level_of_detail(operands, texture, result),
            C::ImageQueryLod | C::ImageQueryFormat | C::ImageQueryOrder => self.refuse(format_args!("this {code}")),
            _ if is_sparse(code) => self.sparse(node, access),
            _ if !texture.is_depth || gathers => self.convert(texel, result, context, |this, _| access(this)),
            _ if result.lanes == 1 => self.convert(FLOAT, result, context, |this, _| access(this)),
            _ => self.convert(texel, result, context, |this, _| {
                this.put("float4(");
                access(this);
                this.put(", 0.0f, 0.0f, 1.0f)");
            }),
        }
    }

    fn sparse(&mut self, node: Node<'_>, access: impl FnOnce(&mut Self)) {
        let members = self.module.members(node.ty);
        if members.len() != 2 || self.shape(members[1].ty).lanes != 4 && !compares_depth(node.op.code()) {
            return self.refuse("a sparse read of fewer than four components");
        }
        self.helper(helpers::SPARSE);
        self.put("<");
        self.commas([node.ty, members[0].ty, members[1].ty], Self::type_name);
        self.put(">");
        self.group(true, access);
    }

    fn component(&mut self, vector: Operand, lane: u32) {
        self.value(vector, Precedence::Postfix);
        self.parts(self.type_of(vector), &[Operand::Literal(lane)]);
    }

    fn sample(&mut self, node: Node<'_>, texture: Texture, gathers: bool) {
        let (code, operands, axes) = (node.op.code(), node.operands, texture.axes());
        let compares = compares_depth(code);
        let extras = self.extras(&operands[2 + usize::from(compares || gathers)..]);
        self.handle(operands[0], false);
        self.put(if is_sparse(code) { ".sparse_" } else { "." });
        self.put_all([if gathers { "gather" } else { "sample" }, if compares { "_compare(" } else { "(" }]);
        self.handle(operands[0], true);
        self.put(", ");
        self.value_as(operands[1], FLOAT.times(axes), Precedence::Lowest);
        if texture.image.arrayed {
            self.put(", ");
            self.helper(helpers::LAYER);
            self.group(true, |this| this.component(operands[1], axes));
        }
        if compares {
            self.put(", ");
            self.value_as(operands[2], FLOAT, Precedence::Lowest);
        }
        let is_implicit = !gathers && extras.level.is_none() && extras.gradients.is_none();
        if is_implicit {
            self.derivative("");
        }
        match (axes, gathers) {
            // Metal's one-dimensional textures have one level.
            (1, _) if extras.offset.is_some() => self.refuse("an offset into a one-dimensional texture"),
            (1, _) => {}
            (_, true) if extras.bias.or(extras.level).is_some() => self.refuse("a gather from a chosen level"),
            (_, true) => self.gather_options(texture, extras.offset, (!compares).then(|| operands[2])),
            (_, false) => self.sample_options(texture, &extras),
        }
        self.put(")");
    }

    fn sample_options(&mut self, texture: Texture, extras: &ImageExtras) {
        let axes = texture.axes();
        for (name, value) in [(", bias", extras.bias), (", level", extras.level)] {
            if let Some(value) = value {
                self.put(name);
                self.arguments([(value, FLOAT)]);
            }
        }
        if let Some(gradients) = extras.gradients {
            let is_cube = texture.image.dim == Dim::Cube;
            self.put(if is_cube { ", gradientcube" } else { [", gradient2d", ", gradient3d"][axes as usize - 2] });
            self.arguments(gradients.map(|it| (it, FLOAT.times(axes))));
        }
        if let Some(level) = extras.min_level {
            self.put(", min_lod_clamp");
            self.arguments([(level, FLOAT)]);
        }
        if let Some(offset) = extras.offset {
            self.put(", ");
            self.value_as(offset, INT.times(axes), Precedence::Lowest);
        }
    }

    fn gather_options(&mut self, texture: Texture, offset: Option<Operand>, component: Option<Operand>) {
        if texture.image.dim != Dim::Cube {
            self.put(", ");
            match offset {
                Some(offset) => self.value_as(offset, INT.times(2), Precedence::Lowest),
                None => self.put("int2(0)"),
            }
        }
        match component.map(|it| self.module.number(it)) {
            Some(Some(lane)) if !texture.is_depth => {
                self.put(", component::");
                self.lane(lane);
            }
            None | Some(Some(0)) => {}
            _ => self.refuse("gathering a specialized component, or one that depth does not have"),
        }
    }

    /// The arguments that pick a texel. A cube's third coordinate counts faces.
    pub(super) fn texel_coordinate(&mut self, texture: Texture, coordinate: Operand, offset: Option<Operand>) {
        let is_cube = texture.image.dim == Dim::Cube;
        let axes = if is_cube { 2 } else { texture.axes() };
        self.value_as(coordinate, UINT.times(axes), Precedence::Additive);
        if let Some(offset) = offset {
            self.put(" + ");
            self.construct(UINT.times(axes), |this| this.value_signed(offset, Some(true), Precedence::Lowest));
        }
        let layers: &[&str] = match (is_cube, texture.image.arrayed) {
            (true, true) => &[" % 6u", " / 6u"],
            (false, false) => &[],
            _ => &[""],
        };
        for part in layers {
            self.put(", ");
            self.construct(UINT, |this| this.component(coordinate, axes));
            self.put(part);
        }
    }

    fn texel_arguments(&mut self, texture: Texture, coordinate: Operand, extras: &[Operand]) {
        let extras = self.extras(extras);
        self.texel_coordinate(texture, coordinate, extras.offset);
        if let Some(last) = extras.sample.or(extras.level.filter(|_| texture.has_levels())) {
            self.put(", ");
            self.value_as(last, UINT, Precedence::Lowest);
        }
        self.put(")");
    }

    fn read(&mut self, node: Node<'_>, texture: Texture) {
        // A thread only sees its own writes after a fence.
        let is_fenced = texture.uses.contains(Use::WRITTEN);
        if is_fenced {
            self.helper(helpers::FENCED);
        }
        self.group(is_fenced, |this| _ = this.handle(node.operands[0], false));
        // With framebuffer fetch, an input attachment is the color itself.
        if texture.image.dim != Dim::SubpassData {
            self.put(if is_sparse(node.op.code()) { ".sparse_read(" } else { ".read(" });
            self.texel_arguments(texture, node.operands[1], &node.operands[2..]);
        }
    }

    fn write(&mut self, operands: &[Operand], texture: Texture, texel: Shape) {
        let lanes = self.shape_of(operands[2]).lanes;
        self.handle(operands[0], false);
        self.put(".write(");
        if lanes == 4 {
            self.value_as(operands[2], texel, Precedence::Lowest);
        } else {
            self.construct(texel, |this| {
                this.value_as(operands[2], texel.times(lanes), Precedence::Lowest);
                (lanes..4).for_each(|_| this.put(", 0"));
            });
        }
        self.put(", ");
        self.texel_arguments(texture, operands[1], &operands[3..]);
    }

    fn size(&mut self, node: Node<'_>, texture: Texture, context: Precedence) {
        let axes = if texture.image.dim == Dim::Cube { 2 } else { texture.axes() as usize };
        let level = node.operands.get(1).filter(|_| texture.has_levels());
        let names = [".get_width", ".get_height", ".get_depth"].map(|it| (it, level));
        let names = names.into_iter().take(axes).chain(texture.image.arrayed.then_some((".get_array_size", None)));
        let natural = UINT.times(axes as u32 + u32::from(texture.image.arrayed));
        self.convert(natural, self.shape(node.ty), context, |this, _| {
            this.construct(natural, |this| {
                this.commas(names, |this, (name, level)| {
                    this.handle(node.operands[0], false);
                    this.put(name);
                    this.arguments(level.map(|&it| (it, UINT)));
                })
            })
        });
    }

    fn level_of_detail(&mut self, operands: &[Operand], texture: Texture, result: Shape) {
        self.construct(result, |this| {
            this.commas([".calculate_clamped_lod(", ".calculate_unclamped_lod("], |this, name| {
                this.handle(operands[0], false);
                let name = this.derivative(name);
                this.put(name);
                this.handle(operands[0], true);
                this.put(", ");
                this.value_as(operands[1], FLOAT.times(texture.axes()), Precedence::Lowest);
                this.put(")");
            })
        });
    }
}
