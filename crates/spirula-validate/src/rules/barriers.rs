//! Control, memory, split and named barriers.

use spirula_grammar::Code;

use super::InstRule;
use super::operands::INT32;
use super::scopes::SUBGROUP_OR_WORKGROUP;
use super::semantics::scope_and_semantics;
use super::signature::Want;
use crate::fault::Check;
use crate::module::Inst;

const STAGE: &str = "barrier.stage";
const OPERAND: &str = "barrier.operand-type";
const NAMED: Want = Want::Opaque(Code::TypeNamedBarrier);

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::ControlBarrier => control,
        Code::ControlBarrierArriveEXT | Code::ControlBarrierWaitEXT => split,
        Code::MemoryBarrier => |inst| scope_and_semantics(inst, 0).map(drop),
        Code::NamedBarrierInitialize => |inst| {
            inst.gives(NAMED, "barrier.result-type")?;
            inst.operand_is(0, INT32, OPERAND).map(drop)
        },
        Code::MemoryNamedBarrier => |inst| {
            inst.takes(0, &[NAMED], OPERAND)?;
            scope_and_semantics(inst, 1).map(drop)
        },
        _ => return None,
    })
}

fn control(inst: Inst<'_>) -> Check {
    inst.execution_scope(inst.arg(0))?;
    scope_and_semantics(inst, 1)?;
    if !inst.module.is_at_least(3) {
        inst.only_in(models![TessellationControl, GLCompute, Kernel, TaskNV, MeshNV], STAGE)?;
    }
    Ok(())
}

fn split(inst: Inst<'_>) -> Check {
    if inst.module.is_vulkan()
        && let Some(scope) = inst.scope(inst.arg(0))?
    {
        let rule = ("scope.execution", "StandaloneSpirv-OpControlBarrierArriveEXT-13553");
        inst.scope_among(scope, SUBGROUP_OR_WORKGROUP, rule)?;
    }
    inst.execution_scope(inst.arg(0))?;
    scope_and_semantics(inst, 1)?;
    inst.only_in(models![GLCompute, Kernel], (STAGE, "StandaloneSpirv-SplitBarrierEXT-13552"))
}
