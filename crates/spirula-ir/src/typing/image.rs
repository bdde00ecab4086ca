//! Image operations.

use spirula_grammar::{Code as C, Dim};

use super::Check;
use super::signatures::Rule;
use crate::{Error, ImageType, TypeKind};

impl ImageType {
    /// The number of coordinates within one layer.
    pub fn dimensions(&self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// The number of coordinates of a sample or, if not `sampling`, of a texel, whose cube face is part of its layer.
    pub fn coordinates(&self, sampling: bool) -> u32 {
        self.dimensions() + u32::from(self.arrayed && (sampling || self.dim != Dim::Cube))
    }
}

impl Check<'_> {
    pub(super) fn image(&self) -> Option<Result<(), Error>> {
        let code = self.op.code();
        let samples = (C::ImageSampleImplicitLod..=C::ImageSampleProjDrefExplicitLod).contains(&code)
            || (C::ImageSparseSampleImplicitLod..=C::ImageSparseSampleProjDrefExplicitLod).contains(&code);
        Some(match code {
            _ if samples => self.texel_access(true),
            C::ImageGather | C::ImageDrefGather | C::ImageSparseGather | C::ImageSparseDrefGather => {
                self.texel_access(true)
            }
            C::ImageFetch | C::ImageRead | C::ImageWrite | C::ImageSparseFetch | C::ImageSparseRead => {
                self.texel_access(false)
            }
            C::ImageQueryLod => self.image_operand(true).and_then(|image| self.coordinate(image.dimensions())),
            C::ImageQuerySizeLod | C::ImageQuerySize | C::ImageQueryLevels | C::ImageQuerySamples => self.query(),
            C::SampledImage => self.combine(),
            C::Image => {
                let fits = self.module.kind(self.ty(0)) == TypeKind::SampledImage(self.result);
                self.require(0, fits, "the result's type combined with a sampler")
            }
            C::ImageTexelPointer => self.texel_pointer(),
            _ => return None,
        })
    }

    fn image_operand(&self, sampled: bool) -> Result<ImageType, Error> {
        let is_sampled = matches!(self.module.kind(self.ty(0)), TypeKind::SampledImage(_));
        let image = self.module.as_image(self.ty(0)).filter(|_| is_sampled == sampled);
        image.ok_or_else(|| self.wrong_operand(0, if sampled { "a sampled image" } else { "an image" }))
    }

    fn coordinate(&self, lanes: u32) -> Result<(), Error> {
        let ty = self.ty(1);
        let fits = (self.fits(ty, Rule::Float) || self.fits(ty, Rule::Int)) && self.module.lanes(ty) >= lanes;
        if fits { Ok(()) } else { Err(self.wrong_operand(1, &format!("a coordinate of at least {lanes} components"))) }
    }

    fn texel_access(&self, sampling: bool) -> Result<(), Error> {
        let code = self.op.code();
        let projects = (C::ImageSampleProjImplicitLod..=C::ImageSampleProjDrefExplicitLod).contains(&code);
        self.coordinate(self.image_operand(sampling)?.coordinates(sampling) + u32::from(projects))?;
        let plain = |index: usize| {
            self.operands[index].literal().is_some() || self.module.storage_class(self.ty(index)).is_none()
        };
        (2..self.operands.len())
            .try_for_each(|index| self.require(index, plain(index), "a number, a vector or an array"))?;
        let texel = match self.module.members(self.result) {
            _ if code == C::ImageWrite => self.ty(2),
            [status, texel] if code >= C::ImageSparseSampleImplicitLod && self.is_int_scalar(status.ty) => texel.ty,
            _ if code >= C::ImageSparseSampleImplicitLod => {
                return Err(self.wrong_result("a struct of a status and a texel"));
            }
            _ => self.result,
        };
        let fits = (self.fits(texel, Rule::Float) || self.fits(texel, Rule::Int)) && self.module.lanes(texel) <= 4;
        self.require_result(fits, "a texel of up to four numbers")
    }

    fn query(&self) -> Result<(), Error> {
        let image = self.image_operand(false)?;
        let lanes = match self.op.code() {
            C::ImageQueryLevels | C::ImageQuerySamples => 1,
            _ => image.coordinates(true) - u32::from(image.dim == Dim::Cube),
        };
        self.require(1, self.operands.len() < 2 || self.is_int_scalar(self.ty(1)), "an integer")?;
        self.require_result(self.fits(self.result, Rule::Ints(lanes)), "one integer for each number that it gives")
    }

    fn combine(&self) -> Result<(), Error> {
        let image = self.image_operand(false)?;
        self.require(1, self.module.kind(self.ty(1)) == TypeKind::Sampler, "a sampler")?;
        let combined = self.module.as_image(self.result).filter(|_| self.result != self.ty(0));
        let fits = combined.is_some_and(|combined| ImageType { depth: image.depth, ..combined } == image);
        self.require_result(fits, "the image's type combined with a sampler")
    }

    fn texel_pointer(&self) -> Result<(), Error> {
        let image = self.module.pointee(self.ty(0)).and_then(|image| self.module.as_image(image));
        let image = image.ok_or_else(|| self.wrong_operand(0, "a pointer to an image"))?;
        self.coordinate(image.coordinates(false))?;
        self.require(2, self.is_int_scalar(self.ty(2)), "an integer")?;
        self.require_result(self.module.storage_class(self.result).is_some(), "a pointer")
    }
}
