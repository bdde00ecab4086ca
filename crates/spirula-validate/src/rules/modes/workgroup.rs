//! The size of a workgroup.

use spirula_grammar::{BuiltIn, Capability, Code, Decoration, ExecutionMode as E, ExecutionModel};

use crate::fault::Check;
use crate::module::{EntryPoint, Inst, Models, Module};

const SIZE: &str = "mode.workgroup-size";

/// The shaders that run in workgroups.
pub(super) const SHADERS: Models = models![GLCompute, TaskNV, TaskEXT, MeshNV, MeshEXT];

/// What is decorated as the `WorkgroupSize`, which overrides every mode.
pub(super) fn built_ins<'a>(module: &'a Module<'a>) -> impl Iterator<Item = Inst<'a>> {
    let built_ins = module.all_decorations().iter().filter(|it| it.decoration == Decoration::BuiltIn);
    built_ins.filter(|it| it.value == BuiltIn::WorkgroupSize.0).map(|it| module.def(it.target))
}

/// The width, height and invocations that a mode or a constant gives, unless they are left to specialization.
pub(super) fn size(source: Inst<'_>) -> Check<Option<[u64; 3]>> {
    let constants = |first: usize| [0, 1, 2].map(|axis| source.operand(first + axis).int_value());
    let size = match source.code() {
        Code::ExecutionMode => [2, 3, 4].map(|index| Some(source.arg(index).into())),
        Code::ExecutionModeId => constants(2),
        Code::ConstantComposite => constants(0),
        _ => return Ok(None),
    };
    let [Some(x), Some(y), Some(z)] = size else { return Ok(None) };
    let product = x.wrapping_mul(y).wrapping_mul(z) as u32;
    ensure!(product != 0, source, SIZE, "a workgroup of {x} by {y} by {z} has no invocations, counted in 32 bits");
    Ok(Some([x, y, product.into()]))
}

pub(super) fn check(module: &Module<'_>, entry_point: EntryPoint, built_in: Option<Inst<'_>>) -> Check {
    let mode = entry_point.mode(module, E::LocalSize).or_else(|| entry_point.mode(module, E::LocalSizeId));
    if module.is_vulkan() {
        is_stated(module, entry_point, mode, built_in.is_some())?;
    }
    let Some(source) = built_in.or(mode) else { return Ok(()) };
    let Some([x, y, product]) = size(source)? else { return Ok(()) };
    ensure!(
        (x % 2 == 0 && y % 2 == 0) || !entry_point.has_mode(module, E::DerivativeGroupQuadsKHR),
        source,
        (SIZE, "StandaloneSpirv-DerivativeGroupQuadsKHR-10151"),
        see entry_point,
        "DerivativeGroupQuadsKHR needs a workgroup of even width and height, not {x} by {y}"
    );
    ensure!(
        product.is_multiple_of(4) || !entry_point.has_mode(module, E::DerivativeGroupLinearKHR),
        source,
        (SIZE, "StandaloneSpirv-DerivativeGroupLinearKHR-10152"),
        see entry_point,
        "DerivativeGroupLinearKHR needs a multiple of 4 invocations in a workgroup, not {product}"
    );
    Ok(())
}

fn is_stated(module: &Module<'_>, entry_point: EntryPoint, mode: Option<Inst<'_>>, has_built_in: bool) -> Check {
    let model = entry_point.model;
    let is_tiled = model == ExecutionModel::GLCompute && module.has(Capability::TileShadingQCOM);
    match (entry_point.mode(module, E::TileShadingRateQCOM).filter(|_| is_tiled), mode) {
        (Some(rate), Some(mode)) => {
            let vuid = "StandaloneSpirv-TileShadingRateQCOM-10692";
            super::conflict(rate, mode).map_err(|fault| fault.with_vuid(vuid))
        }
        (None, None) if SHADERS.contains(model) && !has_built_in => fail!(
            entry_point,
            ("mode.missing", "StandaloneSpirv-None-10685"),
            "a {model} entry point needs LocalSize, LocalSizeId or a constant that is the built-in WorkgroupSize"
        ),
        _ => Ok(()),
    }
}
