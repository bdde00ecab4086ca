//! A broken rule, and the macros that state one.
//!
//! A message is written with `{}` of an [`Inst`](crate::module::Inst) or a [`Type`](crate::module::Type) wherever it
//! means an id. Those leave a mark that no string in a module can hold, and the caller later spells it by name.

use std::fmt;

/// Whether a rule holds.
pub(crate) type Check<T = ()> = Result<T, Fault>;

/// Makes a [`Fault`]: `fault!(place, rule, "message")`, or `fault!(place, rule, see other, "message")`.
///
/// A rule is its stable code, `"topic.name"`, or that and Vulkan's id: `("topic.name", "StandaloneSpirv-None-04633")`.
/// Without `see`, the related instruction is the definition of the first id in the message.
macro_rules! fault {
    ($place:expr, $rule:expr, see $other:expr, $($message:tt)+) => {
        fault!($place, $rule, $($message)+).see($other)
    };
    ($place:expr, $rule:expr, $($message:tt)+) => {
        $crate::Fault::new($place.into(), $rule.into(), format_args!($($message)+))
    };
}

/// Returns a [`fault!`].
macro_rules! fail {
    ($($fault:tt)+) => { return Err(fault!($($fault)+)) };
}

/// Returns a [`fault!`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            fail!($($fault)+);
        }
    }};
}

/// Where an instruction starts, in words; 0 stands for the module as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub u32);

impl Place {
    pub(crate) const MODULE: Self = Self(0);

    fn offset(self) -> Option<usize> {
        (self != Self::MODULE).then_some(self.0 as usize)
    }
}

impl From<spirula_binary::RawInstruction<'_>> for Place {
    fn from(instruction: spirula_binary::RawInstruction<'_>) -> Self {
        Self(instruction.offset() as u32)
    }
}

/// A rule's stable code, and Vulkan's id for it without `VUID-`, or `""`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    code: &'static str,
    vuid: &'static str,
}

impl From<&'static str> for Rule {
    fn from(code: &'static str) -> Self {
        Self { code, vuid: "" }
    }
}

impl From<(&'static str, &'static str)> for Rule {
    fn from((code, vuid): (&'static str, &'static str)) -> Self {
        Self { code, vuid }
    }
}

/// An id in a message, with the place of its definition.
pub(crate) struct Mention(pub u32, pub Place);

const MARK: char = '\0';

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{MARK}{}:{}{MARK}", self.0, self.1.0)
    }
}

/// A rule that a module breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    place: Place,
    related: Place,
    code: &'static str,
    vuid: Option<String>,
    /// Text and mentions by turns, with a mark between each two.
    message: String,
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(place: Place, rule: Rule, message: fmt::Arguments<'_>) -> Self {
        let message = message.to_string();
        let definitions = message.split(MARK).skip(1).step_by(2).filter_map(|mention| mention.split_once(':'));
        let mut definitions = definitions.filter_map(|(_, offset)| offset.parse().ok()).map(Place);
        let related = definitions.find(|&other| other != place && other != Place::MODULE).unwrap_or(Place::MODULE);
        let fault = Self(Box::new(Details { place, related, code: rule.code, vuid: None, message }));
        if rule.vuid.is_empty() { fault } else { fault.with_vuid(rule.vuid) }
    }

    /// Sets the related instruction.
    #[cold]
    pub(crate) fn see(mut self, other: impl Into<Place>) -> Self {
        self.0.related = other.into();
        self
    }

    /// Sets a Vulkan id that is put together, such as that of a built-in.
    #[cold]
    pub(crate) fn with_vuid(mut self, vuid: impl fmt::Display) -> Self {
        self.0.vuid = Some(format!("VUID-{vuid}"));
        self
    }

    pub(crate) fn forget_vuid(&mut self) {
        self.0.vuid = None;
    }

    /// The rule's stable code, such as `id.undefined`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// Vulkan's id for the rule, such as `VUID-StandaloneSpirv-None-04633`, in a Vulkan environment.
    pub fn vuid(&self) -> Option<&str> {
        self.0.vuid.as_deref()
    }

    /// Where the instruction at fault starts, in words; `None` if the fault is the whole module's.
    pub fn offset(&self) -> Option<usize> {
        self.0.place.offset()
    }

    /// Where a definition, decoration or entry point starts that helps to understand it.
    pub fn related_offset(&self) -> Option<usize> {
        self.0.related.offset().filter(|_| self.0.related != self.0.place)
    }

    /// What is wrong, with each id spelled by `name`. It can quote strings from the module as they are.
    pub fn message(&self, mut name: impl FnMut(u32) -> String) -> String {
        let mut text = String::new();
        for (index, part) in self.0.message.split(MARK).enumerate() {
            match part.split_once(':').filter(|_| index % 2 == 1).and_then(|(id, _)| id.parse().ok()) {
                Some(id) => text.push_str(&name(id)),
                None => text.push_str(part),
            }
        }
        text
    }
}

/// The code and the message, with ids as numbers.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.code(), self.message(|id| format!("%{id}")))
    }
}

/// Lists alternatives as `A, B or C`.
pub(crate) fn any_of(items: impl IntoIterator<Item: fmt::Display>) -> String {
    let mut names: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}
