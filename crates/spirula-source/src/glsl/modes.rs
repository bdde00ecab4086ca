//! Execution modes.

use spirula_grammar::{BuiltIn, Decoration, ExecutionMode as M, ExecutionModel as Stage};
use spirula_ir::{ConstantKind, EntryPoint, Error, Module, Operand};

use super::Printer;
use super::declarations::Qualifier;
use super::extensions::Feature;
use super::features as f;
use super::ray_tracing::{is_ray_stage, ray_feature};
use crate::bindings;
use crate::print::INT;
use crate::print::prelude::*;

/// The line that a mode with no parameters becomes, and what it needs.
fn spelling(mode: M) -> Option<(&'static str, &'static Feature)> {
    Some(match mode {
        // These are implied, or follow from the qualifiers of variables.
        M::OriginUpperLeft | M::DepthReplacing | M::StencilRefReplacingEXT | M::Xfb => ("", f::ALWAYS),
        M::LocalSize | M::LocalSizeId => ("", f::ALWAYS),
        M::EarlyFragmentTests => ("layout(early_fragment_tests) in;\n", f::EARLY_TESTS),
        M::PostDepthCoverage => ("layout(post_depth_coverage) in;\n", f::POST_DEPTH_COVERAGE),
        M::DepthGreater => ("layout(depth_greater) out float gl_FragDepth;\n", f::DEPTH_HINTS),
        M::DepthLess => ("layout(depth_less) out float gl_FragDepth;\n", f::DEPTH_HINTS),
        M::DepthUnchanged => ("layout(depth_unchanged) out float gl_FragDepth;\n", f::DEPTH_HINTS),
        M::PixelInterlockOrderedEXT => ("layout(pixel_interlock_ordered) in;\n", f::INTERLOCK),
        M::PixelInterlockUnorderedEXT => ("layout(pixel_interlock_unordered) in;\n", f::INTERLOCK),
        M::SampleInterlockOrderedEXT => ("layout(sample_interlock_ordered) in;\n", f::INTERLOCK),
        M::SampleInterlockUnorderedEXT => ("layout(sample_interlock_unordered) in;\n", f::INTERLOCK),
        M::DerivativeGroupQuadsKHR => ("layout(derivative_group_quadsNV) in;\n", f::COMPUTE_DERIVATIVES),
        M::DerivativeGroupLinearKHR => ("layout(derivative_group_linearNV) in;\n", f::COMPUTE_DERIVATIVES),
        _ => return None,
    })
}

/// The qualifier that a mode about primitives is in this stage, and whether it is one of the inputs.
fn primitive_qualifier(mode: M, stage: Stage) -> Option<(&'static str, bool)> {
    const IN: bool = true;
    const OUT: bool = false;
    Some(match (stage, mode) {
        (Stage::TessellationControl, M::OutputVertices) => ("vertices", OUT),
        (Stage::TessellationEvaluation | Stage::Geometry, M::Triangles) => ("triangles", IN),
        (Stage::TessellationEvaluation, M::Quads) => ("quads", IN),
        (Stage::TessellationEvaluation, M::Isolines) => ("isolines", IN),
        (Stage::TessellationEvaluation, M::SpacingEqual) => ("equal_spacing", IN),
        (Stage::TessellationEvaluation, M::SpacingFractionalEven) => ("fractional_even_spacing", IN),
        (Stage::TessellationEvaluation, M::SpacingFractionalOdd) => ("fractional_odd_spacing", IN),
        (Stage::TessellationEvaluation, M::VertexOrderCw) => ("cw", IN),
        (Stage::TessellationEvaluation, M::VertexOrderCcw) => ("ccw", IN),
        (Stage::TessellationEvaluation, M::PointMode) => ("point_mode", IN),
        (Stage::Geometry, M::InputPoints) => ("points", IN),
        (Stage::Geometry, M::InputLines) => ("lines", IN),
        (Stage::Geometry, M::InputLinesAdjacency) => ("lines_adjacency", IN),
        (Stage::Geometry, M::InputTrianglesAdjacency) => ("triangles_adjacency", IN),
        (Stage::Geometry, M::Invocations) => ("invocations", IN),
        (Stage::Geometry, M::OutputLineStrip) => ("line_strip", OUT),
        (Stage::Geometry, M::OutputTriangleStrip) => ("triangle_strip", OUT),
        (Stage::Geometry | Stage::MeshEXT, M::OutputPoints) => ("points", OUT),
        (Stage::Geometry | Stage::MeshEXT, M::OutputVertices) => ("max_vertices", OUT),
        (Stage::MeshEXT, M::OutputLinesEXT) => ("lines", OUT),
        (Stage::MeshEXT, M::OutputTrianglesEXT) => ("triangles", OUT),
        (Stage::MeshEXT, M::OutputPrimitivesEXT) => ("max_primitives", OUT),
        _ => return None,
    })
}

pub(super) fn stage_feature(module: &Module, entry: &EntryPoint) -> Result<&'static Feature, Error> {
    Ok(match entry.stage {
        Stage::Vertex | Stage::Fragment => f::ALWAYS,
        Stage::GLCompute => f::COMPUTE,
        Stage::Geometry => f::GEOMETRY,
        Stage::TessellationControl | Stage::TessellationEvaluation => f::TESSELLATION,
        Stage::TaskEXT | Stage::MeshEXT => f::MESH,
        stage if is_ray_stage(stage) => ray_feature(module, stage),
        stage => {
            return Err(
                Error::unsupported(format!("the GLSL back end does not support the {stage} stage")).at(entry.offset)
            );
        }
    })
}

/// One dimension of the workgroup.
#[derive(Clone, Copy)]
struct Axis {
    size: u64,
    id: Option<u32>,
}

impl Printer<'_> {
    pub(super) fn has_workgroup(&self) -> bool {
        matches!(self.entry.stage, Stage::GLCompute | Stage::TaskEXT | Stage::MeshEXT)
    }

    pub(super) fn modes(&mut self) {
        self.state.out.offset = self.entry.offset;
        if self.has_workgroup() {
            self.workgroup_size();
        }
        if !matches!(self.entry.stage, Stage::Vertex | Stage::Fragment | Stage::GLCompute) {
            self.primitive_modes();
        }
        for &(mode, operands) in &self.module.functions[self.entry.function].modes {
            match spelling(mode) {
                // It is a promise, and changes no result.
                Some((_, feature))
                    if (M::DepthGreater..=M::DepthUnchanged).contains(&mode) && !self.profile.has(feature) => {}
                Some((line, feature)) => {
                    self.require(feature);
                    self.put(line);
                }
                None if primitive_qualifier(mode, self.entry.stage).is_some() => {}
                None => self.raw_mode(mode, self.module.list(operands)),
            }
        }
    }

    fn primitive_modes(&mut self) {
        let (module, stage) = (self.module, self.entry.stage);
        let mut sides = [Vec::new(), Vec::new()];
        for &(mode, operands) in &module.functions[self.entry.function].modes {
            let number = module.list(operands).first().and_then(|it| it.literal());
            if let Some((word, is_input)) = self.primitive_word(mode, stage)
                && (mode, number) != (M::Invocations, Some(1))
            {
                self.require_if(mode == M::Invocations, f::GEOMETRY_INSTANCES);
                let qualifier = if number.is_some() { Qualifier::Number(word, number) } else { Qualifier::Word(word) };
                sides[usize::from(!is_input)].push(qualifier);
            }
        }
        for (mut qualifiers, end) in sides.into_iter().zip(["in;\n", "out;\n"]).filter(|it| !it.0.is_empty()) {
            qualifiers.sort_by_key(|it| matches!(it, Qualifier::Number(..)));
            self.layout(qualifiers);
            self.put(end);
        }
        self.check_tessellation_modes();
    }

    /// OpenGL's tessellation domain has its origin at the other corner, which reverses the order of vertices.
    fn primitive_word(&self, mode: M, stage: Stage) -> Option<(&'static str, bool)> {
        let mode = match mode {
            M::VertexOrderCw if self.profile.is_open_gl() => M::VertexOrderCcw,
            M::VertexOrderCcw if self.profile.is_open_gl() => M::VertexOrderCw,
            _ => mode,
        };
        primitive_qualifier(mode, stage)
    }

    /// SPIR-V lets either stage set up the tessellator. In GLSL only the second does, and it has defaults.
    fn check_tessellation_modes(&mut self) {
        let modes = &self.module.functions[self.entry.function].modes;
        let has = |choices: &[M]| modes.iter().any(|it| choices.contains(&it.0));
        match self.entry.stage {
            Stage::TessellationControl => {
                let words = modes.iter().filter_map(|it| self.primitive_word(it.0, Stage::TessellationEvaluation));
                let words = words.map(|it| it.0).collect::<Vec<_>>().join(", ");
                if !words.is_empty() {
                    self.warn(format!(
                        "GLSL sets up the tessellator in the evaluation shader, which needs `layout({words}) in;`"
                    ));
                }
            }
            Stage::TessellationEvaluation if !has(&[M::Triangles, M::Quads, M::Isolines]) => {
                self.refuse("an evaluation shader that leaves the kind of patch to the control shader");
            }
            Stage::TessellationEvaluation
                if !has(&[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd])
                    || !has(&[M::VertexOrderCw, M::VertexOrderCcw, M::Isolines, M::PointMode]) =>
            {
                let warning = "the spacing or vertex order is left to the control shader, but GLSL assumes \
                    `equal_spacing` and `ccw`: add the layout that the control shader's conversion names";
                self.warn(warning);
            }
            _ => {}
        }
    }

    /// GLSL has no words for these modes, but it can pass them through.
    fn raw_mode(&mut self, mode: M, operands: &[Operand]) {
        let is_tessellation = [Stage::TessellationControl, Stage::TessellationEvaluation];
        let is_other_stages = is_tessellation.contains(&self.entry.stage)
            && is_tessellation.iter().any(|&stage| primitive_qualifier(mode, stage).is_some());
        if is_other_stages && self.profile.is_open_gl() {
            return;
        }
        let passes = is_other_stages
            || (M::DenormPreserve..=M::RoundingModeRTZ).contains(&mode)
            || matches!(
                mode,
                M::MaximallyReconvergesKHR
                    | M::SubgroupUniformControlFlowKHR
                    | M::QuadDerivativesKHR
                    | M::RequireFullQuadsKHR
            );
        let Some(entry) = mode.entry().filter(|_| passes) else {
            return self.refuse(format_args!("the execution mode {mode}"));
        };
        self.require(f::INTRINSICS);
        self.put("spirv_execution_mode(");
        self.requirements(entry);
        self.commas([mode.0].into_iter().chain(operands.iter().filter_map(|it| it.literal())), |this, word| {
            this.state.out.number(word)
        });
        self.put(&format!("); // {mode}\n"));
    }

    /// The built-in constant takes precedence over the modes.
    fn workgroup_axes(&self) -> Option<[Axis; 3]> {
        let module = self.module;
        let built_in =
            module.constants.values().find(|it| module.built_in(it.decorations) == Some(BuiltIn::WorkgroupSize));
        let mode = |mode| module.mode(self.entry.function, mode);
        let sizes =
            built_in.map(|it| module.list(it.kind.operands())).or(mode(M::LocalSizeId)).or(mode(M::LocalSize))?;
        let axis = |size: Operand| match size {
            Operand::Literal(size) => Some(Axis { size: size.into(), id: None }),
            _ => {
                let data = module.constants[size.constant()?];
                let id = module.decoration_number(data.decorations, Decoration::SpecId);
                Some(Axis {
                    size: module.default_bits(size.constant()?)?,
                    id: id.filter(|_| matches!(data.kind, ConstantKind::Specializable(_))),
                })
            }
        };
        let &[x, y, z] = sizes else { return None };
        Some([axis(x)?, axis(y)?, axis(z)?])
    }

    fn workgroup_size(&mut self) {
        let Some(axes) = self.workgroup_axes() else {
            return self.refuse("a workgroup size that is missing or is an expression");
        };
        let words = [
            ["local_size_x", "local_size_x_id"],
            ["local_size_y", "local_size_y_id"],
            ["local_size_z", "local_size_z_id"],
        ];
        if self.profile.is_open_gl() {
            self.put("layout(");
            self.commas(axes.into_iter().zip(words), |this, (axis, [word, _])| {
                this.put(word);
                this.put(" = ");
                match axis.id {
                    Some(id) => this.specialization_macro(id, INT, axis.size),
                    None => this.state.out.number(axis.size),
                }
            });
            return self.put(") in;\n");
        }
        self.state
            .bindings
            .constants
            .extend(axes.iter().filter_map(|axis| Some(bindings::Constant::new(axis.id?, None))));
        let qualifiers = |(axis, [size, id]): (Axis, [_; 2])| {
            [Qualifier::Number(size, Some(axis.size as u32)), Qualifier::Number(id, axis.id)]
        };
        self.layout(axes.into_iter().zip(words).flat_map(qualifiers));
        self.put("in;\n");
        self.state.symbols.workgroup_ids = axes.map(|axis| Some((axis.id?, axis.size)));
    }

    /// The dimension of the workgroup that a specialization id sets, and its default.
    pub(super) fn workgroup_axis(&self, id: u32) -> Option<(usize, u64)> {
        let mut axes = self.state.symbols.workgroup_ids.iter().enumerate();
        axes.find_map(|(index, axis)| axis.filter(|axis| axis.0 == id).map(|axis| (index, axis.1)))
    }
}
