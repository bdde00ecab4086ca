//! The output folder. A file is changed or removed only if the journal says that a build wrote it.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Report;
use super::journal::{self, Hash, Journal, Outcome};
use crate::cli::failure::Failure;
use crate::cli::input::read_file;
use crate::cli::output::{TEMPORARY_PREFIX, replace, unwritable};

/// The folder for the lock, the journal and files that are not yet complete.
pub(super) const STATE: &str = ".spirula";

pub(super) struct Store {
    pub(super) root: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
    before: Journal,
    now: Mutex<Current>,
}

struct Current {
    /// The journal's file, to add to.
    log: File,
    /// What this build needs.
    needed: Journal,
    written: BTreeSet<String>,
    /// Those that are known to be no links.
    folders: HashSet<PathBuf>,
}

impl Store {
    /// Calls `waiting` if another build has to end first.
    pub(super) fn open(root: PathBuf, waiting: impl FnOnce()) -> Result<Self, Failure> {
        let state = root.join(STATE);
        fs::create_dir_all(&root).map_err(|error| unwritable(root.display(), error))?;
        make_folder(&state).map_err(|error| unwritable(state.display(), error))?;
        let failed = |error| unwritable(state.display(), error);
        let open = |name: &str| match state.join(name) {
            path if path.is_symlink() => Err(io::Error::other(format!("`{name}` in it is a link"))),
            path => File::options().create(true).read(true).append(true).open(path),
        };
        let lock = open("lock").map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) => {
                waiting();
                lock.lock().map_err(failed)?;
            }
        }
        for entry in fs::read_dir(&state).map_err(failed)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX) {
                fs::remove_file(entry.path()).map_err(failed)?;
            }
        }
        let log = open("journal").map_err(failed)?;
        let before = Journal::parse(&fs::read(state.join("journal")).map_err(failed)?).ok_or_else(|| {
            Failure::invalid("a later Spirula has built into this folder")
                .in_file(root.display())
                .with_help("remove it")
        })?;
        let now = Current { log, needed: Journal::default(), written: BTreeSet::new(), folders: HashSet::new() };
        Ok(Self { root, _lock: lock, before, now: Mutex::new(now) })
    }

    fn now(&self) -> MutexGuard<'_, Current> {
        self.now.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn earlier_outcome(&self, key: Hash) -> Option<&Outcome> {
        self.before.outcomes.get(&key)
    }

    /// Keeps an outcome for the next build.
    pub(super) fn remember(&self, key: Hash, outcome: &Outcome) {
        let record = self.earlier_outcome(key).is_none().then(|| journal::outcome_record(key, outcome));
        let mut now = self.now();
        // Without the record, a build that is stopped only has more to do again.
        let _ = now.log.write_all(record.unwrap_or_default().as_bytes());
        now.needed.outcomes.insert(key, outcome.clone());
    }

    /// Keeps the file if it has these contents, and says whether it has.
    pub(super) fn keep(&self, name: &str, contents: Hash) -> bool {
        let is_there = self.contents(name) == Some(contents);
        if is_there {
            self.now().needed.files.insert(name.to_owned(), [contents].into());
        }
        is_there
    }

    /// The hash of a plain file to which no link leads.
    fn contents(&self, name: &str) -> Option<Hash> {
        let path = self.root.join(name);
        let is_plain = fs::symlink_metadata(&path).ok()?.is_file() && self.make_folders(name).is_ok();
        is_plain.then(|| read_file(&path).ok().map(|bytes| Hash::of(&bytes)))?
    }

    /// Gives a file these contents, and leaves it alone if it has them.
    pub(super) fn put(&self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let (path, contents) = (self.root.join(name), Hash::of(bytes));
        if self.keep(name, contents) {
            return Ok(());
        }
        let failed = |error| unwritable(path.display(), error);
        self.make_folders(name).map_err(failed)?;
        let existing = fs::symlink_metadata(&path).ok();
        {
            let mut now = self.now();
            if existing.is_some() && !self.before.files.contains_key(name) && !now.written.contains(name) {
                let failure =
                    Failure::invalid("an output belongs here, but no build is known to have written this file");
                return Err(failure.in_file(path.display()).with_help("move or remove it"));
            }
            now.log.write_all(journal::file_record(name, contents).as_bytes()).map_err(failed)?;
            // Before the file shows, since an equal variant may be on its way here.
            now.written.insert(name.to_owned());
        }
        let result = replace(&path, existing.as_ref().filter(|it| it.is_file()), &self.root.join(STATE), bytes);
        let mut now = self.now();
        match result {
            Ok(()) => _ = now.needed.files.insert(name.to_owned(), [contents].into()),
            Err(_) => _ = now.written.remove(name),
        }
        result.map_err(failed)
    }

    /// Makes the folders above a file. None may be a link, which could lead anywhere.
    fn make_folders(&self, name: &str) -> io::Result<()> {
        if !journal::stays_below(name) {
            return Err(io::Error::other("it would lie outside the output folder"));
        }
        let mut folder = self.root.clone();
        for part in Path::new(name).parent().into_iter().flatten() {
            folder.push(part);
            if !self.now().folders.contains(&folder) {
                make_folder(&folder)?;
                self.now().folders.insert(folder.clone());
            }
        }
        Ok(())
    }

    /// Removes what earlier builds wrote and this one has not kept, and cuts the journal down to the rest.
    pub(super) fn finish(&self, report: &mut Report, failures: &mut Vec<Failure>) {
        let mut needed = std::mem::take(&mut self.now().needed);
        let in_use: HashSet<_> = needed.files.keys().map(|name| name.to_lowercase()).collect();
        let stale: Vec<_> = self.before.files.iter().filter(|(name, _)| !needed.files.contains_key(*name)).collect();
        for (name, contents) in stale {
            let path = self.root.join(name);
            // Where letter case is ignored, this may be the old name of a file that is still needed.
            let is_renamed =
                in_use.contains(&name.to_lowercase()) && fs::canonicalize(&path).is_ok_and(|it| !it.ends_with(name));
            if is_renamed || fs::symlink_metadata(&path).is_err() {
                continue;
            }
            if !self.contents(name).is_some_and(|found| contents.contains(&found)) {
                report
                    .warnings
                    .push(format!("{}: it is no longer an output, but stays as it has been changed", path.display()));
            } else if let Err(error) = fs::remove_file(&path) {
                failures.push(Failure::invalid(format_args!("cannot be removed: {error}")).in_file(path.display()));
                needed.files.insert(name.clone(), contents.clone());
            } else {
                report.removed.push(name.into());
                // Only an empty folder can be removed.
                let mut folders = path.ancestors().skip(1).take(Path::new(name).components().count() - 1);
                _ = folders.try_for_each(fs::remove_dir);
            }
        }
        report.written = self.now().written.iter().map(PathBuf::from).collect();
        let (state, text) = (self.root.join(STATE), needed.to_text());
        let path = state.join("journal");
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            failures.extend(
                replace(&path, None, &state, text.as_bytes()).err().map(|error| unwritable(path.display(), error)),
            );
        }
    }
}

fn make_folder(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ if fs::symlink_metadata(path)?.is_dir() => Ok(()),
        _ => Err(io::Error::other(format!("{} is a link or a file, and not a folder", path.display()))),
    }
}
