use crate::support::{Case, kernel, shader};

/// Declares a `%cell` of this type in this storage class.
pub(crate) fn with_cell(case: &Case, class: &str, ty: &str) -> Case {
    case.declare(&format!("%cell_type = OpTypePointer {class} {ty}  %cell = OpVariable %cell_type {class}"))
}

const ADD: &str = "%a = OpAtomicIAdd %uint %cell %uint_2 %uint_0 %uint_1";

#[test]
fn pointer_value_and_result_agree() {
    let case = with_cell(&shader("spv1.3", "GLCompute"), "Workgroup", "%uint");
    case.body(ADD).body("OpAtomicStore %cell %uint_2 %uint_0 %a").valid();
    case.body("%a = OpAtomicIAdd %float %cell %uint_2 %uint_0 %float_1").refused("atomic.result-type");
    case.body("%a = OpAtomicLoad %int %cell %uint_2 %uint_0").refused("atomic.pointer");
    case.body("OpAtomicStore %uint_1 %uint_2 %uint_0 %uint_1").refused("atomic.pointer");
    case.body("OpAtomicStore %cell %uint_2 %uint_0 %int_1").refused("atomic.value-type");
    case.body("%a = OpAtomicCompareExchange %uint %cell %uint_2 %uint_0 %uint_0 %uint_1 %int_1")
        .refused("atomic.value-type");
}

#[test]
fn only_shared_memory_is_atomic() {
    with_cell(&shader("spv1.3", "GLCompute"), "Private", "%uint").body(ADD).refused("atomic.storage-class");
    with_cell(&shader("vulkan1.1", "GLCompute"), "Private", "%uint").body(ADD).refused("04686");
    let local = |case: Case| {
        case.declare("%cell_type = OpTypePointer Function %uint")
            .body("%cell = OpVariable %cell_type Function")
            .body(ADD)
    };
    local(kernel("opencl1.2")).valid();
    local(shader("spv1.3", "GLCompute")).refused("atomic.storage-class");
}

#[test]
fn wide_integers_and_floats_need_their_capabilities() {
    let case = shader("spv1.3", "GLCompute");
    let long = with_cell(&case.capability("Int64").declare("%long = OpTypeInt 64 0"), "Workgroup", "%long");
    let long = long.body("%a = OpAtomicLoad %long %cell %uint_2 %uint_0");
    long.refused("atomic.capability");
    long.capability("Int64Atomics").valid();

    let float = with_cell(&case.extension("SPV_EXT_shader_atomic_float_add"), "Workgroup", "%float");
    let float = float.body("%a = OpAtomicFAddEXT %float %cell %uint_2 %uint_0 %float_1");
    float.capability("AtomicFloat32AddEXT").valid();
    float.capability("AtomicFloat64AddEXT").refused("atomic.capability");
}

#[test]
fn a_flag_is_a_word() {
    const SET: &str = "%a = OpAtomicFlagTestAndSet %bool %cell %uint_2 %uint_0";
    with_cell(&kernel("spv1.2"), "Workgroup", "%uint").body(SET).valid();
    with_cell(&kernel("spv1.2"), "Workgroup", "%float").body(SET).refused("atomic.pointer");
}
