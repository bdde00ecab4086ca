//! Finds the files that the patterns stand for.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::pattern::{Fit, Pattern};
use super::project::Project;
use super::store::STATE;
use crate::cli::failure::Failure;
use crate::cli::folder::{self, Found};
use crate::cli::input::{Input, unreadable};
use crate::grammar::nearest;

/// Files, by their names from the input folder.
pub(super) type Files = BTreeMap<String, PathBuf>;

/// What a build has looked at, and so depends on.
#[derive(Default)]
pub(super) struct Watched {
    pub(super) files: BTreeSet<PathBuf>,
    /// Each folder in which a new file could be an input.
    pub(super) folders: BTreeSet<PathBuf>,
}

pub(super) struct Search<'a> {
    pub(super) project: &'a Project,
    pub(super) out_dir: &'a Path,
    pub(super) watched: &'a mut Watched,
    pub(super) warnings: &'a mut Vec<String>,
    /// What cannot be read. This stops no other input.
    pub(super) failures: &'a mut Vec<Failure>,
}

impl Search<'_> {
    /// The shaders, and for each scope its libraries. An error is a mistake in the file.
    pub(super) fn run(&mut self) -> Result<(Files, Vec<Vec<Input>>), Failure> {
        let scopes = &self.project.scopes;
        let (mut libraries, mut linked) = (Vec::new(), HashSet::new());
        for scope in scopes {
            let mut files = Files::new();
            for pattern in scope.libraries.iter().flatten() {
                files.append(&mut self.find(pattern, &[])?);
            }
            linked.extend(files.values().filter_map(|path| fs::canonicalize(path).ok()));
            self.watched.files.extend(files.values().cloned());
            let read = |(name, path): (String, PathBuf)| Input::read(&path).map(|input| Input { name, ..input });
            libraries.push(files.into_iter().map(read).collect::<Result<_, _>>()?);
        }
        let mut shaders = Files::new();
        for pattern in &scopes[0].inputs {
            shaders.append(&mut self.find(pattern, &scopes[0].exclude)?);
        }
        shaders.retain(|_, path| linked.is_empty() || !fs::canonicalize(path).is_ok_and(|path| linked.contains(&path)));
        self.watched.files.extend(shaders.values().cloned());
        for pattern in scopes[1..].iter().flat_map(|scope| &scope.inputs) {
            if !shaders.keys().any(|name| pattern.matches(name)) {
                return Err(self.unmatched(pattern, "none of the shaders", shaders.keys().map(String::as_str)));
            }
        }
        Ok((shaders, libraries))
    }

    /// The modules that a pattern matches. There is at least one, unless they are excluded or unreadable.
    fn find(&mut self, pattern: &Pattern, exclude: &[Pattern]) -> Result<Files, Failure> {
        let root = match self.project.in_dir.join(&pattern.root).components().as_path() {
            root if root.as_os_str().is_empty() => PathBuf::from("."),
            root => root.to_owned(),
        };
        self.refuse_outputs(pattern, &root)?;
        let below = |path: &Path| {
            let names = path.strip_prefix(&root).into_iter().flatten().map(|name| name.to_string_lossy());
            names.collect::<Vec<_>>().join("/")
        };
        let name_of = |path: &Path| {
            let names = [pattern.root.clone(), below(path)].into_iter().filter(|name| !name.is_empty());
            names.collect::<Vec<_>>().join("/")
        };
        let mut has_excluded = false;
        let mut is_wanted = |path: &Path, is_folder: bool| {
            let fit = pattern.fit(&below(path));
            if is_folder {
                let is_open = fit != Fit::None && !is_passed_over(path);
                self.watched.folders.extend(is_open.then(|| path.to_owned()));
                return is_open;
            }
            let is_excluded = fit == Fit::Whole && exclude.iter().any(|it| it.matches(&name_of(path)));
            has_excluded |= is_excluded;
            fit == Fit::Whole && !is_excluded && (path == root || !is_hidden(path))
        };
        let found = match root.is_dir() {
            true => folder::search(&root, is_wanted),
            false if root.exists() && is_wanted(&root, false) => folder::examine(root.clone()).into_iter().collect(),
            false => Vec::new(),
        };
        self.watched.folders.extend(root.is_dir().then(|| root.clone()));
        let (mut files, failed_before) = (Files::new(), self.failures.len());
        for found in found {
            match found {
                Ok(Found::Module(path))
                    if path
                        .strip_prefix(&root)
                        .ok()
                        .and_then(Path::to_str)
                        .is_none_or(|it| it.contains(char::is_control)) =>
                {
                    let failure = unreadable(path.display(), "its name is not plain Unicode, as a manifest needs");
                    self.failures.push(failure.with_help("rename it"));
                }
                Ok(Found::Module(path)) => _ = files.insert(name_of(&path), path),
                Ok(Found::LinkedFolder(path)) => {
                    self.warnings.push(format!("{}: {}", path.display(), folder::NOT_FOLLOWED))
                }
                Err(failure) => self.failures.push(failure),
            }
        }
        if files.is_empty() && !has_excluded && self.failures.len() == failed_before {
            return Err(self.found_nothing(pattern, &root));
        }
        Ok(files)
    }

    /// Otherwise each build would take the outputs of the last for inputs.
    fn refuse_outputs(&self, pattern: &Pattern, root: &Path) -> Result<(), Failure> {
        let (Ok(root), Ok(out_dir)) = (fs::canonicalize(root), fs::canonicalize(self.out_dir)) else { return Ok(()) };
        if root == out_dir || self.project.targets.keys().any(|name| root.starts_with(out_dir.join(name))) {
            let failure = self.project.source.mistake(&pattern.span, "the inputs lie where the outputs go");
            return Err(failure.with_help("give `out-dir` a folder of its own"));
        }
        Ok(())
    }

    fn found_nothing(&self, pattern: &Pattern, root: &Path) -> Failure {
        let folder = pattern.root.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
        let rest = pattern.text.strip_prefix(&pattern.root).unwrap_or_default();
        let others: Vec<_> = neighbours_of_missing(root).map(|name| format!("{folder}{name}{rest}")).collect();
        self.unmatched(pattern, "no module", others.iter().map(String::as_str))
    }

    fn unmatched<'n>(&self, pattern: &Pattern, what: &str, names: impl Iterator<Item = &'n str>) -> Failure {
        let help = match nearest(&pattern.text, names) {
            Some(name) => format!("did you mean `{name}`?"),
            None if pattern.text.contains('{') => {
                "braces stand for themselves, so list a pattern for each choice".into()
            }
            None => {
                "patterns start from `in-dir`, and find SPIR-V, its assembly and IR text; compile other source first"
                    .into()
            }
        };
        let message = match self.project.in_dir.as_os_str() {
            in_dir if in_dir.is_empty() => {
                format!("`{}` matches {what} in this folder, and `in-dir` names no other", pattern.text)
            }
            in_dir => format!("`{}` matches {what} in {}", pattern.text, in_dir.display()),
        };
        self.project.source.mistake(&pattern.span, message).with_help(help)
    }
}

pub(super) fn refuse_missing_inputs(project: &Project) -> Result<(), Failure> {
    let in_dir = Path::new(".").join(&project.in_dir);
    if in_dir.is_dir() {
        return Ok(());
    }
    let message = format!("the input folder, {}, is not there", project.in_dir.display());
    let Some(span) = &project.in_dir_span else { return Err(Failure::usage(message)) };
    let (name, others) = (in_dir.file_name().unwrap_or_default(), Vec::from_iter(neighbours_of_missing(&in_dir)));
    let help = match nearest(&name.to_string_lossy(), others.iter().map(String::as_str)) {
        Some(other) => format!("did you mean `{other}`?"),
        None => "`in-dir` starts from this file's folder".to_owned(),
    };
    Err(project.source.mistake(span, message).with_help(help))
}

/// The names that are there in place of that of `path`.
fn neighbours_of_missing(path: &Path) -> impl Iterator<Item = String> {
    let folder = path.parent().filter(|_| !path.exists()).and_then(|it| fs::read_dir(Path::new(".").join(it)).ok());
    folder.into_iter().flatten().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// Such as an editor's lock, or what macOS adds to an archive.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Hidden folders, the outputs of any build, and caches such as Cargo's `target`.
fn is_passed_over(folder: &Path) -> bool {
    is_hidden(folder) || [STATE, "CACHEDIR.TAG"].iter().any(|mark| folder.join(mark).exists())
}
