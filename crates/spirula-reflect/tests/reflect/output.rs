//! The three forms of output. `UPDATE_EXPECT=1` refreshes the files that they are compared with.

use std::fmt::Write;
use std::process::Command;

use expect_test::expect_file;
use serde_json::Value;
use spirula_reflect::{JSON_SCHEMA, Options, Reflection, to_json, to_rust, to_table};

use crate::{SCENE, Shader, bound, reflect};

const HOSTILE: [&str; 14] = [
    "",
    "_",
    "self",
    "Self",
    "crate",
    "gen",
    "u32",
    "Padded",
    "1st",
    "a",
    "A",
    "a_2",
    "*/\n\u{1b}[2J\u{9b}",
    "\u{202e}é",
];

fn scene() -> Reflection {
    reflect(SCENE, &Options::default()).unwrap()
}

/// Each awkward name on a block, a variable and a member, in layouts that Rust would not choose.
fn awkward() -> Reflection {
    let mut globals = "OpDecorate %wide ArrayStride 16 OpDecorate %odd ArrayStride 12 OpDecorate %rest ArrayStride 16
        %wide = OpTypeArray %float %c3 %odd = OpTypeArray %double %c2 %rest = OpTypeRuntimeArray %vec2\n"
        .to_owned();
    let members = ["%float", "%double", "%wide", "%uint", "%odd"].into_iter().chain(["%uint"; 8]).chain(["%rest"]);
    let (members, offsets) =
        (members.collect::<Vec<_>>().join(" "), [0, 4, 16, 52, 56, 112, 108, 104, 100, 96, 92, 88, 84, 128]);
    for (n, name) in (0..).zip(HOSTILE) {
        write!(globals, "OpName %b{n} \"{name}\" OpName %v{n} \"{name}\" %b{n} = OpTypeStruct {members}").unwrap();
        for (member, (name, offset)) in HOSTILE.iter().zip(offsets).enumerate() {
            writeln!(
                globals,
                " OpMemberName %b{n} {member} \"{name}\" OpMemberDecorate %b{n} {member} Offset {offset}"
            )
            .unwrap();
        }
        globals += &bound(&format!("v{n}"), n, "StorageBuffer", &format!("%b{n}"));
    }
    Shader { globals: &globals, ..Shader::default() }.reflect()
}

/// What rustc has against this text.
pub(crate) fn complaints(source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("generated.rs");
    std::fs::write(&file, source).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "-Dwarnings", "--out-dir"]);
    let output = rustc.arg(folder.path()).arg(file).output().unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty());
    String::from_utf8(output.stderr).unwrap()
}

/// The keywords that the schema uses. Unlike the schema, this also refuses a field that it does not list.
fn conforms(value: &Value, schema: &Value, root: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let has_type = |ty: &Value| match value {
        Value::Null => ty == "null",
        Value::Bool(_) => ty == "boolean",
        Value::Number(number) => ty == "number" || (ty == "integer" && number.is_u64()),
        Value::String(_) => ty == "string",
        Value::Array(items) => ty == "array" && items.iter().all(|item| conforms(item, &schema["items"], root)),
        Value::Object(fields) => {
            let is_listed = |(key, field)| schema["properties"].get(key).is_some_and(|it| conforms(field, it, root));
            ty == "object" && fields.len() == list(&schema["required"]).len() && fields.iter().all(is_listed)
        }
    };
    match schema["$ref"].as_str() {
        Some(reference) => conforms(value, root.pointer(&reference[1..]).unwrap(), root),
        None if schema["anyOf"].is_array() => list(&schema["anyOf"]).iter().any(|it| conforms(value, it, root)),
        None if schema["enum"].is_array() => list(&schema["enum"]).contains(value),
        None => list(&schema["type"]).iter().any(has_type),
    }
}

#[test]
fn the_table_and_the_rust_are_as_recorded() {
    expect_file!["scene.txt"].assert_eq(&to_table(&[("scene.spv", &scene())]));
    expect_file!["scene.rs.txt"].assert_eq(&to_rust(&[("scene.spv", &scene())]));
}

#[test]
fn json_follows_its_schema() {
    let schema: Value = serde_json::from_str(JSON_SCHEMA).unwrap();
    let mut json: Value = serde_json::from_str(&to_json(&[("a", &awkward()), ("b", &scene())])).unwrap();
    assert!(conforms(&json, &schema, &schema));

    // The second module's indices count from the start of the shared lists.
    let (entry, at) = (&json["entry_points"][1], |index: &Value| index.as_u64().unwrap() as usize);
    assert_eq!(json["types"][at(&entry["push_constants"]["type"])]["name"], "Push");
    assert_eq!(json["resources"][at(&entry["sampler_pairs"][0]["sampler"])]["name"], "linear");
    assert_eq!([&entry["push_constants"]["offset"], &entry["push_constants"]["size"]], [16, 12]);
    assert_eq!(json["resources"][12]["name"], HOSTILE[12]);

    json["entry_points"][0]["stage"] = "pixel".into();
    assert!(!conforms(&json, &schema, &schema));
}

#[test]
fn no_name_reaches_the_terminal_as_an_escape() {
    for print in [to_table, to_json, to_rust] {
        let text = print(&[(HOSTILE[12], &awkward()), (HOSTILE[13], &scene())]);
        assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text}");
    }
}

#[test]
fn any_name_and_any_layout_compiles() {
    let (awkward, scene) = (awkward(), scene());
    let modules = [("dir/fn.spv", &awkward), ("other/fn.spv", &scene), ("-", &Shader::default().reflect())];
    assert_eq!(complaints(&to_rust(&modules)), "");
}

#[test]
fn a_wrong_offset_does_not_compile() {
    let wrong = to_rust(&[("", &scene())]).replace("pub gain: f32", "pub more: u8, pub gain: f32");
    assert!(complaints(&wrong).contains("assertion failed"));
}
