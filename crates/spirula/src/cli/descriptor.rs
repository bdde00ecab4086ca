//! How the flags of several targets name a resource.

use crate::bindings::Descriptor;

/// `SET:BINDING`.
pub(super) fn pair(text: &str) -> Option<Descriptor> {
    let (set, binding) = text.split_once(':')?;
    Some(Descriptor { set: set.parse().ok()?, binding: binding.parse().ok()? })
}

/// Splits `SET:BINDING=PLACE`, or `push=PLACE`, which has no descriptor.
pub(super) fn assignment(argument: &str) -> Option<(Option<Descriptor>, &str)> {
    let (source, place) = argument.split_once('=')?;
    Some((if source == "push" { None } else { Some(pair(source)?) }, place))
}
