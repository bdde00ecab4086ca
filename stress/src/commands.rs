//! The commands whose work is more than a call of the library's other parts.

use std::fs;

use spirula::Target;
use spirula::build::Build;

use crate::diff::{Comparison, Listing};
use crate::graph::Source;
use crate::options::Chooser;
use crate::parts::{Part, assert_plain};

/// Those that take one module.
pub const ALL: &[Part] = &[graph, build];

/// `spirula graph`: the calls, and one function.
pub fn graph(input: &[u8], choices: u64) {
    let Ok(binary) = spirula::read(input) else { return };
    let (source, mut chooser) = (Source::new(&binary), Chooser::new(input, choices));
    let mut names: Vec<_> =
        spirula::binary::Module::new(&binary).functions().map(|it| format!("%{}", it.id())).collect();
    names.push("main".to_owned());
    let name = (!chooser.seldom()).then(|| &*names[choices as usize % names.len()]);
    for graph in source.control_flow(name, chooser.seldom()).into_iter().chain([source.calls()]) {
        graph.to_svg().into_iter().chain([graph.to_dot()]).for_each(|text| assert_plain(&text));
    }
}

/// `spirula diff`, in either order.
pub fn diff(input: &[u8], original: &[u8], choices: u64) {
    let (old, new) = if choices.is_multiple_of(2) { (original, input) } else { (input, original) };
    let (Ok(old), Ok(new)) = (Listing::new(old), Listing::new(new)) else { return };
    _ = new.has_unknown_instructions();
    let comparison = Comparison::new(old, new);
    let text = comparison.hunks(3, false).to_string();
    assert_plain(&text);
    assert_eq!(comparison.is_same(), text.is_empty());
}

/// `spirula build`, for one target, in a folder of its own. It renders each failure as the other commands do.
pub fn build(input: &[u8], choices: u64) {
    let mut chooser = Chooser::new(input, choices);
    let other = chooser.one_of(Target::ALL);
    let target = chooser.one_of(&[Target::Spirv, Target::Hlsl, Target::Dxil, Target::Msl, Target::Wgsl, other]);
    let mut project = format!("version = 1\nout-dir = 'out'\njobs = 1\nrust = true\ntargets = ['{target}']\n");
    project +=
        &format!("validate = {}\nrefused = '{}'\n", chooser.one_of(&[false, true]), chooser.one_of(&["fail", "warn"]));
    if let Some((id, value)) = &chooser.specialization {
        project += &format!("permutations = {{ {id} = [{value}, 2] }}\n");
    }
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    for (name, contents) in [("spirula.toml", project.as_bytes()), ("module.spv", input)] {
        fs::write(folder.path().join(name), contents).expect("a temporary file can be written");
    }
    match Build::new(folder.path().join("spirula.toml")).run() {
        Ok(report) => report.warnings.iter().for_each(|warning| assert_plain(warning)),
        Err(error) => assert_plain(&error.to_string()),
    }
    assert!(folder.path().join("out/manifest.json").exists() || chooser.specialization.is_some(), "{project}");
}
