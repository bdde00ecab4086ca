//! Types that a module can store and convert but not compute with: narrow ones whose capability is not declared, and
//! floats in encodings other than IEEE's.

use spirula_grammar::{Capability, Code, FPEncoding};

use crate::fault::Check;
use crate::module::{Inst, Module, Type};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if module.has(Capability::Shader) && module.types().any(is_storage_only) {
        let rows = storage_only_rows(module);
        for inst in module.instructions().filter(|inst| rows[inst.ty().row()] && !inst.ty().is_pointer()) {
            report.note(storage_only(inst));
        }
    }
    if module.types().any(|ty| ty.is_float() && ty.encoding().is_some()) {
        for inst in module.instructions() {
            report.note(encoded(inst));
        }
    }
}

/// Whether its scalar is one of the formats of OCP's microscaling specification.
#[inline]
pub(super) fn is_microscaled(ty: Type<'_>) -> bool {
    ty.width() <= 8 && !matches!(ty.encoding(), None | Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT))
}

fn is_storage_only(ty: Type<'_>) -> bool {
    let capability = match (ty.code(), ty.width()) {
        (Code::TypeInt, 8) => Capability::Int8,
        (Code::TypeInt, 16) => Capability::Int16,
        (Code::TypeFloat, 16) if ty.encoding().is_none() => Capability::Float16,
        _ => return false,
    };
    !ty.module.has(capability)
}

/// For each row, whether the type holds a storage-only scalar or points to one.
fn storage_only_rows(module: &Module<'_>) -> Vec<bool> {
    let mut rows = vec![false; module.type_rows()];
    for ty in module.types() {
        let is_announced = || ty.inst().uses().any(|it| it.user.code() == Code::TypeForwardPointer);
        rows[ty.row()] = is_storage_only(ty)
            || rows[ty.element().row()]
            || (rows[ty.pointee().row()] && !is_announced())
            || ty.members().any(|member| rows[member.row()]);
    }
    rows
}

fn storage_only(inst: Inst<'_>) -> Check {
    let (ty, code, rule) = (inst.ty(), inst.code(), "small-type.use");
    let lacks = "the Int8, Int16 or Float16 capability";
    let is_made = inst.is_constant()
        || matches!(code, Code::Undef | Code::PoisonKHR | Code::CopyLogical | Code::Transpose)
        || (Code::VectorExtractDynamic..=Code::CompositeInsert).contains(&code)
        || code == Code::CompositeConstructReplicateEXT
        || (Code::ConvertFToU..=Code::ConvertUToF).contains(&code)
        || code == Code::Bitcast;
    ensure!(!is_made, inst, rule, "{code} cannot make a value of the type {ty} without {lacks}");
    let takes_it = |user: &Inst<'_>| {
        matches!(user.code(), Code::Decorate | Code::DecorateId | Code::CopyObject | Code::Store)
            || (Code::UConvert..=Code::FConvert).contains(&user.code())
    };
    match inst.uses().map(|it| it.user).find(|user| !takes_it(user)) {
        Some(user) => fail!(user, rule, "{} cannot use {inst}, of the type {ty}, without {lacks}", user.name()),
        None => Ok(()),
    }
}

/// The type that an operation on floats works in, if it is defined only for IEEE's.
fn ieee_type(inst: Inst<'_>) -> Option<Type<'_>> {
    let code = inst.code();
    let is_in = |first, last| (first..=last).contains(&code);
    Some(match code {
        Code::Dot if inst.ty().width() == 16 => return None,
        Code::FNegate | Code::FAdd | Code::FSub | Code::FMul | Code::FDiv | Code::FmaKHR => inst.ty(),
        Code::AtomicFAddEXT | Code::AtomicFMinEXT | Code::AtomicFMaxEXT | Code::AtomicLoad | Code::AtomicExchange => {
            inst.ty()
        }
        Code::AtomicStore => inst.operand_type(3),
        Code::GroupNonUniformAllEqual => inst.operand_type(1),
        Code::GroupNonUniformRotateKHR | Code::GroupNonUniformBroadcast | Code::GroupNonUniformBroadcastFirst => {
            inst.ty()
        }
        Code::GroupNonUniformFAdd
        | Code::GroupNonUniformFMul
        | Code::GroupNonUniformFMin
        | Code::GroupNonUniformFMax => inst.ty(),
        Code::GroupNonUniformQuadBroadcast | Code::GroupNonUniformQuadSwap => inst.ty(),
        _ if is_in(Code::GroupNonUniformShuffle, Code::GroupNonUniformShuffleDown) => inst.ty(),
        _ if is_in(Code::FRem, Code::Dot) || is_in(Code::DPdx, Code::FwidthCoarse) => inst.ty(),
        _ if is_in(Code::IsNan, Code::Unordered) => inst.operand_type(0),
        _ if is_in(Code::FOrdEqual, Code::FUnordGreaterThanEqual) => inst.operand_type(0),
        _ => return None,
    })
}

fn encoded(inst: Inst<'_>) -> Check {
    match ieee_type(inst).and_then(|ty| Some((ty, ty.encoding()?))) {
        Some((ty, encoding)) => {
            fail!(inst, "float-encoding.use", "{} is not defined for {ty}, which is in {encoding}", inst.name())
        }
        None => Ok(()),
    }
}
