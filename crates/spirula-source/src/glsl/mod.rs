//! GLSL, for Vulkan, OpenGL and OpenGL ES.
//!
//! Functions are printed first, and note what they use. The declarations of just that, and the extensions that all of
//! it needs, are then put in front.

mod availability;
mod blocks;
mod built_ins;
mod casts;
mod constants;
mod cooperative;
mod copiers;
mod declarations;
mod expressions;
mod extensions;
mod features;
mod functions;
mod images;
mod interface;
mod intrinsics;
mod legacy;
mod legalize;
mod linking;
mod modes;
mod operators;
mod pointers;
mod primitives;
mod ray_queries;
mod ray_tracing;
mod reserved;
mod resources;
mod slots;
mod small_floats;
mod statements;
mod subgroups;
mod symbols;
mod synchronization;
mod types;
mod uniforms;

use std::fmt::Display;

use spirula_grammar::Code;
use spirula_ir::limits::Budget;
use spirula_ir::{Body, EntryPoint, Error, Module, Op};
use spirula_passes::legalize::Fitter;

use crate::Translation;
use crate::bindings::BindingMap;
use crate::options::glsl::{GlslOptions, Producer, Profile};
use crate::plan::{Dialect, Plan};
use crate::print::{self, Page, Print};
use extensions::Extensions;
use symbols::Symbols;

/// Translates a module that has one entry point.
pub fn glsl(module: &mut Module, options: &GlslOptions) -> Result<Translation, Error> {
    let [entry] = &module.entry_points[..] else { return Err(Error::usage("GLSL holds exactly one entry point")) };
    let (profile, mut extensions) = (options.profile, Extensions::default());
    let mut fitter = if profile.is_open_gl() { Fitter::following_specialization() } else { Fitter::default() };
    extensions.require(profile, modes::stage_feature(module, entry)?).map_err(|error| error.at(entry.offset))?;
    let samplers = legalize::legalize(module, options, &mut fitter)?;
    let entry = module.entry_points[0].clone();
    let functions = module.call_order([entry.function])?;

    let mut state = State {
        out: Page::new(module, Vec::new()),
        symbols: Symbols::new(module, &entry, &functions, options),
        extensions,
        options: options.clone(),
        samplers,
        bindings: BindingMap::default(),
        listing_budget: Budget::for_size(module.size()),
        switches: legacy::Switches::default(),
        fitter,
        is_in_main: false,
        has_returned: false,
    };
    let mut plan = Plan::new();

    for function in functions {
        plan.take::<Glsl>(module, function, &mut state.symbols.names)?;
        state.symbols.cover(module);
        Printer { module, entry: &entry, profile, body: &plan.body, plan: &plan, state: &mut state }.function(function);
        state.out.check()?;
    }
    Printer { module, entry: &entry, profile, body: &Body::default(), plan: &plan, state: &mut state }.assemble();
    plan.recycle(module);
    state.symbols.recycle();
    state.out.finish(state.bindings)
}

struct Glsl;

impl Dialect for Glsl {
    #[inline]
    fn needs_statement(op: Op) -> bool {
        use spirula_grammar::GlslStd450 as G;
        match op {
            Op::Core(Code::CompositeInsert | Code::VectorInsertDynamic) => true,
            Op::Core(Code::IAddCarry | Code::ISubBorrow | Code::UMulExtended | Code::SMulExtended) => true,
            Op::Core(Code::RayQueryGetIntersectionTriangleVertexPositionsKHR) => true,
            Op::Core(code) => images::is_sparse(code) || cooperative::fills_variable(code),
            Op::Std(op) => matches!(op.get(), G::ModfStruct | G::FrexpStruct),
            _ => false,
        }
    }

    #[inline]
    fn repeats(op: Op, operand: usize) -> bool {
        // The reference goes in the middle of a projective coordinate.
        operand == 1 && matches!(op.code(), Code::ImageSampleProjDrefImplicitLod | Code::ImageSampleProjDrefExplicitLod)
    }
}

/// What lasts from one function to the next.
struct State {
    out: Page,
    symbols: Symbols,
    extensions: Extensions,
    fitter: Fitter,
    options: GlslOptions,
    samplers: legalize::Samplers,
    bindings: BindingMap,
    /// For the uniforms that the binding map lists.
    listing_budget: Budget,
    switches: legacy::Switches,
    is_in_main: bool,
    /// Whether a `return` has been written in `main`.
    has_returned: bool,
}

struct Printer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    profile: Profile,
    body: &'a Body,
    plan: &'a Plan,
    state: &'a mut State,
}

impl<'a> Print<'a> for Printer<'a> {
    print::accessors!('a);

    fn refusal(&self, feature: &dyn Display) -> Error {
        Error::unsupported(format!("{} cannot express {feature}", self.profile))
            .with_help("build the shader without this feature, or use its SPIR-V directly")
    }
}
