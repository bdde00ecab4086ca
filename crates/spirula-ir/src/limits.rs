//! The limits on what the IR takes, and the budget that holds a step to them.

pub use spirula_grammar::limits::ir::*;

use crate::Error;

/// Bounds the work of a step whose output can outgrow its input.
#[derive(Clone, Debug)]
pub struct Budget(usize);

impl Budget {
    /// The budget for an input of this many words or instructions.
    pub fn for_size(size: usize) -> Self {
        Self(size.saturating_mul(GROWTH_PER_WORD).saturating_add(BASE_GROWTH))
    }

    /// Accounts for `amount` of work on `task`, which reads as in "copying shared blocks".
    #[inline]
    pub fn spend(&mut self, amount: usize, task: &str) -> Result<(), Error> {
        self.0 = self.0.checked_sub(amount).ok_or_else(|| exhausted(task))?;
        Ok(())
    }
}

#[cold]
fn exhausted(task: &str) -> Error {
    Error::limit(format!("{task} would make the module more than {GROWTH_PER_WORD} times as large"))
}
