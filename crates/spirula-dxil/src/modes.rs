//! What the entry point's execution modes and the module's decorations ask of the whole shader.

use spirula_directx::shader::system_values::workgroup_size;
use spirula_grammar::{Decoration, ExecutionMode as M, StorageClass};
use spirula_ir::{Error, Module};

use crate::{Stage, refusal};

#[derive(Default)]
pub(crate) struct Modes {
    /// Zeros, unless it is a compute shader.
    pub(crate) threads: [u32; 3],
    pub(crate) has_early_tests: bool,
    /// Whether every float has to be computed as written.
    pub(crate) is_precise: bool,
    /// What becomes of 32-bit denormals, as DXIL spells it.
    pub(crate) denormals: Option<&'static str>,
    /// Whether the threads that share derivatives are those that Direct3D takes for a group of this size.
    pub(crate) has_quads: bool,
    /// Whether the module says that resources may share their memory.
    pub(crate) has_aliases: bool,
}

impl Modes {
    pub(crate) fn of(module: &Module, stage: Stage) -> Result<Self, Error> {
        let (entry, mut modes) = (&module.entry_points[0], Self::default());
        if stage == Stage::Compute {
            modes.threads = workgroup_size(module, entry).map_err(refusal)?;
        }
        let [x, y, z] = modes.threads;
        for &(mode, operands) in &module.functions[entry.function].modes {
            let is_word = module.list(operands).first().and_then(|it| it.literal()) == Some(32);
            match mode {
                M::EarlyFragmentTests => modes.has_early_tests = stage == Stage::Pixel,
                M::SignedZeroInfNanPreserve | M::FPFastMathDefault => modes.is_precise = true,
                M::DenormPreserve if is_word => modes.denormals = Some("preserve"),
                M::DenormFlushToZero if is_word => modes.denormals = Some("ftz"),
                M::DenormFlushToZero => return Err(refusal("flushing denormals other than those of 32 bits")),
                M::DerivativeGroupQuadsKHR => modes.has_quads = x % 2 == 0 && y % 2 == 0,
                M::DerivativeGroupLinearKHR => modes.has_quads = x % 4 == 0 && y == 1 && z == 1,
                M::RoundingModeRTZ | M::PixelCenterInteger | M::OriginLowerLeft | M::PostDepthCoverage | M::Xfb => {
                    return Err(refusal(format_args!("the mode {mode}")));
                }
                _ => {}
            }
        }
        modes.is_precise |= entry.interface.iter().any(|&global| {
            let members = module.members(module.contents(global)).iter().map(|it| it.decorations);
            let mut lists = members.chain([module.globals[global].decorations]);
            module.global_class(global) == StorageClass::Output
                && lists.any(|list| module.has_decoration(list, Decoration::Invariant))
        });
        modes.has_aliases =
            module.globals.values().any(|it| module.has_decoration(it.decorations, Decoration::Aliased));
        Ok(modes)
    }
}
