//! The output buffer.

/// Deeper code is not indented further, so that the output stays linear in size.
const MAX_INDENT: usize = 24;

/// Source text under construction.
#[derive(Default)]
pub(crate) struct Text {
    /// ASCII only.
    pub(crate) bytes: Vec<u8>,
    pub(crate) depth: usize,
}

impl Text {
    #[inline(always)]
    pub(crate) fn put(&mut self, text: &str) {
        // Many a text is one word or none, and this spares those a call to copy memory.
        if !text.is_empty() {
            self.bytes.extend_from_slice(text.as_bytes());
        }
    }

    #[inline]
    pub(crate) fn char(&mut self, character: char) {
        self.bytes.push(character as u8);
    }

    pub(crate) fn into_string(self) -> String {
        String::from_utf8(self.bytes).expect("only ASCII is written")
    }

    /// Removes and returns what has been written since the text was this long.
    pub(crate) fn take_from(&mut self, start: usize) -> String {
        let bytes = self.bytes[start..].to_vec();
        self.bytes.truncate(start);
        Self { bytes, depth: 0 }.into_string()
    }

    /// An operator of one or two characters, between its spaces.
    #[inline(always)]
    pub(crate) fn operator(&mut self, spaced: &str) {
        debug_assert!(matches!(spaced.as_bytes(), [b' ', _, b' '] | [b' ', _, _, b' ']));
        self.put_start(&[b' ', spaced.as_bytes()[1], spaced.as_bytes()[2], b' '], spaced.len());
    }

    pub(crate) fn number(&mut self, number: impl itoa::Integer + TryInto<u8>) {
        match number.try_into() {
            Ok(digit @ ..10) => self.bytes.push(b'0' + digit),
            _ => self.long_number(number),
        }
    }

    #[inline(never)]
    fn long_number(&mut self, number: impl itoa::Integer + TryInto<u8>) {
        match number.try_into() {
            Ok(small @ ..100) => self.bytes.extend_from_slice(&[b'0' + small / 10, b'0' + small % 10]),
            _ => self.put(itoa::Buffer::new().format(number)),
        }
    }

    /// In decimal if it is small, and otherwise in hexadecimal, since it is then most likely a mask or packed bits.
    #[inline]
    pub(crate) fn unsigned(&mut self, number: u64) {
        if number < 1 << 16 { self.number(number as u16) } else { self.hexadecimal(number) }
    }

    fn hexadecimal(&mut self, number: u64) {
        let zeros = number.leading_zeros() as usize / 4;
        let digit = |index: usize| b"0123456789ABCDEF"[(number << (4 * zeros) >> (60 - 4 * index)) as usize % 16];
        self.put("0x");
        self.put_start::<16>(&std::array::from_fn(digit), 16 - zeros);
    }

    /// Writes the first bytes of `padded`. A copy of fixed size takes no call and no guess at the length.
    #[inline(always)]
    pub(crate) fn put_start<const N: usize>(&mut self, padded: &[u8; N], length: usize) {
        self.bytes.extend_from_slice(padded);
        self.bytes.truncate(self.bytes.len() - N + length.min(N));
    }

    /// Starts a line.
    #[inline]
    pub(crate) fn indent(&mut self) {
        match self.depth {
            ..=8 => self.put_start(&[b' '; 32], 4 * self.depth),
            _ => self.put_start(&[b' '; 4 * MAX_INDENT], 4 * self.depth.min(MAX_INDENT)),
        }
    }

    /// Ends a line with an opening brace.
    pub(crate) fn open(&mut self) {
        self.put(" {\n");
        self.depth += 1;
    }

    /// Starts a line with a closing brace. A refusal may have skipped the opening one.
    pub(crate) fn close(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        self.indent();
        self.char('}');
    }

    /// Leaves one empty line, unless there is one or nothing came before.
    pub(crate) fn separate(&mut self) {
        if !self.bytes.is_empty() && !self.bytes.ends_with(b"\n\n") {
            self.char('\n');
        }
    }

    /// The shortest decimal that reads back as this finite number, also by way of a double, as compilers read it.
    pub(crate) fn f32(&mut self, value: f32) {
        // Most in a shader are small and whole.
        if let whole @ ..100 = value as u8
            && f32::from(whole).to_bits() == value.to_bits()
        {
            self.number(whole);
            return self.put(".0");
        }
        let mut buffer = zmij::Buffer::new();
        let short = buffer.format_finite(value);
        if !(1e-4..1e6).contains(&value.abs())
            && short.contains('e')
            && short.parse::<f64>().map(|read| read as f32) != Ok(value)
        {
            return self.f64(value.into());
        }
        self.put(short);
    }

    pub(crate) fn f64(&mut self, value: f64) {
        self.put(zmij::Buffer::new().format_finite(value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_survive_double_rounding() {
        for value in [
            7.038531e-26,
            0.0,
            1.0,
            -1.0,
            99.0,
            99.5,
            255.0,
            0.1,
            1e20,
            -0.0,
            16_777_216.0,
            f32::MIN_POSITIVE,
            f32::MAX,
        ] {
            let mut text = Text::default();
            text.f32(value);
            let text = text.into_string();
            assert_eq!((text.parse::<f64>().unwrap() as f32).to_bits(), value.to_bits());
            assert!(text.contains(['.', 'e']));
        }
    }
}
