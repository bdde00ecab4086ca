//! Which instructions may make and take a logical pointer, which has no address.

use spirula_grammar::{AddressingModel, Capability, Code, StorageClass};

use crate::fault::Check;
use crate::module::{Inst, Module, Type};
use crate::report::Report;

#[inline]
fn has_logical_pointers(module: &Module<'_>) -> bool {
    matches!(module.addressing_model, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
}

/// Whether the module has logical pointers, and the options hold it to their rules.
#[inline]
pub(super) fn applies(module: &Module<'_>) -> bool {
    has_logical_pointers(module) && !module.options.relaxes_logical_pointers()
}

pub(super) fn is_logical(ty: Type<'_>) -> bool {
    has_logical_pointers(ty.module) && ty.storage_class().is_some_and(|it| it != StorageClass::PhysicalStorageBuffer)
}

/// When an instruction may make or take a logical pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leave {
    Always,
    IfVariable,
    Never,
}

#[inline]
fn to_make(code: Code) -> Leave {
    match code {
        Code::Variable | Code::AccessChain | Code::InBoundsAccessChain | Code::FunctionParameter => Leave::Always,
        Code::UntypedVariableKHR | Code::UntypedAccessChainKHR | Code::UntypedInBoundsAccessChainKHR => Leave::Always,
        Code::CopyObject | Code::ImageTexelPointer | Code::UntypedImageTexelPointerEXT => Leave::Always,
        Code::RawAccessChainNV | Code::BufferPointerEXT | Code::AllocateNodePayloadsAMDX => Leave::Always,
        Code::Undef | Code::ConstantFunctionPointerINTEL => Leave::Always,
        Code::Select | Code::Phi | Code::FunctionCall | Code::Function | Code::Load => Leave::IfVariable,
        Code::PtrAccessChain | Code::UntypedPtrAccessChainKHR | Code::ConstantNull => Leave::IfVariable,
        _ => Leave::Never,
    }
}

#[inline]
fn to_take(code: Code) -> Leave {
    match code {
        Code::Load | Code::AccessChain | Code::InBoundsAccessChain | Code::FunctionCall => Leave::Always,

        Code::Name | Code::EntryPoint | Code::Decorate | Code::ExtInst | Code::CopyObject => Leave::Always,
        Code::Store | Code::CooperativeMatrixLoadKHR | Code::CooperativeMatrixStoreKHR => Leave::Always,
        code if (Code::AtomicLoad..=Code::AtomicXor).contains(&code) => Leave::Always,
        Code::ReturnValue | Code::Select | Code::Phi | Code::Variable | Code::UntypedVariableKHR => Leave::IfVariable,
        Code::PtrAccessChain | Code::UntypedPtrAccessChainKHR => Leave::IfVariable,
        Code::PtrEqual | Code::PtrNotEqual | Code::PtrDiff => Leave::IfVariable,
        // These two name their data by a number.
        Code::TraceNV | Code::ExecuteCallableNV => Leave::Never,
        code if takes_pointers(code) => Leave::Always,
        _ => Leave::Never,
    }
}

/// The rarer instructions that are defined on pointers.
fn takes_pointers(code: Code) -> bool {
    const FAMILIES: [&str; 12] = [
        "OpAtomic",
        "OpRayQuery",
        "OpHitObject",
        "OpReorderThreadWithHitObject",
        "OpTrace",
        "OpExecuteCallable",
        "OpCooperativeMatrixLoad",
        "OpCooperativeMatrixStore",
        "OpCooperativeVector",
        "OpDecorate",
        "OpCopyMemory",
        "OpPredicated",
    ];
    matches!(
        code,
        Code::ImageTexelPointer
            | Code::UntypedImageTexelPointerEXT
            | Code::ArrayLength
            | Code::UntypedArrayLengthKHR
            | Code::UntypedAccessChainKHR
            | Code::UntypedInBoundsAccessChainKHR
            | Code::RawAccessChainNV
            | Code::BufferPointerEXT
            | Code::GroupDecorate
            | Code::ExtInstWithForwardRefsKHR
            | Code::ConditionalEntryPointINTEL
            | Code::GraphEntryPointARM
            | Code::EmitMeshTasksEXT
            | Code::EnqueueNodePayloadsAMDX
            | Code::NodePayloadArrayLengthAMDX
            | Code::IsNodePayloadValidAMDX
            | Code::FinishWritingNodePayloadAMDX
    ) || code.name().is_some_and(|name| FAMILIES.iter().any(|family| name.starts_with(family)))
}

/// Requires an operand to be a pointer that can be loaded from or stored to, and gives its type.
#[inline]
pub(crate) fn readable_pointer(inst: Inst<'_>, index: usize) -> Check<Type<'_>> {
    let (module, ty) = (inst.module, inst.operand_type(index));
    if !ty.is_pointer() {
        return Err(inst.wrong_operand(index, format_args!("be a pointer"), "memory.not-a-pointer"));
    }
    if module.addressing_model == AddressingModel::Logical {
        let pointer = inst.operand(index);
        let is_allowed = match to_make(pointer.code()) {
            Leave::Always => pointer.code() != Code::Undef,
            Leave::IfVariable => {
                pointer.code() != Code::Function && module.has(Capability::VariablePointersStorageBuffer)
            }
            Leave::Never => false,
        };
        let code = pointer.code();
        ensure!(is_allowed, inst, "pointer.logical-source", "{pointer} comes from {code}, so it is no logical pointer");
    }
    Ok(ty)
}

/// Finds the pointers through the uses of their types, so that no other instruction costs anything.
pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !applies(module) {
        return;
    }
    for ty in module.types().filter(|&ty| is_logical(ty)) {
        let may_vary = match ty.storage_class() {
            Some(StorageClass::StorageBuffer) => module.has(Capability::VariablePointersStorageBuffer),
            Some(StorageClass::Workgroup) => module.has(Capability::VariablePointers),
            _ => false,
        };
        for value in module.uses_of(ty.id()).filter(|it| it.arg.is_none()) {
            if !report.note(pointer(value.user, may_vary)) && report.is_full() {
                return;
            }
        }
    }
}

fn pointer(pointer: Inst<'_>, may_vary: bool) -> Check {
    let require = |inst: Inst<'_>, leave, rule: &'static str, verb: &str| match leave {
        Leave::Always => Ok(()),
        Leave::IfVariable if may_vary => Ok(()),
        Leave::IfVariable => fail!(
            inst,
            rule,
            "{} can {verb} the logical pointer {pointer} only if it points into StorageBuffer with \
            VariablePointersStorageBuffer, or into Workgroup with VariablePointers",
            inst.name()
        ),
        Leave::Never => fail!(inst, rule, "{} cannot {verb} the logical pointer {pointer}", inst.name()),
    };
    require(pointer, to_make(pointer.code()), "pointer.logical-result", "give")?;
    pointer.uses().try_for_each(|it| require(it.user, to_take(it.user.code()), "pointer.logical-operand", "take"))
}
