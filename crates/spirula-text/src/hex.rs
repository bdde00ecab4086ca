//! A binary written out in hexadecimal, as in a C array or a hex dump.

use spirula_binary::MAGIC;

use crate::decode_text;

/// Why a hex stream cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HexError {
    /// It does not start with SPIR-V's magic number.
    #[error("a hex stream must start with the magic number, as the word 07230203 or the bytes 03 02 23 07")]
    NoMagic,
    /// The value at this byte offset is not written like the first.
    #[error("the hex stream is malformed at byte {0}: write every value like the first")]
    Malformed(usize),
    /// It has this many bytes, which is not a whole number of words.
    #[error("the hex stream is truncated: its {0} bytes are not a whole number of 32-bit words")]
    PartialWord(usize),
}

/// Whether the text starts with SPIR-V's magic number in a form that [`parse_hex_stream`] reads.
pub fn is_hex_stream(text: &[u8]) -> bool {
    decode_text(text).is_ok_and(|text| Stream::detect(&text).is_some())
}

/// Reads 32-bit words, or bytes in either order, separated by white space or commas.
///
/// Either every value has the prefix `0x`, or `x`, or none has a prefix and all have their leading zeros.
///
/// ```
/// assert_eq!(spirula_text::parse_hex_stream(b"0x03, 0x02, 0x23, 0x07, 0x1, 0x0, 0x0, 0x0")?, [0x0723_0203, 1]);
/// # Ok::<(), spirula_text::HexError>(())
/// ```
pub fn parse_hex_stream(text: &[u8]) -> Result<Vec<u32>, HexError> {
    let text = decode_text(text).or(Err(HexError::NoMagic))?;
    let mut stream = Stream::detect(&text).ok_or(HexError::NoMagic)?;
    std::iter::from_fn(|| stream.word().transpose()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Word,
    LittleEndianByte,
    BigEndianByte,
}

#[derive(Clone, Copy)]
struct Stream<'a> {
    text: &'a [u8],
    position: usize,
    values: usize,
    prefix: &'static [u8],
    unit: Unit,
}

impl<'a> Stream<'a> {
    /// The form is the one in which the first word reads as the magic number.
    fn detect(text: &'a [u8]) -> Option<Self> {
        let mut forms = [&b"0x"[..], b"x", b""].into_iter().flat_map(|prefix| {
            let units = [Unit::Word, Unit::LittleEndianByte, Unit::BigEndianByte];
            units.map(|unit| Self { text, position: 0, values: 0, prefix, unit })
        });
        forms.find(|&(mut stream)| stream.word() == Ok(Some(MAGIC)))
    }

    fn word(&mut self) -> Result<Option<u32>, HexError> {
        let Some(first) = self.value()? else { return Ok(None) };
        if self.unit == Unit::Word {
            return Ok(Some(first));
        }
        let mut word = first;
        for _ in 1..4 {
            word = word << 8 | self.value()?.ok_or(HexError::PartialWord(self.values))?;
        }
        Ok(Some(if self.unit == Unit::LittleEndianByte { word.swap_bytes() } else { word }))
    }

    fn value(&mut self) -> Result<Option<u32>, HexError> {
        let separators = self.text[self.position..].iter().take_while(|&&b| b.is_ascii_whitespace() || b == b',');
        self.position += separators.count();
        let rest = &self.text[self.position..];
        if rest.is_empty() {
            return Ok(None);
        }
        let malformed = HexError::Malformed(self.position);
        let Some((_, rest)) =
            rest.split_at_checked(self.prefix.len()).filter(|p| p.0.eq_ignore_ascii_case(self.prefix))
        else {
            return Err(malformed);
        };
        let width = if self.unit == Unit::Word { 8 } else { 2 };
        let digits = rest.iter().take(width).map_while(|&byte| char::from(byte).to_digit(16));
        let (count, value) = digits.fold((0, 0), |(count, value), digit| (count + 1, value << 4 | digit));
        if count == 0 || (self.prefix.is_empty() && count < width) {
            return Err(malformed);
        }
        self.position += self.prefix.len() + count;
        self.values += 1;
        Ok(Some(value))
    }
}
