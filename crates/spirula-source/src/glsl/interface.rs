//! Stage inputs and outputs.

use std::iter;

use spirula_grammar::{Decoration as D, ExecutionModel, StorageClass};
use spirula_ir::{Decorations, Global, Type};
use spirula_passes::legalize::is_per_vertex;

use super::Printer;
use super::declarations::Qualifier;
use super::features as f;

impl Printer<'_> {
    pub(super) fn declare_interface(&mut self, global: Global, class: StorageClass) {
        let module = self.module;
        let (decorations, ty) = (module.globals[global].decorations, module.contents(global));
        if let Some(built_in) = module.built_in(decorations) {
            let ty = if self.built_in_array(built_in, class).is_some() {
                module.part_type(ty, None).unwrap_or(ty)
            } else {
                ty
            };
            return self.redeclare_built_in(built_in, class, ty, [decorations; 2]);
        }
        let element = module.innermost_element(ty);
        let members = module.members(element);
        if members.iter().any(|member| module.built_in(member.decorations).is_some()) {
            for member in members {
                match module
                    .built_in(member.decorations)
                    .filter(|&built_in| (ty == element) == self.built_in_array(built_in, class).is_none())
                {
                    Some(built_in) => {
                        self.redeclare_built_in(built_in, class, member.ty, [decorations, member.decorations])
                    }
                    None => self.refuse("a block that is only partly built in"),
                }
            }
            return;
        }
        let is_input = class == StorageClass::Input;
        if module.as_struct(element).is_some() && !self.is_varying(class) {
            return self.refuse("a struct as a vertex input or a fragment output");
        }
        if self.state.symbols.has_components {
            self.claim_location(decorations, class, element);
        }
        self.interface_qualifiers(decorations, None, class);
        let has = |kind| {
            iter::once(decorations)
                .chain(members.first().map(|it| it.decorations))
                .any(|list| module.has_decoration(list, kind))
        };
        self.require_if(has(D::PerPrimitiveEXT), f::MESH);
        self.put(if has(D::Patch) {
            "patch "
        } else if has(D::PerPrimitiveEXT) {
            "perprimitiveEXT "
        } else {
            ""
        });
        self.put(if is_input { "in " } else { "out " });
        let is_qualified = |member: &spirula_ir::Member| {
            module.decorations(member.decorations).iter().any(|it| it.kind != D::RelaxedPrecision)
        };
        if module.is_block(element) || members.iter().any(is_qualified) {
            return self.block(global, element, false, |this, index| {
                this.check_variable_decorations(members[index].decorations);
                this.interface_qualifiers(
                    members[index].decorations,
                    members[index].offset.filter(|_| module.has_decoration(decorations, D::XfbBuffer)),
                    class,
                );
            });
        }
        self.element_name(ty);
        self.put(" ");
        self.name(self.state.symbols.globals[global.index()].name);
        self.interface_dimensions(global);
        self.put(";\n");
    }

    /// Whether the inputs or outputs connect to another shader.
    pub(super) fn is_varying(&self, class: StorageClass) -> bool {
        self.entry.stage != if class == StorageClass::Input { ExecutionModel::Vertex } else { ExecutionModel::Fragment }
    }

    /// The stage decides how many vertices there are, and GLSL takes no other number.
    pub(super) fn interface_dimensions(&mut self, global: Global) {
        let mut ty = self.module.contents(global);
        if is_per_vertex(self.module, self.entry.stage, global) {
            self.put("[]");
            ty = self.module.part_type(ty, None).unwrap_or(ty);
        }
        self.dimensions(ty);
    }

    /// GLSL wants the components of one location to have one type, down to the sign.
    fn claim_location(&mut self, decorations: Decorations, class: StorageClass, ty: Type) {
        let (Some(location), component) =
            (self.module.decoration_number(decorations, D::Location), self.module.component_type(ty))
        else {
            return;
        };
        let index = self.module.decoration_number(decorations, D::Index).unwrap_or(0);
        if *self.state.symbols.locations.entry((class, location, index)).or_insert(component) != component {
            self.refuse(format_args!("components of different types in location {location}"));
        }
    }

    fn interface_qualifiers(&mut self, decorations: Decorations, feedback_offset: Option<u32>, class: StorageClass) {
        let module = self.module;
        if let (&[only], None) = (module.decorations(decorations), feedback_offset)
            && only.kind == D::Location
        {
            return self.layout([Qualifier::Number("location", module.decoration_number(decorations, D::Location))]);
        }
        let number = |word, kind| Qualifier::Number(word, module.decoration_number(decorations, kind));
        self.layout([
            number("location", D::Location),
            number("component", D::Component),
            number("index", D::Index),
            number("stream", D::Stream),
            number("xfb_buffer", D::XfbBuffer),
            number("xfb_stride", D::XfbStride),
            Qualifier::Number("xfb_offset", feedback_offset.or(module.decoration_number(decorations, D::Offset))),
        ]);
        let is_interpolated = self.is_varying(class);
        let has = |kind| module.has_decoration(decorations, kind);
        // GLSL takes one word from each group, and the first has the say.
        let groups: [&[(D, &str)]; 2] = [
            &[(D::PerVertexKHR, "pervertexEXT "), (D::Flat, "flat "), (D::NoPerspective, "noperspective ")],
            &[(D::Sample, "sample "), (D::Centroid, "centroid ")],
        ];
        self.put(if class == StorageClass::Output && has(D::Invariant) { "invariant " } else { "" });
        for group in groups.into_iter().filter(|_| is_interpolated) {
            self.put(group.iter().find(|choice| has(choice.0)).map_or("", |choice| choice.1));
        }
        self.require_if(has(D::PerVertexKHR), f::BARYCENTRIC);
    }
}
