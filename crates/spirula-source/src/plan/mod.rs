//! Decides how a function reads in any C-like language: what is folded into an expression, what gets a variable, and
//! which statements result.
//!
//! | Step | Direction | What it finds |
//! |---|---|---|
//! | `survey` | forward | each instruction's effects, and the memory that each pointer leads to |
//! | `reshape` | forward | `&&`, `\|\|` and `?:`; continuing regions that simply follow the body; plain arguments |
//! | `placement` | backward | which values move to their uses |
//! | `statements`, `moves`, `loops` | forward | the statements, with region results as variables |
//! | `naming` | forward | the identifiers |
//!
//! Planning consumes the body: afterwards it is only good for printing. Pointer arguments must not alias each other
//! or a global.

mod loops;
mod moves;
mod naming;
mod placement;
mod reshape;
mod statements;
mod survey;

use spirula_grammar::Code;
use spirula_ir::spare::{self, Spare};
use spirula_ir::{Body, Effects, Error, Func, Local, Module, Op, OpSet, Operand, Structure, View};

use crate::names::{Name, Names};
use survey::{Root, Summary};

/// What the planner has to know of a language. It is not asked about loads, stores, swizzles and plain arithmetic.
pub(crate) trait Dialect {
    /// Whether it has `?:`, which evaluates only one side.
    const HAS_CONDITIONAL_OPERATOR: bool = true;

    /// Whether the instruction's value has to be stored in a variable by statements of its own.
    fn needs_statement(op: Op) -> bool;

    /// Whether the operand is written more than once.
    fn repeats(op: Op, operand: usize) -> bool;
}

/// Where a value is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    /// Nowhere: nothing uses it.
    #[default]
    Unused,
    /// Nothing uses it, but its instruction has to run.
    Discarded,
    /// It is computed at each use.
    Inline,
    /// In the variable of this local, which is usually its own.
    Variable(Local),
}

/// A value, or its negation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    pub(crate) value: Operand,
    pub(crate) holds: bool,
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

/// One line of output. Blocks are flat too: each that opens is closed by `End` or `While`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Statement {
    Nothing,
    Declare {
        variable: Local,
        value: Option<Operand>,
    },
    /// Declares an instruction's variable, with its expression.
    Define(Local),
    /// Runs an instruction for its effect, or to fill its declared variable.
    Run(Local),
    Assign {
        variable: Local,
        value: Operand,
    },
    /// With the `If` instruction that holds its hints, if it comes from one.
    If(Condition, Option<Local>),
    ElseIf(Condition),
    Else,
    BreakIf(Condition),
    Break,
    Continue,
    Switch(Local),
    Case {
        case: Local,
        switch: Local,
    },
    /// The loop with this index in [`Plan::loops`].
    Loop(u32),
    /// Starts a loop that `While` closes.
    Do(Local),
    While(Condition),
    End,
}

/// The three parts of a `for`.
#[derive(Clone, Debug)]
pub(crate) struct LoopHeader {
    /// The `Loop` instruction.
    pub(crate) origin: Local,
    pub(crate) start: Option<Statement>,
    pub(crate) condition: Option<Condition>,
    pub(crate) steps: smallvec::SmallVec<[Statement; 1]>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    struct Marks: u16 {
        /// It stood in an arm that became part of `&&`, `||` or `?:`, and may only run there.
        const GUARDED = 1;
        /// It is such an operator.
        const GUARDS = 2;
        /// Some use is written more than once.
        const REPEATED = 4;
        /// Some use is not always evaluated.
        const CONDITIONAL = 8;
        /// It has one use, with no control flow before that.
        const SINGLE = 16;
        /// It is a variable, or a part of one that constant indices select.
        const FIXED = 32;
        /// It is a variable that is declared by the first store to it.
        const SUNK = 64;
        /// It is a loop's parameter whose variable also holds a result of the loop.
        const OUTLIVES_LOOP = 128;
        /// An exit passes it on, so it gets a variable there.
        const PASSED = 256;
        /// It is a variable or parameter that something writes to. Only noted in a function that is called.
        const WRITTEN = 512;
    }
}

/// All that is worked out about one local.
#[derive(Clone, Copy, Debug, Default)]
struct Info {
    home: Home,
    name: Name,
    effects: Effects,
    marks: Marks,
    /// How deep it stands in the expression that it is folded into.
    depth: u16,
    /// How many loops are around it, unless it is a variable, which outlasts them all.
    loop_depth: u16,
    /// For a pointer or a load, the memory concerned.
    root: Root,
    uses: u32,
    /// The last position at which it is evaluated or read.
    last: u32,
    /// For a variable: the statement that declares it.
    first: u32,
}

/// The planner of one module, and the plan of its latest function.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) body: Body,
    pub(crate) statements: Vec<Statement>,
    pub(crate) loops: Vec<LoopHeader>,

    has_loop_parameters: bool,
    infos: Vec<Info>,
    summaries: smallvec::SmallVec<[Summary; 2]>,
    global_roots: Vec<Root>,
    structure: Structure,
    spare_order: Vec<Local>,
    next_writes: placement::NextWrites,
    ends: placement::Ends,
    /// The positions of the instructions that are neither folded nor dropped, the last first.
    standing: Vec<u32>,
}

thread_local!(static SPARE: Spare<Box<Plan>> = const { Spare::new(None) });

impl Plan {
    pub(crate) fn new() -> Box<Self> {
        let mut plan = spare::take(&SPARE);
        plan.summaries.clear();
        plan.global_roots.clear();
        plan.next_writes.forget();
        plan
    }

    /// Leaves its memory for the next translation on this thread, and gives the module that of a body.
    pub(crate) fn recycle(mut self: Box<Self>, module: &mut Module) {
        let size = self.infos.capacity() + module.declarations().len() + module.functions.len();
        if let Some(first) = module.functions.values_mut().next() {
            std::mem::swap(&mut first.body, &mut self.body);
        }
        spare::leave(&SPARE, self, size);
    }

    /// Plans a function, after all that it calls, and takes its body out of the module.
    pub(crate) fn take<D: Dialect>(
        &mut self,
        module: &mut Module,
        function: Func,
        names: &mut Names,
    ) -> Result<(), Error> {
        let data = &mut module.functions[function];
        if data.is_imported() {
            let error = Error::unsupported("source text cannot express an imported function");
            return Err(error.with_help("link the module first").at(data.offset));
        }
        let mut body = std::mem::take(&mut data.body);
        self.function::<D>(module, function, &mut body, names)?;
        self.body = body;
        Ok(())
    }

    fn function<D: Dialect>(
        &mut self,
        module: &mut Module,
        function: Func,
        body: &mut Body,
        names: &mut Names,
    ) -> Result<(), Error> {
        self.survey(module, function, body);
        self.reshape::<D>(module, body);
        if body.ops().may_meet(&const { OpSet::of(&[Op::If, Op::Switch, Op::Loop]) }) {
            self.structure.compute(body);
        }
        self.place::<D>(View { module, body })?;
        self.write_statements::<D>(module, function, body);
        self.name_variables(module, function, body, names);
        Ok(())
    }

    #[inline]
    pub(crate) fn home(&self, local: Local) -> Home {
        self.infos[local.index()].home
    }

    /// The name of a variable or parameter.
    #[inline]
    pub(crate) fn name(&self, variable: Local) -> Name {
        self.infos[variable.index()].name
    }

    /// Whether a planned function writes through its parameter.
    pub(crate) fn writes_parameter(&self, function: Func, parameter: usize) -> bool {
        self.summaries[function.index()].writes_parameter(parameter)
    }

    /// The instruction and operands that are written in place of this operand.
    #[inline]
    pub(crate) fn inlined<'a>(&self, body: &'a Body, operand: Operand) -> Option<(Local, &'a [Operand])> {
        operand.local().filter(|&local| self.home(local) == Home::Inline).map(|local| (local, body.operands(local)))
    }

    /// Whether two operands are written the same, and have no effects. Only looks a few levels down.
    pub(crate) fn same_text(&self, body: &Body, a: Operand, b: Operand, depth: u32) -> bool {
        match (self.inlined(body, a), self.inlined(body, b), a.local().zip(b.local())) {
            (Some((x, xs)), Some((y, ys)), _) => {
                let is_plain =
                    body[x].op.is_access_chain() || matches!(body[x].op.code(), Code::Load | Code::CompositeExtract);
                x == y
                    || is_plain
                        && depth > 0
                        && (body[x].op, xs.len()) == (body[y].op, ys.len())
                        && xs.iter().zip(ys).all(|(&x, &y)| self.same_text(body, x, y, depth - 1))
            }
            (None, None, Some((x, y))) => self.home(x) == self.home(y),
            _ => a == b,
        }
    }

    /// Calls `visit` with each variable that the operand's text names. Recursion is bounded by the folding depth.
    fn for_each_variable(&self, body: &Body, operand: Operand, visit: &mut impl FnMut(Local)) {
        match operand.local().map(|local| (local, self.home(local))) {
            Some((local, Home::Inline)) => {
                body.operands(local).iter().for_each(|&part| self.for_each_variable(body, part, visit))
            }
            Some((_, Home::Variable(variable))) => visit(variable),
            _ => {}
        }
    }

    #[inline]
    fn info(&mut self, local: Local) -> &mut Info {
        &mut self.infos[local.index()]
    }
}

/// Whether the instruction gives a place or a handle, which no variable can hold.
#[inline]
fn is_reference(module: &Module, body: &Body, local: Local) -> bool {
    let inst = body[local];
    match inst.op.code() {
        Code::AccessChain | Code::InBoundsAccessChain | Code::ImageTexelPointer | Code::SampledImage | Code::Image => {
            true
        }
        Code::ConvertUToAccelerationStructureKHR | Code::UntypedAccessChainKHR => true,
        Code::Load => module.is_handle(inst.ty),
        _ => false,
    }
}
