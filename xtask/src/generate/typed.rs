//! The lists that the typed views and the owned instructions expand from: a line for each, with its fields.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result};
use heck::ToSnakeCase;

use super::grammar::{Entry, Grammar, Kind, Operand, constant_name, label};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    View,
    Owned,
}

/// Names that are Rust's keywords or sentences, or that stand for many operands.
const RENAMED: &[(&str, &str)] = &[
    ("type", "ty"),
    ("use", "usage"),
    ("in", "input"),
    ("ref", "reference"),
    ("d_ref", "dref"),
    ("the_name_of_the_opaque_type", "name"),
    ("argument_0", "arguments"),
    ("member_0_type", "member_types"),
    ("parameter_0_type", "parameter_types"),
    ("alias_scope_1", "alias_scopes"),
];
const RENAMED_LISTS: &[(&str, &str)] = &[
    ("operand_1", "operands"),
    ("condition_0", "conditions_and_operands"),
    ("variable", "sources"),
    ("target", "targets"),
    ("argument", "arguments"),
];

pub(super) fn generate(grammar: &Grammar, form: Form) -> Result<String> {
    let mut out = String::from("instructions! {\n");
    for instruction in &grammar.instructions {
        row(&mut out, grammar, form, "Code", instruction)?;
    }
    out.push_str("}\n");
    Ok(out)
}

/// The kinds of one word that a field can have.
pub(super) fn generate_enumerants(grammar: &Grammar) -> String {
    let used: BTreeSet<_> = grammar.entries().flat_map(|entry| &entry.operands).map(|operand| &operand.kind).collect();
    let kinds = core_kinds(grammar).filter(|kind| !kind.enumerants.is_empty() && used.contains(&kind.name));
    format!("enumerants! {{\n{}}}\n", kinds.map(|kind| format!("    {}\n", kind.name)).collect::<String>())
}

/// The kinds whose enumerants have parameters.
pub(super) fn generate_operands(grammar: &Grammar, form: Form) -> Result<String> {
    let mut out = String::new();
    for kind in core_kinds(grammar).filter(|kind| kind.category == "ValueEnum" && has_parameters(kind)) {
        writeln!(out, "with_parameters! {{ {} {}:", kind.name, kind.name.to_snake_case())?;
        for enumerant in &kind.enumerants {
            row(&mut out, grammar, form, &kind.name, enumerant)?;
        }
        out.push_str("}\n\n");
    }
    Ok(out.trim_end().to_owned() + "\n")
}

fn core_kinds(grammar: &Grammar) -> impl Iterator<Item = &Kind> {
    grammar.kinds.iter().filter(|kind| !grammar.sets.iter().any(|set| kind.name.starts_with(&set.name)))
}

fn has_parameters(kind: &Kind) -> bool {
    kind.enumerants.iter().any(|enumerant| !enumerant.operands.is_empty())
}

fn row(out: &mut String, grammar: &Grammar, form: Form, owner: &str, entry: &Entry) -> Result<()> {
    write!(out, "    {} {} {:?}", entry.value, constant_name(owner, &entry.name), documentation(entry))?;
    let mut taken = BTreeSet::new();
    let mut fields = Vec::new();
    for operand in &entry.operands {
        let stem = field_name(operand);
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|count| format!("{stem}_{count}")));
        let name = names.find(|name| taken.insert(name.clone())).context("no name is left")?;
        fields.push(format!("{:?} {name}: {}", field_documentation(operand), field_type(grammar, form, operand)?));
    }
    if !fields.is_empty() {
        write!(out, " {{ {} }}", fields.join(", "))?;
    }
    Ok(writeln!(out, ",")?)
}

fn documentation(entry: &Entry) -> String {
    let quoted = |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ");
    let mut text = format!("`{}`", entry.name);
    if !entry.aliases.is_empty() {
        text += &format!(", also called {}", quoted(&entry.aliases));
    }
    if !entry.capabilities.is_empty() {
        text += &format!(". Needs {}", quoted(&entry.capabilities));
    }
    text + "."
}

fn field_documentation(operand: &Operand) -> String {
    match (operand.kind.as_str(), label(operand.name.as_deref())) {
        ("IdResultType", _) => "The result's type.".into(),
        ("IdResult", _) => "The id that it defines.".into(),
        (kind, label) if label.is_empty() => format!("Its `{kind}`."),
        (_, label) if operand.quantifier.as_deref() == Some("*") => format!("`{label}` and on, to the end."),
        (_, label) => format!("`{label}`."),
    }
}

fn field_name(operand: &Operand) -> String {
    let name = match (operand.kind.as_str(), label(operand.name.as_deref())) {
        ("IdResultType", _) => return "result_type".into(),
        ("IdResult", _) => return "result_id".into(),
        (kind, label) if label.is_empty() => {
            kind.trim_start_matches("Literal").trim_start_matches("Id").to_snake_case()
        }
        (_, label) => label.to_snake_case(),
    };
    let lists = if operand.quantifier.as_deref() == Some("*") { RENAMED_LISTS } else { &[] };
    RENAMED.iter().chain(lists).find(|(old, _)| *old == name).map_or(name.clone(), |(_, new)| (*new).into())
}

fn field_type(grammar: &Grammar, form: Form, operand: &Operand) -> Result<String> {
    let kind = grammar.kinds.iter().find(|kind| kind.name == operand.kind).context("an operand has no kind")?;
    let (name, many) = (kind.name.as_str(), operand.quantifier.as_deref() == Some("*"));
    let lifetime = if form == Form::View { "<'a>" } else { "" };
    let one = match (name, kind.category.as_str()) {
        ("PairLiteralIntegerIdRef", _) if form == Form::View => return Ok("Cases<'a>".into()),
        (_, "ValueEnum") if many && form == Form::View => return Ok(format!("Enumerants<'a, g::{name}>")),
        ("PairLiteralIntegerIdRef", _) => "Case".into(),
        ("PairIdRefLiteralInteger", _) => "Member".into(),
        ("PairIdRefIdRef", _) => "PhiSource".into(),
        ("LiteralString", _) if form == Form::View => "LiteralString<'a>".into(),
        ("LiteralString", _) => "String".into(),
        ("LiteralContextDependentNumber", _) => format!("Literal{lifetime}"),
        ("LiteralSpecConstantOpInteger", _) => format!("Operation{lifetime}"),
        (_, "Literal") => "u32".into(),
        (_, "Id") => name.into(),
        (_, "ValueEnum") if has_parameters(kind) => format!("operand::{name}{lifetime}"),
        (_, "BitEnum") if has_parameters(kind) && form == Form::View => format!("Masked<g::{name}, &'a [u32]>"),
        (_, "BitEnum") if has_parameters(kind) => format!("Masked<g::{name}>"),
        _ => format!("g::{name}"),
    };
    Ok(match operand.quantifier.as_deref() {
        Some("?") => format!("Option<{one}>"),
        Some("*") if form == Form::View => format!("&'a [{one}]"),
        Some("*") if matches!(kind.category.as_str(), "Id" | "Literal") => format!("List<{one}>"),
        Some("*") => format!("Vec<{one}>"),
        _ => one,
    })
}
