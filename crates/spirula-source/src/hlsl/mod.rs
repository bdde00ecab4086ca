//! HLSL, for Direct3D 12.
//!
//! Inputs and outputs become static variables, which a `main` of ours fills and empties around the module's own entry
//! point. Functions are printed first and note what they use; the declarations of just that are then put in front.

mod atomics;
mod buffers;
mod built_ins;
mod casts;
mod constants;
mod declarations;
mod entry;
mod expressions;
mod functions;
mod helpers;
mod images;
mod legalize;
mod meshes;
mod operators;
mod rays;
mod reserved;
mod signatures;
mod statements;
mod symbols;
mod tessellation;
mod types;
mod waves;

use std::fmt::Display;

use spirula_directx::shader::{self as directx, Assignment, Bound, HlslOptions, Packer, ShaderModel};
use spirula_grammar::{Class, Code, GlslStd450};
use spirula_ir::{Body, EntryPoint, Error, Module, Op, Type};
use spirula_passes::legalize::ClipSpace;

use crate::Translation;
use crate::bindings::BindingMap;
use crate::plan::{Dialect, Plan};
use crate::print::{self, Page, Print, Symbols};
use symbols::Needs;

/// Translates a module that has one entry point. Specialization constants are fixed at their values.
pub fn hlsl(module: &mut Module, options: &HlslOptions, clip_space: ClipSpace) -> Result<Translation, Error> {
    options.check()?;
    let mut packer = Packer::default();
    let (functions, uses) = directx::legalize_resources(module, clip_space, &mut packer)?;
    tessellation::check_phases(module, &functions)?;
    let main = module.entry_points[0].function;
    let resources = &directx::assign(module, &uses, &mut packer, options)?;
    let warnings = legalize::operations(module)?;
    let functions = if functions.len() == module.functions.len() { functions } else { module.call_order([main])? };
    let mut state = State {
        out: Page::new(module, warnings),
        symbols: symbols::claim(module, &functions, resources),
        needs: Needs::new(module),
        packer,
        helpers: helpers::Helpers::default(),
        bindings: BindingMap::default(),
        model: options.shader_model.unwrap_or(ShaderModel(60)),
        has_16_bits: false,
        is_in_main: false,
        emits: false,
        shared_bytes: 0,
        shared_sizes: rustc_hash::FxHashMap::default(),
        result: Type::VOID,
    };
    let mut plan = Plan::new();
    for function in functions {
        plan.take::<Hlsl>(module, function, &mut state.symbols.names)?;
        state.symbols.cover(module);
        let (module, entry) = (&*module, &module.entry_points[0]);
        Printer { module, entry, options, resources, body: &plan.body, plan: &plan, state: &mut state }
            .function(function);
        state.out.check()?;
    }
    let (entry, body) = (&module.entry_points[0], &Body::default());
    Printer { module, entry, options, resources, body, plan: &plan, state: &mut state }.assemble();
    plan.recycle(module);
    state.symbols.recycle();
    state.out.finish(state.bindings)
}

/// The resources that [`hlsl`] would declare, even if it would refuse the code.
pub fn directx_bindings(mut module: Module, options: &HlslOptions) -> Result<Vec<Bound>, Error> {
    let mut packer = Packer::default();
    let (functions, uses) = directx::legalize_resources(&mut module, ClipSpace::default(), &mut packer)?;
    let resources = directx::assign(&module, &uses, &mut packer, options)?;
    let symbols = symbols::claim(&module, &functions, &resources);
    let name = |(global, mut bound): (_, Bound)| {
        bound.binding.name = symbols.global_name(global);
        bound
    };
    let mut bindings: Vec<_> = resources.declarations.into_iter().map(name).collect();
    bindings.sort_by_key(|it| it.descriptor);
    Ok(bindings)
}

struct Hlsl;

impl Dialect for Hlsl {
    #[inline]
    fn needs_statement(op: Op) -> bool {
        match op {
            Op::Core(code) if (Code::ConvertFToU..Code::AtomicLoad).contains(&code) => false,
            Op::Core(Code::CompositeInsert | Code::VectorInsertDynamic | Code::ArrayLength) => true,
            Op::Core(
                Code::ImageQuerySizeLod | Code::ImageQuerySize | Code::ImageQueryLevels | Code::ImageQuerySamples,
            ) => true,
            Op::Core(code) if code < Code::AtomicLoad => false,
            Op::Core(code) => {
                spirula_ir::is_sparse(code) || op.entry().is_some_and(|it| it.class() == Some(Class::Atomic))
            }
            Op::Std(op) => matches!(op.get(), GlslStd450::ModfStruct | GlslStd450::FrexpStruct),
            _ => false,
        }
    }

    #[inline]
    fn repeats(op: Op, _: usize) -> bool {
        // Each level of detail is a call of its own.
        op.code() == Code::ImageQueryLod
    }
}

/// What lasts from one function to the next.
struct State {
    out: Page,
    symbols: Box<Symbols>,
    needs: Needs,
    packer: Packer,
    helpers: helpers::Helpers,
    bindings: BindingMap,
    /// The shader model that the text needs so far.
    model: ShaderModel,
    has_16_bits: bool,
    is_in_main: bool,
    /// Whether a geometry shader has any vertex to give.
    emits: bool,
    /// The group-shared memory that has been declared, and the size of each struct there.
    shared_bytes: u64,
    shared_sizes: rustc_hash::FxHashMap<Type, u64>,
    /// The type that the current function returns.
    result: Type,
}

struct Printer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    options: &'a HlslOptions,
    resources: &'a Assignment,
    body: &'a Body,
    plan: &'a Plan,
    state: &'a mut State,
}

impl<'a> Print<'a> for Printer<'a> {
    print::accessors!('a);

    fn refusal(&self, feature: &dyn Display) -> Error {
        Error::unsupported(format!("hlsl cannot express {feature}"))
    }
}

impl Printer<'_> {
    /// Notes that the text needs this shader model, times ten.
    #[inline]
    fn require(&mut self, model: u8, feature: impl Display) {
        if model > self.state.model.0 {
            self.raise_model(model, &feature);
        }
    }

    #[cold]
    fn raise_model(&mut self, model: u8, feature: &dyn Display) {
        match self.options.shader_model {
            None => self.state.model = ShaderModel(model),
            Some(chosen) => {
                let error = Error::unsupported(format!("shader model {chosen} cannot express {feature}"));
                self.fail(error.with_help(format!("choose shader model {} or later", ShaderModel(model))));
            }
        }
    }
}
