//! The stages that make primitives: geometry, mesh and amplification.
//!
//! Direct3D wants a mesh's size set once, before any of it is written, and never read back. So the shader works on
//! group-shared copies, and `main` hands them over at the end.

use spirula_grammar::{Code as C, ExecutionMode as M, StorageClass};
use spirula_ir::Operand;

use super::Printer;
use super::signatures::{Group, Signatures};
use crate::print::prelude::*;
use crate::print::{Node, UINT};

impl Printer<'_> {
    /// Returns whether the operation is one of these.
    pub(super) fn primitive_operation(&mut self, node: Node<'_>) -> bool {
        let is_first_stream = || self.module.number(node.operands[0]) == Some(0);
        match node.op.code() {
            C::EmitStreamVertex | C::EndStreamPrimitive if !is_first_stream() => self.refuse("geometry streams"),
            C::EmitVertex | C::EmitStreamVertex => {
                self.state.emits = true;
                self.put("emit_vertex(stage_stream)");
            }
            C::EndPrimitive | C::EndStreamPrimitive => self.put("stage_stream.RestartStrip()"),
            C::SetMeshOutputsEXT => self.set_counts("stage_counts.xy = uint2", node.operands),
            C::EmitMeshTasksEXT if !self.state.is_in_main => {
                self.refuse("launching meshes from a function other than the entry point")
            }
            C::EmitMeshTasksEXT => {
                self.set_counts("stage_counts = uint3", &node.operands[..3]);
                self.put(";\n");
                self.state.out.indent();
                self.put("return");
            }
            _ => return false,
        }
        true
    }

    fn set_counts(&mut self, start: &str, counts: &[Operand]) {
        self.put(start);
        self.arguments(counts.iter().map(|&it| (it, UINT)));
    }

    pub(super) fn stream_parameter(&self) -> &'static str {
        match () {
            () if self.has_mode(M::OutputPoints) => "inout PointStream<StageOutput> stage_stream",
            () if self.has_mode(M::OutputLineStrip) => "inout LineStream<StageOutput> stage_stream",
            () => "inout TriangleStream<StageOutput> stage_stream",
        }
    }

    pub(super) fn define_emit_vertex(&mut self, all: &Signatures) {
        self.open(format_args!("void emit_vertex({})", self.stream_parameter()));
        self.gather_outputs(all, "");
        self.line("stage_stream.Append(stage_output);");
        self.close("\n\n");
    }

    pub(super) fn geometry_main(&mut self, all: &Signatures) {
        let inputs = [
            (M::InputPoints, "point", 1),
            (M::InputLines, "line", 2),
            (M::InputLinesAdjacency, "lineadj", 4),
            (M::InputTrianglesAdjacency, "triangleadj", 6),
        ];
        let (_, primitive, count) =
            inputs.into_iter().find(|it| self.has_mode(it.0)).unwrap_or((M::Triangles, "triangle", 3));
        let vertices = self.mode_number(M::OutputVertices).unwrap_or(1).max(1);
        if u64::from(vertices) * all.group(Group::Output).map(|it| u64::from(it.shape.lanes)).sum::<u64>() > 1024 {
            self.refuse("a geometry shader that may give more than 1024 numbers");
        }
        self.line(format_args!("[maxvertexcount({vertices})]"));
        self.line(format_args!("[instance({})]", self.mode_number(M::Invocations).unwrap_or(1)));
        self.open_entry(
            "void main",
            &[format!("{primitive} StageInput stage_input[{count}]"), self.stream_parameter().to_owned()],
            all,
        );
        self.spread_inputs(all, count);
        self.run_shader(all);
    }

    /// Writes the topology, and returns the parameters.
    pub(super) fn mesh_head(&mut self, all: &Signatures) -> Vec<String> {
        let [vertices, primitives] =
            [M::OutputVertices, M::OutputPrimitivesEXT].map(|mode| self.mode_number(mode).unwrap_or(1).max(1));
        if vertices.max(primitives) > 256 || self.has_mode(M::OutputPoints) {
            self.refuse("a mesh of points, or of more than 256 vertices or primitives");
        }
        let (topology, corners) = if self.has_mode(M::OutputLinesEXT) { ("line", 2) } else { ("triangle", 3) };
        self.line(format_args!("[outputtopology(\"{topology}\")]"));
        let mut parameters = vec![
            format!("out vertices StageOutput stage_vertices[{vertices}]"),
            format!("out indices uint{corners} stage_indices[{primitives}]"),
        ];
        parameters.extend(
            all.has(Group::Primitive).then(|| format!("out primitives StagePrimitive stage_primitives[{primitives}]")),
        );
        let payload = self.interface_global(StorageClass::TaskPayloadWorkgroupEXT);
        parameters.extend(
            payload.map(|global| format!("in payload {}", self.spelled(|this| this.payload_declarator(global)))),
        );
        parameters
    }

    pub(super) fn write_mesh(&mut self, all: &Signatures, threads: u32) {
        let each = |count| {
            format!(
                "for (uint stage_index = sv_groupindex; stage_index < spirula_counts.{count}; stage_index += {threads}u)"
            )
        };
        // By way of memory, since the validator rejects outputs that a constant count leaves unwritten.
        self.line("spirula_counts = stage_counts.xy;");
        self.line("GroupMemoryBarrierWithGroupSync();");
        self.line("SetMeshOutputCounts(spirula_counts.x, spirula_counts.y);");
        self.open(each('x'));
        self.gather_outputs(all, "[stage_index]");
        self.line("stage_vertices[stage_index] = stage_output;");
        self.close("\n");
        self.open(each('y'));
        let indices = all
            .indices
            .map_or("0u".to_owned(), |global| self.spelled(|this| this.variable_name(global)) + "[stage_index]");
        self.line(format_args!("stage_indices[stage_index] = {indices};"));
        self.copies(all, Group::Primitive, "stage_primitives[stage_index].", "[stage_index]");
        self.close("\n");
    }

    pub(super) fn dispatch_meshes(&mut self) {
        let payload = match self.interface_global(StorageClass::TaskPayloadWorkgroupEXT) {
            Some(global) => self.spelled(|this| this.global_name(global)),
            None => {
                let ty = self.nothing();
                self.state.helpers.text += &format!("groupshared {ty} stage_payload;\n\n");
                "stage_payload".to_owned()
            }
        };
        self.line(format_args!("DispatchMesh(stage_counts.x, stage_counts.y, stage_counts.z, {payload});"));
    }
}
