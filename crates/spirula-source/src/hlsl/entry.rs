//! Our `main`, which copies the inputs in, runs the module's entry point, and copies the outputs out.

use spirula_directx::shader::system_values::workgroup_size;
use spirula_grammar::{BuiltIn, ExecutionMode as M, ExecutionModel as Stage, StorageClass};

use super::Printer;
use super::signatures::{Group, Signatures};
use crate::print::Precedence;
use crate::print::prelude::*;

impl Printer<'_> {
    /// The first part of the profile's name, and the stage's first shader model.
    pub(super) fn profile(&mut self) -> (&'static str, u8) {
        match self.entry.stage {
            Stage::Vertex => ("vs", 51),
            Stage::TessellationControl => ("hs", 51),
            Stage::TessellationEvaluation => ("ds", 51),
            Stage::Geometry => ("gs", 51),
            Stage::Fragment => ("ps", 51),
            Stage::GLCompute => ("cs", 51),
            Stage::TaskEXT => ("as", 65),
            Stage::MeshEXT => ("ms", 65),
            stage if (Stage::RayGenerationKHR..=Stage::CallableKHR).contains(&stage) => ("lib", 63),
            stage => {
                self.refuse(format_args!("the stage {stage}"));
                ("lib", 51)
            }
        }
    }

    pub(super) fn has_mode(&self, mode: M) -> bool {
        self.module.mode(self.entry.function, mode).is_some()
    }

    pub(super) fn mode_number(&self, mode: M) -> Option<u32> {
        self.module.number(*self.module.mode(self.entry.function, mode)?.first()?)
    }

    fn check_modes(&mut self) {
        for &(mode, operands) in &self.module.functions[self.entry.function].modes {
            let width = self.module.list(operands).first().and_then(|it| it.literal());
            match mode {
                M::DenormPreserve if width == Some(32) => {
                    self.warn("32-bit denormals are only kept with DXC's `-denorm preserve`")
                }
                M::SignedZeroInfNanPreserve | M::FPFastMathDefault => {
                    self.warn("signed zeros, infinities and NaNs are only kept with the compiler's `-Gis`")
                }
                M::DenormFlushToZero if width != Some(32) => {
                    self.refuse("flushing denormals other than those of 32 bits")
                }
                M::RoundingModeRTZ | M::PixelCenterInteger | M::OriginLowerLeft | M::PostDepthCoverage | M::Xfb => {
                    self.refuse(format_args!("the mode {mode}"))
                }
                _ => {}
            }
        }
    }

    /// Each is at least 1, and their product is small.
    pub(super) fn workgroup_size(&mut self) -> [u32; 3] {
        workgroup_size(self.module, self.entry).unwrap_or_else(|size| {
            self.refuse(size);
            [1; 3]
        })
    }

    /// What every function takes besides its own parameters, or passes on.
    pub(super) fn stage_parameters(&mut self, mut follows: bool, declares: bool) {
        let mut separate = |this: &mut Self| this.put(if std::mem::replace(&mut follows, true) { ", " } else { "" });
        if self.entry.stage == Stage::Geometry {
            separate(self);
            self.put(if declares { self.stream_parameter() } else { "stage_stream" });
        }
        for index in 0..self.state.needs.passed.len() {
            let global = self.state.needs.passed[index];
            separate(self);
            if declares {
                let is_written = !matches!(
                    self.module.global_class(global),
                    StorageClass::HitAttributeKHR | StorageClass::TaskPayloadWorkgroupEXT
                );
                self.put(if is_written { "inout " } else { "" });
                self.payload_declarator(global);
            } else {
                self.global_name(global);
            }
        }
    }

    /// Opens a function whose parameters are these, and then the system values.
    pub(super) fn open_entry(&mut self, head: &str, parameters: &[impl AsRef<str>], all: &Signatures) {
        self.put(head);
        self.put("(");
        let all = parameters.iter().map(Ok).chain(all.group(Group::Parameter).map(Err));
        self.commas(all, |this, parameter| match parameter {
            Ok(text) => this.put(text.as_ref()),
            Err(element) => this.element(element),
        });
        self.put(")");
        self.state.out.open();
    }

    pub(super) fn run_shader(&mut self, all: &Signatures) {
        self.copies(all, Group::Parameter, "", "");
        self.state.out.indent();
        self.put("shader_main");
        self.group(true, |this| this.stage_parameters(false, false));
        self.put(";\n");
    }

    /// Declares `stage_output`, and fills it.
    pub(super) fn gather_outputs(&mut self, all: &Signatures, index: &str) {
        self.state.out.indent();
        self.put("StageOutput stage_output = (StageOutput)0;\n");
        self.copies(all, Group::Output, "stage_output.", index);
    }

    /// Copies in the inputs of each vertex that the variables have room for.
    pub(super) fn spread_inputs(&mut self, all: &Signatures, vertices: u32) {
        let links = || all.links.iter().filter(|it| it.part.group == Group::Input);
        let Some(count) = links().filter_map(|it| self.vertices_of(it.part.global)).min() else { return };
        self.open(format_args!("for (uint stage_index = 0u; stage_index < {}u; stage_index++)", count.min(vertices)));
        self.copies(all, Group::Input, "stage_input[stage_index].", "[stage_index]");
        self.close("\n");
    }

    pub(super) fn main(&mut self, all: &mut Signatures) {
        self.check_modes();
        match self.entry.stage {
            Stage::Vertex | Stage::Fragment => self.plain_main(all),
            Stage::GLCompute | Stage::TaskEXT | Stage::MeshEXT => self.group_main(all),
            Stage::Geometry => self.geometry_main(all),
            Stage::TessellationControl => self.hull_main(all),
            Stage::TessellationEvaluation => self.domain_main(all),
            _ => {
                let (attribute, parameters) = self.ray_head();
                self.line(attribute);
                self.open_entry("void main", &parameters, all);
                self.run_shader(all);
            }
        }
        self.close("\n");
    }

    fn plain_main(&mut self, all: &Signatures) {
        if self.has_mode(M::EarlyFragmentTests) {
            self.line("[earlydepthstencil]");
        }
        let input = all.has(Group::Input).then_some("StageInput stage_input");
        self.open_entry(if all.has(Group::Output) { "StageOutput main" } else { "void main" }, input.as_slice(), all);
        self.copies(all, Group::Input, "stage_input.", "");
        self.run_shader(all);
        if all.has(Group::Output) {
            self.gather_outputs(all, "");
            self.put("    return stage_output;\n");
        }
    }

    fn group_main(&mut self, all: &mut Signatures) {
        let (module, [x, y, z]) = (self.module, self.workgroup_size());
        let is_cleared = |&it: &spirula_ir::Global| {
            module.global_class(it) == StorageClass::Workgroup
                && module.globals[it].initializer.is_some()
                && self.state.symbols.globals[it.index()].is_mentioned
        };
        let cleared: Vec<_> = module.globals.keys().filter(is_cleared).collect();
        if !cleared.is_empty() || self.entry.stage == Stage::MeshEXT {
            self.system_parameter(all, BuiltIn::LocalInvocationIndex);
        }
        let parameters = if self.entry.stage == Stage::MeshEXT { self.mesh_head(all) } else { Vec::new() };
        self.put("[numthreads(");
        self.commas([x, y, z], |this, size| this.state.out.number(size));
        self.put(")]\n");
        self.open_entry("void main", &parameters, all);
        if !cleared.is_empty() {
            self.open("if (sv_groupindex == 0u)");
            for global in cleared {
                self.state.out.indent();
                self.variable_name(global);
                self.put(" = ");
                self.zero(module.contents(global), Precedence::Lowest);
                self.put(";\n");
            }
            self.close("\n");
            self.line("GroupMemoryBarrierWithGroupSync();");
        }
        self.run_shader(all);
        match self.entry.stage {
            Stage::MeshEXT => self.write_mesh(all, x * y * z),
            Stage::TaskEXT => self.dispatch_meshes(),
            _ => {}
        }
    }
}
