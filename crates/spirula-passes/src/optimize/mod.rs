//! The optimizer: small passes, a file each, and the order in which they run.
//!
//! Every pass takes time in proportion to the code that it reads and writes, and all that add code share one budget.
//! When that runs out they stop adding, so a module never fails for being hard to optimize. No pass moves or merges an
//! operation that is convergent or has an effect, and floats are only rewritten in ways that hold for every value.

mod arguments;
mod branches;
mod calls;
pub(crate) mod constants;
mod copies;
mod dead_code;
mod debug;
mod editor;
pub(crate) mod evaluate;
mod facts;
mod flow;
mod fold;
mod forward;
mod inline;
mod localize;
mod members;
mod memory;
mod monomorphize;
mod number;
mod promote;
mod prune;
mod reach;
mod select;
mod split;
mod unread;
mod unroll;

use spirula_grammar::Code;
use spirula_ir::{Body, Error, Func, Module};

pub(crate) use debug::debug_set;
use editor::Editor;
use inline::Extent;
pub use reach::constants_of;

/// How often the passes on a function are repeated while they find something to do.
const MAX_ROUNDS: usize = 12;
/// How many functions go through a series of passes together: few enough to stay in the cache from one to the next.
const BATCH: usize = 256;

macro_rules! passes {
    ($($pass:ident $name:literal $summary:literal,)*) => {
        /// One step of the optimizer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Pass {
            $(#[doc = $summary] $pass,)*
        }

        impl Pass {
            /// Every pass.
            pub const ALL: &[Self] = &[$(Self::$pass),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$pass => $name,)*
                }
            }

            /// What it does, in a line.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$pass => $summary,)*
                }
            }
        }
    };
}

passes! {
    Constants "constants" "Folds the specialization constants that have been fixed, and their expressions",
    Arguments "arguments" "Passes by value what a function only reads through a pointer",
    Monomorphize "monomorphize" "Copies a function for each distinct constant, pointer or handle argument",
    Inline "inline" "Inlines functions that are small or called once",
    Localize "localize" "Moves private globals into the one entry point that uses them",
    Unread "unread" "Removes stores to private and workgroup globals that nothing reads",
    Split "split" "Splits struct and array variables into their parts",
    Promote "promote" "Turns variables into values",
    Copies "copies" "Indexes constant and read-only tables in place of copies of them",
    Fold "fold" "Evaluates constant operations, and simplifies arithmetic, composites and access chains",
    Branches "branches" "Propagates constants through control flow, and removes what cannot run",
    Number "number" "Merges equal values",
    Forward "forward" "Forwards stores and loads to later loads, and drops overwritten stores",
    DeadCode "dead-code" "Removes what no effect depends on",
    Flow "flow" "Turns branches that only exit into conditional exits",
    Select "select" "Turns short branches into selections",
    Unroll "unroll" "Unrolls the loops that ask for it",
    Members "members" "Removes the unused members of buffers and push constants",
    Prune "prune" "Removes unused functions and interface variables",
}

impl Pass {
    /// The pass with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }
}

/// What to optimize for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// Little work for the device.
    #[default]
    Speed,
    /// A small module: nothing is unrolled, a function is inlined only if that saves code, and buffers lose their
    /// unused members.
    Size,
}

/// What the passes aim for, and what they must leave.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What to optimize for.
    pub goal: Goal,
    /// Whether [`optimize`] also runs [`Pass::Monomorphize`].
    pub monomorphize: bool,
    /// Whether unused inputs stay in their entry points' interfaces.
    pub keep_interface: bool,
    /// Whether unused resources do.
    pub keep_bindings: bool,
}

/// Runs these passes once each, in order, and tells `finished` of each.
pub fn run_passes(
    module: &mut Module,
    passes: &[Pass],
    settings: &Settings,
    finished: &mut dyn FnMut(Pass),
) -> Result<(), Error> {
    let mut driver = Driver { editor: Editor::new(module, settings.goal), settings, finished };
    passes.iter().try_for_each(|&pass| driver.everywhere(pass))
}

/// Runs all the passes that serve the goal, and tells `finished` each time that one has run.
pub fn optimize(module: &mut Module, settings: &Settings, finished: &mut dyn FnMut(Pass)) -> Result<(), Error> {
    let mut driver = Driver { editor: Editor::new(module, settings.goal), settings, finished };
    driver.everywhere(Pass::Prune)?;
    driver.everywhere(Pass::Constants)?;
    if driver.editor.functions.len() > 1 {
        // What to inline is judged by the sizes and the calls that are left after these.
        driver.everywhere(Pass::Arguments)?;
        driver.in_batches(|driver, batch| {
            for pass in [Pass::Split, Pass::Promote, Pass::Fold, Pass::Branches, Pass::DeadCode] {
                batch.iter().for_each(|&function| _ = edit(&mut driver.editor, function, pass));
                (driver.finished)(pass);
            }
        });
        if settings.monomorphize {
            driver.everywhere(Pass::Monomorphize)?;
        }
        driver.everywhere(Pass::Inline)?;
    }
    driver.everywhere(Pass::Localize)?;
    driver.everywhere(Pass::Unread)?;
    let round = {
        use Pass::*;
        [Split, Promote, Fold, Branches, Number, Forward, Copies, DeadCode, Flow, Select, Unroll]
    };
    let round = &round[..round.len() - usize::from(settings.goal == Goal::Size)];
    driver.in_batches(|driver, batch| driver.settle(batch, round));
    driver.everywhere(Pass::Prune)?;
    if settings.goal == Goal::Size && !settings.keep_bindings {
        driver.everywhere(Pass::Members)?;
    }
    Ok(())
}

/// Inlines every call, and turns what variables it can into values, for targets that have no functions. The interface
/// stays as it is. A call that no well-formed module could do without is left, as is one of an imported function.
///
/// # Errors
///
/// If the code would outgrow the budget. That is found before anything is copied.
pub fn flatten(module: &mut Module) -> Result<(), Error> {
    use Pass::*;
    let settings = Settings::default();
    let mut driver = Driver { editor: Editor::new(module, settings.goal), settings: &settings, finished: &mut |_| {} };
    if driver.editor.functions.len() > 1 {
        inline::run(&mut driver.editor, Extent::Everything)?;
    }
    [Localize, Split, Promote, Fold, Branches, DeadCode].into_iter().try_for_each(|pass| driver.everywhere(pass))?;
    // For most shaders, that is enough.
    let has_variable = |body: &Body| body.order.iter().any(|&local| body[local].op.code() == Code::Variable);
    if driver.editor.functions.values().any(|function| has_variable(&function.body)) {
        driver.in_batches(|driver, batch| driver.settle(batch, &[Split, Promote, Fold, Branches, Copies, DeadCode]));
    }
    driver.everywhere(Flow)
}

struct Driver<'a> {
    editor: Editor<'a>,
    settings: &'a Settings,
    finished: &'a mut dyn FnMut(Pass),
}

impl Driver<'_> {
    fn everywhere(&mut self, pass: Pass) -> Result<(), Error> {
        let editor = &mut self.editor;
        match pass {
            Pass::Constants => {
                // An array whose length is now known has a number of leaves.
                if constants::run(editor) {
                    editor.facts = facts::Facts::new(editor);
                }
            }
            Pass::Arguments => arguments::run(editor)?,
            Pass::Monomorphize => monomorphize::run(editor)?,
            Pass::Inline => inline::run(editor, Extent::Worthwhile)?,
            Pass::Localize => localize::run(editor)?,
            Pass::Unread => unread::run(editor),
            Pass::Members => members::run(editor),
            Pass::Prune => prune::run(editor, self.settings)?,
            _ => editor.functions.keys().for_each(|function| _ = edit(editor, function, pass)),
        }
        (self.finished)(pass);
        Ok(())
    }

    fn in_batches(&mut self, work: impl Fn(&mut Self, &[Func])) {
        let functions: Vec<Func> = self.editor.functions.keys().collect();
        functions.chunks(BATCH).for_each(|batch| work(self, batch));
    }

    /// Repeats passes that work within a function, on each function until they change nothing more in it.
    fn settle(&mut self, functions: &[Func], passes: &[Pass]) {
        use Pass::*;
        // Each function, with how many passes in a row have left it as it was.
        let mut unsettled: Vec<(Func, usize)> = functions.iter().map(|&function| (function, 0)).collect();
        for &pass in passes.iter().cycle().take(MAX_ROUNDS * passes.len()) {
            unsettled.retain_mut(|(function, idle)| {
                *idle = if edit(&mut self.editor, *function, pass) { 0 } else { *idle + 1 };
                *idle < passes.len()
            });
            (self.finished)(pass);
            if unsettled.is_empty() {
                return;
            }
        }
        for (function, _) in unsettled {
            [Fold, Branches, DeadCode].into_iter().for_each(|pass| _ = edit(&mut self.editor, function, pass));
        }
        (self.finished)(DeadCode);
    }
}

/// Runs a pass on one function, and tells whether another may now find more to do.
fn edit(editor: &mut Editor<'_>, function: Func, pass: Pass) -> bool {
    std::mem::swap(&mut editor.body, &mut editor.module.functions[function].body);
    editor.changed = false;
    match pass {
        Pass::Split => split::run(editor),
        Pass::Promote => promote::run(editor),
        Pass::Copies => copies::run(editor),
        Pass::Fold => fold::run(editor),
        Pass::Branches => branches::run(editor),
        Pass::Number => number::run(editor),
        Pass::Forward => forward::run(editor),
        Pass::DeadCode => dead_code::run(editor),
        Pass::Flow => flow::run(editor),
        Pass::Select => select::run(editor),
        Pass::Unroll => unroll::run(editor),
        _ => unreachable!("{pass:?} works on a whole module"),
    }
    std::mem::swap(&mut editor.body, &mut editor.module.functions[function].body);
    editor.changed
}
