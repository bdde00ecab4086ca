//! Image and sampled image types.

use spirula_grammar::{Capability, Dim, ImageFormat};

use super::{CAPABILITY, Image};
use crate::fault::Check;
use crate::module::Inst;

const SAMPLED_TYPE: &str = "image.sampled-type";
const PARAMETER: &str = "image.parameter";
pub(super) const FORMAT: (&str, &str) = ("image.format", "StandaloneSpirv-Image-04965");
const SAMPLED: (&str, &str) = (PARAMETER, "StandaloneSpirv-OpTypeImage-04657");
const SUBPASS: (&str, &str) = (PARAMETER, "StandaloneSpirv-OpTypeImage-06214");

/// Whether the texels of a format are signed, if they are integers.
pub(super) fn signedness(format: ImageFormat) -> Option<bool> {
    let is_signed = (ImageFormat::Rgba32i..=ImageFormat::R8i).contains(&format) || format == ImageFormat::R64i;
    (format >= ImageFormat::Rgba32i).then_some(is_signed)
}

pub(super) fn image(inst: Inst<'_>) -> Check {
    let module = inst.module;
    let Some(image) = Image::of(module.ty(inst.id())) else { return Ok(()) };
    let ranges = [
        ("Depth", image.depth, 2),
        ("Arrayed", image.arrayed, 1),
        ("MS", image.multisampled, 1),
        ("Sampled", image.sampled, 2),
    ];
    for (name, value, most) in ranges {
        ensure!(value <= most, inst, PARAMETER, "{name} of an image type can be at most {most}, but is {value}");
    }
    sampled_type(inst, image)?;
    dimensionality(inst, image)?;
    if module.is_vulkan() {
        vulkan(inst, image)?;
    } else if module.is_opencl() {
        opencl(inst, image)?;
    }
    Ok(())
}

fn sampled_type(inst: Inst<'_>, image: Image<'_>) -> Check {
    let (module, ty) = (inst.module, image.sampled_type);

    if module.is_vulkan() {
        ensure!(
            ty.is_float_of(32) || ty.is_int_of(32) || ty.is_int_of(64),
            inst,
            (SAMPLED_TYPE, "StandaloneSpirv-OpTypeImage-04656"),
            "in Vulkan, the sampled type must be a 32-bit float or a 32- or 64-bit integer, unlike {ty}"
        );
    } else if module.is_opencl() {
        ensure!(ty.is_void(), inst, SAMPLED_TYPE, "in OpenCL, the sampled type must be void, unlike {ty}");
    }
    let is_texel = ty.is_void() || ty.is_int() || ty.is_float();
    ensure!(is_texel, inst, SAMPLED_TYPE, "the sampled type must be void, an integer or a float, unlike {ty}");
    Ok(())
}

fn dimensionality(inst: Inst<'_>, image: Image<'_>) -> Check {
    let dim = image.dim;
    if matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        let rule = if dim == Dim::SubpassData { SUBPASS } else { (PARAMETER, "") };
        ensure!(image.sampled == 2, inst, rule, "a {dim} image must have Sampled 2");
        ensure!(image.format == ImageFormat::Unknown, inst, PARAMETER, "a {dim} image must have the format Unknown");
    } else if image.multisampled == 1 && image.sampled == 2 {
        let is_allowed = inst.module.has(Capability::StorageImageMultisample);
        ensure!(
            is_allowed,
            inst,
            CAPABILITY,
            "a multisampled storage image needs the StorageImageMultisample capability"
        );
    }
    if dim == Dim::TileImageDataEXT {
        ensure!(
            !image.sampled_type.is_void(),
            inst,
            SAMPLED_TYPE,
            "a {dim} image cannot have void as its sampled type"
        );
        ensure!(
            image.depth == 0 && image.arrayed == 0,
            inst,
            PARAMETER,
            "a {dim} image must have Depth 0 and Arrayed 0"
        );
    }
    Ok(())
}

fn vulkan(inst: Inst<'_>, image: Image<'_>) -> Check {
    let Image { dim, format, sampled_type: ty, .. } = image;
    ensure!(image.sampled != 0, inst, SAMPLED, "in Vulkan, Sampled must be 1 or 2");
    ensure!(dim != Dim::SubpassData || image.arrayed == 0, inst, SUBPASS, "in Vulkan, a {dim} image cannot be arrayed");

    if format != ImageFormat::Unknown {
        let width = if matches!(format, ImageFormat::R64i | ImageFormat::R64ui) { 64 } else { 32 };
        let (has_kind, kind) =
            if signedness(format).is_some() { (ty.is_int(), "integer") } else { (ty.is_float(), "float") };
        let matches = has_kind && ty.width() == width;
        ensure!(
            matches,
            inst,
            FORMAT,
            "the format {format} needs a {width}-bit {kind} as its sampled type, unlike {ty}"
        );
    }
    Ok(())
}

fn opencl(inst: Inst<'_>, image: Image<'_>) -> Check {
    let is_flat = matches!(image.dim, Dim::Dim1D | Dim::Dim2D);
    ensure!(image.arrayed == 0 || is_flat, inst, PARAMETER, "in OpenCL, only 1D and 2D images can be arrayed");
    ensure!(image.multisampled == 0 && image.sampled == 0, inst, PARAMETER, "in OpenCL, MS and Sampled must be 0");
    ensure!(inst.args().len() > 7, inst, PARAMETER, "in OpenCL, an image type needs an access qualifier");
    Ok(())
}

pub(super) fn sampled_image(inst: Inst<'_>) -> Check {
    const RULE: &str = "image.not-samplable";
    let Some(image) = Image::of(inst.type_arg(0)) else {
        fail!(inst, RULE, "a sampled image type must hold an image type, unlike {}", inst.operand(0));
    };
    image.must_be(image.sampled <= 1, "with Sampled 0 or 1", inst, (RULE, SAMPLED.1))?;
    let is_allowed = image.dim != Dim::Buffer || !inst.module.is_at_least(6);
    ensure!(is_allowed, inst, RULE, "from SPIR-V 1.6 on, a Buffer image such as {image} cannot have a sampler");
    Ok(())
}
