//! The three forms of output. Each takes the modules of a pipeline, with a name for each.

mod json;
mod rust;
mod table;

use std::fmt::Write;

pub use json::{JSON_SCHEMA, to_json};
pub use rust::{Names as RustNames, to_rust};
use spirula_binary::Scalar as Bits;
use spirula_grammar::plain::is_unprintable;
pub use table::to_table;

use crate::{Access, Count, Heap, Length, Scalar, Type, TypeKind};

/// The most characters of a name that text for people shows.
const LONGEST_NAME: usize = 100;
/// The most arrays and pointers that a type's name spells out.
const DEEPEST_NAME: usize = 8;

/// A name from a module, made safe and short enough to show.
pub(crate) fn plain(name: &str) -> String {
    let (mut text, mut characters) = (String::new(), name.chars());
    for character in characters.by_ref().take(LONGEST_NAME) {
        if is_unprintable(character) { text.extend(character.escape_default()) } else { text.push(character) }
    }
    text + characters.next().map_or("", |_| "...")
}

fn access_names(access: Access) -> impl Iterator<Item = &'static str> + Clone {
    let names = [
        (Access::READ, "read"),
        (Access::WRITE, "write"),
        (Access::ATOMIC, "atomic"),
        (Access::SAMPLE, "sample"),
        (Access::COMPARE, "compare"),
        (Access::QUERY, "query"),
    ];
    names.into_iter().filter(move |&(flag, _)| access.contains(flag)).map(|(_, name)| name)
}

fn count_kind(count: Count) -> &'static str {
    match count {
        Count::Fixed(_) => "fixed",
        Count::Specialized(_) => "specialized",
        Count::Unbounded => "unbounded",
    }
}

fn heap_name(heap: Heap) -> &'static str {
    match heap {
        Heap::Resource => "resource",
        Heap::Sampler => "sampler",
    }
}

/// A constant's value. Where JSON has no number for it, as for an infinity, this is a string.
fn constant_value(scalar: Scalar, bits: u64) -> serde_json::Value {
    let bits = Bits::new(scalar.bits(), bits);
    match (scalar, bits.float()) {
        (Scalar::Bool, _) => (bits.bits() != 0).into(),
        (Scalar::Signed(_), _) => bits.signed().into(),
        (Scalar::Unsigned(_), _) => bits.bits().into(),
        (Scalar::Float(_), Some(value)) if !value.is_finite() => value.to_string().into(),
        // The shortest digits that give the same 32 bits.
        (Scalar::Float(32), Some(value)) => (value as f32).to_string().parse().unwrap_or(value).into(),
        (Scalar::Float(_), Some(value)) => value.into(),
        _ => format!("{:#x}", bits.bits()).into(),
    }
}

/// Such as `array<vec<f32,3>,4>`.
fn type_name(types: &[Type], ty: usize, depth: usize) -> String {
    let part = |ty| if depth < DEEPEST_NAME { type_name(types, ty, depth + 1) } else { "...".to_owned() };
    match types[ty].kind {
        TypeKind::Scalar(scalar) => scalar.to_string(),
        TypeKind::Vector { scalar, components } => format!("vec<{scalar},{components}>"),
        TypeKind::Matrix { scalar, columns, rows } => format!("mat<{scalar},{columns},{rows}>"),
        TypeKind::Array { element, length: Length::Runtime, .. } => format!("array<{}>", part(element)),
        TypeKind::Array { element, length, .. } => {
            format!("array<{},{}>", part(element), length.value().map_or("?".to_owned(), |it| it.to_string()))
        }
        TypeKind::Struct { .. } if types[ty].name.is_empty() => format!("%{}", types[ty].id),
        TypeKind::Struct { .. } => plain(&types[ty].name),
        TypeKind::Pointer { pointee, .. } => pointee.map_or("ptr".to_owned(), |it| format!("ptr<{}>", part(it))),
        TypeKind::Image(image) | TypeKind::SampledImage(image) => {
            let mut name = format!("image<{}", image.dim);
            name.extend(image.scalar.map(|scalar| format!(",{scalar}")));
            let traits = [(image.arrayed, ",arrayed"), (image.multisampled, ",multisampled"), (image.depth, ",depth")];
            name.extend(traits.iter().filter(|it| it.0).map(|it| it.1));
            if image.format != spirula_grammar::ImageFormat::Unknown {
                _ = write!(name, ",{}", image.format);
            }
            name + ">"
        }
        TypeKind::Sampler => "sampler".to_owned(),
        TypeKind::Opaque(code) => code.to_string().replace("OpType", ""),
    }
}
