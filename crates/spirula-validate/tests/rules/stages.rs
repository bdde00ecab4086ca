use crate::support::{Case, shader};

fn mesh_stage(model: &str) -> Case {
    shader("vulkan1.3", model).capability("MeshShadingEXT").extension("SPV_EXT_mesh_shader").mode("LocalSize 1 1 1")
}

pub(crate) fn mesh() -> Case {
    mesh_stage("MeshEXT").mode("OutputPoints").mode("OutputVertices 3").mode("OutputPrimitivesEXT 2")
}

#[test]
fn only_fragments_are_discarded() {
    for discard in ["OpKill  %next = OpLabel", "OpTerminateInvocation  %next = OpLabel", "OpDemoteToHelperInvocation"] {
        let case = |model| shader("spv1.6", model).capability("DemoteToHelperInvocation").body(discard);
        case("Fragment").valid();
        case("Vertex").refused("stage.model");
    }
}

#[test]
fn being_a_helper_is_a_boolean() {
    let case = shader("spv1.6", "Fragment").capability("DemoteToHelperInvocation");
    let case = case.extension("SPV_EXT_demote_to_helper_invocation");
    case.body("%a = OpIsHelperInvocationEXT %bool").valid();
    case.body("%a = OpIsHelperInvocationEXT %uint").refused("stage.result-type");
}

#[test]
fn a_task_emits_counts_and_a_payload() {
    let case = |class| {
        let payload = format!("%pointer = OpTypePointer {class} %uint  %payload = OpVariable %pointer {class}");
        mesh_stage("TaskEXT").interface("%payload").declare(&payload)
    };
    let emit = |x| format!("OpEmitMeshTasksEXT {x} %uint_1 %uint_1 %payload  %next = OpLabel");
    case("TaskPayloadWorkgroupEXT").body(&emit("%uint_1")).valid();
    case("TaskPayloadWorkgroupEXT").body(&emit("%int_1")).refused("stage.operand-type");
    case("Workgroup").body(&emit("%uint_1")).refused("stage.payload");
}

#[test]
fn a_mesh_stays_within_its_modes() {
    mesh().body("OpSetMeshOutputsEXT %uint_3 %uint_2").valid();
    mesh().body("OpSetMeshOutputsEXT %uint_4 %uint_2").refused("stage.mesh-count");
    mesh().body("OpSetMeshOutputsEXT %uint_3 %uint_3").refused("stage.mesh-count");
    mesh_stage("TaskEXT").body("OpSetMeshOutputsEXT %uint_1 %uint_1").refused("stage.model");
    mesh_stage("MeshEXT").mode("OutputPoints").mode("OutputVertices 0").mode("OutputPrimitivesEXT 2").refused("07330");
}
