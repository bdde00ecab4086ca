//! Stage inputs and outputs.

use std::iter;

use spirula_grammar::{Decoration as D, ExecutionModel, StorageClass};
use spirula_ir::{Decorations, Global, Type};
use spirula_passes::legalize::is_per_vertex;

use super::Printer;
use super::declarations::Qualifier;
use super::extensions::Feature;
use super::features as f;
use crate::bindings::{self, Variable};
use crate::names::Name;
use crate::print::FLOAT;
use crate::print::prelude::*;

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
        let symbol = self.state.symbols.globals[global.index()];
        let is_block = module.is_block(element)
            || members
                .iter()
                .any(|member| module.decorations(member.decorations).iter().any(|it| it.kind != D::RelaxedPrecision));
        self.map_variable(global, class, if is_block { self.block_name(global) } else { symbol.name });
        if self.is_legacy_color(global) {
            return;
        }
        if self.state.symbols.has_components {
            self.claim_location(decorations, class, element);
        }
        self.interface_qualifiers(decorations, element, None, class);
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
        self.put(match (self.profile.is_legacy(), is_input) {
            (true, _) if self.is_varying(class) => "varying ",
            (true, _) => "attribute ",
            (_, true) => "in ",
            (_, false) => "out ",
        });
        if is_block {
            return self.block(global, element, false, |this, index| {
                this.check_variable_decorations(members[index].decorations);
                this.interface_qualifiers(
                    members[index].decorations,
                    members[index].ty,
                    members[index].offset.filter(|_| module.has_decoration(decorations, D::XfbBuffer)),
                    class,
                );
            });
        }
        self.decorated_precision(decorations, ty);
        match self.shape(ty) {
            shape if self.profile.is_legacy() && shape.sign().is_some() => self.shape_name(FLOAT.times(shape.lanes)),
            _ => self.element_name(ty),
        }
        self.put(" ");
        self.name(symbol.name);
        self.interface_dimensions(global);
        self.put(";");
        if symbol.block != Name::Unassigned {
            self.put(" // ");
            self.name(symbol.block);
        }
        self.put("\n");
    }

    fn has_location(&self, class: StorageClass) -> bool {
        if self.is_varying(class) { self.profile.has(f::VARYING_LOCATIONS) } else { !self.profile.is_legacy() }
    }

    fn map_variable(&mut self, global: Global, class: StorageClass, name: Name) {
        let Some(location) = bindings::location(self.module, global) else { return };
        let is_color = self.is_legacy_color(global);
        let name = if is_color {
            self.spelled(|this| this.legacy_color(global))
        } else {
            self.state.symbols.names.spelling(name)
        };
        let mut variable = Variable::new(name, location);
        variable.declared = is_color || self.has_location(class);
        let map = &mut self.state.bindings;
        if class == StorageClass::Input { map.inputs.push(variable) } else { map.outputs.push(variable) }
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
            self.require_if(self.module.innermost_element(ty) != ty, f::NESTED_ARRAYS);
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

    fn interface_qualifiers(
        &mut self,
        decorations: Decorations,
        ty: Type,
        feedback_offset: Option<u32>,
        class: StorageClass,
    ) {
        let module = self.module;
        if let (&[only], None) = (module.decorations(decorations), feedback_offset)
            && only.kind == D::Location
            && !self.profile.is_open_gl()
        {
            return self.layout([Qualifier::Number("location", module.decoration_number(decorations, D::Location))]);
        }
        let number = |kind| module.decoration_number(decorations, kind);
        // OpenGL would need a feature for these, even where they state the default.
        let unusual = |kind| number(kind).filter(|&number| number > 0 || !self.profile.is_open_gl());
        let items = [
            ("location", number(D::Location).filter(|_| self.has_location(class)), f::ALWAYS),
            ("component", unusual(D::Component), f::COMPONENTS),
            ("index", unusual(D::Index), f::DUAL_SOURCE),
            ("stream", unusual(D::Stream), f::GEOMETRY_STREAMS),
            ("xfb_buffer", number(D::XfbBuffer), f::TRANSFORM_FEEDBACK),
            ("xfb_stride", number(D::XfbStride), f::TRANSFORM_FEEDBACK),
            ("xfb_offset", feedback_offset.or(number(D::Offset)), f::TRANSFORM_FEEDBACK),
        ];
        items.iter().for_each(|item| self.require_if(item.1.is_some(), item.2));
        self.layout(items.map(|item| Qualifier::Number(item.0, item.1)));
        let has = |kind| module.has_decoration(decorations, kind);
        self.put(if class == StorageClass::Output && has(D::Invariant) { "invariant " } else { "" });
        if !self.is_varying(class) {
            return self.require_if(module.bits(ty) == Some(64), f::DOUBLE_ATTRIBUTES);
        }
        // Older versions want both stages to say that what cannot be interpolated is not.
        let is_discrete =
            self.profile.is_open_gl() && (module.sign(ty).is_some() || module.bits(ty) == Some(64)) && !has(D::Patch);
        // GLSL takes one word from each group, and the first has the say.
        let groups: [&[(bool, &str, &Feature)]; 2] = [
            &[
                (has(D::PerVertexKHR), "pervertexEXT ", f::BARYCENTRIC),
                (has(D::Flat) || is_discrete, "flat ", f::FLAT),
                (has(D::NoPerspective), "noperspective ", f::NO_PERSPECTIVE),
            ],
            &[(has(D::Sample), "sample ", f::SAMPLE_INTERPOLATION), (has(D::Centroid), "centroid ", f::FLAT)],
        ];
        for &(_, word, feature) in groups.into_iter().filter_map(|group| group.iter().find(|choice| choice.0)) {
            self.require(feature);
            self.put(word);
        }
    }
}
