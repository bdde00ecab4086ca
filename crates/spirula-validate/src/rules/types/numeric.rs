//! Scalars, vectors and matrices.

use spirula_grammar::{Capability as C, Code, ExecutionMode, FPEncoding, Scope};

use super::PART;
use crate::fault::Check;
use crate::module::{Derived, EntryPoint, Inst, Module};
use crate::rules::operands::{INT, INT32, NUMBER};
use crate::rules::shapes::{SCOPE, property};

const WIDTH: &str = "type.width";
const COUNT: &str = "type.count";

const STORES_8_BITS: &[C] =
    &[C::StorageBuffer8BitAccess, C::StoragePushConstant8, C::WorkgroupMemoryExplicitLayout8BitAccessKHR];
const STORES_16_BITS: &[C] = &[
    C::StorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

fn needs(inst: Inst<'_>, capability: C) -> Check {
    ensure!(inst.module.has(capability), inst, "type.capability", "the type {inst} needs the {capability} capability");
    Ok(())
}

pub(super) fn integer(inst: Inst<'_>) -> Check {
    let module = inst.module;
    match inst.arg(0) {
        32 => signedness(inst),
        8 if module.has_any(STORES_8_BITS) => Ok(()),
        8 => needs(inst, C::Int8),
        16 if module.has_any(STORES_16_BITS) || module.has_extension("SPV_AMD_gpu_shader_int16") => Ok(()),
        16 => needs(inst, C::Int16),
        64 => needs(inst, C::Int64),
        1.. if module.has(C::ArbitraryPrecisionIntegersALTERA) => Ok(()),
        4 => needs(inst, C::Int4TypeINTEL),
        width => fail!(inst, WIDTH, "there is no integer type of {width} bits"),
    }
}

/// `spirv-val` asks this of 32-bit integers alone.
fn signedness(inst: Inst<'_>) -> Check {
    let (module, signedness) = (inst.module, inst.arg(1));
    ensure!(signedness <= 1, inst, "type.signedness", "signedness is 0 or 1, not {signedness}");
    ensure!(signedness == 0 || !module.has(C::Kernel), inst, "type.signedness", "a kernel's integers have no sign");
    Ok(())
}

pub(super) fn float(inst: Inst<'_>) -> Check {
    let (module, width) = (inst.module, inst.arg(0));
    if let Some(encoding) = inst.args().get(1).map(|&word| FPEncoding(word)) {
        let bits = match encoding {
            FPEncoding::BFloat16KHR => 16,
            FPEncoding::Float6E2M3EXT | FPEncoding::Float6E3M2EXT => 6,
            FPEncoding::Float4E2M1EXT => 4,
            _ => 8,
        };
        ensure!(width == bits, inst, WIDTH, "a float in {encoding} has {bits} bits, not {width}");
        return Ok(());
    }
    let extensions = ["SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"];
    match width {
        32 => Ok(()),
        16 if module.has(C::Float16Buffer) || module.has_any(STORES_16_BITS) => Ok(()),
        16 if extensions.iter().any(|name| module.has_extension(name)) => Ok(()),
        16 => needs(inst, C::Float16),
        64 => needs(inst, C::Float64),
        _ => fail!(inst, WIDTH, "a float without an encoding has 16, 32 or 64 bits, not {width}"),
    }
}

pub(super) fn vector(inst: Inst<'_>) -> Check {
    const VUID: &str = "StandaloneSpirv-None-12295";
    let (module, component) = (inst.module, inst.type_arg(0));
    let is_allowed = component.is_scalar() || (component.is_pointer() && module.has(C::MaskedGatherScatterINTEL));
    ensure!(is_allowed, inst, PART, "a vector is made of scalars, but {} is not a scalar type", inst.operand(0));
    match inst.arg(1) {
        2..=4 => Ok(()),
        1.. if module.has(C::LongVectorEXT) => Ok(()),
        8 | 16 => needs(inst, C::Vector16).map_err(|fault| fault.with_vuid(VUID)),
        count => fail!(inst, (COUNT, VUID), "a vector cannot have {count} components"),
    }
}

pub(super) fn vector_by_id(inst: Inst<'_>) -> Check {
    let (component, count) = (inst.type_arg(0), inst.operand(1));
    let is_allowed = NUMBER.admits(component) || (component.is_bool() && inst.module.has(C::LongVectorEXT));
    ensure!(is_allowed, inst, PART, "this vector is made of numbers, but {} is not a number type", inst.operand(0));
    inst.operand_is(1, INT32, COUNT)?;
    let is_allowed = count.is_constant() && count.int_value() != Some(0);
    ensure!(is_allowed, inst, COUNT, "the component count {count} must be a constant other than 0");
    Ok(())
}

pub(super) fn matrix(inst: Inst<'_>) -> Check {
    let (column, count) = (inst.type_arg(0), inst.arg(1));
    let is_allowed = column.code() == Code::TypeVector && column.has_float_components();
    ensure!(is_allowed, inst, PART, "a matrix is made of vectors of floats, unlike {}", inst.operand(0));
    ensure!((2..=4).contains(&count), inst, COUNT, "a matrix has 2, 3 or 4 columns, not {count}");
    Ok(())
}

pub(super) fn cooperative_matrix(inst: Inst<'_>) -> Check {
    let (module, component) = (inst.module, inst.type_arg(0));
    ensure!(NUMBER.admits(component), inst, PART, "a cooperative matrix is made of numbers, not {}", inst.operand(0));
    match component.encoding() {
        Some(FPEncoding::BFloat16KHR) => needs(inst, C::BFloat16CooperativeMatrixKHR)?,
        Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => needs(inst, C::Float8CooperativeMatrixEXT)?,
        _ => {}
    }
    for (index, operand) in inst.operands_from(0).enumerate().skip(1) {
        let is_allowed = operand.is_constant() && INT.admits(operand.ty());
        let name = inst.arg_name(index);
        ensure!(is_allowed, inst, "type.matrix-shape", "{name} must be an integer constant, unlike {operand}");
    }
    let scope = property(module.ty(inst.id()), SCOPE).map(|scope| Scope(scope as u32));
    match scope {
        Some(Scope::Workgroup) => follows_workgroup_size(inst),
        Some(Scope::Subgroup) | None => Ok(()),
        Some(scope) => {
            let rule = ("type.matrix-scope", "StandaloneSpirv-Scope-12243");
            fail!(inst, rule, "the scope of a cooperative matrix is Subgroup or Workgroup, not {scope}")
        }
    }
}

/// What a matrix that spans a workgroup needs to know of all entry points.
struct WorkgroupSizes {
    /// One that states no size.
    unknown: Option<EntryPoint>,
    /// The offset of the last constant in any `LocalSizeId`.
    last: u32,
}

impl Derived for WorkgroupSizes {
    fn derive(module: &Module<'_>) -> Self {
        let entry_points = || module.entry_points.iter().copied();
        let modes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId];
        let unknown = entry_points().find(|it| !modes.iter().any(|&mode| it.has_mode(module, mode)));
        let by_id = entry_points().filter_map(|it| it.mode(module, ExecutionMode::LocalSizeId));
        Self { unknown, last: by_id.flat_map(|mode| mode.operands_from(2)).map(Inst::offset).max().unwrap_or(0) }
    }
}

fn follows_workgroup_size(inst: Inst<'_>) -> Check {
    let (sizes, rule) = (inst.module.derived::<WorkgroupSizes>(), "type.matrix-scope");
    if let Some(entry_point) = sizes.unknown {
        fail!(inst, rule, see entry_point, "{inst} spans a workgroup, so each entry point needs a local size");
    }
    let last = inst.module.at(sizes.last);
    ensure!(sizes.last < inst.offset(), inst, rule, "{inst} spans a workgroup, so it must follow the size {last}");
    Ok(())
}
