//! Where built-ins come from: Direct3D's system values, or the application.

use spirula_grammar::{BuiltIn as B, ExecutionMode, ExecutionModel};
use spirula_ir::{EntryPoint, Module, Operand};

use crate::ElementType;

/// The warning for a shader that writes the point size.
pub const POINT_SIZE_WARNING: &str = "Direct3D draws each point as one pixel, so the point size is left out";

/// A built-in that Direct3D has as it is.
#[derive(Clone, Copy, Debug)]
pub struct SystemValue {
    /// Its semantic.
    pub semantic: &'static str,
    /// `I1`, `U32` or `F32`.
    pub scalar: ElementType,
    /// Its number of components.
    pub lanes: u32,
    /// Its first shader model, times ten.
    pub model: u8,
}

/// The system value of a built-in, other than the position and the distances.
pub fn system_value(built_in: B, is_output: bool) -> Option<SystemValue> {
    use ElementType::{F32, I1, U32};
    let (semantic, scalar, lanes, model) = match built_in {
        B::VertexIndex => ("SV_VertexID", U32, 1, 51),
        B::InstanceIndex => ("SV_InstanceID", U32, 1, 51),
        B::PrimitiveId => ("SV_PrimitiveID", U32, 1, 51),
        B::InvocationId => ("SV_GSInstanceID", U32, 1, 51),
        B::Layer => ("SV_RenderTargetArrayIndex", U32, 1, 51),
        B::ViewportIndex => ("SV_ViewportArrayIndex", U32, 1, 51),
        B::FrontFacing => ("SV_IsFrontFace", I1, 1, 51),
        B::SampleId => ("SV_SampleIndex", U32, 1, 51),
        B::SampleMask => ("SV_Coverage", U32, 1, 51),
        B::FragDepth => ("SV_Depth", F32, 1, 51),
        B::FragStencilRefEXT => ("SV_StencilRef", U32, 1, 51),
        B::ViewIndex => ("SV_ViewID", U32, 1, 61),
        B::ShadingRateKHR | B::PrimitiveShadingRateKHR => ("SV_ShadingRate", U32, 1, 64),
        B::CullPrimitiveEXT if is_output => ("SV_CullPrimitive", I1, 1, 65),
        B::GlobalInvocationId => ("SV_DispatchThreadID", U32, 3, 51),
        B::LocalInvocationId => ("SV_GroupThreadID", U32, 3, 51),
        B::WorkgroupId => ("SV_GroupID", U32, 3, 51),
        B::LocalInvocationIndex => ("SV_GroupIndex", U32, 1, 51),
        _ => return None,
    };
    Some(SystemValue { semantic, scalar, lanes, model })
}

/// A built-in that the application supplies in a constant buffer.
#[derive(Clone, Copy, Debug)]
pub struct Supplied {
    /// Which one it is.
    pub built_in: B,
    /// Its name in the binding map.
    pub name: &'static str,
    /// The index of its first word.
    pub word: u32,
}

/// The name of that constant buffer.
pub const SUPPLIED_BUFFER: &str = "spirula_built_ins";
/// Its size.
pub const SUPPLIED_BYTES: u32 = 28;
/// What it holds.
pub const SUPPLIED: [Supplied; 4] = [
    Supplied { built_in: B::BaseVertex, name: "spirula_base_vertex", word: 0 },
    Supplied { built_in: B::BaseInstance, name: "spirula_base_instance", word: 1 },
    Supplied { built_in: B::DrawIndex, name: "spirula_draw_index", word: 2 },
    Supplied { built_in: B::NumWorkgroups, name: "spirula_workgroup_count", word: 4 },
];

/// The threads of a group along each axis. Each is at least 1, and their product is small.
///
/// # Errors
///
/// The name of a size that Direct3D does not have.
pub fn workgroup_size(module: &Module, entry: &EntryPoint) -> Result<[u32; 3], String> {
    let constant = module.constants.values().find(|it| module.built_in(it.decorations) == Some(B::WorkgroupSize));
    let mode = |mode| module.mode(entry.function, mode);
    let sizes = constant
        .map(|it| module.list(it.kind.operands()))
        .or(mode(ExecutionMode::LocalSize))
        .or(mode(ExecutionMode::LocalSizeId))
        .unwrap_or_default();
    let number = |&it: &Operand| it.literal().or_else(|| module.default_bits(it.constant()?)?.try_into().ok());
    let sizes: [u32; 3] = std::array::from_fn(|axis| sizes.get(axis).and_then(number).unwrap_or(0));
    let most = if entry.stage == ExecutionModel::GLCompute { 1024 } else { 128 };
    if sizes[2] > 64 || !(1..=most).contains(&sizes.iter().fold(1u32, |all, &it| all.saturating_mul(it))) {
        return Err(format!("a workgroup of {} by {} by {}", sizes[0], sizes[1], sizes[2]));
    }
    Ok(sizes)
}
