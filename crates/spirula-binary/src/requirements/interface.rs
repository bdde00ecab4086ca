//! What entry points, their interfaces and built-ins need.

use spirula_grammar::{BuiltIn, Capability as C, Code, Decoration, ExecutionModel as M, StorageClass as S, Version};

use super::scan::{Facts, Scan, Words};

fn built_in_facts(built_in: u32) -> Facts {
    match BuiltIn(built_in) {
        BuiltIn::PointSize => Facts::POINT_SIZE,
        BuiltIn::ClipDistance => Facts::CLIP_DISTANCE,
        BuiltIn::CullDistance => Facts::CULL_DISTANCE,
        BuiltIn::Layer => Facts::LAYER,
        BuiltIn::ViewportIndex => Facts::VIEWPORT_INDEX,
        _ => Facts::empty(),
    }
}

/// Front ends put these in every `gl_PerVertex` block, so declaring them is free.
pub(super) fn needs_nothing_unless_used(built_in: u32) -> bool {
    built_in_facts(built_in).intersects(Facts::POINT_SIZE | Facts::CLIP_DISTANCE | Facts::CULL_DISTANCE)
}

fn decoration_facts(decoration: u32, parameter: u32) -> Facts {
    match Decoration(decoration) {
        Decoration::BuiltIn => built_in_facts(parameter),
        Decoration::Block => Facts::BLOCK,
        Decoration::BufferBlock => Facts::BUFFER_BLOCK,
        Decoration::NonUniform => Facts::NON_UNIFORM,
        Decoration::NonWritable => Facts::NON_WRITABLE,
        _ => Facts::empty(),
    }
}

fn interface(entry_point: Words<'_>) -> &[u32] {
    let name = entry_point.string(3).filter(|_| entry_point.code() == Code::EntryPoint);
    name.map_or(&[], |(_, rest)| rest)
}

impl<'a> Scan<'a, '_> {
    pub(super) fn entry_point(&mut self, entry_point: Words<'a>) {
        self.entry_points.push(entry_point);
        interface(entry_point).iter().for_each(|&id| self.learn(id, Facts::LISTED));
    }

    pub(super) fn annotation(&mut self, words: Words<'a>) {
        let target = words.at(1);
        match words.code() {
            Code::Decorate => self.learn(target, decoration_facts(words.at(2), words.at(3))),
            Code::MemberDecorate => self.member(target, words.at(2), decoration_facts(words.at(3), words.at(4))),
            Code::GroupDecorate => words.from(2).iter().for_each(|&id| self.learn(id, self.facts(target))),
            _ => {
                for &[id, member] in words.from(2).as_chunks().0 {
                    self.member(id, member, self.facts(target));
                }
            }
        }
    }

    fn member(&mut self, ty: u32, member: u32, facts: Facts) {
        let facts = facts & Facts::BUILT_INS;
        if !facts.is_empty() {
            self.learn(ty, facts);
            self.member_built_ins.insert((ty, member), facts);
        }
    }

    pub(super) fn interface_variable(&mut self, id: u32, class: S) {
        if matches!(class, S::Input | S::Output | S::Function) {
            return;
        }
        if self.facts(id).contains(Facts::LISTED) {
            self.needs.since(4);
        } else if !self.entry_points.is_empty() {
            self.learn(id, Facts::UNLISTED);
        }
    }

    /// Notes the built-in members that an access chain picks from the type `id`.
    pub(super) fn member_access(&mut self, mut id: u32, indices: &[u32]) {
        for &index in indices {
            if !self.facts(id).intersects(Facts::BUILT_INS) {
                return;
            }
            let ty = self.definition(id);
            let member = if ty.code() == Code::TypeStruct { self.constant(index).unwrap_or(0) } else { 0 };
            self.used |= self.member_built_ins.get(&(id, member)).copied().unwrap_or_default();
            id = ty.from(2).get(member as usize).copied().unwrap_or(0);
        }
    }

    /// Before 1.3, only some stages may have one. Where stages mix, the module's own version tells which has it.
    pub(super) fn control_barrier(&mut self, module_version: Version) {
        let is_late = |entry_point: &Words<'_>| {
            !matches!(M(entry_point.at(1)), M::TessellationControl | M::GLCompute | M::Kernel | M::TaskNV | M::MeshNV)
        };
        let late = self.entry_points.iter().filter(|entry_point| is_late(entry_point)).count();
        if late > 0 && (late == self.entry_points.len() || module_version >= Version::new(1, 3)) {
            self.needs.since(3);
        }
    }

    pub(super) fn finish_interfaces(&mut self) {
        if self.entry_points.is_empty() {
            self.needs.any_of(&[C::Linkage]);
        }
        if self.used.contains(Facts::CLIP_DISTANCE) {
            self.needs.any_of(&[C::ClipDistance]);
        }
        if self.used.contains(Facts::CULL_DISTANCE) {
            self.needs.any_of(&[C::CullDistance]);
        }
        if self.used.contains(Facts::UNLISTED) {
            self.needs.until(3);
        }
        for entry_point in core::mem::take(&mut self.entry_points) {
            let facts = interface(entry_point).iter().map(|&id| self.facts(id) | self.facts(self.type_of(id).at(3)));
            self.stage(M(entry_point.at(1)), facts.collect());
        }
    }

    fn stage(&mut self, stage: M, facts: Facts) {
        if (facts & self.used).contains(Facts::POINT_SIZE) {
            match stage {
                M::Geometry => self.needs.any_of(&[C::GeometryPointSize]),
                M::TessellationControl | M::TessellationEvaluation => self.needs.any_of(&[C::TessellationPointSize]),
                _ => {}
            }
        }
        if matches!(stage, M::Vertex | M::TessellationEvaluation) {
            if facts.contains(Facts::LAYER) {
                self.needs.any_of(&[C::ShaderLayer, C::ShaderViewportIndexLayerEXT]);
            }
            if facts.contains(Facts::VIEWPORT_INDEX) {
                self.needs.any_of(&[C::ShaderViewportIndex, C::ShaderViewportIndexLayerEXT]);
            }
        }
    }
}
