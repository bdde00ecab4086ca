//! The queries that go beyond one row of a table.

use spirula_grammar::*;

#[test]
fn implied_capabilities_are_transitive() {
    use Capability as C;
    let implied: Vec<_> = C::UniformAndStorageBuffer16BitAccess.implied().iter().collect();
    assert_eq!(implied, [C::StorageBuffer16BitAccess]);
    assert_eq!(C::MultiViewport.implied(), [C::Matrix, C::Shader, C::Geometry].into_iter().collect());
    assert!(C(999_999).implied().is_empty());
}

#[test]
fn a_set_holds_every_known_capability_and_no_other() {
    let all = || Capability::KIND.table().entries().iter().map(|entry| Capability(entry.value()));
    let mut set = CapabilitySet::new();
    all().for_each(|capability| set.declare(capability));
    assert!(set.iter().eq(all()));
    assert!(!set.insert(Capability(999_999)) && !set.contains(Capability(999_999)));
}

#[test]
fn extensions_enable_capabilities() {
    let enabled: Vec<_> = Capability::enabled_by("SPV_KHR_variable_pointers").collect();
    assert_eq!(enabled, [Capability::VariablePointersStorageBuffer, Capability::VariablePointers]);
    assert_eq!(Capability::enabled_by("SPV_unheard_of").count(), 0);
    assert!(extensions().is_sorted() && extensions().contains(&"SPV_KHR_storage_buffer_storage_class"));
}

#[test]
fn link_names_go_both_ways() {
    assert_eq!(BuiltIn::WorkgroupId.link_name().unwrap().to_string(), "__spirv_BuiltInWorkgroupId");
    assert_eq!(BuiltIn::from_link_name("__spirv_BuiltInSubgroupEqMaskKHR"), Some(BuiltIn::SubgroupEqMask));
    assert_eq!(BuiltIn::from_link_name("WorkgroupId"), None);
    assert!(BuiltIn(999_999).link_name().is_none());
}

#[test]
fn masks_split_into_bits_and_enumerants_do_not() {
    let names = |kind: OperandKind, value| kind.parts(value).map(|it| it.map(Entry::name)).collect::<Vec<_>>();
    assert_eq!(names(OperandKind::MemoryAccess, 3 | 1 << 30), [Ok("Volatile"), Ok("Aligned"), Err(1 << 30)]);
    assert_eq!(names(OperandKind::MemoryAccess, 0), []);
    assert_eq!(names(OperandKind::StorageClass, 3), [Ok("Output")]);
    assert_eq!(names(OperandKind::StorageClass, 0), [Ok("UniformConstant")]);
    assert_eq!(OperandKind::MemoryAccess.parse("Aligned|Volatile"), Some(3));
    assert_eq!(OperandKind::StorageClass.parse("Input|Output"), None);
}

#[test]
fn slips_get_suggestions() {
    let opcodes = Code::table();
    assert_eq!(opcodes.suggest("opfadd"), Some("OpFAdd"));
    assert_eq!(opcodes.suggest("OpAccesChain"), Some("OpAccessChain"));
    assert_eq!(opcodes.suggest("OpTraceRay"), Some("OpTraceRayKHR"));
    assert_eq!(opcodes.suggest(&"x".repeat(100_000)), None);
    assert_eq!(opcodes.suggest(""), None);
    assert_eq!(StorageClass::KIND.table().suggest("Unifrom"), Some("Uniform"));
    assert_eq!(opcodes.by_name_ignoring_case("OPLOAD").map(Entry::name), Some("OpLoad"));
}

#[test]
fn an_entry_point_is_chosen_by_its_exact_name_and_any_spelling_of_its_stage() {
    use spirula_grammar::{EntryChoice, ExecutionModel as Model};
    let entries = [("main", Model::GLCompute), ("main", Model::Vertex), ("main:vertex", Model::Fragment)];
    let chosen = |text| {
        let choice = EntryChoice::new(text, entries.map(|entry| entry.0));
        entries.map(|(name, model)| choice.matches(name, model))
    };
    assert_eq!(chosen("main"), [true, true, false]);
    assert_eq!(chosen("main:Compute"), [true, false, false]);
    assert_eq!(chosen("main:glcompute"), [true, false, false]);
    assert_eq!(chosen("main:vertex"), [false, false, true]);
    assert_eq!(chosen("main:vertex:fragment"), [false, false, true]);
    assert_eq!(chosen("MAIN:compute"), [false; 3]);
}
