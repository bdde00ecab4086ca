//! `spirula explain`.

use crate::support::Sandbox;

fn explain(query: &str) -> String {
    Sandbox::new().run(&format!("explain {query}")).text()
}

#[test]
fn an_opcode_is_found_by_name_in_any_case_and_by_number() {
    let expected = "\
OpLoad: opcode 61
  operands      IdResultType
                IdResult
                Pointer: IdRef
                MemoryAccess (optional)
  versions      1.0 and later
";
    for query in ["OpLoad", "opload", "LOAD", "61", "0x3d"] {
        assert!(explain(query).starts_with(expected), "{query}: {}", explain(query));
    }
}

#[test]
fn every_kind_of_name_is_explained() {
    for (query, phrase) in [
        ("MultiViewport", "implies       Matrix, Shader, Geometry"),
        ("BufferBlock", "versions      1.0 to 1.3"),
        ("OpSDotKHR", "OpSDot: opcode 4450\n  aliases       OpSDotKHR"),
        ("lod|minlod", "Lod|MinLod: ImageOperands 0x82"),
        ("0x82", "Lod|MinLod: ImageOperands 0x82"),
        ("__spirv_BuiltInWorkgroupId", "WorkgroupId: BuiltIn 26"),
        ("spv_khr_variable_pointers", "VariablePointersStorageBuffer, VariablePointers"),
        ("storageclass", "12            StorageBuffer"),
        ("GLSL.std.450", "26            Pow"),
        ("InterpolateAtSample", "capabilities  InterpolationFunction"),
    ] {
        assert!(explain(query).contains(phrase), "{query}: {}", explain(query));
    }
}

#[test]
fn a_slip_gets_a_suggestion() {
    Sandbox::new().run("explain OpAccesChain").fails(1, &["did you mean OpAccessChain"]);
    let message = Sandbox::new().run("explain 99999999999").fails(1, &["`99999999999`"]);
    assert!(!message.contains("did you mean"));
}
