use crate::atomics::with_cell;
use crate::support::{Case, kernel, shader};

const ACQUIRE: u32 = 0x2;
const RELEASE: u32 = 0x4;
const SEQUENTIAL: u32 = 0x10;
const UNIFORM: u32 = 0x40;
const WORKGROUP: u32 = 0x100;
const AVAILABLE: u32 = 0x2000;
const VISIBLE: u32 = 0x4000;
const VOLATILE: u32 = 0x8000;

fn barrier(case: &Case, bits: u32) -> Case {
    case.declare(&format!("%bits = OpConstant %uint {bits}")).body("OpMemoryBarrier %uint_2 %bits")
}

fn vulkan_model(env: &str) -> Case {
    let case = shader(env, "GLCompute").capability("VulkanMemoryModel").extension("SPV_KHR_vulkan_memory_model");
    case.memory_model("Logical Vulkan")
}

#[test]
fn semantics_are_a_constant_word_with_one_order() {
    let case = shader("spv1.3", "GLCompute");
    barrier(&case, SEQUENTIAL).valid();
    barrier(&case, ACQUIRE | RELEASE).refused("semantics.order");
    barrier(&case, RELEASE | AVAILABLE).refused("semantics.capability");
    barrier(&kernel("spv1.2"), ACQUIRE | UNIFORM).refused("semantics.capability");
    case.body("OpMemoryBarrier %uint_2 %float_1").refused("semantics.type");
    case.body("%bits = OpUndef %uint  OpMemoryBarrier %uint_2 %bits").refused("semantics.not-constant");
}

#[test]
fn vulkan_pairs_orders_with_storage() {
    let case = vulkan_model("vulkan1.1");
    barrier(&case, RELEASE | WORKGROUP | AVAILABLE).valid();
    barrier(&case, SEQUENTIAL | WORKGROUP).refused("10866");
    barrier(&case, 0).refused("10869");
    barrier(&case, RELEASE).refused("10870");
    barrier(&case, RELEASE | WORKGROUP | VISIBLE).refused("semantics.availability");
    barrier(&case, RELEASE | WORKGROUP | VOLATILE).refused("semantics.volatile");
}

#[test]
fn the_vulkan_memory_model_is_as_strict_elsewhere() {
    barrier(&vulkan_model("spv1.3"), RELEASE).refused("semantics.storage");
}

#[test]
fn loads_do_not_release_and_stores_do_not_acquire() {
    let case = with_cell(&shader("spv1.3", "GLCompute"), "Workgroup", "%uint");
    case.body("%a = OpAtomicLoad %uint %cell %uint_2 %uint_2  OpAtomicStore %cell %uint_2 %uint_4 %a").valid();
    case.body("%a = OpAtomicLoad %uint %cell %uint_2 %uint_4").refused("semantics.order");
    case.body("OpAtomicStore %cell %uint_2 %uint_2 %uint_1").refused("semantics.order");
}

#[test]
fn a_failed_comparison_is_no_stronger() {
    let compare = |equal: u32, unequal: u32| {
        with_cell(&vulkan_model("vulkan1.1"), "Workgroup", "%uint")
            .declare(&format!("%equal = OpConstant %uint {equal}  %unequal = OpConstant %uint {unequal}"))
            .body("%a = OpAtomicCompareExchange %uint %cell %uint_2 %equal %unequal %uint_1 %uint_0")
    };
    let acquire = ACQUIRE | WORKGROUP;
    compare(RELEASE | WORKGROUP, acquire).valid();
    compare(RELEASE | WORKGROUP, RELEASE | WORKGROUP).refused("semantics.unequal");
    compare(0, acquire).refused("10876");
    compare(acquire, acquire | UNIFORM).refused("10877");
    compare(acquire, acquire | VISIBLE).refused("10878");
    compare(VOLATILE, 0).refused("10879");
}
