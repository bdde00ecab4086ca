//! Sampling, loading, storing and measuring textures.

use spirula_directx::Kind;
use spirula_grammar::{Code as C, Dim};
use spirula_ir::{ImageExtras, Local, Operand, Type, View};
use spirula_passes::legalize::compares_depth;

use super::Printer;
use crate::print::prelude::*;
use crate::print::{FLOAT, INT, Node, Precedence, Shape, UINT};

/// A texture as it is declared.
#[derive(Clone, Copy)]
struct Texture {
    pointer: Operand,
    kind: Kind,
    texel: Shape,
    is_writeable: bool,
    /// Whether it is a storage image, which has one level.
    is_storage: bool,
}

impl Printer<'_> {
    /// The pointer that a handle is loaded from.
    pub(super) fn handle_pointer(&mut self, handle: Operand) -> Operand {
        let load = View { module: self.module, body: self.body }.made_by(handle, C::Load);
        if load.is_none() {
            self.refuse("a resource that is chosen at run time, other than by an index");
        }
        load.map_or(handle, |operands| operands[0])
    }

    fn texture(&mut self, pointer: Operand) -> Option<Texture> {
        let image = self.module.pointee(self.type_of(pointer)).and_then(|ty| self.module.as_image(ty));
        let root = if let Operand::Global(_) = pointer { pointer } else { self.path(pointer).root };
        let index = if let Operand::Global(global) = root { self.resources.index_of(global) } else { None };
        let Some((resource, image)) = index.map(|it| &self.resources.declarations[it].1.binding.resource).zip(image)
        else {
            self.refuse("descriptor heaps and other untyped pointers");
            return None;
        };
        let (handle, texel) = (&resource.handle, self.shape(image.texel).times(resource.element()?.1));
        Some(Texture {
            pointer,
            kind: handle.dimension(),
            texel,
            is_writeable: handle.is_writeable(),
            is_storage: image.storage,
        })
    }

    fn extras(&mut self, operands: &[Operand], position: usize, texel: Shape) -> ImageExtras {
        let extras = ImageExtras::new(operands, position);
        if extras.has_four_offsets() || extras.changes_sign(texel.sign() == Some(true)) {
            self.refuse("these offsets for each texel, or a texel of the other sign");
        }
        extras
    }

    /// With `sparse`, the result and its status go to that variable.
    pub(super) fn image_operation(&mut self, node: Node<'_>, sparse: Option<Local>, context: Precedence) {
        let (code, operands) = (node.op.code(), node.operands);
        if code == C::ImageSparseTexelsResident {
            return self.call(node, "CheckAccessFullyMapped", crate::print::BOOL, &[(operands[0], UINT)], context);
        }
        let pair = View { module: self.module, body: self.body }.made_by(operands[0], C::SampledImage);
        let pointer = self.handle_pointer(pair.map_or(operands[0], |pair| pair[0]));
        let Some(texture) = self.texture(pointer) else { return };
        let mut result = self.shape(node.ty);
        if let Some(local) = sparse {
            result = self.shape(self.module.part_type(node.ty, Some(1)).unwrap_or(Type::VOID));
            self.put("{ uint spirula_status; ");
            self.result_member(local, 1);
            self.put(" = ");
        }
        match (code, pair) {
            (C::ImageWrite, _) => self.write_texel(texture, operands),
            (C::ImageFetch | C::ImageRead | C::ImageSparseFetch | C::ImageSparseRead, _) => {
                self.read_texel(texture, operands, sparse, result, context)
            }
            (C::ImageQueryLod, Some(&[_, sampler])) => self.construct(result, |this| {
                this.require_derivatives();
                this.commas([".CalculateLevelOfDetail", ".CalculateLevelOfDetailUnclamped"], |this, method| {
                    this.open_sample(texture, method, sampler);
                    this.value_as(operands[1], FLOAT.times(texture.kind.axes().0), Precedence::Lowest);
                    this.put(")");
                });
            }),
            (_, Some(&[_, sampler])) if code <= C::ImageDrefGather || sparse.is_some() => {
                let is_gather = matches!(
                    code,
                    C::ImageGather | C::ImageDrefGather | C::ImageSparseGather | C::ImageSparseDrefGather
                );
                let natural =
                    if compares_depth(code) { FLOAT.times(if is_gather { 4 } else { 1 }) } else { texture.texel };
                self.convert(natural, result, context, |this, _| {
                    this.sample(node, texture, sampler, is_gather, sparse)
                });
            }
            _ => self.refuse(code),
        }
        if let Some(local) = sparse {
            self.put("; ");
            self.result_member(local, 0);
            self.put(" = spirula_status; }");
        }
    }

    fn open_sample(&mut self, texture: Texture, method: &str, sampler: Operand) {
        self.place(texture.pointer);
        self.put(method);
        self.put("(");
        let sampler = self.handle_pointer(sampler);
        self.place(sampler);
        self.put(", ");
    }

    fn next(&mut self, operand: Operand, shape: Shape) {
        self.put(", ");
        self.value_as(operand, shape, Precedence::Lowest);
    }

    /// The method that samples so.
    fn method(&mut self, node: Node<'_>, extras: &ImageExtras, is_gather: bool) -> &'static str {
        let is_zero = |level| matches!(self.module.scalar_bits(level), Some(0 | 0x8000_0000));
        let (method, model) = match (compares_depth(node.op.code()), extras) {
            (_, ImageExtras { bias: Some(_), .. } | ImageExtras { level: Some(_), .. }) if is_gather => ("", u8::MAX),
            (true, _) if is_gather => (".GatherCmpRed", 51),
            (false, _) if is_gather => {
                let methods = [".GatherRed", ".GatherGreen", ".GatherBlue", ".GatherAlpha"];
                self.module
                    .number(node.operands[2])
                    .and_then(|it| methods.get(it as usize))
                    .map_or(("", u8::MAX), |&it| (it, 51))
            }
            (true, ImageExtras { level: Some(level), .. }) if is_zero(*level) => (".SampleCmpLevelZero", 51),
            (true, ImageExtras { level: Some(_), .. }) => (".SampleCmpLevel", 67),
            (true, ImageExtras { bias: Some(_), .. }) => (".SampleCmpBias", 68),
            (true, ImageExtras { gradients: Some(_), .. }) => (".SampleCmpGrad", 68),
            (true, _) => (".SampleCmp", 51),
            (_, ImageExtras { level: Some(_), .. }) => (".SampleLevel", 51),
            (_, ImageExtras { bias: Some(_), .. }) => (".SampleBias", 51),
            (_, ImageExtras { gradients: Some(_), .. }) => (".SampleGrad", 51),
            _ => (".Sample", 51),
        };
        if method.is_empty() {
            self.refuse("a gather with a level, a bias or a variable component")
        } else {
            self.require(model, &method[1..])
        }
        if !is_gather && extras.level.is_none() && extras.gradients.is_none() {
            self.require_derivatives();
        }
        method
    }

    fn sample(&mut self, node: Node<'_>, texture: Texture, sampler: Operand, is_gather: bool, sparse: Option<Local>) {
        let (operands, compares, (axes, coordinates)) =
            (node.operands, compares_depth(node.op.code()), texture.kind.axes());
        let extras = self.extras(operands, 2 + usize::from(compares || is_gather), texture.texel);
        let method = self.method(node, &extras, is_gather);
        if !is_gather && texture.texel.sign().is_some() {
            self.require(67, "sampling integers");
        }
        self.open_sample(texture, method, sampler);
        self.value_as(operands[1], FLOAT.times(coordinates), Precedence::Lowest);
        let level = extras.level.filter(|_| method != ".SampleCmpLevelZero");
        [compares.then(|| operands[2]), extras.bias, level].into_iter().flatten().for_each(|it| self.next(it, FLOAT));
        extras.gradients.into_iter().flatten().for_each(|it| self.next(it, FLOAT.times(axes)));
        if !texture.kind.is_cube() {
            self.offset(extras.offset, axes, is_gather, extras.min_level.is_some() || sparse.is_some());
        }
        match extras.min_level {
            Some(clamp) => self.next(clamp, FLOAT),
            None if sparse.is_some() && !is_gather && extras.level.is_none() => self.put(", 0.0f"),
            None => {}
        }
        self.close_call(sparse);
    }

    fn offset(&mut self, offset: Option<Operand>, axes: u32, may_vary: bool, is_needed: bool) {
        match offset {
            Some(offset) => {
                if !may_vary && offset.constant().is_none() {
                    self.require(67, "a variable offset");
                }
                self.next(offset, INT.times(axes));
            }
            None if is_needed => {
                self.put(", ");
                self.splat(INT.times(axes), 0, Precedence::Lowest);
            }
            None => {}
        }
    }

    fn close_call(&mut self, sparse: Option<Local>) {
        self.put(if sparse.is_some() { ", spirula_status)" } else { ")" });
    }

    /// A format with fewer components gives zeros for the others, and one for alpha.
    fn read_texel(
        &mut self,
        texture: Texture,
        operands: &[Operand],
        sparse: Option<Local>,
        result: Shape,
        context: Precedence,
    ) {
        let (extras, (axes, coordinates)) = (self.extras(operands, 2, texture.texel), texture.kind.axes());
        let load = |this: &mut Self| {
            if texture.is_writeable && sparse.is_none() {
                return this.texel(texture.pointer, operands[1], extras.sample);
            }
            this.place(texture.pointer);
            this.put(".Load(");
            let coordinate = |this: &mut Self| this.value_as(operands[1], INT.times(coordinates), Precedence::Lowest);
            if texture.is_writeable || texture.kind == Kind::TypedBuffer || texture.kind.is_multisampled() {
                coordinate(this);
            } else {
                this.construct(INT.times(coordinates + 1), |this| {
                    coordinate(this);
                    match extras.level {
                        Some(level) => this.next(level, INT),
                        None => this.put(", 0"),
                    }
                });
            }
            extras.sample.into_iter().for_each(|sample| this.next(sample, INT));
            this.offset(
                extras.offset,
                axes,
                false,
                sparse.is_some() && !texture.is_writeable && texture.kind != Kind::TypedBuffer,
            );
            this.close_call(sparse);
        };
        if texture.is_storage && extras.level.is_some() {
            return self.refuse("a level of a storage image");
        }
        if result.lanes <= texture.texel.lanes {
            return self.convert(texture.texel, result, context, |this, _| load(this));
        }
        self.construct(result, |this| {
            load(this);
            (texture.texel.lanes..result.lanes).for_each(|lane| this.put(if lane == 3 { ", 1" } else { ", 0" }));
        });
    }

    fn write_texel(&mut self, texture: Texture, operands: &[Operand]) {
        let (extras, given) = (self.extras(operands, 3, texture.texel), self.shape_of(operands[2]));
        if extras.level.is_some() {
            self.refuse("a level of a storage image");
        }
        self.texel(texture.pointer, operands[1], extras.sample);
        self.put(" = ");
        if given.lanes >= texture.texel.lanes {
            return self.value_as(operands[2], texture.texel, Precedence::Lowest);
        }
        self.construct(texture.texel, |this| {
            this.value(operands[2], Precedence::Lowest);
            (given.lanes..texture.texel.lanes).for_each(|_| this.put(", 0"));
        });
    }

    /// `image[coordinate]`
    pub(super) fn texel(&mut self, image: Operand, coordinate: Operand, sample: Option<Operand>) {
        let Some(texture) = self.texture(image) else { return };
        self.place(image);
        if let Some(sample) = sample.filter(|_| texture.kind.is_multisampled()) {
            self.put(".sample[");
            self.index(sample);
            self.put("]");
        }
        self.put("[");
        self.value_as(coordinate, UINT.times(texture.kind.axes().1), Precedence::Lowest);
        self.put("]");
    }

    /// One method gives the size, the layers and the levels or samples together.
    pub(super) fn image_query(&mut self, local: Local) {
        let Node { op, ty, operands, .. } = Node::of(self.body, local);
        let pointer = self.handle_pointer(operands[0]);
        let Some(texture) = self.texture(pointer) else { return };
        let count = texture.kind.axes().1 - u32::from(texture.kind.is_cube());
        let has_levels = !texture.is_writeable && texture.kind != Kind::TypedBuffer && !texture.kind.is_multisampled();
        self.put("{ uint4 spirula_size; ");
        self.place(pointer);
        self.put(".GetDimensions(");
        match operands.get(1) {
            Some(&level) if has_levels => self.value_as(level, UINT, Precedence::Lowest),
            _ => self.put(if has_levels { "0u" } else { "" }),
        }
        self.put(if has_levels { ", " } else { "" });
        let lanes = ["x", "y", "z"][..count as usize]
            .iter()
            .chain((has_levels || texture.kind.is_multisampled()).then_some(&"w"));
        self.commas(lanes, |this, lane| this.put_all(["spirula_size.", lane]));
        self.put("); ");
        if texture.is_storage && self.module.as_image(self.type_of(operands[0])).is_some_and(|it| it.dim == Dim::Cube) {
            self.put("spirula_size.z /= 6u; ");
        }
        self.value(local.into(), Precedence::Lowest);
        self.put(" = spirula_size");
        let is_size = matches!(op.code(), C::ImageQuerySize | C::ImageQuerySizeLod);
        self.put(if is_size { &".xyzw"[..=self.shape(ty).lanes as usize] } else { ".w" });
        self.put("; }");
    }
}
