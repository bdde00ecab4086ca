//! The choices of one translation.

use spirula_grammar::ImageFormat;

use crate::bindings::Descriptor;

/// How to write WGSL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WgslOptions {
    /// The groups and bindings that are not left to choose.
    pub placements: Vec<Placement>,
    /// The format of the storage images that state none.
    pub storage_format: Option<ImageFormat>,
    /// Whether every draw starts at vertex 0 and instance 0, so that neither has to be supplied.
    pub zero_base: bool,
    /// Whether to leave out a point size other than 1, and not refuse it.
    pub ignore_point_size: bool,
    /// Whether to use subgroups without `enable subgroups;`. Browsers need that line, and naga 31 rejects it.
    pub implicit_subgroups: bool,
}

/// A group and binding for something, if the shader uses it. The elements of an array count up from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// What goes there.
    pub what: Placed,
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
}

/// What a [`Placement`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placed {
    /// The buffer or texture that the module has here.
    Resource(Descriptor),
    /// The sampler that the module has here, whether combined or separate.
    Sampler(Descriptor),
    /// The uniform buffer that holds the push constants.
    PushConstants,
    /// The uniform buffer that holds the built-ins which WGSL lacks.
    BuiltIns,
}
