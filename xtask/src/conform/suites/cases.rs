//! Each shader in `xtask/conform/cases` gives, after every route, the words that its first line states. One that
//! states none computes the same as before.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail};
use spirula::grammar::ExecutionModel;

use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::routes::{ROUTES, SMALL_ROUTES};
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite =
    Suite { name: "cases", run, groups: &[Group::new("words/", 10), Group::new("glsl/", 15)] };

pub(super) struct Case {
    pub(super) module: Module,
    /// How binding 0 starts after the run.
    pub(super) words: Option<Vec<i32>>,
}

/// The item `words/...` checks the case itself.
fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    context.check_each(&files("cases")?, |path, items| {
        let Case { module, words } = load(context, path).with_context(|| path.display().to_string())?;
        if let Some(words) = &words {
            items.check(format!("words/{}", module.name), || check_words(context, &module.bytes, words))?;
        }
        ROUTES.iter().chain(SMALL_ROUTES).try_for_each(|route| {
            items.check(route.item(&module.name), || match &words {
                Some(words) => route.check(context, &module, |translation| check_words(context, translation, words)),
                None => route.compare(context, &module, &Reference::new(context.checkers, &module.bytes, Data::Tame)?),
            })
        })
    })
}

/// Those in a folder of `xtask/conform`.
pub(super) fn files(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(crate::workspace().join("xtask/conform").join(folder))?;
    let mut paths: Vec<_> = entries.map(|it| Ok(it?.path())).collect::<Result<_>>()?;
    paths.sort();
    Ok(paths)
}

pub(super) fn load(context: &Context<'_>, path: &Path) -> Result<Case> {
    let (source, name) = (fs::read_to_string(path)?, path.file_name().unwrap_or_default().to_string_lossy());
    let compile = |stage| context.checkers.compile_glsl(stage, &source);
    let bytes = match name.rsplit('.').next() {
        Some("spvasm") => context.checkers.run(Tool::As, &["--target-env", "spv1.3"], source.as_bytes())?.into_result(),
        Some("vert") => compile(ExecutionModel::Vertex)?,
        Some("frag") => compile(ExecutionModel::Fragment)?,
        Some("comp") => compile(ExecutionModel::GLCompute)?,
        Some("geom") => compile(ExecutionModel::Geometry)?,
        Some("rgen") => compile(ExecutionModel::RayGenerationKHR)?,
        _ => bail!("a case ends in .spvasm, .vert, .frag, .comp, .geom or .rgen"),
    };
    let module = Module { name: name.into_owned(), bytes: bytes.map_err(|message| anyhow!(message))?, valid: true };
    Ok(Case { module, words: stated_words(&source)? })
}

/// The numbers after `end as` in the first line.
fn stated_words(source: &str) -> Result<Option<Vec<i32>>> {
    let Some((_, list)) = source.lines().next().and_then(|line| line.split_once(" end as ")) else { return Ok(None) };
    let list = list.trim_end_matches('.').replace(" and ", ", ");
    Ok(Some(list.split(", ").map(str::parse).collect::<Result<_, _>>()?))
}

pub(super) fn check_words(context: &Context<'_>, module: &[u8], expected: &[i32]) -> Verdict {
    compare_words(runner::run_once(context.checkers, module, first_word)?, expected)
}

/// Word `i` of binding 0 starts as the integer `i`, and that of any other as the float.
pub(super) fn first_word(binding: u32, index: u32) -> u32 {
    if binding == 0 { index } else { (index as f32).to_bits() }
}

pub(super) fn compare_words(words: Vec<u32>, expected: &[i32]) -> Verdict {
    let words: Vec<_> = words.into_iter().take(expected.len()).map(u32::cast_signed).collect();
    if words == expected { Ok(()) } else { Err(miss("differs", format_args!("{words:?} for {expected:?}"))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_states_the_words() {
        assert_eq!(stated_words("; so words 0..2 end as -6, 5, 1.\nx").unwrap(), Some(vec![-6, 5, 1]));
        assert_eq!(stated_words("// words 0 and 1 end as 40 and 3.").unwrap(), Some(vec![40, 3]));
        assert_eq!(stated_words("// Every pixel is red.\n// They end as 1.").unwrap(), None);
        assert!(stated_words("// They end as before.").is_err());
    }
}
