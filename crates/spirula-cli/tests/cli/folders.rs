//! `--out-dir`

use std::fs;

use walkdir::WalkDir;

use crate::modules::{BLUR, KERNEL, binary_of, blur_glsl};
use crate::support::Sandbox;

const CONVERT: &str = "convert in --to glsl --out-dir out";

/// Asserts that these are all the files in `out`, and that each holds the example's GLSL.
#[track_caller]
fn assert_outputs(sandbox: &Sandbox, names: &[&str]) {
    let entries = WalkDir::new(sandbox.path("out")).sort_by_file_name().into_iter().map(Result::unwrap);
    let files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect();
    assert_eq!(files, names.iter().map(|name| sandbox.path("out").join(name)).collect::<Vec<_>>());
    files.iter().for_each(|file| assert_eq!(fs::read(file).unwrap(), blur_glsl()));
}

#[test]
fn every_module_below_a_folder_is_converted() {
    for flags in ["", "-j1", "-j 3"] {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.frag.spv", binary_of(BLUR)).write("in/a.vert.SPV", binary_of(BLUR));
        sandbox.write("in/deep/er/b.spvasm", BLUR).write("in/c.bin", binary_of(BLUR)).write("in/README", "Options");
        assert_eq!(sandbox.run(&format!("{CONVERT} {flags}")).text(), "");
        assert_outputs(&sandbox, &["a.frag.glsl", "a.vert.glsl", "c.bin.glsl", "deep/er/b.glsl"]);
    }
}

#[test]
fn a_single_file_can_go_to_a_folder() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("in/a.spvasm", BLUR).run("convert in/a.spvasm --to glsl --out-dir out").text(), "");
    assert_outputs(&sandbox, &["a.glsl"]);
}

#[test]
fn one_bad_file_stops_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.spvasm", KERNEL).write("in/b.spvasm", BLUR).write("in/d.spvasm", BLUR);
    sandbox.run(CONVERT).fails(3, &["a.spvasm", "1 of 3 inputs failed"]);
    let message = sandbox.write("in/c.spv", "").run(CONVERT).fails(1, &["c.spv: the input is empty", "2 of 4"]);
    assert!(message.find("a.spvasm") < message.find("c.spv"), "{message}");
    assert_outputs(&sandbox, &["b.glsl", "d.glsl"]);
}

#[test]
fn two_inputs_for_one_output_are_both_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.spv", binary_of(BLUR)).write("in/a.spvasm", BLUR).write("in/b.spvasm", BLUR);
    sandbox.run(CONVERT).fails(2, &["a.spv: its output", "a.spvasm: its output", "a.glsl", "2 of 3"]);
    assert_outputs(&sandbox, &["b.glsl"]);
}

#[test]
fn an_output_does_not_replace_another_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.spvasm", BLUR).write("in/a.glsl", binary_of(BLUR));
    sandbox.run("convert in --to glsl --out-dir in/.").fails(2, &["a.spvasm: its output", "1 of 2"]);
    assert_eq!(sandbox.read("in/a.glsl"), binary_of(BLUR));
}

#[test]
fn the_output_folder_is_not_searched() {
    let sandbox = Sandbox::new();
    sandbox.write("a.spvasm", BLUR).write("out/old.spvasm", BLUR);
    assert_eq!(sandbox.run("convert . --to glsl --out-dir out").text(), "");
    fs::remove_file(sandbox.path("out/old.spvasm")).unwrap();
    assert_outputs(&sandbox, &["a.glsl"]);
}

#[test]
fn folders_are_searched_in_order_at_any_depth() {
    let sandbox = Sandbox::new();
    let names = ["a/b/c/d/e/f/g.spv", "a/b/c/d/e/g.spv", "a/c.spv", "a.spv", "b/a.spv"];
    names.iter().for_each(|name| _ = sandbox.write(format!("in/{name}"), ""));
    for out in ["a/b/c/d/e/out", "a/out"] {
        sandbox.write(format!("in/{out}/old.spv"), "");
        let message = sandbox.run(&format!("convert in/ --to glsl -j3 --out-dir ./in/{out}")).fails(1, &["5 of 5"]);
        assert!(names.map(|name| message.find(&format!("in/{name}")).unwrap()).is_sorted(), "{message}");
        fs::remove_dir_all(sandbox.path("in").join(out)).unwrap();
    }
}

#[test]
fn each_module_can_have_its_binding_map() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.spvasm", BLUR).write("in/deep/b.spvasm", BLUR);
    let map = sandbox.run("convert in/a.spvasm -o a.glsl --map -").bytes();
    assert_eq!(sandbox.run(&format!("{CONVERT} --map maps")).text(), "");
    assert_outputs(&sandbox, &["a.glsl", "deep/b.glsl"]);
    assert_eq!(sandbox.run(&format!("{CONVERT} --map out")).text(), "");
    for name in ["maps/a.glsl.json", "maps/deep/b.glsl.json", "out/deep/b.glsl.json"] {
        assert_eq!(sandbox.read(name), map);
    }
    sandbox.run(&format!("{CONVERT} --map -")).fails(2, &["name a folder"]);
}

#[test]
fn flags_that_do_not_fit_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in/README", "").run(CONVERT).fails(1, &["holds no modules"]);
    sandbox.run("convert in --to glsl").fails(2, &["folder", "--out-dir"]);
    sandbox.run("convert in --out-dir out").fails(2, &["--to"]);
    sandbox.run("convert - --to glsl --out-dir out").fails(2, &["standard input"]);
    sandbox.run(&format!("{CONVERT} -o a.glsl")).fails(2, &["cannot be used with"]);
    sandbox.run(&format!("{CONVERT} -j0")).fails(2, &["--jobs"]);
    sandbox.write("in/a.spvasm", BLUR).write("out", "a file").run(CONVERT).fails(1, &["out: cannot be written"]);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::streams::{make_fifo, on_terminal};

    #[test]
    fn loops_of_links_and_fifos_are_harmless() {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.spvasm", BLUR);
        for (target, link) in [("a.spvasm", "b.spvasm"), (".", "here"), ("..", "up"), ("c.spv", "c.spv"), ("x", "x")] {
            symlink(target, sandbox.path("in").join(link)).unwrap();
        }
        make_fifo(&sandbox.path("in/d.spv"));
        make_fifo(&sandbox.path("in/e"));
        let phrases = ["in/up: a link to a folder", "c.spv: cannot be read", "d.spv: cannot be read", "2 of 4"];
        sandbox.run(CONVERT).fails(1, &phrases);
        assert_outputs(&sandbox, &["a.glsl", "b.glsl"]);
    }

    #[test]
    fn a_linked_folder_of_outputs_cannot_replace_an_input() {
        let sandbox = Sandbox::new();
        sandbox.write("in/one/deep/a.spvasm", BLUR).write("in/two/deep/a.spv", "mine").write("out/other.txt", "");
        symlink("../in/two", sandbox.path("out/one")).unwrap();
        sandbox.run("convert in --to spv --out-dir out").fails(1, &["is also needed for in/two/deep/a.spv"]);
        assert_eq!(sandbox.read("in/two/deep/a.spv"), b"mine");
    }

    #[test]
    fn outputs_that_meet_through_a_link_are_refused() {
        let sandbox = Sandbox::new();
        sandbox.write("in/x/a.spvasm", BLUR).write("in/y/a.spvasm", BLUR);
        fs::create_dir_all(sandbox.path("out/x")).unwrap();
        symlink("x", sandbox.path("out/y")).unwrap();
        sandbox.run(CONVERT).fails(2, &["2 of 2"]);
        assert_outputs(&sandbox, &[]);
    }

    #[test]
    fn a_name_need_not_be_unicode() {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.write(OsStr::from_bytes(b"in/\xff.spvasm"), BLUR).run(CONVERT).text(), "");
        assert_eq!(sandbox.read(OsStr::from_bytes(b"out/\xff.glsl")), blur_glsl());
    }

    #[test]
    fn a_terminal_shows_progress_and_escaped_names() {
        let sandbox = Sandbox::new();
        sandbox.write("in/\x1b]0;title\x07.spv", "").write("in/a.spvasm", BLUR);
        let (status, screen) = on_terminal(sandbox.command(CONVERT));
        assert_eq!(status, Some(1));
        assert!(screen.contains("1/2") || screen.contains("2/2"), "{screen:?}");
        assert!(screen.contains(r"\u{1b}]0;title\u{7}.spv") && !screen.contains("\x1b]"), "{screen:?}");
    }
}
