//! Joining an image to a sampler, taking it out again, and pointing at one of its texels.

use spirula_grammar::{Capability, Code, Dim, ImageFormat, StorageClass};

use super::access::Access;
use super::{COORDINATE, Image, OPERAND, RESULT, UNSUITED};
use crate::fault::{Check, Place};
use crate::module::{Inst, Module, Type};
use crate::rules::atomics::is_atomic_vector;
use crate::rules::operands::{INT, INT32};
use crate::rules::signature::Want;

const BINDLESS: &str = "image.handle-width";

pub(super) fn width(inst: Inst<'_>) -> Check {
    let bits = inst.arg(0);
    ensure!(matches!(bits, 32 | 64), inst, BINDLESS, "a bindless handle must have 32 or 64 bits, not {bits}");
    Ok(())
}

pub(super) fn width_is_stated(module: &Module<'_>) -> Check {
    let is_stated = !module.has(Capability::BindlessTextureNV) || module.has_opcode(Code::SamplerImageAddressingModeNV);
    ensure!(is_stated, Place::MODULE, BINDLESS, "BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    Ok(())
}

pub(super) fn combine(inst: Inst<'_>) -> Check {
    inst.gives(Want::Opaque(Code::TypeSampledImage), RESULT)?;
    let image = Image::operand(inst)?;
    let shape = |it: Image<'_>| (it.sampled_type.id(), it.dim, it.arrayed, it.multisampled, it.sampled, it.format);
    let held = inst.ty().element();
    let is_alike = Image::of(held).is_some_and(|held| shape(held) == shape(image));
    let has_same_access = held.inst().args_from(7) == image.ty.inst().args_from(7);
    ensure!(is_alike && has_same_access, inst, RESULT, "{image} and the result's {held} may differ only in Depth");
    inst.takes(1, &[Want::Opaque(Code::TypeSampler)], OPERAND)?;
    consumers(inst)
}

/// A combined image is not a value that can be passed around.
fn consumers(inst: Inst<'_>) -> Check {
    const RULE: &str = "image.sampled-image-use";
    let module = inst.module;
    let Some(block) = module.definition(inst.id()).block().and_then(|index| module.blocks.get(index)) else {
        return Ok(());
    };
    for user in inst.uses().map(|it| it.user) {
        // Names and decorations come before the functions.
        if module.functions.first().is_some_and(|first| user.offset() < first.start) {
            continue;
        }
        let is_near = (block.label..=block.terminator).contains(&user.offset());
        ensure!(is_near, user, RULE, "the sampled image {inst} can be used only in the block that makes it");
        ensure!(takes_sampled_image(user), user, RULE, "{} cannot take the sampled image {inst}", user.name());
    }
    Ok(())
}

fn takes_sampled_image(user: Inst<'_>) -> bool {
    match user.code() {
        Code::Image | Code::ImageQueryLod | Code::ImageSampleFootprintNV | Code::CopyObject => true,

        Code::Phi => user.module.options.before_hlsl_legalization,
        Code::Store => user.module.has(Capability::BindlessTextureNV),
        code => Access::of(code).is_some_and(Access::has_sampler) || super::processing::is_processing(code),
    }
}

pub(super) fn extract(inst: Inst<'_>) -> Check {
    let image = Image::sampled_operand(inst)?;
    ensure!(inst.ty() == image.ty, inst, RESULT, "the result type of OpImage must be {image}, but is {}", inst.ty());
    Ok(())
}

pub(super) fn texel_pointer(inst: Inst<'_>) -> Check {
    let is_typed = inst.code() == Code::ImageTexelPointer;
    let (result, first) = (inst.ty(), usize::from(!is_typed));
    let is_pointer = result.storage_class() == Some(StorageClass::Image);
    ensure!(
        is_pointer,
        inst,
        RESULT,
        "the result type of {} must point into Image memory, unlike {result}",
        inst.name()
    );
    let pointer = inst.operand_type(first);
    let image = match is_typed {
        true => Image::of(pointer.pointee()),
        false => Image::of(inst.type_arg(0)).filter(|_| pointer.is_untyped_pointer()),
    };
    let image = image.ok_or_else(|| inst.wrong_operand(first, format_args!("point to an image"), OPERAND))?;

    let texel = result.pointee();
    let is_packed = is_packed(texel, image);
    let is_texel = result.is_untyped_pointer() || texel == image.sampled_type || is_packed;
    ensure!(is_texel, inst, RESULT, "the result must point to {}, but points to {texel}", image.sampled_type);
    image.has_dim_other_than(&[Dim::SubpassData, Dim::TileImageDataEXT], inst, UNSUITED)?;
    texel_address(inst, image, first + 1)?;

    if inst.module.is_vulkan() && !is_packed {
        use ImageFormat as F;
        let vuid = match is_typed {
            true => "StandaloneSpirv-OpImageTexelPointer-04658",
            false => "StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416",
        };
        let is_atomic = matches!(image.format, F::R32f | F::R32i | F::R32ui | F::R64i | F::R64ui);
        image.must_be(is_atomic, "with one channel of 32 or 64 bits", inst, ("image.format", vuid))?;
    }
    Ok(())
}

/// Whether a whole texel is updated at once, as a vector of 16-bit floats.
fn is_packed(texel: Type<'_>, image: Image<'_>) -> bool {
    is_atomic_vector(texel)
        && image.sampled_type.is_float()
        && image.format == if texel.count() == 2 { ImageFormat::Rg16f } else { ImageFormat::Rgba16f }
}

/// Checks the coordinate at `index` and the sample after it.
fn texel_address(inst: Inst<'_>, image: Image<'_>, index: usize) -> Check {
    if image.arrayed != 0 {
        image.has_dim_among(&[Dim::Dim1D, Dim::Dim2D, Dim::Cube], inst, UNSUITED)?;
    }
    // A cube's face and layer share a component.
    let needed = image.axes() + u32::from(image.arrayed != 0 && image.dim != Dim::Cube);
    if inst.operand_is(index, INT32.or_vector(), COORDINATE)?.count() != needed {
        return Err(inst.wrong_operand(index, format_args!("have {needed} components"), COORDINATE));
    }
    inst.operand_is(index + 1, INT, OPERAND)?;
    let sample = inst.operand(index + 1);
    let exists = image.multisampled != 0 || sample.int_value() == Some(0);
    ensure!(exists, inst, OPERAND, "Sample must be the constant 0 unless the image is multisampled, but is {sample}");
    Ok(())
}
