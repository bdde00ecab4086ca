//! Transformations of the IR, a file per pass.
//!
//! Each pass takes a well-formed module and leaves one, with the same meaning. Those in [`legalize`] remove one thing
//! that some target cannot say; a back end picks the ones that it needs.

#![forbid(unsafe_code)]

mod entry_point;
pub mod legalize;
pub mod optimize;
mod renumber;
mod rewrite;
mod simplify;
mod specialize;
mod strip;

pub use entry_point::{empty_unreached_functions, find_entry_point, select_entry_point};
pub use renumber::{Slot, renumber_bindings};
pub use simplify::simplify;
pub use specialize::{fix_constants, fix_needed_constants, freeze, specialize};
pub use strip::{strip_debug, strip_non_semantic};
