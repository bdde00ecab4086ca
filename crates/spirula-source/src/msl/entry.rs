//! The entry function, which declares the module's globals, runs its entry point, and hands the outputs to Metal.

use std::ops::Range;

use spirula_grammar::{BuiltIn as B, Decoration, ExecutionMode as M, ExecutionModel as Stage, StorageClass as S};
use spirula_ir::{Global, Operand, Type, TypeKind};

use super::Printer;
use super::interface::{Leaf, Leaves, Qualities};
use super::needs::{Extra, Need};
use super::slots::Bound;
use crate::bindings::Workgroup;
use crate::print::prelude::*;
use crate::print::{Precedence, UINT, made};

/// The fields of an output struct.
#[derive(Default)]
struct Outputs {
    leaves: Leaves,
    /// Whether the struct has any.
    is_declared: bool,
}

#[derive(Default)]
struct Interface {
    /// All that the entry function declares.
    variables: Vec<Global>,
    inputs: Leaves,
    has_input: bool,
    /// Those of a vertex or fragment.
    outputs: Outputs,
    primitives: Outputs,
    indices: Option<Leaf>,
}

impl Interface {
    /// Takes from a mesh's outputs what is not its vertices'.
    fn set_primitives_apart(&mut self) {
        let outputs = std::mem::take(&mut self.outputs.leaves);
        for leaf in outputs.located.into_iter().chain(outputs.built_ins) {
            let side = match leaf.built_in {
                Some(B::PrimitivePointIndicesEXT | B::PrimitiveLineIndicesEXT | B::PrimitiveTriangleIndicesEXT) => {
                    self.indices = Some(leaf);
                    continue;
                }
                Some(B::PrimitiveId | B::Layer | B::ViewportIndex | B::CullPrimitiveEXT) => &mut self.primitives,
                _ if leaf.qualities.contains(Qualities::PER_PRIMITIVE) => &mut self.primitives,
                _ => &mut self.outputs,
            };
            if leaf.built_in.is_some() { &mut side.leaves.built_ins } else { &mut side.leaves.located }.push(leaf);
        }
    }
}

impl Printer<'_> {
    /// Returns the pieces of its text, in order.
    pub(super) fn entry_function(&mut self) -> [Range<usize>; 3] {
        let (bounds, start) = (self.assign_slots(), self.here());
        let mut interface = self.interface();
        self.declare_argument_buffers(&bounds);
        self.declare_interface(&mut interface);
        let structs = start..self.here();
        self.state.out.depth = 1;
        self.name_resources(&bounds);
        self.entry_body(&interface);
        self.close("\n");
        let body = structs.end..self.here();
        self.entry_head(&interface, &bounds);
        [structs, body.end..self.here(), body]
    }

    fn needs(&self, extra: Extra) -> bool {
        self.state.needs.of(self.entry.function).contains(&Need::Extra(extra))
    }

    fn interface(&mut self) -> Interface {
        let (module, mut all) = (self.module, Interface::default());
        all.variables.reserve(module.globals.len());
        let needed = self.state.needs.of(self.entry.function).iter();
        all.variables.extend(needed.filter_map(|&it| if let Need::Global(global) = it { Some(global) } else { None }));
        // The next stage may declare an input for a varying that nothing writes.
        let is_varying =
            |&it: &Global| module.global_class(it) == S::Output && crate::bindings::location(module, it).is_some();
        all.variables.extend(
            self.entry.interface.iter().copied().filter(|it| self.entry.stage != Stage::Fragment && is_varying(it)),
        );
        all.variables.sort_unstable();
        all.variables.dedup();
        for &global in &all.variables {
            match module.global_class(global) {
                S::Input => self.take_apart(global, &mut all.inputs),
                S::Output => self.take_apart(global, &mut all.outputs.leaves),
                _ => {}
            }
        }
        all.inputs.built_ins.retain(|it| self.is_used(it));
        all.outputs.leaves.built_ins.retain(|it| self.is_used(it));
        if self.entry.stage == Stage::MeshEXT {
            all.set_primitives_apart();
        }
        [&mut all.inputs, &mut all.outputs.leaves, &mut all.primitives.leaves].into_iter().for_each(Self::sort_leaves);
        all
    }

    /// Returns whether it has any fields. If not, it is left out.
    fn stage_struct(&mut self, name: &str, fields: impl FnOnce(&mut Self)) -> bool {
        let start = self.here();
        self.put_all(["struct ", name]);
        self.state.out.open();
        let opened = self.here();
        fields(self);
        let has_fields = self.here() > opened;
        self.close(";\n\n");
        if !has_fields {
            self.state.out.bytes.truncate(start);
        }
        has_fields
    }

    fn declare_interface(&mut self, all: &mut Interface) {
        all.has_input = self.stage_struct("StageInput", |this| {
            this.fields(&all.inputs.located, true).for_each(|field| this.declare_field(field, true));
            all.inputs.built_ins.iter().for_each(|leaf| this.input_fields(leaf));
        });
        let stage = self.entry.stage;
        for (name, side, is_vertex) in [
            ("StageOutput", &mut all.outputs, matches!(stage, Stage::Vertex | Stage::MeshEXT)),
            ("StagePrimitive", &mut all.primitives, false),
        ] {
            let Leaves { located, built_ins, .. } = &side.leaves;
            // Without a position, it would only suit a pipeline that draws nothing.
            let lacks_position = is_vertex && built_ins.iter().all(|it| it.built_in != Some(B::Position));
            if !lacks_position && located.is_empty() && built_ins.is_empty() {
                continue;
            }
            side.is_declared = self.stage_struct(name, |this| {
                this.put(if lacks_position { "    float4 position [[position]];\n" } else { "" });
                built_ins.iter().for_each(|leaf| this.output_fields(leaf));
                this.fields(located, false).for_each(|field| this.declare_field(field, false));
            });
        }
    }

    fn entry_body(&mut self, all: &Interface) {
        let is_mesh = self.entry.stage == Stage::MeshEXT;
        let mut cleared = Vec::new();
        for &global in &all.variables {
            self.declare_variable(global, &mut cleared);
        }
        self.fields(&all.inputs.located, true).for_each(|field| self.copy_in(field));
        let is_per_sample = all.inputs.located.iter().any(|it| it.qualities.contains(Qualities::SAMPLE))
            || all.inputs.built_ins.iter().any(|it| matches!(it.built_in, Some(B::SampleId | B::SamplePosition)));
        all.inputs.built_ins.iter().for_each(|leaf| self.read_built_in(leaf, is_per_sample));
        for (extra, attribute) in [(Extra::Lane, "thread_index_in_simdgroup"), (Extra::Width, "threads_per_simdgroup")]
        {
            if self.needs(extra) {
                self.ask_for(attribute, UINT);
            }
        }
        if is_mesh || self.entry.stage == Stage::TaskEXT {
            self.line("uint3 stage_counts = uint3(0u);");
        }
        if !cleared.is_empty() {
            self.on_first_thread(|this| {
                for global in cleared {
                    this.state.out.indent();
                    this.global_name(global);
                    this.put(" = ");
                    this.zero(this.module.contents(global), Precedence::Lowest);
                    this.put(";\n");
                }
            });
            self.line("threadgroup_barrier(mem_flags::mem_threadgroup);");
        }
        self.state.out.indent();
        self.put("shader_main(");
        self.each_need(self.entry.function, false, Self::need_name);
        self.put(");\n");
        match self.entry.stage {
            Stage::MeshEXT => self.write_mesh(all),
            Stage::TaskEXT => {
                self.on_first_thread(|this| this.line("stage_grid.set_threadgroups_per_grid(stage_counts);"))
            }
            _ if all.outputs.is_declared => {
                self.gather("StageOutput", "stage_output.", &all.outputs);
                self.line("return stage_output;");
            }
            _ => {}
        }
    }

    fn on_first_thread(&mut self, write: impl FnOnce(&mut Self)) {
        self.ask_for("thread_index_in_threadgroup", UINT);
        self.open("if (spirula_thread_index_in_threadgroup == 0u)");
        write(self);
        self.close("\n");
    }

    fn declare_variable(&mut self, global: Global, cleared: &mut Vec<Global>) {
        let (module, class) = (self.module, self.module.global_class(global));
        let (data, ty) = (&module.globals[global], module.contents(global));
        let is_one_leaf = self.shape(ty) != crate::print::OTHER || module.built_in(data.decorations).is_some();
        if self.is_resource(global) || class == S::TaskPayloadWorkgroupEXT || class == S::Input && is_one_leaf {
            return;
        }
        self.state.out.offset = data.offset;
        self.state.out.indent();
        let is_shared = self.space(class) == "threadgroup";
        if is_shared {
            if class == S::Workgroup && module.is_block(ty) || module.storage_class(ty).is_some() {
                self.refuse("workgroup memory with an explicit layout, or that is a pointer");
            }
            if self.holds_matrix(ty) {
                self.require(30, "a matrix in workgroup memory");
            }
            cleared.extend(data.initializer.map(|_| global));
            self.put("threadgroup ");
        }
        self.type_name(ty);
        self.put(" ");
        self.global_name(global);
        match data.initializer {
            Some(value) if !is_shared => {
                self.put(" = ");
                self.value(value, Precedence::Lowest);
            }
            None if class == S::Output && !is_shared => self.put(" = {}"),
            _ => {}
        }
        self.put(";\n");
    }

    /// Each struct is looked into once, and recursion is bounded by the depth of types.
    fn holds_matrix(&mut self, ty: Type) -> bool {
        let element = self.module.innermost_element(ty);
        matches!(self.module.kind(element), TypeKind::Matrix { .. })
            || self.state.shared_types.insert(element)
                && self.module.members(element).iter().any(|it| self.holds_matrix(it.ty))
    }

    /// Declares a variable of an output struct, and fills it.
    fn gather(&mut self, name: &str, holder: &str, outputs: &Outputs) {
        self.state.out.indent();
        self.put_all([name, " ", holder.trim_end_matches('.'), " = {};\n"]);
        outputs.leaves.built_ins.iter().for_each(|leaf| self.write_built_in(holder, leaf));
        self.fields(&outputs.leaves.located, false).for_each(|field| self.copy_out(holder, field));
    }

    /// The threads share the copying, once all have ended.
    fn write_mesh(&mut self, all: &Interface) {
        self.ask_for("threads_per_threadgroup", UINT.times(3));
        self.line("threadgroup uint3 stage_totals;");
        self.on_first_thread(|this| {
            this.line("stage_totals = stage_counts;");
            this.line("stage_mesh.set_primitive_count(stage_counts.y);");
        });
        self.line("threadgroup_barrier(mem_flags::mem_threadgroup);");
        let size = "spirula_threads_per_threadgroup";
        self.line(format_args!("uint stage_step = {size}.x * {size}.y * {size}.z;"));
        let each = |axis| {
            format!(
                "for (uint stage_index = spirula_thread_index_in_threadgroup; stage_index < stage_totals.{axis}; stage_index += stage_step)"
            )
        };
        self.open(each('x'));
        self.gather("StageOutput", "stage_output.", &all.outputs);
        self.line("stage_mesh.set_vertex(stage_index, stage_output);");
        self.close("\n");
        self.open(each('y'));
        if all.primitives.is_declared {
            self.gather("StagePrimitive", "stage_primitive.", &all.primitives);
            self.line("stage_mesh.set_primitive(stage_index, stage_primitive);");
        }
        if let Some(leaf) = &all.indices {
            let (corners, source) = (self.shape(leaf.ty).lanes, self.spelled(|this| this.leaf(leaf)));
            for corner in 0..corners {
                let lane = if corners == 1 { "" } else { [".x", ".y", ".z", ".w"][corner as usize] };
                self.line(format_args!(
                    "stage_mesh.set_index({corners}u * stage_index + {corner}u, uchar({source}{lane}));"
                ));
            }
        }
        self.close("\n");
    }

    pub(super) fn next_parameter(&mut self) {
        self.put(if self.state.out.bytes.ends_with(b"(") { "\n    " } else { ",\n    " });
    }

    fn entry_head(&mut self, all: &Interface, bounds: &[Bound]) {
        let stage = self.entry.stage;
        self.state.out.offset = self.entry.offset;
        self.put(match stage {
            Stage::Vertex => "vertex ",
            Stage::Fragment if self.has_mode(M::EarlyFragmentTests) => "[[early_fragment_tests]] fragment ",
            Stage::Fragment => "fragment ",
            Stage::MeshEXT => "[[mesh]] ",
            Stage::TaskEXT => "[[object]] ",
            _ => "kernel ",
        });
        self.put(if all.outputs.is_declared && stage != Stage::MeshEXT { "StageOutput " } else { "void " });
        let name = match self.module.string(self.entry.name) {
            "main" | "main0" => "main0".to_owned(),
            wanted => {
                let name = self.state.symbols.names.claim(wanted, made(b'e', 0));
                self.spelled(|this| this.name(name))
            }
        };
        self.put_all([&name, "("]);
        self.state.bindings.entry_point = Some(name);
        if all.has_input {
            self.next_parameter();
            self.put("StageInput stage_input [[stage_in]]");
        }
        self.resource_parameters(bounds);
        for &global in &all.variables {
            self.variable_parameter(global);
        }
        if !matches!(stage, Stage::Vertex | Stage::Fragment) {
            self.group_parameters(all);
        }
        for (attribute, shape) in std::mem::take(&mut self.state.system_values) {
            let is_late = attribute == "sample_mask" && self.has_mode(M::PostDepthCoverage);
            self.next_parameter();
            self.shape_name(shape);
            self.put_all([
                " spirula_",
                attribute,
                " [[",
                attribute,
                if is_late { ", post_depth_coverage]]" } else { "]]" },
            ]);
        }
        self.put(") {\n");
    }

    fn variable_parameter(&mut self, global: Global) {
        if self.module.global_class(global) == S::TaskPayloadWorkgroupEXT {
            self.next_parameter();
            self.parameter_for(Need::Global(global));
            self.put(" [[payload]]");
        } else if self.texture_of(global).is_some_and(|it| it.image.dim == spirula_grammar::Dim::SubpassData) {
            self.fetched_color(global);
        }
    }

    fn group_parameters(&mut self, all: &Interface) {
        self.state.bindings.workgroup = self.workgroup();
        if self.entry.stage == Stage::GLCompute {
            return;
        }
        self.require(30, "mesh and task shaders");
        self.next_parameter();
        if self.entry.stage == Stage::TaskEXT {
            return self.put("mesh_grid_properties stage_grid");
        }
        let most = |mode| self.module.mode(self.entry.function, mode).and_then(|it| self.module.number(*it.first()?));
        let (Some(vertices @ 1..=256), Some(primitives @ 1..=512)) =
            (most(M::OutputVertices), most(M::OutputPrimitivesEXT))
        else {
            return self.refuse("a mesh that is empty, or has more than 256 vertices or 512 primitives");
        };
        let shapes = [(M::OutputPoints, "point"), (M::OutputLinesEXT, "line")];
        let topology = shapes.into_iter().find(|it| self.has_mode(it.0)).map_or("triangle", |it| it.1);
        let primitive = if all.primitives.is_declared { "StagePrimitive" } else { "void" };
        self.put(&format!("mesh<StageOutput, {primitive}, {vertices}, {primitives}, topology::{topology}> stage_mesh"));
    }

    /// Metal takes the size from the dispatch, so the application has to be told.
    fn workgroup(&self) -> Option<Workgroup> {
        let (module, mode) = (self.module, |mode| self.module.mode(self.entry.function, mode));
        let constant = module.constants.values().find(|it| module.built_in(it.decorations) == Some(B::WorkgroupSize));
        let sizes =
            constant.map(|it| module.list(it.kind.operands())).or(mode(M::LocalSize)).or(mode(M::LocalSizeId))?;
        let sizes: &[Operand; 3] = sizes.try_into().ok()?;
        let size = |it: Operand| it.literal().or_else(|| module.default_bits(it.constant()?)?.try_into().ok());
        let id =
            |it: Operand| module.decoration_number(module.constants[it.constant()?].decorations, Decoration::SpecId);
        Some(Workgroup::new([size(sizes[0])?, size(sizes[1])?, size(sizes[2])?], sizes.map(id)))
    }
}
