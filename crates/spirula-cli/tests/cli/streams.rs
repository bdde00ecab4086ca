//! Where results go: files, links, devices, pipes and terminals.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use rustix::fs::{CWD, Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

use crate::modules::{BLUR, blur_glsl};
use crate::support::{Run, Sandbox};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("blur.spvasm", BLUR);
    sandbox
}

fn convert_to(sandbox: &Sandbox, output: &str) -> Command {
    sandbox.command(&format!("convert blur.spvasm --to glsl -o {output}"))
}

/// Runs a shell script in which `convert OUT` converts the example.
fn shell(sandbox: &Sandbox, script: &str) -> Run {
    let script = format!("convert() {{ \"$0\" convert blur.spvasm --to glsl -o \"$1\"; }}; {script}");
    Run::of(Command::new("sh").current_dir(sandbox.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_spirula")]))
}

pub(crate) fn make_fifo(path: &Path) {
    rustix::fs::mkfifoat(CWD, path, Mode::RWXU).unwrap();
}

/// Runs a command whose output and messages go to a new terminal, and gives its status and all that it wrote.
pub(crate) fn on_terminal(mut command: Command) -> (Option<i32>, String) {
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::unlockpt(&screen).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let terminal = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
    command.env("TERM", "xterm").env_remove("NO_COLOR").stdout(terminal.try_clone().unwrap()).stderr(terminal);
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut bytes = Vec::new();
    // The end of a terminal's output shows as an error.
    let _ = File::from(screen).read_to_end(&mut bytes);
    (child.wait().unwrap().code(), String::from_utf8_lossy(&bytes).into_owned())
}

#[test]
fn a_file_is_replaced_in_one_step_and_keeps_its_permissions() {
    let sandbox = sandbox();
    fs::set_permissions(sandbox.write("out", "old").path("out"), Permissions::from_mode(0o751)).unwrap();
    let reader = File::open(sandbox.path("out")).unwrap();
    assert_eq!(Run::of(&mut convert_to(&sandbox, "out")).text(), "");
    assert_eq!(io::read_to_string(reader).unwrap(), "old");
    assert_eq!(sandbox.read("out"), blur_glsl());
    assert_eq!(fs::metadata(sandbox.path("out")).unwrap().mode() & 0o777, 0o751);
}

#[test]
fn a_new_file_obeys_the_umask() {
    let sandbox = sandbox();
    assert_eq!(shell(&sandbox, "umask 027; convert out").text(), "");
    assert_eq!(fs::metadata(sandbox.path("out")).unwrap().mode() & 0o777, 0o640);
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let sandbox = sandbox();
    shell(sandbox.write("out", "old"), "trap '' XFSZ; ulimit -f 0; convert out").fails(1, &["out: cannot be written"]);
    assert_eq!(sandbox.read("out"), b"old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn a_link_is_kept_and_its_target_is_written() {
    let sandbox = sandbox();
    sandbox.write("folder/old", "old");
    for target in ["old", "new"] {
        let link = format!("folder/to-{target}");
        symlink(target, sandbox.path(&link)).unwrap();
        assert_eq!(Run::of(&mut convert_to(&sandbox, &link)).text(), "");
        assert!(sandbox.path(link).is_symlink());
        assert_eq!(sandbox.read(format!("folder/{target}")), blur_glsl());
    }
}

#[test]
fn a_place_that_cannot_hold_a_file_is_named() {
    let sandbox = sandbox();
    symlink("loop", sandbox.path("loop")).unwrap();
    for output in ["loop", "missing/out", "missing/", ".", "blur.spvasm/out"] {
        Run::of(&mut convert_to(&sandbox, output)).fails(1, &[&format!("{output}: cannot be written")]);
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn a_fifo_is_written_in_place() {
    let sandbox = sandbox();
    make_fifo(&sandbox.path("fifo"));
    assert_eq!(shell(&sandbox, "cat fifo & convert fifo; wait").bytes(), blur_glsl());
    assert!(fs::metadata(sandbox.path("fifo")).unwrap().file_type().is_fifo());
}

#[test]
fn devices_are_written_in_place() {
    let sandbox = sandbox();
    assert_eq!(Run::of(&mut convert_to(&sandbox, "/dev/null")).text(), "");
    assert_eq!(Run::of(&mut convert_to(&sandbox, "/dev/stdout")).bytes(), blur_glsl());
}

#[test]
fn an_open_file_is_added_to_and_not_replaced() {
    for script in
        ["{ printf a; convert /dev/stdout; printf b; } >out", "printf a >out; convert /dev/fd/3 3>>out; printf b >>out"]
    {
        let sandbox = sandbox();
        assert_eq!(shell(&sandbox, script).text(), "");
        assert_eq!(sandbox.read("out"), [b"a", &blur_glsl()[..], b"b"].concat(), "{script}");
    }
}

#[test]
fn a_full_disk_is_a_failure() {
    let sandbox = sandbox();
    shell(&sandbox, "convert /dev/full").fails(1, &["/dev/full: cannot be written", "No space"]);
    shell(&sandbox, "convert - >/dev/full").fails(1, &["standard output: cannot be written"]);
    assert_eq!(shell(&sandbox, "convert /dev/full 2>/dev/full").fails(1, &[]), "");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = sandbox();
    for mut command in [convert_to(&sandbox, "-"), sandbox.command("--help")] {
        let (_, mut writer) = io::pipe().unwrap();
        // A child of another test may hold the reader for a moment.
        while writer.write(b"x").is_ok() {}
        assert_eq!(Run::of(command.stdout(writer)).text(), "");
    }
}
