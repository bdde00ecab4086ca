//! Atomic operations.

use spirula_grammar::{Capability, Code, StorageClass};

use super::operands::{BOOL, FLOAT, INT, Kind, NUMBER};
use super::{InstRule, semantics};
use crate::fault::Check;
use crate::module::{Inst, Type};

const RESULT: &str = "atomic.result-type";
const POINTER: &str = "atomic.pointer";
const VALUE: &str = "atomic.value-type";
const STORAGE: &str = "atomic.storage-class";
const CAPABILITY: &str = "atomic.capability";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::AtomicLoad => |inst| update(inst, inst.result_is(NUMBER, RESULT)?),
        Code::AtomicStore => store,
        Code::AtomicExchange => |inst| update(inst, scalar_or_halves(inst, NUMBER)?),
        Code::AtomicCompareExchange | Code::AtomicCompareExchangeWeak => compare_and_exchange,
        Code::AtomicIIncrement
        | Code::AtomicIDecrement
        | Code::AtomicIAdd
        | Code::AtomicISub
        | Code::AtomicSMin
        | Code::AtomicUMin
        | Code::AtomicSMax
        | Code::AtomicUMax
        | Code::AtomicAnd
        | Code::AtomicOr
        | Code::AtomicXor => |inst| update(inst, inst.result_is(INT, RESULT)?),
        Code::AtomicFAddEXT | Code::AtomicFMinEXT | Code::AtomicFMaxEXT => float_update,
        Code::AtomicFlagTestAndSet => |inst| inst.result_is(BOOL, RESULT).and_then(|_| flag(inst)),
        Code::AtomicFlagClear => flag,
        _ => return None,
    })
}

/// Whether it is one of the vectors of 16-bit floats that `AtomicFloat16VectorNV` allows.
pub(super) fn is_atomic_vector(ty: Type<'_>) -> bool {
    FLOAT.bits(16).vector().admits(ty)
        && matches!(ty.count(), 2 | 4)
        && ty.module.has(Capability::AtomicFloat16VectorNV)
}

fn scalar_or_halves(inst: Inst<'_>, kind: Kind) -> Check<Type<'_>> {
    if is_atomic_vector(inst.ty()) { Ok(inst.ty()) } else { inst.result_is(kind, RESULT) }
}

/// Checks an operation on a value of this type, with at most one more such value as an operand.
fn update(inst: Inst<'_>, ty: Type<'_>) -> Check {
    pointer_to(inst, ty)?;
    semantics::scope_and_semantics(inst, 1)?;
    if inst.args().len() > 3 { inst.operand_has(3, ty, VALUE) } else { Ok(()) }
}

fn store(inst: Inst<'_>) -> Check {
    let pointer = inst.operand_type(0);
    let ty = if pointer.is_untyped_pointer() { inst.operand_type(3) } else { pointer.pointee() };
    if !NUMBER.admits(ty) {
        return Err(inst.wrong_operand(0, format_args!("point to an integer or a float"), POINTER));
    }
    update(inst, ty)
}

fn compare_and_exchange(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(INT, RESULT)?;
    pointer_to(inst, ty)?;
    semantics::equal_and_unequal(inst)?;
    inst.operand_has(4, ty, VALUE)?;
    inst.operand_has(5, ty, VALUE)
}

fn float_update(inst: Inst<'_>) -> Check {
    use Capability as C;
    let ty = scalar_or_halves(inst, FLOAT)?;
    let needed = match (inst.code(), ty.width()) {
        _ if ty.is_vector() => None,
        (Code::AtomicFAddEXT, 16) => Some(C::AtomicFloat16AddEXT),
        (Code::AtomicFAddEXT, 32) => Some(C::AtomicFloat32AddEXT),
        (Code::AtomicFAddEXT, 64) => Some(C::AtomicFloat64AddEXT),
        (_, 16) => Some(C::AtomicFloat16MinMaxEXT),
        (_, 32) => Some(C::AtomicFloat32MinMaxEXT),
        (_, 64) => Some(C::AtomicFloat64MinMaxEXT),
        _ => None,
    };
    if let Some(needed) = needed.filter(|&needed| inst.module.has(C::Shader) && !inst.module.has(needed)) {
        fail!(inst, CAPABILITY, "{} on {ty} needs the {needed} capability", inst.name());
    }
    update(inst, ty)
}

fn flag(inst: Inst<'_>) -> Check {
    if !inst.operand_type(0).pointee().is_int_of(32) {
        return Err(inst.wrong_operand(0, format_args!("point to a 32-bit integer"), POINTER));
    }
    storage_class(inst)?;
    semantics::scope_and_semantics(inst, 1).map(drop)
}

fn pointer_to(inst: Inst<'_>, ty: Type<'_>) -> Check {
    let pointer = inst.operand_type(0);
    if pointer.pointee() != ty && !pointer.is_untyped_pointer() {
        return Err(inst.wrong_operand(0, format_args!("point to {ty}"), POINTER));
    }
    let is_allowed = !ty.is_int_of(64) || inst.module.has(Capability::Int64Atomics);
    ensure!(is_allowed, inst, CAPABILITY, "{} on {ty} needs the Int64Atomics capability", inst.name());
    storage_class(inst)
}

fn storage_class(inst: Inst<'_>) -> Check {
    use StorageClass as S;
    let module = inst.module;
    let Some(class) = inst.operand_type(0).storage_class() else { return Ok(()) };
    let is_in_vulkan = matches!(
        class,
        S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::Workgroup | S::Image | S::TaskPayloadWorkgroupEXT
    );
    let is_in_opencl = matches!(class, S::Function | S::Workgroup | S::CrossWorkgroup | S::Generic);
    if module.is_vulkan() {
        let rule = (STORAGE, "StandaloneSpirv-None-04686");
        ensure!(is_in_vulkan, inst, rule, "Vulkan has no atomic operations on {class} memory");
    }
    let is_known = is_in_vulkan || is_in_opencl || class == S::AtomicCounter;
    ensure!(is_known, inst, STORAGE, "there are no atomic operations on {class} memory");
    let is_private = class == S::Function && module.has(Capability::Shader);
    ensure!(!is_private, inst, STORAGE, "a shader has no atomic operations on Function memory");
    ensure!(is_in_opencl || !module.is_opencl(), inst, STORAGE, "OpenCL has no atomic operations on {class} memory");
    Ok(())
}
