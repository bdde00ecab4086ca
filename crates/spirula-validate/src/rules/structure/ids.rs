//! That each id in use is defined, in time, and is the sort of thing that its place calls for.

use rustc_hash::FxHashSet;
use spirula_grammar::{Class, Code, DebugInfo, ExtSet, OpenClDebugInfo100, OperandKind};

use crate::fault::{Check, Mention, Place};
use crate::module::{Definition, Inst, Sort};

#[inline]
pub(super) fn is_use(kind: OperandKind) -> bool {
    matches!(
        kind,
        OperandKind::IdRef | OperandKind::IdResultType | OperandKind::IdScope | OperandKind::IdMemorySemantics
    )
}

#[derive(Default)]
pub(super) struct Ids {
    /// What `OpTypeForwardPointer` has announced so far.
    forward_pointers: FxHashSet<u32>,
}

/// Whether the id is an earlier type or value, as its place calls for. Nearly all are, and need no other check.
#[inline]
pub(super) fn is_plain(inst: Inst<'_>, definition: Definition, kind: OperandKind) -> bool {
    let sort = if kind == OperandKind::IdResultType { Sort::Type } else { Sort::Value };
    definition.sort == sort && definition.offset < inst.offset()
}

impl Ids {
    /// Checks an id that is not plain, in one word of an instruction.
    #[inline(never)]
    pub(super) fn check(&mut self, inst: Inst<'_>, word: usize, kind: OperandKind) -> Check {
        let (module, code, id) = (inst.module, inst.code(), inst.words()[word]);
        let definition = module.definition(id);
        let operand = module.def(id);
        ensure!(id != 0, inst, "id.zero", "0 is not an id");
        ensure!(operand.exists(), inst, "id.undefined", "{} is not defined", Mention(id, Place::MODULE));
        if code == Code::TypeForwardPointer {
            let rule = "type.forward-pointer";
            ensure!(
                module.ty(id).is_pointer(),
                inst,
                rule,
                "OpTypeForwardPointer must name a pointer type, unlike {operand}"
            );
            self.forward_pointers.insert(id);
            return Ok(());
        }
        let declares_type = module.definition(inst.id()).is_type();
        if definition.offset >= inst.offset() {
            let arg = word.wrapping_sub(inst.first_arg());
            let is_allowed = match kind {
                OperandKind::IdResultType => false,
                _ if declares_type => self.forward_pointers.contains(&id),
                _ => may_refer_forward(inst, arg),
            };
            ensure!(is_allowed, inst, "id.forward", "{operand} is used before it is defined");
        } else if kind == OperandKind::IdResultType {
            fail!(inst, "id.not-a-type", "the result type {operand} is not a type");
        } else if definition.sort == Sort::NonSemanticValue {
            let is_allowed = inst.is_non_semantic();
            ensure!(is_allowed, inst, "id.non-semantic", "{code} cannot use {operand}, which is non-semantic");
        } else if definition.is_type() {
            let is_allowed = declares_type || is_about_ids(inst) || takes_a_type(inst);
            ensure!(is_allowed, inst, "id.not-a-value", "{code} needs a value, but {operand} is a type");
        } else {
            let names_scopes = matches!(operand.code(), Code::AliasScopeDeclINTEL | Code::AliasScopeListDeclINTEL)
                && (Code::Load..=Code::CopyMemorySized).contains(&code);
            let is_allowed =
                names_scopes || takes_untyped_ids(code) || declares_type || is_about_ids(inst) || takes_a_type(inst);
            ensure!(is_allowed, inst, "id.not-a-value", "{code} needs a value, but {operand} has no type");
        }
        Ok(())
    }
}

/// Whether it only describes its operands, which may then be anything.
fn is_about_ids(inst: Inst<'_>) -> bool {
    matches!(inst.code().entry().and_then(|entry| entry.class()), Some(Class::Debug | Class::Annotation))
        || inst.is_non_semantic()
        || inst.is_debug_info()
}

fn takes_a_type(inst: Inst<'_>) -> bool {
    let code = if inst.code() == Code::SpecConstantOp { Code(inst.arg(0) as u16) } else { inst.code() };
    matches!(
        code,
        Code::Function
            | Code::SizeOf
            | Code::ConstantSizeOfEXT
            | Code::CooperativeMatrixLengthNV
            | Code::CooperativeMatrixLengthKHR
            | Code::UntypedVariableKHR
            | Code::UntypedAccessChainKHR
            | Code::UntypedInBoundsAccessChainKHR
            | Code::UntypedPtrAccessChainKHR
            | Code::UntypedInBoundsPtrAccessChainKHR
            | Code::UntypedArrayLengthKHR
            | Code::UntypedImageTexelPointerEXT
            | Code::AbortKHR
            | Code::AsmINTEL
    ) || (code == Code::ExecutionModeId && inst.arg(1) == spirula_grammar::ExecutionMode::FPFastMathDefault.0)
}

/// Whether an operand can be a label, a string, an import or a declaration of aliases.
fn takes_untyped_ids(code: Code) -> bool {
    (Code::Phi..=Code::Switch).contains(&code)
        || matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
        || matches!(code, Code::AliasDomainDeclINTEL | Code::AliasScopeDeclINTEL | Code::AliasScopeListDeclINTEL)
}

fn may_refer_forward(inst: Inst<'_>, arg: usize) -> bool {
    match inst.code() {
        Code::Branch | Code::SelectionMerge | Code::LoopMerge | Code::Phi => true,
        Code::BranchConditional | Code::Switch | Code::GroupDecorate | Code::GroupMemberDecorate => arg > 0,
        Code::Name | Code::MemberName | Code::Decorate | Code::MemberDecorate => true,
        Code::EntryPoint | Code::ExecutionMode | Code::ExecutionModeId => true,
        Code::DecorateId | Code::DecorateString | Code::MemberDecorateIdEXT | Code::MemberDecorateString => true,
        Code::GraphEntryPointARM | Code::ConstantFunctionPointerINTEL => true,
        Code::ConditionalEntryPointINTEL | Code::ConditionalCapabilityINTEL | Code::ConditionalExtensionINTEL => true,
        Code::FunctionCall | Code::GetKernelWorkGroupSize | Code::GetKernelPreferredWorkGroupSizeMultiple => arg == 0,
        Code::GetKernelNDrangeSubGroupCount | Code::GetKernelNDrangeMaxSubGroupSize => arg == 1,
        Code::EnqueueKernel => arg == 6,
        Code::CooperativeMatrixPerElementOpNV => arg == 1,
        Code::CooperativeMatrixReduceNV => arg == 2,
        Code::CooperativeMatrixLoadTensorNV => arg > 4,
        Code::ExtInstWithForwardRefsKHR => inst.is_non_semantic(),
        Code::ExtInst => debug_info_may_refer_forward(inst, arg),
        _ => false,
    }
}

/// A function's description comes before the function, and a composite's before its members.
fn debug_info_may_refer_forward(inst: Inst<'_>, arg: usize) -> bool {
    match (inst.import().and_then(|import| import.set), inst.arg(1)) {
        (Some(ExtSet::OpenClDebugInfo100), number) => match OpenClDebugInfo100(number) {
            OpenClDebugInfo100::DebugFunction => arg == 11,
            OpenClDebugInfo100::DebugTypeComposite => arg >= 11,
            _ => false,
        },
        (Some(ExtSet::DebugInfo), number) => match DebugInfo(number) {
            DebugInfo::DebugFunction => arg == 11,
            DebugInfo::DebugTypeComposite => arg >= 10,
            _ => false,
        },
        _ => false,
    }
}
