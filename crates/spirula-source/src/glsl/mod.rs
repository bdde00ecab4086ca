//! GLSL, for Vulkan, OpenGL and OpenGL ES.
//!
//! Functions are printed first, and note what they use. The declarations of just that, and the extensions that all of
//! it needs, are then put in front. The tables that spell a thing also refuse it: the first refusal is kept and the text
//! is thrown away, so no separate check can disagree with the printer.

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
mod profile;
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
use spirula_ir::limits::{BASE_TEXT, Budget, TEXT_PER_INSTRUCTION};
use spirula_ir::{Body, EntryPoint, Error, Module, Op, Operand, Type, View};
use spirula_passes::legalize::Fitter;

use crate::Translation;
use crate::bindings::BindingMap;
use crate::plan::{Dialect, Plan};
use crate::text::Text;
use extensions::Extensions;
pub use profile::{GlslOptions, Producer, Profile};
use symbols::Symbols;

/// Further ones are dropped.
const MAX_WARNINGS: usize = 32;

/// Translates a module that has one entry point.
pub fn glsl(mut module: Module, options: &GlslOptions) -> Result<Translation, Error> {
    let [entry] = &module.entry_points[..] else { return Err(Error::usage("GLSL holds exactly one entry point")) };
    let (profile, mut extensions) = (options.profile, Extensions::default());
    let mut fitter = if profile.is_open_gl() { Fitter::following_specialization() } else { Fitter::default() };
    extensions.require(profile, modes::stage_feature(&module, entry)?).map_err(|error| error.at(entry.offset))?;
    let samplers = legalize::legalize(&mut module, options, &mut fitter)?;
    let entry = module.entry_points[0].clone();
    let functions = module.call_order([entry.function])?;

    let mut state = State {
        out: Text { bytes: Vec::with_capacity(16 * module.size()), depth: 0 },
        symbols: Symbols::new(&module, &entry, &functions, options),
        extensions,
        options: options.clone(),
        samplers,
        bindings: BindingMap::default(),
        listing_budget: Budget::for_size(module.size()),
        switches: legacy::Switches::default(),
        fitter,
        refusal: None,
        warnings: Vec::new(),
        is_in_main: false,
        has_returned: false,
        longest: BASE_TEXT.saturating_add(module.size().saturating_mul(TEXT_PER_INSTRUCTION)),
        offset: 0,
    };
    let mut plan = Plan::default();

    for function in functions {
        let data = &mut module.functions[function];
        if data.is_imported() {
            let error =
                Error::unsupported("GLSL cannot express an imported function").with_help("link the module first");
            return Err(error.at(data.offset));
        }
        let mut body = std::mem::take(&mut data.body);
        plan.function::<Glsl>(&mut module, function, &mut body, &mut state.symbols.names)?;
        state.symbols.cover(&module);
        Printer { module: &module, entry: &entry, profile, body: &body, plan: &plan, state: &mut state }
            .function(function);
        state.refusal.take().map_or(Ok(()), Err)?;
    }
    let text =
        Printer { module: &module, entry: &entry, profile, body: &Body::default(), plan: &plan, state: &mut state }
            .assemble();
    state.bindings.sort();
    state.refusal.map_or(Ok(Translation { text, bindings: state.bindings, warnings: state.warnings }), Err)
}

#[cold]
fn too_long(limit: usize) -> Error {
    Error::limit(format!("the GLSL would be longer than the limit of {limit} bytes for a module of this size"))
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
    out: Text,
    symbols: Symbols,
    extensions: Extensions,
    fitter: Fitter,
    options: GlslOptions,
    samplers: legalize::Samplers,
    bindings: BindingMap,
    /// For the uniforms that the binding map lists.
    listing_budget: Budget,
    switches: legacy::Switches,
    refusal: Option<Error>,
    warnings: Vec<String>,
    is_in_main: bool,
    /// Whether a `return` has been written in `main`.
    has_returned: bool,
    /// The most bytes of output.
    longest: usize,
    /// The word offset of what is being printed.
    offset: u32,
}

struct Printer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    profile: Profile,
    body: &'a Body,
    plan: &'a Plan,
    state: &'a mut State,
}

impl<'a> Printer<'a> {
    #[inline]
    fn put(&mut self, text: &str) {
        self.state.out.put(text);
    }

    #[inline]
    fn view(&self) -> View<'a> {
        View { module: self.module, body: self.body }
    }

    #[inline]
    fn type_of(&self, operand: Operand) -> Type {
        self.view().type_of(operand)
    }

    /// The text that `write` would write.
    fn spelled(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.state.out.bytes.len();
        write(self);
        self.state.out.take_from(start)
    }

    /// Writes `items` with commas between them.
    #[inline]
    fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                if self.is_too_long() {
                    return;
                }
                self.put(", ");
            }
            write(self, item);
        }
    }

    /// Fails the translation if its text has grown past the limit, as a long string or path that is used often can make it.
    #[inline]
    fn is_too_long(&mut self) -> bool {
        let State { out, longest, refusal, offset, .. } = &mut *self.state;
        let is_too_long = out.bytes.len() > *longest;
        if is_too_long && refusal.is_none() {
            *refusal = Some(too_long(*longest).at(*offset));
        }
        is_too_long
    }

    /// Fails the translation, unless an earlier refusal has.
    #[cold]
    fn fail(&mut self, error: impl FnOnce(&Self) -> Error) {
        if self.state.refusal.is_none() {
            self.state.refusal = Some(error(self).at(self.state.offset));
        }
    }

    /// Fails on something that no version of this dialect has.
    #[cold]
    fn refuse(&mut self, feature: impl Display) {
        self.fail(|this| {
            Error::unsupported(format!("{} cannot express {feature}", this.profile))
                .with_help("build the shader without this feature, or use its SPIR-V directly")
        });
    }

    /// Tells the caller of something that the text alone does not get right.
    #[cold]
    fn warn(&mut self, warning: String) {
        if self.state.warnings.len() < MAX_WARNINGS && !self.state.warnings.contains(&warning) {
            self.state.warnings.push(warning);
        }
    }
}
