//! Gives a way out to each loop whose counter never changes, since DXIL's validator rejects a loop that has none.
//!
//! Such loops come of specialization constants whose defaults are only placeholders. The way out is taken after 2³²
//! rounds, which no device waits for.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Body, ConstantKind, Error, Exit, GlobalData, Local, Module, Op, Operand, Type, View, When};

use crate::rewrite::{Action, Operands, all, rewrite_function};

const REPEAT: Op = Op::Exit(Exit::Repeat, When::Always);

/// Runs the pass, and returns whether it has found any.
pub fn bound_stuck_loops(module: &mut Module) -> Result<bool, Error> {
    let mut counter = None;
    for function in module.functions.keys() {
        let stuck = stuck_loops(module, &module.functions[function].body);
        if stuck.is_empty() {
            continue;
        }
        let rounds = Operand::from(*counter.get_or_insert_with(|| {
            let data =
                GlobalData::new(module.add_string("rounds"), module.pointer_type(StorageClass::Private, Type::U32));
            let initializer = Some(module.zero(Type::U32).into());
            module.add_global(GlobalData { initializer, ..data })
        }));
        rewrite_function(module, function, all, |rw, local| {
            let Some(results) = stuck.get(&local) else { return Ok(Action::Keep) };
            let ([zero, one], before) = ([0, 1].map(|it| rw.splat(Type::U32, it).into()), rw.load(rounds));
            let after = rw.emit(Code::IAdd, Type::U32, &[before, one]);
            rw.emit(Code::Store, Type::VOID, &[rounds, after]);
            let mut operands = Operands::from_slice(&[rw.emit(Code::IEqual, Type::BOOL, &[after, zero])]);
            operands.extend(results.iter().map(|&ty| rw.intern_constant(ty, ConstantKind::Undefined).into()));
            rw.emit(Op::Exit(Exit::Break, When::True), Type::VOID, &operands);
            Ok(Action::Keep)
        })?;
    }
    Ok(counter.is_some())
}

/// The first instruction of each such loop's body, with the types of the loop's results.
fn stuck_loops(module: &Module, body: &Body) -> FxHashMap<Local, Vec<Type>> {
    let (view, mut open, mut stuck) = (View { module, body }, Vec::new(), FxHashMap::default());
    // What a value is, if it is that plus zero.
    let same_as = |next| Some(view.made_by(next, Code::IAdd).filter(|it| module.scalar_bits(it[1]) == Some(0))?[0]);
    let ends_with_no_step = |pair: &[Local]| {
        body[pair[1]].op == REPEAT && pair.iter().flat_map(|&it| body.operands(it)).any(|&it| same_as(it).is_some())
    };
    if !body.ops().may_hold(Op::Loop) || !body.order.windows(2).any(ends_with_no_step) {
        return stuck;
    }
    for (position, &local) in body.order.iter().enumerate() {
        match body[local].op {
            op if op.opens_construct() => open.push(position),
            Op::End => {
                let Some(start) = open.pop() else { break };
                let (parameters, last) = (body.receivers(start), body.order[position - 1]);
                let is_stored_back = || {
                    let store = view.made_by(body.order[position - 2].into(), Code::Store)?;
                    Some(view.made_by(same_as(store[1])?, Code::Load)?[0] == store[0])
                };
                let mut steps = parameters.iter().zip(body.operands(last));
                if body[last].op == REPEAT
                    && (steps.any(|(&it, &next)| same_as(next) == Some(it.into())) || is_stored_back() == Some(true))
                {
                    stuck.insert(
                        body.order[start + 1 + parameters.len()],
                        body.receivers(position).iter().map(|&it| body[it].ty).collect(),
                    );
                }
            }
            _ => {}
        }
    }
    stuck
}
