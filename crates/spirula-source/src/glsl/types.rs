//! The spelling of types.

use spirula_grammar::{Decoration, Dim, StorageClass};
use spirula_ir::{Decorations, ImageType, Operand, Type, TypeKind};

use super::Printer;
use super::features as f;
use crate::print::prelude::*;
use crate::print::{Base, OTHER, Precedence, Shape, Types};

/// What a handle is declared as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sampling {
    /// An image with no sampler.
    Separate,
    Plain,
    Compared,
}

impl<'a> Types<'a> for Printer<'a> {
    #[inline]
    fn shape_name(&mut self, shape: Shape) {
        if let Shape { base: Base::Float, bits: 32, lanes: lanes @ 1..=4 } = shape {
            static NAMES: [[u8; 8]; 4] = [*b"float   ", *b"vec2    ", *b"vec3    ", *b"vec4    "];
            return self.state.out.put_start(&NAMES[lanes as usize - 1], 4 + usize::from(lanes == 1));
        }
        let (scalar, prefix) = self.component_names(shape);
        if shape.lanes == 1 {
            return self.put(scalar);
        }
        self.put(prefix);
        self.put("vec");
        self.state.out.char(char::from(b'0' + shape.lanes as u8));
    }

    #[inline]
    fn shape(&self, ty: Type) -> Shape {
        match Shape::of(self.module, ty) {
            OTHER => Shape::encoded(self.module, ty),
            shape if self.profile.is_legacy() => shape.signed(Some(true)),
            shape => shape,
        }
    }
}

impl Printer<'_> {
    /// Asks for what the components of a shape need, and returns their name and their prefix in a vector's.
    #[inline(always)]
    pub(super) fn component_names(&mut self, shape: Shape) -> (&'static str, &'static str) {
        if (shape.base, shape.bits) == (Base::Float, 32) { ("float", "") } else { self.other_component_names(shape) }
    }

    fn other_component_names(&mut self, shape: Shape) -> (&'static str, &'static str) {
        let (scalar, prefix, extension) = match (shape.base, shape.bits) {
            (Base::Int, 32) => return ("int", "i"),
            (Base::Uint, 32) => ("uint", "u", f::UNSIGNED),
            (Base::Bool, _) => return ("bool", "b"),
            (Base::Float, 64) => ("double", "d", f::DOUBLES),
            (base, _) if let Some(encoding) = base.encoding() => {
                let spelling = encoding.spelling();
                (spelling.scalar, spelling.prefix, spelling.feature)
            }
            (Base::Float, 16) => ("float16_t", "f16", f::FLOAT16),
            (Base::Int, 8) => ("int8_t", "i8", f::INT8),
            (Base::Uint, 8) => ("uint8_t", "u8", f::INT8),
            (Base::Int, 16) => ("int16_t", "i16", f::INT16),
            (Base::Uint, 16) => ("uint16_t", "u16", f::INT16),
            (Base::Int, 64) => ("int64_t", "i64", f::INT64),
            (Base::Uint, 64) => ("uint64_t", "u64", f::INT64),
            _ => {
                self.refuse("this operation on a type that is not an ordinary scalar or a vector of up to four");
                return ("", "");
            }
        };
        self.require(extension);
        (scalar, prefix)
    }

    /// The precision that a declaration of this type states in ESSL, where only numbers have a default.
    #[inline]
    pub(super) fn precision(&mut self, is_relaxed: bool, ty: Type) {
        if self.profile.is_es() {
            let is_handle = self.module.is_handle(ty);
            if is_relaxed && (is_handle || self.module.is_numeric(self.module.innermost_element(ty))) {
                self.put("mediump ");
            } else if is_handle {
                self.put("highp ");
            }
        }
    }

    #[inline]
    pub(super) fn decorated_precision(&mut self, decorations: Decorations, ty: Type) {
        self.precision(
            self.profile.is_es() && self.module.has_decoration(decorations, Decoration::RelaxedPrecision),
            ty,
        );
    }

    /// A type as the name of its constructor.
    pub(super) fn constructor(&mut self, ty: Type) {
        if !self.profile.is_open_gl() && self.is_copied_by_parts(ty) {
            self.refuse(format_args!(
                "building {} from parts, as it holds an array of specialized length",
                self.module.type_name(ty)
            ));
        }
        self.type_name(ty);
    }

    /// A whole type, as in `float[3]`.
    pub(super) fn type_name(&mut self, ty: Type) {
        if self.profile.is_legacy() && self.is_copied_by_parts(ty) {
            self.require(f::ARRAY_VALUES);
        }
        self.element_name(ty);
        self.dimensions(ty);
    }

    /// The part of a declaration that stands before the name.
    #[inline]
    pub(super) fn element_name(&mut self, ty: Type) {
        match self.shape(ty) {
            OTHER => self.other_element_name(ty),
            shape => self.shape_name(shape),
        }
    }

    fn other_element_name(&mut self, ty: Type) {
        let ty = self.module.innermost_element(ty);
        let shape = self.shape(ty);
        match self.module.kind(ty) {
            _ if shape.base != Base::Other => self.shape_name(shape),
            TypeKind::Void => self.put("void"),
            TypeKind::Matrix { column, count } => {
                let column = self.shape(column);
                let (_, prefix) = self.component_names(column);
                self.put(prefix);
                self.put("mat");
                self.state.out.number(count);
                if count != column.lanes {
                    self.require(f::OBLONG_MATRICES);
                    self.put("x");
                    self.state.out.number(column.lanes);
                }
            }
            TypeKind::Struct(_) => self.struct_name(ty),
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee: Some(pointee), .. } => {
                self.require(f::BUFFER_REFERENCE);
                self.reference_name(pointee);
            }
            TypeKind::Pointer { pointee: Some(_), .. } => self.refuse("variable pointers"),
            TypeKind::Pointer { .. } => self.refuse("untyped pointers"),
            TypeKind::CooperativeMatrix { component, shape } => self.matrix_type(component, self.module.list(shape)),
            TypeKind::Extension { .. } => self.tensor_type(ty, false),
            TypeKind::RayQuery => {
                self.require(f::RAY_QUERY);
                self.put("rayQueryEXT");
            }
            _ if self.module.is_handle(ty) => {
                self.refuse("an image, sampler or acceleration structure in a variable, a struct or a result")
            }
            _ => self.refuse(format_args!("the type {}", self.module.type_name(ty))),
        }
    }

    /// As [`element_name`](Self::element_name), where a handle may stand.
    pub(super) fn handle_name(&mut self, ty: Type, compared: bool) {
        let ty = self.module.innermost_element(ty);
        match (self.module.kind(ty), self.module.as_image(ty)) {
            (TypeKind::Image(image), _) => self.image_name(image, Sampling::Separate),
            (_, Some(image)) => self.image_name(image, if compared { Sampling::Compared } else { Sampling::Plain }),
            (TypeKind::Sampler, _) => {
                self.require_if(self.profile.is_open_gl(), f::SAMPLERLESS);
                self.put("sampler");
            }
            (TypeKind::AccelerationStructure, _) => {
                self.require(super::ray_tracing::ray_feature(self.module, self.entry.stage));
                self.ray_word("accelerationStructure*");
            }
            _ => self.element_name(ty),
        }
    }

    /// The part of a declaration that stands after the name.
    #[inline]
    pub(super) fn dimensions(&mut self, mut ty: Type) {
        while let TypeKind::Array { element, length, .. } = self.module.kind(ty) {
            if length.is_none() {
                self.refuse("a runtime array other than a buffer's last member or an array of descriptors");
            }
            self.dimension(length.map(Operand::Constant));
            self.require_if(matches!(self.module.kind(element), TypeKind::Array { .. }), f::NESTED_ARRAYS);
            ty = element;
        }
    }

    /// As [`dimensions`](Self::dimensions), where the outermost may be left open.
    pub(super) fn open_dimensions(&mut self, ty: Type) {
        match self.module.kind(ty) {
            TypeKind::Array { element, length: None, .. } => {
                self.dimension(None);
                self.require_if(matches!(self.module.kind(element), TypeKind::Array { .. }), f::NESTED_ARRAYS);
                self.dimensions(element);
            }
            _ => self.dimensions(ty),
        }
    }

    fn dimension(&mut self, length: Option<Operand>) {
        self.put("[");
        match length.map(|length| (length, self.module.scalar_bits(length))) {
            Some((_, Some(count @ ..=0x7fff_ffff))) => self.state.out.number(count),
            Some((_, Some(count))) => self.refuse(format_args!("an array of {count} elements")),
            Some((length, None)) => {
                self.value_as(length, Shape { bits: 32, ..self.shape_of(length) }, Precedence::Lowest)
            }
            None => {}
        }
        self.put("]");
    }

    pub(super) fn image_name(&mut self, image: ImageType, sampling: Sampling) {
        let texel = self.shape(image.texel);
        let prefix = match (texel.bits, self.component_names(texel).1) {
            (32, prefix) => prefix,
            (64, prefix) if image.storage && texel.sign().is_some() => {
                self.require(f::IMAGE_INT64);
                prefix
            }
            _ => return self.refuse(format_args!("an image of {}", self.module.type_name(image.texel))),
        };
        let (layered, multisampled, compared) = (image.arrayed, image.multisampled, sampling == Sampling::Compared);
        if self.profile.is_open_gl() {
            self.require_if(sampling == Sampling::Separate && !image.storage, f::SAMPLERLESS);
            self.require_image(image, compared);
        }
        let dimension = match image.dim {
            Dim::Dim2D if !(compared && multisampled) => "2D",
            Dim::SubpassData if sampling == Sampling::Separate && !layered => "",
            Dim::Dim1D if !multisampled => "1D",
            Dim::Cube if !multisampled => "Cube",
            Dim::Rect if !multisampled && !layered => "2DRect",
            Dim::Dim3D if !(multisampled || layered || compared) => "3D",
            Dim::Buffer if !(multisampled || layered || compared) => "Buffer",
            dim => {
                return self
                    .refuse(format_args!("an image of dimension {dim} with these layers, samples or comparisons"));
            }
        };
        if compared && texel.base != Base::Float {
            self.refuse("a depth comparison on integers");
        }
        let family = match sampling {
            _ if image.dim == Dim::SubpassData => "subpassInput",
            Sampling::Separate if image.storage => "image",
            Sampling::Separate => "texture",
            _ => "sampler",
        };
        let traits = [(multisampled, "MS"), (layered, "Array"), (compared, "Shadow")]
            .map(|(has, word)| if has { word } else { "" });
        [prefix, family, dimension].into_iter().chain(traits).for_each(|part| self.put(part));
    }
}
