//! `manifest.json`: every variant with its file, its binding map and its reflection, a variant to a line.

use spirula_grammar::plain::JsonString;

use super::journal::Outcome;
use super::plan::{Plan, Shader, Variant};
use super::project::Project;
use super::translate::Built;

const VERSION: u32 = 1;

pub(super) fn text(project: &Project, shaders: &[Shader<'_>], built: &[Vec<Built>]) -> String {
    let targets = object(project.targets.iter().map(|(name, target)| (name.as_str(), string(target.name()))));
    let shaders = list(shaders.iter().zip(built).map(|(it, built)| shader(it, built)), "  ");
    format!("{{\n  \"version\": {VERSION},\n  \"targets\": {targets},\n  \"shaders\": {shaders}\n}}\n")
}

fn shader(shader: &Shader<'_>, built: &[Built]) -> String {
    let input = ("input", string(shader.name));
    match &shader.plan {
        Ok(plan) => object([
            input,
            ("variants", list(plan.variants.iter().zip(built).map(|(it, built)| variant(plan, it, built)), "    ")),
            ("reflections", list(plan.interfaces.iter().map(|interface| one_line(&interface.json)), "    ")),
        ]),
        Err(failure) => object([
            input,
            ("error", string(failure.message())),
            ("variants", "[]".into()),
            ("reflections", "[]".into()),
        ]),
    }
}

fn variant(plan: &Plan<'_>, variant: &Variant<'_>, built: &Built) -> String {
    let values = plan.interfaces[variant.interface].values.iter().map(|&(key, value)| (key, string(value)));
    let mut fields = vec![("target", string(variant.recipe.name)), ("name", string(&variant.name))];
    fields.extend(variant.entry.as_deref().map(|entry| ("entry", string(entry))));
    fields.extend([("values", object(values)), ("reflection", variant.interface.to_string())]);
    match &built.outcome {
        Ok(Outcome::Made { contents, map, warnings, .. }) => {
            fields.extend([("file", string(&variant.path(*contents))), ("hash", string(&contents.to_string()))]);
            fields.extend(variant.recipe.map.then(|| ("map_file", string(&variant.map_path(map)))));
            let warnings: Vec<_> = warnings.iter().map(|warning| string(warning)).collect();
            fields.extend([("warnings", format!("[{}]", warnings.join(", "))), ("map", one_line(map))]);
        }
        Ok(Outcome::Refused(message)) => fields.push(("refused", string(message))),
        Err(failure) => fields.push(("error", string(failure.message()))),
    }
    object(fields)
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let fields: Vec<_> = fields.into_iter().map(|(key, value)| format!("{}: {value}", string(key))).collect();
    format!("{{{}}}", fields.join(", "))
}

fn list(items: impl Iterator<Item = String>, indent: &str) -> String {
    let lines: Vec<_> = items.map(|item| format!("\n{indent}  {item}")).collect();
    if lines.is_empty() { "[]".into() } else { format!("[{}\n{indent}]", lines.join(",")) }
}

/// A string of JSON holds no line break, so none is cut here.
fn one_line(json: &str) -> String {
    json.lines().map(str::trim_ascii).collect()
}

fn string(text: &str) -> String {
    JsonString(text).to_string()
}
