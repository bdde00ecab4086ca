//! Removes the functions that nothing reaches, and takes what may be unused out of each entry point's interface.
//!
//! Lowering lists again whatever the code uses, and writes no type, constant or variable that nothing refers to.

use spirula_grammar::{BuiltIn, Decoration, StorageClass as S};
use spirula_ir::{Error, Global, Module};

use super::Settings;
use super::calls::{Calls, function};

pub(super) fn run(module: &mut Module, settings: &Settings) -> Result<(), Error> {
    remove_functions(module)?;
    let mut entry_points = std::mem::take(&mut module.entry_points);
    for entry in &mut entry_points {
        entry.interface.retain(|&global| stays_listed(module, global, settings));
    }
    module.entry_points = entry_points;
    Ok(())
}

pub(super) fn remove_functions(module: &mut Module) -> Result<(), Error> {
    let mut pending = Calls::new(module)?.order;
    if pending.len() == module.functions.len() {
        return Ok(());
    }
    // A non-semantic instruction may name a function that nothing calls.
    let mut is_kept = vec![false; module.functions.len()];
    while let Some(next) = pending.pop() {
        if !std::mem::replace(&mut is_kept[next.index()], true) {
            let body = &module.functions[next].body;
            pending.extend(body.order.iter().flat_map(|&local| body.operands(local)).filter_map(|&it| function(it)));
        }
    }
    module.retain_functions(|function| is_kept[function.index()]);
    Ok(())
}

fn stays_listed(module: &Module, global: Global, settings: &Settings) -> bool {
    match module.global_class(global) {
        S::Private | S::Workgroup => false,
        S::Input => settings.keep_interface || asks_for_sample_shading(module, global),
        S::UniformConstant | S::Uniform | S::StorageBuffer | S::PushConstant => settings.keep_bindings,
        // The next stage may read an output that this one never writes.
        _ => true,
    }
}

/// Listing such an input makes a fragment shader run for each sample.
fn asks_for_sample_shading(module: &Module, global: Global) -> bool {
    let members = module.members(module.innermost_element(module.contents(global)));
    members.iter().map(|member| member.decorations).chain([module.globals[global].decorations]).any(|list| {
        module.has_decoration(list, Decoration::Sample)
            || matches!(module.built_in(list), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
    })
}
