//! Gives resources other descriptor sets and bindings.

use rustc_hash::FxHashMap;
use spirula_grammar::Decoration;
use spirula_ir::{Error, Module, Operand};

/// A descriptor set, and a binding in it.
pub type Slot = (u32, u32);

/// Moves each resource to the slot that `new_slot` gives for its own. Resources that were apart must stay apart.
pub fn renumber_bindings(module: &mut Module, new_slot: impl Fn(Slot) -> Slot) -> Result<(), Error> {
    let mut origins = FxHashMap::<Slot, Slot>::default();
    for global in module.globals.keys() {
        let list = module.globals[global].decorations;
        let number = |kind| module.decoration_number(list, kind);
        let Some(from) = number(Decoration::DescriptorSet).zip(number(Decoration::Binding)) else { continue };
        let to = new_slot(from);
        let other = *origins.entry(to).or_insert(from);
        if other != from {
            let [a, b, both] = [other, from, to].map(|(set, binding)| format!("{set}.{binding}"));
            let error = Error::usage(format!("the bindings {a} and {b} would both become {both}"));
            return Err(error.with_help("move one of them elsewhere").at(module.globals[global].offset));
        }
        let mut decorations = module.decorations(list).to_vec();
        for decorated in &mut decorations {
            decorated.operands = match decorated.kind {
                Decoration::DescriptorSet => module.add_list(&[Operand::Literal(to.0)]),
                Decoration::Binding => module.add_list(&[Operand::Literal(to.1)]),
                _ => continue,
            };
        }
        module.globals[global].decorations = module.add_decorations(&decorations);
    }
    Ok(())
}
