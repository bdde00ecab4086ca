//! The choices of each language. They are there whichever printers are built.

pub(crate) mod glsl;
pub(crate) mod msl;
pub(crate) mod wgsl;
