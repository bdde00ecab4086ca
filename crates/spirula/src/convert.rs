use spirula_ir::{LiftOptions, Module};
use spirula_source::bindings::lazy::LazyMap;
use spirula_source::{GlslOptions, Profile, Translation};

use crate::binary::Binary;
use crate::bindings::BindingMap;
use crate::error::public_error;
use crate::target::Family;
use crate::{Error, Format, Options};

/// Converts a module, in any [`Format`], to the target that `options` names.
///
/// It runs on the calling thread, and the same input gives the same output.
///
/// # Errors
///
/// The error's [`kind`](Error::kind) tells whether the input, the options or the target is at fault.
pub fn convert(input: &[u8], options: &Options) -> Result<Output, Error> {
    let format = Format::detect(input);
    #[cfg(feature = "ir")]
    if format == Format::Ir {
        return crate::ir_text::with_module(input, |mut module| translate_ir(&mut module, options));
    }
    // The lift starts with a walk of its own.
    let binary = if format == Format::Binary { Binary::unwalked(input)? } else { crate::read(input)? };
    let mut lift_options = LiftOptions::default();
    lift_options.debug_info = options.target.is_whole_module();
    let blame = |error| match Binary::from_words(binary.words()) {
        Ok(whole) => public_error(&error).locate(&whole),
        Err(fault) => fault.into(),
    };
    let mut module = spirula_ir::lift(&binary, &lift_options).map_err(blame)?;
    let output = translate_ir(&mut module, options).map_err(blame);
    module.recycle();
    output
}

pub(crate) fn translate_ir(module: &mut Module, options: &Options) -> Result<Output, spirula_ir::Error> {
    let is_spirv = options.target.family() == Family::Spirv;
    check_target_options(options)?;
    match options.entry_point.as_deref() {
        None if options.target.is_whole_module() => {}
        // Exports and debug information may still need the functions of the others.
        name if is_spirv => module.entry_points = vec![spirula_passes::find_entry_point(module, name)?.clone()],
        name => spirula_passes::select_entry_point(module, name)?,
    }
    for (constant, value) in &options.specializations {
        spirula_passes::specialize(module, constant, value)?;
    }
    #[cfg(feature = "opt")]
    if let Some(goal) = options.goal {
        use spirula_passes::optimize::{Settings, optimize};
        // A translation fits the pipeline that its original fits.
        let settings = Settings { goal, keep_interface: true, keep_bindings: true, ..Settings::default() };
        optimize(module, &settings, &mut |_| {})?;
    }
    write(module, options)
}

#[allow(unused_variables, reason = "a build may have only targets that take no clip space")]
fn write(module: &mut Module, options: &Options) -> Result<Output, spirula_ir::Error> {
    let clip_space = options.glsl.clip_space;
    let text = |Translation { text, bindings, warnings }| Output { content: Content::Text(text), bindings, warnings };
    match options.target.family() {
        #[cfg(feature = "glsl")]
        Family::Glsl(_) => spirula_source::glsl(module, &options.glsl).map(text),
        #[cfg(feature = "hlsl")]
        Family::Hlsl => spirula_source::hlsl(module, &options.hlsl, clip_space).map(text),
        #[cfg(feature = "msl")]
        Family::Msl => spirula_source::msl(module, &options.msl, clip_space).map(text),
        #[cfg(feature = "wgsl")]
        Family::Wgsl => spirula_source::wgsl(module, &options.wgsl, clip_space).map(text),
        #[cfg(feature = "dxil")]
        Family::Dxil => {
            let spirula_dxil::Shader { container, bindings, warnings } =
                spirula_dxil::dxil(module, &options.hlsl, clip_space)?;
            Ok(Output { content: Content::Binary(container), bindings: LazyMap::new(bindings, Vec::new()), warnings })
        }
        #[cfg(feature = "ir")]
        Family::Ir => Ok(Output::unmoved(Content::Text(spirula_ir::print(module)), module)),
        #[cfg(feature = "ir")]
        Family::Spirv => Ok(Output::unmoved(Content::Binary(spirv(module, options)?), module)),
        #[allow(unreachable_patterns, reason = "a full build has every family")]
        _ => unreachable!("a target exists only where its back end is built"),
    }
}

/// Refuses an option that the target does not take, whatever the module.
pub(crate) fn check_target_options(options: &Options) -> Result<(), spirula_ir::Error> {
    let family = options.target.family();
    if options.target_env.is_some() && family != Family::Spirv {
        return Err(spirula_ir::Error::usage("only the target spv takes a target environment"));
    }
    let GlslOptions { profile, clip_space, ref slots, producer } = options.glsl;
    if !matches!(family, Family::Hlsl | Family::Dxil) && options.hlsl != spirula_source::HlslOptions::default() {
        return Err(spirula_ir::Error::usage(
            "only the targets hlsl and dxil take a shader model, registers and the like",
        ));
    }
    if family != Family::Msl && options.msl != spirula_source::MslOptions::default() {
        return Err(spirula_ir::Error::usage("only the target msl takes a Metal version, slots and the like"));
    }
    if family != Family::Wgsl && options.wgsl != spirula_source::WgslOptions::default() {
        return Err(spirula_ir::Error::usage("only the target wgsl takes placements, a storage format and the like"));
    }
    if options.target.is_whole_module() && clip_space.flip_y
        || options.target.profile().is_none() && clip_space.symmetric_depth
    {
        return Err(spirula_ir::Error::usage("only the GLSL targets move the depth, and spv and ir do not flip Y"));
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
    bindings: LazyMap,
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
        Self {
            content,
            bindings: LazyMap::new(spirula_source::bindings::of_module(module), Vec::new()),
            warnings: Vec::new(),
        }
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
