//! Whatever stops a command, and wherever its files are, it ends cleanly and loses nothing.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, geteuid, kill_process};

use crate::modules::{BLUR, binary_of, compute};
use crate::streams::make_fifo;
use crate::support::{Run, Sandbox};

/// Each command that takes `-o`, with `in.spv` or `in.spvasm` to follow.
const WRITERS: [&str; 7] = ["convert --to glsl", "reflect", "reflect --directx", "opt -O", "dis", "link", "graph"];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.spvasm", BLUR).write("in.spv", binary_of(BLUR));
    sandbox
}

fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn every_command_meets_a_full_disk_and_a_closed_pipe() {
    let sandbox = sandbox();
    sandbox.write("other.spvasm", compute("", "", "", ""));
    let writers = WRITERS.iter().chain(&["as"]).map(|command| (format!("{command} in.spvasm -o -"), 0));
    let others = [("val in.spv --format json", 0), ("diff in.spv other.spvasm", 1), ("completions zsh", 0)];
    for (line, status) in writers.chain(others.into_iter().chain([("explain 1", 0)]).map(|it| (it.0.into(), it.1))) {
        let full = File::options().write(true).open("/dev/full").unwrap();
        Run::of(sandbox.command(&line).stdout(full)).fails(1, &["standard output: cannot be written"]);
        let (_, mut writer) = io::pipe().unwrap();
        // A child of another test may hold the reader for a moment.
        while writer.write(b"x").is_ok() {}
        assert_eq!(Run::of(sandbox.command(&line).stdout(writer)).ends_with(status), "", "{line}");
    }
}

#[test]
fn only_a_binary_replaces_its_input() {
    let sandbox = sandbox();
    symlink("in.spvasm", sandbox.path("link")).unwrap();
    let lines = WRITERS.iter().chain(&["as"]).map(|command| format!("{command} in.spvasm -o ./link"));
    let others = ["dis in.spv -o in.spv", "convert in.spv -o a.glsl --map in.spv", "dis in.spvasm --out-dir ."];
    for line in lines.chain(others.map(str::to_owned)) {
        sandbox.run(&line).fails(2, &["would replace this input"]);
    }
    let input = File::open(sandbox.path("in.spv")).unwrap();
    Run::of(sandbox.command("dis -o in.spv").stdin(input)).fails(2, &["would replace this input"]);
    sandbox.run("convert in.spv -o a.glsl --map ./a.glsl").fails(2, &["the same place"]);
    assert_eq!((sandbox.read("in.spvasm"), sandbox.read("in.spv")), (BLUR.into(), binary_of(BLUR)));

    let optimized = sandbox.run("opt -O in.spv -o -").bytes();
    assert_eq!(sandbox.run("opt -O in.spv -o in.spv").text(), "");
    assert_eq!(sandbox.read("in.spv"), optimized);
}

#[test]
fn a_path_need_not_be_unicode_and_a_loop_of_links_is_named() {
    let (sandbox, [input, output]) = (sandbox(), [b"\xff.in", b"\xfe.to"].map(|name| OsStr::from_bytes(name)));
    symlink("loop", sandbox.write(input, BLUR).path("loop")).unwrap();
    for command in WRITERS.iter().chain(&["as"]) {
        fs::write(sandbox.path(output), "").unwrap();
        assert_eq!(Run::of(sandbox.command(command).args([input, "-o".as_ref(), output])).text(), "");
        assert!(!sandbox.read(output).is_empty());
        sandbox.run(&format!("{command} loop -o out")).fails(1, &["loop: cannot be read"]);
        sandbox.run(&format!("{command} in.spvasm -o loop")).fails(1, &["loop: cannot be written"]);
    }
    sandbox.run("dis in.spv --out-dir loop").fails(1, &["loop: cannot be written"]);
}

#[test]
fn a_read_only_folder_or_file_stays_as_it_is() {
    let sandbox = sandbox();
    sandbox.write("shut/in.spvasm", "old").write("open/shut", "old");
    // Root may write anywhere, so another user runs a copy that they can reach.
    assert_eq!(Run::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_spirula")).arg(sandbox.path("copy"))).text(), "");
    let set = |name, mode| fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
    for (name, mode) in [("", 0o755), ("copy", 0o755), ("in.spv", 0o644), ("shut/in.spvasm", 0o666), ("shut", 0o555)] {
        set(name, mode);
    }
    set("open", 0o777);
    set("open/shut", 0o444);
    for flags in ["-o shut/in.spvasm", "-o shut/new", "--out-dir shut", "--out-dir shut/new", "-o open/shut"] {
        let mut command = Command::new(sandbox.path("copy"));
        command.current_dir(sandbox.path("")).args(["dis", "in.spv"]).args(flags.split(' '));
        if geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        Run::of(&mut command).fails(1, &["cannot be written: Permission denied"]);
    }
    assert_eq!([names_in(&sandbox, "shut"), names_in(&sandbox, "open")], [["in.spvasm"], ["shut"]]);
    assert_eq!([sandbox.read("shut/in.spvasm"), sandbox.read("open/shut")], [b"old"; 2]);
    set("shut", 0o755);
}

/// Starts the binary with `SIGINT` treated in this way, whatever the test's own is.
fn start(sandbox: &Sandbox, treatment: &str, arguments: &str) -> Child {
    let mut command = Command::new("env");
    command.args([treatment, env!("CARGO_BIN_EXE_spirula")]).args(arguments.split(' '));
    command.current_dir(sandbox.path("")).spawn().unwrap()
}

#[test]
fn ctrl_c_leaves_only_whole_files() {
    const MODULES: usize = 12;
    let sandbox = Sandbox::new();
    let strings: String = (0..8).map(|n| format!("%s{n} = OpString \"{}\"\n", "x".repeat(200_000))).collect();
    let expected = sandbox.write("module", binary_of(&compute(&strings, "", "", ""))).run("dis module").bytes();
    fs::create_dir(sandbox.path("in")).unwrap();
    (0..=MODULES).for_each(|n| symlink("../module", sandbox.path(format!("in/{n:02}.spv"))).unwrap());
    for (round, signal) in [Signal::INT, Signal::TERM, Signal::INT, Signal::TERM].into_iter().enumerate() {
        // Nothing reads the last output, so the command cannot end before the signal.
        let (out, last) = (format!("out{round}"), format!("{MODULES}.spvasm"));
        fs::create_dir(sandbox.path(&out)).unwrap();
        make_fifo(&sandbox.path(&out).join(&last));
        let mut child = start(&sandbox, "--default-signal=INT,TERM", &format!("dis in --out-dir {out} -j2"));
        let is_time = |names: Vec<String>| names.len() > MODULES || names.iter().any(|name| name.starts_with('.'));
        while !is_time(names_in(&sandbox, &out)) {
            assert_eq!(child.try_wait().unwrap(), None);
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        for name in names_in(&sandbox, &out).into_iter().filter(|name| *name != last) {
            assert!(name.ends_with(".spvasm") && sandbox.read(format!("{out}/{name}")) == expected, "{name}");
        }
    }
}

#[test]
fn ctrl_c_leaves_a_build_no_temporary_file() {
    let sandbox = Sandbox::new();
    let names: String = (0..8).map(|n| format!("%s{n} = OpString \"{}\"\n", "x".repeat(200_000))).collect();
    sandbox.write("module", binary_of(&compute(&names, "", "", ""))).write("in/other.txt", "");
    (0..12).for_each(|n| symlink("../module", sandbox.path(format!("in/{n:02}.spv"))).unwrap());
    sandbox.write("spirula.toml", "version = 1\nin-dir = 'in'\ntargets = ['spv']\n");
    for round in 0..8 {
        let state = format!("out{round}/.spirula");
        fs::create_dir_all(sandbox.path(&state)).unwrap();
        let is_writing = || names_in(&sandbox, &state).iter().any(|name| name.starts_with('.'));
        let mut child = start(&sandbox, "--default-signal=INT", &format!("build -q --out-dir out{round} -j2"));
        while child.try_wait().unwrap().is_none() {
            if is_writing() {
                kill_process(Pid::from_child(&child), Signal::INT).unwrap();
                break;
            }
        }
        let status = child.wait().unwrap();
        assert!((status.success() || status.signal() == Some(Signal::INT.as_raw())) && !is_writing(), "{status}");
    }
}

#[test]
fn a_signal_that_is_ignored_stays_ignored() {
    let sandbox = sandbox();
    sandbox.write("in/a.spvasm", BLUR).write("in/b.spvasm", BLUR).write("out/other", "");
    ["out/a.spv", "out/b.spv"].iter().for_each(|name| make_fifo(&sandbox.path(name)));
    let mut child = start(&sandbox, "--ignore-signal=INT", "as in --out-dir out -j2");
    let first = sandbox.read("out/a.spv");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    // Opened for writing too, so that this does not wait for a child that has died.
    let _second = File::options().read(true).write(true).open(sandbox.path("out/b.spv")).unwrap();
    assert!(child.wait().unwrap().success() && !first.is_empty());
}
