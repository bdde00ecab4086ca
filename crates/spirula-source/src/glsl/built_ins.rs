//! Built-in variables.

use spirula_grammar::{BuiltIn as B, Decoration, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Decorations, Operand, Type};

use super::Printer;
use super::extensions::Feature;
use super::features as f;
use crate::print::prelude::*;

/// A built-in's name, the sign that GLSL gives it if it is an integer, and what it needs.
type Spelling = (&'static str, Option<bool>, &'static Feature);

const INT: Option<bool> = Some(true);
const UINT: Option<bool> = Some(false);

fn spelling(built_in: B, class: StorageClass, stage: Stage) -> Option<Spelling> {
    let is_input = class == StorageClass::Input;
    let is_early = matches!(stage, Stage::Vertex | Stage::TessellationEvaluation);
    Some(match built_in {
        B::Position => ("gl_Position", None, f::ALWAYS),
        B::PointSize if stage == Stage::Vertex => ("gl_PointSize", None, f::ALWAYS),
        B::PointSize if stage == Stage::Geometry => ("gl_PointSize", None, f::GEOMETRY_POINT_SIZE),
        B::PointSize => ("gl_PointSize", None, f::TESSELLATION_POINT_SIZE),
        B::ClipDistance => ("gl_ClipDistance", None, f::CLIP_DISTANCE),
        B::CullDistance => ("gl_CullDistance", None, f::CULL_DISTANCE),
        B::VertexIndex => ("gl_VertexIndex", INT, f::ALWAYS),
        B::InstanceIndex => ("gl_InstanceIndex", INT, f::ALWAYS),
        B::BaseVertex => ("gl_BaseVertex", INT, f::ALWAYS),
        B::BaseInstance => ("gl_BaseInstance", INT, f::ALWAYS),
        B::DrawIndex => ("gl_DrawID", INT, f::DRAW_INDEX),
        B::PrimitiveId if is_input && stage == Stage::Geometry => ("gl_PrimitiveIDIn", INT, f::ALWAYS),
        B::PrimitiveId => ("gl_PrimitiveID", INT, if stage == Stage::Fragment { f::PRIMITIVE_ID } else { f::ALWAYS }),
        B::Layer if is_input => ("gl_Layer", INT, f::LAYER_INPUT),
        B::Layer => ("gl_Layer", INT, if is_early { f::EARLY_LAYER } else { f::ALWAYS }),
        B::ViewportIndex => ("gl_ViewportIndex", INT, if is_early { f::EARLY_LAYER } else { f::VIEWPORTS }),
        B::InvocationId if stage == Stage::Geometry => ("gl_InvocationID", INT, f::GEOMETRY_INSTANCES),
        B::InvocationId => ("gl_InvocationID", INT, f::ALWAYS),
        B::PatchVertices => ("gl_PatchVerticesIn", INT, f::ALWAYS),
        B::TessLevelOuter => ("gl_TessLevelOuter", None, f::ALWAYS),
        B::TessLevelInner => ("gl_TessLevelInner", None, f::ALWAYS),
        B::TessCoord => ("gl_TessCoord", None, f::ALWAYS),
        B::FragCoord => ("gl_FragCoord", None, f::ALWAYS),
        B::PointCoord => ("gl_PointCoord", None, f::ALWAYS),
        B::FrontFacing => ("gl_FrontFacing", None, f::ALWAYS),
        B::SampleId => ("gl_SampleID", INT, f::SAMPLE_VARIABLES),
        B::SamplePosition => ("gl_SamplePosition", None, f::SAMPLE_VARIABLES),
        B::SampleMask => (if is_input { "gl_SampleMaskIn" } else { "gl_SampleMask" }, INT, f::SAMPLE_VARIABLES),
        B::FragDepth => ("gl_FragDepth", None, f::FRAGMENT_DEPTH),
        B::HelperInvocation => ("gl_HelperInvocation", None, f::HELPER_INVOCATION),
        B::NumWorkgroups => ("gl_NumWorkGroups", UINT, f::ALWAYS),
        B::WorkgroupSize => ("gl_WorkGroupSize", UINT, f::ALWAYS),
        B::WorkgroupId => ("gl_WorkGroupID", UINT, f::ALWAYS),
        B::LocalInvocationId => ("gl_LocalInvocationID", UINT, f::ALWAYS),
        B::GlobalInvocationId => ("gl_GlobalInvocationID", UINT, f::ALWAYS),
        B::LocalInvocationIndex => ("gl_LocalInvocationIndex", UINT, f::ALWAYS),
        _ => return extension_spelling(built_in),
    })
}

fn extension_spelling(built_in: B) -> Option<Spelling> {
    Some(match built_in {
        B::SubgroupSize => ("gl_SubgroupSize", UINT, f::SUBGROUP_BASIC),
        B::NumSubgroups => ("gl_NumSubgroups", UINT, f::SUBGROUP_BASIC),
        B::SubgroupId => ("gl_SubgroupID", UINT, f::SUBGROUP_BASIC),
        B::SubgroupLocalInvocationId => ("gl_SubgroupInvocationID", UINT, f::SUBGROUP_BASIC),
        B::SubgroupEqMask => ("gl_SubgroupEqMask", UINT, f::SUBGROUP_BALLOT),
        B::SubgroupGeMask => ("gl_SubgroupGeMask", UINT, f::SUBGROUP_BALLOT),
        B::SubgroupGtMask => ("gl_SubgroupGtMask", UINT, f::SUBGROUP_BALLOT),
        B::SubgroupLeMask => ("gl_SubgroupLeMask", UINT, f::SUBGROUP_BALLOT),
        B::SubgroupLtMask => ("gl_SubgroupLtMask", UINT, f::SUBGROUP_BALLOT),
        B::DeviceIndex => ("gl_DeviceIndex", INT, f::DEVICE_GROUP),
        B::ViewIndex => ("gl_ViewIndex", INT, f::MULTIVIEW),
        B::PrimitiveShadingRateKHR => ("gl_PrimitiveShadingRateEXT", INT, f::SHADING_RATE),
        B::ShadingRateKHR => ("gl_ShadingRateEXT", INT, f::SHADING_RATE),
        B::FragStencilRefEXT => ("gl_FragStencilRefARB", INT, f::STENCIL_EXPORT),
        B::FullyCoveredEXT => ("gl_FragFullyCoveredNV", None, f::FULL_COVERAGE),
        B::BaryCoordKHR => ("gl_BaryCoordEXT", None, f::BARYCENTRIC),
        B::BaryCoordNoPerspKHR => ("gl_BaryCoordNoPerspEXT", None, f::BARYCENTRIC),
        B::FragSizeEXT => ("gl_FragSizeEXT", INT, f::INVOCATION_DENSITY),
        B::FragInvocationCountEXT => ("gl_FragInvocationCountEXT", INT, f::INVOCATION_DENSITY),
        B::PrimitivePointIndicesEXT => ("gl_PrimitivePointIndicesEXT", UINT, f::MESH),
        B::PrimitiveLineIndicesEXT => ("gl_PrimitiveLineIndicesEXT", UINT, f::MESH),
        B::PrimitiveTriangleIndicesEXT => ("gl_PrimitiveTriangleIndicesEXT", UINT, f::MESH),
        B::CullPrimitiveEXT => ("gl_CullPrimitiveEXT", None, f::MESH),
        B::InstanceId => ("gl_InstanceID", INT, f::ALWAYS),
        B::LaunchIdKHR => ("gl_LaunchID*", UINT, f::ALWAYS),
        B::LaunchSizeKHR => ("gl_LaunchSize*", UINT, f::ALWAYS),
        B::WorldRayOriginKHR => ("gl_WorldRayOrigin*", None, f::ALWAYS),
        B::WorldRayDirectionKHR => ("gl_WorldRayDirection*", None, f::ALWAYS),
        B::ObjectRayOriginKHR => ("gl_ObjectRayOrigin*", None, f::ALWAYS),
        B::ObjectRayDirectionKHR => ("gl_ObjectRayDirection*", None, f::ALWAYS),
        B::RayTminKHR => ("gl_RayTmin*", None, f::ALWAYS),
        B::RayTmaxKHR => ("gl_RayTmax*", None, f::ALWAYS),
        B::HitTNV => ("gl_HitT*", None, f::ALWAYS),
        B::InstanceCustomIndexKHR => ("gl_InstanceCustomIndex*", INT, f::ALWAYS),
        B::ObjectToWorldKHR => ("gl_ObjectToWorld*", None, f::ALWAYS),
        B::WorldToObjectKHR => ("gl_WorldToObject*", None, f::ALWAYS),
        B::HitKindKHR => ("gl_HitKind*", UINT, f::ALWAYS),
        B::IncomingRayFlagsKHR => ("gl_IncomingRayFlags*", UINT, f::ALWAYS),
        B::RayGeometryIndexKHR => ("gl_GeometryIndexEXT", INT, f::RAY_TRACING),
        B::CullMaskKHR => ("gl_CullMaskEXT", UINT, f::CULL_MASK),
        B::CurrentRayTimeNV => ("gl_CurrentRayTimeNV", None, f::MOTION_BLUR),
        B::HitTriangleVertexPositionsKHR => ("gl_HitTriangleVertexPositionsEXT", None, f::POSITION_FETCH),
        B::WarpsPerSMNV => ("gl_WarpsPerSMNV", UINT, f::SM_BUILT_INS),
        B::SMCountNV => ("gl_SMCountNV", UINT, f::SM_BUILT_INS),
        B::WarpIDNV => ("gl_WarpIDNV", UINT, f::SM_BUILT_INS),
        B::SMIDNV => ("gl_SMIDNV", UINT, f::SM_BUILT_INS),
        B::CoreIDARM => ("gl_CoreIDARM", UINT, f::CORE_BUILT_INS),
        B::CoreCountARM => ("gl_CoreCountARM", UINT, f::CORE_BUILT_INS),
        B::CoreMaxIDARM => ("gl_CoreMaxIDARM", UINT, f::CORE_BUILT_INS),
        B::WarpIDARM => ("gl_WarpIDARM", UINT, f::CORE_BUILT_INS),
        B::WarpMaxIDARM => ("gl_WarpMaxIDARM", UINT, f::CORE_BUILT_INS),
        _ => return None,
    })
}

impl Printer<'_> {
    /// `vertex` is the first index on the way to it, which matters if GLSL has it in an array of blocks.
    pub(super) fn built_in(&mut self, built_in: B, class: StorageClass, vertex: Option<Operand>) {
        if let Some(array) = self.built_in_array(built_in, class) {
            let Some(vertex) = vertex else { return self.refuse(format_args!("a pointer to every {built_in}")) };
            self.put(array);
            self.vertex_index(vertex);
            self.put(".");
        }
        self.built_in_name(built_in, class);
        if !self.state.symbols.built_ins.contains(&(built_in, class)) {
            self.state.symbols.built_ins.push((built_in, class));
        }
    }

    pub(super) fn built_in_name(&mut self, built_in: B, class: StorageClass) {
        if self.profile.is_open_gl() && self.open_gl_built_in(built_in) {
            return;
        }
        let Some((name, _, feature)) = spelling(built_in, class, self.entry.stage) else {
            return self.refuse(format_args!("the built-in {built_in}"));
        };
        self.require(feature);
        self.ray_word(name);
    }

    /// The sign that GLSL gives the built-in that a pointer leads into.
    pub(super) fn built_in_sign(&self, pointer: Operand) -> Option<bool> {
        let (Operand::Global(global), [first, second]) = self.root(pointer) else { return None };
        let (module, contents) = (self.module, self.module.contents(global));
        let block = module.innermost_element(contents);
        let member =
            || module.members(block).get(module.number(if block == contents { first } else { second }?)? as usize);
        let built_in =
            module.built_in(module.globals[global].decorations).or_else(|| module.built_in(member()?.decorations));
        spelling(built_in?, module.global_class(global), self.entry.stage)?.1
    }

    /// Says of a built-in what its implicit declaration does not: its length, or that it is invariant.
    pub(super) fn redeclare_built_in(
        &mut self,
        built_in: B,
        class: StorageClass,
        ty: Type,
        decorations: [Decorations; 2],
    ) {
        let has = |kind| decorations.iter().any(|&list| self.module.has_decoration(list, kind));
        let is_invariant = class == StorageClass::Output && has(Decoration::Invariant);
        if !self.state.symbols.built_ins.contains(&(built_in, class)) {
            return;
        }
        if has(Decoration::XfbBuffer) && has(Decoration::Offset) {
            return self.refuse("transform feedback of a built-in");
        }
        if decorations
            .iter()
            .any(|&list| self.module.decoration_number(list, Decoration::Stream).is_some_and(|it| it > 0))
        {
            return self.refuse("a built-in in a geometry stream other than the first");
        }
        if matches!(built_in, B::BaryCoordKHR | B::BaryCoordNoPerspKHR)
            && (has(Decoration::Centroid) || has(Decoration::Sample))
        {
            return self.refuse("barycentric coordinates at the centroid or at a sample");
        }
        if self.built_in_array(built_in, class).is_some() {
            return self.note_vertex_member(built_in, class, ty, is_invariant);
        }
        if matches!(built_in, B::ClipDistance | B::CullDistance) {
            self.put(if class == StorageClass::Input { "in float " } else { "out float " });
            self.built_in_name(built_in, class);
            self.dimensions(ty);
            self.put(";\n");
        }
        if is_invariant {
            self.put("invariant ");
            self.built_in_name(built_in, class);
            self.put(";\n");
        }
    }
}
