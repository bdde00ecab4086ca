use core::fmt;

use crate::Version;

/// What a module is written for: a version of SPIR-V, or one of Vulkan, OpenCL or OpenGL with the newest SPIR-V that
/// it takes.
///
/// ```
/// # use spirula_grammar::{TargetEnv, Version};
/// let env = TargetEnv::from_name("vulkan1.2").unwrap();
/// assert_eq!((env.version(), env.vulkan()), (Version::new(1, 5), Some(Version::new(1, 2))));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetEnv {
    name: &'static str,
    minor: u8,
    api: Api,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Api {
    None,
    Vulkan(u8),
    OpenCl(u8, u8),
    OpenClEmbedded(u8, u8),
    OpenGl(u8),
}

impl TargetEnv {
    /// Every environment.
    pub const ALL: &[Self] = &[
        Self::new("spv1.0", 0, Api::None),
        Self::new("spv1.1", 1, Api::None),
        Self::new("spv1.2", 2, Api::None),
        Self::new("spv1.3", 3, Api::None),
        Self::new("spv1.4", 4, Api::None),
        Self::new("spv1.5", 5, Api::None),
        Self::new("spv1.6", 6, Api::None),
        Self::new("vulkan1.0", 0, Api::Vulkan(0)),
        Self::new("vulkan1.1", 3, Api::Vulkan(1)),
        Self::new("vulkan1.1spv1.4", 4, Api::Vulkan(1)),
        Self::new("vulkan1.2", 5, Api::Vulkan(2)),
        Self::new("vulkan1.3", 6, Api::Vulkan(3)),
        Self::new("vulkan1.4", 6, Api::Vulkan(4)),
        Self::new("opencl1.2", 0, Api::OpenCl(1, 2)),
        Self::new("opencl1.2embedded", 0, Api::OpenClEmbedded(1, 2)),
        Self::new("opencl2.0", 0, Api::OpenCl(2, 0)),
        Self::new("opencl2.0embedded", 0, Api::OpenClEmbedded(2, 0)),
        Self::new("opencl2.1", 0, Api::OpenCl(2, 1)),
        Self::new("opencl2.1embedded", 0, Api::OpenClEmbedded(2, 1)),
        Self::new("opencl2.2", 2, Api::OpenCl(2, 2)),
        Self::new("opencl2.2embedded", 2, Api::OpenClEmbedded(2, 2)),
        Self::new("opengl4.0", 0, Api::OpenGl(0)),
        Self::new("opengl4.1", 0, Api::OpenGl(1)),
        Self::new("opengl4.2", 0, Api::OpenGl(2)),
        Self::new("opengl4.3", 0, Api::OpenGl(3)),
        Self::new("opengl4.5", 0, Api::OpenGl(5)),
    ];

    const fn new(name: &'static str, minor: u8, api: Api) -> Self {
        Self { name, minor, api }
    }

    /// The environment with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|env| env.name == name)
    }

    /// Its name, as `--target-env` takes it.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its version of SPIR-V.
    pub fn version(self) -> Version {
        Version::new(1, self.minor)
    }

    /// Its version of Vulkan, if it has one.
    pub fn vulkan(self) -> Option<Version> {
        if let Api::Vulkan(minor) = self.api { Some(Version::new(1, minor)) } else { None }
    }

    /// Its version of OpenCL, if it has one.
    pub fn opencl(self) -> Option<Version> {
        match self.api {
            Api::OpenCl(major, minor) | Api::OpenClEmbedded(major, minor) => Some(Version::new(major, minor)),
            _ => None,
        }
    }

    /// Whether it is OpenCL's embedded profile.
    pub fn is_embedded(self) -> bool {
        matches!(self.api, Api::OpenClEmbedded(..))
    }

    /// Its version of OpenGL, if it has one.
    pub fn opengl(self) -> Option<Version> {
        if let Api::OpenGl(minor) = self.api { Some(Version::new(4, minor)) } else { None }
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
