//! WGSL, for WebGPU.
//!
//! Inputs and outputs become private variables, which a `main` of ours fills and empties around the module's own entry
//! point. Functions are printed first and note what they use; the declarations of just that are then put in front.

mod built_ins;
mod constants;
mod declarations;
mod entry;
mod expressions;
mod functions;
mod images;
mod layout;
mod leaves;
mod legalize;
mod operators;
mod reserved;
mod resources;
mod slots;
mod statements;
mod synchronization;
mod types;
mod uniformity;
mod usage;

use std::fmt::Display;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula_grammar::{Code, ExecutionModel as Stage, GlslStd450};
use spirula_ir::{Body, Error, Func, Global, Local, Module, Op, Operand, Type};
use spirula_passes::legalize::ClipSpace;

use crate::Translation;
use crate::bindings::BindingMap;
use crate::options::wgsl::{Placed, WgslOptions};
use crate::plan::{Dialect, Plan};
use crate::print::{self, Expressions, Naming, Page, Precedence, Print, Symbols};
use built_ins::Passed;
use legalize::Legalized;
use uniformity::Uniformity;
use usage::Usage;

/// Translates a module that has one entry point.
pub fn wgsl(module: &mut Module, options: &WgslOptions, clip_space: ClipSpace) -> Result<Translation, Error> {
    let [entry] = &module.entry_points[..] else { return Err(Error::usage("WGSL holds exactly one entry point")) };
    let (stage, main) = (entry.stage, entry.function);
    if !matches!(stage, Stage::Vertex | Stage::Fragment | Stage::GLCompute) {
        return Err(refusal(format_args!("the stage {stage}")).at(entry.offset));
    }
    let mut warnings = Vec::new();
    let facts = legalize::run(module, clip_space, &mut warnings)?;
    let functions = module.call_order([main])?;
    let mut uniformity = facts.may_have_barriers.then(Uniformity::default);
    let mut state = State {
        out: Page::new(module, warnings),
        symbols: declarations::claim_names(module, &functions),
        passed: if facts.may_have_barriers { Passed::new(module, &functions) } else { Passed::default() },
        usage: Usage::new(module),
        facts,
        directives: Directives::empty(),
        bindings: BindingMap::default(),
        result: Type::VOID,
        pointers: SmallVec::new(),
        changed: FxHashSet::default(),
    };
    let mut plan = Plan::new();
    for function in functions {
        plan.take::<Wgsl>(module, function, &mut state.symbols.names)?;
        state.symbols.cover(module);
        let mut printer = Printer { module, stage, main, options, body: &plan.body, plan: &plan, state: &mut state };
        printer.function(function);
        printer.page().check()?;
        if let Some(uniformity) = &mut uniformity {
            uniformity.check(printer.view(), &plan, function, &|global| printer.is_uniform(global))?;
        }
    }
    let body = &Body::default();
    Printer { module, stage, main, options, body, plan: &plan, state: &mut state }.assemble();
    plan.recycle(module);
    state.symbols.recycle();
    state.out.finish(state.bindings)
}

fn refusal(feature: impl Display) -> Error {
    Error::unsupported(format!("wgsl cannot express {feature}"))
}

struct Wgsl;

impl Dialect for Wgsl {
    const HAS_CONDITIONAL_OPERATOR: bool = false;

    #[inline]
    fn needs_statement(op: Op) -> bool {
        match op {
            Op::Core(code) => matches!(
                code,
                Code::CompositeInsert
                    | Code::VectorInsertDynamic
                    | Code::AtomicCompareExchange
                    | Code::AtomicCompareExchangeWeak
            ),
            Op::Std(op) => matches!(op.get(), GlslStd450::ModfStruct | GlslStd450::FrexpStruct),
            _ => false,
        }
    }

    #[inline]
    fn repeats(op: Op, operand: usize) -> bool {
        match op.code() {
            code if code < Code::ImageSampleImplicitLod => false,
            // A layer is an argument of its own.
            code if code <= Code::ImageWrite => operand == 1,
            code => matches!(
                code,
                Code::AtomicCompareExchange | Code::AtomicCompareExchangeWeak | Code::GroupNonUniformAllEqual
            ),
        }
    }
}

bitflags::bitflags! {
    /// What the text has to start with.
    #[derive(Clone, Copy)]
    struct Directives: u8 {
        const F16 = 1;
        const SUBGROUPS = 2;
        const CLIP_DISTANCES = 4;
        const DUAL_SOURCE_BLENDING = 8;
        const PRIMITIVE_INDEX = 16;
        const DERIVATIVES = 32;
    }
}

/// What lasts from one function to the next.
struct State {
    out: Page,
    symbols: Box<Symbols>,
    facts: Legalized,
    passed: Passed,
    usage: Usage,
    directives: Directives,
    bindings: BindingMap,
    /// The type that the current function returns.
    result: Type,
    /// Its parameters that are pointers. The others, which it only reads through, are passed by value.
    pointers: SmallVec<[Local; 4]>,
    /// Its values whose variables an insertion goes on to change.
    changed: FxHashSet<Local>,
}

struct Printer<'a> {
    module: &'a Module,
    stage: Stage,
    main: Func,
    options: &'a WgslOptions,
    body: &'a Body,
    plan: &'a Plan,
    state: &'a mut State,
}

impl<'a> Print<'a> for Printer<'a> {
    print::accessors!('a);

    fn refusal(&self, feature: &dyn Display) -> Error {
        refusal(feature)
    }
}

impl<'a> Naming<'a> for Printer<'a> {
    const MAIN: &'static str = "shader_main";

    #[inline]
    fn symbols(&mut self) -> (&mut Symbols, &mut Page) {
        (&mut self.state.symbols, &mut self.state.out)
    }

    fn element_at(&mut self, whole: Type, index: Operand) {
        self.put("[");
        // A constant index past the end is an error, even in code that never runs.
        let last = self.module.part_count(whole).map_or(i32::MAX as u32, |it| it.max(1) - 1);
        match self.module.number(index) {
            Some(number) => self.page().number(number.min(last)),
            None => self.value(index, Precedence::Lowest),
        }
        self.put("]");
    }
}

impl Printer<'_> {
    fn is_mentioned(&self, global: Global) -> bool {
        self.state.symbols.globals[global.index()].is_mentioned
    }
}
