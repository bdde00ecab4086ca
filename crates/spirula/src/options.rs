use spirula_grammar::TargetEnv;
use spirula_source::bindings::Descriptor;
use spirula_source::{GlslOptions, HlslOptions, MslOptions, Producer, Profile, WgslOptions};

/// What a module is converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// GLSL for Vulkan.
    Glsl,
    /// GLSL 3.30, for OpenGL 3.3.
    Glsl330,
    /// GLSL 4.00, for OpenGL 4.0.
    Glsl400,
    /// GLSL 4.10, for OpenGL 4.1.
    Glsl410,
    /// GLSL 4.20, for OpenGL 4.2.
    Glsl420,
    /// GLSL 4.30, for OpenGL 4.3.
    Glsl430,
    /// GLSL 4.40, for OpenGL 4.4.
    Glsl440,
    /// GLSL 4.50, for OpenGL 4.5.
    Glsl450,
    /// GLSL 4.60, for OpenGL 4.6.
    Glsl460,
    /// ESSL 1.00, for OpenGL ES 2 and WebGL 1.
    Essl100,
    /// ESSL 3.00, for OpenGL ES 3.0 and WebGL 2.
    Essl300,
    /// ESSL 3.10, for OpenGL ES 3.1.
    Essl310,
    /// ESSL 3.20, for OpenGL ES 3.2.
    Essl320,
    /// HLSL, for Direct3D 12. See [`hlsl`](crate::hlsl).
    Hlsl,
    /// A DXIL container, for Direct3D 12. It takes the choices of [`hlsl`](crate::hlsl).
    #[cfg(feature = "dxil")]
    Dxil,
    /// The Metal Shading Language. See [`msl`](crate::msl).
    Msl,
    /// WGSL, for WebGPU. See [`wgsl`](crate::wgsl).
    Wgsl,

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
        Self::Glsl330,
        Self::Glsl400,
        Self::Glsl410,
        Self::Glsl420,
        Self::Glsl430,
        Self::Glsl440,
        Self::Glsl450,
        Self::Glsl460,
        Self::Essl100,
        Self::Essl300,
        Self::Essl310,
        Self::Essl320,
        Self::Hlsl,
        #[cfg(feature = "dxil")]
        Self::Dxil,
        Self::Msl,
        Self::Wgsl,
        #[cfg(feature = "ir")]
        Self::Ir,
        #[cfg(feature = "ir")]
        Self::Spirv,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Glsl => "glsl",
            Self::Glsl330 => "glsl330",
            Self::Glsl400 => "glsl400",
            Self::Glsl410 => "glsl410",
            Self::Glsl420 => "glsl420",
            Self::Glsl430 => "glsl430",
            Self::Glsl440 => "glsl440",
            Self::Glsl450 => "glsl450",
            Self::Glsl460 => "glsl460",
            Self::Essl100 => "essl100",
            Self::Essl300 => "essl300",
            Self::Essl310 => "essl310",
            Self::Essl320 => "essl320",
            Self::Hlsl => "hlsl",
            #[cfg(feature = "dxil")]
            Self::Dxil => "dxil",
            Self::Msl => "msl",
            Self::Wgsl => "wgsl",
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
            Self::Hlsl => &["hlsl"],
            #[cfg(feature = "dxil")]
            Self::Dxil => &["dxil", "cso"],
            Self::Msl => &["metal", "msl"],
            Self::Wgsl => &["wgsl"],
            _ => &["glsl"],
        }
    }

    /// Whether it holds a whole module, with debug information and any number of entry points.
    pub(crate) fn is_whole_module(self) -> bool {
        self.profile().is_none() && !self.is_direct3d() && !matches!(self, Self::Msl | Self::Wgsl)
    }

    /// Whether it takes [`HlslOptions`].
    pub(crate) fn is_direct3d(self) -> bool {
        matches!(self.name(), "hlsl" | "dxil")
    }

    /// Which GLSL it is, if any.
    pub(crate) fn profile(self) -> Option<Profile> {
        Some(match self {
            Self::Glsl => Profile::Vulkan,
            Self::Glsl330 => Profile::Desktop(330),
            Self::Glsl400 => Profile::Desktop(400),
            Self::Glsl410 => Profile::Desktop(410),
            Self::Glsl420 => Profile::Desktop(420),
            Self::Glsl430 => Profile::Desktop(430),
            Self::Glsl440 => Profile::Desktop(440),
            Self::Glsl450 => Profile::Desktop(450),
            Self::Glsl460 => Profile::Desktop(460),
            Self::Essl100 => Profile::Es(100),
            Self::Essl300 => Profile::Es(300),
            Self::Essl310 => Profile::Es(310),
            Self::Essl320 => Profile::Es(320),
            #[cfg(feature = "dxil")]
            Self::Dxil => return None,
            Self::Hlsl | Self::Msl | Self::Wgsl => return None,
            #[cfg(feature = "ir")]
            Self::Ir | Self::Spirv => return None,
        })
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
    pub(crate) glsl: GlslOptions,
    pub(crate) hlsl: HlslOptions,
    pub(crate) msl: MslOptions,
    pub(crate) wgsl: WgslOptions,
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
            glsl: GlslOptions { profile: target.profile().unwrap_or_default(), ..GlslOptions::default() },
            hlsl: HlslOptions::default(),
            msl: MslOptions::default(),
            wgsl: WgslOptions::default(),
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

    /// Negates the Y of the position that a vertex, tessellation evaluation or geometry shader gives. For source text.
    #[must_use]
    pub fn flip_y(mut self, flip: bool) -> Self {
        self.glsl.clip_space.flip_y = flip;
        self
    }

    /// Moves that position's depth from Vulkan's range, 0 to 1, to OpenGL's, -1 to 1. For GLSL only.
    #[must_use]
    pub fn symmetric_depth(mut self, symmetric: bool) -> Self {
        self.glsl.clip_space.symmetric_depth = symmetric;
        self
    }

    /// Chooses the slot of what the module has at this set and binding, if it uses that. For OpenGL only.
    #[must_use]
    pub fn bind(mut self, set: u32, binding: u32, slot: u32) -> Self {
        self.glsl.slots.push((Descriptor { set, binding }, slot));
        self
    }

    /// Names the stage before this one, where varyings match by name and that is not the vertex shader. For OpenGL
    /// only.
    #[must_use]
    pub fn inputs_from(mut self, producer: Producer) -> Self {
        self.glsl.producer = Some(producer);
        self
    }

    /// Sets the choices that only HLSL and DXIL have. With any other target, all but the default make the conversion fail.
    #[must_use]
    pub fn hlsl(mut self, options: HlslOptions) -> Self {
        self.hlsl = options;
        self
    }

    /// Sets the choices that only MSL has. With any other target, all but the default make the conversion fail.
    #[must_use]
    pub fn msl(mut self, options: MslOptions) -> Self {
        self.msl = options;
        self
    }

    /// Sets the choices that only WGSL has. With any other target, all but the default make the conversion fail.
    #[must_use]
    pub fn wgsl(mut self, options: WgslOptions) -> Self {
        self.wgsl = options;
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
