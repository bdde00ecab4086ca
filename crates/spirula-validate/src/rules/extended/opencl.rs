//! `OpenCL.std`.

use spirula_grammar::{AddressingModel, Code, OpenClStd as O, StorageClass};

use super::{
    OPERAND, RESULT, X, Y, Z, like_result, operand_must, operands, result_must, returns_void, same_component,
    same_count, same_size, uniform,
};
use crate::fault::{Check, any_of};
use crate::module::{Inst, Type};
use crate::rules::operands::{FLOAT, INT, INT32, Kind, NUMBER};

const FLOATS: Kind = FLOAT.or_vector();
const INTS: Kind = INT.or_vector();

/// The storage classes that can be read. All but the first can be written too.
const READABLE: &[StorageClass] = {
    use StorageClass as S;
    &[S::UniformConstant, S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function]
};
const WRITABLE: &[StorageClass] = READABLE.split_at(1).1;

pub(super) fn check(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    let is_native = !ty.is_vector() || matches!(ty.count(), 2..=4 | 8 | 16);
    result_must(inst, is_native, "have 2, 3, 4, 8 or 16 components")?;
    match O(inst.arg(1)) {
        O::fract | O::modf | O::sincos => second_result(inst, |data| data == ty, "point to the result type"),
        O::frexp | O::lgamma_r | O::remquo => {
            let fits = |data: Type<'_>| INT32.or_vector().admits(data) && data.count() == ty.count();
            second_result(inst, fits, "point to a 32-bit integer for each component")
        }
        O::ilogb => inst.result_is(INT32.or_vector(), RESULT).and_then(|_| same_count(inst, X, FLOATS)).map(drop),
        O::ldexp | O::pown | O::rootn => {
            like_result(inst, FLOATS, X..Y)?;
            same_count(inst, Y, INT32.or_vector()).map(drop)
        }
        O::nan => inst.result_is(FLOATS, RESULT).and_then(|_| same_size(inst, X, INTS)),
        // The rest of the math functions, and the common functions.
        O(number) if number <= O::sign.0 => uniform(inst, FLOATS),
        O::cross => {
            result_must(inst, matches!(ty.count(), 3 | 4), "be a vector of 3 or 4 floats")?;
            uniform(inst, FLOAT.vector())
        }
        O::distance | O::fast_distance | O::length | O::fast_length => length(inst),
        O::normalize | O::fast_normalize => {
            uniform(inst, FLOATS)?;
            result_must(inst, ty.count() <= 4, "have at most 4 components")
        }
        O::u_upsample | O::s_upsample => upsample(inst),
        O::s_mad24 | O::u_mad24 | O::s_mul24 | O::u_mul24 => uniform(inst, INT32.or_vector()),
        O(number) if (O::s_abs.0..=O::popcount.0).contains(&number) => uniform(inst, INTS),
        O::u_abs | O::u_abs_diff | O::u_mul_hi | O::u_mad_hi => uniform(inst, INTS),
        O::bitselect => uniform(inst, NUMBER.or_vector()),
        O::select => like_result(inst, NUMBER.or_vector(), X..Z).and_then(|()| same_size(inst, Z, INTS)),
        O::vloadn => load(inst, NUMBER.vector()),
        O::vload_half => load(inst, FLOAT),
        O::vload_halfn | O::vloada_halfn => load(inst, FLOAT.vector()),
        O::vstoren => store(inst, NUMBER.vector()),
        O::vstore_half | O::vstore_half_r => store(inst, FLOAT.bits(32 | 64)),
        O::vstore_halfn | O::vstore_halfn_r | O::vstorea_halfn | O::vstorea_halfn_r => {
            store(inst, FLOAT.bits(32 | 64).vector())
        }
        O::shuffle | O::shuffle2 => shuffle(inst),
        O::printf => printf(inst),
        O::prefetch => {
            returns_void(inst)?;
            let data = pointer(inst, X, &[StorageClass::CrossWorkgroup])?.pointee();
            operand_must(inst, X, NUMBER.or_vector().admits(data), "point to a number or a vector of them")?;
            is_size(inst, Y)
        }
        _ => Ok(()),
    }
}

/// Requires a pointer into one of these storage classes.
fn pointer<'a>(inst: Inst<'a>, index: usize, classes: &[StorageClass]) -> Check<Type<'a>> {
    let ty = inst.operand_type(index);
    if ty.storage_class().is_some_and(|class| classes.contains(&class)) {
        return Ok(ty);
    }
    let must = format_args!("be a pointer into the {} storage class", any_of(classes));
    Err(inst.wrong_operand(index, must, "extended.storage-class"))
}

/// Requires a `size_t`, which is as wide as an address.
fn is_size(inst: Inst<'_>, index: usize) -> Check {
    let width = match inst.module.addressing_model {
        AddressingModel::Physical32 => 32,
        AddressingModel::Physical64 => 64,
        _ => fail!(inst, "extended.addressing-model", "{} needs Physical32 or Physical64 addressing", inst.name()),
    };
    inst.operand_is(index, INT.bits(width), OPERAND).map(drop)
}

/// For a function whose last operand is where it writes another result.
fn second_result(inst: Inst<'_>, fits: impl Fn(Type<'_>) -> bool, must: &str) -> Check {
    let last = inst.args().len() - 1;
    like_result(inst, FLOATS, X..last)?;
    let ty = pointer(inst, last, WRITABLE)?;
    operand_must(inst, last, ty.is_untyped_pointer() || fits(ty.pointee()), must)
}

fn length(inst: Inst<'_>) -> Check {
    inst.result_is(FLOAT, RESULT)?;
    let point = same_component(inst, X, FLOATS)?;
    operand_must(inst, X, point.count() <= 4, "have at most 4 components")?;
    operands(inst).try_for_each(|index| inst.operand_has(index, point, OPERAND))
}

fn upsample(inst: Inst<'_>) -> Check {
    let width = inst.result_is(INTS.bits(16 | 32 | 64), RESULT)?.width();
    let half = same_count(inst, X, INTS.bits(width / 2))?;
    inst.operand_has(Y, half, OPERAND)
}

/// Checks the offset and the pointer that follows it, by which `data` is loaded or stored.
fn address(inst: Inst<'_>, offset: usize, data: Type<'_>, classes: &[StorageClass]) -> Check {
    is_size(inst, offset)?;
    let index = offset + 1;
    let ty = pointer(inst, index, classes)?;
    match O(inst.arg(1)) {
        O::vloadn | O::vstoren => {
            operand_must(inst, index, ty.pointee() == data.scalar(), "point to the components' type")
        }
        _ => operand_must(
            inst,
            index,
            ty.is_untyped_pointer() || ty.pointee().is_float_of(16),
            "point to a 16-bit float",
        ),
    }
}

fn load(inst: Inst<'_>, kind: Kind) -> Check {
    let ty = inst.result_is(kind, RESULT)?;
    address(inst, X, ty, READABLE)?;
    result_must(inst, ty.is_scalar() || ty.count() == inst.arg(Z), "have as many components as the last operand says")
}

fn store(inst: Inst<'_>, kind: Kind) -> Check {
    returns_void(inst)?;
    address(inst, Y, inst.operand_is(X, kind, OPERAND)?, WRITABLE)
}

fn shuffle(inst: Inst<'_>) -> Check {
    const MUST: &str = "have 2, 4, 8 or 16 components";
    let is_even = |ty: Type<'_>| matches!(ty.count(), 2 | 4 | 8 | 16);
    result_must(inst, is_even(inst.result_is(NUMBER.vector(), RESULT)?), MUST)?;
    let (source, mask) = (same_component(inst, X, NUMBER.vector())?, inst.args().len() - 1);
    operand_must(inst, X, is_even(source), MUST)?;
    (Y..mask).try_for_each(|index| inst.operand_has(index, source, OPERAND))?;
    same_size(inst, mask, INT.vector())
}

fn printf(inst: Inst<'_>) -> Check {
    inst.result_is(INT32, RESULT)?;
    let is_relaxed = inst.module.has_extension("SPV_EXT_relaxed_printf_string_address_space");
    let ty = pointer(inst, X, if is_relaxed { READABLE } else { &[StorageClass::UniformConstant] })?;
    let text = ty.pointee();
    let character = if text.code() == Code::TypeArray { text.element() } else { text };
    operand_must(inst, X, ty.is_untyped_pointer() || character.is_int_of(8), "point to 8-bit integers")
}
