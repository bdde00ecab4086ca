//! `LocalSizeId`, as `LocalSize` and the `WorkgroupSize` built-in.

use spirula_grammar::{BuiltIn, Decoration, ExecutionMode};

use crate::{Constant, ConstantKind, Decorated, Error, Module, Operand};

pub(super) fn replace_size_ids(module: &mut Module) -> Result<(), Error> {
    // The built-in overrides every mode, so with one there the numbers do not matter.
    let is_overridden =
        module.constants.values().any(|it| module.built_in(it.decorations) == Some(BuiltIn::WorkgroupSize));
    let mut sized: Vec<_> = module.entry_points.iter().map(|entry_point| entry_point.function).collect();
    sized.sort_unstable();
    sized.dedup();
    sized.retain(|&it| {
        [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].iter().any(|&mode| module.mode(it, mode).is_some())
    });
    for &function in &sized {
        let Some(&[Operand::Constant(x), Operand::Constant(y), Operand::Constant(z)]) =
            module.mode(function, ExecutionMode::LocalSizeId)
        else {
            continue;
        };
        if !is_overridden && [x, y, z].iter().any(|&size| module.constants[size].specialized) {
            let added = add_built_in(module, [x, y, z], sized.len());
            added.map_err(|error| error.at(module.functions[function].offset))?;
        }
        let numbers =
            [x, y, z].map(|size| Operand::Literal(module.default_bits(size).map_or(1, |it| it.max(1) as u32)));
        let numbers = module.add_list(&numbers);
        let modes = &mut module.functions[function].modes;
        modes.retain(|mode| mode.0 != ExecutionMode::LocalSizeId);
        modes.push((ExecutionMode::LocalSize, numbers));
    }
    Ok(())
}

fn add_built_in(module: &mut Module, sizes: [Constant; 3], entry_points: usize) -> Result<(), Error> {
    let component = module.constants[sizes[0]].ty;
    let obstacle = if entry_points > 1 {
        "another entry point has a size of its own"
    } else if sizes.iter().any(|&size| module.constants[size].ty != component) || module.bits(component) != Some(32) {
        "its sizes are not of one 32-bit type"
    } else {
        let (ty, parts) = (module.vector_type(component, 3), module.intern_list(&sizes.map(Operand::Constant)));
        let constant = module.add_constant(ty, ConstantKind::Composite(parts));
        let operands = module.add_list(&[Operand::Literal(BuiltIn::WorkgroupSize.0)]);
        module.constants[constant].decorations =
            module.add_decorations(&[Decorated { kind: Decoration::BuiltIn, operands }]);
        return Ok(());
    };
    Err(Error::unsupported(format!("the target has no LocalSizeId, and WorkgroupSize cannot replace it: {obstacle}"))
        .with_help("choose a target environment that has it, such as vulkan1.3"))
}
