//! Tint, as the npm package `webgpu` has it, in a Node process that needs no GPU.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// In the checkers' folder.
pub(crate) const PACKAGE: &str = "node/node_modules/webgpu";

pub(super) const SCRIPT: &str = include_str!("tint.mjs");

/// Node ends when its input closes, and so with this process.
pub(super) struct Tint {
    _node: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Tint {
    pub(super) fn start(folder: &Path) -> Result<Self> {
        let mut node = Command::new("node")
            .args(["--input-type=module", "--eval", SCRIPT])
            .arg(folder.join(PACKAGE).join("index.js"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = node.stdin.take().zip(node.stdout.take()).context("Node has no pipes")?;
        let mut tint = Self { _node: node, input, output: BufReader::new(output) };
        ensure!(
            tint.check("").is_ok() && tint.check("const a: u32 = -1;").is_err(),
            "Tint does not tell right from wrong"
        );
        Ok(tint)
    }

    /// Fails with Tint's errors.
    pub(super) fn check(&mut self, source: &str) -> Result<()> {
        writeln!(self.input, "{}", serde_json::to_string(source)?)?;
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            // The pool then replaces this worker, and reports a crash.
            std::process::abort();
        }
        let errors: String = serde_json::from_str(&line)?;
        ensure!(errors.is_empty(), errors);
        Ok(())
    }
}
