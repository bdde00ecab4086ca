//! Functions and variables that modules share by name.

use spirula_grammar::{Decoration, LinkageType};
use spirula_ir as inner;

use super::{Builder, Function, Operand, Place, Result, Type, require};

/// # Libraries
///
/// A module with exports needs no entry point. Translate it to SPIR-V, and link it with the shaders that import them.
impl Builder {
    /// Declares a function that other modules can import by its name. Write its code with [`begin`](Self::begin).
    pub fn export(&mut self, name: &str, parameters: &[Type], result: Type) -> Result<Function> {
        self.linked_function(name, parameters, result, LinkageType::Export)
    }

    /// Declares a function whose code another module exports.
    pub fn import(&mut self, name: &str, parameters: &[Type], result: Type) -> Result<Function> {
        let handle = self.linked_function(name, parameters, result, LinkageType::Import)?;
        let function = &mut self.module.functions[handle.function];
        for &ty in &function.parameters {
            function.body.append(inner::Op::Param, ty, &[], inner::Notes::NONE);
        }
        Ok(handle)
    }

    /// Lets other modules import a [`global`](Self::global) by this name.
    pub fn export_global(&mut self, name: &str, global: &Place) -> Result {
        self.linked_global(name, global, LinkageType::Export)
    }

    /// Makes a [`global`](Self::global) stand for the one that another module exports by this name.
    pub fn import_global(&mut self, name: &str, global: &Place) -> Result {
        self.linked_global(name, global, LinkageType::Import)
    }

    fn linked_function(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: Type,
        kind: LinkageType,
    ) -> Result<Function> {
        let attributes = self.own_list(&[Operand::Text(name), Operand::Literal(kind.0)])?;
        let handle = self.function(name, parameters, result)?;
        let list = self.module.functions[handle.function].decorations;
        self.module.functions[handle.function].decorations =
            self.with_decoration(list, Decoration::LinkageAttributes, attributes);
        Ok(handle)
    }

    fn linked_global(&mut self, name: &str, global: &Place, kind: LinkageType) -> Result {
        let is_global = matches!(self.own_value(global.root())?, inner::Operand::Global(_));
        require(
            is_global && *global == global.root().into(),
            "only a whole global variable can be imported or exported",
        )?;
        self.decorate(global.root(), Decoration::LinkageAttributes, &[Operand::Text(name), Operand::Literal(kind.0)])
    }

    /// Whether a function was declared by [`import`](Self::import).
    pub(super) fn is_import(&self, function: &inner::Function) -> bool {
        let attributes = self.module.decoration(function.decorations, Decoration::LinkageAttributes);
        attributes.and_then(<[_]>::last) == Some(&inner::Operand::Literal(LinkageType::Import.0))
    }
}
