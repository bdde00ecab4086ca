//! Source languages only switch on 32-bit integers.

use spirula_grammar::Code;
use spirula_ir::{Error, Local, Module, Op, OpSet, Operand, Structure, Type};

use crate::rewrite::{Action, Operands, Rewriter, all, rewrite_function};

/// Widens narrow selectors, and replaces a 64-bit one by the number of the label that it equals.
pub fn narrow_switches(module: &mut Module) -> Result<(), Error> {
    if !super::may_hold(module, &const { OpSet::of(&[Op::Switch]) })
        || !module.all_types().any(|ty| module.sign(ty).is_some() && module.bits(ty) != Some(32))
    {
        return Ok(());
    }
    for function in module.functions.keys() {
        let body = &module.functions[function].body;
        let view = spirula_ir::View { module, body };
        let is_odd = |&local: &Local| {
            body[local].op == Op::Switch && module.bits(view.type_of(body.operands(local)[0])) != Some(32)
        };
        if !body.order.iter().any(is_odd) {
            continue;
        }
        let structure = Structure::new(body);
        let cases_of = |start| {
            let markers = std::iter::successors(Some(structure.next_marker(start)), |&marker| {
                Some(structure.next_marker(marker))
            });
            (
                body.order[start],
                markers.take_while(|&marker| marker != structure.end(start)).map(|marker| body.order[marker]).collect(),
            )
        };
        let mut switches: Vec<(Local, Vec<Local>)> =
            (0..body.order.len()).rev().filter(|&at| is_odd(&body.order[at])).map(cases_of).collect();
        rewrite_function(module, function, all, |rewriter, local| {
            if let Some((_, cases)) = switches.pop_if(|switch| switch.0 == local) {
                rewriter.body.operands_mut(local)[0] = narrow(rewriter, rewriter.body.operands(local)[0], &cases);
            }
            Ok(Action::Keep)
        })?;
    }
    Ok(())
}

fn narrow(rewriter: &mut Rewriter<'_>, selector: Operand, cases: &[Local]) -> Operand {
    let ty = rewriter.type_of(selector);
    if rewriter.bits(ty) < Some(32) {
        // Labels are stored zero-extended.
        return rewriter.emit(Code::UConvert, Type::U32, &[selector]);
    }
    let (mut chosen, mut number) = (rewriter.index(0), 0);
    for &case in cases {
        let mut operands = Operands::new();
        for label in rewriter.body.case_labels(case).collect::<Vec<_>>() {
            number += 1;
            let (label, index) = (rewriter.splat(ty, label).into(), rewriter.index(number));
            let matches = rewriter.emit(Code::IEqual, Type::BOOL, &[selector, label]);
            chosen = rewriter.emit(Code::Select, Type::I32, &[matches, index, chosen]);
            operands.extend([Operand::Literal(number), Operand::Literal(0)]);
        }
        operands.extend_from_slice(rewriter.body.initial_values(case));
        rewriter.body.set_operands(case, &operands);
    }
    chosen
}
