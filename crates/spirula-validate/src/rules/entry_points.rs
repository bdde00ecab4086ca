//! Entry points as functions, and the module's addressing and memory models.

use spirula_grammar::{AddressingModel as A, Capability, Code, Decoration, MemoryModel};

use super::InstRule;
use crate::fault::{Check, Place};
use crate::module::{EntryPoint, Inst, Models, Module};
use crate::report::Report;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    match code {
        Code::MemoryModel => Some(memory_model),
        _ => None,
    }
}

fn memory_model(inst: Inst<'_>) -> Check {
    let (module, addressing, memory) = (inst.module, A(inst.arg(0)), MemoryModel(inst.arg(1)));
    ensure!(
        memory == MemoryModel::Vulkan || !module.has(Capability::VulkanMemoryModel),
        inst,
        "memory-model.capability",
        "the capability VulkanMemoryModel needs the Vulkan memory model, not {memory}"
    );
    let rule = "memory-model.environment";
    if module.is_opencl() {
        let is_physical = matches!(addressing, A::Physical32 | A::Physical64);
        ensure!(is_physical, inst, rule, "OpenCL needs Physical32 or Physical64 addressing, not {addressing}");
        ensure!(memory == MemoryModel::OpenCL, inst, rule, "OpenCL needs the OpenCL memory model, not {memory}");
    }
    ensure!(
        !module.is_vulkan() || matches!(addressing, A::Logical | A::PhysicalStorageBuffer64),
        inst,
        (rule, "StandaloneSpirv-None-04635"),
        "Vulkan needs Logical or PhysicalStorageBuffer64 addressing, not {addressing}"
    );
    Ok(())
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if module.entry_points.is_empty() && !module.has_any(&[Capability::Linkage, Capability::GraphARM]) {
        report.add(fault!(
            Place::MODULE,
            "entry-point.missing",
            "a module needs an entry point or the capability Linkage"
        ));
    }
    for entry_point in unconditional(module) {
        report.note(function(module, entry_point));
    }
    if module.has_opcode(Code::FunctionCall) {
        report.note(never_called(module));
    }
    if module.entry_points.len() > 1 {
        report.note(distinct_names(module));
        report.note(one_kind_of_mesh(module));
    }
}

/// Like `spirv-val`, most rules pass over the entry points of function variants.
fn unconditional<'a>(module: &'a Module<'a>) -> impl Iterator<Item = EntryPoint> {
    module.entry_points.iter().copied().filter(|it| it.inst(module).code() == Code::EntryPoint)
}

fn function(module: &Module<'_>, entry_point: EntryPoint) -> Check {
    let (function, model) = (module.def(entry_point.function), entry_point.model);
    ensure!(function.code() == Code::Function, entry_point, "entry-point.function", "{function} is not a function");
    let rule = ("entry-point.signature", "StandaloneSpirv-None-04633");
    ensure!(function.ty().is_void(), entry_point, rule, "{function} is an entry point, so it must return void");
    ensure!(
        models![Kernel].contains(model) || function.operand(1).args().len() == 1,
        entry_point,
        rule,
        "{function} is a {model} entry point, so it cannot have parameters"
    );
    ensure!(
        !module.is_vulkan() || !module.has(Capability::TileShadingQCOM) || models![GLCompute, Fragment].contains(model),
        entry_point,
        ("entry-point.tile-shading", "StandaloneSpirv-TileShadingQCOM-10686"),
        "the capability TileShadingQCOM is for GLCompute and Fragment entry points, not for {model}"
    );
    match module.decoration(function.id(), Decoration::LinkageAttributes) {
        Some(linkage) => {
            fail!(linkage, "linkage.entry-point", "{function} is an entry point, so it cannot have linkage")
        }
        None => Ok(()),
    }
}

fn never_called(module: &Module<'_>) -> Check {
    let mut entered = vec![None; module.functions.len()];
    for &entry_point in &module.entry_points {
        module.function_index(entry_point.function).into_iter().for_each(|index| entered[index] = Some(entry_point));
    }
    for (call, callee) in (0..module.functions.len()).flat_map(|caller| module.calls(caller)) {
        if let Some(entry_point) = entered[callee] {
            let callee = call.operand(0);
            fail!(call, "entry-point.called", see entry_point, "{callee} is an entry point, so it cannot be called");
        }
    }
    Ok(())
}

fn distinct_names(module: &Module<'_>) -> Check {
    let mut names = Vec::from_iter(unconditional(module).map(|it| ((it.model, it.name(module)), it)));
    names.sort_by(|a, b| a.0.cmp(&b.0));
    match names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some([(_, first), ((model, name), second)]) => {
            fail!(*second, "entry-point.name", see first.inst(module), "there is already a {model} entry point called {name:?}")
        }
        _ => Ok(()),
    }
}

fn one_kind_of_mesh(module: &Module<'_>) -> Check {
    let find = |models: Models| module.entry_points.iter().find(|it| models.contains(it.model));
    match (find(models![TaskEXT, MeshEXT]), find(models![TaskNV, MeshNV])) {
        (Some(&ext), Some(&nv)) => fail!(
            nv,
            ("entry-point.mesh-kinds", "StandaloneSpirv-MeshEXT-07102"),
            see ext,
            "a module cannot have both a {} and a {} entry point",
            nv.model,
            ext.model
        ),
        _ => Ok(()),
    }
}
