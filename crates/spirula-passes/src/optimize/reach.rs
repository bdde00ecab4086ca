//! The types, constants, globals and functions that some part of a module refers to, however indirectly.

use spirula_grammar::{Decoration, StorageClass};
use spirula_ir::{Constant, EntryPoint, Module, Numbering, Operand, View};

use super::debug;

pub(super) struct Reach {
    numbering: Numbering,
    is_reached: Vec<bool>,
}

impl Reach {
    fn new(module: &Module, mut pending: Vec<Operand>, with_debug: bool) -> Self {
        let numbering = Numbering::new(module);
        let mut is_reached = vec![false; numbering.count()];
        pending.extend(
            module
                .constants
                .iter()
                .filter(|it| module.built_in(it.1.decorations).is_some())
                .map(|it| Operand::from(it.0)),
        );
        while let Some(next) = pending.pop() {
            if numbering.index(next).is_none_or(|index| std::mem::replace(&mut is_reached[index], true)) {
                continue;
            }
            let Operand::Function(function) = next else {
                module.for_each_need(next, |need| pending.push(need));
                continue;
            };
            let (function, is_new) =
                (&module.functions[function], |it: &Operand| numbering.index(*it).is_some_and(|it| !is_reached[it]));
            let view = View { module, body: &function.body };
            pending.extend(function.modes.iter().flat_map(|mode| module.list(mode.1)));
            for &local in view.body.order.iter().filter(|&&local| with_debug || debug::note(view, local).is_none()) {
                let decorations = module.decorations(view.body.notes(local).decorations).iter();
                let named = view.body.operands(local).iter().chain(decorations.flat_map(|it| module.list(it.operands)));
                pending.extend(named.copied().chain([Operand::Type(view.body[local].ty)]).filter(is_new));
            }
        }
        Self { numbering, is_reached }
    }

    /// All that may be written out.
    pub(super) fn of_module(module: &Module) -> Self {
        let is_root = |declaration: &Operand| match *declaration {
            Operand::Global(global) => {
                module.global_class(global) != StorageClass::Private
                    || module.has_decoration(module.globals[global].decorations, Decoration::LinkageAttributes)
            }
            Operand::Constant(constant) => module.is_void(module.constants[constant].ty),
            _ => false,
        };
        let functions = module.functions.keys().map(Operand::Function);
        Self::new(module, module.declarations().iter().copied().filter(is_root).chain(functions).collect(), true)
    }

    pub(super) fn contains(&self, declaration: Operand) -> bool {
        self.numbering.index(declaration).is_some_and(|index| self.is_reached.get(index) == Some(&true))
    }
}

/// The specialization constants that can still be set, and that the entry point's code, modes or interface depend on.
pub fn constants_of(module: &Module, entry: &EntryPoint) -> Vec<Constant> {
    let roots = entry.interface.iter().map(|&global| global.into()).chain([Operand::Function(entry.function)]);
    let reach = Reach::new(module, roots.collect(), false);
    let is_open =
        |constant: &Constant| module.has_decoration(module.constants[*constant].decorations, Decoration::SpecId);
    module.constants.keys().filter(|&constant| reach.contains(constant.into())).filter(is_open).collect()
}
