//! The real modules that the suites run on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::checkers::{Checkers, Tool};

/// Where Debian's `libclc-15` puts its 64-bit module.
const LIBCLC: &str = "/usr/lib/clc/spirv64-mesa3d-.spv";

/// A binary module, little-endian.
#[derive(Clone)]
pub(crate) struct Module {
    /// Its path in the corpus, which names it in the lists.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    /// The verdict of `spirv-val`.
    pub(crate) valid: bool,
}

/// A line of `index.tsv`.
pub(crate) struct Entry {
    pub(crate) name: String,
    /// For assembly, the `--target-env` to assemble it with.
    pub(crate) assemble_env: Option<String>,
    pub(crate) valid: bool,
}

pub(crate) struct Corpus {
    pub(crate) folder: PathBuf,
    pub(crate) entries: Vec<Entry>,
}

impl Corpus {
    pub(super) fn open(folder: PathBuf) -> Result<Self> {
        let path = folder.join("index.tsv");
        let index = fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}; name the corpus with --corpus DIR", path.display()))?;
        let entries = index.lines().skip(1).map(Entry::parse).collect::<Result<Vec<_>>>()?;
        ensure!(!entries.is_empty(), "{} lists no module", path.display());
        Ok(Self { folder, entries })
    }

    /// A large OpenCL module with linkage, named `libclc`.
    pub(crate) fn libclc(&self) -> Result<Module> {
        let bytes = read(Path::new(LIBCLC)).context("libclc-15 is missing; run .ci/install-checkers")?;
        Ok(Module { name: "libclc".to_owned(), bytes, valid: true })
    }

    pub(crate) fn modules(&self, checkers: &Checkers, wanted: impl Fn(&str) -> bool + Sync) -> Result<Vec<Module>> {
        self.entries.par_iter().filter(|entry| wanted(&entry.name)).map(|entry| self.load(checkers, entry)).collect()
    }

    pub(super) fn optimized_modules(
        &self,
        checkers: &Checkers,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<Module>> {
        let optimize = |entry: &Entry| {
            let name = format!("opt/{}", entry.name);
            if !entry.valid || !wanted(&name) {
                return Ok(None);
            }
            let optimized = checkers.optimize(&self.load(checkers, entry)?.bytes)?;
            Ok(optimized.ok().map(|bytes| Module { name, bytes, valid: true }))
        };
        self.entries.par_iter().with_max_len(1).filter_map(|entry| optimize(entry).transpose()).collect()
    }

    fn load(&self, checkers: &Checkers, entry: &Entry) -> Result<Module> {
        let mut bytes = read(&self.folder.join(&entry.name))?;
        if let Some(environment) = &entry.assemble_env {
            bytes = match checkers.run(Tool::As, &["--target-env", environment], &bytes)?.into_result() {
                Ok(bytes) => bytes,
                Err(message) => bail!("spirv-as refuses {}: {message}", entry.name),
            };
        }
        Ok(Module { name: entry.name.clone(), bytes, valid: entry.valid })
    }
}

impl Entry {
    fn parse(line: &str) -> Result<Self> {
        let [name, environment, verdict @ ("valid" | "invalid")] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("index.tsv has a line that is not a path, an environment and a verdict: {line:?}");
        };
        let assemble_env = (environment != "-").then(|| environment.to_owned());
        Ok(Self { name: name.to_owned(), assemble_env, valid: verdict == "valid" })
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
