//! The JSON form of a binding map.

use std::fmt::{Display, Write};

use spirula_grammar::plain::JsonString;

use super::{BindingMap, Descriptor, Resource, ResourceKind, Uniform, VERSION, Variable};

/// An object on one line, under construction.
#[derive(Default)]
struct Object(String);

impl Object {
    fn value(mut self, key: &str, value: impl Display) -> Self {
        let separator = if self.0.is_empty() { "" } else { ", " };
        _ = write!(self.0, "{separator}\"{key}\": {value}");
        self
    }

    fn optional(self, key: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |this, value| this.value(key, value))
    }

    fn descriptor(self, descriptor: Option<Descriptor>) -> Self {
        self.optional("set", descriptor.map(|it| it.set)).optional("binding", descriptor.map(|it| it.binding))
    }

    fn end(self) -> String {
        format!("{{{}}}", self.0)
    }
}

fn string(text: &str) -> String {
    JsonString(text).to_string()
}

fn named(name: &str) -> Object {
    Object::default().value("name", string(name))
}

/// An item on each line.
fn list<T>(items: &[T], indent: &str, item: impl Fn(&T) -> Object) -> String {
    let lines: Vec<_> = items.iter().map(|it| format!("\n{indent}  {}", item(it).end())).collect();
    if lines.is_empty() { "[]".into() } else { format!("[{}\n{indent}]", lines.join(",")) }
}

impl ResourceKind {
    /// Its name in the JSON form.
    pub fn name(self) -> &'static str {
        match self {
            Self::UniformBuffer => "uniform_buffer",
            Self::StorageBuffer => "storage_buffer",
            Self::CombinedTexture => "combined_texture",
            Self::Texture => "texture",
            Self::Sampler => "sampler",
            Self::StorageImage => "storage_image",
            Self::InputAttachment => "input_attachment",
            Self::AccelerationStructure => "acceleration_structure",
            Self::PushConstants => "push_constants",
            Self::ShaderRecord => "shader_record",
            Self::BufferSizes => "buffer_sizes",
        }
    }
}

fn resource(it: &Resource) -> Object {
    let slot = it.slot.map(|it| {
        Object::default()
            .optional("group", it.group)
            .optional("class", it.class.map(|it| string(&it.to_string())))
            .value("index", it.index)
            .value("declared", it.declared)
    });
    let sampler = it.sampler.map(|it| {
        Object::default().descriptor(Some(it.descriptor)).value("element", it.element).value("count", it.count)
    });
    named(&it.name)
        .value("kind", string(it.kind.name()))
        .descriptor(it.descriptor)
        .optional("element", it.element)
        .optional("count", it.count)
        .optional("slot", slot.map(Object::end))
        .optional("sampler", sampler.map(Object::end))
        .optional("declared_as", it.declared_as.as_deref().map(string))
        .optional("input_attachment", it.input_attachment)
        .optional("size_index", it.size_index)
        .optional("uniforms", (!it.uniforms.is_empty()).then(|| list(&it.uniforms, "    ", uniform)))
}

fn uniform(it: &Uniform) -> Object {
    named(&it.name)
        .value("type", string(&it.type_name))
        .optional("element", (it.element > 0).then_some(it.element))
        .value("offset", it.offset)
        .optional("length", it.length)
        .optional("array_stride", it.array_stride)
        .optional("matrix_stride", it.matrix_stride)
        .optional("row_major", it.matrix_stride.map(|_| it.row_major))
}

fn variable(it: &Variable) -> Object {
    named(&it.name)
        .value("location", it.location)
        .value("declared", it.declared)
        .optional("semantic", it.semantic.as_deref().map(string))
}

impl BindingMap {
    /// The map as JSON, with its [version](VERSION) first.
    pub fn to_json(&self) -> String {
        let lists = [
            ("resources", list(&self.resources, "  ", resource)),
            ("inputs", list(&self.inputs, "  ", variable)),
            ("outputs", list(&self.outputs, "  ", variable)),
            (
                "constants",
                list(&self.constants, "  ", |it| {
                    Object::default().value("id", it.id).optional("macro", it.macro_name.as_deref().map(string))
                }),
            ),
            (
                "built_ins",
                list(&self.built_ins, "  ", |it| {
                    let kind = if it.is_attribute { "attribute" } else { "uniform" };
                    named(&it.name).value("built_in", string(&it.built_in.to_string())).value("kind", string(kind))
                }),
            ),
        ];
        let fields = lists.map(|(key, list)| format!(",\n  \"{key}\": {list}")).concat();
        let workgroup = self.workgroup.map(|it| {
            let ids = it.ids.map(|id| id.map_or("null".into(), |id| id.to_string())).join(", ");
            Object::default().value("size", format_args!("{:?}", it.size)).value("ids", format_args!("[{ids}]")).end()
        });
        let [profile, entry_point] = [&self.profile, &self.entry_point].map(|it| it.as_deref().map(string));
        let head = [("profile", profile), ("entry_point", entry_point), ("workgroup", workgroup)];
        let head =
            head.map(|(key, value)| value.map(|it| format!(",\n  \"{key}\": {it}")).unwrap_or_default()).concat();
        format!("{{\n  \"version\": {VERSION}{head}{fields}\n}}\n")
    }
}
