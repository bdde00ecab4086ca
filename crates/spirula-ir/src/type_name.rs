//! Stable, target-neutral names of types.

use std::fmt;

use crate::{ImageType, Module, Operand, Stride, Type, TypeKind};

impl Module {
    /// A stable name such as `u32`, `vec<f32,3>` or `array<vec<f32,4>,8>`. A struct is shown by its name alone.
    pub fn type_name(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write_type_name(ty, f))
    }

    fn write_type_name(&self, ty: Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |ty| self.type_name(ty);
        match self.kind(ty) {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Bool => f.write_str("bool"),
            TypeKind::Int { bits, signed } => write!(f, "{}{bits}", if signed { 'i' } else { 'u' }),
            TypeKind::Float { bits, encoding: None } => write!(f, "f{bits}"),
            TypeKind::Float { bits, encoding: Some(encoding) } => write!(f, "f{bits}<{encoding}>"),
            TypeKind::Vector { component, count } => write!(f, "vec<{},{count}>", name(component)),
            TypeKind::Matrix { column, count } => {
                write!(f, "mat<{},{count},{}>", name(self.component_type(column)), self.lanes(column))
            }
            TypeKind::Array { element, length, stride } => {
                write!(f, "array<{}", name(element))?;
                length.map_or(Ok(()), |length| write!(f, ",{}", self.extent_name(length.into())))?;
                self.close_with_stride(stride, f)
            }
            TypeKind::Struct(id) => match self.string(self.structs[id].name) {
                "" => write!(f, "{id}"),
                name => write!(f, "{}", name.escape_debug()),
            },
            TypeKind::Pointer { class, pointee, stride } => {
                write!(f, "ptr<{class}")?;
                pointee.map_or(Ok(()), |pointee| write!(f, ",{}", name(pointee)))?;
                self.close_with_stride(stride, f)
            }
            TypeKind::Image(image) => self.write_image_name(image, f),
            TypeKind::Sampler => f.write_str("sampler"),
            TypeKind::SampledImage(image) => write!(f, "sampled<{}>", name(image)),
            TypeKind::AccelerationStructure => f.write_str("acceleration_structure"),
            TypeKind::RayQuery => f.write_str("ray_query"),
            TypeKind::CooperativeMatrix { component, shape } => {
                write!(f, "cooperative_matrix<{}", name(component))?;
                self.list(shape).iter().try_for_each(|&extent| write!(f, ",{}", self.extent_name(extent)))?;
                f.write_str(">")
            }
            TypeKind::Extension { code, .. } => write!(f, "{code}"),
        }
    }

    fn write_image_name(&self, image: ImageType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = if image.storage { "storage_image" } else { "texture" };
        write!(f, "{family}<{},{}", self.type_name(image.texel), image.dim)?;
        let traits =
            [(image.arrayed, ",arrayed"), (image.multisampled, ",multisampled"), (image.depth == Some(true), ",depth")];
        traits.iter().filter(|(has, _)| *has).try_for_each(|(_, word)| f.write_str(word))?;
        if image.format.0 != 0 {
            write!(f, ",{}", image.format)?;
        }
        f.write_str(">")
    }

    fn close_with_stride(&self, stride: Stride, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match stride {
            Stride::Implicit => f.write_str(">"),
            Stride::Bytes(bytes) => write!(f, ",stride={bytes}>"),
            Stride::Constant(constant) => write!(f, ",stride={}>", self.extent_name(constant.into())),
        }
    }

    /// A number, or `?` for one that specialization decides.
    fn extent_name(&self, extent: Operand) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.number(extent) {
            Some(number) => write!(f, "{number}"),
            None => f.write_str("?"),
        })
    }
}
