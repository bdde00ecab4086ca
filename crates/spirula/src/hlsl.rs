//! The choices for [`Target::Hlsl`](crate::Target::Hlsl), and a module's resources as Direct3D sees them.
//!
//! ```
//! use spirula::hlsl::{HlslOptions, ShaderModel};
//! use spirula::{Options, Target};
//!
//! let mut hlsl = HlslOptions::default();
//! hlsl.shader_model = ShaderModel::new(6, 2);
//! hlsl.semantics.push((0, "POSITION".into()));
//! let options = Options::new(Target::Hlsl).hlsl(hlsl);
//! ```

pub use spirula_source::{
    Bound, Domain, HlslOptions, Partitioning, Patch, Register, SPECIAL_SPACE, ShaderModel, Topology,
};

/// The type and registers of each resource that the HLSL of a module declares, by set and binding.
///
/// This also works for most modules whose code HLSL cannot express. The target in `options` does not matter.
///
/// # Errors
///
/// As for [`convert`](crate::convert).
#[cfg(feature = "hlsl")]
pub fn resources(input: &[u8], options: &crate::Options) -> Result<Vec<Bound>, crate::Error> {
    let binary = crate::read(input)?;
    let bind = |mut module| {
        spirula_passes::select_entry_point(&mut module, options.entry_point.as_deref())?;
        options
            .specializations
            .iter()
            .try_for_each(|(key, value)| spirula_passes::specialize(&mut module, key, value))?;
        spirula_source::directx_bindings(module, &options.hlsl)
    };
    spirula_ir::lift(&binary, &spirula_ir::LiftOptions::default())
        .and_then(bind)
        .map_err(|error| crate::error::public_error(&error).locate(&binary))
}
