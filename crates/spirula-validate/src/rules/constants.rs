//! Constants and specialization constants.

use std::ops::RangeInclusive;

use spirula_grammar::{Capability, Code, StorageClass};

use super::operands::{BOOL, INT};
use super::{InstRule, arithmetic, bitwise, composites, conversion, logical};
use crate::fault::Check;
use crate::module::{Derived, Inst, Module, Type};

const RESULT: &str = "constant.result-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::ConstantTrue | Code::ConstantFalse | Code::SpecConstantTrue | Code::SpecConstantFalse => {
            |inst| inst.result_is(BOOL, RESULT).map(drop)
        }
        Code::ConstantComposite | Code::ConstantCompositeReplicateEXT => |inst| composite(inst, false),
        Code::SpecConstantComposite | Code::SpecConstantCompositeReplicateEXT => |inst| composite(inst, true),
        Code::ConstantSampler => sampler,
        Code::ConstantNull => null,
        Code::ConstantFunctionPointerINTEL => function_pointer,
        Code::ConstantDataKHR | Code::SpecConstantDataKHR => data,
        Code::ConstantSizeOfEXT => descriptor_size,
        Code::SpecConstantOp => operation,
        _ => return None,
    })
}

fn composite(inst: Inst<'_>, is_specialized: bool) -> Check {
    for part in inst.operands_from(0) {
        let is_constant = part.is_constant() || matches!(part.code(), Code::Undef | Code::PoisonKHR);
        ensure!(is_constant, inst, "constant.constituent", "the constituent {part} must be a constant or undefined");
        let is_allowed = is_specialized || !part.is_spec_constant();
        ensure!(is_allowed, inst, "constant.constituent", "{} cannot hold {part}, which is specialized", inst.code());
    }
    composites::constituents(inst)
}

fn sampler(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    ensure!(ty.code() == Code::TypeSampler, inst, RESULT, "the result type must be a sampler, but is {ty}");
    Ok(())
}

/// For each row, whether the type has a null value.
struct Nullable(Vec<bool>);

impl Derived for Nullable {
    fn derive(module: &Module<'_>) -> Self {
        let mut rows = vec![false; module.type_rows()];
        for ty in module.types() {
            let part = |part: Type<'_>| if part.is_pointer() { is_nullable_pointer(part) } else { rows[part.row()] };
            rows[ty.row()] = match ty.code() {
                Code::TypeBool | Code::TypeInt | Code::TypeFloat => true,
                Code::TypeEvent | Code::TypeDeviceEvent | Code::TypeReserveId | Code::TypeQueue => true,
                Code::TypeArray | Code::TypeMatrix => part(ty.element()),
                Code::TypeStruct => ty.members().all(part),
                Code::TypeTensorARM => ty.inst().args().len() > 2,
                _ if ty.is_vector() || ty.is_cooperative_matrix() => part(ty.element()),
                _ => ty.is_pointer() && is_nullable_pointer(ty),
            };
        }
        Self(rows)
    }
}

fn is_nullable_pointer(ty: Type<'_>) -> bool {
    ty.storage_class() != Some(StorageClass::PhysicalStorageBuffer)
}

fn null(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    let is_nullable = ty.scalar().exists() || inst.module.derived::<Nullable>().0[ty.row()];
    ensure!(is_nullable, inst, RESULT, "the type {ty} has no null value");
    Ok(())
}

fn function_pointer(inst: Inst<'_>) -> Check {
    let (ty, function) = (inst.ty(), inst.operand(0));
    ensure!(function.code() == Code::Function, inst, "constant.function", "{function} is not a function");
    let signature = function.type_arg(1);
    ensure!(ty.pointee() == signature, inst, RESULT, "the result type {ty} must point to {signature}");
    Ok(())
}

fn data(inst: Inst<'_>) -> Check {
    let (ty, given) = (inst.ty(), inst.args().len() as u64);
    let is_array = ty.code() == Code::TypeArray && ty.element().is_int();
    ensure!(is_array, inst, RESULT, "the result type of {} must be an array of integers, but is {ty}", inst.code());
    let bits = ty.array_length().map(|length| length.saturating_mul(ty.element().width().into()));
    let words = bits.map_or(given.max(1), |bits| bits.div_ceil(32));
    ensure!(given == words, inst, "constant.data-size", "{ty} takes {words} words, but {given} are given");
    Ok(())
}

fn descriptor_size(inst: Inst<'_>) -> Check {
    inst.result_is(INT.bits(32 | 64), RESULT)?;
    let ty = inst.operand(0);
    let is_descriptor = matches!(
        ty.code(),
        Code::TypeSampler
            | Code::TypeImage
            | Code::TypeBufferEXT
            | Code::TypeAccelerationStructureKHR
            | Code::TypeTensorARM
    );
    ensure!(is_descriptor, inst, "constant.descriptor", "{ty} is not the type of a descriptor");
    Ok(())
}

fn measured_matrix(code: Code) -> Option<Code> {
    match code {
        Code::CooperativeMatrixLengthKHR => Some(Code::TypeCooperativeMatrixKHR),
        Code::CooperativeMatrixLengthNV => Some(Code::TypeCooperativeMatrixNV),
        _ => None,
    }
}

/// Conversions and access chains.
const KERNEL_OPERATIONS: [RangeInclusive<Code>; 3] = [
    Code::ConvertFToU..=Code::Bitcast,
    Code::AccessChain..=Code::InBoundsPtrAccessChain,
    Code::UntypedAccessChainKHR..=Code::UntypedInBoundsPtrAccessChainKHR,
];

fn operation(inst: Inst<'_>) -> Check {
    let (module, inner) = (inst.module, inst.inner_operation());
    let code = inner.code();
    ensure!(code.is_spec_constant_operation(), inst, "constant.operation", "OpSpecConstantOp cannot hold {code}");
    let needs = match code {
        Code::QuantizeToF16 => Some(Capability::Shader),
        Code::UConvert if module.is_at_least(4) || module.has_extension("SPV_AMD_gpu_shader_int16") => None,
        Code::SConvert | Code::FConvert => None,
        Code::FNegate | Code::FAdd | Code::FSub | Code::FMul | Code::FDiv | Code::FRem | Code::FMod => {
            Some(Capability::Kernel)
        }
        _ if KERNEL_OPERATIONS.iter().any(|range| range.contains(&code)) => Some(Capability::Kernel),
        _ => None,
    };
    if let Some(needs) = needs.filter(|&needs| !module.has(needs)) {
        fail!(inst, "constant.operation", "{code} in OpSpecConstantOp needs the {needs} capability");
    }
    if let Some(matrix) = measured_matrix(code) {
        let ty = inner.operand(0);
        ensure!(ty.code() == matrix, inst, "constant.operation", "{code} needs an {matrix}, unlike {ty}");
    }
    let topics = [arithmetic::rule, bitwise::rule, composites::rule, conversion::rule, logical::rule];
    topics.iter().find_map(|rule| rule(code)).map_or(Ok(()), |rule| rule(inner))
}
