//! Our GLSL for OpenGL, bound by its binding map, draws on Mesa what it states, or computes what lavapipe does.

use std::path::Path;

use anyhow::{Context as _, Result};
use spirula::Target;

use super::open_gl::check;
use super::{cases, programs};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::open_gl::Program;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::worker::job::{Stage, TARGET_SIZE};

pub(super) const SUITE: Suite = Suite {
    name: "opengl-run",
    run,
    groups: &[
        Group::new("draw/", 41),
        Group::new("cases/", 20),
        Group::new("corpus/", 194),
        Group::new("programs/", 1),
    ],
};

const DRAWN: [Target; 5] = [Target::Glsl330, Target::Glsl450, Target::Essl100, Target::Essl300, Target::Essl310];
const DISPATCHED: [Target; 2] = [Target::Glsl450, Target::Essl310];

/// What each fragment shader that is drawn has to give.
const COLOR: [u8; 4] = [0, 255, 0, 128];

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let folder = crate::workspace().join("xtask/conform");
    let mut drawn = cases::files("draws")?;
    drawn.retain(|path| path.extension().is_some_and(|it| it == "frag"));
    drawn.push(folder.join("cases/sparse_varyings.frag"));
    let mut outcomes = context.check_each(&drawn, |path, items| draw(context, &folder, path, items))?;

    outcomes.extend(context.check_each(&cases::files("cases")?, |path, items| {
        compare(context, "cases", &cases::load(context, path)?.module, Data::Tame, &DISPATCHED, items)
    })?);
    // Most of ggml needs types that OpenGL lacks, and the rest would take minutes.
    let corpus = context.corpus.modules(context.checkers, |name| !name.starts_with("ggml/"))?;
    outcomes.extend(
        context
            .check_each(&corpus, |module, items| compare(context, "corpus", module, Data::Tame, &DISPATCHED, items))?,
    );
    outcomes.extend(context.check_each(&context.programs.seeds(), |&seed, items| {
        let module = Module {
            name: programs::name(seed),
            bytes: programs::assemble(context, &context.programs.assembly(seed))?,
            valid: true,
        };
        compare(context, "programs", &module, Data::AnyIntegers, &[DISPATCHED[seed as usize % 2]], items)
    })?);
    Ok(outcomes)
}

/// A fragment shader with no vertex shader of its own takes that of `sparse_varyings`.
fn draw(context: &Context<'_>, folder: &Path, path: &Path, items: &mut Items<'_>) -> Result<()> {
    let vertex = Some(path.with_extension("vert"))
        .filter(|it| it.exists())
        .unwrap_or_else(|| folder.join("cases/sparse_varyings.vert"));
    let [vertex, fragment] =
        [&vertex, path].map(|path| cases::load(context, path).with_context(|| path.display().to_string()));
    let (vertex, fragment) = (vertex?.module, fragment?.module);
    DRAWN.into_iter().try_for_each(|target| {
        let item = format!("draw/{}/{}", target.name(), fragment.name);
        check(
            context,
            items,
            item,
            true,
            || Program::of(target, &[&vertex, &fragment]),
            |program, item| {
                let pixels = program.draw(context, item)?;
                if pixels == [COLOR; (TARGET_SIZE * TARGET_SIZE) as usize] {
                    return Ok(());
                }
                program.keep(context, item)?;
                Err(miss("differs", format_args!("a pixel is {:?}", pixels.iter().find(|&&pixel| pixel != COLOR))))
            },
        )
    })
}

/// A module that shows nothing on lavapipe, or needs more than buffers, makes no item.
fn compare(
    context: &Context<'_>,
    group: &str,
    module: &Module,
    data: Data,
    targets: &[Target],
    items: &mut Items<'_>,
) -> Result<()> {
    let item = |target: &Target| format!("{group}/{}/{}", target.name(), module.name);
    let is_compute = module.valid && matches!(runner::entry_point(&module.bytes), Some((Stage::Compute, _)));
    if !is_compute || !targets.iter().any(|target| context.wants(&item(target))) {
        return Ok(());
    }
    let reference = match Reference::new(context.checkers, &module.bytes, data) {
        Ok(reference) if reference.needs_only_buffers() => reference,
        Err(Fault::Broken(error)) => return Err(error),
        _ => return Ok(()),
    };
    let judge = |program: &Program, item: &str| -> Verdict {
        reference.compare_results(|job| program.dispatch(context, item, job)).or_else(|fault| {
            program.keep(context, item)?;
            Err(fault)
        })
    };
    targets
        .iter()
        .try_for_each(|target| check(context, items, item(target), false, || Program::of(*target, &[module]), judge))
}
