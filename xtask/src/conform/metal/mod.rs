//! Checks Metal source with clang++ and the header in `xtask/conform/metal`, and runs kernels on the CPU.
//!
//! clang starts slowly, so the header is precompiled and each process takes many texts, each in a namespace.

mod attributes;
mod launch;
mod layouts;
mod source;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::cache::{Cache, Key};
use super::checkers::{Answer, Checkers, capture, debian_version};
pub(crate) use launch::{Launch, Run};
pub(crate) use source::Unit;

const CLANG: &str = "/usr/bin/clang++-22";

/// What overflows a signed integer traps, since Metal leaves that undefined.
const FLAGS: &str = "-cl-std=clc++2021 -cl-no-stdinc -Xclang -cl-ext=-cl_khr_fp64,-__opencl_c_fp64 -fdeclspec -O0 -fPIC \
    -ffp-contract=off -fno-omit-frame-pointer -fsanitize=signed-integer-overflow -fsanitize-trap=all -ferror-limit=0 \
    -fno-caret-diagnostics -fbracket-depth=2048 -Wno-unknown-attributes -x clcpp";

pub(crate) struct Clang<'a> {
    cache: &'a Cache,
    /// Of the compiler, its flags and the header.
    build: Key,
    /// Where the precompiled header and the host lie, once something has needed them.
    prepared: OnceLock<Result<TempDir, String>>,
}

fn header_folder() -> PathBuf {
    crate::workspace().join("xtask/conform/metal")
}

fn succeed(command: &mut Command) -> Result<()> {
    let (output, _) = capture(command, &[]).context(CLANG)?;
    ensure!(output.success, "{command:?} fails: {}", output.stderr);
    Ok(())
}

impl<'a> Clang<'a> {
    pub(crate) fn new(checkers: &'a Checkers) -> Result<Self> {
        let mut paths = fs::read_dir(header_folder())?.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        let mut parts = paths.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
        parts.extend([debian_version("clang-22").context("run .ci/install-checkers")?.into(), FLAGS.into()]);
        Ok(Self { cache: &checkers.cache, build: Key::new(parts.iter().map(Vec::as_slice)), prepared: OnceLock::new() })
    }

    fn prepared(&self) -> Result<&Path> {
        let prepare = || -> Result<TempDir> {
            let (folder, source) = (tempfile::tempdir()?, |name| header_folder().join(name));
            let precompile = ["-Xclang", "-emit-pch", "-fpch-instantiate-templates", "-c", "-o", "header.pch"];
            let clang = || {
                let mut command = Command::new(CLANG);
                command.current_dir(&folder);
                command
            };
            succeed(clang().args(FLAGS.split_whitespace()).args(precompile).arg(source("metal_stdlib")))?;
            succeed(clang().args(["-O1", "-fno-omit-frame-pointer", "-fno-exceptions", "-c"]).arg(source("host.cpp")))?;
            Ok(folder)
        };
        let folder = self.prepared.get_or_init(|| prepare().map_err(|error| format!("{error:#}")));
        folder.as_ref().map(TempDir::path).map_err(|message| anyhow!("{message}"))
    }

    /// The first complaint about each unit.
    pub(crate) fn check(&self, units: &[&Unit]) -> Result<Vec<Answer<()>>> {
        let keys: Vec<_> = units.iter().map(|it| self.key(it, &[])).collect();
        self.cached(&keys, |missing| self.compile(&missing.iter().map(|&it| units[it]).collect::<Vec<_>>(), None))
    }

    /// What each kernel makes of its launch. The outer complaint is the compiler's.
    pub(crate) fn run(&self, launches: &[&Launch]) -> Result<Vec<Answer<Answer<Run>>>> {
        let keys: Vec<_> = launches.iter().map(|it| self.key(&it.unit, &it.rounds)).collect();
        self.cached(&keys, |missing| {
            let folder = tempfile::tempdir()?;
            let (object, host) = (folder.path().join("kernels.o"), folder.path().join("host"));
            let verdicts =
                self.compile(&missing.iter().map(|&it| &launches[it].unit).collect::<Vec<_>>(), Some(&object))?;
            if verdicts.iter().any(Result::is_ok) {
                let objects = [object, self.prepared()?.join("host.o")];
                succeed(
                    Command::new(CLANG)
                        .args(objects)
                        .args(["-nostdlib++", "-Wl,--export-dynamic-symbol=run*", "-lm", "-o"])
                        .arg(&host),
                )?;
            }
            let run = |(index, verdict): (usize, Answer<()>)| match verdict {
                Ok(()) => launches[missing[index]].run(&host, &format!("run{index}")).map(Ok),
                Err(message) => Ok(Err(message)),
            };
            verdicts.into_iter().enumerate().map(run).collect()
        })
    }

    fn key(&self, unit: &Unit, inputs: &[Vec<u8>]) -> Key {
        let parts = [&self.build.bytes()[..], unit.text.as_bytes(), unit.version.as_bytes()];
        Key::new(parts.into_iter().chain(inputs.iter().map(Vec::as_slice)))
    }

    /// `find` is given the positions of the answers that the cache lacks.
    fn cached<T: serde::Serialize + serde::de::DeserializeOwned>(
        &self,
        keys: &[Key],
        find: impl FnOnce(&[usize]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut answers: Vec<Option<T>> = keys.iter().map(|&key| self.cache.get(key)).collect();
        let missing: Vec<_> = (0..keys.len()).filter(|&it| answers[it].is_none()).collect();
        if !missing.is_empty() {
            for (&position, answer) in missing.iter().zip(find(&missing)?) {
                self.cache.put(keys[position], &answer)?;
                answers[position] = Some(answer);
            }
        }
        Ok(answers.into_iter().flatten().collect())
    }

    /// A fault in one text can hide or cause one in the next. So each that is blamed is judged alone, and the rest
    /// only pass together with no fault left. Their code goes to `object`.
    fn compile(&self, units: &[&Unit], object: Option<&Path>) -> Result<Vec<Answer<()>>> {
        let mut verdicts = vec![Ok(()); units.len()];
        loop {
            let open: Vec<_> = (0..units.len()).filter(|&it| verdicts[it].is_ok()).collect();
            let blamed = if open.is_empty() { Vec::new() } else { self.complaints(units, &open, object)? };
            if blamed.is_empty() {
                return Ok(verdicts);
            }
            for &(index, _) in &blamed {
                if let Some((_, message)) = self.complaints(units, &[index], None)?.pop() {
                    verdicts[index] = Err(message);
                }
            }
            ensure!(
                blamed.iter().any(|it| verdicts[it.0].is_err()),
                "a text only fails beside others: {}",
                blamed[0].1
            );
        }
    }

    /// The first about each of the chosen units.
    fn complaints(&self, units: &[&Unit], chosen: &[usize], object: Option<&Path>) -> Result<Vec<(usize, String)>> {
        let mut text = String::new();
        for &index in chosen {
            // Kernels have C's linkage, so no namespace keeps their names apart.
            let Unit { entry_point: entry, text: source, .. } = units[index];
            writeln!(
                text,
                "#define {entry} {entry}_{index}\n#define spirula_run run{index}\nnamespace unit{index} {{"
            )?;
            writeln!(text, "#line 1 \"unit{index}\"\n{source}\n}}\n#undef {entry}\n#undef spirula_run")?;
        }
        let mut command = Command::new(CLANG);
        command.args(FLAGS.split_whitespace()).arg("-include-pch").arg(self.prepared()?.join("header.pch")).arg("-");
        match object {
            Some(object) => command.args(["-c", "-o"]).arg(object),
            None => command.arg("-fsyntax-only"),
        };
        let (output, _) = capture(&mut command, text.as_bytes())?;
        let found = blame(&output.stderr, |index| &units[index].version);
        if !output.success && found.is_empty() {
            bail!("clang fails, and blames no text: {}", output.stderr);
        }
        Ok(found)
    }
}

/// A complaint that lies in the header is followed by notes, which lead to the unit.
fn blame<'u>(log: &str, version: impl Fn(usize) -> &'u str) -> Vec<(usize, String)> {
    let (mut found, mut latest) = (Vec::<(usize, String)>::new(), None);
    for line in log.lines() {
        if let Some((_, message)) = line.split_once(": error: ").or(line.split_once(": fatal error: ")) {
            latest = Some((message, None));
        } else if let Some((_, message)) = line.split_once(": warning: ") {
            latest = message.split_once("since Metal ").map(|(_, since)| (message, since.get(..3)));
        }
        let mut place = line.strip_prefix("unit").into_iter().flat_map(|it| it.split(':'));
        if let (Some(Ok(index)), Some(number)) = (place.next().map(str::parse), place.next())
            && let Some((message, since)) = latest.take()
            && since.is_none_or(|since| since > version(index))
            && found.iter().all(|it| it.0 != index)
        {
            found.push((index, format!("line {number}: {message}")));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_complaint_goes_to_the_unit_that_caused_it() {
        let log = "vector.h:9:1: error: wrong size\nunit1:4:2: note: in instantiation\nunit1:5:2: error: second\n\
            unit2:7:1: warning: 'a' is deprecated: since Metal 3.0\nunit3:8:1: warning: 'a' is deprecated: since Metal 2.4\n\
            unit4:1:1: warning: unused";
        let found = super::blame(log, |_| "2.4");
        assert_eq!(found, [(1, "line 4: wrong size".into()), (2, "line 7: 'a' is deprecated: since Metal 3.0".into())]);
    }
}
