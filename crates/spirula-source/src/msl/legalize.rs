//! The passes that MSL needs, in order. One look at the code tells which of them have anything to do.

use spirula_grammar::{
    Code as C, ExecutionModel as Stage, GlslStd450 as G, ImageOperands as I, MemoryAccess as A, MemoryModel,
    MemorySemantics as S,
};
use spirula_ir::{Body, Error, Flags, Func, Global, Local, Module, Op, Operand, View};
use spirula_passes::legalize::{self, Fallbacks, Polyfills, compares_depth};

use super::layout::{Layouts, is_laid_out};
use super::{MslOptions, images, refusal};

bitflags::bitflags! {
    /// What occurs in the code.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Found: u16 {
        const COPIES = 1;
        const PROJECTIONS = 2;
        const GATHERS = 4;
        const POLYFILLS = 8;
        const MODULUS = 16;
        const RARE_FUNCTIONS = 32;
        const ORDERED_ATOMICS = 64;
        const FENCES = 128;
        /// An operation that bears on how its first operand is declared.
        const TELLING_USES = 256;
        const NAN_TESTS = 512;
        const NO_CONTRACTION = 1024;
        /// An access that asks for what Metal can only say of a whole resource.
        const COHERENT_ACCESSES = 2048;
    }

    /// What the code does with a global.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Use: u8 {
        const COMPARED = 1;
        const READ = 2;
        const WRITTEN = 4;
        const INTERPOLATED = 8;
    }
}

pub(super) struct Survey {
    pub(super) found: Found,
    /// Empty if there is nothing to tell.
    uses: Vec<Use>,
}

impl Survey {
    pub(super) fn of(&self, global: Global) -> Use {
        self.uses.get(global.index()).copied().unwrap_or_default()
    }
}

pub(super) struct Legal {
    /// Each after those that it calls.
    pub(super) functions: Vec<Func>,
    pub(super) survey: Survey,
    pub(super) layouts: Layouts,
    pub(super) warnings: Vec<String>,
}

pub(super) fn run(module: &mut Module, options: &MslOptions) -> Result<Legal, Error> {
    let [entry] = &module.entry_points[..] else { return Err(Error::usage("MSL holds exactly one entry point")) };
    let (main, count) = (entry.function, module.functions.len());
    if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::GLCompute | Stage::MeshEXT | Stage::TaskEXT) {
        return Err(refusal(format_args!("the stage {}", entry.stage)).at(entry.offset));
    }
    if let Some(untyped) =
        entry.interface.iter().map(|&it| &module.globals[it]).find(|it| module.pointee(it.ty).is_none())
    {
        let is_heap = module.built_in(untyped.decorations).is_some();
        return Err(refusal(if is_heap { "descriptor heaps" } else { "untyped pointers" }).at(untyped.offset));
    }
    let warnings = fix_constants(module).into_iter().collect();
    spirula_passes::simplify(module)?;
    legalize::store_initializers(module, |module, ty| module.storage_class(ty).is_some())?;
    legalize::specialize_arguments(module, |_, _| false)?;
    if module.functions.len() != count {
        spirula_passes::empty_unreached_functions(module)?;
    }
    let found = find(module);
    if found.contains(Found::TELLING_USES) && !options.framebuffer_fetch {
        legalize::fetch_input_attachments(module)?;
    }
    operations(module, found)?;
    let layouts = Layouts::new(module);
    if layouts.splits_anything() {
        legalize::split_accesses(module, |view, pointer, stores| layouts.splits(view, pointer, stores))?;
    }
    let functions = if module.functions.len() == 1 { vec![main] } else { module.call_order([main])? };
    let uses = if found.contains(Found::TELLING_USES) { uses(module, &functions) } else { Vec::new() };
    Ok(Legal { functions, survey: Survey { found, uses }, layouts, warnings })
}

/// A function constant is no constant expression, and its expressions have no statements or functions of ours.
fn fix_constants(module: &mut Module) -> Option<String> {
    let is_kept = |code| !matches!(code, C::SRem | C::SMod | C::CompositeInsert | C::QuantizeToF16);
    let ids = spirula_passes::fix_needed_constants(module, is_kept);
    let listed: Vec<_> = ids.iter().take(32).map(u32::to_string).collect();
    (!ids.is_empty()).then(|| {
        format!(
            "the specialization constants {}{} are fixed at their defaults, since Metal needs them before the pipeline \
             is made; give other values when converting",
            listed.join(", "),
            if ids.len() > listed.len() { " and more" } else { "" },
        )
    })
}

fn operations(module: &mut Module, found: Found) -> Result<(), Error> {
    type Pass = fn(&mut Module) -> Result<(), Error>;
    const POLYFILLS: Polyfills = Polyfills {
        constant_modulus: false,
        vector_logic: false,
        vector_bitcasts: false,
        all_extended_arithmetic: true,
        ..Polyfills::USUAL
    };
    let passes: [(Found, Pass); 4] = [
        (Found::COPIES, legalize::split_copies),
        (Found::PROJECTIONS, legalize::divide_projections),
        (Found::GATHERS, legalize::split_gathers),
        (Found::POLYFILLS, |module| legalize::apply_polyfills(module, POLYFILLS)),
    ];
    passes.into_iter().filter(|it| found.contains(it.0)).try_for_each(|(_, pass)| pass(module))?;
    if found.intersects(Found::MODULUS | Found::RARE_FUNCTIONS | Found::ORDERED_ATOMICS) {
        // Metal leaves `%` undefined on negative numbers.
        let fallbacks = Fallbacks {
            modulus: true,
            ordered_atomics: found.contains(Found::ORDERED_ATOMICS),
            rare_functions: found.contains(Found::RARE_FUNCTIONS),
            ..Fallbacks::default()
        };
        legalize::apply_fallbacks(module, fallbacks)?;
    }
    if found.contains(Found::FENCES) {
        legalize::merge_barriers(module);
    }
    Ok(())
}

fn find(module: &Module) -> Found {
    let (mut found, mut flags) = (Found::empty(), Flags::empty());
    for body in module.functions.values().map(|function| &function.body) {
        for &local in &body.order {
            flags |= body[local].flags;
            match body[local].op {
                Op::Core(C::Load | C::Store | C::AccessChain) => {}
                Op::Core(code) => found |= find_core(module, body, local, code),
                Op::Std(op) => found |= find_standard(op.get()),
                _ => {}
            }
        }
    }
    found.set(Found::NO_CONTRACTION, flags.contains(Flags::NO_CONTRACTION));
    if module.memory_model == MemoryModel::Vulkan {
        let is_coherent =
            |body: &Body| body.order.iter().any(|&local| is_coherent_access(View { module, body }, local));
        found.set(Found::COHERENT_ACCESSES, module.functions.values().any(|function| is_coherent(&function.body)));
    }
    found
}

fn is_coherent_access(view: View<'_>, local: Local) -> bool {
    let (code, operands) = (view.body[local].op.code(), view.body.operands(local));
    let has =
        |index: usize, bits: u32| operands.get(index).and_then(|it| it.literal()).is_some_and(|it| it & bits != 0);
    match code {
        C::Load | C::Store => {
            has(1 + usize::from(code == C::Store), (A::MakePointerAvailable | A::MakePointerVisible | A::Volatile).0)
                && view.module.storage_class(view.type_of(operands[0])).is_some_and(is_laid_out)
        }
        C::ImageRead | C::ImageWrite => has(
            2 + usize::from(code == C::ImageWrite),
            (I::MakeTexelAvailable | I::MakeTexelVisible | I::VolatileTexel).0,
        ),
        _ => false,
    }
}

#[inline]
#[rustfmt::skip]
fn find_core(module: &Module, body: &Body, local: Local, code: C) -> Found {
    match code {
        C::CopyMemory | C::CopyLogical => Found::COPIES,
        C::SMod => Found::MODULUS,
        C::OuterProduct => Found::RARE_FUNCTIONS,
        C::MemoryBarrier => Found::FENCES,
        C::IsNan | C::IsInf => Found::NAN_TESTS,
        C::SRem | C::FRem | C::QuantizeToF16 | C::IAddCarry | C::ISubBorrow | C::UMulExtended | C::SMulExtended
        | C::FOrdNotEqual | C::FUnordEqual | C::FUnordLessThan | C::FUnordGreaterThan | C::FUnordLessThanEqual
        | C::FUnordGreaterThanEqual => Found::POLYFILLS,
        C::ImageSampleProjImplicitLod | C::ImageSampleProjExplicitLod => Found::PROJECTIONS,
        C::ImageSampleProjDrefImplicitLod | C::ImageSampleProjDrefExplicitLod => Found::PROJECTIONS | Found::TELLING_USES,
        C::ImageGather | C::ImageDrefGather => Found::GATHERS | Found::TELLING_USES,
        C::ImageSampleDrefImplicitLod | C::ImageSampleDrefExplicitLod | C::ImageRead | C::ImageWrite
        | C::ImageTexelPointer | C::ImageSparseSampleDrefImplicitLod | C::ImageSparseSampleDrefExplicitLod
        | C::ImageSparseDrefGather | C::ImageSparseRead => Found::TELLING_USES,
        _ if super::atomics::is_atomic(code) => {
            let semantics = S(body.operands(local).get(2).and_then(|&it| module.number(it)).unwrap_or(0));
            let orders = semantics.intersects(S::Acquire | S::Release | S::AcquireRelease | S::SequentiallyConsistent)
                && semantics.intersects(S::UniformMemory | S::WorkgroupMemory | S::ImageMemory);
            if orders { Found::POLYFILLS | Found::ORDERED_ATOMICS } else { Found::POLYFILLS }
        }
        _ => Found::empty(),
    }
}

#[inline]
fn find_standard(op: G) -> Found {
    match op {
        G::MatrixInverse => Found::RARE_FUNCTIONS,
        G::NMin | G::NMax | G::NClamp => Found::POLYFILLS | Found::NAN_TESTS,
        G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => Found::TELLING_USES,
        _ => Found::empty(),
    }
}

fn uses(module: &Module, functions: &[Func]) -> Vec<Use> {
    let mut uses = vec![Use::empty(); module.globals.len()];
    for body in functions.iter().map(|&function| &module.functions[function].body) {
        for &local in &body.order {
            let kind = match body[local].op {
                Op::Core(C::ImageRead | C::ImageSparseRead) => Use::READ,
                Op::Core(C::ImageWrite) => Use::WRITTEN,
                Op::Core(C::ImageTexelPointer) => Use::READ | Use::WRITTEN,
                Op::Core(code) if compares_depth(code) => Use::COMPARED,
                Op::Std(op) if find_standard(op.get()) == Found::TELLING_USES => Use::INTERPOLATED,
                _ => continue,
            };
            let first: Operand = body.operands(local)[0];
            if let Some((global, _)) = images::source(View { module, body }, first, false) {
                uses[global.index()] |= kind;
            }
        }
    }
    uses
}
