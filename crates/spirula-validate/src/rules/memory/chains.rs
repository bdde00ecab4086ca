//! Access chains.

use spirula_grammar::{AddressingModel, Capability as C, Code, Decoration, RawAccessChainOperands, StorageClass as S};

use super::contents::is_block_array;
use super::logical;
use super::origins::without_copies;
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::{INT, INT32};

const RESULT: &str = "chain.result-type";
const BASE: &str = "chain.base";
const INDEX: &str = "chain.index";

/// Which of the four layouts of operands an access chain has.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    is_untyped: bool,
    /// Whether an index that steps over whole pointees comes first.
    pub has_element: bool,
}

impl Chain {
    #[inline]
    pub(super) const fn of(code: Code) -> Option<Self> {
        let (is_untyped, has_element) = match code {
            Code::AccessChain | Code::InBoundsAccessChain => (false, false),
            Code::PtrAccessChain | Code::InBoundsPtrAccessChain => (false, true),
            Code::UntypedAccessChainKHR | Code::UntypedInBoundsAccessChainKHR => (true, false),
            Code::UntypedPtrAccessChainKHR | Code::UntypedInBoundsPtrAccessChainKHR => (true, true),
            _ => return None,
        };
        Some(Self { is_untyped, has_element })
    }

    /// Which argument the base is.
    pub(super) fn base(self) -> usize {
        self.is_untyped.into()
    }

    fn first_index(self) -> usize {
        self.base() + 1 + usize::from(self.has_element)
    }

    pub(super) fn has_indices(self, inst: Inst<'_>) -> bool {
        inst.args().len() > self.first_index()
    }

    /// The type that the indices start from.
    fn start(self, inst: Inst<'_>) -> Type<'_> {
        if self.is_untyped { inst.type_arg(0) } else { inst.operand_type(0).pointee() }
    }

    /// Follows the indices, calling `visit` with each composite on the way, and gives the type that they reach.
    #[inline]
    pub(super) fn walk<'a>(self, inst: Inst<'a>, mut visit: impl FnMut(Type<'a>)) -> Check<Type<'a>> {
        (self.first_index()..inst.args().len()).try_fold(self.start(inst), |ty, arg| {
            visit(ty);
            step(inst, ty, inst.operand(arg))
        })
    }
}

#[inline]
fn step<'a>(inst: Inst<'a>, ty: Type<'a>, index: Inst<'a>) -> Check<Type<'a>> {
    let index_type = index.ty();
    ensure!(index_type.is_int(), inst, INDEX, "the index {index} must be an integer, but has the type {index_type}");
    let value = index.signed_value();
    if ty.is_struct() {
        let Some(member) = value else {
            fail!(inst, INDEX, "the index {index} into the struct {ty} must be a constant")
        };
        let count = ty.count();
        ensure!(
            (0..count.into()).contains(&member),
            inst,
            INDEX,
            "{ty} has {count} members, so none is number {member}"
        );
        return Ok(ty.member(member as u32));
    }
    let element = ty.element();
    let is_composite = element.exists() && ty.code() != Code::TypeSampledImage;
    ensure!(is_composite, inst, "chain.too-deep", "the index {index} goes into {ty}, which has no parts");
    ensure!(
        !(index_type.is_signed()
            && value.is_some_and(i64::is_negative)
            && logical::is_logical(inst.ty())
            && logical::applies(inst.module)),
        inst,
        INDEX,
        "the index {index} cannot be negative for a logical pointer"
    );
    Ok(element)
}

pub(super) fn chain(inst: Inst<'_>) -> Check {
    let Some(chain) = Chain::of(inst.code()) else { return Ok(()) };
    let (ty, base) = (inst.ty(), inst.operand_type(chain.base()));
    let sort = if chain.is_untyped { Code::TypeUntypedPointerKHR } else { Code::TypePointer };
    ensure!(ty.code() == sort, inst, RESULT, "the result type of {} must be an {sort}, but is {ty}", inst.name());
    if base.code() != Code::TypePointer && base.code() != sort {
        let what = if chain.is_untyped { "a pointer" } else { "a typed pointer" };
        return Err(inst.wrong_operand(chain.base(), format_args!("be {what}"), BASE));
    }
    ensure!(ty.storage_class() == base.storage_class(), inst, RESULT, "{ty} and {base} differ in storage class");
    if chain.is_untyped {
        base_type(inst)?;
    }
    let (count, most) = (inst.args_from(chain.first_index()).len(), inst.module.options.limits.access_chain_indexes);
    ensure!(count <= most as usize, inst, "limit.chain-indices", "a chain may have {most} indices, but has {count}");
    let reached = chain.walk(inst, drop)?;
    let pointee = ty.pointee();
    ensure!(
        chain.is_untyped || reached == pointee,
        inst,
        RESULT,
        "the indices reach {reached}, but {ty} points to {pointee}"
    );
    // spirv-val asks nothing more of the InBounds form of a typed chain.
    if chain.has_element && inst.code() != Code::InBoundsPtrAccessChain { element(inst, chain) } else { Ok(()) }
}

/// An array of blocks is an array of descriptors rather than memory, so it cannot be read as anything else.
fn base_type(inst: Inst<'_>) -> Check {
    const RULE: &str = "chain.base-type";
    let (ty, base) = (inst.type_arg(0), inst.operand(1));
    ensure!(ty.exists() && !ty.is_pointer(), inst, RULE, "{} must be a type, and no pointer", inst.operand(0));
    let source = without_copies(base);
    let actual = if source.is_variable() { source.data_type() } else { source.ty().pointee() };
    ensure!(
        ty == actual || !actual.exists() || !(is_block_array(ty) || is_block_array(actual)),
        inst,
        RULE,
        "{base} points to {actual}, which cannot be read as {ty}, since one of them is an array of blocks"
    );
    Ok(())
}

fn element(inst: Inst<'_>, chain: Chain) -> Check {
    const RULE: &str = "chain.element";
    let (module, base, start) = (inst.module, inst.operand_type(chain.base()), chain.start(inst));
    inst.operand_is(chain.base() + 1, INT, RULE)?;
    let is_moved = inst.operand(chain.base() + 1).int_value().is_some_and(|element| element != 0);
    let class = base.storage_class().unwrap_or(S::Generic);
    ensure!(!is_moved || !start.is_block(), inst, RULE, "{start} is a block, so the element must be 0");
    let is_laid_out = match class {
        S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant => true,
        S::Workgroup => module.has(C::WorkgroupMemoryExplicitLayoutKHR),
        _ => false,
    };
    let has_stride =
        || [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT].iter().any(|&it| module.is_decorated(base.id(), it));
    ensure!(
        !is_laid_out || !module.has(C::Shader) || has_stride(),
        inst,
        "chain.stride",
        "the base's type {base} needs an ArrayStride decoration to step by"
    );
    if module.is_vulkan() {
        stepping_class(inst, chain, class)?;
    }
    ensure!(
        module.addressing_model != AddressingModel::Logical
            || inst.code() != Code::PtrAccessChain
            || module.has(C::VariablePointersStorageBuffer),
        inst,
        "chain.capability",
        "with Logical addressing, OpPtrAccessChain needs a capability for variable pointers"
    );
    Ok(())
}

fn stepping_class(inst: Inst<'_>, chain: Chain, class: S) -> Check {
    const RULE: &str = "chain.storage-class";
    let (capability, vuid) = match class {
        S::PhysicalStorageBuffer => return Ok(()),
        _ if chain.is_untyped && inst.module.has(C::UntypedPointersKHR) => return Ok(()),
        S::Workgroup => (C::VariablePointers, "StandaloneSpirv-Base-07651"),
        S::StorageBuffer => (C::VariablePointersStorageBuffer, "StandaloneSpirv-Base-07652"),
        _ => fail!(inst, (RULE, "StandaloneSpirv-Base-07650"), "{} cannot step through {class}", inst.name()),
    };
    ensure!(inst.module.has(capability), inst, (RULE, vuid), "{} needs {capability} for {class}", inst.name());
    Ok(())
}

pub(super) fn raw_chain(inst: Inst<'_>) -> Check {
    const ROBUSTNESS: &str = "chain.robustness";
    let (ty, stride) = (inst.ty(), inst.operand(1));
    let (class, pointee) = (ty.storage_class(), ty.pointee());
    ensure!(
        pointee.exists() && matches!(class, Some(S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform)),
        inst,
        RESULT,
        "{ty} must be a typed pointer into StorageBuffer, PhysicalStorageBuffer or Uniform"
    );
    let is_aggregate = matches!(pointee.code(), Code::TypeArray | Code::TypeMatrix | Code::TypeStruct);
    ensure!(!is_aggregate, inst, RESULT, "a raw access chain cannot point to {pointee}, an array, matrix or struct");
    inst.operand_is(1, INT, "chain.stride")?;
    ensure!(stride.code() == Code::Constant, inst, "chain.stride", "the stride {stride} must be an OpConstant");
    (2..4).try_for_each(|index| inst.operand_is(index, INT32, INDEX).map(drop))?;
    let mask = RawAccessChainOperands(inst.arg(4));
    let per_element = mask.contains(RawAccessChainOperands::RobustnessPerElementNV);
    let per_component = mask.contains(RawAccessChainOperands::RobustnessPerComponentNV);
    ensure!(!(per_element && per_component), inst, ROBUSTNESS, "robustness is per element or per component, not both");
    ensure!(!per_element || stride.int_value() != Some(0), inst, ROBUSTNESS, "{mask} needs a stride other than 0");
    let is_physical = class == Some(S::PhysicalStorageBuffer);
    ensure!(mask.0 == 0 || !is_physical, inst, ROBUSTNESS, "PhysicalStorageBuffer has no bounds for {mask}");
    Ok(())
}
