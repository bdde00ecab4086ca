//! Names that let stages link in OpenGL although each was translated alone.

use spirula_grammar::{ExecutionModel as Stage, StorageClass};
use spirula_ir::{EntryPoint, Global, Module, Symbol, TypeKind};

use super::features as f;
use super::{GlslOptions, Producer};
use crate::bindings::{self, ResourceKind};
use crate::names::is_meaningful;

/// How much of a name is kept before the stage's.
const MAX_STEM: usize = 100;

fn short_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vert",
        Stage::TessellationControl => "tesc",
        Stage::TessellationEvaluation => "tese",
        Stage::Geometry => "geom",
        _ => "",
    }
}

/// The stages of a program share the names of their uniforms, and one name must have one type and slot. So all
/// stages but the last add their own name. What has no name gets one, since applications have to use it.
pub(super) fn name_uniforms(module: &mut Module) {
    let stage = module.entry_points.first().map_or("", |entry| short_name(entry.stage));
    let rename = |module: &mut Module, name: Symbol, fallback: &str, suffix: &str| {
        let given = module.string(name).split('(').next().unwrap_or_default();
        let is_usable = is_meaningful(given.as_bytes())
            && given.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && given.contains(|it: char| it.is_ascii_alphabetic());
        if is_usable && suffix.is_empty() {
            return name;
        }
        let stem = if is_usable { &given[..given.floor_char_boundary(MAX_STEM)] } else { fallback };
        module.add_string(&format!("{stem}_{suffix}"))
    };
    let mut is_renamed = vec![false; module.structs.len()];
    for global in module.globals.keys() {
        let Some(kind) = ResourceKind::of(module, global)
            .filter(|kind| !matches!(kind, ResourceKind::Texture | ResourceKind::Sampler))
        else {
            continue;
        };
        let (name, contents) = (module.globals[global].name, module.innermost_element(module.contents(global)));
        let (fallback, block) = match kind {
            ResourceKind::PushConstants => ("constants", "Constants"),
            ResourceKind::UniformBuffer => ("uniforms", "Uniforms"),
            ResourceKind::StorageBuffer => ("storage", "Storage"),
            _ => ("image", ""),
        };
        module.globals[global].name = rename(module, name, fallback, stage);
        if let TypeKind::Struct(id) = module.kind(contents)
            && !std::mem::replace(&mut is_renamed[id.index()], true)
        {
            module.structs[id].name = rename(module, module.structs[id].name, block, stage);
        }
    }
}

/// Where varyings match by name, the one that is made of the stage that writes it and its location.
pub(super) fn varying_name(
    module: &Module,
    entry: &EntryPoint,
    options: &GlslOptions,
    global: Global,
) -> Option<String> {
    if options.profile.has(f::VARYING_LOCATIONS) {
        return None;
    }
    let producer = match (module.global_class(global), entry.stage, options.producer) {
        (StorageClass::Output, Stage::Fragment, _) | (StorageClass::Input, Stage::Vertex, _) => return None,
        (StorageClass::Output, stage, _) => stage,
        (StorageClass::Input, Stage::TessellationEvaluation, _) => Stage::TessellationControl,
        (StorageClass::Input, Stage::Geometry | Stage::Fragment, Some(Producer::Tessellation)) => {
            Stage::TessellationEvaluation
        }
        (StorageClass::Input, Stage::Fragment, Some(Producer::Geometry)) => Stage::Geometry,
        (StorageClass::Input, ..) => Stage::Vertex,
        _ => return None,
    };
    Some(format!("{}_location{}", short_name(producer), bindings::location(module, global)?))
}
