//! The generated tables answer by value and by name, and keep what they do not know.

use spirula_grammar::*;

fn all_tables() -> impl Iterator<Item = &'static Table> {
    let kinds = OperandKind::ALL.iter().map(|kind| kind.table());
    kinds.chain(ExtSet::ALL.iter().map(|set| set.table())).chain([Code::table()])
}

#[test]
fn every_entry_is_found_by_value_name_and_alias() {
    for table in all_tables() {
        for entry in table.entries() {
            assert_eq!(table.by_value(entry.value()), Some(entry));
            for name in entry.aliases().iter().chain([&entry.name()]) {
                assert_eq!(table.by_name(name), Some(entry), "{name}");
            }
            assert_eq!(entry.operands().len(), entry.operand_names().count());
        }
    }
}

#[test]
fn the_opcode_index_agrees_with_the_table() {
    let known = (0..=u16::MAX).map(Code).filter_map(|code| Some((code, code.entry()?)));
    let mut count = 0;
    for (code, entry) in known {
        let has = |kind| entry.operands().iter().any(|operand| operand.kind == kind);
        assert_eq!(entry.value(), u32::from(code.0));
        assert_eq!(
            (code.has_result(), code.has_result_type()),
            (has(OperandKind::IdResult), has(OperandKind::IdResultType))
        );
        count += 1;
    }
    assert_eq!(count, 876);
}

#[test]
fn unknown_values_keep_their_bits() {
    assert_eq!(Code(0xfffe).to_string(), "opcode 65534");
    assert_eq!(StorageClass(77).to_string(), "77");
    assert_eq!(
        (MemoryAccess::Volatile | MemoryAccess::Aligned | MemoryAccess(1 << 30)).to_string(),
        "Volatile|Aligned|0x40000000"
    );
}

#[test]
fn versioned_sets_are_found_by_prefix() {
    assert_eq!(ExtSet::from_name("NonSemantic.ClspvReflection.6"), Some(ExtSet::ClspvReflection));
    assert_eq!(ExtSet::from_name("NonSemantic.Shader.DebugInfo.100"), Some(ExtSet::ShaderDebugInfo100));
    assert_eq!(ExtSet::from_name("GLSL.std.451"), None);
}
