//! The choices for [`Target::Wgsl`](crate::Target::Wgsl).
//!
//! ```
//! use spirula::wgsl::{Placed, Placement, WgslOptions};
//! use spirula::{Options, Target};
//!
//! let mut wgsl = WgslOptions::default();
//! wgsl.placements.push(Placement { what: Placed::PushConstants, group: 3, binding: 0 });
//! let options = Options::new(Target::Wgsl).wgsl(wgsl).flip_y(true);
//! ```

pub use spirula_source::{Placed, Placement, WgslOptions};
