//! Who uses each function.

use spirula_grammar::{Code, Decoration};
use spirula_ir::{Error, Func, Module, Operand};

pub(super) struct Calls {
    /// The functions that can run or that debug information names, each after those that it calls.
    pub(super) order: Vec<Func>,
    /// By function, how many calls of it those hold.
    pub(super) counts: Vec<u32>,
    /// By function, whether anything but a call refers to it, so that it has to stay as it is declared.
    pub(super) is_pinned: Vec<bool>,
}

impl Calls {
    pub(super) fn new(module: &Module) -> Result<Self, Error> {
        let mut roots: Vec<Func> = module.entry_points.iter().map(|entry| entry.function).collect();
        let (mut counts, mut is_pinned) = (vec![0; module.functions.len()], vec![false; module.functions.len()]);
        if module.functions.len() > roots.len().min(1) {
            let is_exported = |function: &Func| {
                let data = &module.functions[*function];
                !data.is_imported() && module.has_decoration(data.decorations, Decoration::LinkageAttributes)
            };
            roots.extend(module.functions.keys().filter(is_exported));
            for &declaration in module.declarations() {
                module.for_each_need(declaration, |need| roots.extend(function(need)));
            }
        }
        roots.iter().for_each(|root| is_pinned[root.index()] = true);
        let order = module.call_order(roots)?;
        for body in order.iter().filter(|_| order.len() > 1).map(|&caller| &module.functions[caller].body) {
            for &local in &body.order {
                for named in body.operands(local).iter().filter_map(|&operand| function(operand)) {
                    match body[local].op.code() {
                        Code::FunctionCall => counts[named.index()] += 1,
                        // Debug information names the function that it stands in.
                        Code::ExtInst | Code::ExtInstWithForwardRefsKHR => {}
                        _ => is_pinned[named.index()] = true,
                    }
                }
            }
        }
        Ok(Self { order, counts, is_pinned })
    }
}

#[inline]
pub(super) fn function(operand: Operand) -> Option<Func> {
    if let Operand::Function(function) = operand { Some(function) } else { None }
}
