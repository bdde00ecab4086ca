//! The targets, in one table.

use std::fmt;
use std::str::FromStr;

use spirula_source::Profile;

use crate::{Error, ErrorKind};

/// Which back end writes a target. It is known whether or not that is in the build.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "a build may leave out any of them")]
pub(crate) enum Family {
    Glsl(Profile),
    Hlsl,
    Dxil,
    Msl,
    Wgsl,
    Ir,
    Spirv,
}

macro_rules! targets {
    ($($feature:literal { $($(#[$doc:meta])* $variant:ident = $name:literal, $extensions:expr, $family:expr;)* })*) => {
        /// What a module is converted to. It displays and parses as its [name](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $($(#[cfg(feature = $feature)] $(#[$doc])* $variant,)*)*
        }

        impl Target {
            /// Every target in this build.
            pub const ALL: &[Self] = &[$($(#[cfg(feature = $feature)] Self::$variant,)*)*];

            fn row(self) -> (&'static str, &'static [&'static str], Family) {
                match self {
                    $($(#[cfg(feature = $feature)] Self::$variant => ($name, &$extensions, $family),)*)*
                }
            }
        }
    };
}

targets! {
    "glsl" {
        /// GLSL for Vulkan.
        Glsl = "glsl", [
            "glsl", "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit",
            "rmiss", "rcall",
        ], Family::Glsl(Profile::Vulkan);
        /// GLSL 3.30, for OpenGL 3.3.
        Glsl330 = "glsl330", ["glsl"], Family::Glsl(Profile::Desktop(330));
        /// GLSL 4.00, for OpenGL 4.0.
        Glsl400 = "glsl400", ["glsl"], Family::Glsl(Profile::Desktop(400));
        /// GLSL 4.10, for OpenGL 4.1.
        Glsl410 = "glsl410", ["glsl"], Family::Glsl(Profile::Desktop(410));
        /// GLSL 4.20, for OpenGL 4.2.
        Glsl420 = "glsl420", ["glsl"], Family::Glsl(Profile::Desktop(420));
        /// GLSL 4.30, for OpenGL 4.3.
        Glsl430 = "glsl430", ["glsl"], Family::Glsl(Profile::Desktop(430));
        /// GLSL 4.40, for OpenGL 4.4.
        Glsl440 = "glsl440", ["glsl"], Family::Glsl(Profile::Desktop(440));
        /// GLSL 4.50, for OpenGL 4.5.
        Glsl450 = "glsl450", ["glsl"], Family::Glsl(Profile::Desktop(450));
        /// GLSL 4.60, for OpenGL 4.6.
        Glsl460 = "glsl460", ["glsl"], Family::Glsl(Profile::Desktop(460));
        /// ESSL 1.00, for OpenGL ES 2 and WebGL 1.
        Essl100 = "essl100", ["glsl"], Family::Glsl(Profile::Es(100));
        /// ESSL 3.00, for OpenGL ES 3.0 and WebGL 2.
        Essl300 = "essl300", ["glsl"], Family::Glsl(Profile::Es(300));
        /// ESSL 3.10, for OpenGL ES 3.1.
        Essl310 = "essl310", ["glsl"], Family::Glsl(Profile::Es(310));
        /// ESSL 3.20, for OpenGL ES 3.2.
        Essl320 = "essl320", ["glsl"], Family::Glsl(Profile::Es(320));
    }
    "hlsl" {
        /// HLSL, for Direct3D 12. See [`hlsl`](crate::hlsl).
        Hlsl = "hlsl", ["hlsl"], Family::Hlsl;
    }
    "dxil" {
        /// A DXIL container, for Direct3D 12. It takes the choices of [`hlsl`](crate::hlsl).
        Dxil = "dxil", ["dxil", "cso"], Family::Dxil;
    }
    "msl" {
        /// The Metal Shading Language. See [`msl`](crate::msl).
        Msl = "msl", ["metal", "msl"], Family::Msl;
    }
    "wgsl" {
        /// WGSL, for WebGPU. See [`wgsl`](crate::wgsl).
        Wgsl = "wgsl", ["wgsl"], Family::Wgsl;
    }
    "ir" {
        /// The text form of the IR. It keeps debug information, and every entry point unless one is chosen.
        Ir = "ir", ["spir"], Family::Ir;
        /// SPIR-V, rebuilt from the IR. It keeps debug information, and every entry point unless one is chosen.
        Spirv = "spv", ["spv"], Family::Spirv;
    }
}

impl Target {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The file extensions that stand for it, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        self.row().1
    }

    pub(crate) fn family(self) -> Family {
        self.row().2
    }

    /// Whether it holds a whole module, with debug information and any number of entry points.
    pub(crate) fn is_whole_module(self) -> bool {
        matches!(self.family(), Family::Ir | Family::Spirv)
    }

    /// Which GLSL it is, if any.
    pub(crate) fn profile(self) -> Option<Profile> {
        if let Family::Glsl(profile) = self.family() { Some(profile) } else { None }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|target| target.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|target| target.name()).collect();
            let help = format!("the targets in this build are {}", names.join(", "));
            Error::new(ErrorKind::Usage, format_args!("no target is called `{name}`"), None, Some(&help))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_parses_from_its_name() {
        Target::ALL.iter().for_each(|&target| assert_eq!(target.to_string().parse(), Ok(target)));
        assert_eq!("metal".parse::<Target>().unwrap_err().kind(), ErrorKind::Usage);
    }
}
