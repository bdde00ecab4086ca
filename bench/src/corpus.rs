//! The modules to time, read into memory beforehand.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use spirula::binary::Binary;
use walkdir::WalkDir;

/// A set of modules that gets its own row.
pub struct Corpus {
    pub name: String,
    pub folder: PathBuf,
    pub modules: Vec<Module>,
}

/// A binary in this machine's byte order.
pub struct Module(Vec<u32>);

impl Module {
    pub fn words(&self) -> &[u32] {
        &self.0
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

pub fn default_folders() -> Vec<PathBuf> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    vec![corpus.join("samples"), corpus.join("ggml")]
}

impl Corpus {
    pub fn load(folder: &Path, every: NonZeroUsize) -> anyhow::Result<Self> {
        let entries: Vec<_> = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<_, _>>()?;
        let paths = entries.iter().map(|entry| entry.path()).filter(|path| path.extension() == Some("spv".as_ref()));
        let modules: Vec<_> = paths
            .step_by(every.get())
            .map(|path| read(path).with_context(|| format!("reading {}", path.display())))
            .collect::<Result<_, _>>()?;
        ensure!(!modules.is_empty(), "{} holds no .spv files", folder.display());
        let name = folder.file_name().unwrap_or(folder.as_os_str()).display().to_string();
        Ok(Self { name, folder: folder.to_owned(), modules })
    }
}

fn read(path: &Path) -> anyhow::Result<Module> {
    Ok(Module(Binary::from_bytes(&fs::read(path)?)?.words().to_vec()))
}
