//! Writing a command's result so that nothing is lost.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use spirula::binary::MAGIC;

use crate::failure::Failure;
use crate::input::is_standard_stream;
use crate::{folder, output};

/// As [`output::write`], unless that would destroy one of the `inputs`. A binary may replace a binary.
pub(crate) fn write<'a>(
    path: Option<&Path>,
    bytes: &[u8],
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let Some(path) = path.filter(|path| !is_standard_stream(path)) else { return output::write(None, bytes) };
    match fs::metadata(path) {
        // A FIFO can keep its writer waiting, and Ctrl-C has to end that.
        Ok(metadata) if !metadata.is_file() => return output::write(Some(path), bytes),
        Ok(_) if is_among(path, inputs) && !(is_binary(bytes) && folder::starts_as_binary(path)) => {
            let failure = Failure::usage("the output would replace this input, which is not a binary like it");
            return Err(failure.in_file(path.display()).with_help("give the output another name"));
        }
        _ => {}
    }
    #[cfg(unix)]
    return crate::interrupt::postpone(|| output::write(Some(path), bytes));
    #[cfg(not(unix))]
    output::write(Some(path), bytes)
}

/// Gives one name for all the paths that lead to a file, which need not exist yet.
#[derive(Default)]
pub(crate) struct Identities {
    /// Each folder's own, and whether it exists. Resolving one takes a system call for each of its parts.
    folders: HashMap<PathBuf, (PathBuf, bool)>,
}

impl Identities {
    pub(crate) fn of(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return identity(path) };
        if !self.folders.contains_key(folder) {
            let real = identity(folder);
            let exists = real.exists();
            self.folders.insert(folder.to_owned(), (real, exists));
        }
        match &self.folders[folder] {
            (_, true) if path.is_symlink() => identity(path),
            (real, _) => real.join(name),
        }
    }
}

/// As [`Identities::of`], for one path.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let path = output::follow_links(&Path::new(".").join(path));
    let resolve = |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or(path)
}

fn is_among<'a>(file: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let real = |input| fs::canonicalize(if is_standard_stream(input) { Path::new("/dev/stdin") } else { input }).ok();
    inputs.into_iter().filter_map(|input| real(input)).any(|input| Some(input) == real(file))
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes())
}
