//! Which GLSL to write.

use std::fmt;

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
    pub(super) fn is_open_gl(self) -> bool {
        self != Self::Vulkan
    }

    #[inline]
    pub(super) fn is_es(self) -> bool {
        matches!(self, Self::Es(_))
    }

    /// ESSL 1.00, which spells much in a way of its own.
    #[inline]
    pub(super) fn is_legacy(self) -> bool {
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
