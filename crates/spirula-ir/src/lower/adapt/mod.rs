//! Rewrites what one version of SPIR-V has into what another has.
//!
//! What has no equal in the target is left as it is. Its requirements then refuse the module by name.

mod composites;
mod helpers;
mod hints;
mod memory;
mod workgroup;

use spirula_grammar::Version;

use crate::{Body, Error, Module};

/// Makes the module follow the rules of SPIR-V `version`, and of this version of Vulkan.
pub(super) fn adapt(module: &mut Module, version: Version, vulkan: Option<Version>) -> Result<(), Error> {
    let since = |minor| version >= Version::new(1, minor);
    if since(4) {
        memory::replace_buffer_blocks(module)?;
    } else {
        composites::expand(module)?;
    }
    if since(5) {
        memory::strip_private_layouts(module)?;
    }
    if since(6) {
        memory::separate_texel_buffers(module);
    } else if module.version >= Version::new(1, 6) {
        helpers::replace_built_in(module)?;
    }
    // Before Vulkan 1.3, `LocalSizeId` takes an extension of the device.
    if !since(2) || vulkan.is_some_and(|vulkan| vulkan < Version::new(1, 3)) {
        workgroup::replace_size_ids(module)?;
    }
    hints::drop_newer(module, version)?;
    module.version = version;
    Ok(())
}

fn for_each_body(
    module: &mut Module,
    mut rewrite: impl FnMut(&mut Module, &mut Body) -> Result<(), Error>,
) -> Result<(), Error> {
    for function in module.functions.keys() {
        let mut body = std::mem::take(&mut module.functions[function].body);
        rewrite(module, &mut body)?;
        module.functions[function].body = body;
    }
    Ok(())
}
