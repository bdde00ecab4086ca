//! Execution modes: their operands, the models that take them, and those that each model needs.

mod fast_math;
mod workgroup;

use smallvec::SmallVec;
use spirula_grammar::{Capability, Code, ExecutionMode as E, ExecutionModel as M};

use super::annotations::has_id_operand;
use crate::fault::{Check, any_of};
use crate::module::{EntryPoint, Inst, Models, Module};
use crate::report::Report;

const OPERAND: &str = "mode.operand";
const MODEL: &str = "mode.model";

const INTERLOCKS: &[E] = &[
    E::PixelInterlockOrderedEXT,
    E::PixelInterlockUnorderedEXT,
    E::SampleInterlockOrderedEXT,
    E::SampleInterlockUnorderedEXT,
    E::ShadingRateInterlockOrderedEXT,
    E::ShadingRateInterlockUnorderedEXT,
];

/// Modes of which an entry point has one at most, and whether it needs one.
const CHOICES: &[(Models, bool, &[E])] = &[
    (models![Fragment], true, &[E::OriginUpperLeft, E::OriginLowerLeft]),
    (models![Fragment], false, &[E::DepthGreater, E::DepthLess, E::DepthUnchanged]),
    (models![Fragment], false, INTERLOCKS),
    (
        models![Fragment],
        false,
        &[E::StencilRefUnchangedFrontAMD, E::StencilRefLessFrontAMD, E::StencilRefGreaterFrontAMD],
    ),
    (models![Fragment], false, &[E::StencilRefUnchangedBackAMD, E::StencilRefLessBackAMD, E::StencilRefGreaterBackAMD]),
    (Models::TESSELLATION, false, &[E::SpacingEqual, E::SpacingFractionalEven, E::SpacingFractionalOdd]),
    (Models::TESSELLATION, false, &[E::Triangles, E::Quads, E::Isolines]),
    (Models::TESSELLATION, false, &[E::VertexOrderCw, E::VertexOrderCcw]),
    (
        models![Geometry],
        true,
        &[E::InputPoints, E::InputLines, E::InputLinesAdjacency, E::Triangles, E::InputTrianglesAdjacency],
    ),
    (models![Geometry], true, &[E::OutputPoints, E::OutputLineStrip, E::OutputTriangleStrip]),
    (models![MeshEXT], true, &[E::OutputPoints, E::OutputLinesEXT, E::OutputTrianglesEXT]),
    (models![MeshEXT], true, &[E::OutputVertices]),
    (models![MeshEXT], true, &[E::OutputPrimitivesEXT]),
];

/// The models that can have a mode. Like `spirv-val`, this leaves many extensions' modes to any.
fn models_of(mode: E) -> Models {
    match mode {
        E::Invocations | E::InputPoints | E::InputLines | E::InputLinesAdjacency => models![Geometry],
        E::InputTrianglesAdjacency | E::OutputLineStrip | E::OutputTriangleStrip => models![Geometry],
        E::OutputPoints => models![Geometry, MeshNV, MeshEXT],
        E::SpacingEqual | E::SpacingFractionalEven | E::SpacingFractionalOdd => Models::TESSELLATION,
        E::VertexOrderCw | E::VertexOrderCcw | E::PointMode | E::Quads | E::Isolines => Models::TESSELLATION,
        E::Triangles => models![Geometry].or(Models::TESSELLATION),
        E::OutputVertices => models![Geometry, MeshNV, MeshEXT].or(Models::TESSELLATION),
        E::OutputLinesEXT | E::OutputTrianglesEXT | E::OutputPrimitivesEXT => Models::MESH,
        E::QuadDerivativesKHR => models![Fragment, GLCompute],
        E::LocalSize | E::LocalSizeId => models![Kernel].or(workgroup::SHADERS),
        E::LocalSizeHint | E::LocalSizeHintId | E::VecTypeHint | E::ContractionOff => models![Kernel],
        E::PixelCenterInteger | E::OriginUpperLeft | E::OriginLowerLeft | E::EarlyFragmentTests => models![Fragment],
        E::DepthReplacing | E::DepthGreater | E::DepthLess | E::DepthUnchanged => models![Fragment],
        E::PostDepthCoverage | E::EarlyAndLateFragmentTestsAMD | E::StencilRefReplacingEXT => models![Fragment],
        E::RequireFullQuadsKHR => models![Fragment],
        _ if (E::NonCoherentColorAttachmentReadEXT..=E::NonCoherentStencilAttachmentReadEXT).contains(&mode)
            || (E::StencilRefUnchangedFrontAMD..=E::StencilRefLessBackAMD).contains(&mode)
            || INTERLOCKS.contains(&mode) =>
        {
            models![Fragment]
        }
        _ => Models::ALL,
    }
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    // Entry points that share a function and a model are checked once.
    let mut entry_points = SmallVec::<[_; 4]>::from_slice(&module.entry_points);
    entry_points.sort_by_key(|it| (it.function, it.model));
    entry_points.dedup_by_key(|it| (it.function, it.model));
    for inst in module.all_modes() {
        if entry_points.binary_search_by_key(&inst.arg(0), |it| it.function).is_err() {
            report.add(fault!(inst, "mode.target", "{} is not an entry point, so it has no modes", inst.operand(0)));
        }
        report.note(operands(inst));
    }
    let mut fixed_size = None;
    for built_in in workgroup::built_ins(module) {
        report.note(workgroup::size(built_in).map(drop));
        fixed_size = Some(built_in);
    }
    for &entry_point in &entry_points {
        for inst in entry_point.modes(module) {
            report.note(suits_model(inst, entry_point));
        }
        report.note(stated_once(module, entry_point));
        if entry_point.inst(module).code() == Code::EntryPoint {
            report.note(choices(module, entry_point));
            report.note(workgroup::check(module, entry_point, fixed_size));
        }
        report.note(fast_math::conflicts(module, entry_point));
    }
    if module.has(Capability::FloatControls2) {
        report.note(fast_math::decorations(module));
    }
}

fn operands(inst: Inst<'_>) -> Check {
    let (module, mode) = (inst.module, E(inst.arg(1)));
    let takes_ids = mode.entry().is_some_and(|entry| has_id_operand(entry.operands()));
    let code = if takes_ids { Code::ExecutionModeId } else { Code::ExecutionMode };
    ensure!(inst.code() == code, inst, "mode.instruction", "{mode} must be declared by {code}");
    match mode {
        E::FPFastMathDefault => return fast_math::operands(inst),
        E::OpacityMicromapIdKHR => drop(inst.operand_is(2, super::operands::BOOL, OPERAND)?),
        E::OriginLowerLeft | E::PixelCenterInteger if module.is_vulkan() => {
            let vuid = match mode {
                E::OriginLowerLeft => "StandaloneSpirv-OriginLowerLeft-04653",
                _ => "StandaloneSpirv-PixelCenterInteger-04654",
            };
            fail!(inst, ("mode.vulkan", vuid), "Vulkan does not allow {mode}");
        }
        E::LocalSizeId if module.is_vulkan() => {
            let is_allowed = module.is_vulkan_at_least(3) || module.options.allow_local_size_id;
            ensure!(
                is_allowed,
                inst,
                "mode.vulkan",
                "{mode} needs Vulkan 1.3, or maintenance4 and --allow-localsizeid"
            );
        }
        E::TileShadingRateQCOM if module.is_vulkan() => {
            let (x, y) = (inst.arg(2), inst.arg(3));
            let are_powers = x.count_ones() <= 1 && y.count_ones() <= 1;
            ensure!(are_powers, inst, OPERAND, "the rates in x and y must be powers of 2, but are {x} and {y}");
        }
        _ => {}
    }
    match inst.operands_from(2).find(|operand| takes_ids && !operand.is_constant()) {
        Some(operand) => fail!(inst, OPERAND, "{mode} takes constants, unlike {operand}"),
        None => Ok(()),
    }
}

fn suits_model(inst: Inst<'_>, entry_point: EntryPoint) -> Check {
    let (mode, model) = (E(inst.arg(1)), entry_point.model);
    let (allowed, vuid) = match mode {
        E::NonCoherentTileAttachmentReadQCOM if inst.module.is_vulkan() => {
            (models![Fragment], "StandaloneSpirv-Execution-10687")
        }
        E::TileShadingRateQCOM if inst.module.is_vulkan() => (models![GLCompute], "StandaloneSpirv-Execution-10688"),
        _ => (models_of(mode), ""),
    };
    ensure!(allowed.contains(model), inst, (MODEL, vuid), see entry_point, "{mode} is for {allowed}, not for {model}");
    let vuid = match mode {
        E::OutputVertices => "StandaloneSpirv-MeshEXT-07330",
        E::OutputPrimitivesEXT => "StandaloneSpirv-MeshEXT-07331",
        _ => return Ok(()),
    };
    let is_empty = model == M::MeshEXT && inst.module.is_vulkan() && inst.arg(2) == 0;
    ensure!(!is_empty, inst, (OPERAND, vuid), "{mode} of a MeshEXT entry point must be above 0");
    Ok(())
}

fn stated_once(module: &Module<'_>, entry_point: EntryPoint) -> Check {
    let key = |inst: Inst<'_>| {
        let mode = E(inst.arg(1));
        let is_per_type = (E::DenormPreserve..=E::RoundingModeRTZ).contains(&mode)
            || (E::RoundingModeRTPINTEL..=E::FloatingPointModeIEEEINTEL).contains(&mode)
            || mode == E::FPFastMathDefault;
        (mode, is_per_type.then(|| inst.arg(2)), inst.offset())
    };
    let mut modes: SmallVec<[_; 8]> = entry_point.modes(module).map(key).collect();
    modes.sort_unstable();
    match modes.windows(2).find(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1)) {
        Some(&[(mode, _, first), (.., second)]) => {
            fail!(module.at(second), "mode.repeated", see module.at(first), "{mode} is already declared")
        }
        _ => Ok(()),
    }
}

fn choices(module: &Module<'_>, entry_point: EntryPoint) -> Check {
    let model = entry_point.model;
    for &(_, is_needed, modes) in CHOICES.iter().filter(|it| it.0.contains(model) && module.has(Capability::Shader)) {
        let mut chosen = entry_point.modes(module).filter(|it| modes.contains(&E(it.arg(1))));
        match (chosen.next(), chosen.next()) {
            (None, _) if is_needed => {
                fail!(entry_point, "mode.missing", "a {model} entry point needs {}", any_of(modes))
            }
            (Some(first), Some(second)) if first.arg(1) != second.arg(1) => return conflict(first, second),
            _ => {}
        }
    }
    Ok(())
}

fn conflict(first: Inst<'_>, second: Inst<'_>) -> Check {
    let (one, other) = (E(first.arg(1)), E(second.arg(1)));
    fail!(second, "mode.conflict", see first, "an entry point cannot have both {one} and {other}")
}
