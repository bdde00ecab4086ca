//! Works out the version, capabilities and extensions that a module needs.
//!
//! A scan turns the module into clauses such as "one of these capabilities": from the grammar for each opcode and
//! enumerant, and from the specification's prose for the rest. A second step picks among the alternatives.

mod choose;
mod interface;
mod operations;
mod resources;
mod scan;
mod types;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use spirula_grammar::{Capability, Code, Version};

use crate::{Binary, Error, HEADER_WORDS, LiteralString};

/// What a module must declare, worked out from what it uses.
///
/// Where several capabilities or extensions would do, one that the module declares wins. A declaration is also kept
/// where use cannot be told from the instructions: OpenCL's capabilities, variable pointers, and most capabilities
/// that no version has taken into the core.
///
/// ```
/// use spirula_binary::{Binary, Requirements};
/// use spirula_grammar::{Capability, Version};
///
/// // OpMemoryModel Logical GLSL450; %1 = OpTypeFloat 64; %2 = OpTypePointer StorageBuffer %1
/// let words = [0x0723_0203, 0x0001_0300, 0, 3, 0, 0x3_000e, 0, 1, 0x3_0016, 1, 64, 0x4_0020, 2, 12, 1];
/// let binary = Binary::from_words(&words)?;
///
/// let lowest = Requirements::of(&binary)?;
/// assert_eq!(lowest.version, Version::new(1, 0));
/// assert_eq!(lowest.capabilities, [Capability::Shader, Capability::Linkage, Capability::Float64]);
/// assert_eq!(lowest.extensions, ["SPV_KHR_storage_buffer_storage_class"]);
/// assert!(Requirements::for_version(&binary, Version::new(1, 3))?.extensions.is_empty());
/// # Ok::<(), spirula_binary::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// The version that the other fields are for.
    pub version: Version,
    /// The last version that the module is valid in as it stands, if it uses something that was removed.
    pub max_version: Option<Version>,
    /// The instruction, enumerant, capability or extension that raised the version, if one did.
    pub version_cause: Option<&'static str>,
    /// The instruction or enumerant that sets the last version.
    pub max_version_cause: Option<&'static str>,
    /// Sorted by number. One that another implies is left out unless the module declares it.
    pub capabilities: Vec<Capability>,
    /// Sorted by name.
    pub extensions: Vec<Cow<'static, str>>,
}

impl Requirements {
    /// The requirements at the lowest version that works, with extensions standing in for later versions.
    ///
    /// It fails on an instruction that the grammar cannot split, since nothing is known of what that needs.
    pub fn of(binary: &Binary<'_>) -> Result<Self, Error> {
        Ok(scan::scan(binary)?.choose(None, binary.header().version))
    }

    /// The requirements at `version`, or at the lowest later one that works: compare [`version`](Self::version).
    pub fn for_version(binary: &Binary<'_>, version: Version) -> Result<Self, Error> {
        Ok(scan::scan(binary)?.choose(Some(version), binary.header().version))
    }

    /// Appends an `OpCapability` or `OpExtension` for each requirement.
    pub fn write_declarations(&self, words: &mut Vec<u32>) {
        for capability in &self.capabilities {
            words.extend([2 << 16 | u32::from(Code::Capability.0), capability.0]);
        }
        for name in &self.extensions {
            words.push((name.len() as u32 / 4 + 2) << 16 | u32::from(Code::Extension.0));
            LiteralString::encode(name.as_bytes(), words);
        }
    }

    /// A copy of the module with this version and these declarations in place of its own.
    pub fn apply(&self, binary: &Binary<'_>) -> Vec<u32> {
        let mut words = Vec::with_capacity(binary.words().len() + 64);
        words.extend(&binary.words()[..HEADER_WORDS]);
        words[1] = self.version.to_word();
        let mut declarations = Vec::new();
        self.write_declarations(&mut declarations);
        let (capabilities, mut extensions) = declarations.split_at(2 * self.capabilities.len());
        words.extend(capabilities);
        for instruction in binary.instructions() {
            match instruction.code() {
                Code::Capability | Code::Extension => continue,
                Code::ConditionalCapabilityINTEL => {}
                _ => words.extend(core::mem::take(&mut extensions)),
            }
            words.extend(instruction.words());
        }
        words.extend(extensions);
        words
    }
}
