use core::fmt;

use crate::BuiltIn;

const LINK_PREFIX: &str = "__spirv_BuiltIn";

impl BuiltIn {
    /// The name that a kernel imports it by, such as `__spirv_BuiltInWorkgroupId`.
    pub fn link_name(self) -> Option<impl fmt::Display> {
        self.entry().map(|entry| fmt::from_fn(move |f| write!(f, "{LINK_PREFIX}{}", entry.name())))
    }

    /// The built-in with this [link name](Self::link_name).
    pub fn from_link_name(name: &str) -> Option<Self> {
        Self::from_name(name.strip_prefix(LINK_PREFIX)?)
    }
}
