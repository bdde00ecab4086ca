//! The memory semantics of atomics and barriers.

use spirula_grammar::{Capability, Code, MemoryModel, MemorySemantics as Bits, Scope};

use crate::fault::Check;
use crate::module::Inst;

const ACQUIRES: Bits = Bits(Bits::Acquire.0 | Bits::AcquireRelease.0);
const RELEASES: Bits = Bits(Bits::Release.0 | Bits::AcquireRelease.0);
const ORDERS: Bits = Bits(ACQUIRES.0 | RELEASES.0 | Bits::SequentiallyConsistent.0);
/// The storage classes that Vulkan orders.
const STORAGE: Bits =
    Bits(Bits::UniformMemory.0 | Bits::WorkgroupMemory.0 | Bits::ImageMemory.0 | Bits::OutputMemory.0);

const ORDER: &str = "semantics.order";
const AVAILABILITY: &str = "semantics.availability";
const UNEQUAL: &str = "semantics.unequal";

const CAPABILITIES: [(Bits, Capability); 5] = [
    (Bits::UniformMemory, Capability::Shader),
    (Bits::OutputMemory, Capability::VulkanMemoryModel),
    (Bits::MakeAvailable, Capability::VulkanMemoryModel),
    (Bits::MakeVisible, Capability::VulkanMemoryModel),
    (Bits::Volatile, Capability::VulkanMemoryModel),
];

/// Whether Vulkan's stricter rules apply. Its memory model brings them to any environment.
fn is_strict(inst: Inst<'_>) -> bool {
    inst.module.is_vulkan() || inst.module.memory_model == MemoryModel::Vulkan
}

/// Checks the memory scope in argument `index` and the semantics after it, and gives those if they are known.
pub(super) fn scope_and_semantics(inst: Inst<'_>, index: usize) -> Check<Option<Bits>> {
    inst.memory_scope(inst.arg(index))?;
    semantics(inst, index, index + 1)
}

/// Checks the scope and the two semantics of a compare-and-exchange.
pub(super) fn equal_and_unequal(inst: Inst<'_>) -> Check {
    let equal = scope_and_semantics(inst, 1)?;
    let Some(unequal) = semantics(inst, 1, 3)? else { return Ok(()) };
    let rule = (UNEQUAL, "StandaloneSpirv-UnequalMemorySemantics-10875");
    ensure!(!unequal.intersects(RELEASES), inst, rule, "a comparison that fails writes nothing, so cannot release");
    // As in `spirv-val`, semantics that are not known count as relaxed.
    let equal = equal.unwrap_or(Bits::Relaxed);

    let is_sequential = |bits: Bits| bits.contains(Bits::SequentiallyConsistent);
    ensure!(
        (is_sequential(equal) || !is_sequential(unequal)) && (equal.intersects(ORDERS) || !unequal.intersects(ORDERS)),
        inst,
        (UNEQUAL, "StandaloneSpirv-UnequalMemorySemantics-10876"),
        "Unequal must not have a stronger memory order than Equal"
    );
    if is_strict(inst) {
        let added = Bits(unequal.0 & !equal.0);
        let rule = (UNEQUAL, "StandaloneSpirv-UnequalMemorySemantics-10877");
        ensure!(!added.intersects(STORAGE), inst, rule, "Unequal must not name a storage class that Equal lacks");
        let rule = (UNEQUAL, "StandaloneSpirv-UnequalMemorySemantics-10878");
        ensure!(!added.contains(Bits::MakeVisible), inst, rule, "Unequal can have MakeVisible only if Equal has it");
        let rule = (UNEQUAL, "StandaloneSpirv-UnequalMemorySemantics-10879");
        let is_alike = equal.contains(Bits::Volatile) == unequal.contains(Bits::Volatile);
        ensure!(is_alike, inst, rule, "Equal and Unequal must both be Volatile, or neither");
    }
    Ok(())
}

fn semantics(inst: Inst<'_>, scope: usize, index: usize) -> Check<Option<Bits>> {
    let word = inst.control_word(inst.arg(index), "memory semantics", ["semantics.type", "semantics.not-constant"])?;
    let Some(bits) = word.map(Bits) else { return Ok(None) };
    for (bit, needed) in CAPABILITIES {
        if bits.contains(bit) && !inst.module.has(needed) {
            fail!(inst, "semantics.capability", "the memory semantics {bit:?} need the {needed} capability");
        }
    }
    order(inst, bits)?;
    if is_strict(inst) {
        vulkan_order(inst, bits, inst.operand(scope).int_value())?;
    }
    flags(inst, bits)?;
    Ok(Some(bits))
}

fn order(inst: Inst<'_>, bits: Bits) -> Check {
    let code = inst.code();
    let rule = (ORDER, "StandaloneSpirv-MemorySemantics-10865");
    ensure!((bits.0 & ORDERS.0).count_ones() <= 1, inst, rule, "memory semantics can have only one memory order");
    if bits.contains(Bits::SequentiallyConsistent) {
        let rule = (ORDER, "StandaloneSpirv-MemorySemantics-10866");
        ensure!(!is_strict(inst), inst, rule, "Vulkan and its memory model have no SequentiallyConsistent order");
    }
    let (forbidden, vuid) = match code {
        Code::AtomicStore | Code::AtomicFlagClear => (ACQUIRES, "StandaloneSpirv-MemorySemantics-10867"),
        Code::AtomicLoad => (RELEASES, "StandaloneSpirv-MemorySemantics-10868"),
        Code::ControlBarrierArriveEXT if is_strict(inst) => (ACQUIRES, "StandaloneSpirv-MemorySemantics-13556"),
        Code::ControlBarrierWaitEXT if is_strict(inst) => (RELEASES, "StandaloneSpirv-MemorySemantics-13557"),
        _ => return Ok(()),
    };
    let order = Bits(bits.0 & forbidden.0);
    ensure!(order.0 == 0, inst, (ORDER, vuid), "{code} cannot have the memory order {order:?}");
    Ok(())
}

fn vulkan_order(inst: Inst<'_>, bits: Bits, scope: Option<u64>) -> Check {
    let has_storage = bits.intersects(STORAGE);
    if bits.intersects(ORDERS) {
        let rule = ("semantics.storage", "StandaloneSpirv-MemorySemantics-10870");
        ensure!(has_storage, inst, rule, "a memory order needs uniform, workgroup, image or output memory to apply to");
        let rule = (ORDER, "StandaloneSpirv-None-04641");
        let is_shared = scope != Some(Scope::Invocation.0.into());
        ensure!(is_shared, inst, rule, "with the memory scope Invocation, the memory order must be Relaxed");
    } else {
        let rule = (ORDER, "StandaloneSpirv-MemorySemantics-10869");
        ensure!(inst.code() != Code::MemoryBarrier, inst, rule, "OpMemoryBarrier must acquire or release");
        let rule = ("semantics.storage", "StandaloneSpirv-MemorySemantics-10871");
        ensure!(!has_storage, inst, rule, "memory semantics that name a storage class must acquire or release");
    }
    Ok(())
}

fn flags(inst: Inst<'_>, bits: Bits) -> Check {
    if bits.contains(Bits::MakeAvailable) {
        let rule = (AVAILABILITY, "StandaloneSpirv-MemorySemantics-10872");
        ensure!(bits.intersects(RELEASES), inst, rule, "MakeAvailable needs the order Release or AcquireRelease");
    }
    if bits.contains(Bits::MakeVisible) {
        let rule = (AVAILABILITY, "StandaloneSpirv-MemorySemantics-10873");
        ensure!(bits.intersects(ACQUIRES), inst, rule, "MakeVisible needs the order Acquire or AcquireRelease");
    }
    if bits.contains(Bits::Volatile) {
        let rule = ("semantics.volatile", "StandaloneSpirv-MemorySemantics-13551");
        ensure!(super::atomics::rule(inst.code()).is_some(), inst, rule, "only atomics can be Volatile, not barriers");
    }
    Ok(())
}
