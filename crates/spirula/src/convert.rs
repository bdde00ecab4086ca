use spirula_ir::{LiftOptions, Module};

use crate::{Error, ErrorKind, Options, Target};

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
    if options.entry_point.is_some() || !options.target.is_whole_module() {
        spirula_passes::select_entry_point(&mut module, options.entry_point.as_deref())?;
    }
    for (constant, value) in &options.specializations {
        spirula_passes::specialize(&mut module, constant, value)?;
    }
    match options.target {
        Target::Glsl => spirula_source::glsl(module).map(|text| Output { text }),
        #[cfg(feature = "ir")]
        Target::Ir => Ok(Output { text: spirula_ir::print(&module) }),
    }
}

/// Not a `From`, which would make the IR's error part of this crate's interface.
pub(crate) fn public_error(error: &spirula_ir::Error) -> Error {
    use spirula_ir::ErrorKind as Cause;
    let (kind, usual_help) = match error.kind() {
        Cause::Invalid => {
            (ErrorKind::Invalid, Some("the module is damaged or was made wrongly; `spirv-val` may say more"))
        }
        Cause::Limit => (ErrorKind::Invalid, Some("simplify the shader, or split it")),
        Cause::Usage => (ErrorKind::Usage, None),
        Cause::Unsupported => (ErrorKind::Unsupported, Some("change the shader so that it does without this")),
    };
    Error::new(kind, error.message(), error.offset(), error.help().or(usual_help))
}

/// A converted module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    text: String,
}

impl Output {
    /// The text, if the target is a language and not a binary format.
    pub fn text(&self) -> Option<&str> {
        Some(&self.text)
    }

    /// As [`text`](Self::text), by value.
    pub fn into_text(self) -> Option<String> {
        Some(self.text)
    }

    /// What a file of it holds, for any target.
    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// As [`bytes`](Self::bytes), by value.
    pub fn into_bytes(self) -> Vec<u8> {
        self.text.into_bytes()
    }
}
