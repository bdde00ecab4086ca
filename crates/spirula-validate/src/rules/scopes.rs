//! Execution and memory scopes, for the topics whose instructions take one.

use spirula_grammar::{Capability, Code, ExecutionModel, MemoryModel, Scope};

use crate::fault::{Check, Rule};
use crate::module::{Inst, Models};

/// The models whose invocations form workgroups.
const WORKGROUP_MODELS: Models = models![GLCompute, TessellationControl].or(Models::TASK).or(Models::MESH);

impl<'a> Inst<'a> {
    /// Checks the id of a scope or of memory semantics, and gives its value if that is known.
    #[inline]
    pub(super) fn control_word(self, id: u32, what: &str, [ty, constant]: [&'static str; 2]) -> Check<Option<u32>> {
        let (module, operand) = (self.module, self.module.def(id));
        let is_word = module.type_of(id).is_int_of(32);
        ensure!(is_word, self, ty, "the {what} of {} must be a 32-bit integer, unlike {operand}", self.name());
        if matches!(operand.code(), Code::Constant | Code::ConstantNull) {
            return Ok(Some(operand.arg(0)));
        }
        // The scope of NVIDIA's cooperative matrices can be left to specialization, and so can what goes with it.
        let may_specialize = module.has(Capability::CooperativeMatrixNV);
        let is_allowed = !module.has(Capability::Shader) || (may_specialize && operand.is_constant());
        ensure!(is_allowed, self, constant, "in a shader, the {what} {operand} must be an OpConstant");
        Ok(None)
    }

    /// Checks what holds for any scope `id` that this instruction uses, and gives its value if that is known.
    #[inline]
    pub(super) fn scope(self, id: u32) -> Check<Option<Scope>> {
        let scope = self.control_word(id, "scope", ["scope.type", "scope.not-constant"])?.map(Scope);
        if let Some(Scope(value)) = scope {
            let is_known = value <= Scope::ShaderCallKHR.0;
            ensure!(is_known, self, "scope.value", "{} is {value}, which is not a scope", self.module.def(id));
        }
        Ok(scope)
    }

    /// Checks `id` as this instruction's execution scope.
    pub(super) fn execution_scope(self, id: u32) -> Check {
        let Some(scope) = self.scope(id)? else { return Ok(()) };
        if self.module.is_vulkan() {
            self.vulkan_execution_scope(scope)?;
        }
        if is_non_uniform(self.code()) {
            match self.code() {
                Code::GroupNonUniformRotateKHR => {
                    self.scope_among(scope, SUBGROUP_OR_WORKGROUP, "scope.non-uniform")?
                }
                _ => self.scope_among(scope, &[Scope::Subgroup], "scope.non-uniform")?,
            }
        }
        Ok(())
    }

    fn vulkan_execution_scope(self, scope: Scope) -> Check {
        if is_non_uniform(self.code()) && self.module.is_vulkan_at_least(1) {
            self.scope_among(scope, &[Scope::Subgroup], ("scope.non-uniform", "StandaloneSpirv-None-04642"))?;
        }
        self.scope_among(scope, SUBGROUP_OR_WORKGROUP, ("scope.execution", "StandaloneSpirv-None-04636"))?;
        if scope == Scope::Workgroup {
            if self.code() == Code::ControlBarrier {
                let rule = ("scope.stage", "StandaloneSpirv-OpControlBarrier-04682");
                self.scope_only_in(scope, WORKGROUP_MODELS.or(models![CallableKHR, Kernel]), rule)?;
            }
            self.scope_only_in(scope, WORKGROUP_MODELS, ("scope.stage", "StandaloneSpirv-None-04637"))?;
        }
        Ok(())
    }

    /// Checks `id` as this instruction's memory scope.
    pub(super) fn memory_scope(self, id: u32) -> Check {
        let Some(scope) = self.scope(id)? else { return Ok(()) };
        let module = self.module;
        let needed = match scope {
            Scope::QueueFamily => Some(Capability::VulkanMemoryModel),
            Scope::Device if module.has(Capability::VulkanMemoryModel) => {
                Some(Capability::VulkanMemoryModelDeviceScope)
            }
            _ => None,
        };
        if let Some(needed) = needed.filter(|&needed| !module.has(needed)) {
            fail!(self, "scope.capability", "the memory scope {scope} needs the {needed} capability here");
        }
        if module.is_vulkan() { self.vulkan_memory_scope(scope) } else { Ok(()) }
    }

    fn vulkan_memory_scope(self, scope: Scope) -> Check {
        let module = self.module;
        match scope {
            Scope::CrossDevice => {
                fail!(self, ("scope.memory", "StandaloneSpirv-None-04638"), "Vulkan has no CrossDevice memory scope")
            }
            Scope::Subgroup if !module.is_vulkan_at_least(1) => ensure!(
                module.has_any(&[Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR]),
                self,
                ("scope.capability", "StandaloneSpirv-SubgroupVoteKHR-07951"),
                "in Vulkan 1.0, the memory scope Subgroup needs the SubgroupBallotKHR or SubgroupVoteKHR capability"
            ),
            Scope::ShaderCallKHR => {
                self.scope_only_in(scope, Models::RAY_TRACING, ("scope.stage", "StandaloneSpirv-None-04640"))?;
            }
            Scope::Workgroup => {
                self.scope_only_in(scope, WORKGROUP_MODELS, ("scope.stage", "StandaloneSpirv-None-07321"))?;
                ensure!(
                    module.memory_model != MemoryModel::GLSL450
                        || !self.models().contains(ExecutionModel::TessellationControl),
                    self,
                    ("scope.stage", "StandaloneSpirv-ExecutionModel-07320"),
                    "a TessellationControl entry point needs the Vulkan memory model for the memory scope Workgroup"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// Requires a scope to be one of a few.
    pub(super) fn scope_among(self, scope: Scope, allowed: &[Scope], rule: impl Into<Rule>) -> Check {
        ensure!(
            allowed.contains(&scope),
            self,
            rule,
            "the scope of {} must be {}, but is {scope}",
            self.name(),
            crate::fault::any_of(allowed)
        );
        Ok(())
    }

    fn scope_only_in(self, scope: Scope, allowed: Models, rule: impl Into<Rule>) -> Check {
        let others = self.models().without(allowed);
        ensure!(others.is_empty(), self, rule, "a {others} entry point cannot use {} with {scope} scope", self.name());
        Ok(())
    }
}

pub(super) const SUBGROUP_OR_WORKGROUP: &[Scope] = &[Scope::Subgroup, Scope::Workgroup];

/// Whether it is a non-uniform operation with an execution scope.
pub(super) const fn is_non_uniform(code: Code) -> bool {
    (code.0 >= Code::GroupNonUniformElect.0 && code.0 <= Code::GroupNonUniformQuadSwap.0)
        || matches!(code, Code::GroupNonUniformRotateKHR)
}
