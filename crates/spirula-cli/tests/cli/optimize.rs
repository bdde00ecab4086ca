//! `spirula opt` and `convert -O`.

use spirula::opt::{Goal, Options, optimize};

use crate::modules::{BLUR, KERNEL, binary_of};
use crate::support::Sandbox;

fn binary() -> Vec<u8> {
    binary_of(&format!("; SPIR-V\n; Version: 1.0\n{BLUR}"))
}

fn blur() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/blur.spv", binary());
    sandbox
}

#[test]
fn each_level_gives_what_the_library_does() {
    let (sandbox, mut small) = (blur(), Options::new(Goal::Size));
    small.strip_debug = true;
    for (flags, options) in [("-O", Options::new(Goal::Speed)), ("--strip-debug -Os --compact-ids", small)] {
        let expected = optimize(&binary(), &options).unwrap();
        assert!(expected.len() < binary().len());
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
    let (sandbox, command) = (blur(), "opt in/blur.spv -O -o - --max-local-variables 1");
    sandbox.run(command).fails(1, &["variables"]);
    assert!(!sandbox.run(&format!("{command} --skip-validation")).bytes().is_empty());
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

#[test]
fn a_value_that_makes_the_module_invalid_is_refused() {
    let module = br#"spir 1
        entry GLCompute "main" = @main
        const @count: u32 = spec 2 [SpecId(0)]
        struct $Data [BufferBlock] { first: array<u32,@count,stride=4> [Offset(0)], second: u32 [Offset(8)] }
        var @data: ptr<Uniform,$Data> [DescriptorSet(0), Binding(0)]
        fn @main() {
            mode LocalSize(1, 1, 1)
            %1: ptr<Uniform,u32> = AccessChain @data, 1
            Store %1, 0u
            Return
        }"#;
    let run = |count| Sandbox::new().pipe(module, &format!("opt -o - --target-env vulkan1.0 --spec count={count}"));
    assert!(!run(1).bytes().is_empty());
    run(3).fails(2, &["the result would be invalid"]);
}
