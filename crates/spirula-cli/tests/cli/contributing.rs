//! The guide for contributors names files that exist, quotes code that tests run, and has commands that work.

use std::fs;
use std::path::{Path, PathBuf};

use crate::modules::BLUR;
use crate::support::Sandbox;

const GUIDE: &str = include_str!("../../../../docs/contributing.md");

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn paths(prose: &str) -> impl Iterator<Item = &str> {
    let is_path = |code: &&str| ["crates/", "docs/", ".ci/"].iter().any(|start| code.starts_with(start));
    prose.split('`').skip(1).step_by(2).filter(is_path)
}

#[test]
fn the_guide_is_true() {
    let (sandbox, mut counts) = (Sandbox::new(), [0, 0]);
    sandbox.write("examples/blur.spvasm", BLUR);
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in GUIDE.split("```").collect::<Vec<_>>().chunks(2) {
        paths(part[0]).for_each(|path| assert!(in_checkout(path).exists(), "{path}"));
        let Some((language, code)) = part.get(1).and_then(|block| block.split_once('\n')) else { continue };
        if language.trim() == "sh" {
            code.lines().for_each(|line| drop(sandbox.run(line.strip_prefix("cargo run -- ").unwrap()).bytes()));
        } else {
            let path = paths(part[0]).last().unwrap();
            assert!(
                words(&fs::read_to_string(in_checkout(path)).unwrap()).contains(&words(code)),
                "{path} lacks:\n{code}"
            );
        }
        counts[usize::from(language.trim() == "sh")] += 1;
    }
    assert!(!counts.contains(&0), "{counts:?}");
}
