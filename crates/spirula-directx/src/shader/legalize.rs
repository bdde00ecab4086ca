//! The passes that leave a module's resources as Direct3D has them, in order.

use smallvec::{SmallVec, smallvec};
use spirula_grammar::ExecutionModel;
use spirula_ir::{Error, Func, Module};
use spirula_passes::legalize::{self, ClipSpace};

use super::{Packer, Uses};

/// Leaves each resource as Direct3D binds it. Returns the functions, each after those that it calls.
pub fn legalize_resources(
    module: &mut Module,
    clip_space: ClipSpace,
    packer: &mut Packer,
) -> Result<(Vec<Func>, Uses), Error> {
    let [entry] = &module.entry_points[..] else {
        return Err(Error::usage("a Direct3D shader has exactly one entry point"));
    };
    // A hull shader's code runs once for each control point, in one invocation.
    let reruns = entry.stage == ExecutionModel::TessellationControl;
    spirula_passes::fix_constants(module);
    spirula_passes::simplify(module)?;
    legalize::store_initializers(module, |_, _| reruns)?;
    legalize::adjust_position(module, clip_space)?;
    legalize::specialize_arguments(module, |_, _| false)?;
    spirula_passes::empty_unreached_functions(module)?;
    legalize::split_copies(module)?;
    legalize::fetch_input_attachments(module)?;
    legalize::divide_projections(module)?;
    legalize::split_gathers(module)?;
    let comparing = legalize::separate_samplers(module)?;
    legalize::address_buffers(module, |module, block| packer.size(module, block, None).is_some())?;
    legalize::split_matrix_loads(module)?;
    let functions = module.call_order([module.entry_points[0].function])?;
    let uses = Uses::of(module, &functions, comparing);
    // Before SPIR-V 1.4, an entry point lists only its inputs and outputs.
    let mut listed: SmallVec<[_; 64]> = smallvec![false; module.globals.len()];
    module.entry_points[0].interface.iter().for_each(|it| listed[it.index()] = true);
    let unlisted = module.globals.keys().filter(|it| uses.mentions(*it) && !listed[it.index()]);
    module.entry_points[0].interface.extend(unlisted);
    Ok((functions, uses))
}
