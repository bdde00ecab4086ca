//! Divides a projective coordinate, and its depth reference, before sampling.

use spirula_grammar::{Code as C, Dim};
use spirula_ir::{Error, Module, OpSet};

use super::compares_depth;
use crate::rewrite::{Action, rewrite_among};

fn unprojected(code: C) -> Option<C> {
    Some(match code {
        C::ImageSampleProjImplicitLod => C::ImageSampleImplicitLod,
        C::ImageSampleProjExplicitLod => C::ImageSampleExplicitLod,
        C::ImageSampleProjDrefImplicitLod => C::ImageSampleDrefImplicitLod,
        C::ImageSampleProjDrefExplicitLod => C::ImageSampleDrefExplicitLod,
        _ => return None,
    })
}

/// Runs the pass.
pub fn divide_projections(module: &mut Module) -> Result<(), Error> {
    const OPS: OpSet = OpSet::of(&[])
        .with_range(C::ImageSampleProjImplicitLod, C::ImageSampleProjDrefExplicitLod)
        .with_range(C::ImageSparseSampleProjImplicitLod, C::ImageSparseSampleProjDrefExplicitLod);
    rewrite_among(
        module,
        &OPS,
        |view, local| unprojected(view.body[local].op.code()).is_some(),
        |rw, local| {
            let (code, mut operands) = (rw.body[local].op.code(), rw.operands(local));
            let (coordinate, ty) = (operands[1], rw.type_of(operands[1]));
            let count = match rw.as_image(rw.type_of(operands[0])).map(|image| image.dim) {
                Some(Dim::Dim1D) => 1,
                Some(Dim::Dim3D) => 3,
                _ => 2,
            };
            if rw.lanes(ty) <= count {
                return Err(Error::invalid("wrong type: a projective coordinate has no divisor"));
            }
            let divisor = rw.extract(coordinate, count);
            let divisors = rw.emit(C::CompositeConstructReplicateEXT, ty, &[divisor]);
            operands[1] = rw.emit(C::FDiv, ty, &[coordinate, divisors]);
            if compares_depth(code) {
                let ty = rw.type_of(operands[2]);
                operands[2] = rw.emit(C::FDiv, ty, &[operands[2], divisor]);
            }
            rw.body.replace(local, unprojected(code).unwrap_or(code), &operands);
            Ok(Action::Keep)
        },
    )
}
