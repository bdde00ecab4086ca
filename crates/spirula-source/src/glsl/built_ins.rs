//! Built-in variables.

use spirula_grammar::{BuiltIn as B, Decoration, ExecutionModel, StorageClass};
use spirula_ir::{Decorations, Operand, Type};

use super::Printer;
use super::extensions::{BARYCENTRIC, SUBGROUP_BALLOT, SUBGROUP_BASIC};

/// A built-in's name, the sign that GLSL gives it if it is an integer, and its extension.
fn spelling(built_in: B, stage: ExecutionModel) -> Option<(&'static str, Option<bool>, &'static str)> {
    const INT: Option<bool> = Some(true);
    const UINT: Option<bool> = Some(false);
    let is_fragment = stage == ExecutionModel::Fragment;
    let layer_extension = if is_fragment { "" } else { "GL_ARB_shader_viewport_layer_array" };
    Some(match built_in {
        B::Position => ("gl_Position", None, ""),
        B::PointSize => ("gl_PointSize", None, ""),
        B::ClipDistance => ("gl_ClipDistance", None, ""),
        B::CullDistance => ("gl_CullDistance", None, ""),
        B::VertexIndex => ("gl_VertexIndex", INT, ""),
        B::InstanceIndex => ("gl_InstanceIndex", INT, ""),
        B::BaseVertex => ("gl_BaseVertex", INT, ""),
        B::BaseInstance => ("gl_BaseInstance", INT, ""),
        B::DrawIndex => ("gl_DrawID", INT, ""),
        B::PrimitiveId => ("gl_PrimitiveID", INT, ""),
        B::Layer => ("gl_Layer", INT, layer_extension),
        B::ViewportIndex => ("gl_ViewportIndex", INT, layer_extension),
        B::FragCoord => ("gl_FragCoord", None, ""),
        B::PointCoord => ("gl_PointCoord", None, ""),
        B::FrontFacing => ("gl_FrontFacing", None, ""),
        B::SampleId => ("gl_SampleID", INT, ""),
        B::SamplePosition => ("gl_SamplePosition", None, ""),
        B::SampleMask => ("gl_SampleMask", INT, ""),
        B::FragDepth => ("gl_FragDepth", None, ""),
        B::HelperInvocation => ("gl_HelperInvocation", None, ""),
        B::NumWorkgroups => ("gl_NumWorkGroups", UINT, ""),
        B::WorkgroupSize => ("gl_WorkGroupSize", UINT, ""),
        B::WorkgroupId => ("gl_WorkGroupID", UINT, ""),
        B::LocalInvocationId => ("gl_LocalInvocationID", UINT, ""),
        B::GlobalInvocationId => ("gl_GlobalInvocationID", UINT, ""),
        B::LocalInvocationIndex => ("gl_LocalInvocationIndex", UINT, ""),
        B::SubgroupSize => ("gl_SubgroupSize", UINT, SUBGROUP_BASIC),
        B::NumSubgroups => ("gl_NumSubgroups", UINT, SUBGROUP_BASIC),
        B::SubgroupId => ("gl_SubgroupID", UINT, SUBGROUP_BASIC),
        B::SubgroupLocalInvocationId => ("gl_SubgroupInvocationID", UINT, SUBGROUP_BASIC),
        B::SubgroupEqMask => ("gl_SubgroupEqMask", UINT, SUBGROUP_BALLOT),
        B::SubgroupGeMask => ("gl_SubgroupGeMask", UINT, SUBGROUP_BALLOT),
        B::SubgroupGtMask => ("gl_SubgroupGtMask", UINT, SUBGROUP_BALLOT),
        B::SubgroupLeMask => ("gl_SubgroupLeMask", UINT, SUBGROUP_BALLOT),
        B::SubgroupLtMask => ("gl_SubgroupLtMask", UINT, SUBGROUP_BALLOT),
        B::DeviceIndex => ("gl_DeviceIndex", INT, "GL_EXT_device_group"),
        B::ViewIndex => ("gl_ViewIndex", INT, "GL_EXT_multiview"),
        B::PrimitiveShadingRateKHR => ("gl_PrimitiveShadingRateEXT", INT, "GL_EXT_fragment_shading_rate"),
        B::ShadingRateKHR => ("gl_ShadingRateEXT", INT, "GL_EXT_fragment_shading_rate"),
        B::FragStencilRefEXT => ("gl_FragStencilRefARB", INT, "GL_ARB_shader_stencil_export"),
        B::FullyCoveredEXT => ("gl_FragFullyCoveredNV", None, "GL_NV_conservative_raster_underestimation"),
        B::BaryCoordKHR => ("gl_BaryCoordEXT", None, BARYCENTRIC),
        B::BaryCoordNoPerspKHR => ("gl_BaryCoordNoPerspEXT", None, BARYCENTRIC),
        B::FragSizeEXT => ("gl_FragSizeEXT", INT, "GL_EXT_fragment_invocation_density"),
        B::FragInvocationCountEXT => ("gl_FragInvocationCountEXT", INT, "GL_EXT_fragment_invocation_density"),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn built_in(&mut self, built_in: B, class: StorageClass) {
        let Some((name, _, extension)) = spelling(built_in, self.entry.stage) else {
            return self.refuse(format_args!("the built-in {built_in}"));
        };
        self.require(extension);
        self.put(name);
        self.put(if built_in == B::SampleMask && class == StorageClass::Input { "In" } else { "" });
        if !self.state.symbols.built_ins.contains(&built_in) {
            self.state.symbols.built_ins.push(built_in);
        }
    }

    /// The sign that GLSL gives the built-in that a pointer leads into.
    pub(super) fn built_in_sign(&self, pointer: Operand) -> Option<bool> {
        let (Operand::Global(global), first_index) = self.root(pointer) else { return None };
        let member =
            || self.module.members(self.module.contents(global)).get(self.module.number(first_index?)? as usize);
        let built_in = self.module.built_in(self.module.globals[global].decorations);
        spelling(built_in.or_else(|| self.module.built_in(member()?.decorations))?, self.entry.stage)?.1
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
        if !self.state.symbols.built_ins.contains(&built_in) {
            return;
        }
        if has(Decoration::XfbBuffer) && has(Decoration::Offset) {
            return self.refuse("transform feedback of a built-in");
        }
        if matches!(built_in, B::BaryCoordKHR | B::BaryCoordNoPerspKHR)
            && (has(Decoration::Centroid) || has(Decoration::Sample))
        {
            return self.refuse("barycentric coordinates at the centroid or at a sample");
        }
        if matches!(built_in, B::ClipDistance | B::CullDistance) {
            self.put(if class == StorageClass::Input { "in float " } else { "out float " });
            self.built_in(built_in, class);
            self.dimensions(ty);
            self.put(";\n");
        }
        if is_invariant {
            self.put("invariant ");
            self.built_in(built_in, class);
            self.put(";\n");
        }
    }
}
