//! Each bad input gets status 1 and a message that names the cause, and leaves an existing output as it was.

use std::fs::{self, File};

use crate::modules::{BLUR, binary_of, blur_with, words_of};
use crate::support::{Run, Sandbox, bytes_of};

#[track_caller]
fn refuses(input: impl AsRef<[u8]>, phrases: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("bad.spv", input).write("out.glsl", "as it was");
    let message =
        sandbox.run("convert bad.spv -o out.glsl").fails(1, &[&["error: bad.spv: ", "help: "], phrases].concat());
    assert_eq!(sandbox.read("out.glsl"), b"as it was");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2, "a file was left behind");
    message
}

fn blur_with_word(index: usize, word: u32) -> Vec<u8> {
    let mut words = words_of(BLUR);
    words[index] = word;
    bytes_of(&words)
}

#[test]
fn an_empty_file() {
    refuses("", &["empty"]);
    Sandbox::new().pipe(b"", "convert - --to glsl").fails(1, &["standard input: ", "empty"]);
}

#[test]
fn a_truncated_file() {
    let binary = binary_of(BLUR);
    // In the header, in a word, and in an instruction.
    for length in [2, 12, 23, 24, binary.len() - 12] {
        refuses(&binary[..length], &["truncated"]);
    }
    // Between instructions.
    refuses(&binary[..binary.len() - 4], &["OpFunctionEnd"]);
    refuses(&binary[..20], &[]);
}

#[test]
fn a_zero_word_count() {
    refuses(blur_with_word(5, 17), &["OpCapability", "word count of zero", "word 5"]);
}

#[test]
fn a_wrong_magic_number() {
    refuses(blur_with_word(0, 0xdead_beef), &["magic number 0xdeadbeef"]);
}

#[test]
fn source_given_by_mistake() {
    refuses(include_str!("../../../../examples/blur.frag"), &["GLSL source", "glslang"]);
    refuses("float4 main() : SV_Target { return 0; }", &["text, not a SPIR-V binary", "DXC"]);
}

#[test]
fn a_dxil_container_given_by_mistake() {
    refuses([b"DXBC".as_slice(), &[0; 16], &[1, 0, 0, 0, 32, 0, 0, 0, 0, 0, 0, 0]].concat(), &["DXIL", "-spirv"]);
}

#[test]
fn an_id_bound_of_four_billion() {
    refuses(blur_with_word(3, 4_000_000_000), &["bound", "4000000000"]);
}

#[test]
fn an_undefined_id() {
    let module = binary_of(&blur_with("OpFDiv %vec4 %37 %39", "OpFDiv %vec4 %37 %nowhere"));
    refuses(module, &["defined", "= OpFDiv %"]);
}

#[test]
fn a_wrongly_typed_id() {
    // A type for a value, a value for a type, a value for a pointer, and a value of another type.
    for (old, new, shown) in [
        ("OpFDiv %vec4 %37 %39", "OpFDiv %vec4 %37 %float", "= OpFDiv %"),
        ("OpFDiv %vec4 %37 %39", "OpFDiv %float_0 %37 %39", "= OpFDiv %"),
        ("OpStore %color %40", "OpStore %39 %40", "OpStore %"),
        ("OpStore %color %40", "OpStore %color %38", "OpStore %"),
        ("OpFDiv %vec4 %37 %39", "OpFDiv %vec4 %37 %int_1", "= OpFDiv %"),
    ] {
        refuses(binary_of(&blur_with(old, new)), &[shown]);
    }
}

#[test]
fn a_fault_in_assembly() {
    refuses("OpCapability Shader\n  OpExtensoin \"x\"\n", &["bad.spv:2:3", "OpExtensoin \"x\"", "`OpExtension`"]);
}

#[test]
fn a_missing_file() {
    Sandbox::new().run("convert gone.spv --to glsl").fails(1, &["gone.spv: cannot be read"]);
}

#[test]
fn a_file_past_the_limit() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("huge.spv")).unwrap().set_len((256 << 20) + 1).unwrap();
    sandbox.run("convert huge.spv --to glsl").fails(1, &["limit of 256 MiB"]);
    let stream = File::open(sandbox.path("huge.spv")).unwrap();
    Run::of(sandbox.command("convert - --to glsl").stdin(stream)).fails(1, &["limit of 256 MiB"]);
}

#[test]
fn a_message_quotes_the_source_line_and_the_instruction() {
    let module = blur_with("%40 = OpFDiv %vec4 %37 %39", "OpLine %file 2 11\n%40 = OpFDiv %vec4 %37 %nowhere");
    let source = "%file = OpString \"blur.frag\"\nOpSource GLSL 450 %file \"void main() {\n\tcolor =  sum/taps ;\"\n";
    let module = module.replacen("OpName", &format!("{source}OpName"), 1);
    refuses(
        binary_of(&module),
        &["--> blur.frag:2:11\n", "2 |  color =  sum/taps ;\n  |           ^^^^^^^^\n", "OpFDiv"],
    );
}

#[test]
fn names_from_a_module_cannot_steer_a_terminal() {
    let evil = "\x1b]0;title\x07\u{9b}2J\r\u{202e}";
    let module = blur_with("%40 = OpFDiv %vec4 %37 %39", "OpLine %file 1 0\n%40 = OpFDiv %vec4 %37 %nowhere");
    let source =
        format!("%file = OpString \"{evil}\"\nOpSource GLSL 450 %file \"{evil}x\"\nOpName %nowhere \"{evil}\"\n");
    let message = refuses(binary_of(&module.replacen("OpName", &format!("{source}OpName"), 1)), &[]);
    // Standard error is a pipe here, which would have lost raw escapes instead of showing them.
    assert_eq!(message.matches(r"\u{1b}]0;title\u{7}\u{9b}2J\r\u{202e}").count(), 2, "{message}");
    assert!(!message.contains(|character: char| character.is_control() && character != '\n'), "{message:?}");
}
