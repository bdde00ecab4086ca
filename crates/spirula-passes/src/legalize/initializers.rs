//! Source languages have no initializers on stage outputs.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Error, Module, Type};

use crate::rewrite::{Action, all, rewrite_function};

/// Turns the initializer of each output into a store at the start of the entry points that list it.
pub fn store_output_initializers(module: &mut Module) -> Result<(), Error> {
    let initializer = |module: &Module, global| {
        module.globals[global].initializer.filter(|_| module.global_class(global) == StorageClass::Output)
    };
    if !module.globals.keys().any(|global| initializer(module, global).is_some()) {
        return Ok(());
    }
    for entry in module.entry_points.clone() {
        let mut stores: Vec<_> =
            entry.interface.iter().filter_map(|&global| Some([global.into(), initializer(module, global)?])).collect();
        rewrite_function(module, entry.function, all, |rewriter, local| {
            if rewriter.body[local].op.code() != Code::Variable {
                stores.drain(..).for_each(|store| _ = rewriter.emit(Code::Store, Type::VOID, &store));
            }
            Ok(Action::Keep)
        })?;
    }
    for global in module.globals.keys() {
        if initializer(module, global).is_some() {
            module.globals[global].initializer = None;
        }
    }
    Ok(())
}
