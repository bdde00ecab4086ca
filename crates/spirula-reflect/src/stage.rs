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

    pub(crate) fn of(model: ExecutionModel) -> Option<Self> {
        Some(match model {
            ExecutionModel::Vertex => Self::Vertex,
            ExecutionModel::TessellationControl => Self::TessellationControl,
            ExecutionModel::TessellationEvaluation => Self::TessellationEvaluation,
            ExecutionModel::Geometry => Self::Geometry,
            ExecutionModel::Fragment => Self::Fragment,
            ExecutionModel::GLCompute => Self::Compute,
            ExecutionModel::TaskEXT | ExecutionModel::TaskNV => Self::Task,
            ExecutionModel::MeshEXT | ExecutionModel::MeshNV => Self::Mesh,
            ExecutionModel::RayGenerationKHR => Self::RayGeneration,
            ExecutionModel::AnyHitKHR => Self::AnyHit,
            ExecutionModel::ClosestHitKHR => Self::ClosestHit,
            ExecutionModel::MissKHR => Self::Miss,
            ExecutionModel::IntersectionKHR => Self::Intersection,
            ExecutionModel::CallableKHR => Self::Callable,
            ExecutionModel::Kernel => Self::Kernel,
            _ => return None,
        })
    }

    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessellationControl => "tessellation_control",
            Self::TessellationEvaluation => "tessellation_evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::RayGeneration => "ray_generation",
            Self::AnyHit => "any_hit",
            Self::ClosestHit => "closest_hit",
            Self::Miss => "miss",
            Self::Intersection => "intersection",
            Self::Callable => "callable",
            Self::Kernel => "kernel",
        }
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
