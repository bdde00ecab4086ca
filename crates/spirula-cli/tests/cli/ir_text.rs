//! The IR's text form, as a target and as input.

use crate::modules::{BLUR, binary_of, blur_glsl};
use crate::support::Sandbox;

const TWO: &str = r#"spir 1

entry Vertex "first" = @first
entry Vertex "second" = @second

const @"größe": i32 = spec 111 [SpecId(7)]
var @out: ptr<Output,i32> [Location(0)]

fn @first() {
  Store @out, @"größe" [line(3, "two.vert")]
  Return
}

fn @second() {
  Store @out, 222
  Return
}
"#;

#[test]
fn a_module_gives_the_same_glsl_by_way_of_text() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("blur.spv", binary_of(BLUR)).run("convert blur.spv -o blur.spir").text(), "");
    assert!(sandbox.read("blur.spir").starts_with(b"spir 1\n"));
    assert_eq!(sandbox.run("convert blur.spir --to glsl").bytes(), blur_glsl());
}

#[test]
fn text_is_known_by_its_content_however_it_is_saved() {
    let windows = format!("\u{feff}// Saved by an editor.\n{TWO}").replace('\n', "\r\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for input in [TWO.into(), windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(Sandbox::new().pipe(&input, "convert - --to ir").text(), TWO);
    }
}

#[test]
fn flags_choose_an_entry_point_and_set_a_constant() {
    let text = Sandbox::new().pipe(TWO.as_bytes(), "convert - --to ir --entry first --spec 7=5").text();
    assert!(text.contains("= spec 5\n") && !text.contains("\"second\"") && !text.contains("222"), "{text}");
}

#[test]
fn a_folder_s_text_files_are_modules() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("in/a.spir", TWO).run("convert in --to ir --out-dir out").text(), "");
    assert_eq!(sandbox.read("out/a.spir"), TWO.as_bytes());
}

#[test]
fn the_disassembler_shows_what_the_text_lowers_to() {
    assert!(Sandbox::new().write("a.spir", TWO).run("dis a.spir").text().contains("OpStore %out %int_222"));
}

#[test]
fn faults_of_every_step_are_shown_at_their_line() {
    let run = |text: &[u8]| Sandbox::new().write("a.spir", text).run("convert a.spir --to glsl --entry second");
    let changed = |to: &str| run(TWO.replace("Store @out, 222", to).as_bytes());
    changed("Stor @out, 222").fails(1, &["a.spir", "15 |", "^", "did you mean `Store`?"]);
    changed("Store @out, 2.0").fails(1, &["15 |", "^", "wrong type"]);
    changed("%1: i32 = SatConvertUToS 1\nStore @out, %1").fails(3, &["15 |", "^", "OpSatConvertUToS"]);
    run(b"spir 1\n// gr\xf6\xdfe\n").fails(1, &["2 |", "not UTF-8"]);
}
