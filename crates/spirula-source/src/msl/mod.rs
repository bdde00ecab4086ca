//! The Metal Shading Language, for macOS and iOS.
//!
//! Metal has no variables at program scope, so a function of ours declares them all around the module's own entry
//! point, and each function is passed those that it needs. Bodies are printed first and note what that is. Their
//! signatures, the slots and the declarations follow from those notes.

mod atomics;
mod built_ins;
mod constants;
mod declarations;
mod entry;
mod expressions;
mod functions;
mod helpers;
mod images;
mod interface;
mod layout;
mod legalize;
mod needs;
mod places;
mod rays;
mod reserved;
mod resources;
mod simd;
mod slots;
mod statements;
mod types;

use std::collections::BTreeMap;
use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use spirula_grammar::{BuiltIn, Code, GlslStd450};
use spirula_ir::{Body, Constant, EntryPoint, Error, Global, Module, Op, Operand, Type, TypeKind};
use spirula_passes::legalize::ClipSpace;

use crate::Translation;
use crate::bindings::BindingMap;
use crate::options::msl::{MetalSlot, MetalTable, MetalVersion, MslOptions, Platform};
use crate::plan::{Dialect, Plan};
use crate::print::{self, Naming, Page, Print, Shape, Symbols, Types};
use layout::Layouts;
use legalize::Survey;
use needs::Needs;

/// Translates a module that has one entry point.
pub fn msl(module: &mut Module, options: &MslOptions, clip_space: ClipSpace) -> Result<Translation, Error> {
    let legalize::Legal { functions, survey, layouts, warnings } = legalize::run(module, options)?;
    let mut symbols = Symbols::new(module, &functions, [reserved::is_reserved, reserved::is_keyword], |it| it);
    let mut state = State {
        out: Page::new(module, warnings),
        needs: Needs::new(module, &mut symbols),
        symbols,
        survey,
        layouts,
        flips_y: clip_space.flip_y,
        version: options.version.unwrap_or(MetalVersion::FIRST),
        bindings: BindingMap::default(),
        helpers: Vec::new(),
        structs: SmallVec::new(),
        declared_forms: smallvec![[false; 2]; module.structs.len()],
        constants: Vec::new(),
        function_constants: BTreeMap::new(),
        size_indices: FxHashMap::default(),
        next_sizes: [Some(0); 2],
        used_built_ins: SmallVec::new(),
        uses_whole_block: false,
        has_pointers: false,
        elaborates: false,
        is_invariant: false,
        has_coherent_resources: None,
        system_values: Vec::new(),
        shared_types: FxHashSet::default(),
        has_argument_buffers: false,
        is_in_main: false,
        result: Type::VOID,
    };
    let mut plan = Plan::new();
    for function in functions {
        plan.take::<Msl>(module, function, &mut state.symbols.names)?;
        state.symbols.cover(module);
        let (module, entry) = (&*module, &module.entry_points[0]);
        Printer { module, entry, options, body: &plan.body, plan: &plan, state: &mut state }.function(function);
        state.out.check()?;
    }
    let (entry, body) = (&module.entry_points[0], &Body::default());
    Printer { module, entry, options, body, plan: &plan, state: &mut state }.assemble();
    plan.recycle(module);
    state.symbols.recycle();
    state.out.finish(state.bindings)
}

struct Msl;

impl Dialect for Msl {
    #[inline]
    fn needs_statement(op: Op) -> bool {
        use GlslStd450 as G;
        match op {
            Op::Core(code) => matches!(code, Code::CompositeInsert | Code::VectorInsertDynamic),
            Op::Std(op) => matches!(op.get(), G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct),
            _ => false,
        }
    }

    /// A texture may be named again as its own sampler, and a coordinate as its layer.
    #[inline]
    fn repeats(op: Op, operand: usize) -> bool {
        operand < 2 && (op.code() == Code::ImageTexelPointer || images::takes_image(op.code()))
    }
}

/// What lasts from one function to the next.
struct State {
    out: Page,
    symbols: Box<Symbols>,
    needs: Needs,
    survey: Survey,
    layouts: Layouts,
    flips_y: bool,
    /// The version that the text needs so far.
    version: MetalVersion,
    bindings: BindingMap,
    helpers: Vec<helpers::Helper>,
    /// The structs that have yet to be declared, each with whether it is meant as it lies in a buffer.
    structs: SmallVec<[(Type, bool); 8]>,
    /// For each struct, whether each of those two forms has been mentioned.
    declared_forms: SmallVec<[[bool; 2]; 8]>,
    /// The constants that have yet to be declared.
    constants: Vec<Constant>,
    /// The type of each by its id.
    function_constants: BTreeMap<u32, Shape>,
    /// For each buffer whose size is asked for, the index of that among the sizes.
    size_indices: FxHashMap<Global, u32>,
    /// Where those of the next go, and those of the one array of no fixed length, after all others.
    next_sizes: [Option<u32>; 2],
    /// The members of input and output blocks that have been mentioned.
    used_built_ins: SmallVec<[BuiltIn; 4]>,
    uses_whole_block: bool,
    /// Whether a struct may be pointed to before it is defined.
    has_pointers: bool,
    /// Whether the name of a struct needs its keyword, since a member hides it.
    elaborates: bool,
    is_invariant: bool,
    has_coherent_resources: Option<bool>,
    /// The attribute and type of each of the entry function's parameters that Metal itself supplies.
    system_values: Vec<(&'static str, Shape)>,
    /// The types that have been found in workgroup memory.
    shared_types: FxHashSet<Type>,
    has_argument_buffers: bool,
    is_in_main: bool,
    /// The type that the current function returns.
    result: Type,
}

struct Printer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    options: &'a MslOptions,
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
        match self.module.kind(whole) {
            TypeKind::Vector { count, .. } | TypeKind::Matrix { count, .. } => self.subscript(index, count),
            TypeKind::Array { .. } => self.subscript(index, u32::MAX),
            _ => self.refuse_type(whole),
        }
    }
}

fn refusal(feature: impl Display) -> Error {
    Error::unsupported(format!("msl cannot express {feature}"))
}

impl Printer<'_> {
    /// Notes that the text needs this version, times ten.
    fn require(&mut self, version: u8, feature: &str) {
        let version = MetalVersion(version);
        match self.options.version {
            _ if version <= self.state.version => {}
            None => self.state.version = version,
            Some(chosen) => {
                let error = Error::unsupported(format!("Metal {chosen} cannot express {feature}"));
                self.fail(error.with_help(format!("choose Metal {version} or later")));
            }
        }
    }

    #[inline]
    fn number(&mut self, number: impl itoa::Integer + TryInto<u8>) {
        self.state.out.number(number);
    }

    /// The length of the text so far.
    #[inline]
    fn here(&self) -> usize {
        self.state.out.bytes.len()
    }

    /// Puts `before` in front of what has been written since `start`, and a closing parenthesis after it.
    fn enclose(&mut self, start: usize, before: impl FnOnce(&mut Self)) {
        let end = self.here();
        before(self);
        self.state.out.bytes[start..].rotate_left(end - start);
        self.put(")");
    }
}
