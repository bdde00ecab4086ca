//! The universal limits on how many variables a module has.

use spirula_grammar::StorageClass;

use crate::fault::{Check, Place};
use crate::module::Module;
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    let limits = &module.options.limits;
    // A variable takes four words, so nearly every module is too small to need counting.
    if module.binary.words().len() / 4 > limits.global_variables.min(limits.local_variables) as usize {
        let classes = module.instructions().filter_map(|inst| inst.storage_class());
        let (local, global) = classes.fold((0, 0), |(local, global), class| match class {
            StorageClass::Function => (local + 1, global),
            _ => (local, global + 1),
        });
        report.note(within(local, limits.local_variables, "local", "limit.local-variables"));
        report.note(within(global, limits.global_variables, "global", "limit.global-variables"));
    }
}

fn within(count: u32, most: u32, kind: &str, rule: &'static str) -> Check {
    ensure!(count <= most, Place::MODULE, rule, "the module has {count} {kind} variables, and the limit is {most}");
    Ok(())
}
