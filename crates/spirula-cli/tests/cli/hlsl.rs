//! `convert --to hlsl` and `reflect --directx`

use crate::modules::BLUR;
use crate::support::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("blur.spvasm", BLUR);
    sandbox
}

#[test]
fn the_extension_picks_the_target_and_the_map_names_the_profile() {
    let sandbox = sandbox();
    sandbox.run("convert blur.spvasm -o blur.hlsl --map map.json --shader-model 6.4").text();
    assert!(sandbox.read("blur.hlsl").starts_with(b"// dxc -HV 2021 -T "));
    let map = String::from_utf8(sandbox.read("map.json")).unwrap();
    assert!(map.contains("s_6_4\"") && map.contains("\"class\": \""), "{map}");
}

#[test]
fn wrong_options_are_named() {
    let sandbox = sandbox();
    for (flags, phrase) in [
        ("--to glsl --keep-unused", "only the targets hlsl and dxil"),
        ("--to hlsl --symmetric-depth", "only the GLSL targets move the depth"),
        ("--to hlsl --shader-model 6.9", "5.1, or 6.0 to 6.8"),
        ("--to hlsl --register 0:0=x1", "0:1=t3"),
        ("--to hlsl --semantic 0=A;B", "not an identifier"),
        ("--to hlsl --patch quad,33", "1 to 32"),
    ] {
        sandbox.run(&format!("convert blur.spvasm {flags}")).fails(2, &[phrase]);
    }
}

#[test]
fn reflection_shows_handle_types() {
    let text = sandbox().run("reflect blur.spvasm --directx").text();
    assert!(text.contains("Register") && text.contains("target(\"dx."), "{text}");
}
