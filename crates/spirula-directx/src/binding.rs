//! A resource in its registers, and its record in DXIL's metadata.

use std::fmt;

use crate::{Class, Kind, Resource};

/// A range of registers, and what they hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The variable's name.
    pub name: String,
    /// What each register holds.
    pub resource: Resource,
    /// The register space.
    pub space: u32,
    /// The first register.
    pub register: u32,
    /// How many registers; `None` if there is no bound.
    pub count: Option<u32>,
}

/// A field of a [`Record`]. It prints as LLVM's metadata does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// An `i32`.
    Number(u32),
    /// An `i1`.
    Flag(bool),
    /// The place of the global variable, which only the writer of the module knows.
    Symbol,
    /// A string.
    Text(String),
    /// A node of tags, each with its value, or `null` if there are none.
    Tags(Vec<(u32, u32)>),
}

/// One node of `!dx.resources`. It prints as LLVM's metadata does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The list that it stands in.
    pub class: Class,
    /// The id, symbol, name, space, first register and size, and then what the class adds.
    pub fields: Vec<Field>,
}

const ELEMENT_TAG: u32 = 0;
const STRIDE_TAG: u32 = 1;
const FEEDBACK_TAG: u32 = 2;

impl Binding {
    /// A resource in one register.
    pub fn new(name: impl Into<String>, resource: Resource, space: u32, register: u32) -> Self {
        Self { name: name.into(), resource, space, register, count: Some(1) }
    }

    /// Its metadata, as number `id` of its class.
    pub fn record(&self, id: u32) -> Record {
        use Field::{Flag, Number};
        let (resource, handle) = (&self.resource, &self.resource.handle);
        let (class, kind, size) = (handle.class(), handle.dimension(), resource.extent().0);
        let mut fields = vec![Number(id), Field::Symbol, Field::Text(self.name.clone())];
        fields.extend([self.space, self.register, self.count.unwrap_or(u32::MAX)].map(Number));
        match class {
            Class::Srv => fields.extend([kind as u32, handle.sample_count().unwrap_or(0)].map(Number)),
            Class::Uav => fields.extend([Number(kind as u32)].into_iter().chain(resource.uav_flags().map(Flag))),
            Class::CBuffer => fields.push(Number(size)),
            Class::Sampler => fields.extend(handle.sampler_type().map(|it| Number(it as u32))),
        }
        let tag = match kind {
            Kind::StructuredBuffer => Some((STRIDE_TAG, size)),
            // It has no texels, but DXC gives it an element type.
            Kind::RTAccelerationStructure => Some((ELEMENT_TAG, crate::ElementType::I32 as u32)),
            _ if kind.is_typed() => resource.stored_element().map(|it| (ELEMENT_TAG, it.0 as u32)),
            _ => handle.feedback_type().map(|it| (FEEDBACK_TAG, it as u32)),
        };
        fields.push(Field::Tags(tag.into_iter().collect()));
        Record { class, fields }
    }
}

/// The record of each binding, with ids that count from zero in each class.
pub fn records<'a>(bindings: impl IntoIterator<Item = &'a Binding>) -> Vec<Record> {
    let mut counts = [0; 4];
    let record = |binding: &Binding| {
        let count = &mut counts[binding.resource.handle.class() as usize];
        *count += 1;
        binding.record(*count - 1)
    };
    bindings.into_iter().map(record).collect()
}

fn node(f: &mut fmt::Formatter<'_>, fields: impl Iterator<Item = String>) -> fmt::Result {
    write!(f, "!{{{}}}", fields.collect::<Vec<_>>().join(", "))
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "i32 {}", number.cast_signed()),
            Self::Flag(flag) => write!(f, "i1 {flag}"),
            Self::Symbol => f.write_str("ptr undef"),
            Self::Text(text) => {
                let escape = |byte: u8| match byte {
                    b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
                    _ => format!("\\{byte:02X}"),
                };
                write!(f, "!\"{}\"", text.bytes().map(escape).collect::<String>())
            }
            Self::Tags(tags) if tags.is_empty() => f.write_str("null"),
            Self::Tags(tags) => {
                node(f, tags.iter().flat_map(|&(tag, value)| [tag, value]).map(|it| Self::Number(it).to_string()))
            }
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        node(f, self.fields.iter().map(Field::to_string))
    }
}
