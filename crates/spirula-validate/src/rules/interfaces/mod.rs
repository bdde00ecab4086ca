//! The variables that an entry point lists and uses.

mod locations;
mod usage;
mod variables;

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, Capability, Decoration as D, StorageClass as S};

use crate::fault::Check;
use crate::module::{EntryPoint, Inst, Module};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if module.entry_points.is_empty() {
        return;
    }
    let mut usage = usage::Usage::new(module);
    let mut listed = Vec::new();
    for &entry_point in &module.entry_points {
        if report.is_full() {
            return;
        }
        listed.clear();
        listed.extend(entry_point.interface(module).iter().map(|&id| module.def(id)));
        for &variable in &listed {
            report.note(may_be_listed(entry_point, variable).and_then(|()| variables::check(entry_point, variable)));
        }
        listed.retain(|it| it.is_variable());
        report.note(single_variables(entry_point, &listed));
        report.note(built_ins(entry_point, &listed));
        report.note(workgroup_blocks(entry_point, &listed));
        report.note(usage.check(entry_point, &mut listed));
        if module.is_vulkan() {
            report.note(locations::check(module, entry_point, &listed));
        }
    }
}

fn may_be_listed(entry_point: EntryPoint, variable: Inst<'_>) -> Check {
    let rule = "interface.variable";
    match variable.storage_class() {
        None | Some(S::Function) => fail!(entry_point, rule, "an interface lists global variables, unlike {variable}"),
        Some(S::Input | S::Output) => Ok(()),
        Some(_) if variable.module.is_at_least(4) => Ok(()),
        Some(class) => fail!(
            entry_point,
            rule,
            "before SPIR-V 1.4 an interface lists only inputs and outputs, but {variable} is in {class}"
        ),
    }
}

/// The storage classes in which an interface can have one variable at most.
fn single_variables(entry_point: EntryPoint, listed: &[Inst<'_>]) -> Check {
    let mut seen = [None; 5];
    for &variable in listed {
        let class = S(variable.arg(0));
        let (index, vuid) = match class {
            S::TaskPayloadWorkgroupEXT => (0, ""),
            _ if !variable.module.is_vulkan() => continue,
            S::PushConstant => (1, "StandaloneSpirv-OpVariable-06673"),
            S::IncomingRayPayloadKHR => (2, "StandaloneSpirv-IncomingRayPayloadKHR-04700"),
            S::HitAttributeKHR => (3, "StandaloneSpirv-HitAttributeKHR-04702"),
            S::IncomingCallableDataKHR => (4, "StandaloneSpirv-IncomingCallableDataKHR-04706"),
            _ => continue,
        };
        if let Some(other) = seen[index].replace(variable) {
            let rule = ("interface.one-variable", vuid);
            fail!(entry_point, rule, "an interface can have one {class} variable, but has {variable} and {other}");
        }
    }
    Ok(())
}

fn built_ins(entry_point: EntryPoint, listed: &[Inst<'_>]) -> Check {
    for (class, vuid) in
        [(S::Input, "StandaloneSpirv-OpEntryPoint-09658"), (S::Output, "StandaloneSpirv-OpEntryPoint-09659")]
    {
        let (mut block, mut found) = (None, SmallVec::<[u32; 16]>::new());
        for &variable in listed.iter().filter(|it| it.arg(0) == class.0) {
            let (module, ty) = (variable.module, variable.data_type());
            let members = if ty.is_struct() { module.decorations(ty.id()) } else { &[] };
            module.spend(members.len())?;
            let before = found.len();
            found.extend(members.iter().filter(|it| it.decoration == D::BuiltIn).map(|it| it.value));
            if found.len() > before {
                let rule = "interface.built-in-block";
                ensure!(
                    module.is_decorated(ty.id(), D::Block),
                    variable,
                    (rule, "StandaloneSpirv-Location-04919"),
                    "{ty} has built-in members, so it must be a Block"
                );
                if let Some(other) = block.replace(variable) {
                    fail!(
                        entry_point,
                        rule,
                        "only one {class} block can hold built-ins, but {variable} and {other} do"
                    );
                }
            }
            found.extend(module.decoration(variable.id(), D::BuiltIn).map(|it| it.value));
        }
        found.sort_unstable();
        if let Some(pair) = found.windows(2).find(|pair| pair[0] == pair[1] && listed[0].module.is_vulkan()) {
            let rule = ("interface.built-in-repeated", vuid);
            fail!(entry_point, rule, "the interface has the {class} built-in {} more than once", BuiltIn(pair[0]));
        }
    }
    Ok(())
}

/// Blocks in workgroup memory all start at the same address.
fn workgroup_blocks(entry_point: EntryPoint, listed: &[Inst<'_>]) -> Check {
    let variables = listed.iter().filter(|it| it.arg(0) == S::Workgroup.0);
    let is_block = |it: &&Inst<'_>| it.module.is_decorated(it.data_type().id(), D::Block);
    let Some(block) = variables.clone().find(is_block) else { return Ok(()) };
    let (module, rule) = (block.module, "interface.workgroup-block");
    let is_allowed = module.has(Capability::WorkgroupMemoryExplicitLayoutKHR);
    ensure!(
        is_allowed,
        *block,
        rule,
        "the Workgroup block {block} needs the capability WorkgroupMemoryExplicitLayoutKHR"
    );
    if module.has(Capability::UntypedPointersKHR) {
        return Ok(());
    }
    let is_alone = variables.clone().nth(1).is_none();
    for variable in variables {
        ensure!(is_block(&variable), entry_point, rule, "{variable} must be a block, since the Workgroup {block} is");
        let is_aliased = is_alone || module.is_decorated(variable.id(), D::Aliased);
        ensure!(is_aliased, entry_point, rule, "{variable} is one of several Workgroup blocks, so it must be Aliased");
    }
    Ok(())
}
