//! Execution modes.

use spirula_grammar::{BuiltIn, Decoration, ExecutionMode as M, ExecutionModel};
use spirula_ir::{ConstantKind, Operand};

use super::Printer;
use super::declarations::Qualifier;
use super::extensions::INTERLOCK;

/// The line that a mode with no parameters becomes, and its extension.
fn spelling(mode: M) -> Option<(&'static str, &'static str)> {
    const DERIVATIVES: &str = "GL_NV_compute_shader_derivatives";
    Some(match mode {
        // These are implied, or follow from the qualifiers of variables.
        M::OriginUpperLeft | M::DepthReplacing | M::StencilRefReplacingEXT | M::Xfb => ("", ""),
        M::LocalSize | M::LocalSizeId => ("", ""),
        M::EarlyFragmentTests => ("layout(early_fragment_tests) in;\n", ""),
        M::PostDepthCoverage => ("layout(post_depth_coverage) in;\n", "GL_ARB_post_depth_coverage"),
        M::DepthGreater => ("layout(depth_greater) out float gl_FragDepth;\n", ""),
        M::DepthLess => ("layout(depth_less) out float gl_FragDepth;\n", ""),
        M::DepthUnchanged => ("layout(depth_unchanged) out float gl_FragDepth;\n", ""),
        M::PixelInterlockOrderedEXT => ("layout(pixel_interlock_ordered) in;\n", INTERLOCK),
        M::PixelInterlockUnorderedEXT => ("layout(pixel_interlock_unordered) in;\n", INTERLOCK),
        M::SampleInterlockOrderedEXT => ("layout(sample_interlock_ordered) in;\n", INTERLOCK),
        M::SampleInterlockUnorderedEXT => ("layout(sample_interlock_unordered) in;\n", INTERLOCK),
        M::DerivativeGroupQuadsKHR => ("layout(derivative_group_quadsNV) in;\n", DERIVATIVES),
        M::DerivativeGroupLinearKHR => ("layout(derivative_group_linearNV) in;\n", DERIVATIVES),
        _ => return None,
    })
}

/// One dimension of the workgroup.
#[derive(Clone, Copy)]
struct Axis {
    size: u64,
    id: Option<u32>,
}

impl Printer<'_> {
    pub(super) fn modes(&mut self) {
        self.state.offset = self.entry.offset;
        if self.entry.stage == ExecutionModel::GLCompute {
            self.workgroup_size();
        }
        for &(mode, operands) in &self.module.functions[self.entry.function].modes {
            match spelling(mode) {
                Some((line, extension)) => {
                    self.require(extension);
                    self.put(line);
                }
                None => self.raw_mode(mode, self.module.list(operands)),
            }
        }
    }

    /// GLSL has no words for these modes, but it can pass them through.
    fn raw_mode(&mut self, mode: M, operands: &[Operand]) {
        let is_float_control = (M::DenormPreserve..=M::RoundingModeRTZ).contains(&mode);
        let passes = is_float_control
            || matches!(
                mode,
                M::MaximallyReconvergesKHR
                    | M::SubgroupUniformControlFlowKHR
                    | M::QuadDerivativesKHR
                    | M::RequireFullQuadsKHR
            );
        let Some(needs) = mode.entry().filter(|_| passes).map(|entry| entry.availability()) else {
            return self.refuse(format_args!("the execution mode {mode}"));
        };
        self.require("GL_EXT_spirv_intrinsics");
        self.put("spirv_execution_mode(");
        let extension = needs
            .extensions
            .first()
            .or(needs.capabilities.first().and_then(|it| it.entry()?.availability().extensions.first()));
        extension.into_iter().for_each(|extension| self.put(&format!("extensions = [\"{extension}\"], ")));
        needs
            .capabilities
            .first()
            .into_iter()
            .for_each(|capability| self.put(&format!("capabilities = [{}], ", capability.0)));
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
