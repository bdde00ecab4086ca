//! Which globals a module's code names.

use std::hint::select_unpredictable;

use smallvec::{SmallVec, smallvec};

use crate::{Global, Module, Operand};

/// The globals that some instruction has as an operand.
#[derive(Clone, Debug)]
pub struct Mentions(SmallVec<[bool; 64]>);

impl Mentions {
    /// Of all functions.
    pub fn new(module: &Module) -> Self {
        // Any other operand sets a spare last entry, which takes no branch.
        let spare = module.globals.len();
        let mut mentions = Self(smallvec![false; spare + 1]);
        let mentioned = &mut mentions.0[..];
        for function in module.functions.values() {
            function.body.for_each_operand(|operand| {
                let is_global = matches!(operand, Operand::Global(_));
                mentioned[select_unpredictable(is_global, operand.word() as usize, spare)] = true;
            });
        }
        mentions
    }

    /// Whether this one is among them. It must be no newer than they are.
    #[inline]
    pub fn contains(&self, global: Global) -> bool {
        self.0[global.index()]
    }
}
