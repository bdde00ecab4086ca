//! A module as Direct3D 12 sees it: its resources, their registers, and its signatures.
//!
//! HLSL and DXIL both take these from here, so that a shader in either binds and links as one in the other.

mod derive;
mod legalize;
mod options;
mod packing;
mod registers;
pub mod signature;
pub mod system_values;

pub use derive::Uses;
pub use legalize::legalize_resources;
pub use options::{Domain, HlslOptions, Partitioning, Patch, ShaderModel, Topology};
pub use packing::Packer;
pub use registers::{Assignment, Bound, Register, SPECIAL_SPACE, SUPPLIED_REGISTER, assign};
