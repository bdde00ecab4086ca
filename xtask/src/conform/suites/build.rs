//! The samples build to every target from one `spirula.toml`, and later builds do no more than they have to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result};
use serde::Deserialize;
use spirula::build::{Build, Report};
use spirula::{Options, Target};

use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite =
    Suite { name: "build", run, groups: &[Group::new("target/", Target::ALL.len()), Group::new("then/", 3)] };

/// Every target must take at least this share of the samples. The targets' own suites list what each refuses.
const LEAST_SHARE: f64 = 0.4;
/// One in so many is compared with what `convert` gives.
const COMPARED: usize = 8;

#[derive(Deserialize)]
struct Manifest {
    shaders: Vec<Shader>,
}

#[derive(Deserialize)]
struct Shader {
    input: String,
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
struct Variant {
    target: String,
    entry: Option<String>,
    file: Option<PathBuf>,
    refused: Option<String>,
}

struct Project {
    folder: tempfile::TempDir,
    modules: BTreeMap<String, Module>,
}

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    context.check_each(&[()], |(), items| {
        // Each step needs those before it, so a filter takes all or none.
        if !["target/", "then/"].iter().any(|prefix| context.wants(prefix)) {
            return Ok(());
        }
        let mut modules = context.corpus.modules(context.checkers, |name| name.starts_with("samples/"))?;
        modules.retain(|module| module.valid);
        check(&Project::new(modules)?, items)
    })
}

fn check(project: &Project, items: &mut Items<'_>) -> Result<()> {
    let first = project.build();
    let manifest: Manifest = serde_json::from_slice(&fs::read(project.path("out/manifest.json"))?)?;
    items.check("target/all".into(), || first.map(drop))?;
    for &target in Target::ALL {
        items.check(format!("target/{}", target.name()), || check_target(project, &manifest, target))?;
    }
    items.check("then/nothing changes".into(), || {
        let (report, touched) = project.build_and_watch()?;
        expect((report.translated, touched), (0, BTreeSet::new()))
    })?;

    // The two are vertex shaders that every target takes.
    let [changed, other] = ["samples/glsl/triangle/triangle.vert.spv", "samples/glsl/base/uioverlay.vert.spv"];
    let shader = manifest.shaders.iter().find(|shader| shader.input == changed).context("a sample is missing")?;
    let outputs_and = |others: &[&str]| {
        let outputs = shader.variants.iter().filter_map(|variant| variant.file.clone());
        outputs.chain(others.iter().map(PathBuf::from)).collect::<BTreeSet<_>>()
    };
    fs::write(project.path("in").join(changed), &project.modules.get(other).context("a sample is missing")?.bytes)?;
    items.check("then/one input changes".into(), || {
        let (report, touched) = project.build_and_watch()?;
        expect(
            (report.translated, touched),
            (Target::ALL.len(), outputs_and(&[".spirula/journal", "build.stamp", "manifest.json"])),
        )
    })?;
    fs::remove_file(project.path("in").join(changed))?;
    items.check("then/one input goes".into(), || {
        let (report, touched) = project.build_and_watch()?;
        expect(BTreeSet::from_iter(report.removed), outputs_and(&[]))?;
        expect(
            (report.translated, touched),
            (0, outputs_and(&[".spirula/journal", "build.d", "build.stamp", "manifest.json"])),
        )
    })
}

fn expect<T: PartialEq + std::fmt::Debug>(found: T, expected: T) -> Verdict {
    if found == expected { Ok(()) } else { Err(miss("differs", format_args!("{found:?}, and not {expected:?}"))) }
}

fn check_target(project: &Project, manifest: &Manifest, target: Target) -> Verdict {
    expect(manifest.shaders.len(), project.modules.len())?;
    let mut built = 0;
    for (index, Shader { input, variants }) in manifest.shaders.iter().enumerate() {
        let variants: Vec<_> = variants.iter().filter(|variant| variant.target == target.name()).collect();
        if variants.is_empty() || variants.iter().any(|variant| variant.file.is_some() == variant.refused.is_some()) {
            return Err(miss("fails", input));
        }
        built += usize::from(variants.iter().all(|variant| variant.file.is_some()));
        for variant in variants.into_iter().filter(|_| index % COMPARED == 0) {
            let options = variant.entry.iter().fold(Options::new(target), Options::entry_point);
            let converted = spirula::convert(&project.modules[input].bytes, &options).map(spirula::Output::into_bytes);
            let written = variant.file.as_ref().map(|file| fs::read(project.path("out").join(file)));
            if written.transpose().map_err(|error| miss("missing", error))? != converted.ok() {
                return Err(miss("differs", input));
            }
        }
    }
    println!("  build: {} takes {built} of {}", target.name(), manifest.shaders.len());
    if (built as f64) < LEAST_SHARE * manifest.shaders.len() as f64 { Err(miss("too few", built)) } else { Ok(()) }
}

impl Project {
    fn new(modules: Vec<Module>) -> Result<Self> {
        let modules = modules.into_iter().map(|module| (module.name.clone(), module)).collect();
        let project = Self { folder: tempfile::tempdir()?, modules };
        for (name, module) in &project.modules {
            let path = project.path("in").join(name);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, &module.bytes)?;
        }
        let targets: Vec<_> = Target::ALL.iter().map(|target| target.name()).collect();
        let text = format!("version = 1\nin-dir = 'in'\nout-dir = 'out'\ntargets = {targets:?}\nrefused = 'skip'\n");
        fs::write(project.path("spirula.toml"), text)?;
        Ok(project)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn build(&self) -> Verdict<Report> {
        Build::new(self.path("spirula.toml")).run().map_err(|error| miss("fails", error))
    }

    /// Also gives the files that came, went or changed, as the file system tells and not the build.
    fn build_and_watch(&self) -> Verdict<(Report, BTreeSet<PathBuf>)> {
        let out_dir = self.path("out");
        let before = dated_files(&out_dir, Path::new(""))?;
        let report = self.build()?;
        let after = dated_files(&out_dir, Path::new(""))?;
        Ok((report, before.symmetric_difference(&after).map(|(path, _)| path.clone()).collect()))
    }
}

fn dated_files(root: &Path, folder: &Path) -> Result<BTreeSet<(PathBuf, SystemTime)>> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (path, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
        match metadata.is_dir() {
            true => files.extend(dated_files(root, &path)?),
            false => _ = files.insert((path, metadata.modified()?)),
        }
    }
    Ok(files)
}
