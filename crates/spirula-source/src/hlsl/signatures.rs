//! The elements that a stage takes and gives, and the parts of the module's variables that each stands for.
//!
//! Direct3D links stages by place as well as by semantic. So between stages the position comes first, and then each
//! location from zero on is a whole `float4`, used or not. Any stage's inputs are then a prefix of the outputs before it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use spirula_grammar::{BuiltIn, Decoration as D, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Decorations, Global, Operand, Type, TypeKind};
use spirula_passes::legalize::is_per_vertex;

use super::Printer;
use crate::bindings::{self, Variable};
use crate::print::prelude::*;
use crate::print::{Base, FLOAT, OTHER, Precedence, Shape};

/// The rows of a signature.
const MAX_ROWS: u32 = 32;
/// The most parts that are visited, of which a valid shader has far fewer.
const MAX_PARTS: usize = 4096;

/// Where an element is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    Input,
    Output,
    Patch,
    Primitive,
    /// Among the parameters of `main`.
    Parameter,
}

/// The order of a group's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Leading(u32),
    Location(u32),
    Trailing(BuiltIn, u32),
}

pub(super) struct Element {
    pub(super) name: Cow<'static, str>,
    pub(super) semantic: Cow<'static, str>,
    pub(super) shape: Shape,
    pub(super) qualifiers: &'static str,
    pub(super) length: Option<u32>,
}

impl Element {
    pub(super) fn system(semantic: impl Into<Cow<'static, str>>, shape: Shape) -> Self {
        let semantic = semantic.into();
        Self { name: semantic.to_ascii_lowercase().into(), semantic, shape, qualifiers: "", length: None }
    }
}

/// The prefix with each row's number after it.
macro_rules! numbered {
    ($prefix:literal, $row:expr) => {
        numbered!($prefix, $row, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($prefix:literal, $row:expr, $($number:literal)*) => {
        Cow::Borrowed((&[$(concat!($prefix, $number)),*])[$row as usize])
    };
}

/// A part of an input or output variable.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) global: Global,
    pub(super) ty: Type,
    /// The steps to it, after any index of a vertex.
    pub(super) path: String,
    pub(super) group: Group,
    pub(super) is_output: bool,
    pub(super) is_arrayed: bool,
    /// Those of the variable, and of the latest member that has any.
    pub(super) decorations: [Decorations; 2],
}

/// A copy between a part and an expression, in which `$` stands for the struct of its group.
pub(super) struct Link {
    pub(super) part: Part,
    pub(super) text: String,
    pub(super) shape: Shape,
    /// Whether the element holds an integer's bits as a float.
    pub(super) is_disguised: bool,
}

#[derive(Default)]
pub(super) struct Signatures {
    pub(super) elements: BTreeMap<(Group, Rank), Element>,
    pub(super) links: Vec<Link>,
    /// A mesh's indices.
    pub(super) indices: Option<Global>,
    visited: usize,
}

impl Signatures {
    pub(super) fn group(&self, group: Group) -> impl Iterator<Item = &Element> {
        self.elements.iter().filter(move |it| it.0.0 == group).map(|it| it.1)
    }

    pub(super) fn has(&self, group: Group) -> bool {
        self.group(group).next().is_some()
    }

    pub(super) fn link(&mut self, part: Part, text: String, shape: Shape) {
        self.links.push(Link { part, text, shape, is_disguised: false });
    }
}

fn row(location: u32, group: Group) -> Element {
    let semantic = if group == Group::Patch { numbered!("PATCH", location) } else { numbered!("TEXCOORD", location) };
    Element { name: numbered!("location", location), semantic, shape: FLOAT.times(4), qualifiers: "", length: None }
}

impl Printer<'_> {
    pub(super) fn signatures(&mut self) -> Signatures {
        let (module, stage, mut all) = (self.module, self.entry.stage, Signatures::default());
        all.links.reserve(self.entry.interface.len());
        for &global in &self.entry.interface {
            let (class, data) = (module.global_class(global), &module.globals[global]);
            let is_output = class == StorageClass::Output;
            let is_needed = self.state.symbols.globals[global.index()].is_mentioned
                || module.built_in(data.decorations).is_none()
                    && (is_output || !matches!(stage, Stage::Vertex | Stage::Fragment));
            if !is_needed || !is_output && class != StorageClass::Input {
                continue;
            }
            self.state.out.offset = data.offset;
            let (is_arrayed, whole) = (is_per_vertex(module, stage, global), module.contents(global));
            let ty = module.part_type(whole, None).filter(|_| is_arrayed).unwrap_or(whole);
            let group = if is_output { Group::Output } else { Group::Input };
            let part = Part {
                global,
                ty,
                path: String::new(),
                group,
                is_output,
                is_arrayed,
                decorations: [data.decorations; 2],
            };
            let mut location = module.decoration_number(data.decorations, D::Location);
            self.visit(&mut all, part, &mut location);
            self.list_variable(&all, global, group);
        }
        self.state.out.offset = self.entry.offset;
        self.fill_gaps(&mut all);
        // The validator rejects system values that nothing writes.
        if stage == Stage::Geometry && !self.state.emits {
            all.elements.retain(|key, _| key.0 != Group::Output);
            all.links.retain(|it| !it.part.is_output);
            all.elements.insert((Group::Output, Rank::Location(0)), row(0, Group::Output));
        }
        all
    }

    fn list_variable(&mut self, all: &Signatures, global: Global, group: Group) {
        let Some(location) = bindings::location(self.module, global) else { return };
        let element = [group, Group::Patch, Group::Primitive]
            .into_iter()
            .find_map(|it| all.elements.get(&(it, Rank::Location(location))));
        let variable = Variable {
            name: self.state.symbols.global_name(global),
            location,
            declared: true,
            semantic: element.map(|it| it.semantic.to_string()),
        };
        if group == Group::Input { &mut self.state.bindings.inputs } else { &mut self.state.bindings.outputs }
            .push(variable);
    }

    pub(super) fn is_decorated(&self, part: &Part, kind: D) -> bool {
        part.decorations.iter().any(|&it| self.module.has_decoration(it, kind))
    }

    /// Part `index` of a part.
    pub(super) fn descend(&mut self, part: &Part, index: u32) -> Part {
        let path = self.spelled(|this| {
            this.put(&part.path);
            this.parts(part.ty, &[Operand::Literal(index)]);
        });
        let own = self
            .module
            .members(part.ty)
            .get(index as usize)
            .map(|it| it.decorations)
            .filter(|&it| !self.module.decorations(it).is_empty());
        Part {
            ty: self.module.part_type(part.ty, Some(index)).unwrap_or(Type::VOID),
            path,
            decorations: [part.decorations[0], own.unwrap_or(part.decorations[1])],
            ..*part
        }
    }

    fn visit(&mut self, all: &mut Signatures, mut part: Part, location: &mut Option<u32>) {
        all.visited += 1;
        if self.is_decorated(&part, D::Patch) {
            part.group = Group::Patch;
        } else if part.is_output && self.is_decorated(&part, D::PerPrimitiveEXT) {
            part.group = Group::Primitive;
        }
        if let Some(built_in) = self.module.built_in(part.decorations[1]) {
            return self.built_in(all, part, built_in);
        }
        if self.shape(part.ty) != OTHER {
            return self.located(all, part, location, None);
        }
        let Some(count) = self.module.part_count(part.ty) else { return self.refuse_type(part.ty) };
        let by_vertex = part.path.is_empty() && self.is_decorated(&part, D::PerVertexKHR);
        for index in 0..count {
            if all.visited > MAX_PARTS {
                return self.refuse("so many inputs and outputs");
            }
            match self.module.members(part.ty).get(index as usize).map(|it| it.decorations) {
                _ if by_vertex => {
                    let inner = self.descend(&part, index);
                    self.located(all, inner, &mut location.clone(), Some(index));
                }
                Some(own)
                    if self.module.built_in(own).is_some()
                        && !self.state.needs.used_members.contains(&(part.global, index)) => {}
                own => {
                    *location = own.and_then(|own| self.module.decoration_number(own, D::Location)).or(*location);
                    let inner = self.descend(&part, index);
                    self.visit(all, inner, location);
                }
            }
        }
    }

    /// A scalar or vector at the next location. With `vertex`, it is that vertex's own value.
    fn located(&mut self, all: &mut Signatures, part: Part, next: &mut Option<u32>, vertex: Option<u32>) {
        let number =
            |kind| part.decorations.iter().rev().find_map(|&it| self.module.decoration_number(it, kind)).unwrap_or(0);
        let (own, component, stage) = (self.shape(part.ty), number(D::Component), self.entry.stage);
        let location = next.unwrap_or(u32::MAX).saturating_add(number(D::Index));
        let is_target = stage == Stage::Fragment && part.is_output;
        let is_varying = !is_target && (stage != Stage::Vertex || part.is_output);
        if own == OTHER || own.bits == 64 || own.base == Base::Bool || component > 4 - own.lanes {
            return self.refuse(format_args!("an input or output of type {}", self.module.type_name(part.ty)));
        }
        if location >= if is_target { 8 } else { MAX_ROWS } {
            return self.refuse("an input or output with no location, or one past Direct3D's last");
        }
        *next = Some(location + 1);
        let shape = Shape { bits: 32, ..own };
        let element =
            all.elements.entry((part.group, Rank::Location(location))).or_insert_with(|| row(location, part.group));
        if !is_varying {
            // Each component of a location has one type, and the narrowest vector that holds them asks least of the format.
            let is_new = element.name.starts_with("location");
            element.shape = shape.times((component + own.lanes).max(if is_new { 0 } else { element.shape.lanes }));
            element.name = if is_target { numbered!("target", location) } else { numbered!("attribute", location) };
            match self.options.semantics.iter().rfind(|it| it.0 == location) {
                _ if is_target => element.semantic = numbered!("SV_Target", location),
                Some((_, semantic)) => element.semantic = semantic.clone().into(),
                None => {}
            }
        } else if stage == Stage::Fragment {
            element.qualifiers = self.interpolation(&part, own.sign().is_some() || vertex.is_some());
        }
        let mut text = String::with_capacity(24) + "$" + &element.name;
        if let Some(vertex) = vertex {
            self.require(61, "the values of a primitive's vertices");
            text = format!("GetAttributeAtVertex({text}, {vertex})");
        }
        if own.lanes < 4 {
            text = text + "." + &"xyzw"[component as usize..(component + own.lanes) as usize];
        }
        all.links.push(Link { part, text, shape, is_disguised: is_varying && own.sign().is_some() });
    }

    pub(super) fn interpolation(&self, part: &Part, is_flat: bool) -> &'static str {
        let has = |kind| self.is_decorated(part, kind);
        let choices = match has(D::NoPerspective) {
            _ if is_flat || has(D::Flat) || has(D::PerPrimitiveEXT) => return "nointerpolation ",
            true => ["noperspective ", "noperspective centroid ", "noperspective sample "],
            false => ["", "centroid ", "sample "],
        };
        choices[if has(D::Sample) { 2 } else { has(D::Centroid).into() }]
    }

    fn fill_gaps(&mut self, all: &mut Signatures) {
        let between: &[Group] = match self.entry.stage {
            Stage::Vertex | Stage::MeshEXT => &[Group::Output],
            Stage::Fragment => &[Group::Input],
            Stage::Geometry => &[Group::Input, Group::Output],
            Stage::TessellationControl | Stage::TessellationEvaluation => &[Group::Input, Group::Output, Group::Patch],
            _ => &[],
        };
        for &group in between {
            let is_used = |&location: &u32| all.elements.contains_key(&(group, Rank::Location(location)));
            let least = if group == Group::Patch { 0 } else { self.options.varyings.min(MAX_ROWS) };
            for location in 0..(0..MAX_ROWS).rfind(is_used).map_or(0, |last| last + 1).max(least) {
                if !all.elements.contains_key(&(Group::Primitive, Rank::Location(location))) {
                    all.elements.entry((group, Rank::Location(location))).or_insert_with(|| row(location, group));
                }
            }
            if group != Group::Patch {
                all.elements
                    .entry((group, Rank::Leading(0)))
                    .or_insert_with(|| Element::system("SV_Position", FLOAT.times(4)));
            }
            if all.group(group).count() > MAX_ROWS as usize {
                self.refuse(format_args!("more than {MAX_ROWS} rows in a signature, the position's included"));
            }
        }
    }

    pub(super) fn element(&mut self, element: &Element) {
        self.put(element.qualifiers);
        self.shape_name(element.shape);
        self.put(" ");
        self.put(&element.name);
        element.length.into_iter().for_each(|length| self.put(&format!("[{length}]")));
        self.put(" : ");
        self.put(&element.semantic);
    }

    /// The statement of a link, with `holder` for its group and `index` for the vertex.
    pub(super) fn copy(&mut self, link: &Link, holder: &str, index: &str, into_variable: bool) {
        let own = self.shape(link.part.ty);
        let text = |this: &mut Self| match link.text.strip_prefix('$') {
            Some(field) => [holder, field].into_iter().for_each(|part| this.put(part)),
            None => this.put(&link.text.replace('$', holder)),
        };
        let variable = |this: &mut Self| {
            this.global_name(link.part.global);
            this.put(if link.part.is_arrayed { index } else { "" });
            this.put(&link.part.path);
        };
        let (floats, context) = (FLOAT.times(own.lanes), Precedence::Lowest);
        self.state.out.indent();
        if into_variable {
            variable(self);
            self.put(" = ");
            self.convert(link.shape, own, context, |this, _| match link.is_disguised {
                true => this.reinterpret(floats, link.shape, text),
                false => text(this),
            });
        } else {
            text(self);
            self.put(" = ");
            let value = |this: &mut Self| this.convert(own, link.shape, context, |this, _| variable(this));
            if link.is_disguised { self.reinterpret(link.shape, floats, value) } else { value(self) }
        }
        self.put(";\n");
    }

    /// The copies of one group: into the variables for inputs, and out of them for outputs.
    pub(super) fn copies(&mut self, all: &Signatures, group: Group, holder: &str, index: &str) {
        all.links
            .iter()
            .filter(|it| it.part.group == group)
            .for_each(|link| self.copy(link, holder, index, !link.part.is_output));
    }

    /// The length of a variable that has an element for each vertex.
    pub(super) fn vertices_of(&self, global: Global) -> Option<u32> {
        let ty = self.module.contents(global);
        self.module.part_count(ty).filter(|_| matches!(self.module.kind(ty), TypeKind::Array { .. }))
    }
}
