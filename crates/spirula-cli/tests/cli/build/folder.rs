//! What a build does to the output folder, and what it leaves alone.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use super::{SKY, project};
use crate::modules::BLUR;
use crate::support::Sandbox;

const TWO: &str = "targets = ['glsl', 'spv']";

fn paths(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(PathBuf::from).collect()
}

fn set_age(sandbox: &Sandbox, name: &str, seconds: u64) {
    let file = File::options().write(true).open(sandbox.path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

#[test]
fn a_second_build_writes_nothing() {
    let sandbox = project("targets = ['glsl', 'spv']\nmap = true\nrust = true\npermutations.steps = [1, 2]");
    sandbox.run("build").fails(0, &["6 variants translated"]);
    let files = sandbox.dated_files("out");
    files.keys().filter(|name| *name != "build.stamp").for_each(|name| set_age(&sandbox, &format!("out/{name}"), 99));
    let before = sandbox.dated_files("out");
    sandbox
        .run("build -j 1")
        .fails(0, &["0 variants translated, 6 up to date, 0 left out; 0 files written, 0 removed"]);
    assert_eq!(sandbox.dated_files("out"), before);
}

#[test]
fn only_what_depends_on_a_change_is_redone() {
    let sandbox = project(TWO);
    sandbox.build();
    let report = sandbox.write("shaders/sky.frag.spvasm", SKY.replace("%int 8", "%int 9")).build();
    assert_eq!(
        (report.translated, report.written),
        (2, paths(&["glsl/sky.frag.glsl", "manifest.json", "spv/sky.frag.spv"]))
    );
    let report = sandbox.configure(&format!("{TWO}\ntarget.glsl.spec.steps = 3")).build();
    assert_eq!((report.translated, report.written), (1, paths(&["glsl/sky.frag.glsl", "manifest.json"])));
    // Another program, even of this version, trusts none of it.
    sandbox.run("build").fails(0, &["4 variants translated"]);
}

#[test]
fn a_damaged_or_deleted_file_is_made_again() {
    let sandbox = project(TWO);
    sandbox.build();
    let names = ["glsl/post/blur.frag.glsl", "manifest.json", "spv/sky.frag.spv"];
    let read = || names.map(|name| sandbox.read(format!("out/{name}")));
    let before = read();
    sandbox.write("out/glsl/post/blur.frag.glsl", before[0].to_ascii_uppercase()).write("out/manifest.json", "{");
    fs::remove_file(sandbox.path("out/spv/sky.frag.spv")).unwrap();
    let report = sandbox.build();
    assert_eq!((report.translated, report.written, read()), (2, paths(&names), before));
    let report = sandbox.write("out/.spirula/journal", [0xff; 99]).build();
    assert_eq!((report.translated, report.written), (4, paths(&[])));
}

#[test]
fn only_our_own_unchanged_outputs_are_removed() {
    let sandbox = project("targets = ['glsl', 'ir', 'spv']");
    sandbox.build();
    sandbox.write("out/glsl/post/notes.glsl", "mine").write("out/ir/post/blur.frag.spir", "edited");
    fs::remove_dir_all(sandbox.path("shaders/post")).unwrap();
    let report = sandbox.build();
    assert_eq!(report.removed, paths(&["glsl/post/blur.frag.glsl", "spv/post/blur.frag.spv"]));
    assert!(matches!(&report.warnings[..], [only] if only.contains("blur.frag.spir: it is no longer an output")));
    assert!(!sandbox.path("out/spv/post").exists());
    sandbox.configure("targets = 'spv'").build();
    assert_eq!(sandbox.code(), ["glsl/post/notes.glsl", "ir/post/blur.frag.spir", "spv/sky.frag.spv"]);
}

#[test]
fn a_file_that_we_did_not_write_is_not_replaced() {
    let sandbox = project(TWO);
    sandbox.write("out/glsl/sky.frag.glsl", "mine").write("out/manifest.json", "mine");
    for _ in 0..2 {
        sandbox.run("build").fails(1, &["sky.frag.glsl (glsl): an output belongs here", "manifest.json: ", "2 errors"]);
        assert_eq!([sandbox.string("out/glsl/sky.frag.glsl"), sandbox.string("out/manifest.json")], ["mine"; 2]);
    }
    assert_eq!(sandbox.code().len(), 4);
}

#[test]
fn inputs_that_would_share_an_output_both_fail() {
    let sandbox = project("targets = 'spv'");
    sandbox.write("shaders/Sky.frag.spir", sandbox.run("convert shaders/sky.frag.spvasm --to ir").bytes());
    sandbox.run("build").fails(2, &["also needed for Sky.frag.spir", "also needed for sky.frag.spvasm"]);
    assert_eq!(sandbox.code(), ["spv/post/blur.frag.spv"]);
}

#[test]
fn outputs_caches_and_hidden_files_are_no_inputs() {
    let sandbox = project("");
    sandbox.write("spirula.toml", "version = 1\nout-dir = 'out'\ntargets = 'spv'").write("shaders/._sky.spv", "junk");
    sandbox.write("target/CACHEDIR.TAG", "").write("target/a.spvasm", SKY).write(".git/b.spvasm", SKY);
    sandbox.run("build . --out-dir other -q").bytes();
    for _ in 0..2 {
        sandbox.run("build -q").bytes();
        assert_eq!(sandbox.code(), ["spv/shaders/post/blur.frag.spv", "spv/shaders/sky.frag.spv"]);
    }
    for folders in ["--in-dir out/spv", "--in-dir shaders --out-dir shaders"] {
        sandbox.run(&format!("build {folders}")).fails(2, &["the inputs lie where the outputs go"]);
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_write_or_a_removal_out_of_the_folder() {
    use std::os::unix::fs::symlink;
    let sandbox = project(TWO);
    sandbox.build();
    fs::rename(sandbox.path("out/glsl"), sandbox.path("moved")).unwrap();
    symlink("../moved", sandbox.path("out/glsl")).unwrap();
    fs::remove_file(sandbox.path("out/spv/sky.frag.spv")).unwrap();
    symlink(sandbox.write("mine", "mine").path("mine"), sandbox.path("out/spv/sky.frag.spv")).unwrap();
    let before = sandbox.dated_files("moved");
    sandbox.write("shaders/sky.frag.spvasm", BLUR).run("build").fails(1, &["glsl is a link or a file"]);
    assert_eq!((sandbox.dated_files("moved"), sandbox.string("mine")), (before, "mine".to_owned()));
    assert!(!sandbox.path("out/spv/sky.frag.spv").is_symlink());
}

#[cfg(unix)]
#[test]
fn a_name_with_a_control_character_is_refused_in_plain_text() {
    let sandbox = project(TWO);
    sandbox
        .write("shaders/a\n\x1b[2J.spvasm", SKY)
        .run("build")
        .fails(1, &[r"a\n\u{1b}[2J.spvasm", "rename it", "4 variants"]);
}

#[test]
fn a_second_build_waits_for_the_first() {
    let sandbox = project(TWO);
    let lock = File::open(sandbox.write("out/.spirula/lock", "").path("out/.spirula/lock")).unwrap();
    lock.lock().unwrap();
    let start = || {
        let mut child = sandbox.command("build").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.next().unwrap().contains("waiting for another build"));
        (child, lines)
    };
    let builds = [start(), start()];
    assert_eq!(sandbox.code(), [""; 0]);
    lock.unlock().unwrap();
    let mut summaries = builds.map(|(mut child, mut lines)| (lines.next().unwrap(), child.wait().unwrap().success()));
    summaries.sort();
    assert_eq!(
        summaries.each_ref().map(|(line, is_done)| (&line[..10], *is_done)),
        [("0 variants", true), ("4 variants", true)]
    );
}

#[test]
fn a_build_that_was_killed_leaves_nothing_astray() {
    let sandbox = project("targets = 'glsl'");
    (0..200).for_each(|index| _ = sandbox.write(format!("shaders/many/{index}.spvasm"), BLUR));
    let mut child = sandbox.command("build -q").spawn().unwrap();
    while !sandbox.path("out/glsl/many/0.glsl").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let whole = sandbox.run("convert shaders/many/0.spvasm --to glsl").bytes();
    let left: Vec<_> = sandbox.code().into_iter().filter(|name| name.contains("many")).collect();
    assert!(!left.is_empty() && left.iter().all(|name| sandbox.read(format!("out/{name}")) == whole));
    fs::remove_dir_all(sandbox.write("out/.spirula/.spirula-half", "").path("shaders/many")).unwrap();
    sandbox.run("build -q").bytes();
    assert_eq!(sandbox.code(), ["glsl/post/blur.frag.glsl", "glsl/sky.frag.glsl"]);
    assert!(sandbox.dated_files("out/.spirula").keys().eq(["journal", "lock"]));
}

#[test]
fn the_depfile_has_all_that_was_read_and_the_stamp_follows_it() {
    let sandbox = project("targets = 'hlsl'\nbindings = 'my slots.json'\nlibraries = '../noise.spvasm'");
    sandbox.write("my slots.json", r#"{"version": 1, "resources": []}"#).write("noise.spvasm", super::NOISE);
    sandbox.run("build -q").bytes();
    let rule = sandbox.string("out/build.d").split("\n\n").next().unwrap().replace(" \\\n ", "");
    let inputs = "shaders shaders/../noise.spvasm shaders/post shaders/post/blur.frag.spvasm shaders/sky.frag.spvasm";
    assert_eq!(rule, format!(r"out/build.stamp: my\ slots.json {inputs} spirula.toml"));
    set_age(&sandbox, "out/build.stamp", 99);
    sandbox.run("build").fails(0, &["0 files written"]);
    assert!(sandbox.dated_files("out")["build.stamp"] >= sandbox.dated_files(".")["noise.spvasm"]);
}
