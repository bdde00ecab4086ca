//! What a stage asks of each variable in its interface.

use spirula_grammar::{Capability, Code, Decoration as D, ExecutionModel as M, StorageClass as S};

use crate::fault::Check;
use crate::module::{Decorated, Derived, EntryPoint, Holds, Inst, Module};

pub(super) fn check(entry_point: EntryPoint, variable: Inst<'_>) -> Check {
    let (module, class) = (variable.module, S(variable.arg(0)));
    let decorations = module.decorations(variable.id());
    module.spend(decorations.len())?;
    // spirv-val applies these only where all entry points have one model.
    if module.has(Capability::MeshShadingEXT) && module.derived::<HasOneModel>().0 {
        mesh(entry_point, variable, class)?;
    }
    ensure!(
        class != S::Workgroup
            || variable.code() != Code::UntypedVariableKHR
            || !module.has(Capability::Shader)
            || module.is_decorated(variable.data_type().id(), D::Block),
        variable,
        "interface.workgroup-block",
        "the untyped Workgroup variable {variable} must hold a Block"
    );
    if !matches!(class, S::Input | S::Output) {
        return Ok(());
    }
    offsets(variable, class)?;
    if !module.is_vulkan() {
        return Ok(());
    }
    let ty = variable.data_type();
    ensure!(
        !ty.holds(Holds::POINTER) || !module.derived::<BufferPointers>().0[ty.row()],
        variable,
        ("interface.pointer", "StandaloneSpirv-Input-09557"),
        "the {class} variable {variable} cannot hold a PhysicalStorageBuffer pointer; pass its address as integers"
    );
    decorations.iter().try_for_each(|decorated| decoration(entry_point, variable, decorated))?;
    ensure!(
        (entry_point.model, class) != (M::Fragment, S::Input)
            || !(ty.is_int_or_vector() || ty.is_float_of(64))
            || decorations.iter().any(|it| it.decoration == D::Flat),
        variable,
        ("interface.flat", "StandaloneSpirv-Flat-04744"),
        see entry_point,
        "the Fragment input {variable} must be Flat, since {ty} cannot be interpolated"
    );
    Ok(())
}

/// In an interface, an offset says where transform feedback captures a member, or where it lies in a task's output.
fn offsets(variable: Inst<'_>, class: S) -> Check {
    let (module, ty) = (variable.module, variable.data_type());
    let is_captured = class == S::Output && module.has(Capability::TransformFeedback);
    if !ty.is_struct() || is_captured || module.has(Capability::MeshShadingNV) {
        return Ok(());
    }
    let decorations = module.decorations(ty.id());
    module.spend(decorations.len())?;
    let Some(offset) = decorations.iter().find(|it| it.decoration == D::Offset) else {
        return Ok(());
    };
    let vuid = if class == S::Input { "StandaloneSpirv-Offset-12509" } else { "StandaloneSpirv-Offset-04716" };
    fail!(
        offset,
        ("interface.offset", vuid),
        "the members of the {class} variable {variable} cannot have an Offset, which is for TransformFeedback outputs"
    )
}

fn decoration(entry_point: EntryPoint, variable: Inst<'_>, decorated: &Decorated) -> Check {
    let (decoration, model, class) = (decorated.decoration, entry_point.model, S(variable.arg(0)));
    let vuid = match (decoration, model, class) {
        (D::Flat | D::NoPerspective | D::Sample | D::Centroid, M::Fragment, S::Output) => "StandaloneSpirv-Flat-06201",
        (D::Flat | D::NoPerspective | D::Sample | D::Centroid, M::Vertex, S::Input) => "StandaloneSpirv-Flat-06202",
        (D::PerVertexKHR, M::Fragment, _) => {
            let rule = ("interface.per-vertex", "StandaloneSpirv-Input-06778");
            ensure!(
                variable.data_type().is_array(),
                decorated,
                rule,
                "{variable} is per vertex, so it must be an array"
            );
            return Ok(());
        }
        (D::PerVertexKHR, ..) => "StandaloneSpirv-PerVertexKHR-06777",
        (D::Location | D::Component, ..) => {
            let rule = ("interface.built-in-location", "StandaloneSpirv-Location-04915");
            ensure!(
                !is_built_in(variable),
                decorated,
                rule,
                "{variable} is a built-in, so it cannot have a {decoration}"
            );
            return Ok(());
        }
        _ => return Ok(()),
    };
    fail!(
        decorated,
        ("interface.interpolation", vuid),
        see entry_point,
        "{variable} is an {class} of a {model} entry point, so it cannot be {decoration}"
    )
}

/// Whether the variable is a built-in, or a struct of them.
fn is_built_in(variable: Inst<'_>) -> bool {
    let module = variable.module;
    module.is_decorated(variable.id(), D::BuiltIn)
        || module.member_decoration(variable.data_type().id(), 0, D::BuiltIn).is_some()
}

struct HasOneModel(bool);

impl Derived for HasOneModel {
    fn derive(module: &Module<'_>) -> Self {
        Self(module.entry_points.is_sorted_by(|a, b| a.model == b.model))
    }
}

fn mesh(entry_point: EntryPoint, variable: Inst<'_>, class: S) -> Check {
    let model = entry_point.model;
    if let Some(decorated) = variable.module.decoration(variable.id(), D::PerPrimitiveEXT) {
        let (needed, vuid) = match model {
            M::Fragment => (S::Input, ""),
            M::MeshEXT => (S::Output, "PrimitiveId-PrimitiveId-04336"),
            _ => (class, ""),
        };
        ensure!(
            class == needed,
            decorated,
            ("interface.per-primitive", vuid),
            "in a {model} entry point PerPrimitiveEXT is for {needed} variables, but {variable} is in {class}"
        );
    }
    let is_built_in = variable.module.is_decorated(variable.id(), D::BuiltIn);
    ensure!(
        (model, class) != (M::MeshEXT, S::Output) || variable.data_type().code() == Code::TypeArray || is_built_in,
        variable,
        "interface.mesh-output",
        see entry_point,
        "the MeshEXT output {variable} must be an array, with an element for each vertex or primitive"
    );
    Ok(())
}

/// For each type's row, whether it is or contains a `PhysicalStorageBuffer` pointer.
struct BufferPointers(Vec<bool>);

impl Derived for BufferPointers {
    fn derive(module: &Module<'_>) -> Self {
        let mut holds = vec![false; module.type_rows()];
        // Pointers come first, since they can be declared after what holds them.
        module.types().for_each(|ty| holds[ty.row()] = ty.storage_class() == Some(S::PhysicalStorageBuffer));
        for ty in module.types() {
            holds[ty.row()] |= ty.members().chain([ty.element()]).any(|part| holds[part.row()]);
        }
        Self(holds)
    }
}
