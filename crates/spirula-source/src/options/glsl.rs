//! Which GLSL to write, and how.

use std::fmt;

use spirula_passes::legalize::ClipSpace;

use crate::bindings::Descriptor;

/// The choices of one translation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GlslOptions {
    /// The dialect and version.
    pub profile: Profile,
    /// How to change the position.
    pub clip_space: ClipSpace,
    /// For OpenGL, the slots that are not left to choose.
    pub slots: Vec<(Descriptor, u32)>,
    /// Where varyings match by name, the stage that writes the inputs, if it is not the usual one.
    pub producer: Option<Producer>,
}

/// A stage whose outputs a geometry or fragment shader can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Producer {
    /// The vertex shader.
    Vertex,
    /// The tessellation evaluation shader.
    Tessellation,
    /// The geometry shader.
    Geometry,
}

/// A dialect and version of GLSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Profile {
    /// GLSL 4.60 for Vulkan.
    #[default]
    Vulkan,
    /// For OpenGL's core profile, from 330 to 460.
    Desktop(u16),
    /// For OpenGL ES and WebGL: 100, 300, 310 or 320.
    Es(u16),
}

impl Profile {
    #[inline]
    pub(crate) fn is_open_gl(self) -> bool {
        self != Self::Vulkan
    }

    #[inline]
    pub(crate) fn is_es(self) -> bool {
        matches!(self, Self::Es(_))
    }

    /// ESSL 1.00, which spells much in a way of its own.
    #[inline]
    pub(crate) fn is_legacy(self) -> bool {
        self == Self::Es(100)
    }
}

/// The target's name on the command line.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vulkan => f.write_str("glsl"),
            Self::Desktop(version) => write!(f, "glsl{version}"),
            Self::Es(version) => write!(f, "essl{version}"),
        }
    }
}
