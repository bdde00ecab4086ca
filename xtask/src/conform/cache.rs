//! Checkers' answers on disk, each under a hash of all that it depends on.
//!
//! Entries never change and appear whole, so any number of runs and checkouts can share the folder.

use std::io::Write;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

/// The project's folder in the user's cache.
pub(crate) fn user_folder() -> Result<PathBuf> {
    let home = || env::home_dir().map(|home| home.join(".cache"));
    let cache = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from).or_else(home);
    Ok(cache.context("neither XDG_CACHE_HOME nor HOME is set")?.join("spirula"))
}

/// The hash of a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(u128);

impl Key {
    pub(crate) fn new<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = Xxh3::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.digest128())
    }

    pub(crate) fn bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }
}

pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The folder's name holds the version of the entries' format.
    pub(crate) fn open() -> Result<Self> {
        Ok(Self { folder: user_folder()?.join("answers-1") })
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&fs::read(self.place(key).1).ok()?).ok()
    }

    pub(crate) fn put(&self, key: Key, answer: &impl Serialize) -> Result<()> {
        let (folder, path) = self.place(key);
        let write = || -> Result<()> {
            fs::create_dir_all(&folder)?;
            let mut file = NamedTempFile::new_in(&folder)?;
            file.write_all(&postcard::to_stdvec(answer)?)?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn place(&self, Key(hash): Key) -> (PathBuf, PathBuf) {
        let folder = self.folder.join(format!("{:02x}", hash >> 120));
        let path = folder.join(format!("{hash:032x}"));
        (folder, path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_comes_back_only_for_the_same_parts() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().to_owned() };
        let key = |parts: [&str; 2]| Key::new(parts.map(str::as_bytes));
        cache.put(key(["ab", "c"]), &7u32).unwrap();
        assert_eq!(cache.get(key(["ab", "c"])), Some(7u32));
        assert_eq!(cache.get::<u32>(key(["a", "bc"])), None);
    }
}
