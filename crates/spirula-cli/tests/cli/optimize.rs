//! `spirula opt` and `convert -O`.

use spirula::opt::{Goal, Options, optimize};

use crate::modules::{BLUR, KERNEL, binary_of, blur_with};
use crate::support::Sandbox;

fn blur() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/blur.spv", binary_of(BLUR));
    sandbox
}

#[test]
fn each_level_gives_what_the_library_does() {
    let (sandbox, mut small) = (blur(), Options::new(Goal::Size));
    small.strip_debug = true;
    for (flags, options) in [("-O", Options::new(Goal::Speed)), ("--strip-debug -Os --compact-ids", small)] {
        let expected = optimize(&binary_of(BLUR), &options).unwrap();
        assert!(expected.len() < binary_of(BLUR).len());
        assert_eq!(sandbox.run(&format!("opt {flags} in/blur.spv -o -")).bytes(), expected);
        assert_eq!(sandbox.run(&format!("opt in --out-dir out {flags}")).text(), "");
        assert_eq!(sandbox.read("out/blur.spv"), expected);
    }
}

#[test]
fn chosen_passes_run_and_are_timed() {
    let sandbox = blur();
    let report = sandbox.run("opt in/blur.spv -o out.spv --passes promote,dead-code --time-report").fails(0, &[]);
    let steps: Vec<_> = report.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(steps, ["step", "validate", "lift", "promote", "dead-code", "verify", "lower", "total"]);
    assert!(sandbox.run("dis out.spv").text().contains("OpPhi"));
    sandbox.run("opt in/blur.spv -o out.spv --passes promot").fails(2, &["promote"]);
}

#[test]
fn a_flag_that_only_spirv_opt_has_is_refused_by_name() {
    let sandbox = blur();
    sandbox.run("opt in/blur.spv -o out.spv --merge-return").fails(2, &["--merge-return is a flag of spirv-opt"]);
    sandbox.run("opt in/blur.spv -o out.spv --scalar-replacement=8").fails(2, &["--passes split"]);
    sandbox.run("opt in/blur.spv -o out.spv -Oconfig=flags.txt").fails(2, &["-Oconfig is a flag of spirv-opt"]);
    assert!(!sandbox.path("out.spv").exists());
}

#[test]
fn the_input_is_validated_unless_that_is_skipped() {
    let (sandbox, invalid) = (Sandbox::new(), blur_with("OriginUpperLeft", "OriginLowerLeft"));
    sandbox.pipe(invalid.as_bytes(), "opt -O -o - --target-env vulkan1.3").fails(1, &["OriginLowerLeft"]);
    assert!(
        !sandbox.pipe(invalid.as_bytes(), "opt -O -o - --target-env vulkan1.3 --skip-validation").bytes().is_empty()
    );
    sandbox.pipe(KERNEL.as_bytes(), "opt -O -o -").fails(3, &["OpenCL"]);
}

#[test]
fn bindings_move() {
    let sandbox = blur();
    assert_eq!(sandbox.run("opt in/blur.spv -o out.spv --switch-descriptorset=0:6").text(), "");
    assert!(sandbox.run("dis out.spv").text().contains("DescriptorSet 6"));
    assert_eq!(sandbox.run("opt in/blur.spv -o out.spv --move-binding 0.0:2.9").text(), "");
    assert!(sandbox.run("dis out.spv").text().contains("Binding 9"));
    sandbox.run("opt in/blur.spv -o out.spv --move-binding 0:2").fails(2, &["as in 0.3:1.0"]);
}

#[test]
fn convert_optimizes_first() {
    let sandbox = blur();
    assert!(sandbox.run("convert in/blur.spv --to ir").text().contains("Variable Function"));
    for level in ["-O", "-Os"] {
        assert!(!sandbox.run(&format!("convert {level} in/blur.spv --to ir")).text().contains("Variable Function"));
    }
}
