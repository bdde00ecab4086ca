//! What is imported has no definition, and what has no definition is imported.

use spirula_grammar::{Code, Decoration as D, LinkageType};

use crate::fault::Check;
use crate::module::{Function, Inst, Module};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    for it in &module.functions {
        report.note(function(module, it));
    }
    if module.uses_decoration(D::LinkageAttributes) {
        for it in module.globals() {
            report.note(variable(it));
        }
    }
}

fn is_imported(module: &Module<'_>, id: u32) -> bool {
    let linkage = module.decoration(id, D::LinkageAttributes);
    linkage.is_some_and(|it| it.parameters(module).last() == Some(&LinkageType::Import.0))
}

fn function(module: &Module<'_>, function: &Function) -> Check {
    let inst = module.at(function.start);
    match (function.blocks.is_empty(), is_imported(module, function.id)) {
        (true, false) => fail!(inst, "linkage.undefined", "{inst} has no body, so it needs the linkage type Import"),
        (false, true) => fail!(inst, "linkage.defined-import", "{inst} is imported, so it cannot have a body"),
        _ => Ok(()),
    }
}

fn variable(inst: Inst<'_>) -> Check {
    let has_initializer = inst.args().len() > if inst.code() == Code::Variable { 1 } else { 2 };
    ensure!(
        !has_initializer || !is_imported(inst.module, inst.id()),
        inst,
        "linkage.defined-import",
        "{inst} is imported, so it cannot have an initializer"
    );
    Ok(())
}
