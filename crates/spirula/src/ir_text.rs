//! The IR's text form as input.

use spirula_ir::{Module, ParseError};
use spirula_text::AssembleError;

use crate::Error;
use crate::error::public_error;

/// Parses a file and hands its module to `step`, whose error is shown at its line too.
pub(crate) fn with_module<T>(
    input: &[u8],
    step: impl FnOnce(Module) -> Result<T, spirula_ir::Error>,
) -> Result<T, Error> {
    let at_line = |fault: &AssembleError| Error::in_assembly(fault, input);
    let bytes = spirula_text::decode_text(input).map_err(|fault| at_line(&fault))?;
    let text = str::from_utf8(&bytes).map_err(|error| {
        let span = error.valid_up_to()..error.valid_up_to() + 1;
        at_line(&AssembleError::new(&bytes, span, "the text is not UTF-8 here", Some("save it as UTF-8")))
    })?;
    let module = spirula_ir::parse(text).map_err(|error| at_line(error.first()))?;
    step(module).map_err(|error| locate(&error, text))
}

/// A later step's error about the module that was parsed from `text`.
pub(crate) fn locate(error: &spirula_ir::Error, text: &str) -> Error {
    match error.offset() {
        Some(_) => public_error(error).at_line_of(ParseError::new(text, error).first(), text.as_bytes()),
        None => public_error(error),
    }
}
