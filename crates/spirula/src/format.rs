use spirula_binary::Binary;
use spirula_grammar::Version;

use crate::Error;

/// The ways in which a module can be written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Words, in either byte order.
    Binary,
    /// SPIR-V assembly, as `spirv-dis` writes it, in UTF-8 or UTF-16.
    #[cfg(feature = "text")]
    Assembly,
    /// A binary written out in hexadecimal, as words or as bytes.
    #[cfg(feature = "text")]
    HexStream,
    /// The text form of the IR, in UTF-8 or UTF-16.
    #[cfg(feature = "ir")]
    Ir,
}

impl Format {
    /// Tells the formats apart by content.
    ///
    /// Input in none of them counts as [`Binary`](Self::Binary), whose reader says what it is instead.
    #[cfg_attr(not(feature = "text"), expect(unused_variables))]
    pub fn detect(input: &[u8]) -> Self {
        #[cfg(feature = "text")]
        if !input.starts_with(&[0x03, 0x02, 0x23, 0x07]) {
            // The reader of a format says best what is wrong with its start.
            let of_text = |text: &[u8]| {
                Self::of_text(text).or_else(|| Self::of_text(crate::strays::clean_start(text).as_bytes()))
            };
            match spirula_text::decode_text(input).ok().and_then(|text| of_text(&text)) {
                Some(format) => return format,
                None if spirula_text::is_hex_stream(input) => return Self::HexStream,
                None => {}
            }
        }
        Self::Binary
    }

    #[cfg(feature = "text")]
    fn of_text(text: &[u8]) -> Option<Self> {
        #[cfg(feature = "ir")]
        if spirula_ir::is_text(text) {
            return Some(Self::Ir);
        }
        is_assembly(text).then_some(Self::Assembly)
    }
}

/// Whether the first thing after the comments starts an instruction.
#[cfg(feature = "text")]
fn is_assembly(text: &[u8]) -> bool {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with(b";") {
        let Some(end) = rest.iter().position(|&byte| byte == b'\n') else { return false };
        rest = rest[end..].trim_ascii_start();
    }
    matches!(rest, [b'%' | b'!', ..] | [b'O', b'p', b'A'..=b'Z', ..])
}

/// Reads a module in any [`Format`]. A binary is borrowed where it can be.
///
/// In assembly `%7` stays id 7, so that a later message can be matched with the text. The IR is lowered.
pub fn read(input: &[u8]) -> Result<Binary<'_>, Error> {
    read_for(input, Version::LATEST)
}

/// Assembly that states no version gets this one.
#[cfg_attr(not(feature = "text"), expect(unused_variables))]
pub(crate) fn read_for(input: &[u8], version: Version) -> Result<Binary<'_>, Error> {
    match Format::detect(input) {
        Format::Binary => Ok(Binary::from_bytes(input)?),
        #[cfg(feature = "text")]
        Format::Assembly => {
            let mut options = spirula_text::AssembleOptions::default().with_numeric_ids();
            // The `; Version:` comment of a file that was edited by hand is often stale.
            options.allow_newer_opcodes = true;
            options.default_version = Some(version);
            let words =
                spirula_text::assemble_bytes(input, &options).map_err(|error| Error::in_assembly(&error, input))?;
            Ok(Binary::from_words(&words)?.into_owned())
        }
        #[cfg(feature = "text")]
        Format::HexStream => Ok(Binary::from_words(&spirula_text::parse_hex_stream(input)?)?.into_owned()),
        #[cfg(feature = "ir")]
        Format::Ir => {
            let lower = |module| spirula_ir::lower(&module, &spirula_ir::LowerOptions::default());
            Ok(Binary::from_words(&crate::ir_text::with_module(input, lower)?)?.into_owned())
        }
    }
}
