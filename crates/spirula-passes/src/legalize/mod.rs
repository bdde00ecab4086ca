//! Passes that each remove one thing that some target cannot express.

mod accesses;
mod arguments;
mod arrays;
mod atomics;
mod attachments;
mod barriers;
mod bitcasts;
mod constant_errors;
mod copies;
mod depth;
mod descriptors;
mod device_addresses;
mod expansions;
mod fallbacks;
mod fallthrough;
mod gathers;
mod heaps;
mod initializers;
mod interface;
mod layout;
mod loops;
mod matrix_loads;
mod offsets;
mod overrides;
mod packing;
mod padding;
mod places;
mod polyfills;
mod position;
mod precision;
mod projections;
mod row_major;
mod samplers;
mod separation;
mod shadows;
mod switches;
mod twins;
mod varyings;
mod words;

use spirula_ir::{Module, OpSet};

pub use accesses::{has_coherent_access, split_accesses};
pub use arguments::{pass_whole_variables, specialize_arguments};
pub use arrays::{insert_array_elements, types_with_arrays};
pub use atomics::{ATOMICS, Atomics, type_atomics};
pub use attachments::fetch_input_attachments;
pub use barriers::merge_barriers;
pub use bitcasts::split_bitcasts;
pub use constant_errors::avoid_constant_errors;
pub use copies::split_copies;
pub use depth::separate_depth_textures;
pub use descriptors::{Elements, split_descriptor_arrays};
pub use device_addresses::compute_device_addresses;
pub use expansions::expand_operations;
pub use fallbacks::{Fallbacks, apply_fallbacks};
pub use fallthrough::remove_fallthrough;
pub use gathers::split_gathers;
pub use heaps::type_descriptor_heaps;
pub use initializers::store_initializers;
pub use interface::is_per_vertex;
pub use loops::bound_stuck_loops;
pub use matrix_loads::split_matrix_loads;
pub use offsets::{address_buffers, is_constant_buffer};
pub use overrides::{compute_constants, fold_structural_constants};
pub use packing::{BlockFit, Fitter, MemberFit};
pub use padding::pad_buffers;
pub use polyfills::{Polyfills, apply_polyfills};
pub use position::{ClipSpace, adjust_position};
pub use precision::keep_precision;
pub use projections::divide_projections;
pub use row_major::transpose_row_major;
pub use samplers::{SamplerElement, combine_samplers, compares_depth};
pub use separation::separate_samplers;
pub use shadows::shadow_outputs;
pub use switches::narrow_switches;
pub use varyings::split_interface;
pub use words::{flatten_blocks, flatten_buffers, is_storage_buffer};

/// Whether any function may hold one of these operations.
#[inline]
pub fn may_hold(module: &Module, ops: &OpSet) -> bool {
    module.functions.values().any(|it| it.body.ops().may_meet(ops))
}
