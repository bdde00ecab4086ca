//! `GLSL.std.450`.

use spirula_grammar::{Capability, Code, GlslStd450 as G, StorageClass};

use super::{
    OPERAND, RESULT, X, Y, Z, like_result, operand_must, operands, result_must, same_component, same_count, same_size,
    uniform,
};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::{FLOAT, FLOAT32, INT, INT32, Kind};

const FLOATS: Kind = FLOAT.or_vector();

pub(super) fn check(inst: Inst<'_>) -> Check {
    match G(inst.arg(1)) {
        G::Round | G::RoundEven | G::Trunc | G::Floor | G::Ceil | G::Fract => uniform(inst, FLOATS),
        G::FAbs | G::FSign | G::Sqrt | G::InverseSqrt | G::Fma => uniform(inst, FLOATS),
        G::FMin | G::FMax | G::FClamp | G::NMin | G::NMax | G::NClamp => uniform(inst, FLOATS),
        G::FMix | G::Step | G::SmoothStep | G::Normalize | G::FaceForward | G::Reflect => uniform(inst, FLOATS),
        // Angles, trigonometry, powers and logarithms.
        G(number) if (G::Radians.0..=G::Log2.0).contains(&number) => uniform(inst, FLOATS.bits(16 | 32)),
        G::SAbs | G::SSign | G::FindILsb => integers(inst, INT),
        G::UMin | G::SMin | G::UMax | G::SMax | G::UClamp | G::SClamp => integers(inst, INT),
        G::FindSMsb | G::FindUMsb => integers(inst, INT32),
        G::IMix => fail!(inst, "extended.reserved", "IMix is reserved, and no module may use it"),
        G::Determinant => {
            operand_must(inst, X, is_square(inst.operand_type(X)), "be a square matrix")?;
            result_must(inst, inst.ty() == inst.operand_type(X).scalar(), "be the matrix's component")
        }
        G::MatrixInverse => {
            result_must(inst, is_square(inst.ty()), "be a square matrix")?;
            inst.operand_has(X, inst.ty(), OPERAND)
        }
        G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct => split(inst),
        G::Ldexp => {
            like_result(inst, FLOATS, X..Y)?;
            same_count(inst, Y, INT.or_vector()).map(drop)
        }
        G::PackSnorm4x8 | G::PackUnorm4x8 => convert(inst, FLOAT32.vector_of(4), INT32),
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => convert(inst, FLOAT32.vector_of(2), INT32),
        G::PackDouble2x32 => convert(inst, INT32.vector_of(2), FLOAT.bits(64)),
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => convert(inst, INT32, FLOAT32.vector_of(4)),
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => convert(inst, INT32, FLOAT32.vector_of(2)),
        G::UnpackDouble2x32 => convert(inst, FLOAT.bits(64), INT32.vector_of(2)),
        G::Length | G::Distance => length(inst),
        G::Cross => uniform(inst, FLOAT.vector_of(3)),
        G::Refract => {
            like_result(inst, FLOATS, X..Z)?;
            inst.operand_is(Z, FLOAT, OPERAND).map(drop)
        }
        G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => interpolate(inst),
        _ => Ok(()),
    }
}

/// Signedness may differ.
fn integers(inst: Inst<'_>, kind: Kind) -> Check {
    inst.result_is(kind.or_vector(), RESULT)?;
    operands(inst).try_for_each(|index| same_size(inst, index, INT.or_vector()))
}

fn convert(inst: Inst<'_>, from: Kind, to: Kind) -> Check {
    inst.result_is(to, RESULT)?;
    inst.operand_is(X, from, OPERAND).map(drop)
}

fn is_square(ty: Type<'_>) -> bool {
    ty.is_matrix() && ty.count() == ty.element().count()
}

fn length(inst: Inst<'_>) -> Check {
    inst.result_is(FLOAT, RESULT)?;
    operands(inst).try_for_each(|index| {
        let is_as_long = same_component(inst, index, FLOATS)?.count() == inst.operand_type(X).count();
        operand_must(inst, index, is_as_long, "have as many components as the other point")
    })
}

/// Splits a float in two. The second part comes back through a pointer, or as the second member of a struct.
fn split(inst: Inst<'_>) -> Check {
    let (operation, ty) = (G(inst.arg(1)), inst.ty());
    let is_modf = matches!(operation, G::Modf | G::ModfStruct);
    let is_second_part = |first: Type<'_>, second: Type<'_>| {
        let has_width =
            second.width() == 32 || (second.width() == 16 && inst.module.has_extension("SPV_AMD_gpu_shader_int16"));
        if is_modf {
            second == first
        } else {
            second.is_int_or_vector() && has_width && second.count() == first.count()
        }
    };
    if matches!(operation, G::Modf | G::Frexp) {
        like_result(inst, FLOATS, X..Y)?;
        let must = if is_modf { "point to the result type" } else { "point to a 32-bit integer for each component" };
        return operand_must(inst, Y, is_second_part(ty, inst.operand_type(Y).pointee()), must);
    }
    let (first, second) = (ty.member(0), ty.member(1));
    let must = match is_modf {
        true => "be a struct of two floats, or of two equal vectors of them",
        false => "be a struct of a float and a 32-bit integer, or of equally long vectors of them",
    };
    result_must(inst, ty.members().len() == 2 && FLOATS.admits(first) && is_second_part(first, second), must)?;
    inst.operand_has(X, first, OPERAND)
}

fn interpolate(inst: Inst<'_>) -> Check {
    let module = inst.module;
    let capability = Capability::InterpolationFunction;
    ensure!(module.has(capability), inst, "extended.capability", "{} needs the capability {capability}", inst.name());
    let float = if module.has_extension("SPV_AMD_gpu_shader_half_float") { FLOAT.bits(16 | 32) } else { FLOAT32 };
    let ty = inst.result_is(float.or_vector(), RESULT)?;
    // HLSL compilers pass the loaded value, which legalization later replaces with its pointer.
    let is_loaded = module.options.before_hlsl_legalization && inst.operand(X).code() == Code::Load;
    let pointer = if is_loaded { inst.operand(X).operand_type(0) } else { inst.operand_type(X) };
    let is_input = pointer.pointee() == ty && pointer.storage_class() == Some(StorageClass::Input);
    operand_must(inst, X, is_input, "point to the result type in the Input storage class")?;
    match G(inst.arg(1)) {
        G::InterpolateAtSample => drop(inst.operand_is(Y, INT32, OPERAND)?),
        G::InterpolateAtOffset => drop(inst.operand_is(Y, float.vector_of(2), OPERAND)?),
        _ => {}
    }
    inst.only_in(models![Fragment], "extended.execution-model")
}
