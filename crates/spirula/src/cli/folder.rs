//! Finding the modules below a folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Plain;
use crate::binary::MAGIC;
use walkdir::WalkDir;

use super::failure::{self, Failure};
use super::input::{is_standard_stream, unreadable};

/// A file with one of these is taken for a module whatever it holds, so that a damaged one is not passed over.
const EXTENSIONS: [&str; 3] = ["spv", "spvasm", "spir"];

pub(crate) const NOT_FOLLOWED: &str = "a link to a folder is not followed";

pub(crate) enum Found {
    Module(PathBuf),
    LinkedFolder(PathBuf),
}

/// Every module below `folder`, and every place that cannot be searched, in order of name.
///
/// Links to folders are not followed, so the search cannot loop. Nor is the folder `skipped` entered.
pub fn modules(folder: &Path, skipped: Option<&Path>) -> Vec<Result<PathBuf, Failure>> {
    let skipped = skipped.and_then(|skipped| fs::canonicalize(skipped).ok());
    let is_skipped = |path: &Path| skipped.is_some() && fs::canonicalize(path).ok() == skipped;
    let module = |found| match found {
        Found::Module(path) => Some(path),
        Found::LinkedFolder(path) => {
            failure::say(format_args!("note: {}: {NOT_FOLLOWED}", Plain(&path.to_string_lossy())));
            None
        }
    };
    let found = search(folder, |path, is_folder| !(is_folder && is_skipped(path)));
    found.into_iter().filter_map(|found| found.map(module).transpose()).collect()
}

/// As [`modules`], among the files and folders that are wanted. `is_wanted` is also told whether a path is a folder.
pub(crate) fn search(folder: &Path, mut is_wanted: impl FnMut(&Path, bool) -> bool) -> Vec<Result<Found, Failure>> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    entries
        .filter_entry(|entry| {
            is_wanted(entry.path(), entry.file_type().is_dir() || entry.path_is_symlink() && entry.path().is_dir())
        })
        .filter_map(|entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(entry) if entry.file_type().is_file() => examine_file(entry.into_path()),
            Ok(entry) => examine(entry.into_path()),
            Err(error) => {
                let name = error.path().unwrap_or(folder).display();
                Some(Err(error.io_error().map_or_else(|| unreadable(&name, &error), |cause| unreadable(&name, cause))))
            }
        })
        .collect()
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
