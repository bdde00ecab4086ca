//! `convert --to msl`

use crate::modules::BLUR;
use crate::support::Sandbox;

#[test]
fn the_extension_picks_the_target_and_the_flags_reach_the_text_and_the_map() {
    let sandbox = Sandbox::new();
    sandbox.write("blur.spvasm", BLUR);
    sandbox.run("convert blur.spvasm -o blur.metal --map map.json --metal-version 2.4 --metal-platform ios --argument-buffers").text();
    let [text, map] = ["blur.metal", "map.json"].map(|it| String::from_utf8(sandbox.read(it)).unwrap());
    assert!(
        text.starts_with("// xcrun -sdk iphoneos metal -std=ios-metal2.4\n") && text.contains("[[id(0)]]"),
        "{text}"
    );
    assert!(map.contains("\"entry_point\": \"main0\"") && map.contains("\"group\": 0"), "{map}");
}

#[test]
fn wrong_options_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("blur.spvasm", BLUR);
    for (flags, phrase) in [
        ("--to glsl --argument-buffers", "only the target msl"),
        ("--to msl --metal-version 2.2", "2.3, 2.4, or 3.0 to 3.2"),
        ("--to msl --metal-platform tv", "macos or ios"),
        ("--to msl --metal-slot 0:0=t3", "0:1=texture3"),
    ] {
        sandbox.run(&format!("convert blur.spvasm {flags}")).fails(2, &[phrase]);
    }
}
