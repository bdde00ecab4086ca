//! Stable, target-neutral names of types. The text form spells types the same way.

use std::fmt::{self, Write};

use crate::{Constant, ImageType, Module, Operand, Stride, Type, TypeKind};

/// Writes the parts of a type, which messages and the text form each refer to in their own way.
pub(crate) trait Speller: Write {
    /// A type, or an extent.
    fn part(&mut self, part: Operand) -> fmt::Result;

    /// A constant that stands where a number of bytes could.
    fn stride(&mut self, stride: Constant) -> fmt::Result {
        self.part(stride.into())
    }
}

struct Message<'a, 'f> {
    module: &'a Module,
    out: &'a mut fmt::Formatter<'f>,
}

impl Write for Message<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.write_str(text)
    }
}

impl Speller for Message<'_, '_> {
    fn part(&mut self, part: Operand) -> fmt::Result {
        match (part, self.module.number(part)) {
            (Operand::Type(ty), _) => self.module.spell_type(ty, self),
            (_, Some(number)) => write!(self, "{number}"),
            (_, None) => self.write_str("?"),
        }
    }
}

impl Module {
    /// A stable name such as `u32`, `vec<f32,3>` or `array<vec<f32,4>,8>`.
    ///
    /// A struct is shown by its name alone, and an extent that specialization decides as `?`.
    pub fn type_name(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |out| self.spell_type(ty, &mut Message { module: self, out }))
    }

    pub(crate) fn spell_type(&self, ty: Type, out: &mut impl Speller) -> fmt::Result {
        match self.kind(ty) {
            TypeKind::Void => return out.write_str("void"),
            TypeKind::Bool => return out.write_str("bool"),
            TypeKind::Int { bits, signed } => return write!(out, "{}{bits}", if signed { 'i' } else { 'u' }),
            TypeKind::Float { bits, encoding: None } => return write!(out, "f{bits}"),
            TypeKind::Float { bits, encoding: Some(encoding) } => write!(out, "f{bits}<{encoding}")?,
            TypeKind::Vector { component, count } => {
                open(out, "vec", component)?;
                write!(out, ",{count}")?;
            }
            TypeKind::Matrix { column, count } => {
                open(out, "mat", self.component_type(column))?;
                write!(out, ",{count},{}", self.lanes(column))?;
            }
            TypeKind::Array { element, length, stride } => {
                open(out, "array", element)?;
                length.map_or(Ok(()), |length| next_part(out, length.into()))?;
                spell_stride(out, stride)?;
            }
            TypeKind::Struct(id) => {
                return match self.string(self.structs[id].name) {
                    "" => write!(out, "{id}"),
                    name => write!(out, "{}", name.escape_debug()),
                };
            }
            TypeKind::Pointer { class, pointee, stride } => {
                write!(out, "ptr<{class}")?;
                pointee.map_or(Ok(()), |pointee| next_part(out, Operand::Type(pointee)))?;
                spell_stride(out, stride)?;
            }
            TypeKind::Image(image) => spell_image(out, image)?,
            TypeKind::Sampler => return out.write_str("sampler"),
            TypeKind::SampledImage(image) => open(out, "sampled", image)?,
            TypeKind::AccelerationStructure => return out.write_str("acceleration_structure"),
            TypeKind::RayQuery => return out.write_str("ray_query"),
            TypeKind::CooperativeMatrix { component, shape } => {
                open(out, "cooperative_matrix", component)?;
                self.list(shape).iter().try_for_each(|&extent| next_part(out, extent))?;
            }
            TypeKind::Extension { code, .. } => return out.write_str(crate::text::mnemonic(code)),
        }
        out.write_str(">")
    }
}

fn open(out: &mut impl Speller, family: &str, first: Type) -> fmt::Result {
    write!(out, "{family}<")?;
    out.part(Operand::Type(first))
}

fn next_part(out: &mut impl Speller, part: Operand) -> fmt::Result {
    out.write_str(",")?;
    out.part(part)
}

fn spell_stride(out: &mut impl Speller, stride: Stride) -> fmt::Result {
    match stride {
        Stride::Implicit => Ok(()),
        Stride::Bytes(bytes) => write!(out, ",stride={bytes}"),
        Stride::Constant(constant) => {
            out.write_str(",stride=")?;
            out.stride(constant)
        }
    }
}

fn spell_image(out: &mut impl Speller, image: ImageType) -> fmt::Result {
    open(out, if image.storage { "storage_image" } else { "texture" }, image.texel)?;
    write!(out, ",{}", image.dim)?;
    let traits = [
        (image.arrayed, ",arrayed"),
        (image.multisampled, ",multisampled"),
        (image.depth == Some(true), ",depth"),
        (image.depth.is_none(), ",maybe_depth"),
    ];
    traits.iter().filter(|(has, _)| *has).try_for_each(|(_, word)| out.write_str(word))?;
    if image.format.0 == 0 { Ok(()) } else { write!(out, ",{}", image.format) }
}
