//! The passes that WGSL needs, in order.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Error, Global, Mentions, Module, OpSet, Type, TypeKind};
use spirula_passes::legalize::{self, Atomics, ClipSpace, Elements, Fallbacks, Polyfills, is_storage_buffer};

use super::layout::Layouts;
use super::resources::is_read_only;
use super::slots::MAX_ELEMENTS;
use crate::bindings::Descriptor;

/// WGSL's `%` is C's. What its `min` and `max` make of a NaN is left open.
const POLYFILLS: Polyfills = Polyfills {
    remainder: false,
    constant_modulus: false,
    vector_logic: false,
    quantize: false,
    all_extended_arithmetic: true,
    ..Polyfills::USUAL
};

/// What the passes have found out.
#[derive(Default)]
pub(super) struct Legalized {
    pub(super) may_have_barriers: bool,
    pub(super) may_write_images: bool,
    /// The storage buffers that also stand for one which is not read-only.
    pub(super) writable_hosts: FxHashSet<Global>,
    pub(super) layouts: Layouts,
    pub(super) atomics: Atomics,
    /// The textures and samplers that compare depths.
    pub(super) comparing: FxHashSet<Global>,
    pub(super) elements: Elements,
}

impl Legalized {
    /// Which element of an array of resources a global stands for.
    pub(super) fn element(&self, global: Global) -> Option<u32> {
        self.elements.get(&global).map(|it| it.1)
    }
}

pub(super) fn run(module: &mut Module, clip_space: ClipSpace, warnings: &mut Vec<String>) -> Result<Legalized, Error> {
    legalize::store_initializers(module, |_, _| false)?;
    constants(module, warnings)?;
    spirula_passes::simplify(module)?;
    legalize::adjust_position(module, clip_space)?;
    let function_count = module.functions.len();
    legalize::pass_whole_variables(module)?;
    if module.functions.len() != function_count {
        spirula_passes::empty_unreached_functions(module)?;
    }
    let mut facts = Legalized {
        may_have_barriers: legalize::may_hold(
            module,
            &const { OpSet::codes(&[Code::ControlBarrier, Code::MemoryBarrier]) },
        ),
        may_write_images: legalize::may_hold(module, &const { OpSet::codes(&[Code::ImageWrite]) }),
        ..Legalized::default()
    };
    if legalize::may_hold(module, &const { OpSet::codes(&[Code::CopyMemory, Code::CopyLogical]) }) {
        legalize::split_copies(module)?;
    }
    textures(module, &mut facts)?;
    facts.elements = legalize::split_descriptor_arrays(module, MAX_ELEMENTS)?;
    if !facts.elements.is_empty() {
        let comparing: Vec<_> = facts.elements.iter().filter(|it| facts.comparing.contains(&it.1.0)).collect();
        facts.comparing.extend(comparing.into_iter().map(|it| *it.0));
    }
    buffers(module, &mut facts)?;
    operations(module, &mut facts)?;
    Ok(facts)
}

fn constants(module: &mut Module, warnings: &mut Vec<String>) -> Result<(), Error> {
    let is_settable = |module: &Module, ty, id| {
        let is_half = module.kind(ty) == TypeKind::Float { bits: 16, encoding: None };
        id <= u32::from(u16::MAX) && (is_half || matches!(ty, Type::BOOL | Type::I32 | Type::U32 | Type::F32))
    };
    let folded = legalize::fold_structural_constants(module, is_settable);
    if !folded.is_empty() {
        let ids: Vec<_> = folded.iter().map(u32::to_string).collect();
        let ids = ids.join(", ");
        warnings.push(format!("these specialization constants cannot be overrides, and keep their defaults: {ids}"));
    }
    if legalize::compute_constants(module)? {
        warnings.push("the shader has an infinity or a NaN, which WGSL lets a compiler replace with any value".into());
    }
    Ok(())
}

fn textures(module: &mut Module, facts: &mut Legalized) -> Result<(), Error> {
    if module.globals.keys().all(|it| module.global_class(it) != StorageClass::UniformConstant) {
        return Ok(());
    }
    legalize::fetch_input_attachments(module)?;
    legalize::divide_projections(module)?;
    legalize::split_gathers(module)?;
    facts.comparing = legalize::separate_samplers(module)?;
    facts.comparing.extend(legalize::separate_depth_textures(module)?);
    Ok(())
}

fn buffers(module: &mut Module, facts: &mut Legalized) -> Result<(), Error> {
    legalize::transpose_row_major(module)?;
    if flat_blocks(module, facts, &|_| true).is_empty() {
        return Ok(());
    }
    let mentions = Mentions::new(module);
    let blocks = flat_blocks(module, facts, &|it| mentions.contains(it));
    let writable_guests = blocks.iter().filter(|&&(global, host)| global != host && !is_read_only(module, global));
    facts.writable_hosts.extend(writable_guests.map(|it| it.1));
    legalize::flatten_blocks(module, &blocks)
}

/// The buffers that have to become words, each with the one that stands for it. Those are the ones that WGSL cannot lay
/// out, and storage buffers that share a binding, since WebGPU does not let two bindings overlap if either is written.
fn flat_blocks(module: &Module, facts: &mut Legalized, is_used: &dyn Fn(Global) -> bool) -> Vec<(Global, Global)> {
    let is_block = |it: &Global| {
        matches!(
            module.global_class(*it),
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant
        ) && module.as_struct(module.contents(*it)).is_some()
            && is_used(*it)
    };
    let (mut hosts, mut flat) = (FxHashMap::default(), Vec::new());
    for global in module.globals.keys().filter(is_block) {
        let descriptor = is_storage_buffer(module, global).then(|| Descriptor::of(module, global)).flatten();
        let host = descriptor.map_or(global, |it| *hosts.entry((it, facts.element(global))).or_insert(global));
        if host != global || !facts.layouts.fits(module, global) {
            flat.extend([(host, host), (global, host)]);
        }
    }
    flat.sort_unstable();
    flat.dedup();
    flat
}

fn operations(module: &mut Module, facts: &mut Legalized) -> Result<(), Error> {
    legalize::narrow_switches(module)?;
    legalize::remove_fallthrough(module);
    legalize::apply_polyfills(module, POLYFILLS)?;
    let fallbacks = Fallbacks { modulus: true, rare_matrix_functions: true, ..Fallbacks::default() };
    legalize::apply_fallbacks(module, fallbacks)?;
    legalize::split_bitcasts(module)?;
    legalize::expand_operations(module)?;
    facts.atomics = legalize::type_atomics(module)?;
    legalize::avoid_constant_errors(module)
}
