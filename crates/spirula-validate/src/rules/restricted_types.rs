//! Types that a module can store and convert but not compute with: narrow ones whose capability is not declared, and
//! floats in encodings other than IEEE's.

use spirula_grammar::{Capability, Code, ExtSet, FPEncoding, OperandKind};

use crate::fault::Check;
use crate::module::{Inst, Module, Type};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if module.has(Capability::Shader) && module.types().any(is_storage_only) {
        let rows = storage_only_rows(module);
        for inst in module.instructions() {
            if rows[inst.ty().row()] {
                report.note(made(inst, inst.ty()).and_then(|()| used(inst)));
            } else if inst.code() == Code::Bitcast && rows[inst.operand_type(0).row()] {
                report.note(made(inst, inst.operand_type(0)));
            }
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

const SMALL: &str = "small-type.use";
const LACKED: &str = "the Int8, Int16 or Float16 capability";

/// Such a value comes from memory, from a copy or from a change of width.
fn made(inst: Inst<'_>, ty: Type<'_>) -> Check {
    let code = inst.code();
    let is_refused = match code {
        _ if inst.is_constant() || matches!(code, Code::Undef | Code::PoisonKHR) => !ty.is_pointer(),
        Code::Bitcast | Code::CopyLogical | Code::Transpose | Code::CompositeConstructReplicateEXT => true,
        _ => {
            (Code::VectorExtractDynamic..=Code::CompositeInsert).contains(&code)
                || (Code::ConvertFToU..=Code::ConvertUToF).contains(&code)
        }
    };
    ensure!(!is_refused, inst, SMALL, "{code} cannot work on the type {ty} without {LACKED}");
    Ok(())
}

/// And it goes only the same ways.
fn used(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    if ty.is_pointer() {
        return Ok(());
    }
    let takes_it = |user: &Inst<'_>| {
        matches!(user.code(), Code::Decorate | Code::DecorateId | Code::CopyObject | Code::Store)
            || (Code::UConvert..=Code::FConvert).contains(&user.code())
    };
    match inst.uses().map(|it| it.user).find(|user| !takes_it(user)) {
        Some(user) => fail!(user, SMALL, "{} cannot use {inst}, of the type {ty}, without {LACKED}", user.name()),
        None => Ok(()),
    }
}

/// The type that an operation on floats works in, if it is defined only for IEEE's.
fn ieee_type(inst: Inst<'_>) -> Option<Type<'_>> {
    let code = inst.code();
    let is_in = |first, last| (first..=last).contains(&code);
    Some(match code {
        Code::ExtInst => return in_math_function(inst),
        Code::Dot if inst.ty().width() == 16 => return None,
        Code::FNegate | Code::FAdd | Code::FSub | Code::FMul | Code::FDiv | Code::FmaKHR => inst.ty(),
        Code::AtomicFAddEXT | Code::AtomicFMinEXT | Code::AtomicFMaxEXT | Code::AtomicLoad | Code::AtomicExchange => {
            inst.ty()
        }
        // `spirv-val` lets the other encodings be stored, and lets `OpGroupNonUniformFMax` take any.
        Code::AtomicStore if is_microscaled(inst.operand_type(3)) => inst.operand_type(3),
        Code::GroupNonUniformAllEqual => inst.operand_type(1),
        Code::GroupNonUniformRotateKHR | Code::GroupNonUniformBroadcast | Code::GroupNonUniformBroadcastFirst => {
            inst.ty()
        }
        Code::GroupNonUniformFAdd | Code::GroupNonUniformFMul | Code::GroupNonUniformFMin => inst.ty(),
        Code::GroupNonUniformQuadBroadcast | Code::GroupNonUniformQuadSwap => inst.ty(),
        _ if is_in(Code::GroupNonUniformShuffle, Code::GroupNonUniformShuffleDown) => inst.ty(),
        _ if is_in(Code::FRem, Code::Dot) || is_in(Code::DPdx, Code::FwidthCoarse) => inst.ty(),
        _ if is_in(Code::IsNan, Code::Unordered) => inst.operand_type(0),
        _ if is_in(Code::FOrdEqual, Code::FUnordGreaterThanEqual) => inst.operand_type(0),
        _ => return None,
    })
}

/// A scalar or vector in another encoding that an extended instruction takes or makes. Like `spirv-val`, this passes
/// over the microscaled ones.
fn in_math_function(inst: Inst<'_>) -> Option<Type<'_>> {
    inst.import()?.set.filter(|set| matches!(set, ExtSet::GlslStd450 | ExtSet::OpenClStd))?;
    let mut types = Vec::from([inst.ty()]);
    inst.for_each_operand(|operand| {
        if operand.kind == OperandKind::IdRef {
            types.push(inst.module.type_of(operand.words[0]));
        }
    });
    types.into_iter().find(|&ty| ty.is_float_or_vector() && ty.encoding().is_some() && !is_microscaled(ty))
}

fn encoded(inst: Inst<'_>) -> Check {
    match ieee_type(inst).and_then(|ty| Some((ty, ty.encoding()?))) {
        Some((ty, encoding)) => {
            fail!(inst, "float-encoding.use", "{} is not defined for {ty}, which is in {encoding}", inst.name())
        }
        None => Ok(()),
    }
}
