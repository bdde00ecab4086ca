use spirula_grammar::TargetEnv;

/// What a module is converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// GLSL for Vulkan.
    Glsl,
    /// The text form of the IR. It keeps debug information, and every entry point unless one is chosen.
    #[cfg(feature = "ir")]
    Ir,
    /// SPIR-V, rebuilt from the IR. It keeps debug information, and every entry point unless one is chosen.
    #[cfg(feature = "ir")]
    Spirv,
}

impl Target {
    /// Every target in this build.
    pub const ALL: &[Self] = &[
        Self::Glsl,
        #[cfg(feature = "ir")]
        Self::Ir,
        #[cfg(feature = "ir")]
        Self::Spirv,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Glsl => "glsl",
            #[cfg(feature = "ir")]
            Self::Ir => "ir",
            #[cfg(feature = "ir")]
            Self::Spirv => "spv",
        }
    }

    /// The file extensions that stand for it, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Glsl => &[
                "glsl", "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit",
                "rchit", "rmiss", "rcall",
            ],
            #[cfg(feature = "ir")]
            Self::Ir => &["spir"],
            #[cfg(feature = "ir")]
            Self::Spirv => &["spv"],
        }
    }

    /// Whether it holds a whole module, with debug information and any number of entry points.
    pub(crate) fn is_whole_module(self) -> bool {
        match self {
            Self::Glsl => false,
            #[cfg(feature = "ir")]
            Self::Ir | Self::Spirv => true,
        }
    }
}

/// How to [`convert`](crate::convert) a module.
///
/// ```
/// use spirula::{Options, Target};
///
/// let options = Options::new(Target::Glsl).entry_point("shade").specialize(0, 64).specialize("use_fog", true);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) target_env: Option<TargetEnv>,
    pub(crate) entry_point: Option<String>,
    #[cfg(feature = "opt")]
    pub(crate) goal: Option<crate::opt::Goal>,
    /// Each constant and its value, in the order given.
    pub(crate) specializations: Vec<(String, String)>,
}

impl Options {
    /// The defaults: the module's only entry point, with its specialization constants left open.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            target_env: None,
            entry_point: None,
            #[cfg(feature = "opt")]
            goal: None,
            specializations: Vec::new(),
        }
    }

    /// Chooses an entry point by name. A module that has several needs this.
    ///
    /// Where stages share a name, add the execution model, as in `main:fragment`.
    #[must_use]
    pub fn entry_point(mut self, name: impl Into<String>) -> Self {
        self.entry_point = Some(name.into());
        self
    }

    /// Chooses the version of SPIR-V or Vulkan to write SPIR-V for, in place of the module's own version.
    ///
    /// With any other target, this makes the conversion fail.
    #[must_use]
    pub fn target_env(mut self, env: TargetEnv) -> Self {
        self.target_env = Some(env);
        self
    }

    /// Optimizes the module first. Unused resources, inputs and specialization constants stay.
    #[cfg(feature = "opt")]
    #[must_use]
    pub fn optimize(mut self, goal: crate::opt::Goal) -> Self {
        self.goal = Some(goal);
        self
    }

    /// Gives a value to the specialization constant with this `SpecId` or name, in place of any given before.
    ///
    /// The value is a number, a `bool` or the text of one, and must fit the constant's type.
    #[must_use]
    pub fn specialize(mut self, constant: impl ToString, value: impl ToString) -> Self {
        let constant = constant.to_string();
        self.specializations.retain(|(earlier, _)| *earlier != constant);
        self.specializations.push((constant, value.to_string()));
        self
    }
}
