//! Holds a module's clauses, and picks capabilities and extensions that satisfy them.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use spirula_grammar::{Availability, Capability as C, CapabilitySet, Code, Version};

use super::Requirements;

const FIRST: Version = Version::new(1, 0);

/// In the core from this version on, if any, and before that with one of these extensions.
type Feature = (Option<Version>, &'static [&'static str]);

/// The lists hold no clause twice, so the grammar bounds their length.
#[derive(Default)]
pub(super) struct Needs {
    floor: Option<Version>,
    ceiling: Option<Version>,
    /// The instruction that clauses are being added for, and the enumerant or capability, if it is one of those.
    pub(super) subject: (Option<Code>, Option<&'static str>),
    floor_cause: Option<&'static str>,
    ceiling_cause: Option<&'static str>,
    alternatives: Vec<&'static [C]>,
    features: Vec<Feature>,
    pub(super) declared: BTreeSet<C>,
    pub(super) declared_extensions: BTreeSet<String>,
}

impl Needs {
    /// One of these capabilities, the first by preference.
    pub(super) fn any_of(&mut self, capabilities: &'static [C]) {
        if !capabilities.is_empty() && !self.alternatives.contains(&capabilities) {
            self.alternatives.push(capabilities);
        }
    }

    /// SPIR-V 1.`minor` or later.
    pub(super) fn since(&mut self, minor: u8) {
        self.feature(Some(Version::new(1, minor)), &[]);
    }

    /// SPIR-V 1.`minor` or earlier.
    pub(super) fn until(&mut self, minor: u8) {
        if self.ceiling.is_none_or(|ceiling| minor < ceiling.minor) {
            (self.ceiling, self.ceiling_cause) = (Some(Version::new(1, minor)), self.cause());
        }
    }

    fn cause(&self) -> Option<&'static str> {
        self.subject.1.or_else(|| self.subject.0?.name())
    }

    pub(super) fn feature(&mut self, core: Option<Version>, extensions: &'static [&'static str]) {
        if extensions.is_empty() {
            if core > self.floor.max(Some(FIRST)) {
                (self.floor, self.floor_cause) = (core, self.cause());
            }
        } else if core != Some(FIRST) && !self.features.contains(&(core, extensions)) {
            self.features.push((core, extensions));
        }
    }

    /// What the grammar asks of an opcode or enumerant.
    pub(super) fn entry(&mut self, entry: &Availability) {
        self.any_of(entry.capabilities);
        if let Some(last) = entry.max_version {
            self.until(last.minor);
        }
        // What came into the core with its capability is also brought by that capability's extension.
        let came_along = |&capability| availability(capability).is_some_and(|it| it.min_version == entry.min_version);
        if entry.min_version != Some(FIRST)
            && !(entry.extensions.is_empty() && entry.capabilities.iter().any(came_along))
        {
            self.feature(entry.min_version, entry.extensions);
        }
    }

    pub(super) fn choose(mut self, asked: Option<Version>, module_version: Version) -> Requirements {
        self.subject = (None, None);
        self.feature(asked, &[]);
        let needed = self.choose_capabilities(asked.is_some());
        let mut implied = CapabilitySet::new();
        for capability in needed.iter().filter_map(|capability| capability.entry()) {
            let entry = capability.availability();
            self.subject.1 = Some(capability.name());
            self.feature(entry.min_version, entry.extensions);
            entry.capabilities.iter().for_each(|&capability| implied.declare(capability));
        }
        let mut version = self.floor.unwrap_or(FIRST);
        let extensions = loop {
            let extensions = self.choose_extensions(version);
            match extensions.iter().map(|name| (first_version_for(name, module_version), name)).max() {
                Some((later, name)) if later > version => {
                    version = later;
                    self.floor_cause = spirula_grammar::extensions().iter().copied().find(|known| known == name);
                }
                _ => break extensions,
            }
        };
        let listed = |capability: &C| !implied.contains(*capability) || self.declared.contains(capability);
        Requirements {
            version,
            max_version: self.ceiling,
            version_cause: self.floor_cause,
            max_version_cause: self.ceiling_cause,
            capabilities: needed.into_iter().filter(listed).collect(),
            extensions: extensions.into_iter().collect(),
        }
    }

    /// Clauses with fewer alternatives go first, so that what they force can satisfy the others.
    fn choose_capabilities(&mut self, hold_version: bool) -> BTreeSet<C> {
        let mut needed: BTreeSet<C> = self.declared.iter().copied().filter(|&it| !use_is_visible(it)).collect();
        let (mut enabled, mut declared) = (CapabilitySet::new(), CapabilitySet::new());
        needed.iter().for_each(|&capability| enabled.declare(capability));
        self.declared.iter().for_each(|&capability| declared.declare(capability));
        self.alternatives.sort_by_key(|alternatives| alternatives.len());
        for alternatives in &self.alternatives {
            let cost = |&capability: &C| {
                let entry = capability.entry();
                let in_core = availability(capability).and_then(|it| it.min_version);
                let in_core = in_core.is_some_and(|first| first <= self.floor.unwrap_or(FIRST));
                let too_late = !in_core && availability(capability).is_some_and(|it| it.extensions.is_empty());
                let for_kernels = capability == C::Kernel || capability.implied().contains(C::Kernel);
                let foreign = (for_kernels || capability == C::Addresses) && !enabled.contains(C::Kernel);
                let rank = if in_core { 0 } else { 1 + vendor_rank(entry.map_or("", |entry| entry.name())) };
                (hold_version && too_late, !declared.contains(capability), foreign, too_late, rank)
            };
            let satisfied = alternatives.iter().copied().find(|&capability| enabled.contains(capability));
            if let Some(choice) = satisfied.or_else(|| alternatives.iter().copied().min_by_key(cost)) {
                needed.insert(choice);
                enabled.declare(choice);
            }
        }
        needed
    }

    fn choose_extensions(&mut self, version: Version) -> BTreeSet<Cow<'static, str>> {
        let kept = self.declared_extensions.iter().filter(|name| !extension_use_is_visible(name));
        let mut chosen: BTreeSet<_> = kept.cloned().map(Cow::Owned).collect();
        self.features.sort_by_key(|(_, extensions)| extensions.len());
        for &(core, extensions) in &self.features {
            if core.is_none_or(|first| first > version) && !extensions.iter().any(|&name| chosen.contains(name)) {
                let cost = |name: &&str| {
                    (!self.declared_extensions.contains(*name), vendor_rank(name.split('_').nth(1).unwrap_or("")))
                };
                chosen.extend(extensions.iter().copied().min_by_key(cost).map(Cow::Borrowed));
            }
        }
        chosen
    }
}

fn availability(capability: C) -> Option<&'static Availability> {
    Some(capability.entry()?.availability())
}

/// Lower for what more implementations have.
fn vendor_rank(name: &str) -> u8 {
    match name {
        _ if name.ends_with("KHR") => 1,
        _ if name.ends_with("EXT") => 2,
        _ if name.ends_with(|last: char| last.is_ascii_uppercase()) => 3,
        _ => 0,
    }
}

/// Whether the scan finds every use of a capability, so that finding none lets it go.
fn use_is_visible(capability: C) -> bool {
    let only_allows = matches!(
        capability,
        C::Shader | C::Kernel | C::Addresses | C::VariablePointers | C::VariablePointersStorageBuffer
    );
    let in_core = availability(capability).is_some_and(|entry| entry.min_version.is_some());
    (in_core || ONLY_ENABLE_OPERATIONS.contains(&capability))
        && !only_allows
        && !capability.implied().contains(C::Kernel)
}

/// Capabilities of extensions that enable instructions or enumerants, and change no other rule.
const ONLY_ENABLE_OPERATIONS: &[C] = &[
    C::AtomicFloat16AddEXT,
    C::AtomicFloat16MinMaxEXT,
    C::AtomicFloat32AddEXT,
    C::AtomicFloat32MinMaxEXT,
    C::AtomicFloat64AddEXT,
    C::AtomicFloat64MinMaxEXT,
    C::ExpectAssumeKHR,
    C::FragmentBarycentricKHR,
    C::GroupNonUniformRotateKHR,
    C::QuadControlKHR,
    C::RayQueryKHR,
    C::RayQueryPositionFetchKHR,
    C::ShaderClockKHR,
];

/// Vendors' extensions, and those that the grammar never names, change rules in ways that no operand shows.
fn extension_use_is_visible(name: &str) -> bool {
    let shared = ["SPV_KHR_", "SPV_EXT_", "SPV_GOOGLE_"].iter().any(|prefix| name.starts_with(prefix));
    name == "SPV_KHR_non_semantic_info" || (shared && spirula_grammar::extensions().binary_search(&name).is_ok())
}

/// The version that an extension's own specification asks for.
fn first_version_for(extension: &str, module_version: Version) -> Version {
    match extension {
        // Compilers have written it into earlier versions, whose interface lists are not valid in 1.4.
        "SPV_KHR_ray_tracing" => Version::new(1, 4).min(module_version),
        "SPV_KHR_vulkan_memory_model" | "SPV_QCOM_cooperative_matrix_conversion" => Version::new(1, 3),
        "SPV_EXT_mesh_shader"
        | "SPV_EXT_shader_invocation_reorder"
        | "SPV_KHR_opacity_micromap"
        | "SPV_KHR_workgroup_memory_explicit_layout"
        | "SPV_NV_cluster_acceleration_structure"
        | "SPV_NV_linear_swept_spheres"
        | "SPV_NV_shader_invocation_reorder"
        | "SPV_QCOM_image_processing"
        | "SPV_QCOM_image_processing2" => Version::new(1, 4),
        _ => FIRST,
    }
}
