//! The choices for [`Target::Msl`](crate::Target::Msl).
//!
//! ```
//! use spirula::msl::{MetalVersion, MslOptions};
//! use spirula::{Options, Target};
//!
//! let mut msl = MslOptions::default();
//! msl.version = MetalVersion::new(3, 0);
//! msl.argument_buffers = true;
//! let options = Options::new(Target::Msl).msl(msl);
//! ```

pub use spirula_source::{MetalSlot, MetalTable, MetalVersion, MslOptions, Platform};
