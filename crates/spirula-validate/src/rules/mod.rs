//! The rules, a file per topic.
//!
//! A topic may have rules for single instructions, chosen by `const fn rule(Code) -> Option<InstRule>`, and rules for
//! the module as a whole, in `fn check(&Module, &mut Report)`. It joins one or both of the lists below.

mod annotations;
mod arithmetic;
mod atomics;
mod barriers;
mod bitwise;
mod built_ins;
mod capabilities;
mod composites;
mod constants;
mod control_flow;
mod conversion;
mod cooperative;
mod debug;
mod decorations;
mod derivatives;
mod dispatch;
mod dot_product;
mod entry_points;
mod extended;
mod extensions;
mod functions;
mod graphs;
mod groups;
mod image;
mod interfaces;
mod layouts;
mod logical;
mod memory;
mod misc;
mod modes;
mod non_uniform;
mod operands;
mod pipes;
mod primitives;
mod rays;
mod restricted_types;
mod scopes;
mod semantics;
mod shapes;
mod signature;
mod stages;
mod structure;
mod tensor_layouts;
mod tensors;
mod types;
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
    annotations,
    arithmetic,
    atomics,
    barriers,
    bitwise,
    capabilities,
    composites,
    constants,
    control_flow,
    conversion,
    cooperative,
    debug,
    derivatives,
    dot_product,
    entry_points,
    extended,
    extensions,
    functions,
    graphs,
    groups,
    image,
    logical,
    memory,
    misc,
    non_uniform,
    pipes,
    primitives,
    rays,
    stages,
    tensor_layouts,
    tensors,
    types,
];

#[rustfmt::skip]
const MODULE_RULES: &[fn(&Module<'_>, &mut Report)] = &[
    built_ins::check,
    control_flow::check,
    decorations::check,
    entry_points::check,
    functions::check,
    graphs::check,
    image::check,
    interfaces::check,
    layouts::check,
    memory::check,
    modes::check,
    restricted_types::check,
    types::check,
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
