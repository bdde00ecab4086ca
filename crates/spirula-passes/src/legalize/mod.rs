//! Passes that each remove one thing that some target cannot express.

mod arguments;
mod copies;
mod device_addresses;
mod heaps;
mod initializers;
mod interface;
mod packing;
mod padding;
mod polyfills;
mod switches;

pub use arguments::specialize_arguments;
pub use copies::split_copies;
pub use device_addresses::compute_device_addresses;
pub use heaps::type_descriptor_heaps;
pub use initializers::store_output_initializers;
pub use interface::is_per_vertex;
pub use packing::{BlockFit, Fitter, MemberFit};
pub use padding::pad_buffers;
pub use polyfills::{Polyfills, apply_polyfills};
pub use switches::narrow_switches;
