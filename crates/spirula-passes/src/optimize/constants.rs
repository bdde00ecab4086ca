//! Makes plain constants of the specialization constants that no pipeline can set, and of the expressions over them.
//!
//! A scalar changes in place, so the array types and execution modes that name it follow.

use spirula_grammar::{Decoration, ExecutionMode};
use spirula_ir::{Constant, ConstantKind, Module, Operand};

use super::evaluate::{evaluate, is_known};
use super::reach::Reach;
use crate::rewrite::Operands;

/// Tells whether there was anything to fold.
pub(super) fn run(module: &mut Module) -> bool {
    // Evaluating what nothing uses would leave constants that change the order of the others, and so the output.
    fold(module, |module| Some(Reach::of_module(module)))
}

/// As [`run`], for a module that will not be SPIR-V again.
pub(crate) fn run_on_all(module: &mut Module) {
    fold(module, |_| None);
}

fn fold(module: &mut Module, reach: impl FnOnce(&Module) -> Option<Reach>) -> bool {
    let is_fixed = |module: &Module, constant: Constant| match module.constants[constant].kind {
        ConstantKind::Specializable(_) => {
            !module.has_decoration(module.constants[constant].decorations, Decoration::SpecId)
        }
        ConstantKind::Operation(_, operands) => module.list(operands).iter().all(|&it| is_known(module, it)),
        _ => false,
    };
    if !module.constants.keys().any(|constant| is_fixed(module, constant)) {
        return false;
    }
    let reach = reach(module);
    let mut values: Vec<Option<Operand>> = vec![None; module.constants.len()];
    for index in 0..module.declarations().len() {
        if let Operand::Constant(constant) = module.declarations()[index]
            && module.constants[constant].specialized
            && reach.as_ref().is_none_or(|it| it.contains(constant.into()))
        {
            values[constant.index()] = settle(module, constant, &values);
        }
    }
    let value = |operand: Operand| operand.constant().and_then(|it| *values.get(it.index())?).unwrap_or(operand);
    module.functions.values_mut().for_each(|function| function.body.map_operands(value));
    module.functions.keys().for_each(|function| spell_workgroup_size(module, function));
    true
}

/// The shared constant that `constant` equals, if that is known by now.
fn settle(module: &mut Module, constant: Constant, values: &[Option<Operand>]) -> Option<Operand> {
    let data = module.constants[constant];
    let parts = module.list(data.kind.operands()).iter();
    let mut operands: Operands =
        parts.map(|&it| it.constant().and_then(|it| values[it.index()]).unwrap_or(it)).collect();
    let are_known = operands.iter().all(|&operand| is_known(module, operand));
    let value = match data.kind {
        ConstantKind::Specializable(bits) if !module.has_decoration(data.decorations, Decoration::SpecId) => {
            module.splat(data.ty, bits).into()
        }
        ConstantKind::Composite(parts) if are_known => {
            let is_plain = module.list(parts).iter().all(|&part| is_known(module, part));
            module.constants[constant].specialized = !is_plain;
            super::evaluate::composite(module, data.ty, &mut operands)
        }
        ConstantKind::Operation(code, _) if are_known => evaluate(module, code.into(), data.ty, &operands, true)?,
        _ => return None,
    };
    if let Some(bits) = module.scalar_bits(value) {
        let data = &mut module.constants[constant];
        (data.kind, data.specialized) = (ConstantKind::Scalar(bits), false);
    }
    Some(value)
}

/// `LocalSize` needs no feature of the device, as `LocalSizeId` does.
fn spell_workgroup_size(module: &mut Module, function: spirula_ir::Func) {
    for index in 0..module.functions[function].modes.len() {
        let (ExecutionMode::LocalSizeId, sizes) = module.functions[function].modes[index] else { continue };
        let sizes = module.list(sizes).iter().map(|&size| module.number(size).map(Operand::Literal));
        if let Some(sizes) = sizes.collect::<Option<Operands>>() {
            module.functions[function].modes[index] = (ExecutionMode::LocalSize, module.add_list(&sizes));
        }
    }
}
