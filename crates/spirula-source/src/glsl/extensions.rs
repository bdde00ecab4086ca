//! Asks for features: by an extension where the version needs one, or else with a refusal.

use smallvec::SmallVec;
use spirula_ir::Error;

use super::{Printer, Profile};
use crate::print::prelude::*;
use crate::text::Text;

/// Something that not every version of GLSL has.
pub(super) struct Feature {
    pub(super) name: &'static str,
    /// Its extension for Vulkan; empty if it needs none.
    pub(super) vulkan: &'static str,
    pub(super) desktop: Support,
    pub(super) es: Support,
}

/// Which versions of one dialect have a feature.
#[derive(Clone, Copy)]
pub(super) struct Support {
    core: u16,
    extension: &'static str,
    /// The first version that takes the extension.
    extended: u16,
}

pub(super) const NEVER: Support = core(u16::MAX);

pub(super) const fn core(version: u16) -> Support {
    Support { core: version, extension: "", extended: version }
}

impl Support {
    /// With an extension that gives it to the versions from `since` on.
    pub(super) const fn or(self, extension: &'static str, since: u16) -> Self {
        Self { extension, extended: since, ..self }
    }

    fn at(self, version: u16) -> Option<&'static str> {
        if version >= self.core { Some("") } else { (version >= self.extended).then_some(self.extension) }
    }

    fn lowest(self) -> Option<u16> {
        Some(self.extended).filter(|&version| version != u16::MAX)
    }
}

impl Profile {
    /// The extension that a feature takes, which is empty if it takes none. `None` if the feature is out of reach.
    #[inline]
    fn extension(self, feature: &Feature) -> Option<&'static str> {
        match self {
            Self::Vulkan => Some(feature.vulkan),
            Self::Desktop(version) => feature.desktop.at(version),
            Self::Es(version) => feature.es.at(version),
        }
    }

    #[inline]
    pub(super) fn has(self, feature: &Feature) -> bool {
        self.extension(feature).is_some()
    }

    /// Names the feature, and the lowest version that has it: of this dialect if any does.
    #[cold]
    fn lacks(self, feature: &Feature) -> Error {
        let es = feature.es.lowest().filter(|_| self.is_es()).map(Self::Es);
        let lowest = es.or(feature.desktop.lowest().map(Self::Desktop)).unwrap_or(Self::Vulkan);
        let dialect = if lowest == Self::Vulkan { ", for Vulkan" } else { "" };
        let name = feature.name;
        Error::unsupported(format!("{self} cannot express {name}: the lowest target that can is {lowest}{dialect}"))
            .with_help(format!("convert to {lowest}, or build the shader without this feature"))
    }
}

#[derive(Default)]
pub(super) struct Extensions(SmallVec<[&'static str; 16]>);

impl Extensions {
    pub(super) fn write(&mut self, out: &mut Text) {
        self.0.sort_unstable();
        for name in &self.0 {
            out.put("#extension ");
            out.put(name);
            out.put(" : require\n");
        }
    }

    pub(super) fn require(&mut self, profile: Profile, feature: &Feature) -> Result<(), Error> {
        let extension = profile.extension(feature).ok_or_else(|| profile.lacks(feature))?;
        if !extension.is_empty() {
            self.add(extension);
        }
        Ok(())
    }

    fn add(&mut self, extension: &'static str) {
        if !self.0.iter().any(|&name| std::ptr::eq(name, extension)) && !self.0.contains(&extension) {
            self.0.push(extension);
        }
    }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn require(&mut self, feature: &Feature) {
        match self.profile.extension(feature) {
            Some("") => {}
            Some(extension) => self.state.extensions.add(extension),
            None if self.state.out.has_failed() => {}
            None => self.fail(self.profile.lacks(feature)),
        }
    }

    #[inline]
    pub(super) fn require_if(&mut self, is_needed: bool, feature: &Feature) {
        if is_needed {
            self.require(feature);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::features as f;
    use super::*;

    fn cell(support: Support) -> String {
        match (support.core, support.extension) {
            (u16::MAX, "") => "no".into(),
            (u16::MAX, extension) => format!("`{extension}` from {}", support.extended),
            (version, "") => version.to_string(),
            (version, extension) => format!("{version}; `{extension}` from {}", support.extended),
        }
    }

    /// Where a version lacks one of these, the output does without, so the manual has them elsewhere.
    #[rustfmt::skip]
    const REPLACED: [&Feature; 15] = [
        f::BINDINGS, f::BIT_FUNCTIONS, f::CONTROL_HINTS, f::DEPTH_HINTS, f::DRAW_BASES, f::FMA, f::INTEGER_MIX,
        f::MEMBER_OFFSETS, f::SAMPLERLESS, f::SCALAR_LAYOUT, f::TERMINATE, f::UNIFORM_BLOCKS, f::UNSIGNED,
        f::VARYING_LOCATIONS, f::VERTEX_INDEX,
    ];

    #[test]
    fn the_manual_has_each_feature_with_its_versions() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/targets.md")).unwrap();
        let manual = manual.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = |feature: &&Feature| match [feature.desktop, feature.es].map(cell) {
            [desktop, es] if desktop == "no" && es == "no" => feature.name.to_owned(),
            [desktop, es] => format!("| {} | {desktop} | {es} |", feature.name),
        };
        let stated = f::ALL.iter().filter(|feature| REPLACED.iter().all(|it| it.name != feature.name));
        assert_eq!(stated.map(line).filter(|line| !manual.contains(line)).collect::<Vec<_>>(), [""; 0]);
    }
}
