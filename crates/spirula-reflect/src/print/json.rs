//! JSON, as `schema.json` describes it.

use std::fmt::Display;

use serde_core::ser::{Serialize, SerializeMap, Serializer};
use spirula_grammar::plain::PlainJson;

use super::{access_names, constant_value, count_kind, heap_name};
use crate::{
    Access, Binding, Count, EntryPoint, Image, Length, Member, Pipeline, Reflection, StageVariable, Stages, Type,
    TypeKind,
};

/// The JSON Schema of what [`to_json`] writes.
pub const JSON_SCHEMA: &str = include_str!("../../schema.json");
const VERSION: u32 = 1;

/// Describes modules as JSON. Their entry points, resources, constants and types each form one list.
pub fn to_json(modules: &[(&str, &Reflection)]) -> String {
    let (mut placed, mut first_type, mut first_resource) = (Vec::new(), 0, 0);
    for (index, &(name, reflection)) in modules.iter().enumerate() {
        placed.push(Module { index, name, reflection, first_type, first_resource });
        first_type += reflection.types.len();
        first_resource += reflection.resources.len();
    }
    let pipeline = Pipeline::new(modules.iter().map(|module| module.1));
    let text = serde_json::to_string_pretty(&document(&placed, &pipeline)).expect("every key is a string");
    format!("{}\n", PlainJson(&text))
}

/// Fields that are written in order, as they come, so that no tree is built.
trait Fields {
    fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;
}

impl Fields for () {
    fn write<M: SerializeMap>(&self, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<Before: Fields, T: Serialize> Fields for (Before, &'static str, T) {
    fn write<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        self.0.write(map)?;
        map.serialize_entry(self.1, &self.2)
    }
}

struct Object<F>(F);

impl<F: Fields> Serialize for Object<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.write(&mut map)?;
        map.end()
    }
}

macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let fields = ();
        $(let fields = (fields, stringify!($key), $value);)*
        Object(fields)
    }};
}

struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// A module, and where its part of each shared list starts.
#[derive(Clone, Copy)]
struct Module<'a> {
    index: usize,
    name: &'a str,
    reflection: &'a Reflection,
    first_type: usize,
    first_resource: usize,
}

fn document(modules: &[Module<'_>], pipeline: &Pipeline) -> impl Serialize {
    object! {
        version: VERSION,
        modules: List(modules.iter().map(|module| object! {
            name: module.name,
            spirv_version: Text(module.reflection.version),
            capabilities: List(module.reflection.capabilities.iter().map(Text)),
            extensions: &module.reflection.extensions,
        })),
        entry_points: List(modules.iter().flat_map(|module| {
            module.reflection.entry_points.iter().map(|entry| entry_point(module, entry))
        })),
        resources: List(modules.iter().flat_map(resources)),
        spec_constants: List(modules.iter().flat_map(|module| module.reflection.spec_constants.iter().map(|it| object! {
            module: module.index,
            id: it.id,
            name: &it.name,
            scalar: Text(it.scalar),
            default: constant_value(it.scalar, it.default),
            value: constant_value(it.scalar, it.value),
        }))),
        types: List(modules.iter().flat_map(|module| {
            module.reflection.types.iter().map(|ty| Described(ty, module.first_type))
        })),
        pipeline: layout(pipeline),
    }
}

fn access(access: Access) -> impl Serialize {
    List(access_names(access))
}

fn count(count: Count) -> u32 {
    count.value().unwrap_or(0)
}

fn layout(pipeline: &Pipeline) -> impl Serialize {
    let stages = |stages: Stages| List(stages.iter().map(Text));
    object! {
        bindings: List(pipeline.bindings.iter().map(move |it| object! {
            set: it.set,
            binding: it.binding,
            kind: it.kind.name(),
            count: count(it.count),
            count_kind: count_kind(it.count),
            stages: stages(it.stages),
            used: it.access.is_used(),
            access: access(it.access),
        })),
        push_constant_ranges: List(pipeline.push_constant_ranges.iter().map(move |it| object! {
            stages: stages(it.stages),
            offset: it.offset,
            size: it.size,
        })),
        conflicts: List(pipeline.conflicts.iter().map(|it| object! { modules: it.modules, message: &it.message })),
    }
}

fn resources(module: &Module<'_>) -> impl Iterator<Item = impl Serialize> + Clone {
    module.reflection.resources.iter().map(|it| {
        object! {
            module: module.index,
            name: &it.declaration.name,
            set: it.declaration.set,
            binding: it.declaration.binding,
            kind: it.declaration.kind.name(),
            count: count(it.declaration.count),
            count_kind: count_kind(it.declaration.count),
            type: module.first_type + it.ty,
            size: module.reflection.types[it.ty].size,
            read_only: it.read_only,
            write_only: it.write_only,
            input_attachment_index: it.input_attachment_index,
            counter: it.counter.map(|counter| module.first_resource + counter),
            user_type: &it.user_type,
        }
    })
}

fn entry_point(module: &Module<'_>, entry: &EntryPoint) -> impl Serialize {
    object! {
        module: module.index,
        name: &entry.name,
        stage: entry.stage.name(),
        execution_modes: List(entry.modes.iter().map(|it| object! { mode: Text(it.mode), operands: &it.operands })),
        workgroup_size: entry.workgroup_size,
        workgroup_size_ids: entry.workgroup_size_ids,
        workgroup_memory: entry.workgroup_memory,
        bindings: List(entry.bindings.iter().map(|it| binding(module, entry, it))),
        sampler_pairs: List(entry.sampler_pairs.iter().map(|it| object! {
            image: module.first_resource + it.image,
            image_element: it.image_element,
            sampler: module.first_resource + it.sampler,
            sampler_element: it.sampler_element,
        })),
        heaps: List(entry.heaps.iter().map(|it| object! {
            heap: heap_name(it.heap),
            kind: it.kind.map(Text),
            type: it.ty.map(|ty| module.first_type + ty),
            element: it.element,
            access: access(it.access),
        })),
        push_constants: entry.push_constants.as_ref().map(|it| object! {
            name: &it.name,
            type: module.first_type + it.ty,
            offset: it.offset,
            size: it.size,
            used: it.used,
            members: &it.members,
        }),
        inputs: List(entry.inputs.iter().map(|it| stage_variable(module, it))),
        outputs: List(entry.outputs.iter().map(|it| stage_variable(module, it))),
        variables: List(entry.variables.iter().map(|it| object! {
            name: &it.name,
            storage_class: Text(it.storage_class),
            type: module.first_type + it.ty,
            location: it.location,
            size: it.size,
            used: it.access.is_used(),
            access: access(it.access),
        })),
    }
}

fn binding(module: &Module<'_>, entry: &EntryPoint, binding: &Binding) -> impl Serialize {
    let in_use = binding.resources.clone().find(|&place| entry.uses[place].access.is_used());
    let first = &module.reflection.resources[in_use.unwrap_or(binding.resources.start)];
    object! {
        set: binding.set,
        binding: binding.binding,
        kind: binding.kind.name(),
        count: count(binding.count),
        count_kind: count_kind(binding.count),
        used: binding.access.is_used(),
        access: access(binding.access),
        // Cut short, since each entry point repeats it.
        name: &first.declaration.name[..first.declaration.name.floor_char_boundary(256)],
        type: module.first_type + first.ty,
        size: module.reflection.types[first.ty].size,
        uses: List(binding.resources.clone().zip(&entry.uses[binding.resources.clone()]).map(|(place, it)| object! {
            resource: module.first_resource + place,
            used: it.access.is_used(),
            access: access(it.access),
            elements: List(it.elements.iter().map(|it| object! { element: it.0, access: access(it.1) })),
            any_element: access(it.any_element),
            members: &it.members,
        })),
    }
}

fn stage_variable(module: &Module<'_>, it: &StageVariable) -> impl Serialize {
    object! {
        name: &it.name,
        type: module.first_type + it.ty,
        location: it.location,
        location_count: it.location_count,
        component: it.component,
        index: it.index,
        format: it.format.map(Text),
        built_in: it.built_in.map(Text),
        semantic: &it.semantic,
        interpolation: it.interpolation.name(),
        centroid: it.centroid,
        sample: it.sample,
        patch: it.patch,
        per_primitive: it.per_primitive,
        arrayed: it.arrayed,
        used: it.used,
    }
}

/// A type, and where its module's types start.
struct Described<'a>(&'a Type, usize);

impl Serialize for Described<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(&Type { ref name, ref kind, size, .. }, first) = *self;
        match *kind {
            TypeKind::Scalar(scalar) => object! { kind: "scalar", scalar: Text(scalar), size: size }.serialize(to),
            TypeKind::Vector { scalar, components } => {
                object! { kind: "vector", scalar: Text(scalar), components: components, size: size }.serialize(to)
            }
            TypeKind::Matrix { scalar, columns, rows } => {
                object! { kind: "matrix", scalar: Text(scalar), columns: columns, rows: rows }.serialize(to)
            }
            TypeKind::Array { element, length, stride } => {
                let how = match length {
                    Length::Fixed(_) => "fixed",
                    Length::Specialized(_) => "specialized",
                    Length::Runtime => "runtime",
                    Length::Unknown => "unknown",
                };
                let (element, length) = (first + element, length.value());
                object! { kind: "array", element: element, length: length, length_kind: how, stride: stride, size: size }
                    .serialize(to)
            }
            TypeKind::Struct { ref members, is_block } => {
                let members = List(members.iter().map(|it| member(it, first)));
                object! { kind: "struct", name: name, block: is_block, size: size, members: members }.serialize(to)
            }
            TypeKind::Pointer { storage_class, pointee, stride } => {
                let (class, pointee) = (Text(storage_class), pointee.map(|pointee| first + pointee));
                object! { kind: "pointer", storage_class: class, pointee: pointee, stride: stride, size: size }
                    .serialize(to)
            }
            TypeKind::Image(it) => image("image", it).serialize(to),
            TypeKind::SampledImage(it) => image("sampled_image", it).serialize(to),
            TypeKind::Sampler => object! { kind: "sampler" }.serialize(to),
            TypeKind::Opaque(code) => object! { kind: "opaque", opcode: Text(code) }.serialize(to),
        }
    }
}

fn member(it: &Member, first_type: usize) -> impl Serialize {
    object! {
        name: &it.name,
        type: first_type + it.ty,
        offset: it.offset,
        size: it.size,
        matrix_stride: it.matrix_stride,
        row_major: it.row_major,
        read_only: it.read_only,
        write_only: it.write_only,
    }
}

fn image(kind: &'static str, it: Image) -> impl Serialize {
    object! {
        kind: kind,
        scalar: it.scalar.map(Text),
        dim: Text(it.dim),
        arrayed: it.arrayed,
        multisampled: it.multisampled,
        depth: it.depth,
        storage: it.storage,
        format: Text(it.format),
    }
}
