//! Qualcomm's weighted sampling and block matching, whose textures are decorated and serve nothing else.

use rustc_hash::FxHashSet;
use spirula_grammar::{Code, Decoration};

use super::access::Access;
use crate::fault::Check;
use crate::module::{Inst, Module};
use crate::report::Report;

const OPCODES: [Code; 8] = [
    Code::ImageSampleWeightedQCOM,
    Code::ImageBoxFilterQCOM,
    Code::ImageBlockMatchSSDQCOM,
    Code::ImageBlockMatchSADQCOM,
    Code::ImageBlockMatchWindowSSDQCOM,
    Code::ImageBlockMatchWindowSADQCOM,
    Code::ImageBlockMatchGatherSSDQCOM,
    Code::ImageBlockMatchGatherSADQCOM,
];

pub(super) fn is_processing(code: Code) -> bool {
    OPCODES.contains(&code)
}

/// The loads of the image and of the sampler behind a sampled image. They are one if it is loaded whole.
fn loads(value: Inst<'_>) -> [Inst<'_>; 2] {
    if value.code() == Code::SampledImage { [value.operand(0), value.operand(1)] } else { [value; 2] }
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !OPCODES.iter().any(|&code| module.has_opcode(code)) {
        return;
    }
    let mut reserved = FxHashSet::default();
    for inst in module.instructions().filter(|inst| is_processing(inst.code())) {
        report.note(textures(inst, &mut reserved));
    }
    for inst in module.instructions().filter(|inst| is_ordinary_use(inst.code())) {
        let is_reserved = |load: &Inst<'_>| load.code() == Code::Load && reserved.contains(&load.arg(0));
        if let Some(load) = loads(inst.operand(0)).into_iter().find(is_reserved) {
            let (name, variable) = (inst.name(), load.operand(0));
            report.add(fault!(inst, "image.reserved", "{name} cannot use {variable}, which is for image processing"));
        }
    }
}

fn is_ordinary_use(code: Code) -> bool {
    Access::of(code).is_some() || (Code::Image..=Code::ImageQuerySamples).contains(&code)
}

/// Checks the decorations of an operation's variables, and adds its textures to `reserved`.
fn textures(inst: Inst<'_>, reserved: &mut FxHashSet<u32>) -> Check {
    let mut require = |load: Inst<'_>, decoration: Decoration| -> Check {
        const RULE: &str = "image.processing";
        ensure!(load.code() == Code::Load, inst, RULE, "{load} must be loaded from a variable with {decoration}");
        let variable = load.operand(0);
        let is_decorated = inst.module.is_decorated(variable.id(), decoration);
        ensure!(is_decorated, inst, RULE, "{} needs {variable} to be decorated with {decoration}", inst.name());
        if decoration != Decoration::BlockMatchSamplerQCOM {
            reserved.insert(variable.id());
        }
        Ok(())
    };
    match inst.code() {
        Code::ImageBoxFilterQCOM => Ok(()),
        Code::ImageSampleWeightedQCOM => require(loads(inst.operand(2))[0], Decoration::WeightTextureQCOM),
        code => [0, 2].into_iter().try_for_each(|index| {
            let [image, sampler] = loads(inst.operand(index));
            require(image, Decoration::BlockMatchTextureQCOM)?;
            let has_window = matches!(code, Code::ImageBlockMatchWindowSSDQCOM | Code::ImageBlockMatchWindowSADQCOM);
            if has_window { require(sampler, Decoration::BlockMatchSamplerQCOM) } else { Ok(()) }
        }),
    }
}
