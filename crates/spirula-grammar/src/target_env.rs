use core::fmt;

use crate::Version;

/// What a module is written for: a version of SPIR-V, or one of Vulkan with the newest SPIR-V that it takes.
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
    vulkan_minor: Option<u8>,
}

impl TargetEnv {
    /// Every environment.
    pub const ALL: &[Self] = &[
        Self::new("spv1.0", 0, None),
        Self::new("spv1.1", 1, None),
        Self::new("spv1.2", 2, None),
        Self::new("spv1.3", 3, None),
        Self::new("spv1.4", 4, None),
        Self::new("spv1.5", 5, None),
        Self::new("spv1.6", 6, None),
        Self::new("vulkan1.0", 0, Some(0)),
        Self::new("vulkan1.1", 3, Some(1)),
        Self::new("vulkan1.1spv1.4", 4, Some(1)),
        Self::new("vulkan1.2", 5, Some(2)),
        Self::new("vulkan1.3", 6, Some(3)),
        Self::new("vulkan1.4", 6, Some(4)),
    ];

    const fn new(name: &'static str, minor: u8, vulkan_minor: Option<u8>) -> Self {
        Self { name, minor, vulkan_minor }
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
        self.vulkan_minor.map(|minor| Version::new(1, minor))
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
