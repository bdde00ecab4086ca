//! What the text does with each global, noted while it is printed.

use smallvec::{SmallVec, smallvec};
use spirula_grammar::Code;
use spirula_ir::{Body, Global, Module, Operand};

/// What the text does with one global.
#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    /// The [`part_bit`] of each part that it reaches.
    pub(super) parts: u32,
    pub(super) is_written: bool,
    /// Only for a storage image.
    pub(super) is_read: bool,
}

/// Only built-ins are left out if unused, and no block has so many that they share the last bit.
#[inline]
pub(super) fn part_bit(part: u32) -> u32 {
    1 << part.min(31)
}

pub(super) struct Usage {
    pub(super) discards: bool,
    globals: SmallVec<[Use; 16]>,
}

impl Usage {
    pub(super) fn new(module: &Module) -> Self {
        Self { discards: false, globals: smallvec![Use::default(); module.globals.len()] }
    }

    #[inline]
    pub(super) fn of(&self, global: Global) -> Use {
        self.globals[global.index()]
    }

    #[inline]
    pub(super) fn note(&mut self, global: Global) -> &mut Use {
        &mut self.globals[global.index()]
    }

    /// Returns the global that the pointer leads into, if any.
    #[inline]
    pub(super) fn note_write(&mut self, body: &Body, pointer: Operand) -> Option<Global> {
        let Operand::Global(global) = root(body, pointer) else { return None };
        self.note(global).is_written = true;
        Some(global)
    }
}

/// The variable that a pointer leads into, or that a handle is loaded from.
#[inline]
pub(super) fn root(body: &Body, mut value: Operand) -> Operand {
    if let Some(load) = value.local().filter(|&it| body[it].op.code() == Code::Load) {
        value = body.operands(load)[0];
    }
    while let Some(chain) = value.local().filter(|&it| body[it].op.is_access_chain()) {
        value = body.operands(chain)[0];
    }
    value
}
