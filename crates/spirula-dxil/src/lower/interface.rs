//! The signatures, and the part of the module's inputs and outputs that each element stands for.
//!
//! The elements and their order are those of our HLSL.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spirula_bindings::{BindingMap, Variable};
use spirula_directx::ElementType;
use spirula_directx::shader::signature::{self, Divider, Group, Interpolation, MAX_ROWS, Part, Place, Rank, Row};
use spirula_directx::shader::system_values::{POINT_SIZE_WARNING, system_value};
use spirula_directx::shader::{HlslOptions, Uses};
use spirula_grammar::{BuiltIn as B, StorageClass};
use spirula_ir::{Error, Func, Global, Module, Operand};

use crate::signature::{Element, Meaning, Signatures, pack};
use crate::{Stage, refusal};

type Key = (Group, Rank);

/// A scalar or vector of an input or output.
pub(super) struct Link {
    pub(super) part: Part,
    pub(super) built_in: Option<B>,
    key: Option<Key>,
    /// The index of its element, if it has one.
    pub(super) element: Option<u32>,
    pub(super) column: u32,
    pub(super) lanes: u32,
    /// The vertex of the primitive whose own value it is.
    pub(super) vertex: Option<u32>,
}

pub(crate) struct Interface {
    pub(crate) signatures: Signatures,
    pub(super) links: Vec<Link>,
    /// The shader model that the elements need, times ten.
    pub(super) model: u8,
    /// With only its inputs and outputs.
    pub(crate) bindings: BindingMap,
    pub(crate) warnings: Vec<&'static str>,
}

struct Collector<'a> {
    module: &'a Module,
    options: &'a HlslOptions,
    stage: Stage,
    elements: BTreeMap<Key, Element>,
    made: Interface,
}

impl Interface {
    pub(crate) fn new(
        module: &Module,
        functions: &[Func],
        uses: &Uses,
        stage: Stage,
        options: &HlslOptions,
    ) -> Result<Self, Error> {
        let (entry, used_members) = (&module.entry_points[0], used_members(module, functions));
        let (signatures, bindings) = (Signatures::default(), BindingMap::default());
        let made = Self {
            signatures,
            links: Vec::with_capacity(entry.interface.len()),
            model: 60,
            bindings,
            warnings: Vec::new(),
        };
        let mut collector = Collector { module, options, stage, elements: BTreeMap::new(), made };
        let mut divider = Divider::new(module, entry.stage);
        for &global in &entry.interface {
            let Some(whole) = Part::whole(module, entry.stage, global, uses.mentions(global)) else { continue };
            let (group, offset) = (whole.group, module.globals[global].offset);
            let is_used = |member| [None, Some(member)].iter().any(|&it| used_members.contains(&(global, it)));
            for (part, place) in divider.divide(whole, &is_used).map_err(|feature| refusal(feature).at(offset))? {
                match place {
                    _ if part.group != group || stage == Stage::Compute && matches!(place, Place::Row(_)) => {
                        Err(refusal("such an input or output in this stage"))
                    }
                    Place::BuiltIn(built_in) => collector.built_in(part, built_in),
                    Place::Row(row) => collector.located(part, row),
                }
                .map_err(|error| error.at(offset))?;
            }
            collector.list(global, group);
        }
        for &group in signature::linked_groups(entry.stage) {
            collector.fill_gaps(group);
        }
        collector.finish().map_err(|error| error.at(entry.offset))
    }
}

/// The members of inputs and outputs that the code reaches; `None` for all of them.
fn used_members(module: &Module, functions: &[Func]) -> FxHashSet<(Global, Option<u32>)> {
    let mut used = FxHashSet::default();
    for body in functions.iter().map(|&it| &module.functions[it].body) {
        for &local in &body.order {
            if let [Operand::Global(global), ref rest @ ..] = *body.operands(local)
                && matches!(module.global_class(global), StorageClass::Input | StorageClass::Output)
                && module.as_struct(module.contents(global)).is_some()
            {
                used.insert((
                    global,
                    rest.first().filter(|_| body[local].op.is_access_chain()).and_then(|&it| module.number(it)),
                ));
            }
        }
    }
    used
}

/// A location between stages.
fn varying(location: u32) -> Element {
    let element = Element::new("TEXCOORD", Meaning::Arbitrary, ElementType::F32, 4);
    Element { index: location, interpolation: Some(Interpolation::Linear), ..element }
}

fn position() -> Element {
    let element = Element::new("SV_Position", Meaning::Position, ElementType::F32, 4);
    Element { interpolation: Some(Interpolation::NoPerspective), ..element }
}

/// What a built-in is in a signature, where this stage has it there.
fn meaning(built_in: B, stage: Stage, is_output: bool) -> Option<Meaning> {
    Some(match (built_in, stage, is_output) {
        (B::VertexIndex, Stage::Vertex, false) => Meaning::VertexId,
        (B::InstanceIndex, Stage::Vertex, false) => Meaning::InstanceId,
        (B::Position, Stage::Vertex, true) | (B::FragCoord, Stage::Pixel, false) => Meaning::Position,
        (_, Stage::Vertex, true) | (_, Stage::Pixel, false) => match built_in {
            B::ClipDistance => Meaning::ClipDistance,
            B::CullDistance => Meaning::CullDistance,
            B::Layer => Meaning::Layer,
            B::ViewportIndex => Meaning::Viewport,
            B::PrimitiveShadingRateKHR | B::ShadingRateKHR => Meaning::ShadingRate,
            _ if is_output => return None,
            B::PrimitiveId => Meaning::PrimitiveId,
            B::FrontFacing => Meaning::IsFrontFace,
            B::SampleId | B::SamplePosition => Meaning::SampleIndex,
            B::BaryCoordKHR | B::BaryCoordNoPerspKHR => Meaning::Barycentrics,
            _ => return None,
        },
        (B::SampleMask, Stage::Pixel, true) => Meaning::Coverage,
        (B::FragDepth, Stage::Pixel, true) => Meaning::Depth,
        (B::FragStencilRefEXT, Stage::Pixel, true) => Meaning::StencilRef,
        _ => return None,
    })
}

impl Collector<'_> {
    fn link(&mut self, part: Part, built_in: Option<B>, key: Option<Key>, column: u32) -> &mut Link {
        let lanes = self.module.lanes(part.ty).min(4 - column);
        self.made.links.push_mut(Link { part, built_in, key, element: None, column, lanes, vertex: None })
    }

    fn require(&mut self, model: u8, feature: &str) -> Result<(), Error> {
        self.made.model = crate::require(self.options, self.made.model, model, feature)?;
        Ok(())
    }

    fn warn(&mut self, warning: Option<&'static str>) {
        self.made.warnings.extend(warning.filter(|it| !self.made.warnings.contains(it)));
    }

    fn located(&mut self, part: Part, Row { location, component, vertex }: Row) -> Result<(), Error> {
        let (key, sign) = ((part.group, Rank::Location(location)), self.module.sign(part.ty));
        if vertex.is_some() {
            self.require(61, "the values of a primitive's vertices")?;
        }
        if vertex.is_some_and(|it| it > 2 || self.stage != Stage::Pixel || part.is_output) {
            return Err(refusal("the value of a vertex other than the three of a pixel's triangle"));
        }
        let is_new = !self.elements.contains_key(&key);
        let element = self.elements.entry(key).or_insert_with(|| varying(location));
        if (self.stage == Stage::Pixel) == part.is_output {
            // An attribute or a target has its own type, and the narrowest vector asks least of the format.
            element.columns = (component + self.module.lanes(part.ty)).max(if is_new { 0 } else { element.columns });
            element.scalar = sign.map_or(ElementType::F32, |it| if it { ElementType::I32 } else { ElementType::U32 });
            element.interpolation = None;
            if part.is_output {
                (element.name, element.meaning) = ("SV_Target".into(), Meaning::Target);
            } else if let Some((_, semantic)) = self.options.semantics.iter().rfind(|it| it.0 == location) {
                let name = semantic.trim_end_matches(|it: char| it.is_ascii_digit());
                let index = if name == semantic { Ok(0) } else { semantic[name.len()..].parse() };
                element.index =
                    index.map_err(|_| Error::usage(format!("the index of the semantic `{semantic}` is too large")))?;
                element.name = name.to_owned().into();
            }
        } else if self.stage == Stage::Pixel {
            element.interpolation = Some(part.interpolation(self.module, sign.is_some() || vertex.is_some()));
        }
        self.link(part, None, Some(key), component).vertex = vertex;
        Ok(())
    }

    fn built_in(&mut self, part: Part, built_in: B) -> Result<(), Error> {
        let (module, is_output) = (self.module, part.is_output);
        let part = if built_in == B::SampleMask { part.descend(module, 0) } else { part };
        let Some(meaning) = meaning(built_in, self.stage, is_output) else {
            match built_in {
                _ if !is_output => _ = self.link(part, Some(built_in), None, 0),
                B::PointSize => self.warn(Some(POINT_SIZE_WARNING)),
                _ => return Err(refusal(format_args!("the built-in {built_in}"))),
            }
            return Ok(());
        };
        let is_passed_on =
            matches!(meaning, Meaning::ClipDistance | Meaning::CullDistance | Meaning::Layer | Meaning::Viewport);
        self.warn(signature::trailing_input_warning(self.options).filter(|_| is_passed_on && !is_output));
        let group = if is_output || is_passed_on { part.group } else { Group::Parameter };
        let (key, element) = match meaning {
            Meaning::Position => ((part.group, Rank::Leading(0)), position()),
            Meaning::ClipDistance | Meaning::CullDistance => return self.distances(&part, built_in, meaning),
            Meaning::Barycentrics => {
                self.require(61, "barycentrics")?;
                let mode = part.interpolation(module, false);
                let mode = if built_in == B::BaryCoordKHR && mode != Interpolation::Constant {
                    mode
                } else {
                    mode.without_perspective()
                };
                let index = self.elements.values().filter(|it| it.meaning == meaning).count() as u32;
                let element = Element::new("SV_Barycentrics", meaning, ElementType::F32, 3);
                ((group, Rank::Trailing(built_in, 0)), Element { index, interpolation: Some(mode), ..element })
            }
            _ => {
                let source = if built_in == B::SamplePosition { B::SampleId } else { built_in };
                let value =
                    system_value(source, is_output).ok_or_else(|| refusal(format_args!("the built-in {built_in}")))?;
                self.require(value.model, value.semantic)?;
                let scalar = if value.scalar == ElementType::F32 { value.scalar } else { ElementType::U32 };
                let interpolation = ((self.stage == Stage::Vertex) == is_output).then_some(Interpolation::Constant);
                (
                    (group, Rank::Trailing(source, 0)),
                    Element { interpolation, ..Element::new(value.semantic, meaning, scalar, 1) },
                )
            }
        };
        let columns = self.elements.entry(key).or_insert(element).columns;
        let link = self.link(part, Some(built_in), Some(key), 0);
        link.lanes = link.lanes.min(if built_in == B::SamplePosition { 2 } else { columns });
        Ok(())
    }

    /// Four to an element.
    fn distances(&mut self, part: &Part, built_in: B, meaning: Meaning) -> Result<(), Error> {
        let others =
            self.elements.values().filter(|it| matches!(it.meaning, Meaning::ClipDistance | Meaning::CullDistance));
        let room = 8u32.saturating_sub(others.map(|it| it.columns).sum());
        let count = self.module.part_count(part.ty).filter(|&it| it <= room);
        let count = count.ok_or_else(|| refusal("more than 8 clip and cull distances"))?;
        let name = if meaning == Meaning::ClipDistance { "SV_ClipDistance" } else { "SV_CullDistance" };
        for index in 0..count {
            let (key, columns) = ((part.group, Rank::Trailing(built_in, index / 4)), (count - index / 4 * 4).min(4));
            let element = self.elements.entry(key).or_insert_with(|| Element {
                name: name.into(),
                meaning,
                columns,
                ..varying(index / 4)
            });
            element.columns = element.columns.max(columns);
            self.link(part.descend(self.module, index), None, Some(key), index % 4).lanes = 1;
        }
        Ok(())
    }

    fn list(&mut self, global: Global, group: Group) {
        let Some(location) = spirula_bindings::location(self.module, global) else { return };
        let mut variable = Variable::new(self.module.string(self.module.globals[global].name).to_owned(), location);
        let is_attribute = self.stage == Stage::Vertex && group == Group::Input;
        let chosen = self.options.semantics.iter().rfind(|it| is_attribute && it.0 == location).map(|it| it.1.clone());
        let element = self.elements.get(&(group, Rank::Location(location)));
        variable.semantic = element.map(|it| chosen.unwrap_or_else(|| format!("{}{}", it.name, it.index)));
        let BindingMap { inputs, outputs, .. } = &mut self.made.bindings;
        if group == Group::Input { inputs } else { outputs }.push(variable);
    }

    fn fill_gaps(&mut self, group: Group) {
        let is_used = |&location: &u32| self.elements.contains_key(&(group, Rank::Location(location)));
        let used = (0..MAX_ROWS).filter(is_used).fold(0, |used, it| used | 1 << it);
        for location in signature::linked_locations(group, self.options, used) {
            self.elements.entry((group, Rank::Location(location))).or_insert_with(|| varying(location));
        }
        self.elements.entry((group, Rank::Leading(0))).or_insert_with(position);
    }

    fn finish(self) -> Result<Interface, Error> {
        let Self { elements, mut made, stage, options, .. } = self;
        let mut indices = Vec::with_capacity(elements.len());
        for (key, element) in elements {
            let list = if key.0 == Group::Output { &mut made.signatures.outputs } else { &mut made.signatures.inputs };
            indices.push((key, list.len() as u32));
            list.push(element);
        }
        for link in &mut made.links {
            link.element =
                link.key.and_then(|key| indices.binary_search_by_key(&key, |it| it.0).ok()).map(|at| indices[at].1);
        }
        if !pack(&mut made.signatures.inputs, stage) || !pack(&mut made.signatures.outputs, stage) {
            return Err(refusal(format_args!("more than {MAX_ROWS} rows in a signature, the position's included")));
        }
        let attributes = || {
            made.signatures.inputs.iter().filter(|it| !options.semantics.is_empty() && it.meaning == Meaning::Arbitrary)
        };
        for (index, it) in attributes().enumerate() {
            let is_same = |other: &Element| other.index == it.index && other.name.eq_ignore_ascii_case(&it.name);
            if it.name.to_ascii_uppercase().starts_with("SV_") || attributes().take(index).any(is_same) {
                return Err(Error::usage(format!("the semantic `{}{}` is taken", it.name, it.index)));
            }
        }
        Ok(made)
    }
}
