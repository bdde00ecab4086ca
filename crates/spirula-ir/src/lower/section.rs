//! A run of instructions, as words.

use spirula_binary::LiteralString;
use spirula_grammar::Code;

use crate::Error;

const MAX_INSTRUCTION_WORDS: usize = u16::MAX as usize;

/// Writing never fails. What cannot be encoded is remembered, and reported when the sections are joined.
#[derive(Default)]
pub(super) struct Section {
    pub(super) words: Vec<u32>,
    fault: Option<Error>,
}

impl Section {
    pub(super) fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), fault: None }
    }

    /// Writes a whole instruction.
    #[inline]
    pub(super) fn write<const N: usize>(&mut self, code: Code, operands: [u32; N]) {
        self.words.push((N as u32 + 1) << 16 | u32::from(code.0));
        self.words.extend(operands);
    }

    /// Writes the start of an instruction, and returns what [`end`](Self::end) takes.
    #[inline]
    pub(super) fn begin<const N: usize>(&mut self, code: Code, operands: [u32; N]) -> usize {
        let start = self.words.len();
        self.words.push(code.0.into());
        self.words.extend(operands);
        start
    }

    #[inline]
    pub(super) fn end(&mut self, start: usize) {
        let length = self.words.len() - start;
        if length > MAX_INSTRUCTION_WORDS {
            self.refuse_length(start);
        }
        self.words[start] |= (length as u32) << 16;
    }

    #[cold]
    fn refuse_length(&mut self, start: usize) {
        let (code, length) = (Code::from_word(self.words[start]), self.words.len() - start);
        let message = format!("an {code} would take {length} words, past SPIR-V's limit of {MAX_INSTRUCTION_WORDS}");
        self.fault.get_or_insert(Error::unsupported(message));
    }

    pub(super) fn text(&mut self, text: &str) {
        if text.contains('\0') {
            self.fault.get_or_insert(Error::unsupported("a string holds a NUL, which SPIR-V cannot express"));
        }
        LiteralString::encode(text.as_bytes(), &mut self.words);
    }

    /// Writes an instruction that ends in a string.
    pub(super) fn write_text<const N: usize>(&mut self, code: Code, operands: [u32; N], text: &str) {
        let start = self.begin(code, operands);
        self.text(text);
        self.end(start);
    }

    pub(super) fn join(sections: &[&Self]) -> Result<Vec<u32>, Error> {
        let mut words = Vec::with_capacity(sections.iter().map(|section| section.words.len()).sum());
        for section in sections {
            section.fault.clone().map_or(Ok(()), Err)?;
            words.extend_from_slice(&section.words);
        }
        Ok(words)
    }
}
