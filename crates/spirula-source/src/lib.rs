//! From the IR to shading language source.
//!
//! A back end legalizes the module with passes, has the shared planner decide how each function reads, and prints that
//! plan once. What a language cannot express is refused by name.

#![forbid(unsafe_code)]
// Each printer leaves some of what they share unused.
#![cfg_attr(not(all(feature = "glsl", feature = "hlsl", feature = "msl", feature = "wgsl")), allow(unused))]

#[cfg(feature = "glsl")]
mod glsl;
#[cfg(feature = "hlsl")]
mod hlsl;
#[cfg(feature = "msl")]
mod msl;
mod names;
mod options;
mod plan;
mod print;
mod text;
#[cfg(feature = "wgsl")]
mod wgsl;

#[cfg(feature = "glsl")]
pub use glsl::glsl;
#[cfg(feature = "hlsl")]
pub use hlsl::{directx_bindings, hlsl};
#[cfg(feature = "msl")]
pub use msl::msl;
pub use options::glsl::{GlslOptions, Producer, Profile};
pub use options::msl::{MetalSlot, MetalTable, MetalVersion, MslOptions, Platform};
pub use options::wgsl::{Placed, Placement, WgslOptions};
pub use spirula_bindings as bindings;
pub use spirula_directx::shader::{
    Bound, Domain, HlslOptions, Partitioning, Patch, Register, SPECIAL_SPACE, ShaderModel, Topology,
};
#[cfg(feature = "wgsl")]
pub use wgsl::wgsl;

/// What a back end makes of a module.
#[derive(Clone, Debug)]
pub struct Translation {
    /// The source text.
    pub text: String,
    /// What the application has to bind, and where.
    pub bindings: bindings::lazy::LazyMap,
    /// What the text alone does not get right.
    pub warnings: Vec<String>,
}
