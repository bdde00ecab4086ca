use crate::support::{Case, shader};

fn tensors() -> Case {
    shader("spv1.6", "GLCompute").capability("TensorsARM").extension("SPV_ARM_tensors").declare(
        "%pair = OpTypeArray %uint %uint_2  %at = OpConstantComposite %pair %uint_1 %uint_2
        %tensor = OpTypeTensorARM %float %uint_2  %t = OpUndef %tensor",
    )
}

#[test]
fn a_shape_has_a_size_for_each_dimension() {
    let case = tensors().declare("%flat = OpConstantComposite %pair %uint_1 %uint_0");
    let declare = |operands: &str| case.declare(&format!("%other = OpTypeTensorARM {operands}"));
    declare("%uint %uint_2 %at").valid();
    declare("%vec2").refused("tensor.element-type");
    declare("%uint %uint_0").refused("tensor.rank");
    declare("%uint %uint_3 %at").refused("tensor.shape");
    declare("%uint %uint_2 %flat").refused("tensor.shape");
}

#[test]
fn accesses_move_elements_at_coordinates() {
    let case = tensors();
    case.body("%a = OpTensorReadARM %float %t %at OutOfBoundsValueARM %float_1  OpTensorWriteARM %t %at %a").valid();
    case.body("%a = OpTensorReadARM %uint %t %at").refused("tensor.element-type");
    case.body("%a = OpTensorReadARM %float %t %uvec2_0").refused("tensor.coordinates");
    case.body("%a = OpTensorReadARM %float %t %at OutOfBoundsValueARM %uint_1").refused("tensor.operands");
    case.body("OpTensorWriteARM %t %at %float_1 OutOfBoundsValueARM %float_1").refused("tensor.operands");
    case.body("OpTensorWriteARM %t %at %float_1 MakeElementAvailableARM %uint_2").refused("tensor.operands");
}

#[test]
fn sizes_are_asked_of_dimensions_that_exist() {
    let case = tensors();
    case.body("%a = OpTensorQuerySizeARM %uint %t %uint_1").valid();
    case.body("%a = OpTensorQuerySizeARM %float %t %uint_1").refused("tensor.result-type");
    case.body("%a = OpTensorQuerySizeARM %uint %t %uint_2").refused("tensor.dimension");
}
