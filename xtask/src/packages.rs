//! `cargo xtask packages`: what publishing needs of each crate, and what users need of its dependencies.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::iter::Peekable;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

/// Each asks no more of a user than to pass a notice on.
const LICENCES: &[&str] = &[
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "ISC",
    "MIT",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];
/// The crates through which a build script runs a C or C++ compiler.
const C_BUILDERS: &[&str] = &["autotools", "bindgen", "cc", "cmake", "cxx-build"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_members: Vec<String>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    version: String,
    license: Option<String>,
    manifest_path: PathBuf,
    /// `None` for any registry.
    publish: Option<Vec<String>>,
    dependencies: Vec<Dependency>,
    #[serde(flatten)]
    others: Value,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    req: String,
    kind: Option<String>,
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    pkg: String,
    dep_kinds: Vec<Value>,
}

pub(crate) fn run() -> Result<()> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["metadata", "--locked", "--all-features", "--format-version=1"]).current_dir(crate::workspace());
    let output = cargo.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo metadata failed");
    let metadata: Metadata = serde_json::from_slice(&output.stdout)?;
    let is_ours = |package: &&Package| metadata.workspace_members.contains(&package.id) && package.publish.is_none();
    let ours: Vec<_> = metadata.packages.iter().filter(is_ours).collect();
    let needed = needed_by(&ours, &metadata.resolve);

    let mut faults: Vec<_> = ours.iter().flat_map(|package| faults_of(package)).collect();
    for Package { name, license, .. } in metadata.packages.iter().filter(|package| needed.contains(&*package.id)) {
        if !license.as_deref().is_some_and(is_allowed) {
            faults.push(format!("{name}: its licence, {license:?}, is not among those allowed"));
        }
        faults.extend(C_BUILDERS.contains(&&**name).then(|| format!("{name}: it brings C or C++ into the build")));
    }
    ensure!(faults.is_empty(), "not fit to publish:\n  {}", faults.join("\n  "));
    println!("{} crates are fit to publish, with {} dependencies", ours.len(), needed.len() - ours.len());
    Ok(())
}

/// On any system and with any feature, but not for tests.
fn needed_by<'a>(roots: &[&'a Package], resolve: &'a Resolve) -> BTreeSet<&'a str> {
    let edges: HashMap<_, _> = resolve.nodes.iter().map(|node| (&*node.id, &node.deps)).collect();
    let (mut needed, mut open) = (BTreeSet::new(), Vec::from_iter(roots.iter().map(|package| &*package.id)));
    while let Some(id) = open.pop() {
        if needed.insert(id) {
            let ships = |edge: &&Edge| edge.dep_kinds.iter().any(|it| it["kind"] != "dev");
            open.extend(edges[id].iter().filter(ships).map(|edge| &*edge.pkg));
        }
    }
    needed
}

fn faults_of(package: &Package) -> Vec<String> {
    let (mut faults, others) = (Vec::new(), &package.others);
    for field in ["description", "readme", "rust_version", "keywords", "categories"] {
        if others[field].is_null() || others[field].as_array().is_some_and(Vec::is_empty) {
            faults.push(format!("it has no `{field}`"));
        }
    }
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let own = fs::read(package.manifest_path.with_file_name(name)).ok();
        if own.is_none() || own != fs::read(crate::workspace().join(name)).ok() {
            faults.push(format!("it needs a link to ../../{name}"));
        }
    }
    let has_features = others["features"].as_object().is_some_and(|features| !features.is_empty());
    if has_features && others["metadata"]["docs"]["rs"]["all-features"] != true {
        faults.push("docs.rs would not show all of its features".into());
    }
    for Dependency { name, req, kind, path } in &package.dependencies {
        if path.is_some() && kind.as_deref() != Some("dev") && *req != format!("={}", package.version) {
            faults.push(format!("it must ask for exactly this version of {name}"));
        }
    }
    faults.into_iter().map(|fault| format!("{}: {fault}", package.name)).collect()
}

/// Whether an SPDX expression can be met with [`LICENCES`] alone. One that cannot be read cannot.
fn is_allowed(expression: &str) -> bool {
    let spaced = expression.replace('(', " ( ").replace(')', " ) ").replace('/', " OR ");
    let mut words = spaced.split_whitespace().peekable();
    evaluate(&mut words) == Some(true) && words.next().is_none()
}

fn evaluate<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Option<bool> {
    let (mut any, mut all) = (false, true);
    loop {
        all &= match words.next()? {
            "(" => evaluate(words).filter(|_| words.next() == Some(")"))?,
            licence => LICENCES.contains(&licence),
        };
        if words.next_if_eq(&"WITH").is_some() {
            all &= words.next()? == "LLVM-exception";
        }
        match words.next_if(|word| matches!(*word, "AND" | "OR")) {
            Some("AND") => {}
            Some(_) => (any, all) = (any | all, true),
            None => return Some(any | all),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_allowed;

    #[test]
    fn an_expression_is_allowed_if_some_choice_in_it_is() {
        for allowed in
            ["MIT", "GPL-3.0 OR MIT", "MIT/GPL-2.0", "(MIT OR GPL-2.0) AND Zlib", "Apache-2.0 WITH LLVM-exception"]
        {
            assert!(is_allowed(allowed), "{allowed}");
        }
        for other in ["", "MPL-2.0", "MIT AND GPL-3.0", "GPL-2.0 OR MIT AND MPL-2.0", "(MIT", "MIT)", "MIT WITH Clause"]
        {
            assert!(!is_allowed(other), "{other}");
        }
    }
}
