//! Instructions of fragment, task and mesh shaders.

use spirula_grammar::{Code, ExecutionMode as E, StorageClass};

use super::InstRule;
use super::operands::{BOOL, UINT32};
use crate::fault::Check;
use crate::module::{Derived, Inst, Module};

const MODEL: &str = "stage.model";
const OPERAND: &str = "stage.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Kill | Code::TerminateInvocation | Code::DemoteToHelperInvocation => fragment,
        Code::IsHelperInvocationEXT => |inst| inst.result_is(BOOL, "stage.result-type").and_then(|_| fragment(inst)),
        Code::EmitMeshTasksEXT => emit_mesh_tasks,
        Code::SetMeshOutputsEXT => set_mesh_outputs,
        _ => return None,
    })
}

fn fragment(inst: Inst<'_>) -> Check {
    inst.only_in(models![Fragment], MODEL)
}

fn emit_mesh_tasks(inst: Inst<'_>) -> Check {
    inst.only_in(models![TaskEXT], MODEL)?;
    (0..3).try_for_each(|index| inst.operand_is(index, UINT32, OPERAND).map(drop))?;
    let payload = inst.operand(3);
    ensure!(
        !payload.exists() || payload.storage_class() == Some(StorageClass::TaskPayloadWorkgroupEXT),
        inst,
        "stage.payload",
        "the payload {payload} must be a variable in TaskPayloadWorkgroupEXT"
    );
    Ok(())
}

const MESH_LIMITS: [E; 2] = [E::OutputVertices, E::OutputPrimitivesEXT];

/// For each of the limits and each function, the offset of the lowest such mode of an entry point that reaches it.
struct MeshLimits([Vec<u32>; 2]);

impl Derived for MeshLimits {
    fn derive(module: &Module<'_>) -> Self {
        Self(MESH_LIMITS.map(|mode| {
            let mut modes = Vec::from_iter(module.entry_points.iter().filter_map(|it| it.mode(module, mode)));
            modes.sort_by_key(|it| it.arg(2));
            let (mut lowest, mut pending) = (vec![0; module.functions.len()], Vec::new());
            for mode in modes {
                pending.extend(module.function_index(mode.arg(0)));
                while let Some(function) = pending.pop() {
                    if lowest[function] == 0 {
                        lowest[function] = mode.offset();
                        pending.extend(module.calls(function).map(|(_, callee)| callee));
                    }
                }
            }
            lowest
        }))
    }
}

fn set_mesh_outputs(inst: Inst<'_>) -> Check {
    inst.only_in(models![MeshEXT], MODEL)?;
    let limits = inst.module.derived::<MeshLimits>();
    for (index, name) in MESH_LIMITS.into_iter().enumerate() {
        inst.operand_is(index, UINT32, OPERAND)?;
        let mode = inst.module.at(inst.function_index().map_or(0, |function| limits.0[index][function]));
        if let Some(count) =
            inst.operand(index).int_value().filter(|&count| mode.exists() && count > mode.arg(2).into())
        {
            let (operand, most) = (inst.arg_name(index), mode.arg(2));
            fail!(inst, "stage.mesh-count", see mode, "{operand} is {count}, but {name} is {most}");
        }
    }
    Ok(())
}
