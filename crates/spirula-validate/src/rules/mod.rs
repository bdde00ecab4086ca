//! The rules, a file per topic.
//!
//! A topic may have rules for single instructions, chosen by `const fn rule(Code) -> Option<InstRule>`, and rules for
//! the module as a whole, in `fn check(&Module, &mut Report)`. It joins one or both of the lists below.

mod bitwise;
mod capabilities;
mod control_flow;
mod debug;
mod dispatch;
mod operands;
mod scopes;
mod structure;
mod variable_counts;

use spirula_binary::Binary;

use crate::Options;
use crate::fault::Check;
use crate::module::{Inst, Module};
use crate::report::Report;

/// Checks one instruction, and stops at its first fault.
type InstRule = fn(Inst<'_>) -> Check;

#[rustfmt::skip]
dispatch::instruction_rules![
    bitwise,
    capabilities,
    control_flow,
    debug,
];

#[rustfmt::skip]
const MODULE_RULES: &[fn(&Module<'_>, &mut Report)] = &[
    control_flow::check,
    variable_counts::check,
];

pub(crate) fn apply(binary: &Binary<'_>, options: &Options, report: &mut Report) {
    let Some(module) = structure::check(binary, options, report) else { return };
    for inst in module.instructions() {
        for rule in dispatch::rules_of(inst.code()) {
            if !report.note(rule(inst)) && report.is_full() {
                return;
            }
        }
    }
    for rule in MODULE_RULES {
        if !report.is_full() {
            rule(&module, report);
        }
    }
}
