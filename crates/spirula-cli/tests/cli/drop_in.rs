//! The binary under the names of Khronos' tools. `cargo xtask conform drop-in` compares it with them.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::modules::{BLUR, KERNEL, binary_of, compute, function};
use crate::support::{Run, Sandbox};

struct Tools(Sandbox);

impl Tools {
    /// With the module as `in.spvasm` and `in.spv`.
    fn new(module: &str) -> Self {
        let sandbox = Sandbox::new();
        for tool in ["spirv-as", "spirv-dis", "spirv-val", "spirv-opt", "spirv-link"] {
            symlink(env!("CARGO_BIN_EXE_spirula"), sandbox.path(tool)).unwrap();
        }
        sandbox.write("in.spvasm", module).write("in.spv", binary_of(module));
        Self(sandbox)
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(self.0.path(words.next().unwrap()));
        command.current_dir(self.0.path("")).args(words);
        command
    }

    fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The result of `spirv-opt`, as assembly.
    #[track_caller]
    fn optimized(&self, flags: &str) -> String {
        assert_eq!(self.run(&format!("spirv-opt in.spv {flags} -o out.spv")).text(), "");
        self.run("spirv-dis out.spv").text()
    }
}

/// It has a binding and three constants, and uses none.
fn unused() -> String {
    let annotations = "OpName %count \"count\" OpName %on \"on\" OpName %scale \"scale\"
        OpDecorate %image DescriptorSet 0 OpDecorate %image Binding 5
        OpDecorate %count SpecId 0 OpDecorate %on SpecId 1 OpDecorate %scale SpecId 2";
    let declarations = "%sampler = OpTypeSampler %pointer = OpTypePointer UniformConstant %sampler
        %image = OpVariable %pointer UniformConstant %float = OpTypeFloat 32
        %count = OpSpecConstant %int 3 %on = OpSpecConstantFalse %bool %scale = OpSpecConstant %float 1";
    compute(annotations, declarations, "", "")
}

#[test]
fn the_default_files_and_streams_are_theirs() {
    let tools = Tools::new(BLUR);
    let binary = Run::piping(BLUR.as_bytes(), &mut tools.command("spirv-as -o -")).bytes();
    assert_eq!(tools.run("spirv-as in.spvasm").text(), "");
    assert_eq!(tools.0.read("out.spv"), binary);
    assert_eq!(Run::piping(&binary, &mut tools.command("spirv-dis")).text(), tools.0.run("dis out.spv").text());
    assert_eq!(Run::piping(&binary, &mut tools.command("spirv-val")).text(), "");
    assert!(Run::piping(&binary, &mut tools.command("spirv-opt -Os -o -")).bytes().len() < binary.len());
    assert_eq!(tools.run("spirv-link in.spv --target-env vulkan1.0").text(), "");
    assert_eq!(tools.0.read("out.spv"), tools.0.run("link in.spv -o -").bytes());
    assert_eq!(tools.run("spirv-dis in.spv -o in.spv --raw-id=true --no-header=false").text(), "");
    assert_eq!(tools.0.read("in.spv"), tools.0.run("dis in.spvasm --raw-id").bytes());
}

#[test]
fn the_exit_statuses_are_theirs() {
    let tools = Tools::new(BLUR);
    tools.0.write("short.spv", &binary_of(BLUR)[..24]).write("odd.spv", &binary_of(BLUR)[..23]);
    tools
        .0
        .write("kernel.spv", binary_of(KERNEL))
        .write("late.spv", binary_of(&BLUR.replace("Version: 1.0", "Version: 1.3")));
    for (line, status, phrase) in [
        ("spirv-as in.spv", 251, "binary"),
        ("spirv-as gone", 1, "cannot be read"),
        ("spirv-as --out-dir out in.spvasm", 1, "--out-dir"),
        ("spirv-dis short.spv", 252, "truncated"),
        ("spirv-dis odd.spv", 1, "truncated"),
        ("spirv-val in.spv in.spv", 1, "unexpected"),
        ("spirv-val in.spvasm", 1, "assemble it first"),
        ("spirv-val late.spv --target-env vulkan1.0", 1, "1.3"),
        ("spirv-opt in.spv", 1, "-o"),
        ("spirv-opt late.spv -o out.spv --target-env=vulkan1.0", 1, "1.3"),
        ("spirv-opt kernel.spv -o out.spv", 1, "OpenCL"),
        ("spirv-opt in.spv -o out.spv --legalize-hlsl", 1, "--legalize-hlsl is a flag of spirv-opt"),
        ("spirv-link in.spv --fnvar-targets a.csv", 1, "--fnvar-targets is a flag of spirv-link"),
    ] {
        tools.run(line).fails(status, &[phrase]);
    }
    assert!(!tools.0.path("out.spv").exists());
}

#[test]
fn help_and_version_name_the_tool_and_spirula() {
    let tools = Tools::new(BLUR);
    assert!(tools.run("spirv-val --version").text().starts_with("spirv-val (Spirula "));
    tools.run("spirv-opt --version").fails(0, &["spirv-opt (Spirula "]);
    let help = tools.run("spirv-opt -h").text();
    assert!(help.contains("Usage: spirv-opt") && help.contains("--ssa-rewrite"), "{help}");
}

#[test]
fn a_folder_means_its_spv_files() {
    let tools = Tools::new(BLUR);
    tools.0.write("folder/a.spvasm", "Options");
    assert_eq!(tools.run("spirv-val folder").text(), "");
    tools.0.write("folder/b.spv", binary_of(BLUR)).write("folder/deep/c.spv", "");
    tools.run("spirv-val folder").fails(1, &["c.spv", "1 of 2"]);
}

#[test]
fn passes_run_and_may_come_from_a_file() {
    let tools = Tools::new(BLUR);
    assert!(tools.optimized("--unify-const").contains("%sum = OpVariable"));
    let expected = tools.optimized("--ssa-rewrite --strip-debug --validate-after-all");
    assert!(!expected.contains(" Function\n") && !expected.contains("OpName"));
    tools.0.write("flags", "# --wrap-opkill\n--ssa-rewrite\t--strip-debug\r\n").write("nested", "-Oconfig=flags");
    assert_eq!(tools.optimized("-Oconfig=flags"), expected);
    tools.run("spirv-opt in.spv -o - -Oconfig=nested").fails(1, &["nested: -Oconfig"]);
    tools.run("spirv-opt in.spv -o out.spv --loop-unswitch").fails(0, &["warning: --loop-unswitch is skipped"]);
}

#[test]
fn only_the_flags_that_drop_bindings_there_drop_them_here() {
    let tools = Tools::new(&unused());
    for (flags, is_kept) in [
        ("--eliminate-dead-functions", true),
        ("--freeze-spec-const", true),
        ("-O --preserve-bindings", true),
        ("-O", false),
        ("--eliminate-dead-code-aggressive", false),
    ] {
        assert_eq!(tools.optimized(flags).contains("Binding 5"), is_kept, "{flags}");
    }
    assert!(tools.optimized("--switch-descriptorset=0:1 --switch-descriptorset=1:2").contains("DescriptorSet 2"));
}

#[test]
fn defaults_are_set() {
    let (tools, flag) = (Tools::new(&unused()), "--set-spec-const-default-value");
    let text = tools.optimized(&format!("{flag} 0:-010\t1:true {flag}=2:0x1p-1\t99:1"));
    for line in ["%count = OpSpecConstant %int -8", "%on = OpSpecConstantTrue", "%scale = OpSpecConstant %float 0.5"] {
        assert!(text.contains(line), "{text}");
    }
    for (list, phrase) in [("0:1.5", "does not suit"), ("1:2", "does not suit"), ("0=1", "cannot read")] {
        tools.run(&format!("spirv-opt in.spv -o - {flag} {list}")).fails(1, &[phrase]);
    }
}

#[test]
fn a_promise_about_the_result_is_kept_or_refused() {
    let module = |length| {
        let body: String = (0..length).map(|n| format!("%x{n} = OpIAdd %int %one %one\n")).collect();
        compute("", "", "%a = OpFunctionCall %void %long %b = OpFunctionCall %void %long", &function("long", &body))
    };
    let flags = "--merge-return --inline-entry-points-exhaustive";
    assert!(!Tools::new(&module(100)).optimized(flags).contains("OpFunctionCall"));
    let command = format!("spirv-opt in.spv -o - {flags}");
    Tools::new(&module(3000)).run(&command).fails(1, &["--inline-entry-points-exhaustive cannot be honoured"]);
    let early = "OpSelectionMerge %b None OpBranchConditional %true %a %b %a = OpLabel OpReturn %b = OpLabel";
    Tools::new(&compute("", "", early, "")).run(&command).fails(1, &["--merge-return cannot be honoured"]);
}
