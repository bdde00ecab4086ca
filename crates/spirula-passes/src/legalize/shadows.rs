//! Keeps each output in a private variable until the shader returns, for targets that cannot read an output back.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Global, GlobalData, Module, Operand, Type};

use crate::rewrite::{Action, only, rewrite_function};

/// Afterwards, the only use of an output is a store of the whole before each return of the one entry point. That must
/// be of a stage whose outputs are its own, and functions must not be passed pointers into them.
pub fn shadow_outputs(module: &mut Module) -> Result<(), Error> {
    let mut shadows: Vec<Option<Global>> = vec![None; module.globals.len()];
    for function in module.functions.keys() {
        let mut body = std::mem::take(&mut module.functions[function].body);
        for position in 0..body.order.len() {
            let local = body.order[position];
            for operand in body.operands_mut(local) {
                if let Operand::Global(global) = operand
                    && module.global_class(*global) == StorageClass::Output
                {
                    *global = *shadows[global.index()].get_or_insert_with(|| shadow(module, *global));
                }
            }
            if module.storage_class(body[local].ty) == Some(StorageClass::Output)
                && let Some(pointee) = module.pointee(body[local].ty)
            {
                body[local].ty = module.pointer_type(StorageClass::Private, pointee);
            }
        }
        module.functions[function].body = body;
    }
    let pairs: Vec<_> = module.globals.keys().zip(shadows).filter_map(|(output, it)| Some((output, it?))).collect();
    let Some(entry) = module.entry_points.first_mut().filter(|_| !pairs.is_empty()) else { return Ok(()) };
    entry.interface.extend(pairs.iter().map(|pair| pair.1));
    let (function, mut budget) = (entry.function, Budget::for_size(module.size()));
    rewrite_function(module, function, only([Code::Return]), |rw, _| {
        budget.spend(2 * pairs.len(), "writing the outputs at each return")?;
        for &(output, shadow) in &pairs {
            let value = rw.load(shadow.into());
            rw.emit(Code::Store, Type::VOID, &[output.into(), value]);
        }
        Ok(Action::Keep)
    })
}

fn shadow(module: &mut Module, output: Global) -> Global {
    let ty = module.pointer_type(StorageClass::Private, module.contents(output));
    let GlobalData { name, offset, .. } = module.globals[output];
    let initializer = module.globals[output].initializer.take();
    module.add_global(GlobalData { initializer, offset, ..GlobalData::new(name, ty) })
}
