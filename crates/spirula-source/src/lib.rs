//! From the IR to shading language source.
//!
//! A back end legalizes the module with passes, has the shared planner decide how each function reads, and prints that
//! plan once. What a language cannot express is refused by name.

#![forbid(unsafe_code)]

mod glsl;
mod hlsl;
mod msl;
mod names;
mod plan;
mod print;
mod text;
mod wgsl;

pub use glsl::{GlslOptions, Producer, Profile, glsl};
pub use hlsl::{directx_bindings, hlsl};
pub use msl::{MetalSlot, MetalTable, MetalVersion, MslOptions, Platform, msl};
pub use spirula_bindings as bindings;
pub use spirula_directx::shader::{
    Bound, Domain, HlslOptions, Partitioning, Patch, Register, SPECIAL_SPACE, ShaderModel, Topology,
};
pub use wgsl::{Placed, Placement, WgslOptions, wgsl};

/// What a back end makes of a module.
#[derive(Clone, Debug)]
pub struct Translation {
    /// The source text.
    pub text: String,
    /// What the application has to bind, and where.
    pub bindings: bindings::BindingMap,
    /// What the text alone does not get right.
    pub warnings: Vec<String>,
}
