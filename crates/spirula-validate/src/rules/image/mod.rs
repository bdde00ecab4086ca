//! Images: their types, and the instructions that combine, sample, read, write and query them.

mod access;
mod handles;
mod options;
mod processing;
mod queries;
mod types;

use std::fmt;

use spirula_grammar::{Code, Dim, ImageFormat};

use super::InstRule;
use super::operands::Kind;
use crate::fault::{Check, Rule, any_of};
use crate::module::{Inst, Module, Type};
use crate::report::Report;

const RESULT: &str = "image.result-type";
const OPERAND: &str = "image.operand-type";
const COORDINATE: &str = "image.coordinate";
const CAPABILITY: &str = "image.capability";
const STAGE: &str = "image.stage";
/// The image is of a sort that the instruction cannot take.
const UNSUITED: &str = "image.unsuited";

/// The dimensionalities that can have levels of detail.
const WITH_LEVELS: &[Dim] = &[Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Cube];

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::TypeImage => types::image,
        Code::TypeSampledImage => types::sampled_image,
        Code::SamplerImageAddressingModeNV => handles::width,
        Code::SampledImage => handles::combine,
        Code::Image => handles::extract,
        Code::ImageTexelPointer | Code::UntypedImageTexelPointerEXT => handles::texel_pointer,
        Code::ImageQueryFormat | Code::ImageQueryOrder => queries::format,
        Code::ImageQuerySizeLod => queries::size_of_level,
        Code::ImageQuerySize => queries::size,
        Code::ImageQueryLod => queries::level_of_detail,
        Code::ImageQueryLevels => queries::levels,
        Code::ImageQuerySamples => queries::samples,
        Code::ImageSparseTexelsResident => queries::residency,
        Code::ColorAttachmentReadEXT | Code::DepthAttachmentReadEXT | Code::StencilAttachmentReadEXT => {
            access::attachment
        }
        _ if access::Access::of(code).is_some() => access::check,
        _ => return None,
    })
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    report.note(handles::width_is_stated(module));
    processing::check(module, report);
}

/// The operands of an `OpTypeImage`. It shows as the type.
#[derive(Clone, Copy)]
struct Image<'a> {
    ty: Type<'a>,
    sampled_type: Type<'a>,
    dim: Dim,
    depth: u32,
    arrayed: u32,
    multisampled: u32,
    /// 1 for use with a sampler, 2 for use without, and 0 for either.
    sampled: u32,
    format: ImageFormat,
}

impl<'a> Image<'a> {
    #[inline]
    fn of(ty: Type<'a>) -> Option<Self> {
        let (Code::TypeImage, &[sampled_type, dim, depth, arrayed, multisampled, sampled, format, ..]) =
            (ty.code(), ty.inst().args())
        else {
            return None;
        };
        let (sampled_type, dim, format) = (ty.module.ty(sampled_type), Dim(dim), ImageFormat(format));
        Some(Self { ty, sampled_type, dim, depth, arrayed, multisampled, sampled, format })
    }

    /// The image that is an instruction's first operand.
    #[inline]
    fn operand(inst: Inst<'a>) -> Check<Self> {
        Self::of(inst.operand_type(0)).ok_or_else(|| inst.wrong_operand(0, format_args!("be an image"), OPERAND))
    }

    /// The image in the sampled image that is an instruction's first operand.
    #[inline]
    fn sampled_operand(inst: Inst<'a>) -> Check<Self> {
        let ty = inst.operand_type(0);
        let image = Self::of(ty.element()).filter(|_| ty.code() == Code::TypeSampledImage);
        image.ok_or_else(|| inst.wrong_operand(0, format_args!("be a sampled image"), OPERAND))
    }

    /// How many components a coordinate has, without the layer and the divisor. A cube's is a direction.
    fn axes(self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// Requires what `inst` needs of this image. `sort` completes "needs an image ...".
    #[inline]
    fn must_be(self, holds: bool, sort: &str, inst: Inst<'_>, rule: impl Into<Rule>) -> Check {
        ensure!(holds, inst, rule, "{} needs an image {sort}, unlike {self}", inst.name());
        Ok(())
    }

    #[inline]
    fn has_dim_among(self, dims: &[Dim], inst: Inst<'_>, rule: impl Into<Rule>) -> Check {
        let (dim, code) = (self.dim, inst.code());
        ensure!(dims.contains(&dim), inst, rule, "{code} needs an image that is {}, but {self} is {dim}", any_of(dims));
        Ok(())
    }

    #[inline]
    fn has_dim_other_than(self, dims: &[Dim], inst: Inst<'_>, rule: impl Into<Rule>) -> Check {
        ensure!(!dims.contains(&self.dim), inst, rule, "{} cannot take {self}, which is {}", inst.name(), self.dim);
        Ok(())
    }

    #[inline]
    fn has_one_sample(self, inst: Inst<'_>) -> Check {
        self.must_be(self.multisampled == 0, "that is not multisampled", inst, UNSUITED)
    }
}

impl fmt::Display for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ty.fmt(f)
    }
}

/// Checks the coordinate in argument 1. Components beyond those needed are ignored.
#[inline]
fn coordinate(inst: Inst<'_>, kind: Kind, needed: u32) -> Check {
    match inst.operand_is(1, kind.or_vector(), COORDINATE)?.count() >= needed {
        true => Ok(()),
        false => Err(inst.wrong_operand(1, format_args!("have at least {needed} components"), COORDINATE)),
    }
}
