//! Writing a result. A regular file is replaced in one step, by renaming; anything else is written in place.

use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use super::failure::Failure;
use super::input::is_standard_stream;

/// How the name of a file starts until it is complete.
pub(crate) const TEMPORARY_PREFIX: &str = ".spirula-";

/// Shared by each thread that has such a file.
static REPLACING: RwLock<()> = RwLock::new(());

/// Runs `end`, which may end the process, at a moment when no file is half written.
pub fn between_files(end: impl FnOnce()) {
    let _alone = REPLACING.write().unwrap_or_else(PoisonError::into_inner);
    end();
}

/// Writes a complete result to `path`, or to standard output for `None` and `-`.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    match path.filter(|path| !is_standard_stream(path)) {
        Some(path) => finish_stream(write_to_path(path, bytes), path.display()),
        None => finish_stream(write_in_place(io::stdout().lock(), bytes), "standard output"),
    }
}

/// Judges a write. A reader that closes its pipe, as `head` does, has all that it wants.
pub fn finish_stream(result: io::Result<()>, name: impl Display) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(unwritable(name, error)),
        _ => Ok(()),
    }
}

pub fn unwritable(name: impl Display, cause: io::Error) -> Failure {
    Failure::invalid(format_args!("cannot be written: {cause}")).in_file(name)
}

fn write_in_place(mut stream: impl Write + IsTerminal, bytes: &[u8]) -> io::Result<()> {
    if stream.is_terminal() && bytes.contains(&0) {
        return Err(io::Error::other("it is a terminal and the result is binary, so name a file with -o"));
    }
    stream.write_all(bytes)?;
    stream.flush()
}

fn write_to_path(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // This also refuses a loop of links.
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other?),
    };
    let path = follow_links(path);
    let is_descriptor = is_descriptor(&path);
    if is_descriptor && path.ends_with("1") {
        // Opening it again would lose the position that it shares with the shell.
        write_in_place(io::stdout().lock(), bytes)
    } else if is_descriptor || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        write_in_place(File::options().append(true).open(path)?, bytes)
    } else {
        replace(&path, existing.as_ref(), folder_of(&path), bytes)
    }
}

/// Where a write to `path` lands. Unlike `canonicalize`, it follows a link to a file that does not exist yet.
pub fn follow_links(path: &Path) -> PathBuf {
    // More than any system follows.
    const MAX_LINKS: usize = 256;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor(&path) => path = folder_of(&path).join(target),
            _ => break,
        }
    }
    path
}

/// Whether `path` stands for a file that is already open, as `/dev/fd/3` does.
fn is_descriptor(path: &Path) -> bool {
    let holds_descriptors = |folder: PathBuf| fs::canonicalize("/dev/fd").is_ok_and(|own| own == folder);
    let folder = folder_of(path);
    folder.ends_with("fd") && fs::canonicalize(folder).is_ok_and(holds_descriptors)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a file in `workshop`, and renames it to `path`.
pub(crate) fn replace(path: &Path, existing: Option<&Metadata>, workshop: &Path, bytes: &[u8]) -> io::Result<()> {
    if existing.is_some() {
        // Renaming would get past the file's own write protection.
        File::options().write(true).open(path)?;
    }
    let _replacing = REPLACING.read().unwrap_or_else(PoisonError::into_inner);
    // Opened here, so that it has the permissions of any new file, and an error does not quote its random name.
    let mut temporary =
        tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(workshop, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only some users may give a file away, or to that group; for the rest it becomes their own.
            let _ = fchown(temporary.as_file(), None, Some(existing.gid()));
            let _ = fchown(temporary.as_file(), Some(existing.uid()), None);
        }
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.persist(path)?;
    Ok(())
}
