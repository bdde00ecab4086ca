//! The examples at the end of each command's help. A test runs them all.

use clap::Command;

#[rustfmt::skip]
const EXAMPLES: &[(&str, &[&str])] = &[
    ("convert", &[
        "shader.spv --to glsl",
        "shader.spv --to essl300 -O -o shader.frag --map shader.json",
        "shaders --to hlsl --out-dir hlsl",
    ]),
    ("build", &["examples", "examples/spirula.toml --out-dir built -j 4"]),
    ("reflect", &["shader.spv", "shader.spv --format json -o shader.json"]),
    ("val", &["shader.spv --target-env vulkan1.3", "shaders --format json"]),
    ("opt", &["shader.spv -O -o fast.spv", "shaders -Os --strip-debug --out-dir small"]),
    ("dis", &["shader.spv --comment --nested-indent"]),
    ("as", &["shader.spvasm --target-env vulkan1.0 -o shader.spv"]),
    ("link", &["shader.spv library.spv -o whole.spv"]),
    ("graph", &["shader.spv -o flow.svg", "shader.spv --function main --brief", "shader.spv --calls -o calls.dot"]),
    ("diff", &["old.spv new.spv"]),
    ("explain", &["OpImageGather", "0x20"]),
    ("completions", &["bash > spirula.bash"]),
    ("man", &["--out-dir man1"]),
];

pub(crate) fn add(root: Command) -> Command {
    root.mut_subcommands(|command| match EXAMPLES.iter().find(|row| row.0 == command.get_name()) {
        Some((name, lines)) => {
            let lines: String = lines.iter().map(|line| format!("\n  spirula {name} {line}")).collect();
            command.after_help(format!("Examples:{lines}"))
        }
        None => command,
    })
}
