//! What the operations and images that Vulkan always has need in OpenGL.

use spirula_grammar::{Code as C, Dim, GlslStd450 as G};
use spirula_ir::{ImageType, Op, Type};

use super::Printer;
use super::extensions::Feature;
use super::features as f;
use crate::print::Node;

#[inline(never)]
#[rustfmt::skip]
fn feature(op: Op) -> &'static Feature {
    match op {
        Op::Core(code) => match code {
            C::ShiftRightLogical | C::ShiftRightArithmetic | C::ShiftLeftLogical | C::BitwiseOr | C::BitwiseXor
            | C::BitwiseAnd | C::Not | C::UMod => f::BIT_OPERATORS,
            // Any version that has the operators has a fallback for these.
            C::BitFieldInsert | C::BitFieldSExtract | C::BitFieldUExtract | C::BitReverse | C::BitCount | C::IAddCarry
            | C::ISubBorrow | C::UMulExtended | C::SMulExtended => f::BIT_OPERATORS,
            C::DPdx | C::DPdy | C::Fwidth => f::DERIVATIVES,
            C::DPdxFine | C::DPdyFine | C::FwidthFine
            | C::DPdxCoarse | C::DPdyCoarse | C::FwidthCoarse => f::DERIVATIVE_CONTROL,
            C::ImageFetch | C::ImageQuerySizeLod => f::TEXEL_ACCESS,
            C::ImageGather | C::ImageDrefGather => f::GATHER,
            C::ImageQueryLod => f::QUERY_LOD,
            C::ImageQueryLevels => f::QUERY_LEVELS,
            C::ImageQuerySamples => f::QUERY_SAMPLES,
            _ => f::ALWAYS,
        },
        Op::Std(op) => match op.get() {
            G::FindILsb | G::FindSMsb | G::FindUMsb => f::BIT_OPERATORS,
            G::Modf | G::ModfStruct => f::MODF,
            G::Frexp | G::FrexpStruct | G::Ldexp => f::EXPONENTS,
            G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 | G::UnpackSnorm2x16 | G::UnpackUnorm2x16
            | G::UnpackHalf2x16 => f::PACK_2X16,
            G::PackSnorm4x8 | G::PackUnorm4x8 | G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => f::PACK_4X8,
            G::PackDouble2x32 | G::UnpackDouble2x32 => f::DOUBLES,
            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => f::SAMPLE_INTERPOLATION,
            _ => f::ALWAYS,
        },
        _ => f::ALWAYS,
    }
}

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn require_operation(&mut self, node: Node<'_>) {
        if self.profile.is_open_gl() {
            self.require(feature(node.op));
        }
    }

    pub(super) fn require_image(&mut self, image: ImageType, is_compared: bool) {
        let is_cube = image.dim == Dim::Cube;
        let needs = [
            (image.storage, f::STORAGE_IMAGES),
            (image.storage && image.multisampled, f::GENERAL_IMAGES),
            (matches!(image.dim, Dim::Dim1D | Dim::Rect), f::TEXTURE_1D),
            (image.dim == Dim::Buffer, f::TEXEL_BUFFERS),
            (image.arrayed && is_cube, f::CUBE_ARRAYS),
            (image.arrayed && image.multisampled, f::MULTISAMPLE_ARRAYS),
            (image.multisampled, f::MULTISAMPLE),
            (image.arrayed || image.texel != Type::F32 || is_compared && is_cube, f::TEXTURE_KINDS),
            (image.dim == Dim::Dim3D, f::TEXTURE_3D),
            (is_compared, f::SHADOW_SAMPLERS),
        ];
        needs.into_iter().for_each(|(is_needed, feature)| self.require_if(is_needed, feature));
    }
}
