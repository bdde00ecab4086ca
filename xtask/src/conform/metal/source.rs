//! Reads as much of Metal source as the checks need, and turns it into what clang takes.

use std::collections::BTreeMap;

use spirula::bindings::BindingMap;

use super::{attributes, layouts};
use crate::conform::checkers::Answer;

/// A text that is ready for clang.
pub(crate) struct Unit {
    pub(super) text: String,
    pub(super) entry_point: String,
    /// What a later one has added is an error.
    pub(super) version: String,
}

/// A parameter or a member.
#[derive(Debug, PartialEq)]
pub(super) struct Declaration<'t> {
    pub(super) ty: &'t str,
    pub(super) name: &'t str,
    /// Each with what stands in its parentheses.
    pub(super) attributes: Vec<(&'t str, &'t str)>,
}

pub(super) struct Function<'t> {
    /// All that stands before its name.
    pub(super) head: &'t str,
    pub(super) name: &'t str,
    pub(super) parameters: Vec<Declaration<'t>>,
}

pub(super) struct Source<'t> {
    pub(super) text: &'t str,
    pub(super) entry: Function<'t>,
    pub(super) structs: BTreeMap<&'t str, Vec<Declaration<'t>>>,
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The items of a list, which ends with the text or at a bracket that it has not opened.
fn items(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices().chain([(text.len(), ')')]) {
        depth += i32::from("([<".contains(character)) - i32::from(")]>".contains(character));
        if depth < 0 || depth == 0 && character == ',' {
            items.extend(Some(text[start..at].trim()).filter(|it| !it.is_empty()));
            start = at + 1;
        }
        if depth < 0 {
            break;
        }
    }
    items
}

impl<'t> Declaration<'t> {
    fn parse(text: &'t str) -> Self {
        let (declarator, attributes) = text.split_once("[[").unwrap_or((text, ""));
        let declarator = declarator.split('[').next().unwrap_or_default().trim();
        let (ty, name) = declarator.split_at(declarator.trim_end_matches(is_in_word).len());
        let attribute = |it: &'t str| it.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((it, ""));
        Self {
            ty: ty.trim().trim_end_matches(" __restrict"),
            name,
            attributes: items(attributes).into_iter().map(attribute).collect(),
        }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&'t str> {
        self.attributes.iter().find(|it| it.0 == name).map(|it| it.1)
    }
}

/// The first function whose line starts in one of these ways.
pub(super) fn function<'t>(text: &'t str, starts: &[&str]) -> Option<Function<'t>> {
    let lines = [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1));
    let rest = lines.map(|at| &text[at..]).find(|rest| starts.iter().any(|it| rest.starts_with(it)))?;
    let (head, parameters) = rest.split_once('(')?;
    let (head, name) = head.split_at(head.trim_end_matches(is_in_word).len());
    Some(Function {
        head: head.trim(),
        name,
        parameters: items(parameters).into_iter().map(Declaration::parse).collect(),
    })
}

impl<'t> Source<'t> {
    pub(super) fn parse(text: &'t str) -> Answer<Self> {
        let entry = function(text, &["vertex ", "fragment ", "kernel ", "[[mesh", "[[object", "[[early", "[[ early"])
            .ok_or("there is no entry function")?;
        let (mut structs, mut lines) = (BTreeMap::new(), text.lines());
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix("struct ").filter(|it| !it.ends_with(';')) {
                let members =
                    lines.by_ref().take_while(|it| !it.starts_with('}')).filter_map(|it| it.strip_suffix(';'));
                structs.insert(name.trim_end_matches([' ', '{']), members.map(Declaration::parse).collect());
            }
        }
        Ok(Self { text, entry, structs })
    }

    /// The last struct that a type names.
    pub(super) fn struct_in(&self, ty: &str) -> Option<&'t str> {
        let words = ty.split(|it| !is_in_word(it)).filter(|it| !["spirula_padded", "spirula_descriptor"].contains(it));
        words.rev().find_map(|word| self.structs.get_key_value(word)).map(|it| *it.0)
    }
}

impl Unit {
    /// Fails if an attribute or an address space is missing or misplaced, which clang would not notice.
    pub(crate) fn new(text: &str) -> Answer<Self> {
        Self::of(&Source::parse(text)?, "")
    }

    /// With assertions that its buffers are laid out as `module` says.
    pub(crate) fn translation(text: &str, map: &BindingMap, module: &[u8]) -> Answer<Self> {
        let source = Source::parse(text)?;
        if map.entry_point.as_deref() != Some(source.entry.name) {
            return Err("the binding map has another entry point".into());
        }
        attributes::check_map(&source, map)?;
        Self::of(&source, &layouts::assertions(&source, map, module)?)
    }

    fn of(source: &Source<'_>, end: &str) -> Answer<Self> {
        attributes::check(source)?;
        let command = source.text.lines().next().unwrap_or_default();
        let version = command.split_once("-std=").and_then(|it| it.1.split_once("metal")?.1.get(..3));
        let text = source.text.lines().map(|line| for_clang(line) + "\n").chain([end.to_owned()]).collect();
        Ok(Self { text, entry_point: source.entry.name.to_owned(), version: version.unwrap_or("3.2").to_owned() })
    }
}

/// Rewrites the few things that no header can give a meaning.
fn for_clang(line: &str) -> String {
    let declaration = line.strip_prefix("constant ").and_then(|it| it.strip_suffix(';')).map(Declaration::parse);
    match line {
        _ if line.starts_with("#include <metal_") || line == "#include <simd/simd.h>" => String::new(),
        _ if let Some(it @ Declaration { ty, name, .. }) = &declaration
            && let Some(id) = it.attribute("function_constant") =>
        {
            format!(
                "constant {ty} {name} = checker::function_constant<{ty}>({id}); \
                 constant bool {name}_is_defined = host_constant({id}) >= 0;"
            )
        }
        _ if line.contains(" ? ") => line.replace(" ? ", " ? checker::arm() = ").replace(" : ", " : checker::arm() = "),
        _ => line.replace("[[mesh]] ", "kernel ").replace("[[object]] ", "kernel "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_taken_apart() {
        let text = "struct A {\n    float x [[clip_distance]] [2];\n};\nkernel void f(\n    array<device A*, 2> b [[buffer(1), c]]) {}";
        let source = Source::parse(text).unwrap();
        let attributes = vec![("buffer", "1"), ("c", "")];
        assert_eq!(source.entry.parameters, [Declaration { ty: "array<device A*, 2>", name: "b", attributes }]);
        assert_eq!((source.entry.head, source.entry.name), ("kernel void", "f"));
        assert_eq!(source.struct_in(source.entry.parameters[0].ty), Some("A"));
        assert_eq!(source.structs["A"][0].attribute("clip_distance"), Some(""));
    }
}
