//! Builds the programs that a suite runs as a user would.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The `spirula` binary, with the features of CI's tests so that little is built again.
pub(crate) fn command_line() -> Result<PathBuf> {
    build(&["--locked", "--workspace", "--all-features", "--bin", "spirula"])
}

/// Runs `cargo build` in the checkout, and gives the one program that it makes.
pub(crate) fn build(arguments: &[&str]) -> Result<PathBuf> {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(["build", "--quiet", "--message-format=json-render-diagnostics"]).args(arguments);
    let output = command.current_dir(crate::workspace()).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`cargo build {}` failed", arguments.join(" "));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    messages.flatten().find_map(|it| it["executable"].as_str().map(PathBuf::from)).context("cargo made no program")
}
