//! Questions about an image.

use spirula_grammar::Dim;

use super::{Image, OPERAND, RESULT, UNSUITED, WITH_LEVELS, coordinate};
use crate::fault::Check;
use crate::module::Inst;
use crate::rules::operands::{BOOL, FLOAT, FLOAT32, INT, INT32};

pub(super) fn format(inst: Inst<'_>) -> Check {
    inst.result_is(INT, RESULT)?;
    Image::operand(inst)?.has_dim_other_than(&[Dim::TileImageDataEXT], inst, UNSUITED)
}

pub(super) fn size_of_level(inst: Inst<'_>) -> Check {
    let image = Image::operand(inst)?;
    has_levels(inst, image)?;
    image.has_one_sample(inst)?;
    extent(inst, image)?;
    inst.operand_is(1, INT32, OPERAND).map(drop)
}

pub(super) fn size(inst: Inst<'_>) -> Check {
    let image = Image::operand(inst)?;
    image.has_dim_other_than(&[Dim::SubpassData, Dim::TileImageDataEXT], inst, UNSUITED)?;
    let has_levels = WITH_LEVELS.contains(&image.dim) && image.multisampled == 0 && image.sampled == 1;
    image.must_be(!has_levels, "without levels of detail", inst, UNSUITED)?;
    extent(inst, image)
}

pub(super) fn level_of_detail(inst: Inst<'_>) -> Check {
    inst.result_is(FLOAT.vector_of(2), RESULT)?;
    let image = Image::sampled_operand(inst)?;
    image.has_dim_among(WITH_LEVELS, inst, UNSUITED)?;
    coordinate(inst, FLOAT32, image.axes())?;
    inst.needs_derivatives()
}

pub(super) fn levels(inst: Inst<'_>) -> Check {
    inst.result_is(INT, RESULT)?;
    has_levels(inst, Image::operand(inst)?)
}

pub(super) fn samples(inst: Inst<'_>) -> Check {
    inst.result_is(INT, RESULT)?;
    let image = Image::operand(inst)?;
    image.must_be(image.dim == Dim::Dim2D && image.multisampled == 1, "that is 2D and multisampled", inst, UNSUITED)
}

pub(super) fn residency(inst: Inst<'_>) -> Check {
    inst.result_is(BOOL, RESULT)?;
    inst.operand_is(0, INT, OPERAND).map(drop)
}

fn has_levels(inst: Inst<'_>, image: Image<'_>) -> Check {
    image.has_dim_among(WITH_LEVELS, inst, UNSUITED)?;
    let rule = (UNSUITED, "StandaloneSpirv-OpImageQuerySizeLod-04659");
    image.must_be(image.sampled == 1 || !inst.module.is_vulkan(), "with Sampled 1", inst, rule)
}

/// The result has a component for each side of the image, or of a cube's face, and one for the layers.
fn extent(inst: Inst<'_>, image: Image<'_>) -> Check {
    let needed = if image.dim == Dim::Cube { 2 } else { image.axes() } + u32::from(image.arrayed != 0);
    let ty = inst.result_is(INT.or_vector(), RESULT)?;
    ensure!(ty.count() == needed, inst, RESULT, "the size of {image} has {needed} components, unlike {ty}");
    Ok(())
}
