//! From the IR to shading language source.
//!
//! A back end legalizes the module with passes, has the shared planner decide how each function reads, and prints that
//! plan once. What a language cannot express is refused by name.

#![forbid(unsafe_code)]

mod glsl;
mod names;
mod plan;
mod signs;
mod text;

pub use glsl::glsl;
