//! Loads Khronos' JSON grammars and generator registry.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer};

pub(super) struct Grammar {
    pub(super) version: (u8, u8, u32),
    pub(super) classes: Vec<String>,
    pub(super) instructions: Vec<Entry>,
    /// The core's kinds, then those of the extended sets, whose names start with their set's.
    pub(super) kinds: Vec<Kind>,
    pub(super) sets: Vec<ExtSet>,
    pub(super) generators: Vec<Generator>,
}

/// An instruction, an extended instruction or an enumerant.
#[derive(Deserialize)]
pub(super) struct Entry {
    #[serde(alias = "opname", alias = "enumerant")]
    pub(super) name: String,
    #[serde(alias = "opcode", deserialize_with = "number")]
    pub(super) value: u32,
    pub(super) class: Option<String>,
    #[serde(default, alias = "parameters")]
    pub(super) operands: Vec<Operand>,
    #[serde(default)]
    pub(super) aliases: Vec<String>,
    #[serde(default)]
    pub(super) capabilities: Vec<String>,
    #[serde(default)]
    pub(super) extensions: Vec<String>,
    pub(super) version: Option<String>,
    #[serde(rename = "lastVersion")]
    pub(super) last_version: Option<String>,
    #[serde(default)]
    pub(super) provisional: bool,
}

#[derive(Deserialize)]
pub(super) struct Operand {
    pub(super) kind: String,
    pub(super) quantifier: Option<String>,
    pub(super) name: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Kind {
    #[serde(rename = "kind")]
    pub(super) name: String,
    pub(super) category: String,
    #[serde(default)]
    pub(super) enumerants: Vec<Entry>,
}

pub(super) struct ExtSet {
    /// The set's name in Rust.
    pub(super) name: String,
    /// What `OpExtInstImport` says. A final `.` means that a version number follows.
    pub(super) import: String,
    pub(super) instructions: Vec<Entry>,
}

pub(super) struct Generator {
    pub(super) id: u16,
    pub(super) vendor: String,
    pub(super) tool: String,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    major_version: u8,
    #[serde(default)]
    minor_version: u8,
    #[serde(default)]
    revision: u32,
    #[serde(default)]
    instruction_printing_class: Vec<Class>,
    instructions: Vec<Entry>,
    #[serde(default)]
    operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
struct Class {
    tag: String,
}

/// The grammars do not say under which name they are imported: (file, name in Rust, import name).
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "GlslStd450", "GLSL.std.450"),
    ("opencl.std.100", "OpenClStd", "OpenCL.std"),
    ("debuginfo", "DebugInfo", "DebugInfo"),
    ("opencl.debuginfo.100", "OpenClDebugInfo100", "OpenCL.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo.100", "ShaderDebugInfo100", "NonSemantic.Shader.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "ShaderDebugInfo", "NonSemantic.Shader.DebugInfo."),
    ("nonsemantic.graph.debuginfo", "GraphDebugInfo", "NonSemantic.Graph.DebugInfo."),
    ("nonsemantic.debugprintf", "DebugPrintf", "NonSemantic.DebugPrintf"),
    ("nonsemantic.debugbreak", "DebugBreak", "NonSemantic.DebugBreak"),
    ("nonsemantic.clspvreflection", "ClspvReflection", "NonSemantic.ClspvReflection."),
    ("nonsemantic.vkspreflection", "VkspReflection", "NonSemantic.VkspReflection."),
    ("spv-amd-gcn-shader", "AmdGcnShader", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "AmdShaderBallot", "SPV_AMD_shader_ballot"),
    (
        "spv-amd-shader-explicit-vertex-parameter",
        "AmdExplicitVertexParameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
    ),
    ("spv-amd-shader-trinary-minmax", "AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax"),
    ("tosa.001000.1", "Tosa", "TOSA.001000.1"),
    ("arm.motion-engine.100", "ArmMotionEngine", "Arm.MotionEngine.100"),
    ("arm.experimental-ml-operations", "ArmExperimentalMl", "Arm.ExperimentalMLOperations."),
];

impl Grammar {
    pub(super) fn load(root: &Path) -> Result<Self> {
        let core_path = locate(root, "spirv.core.grammar.json")?;
        let core = File::load(&core_path)?;
        let mut grammar = Grammar {
            version: (core.major_version, core.minor_version, core.revision),
            classes: core.instruction_printing_class.into_iter().map(|class| class.tag).collect(),
            instructions: core.instructions,
            kinds: core.operand_kinds,
            sets: Vec::new(),
            generators: generators(&locate(root, "spir-v.xml")?)?,
        };
        let mut files = Vec::new();
        for entry in fs::read_dir(core_path.with_file_name(""))? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if let Some(stem) = name.strip_prefix("extinst.").and_then(|rest| rest.strip_suffix(".grammar.json")) {
                let known = SETS.iter().position(|set| set.0 == stem);
                files.push((known.with_context(|| format!("add the import name of {name} to SETS"))?, name));
            }
        }
        files.sort();
        for (index, file) in files {
            let (_, name, import) = SETS[index];
            grammar.add_set(name, import, File::load(&core_path.with_file_name(file))?);
        }
        Ok(grammar)
    }

    /// Every instruction, enumerant and extended instruction.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let enumerants = self.kinds.iter().flat_map(|kind| &kind.enumerants);
        self.instructions.iter().chain(enumerants).chain(self.sets.iter().flat_map(|set| &set.instructions))
    }

    fn add_set(&mut self, name: &str, import: &str, mut file: File) {
        for operand in file.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands) {
            if file.operand_kinds.iter().any(|kind| kind.name == operand.kind) {
                operand.kind.insert_str(0, name);
            }
        }
        for mut kind in file.operand_kinds {
            kind.name.insert_str(0, name);
            self.kinds.push(kind);
        }
        self.sets.push(ExtSet { name: name.into(), import: import.into(), instructions: file.instructions });
    }
}

impl File {
    fn load(path: &Path) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        let mut file: File = serde_json::from_slice(&fs::read(path).with_context(context)?).with_context(context)?;
        file.instructions.sort_by_key(|entry| entry.value);
        for kind in &mut file.operand_kinds {
            kind.enumerants.sort_by_key(|entry| entry.value);
        }
        Ok(file)
    }
}

fn locate(root: &Path, file: &str) -> Result<PathBuf> {
    ["", "include/spirv/unified1", "include/spirv", ".."]
        .iter()
        .map(|folder| root.join(folder).join(file))
        .find(|path| path.is_file())
        .with_context(|| format!("no {file} in {}; name a SPIRV-Headers checkout with --grammar", root.display()))
}

fn generators(path: &Path) -> Result<Vec<Generator>> {
    let text = fs::read_to_string(path)?;
    let document = roxmltree::Document::parse(&text)?;
    let entries = document.descendants().filter(|node| node.has_tag_name("id"));
    entries
        .map(|node| {
            let field = |name| node.attribute(name).unwrap_or_default().to_owned();
            Ok(Generator { id: field("value").parse()?, vendor: field("vendor"), tool: field("tool") })
        })
        .collect()
}

/// Values are JSON numbers, or strings in decimal or hexadecimal.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let text = serde_json::Value::deserialize(deserializer)?.to_string();
    let text = text.trim_matches('"');
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16))
        .map_err(serde::de::Error::custom)
}

/// The name of an entry's constant in Rust: no `Op` prefix, and no digit first.
pub(super) fn constant_name(owner: &str, name: &str) -> String {
    match name.strip_prefix("Op") {
        Some(rest) if owner == "Code" => rest.into(),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
            format!("{}{name}", if owner == "Dim" { "Dim" } else { "Size" })
        }
        _ => name.into(),
    }
}

/// A printing class's tag as a Rust name.
pub(super) fn class_name(tag: &str) -> String {
    let words = tag.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// An operand's name without the specification's markup; of a repeated operand, the first one's.
pub(super) fn label(name: Option<&str>) -> String {
    let first = name.unwrap_or_default().split([',', '\n']).next().unwrap_or_default();
    first.replace(['\'', '~', '<', '>'], "").trim().to_owned()
}
