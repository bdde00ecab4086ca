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
mod options;
mod rays;
mod reserved;
mod signatures;
mod statements;
mod symbols;
mod tessellation;
mod types;
mod waves;

use std::fmt::Display;

use spirula_grammar::{Class, Code, GlslStd450};
use spirula_ir::limits::{BASE_TEXT, TEXT_PER_INSTRUCTION};
use spirula_ir::{Body, EntryPoint, Error, Module, Op, Operand, Type, View};
use spirula_passes::legalize::ClipSpace;

use crate::Translation;
use crate::bindings::BindingMap;
use crate::directx::{self, Assignment, Bound, Packer};
use crate::plan::{Dialect, Plan};
use crate::text::Text;
pub use options::{Domain, HlslOptions, Partitioning, Patch, ShaderModel, Topology};
use symbols::Symbols;

/// Translates a module that has one entry point. Specialization constants are fixed at their values.
pub fn hlsl(mut module: Module, options: &HlslOptions, clip_space: ClipSpace) -> Result<Translation, Error> {
    options.check()?;
    let mut packer = Packer::default();
    let (functions, uses) = legalize::resources(&mut module, clip_space, &mut packer)?;
    let entry = module.entry_points[0].clone();
    tessellation::check_phases(&module, &entry, &functions)?;
    let resources = directx::assign(&module, &uses, &mut packer, options)?;
    let warnings = legalize::operations(&mut module)?;
    let functions =
        if functions.len() == module.functions.len() { functions } else { module.call_order([entry.function])? };
    let mut state = State {
        out: Text { bytes: Vec::with_capacity(24 * module.size() + 2048), depth: 0 },
        symbols: Symbols::new(&module, &entry, &functions, &resources),
        resources,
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
        refusal: None,
        warnings,
        longest: BASE_TEXT.saturating_add(module.size().saturating_mul(TEXT_PER_INSTRUCTION)),
        offset: entry.offset,
    };
    let mut plan = Plan::default();
    for function in functions {
        let data = &mut module.functions[function];
        if data.is_imported() {
            return Err(Error::unsupported("HLSL cannot express an imported function")
                .with_help("link the module first")
                .at(data.offset));
        }
        let mut body = std::mem::take(&mut data.body);
        plan.function::<Hlsl>(&mut module, function, &mut body, &mut state.symbols.names)?;
        state.symbols.cover(&module);
        Printer { module: &module, entry: &entry, options, body: &body, plan: &plan, state: &mut state }
            .function(function);
        state.refusal.take().map_or(Ok(()), Err)?;
    }
    let text =
        Printer { module: &module, entry: &entry, options, body: &Body::default(), plan: &plan, state: &mut state }
            .assemble();
    state.bindings.sort();
    state.refusal.map_or(Ok(Translation { text, bindings: state.bindings, warnings: state.warnings }), Err)
}

/// The resources that [`hlsl`] would declare, even if it would refuse the code.
pub fn directx_bindings(mut module: Module, options: &HlslOptions) -> Result<Vec<Bound>, Error> {
    let mut packer = Packer::default();
    let (functions, uses) = legalize::resources(&mut module, ClipSpace::default(), &mut packer)?;
    let resources = directx::assign(&module, &uses, &mut packer, options)?;
    let symbols = Symbols::new(&module, &module.entry_points[0], &functions, &resources);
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
            Op::Core(Code::CompositeInsert | Code::VectorInsertDynamic | Code::ArrayLength) => true,
            Op::Core(
                Code::ImageQuerySizeLod | Code::ImageQuerySize | Code::ImageQueryLevels | Code::ImageQuerySamples,
            ) => true,
            Op::Core(code) if code < Code::AtomicLoad => false,
            Op::Core(code) => images::is_sparse(code) || op.entry().is_some_and(|it| it.class() == Some(Class::Atomic)),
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
    out: Text,
    symbols: Symbols,
    resources: Assignment,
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
    refusal: Option<Error>,
    warnings: Vec<String>,
    /// The most bytes of output.
    longest: usize,
    /// The word offset of what is being printed.
    offset: u32,
}

struct Printer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    options: &'a HlslOptions,
    body: &'a Body,
    plan: &'a Plan,
    state: &'a mut State,
}

impl Printer<'_> {
    #[inline]
    fn put(&mut self, text: &str) {
        self.state.out.put(text);
    }

    /// A whole line, at the current depth.
    fn line(&mut self, text: impl Display) {
        use std::io::Write;
        self.state.out.indent();
        _ = writeln!(self.state.out.bytes, "{text}");
    }

    /// A line that opens a block.
    fn open(&mut self, head: impl Display) {
        self.line(format_args!("{head} {{"));
        self.state.out.depth += 1;
    }

    fn close(&mut self, end: &str) {
        self.state.out.close();
        self.put(end);
    }

    #[inline]
    fn type_of(&self, operand: Operand) -> Type {
        View { module: self.module, body: self.body }.type_of(operand)
    }

    /// The text that `write` would write.
    fn spelled(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.state.out.bytes.len();
        write(self);
        self.state.out.take_from(start)
    }

    #[inline]
    fn group(&mut self, parenthesize: bool, inner: impl FnOnce(&mut Self)) {
        if parenthesize {
            self.state.out.char('(');
        }
        inner(self);
        if parenthesize {
            self.state.out.char(')');
        }
    }

    #[inline]
    fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            match index {
                0 => {}
                _ if self.is_too_long() => return,
                _ => self.put(", "),
            }
            write(self, item);
        }
    }

    /// Fails the translation if its text has grown past the limit.
    #[inline]
    fn is_too_long(&mut self) -> bool {
        let (length, limit) = (self.state.out.bytes.len(), self.state.longest);
        if length > limit {
            self.fail(Error::limit(format!(
                "the HLSL would be longer than the limit of {limit} bytes for a module of this size"
            )));
        }
        length > limit
    }

    /// Fails the translation, unless an earlier refusal has.
    #[cold]
    fn fail(&mut self, error: Error) {
        self.state.refusal.get_or_insert(error.at(self.state.offset));
    }

    /// Fails on something that no shader model has.
    #[cold]
    fn refuse(&mut self, feature: impl Display) {
        if self.state.refusal.is_none() {
            self.fail(Error::unsupported(format!("hlsl cannot express {feature}")));
        }
    }

    /// Notes that the text needs this shader model, times ten.
    #[inline]
    fn require(&mut self, model: u8, feature: impl Display) {
        match self.options.shader_model {
            _ if model <= self.state.model.0 => {}
            None => self.state.model = ShaderModel(model),
            Some(chosen) => {
                let error = Error::unsupported(format!("shader model {chosen} cannot express {feature}"));
                self.fail(error.with_help(format!("choose shader model {} or later", ShaderModel(model))));
            }
        }
    }

    /// Tells the caller of something that the text alone does not get right. There are only a few such things.
    #[cold]
    fn warn(&mut self, warning: &str) {
        if self.state.warnings.iter().all(|it| it != warning) {
            self.state.warnings.push(warning.to_owned());
        }
    }
}
