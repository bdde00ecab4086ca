//! Writing a command's result so that nothing is lost.

use std::collections::HashMap;
use std::ffi::OsString;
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
#[derive(Clone)]
pub(crate) struct Identities {
    /// Each folder's own, and whether it exists. It follows from that of the folder above, which spares system calls.
    folders: HashMap<OsString, (PathBuf, bool)>,
}

impl Identities {
    /// For paths below these folders.
    pub(crate) fn below<'a>(roots: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { folders: roots.into_iter().map(|root| (root.into(), with_existence(identity(root)))).collect() }
    }

    pub(crate) fn of(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return identity(path) };
        let join = |(real, exists): &(PathBuf, bool)| {
            if *exists && path.is_symlink() { identity(path) } else { real.join(name) }
        };
        if let Some(known) = self.folders.get(folder.as_os_str()) {
            return join(known);
        }
        let found = with_existence(self.of(folder));
        join(self.folders.entry(folder.into()).or_insert(found))
    }
}

fn with_existence(path: PathBuf) -> (PathBuf, bool) {
    let exists = path.exists();
    (path, exists)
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
