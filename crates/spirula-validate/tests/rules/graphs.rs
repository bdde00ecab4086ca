use crate::support::{Case, shader};

fn declarations() -> Case {
    let case = shader("spv1.6", "GLCompute").capability("GraphARM TensorsARM");
    case.extension("SPV_ARM_graph").extension("SPV_ARM_tensors").declare(
        "%tensor = OpTypeTensorARM %float %uint_2  %pair = OpTypeArray %tensor %uint_2
        %to_pair = OpTypePointer UniformConstant %pair  %to_tensor = OpTypePointer UniformConstant %tensor
        %in = OpVariable %to_pair UniformConstant  %out = OpVariable %to_tensor UniformConstant
        %signature = OpTypeGraphARM 1 %pair %tensor  %weights = OpGraphConstantARM %tensor 7",
    )
}

/// A graph from a pair of tensors to one, which starts with these inputs.
fn graph(interface: &str, inputs: &str) -> Case {
    declarations().function(&format!(
        "OpGraphEntryPointARM %graph \"graph\" {interface}
        %graph = OpGraphARM %signature  {inputs}  OpGraphSetOutputARM %weights %uint_0  OpGraphEndARM"
    ))
}

#[test]
fn an_entry_point_has_a_variable_for_each_input_and_output() {
    graph("%in %out", "").valid();
    declarations().refused("graph.entry-point");
    for interface in ["%in", "%out %in", "%in %weights"] {
        graph(interface, "").refused("graph.interface");
    }
}

#[test]
fn types_and_constants_are_of_tensors() {
    let case = graph("%in %out", "");
    case.declare("%other = OpTypeGraphARM 1 %tensor").refused("graph.type");
    case.declare("%other = OpTypeGraphARM 0 %uint").refused("graph.type");
    case.declare("%other = OpGraphConstantARM %uint 8").refused("graph.type");
    case.declare("%other = OpGraphConstantARM %tensor 7").refused("graph.duplicate");
}

#[test]
fn each_part_of_an_input_is_taken_once() {
    let second = |operands: &str| {
        graph("%in %out", &format!("%a = OpGraphInputARM %tensor %uint_0 %uint_0  %b = OpGraphInputARM {operands}"))
    };
    second("%tensor %uint_0 %uint_1").valid();
    second("%tensor %uint_0 %uint_0").refused("graph.duplicate");
    let whole_first = "%a = OpGraphInputARM %pair %uint_0  %b = OpGraphInputARM %tensor %uint_0 %uint_1";
    graph("%in %out", whole_first).refused("graph.duplicate");
    second("%pair %uint_0 %uint_1").refused("graph.type");
    second("%tensor %uint_0 %uint_2").refused("graph.index");
    second("%tensor %uint_1").refused("graph.index");
}
