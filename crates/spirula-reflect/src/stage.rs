use std::fmt;

use spirula_grammar::ExecutionModel;

/// A stage of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are Vulkan's")]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
    Task,
    Mesh,
    RayGeneration,
    AnyHit,
    ClosestHit,
    Miss,
    Intersection,
    Callable,
    /// An OpenCL kernel, which is no stage of Vulkan's.
    Kernel,
}

impl Stage {
    /// Vulkan's stages, in the order of their bits.
    const VULKAN: [Self; 14] = [
        Self::Vertex,
        Self::TessellationControl,
        Self::TessellationEvaluation,
        Self::Geometry,
        Self::Fragment,
        Self::Compute,
        Self::Task,
        Self::Mesh,
        Self::RayGeneration,
        Self::AnyHit,
        Self::ClosestHit,
        Self::Miss,
        Self::Intersection,
        Self::Callable,
    ];

    /// The execution model of each stage.
    const MODELS: [ExecutionModel; 15] = [
        ExecutionModel::Vertex,
        ExecutionModel::TessellationControl,
        ExecutionModel::TessellationEvaluation,
        ExecutionModel::Geometry,
        ExecutionModel::Fragment,
        ExecutionModel::GLCompute,
        ExecutionModel::TaskEXT,
        ExecutionModel::MeshEXT,
        ExecutionModel::RayGenerationKHR,
        ExecutionModel::AnyHitKHR,
        ExecutionModel::ClosestHitKHR,
        ExecutionModel::MissKHR,
        ExecutionModel::IntersectionKHR,
        ExecutionModel::CallableKHR,
        ExecutionModel::Kernel,
    ];

    pub(crate) fn of(model: ExecutionModel) -> Option<Self> {
        match model {
            ExecutionModel::TaskNV => Some(Self::Task),
            ExecutionModel::MeshNV => Some(Self::Mesh),
            ExecutionModel::Kernel => Some(Self::Kernel),
            _ => Self::VULKAN.into_iter().find(|&stage| Self::MODELS[stage as usize] == model),
        }
    }

    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        Self::MODELS[self as usize].stage_name().unwrap_or_default()
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A set of Vulkan's stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stages(pub(crate) u32);

impl Stages {
    /// The set as `VkShaderStageFlags`.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether it holds this stage.
    pub fn contains(self, stage: Stage) -> bool {
        self.0 & Self::from(stage).0 != 0
    }

    /// Each stage that it holds.
    pub fn iter(self) -> impl Iterator<Item = Stage> + Clone {
        Stage::VULKAN.into_iter().filter(move |&stage| self.contains(stage))
    }
}

impl From<Stage> for Stages {
    fn from(stage: Stage) -> Self {
        Self(if stage == Stage::Kernel { 0 } else { 1 << stage as u32 })
    }
}
