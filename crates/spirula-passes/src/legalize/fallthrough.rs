//! Joins the cases that fall into each other into one, in which each but the last is an `if`. No code is copied.

use spirula_grammar::Code;
use spirula_ir::{Body, Exit, Local, Module, Notes, Op, Operand, Structure, Type, View, When};

/// Runs the pass.
pub fn remove_fallthrough(module: &mut Module) {
    for function in module.functions.keys() {
        let body = &module.functions[function].body;
        let falls = |&local: &Local| matches!(body[local].op, Op::Exit(Exit::Fallthrough, _));
        if body.ops().may_hold(Op::Switch) && body.order.iter().any(falls) {
            let mut body = std::mem::take(&mut module.functions[function].body);
            join_cases(module, &mut body);
            module.functions[function].body = body;
        }
    }
}

/// What stands in place of a case's marker, and of its parameters.
type Replacement = Option<Vec<Local>>;

fn join_cases(module: &mut Module, body: &mut Body) {
    let (structure, length) = (Structure::new(body), body.order.len());
    let (mut falls, mut replacements) = (vec![false; length], vec![Replacement::None; length]);
    for position in 0..length {
        let local = body.order[position];
        if let Op::Exit(Exit::Fallthrough, when) = body[local].op {
            falls[structure.construct(position)] = true;
            body[local].op = Op::Exit(Exit::Yield, when);
        }
    }
    for start in 0..length {
        if body[body.order[start]].op != Op::Switch {
            continue;
        }
        let (selector, mut chain) = (body.operands(body.order[start])[0], Vec::new());
        let mut marker = structure.next_marker(start);
        while marker != structure.end(start) {
            chain.push(marker);
            if !falls[marker] {
                if chain.len() > 1 {
                    join(module, body, selector, &chain, &mut replacements);
                }
                chain.clear();
            }
            marker = structure.next_marker(marker);
        }
    }
    let (old, mut position) = (std::mem::take(&mut body.order), 0);
    while let Some(&local) = old.get(position) {
        let replacement = replacements[position].take();
        position += 1;
        let Some(replacement) = replacement else {
            body.order.push(local);
            continue;
        };
        position += old[position..].iter().take_while(|&&it| matches!(body[it].op, Op::Param | Op::Result)).count();
        body.order.extend(replacement);
    }
}

/// The parameters of each case but the first become the results of the `if` before it.
fn join(module: &mut Module, body: &mut Body, selector: Operand, chain: &[usize], replacements: &mut [Replacement]) {
    let cases: Vec<_> = chain.iter().map(|&it| body.order[it]).collect();
    let mut head = [&[cases[0]], body.receivers(chain[0])].concat();
    let conditions = entry_conditions(module, body, selector, &cases, &mut head);
    for (index, (&case, &position)) in cases.iter().zip(chain).enumerate() {
        let (mut made, notes) = (std::mem::take(&mut head), body.notes(case).place());
        if index > 0 {
            let (skipping, parameters) = (body.initial_values(case).to_vec(), body.receivers(position).to_vec());
            made.push(body.create(Op::Else, Type::VOID, &[], notes));
            made.push(body.create(Op::Exit(Exit::Yield, When::Always), Type::VOID, &skipping, notes));
            made.push(body.create(Op::End, Type::VOID, &[], notes));
            parameters.iter().for_each(|&it| body[it].op = Op::Result);
            made.extend(parameters);
        }
        if let Some(&condition) = conditions.get(index) {
            made.push(body.create(Op::If, Type::VOID, &[condition, Operand::Literal(0)], notes));
        }
        replacements[position] = Some(made);
    }
    let labels = cases.iter().flat_map(|&it| body.operands(it).iter().take_while(|it| !it.is_value()));
    let operands: Vec<_> = labels.chain(body.initial_values(cases[0])).copied().collect();
    let op = if cases.iter().any(|&it| body[it].op == Op::Default) { Op::Default } else { Op::Case };
    body.replace(cases[0], op, &operands);
}

/// For each case but the last, whether the switch went to it or to an earlier one.
fn entry_conditions(
    module: &mut Module,
    body: &mut Body,
    selector: Operand,
    cases: &[Local],
    code: &mut Vec<Local>,
) -> Vec<Operand> {
    let ty = View { module, body }.type_of(selector);
    let default = cases.iter().position(|&it| body[it].op == Op::Default).unwrap_or(cases.len() - 1);
    let mut extend = |mut so_far: Option<Operand>, case: Local, [test, join]: [Code; 2]| {
        for label in body.case_labels(case).collect::<Vec<_>>() {
            let mut emit = |op: Code, operands: [Operand; 2]| {
                code.push(body.create(op.into(), Type::BOOL, &operands, Notes::NONE));
                Operand::from(code[code.len() - 1])
            };
            let tested = emit(test, [selector, module.splat(ty, label).into()]);
            so_far = Some(so_far.map_or(tested, |so_far| emit(join, [so_far, tested])));
        }
        so_far.unwrap_or_else(|| module.splat(Type::BOOL, (join == Code::LogicalAnd).into()).into())
    };
    // Before the default, a label so far has matched. From there on, no later one has.
    let (mut conditions, mut later) = (Vec::new(), Vec::new());
    for &case in &cases[..default] {
        conditions.push(extend(conditions.last().copied(), case, [Code::IEqual, Code::LogicalOr]));
    }
    for &case in cases[default + 1..].iter().rev() {
        later.push(extend(later.last().copied(), case, [Code::INotEqual, Code::LogicalAnd]));
    }
    conditions.extend(later.into_iter().rev());
    conditions
}
