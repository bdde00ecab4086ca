use spirula_ir::{LiftOptions, Module};
use spirula_source::{GlslOptions, Profile, Translation};

use crate::bindings::BindingMap;
use crate::error::public_error;
use crate::{Error, Options, Target};

/// Converts a module, in any [`Format`](crate::Format), to the target that `options` names.
///
/// It runs on the calling thread, and the same input gives the same output.
///
/// # Errors
///
/// The error's [`kind`](Error::kind) tells whether the input, the options or the target is at fault.
pub fn convert(input: &[u8], options: &Options) -> Result<Output, Error> {
    #[cfg(feature = "ir")]
    if crate::Format::detect(input) == crate::Format::Ir {
        return crate::ir_text::with_module(input, |module| translate_ir(module, options));
    }
    let binary = crate::read(input)?;
    let mut lift_options = LiftOptions::default();
    lift_options.debug_info = options.target.is_whole_module();
    let output = spirula_ir::lift(&binary, &lift_options).and_then(|module| translate_ir(module, options));
    output.map_err(|error| public_error(&error).locate(&binary))
}

pub(crate) fn translate_ir(mut module: Module, options: &Options) -> Result<Output, spirula_ir::Error> {
    let is_spirv = options.target.name() == "spv";
    check_target_options(options)?;
    match options.entry_point.as_deref() {
        None if options.target.is_whole_module() => {}
        // Exports and debug information may still need the functions of the others.
        name if is_spirv => module.entry_points = vec![spirula_passes::find_entry_point(&module, name)?.clone()],
        name => spirula_passes::select_entry_point(&mut module, name)?,
    }
    for (constant, value) in &options.specializations {
        spirula_passes::specialize(&mut module, constant, value)?;
    }
    #[cfg(feature = "opt")]
    if let Some(goal) = options.goal {
        use spirula_passes::optimize::{Settings, optimize};
        // A translation fits the pipeline that its original fits.
        let settings = Settings { goal, keep_interface: true, keep_bindings: true, ..Settings::default() };
        optimize(&mut module, &settings, &mut |_| {})?;
    }
    match options.target {
        #[cfg(feature = "ir")]
        Target::Ir => Ok(Output::unmoved(Content::Text(spirula_ir::print(&module)), &module)),
        #[cfg(feature = "ir")]
        Target::Spirv => Ok(Output::unmoved(Content::Binary(spirv(&module, options)?), &module)),
        #[cfg(feature = "dxil")]
        Target::Dxil => {
            let spirula_dxil::Shader { container, bindings, warnings } =
                spirula_dxil::dxil(module, &options.hlsl, options.glsl.clip_space)?;
            Ok(Output { content: Content::Binary(container), bindings, warnings })
        }
        _ => {
            let Translation { text, bindings, warnings } = match options.target {
                Target::Hlsl => spirula_source::hlsl(module, &options.hlsl, options.glsl.clip_space)?,
                Target::Msl => spirula_source::msl(module, &options.msl, options.glsl.clip_space)?,
                Target::Wgsl => spirula_source::wgsl(module, &options.wgsl, options.glsl.clip_space)?,
                _ => spirula_source::glsl(module, &options.glsl)?,
            };
            Ok(Output { content: Content::Text(text), bindings, warnings })
        }
    }
}

/// Refuses an option that the target does not take, whatever the module.
pub(crate) fn check_target_options(options: &Options) -> Result<(), spirula_ir::Error> {
    if options.target_env.is_some() && options.target.name() != "spv" {
        return Err(spirula_ir::Error::usage("only the target spv takes a target environment"));
    }
    let GlslOptions { profile, clip_space, ref slots, producer } = options.glsl;
    if !options.target.is_direct3d() && options.hlsl != spirula_source::HlslOptions::default() {
        return Err(spirula_ir::Error::usage(
            "only the targets hlsl and dxil take a shader model, registers and the like",
        ));
    }
    if options.target != Target::Msl && options.msl != spirula_source::MslOptions::default() {
        return Err(spirula_ir::Error::usage("only the target msl takes a Metal version, slots and the like"));
    }
    if options.target != Target::Wgsl && options.wgsl != spirula_source::WgslOptions::default() {
        return Err(spirula_ir::Error::usage("only the target wgsl takes placements, a storage format and the like"));
    }
    if options.target.is_whole_module() && clip_space.flip_y
        || options.target.profile().is_none() && clip_space.symmetric_depth
    {
        return Err(spirula_ir::Error::usage("only the GLSL targets change the clip space, and HLSL only its Y"));
    }
    if profile == Profile::Vulkan && (!slots.is_empty() || producer.is_some()) {
        return Err(spirula_ir::Error::usage(
            "only the targets for OpenGL take slots, or the stage that inputs come from",
        ));
    }
    Ok(())
}

#[cfg(feature = "ir")]
fn spirv(module: &Module, options: &Options) -> Result<Vec<u8>, spirula_ir::Error> {
    // The lift lets some faults of stages through, and they must not be written out in silence.
    spirula_ir::verify(module).into_iter().next().map_or(Ok(()), Err)?;
    let mut lower_options = spirula_ir::LowerOptions::default();
    lower_options.target_env = options.target_env;
    Ok(spirula_ir::lower(module, &lower_options)?.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// A converted module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    content: Content,
    bindings: BindingMap,
    warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Text(String),
    #[cfg(any(feature = "dxil", feature = "ir"))]
    Binary(Vec<u8>),
}

impl Output {
    /// For a target that keeps the module's bindings and names.
    #[cfg(feature = "ir")]
    fn unmoved(content: Content, module: &Module) -> Self {
        Self { content, bindings: spirula_source::bindings::of_module(module), warnings: Vec::new() }
    }

    /// Every name and slot by which the application reaches the shader.
    pub fn bindings(&self) -> &BindingMap {
        &self.bindings
    }

    /// What the output alone does not get right, such as a setting that another stage has to take over. Usually
    /// nothing.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The text, if the target is a language and not a binary format.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            #[cfg(any(feature = "dxil", feature = "ir"))]
            Content::Binary(_) => None,
        }
    }

    /// As [`text`](Self::text), by value.
    pub fn into_text(self) -> Option<String> {
        match self.content {
            Content::Text(text) => Some(text),
            #[cfg(any(feature = "dxil", feature = "ir"))]
            Content::Binary(_) => None,
        }
    }

    /// What a file of it holds, for any target. SPIR-V is little-endian.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            #[cfg(any(feature = "dxil", feature = "ir"))]
            Content::Binary(bytes) => bytes,
        }
    }

    /// As [`bytes`](Self::bytes), by value.
    pub fn into_bytes(self) -> Vec<u8> {
        match self.content {
            Content::Text(text) => text.into_bytes(),
            #[cfg(any(feature = "dxil", feature = "ir"))]
            Content::Binary(bytes) => bytes,
        }
    }
}
