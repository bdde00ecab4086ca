//! The stages that see whole primitives: their arrays of vertices, and what they emit.

use spirula_grammar::{BuiltIn as B, Code as C, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Global, Operand, Type};
use spirula_passes::legalize::is_per_vertex;

use super::Printer;
use super::features as f;
use super::symbols::Usage;
use crate::print::prelude::*;
use crate::print::{INT, Node, OTHER, Precedence, UINT};

/// The members of `gl_PerVertex`, in order.
const VERTEX_MEMBERS: [B; 4] = [B::Position, B::PointSize, B::ClipDistance, B::CullDistance];

/// For the inputs or the outputs, the type of each of [`VERTEX_MEMBERS`] that is used, and whether it is invariant.
pub(super) type VertexBlock = [Option<(Type, bool)>; 4];

impl Printer<'_> {
    /// The array of blocks that GLSL has a built-in in.
    #[inline]
    pub(super) fn built_in_array(&self, built_in: B, class: StorageClass) -> Option<&'static str> {
        let is_vertex = VERTEX_MEMBERS.contains(&built_in);
        match (self.entry.stage, class) {
            (Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry, StorageClass::Input) => {
                is_vertex.then_some("gl_in")
            }
            (Stage::TessellationControl, _) => is_vertex.then_some("gl_out"),
            (Stage::MeshEXT, StorageClass::Output) if is_vertex => Some("gl_MeshVerticesEXT"),
            (Stage::MeshEXT, StorageClass::Output) => matches!(
                built_in,
                B::PrimitiveId | B::Layer | B::ViewportIndex | B::CullPrimitiveEXT | B::PrimitiveShadingRateKHR
            )
            .then_some("gl_MeshPrimitivesEXT"),
            _ => None,
        }
    }

    /// Writes a part of one vertex or primitive of an input or output.
    pub(super) fn vertex_part(&mut self, global: Global, vertex: Operand, mut path: &[Operand]) {
        let (module, class) = (self.module, self.module.global_class(global));
        let mut ty = module.part_type(module.contents(global), None).unwrap_or(Type::VOID);
        let mut built_in = module.built_in(module.globals[global].decorations);
        if let Some((&index, rest)) = path.split_first()
            && let Some(member) = module.number(index).and_then(|index| module.members(ty).get(index as usize))
            && let Some(own) = module.built_in(member.decorations)
        {
            (built_in, ty, path) = (Some(own), member.ty, rest);
        }
        match built_in.filter(|&built_in| self.built_in_array(built_in, class).is_some()) {
            Some(built_in) => {
                self.use_global(global, Usage::empty());
                self.built_in(built_in, class, Some(vertex));
            }
            None => {
                self.place(global.into());
                self.vertex_index(vertex);
            }
        }
        self.parts(ty, path);
    }

    /// `[index]`, where GLSL recognizes a control point's own index only by its name.
    pub(super) fn vertex_index(&mut self, index: Operand) {
        if self.is_invocation_id(index) {
            return self.put("[gl_InvocationID]");
        }
        self.part(Type::VOID, index);
    }

    fn is_invocation_id(&self, index: Operand) -> bool {
        let view = self.view();
        let uncast = |value| view.made_by(value, C::Bitcast).map_or(value, |operands| operands[0]);
        self.entry.stage == Stage::TessellationControl
            && matches!(view.made_by(uncast(uncast(index)), C::Load), Some(&[Operand::Global(global), ..])
                if self.module.built_in(self.module.globals[global].decorations) == Some(B::InvocationId))
    }

    /// Refuses a store that may go to another invocation's control point.
    #[inline]
    pub(super) fn check_control_point(&mut self, pointer: Operand) {
        if self.entry.stage == Stage::TessellationControl
            && let (Operand::Global(global), [vertex, _]) = self.root(pointer)
            && is_per_vertex(self.module, self.entry.stage, global)
            && !vertex.is_some_and(|vertex| self.is_invocation_id(vertex))
        {
            self.refuse("writing a control point at an index other than InvocationId");
        }
    }

    pub(super) fn note_vertex_member(&mut self, built_in: B, class: StorageClass, ty: Type, is_invariant: bool) {
        if let Some(member) = VERTEX_MEMBERS.iter().position(|&it| it == built_in) {
            self.state.symbols.vertex_blocks[usize::from(class == StorageClass::Output)][member] =
                Some((ty, is_invariant));
        }
    }

    /// Declares an array of built-in blocks again, if a member has a length or is invariant.
    pub(super) fn redeclare_vertex_block(&mut self, class: StorageClass) {
        let members = self.state.symbols.vertex_blocks[usize::from(class == StorageClass::Output)];
        if !members.iter().flatten().any(|&(ty, is_invariant)| is_invariant || self.module.is_aggregate(ty)) {
            return;
        }
        self.put(match (class, self.entry.stage) {
            (StorageClass::Input, _) => "in gl_PerVertex {\n",
            (_, Stage::MeshEXT) => "out gl_MeshPerVertexEXT {\n",
            _ => "out gl_PerVertex {\n",
        });
        for (built_in, (ty, is_invariant)) in
            VERTEX_MEMBERS.into_iter().zip(members).filter_map(|it| Some((it.0, it.1?)))
        {
            self.put(if is_invariant { "    invariant " } else { "    " });
            self.element_name(ty);
            self.put(" ");
            self.built_in_name(built_in, class);
            self.dimensions(ty);
            self.put(";\n");
        }
        ["} ", self.built_in_array(B::Position, class).unwrap_or_default(), "[];\n"]
            .into_iter()
            .for_each(|part| self.put(part));
    }

    /// Returns whether the instruction is one of these stages' own.
    pub(super) fn primitive_operation(&mut self, node: Node<'_>) -> bool {
        let (name, shape, feature) = match node.op.code() {
            C::EmitVertex => ("EmitVertex", INT, f::ALWAYS),
            C::EndPrimitive => ("EndPrimitive", INT, f::ALWAYS),
            C::EmitStreamVertex => ("EmitStreamVertex", INT, f::GEOMETRY_STREAMS),
            C::EndStreamPrimitive => ("EndStreamPrimitive", INT, f::GEOMETRY_STREAMS),
            C::SetMeshOutputsEXT => ("SetMeshOutputsEXT", UINT, f::MESH),
            C::EmitMeshTasksEXT => ("EmitMeshTasksEXT", UINT, f::MESH),
            _ => return false,
        };
        self.require(feature);
        // GLSL passes the one payload that is declared.
        if let Some(&payload) = node.operands.get(3) {
            match payload {
                Operand::Global(payload) => _ = self.use_global(payload, Usage::empty()),
                _ => self.refuse("a task payload that is not a whole variable"),
            }
        }
        let arguments: smallvec::SmallVec<[_; 3]> = node.operands.iter().take(3).map(|&it| (it, shape)).collect();
        self.call(node, name, OTHER, &arguments, Precedence::Lowest);
        true
    }
}
