//! The passes that MSL needs, in order, and what the declarations have to know of the code.

use spirula_grammar::{Code as C, ExecutionModel as Stage, GlslStd450 as G, MemoryModel, MemorySemantics as S};
use spirula_ir::{Body, Error, Flags, Func, Global, Local, Module, Op, OpSet, View};
use spirula_passes::legalize::{self, ATOMICS, Fallbacks, Polyfills, compares_depth};

use super::layout::Layouts;
use super::{MslOptions, atomics, images, refusal};

bitflags::bitflags! {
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
    pub(super) tests_for_nan: bool,
    pub(super) forbids_contraction: bool,
    /// Whether an access asks for what Metal can only say of a whole resource.
    pub(super) has_coherent_access: bool,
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
    let mut survey = survey(module);
    if !options.framebuffer_fetch {
        legalize::fetch_input_attachments(module)?;
    }
    operations(module)?;
    let layouts = Layouts::new(module);
    if layouts.splits_anything() {
        legalize::split_accesses(module, |view, pointer, stores| layouts.splits(view, pointer, stores))?;
    }
    let functions = module.call_order([main])?;
    survey.uses = uses(module, &functions);
    Ok(Legal { functions, survey, layouts, warnings })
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

fn operations(module: &mut Module) -> Result<(), Error> {
    const POLYFILLS: Polyfills = Polyfills {
        constant_modulus: false,
        vector_logic: false,
        vector_bitcasts: false,
        all_extended_arithmetic: true,
        ..Polyfills::USUAL
    };
    const COPIES: [C; 2] = [C::CopyMemory, C::CopyLogical];
    if holds(module, &const { OpSet::codes(&COPIES) }, |body, it| COPIES.contains(&body[it].op.code())) {
        legalize::split_copies(module)?;
    }
    legalize::divide_projections(module)?;
    legalize::split_gathers(module)?;
    let ordered_atomics = holds(module, &ATOMICS, |body, local| orders_accesses(module, body, local));
    legalize::apply_polyfills(module, POLYFILLS)?;
    // Metal leaves `%` undefined on negative numbers.
    let fallbacks = Fallbacks { modulus: true, ordered_atomics, rare_matrix_functions: true, ..Fallbacks::default() };
    legalize::apply_fallbacks(module, fallbacks)?;
    legalize::merge_barriers(module);
    Ok(())
}

/// Whether some instruction passes the test, which only those among `ops` do.
#[inline]
fn holds(module: &Module, ops: &OpSet, test: impl Fn(&Body, Local) -> bool) -> bool {
    let mut bodies = module.functions.values().map(|it| &it.body).filter(|it| it.ops().may_meet(ops));
    bodies.any(|body| body.order.iter().any(|&local| test(body, local)))
}

fn survey(module: &Module) -> Survey {
    const NAN_TESTS: OpSet = OpSet::codes(&[C::IsNan, C::IsInf]).with_std(&[G::NMin, G::NMax, G::NClamp]);
    Survey {
        tests_for_nan: holds(module, &NAN_TESTS, |body, it| NAN_TESTS.may_hold(body[it].op)),
        forbids_contraction: holds(module, &OpSet::ALL, |body, it| body[it].flags.contains(Flags::NO_CONTRACTION)),
        has_coherent_access: module.memory_model == MemoryModel::Vulkan && legalize::has_coherent_access(module),
        uses: Vec::new(),
    }
}

fn orders_accesses(module: &Module, body: &Body, local: Local) -> bool {
    atomics::is_atomic(body[local].op.code()) && {
        let semantics = S(body.operands(local).get(2).and_then(|&it| module.number(it)).unwrap_or(0));
        semantics.intersects(S::Acquire | S::Release | S::AcquireRelease | S::SequentiallyConsistent)
            && semantics.intersects(S::UniformMemory | S::WorkgroupMemory | S::ImageMemory)
    }
}

fn uses(module: &Module, functions: &[Func]) -> Vec<Use> {
    const TELLING: OpSet = OpSet::codes(&[C::ImageTexelPointer, C::ImageSparseRead])
        .with_range(C::ImageSampleDrefImplicitLod, C::ImageSampleProjDrefExplicitLod)
        .with_range(C::ImageDrefGather, C::ImageWrite)
        .with_range(C::ImageSparseSampleDrefImplicitLod, C::ImageSparseDrefGather)
        .with_std(&[G::InterpolateAtCentroid, G::InterpolateAtSample, G::InterpolateAtOffset]);
    let mut uses = Vec::new();
    for body in functions.iter().map(|&it| &module.functions[it].body).filter(|it| it.ops().may_meet(&TELLING)) {
        uses.resize(module.globals.len(), Use::empty());
        for &local in body.order.iter().filter(|&&it| TELLING.may_hold(body[it].op)) {
            let kind = match body[local].op {
                Op::Core(C::ImageRead | C::ImageSparseRead) => Use::READ,
                Op::Core(C::ImageWrite) => Use::WRITTEN,
                Op::Core(C::ImageTexelPointer) => Use::READ | Use::WRITTEN,
                Op::Core(code) if compares_depth(code) => Use::COMPARED,
                Op::Std(_) => Use::INTERPOLATED,
                _ => continue,
            };
            if let Some((global, _)) = images::source(View { module, body }, body.operands(local)[0], false) {
                uses[global.index()] |= kind;
            }
        }
    }
    uses
}
