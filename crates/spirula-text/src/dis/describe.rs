//! One instruction as one line, for messages.

use spirula_binary::Binary;

use super::printer::{Printer, Strings};
use super::survey::{Strictness, Survey};
use crate::syntax::printable;

/// The most characters of a line.
const LONGEST: usize = 300;

/// The instruction at word `offset` as one line of assembly. For several, keep a [`Describer`].
///
/// ```
/// let words = spirula_text::assemble("%t = OpTypeInt 32 0  %c = OpConstant %t 7", &Default::default())?;
/// let binary = spirula_binary::Binary::from_words(&words)?;
/// assert_eq!(spirula_text::describe(&binary, 9), "%uint_7 = OpConstant %uint 7");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn describe(binary: &Binary<'_>, offset: usize) -> String {
    Describer::new(binary).instruction(offset)
}

/// Shows instructions and ids by their friendly names, however broken the module.
///
/// What it returns is safe to print: one line, cut if it is long, with control characters escaped.
pub struct Describer<'a> {
    binary: &'a Binary<'a>,
    survey: Survey,
}

impl<'a> Describer<'a> {
    /// Names the module's ids, in time linear in its size.
    pub fn new(binary: &'a Binary<'a>) -> Self {
        let survey = Survey::new(binary, true, Strictness::Lenient).expect("a lenient survey refuses nothing");
        Self { binary, survey }
    }

    /// The instruction at word `offset`. Words that cannot be decoded follow as `!NUMBER`.
    pub fn instruction(&self, offset: usize) -> String {
        let Some(instruction) = self.binary.instruction_at(offset) else {
            return format!("(no instruction at word {offset})");
        };
        let mut printer = Printer::new(&self.survey, false, Strings::Verbatim);
        printer.best_effort(instruction);
        printable(&printer.out, LONGEST)
    }

    /// An id as assembly spells it, such as `%v4float` or `%12`.
    pub fn id(&self, id: u32) -> String {
        let mut text = b"%".to_vec();
        self.survey.names.push_bare(&mut text, id);
        printable(&text, LONGEST)
    }
}
