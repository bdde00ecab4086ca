//! What make and ninja need to tell when to build again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::search::Watched;
use super::store::{STATE, Store};
use crate::cli::failure::Failure;
use crate::cli::output::unwritable;

/// The depfile's target. The manifest would not do: it stays as it is if an input is only touched, and a build that
/// fails writes one too.
const STAMP: &str = "build.stamp";

fn paths(watched: &Watched) -> impl Iterator<Item = &PathBuf> {
    watched.files.iter().chain(&watched.folders)
}

pub(super) fn write(store: &Store, watched: &Watched) -> Result<(), Failure> {
    store.put("build.d", text(&store.root, watched).as_bytes())
}

fn text(out_dir: &Path, watched: &Watched) -> String {
    // A name that cannot be written gives way to that of a file which is never there, and so always out of date.
    let never = format!("{STATE}-always");
    let mut names: Vec<_> = paths(watched).map(|path| escape(path).unwrap_or_else(|| never.clone())).collect();
    names.sort();
    names.dedup();
    let target = escape(&out_dir.join(STAMP)).unwrap_or_else(|| STAMP.to_owned());
    let inputs: String = names.iter().map(|name| format!(" \\\n  {name}")).collect();
    // Without a rule of its own, an input that is gone would stop make.
    let rules: String = names.iter().map(|name| format!("{name}:\n")).collect();
    format!("{target}:{inputs}\n\n{rules}")
}

/// A path as both make and ninja read it, if they agree on a way.
fn escape(path: &Path) -> Option<String> {
    let mut text = String::new();
    for (index, sign) in path.to_str()?.chars().enumerate() {
        match sign {
            '\\' if cfg!(windows) => text.push('/'),
            ':' if cfg!(windows) && index == 1 => text.push(sign),
            ' ' | '#' => text.extend(['\\', sign]),
            '$' => text.push_str("$$"),
            '/' | '.' | '_' | '-' | '+' | ',' | '@' => text.push(sign),
            '~' if index > 0 => text.push(sign),
            _ if sign.is_ascii_alphanumeric() || !sign.is_ascii() && !sign.is_control() => text.push(sign),
            _ => return None,
        }
    }
    Some(text)
}

/// Dates the stamp to the build's `start`, so that an input which changed since then is newer.
pub(super) fn stamp(store: &Store, watched: &Watched, start: SystemTime) -> Result<(), Failure> {
    let (path, modified) =
        (store.root.join(STAMP), |path: &PathBuf| fs::metadata(path).and_then(|it| it.modified()).ok());
    let is_current =
        modified(&path).is_some_and(|stamped| paths(watched).all(|input| modified(input) <= Some(stamped)));
    store.put(STAMP, b"")?;
    if !is_current {
        let dated = File::options().write(true).open(&path).and_then(|file| file.set_modified(start));
        dated.map_err(|error| unwritable(path.display(), error))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_or_make_the_build_run_every_time() {
        let files = ["my sky#$1.spv", "a=b.spv", "a;b.spv"].map(PathBuf::from).into();
        assert_eq!(
            text(Path::new("out"), &Watched { files, folders: [PathBuf::from("in")].into() }),
            "out/build.stamp: \\\n  .spirula-always \\\n  in \\\n  my\\ sky\\#$$1.spv\n\n\
             .spirula-always:\nin:\nmy\\ sky\\#$$1.spv:\n"
        );
    }
}
