//! The names of stages, and choosing an entry point by name and stage.

use crate::ExecutionModel;

impl ExecutionModel {
    /// The name of its stage in snake case, such as `compute` or `closest_hit`.
    pub fn stage_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Vertex => "vertex",
            Self::TessellationControl => "tessellation_control",
            Self::TessellationEvaluation => "tessellation_evaluation",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::GLCompute => "compute",
            Self::TaskEXT | Self::TaskNV => "task",
            Self::MeshEXT | Self::MeshNV => "mesh",
            Self::RayGenerationKHR => "ray_generation",
            Self::AnyHitKHR => "any_hit",
            Self::ClosestHitKHR => "closest_hit",
            Self::MissKHR => "miss",
            Self::IntersectionKHR => "intersection",
            Self::CallableKHR => "callable",
            Self::Kernel => "kernel",
            _ => return None,
        })
    }
}

/// A choice among entry points, written `name` or `name:stage`.
///
/// The stage is a [stage's name](ExecutionModel::stage_name) or an execution model, in any letter case.
///
/// ```
/// # use spirula_grammar::{EntryChoice, ExecutionModel};
/// let choice = EntryChoice::new("main:compute", ["main", "main"]);
/// assert!(choice.matches("main", ExecutionModel::GLCompute));
/// assert!(!choice.matches("main", ExecutionModel::Vertex));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct EntryChoice<'a> {
    name: &'a str,
    stage: Option<&'a str>,
}

impl<'a> EntryChoice<'a> {
    /// Reads `text`, which is a plain name if it is among the `names` of the module's entry points, colon or not.
    pub fn new<'n>(text: &'a str, names: impl IntoIterator<Item = &'n str>) -> Self {
        match text.rsplit_once(':') {
            Some((name, stage)) if names.into_iter().all(|known| known != text) => Self { name, stage: Some(stage) },
            _ => Self { name: text, stage: None },
        }
    }

    /// Whether it chooses this entry point.
    pub fn matches(self, name: &str, model: ExecutionModel) -> bool {
        let spellings = [model.stage_name(), model.entry().map(|entry| entry.name())];
        let is_stage = |stage: &str| spellings.iter().flatten().any(|known| known.eq_ignore_ascii_case(stage));
        name == self.name && self.stage.is_none_or(is_stage)
    }
}
