//! What all subcommands share on the command line.

use crate::support::{Run, Sandbox};

#[test]
fn help_and_version_go_to_standard_output() {
    assert!(Sandbox::new().run("--help").text().contains("Exit status"));
    assert_eq!(Sandbox::new().run("--version").text(), format!("spirula {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_missing_or_unknown_subcommand_is_wrong_usage() {
    Sandbox::new().run("").fails(2, &["Usage: spirula"]);
    Sandbox::new().run("frobnicate").fails(2, &["frobnicate"]);
}

#[test]
fn quoted_arguments_cannot_steer_a_terminal() {
    let message =
        Run::of(Sandbox::new().command("a\x1b[2Jb\u{9b}c\rd").env("CLICOLOR_FORCE", "1")).fails(2, &["error"]);
    assert!(!message.contains(['\x1b', '\u{9b}', '\r']), "{message:?}");
}
