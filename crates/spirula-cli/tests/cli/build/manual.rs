//! The manual's examples work.

use std::process::Command;

use super::{CULL, LINKED, NOISE, project};
use crate::support::{Run, Sandbox};

const MANUAL: &str = include_str!("../../../../../docs/build.md");

fn blocks(language: &str) -> Vec<&'static str> {
    MANUAL.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

/// The longer of the two files, with all that it names.
fn example() -> Sandbox {
    let sandbox = project("");
    sandbox.write("spirula.toml", blocks("toml")[1]).write("slots.json", blocks("json")[0]);
    sandbox.write("shaders/lib/noise.spvasm", NOISE).write("shaders/water.frag.spvasm", LINKED);
    sandbox.write("shaders/cull.comp.spvasm", CULL).write("shaders/post/old/broken.spv", "");
    sandbox
}

#[test]
fn the_first_file_and_that_of_the_help_build() {
    let sandbox = project("");
    let help = sandbox.run("build --help").text();
    for text in [blocks("toml")[0], &help[help.find("version = 1").unwrap()..help.find("Usage:").unwrap()]] {
        sandbox.write("spirula.toml", text).run("build -q").bytes();
        assert!(sandbox.string("build/shaders/hlsl/post/blur.frag.hlsl").contains("SampleLevel"));
    }
}

#[test]
fn the_second_file_builds() {
    let sandbox = example();
    sandbox.run("build").fails(0, &["cull.comp.spvasm (web): left out", "17 variants translated"]);
    assert!(sandbox.string("build/shaders/hlsl/post/blur.frag.hlsl").contains("register(t7, space1)"));
}

/// This test starts itself again, as the build script.
#[test]
fn the_build_script_gives_rust_that_runs() {
    const IS_SCRIPT: &str = "SPIRULA_TEST_IS_BUILD_SCRIPT";
    assert!(blocks("rust")[0].contains(r#"spirula::build::Build::new("spirula.toml").run_for_cargo();"#));
    if std::env::var_os(IS_SCRIPT).is_some() {
        return spirula::build::Build::new("spirula.toml").run_for_cargo();
    }
    let sandbox = example();
    let command = |program: std::path::PathBuf| {
        let mut command = Command::new(program);
        command.current_dir(sandbox.path("")).env("OUT_DIR", sandbox.path("cargo")).env(IS_SCRIPT, "1");
        command
    };
    let script = || {
        let mut script = command(std::env::current_exe().unwrap());
        let text = Run::of(script.args(["the_build_script_gives_rust_that_runs", "--nocapture"])).text();
        text.lines().filter_map(|line| Some(line.split_once("cargo::")?.1.to_owned())).collect::<Vec<_>>()
    };
    let lines = script();
    assert_eq!(lines[..3], ["slots.json", "spirula.toml", "shaders"].map(|path| format!("rerun-if-changed={path}")));
    assert!(lines.len() == 4 && lines[3].starts_with("warning="), "{lines:?}");

    sandbox.write("main.rs", blocks("rust")[1]);
    Run::of(command("rustc".into()).args(["main.rs", "--edition=2024", "-Dwarnings"])).bytes();
    Run::of(&mut command(sandbox.path("main"))).bytes();

    sandbox.configure("targets = 'svp'");
    assert!(script().iter().any(|line| line.starts_with("error=") && line.contains("did you mean `spv`?")));
}
