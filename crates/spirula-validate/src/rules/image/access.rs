//! The instructions that sample, fetch, gather, read and write texels.

use spirula_grammar::{Capability, Code, Dim, ImageFormat};

use super::{CAPABILITY, COORDINATE, Image, OPERAND, RESULT, STAGE, UNSUITED, coordinate, options};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::{FLOAT, FLOAT32, INT32, Kind, NUMBER};
use crate::rules::signature::Want;

const TEXEL: &str = "image.texel-type";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    SampleImplicit,
    SampleExplicit,
    Gather,
    Fetch,
    Read,
    Write,
}

/// What an opcode does with texels.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub action: Action,
    variant: u8,
}

const DREF: u8 = 1;
const PROJ: u8 = 2;
const SPARSE: u8 = 4;
/// A gather with a mode after its component.
const MODAL: u8 = 8;

impl Access {
    #[inline]
    pub(super) const fn of(code: Code) -> Option<Self> {
        let (action, variant) = match code {
            Code::ImageSampleImplicitLod => (Action::SampleImplicit, 0),
            Code::ImageSampleExplicitLod => (Action::SampleExplicit, 0),
            Code::ImageSampleDrefImplicitLod => (Action::SampleImplicit, DREF),
            Code::ImageSampleDrefExplicitLod => (Action::SampleExplicit, DREF),
            Code::ImageSampleProjImplicitLod => (Action::SampleImplicit, PROJ),
            Code::ImageSampleProjExplicitLod => (Action::SampleExplicit, PROJ),
            Code::ImageSampleProjDrefImplicitLod => (Action::SampleImplicit, PROJ | DREF),
            Code::ImageSampleProjDrefExplicitLod => (Action::SampleExplicit, PROJ | DREF),
            Code::ImageSparseSampleImplicitLod => (Action::SampleImplicit, SPARSE),
            Code::ImageSparseSampleExplicitLod => (Action::SampleExplicit, SPARSE),
            Code::ImageSparseSampleDrefImplicitLod => (Action::SampleImplicit, SPARSE | DREF),
            Code::ImageSparseSampleDrefExplicitLod => (Action::SampleExplicit, SPARSE | DREF),
            Code::ImageGather => (Action::Gather, 0),
            Code::ImageDrefGather => (Action::Gather, DREF),
            Code::ImageSparseGather => (Action::Gather, SPARSE),
            Code::ImageSparseDrefGather => (Action::Gather, SPARSE | DREF),
            Code::ImageGatherQCOM => (Action::Gather, MODAL),
            Code::ImageFetch => (Action::Fetch, 0),
            Code::ImageSparseFetch => (Action::Fetch, SPARSE),
            Code::ImageRead => (Action::Read, 0),
            Code::ImageSparseRead => (Action::Read, SPARSE),
            Code::ImageWrite => (Action::Write, 0),
            _ => return None,
        };
        Some(Self { action, variant })
    }

    fn is(self, variant: u8) -> bool {
        self.variant & variant != 0
    }

    pub(super) fn has_sampler(self) -> bool {
        matches!(self.action, Action::SampleImplicit | Action::SampleExplicit | Action::Gather)
    }

    /// Which argument is the mask of image operands.
    pub(super) fn mask_index(self) -> usize {
        let has_third = self.is(DREF) || matches!(self.action, Action::Gather | Action::Write);
        2 + usize::from(has_third) + usize::from(self.is(MODAL))
    }
}

pub(super) fn check(inst: Inst<'_>) -> Check {
    let Some(access) = Access::of(inst.code()) else { return Ok(()) };
    let image = if access.has_sampler() { Image::sampled_operand(inst)? } else { Image::operand(inst)? };
    let texel = texel(inst, access)?;
    match access.action {
        Action::SampleImplicit | Action::SampleExplicit => sample(inst, access, image, texel)?,
        Action::Gather => gather(inst, access, image, texel)?,
        Action::Fetch => fetch(inst, image, texel)?,
        Action::Read => read(inst, access, image, texel)?,
        Action::Write => write(inst, image, texel)?,
    }
    options::check(inst, access, image)?;
    if access.action == Action::SampleImplicit { inst.needs_derivatives() } else { Ok(()) }
}

/// The type of what is read or written.
fn texel(inst: Inst<'_>, access: Access) -> Check<Type<'_>> {
    let ty = inst.ty();
    if access.is(SPARSE) {
        let is_pair = ty.is_struct() && ty.count() == 2 && ty.member(0).is_int();
        ensure!(is_pair, inst, RESULT, "{} must give a struct of an integer and a texel, unlike {ty}", inst.name());
        return Ok(ty.member(1));
    }
    Ok(if access.action == Action::Write { inst.operand_type(2) } else { ty })
}

/// Requires the texel to be of a kind, and made of the image's sampled type unless that is void.
#[inline]
fn texel_is(inst: Inst<'_>, image: Image<'_>, texel: Type<'_>, kind: Kind) -> Check {
    ensure!(kind.admits(texel), inst, TEXEL, "the texel of {} must be {kind}, but is {texel}", inst.name());
    let component = image.sampled_type;
    let matches = texel.scalar() == component || component.is_void();
    ensure!(matches, inst, TEXEL, "the texel {texel} must be made of {component}, the sampled type of {image}");
    Ok(())
}

fn sample(inst: Inst<'_>, access: Access, image: Image<'_>, texel: Type<'_>) -> Check {
    texel_is(inst, image, texel, if access.is(DREF) { NUMBER } else { NUMBER.vector_of(4) })?;
    image.has_one_sample(inst)?;
    if access.is(PROJ) {
        image.has_dim_among(&[Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Rect], inst, UNSUITED)?;
        image.must_be(image.arrayed == 0, "that is not arrayed", inst, UNSUITED)?;
    }
    let may_be_integer = access.action == Action::SampleExplicit && !access.is(DREF | PROJ);
    let needed = image.axes() + u32::from(image.arrayed != 0 || access.is(PROJ));
    coordinate(inst, if may_be_integer { NUMBER.bits(32) } else { FLOAT32 }, needed)?;
    if access.is(DREF) { reference(inst, image) } else { Ok(()) }
}

/// Checks a comparison with a depth.
fn reference(inst: Inst<'_>, image: Image<'_>) -> Check {
    image.must_be(!image.sampled_type.is_void(), "whose sampled type is not void", inst, UNSUITED)?;
    inst.operand_is(2, FLOAT32, OPERAND)?;
    match inst.module.is_vulkan() {
        true => image.has_dim_other_than(&[Dim::Dim3D], inst, (UNSUITED, "StandaloneSpirv-OpImage-04777")),
        false => Ok(()),
    }
}

fn gather(inst: Inst<'_>, access: Access, image: Image<'_>, texel: Type<'_>) -> Check {
    texel_is(inst, image, texel, NUMBER.vector_of(4))?;
    image.has_one_sample(inst)?;
    image.has_dim_among(&[Dim::Dim2D, Dim::Cube, Dim::Rect], inst, (UNSUITED, "StandaloneSpirv-OpImage-04777"))?;
    coordinate(inst, FLOAT32, image.axes() + u32::from(image.arrayed != 0))?;
    if access.is(DREF) {
        return reference(inst, image);
    }
    inst.operand_is(2, INT32, OPERAND)?;
    let (component, rule) = (inst.operand(2), ("image.not-constant", "StandaloneSpirv-OpImageGather-04664"));
    let is_allowed = component.is_constant() || !inst.module.is_vulkan();
    ensure!(is_allowed, inst, rule, "in Vulkan, the component to gather must be a constant, unlike {component}");
    if access.is(MODAL) { gather_mode(inst) } else { Ok(()) }
}

fn gather_mode(inst: Inst<'_>) -> Check {
    inst.operand_is(3, INT32, OPERAND)?;
    let Some(mode) = inst.operand(3).int_value() else { return Ok(()) };
    ensure!(mode <= 3, inst, OPERAND, "the mode of a gather must be 0 to 3, but is {mode}");
    let needed = if mode == 0 { Capability::ImageGatherLinearQCOM } else { Capability::ImageGatherExtendedModesQCOM };
    ensure!(inst.module.has(needed), inst, CAPABILITY, "the gather mode {mode} needs the {needed} capability");
    Ok(())
}

fn fetch(inst: Inst<'_>, image: Image<'_>, texel: Type<'_>) -> Check {
    texel_is(inst, image, texel, NUMBER.vector_of(4))?;
    image.has_dim_other_than(&[Dim::Cube], inst, UNSUITED)?;
    image.must_be(image.sampled == 1, "with Sampled 1", inst, UNSUITED)?;
    coordinate(inst, INT32, image.axes() + u32::from(image.arrayed != 0))
}

fn read(inst: Inst<'_>, access: Access, image: Image<'_>, texel: Type<'_>) -> Check {
    let module = inst.module;
    if module.is_vulkan() {
        let rule = (TEXEL, "StandaloneSpirv-Result-04780");
        ensure!(texel.count() == 4, inst, rule, "in Vulkan, a read must give 4 components, unlike {texel}");
    }
    let kind = match module.is_opencl() {
        true if image.depth != 0 => FLOAT,
        true => NUMBER.vector_of(4),
        false => NUMBER.or_vector(),
    };
    texel_is(inst, image, texel, kind)?;
    image.has_dim_other_than(&[Dim::TileImageDataEXT], inst, UNSUITED)?;
    storage(inst, image, Capability::StorageImageReadWithoutFormat)?;
    if image.dim != Dim::SubpassData {
        return Ok(());
    }
    ensure!(!access.is(SPARSE), inst, UNSUITED, "OpImageSparseRead cannot take {image}, which is SubpassData");
    let (place, rule) = (inst.operand(1), (COORDINATE, "StandaloneSpirv-SubpassData-04660"));
    ensure!(is_origin(place), inst, rule, "subpass data must be read at the constant (0, 0), not at {place}");
    inst.only_in(models![Fragment], STAGE)
}

fn is_origin(place: Inst<'_>) -> bool {
    match place.code() {
        Code::ConstantComposite => {
            place.args().len() == 2 && place.operands_from(0).all(|axis| axis.int_value() == Some(0))
        }
        code => code == Code::ConstantNull,
    }
}

fn write(inst: Inst<'_>, image: Image<'_>, texel: Type<'_>) -> Check {
    texel_is(inst, image, texel, NUMBER.or_vector())?;
    image.has_dim_other_than(&[Dim::SubpassData, Dim::TileImageDataEXT], inst, UNSUITED)?;
    storage(inst, image, Capability::StorageImageWriteWithoutFormat)
}

/// What reads and writes have in common.
fn storage(inst: Inst<'_>, image: Image<'_>, without_format: Capability) -> Check {
    image.must_be(image.sampled != 1, "with Sampled 0 or 2", inst, UNSUITED)?;
    let (is_storage, is_arrayed) = (image.sampled == 2, image.arrayed != 0);
    let lacks_format = image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData;
    let needs = [
        (is_storage && image.dim == Dim::Dim1D, Capability::Image1D),
        (is_storage && image.dim == Dim::Rect, Capability::ImageRect),
        (is_storage && image.dim == Dim::Buffer, Capability::ImageBuffer),
        (is_storage && image.dim == Dim::Cube && is_arrayed, Capability::ImageCubeArray),
        (is_storage && image.multisampled != 0 && is_arrayed, Capability::ImageMSArray),
        (lacks_format && inst.module.is_vulkan(), without_format),
    ];
    if let Some((_, needed)) = needs.into_iter().find(|&(applies, needed)| applies && !inst.module.has(needed)) {
        fail!(inst, CAPABILITY, "{} on {image} needs the {needed} capability", inst.name());
    }
    // A cube's face and layer share a component.
    coordinate(inst, NUMBER.bits(32), image.axes() + u32::from(is_arrayed && image.dim != Dim::Cube))
}

/// Checks a read from the tile that a fragment lies in.
pub(super) fn attachment(inst: Inst<'_>) -> Check {
    let is_color = inst.code() == Code::ColorAttachmentReadEXT;
    if is_color {
        let image = Image::operand(inst)?;
        texel_is(inst, image, inst.ty(), NUMBER.or_vector())?;
        image.has_dim_among(&[Dim::TileImageDataEXT], inst, UNSUITED)?;
    } else {
        inst.result_is(if inst.code() == Code::DepthAttachmentReadEXT { FLOAT32 } else { INT32 }, RESULT)?;
    }
    inst.takes(is_color.into(), &[Want::Of(INT32)], OPERAND)?;
    inst.only_in(models![Fragment], STAGE)
}
