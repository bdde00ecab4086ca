//! Reflection: everything, and the list of bindings alone.

use nox_spirv::op::{Decoration, ExecutionModel};
use nox_spirv::reflect::{Reflector, ResourceType};
use spirula::reflect::{self, Options, Stage};

use crate::corpus::Module;
use crate::measure::Bench;

/// spirq is asked for unused resources too, as Spirula gives them. It does not say how a resource is used.
pub fn full(bench: &Bench) -> anyhow::Result<()> {
    let options = Options::default();
    let spirq = |module: &Module| spirq::ReflectConfig::new().spv(module.words()).ref_all_rscs(true).reflect().ok();
    bench.compare("reflect", |module| reflect::module(module.bytes(), &options).ok(), "spirq", spirq)
}

/// nox-spirv must be told the entry point, which is found beforehand.
pub fn bindings(bench: &Bench) -> anyhow::Result<()> {
    let options = Options::default();
    let prepare = |module| {
        let entry = reflect::module(Module::bytes(module), &options).ok()?.entry_points.into_iter().next()?;
        Some((module, std::ffi::CString::new(entry.name).ok()?, model(entry.stage)?))
    };
    bench.compare_prepared(
        "bindings",
        prepare,
        |(module, ..)| reflect::bindings(module.bytes(), &options).ok(),
        "nox-spirv",
        |(module, name, model)| nox_bindings(module, name, *model),
    )
}

fn model(stage: Stage) -> Option<ExecutionModel> {
    Some(match stage {
        Stage::Vertex => ExecutionModel::VERTEX,
        Stage::TessellationControl => ExecutionModel::TESSELLATION_CONTROL,
        Stage::TessellationEvaluation => ExecutionModel::TESSELLATION_EVALUATION,
        Stage::Geometry => ExecutionModel::GEOMETRY,
        Stage::Fragment => ExecutionModel::FRAGMENT,
        Stage::Compute => ExecutionModel::GLCOMPUTE,
        _ => return None,
    })
}

/// The set, binding and kind of each resource. Its name and count are found on the way.
fn nox_bindings(
    module: &Module,
    name: &std::ffi::CStr,
    model: ExecutionModel,
) -> Option<Vec<(u32, u32, ResourceType)>> {
    use ResourceType as Kind;
    let mut reflector = Reflector::new(nox_spirv::Module::new(module.words()).ok()?).ok()?;
    reflector.set_entry_point(name, model).ok()?;
    let buffers = [Kind::UniformBuffer, Kind::StorageBuffer, Kind::UniformTexelBuffer, Kind::StorageTexelBuffer];
    let images = [Kind::InputAttachment, Kind::StorageImage, Kind::CombinedImageSampler, Kind::SeparateImage];
    let mut found = Vec::new();
    for kind in buffers.into_iter().chain(images).chain([Kind::SeparateSampler]) {
        for resource in reflector.resources_for_type(kind).ok()? {
            let (mut set, mut binding) = (0, 0);
            for decoration in reflector.decorations(resource.ok()?.variable_id) {
                match decoration.decoration {
                    Decoration::DescriptorSet { descriptor_set } => set = descriptor_set,
                    Decoration::Binding { binding_point } => binding = binding_point,
                    _ => {}
                }
            }
            found.push((set, binding, kind));
        }
    }
    Some(found)
}
