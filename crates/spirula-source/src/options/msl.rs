//! The choices of one translation.

use std::fmt;

use crate::bindings::Descriptor;

/// A version of the Metal Shading Language: 2.3, 2.4, or 3.0 to 3.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MetalVersion(pub(crate) u8);

impl MetalVersion {
    pub(crate) const FIRST: Self = Self(23);

    /// The version with these numbers, if it is one that MSL is written for.
    pub fn new(major: u8, minor: u8) -> Option<Self> {
        matches!((major, minor), (2, 3 | 4) | (3, 0..=2)).then(|| Self(10 * major + minor))
    }
}

impl fmt::Display for MetalVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

/// The system to compile for. From Metal 2.3 on the language is the same on both, and only its name differs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// macOS.
    #[default]
    MacOs,
    /// iOS and iPadOS.
    Ios,
}

/// One of the tables in which Metal binds a function's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MetalTable {
    /// Buffers, acceleration structures and arrays of no fixed length.
    Buffer,
    /// Textures and texel buffers.
    Texture,
    /// Samplers.
    Sampler,
}

impl MetalTable {
    /// Every table.
    pub const ALL: [Self; 3] = [Self::Buffer, Self::Texture, Self::Sampler];

    /// The name of its attribute.
    pub fn name(self) -> &'static str {
        ["buffer", "texture", "sampler"][self as usize]
    }
}

/// Where a resource goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MetalSlot {
    /// Where the module has it; `None` for the push constants.
    pub descriptor: Option<Descriptor>,
    /// Which part of it is meant, since a combined sampler has two.
    pub table: MetalTable,
    /// Its first index in that table, or its first `id` in an argument buffer.
    pub index: u32,
}

/// How to write MSL. The default suits any module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MslOptions {
    /// What needs a later one is refused. With none, the output names the first that will do.
    pub version: Option<MetalVersion>,
    /// The system that the output names.
    pub platform: Platform,
    /// Whether each descriptor set becomes an argument buffer even if plain bindings would hold its resources.
    pub argument_buffers: bool,
    /// Whether an input attachment is the color attachment with its index, rather than a texture.
    pub framebuffer_fetch: bool,
    /// The slots that are not left to choose.
    pub slots: Vec<MetalSlot>,
}
