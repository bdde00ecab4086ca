//! The static tables. Rows refer by index to pools of what they share: signatures, names and availability.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use super::grammar::{Entry, Grammar, class_name, label};

/// Distinct Rust expressions, in order of first use.
#[derive(Default)]
struct Pool {
    rows: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Pool {
    fn index(&mut self, row: String) -> usize {
        *self.indices.entry(row).or_insert_with_key(|row| {
            self.rows.push(row.clone());
            self.rows.len() - 1
        })
    }

    fn write(&self, out: &mut String, name: &str, ty: &str) -> Result<()> {
        rows(out, name, ty, self.rows.iter().cloned())
    }
}

#[derive(Default)]
struct Pools {
    signatures: Pool,
    aliases: Pool,
    availabilities: Pool,
    /// The names of all entries, end to end.
    text: String,
    /// The names of operands, with a bar after each.
    labels: String,
}

pub(super) fn generate(grammar: &Grammar) -> Result<String> {
    let mut out = String::from(
        "use crate::entry::{Availability, OperandSpec, Table, any, available, entry, one, optional};\n\
         use crate::{Capability, Category, Class, OperandKind as K, Version};\n\n",
    );
    let (major, minor, revision) = grammar.version;
    writeln!(out, "pub(crate) const VERSION: Version = Version::new({major}, {minor});")?;
    writeln!(out, "pub(crate) const REVISION: u32 = {revision};\n")?;

    let mut pools = Pools::default();
    writeln!(out, "pub(crate) static INSTRUCTIONS: Table = {};\n", pools.table(&grammar.instructions)?)?;
    opcode_index(&mut out, &grammar.instructions)?;

    let mut kinds = Vec::new();
    for kind in &grammar.kinds {
        kinds.push(format!("({:?}, Category::{}, {})", kind.name, kind.category, pools.table(&kind.enumerants)?));
    }
    rows(&mut out, "KINDS", "(&str, Category, Table)", kinds.into_iter())?;
    let mut sets = Vec::new();
    for set in &grammar.sets {
        sets.push(format!("({:?}, {})", set.import, pools.table(&set.instructions)?));
    }
    rows(&mut out, "SETS", "(&str, Table)", sets.into_iter())?;

    let capabilities = grammar.kinds.iter().find(|kind| kind.name == "Capability").context("no Capability kind")?;
    writeln!(out, "pub(crate) const CAPABILITY_COUNT: usize = {};\n", capabilities.enumerants.len())?;
    let extensions: BTreeSet<_> = grammar.entries().flat_map(|entry| &entry.extensions).collect();
    rows(&mut out, "EXTENSIONS", "&str", extensions.iter().map(|name| format!("{name:?}")))?;

    text(&mut out, "NAMES", &pools.text)?;
    text(&mut out, "OPERAND_NAMES", &pools.labels)?;
    pools.signatures.write(&mut out, "SIGNATURES", "&[OperandSpec]")?;
    pools.aliases.write(&mut out, "ALIASES", "&[&str]")?;
    pools.availabilities.write(&mut out, "AVAILABILITIES", "Availability")?;
    let generators = grammar.generators.iter().map(|it| format!("({}, {:?}, {:?})", it.id, it.vendor, it.tool));
    rows(&mut out, "GENERATORS", "(u16, &str, &str)", generators)?;
    Ok(out.trim_end().to_owned() + "\n")
}

fn rows(out: &mut String, name: &str, ty: &str, rows: impl ExactSizeIterator<Item = String>) -> Result<()> {
    writeln!(out, "pub(crate) static {name}: [{ty}; {}] = [", rows.len())?;
    for row in rows {
        writeln!(out, "    {row},")?;
    }
    Ok(writeln!(out, "];\n")?)
}

fn text(out: &mut String, name: &str, text: &str) -> Result<()> {
    writeln!(out, "pub(crate) static {name}: &str = concat!(")?;
    for line in text.chars().collect::<Vec<_>>().chunks(112) {
        writeln!(out, "    {:?},", String::from_iter(line))?;
    }
    Ok(writeln!(out, ");\n")?)
}

/// One `u16` per opcode, as `Code` decodes it: the row plus one, bit 14 for a result type, bit 15 for a result.
fn opcode_index(out: &mut String, instructions: &[Entry]) -> Result<()> {
    ensure!(instructions.len() < 1 << 14, "too many instructions for the opcode index");
    let mut slots = vec![0; instructions.last().context("the grammar has no instructions")?.value as usize + 1];
    for (row, instruction) in instructions.iter().enumerate() {
        let has = |kind: &str| usize::from(instruction.operands.iter().any(|operand| operand.kind == kind));
        slots[instruction.value as usize] = (row + 1) | has("IdResultType") << 14 | has("IdResult") << 15;
    }
    writeln!(out, "pub(crate) static OPCODES: [u16; {}] = [", slots.len())?;
    for row in slots.chunks(64) {
        writeln!(out, "    {},", row.iter().map(usize::to_string).collect::<Vec<_>>().join(","))?;
    }
    Ok(writeln!(out, "];\n")?)
}

impl Pools {
    fn table(&mut self, entries: &[Entry]) -> Result<String> {
        if entries.is_empty() {
            return Ok("Table::new(&[], &[])".into());
        }
        let mut out = String::from("Table::new(&[\n");
        let mut by_name = Vec::new();
        for (row, entry) in entries.iter().enumerate() {
            writeln!(out, "        {}, // {}", self.entry(entry)?, entry.name)?;
            let spellings = std::iter::once(&entry.name).chain(&entry.aliases);
            by_name.extend(spellings.enumerate().map(|(spelling, name)| (name, row, spelling)));
        }
        by_name.sort();
        out.push_str("    ], &[\n");
        for line in by_name.chunks(12) {
            let cells: Vec<_> = line.iter().map(|(_, row, spelling)| format!("({row},{spelling})")).collect();
            writeln!(out, "        {},", cells.join(","))?;
        }
        Ok(out + "    ])")
    }

    fn entry(&mut self, entry: &Entry) -> Result<String> {
        let operands = entry.operands.iter().map(|operand| {
            let quantifier = match operand.quantifier.as_deref() {
                Some("?") => "optional",
                Some("*") => "any",
                _ => "one",
            };
            format!("{quantifier}(K::{})", operand.kind)
        });
        let signature = self.signatures.index(format!("&[{}]", operands.collect::<Vec<_>>().join(", ")));
        let labels: String =
            entry.operands.iter().map(|operand| format!("{}|", label(operand.name.as_deref()))).collect();
        ensure!(
            labels.matches('|').count() == entry.operands.len(),
            "an operand of {} has a bar in its name",
            entry.name
        );
        let labels = u16::try_from(self.labels.find(&labels).unwrap_or_else(|| {
            self.labels.push_str(&labels);
            self.labels.len() - labels.len()
        }))?;
        let aliases = self.aliases.index(format!("&{:?}", entry.aliases));
        let capabilities: Vec<_> = entry.capabilities.iter().map(|name| format!("Capability::{name}")).collect();
        let availability = self.availabilities.index(format!(
            "available({}, {}, &[{}], &{:?}, {})",
            version(entry.version.as_deref().unwrap_or("1.0"))?,
            version(entry.last_version.as_deref().unwrap_or("None"))?,
            capabilities.join(", "),
            entry.extensions,
            entry.provisional,
        ));
        let class = entry.class.as_ref().map_or("None".into(), |tag| format!("Some(Class::{})", class_name(tag)));
        let name = (self.text.len(), u8::try_from(entry.name.len())?);
        self.text.push_str(&entry.name);
        Ok(format!("entry({}, {name:?}, {class}, [{signature}, {labels}, {aliases}, {availability}])", entry.value))
    }
}

fn version(text: &str) -> Result<String> {
    if text == "None" {
        return Ok("None".into());
    }
    let (major, minor) = text.split_once('.').with_context(|| format!("`{text}` is not a version"))?;
    Ok(format!("Some(Version::new({major}, {minor}))"))
}
