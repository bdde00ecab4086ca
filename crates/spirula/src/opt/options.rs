use spirula_grammar::TargetEnv;

use super::{Goal, Pass};

/// How to [`optimize`](super::optimize) a module. The default only writes it again.
///
/// ```
/// use spirula::opt::{Goal, Options};
///
/// let mut options = Options::new(Goal::Size);
/// options.strip_debug = true;
/// options.specializations.push(("use_fog".into(), "false".into()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What to optimize for, with every pass that serves it.
    pub goal: Option<Goal>,
    /// Passes to run once each, in this order, after those of the goal.
    pub passes: Vec<Pass>,
    /// Whether to copy each function for each distinct constant, pointer or handle that it is passed.
    pub monomorphize: bool,
    /// The `SpecId` or name of each specialization constant to fix, with its value. What that decides is folded even
    /// with no goal.
    pub specializations: Vec<(String, String)>,
    /// Whether to fix all other specialization constants at their defaults.
    pub freeze_spec_constants: bool,
    /// The one entry point to keep. Where stages share a name, add the execution model, as in `main:fragment`.
    pub entry_point: Option<String>,
    /// The environment that the output is for. A module of a later version is converted; any other keeps its version.
    pub target_env: Option<TargetEnv>,
    /// Whether to remove names, source text, lines and the instructions of the debug information sets.
    pub strip_debug: bool,
    /// Whether to remove non-semantic instructions, `DebugPrintf` among them, and HLSL's reflection decorations.
    pub strip_non_semantic: bool,
    /// Whether to keep the resources and push constants that nothing uses.
    pub preserve_bindings: bool,
    /// Whether to keep the inputs that nothing uses. Outputs always stay.
    pub preserve_interface: bool,
    /// Whether to keep the specialization constants that nothing uses.
    pub preserve_spec_constants: bool,
    pub(super) set_moves: Vec<(u32, u32)>,
    pub(super) binding_moves: Vec<((u32, u32), (u32, u32))>,
}

impl Options {
    /// The defaults for a goal.
    pub fn new(goal: Goal) -> Self {
        Self { goal: Some(goal), ..Self::default() }
    }

    /// Renumbers a descriptor set. All sets move at once, so two can swap.
    pub fn move_set(&mut self, from: u32, to: u32) {
        self.set_moves.push((from, to));
    }

    /// The same for one resource, given as its set and binding in the input. This goes before the move of its set.
    pub fn move_binding(&mut self, from: (u32, u32), to: (u32, u32)) {
        self.binding_moves.push((from, to));
    }
}
