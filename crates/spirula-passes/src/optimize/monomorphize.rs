//! Copies a function for each distinct set of constants, pointers and handles that it is passed.

use rustc_hash::FxHashMap;
use spirula_grammar::Code;
use spirula_ir::limits::Budget;
use spirula_ir::{Decorations, Error, Func, Module, Operand};

use super::calls::{Calls, function};
use super::prune::remove_functions;
use crate::legalize::specialize_arguments;
use crate::rewrite::Operands;

pub(super) fn run(module: &mut Module) -> Result<(), Error> {
    let mut budget = Budget::for_size(module.size());
    let mut copies = FxHashMap::<(Func, Vec<Option<Operand>>), Func>::default();
    let calls = Calls::new(module)?;
    let mut pending: Vec<Func> = calls.order.iter().copied().filter(|it| calls.is_pinned[it.index()]).collect();
    let mut is_seen = calls.is_pinned;
    while let Some(caller) = pending.pop() {
        for position in 0..module.functions[caller].body.order.len() {
            let body = &module.functions[caller].body;
            let call = body.order[position];
            let (Code::FunctionCall, [callee, arguments @ ..]) = (body[call].op.code(), body.operands(call)) else {
                continue;
            };
            let Some(callee) = function(*callee).filter(|&it| !module.functions[it].is_imported()) else { continue };
            let constants: Vec<_> = arguments.iter().map(|it| it.constant().map(Operand::from)).collect();
            if constants.iter().all(Option::is_none) {
                pending.extend((!std::mem::replace(&mut is_seen[callee.index()], true)).then_some(callee));
                continue;
            }
            let mut operands: Operands = arguments.iter().copied().filter(|it| it.constant().is_none()).collect();
            let key = (callee, constants);
            let copy = match copies.get(&key) {
                Some(&copy) => copy,
                None => {
                    budget.spend(
                        module.functions[callee].body.size(),
                        "copying functions for their constant arguments",
                    )?;
                    let copy = specialized_copy(module, callee, &key.1);
                    pending.push(copy);
                    is_seen.push(true);
                    *copies.entry(key).or_insert(copy)
                }
            };
            operands.insert(0, Operand::Function(copy));
            module.functions[caller].body.set_operands(call, &operands);
        }
    }
    specialize_arguments(module, |_, _| false)?;
    remove_functions(module)
}

fn specialized_copy(module: &mut Module, original: Func, constants: &[Option<Operand>]) -> Func {
    let (mut copy, name) = (module.functions[original].clone(), module.functions.next_key());
    let mut values = vec![None; copy.body.local_count()];
    copy.body.order.iter().zip(constants).for_each(|(parameter, &constant)| values[parameter.index()] = constant);
    copy.body.order.retain(|local| values[local.index()].is_none());
    for position in 0..copy.body.order.len() {
        for operand in copy.body.operands_mut(copy.body.order[position]) {
            *operand = match *operand {
                Operand::Local(local) => values[local.index()].unwrap_or(*operand),
                // Only debug information names the function that it stands in.
                Operand::Function(function) if function == original => Operand::Function(name),
                other => other,
            };
        }
    }
    copy.parameters = copy.parameters.iter().zip(constants).filter(|it| it.1.is_none()).map(|it| *it.0).collect();
    copy.decorations = Decorations::NONE;
    module.functions.push(copy)
}
