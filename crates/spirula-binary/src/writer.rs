use alloc::vec::Vec;

use spirula_grammar::Code;

use crate::{Error, ErrorKind, Header, MAGIC, RawInstruction};

/// Writes a module one instruction at a time.
///
/// ```
/// use spirula_binary::{Binary, Header, Writer};
/// use spirula_grammar::Code;
///
/// // Leave the names out of a module.
/// # let words = [0x0723_0203, 0x0001_0000, 0, 2, 0, 0x3_0005, 1, 0x61, 0x2_0013, 1];
/// let binary = Binary::from_words(&words)?;
/// let mut writer = Writer::new(binary.header());
/// binary.instructions().filter(|it| it.code() != Code::Name).for_each(|it| writer.copy(it));
/// assert_eq!(writer.finish().len(), words.len() - 3);
/// # Ok::<(), spirula_binary::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    pub(crate) words: Vec<u32>,
}

impl Writer {
    /// Starts a module with this header.
    pub fn new(header: Header) -> Self {
        Self { words: [MAGIC, header.version.to_word(), header.generator, header.bound, header.schema].into() }
    }

    /// Appends an instruction as it is.
    #[inline]
    pub fn copy(&mut self, instruction: RawInstruction<'_>) {
        self.words.extend_from_slice(instruction.words());
    }

    /// Appends an instruction with these operand words. If there are too many, it appends nothing.
    pub fn instruction(&mut self, code: Code, operands: impl IntoIterator<Item = u32>) -> Result<(), Error> {
        framed(&mut self.words, code, |words| {
            words.extend(operands);
            Ok(())
        })
    }

    /// Replaces the header's bound, for when the ids are known only at the end.
    pub fn set_bound(&mut self, bound: u32) {
        self.words[3] = bound;
    }

    /// The words of the module.
    pub fn finish(self) -> Vec<u32> {
        self.words
    }
}

/// Appends an instruction whose operands `write` appends, or else nothing.
#[inline]
pub(crate) fn framed(
    words: &mut Vec<u32>,
    code: Code,
    write: impl FnOnce(&mut Vec<u32>) -> Result<(), ErrorKind>,
) -> Result<(), Error> {
    let start = words.len();
    words.push(0);
    let count = write(words).and_then(|()| {
        let count = words.len() - start;
        u16::try_from(count).map_err(|_| ErrorKind::TooManyWords(code, count))
    });
    match count {
        Ok(count) => {
            words[start] = u32::from(count) << 16 | u32::from(code.0);
            Ok(())
        }
        Err(kind) => {
            words.truncate(start);
            Err(Error::at(start, kind))
        }
    }
}
