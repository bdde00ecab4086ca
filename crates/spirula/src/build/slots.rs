//! Reads a binding map, to give each resource the slot that it has there.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::source::Source;
use crate::Target;
use crate::bindings::VERSION;
use crate::cli::failure::Failure;
use crate::grammar::nearest;

/// How a message about a whole resource starts. The parser is past its end by then.
const RESOURCE: &str = "the resource that ends here";

pub(super) struct Slots {
    pub(super) path: PathBuf,
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
#[serde(expecting = "a binding map: an object with `version` and `resources`")]
struct Map {
    #[serde(rename = "version")]
    _version: Version,
    resources: Vec<Checked>,
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == VERSION)
            .then_some(Self)
            .ok_or(format!("it is of version {version}, and this Spirula reads {VERSION}"))
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `set`, `binding` and `slot`")]
struct Resource {
    set: Option<u32>,
    binding: Option<u32>,
    kind: Option<String>,
    element: Option<u32>,
    slot: Option<Slot>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(expecting = r#"an object such as {"index": 3}"#)]
struct Slot {
    group: Option<u32>,
    class: Option<char>,
    index: u32,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(try_from = "Resource")]
struct Checked(Resource);

impl TryFrom<Resource> for Checked {
    type Error = String;

    fn try_from(resource: Resource) -> Result<Self, String> {
        // Maps gain fields, so one that is not known passes unless it looks like one that chooses a slot.
        let slot_fields = resource.slot.iter().flat_map(|slot| slot.others.keys());
        for field in resource.others.keys().chain(slot_fields) {
            let meant = match field.trim() {
                "space" => Some("group"),
                "register" => Some("index"),
                field => nearest(field, ["set", "binding", "kind", "slot", "group", "class", "index"]),
            };
            match meant {
                Some(name) if name == field => return Err(format!("{RESOURCE} has `{name}` in the wrong object")),
                Some(name) => return Err(format!("{RESOURCE} has a field `{field}`; did you mean `{name}`?")),
                None => {}
            }
        }
        // A map that a conversion wrote also lists what has no slot, and buffers that the translation added.
        let is_written = resource.others.contains_key("name") && resource.kind.is_some();
        let has_no_descriptor = is_written || resource.kind.as_deref() == Some("push_constants");
        match (resource.set, resource.binding, &resource.slot) {
            (_, _, None) if is_written => Ok(Self(resource)),
            (_, _, None) => Err(format!("{RESOURCE} has no `slot`")),
            (Some(_), Some(_), _) => Ok(Self(resource)),
            (None, None, _) if has_no_descriptor => Ok(Self(resource)),
            _ => Err(format!(r#"{RESOURCE} needs `set` and `binding`, or "kind": "push_constants""#)),
        }
    }
}

impl Slots {
    pub(super) fn read(path: PathBuf) -> Result<Self, Failure> {
        let source = Source::read(&path)?;
        let map: Map = serde_json::from_str(&source.text).map_err(|error| mistake(&source, &error))?;
        Ok(Self { path, resources: map.resources.into_iter().map(|checked| checked.0).collect() })
    }

    /// The flags that choose these slots, but for the resources that one of `given` is about.
    pub(super) fn arguments(&self, target: Target, given: &[String]) -> Result<Vec<String>, Failure> {
        let settled: HashSet<_> = given.iter().filter_map(|argument| Some(argument.rsplit_once('=')?.0)).collect();
        let (mut arguments, mut seen) = (Vec::new(), HashSet::new());
        for (index, resource) in self.resources.iter().enumerate() {
            let source = match (resource.set.zip(resource.binding), resource.kind.as_deref()) {
                (Some((set, binding)), Some("sampler")) if target == Target::Wgsl => format!("sampler:{set}:{binding}"),
                (None, Some("uniform_buffer")) if target == Target::Wgsl => "built-ins".to_owned(),
                (Some((set, binding)), _) => format!("{set}:{binding}"),
                (None, Some("push_constants")) => "push".to_owned(),
                (None, _) => continue,
            };
            let Some(slot) = &resource.slot else { continue };
            let (flag, place) = choice(target, slot, resource.element.unwrap_or(0)).map_err(|reason| {
                Failure::usage(format_args!(
                    "the slot of resource {} does not fit {}: {reason}",
                    index + 1,
                    target.name()
                ))
                .in_file(self.path.display())
                .with_help("give each target a map of its own, under its [target.NAME]")
            })?;
            let subject = format!("--{flag}={source}");
            // Where a binding has become several resources, the first one's slot places the rest.
            if !settled.contains(subject.as_str()) && seen.insert((source, slot.class)) {
                arguments.push(format!("{subject}={place}"));
            }
        }
        Ok(arguments)
    }
}

/// The flag that chooses a slot for `target`, and how it spells this one, which is that `element` of an array.
fn choice(target: Target, slot: &Slot, element: u32) -> Result<(&'static str, String), &'static str> {
    let Slot { group, class, index, .. } = *slot;
    match (target, class) {
        (Target::Hlsl | Target::Dxil, Some(class @ ('b' | 's' | 't' | 'u'))) => {
            Ok(("register", format!("{class}{index},space{}", group.unwrap_or(0))))
        }
        (Target::Hlsl | Target::Dxil, _) => Err("it needs a `class`, which is b, s, t or u"),
        (Target::Msl, _) => {
            let table = crate::msl::MetalTable::ALL.iter().find(|it| it.name().chars().next() == class);
            Ok(("metal-slot", format!("{}{index}", table.ok_or("it needs a `class`, which is b, s or t")?.name())))
        }
        (Target::Wgsl, None) => Ok(("place", format!("{}:{}", group.unwrap_or(0), index.saturating_sub(element)))),
        (_, None) if group.is_none() => Ok(("bind", index.to_string())),
        _ => Err("it has a `group` or a `class`"),
    }
}

fn mistake(source: &Source, error: &serde_json::Error) -> Failure {
    let line_start: usize = source.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = source.text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let message = message.replace("u32", "a whole number from 0 up");
    if source.text.trim().is_empty() {
        source.mistake(&(0..0), "the file is empty").with_help("check that the step that wrote it succeeded")
    } else if error.is_data() {
        let at = source.text[..at].rfind('}').filter(|_| message.starts_with(RESOURCE)).unwrap_or(at);
        source.mistake(&(at..at), format_args!("this is not a binding map: {message}"))
    } else {
        let help = "JSON has double quotes, no comments, no NaN or infinity, and no comma after a last item";
        source.syntax_error(&(at..at), "JSON", &message, Some(help))
    }
}
