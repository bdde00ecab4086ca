//! Built-in variables.

use spirula_grammar::{BuiltIn as B, Capability, ExecutionMode as M, ExecutionModel as Stage};
use spirula_ir::Operand;

use super::interface::{Leaf, Qualities};
use super::{Printer, helpers};
use crate::print::prelude::*;
use crate::print::{BOOL, FLOAT, Precedence, Shape, UINT};

/// Metal clips against at most this many planes.
const MAX_CLIP_DISTANCES: u32 = 8;

/// The attribute that gives an input, and its type.
#[rustfmt::skip]
fn input(built_in: B, stage: Stage) -> Option<(&'static str, Shape)> {
    let has_group = !matches!(stage, Stage::Vertex | Stage::Fragment);
    Some(match built_in {
        B::VertexIndex => ("vertex_id", UINT),
        B::InstanceIndex => ("instance_id", UINT),
        B::BaseVertex => ("base_vertex", UINT),
        B::BaseInstance => ("base_instance", UINT),
        B::ViewIndex if !has_group => ("amplification_id", UINT),
        B::FragCoord => ("position", FLOAT.times(4)),
        B::FrontFacing => ("front_facing", BOOL),
        B::PointCoord => ("point_coord", FLOAT.times(2)),
        B::SampleId => ("sample_id", UINT),
        B::PrimitiveId => ("primitive_id", UINT),
        B::Layer => ("render_target_array_index", UINT),
        B::ViewportIndex => ("viewport_array_index", UINT),
        B::GlobalInvocationId => ("thread_position_in_grid", UINT.times(3)),
        B::LocalInvocationId => ("thread_position_in_threadgroup", UINT.times(3)),
        B::LocalInvocationIndex => ("thread_index_in_threadgroup", UINT),
        B::WorkgroupId => ("threadgroup_position_in_grid", UINT.times(3)),
        B::NumWorkgroups => ("threadgroups_per_grid", UINT.times(3)),
        B::WorkgroupSize => ("threads_per_threadgroup", UINT.times(3)),
        B::SubgroupId => ("simdgroup_index_in_threadgroup", UINT),
        B::NumSubgroups => ("simdgroups_per_threadgroup", UINT),
        B::SubgroupSize if stage != Stage::Vertex => ("threads_per_simdgroup", UINT),
        B::SubgroupLocalInvocationId if stage != Stage::Vertex => ("thread_index_in_simdgroup", UINT),
        _ => return None,
    })
}

impl Printer<'_> {
    /// Writes the name of the entry function's parameter with this attribute, and has it declared.
    pub(super) fn system_value(&mut self, attribute: &'static str, shape: Shape) {
        self.ask_for(attribute, shape);
        self.put_all(["spirula_", attribute]);
    }

    pub(super) fn ask_for(&mut self, attribute: &'static str, shape: Shape) {
        if self.state.system_values.iter().all(|it| it.0 != attribute) {
            self.state.system_values.push((attribute, shape));
        }
    }

    pub(super) fn has_mode(&self, mode: M) -> bool {
        self.module.mode(self.entry.function, mode).is_some()
    }

    /// Whether the code reaches it. A block has members that its shader neither touches nor may.
    pub(super) fn is_used(&self, leaf: &Leaf) -> bool {
        let declares = |capability| self.module.declared_capabilities.contains(&capability);
        match leaf.built_in {
            Some(built_in) if leaf.path.is_empty() || self.state.used_built_ins.contains(&built_in) => true,
            _ if !self.state.uses_whole_block => false,
            Some(B::ClipDistance) => declares(Capability::ClipDistance),
            Some(B::CullDistance) => declares(Capability::CullDistance),
            _ => true,
        }
    }

    fn clip_count(&mut self, leaf: &Leaf) -> u32 {
        let count = self.module.part_count(leaf.ty).filter(|&it| it <= MAX_CLIP_DISTANCES);
        count.unwrap_or_else(|| {
            self.refuse("more than eight clip distances");
            0
        })
    }

    /// The fields of a built-in input that is no parameter.
    pub(super) fn input_fields(&mut self, leaf: &Leaf) {
        match leaf.built_in {
            Some(B::ClipDistance) => self.clip_fields(leaf),
            Some(B::BaryCoordKHR) => self.line("float3 weights [[barycentric_coord, center_perspective]];"),
            Some(B::BaryCoordNoPerspKHR) => {
                self.line("float3 linear_weights [[barycentric_coord, center_no_perspective]];")
            }
            _ => {}
        }
    }

    /// Metal does not pass clip distances on to the fragment function, so they are also varyings.
    fn clip_fields(&mut self, leaf: &Leaf) {
        (0..self.clip_count(leaf))
            .for_each(|index| self.line(format_args!("float clip{index} [[user(clip{index})]];")));
    }

    pub(super) fn read_built_in(&mut self, leaf: &Leaf, is_per_sample: bool) {
        let (Some(built_in), shape) = (leaf.built_in, self.shape(leaf.ty)) else { return };
        self.state.out.offset = self.module.globals[leaf.global].offset;
        self.set_input(leaf);
        match built_in {
            // Metal's position is always that of the pixel's centre.
            B::FragCoord if is_per_sample => {
                self.system_value("position", FLOAT.times(4));
                self.put(" + float4(");
                self.sample_position();
                self.put(" - 0.5f, 0.0f, 0.0f)");
            }
            _ if let Some((attribute, own)) = input(built_in, self.entry.stage) => {
                self.convert(own, shape, Precedence::Lowest, |this, _| this.system_value(attribute, own))
            }
            B::SamplePosition => self.sample_position(),
            B::DeviceIndex => self.zero(leaf.ty, Precedence::Lowest),
            B::HelperInvocation => self.put("simd_is_helper_thread()"),
            B::BaryCoordKHR => self.put("stage_input.weights"),
            B::BaryCoordNoPerspKHR => self.put("stage_input.linear_weights"),
            B::SampleMask => {
                let element = self.shape(self.module.innermost_element(leaf.ty));
                self.put("{");
                self.construct(element, |this| this.system_value("sample_mask", UINT));
                self.put("}");
            }
            B::ClipDistance => {
                let count = self.clip_count(leaf);
                self.put("{");
                self.commas(0..count, |this, index| this.put(&format!("stage_input.clip{index}")));
                self.put("}");
            }
            _ if (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in) && self.entry.stage != Stage::Vertex => {
                self.lane_mask(built_in, shape)
            }
            _ => self.refuse(format_args!("the built-in input {built_in}")),
        }
        self.put(";\n");
    }

    fn sample_position(&mut self) {
        self.put("get_sample_position");
        self.group(true, |this| this.system_value("sample_id", UINT));
    }

    /// Each mask is the lanes below one limit, less those below another.
    fn lane_mask(&mut self, built_in: B, shape: Shape) {
        let [own, next, all] =
            [("thread_index_in_simdgroup", ""), ("thread_index_in_simdgroup", " + 1u"), ("threads_per_simdgroup", "")];
        let limits: &[_] = match built_in {
            B::SubgroupEqMask => &[next, own],
            B::SubgroupGeMask => &[all, own],
            B::SubgroupGtMask => &[all, next],
            B::SubgroupLeMask => &[next],
            _ => &[own],
        };
        self.convert(UINT.times(4), shape, Precedence::Lowest, |this, _| {
            this.put("uint4(as_type<uint2>(");
            for (index, &(attribute, more)) in limits.iter().enumerate() {
                this.put(if index > 0 { " - " } else { "" });
                this.helper(helpers::LANES_BELOW);
                this.put("(");
                this.system_value(attribute, UINT);
                this.put_all([more, ")"]);
            }
            this.put("), 0u, 0u)");
        });
    }

    /// The field's name, its attribute and its type. `None` for what is left out.
    fn output(&mut self, leaf: &Leaf) -> Option<(&'static str, &'static str, Shape)> {
        let is_mesh = self.entry.stage == Stage::MeshEXT;
        let (attribute, shape) = match leaf.built_in? {
            B::Position if leaf.qualities.contains(Qualities::INVARIANT) => {
                self.state.is_invariant = true;
                ("position, invariant", FLOAT.times(4))
            }
            B::Position => ("position", FLOAT.times(4)),
            B::PointSize => ("point_size", FLOAT),
            B::Layer => ("render_target_array_index", UINT),
            B::ViewportIndex => ("viewport_array_index", UINT),
            B::PrimitiveId if is_mesh => ("primitive_id", UINT),
            B::CullPrimitiveEXT => ("primitive_culled", BOOL),
            B::SampleMask => ("sample_mask", UINT),
            // Vulkan ignores these after early tests, and Metal forbids them.
            B::FragDepth | B::FragStencilRefEXT if self.has_mode(M::EarlyFragmentTests) => return None,
            B::FragDepth if self.has_mode(M::DepthGreater) => ("depth(greater)", FLOAT),
            B::FragDepth if self.has_mode(M::DepthLess) => ("depth(less)", FLOAT),
            B::FragDepth => ("depth(any)", FLOAT),
            B::FragStencilRefEXT => ("stencil", UINT),
            built_in => {
                self.state.out.offset = self.module.globals[leaf.global].offset;
                self.refuse(format_args!("the built-in output {built_in}"));
                return None;
            }
        };
        Some((attribute.split([',', '(']).next()?, attribute, shape))
    }

    pub(super) fn output_fields(&mut self, leaf: &Leaf) {
        if leaf.built_in == Some(B::ClipDistance) {
            let count = self.clip_count(leaf);
            self.line(format_args!("float clip_distance [[clip_distance]] [{count}];"));
            self.clip_fields(leaf);
        } else if let Some((name, attribute, shape)) = self.output(leaf) {
            self.state.out.indent();
            self.shape_name(shape);
            self.put_all([" ", name, " [[", attribute, "]];\n"]);
        }
    }

    pub(super) fn write_built_in(&mut self, holder: &str, leaf: &Leaf) {
        if leaf.built_in == Some(B::ClipDistance) {
            for index in 0..self.clip_count(leaf) {
                let source = self.spelled(|this| this.leaf(leaf));
                self.line(format_args!("{holder}clip_distance[{index}] = {holder}clip{index} = {source}[{index}];"));
            }
        } else if let Some((name, _, shape)) = self.output(leaf) {
            let element = self.module.innermost_element(leaf.ty);
            self.state.out.indent();
            self.put_all([holder, name, " = "]);
            self.convert(self.shape(element), shape, Precedence::Lowest, |this, _| {
                this.leaf(leaf);
                if element != leaf.ty {
                    this.parts(leaf.ty, &[Operand::Literal(0)]);
                }
            });
            self.put(";\n");
            if name == "position" && self.state.flips_y {
                self.line(format_args!("{holder}position.y = -{holder}position.y;"));
            }
        }
    }
}
