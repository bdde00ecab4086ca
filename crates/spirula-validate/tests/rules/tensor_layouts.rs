use crate::support::{Case, shader};

fn addressing() -> Case {
    shader("spv1.6", "GLCompute").capability("TensorAddressingNV").extension("SPV_NV_tensor_addressing")
}

#[test]
fn types_have_few_dimensions_and_a_true_permutation() {
    let declare = |ty: &str| addressing().declare(&format!("%uint_9 = OpConstant %uint 9  %t = {ty}"));
    declare("OpTypeTensorViewNV %uint_2 %true %uint_1 %uint_0").valid();
    declare("OpTypeTensorLayoutNV %uint_9 %uint_0").refused("tensor-layout.dimensions");
    declare("OpTypeTensorLayoutNV %uint_2 %uint_9").refused("tensor-layout.clamp-mode");
    declare("OpTypeTensorViewNV %uint_1 %uint_1 %uint_0").refused("tensor-layout.operand-type");
    for places in ["%uint_0", "%uint_1 %uint_1", "%uint_0 %uint_2"] {
        declare(&format!("OpTypeTensorViewNV %uint_2 %true {places}")).refused("tensor-layout.permutation");
    }
}

#[test]
fn changes_give_a_value_for_each_dimension() {
    let case = addressing().declare("%t = OpTypeTensorLayoutNV %uint_2 %uint_0").body("%a = OpCreateTensorLayoutNV %t");
    case.body("%b = OpTensorLayoutSliceNV %t %a %uint_0 %uint_1 %uint_0 %uint_1").valid();
    case.body("%b = OpTensorLayoutSliceNV %t %a %uint_0 %uint_1").refused("tensor-layout.dimensions");
    case.body("%b = OpTensorLayoutSetStrideNV %t %a %uint_1 %float_1").refused("tensor-layout.operand-type");
    case.body("%b = OpCreateTensorViewNV %t").refused("tensor-layout.result-type");
}
