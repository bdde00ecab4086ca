//! That the module's version, extensions and capabilities allow each opcode and enumerant, as the grammar says.

use std::fmt;

use spirula_grammar::{Availability, BuiltIn, Capability, Code, Decoration, GroupOperation, OperandKind};

use crate::fault::{Check, any_of};
use crate::module::{Inst, Module};

pub(super) fn opcode(inst: Inst<'_>) -> Check {
    let code = inst.code();
    let is_reserved =
        (Code::ImageSparseSampleProjImplicitLod..=Code::ImageSparseSampleProjDrefExplicitLod).contains(&code);
    ensure!(!is_reserved, inst, "availability.reserved", "{code} is reserved, and no module may use it");
    let Some(needs) = code.entry().map(|entry| entry.availability()) else { return Ok(()) };
    let is_exempt = (Code::GroupIAddNonUniformAMD..=Code::GroupSMaxNonUniformAMD).contains(&code)
        && inst.module.has_extension("SPV_AMD_shader_ballot");
    if !is_exempt {
        capabilities(inst, &code, needs)?;
    }
    not_removed(inst, &code, needs)?;
    // A capability has been checked where it is declared, but `Shader` says nothing of this instruction.
    if needs.capabilities.is_empty() || code == Code::TerminateInvocation {
        introduced(inst, &code, needs)
    } else {
        Ok(())
    }
}

#[inline(never)]
pub(super) fn enumerant(inst: Inst<'_>, kind: OperandKind, value: u32) -> Check {
    kind.parts(value).flatten().try_for_each(|entry| {
        let needs = entry.availability();
        let what = fmt::from_fn(|f| write!(f, "the {} {}", kind.name(), entry.name()));
        if !needs.capabilities.is_empty() {
            if is_exempt(inst.module, kind, value) {
                return Ok(());
            }
            // What a capability lists are those that it implies.
            if kind != OperandKind::Capability {
                capabilities(inst, &what, needs)?;
            }
        }
        if kind == OperandKind::Decoration && value == Decoration::FPRoundingMode.0 && inst.module.is_vulkan() {
            let rule = "availability.capability";
            ensure!(
                inst.module.has_any(STORAGE_16_BIT),
                inst,
                rule,
                "{what} needs the capability {}",
                any_of(STORAGE_16_BIT)
            );
        }
        not_removed(inst, &what, needs)?;
        // An enumerant that only a capability brings has no version of its own.
        if needs.min_version.is_none() && needs.extensions.is_empty() { Ok(()) } else { introduced(inst, &what, needs) }
    })
}

const STORAGE_16_BIT: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

fn is_exempt(module: &Module<'_>, kind: OperandKind, value: u32) -> bool {
    match kind {
        // Compilers declare these in `gl_PerVertex` whether or not the shader uses them.
        OperandKind::BuiltIn => {
            matches!(BuiltIn(value), BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
        }
        OperandKind::GroupOperation => {
            value <= GroupOperation::ExclusiveScan.0 && module.has_extension("SPV_AMD_shader_ballot")
        }
        _ => false,
    }
}

#[inline]
fn capabilities(inst: Inst<'_>, what: &dyn fmt::Display, needs: &Availability) -> Check {
    let any = needs.capabilities;
    let rule = "availability.capability";
    ensure!(any.is_empty() || inst.module.has_any(any), inst, rule, "{what} needs the capability {}", any_of(any));
    Ok(())
}

#[inline]
fn not_removed(inst: Inst<'_>, what: &dyn fmt::Display, needs: &Availability) -> Check {
    let version = inst.module.version;
    match needs.max_version.filter(|&last| last < version) {
        Some(last) => {
            fail!(inst, "availability.version", "{what} was removed after SPIR-V {last}, and this is {version}")
        }
        None => Ok(()),
    }
}

#[inline]
fn introduced(inst: Inst<'_>, what: &dyn fmt::Display, needs: &Availability) -> Check {
    let (module, version) = (inst.module, inst.module.version);
    if needs.min_version.is_some_and(|first| first <= version)
        || needs.extensions.iter().any(|it| module.has_extension(it))
    {
        return Ok(());
    }
    let extensions = any_of(needs.extensions);
    Err(match (needs.min_version, needs.extensions) {
        (Some(first), []) => fault!(inst, "availability.version", "{what} needs SPIR-V {first}, and this is {version}"),
        (Some(first), _) => {
            fault!(inst, "availability.extension", "{what} needs the extension {extensions} before SPIR-V {first}")
        }
        (None, []) => fault!(inst, "availability.reserved", "{what} is reserved, and no module may use it"),
        (None, _) => fault!(inst, "availability.extension", "{what} needs the extension {extensions}"),
    })
}
