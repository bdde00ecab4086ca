//! Derivatives, and the entry points that can take them.

use spirula_grammar::{Capability, Code, ExecutionMode, ExecutionModel};

use super::InstRule;
use super::operands::FLOAT;
use crate::fault::Check;
use crate::module::{Derived, EntryPoint, Inst, Models, Module};

const MODEL: &str = "derivative.model";
const MODELS: Models = models![Fragment, GLCompute, MeshEXT, TaskEXT];

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    if Code::DPdx.0 <= code.0 && code.0 <= Code::FwidthCoarse.0 { Some(derivative) } else { None }
}

/// For each function, an entry point that reaches it and does not say which invocations are neighbours.
struct Ungrouped(Vec<Option<EntryPoint>>);

impl Derived for Ungrouped {
    fn derive(module: &Module<'_>) -> Self {
        let modes = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        let is_grouped = |it: EntryPoint| modes.iter().any(|&mode| it.has_mode(module, mode));
        Self(module.reached_from(|it| it.model != ExecutionModel::Fragment && !is_grouped(it)))
    }
}

fn derivative(inst: Inst<'_>) -> Check {
    let takes_halves = inst.ty().width() == 16 && inst.module.has_extension("SPV_AMD_gpu_shader_half_float");
    let ty = inst.result_is(FLOAT.bits(if takes_halves { 16 } else { 32 }).or_vector(), "derivative.result-type")?;
    inst.operand_has(0, ty, "derivative.operand-type")?;
    // `spirv-val` asks for a mode only of a module that could declare one.
    let capabilities = [Capability::ComputeDerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupLinearKHR];
    if inst.module.has_any(&capabilities) { inst.needs_derivatives() } else { inst.only_in(MODELS, MODEL) }
}

impl Inst<'_> {
    /// Requires each entry point that reaches it to have neighbouring invocations.
    pub(super) fn needs_derivatives(self) -> Check {
        if self.models().without(models![Fragment]).is_empty() {
            return Ok(());
        }
        self.only_in(MODELS, MODEL)?;
        if let Some(entry_point) = self.function_index().and_then(|index| self.module.derived::<Ungrouped>().0[index]) {
            let (name, model) = (self.code(), entry_point.model);
            let modes = "DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR";
            fail!(self, "derivative.group", see entry_point, "a {model} entry point that reaches {name} needs {modes}");
        }
        Ok(())
    }
}
