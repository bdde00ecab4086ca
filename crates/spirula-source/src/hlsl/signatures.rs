//! The elements that a stage takes and gives, and the parts of the module's variables that each stands for.

use std::borrow::Cow;

use smallvec::SmallVec;
use spirula_directx::shader::signature::{self, Divider, Interpolation, MAX_ROWS, Place, Row};
pub(super) use spirula_directx::shader::signature::{Group, Part, Rank};
use spirula_grammar::ExecutionModel as Stage;
use spirula_ir::spare::{self, Spare, renew};
use spirula_ir::{Global, Operand, TypeKind};

use super::Printer;
use super::symbols::member_bit;
use crate::bindings::{self, lazy::Entry, lazy::ShortText};
use crate::print::prelude::*;
use crate::print::{FLOAT, Precedence, Shape};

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

    pub(super) fn position() -> Self {
        Self {
            name: "sv_position".into(),
            semantic: "SV_Position".into(),
            shape: FLOAT.times(4),
            qualifiers: "",
            length: None,
        }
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

/// A copy between a part and an expression.
pub(super) struct Link {
    pub(super) part: Part,
    source: Source,
    pub(super) shape: Shape,
    /// Whether the element holds an integer's bits as a float.
    pub(super) is_disguised: bool,
}

enum Source {
    /// `$` stands for the struct of the part's group.
    Text(Cow<'static, str>),
    /// An element of that struct, and which of its components if not all.
    Row { name: &'static str, swizzle: &'static str, vertex: Option<u32> },
}

#[derive(Default)]
pub(super) struct Signatures {
    /// In order. Rows and system values are few.
    elements: Vec<((Group, Rank), Element)>,
    pub(super) links: Vec<Link>,
    /// A mesh's indices.
    pub(super) indices: Option<Global>,
}

thread_local!(static SPARE: Spare<Signatures> = const { Spare::new(None) });

impl Signatures {
    fn new() -> Self {
        let Self { mut elements, mut links, .. } = spare::take(&SPARE);
        renew(&mut elements, 8);
        renew(&mut links, 8);
        Self { elements, links, indices: None }
    }

    /// Leaves its memory for the next translation on this thread.
    pub(super) fn recycle(self) {
        // A link takes as much memory as some 32 words of a module.
        let size = 32 * self.links.len();
        spare::leave(&SPARE, self, size);
    }

    pub(super) fn group(&self, group: Group) -> impl Iterator<Item = &Element> {
        self.elements.iter().filter(move |it| it.0.0 == group).map(|it| &it.1)
    }

    /// The element at this place, which `make` gives unless there is one.
    #[inline]
    pub(super) fn declare(&mut self, group: Group, rank: Rank, make: impl FnOnce() -> Element) -> &mut Element {
        let index = self.elements.iter().rposition(|it| it.0 < (group, rank)).map_or(0, |it| it + 1);
        if self.elements.get(index).is_none_or(|it| it.0 != (group, rank)) {
            self.elements.insert(index, ((group, rank), make()));
        }
        &mut self.elements[index].1
    }

    fn at(&self, group: Group, location: u32) -> Option<&Element> {
        self.elements.iter().rfind(|it| it.0 == (group, Rank::Location(location))).map(|it| &it.1)
    }

    pub(super) fn has(&self, group: Group) -> bool {
        self.group(group).next().is_some()
    }

    pub(super) fn link(&mut self, part: Part, text: impl Into<Cow<'static, str>>, shape: Shape) {
        self.links.push(Link { part, source: Source::Text(text.into()), shape, is_disguised: false });
    }
}

fn row(location: u32, group: Group) -> Element {
    let semantic = if group == Group::Patch { numbered!("PATCH", location) } else { numbered!("TEXCOORD", location) };
    Element { name: numbered!("location", location), semantic, shape: FLOAT.times(4), qualifiers: "", length: None }
}

pub(super) fn qualifiers(interpolation: Interpolation) -> &'static str {
    match interpolation {
        Interpolation::Constant => "nointerpolation ",
        Interpolation::Linear => "",
        Interpolation::Centroid => "centroid ",
        Interpolation::Sample => "sample ",
        Interpolation::NoPerspective => "noperspective ",
        Interpolation::NoPerspectiveCentroid => "noperspective centroid ",
        Interpolation::NoPerspectiveSample => "noperspective sample ",
    }
}

impl Printer<'_> {
    pub(super) fn signatures(&mut self) -> Signatures {
        let (module, stage) = (self.module, self.entry.stage);
        let mut all = Signatures::new();
        let mut divider = Divider::new(module, stage);
        for &global in &self.entry.interface {
            let is_used = self.state.symbols.globals[global.index()].is_mentioned;
            let Some(whole) = Part::whole(module, stage, global, is_used) else { continue };
            self.state.out.offset = module.globals[global].offset;
            let (group, used_members) = (whole.group, self.state.needs.used_members[global.index()]);
            match divider.divide(whole, &|member| used_members & member_bit(member) != 0) {
                Ok(parts) => parts.for_each(|(part, place)| match place {
                    Place::BuiltIn(built_in) => self.built_in(&mut all, part, built_in),
                    Place::Row(row) => self.located(&mut all, part, row),
                }),
                Err(feature) => self.refuse(feature),
            }
            self.list_variable(&all, global, group);
        }
        self.state.out.offset = self.entry.offset;
        self.fill_gaps(&mut all);
        // The validator rejects system values that nothing writes.
        if stage == Stage::Geometry && !self.state.emits {
            all.elements.retain(|it| it.0.0 != Group::Output);
            all.links.retain(|it| !it.part.is_output);
            all.declare(Group::Output, Rank::Location(0), || row(0, Group::Output));
        }
        all
    }

    fn list_variable(&mut self, all: &Signatures, global: Global, group: Group) {
        let Some(location) = bindings::location(self.module, global) else { return };
        let element = [group, Group::Patch, Group::Primitive].into_iter().find_map(|it| all.at(it, location));
        let semantic = ShortText::from_slice(element.map_or(&[], |it| it.semantic.as_bytes()));
        let entry = if group == Group::Input { Entry::Input(location) } else { Entry::Output(location) };
        self.state.out.list(entry, self.state.symbols.listed_name(global), semantic);
    }

    fn located(&mut self, all: &mut Signatures, part: Part, Row { location, component, vertex }: Row) {
        let (own, stage) = (self.shape(part.ty), self.entry.stage);
        let is_target = stage == Stage::Fragment && part.is_output;
        let is_varying = !is_target && (stage != Stage::Vertex || part.is_output);
        let shape = Shape { bits: 32, ..own };
        let element = all.declare(part.group, Rank::Location(location), || row(location, part.group));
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
            element.qualifiers = qualifiers(part.interpolation(self.module, own.sign().is_some() || vertex.is_some()));
        }
        let Cow::Borrowed(name) = element.name else { return self.refuse("this input or output") };
        if vertex.is_some() {
            self.require(61, "the values of a primitive's vertices");
        }
        let swizzle = if own.lanes < 4 { &"xyzw"[component as usize..(component + own.lanes) as usize] } else { "" };
        let source = Source::Row { name, swizzle, vertex };
        all.links.push(Link { part, source, shape, is_disguised: is_varying && own.sign().is_some() });
    }

    fn fill_gaps(&mut self, all: &mut Signatures) {
        for &group in signature::linked_groups(self.entry.stage) {
            let used = all.elements.iter().fold(0, |used, it| match it.0 {
                (own, Rank::Location(location @ ..MAX_ROWS)) if own == group => used | 1 << location,
                _ => used,
            });
            for location in signature::linked_locations(group, self.options, used).filter(|it| used >> it & 1 == 0) {
                if all.at(Group::Primitive, location).is_none() {
                    all.declare(group, Rank::Location(location), || row(location, group));
                }
            }
            if group != Group::Patch {
                all.declare(group, Rank::Leading(0), Element::position);
            }
            if all.group(group).count() > MAX_ROWS as usize {
                self.refuse(format_args!("more than {MAX_ROWS} rows in a signature, the position's included"));
            }
        }
    }

    pub(super) fn element(&mut self, element: &Element) {
        if !element.qualifiers.is_empty() {
            self.put(element.qualifiers);
        }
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
        let text = |this: &mut Self| match link.source {
            Source::Text(ref text) => match text.strip_prefix('$') {
                Some(field) => this.put_all([holder, field]),
                None => text
                    .split('$')
                    .enumerate()
                    .for_each(|(index, it)| this.put_all([if index > 0 { holder } else { "" }, it])),
            },
            Source::Row { name, swizzle, vertex } => {
                match vertex {
                    Some(vertex) => this.put(&format!("GetAttributeAtVertex({holder}{name}, {vertex})")),
                    None => this.put_all([holder, name]),
                }
                if !swizzle.is_empty() {
                    this.put(".");
                    this.put(swizzle);
                }
            }
        };
        let variable = |this: &mut Self| {
            this.variable_name(link.part.global);
            if link.part.is_arrayed {
                this.put(index);
            }
            if link.part.steps.is_empty() {
                return;
            }
            let steps: SmallVec<[_; 4]> = link.part.steps.iter().copied().map(Operand::Literal).collect();
            this.parts(link.part.root_type(this.module), &steps);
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
