//! The instructions that decorate, and what each decoration may stand on.
//!
//! As in `spirv-val`, most decorations may stand on anything if they come by way of a group.

use rustc_hash::FxHashSet;
use spirula_grammar::{
    BuiltIn, Capability, Code, Decoration as D, FPFastMathMode, OperandKind, OperandSpec, StorageClass as S,
};

use super::InstRule;
use super::operands::INT32;
use crate::fault::{Check, any_of};
use crate::module::{Inst, Module, Type};

const TARGET: &str = "annotation.target";
const INSTRUCTION: &str = "annotation.instruction";
const GROUP: &str = "annotation.group";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Decorate => decorate,
        Code::DecorateId => decorate_id,
        Code::MemberDecorate => member_decorate,
        Code::MemberDecorateIdEXT => member_decorate_id,
        Code::DecorationGroup => group,
        Code::GroupDecorate => group_decorate,
        Code::GroupMemberDecorate => group_member_decorate,
        _ => return None,
    })
}

fn decorate(inst: Inst<'_>) -> Check {
    let (module, target, decoration) = (inst.module, inst.operand(0), D(inst.arg(1)));
    match decoration {
        D::GLSLShared | D::GLSLPacked if module.is_vulkan() => {
            fail!(inst, ("annotation.vulkan", "StandaloneSpirv-GLSLShared-04669"), "Vulkan does not allow {decoration}")
        }
        D::FPFastMathMode => {
            let is_contracted = !module.is_decorated(target.id(), D::NoContraction);
            ensure!(is_contracted, inst, "decoration.conflict", "{target} has both FPFastMathMode and NoContraction");
            fast_math_flags(inst, FPFastMathMode(inst.arg(2)))?;
        }
        _ => ensure!(!takes_ids(decoration), inst, INSTRUCTION, "{decoration} takes ids, so it needs OpDecorateId"),
    }
    if target.code() == Code::DecorationGroup { Ok(()) } else { placement(inst, target, decoration) }
}

pub(super) fn fast_math_flags(inst: Inst<'_>, flags: FPFastMathMode) -> Check {
    ensure!(
        !flags.contains(FPFastMathMode::AllowTransform)
            || flags.contains(FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc),
        inst,
        "annotation.fast-math",
        "AllowTransform needs both AllowContract and AllowReassoc"
    );
    Ok(())
}

pub(super) fn has_id_operand(operands: &[OperandSpec]) -> bool {
    operands.iter().any(|operand| matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope))
}

fn takes_ids(decoration: D) -> bool {
    // The common ones need no look at the grammar, and the condition of a function variant goes in `OpDecorate`.
    (decoration == D::UniformId || decoration > D::MaxByteOffset)
        && decoration != D::ConditionalINTEL
        && decoration.entry().is_some_and(|entry| has_id_operand(entry.operands()))
}

fn decorate_id(inst: Inst<'_>) -> Check {
    let (target, decoration) = (inst.operand(0), D(inst.arg(1)));
    ensure!(target.code() != Code::DecorationGroup, inst, GROUP, "OpDecorateId cannot decorate the group {target}");
    ensure!(takes_ids(decoration), inst, INSTRUCTION, "{decoration} takes no ids, so it needs OpDecorate");
    if decoration == D::ArrayStrideIdEXT {
        let array = inst.type_arg(0);
        let is_allowed = array.is_array() && holds_descriptor(array);
        ensure!(is_allowed, inst, TARGET, "{decoration} is for arrays that hold descriptors, unlike {target}");
        inst.operand_is(2, INT32, "annotation.parameter")?;
        let stride = inst.operand(2);
        ensure!(stride.int_value() != Some(0), inst, "annotation.parameter", "the stride {stride} must not be 0");
    }
    parameters_precede(inst, 2)?;
    placement(inst, target, decoration)
}

fn parameters_precede(inst: Inst<'_>, first: usize) -> Check {
    let target = inst.operand(0);
    match inst.operands_from(first).find(|parameter| parameter.offset() >= target.offset()) {
        Some(late) => fail!(inst, "annotation.parameter-order", "{late} must be defined before its target {target}"),
        None => Ok(()),
    }
}

/// For each type's row, whether it is or contains a descriptor.
struct Descriptors(Vec<bool>);

impl crate::module::Derived for Descriptors {
    fn derive(module: &Module<'_>) -> Self {
        let mut holds = vec![false; module.type_rows()];
        for ty in module.types() {
            holds[ty.row()] = match ty.code() {
                Code::TypeSampler | Code::TypeImage | Code::TypeSampledImage | Code::TypeBufferEXT => true,
                Code::TypeAccelerationStructureKHR | Code::TypeTensorARM => true,
                _ => holds[ty.element().row()] || ty.members().any(|member| holds[member.row()]),
            };
        }
        Self(holds)
    }
}

fn holds_descriptor(ty: Type<'_>) -> bool {
    ty.module.derived::<Descriptors>().0[ty.row()]
}

/// Checks a decoration on an id itself.
fn placement(inst: Inst<'_>, target: Inst<'_>, decoration: D) -> Check {
    let code = target.code();
    let (fits, what) = match decoration {
        D::RowMajor | D::ColMajor | D::MatrixStride | D::OffsetIdEXT => (false, "a member of a struct"),
        D::SpecId => (
            matches!(code, Code::SpecConstantTrue | Code::SpecConstantFalse | Code::SpecConstant)
                || code == Code::SpecConstantDataKHR,
            "a scalar specialization constant",
        ),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => {
            (code == Code::TypeStruct, "a struct type")
        }
        D::ArrayStride => (inst.type_arg(0).is_array() || inst.type_arg(0).is_pointer(), "an array or pointer type"),
        D::UTFEncodedKHR => {
            (inst.type_arg(0).is_array() && inst.type_arg(0).element().is_int(), "an array of integers")
        }
        D::BuiltIn if inst.arg(2) == BuiltIn::WorkgroupSize.0 && inst.module.has(Capability::Shader) => {
            (target.is_constant(), "a constant, if it is WorkgroupSize")
        }
        D::BuiltIn | D::Invariant | D::Constant | D::Location | D::Index => (target.is_variable(), "a variable"),
        D::Binding | D::DescriptorSet | D::InputAttachmentIndex => (target.is_variable(), "a variable"),
        D::NoPerspective
        | D::Flat
        | D::Patch
        | D::Centroid
        | D::Sample
        | D::Restrict
        | D::Aliased
        | D::Volatile
        | D::Coherent
        | D::NonWritable
        | D::NonReadable
        | D::XfbBuffer
        | D::XfbStride
        | D::Component
        | D::Stream
        | D::RestrictPointer
        | D::AliasedPointer
        | D::PerPrimitiveEXT => (declares_memory(target), "a variable or a parameter of pointer type"),
        D::CooperativeMatrixTransposeEXT => (
            target.ty().code() == Code::TypeCooperativeMatrixKHR
                && ((Code::ConvertFToU..=Code::FConvert).contains(&code) || code == Code::CooperativeMatrixConvertNV),
            "a conversion of a cooperative matrix",
        ),
        _ => (true, ""),
    };
    ensure!(fits, inst, TARGET, see target, "{decoration} must decorate {what}, but {target} is an {code}");
    if inst.module.is_vulkan() { vulkan_storage_class(inst, target, decoration) } else { Ok(()) }
}

fn declares_memory(inst: Inst<'_>) -> bool {
    let is_other = matches!(inst.code(), Code::FunctionParameter | Code::RawAccessChainNV | Code::BufferPointerEXT);
    (inst.is_variable() || is_other) && inst.ty().is_pointer()
}

fn vulkan_storage_class(inst: Inst<'_>, target: Inst<'_>, decoration: D) -> Check {
    let (allowed, vuid): (&[S], _) = match decoration {
        D::Location | D::Component => (
            &[
                S::Input,
                S::Output,
                S::RayPayloadKHR,
                S::IncomingRayPayloadKHR,
                S::HitAttributeKHR,
                S::CallableDataKHR,
                S::IncomingCallableDataKHR,
                S::ShaderRecordBufferKHR,
                S::HitObjectAttributeNV,
                S::HitObjectAttributeEXT,
                S::TileImageEXT,
            ],
            "StandaloneSpirv-Location-06672",
        ),
        D::Index => (&[S::Output], ""),
        D::Binding | D::DescriptorSet => (
            &[S::StorageBuffer, S::Uniform, S::UniformConstant, S::TileAttachmentQCOM],
            "StandaloneSpirv-DescriptorSet-06491",
        ),
        D::InputAttachmentIndex => (&[S::UniformConstant], "StandaloneSpirv-InputAttachmentIndex-06678"),
        D::Flat | D::NoPerspective | D::Centroid | D::Sample => (&[S::Input, S::Output], "StandaloneSpirv-Flat-04670"),
        D::PerVertexKHR => (&[S::Input], "StandaloneSpirv-PerVertexKHR-06777"),
        _ => return Ok(()),
    };
    ensure!(
        target.ty().storage_class().is_some_and(|class| allowed.contains(&class)),
        inst,
        ("annotation.storage-class", vuid),
        "{target} has {decoration}, so its storage class must be {}",
        any_of(allowed)
    );
    Ok(())
}

fn has_member(inst: Inst<'_>, id: u32, index: u32) -> Check {
    let (ty, rule) = (inst.module.ty(id), "annotation.member");
    ensure!(ty.is_struct(), inst, rule, "{} needs a struct type, unlike {}", inst.code(), inst.module.def(id));
    ensure!(index < ty.count(), inst, rule, "{ty} has {} members, so none has the index {index}", ty.count());
    Ok(())
}

fn member_decorate(inst: Inst<'_>) -> Check {
    has_member(inst, inst.arg(0), inst.arg(1))?;
    let decoration = D(inst.arg(2));
    ensure!(!is_never_on_members(decoration), inst, TARGET, "{decoration} cannot decorate a member of a struct");
    Ok(())
}

/// `Restrict` belongs here too, but compilers put it on members.
fn is_never_on_members(decoration: D) -> bool {
    matches!(
        decoration,
        D::SpecId
            | D::Block
            | D::BufferBlock
            | D::ArrayStride
            | D::GLSLShared
            | D::GLSLPacked
            | D::CPacked
            | D::Aliased
            | D::Constant
            | D::Uniform
            | D::UniformId
            | D::SaturatedConversion
            | D::Index
            | D::Binding
            | D::DescriptorSet
            | D::FuncParamAttr
            | D::FPRoundingMode
            | D::FPFastMathMode
            | D::LinkageAttributes
            | D::NoContraction
            | D::InputAttachmentIndex
            | D::Alignment
            | D::MaxByteOffset
            | D::AlignmentId
            | D::MaxByteOffsetId
            | D::NoSignedWrap
            | D::NoUnsignedWrap
            | D::NonUniform
            | D::RestrictPointer
            | D::AliasedPointer
            | D::CounterBuffer
            | D::ArrayStrideIdEXT
    )
}

fn member_decorate_id(inst: Inst<'_>) -> Check {
    has_member(inst, inst.arg(0), inst.arg(1))?;
    let (ty, decoration) = (inst.type_arg(0), D(inst.arg(2)));
    ensure!(decoration == D::OffsetIdEXT, inst, INSTRUCTION, "{} takes OffsetIdEXT, not {decoration}", inst.code());
    ensure!(holds_descriptor(ty), inst, TARGET, "{decoration} is for structs that hold descriptors, unlike {ty}");
    inst.operand_is(3, INT32, "annotation.parameter")?;
    parameters_precede(inst, 3)
}

fn group(inst: Inst<'_>) -> Check {
    let may_use = |user: &Inst<'_>| {
        matches!(user.code(), Code::Name | Code::Decorate | Code::DecorateId)
            || matches!(user.code(), Code::GroupDecorate | Code::GroupMemberDecorate)
            || user.is_non_semantic()
    };
    match inst.uses().map(|it| it.user).find(|user| !may_use(user)) {
        Some(user) => fail!(user, GROUP, "{} cannot use the decoration group {inst}", user.code()),
        None => Ok(()),
    }
}

fn names_group(inst: Inst<'_>) -> Check {
    let group = inst.operand(0);
    ensure!(group.code() == Code::DecorationGroup, inst, GROUP, "{group} is not a decoration group");
    Ok(())
}

fn group_decorate(inst: Inst<'_>) -> Check {
    names_group(inst)?;
    let mut seen = FxHashSet::default();
    for target in inst.operands_from(1) {
        ensure!(target.code() != Code::DecorationGroup, inst, GROUP, "a group cannot decorate the group {target}");
        ensure!(seen.insert(target.id()), inst, GROUP, "{target} is listed twice");
    }
    Ok(())
}

fn group_member_decorate(inst: Inst<'_>) -> Check {
    names_group(inst)?;
    inst.args_from(1).as_chunks().0.iter().try_for_each(|&[id, index]| has_member(inst, id, index))
}
