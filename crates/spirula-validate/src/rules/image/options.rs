//! The optional image operands of an access: its level of detail, offset, sample and so on.

use spirula_grammar::{Capability, Code, Dim, ImageOperands as Mask};

use super::access::{Access, Action};
use super::{Image, WITH_LEVELS, types};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::{FLOAT32, INT32, Kind};

/// The instruction, the image or the other image operands rule this one out.
const MISPLACED: &str = "image.option-misplaced";
const TYPE: &str = "image.option-type";
const CONSTANT: &str = "image.not-constant";

const OFFSETS: Mask = Mask(Mask::ConstOffset.0 | Mask::Offset.0 | Mask::ConstOffsets.0 | Mask::Offsets.0);

pub(super) fn check(inst: Inst<'_>, access: Access, image: Image<'_>) -> Check {
    let (mask, mut next) = (Mask(inst.arg(access.mask_index())), access.mask_index() + 1);
    let is_sample_named = mask.contains(Mask::Sample) || image.multisampled == 0;
    ensure!(
        is_sample_named,
        inst,
        "image.option-missing",
        "{image} is multisampled, so needs the image operand Sample"
    );
    signedness(inst, mask, image)?;
    if inst.args().len() < next {
        return Ok(());
    }
    combination(inst, mask)?;
    for bit in mask.bits() {
        next += Given { inst, action: access.action, image, mask, bit, index: next }.check()?;
    }
    Ok(())
}

fn combination(inst: Inst<'_>, mask: Mask) -> Check {
    ensure!((mask.0 & OFFSETS.0).count_ones() <= 1, inst, MISPLACED, "an access can have only one kind of offset");
    ensure!(!mask.contains(Mask::Lod | Mask::Grad), inst, MISPLACED, "an access cannot have both Lod and Grad");
    if inst.module.is_opencl() {
        ensure!(inst.code() != Code::ImageWrite, inst, MISPLACED, "in OpenCL, OpImageWrite takes no image operands");
        let is_offset =
            mask.contains(Mask::ConstOffset) && matches!(inst.code(), Code::ImageRead | Code::ImageSampleExplicitLod);
        ensure!(!is_offset, inst, MISPLACED, "OpenCL has no image operand ConstOffset");
    }
    Ok(())
}

/// An extension overrides the signedness of the sampled type.
fn signedness(inst: Inst<'_>, mask: Mask, image: Image<'_>) -> Check {
    // As in `spirv-val`, a texel that is written or that comes in a struct is not looked at.
    let result = inst.ty();
    if mask.intersects(Mask::SignExtend | Mask::ZeroExtend) {
        ensure!(!result.has_float_components(), inst, MISPLACED, "only integers can be extended, not {result}");
    }
    if mask.contains(Mask::ZeroExtend) {
        ensure!(!result.is_signed(), inst, MISPLACED, "ZeroExtend cannot give the signed type {result}");
    }
    if let Some(is_format_signed) = types::signedness(image.format).filter(|_| inst.module.is_vulkan()) {
        let is_signed =
            mask.contains(Mask::SignExtend) || (!mask.contains(Mask::ZeroExtend) && image.sampled_type.is_signed());
        let (format, access) = (image.format, if is_signed { "signed" } else { "unsigned" });
        let matches = is_signed == is_format_signed;
        ensure!(matches, inst, types::FORMAT, "the access is {access}, unlike the format {format} of {image}");
    }
    Ok(())
}

/// One image operand of an access.
struct Given<'a> {
    inst: Inst<'a>,
    action: Action,
    image: Image<'a>,
    mask: Mask,
    bit: Mask,
    /// The argument that is its first value.
    index: usize,
}

impl<'a> Given<'a> {
    /// Tells how many values it has.
    fn check(&self) -> Check<usize> {
        match self.bit {
            Mask::Bias => self.bias()?,
            Mask::Lod => self.lod()?,
            Mask::Grad => return self.gradients().map(|()| 2),
            Mask::ConstOffset => self.offset().and_then(|()| self.is_constant())?,
            Mask::Offset => self.offset().and_then(|()| self.may_vary())?,
            Mask::ConstOffsets => self.four_offsets()?,
            Mask::Sample => self.sample()?,
            Mask::MinLod => self.least_lod()?,
            Mask::MakeTexelAvailable => self.coherence(Action::Write)?,
            Mask::MakeTexelVisible => self.coherence(Action::Read)?,
            // The one value left, that of `Offsets`, is the last, and `spirv-val` does not check it.
            _ => return Ok(0),
        }
        Ok(1)
    }

    fn bias(&self) -> Check {
        self.suits_instruction(self.action == Action::SampleImplicit || self.is_gather_with_level())?;
        self.has_levels()?;
        self.value_is(0, FLOAT32).map(drop)
    }

    fn lod(&self) -> Check {
        let is_sampling = self.action == Action::SampleExplicit || self.is_gather_with_level();
        let is_storage = matches!(self.action, Action::Read | Action::Write)
            && self.inst.module.has(Capability::ImageReadWriteLodAMD);
        self.suits_instruction(is_sampling || is_storage || self.action == Action::Fetch)?;
        self.has_levels()?;
        self.needs(self.image.multisampled == 0, "an image that is not multisampled")?;
        self.value_is(0, if is_sampling { FLOAT32 } else { INT32 }).map(drop)
    }

    fn gradients(&self) -> Check {
        self.suits_instruction(self.action == Action::SampleExplicit)?;
        (0..2).try_for_each(|which| self.value_per_axis(which, FLOAT32))
    }

    fn offset(&self) -> Check {
        self.needs(self.image.dim != Dim::Cube, "an image that is not a cube")?;
        self.value_per_axis(0, INT32)
    }

    fn may_vary(&self) -> Check {
        let (module, options) = (self.inst.module, self.inst.module.options);
        let is_waived = !module.is_vulkan() || options.allow_offset_texture_operand || options.before_hlsl_legalization;
        ensure!(
            is_waived || self.action == Action::Gather,
            self.inst,
            (MISPLACED, "RuntimeSpirv-Offset-10213"),
            "in Vulkan, only gathers take the image operand Offset, unless --allow-offset-texture-operand is given"
        );
        Ok(())
    }

    fn four_offsets(&self) -> Check {
        self.suits_instruction(self.action == Action::Gather)?;
        self.needs(self.image.dim != Dim::Cube, "an image that is not a cube")?;
        let value = self.inst.operand(self.index);
        let fits = value.ty().array_length() == Some(4) && INT32.vector_of(2).admits(value.ty().element());
        ensure!(fits, self.inst, TYPE, "ConstOffsets must be an array of 4 pairs of 32-bit integers, unlike {value}");
        self.is_constant()
    }

    fn sample(&self) -> Check {
        self.needs(self.image.multisampled != 0, "a multisampled image")?;
        self.value_is(0, INT32).map(drop)
    }

    fn least_lod(&self) -> Check {
        let is_computed = self.action == Action::SampleImplicit || self.mask.contains(Mask::Grad);
        self.needs(is_computed, "an implicit level of detail or Grad")?;
        self.has_levels()?;
        self.value_is(0, FLOAT32).map(drop)
    }

    fn coherence(&self, action: Action) -> Check {
        self.suits_instruction(self.action == action)?;
        self.needs(self.mask.contains(Mask::NonPrivateTexel), "NonPrivateTexel")?;
        self.inst.memory_scope(self.inst.arg(self.index))
    }

    fn is_gather_with_level(&self) -> bool {
        matches!(self.inst.code(), Code::ImageGather | Code::ImageSparseGather)
            && self.inst.module.has(Capability::ImageGatherBiasLodAMD)
    }

    fn has_levels(&self) -> Check {
        self.needs(WITH_LEVELS.contains(&self.image.dim), "a 1D, 2D, 3D or Cube image")
    }

    fn suits_instruction(&self, suits: bool) -> Check {
        ensure!(suits, self.inst, MISPLACED, "{} cannot take the image operand {:?}", self.inst.name(), self.bit);
        Ok(())
    }

    fn needs(&self, holds: bool, what: &str) -> Check {
        ensure!(holds, self.inst, MISPLACED, see self.image.ty, "the image operand {:?} needs {what}", self.bit);
        Ok(())
    }

    fn is_constant(&self) -> Check {
        let value = self.inst.operand(self.index);
        ensure!(value.is_constant(), self.inst, CONSTANT, "{:?} must be a constant, unlike {value}", self.bit);
        Ok(())
    }

    fn value_is(&self, which: usize, kind: Kind) -> Check<Type<'a>> {
        let (inst, index) = (self.inst, self.index + which);
        let ty = inst.operand_type(index);
        ensure!(
            kind.admits(ty),
            inst,
            TYPE,
            "{:?} must be {kind}, but {} has the type {ty}",
            self.bit,
            inst.operand(index)
        );
        Ok(ty)
    }

    fn value_per_axis(&self, which: usize, component: Kind) -> Check {
        let (ty, axes) = (self.value_is(which, component.or_vector())?, self.image.axes());
        ensure!(ty.count() == axes, self.inst, TYPE, "{:?} must have {axes} components, unlike {ty}", self.bit);
        Ok(())
    }
}
