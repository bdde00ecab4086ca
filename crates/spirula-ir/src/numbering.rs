use crate::{Module, Operand};

/// One dense index for all of a module's types, constants, globals and functions, for side tables over all of them.
#[derive(Clone, Copy, Debug)]
pub struct Numbering {
    constants: usize,
    globals: usize,
    functions: usize,
    count: usize,
}

impl Numbering {
    /// Numbers what the module has now.
    pub fn new(module: &Module) -> Self {
        let constants = module.type_count();
        let globals = constants + module.constants.len();
        let functions = globals + module.globals.len();
        Self { constants, globals, functions, count: functions + module.functions.len() }
    }

    /// Every index is below this.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The index of a type, constant, global or function.
    #[inline]
    pub fn index(&self, operand: Operand) -> Option<usize> {
        match operand {
            Operand::Type(ty) => Some(ty.index()),
            Operand::Constant(constant) => Some(self.constants + constant.index()),
            Operand::Global(global) => Some(self.globals + global.index()),
            Operand::Function(function) => Some(self.functions + function.index()),
            _ => None,
        }
    }
}
