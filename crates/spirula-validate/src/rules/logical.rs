//! Comparisons, boolean operations and selection.

use spirula_grammar::{AddressingModel, Capability, Code};

use super::InstRule;
use super::operands::{BOOL, FLOAT, INT};
use crate::fault::Check;
use crate::module::Inst;

const RESULT: &str = "logical.result-type";
const OPERAND: &str = "logical.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Any | Code::All => reduction,
        Code::Select => select,
        _ if is_between(code, Code::IsNan, Code::Unordered) => on_floats,
        _ if is_between(code, Code::LogicalEqual, Code::LogicalNot) => on_booleans,
        _ if is_between(code, Code::IEqual, Code::SLessThanEqual) => on_integers,
        _ if is_between(code, Code::FOrdEqual, Code::FUnordGreaterThanEqual) => on_floats,
        _ => return None,
    })
}

const fn is_between(code: Code, first: Code, last: Code) -> bool {
    first.0 <= code.0 && code.0 <= last.0
}

fn reduction(inst: Inst<'_>) -> Check {
    inst.result_is(BOOL, RESULT)?;
    inst.operand_is(0, BOOL.vector(), OPERAND).map(drop)
}

fn on_floats(inst: Inst<'_>) -> Check {
    inst.result_is(BOOL.or_vector(), RESULT)?;
    let ty = inst.operand_is(0, FLOAT.or_vector(), OPERAND)?;
    inst.operand_count_matches(0, OPERAND)?;
    (1..inst.args().len()).try_for_each(|index| inst.operand_has(index, ty, OPERAND))
}

fn on_booleans(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(BOOL.or_vector(), RESULT)?;
    (0..inst.args().len()).try_for_each(|index| inst.operand_has(index, ty, OPERAND))
}

fn on_integers(inst: Inst<'_>) -> Check {
    inst.result_is(BOOL.or_vector(), RESULT)?;
    for index in 0..2 {
        inst.operand_is(index, INT.or_vector(), OPERAND)?;
        inst.operand_count_matches(index, OPERAND)?;
    }
    inst.operand_width_matches(1, inst.operand_type(0), OPERAND)
}

fn select(inst: Inst<'_>) -> Check {
    let (module, ty) = (inst.module, inst.ty());
    let takes_composites = module.is_at_least(4);
    let needs = match ty.code() {
        _ if ty.is_scalar() || ty.is_vector() => None,
        Code::TypeArray | Code::TypeMatrix | Code::TypeStruct => (!takes_composites).then_some("SPIR-V 1.4"),
        Code::TypePointer | Code::TypeUntypedPointerKHR => {
            let is_logical = module.addressing_model == AddressingModel::Logical;
            (is_logical && !module.has(Capability::VariablePointersStorageBuffer)).then_some("variable pointers")
        }
        Code::TypeImage | Code::TypeSampler | Code::TypeSampledImage => {
            (!module.has(Capability::BindlessTextureNV)).then_some("the BindlessTextureNV capability")
        }
        _ => fail!(inst, RESULT, "OpSelect cannot choose between values of the type {ty}"),
    };
    if let Some(needs) = needs {
        fail!(inst, RESULT, "OpSelect needs {needs} to choose between values of the type {ty}");
    }
    let condition = inst.operand_is(0, BOOL.or_vector(), OPERAND)?;
    if ty.is_vector() && !(takes_composites && condition.is_bool()) {
        inst.operand_count_matches(0, OPERAND)?;
    } else {
        inst.operand_is(0, BOOL, OPERAND)?;
    }
    (1..3).try_for_each(|index| inst.operand_has(index, ty, OPERAND))
}
