//! `spirula explain`: what the grammar says of a name or number.

use std::fmt::{self, Display, Write};

use spirula::grammar::{
    BuiltIn, Capability, Category, Code, Entry, ExtSet, OperandKind, Quantifier, Table, extensions, near_miss,
};

use crate::failure::Failure;
use crate::output;

const MOST_SUGGESTIONS: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// An opcode, enumerant, mask (`A|B`), operand kind, extension, extended set or instruction in any letter case; or
    /// a number, in decimal or with 0x
    #[arg(value_name = "NAME|NUMBER")]
    query: String,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let query = arguments.query.trim();
    let topics = number(query).map_or_else(|| by_name(query), by_number);
    if topics.is_empty() {
        let failure = Failure::invalid(format_args!("the grammar has nothing called or numbered `{query}`"));
        return Err(match suggestions(query) {
            names if names.is_empty() => failure,
            names => failure.with_help(format_args!("did you mean {}?", names.join(", "))),
        });
    }
    output::write(None, join(&topics, "\n").as_bytes())
}

/// A table of the grammar.
#[derive(Clone, Copy, PartialEq)]
enum Space {
    Opcodes,
    Kind(OperandKind),
    Set(ExtSet),
}

enum Topic {
    Entry(Space, &'static Entry),
    Mask(OperandKind, u32),
    Listing(Space),
    Extension(&'static str),
}

impl Space {
    fn all() -> impl Iterator<Item = Self> {
        let kinds = OperandKind::ALL.iter().copied().map(Self::Kind);
        [Self::Opcodes].into_iter().chain(kinds).chain(ExtSet::ALL.iter().copied().map(Self::Set))
    }

    fn table(self) -> &'static Table {
        match self {
            Self::Opcodes => Code::table(),
            Self::Kind(kind) => kind.table(),
            Self::Set(set) => set.table(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Opcodes => "opcode",
            Self::Kind(kind) => kind.name(),
            Self::Set(set) => set.name().trim_end_matches('.'),
        }
    }

    fn number(self, value: u32) -> String {
        match self {
            Self::Kind(kind) if kind.category() == Category::BitEnum => format!("{value:#x}"),
            _ => value.to_string(),
        }
    }
}

fn number(query: &str) -> Option<u32> {
    match query.strip_prefix("0x").or(query.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => query.parse().ok(),
    }
}

fn by_number(value: u32) -> Vec<Topic> {
    let topic = |space: Space| match (space.table().by_value(value), space) {
        (Some(entry), _) => Some(Topic::Entry(space, entry)),
        (None, Space::Kind(kind)) if value != 0 && kind.parts(value).all(|part| part.is_ok()) => {
            Some(Topic::Mask(kind, value))
        }
        _ => None,
    };
    Space::all().filter_map(topic).collect()
}

fn by_name(query: &str) -> Vec<Topic> {
    let mut topics = Vec::new();
    for space in Space::all() {
        let find = |name: &str| space.table().by_name_ignoring_case(name.trim());
        let entry = find(query).or_else(|| match space {
            Space::Opcodes => find(&format!("Op{query}")),
            Space::Kind(OperandKind::BuiltIn) => find(query.to_ascii_lowercase().strip_prefix("__spirv_builtin")?),
            _ => None,
        });
        topics.extend(entry.map(|entry| Topic::Entry(space, entry)));
        if let Space::Kind(kind) = space
            && kind.category() == Category::BitEnum
            && query.contains('|')
            && let Some(mask) = query.split('|').try_fold(0, |mask, name| Some(mask | find(name)?.value()))
        {
            topics.push(Topic::Mask(kind, mask));
            topics.extend(kind.parts(mask).flatten().map(|bit| Topic::Entry(space, bit)));
        }
        if space.name().eq_ignore_ascii_case(query) || ExtSet::from_name(query).map(Space::Set) == Some(space) {
            topics.push(Topic::Listing(space));
        }
    }
    topics.extend(extensions().iter().copied().filter(|name| name.eq_ignore_ascii_case(query)).map(Topic::Extension));
    topics
}

fn suggestions(query: &str) -> Vec<&'static str> {
    let names = Space::all().flat_map(|space| space.table().names().map(|(name, _)| name).chain([space.name()]));
    let mut near: Vec<_> =
        names.chain(extensions().iter().copied()).filter_map(|name| Some((near_miss(query, name)?, name))).collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(MOST_SUGGESTIONS).map(|(_, name)| name).collect()
}

impl Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Entry(space, entry) => write_entry(f, space, entry),
            Self::Mask(kind, mask) => writeln!(f, "{}: {} {mask:#x}", kind.display(mask), kind.name()),
            Self::Listing(space) => {
                let what = match space {
                    Space::Opcodes => "the core instructions".into(),
                    Space::Kind(kind) => format!("operand kind ({:?})", kind.category()),
                    Space::Set(_) => "extended instruction set".into(),
                };
                writeln!(f, "{}: {what}", space.name())?;
                space.table().entries().iter().try_for_each(|entry| row(f, &space.number(entry.value()), entry.name()))
            }
            Self::Extension(name) => {
                writeln!(f, "{name}: extension")?;
                Space::all().try_for_each(|space| {
                    let brought =
                        space.table().entries().iter().filter(|it| it.availability().extensions.contains(&name));
                    row(f, space.name(), &join(brought.map(Entry::name), ", "))
                })
            }
        }
    }
}

fn write_entry(f: &mut fmt::Formatter<'_>, space: Space, entry: &Entry) -> fmt::Result {
    let availability = entry.availability();
    writeln!(f, "{}: {} {}", entry.name(), space.name(), space.number(entry.value()))?;
    row(f, "aliases", &entry.aliases().join(", "))?;
    for (index, (operand, name)) in entry.operands().iter().zip(entry.operand_names()).enumerate() {
        let count = match operand.quantifier {
            Quantifier::One => "",
            Quantifier::Optional => " (optional)",
            Quantifier::Any => " (any number)",
        };
        let colon = if name.is_empty() { "" } else { ": " };
        row(f, if index == 0 { "operands" } else { "" }, &format!("{name}{colon}{}{count}", operand.kind.name()))?;
    }
    let versions = match (availability.min_version, availability.max_version) {
        _ if matches!(space, Space::Set(_)) => String::new(),
        (Some(first), Some(last)) => format!("{first} to {last}"),
        (Some(first), None) => format!("{first} and later"),
        (None, _) => "in no core version".into(),
    };
    row(f, "versions", &versions)?;
    if space == Space::Kind(OperandKind::Capability) {
        row(f, "implies", &join(Capability(entry.value()).implied().iter(), ", "))?;
    } else {
        row(f, "capabilities", &join(availability.capabilities, " or "))?;
    }
    row(f, "extensions", &availability.extensions.join(" or "))?;
    if space == Space::Kind(OperandKind::BuiltIn) {
        row(f, "link name", &join(BuiltIn(entry.value()).link_name(), ""))?;
    }
    row(f, "status", if availability.provisional { "provisional" } else { "" })
}

/// Writes nothing for an empty value.
fn row(out: &mut impl Write, label: &str, value: &str) -> fmt::Result {
    if value.is_empty() { Ok(()) } else { writeln!(out, "  {label:<13} {value}") }
}

fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
