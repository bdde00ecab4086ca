//! Arrays and structs.

use spirula_grammar::{Capability, Code, Decoration};

use super::value_part;
use crate::fault::Check;
use crate::module::{Derived, Holds, Inst, Module, Type};

const RUNTIME_ARRAY: (&str, &str) = ("type.runtime-array", "StandaloneSpirv-OpTypeRuntimeArray-04680");

pub(super) fn array(inst: Inst<'_>) -> Check {
    let element = value_part(inst, 0)?;
    let is_allowed = element.code() != Code::TypeRuntimeArray || !inst.module.is_vulkan();
    ensure!(is_allowed, inst, RUNTIME_ARRAY, "in Vulkan the runtime array {element} cannot be an array's element");
    if inst.code() == Code::TypeArray { length(inst, inst.operand(1)) } else { Ok(()) }
}

fn length(inst: Inst<'_>, length: Inst<'_>) -> Check {
    let (ty, rule) = (length.ty(), "type.length");
    ensure!(length.is_constant() && ty.is_int(), inst, rule, "the length {length} must be an integer constant");
    let is_positive = length.signed_value().is_none_or(|value| value > 0 || (value < 0 && !ty.is_signed()));
    ensure!(is_positive, inst, rule, "the length {length} must be at least 1");
    Ok(())
}

pub(super) fn structure(inst: Inst<'_>) -> Check {
    let (module, count) = (inst.module, inst.args().len());
    let most = module.options.limits.struct_members;
    ensure!(count <= most as usize, inst, "limit.struct-members", "a struct may have {most} members, not {count}");
    for index in 0..count {
        let member = value_part(inst, index)?;
        if member.code() == Code::TypeRuntimeArray && module.is_vulkan() {
            ensure!(index + 1 == count, inst, RUNTIME_ARRAY, "the runtime array {member} must be the last member");
            let is_block =
                [Decoration::Block, Decoration::BufferBlock].iter().any(|&it| module.is_decorated(inst.id(), it));
            ensure!(is_block, inst, RUNTIME_ARRAY, "a struct that ends in the runtime array {member} must be a block");
        }
        if module.is_vulkan()
            && !module.options.before_hlsl_legalization
            && member.holds(Holds::OPAQUE | Holds::POINTER)
        {
            not_opaque(inst, member)?;
        }
    }
    Ok(())
}

/// For each row, whether the type is or leads to a handle that no struct may hold in Vulkan.
struct Opaque(Vec<bool>);

impl Derived for Opaque {
    fn derive(module: &Module<'_>) -> Self {
        let mut rows = vec![false; module.type_rows()];
        let is_bindless = module.has(Capability::BindlessTextureNV);
        for ty in module.types() {
            rows[ty.row()] = match ty.code() {
                Code::TypeImage | Code::TypeSampler => !is_bindless && !module.has(Capability::DescriptorHeapEXT),
                Code::TypeSampledImage => !is_bindless,
                Code::TypeStruct => ty.members().any(|member| rows[member.row()]),
                _ if ty.is_array() => rows[ty.element().row()],
                Code::TypePointer => rows[ty.pointee().row()],
                _ => ty.holds(Holds::OPAQUE),
            };
        }
        Self(rows)
    }
}

fn not_opaque(inst: Inst<'_>, member: Type<'_>) -> Check {
    let vuid = match inst.module.has(Capability::DescriptorHeapEXT) {
        true => "StandaloneSpirv-DescriptorHeapEXT-11482",
        false => "StandaloneSpirv-None-04667",
    };
    let is_opaque = inst.module.derived::<Opaque>().0[member.row()];
    ensure!(!is_opaque, inst, ("type.opaque-member", vuid), "in Vulkan a struct cannot hold the opaque {member}");
    Ok(())
}

/// The limit on structs within structs. An array between two starts the count again, as in `spirv-val`.
pub(super) fn nesting(module: &Module<'_>) -> Check {
    let most = module.options.limits.struct_depth;
    if module.type_rows() <= most as usize {
        return Ok(());
    }
    let mut depths = vec![0; module.type_rows()];
    for ty in module.types().filter(|ty| ty.is_struct()) {
        let depth = 1 + ty.members().map(|member| depths[member.row()]).max().unwrap_or(0);
        ensure!(depth <= most, ty, "limit.struct-depth", "structs may nest only {most} deep");
        depths[ty.row()] = depth;
    }
    Ok(())
}
