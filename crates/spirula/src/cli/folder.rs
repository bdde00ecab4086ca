//! Finding the modules below a folder.

use std::fs::{self, DirEntry, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::failure::{self, Failure};
use super::input::{is_standard_stream, unreadable};
use crate::Plain;
use crate::binary::MAGIC;

/// A file with one of these is taken for a module whatever it holds, so that a damaged one is not passed over.
const EXTENSIONS: [&str; 3] = ["spv", "spvasm", "spir"];

pub(crate) const NOT_FOLLOWED: &str = "a link to a folder is not followed";

/// How many levels of folders a pool's threads share out. It bounds the recursion.
const SHARED_LEVELS: u8 = 4;

pub(crate) enum Found {
    Module(PathBuf),
    LinkedFolder(PathBuf),
}

/// Every module below `folder`, and every place that cannot be searched, in order of name.
///
/// Links to folders are not followed, so the search cannot loop. Nor is the folder `skipped` entered. On a thread of a
/// pool, the other threads help.
pub fn modules(folder: &Path, skipped: Option<&Path>) -> Vec<Result<PathBuf, Failure>> {
    let skipped = skipped.and_then(|skipped| fs::canonicalize(skipped).ok());
    let as_found = |skipped: &Path| Some(folder.join(skipped.strip_prefix(fs::canonicalize(folder).ok()?).ok()?));
    let inside = skipped.as_deref().and_then(as_found);
    let module = |found| match found {
        Found::Module(path) => Some(path),
        Found::LinkedFolder(path) if skipped.is_some() && fs::canonicalize(&path).ok() == skipped => None,
        Found::LinkedFolder(path) => {
            failure::say(format_args!("note: {}: {NOT_FOLLOWED}", Plain(&path.to_string_lossy())));
            None
        }
    };
    let levels = if rayon::current_thread_index().is_some() { SHARED_LEVELS } else { 0 };
    let found = share_search(folder, levels, inside.as_deref());
    found.into_iter().filter_map(|found| found.map(module).transpose()).collect()
}

fn share_search(folder: &Path, levels: u8, skipped: Option<&Path>) -> Vec<Result<Found, Failure>> {
    if levels == 0 {
        return search(folder, |path, _| Some(path) != skipped);
    }
    let visit = |entry: Entry| match entry {
        Ok((path, _)) if Some(&*path) == skipped => Vec::new(),
        Ok((path, kind)) if kind.is_dir() => share_search(&path, levels - 1, skipped),
        entry => examine_entry(entry).into_iter().collect(),
    };
    list(folder).into_par_iter().map(visit).collect::<Vec<_>>().into_iter().flatten().collect()
}

/// As [`modules`], among the files and folders that are wanted. `is_wanted` is also told whether a path is a folder.
pub(crate) fn search(folder: &Path, mut is_wanted: impl FnMut(&Path, bool) -> bool) -> Vec<Result<Found, Failure>> {
    let (mut found, mut pending) = (Vec::new(), list(folder));
    pending.reverse();
    while let Some(entry) = pending.pop() {
        match entry {
            Ok((path, kind)) if !is_wanted(&path, kind.is_dir() || kind.is_symlink() && path.is_dir()) => {}
            Ok((path, kind)) if kind.is_dir() => pending.extend(list(&path).into_iter().rev()),
            entry => found.extend(examine_entry(entry)),
        }
    }
    found
}

type Entry = Result<(PathBuf, FileType), Failure>;

/// What one folder holds, in order of name, after any failures.
fn list(folder: &Path) -> Vec<Entry> {
    let read = |entry: io::Result<DirEntry>| {
        let entry = entry.map_err(|error| unreadable(folder.display(), error))?;
        let path = entry.path();
        let kind = entry.file_type().map_err(|error| unreadable(path.display(), error))?;
        Ok((path, kind))
    };
    let mut entries: Vec<Entry> = match fs::read_dir(folder) {
        Ok(entries) => entries.map(read).collect(),
        Err(error) => vec![read(Err(error))],
    };
    entries.sort_by(|a, b| a.as_ref().ok().map(|it| it.0.as_os_str()).cmp(&b.as_ref().ok().map(|it| it.0.as_os_str())));
    entries
}

fn examine_entry(entry: Entry) -> Option<Result<Found, Failure>> {
    match entry {
        Ok((path, kind)) if kind.is_file() => examine_file(path),
        Ok((path, _)) => examine(path),
        Err(failure) => Some(Err(failure)),
    }
}

/// The files among `inputs`, and the modules below the folders among them.
pub fn expand(inputs: &[PathBuf]) -> Vec<Result<PathBuf, Failure>> {
    let expand = |input: &PathBuf| match (!is_standard_stream(input) && input.is_dir()).then(|| modules(input, None)) {
        None => vec![Ok(input.clone())],
        Some(found) if found.is_empty() => {
            vec![Err(Failure::invalid("the folder holds no modules").in_file(input.display()))]
        }
        Some(found) => found,
    };
    inputs.iter().flat_map(expand).collect()
}

pub(crate) fn examine(path: PathBuf) -> Option<Result<Found, Failure>> {
    let is_named_as_module = has_module_extension(&path);
    match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() => examine_file(path),
        Ok(metadata) if metadata.is_dir() => Some(Ok(Found::LinkedFolder(path))),
        // Reading a FIFO or a device might never end.
        Ok(_) => is_named_as_module.then(|| Err(unreadable(path.display(), "it is not a regular file"))),
        Err(error) => is_named_as_module.then(|| Err(unreadable(path.display(), error))),
    }
}

fn examine_file(path: PathBuf) -> Option<Result<Found, Failure>> {
    (has_module_extension(&path) || starts_as_binary(&path)).then_some(Ok(Found::Module(path)))
}

pub fn has_module_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn starts_as_binary(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()].contains(&start)
}
