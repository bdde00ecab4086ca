//! The help, the man pages, the completions and the README show what works.

use std::path::Path;

use crate::modules::{BLUR, binary_of};
use crate::support::Sandbox;

const README: &str = include_str!("../../../../README.md");

const LIBRARY: &str = "; SPIR-V
; Version: 1.0
    OpCapability Shader
    OpCapability Linkage
    OpMemoryModel Logical GLSL450
";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn commands() -> Vec<String> {
    let help = Sandbox::new().run("--help").text();
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = rows.filter_map(|row| row.split_whitespace().next()).filter(|name| *name != "help");
    let names: Vec<_> = names.map(str::to_owned).collect();
    assert!(names.len() > 10, "{help}");
    names
}

fn examples(command: &str) -> Vec<String> {
    let help = Sandbox::new().run(&format!("{command} --help")).text();
    let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("add `{command}` to src/examples.rs"));
    examples.lines().map(|line| line.trim().to_owned()).collect()
}

/// The files that the examples name, and the checkout's own examples.
fn sandbox() -> Sandbox {
    let (sandbox, shader) = (Sandbox::new(), binary_of(BLUR));
    for name in ["shader.spv", "old.spv", "new.spv", "shaders/blur.frag.spv"] {
        sandbox.write(name, &shader);
    }
    sandbox.write("shader.spvasm", BLUR).write("library.spv", binary_of(LIBRARY));
    for file in root().join("examples").read_dir().unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_file()) {
        sandbox.write(file.strip_prefix(root()).unwrap(), std::fs::read(&file).unwrap());
    }
    sandbox
}

/// Runs arguments that may end in `> FILE`. They must succeed.
#[track_caller]
fn succeeds(sandbox: &Sandbox, line: &str) {
    let mut command = sandbox.command(line.split(" > ").next().unwrap());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

fn readme_blocks(language: &str) -> impl Iterator<Item = &'static str> {
    README.split("```").filter_map(move |part| Some(part.strip_prefix(language)?.strip_prefix(['\n', '\r'])?.trim()))
}

#[test]
fn every_command_has_examples_that_work() {
    for command in commands() {
        for example in examples(&command) {
            assert!(example.starts_with(&format!("spirula {command}")), "{example}");
            succeeds(&sandbox(), &example["spirula ".len()..]);
        }
    }
}

#[test]
fn every_command_has_a_man_page_with_its_flags_and_examples() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("man --out-dir share/man1").text(), "");
    let page =
        |name: &str| String::from_utf8(sandbox.read(format!("share/man1/{name}.1"))).unwrap().replace("\\-", "-");
    assert!(page("spirula").contains("EXIT STATUS") && page("spirula-val").contains("--scalar-block-layout"));
    for command in commands() {
        let name = format!("spirula-{command}");
        assert!(page("spirula").contains(&format!("{name}(1)")));
        assert!(page(&name).contains(&format!(".nf\n{}\n.fi", examples(&command).join("\n"))), "{name}");
    }
}

#[test]
fn completions_know_commands_flags_and_targets() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).text();
        assert!(["graph", "out-dir", "essl300"].iter().all(|word| script.contains(word)), "{shell}");
    }
    assert!(Sandbox::new().run("completions powershell").text().contains("--out-dir"));
}

#[test]
fn the_readmes_commands_work() {
    let (sandbox, mut count) = (sandbox(), 0);
    for line in readme_blocks("sh").flat_map(str::lines).map(|line| line.split('#').next().unwrap().trim()) {
        if let Some(arguments) = ["cargo run -- ", "spirula "].iter().find_map(|start| line.strip_prefix(start)) {
            succeeds(&sandbox, arguments);
            count += 1;
        } else if let Some(path) = line.strip_prefix("cargo install --locked --path ") {
            assert_eq!(root().join(path), Path::new(env!("CARGO_MANIFEST_DIR")));
        } else if line.starts_with("cargo test ") {
            assert!(std::fs::read_to_string(root().join(".ci/run")).unwrap().replace("--locked ", "").contains(line));
        } else {
            assert_eq!(line, "", "this test cannot run that line of the README");
        }
    }
    assert!(count > 0);
}

/// Each block of Rust in the README has to stand in this file, in a test that runs it.
#[test]
fn the_readmes_code_works() -> Result<(), spirula::Error> {
    let bytes = binary_of(BLUR);
    let output = spirula::convert(&bytes, &spirula::Options::new(spirula::Target::Glsl))?;
    assert!(output.text().unwrap().contains("textureLod"));

    let squeezed = |code: &str| code.split_whitespace().collect::<String>();
    for block in readme_blocks("rust") {
        assert!(squeezed(include_str!("manual.rs")).contains(&squeezed(block)), "this test lacks:\n{block}");
    }
    Ok(())
}
