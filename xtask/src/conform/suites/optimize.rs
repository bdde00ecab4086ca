//! Each valid module is valid after the optimizer, and the corpus as a whole comes out no larger than from `spirv-opt`.

use std::sync::Mutex;

use anyhow::{Result, anyhow};
use spirula::binary::Binary;
use spirula::grammar::Code;
use spirula::opt::{self, Goal, Options};

use crate::conform::checkers::Tool;
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Miss, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "optimize",
    run,
    groups: &[
        Group::new("O/", 3129),
        Group::new("Os/", 3129),
        Group::new("strip/", 1565),
        Group::new("frozen/", 1560),
        Group::new("mean/", 2),
    ],
};

/// The options that a module is optimized with, by the first part of its item's name.
fn options(name: &str) -> Options {
    let mut options = Options::default();
    match name {
        "O" => options.goal = Some(Goal::Speed),
        "Os" => (options.goal, options.strip_debug) = (Some(Goal::Size), true),
        "monomorphize" => (options.goal, options.monomorphize) = (Some(Goal::Speed), true),
        "strip" => options.strip_debug = true,
        _ => {
            (options.goal, options.monomorphize) = (Some(Goal::Speed), true);
            (options.freeze_spec_constants, options.strip_non_semantic) = (true, true);
        }
    }
    options
}

pub(crate) fn optimize(module: &Module, name: &str) -> Verdict<Vec<u8>> {
    opt::optimize(&module.bytes, &options(name)).map_err(|error| miss("refused", error))
}

/// Our figure and `spirv-opt`'s, for each module.
#[derive(Default)]
struct Figures {
    instructions: Vec<(usize, usize)>,
    bytes: Vec<(usize, usize)>,
}

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let wanted = |name: &str| ["O", "Os", "strip", "frozen"].iter().any(|it| context.wants(&format!("{it}/{name}")));
    let mut modules = context.corpus.modules(context.checkers, wanted)?;
    modules.retain(|module| module.valid);
    modules.extend(context.corpus.optimized_modules(context.checkers, wanted)?);
    let figures = Mutex::default();
    let mut outcomes = context.check_each(&modules, |module, items| check(context, module, items, &figures))?;
    let Figures { instructions, bytes } = figures.into_inner().map_err(|_| anyhow!("a check panicked"))?;
    for (item, pairs) in [("mean/instructions", instructions), ("mean/bytes", bytes)] {
        if context.wants(item) {
            outcomes.push(compare(item, &pairs));
        }
    }
    Ok(outcomes)
}

fn check(context: &Context<'_>, module: &Module, items: &mut Items<'_>, figures: &Mutex<Figures>) -> Result<()> {
    let is_plain = !module.name.starts_with("opt/");
    for name in ["O", "Os", "strip", "frozen"].into_iter().take(if is_plain { 4 } else { 2 }) {
        let item = format!("{name}/{}", module.name);
        items.check(item.clone(), || {
            let ours = optimize(module, name)?;
            if let Err(message) = context.checkers.validate(&ours)? {
                context.keep(&item, "spv", &ours)?;
                return Err(miss("invalid", message));
            }
            let flags: &[&str] = match name {
                "O" if is_plain => &["-O", "--skip-validation"],
                "Os" if is_plain => &["-Os", "--strip-debug", "--skip-validation"],
                _ => return Ok(()),
            };
            let measure = |bytes: &[u8]| if name == "O" { instructions_in_functions(bytes) } else { Ok(bytes.len()) };
            if let Ok(theirs) = context.checkers.run(Tool::Opt, flags, &module.bytes)?.into_result() {
                let pair = (measure(&ours)?, measure(&theirs)?);
                let mut figures = figures.lock().map_err(|_| anyhow!("a check panicked"))?;
                if name == "O" { figures.instructions.push(pair) } else { figures.bytes.push(pair) }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Everything from the first `OpFunction` on, labels and branches included, but for `OpLine` and `OpNoLine`.
fn instructions_in_functions(bytes: &[u8]) -> Result<usize> {
    let binary = Binary::from_bytes(bytes)?;
    let code = binary.instructions().skip_while(|it| it.code() != Code::Function);
    Ok(code.filter(|it| !matches!(it.code(), Code::Line | Code::NoLine)).count())
}

/// Prints our figures as a share of `spirv-opt`'s. Neither the geometric mean nor the sum may be above theirs.
fn compare(item: &str, pairs: &[(usize, usize)]) -> Outcome {
    let logarithms = pairs.iter().map(|&(ours, theirs)| (ours.max(1) as f64 / theirs.max(1) as f64).ln());
    let mean = (logarithms.sum::<f64>() / pairs.len() as f64).exp();
    let (ours, theirs) = pairs.iter().fold((0, 0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
    let larger = pairs.iter().filter(|pair| pair.0 > pair.1).count();
    let summary =
        format!("geometric mean {mean:.3}; {ours} against {theirs} in all; larger in {larger} of {}", pairs.len());
    println!("{item}: {summary}");
    let holds = mean <= 1.0 && ours <= theirs;
    Outcome { item: item.to_owned(), miss: (!holds).then(|| Miss::new("larger", summary)) }
}
