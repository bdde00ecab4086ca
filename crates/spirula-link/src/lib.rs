//! Links SPIR-V modules on the word level, so it takes kernels as well as shaders.
//!
//! | Step | File | What happens |
//! |---|---|---|
//! | Load | `load.rs` | All words are copied into one `Program`, with ids that are unique across the modules. |
//! | Bind | `symbols.rs`, `interface.rs` | Imports join their exports, and a library's resources join the shader's. |
//! | Unify | `unify.rs` | Equal types, constants and strings join. Each class of ids has one leader. |
//! | Prune | `prune.rs` | What entry points or exports reach is marked. |
//! | Write | `write/` | The marked leaders are copied with new ids, and the capabilities are worked out. |
//!
//! No step recurses over its input. Those that could take more than linear time draw on one budget.

#![forbid(unsafe_code)]

mod classes;
mod debug;
mod error;
mod groups;
mod header;
mod interface;
mod load;
mod options;
mod program;
mod prune;
mod symbols;
mod unify;
mod workgroup;
mod write;

use spirula_binary::Binary;

pub use error::Error;
pub use options::Options;

use crate::program::Program;

/// Links modules, each with the name that messages call it by, and returns the words of the result.
pub fn link(inputs: &[(&str, &Binary<'_>)], options: &Options) -> Result<Vec<u32>, Error> {
    let mut program = Program::load(inputs)?;
    let header = header::agree(&program, options)?;

    let mut unifier = unify::Unifier::new(&program);
    let symbols = symbols::bind(&mut unifier, options)?;
    interface::share_variables(&mut unifier, &symbols)?;
    let leaders = unifier.finish()?;
    program.relax_conversions(&leaders);

    let sizes = workgroup::Sizes::find(&program);
    let exports = symbols.exports.iter().copied().filter(|_| options.create_library);
    let kept = prune::prune(&program, &leaders, exports.chain(sizes.roots()))?;
    symbols.check_resolved(&kept, options)?;

    let plan = write::Plan {
        interfaces: interface::complete(&kept, &symbols, header.version)?,
        sizes: sizes.settle(&kept, header.version)?,
        header,
        keep_exports: options.create_library,
        cast_calls: &symbols.cast_calls,
    };
    write::module(&kept, &plan)
}
