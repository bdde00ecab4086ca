use spirula_grammar::TargetEnv;
use spirula_source::{GlslOptions, HlslOptions, MslOptions, WgslOptions};

use crate::Target;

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

    /// Negates the Y of the position that a vertex, tessellation evaluation or geometry shader gives. Not for
    /// SPIR-V or the IR.
    #[must_use]
    pub fn flip_y(mut self, flip: bool) -> Self {
        self.glsl.clip_space.flip_y = flip;
        self
    }

    /// Moves that position's depth from Vulkan's range, 0 to 1, to OpenGL's, -1 to 1. For GLSL only.
    #[cfg(feature = "glsl")]
    #[must_use]
    pub fn symmetric_depth(mut self, symmetric: bool) -> Self {
        self.glsl.clip_space.symmetric_depth = symmetric;
        self
    }

    /// Chooses the slot of what the module has at this set and binding, if it uses that. For OpenGL only.
    #[cfg(feature = "glsl")]
    #[must_use]
    pub fn bind(mut self, set: u32, binding: u32, slot: u32) -> Self {
        self.glsl.slots.push((crate::bindings::Descriptor { set, binding }, slot));
        self
    }

    /// Names the stage before this one, where varyings match by name and that is not the vertex shader. For OpenGL
    /// only.
    #[cfg(feature = "glsl")]
    #[must_use]
    pub fn inputs_from(mut self, producer: crate::Producer) -> Self {
        self.glsl.producer = Some(producer);
        self
    }

    /// Sets the choices that only HLSL and DXIL have. With any other target, all but the default make the conversion fail.
    #[cfg(any(feature = "hlsl", feature = "dxil"))]
    #[must_use]
    pub fn hlsl(mut self, options: HlslOptions) -> Self {
        self.hlsl = options;
        self
    }

    /// Sets the choices that only MSL has. With any other target, all but the default make the conversion fail.
    #[cfg(feature = "msl")]
    #[must_use]
    pub fn msl(mut self, options: MslOptions) -> Self {
        self.msl = options;
        self
    }

    /// Sets the choices that only WGSL has. With any other target, all but the default make the conversion fail.
    #[cfg(feature = "wgsl")]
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
