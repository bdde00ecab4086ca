use crate::{Body, Local, Module, Op, Operand, Type};

/// A body together with its module: what it takes to ask about any operand.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The module.
    pub module: &'a Module,
    /// The body that locals refer to.
    pub body: &'a Body,
}

impl<'a> View<'a> {
    /// The type of a value, and `void` for any other operand.
    #[inline]
    pub fn type_of(self, operand: Operand) -> Type {
        match operand {
            Operand::Local(local) => self.body[local].ty,
            Operand::Constant(constant) => self.module.constants[constant].ty,
            Operand::Global(global) => self.module.globals[global].ty,
            _ => Type::VOID,
        }
    }

    /// The instruction that gives a local value, with its operands.
    #[inline]
    pub fn definition(self, operand: Operand) -> Option<(Local, Op, &'a [Operand])> {
        let local = operand.local()?;
        Some((local, self.body[local].op, self.body.operands(local)))
    }

    /// The operands of the instruction that gives a value, if it is an `op`.
    #[inline]
    pub fn made_by(self, operand: Operand, op: impl Into<Op>) -> Option<&'a [Operand]> {
        let op = op.into();
        self.definition(operand).filter(|it| it.1 == op).map(|it| it.2)
    }
}
