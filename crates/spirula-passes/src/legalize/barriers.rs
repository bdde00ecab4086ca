//! Makes a memory barrier part of the workgroup's control barrier that follows it, for targets that have only the two
//! together.

use spirula_grammar::{Code, MemorySemantics as S, Scope};
use spirula_ir::{Module, Operand, Type};

/// Runs the pass. The control barrier gets the memory of both, and the wider scope.
pub fn merge_barriers(module: &mut Module) {
    for function in module.functions.keys() {
        if !module.functions[function].body.ops().may_hold(Code::MemoryBarrier.into()) {
            continue;
        }
        let mut body = std::mem::take(&mut module.functions[function].body);
        let (mut kept, mut control) = (Vec::with_capacity(body.order.len()), None);
        for local in std::mem::take(&mut body.order).into_iter().rev() {
            let number = |local, index: usize| module.number(*body.operands(local).get(index)?);
            match (body[local].op.code(), control) {
                (Code::MemoryBarrier, Some(control))
                    if let [Some(scope), Some(memory), Some(own_scope), Some(own_memory)] =
                        [number(local, 0), number(local, 1), number(control, 1), number(control, 2)] =>
                {
                    let is_narrow = |scope| (Scope::Workgroup.0..=Scope::Invocation.0).contains(&scope);
                    let scope = if is_narrow(scope) && is_narrow(own_scope) { Scope::Workgroup } else { Scope::Device };
                    let orders = S::Acquire | S::Release | S::SequentiallyConsistent;
                    let memory = (memory | own_memory) & !orders.0 | S::AcquireRelease.0;
                    let operands = [scope.0, memory].map(|it| Operand::from(module.splat(Type::U32, it.into())));
                    body.operands_mut(control)[1..3].copy_from_slice(&operands);
                    continue;
                }
                (Code::ControlBarrier, _) if number(local, 0) == Some(Scope::Workgroup.0) => control = Some(local),
                _ => control = None,
            }
            kept.push(local);
        }
        body.order.extend(kept.into_iter().rev());
        module.functions[function].body = body;
    }
}
