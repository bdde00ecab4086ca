//! The named constants: opcodes, enumerants, extended instructions, and the enums that list their kinds.

use std::fmt::Write;

use anyhow::Result;

use super::grammar::{Entry, Grammar, class_name, constant_name};

pub(super) fn generate(grammar: &Grammar) -> Result<String> {
    let mut out = String::from("use crate::{Code, macros::{constants, extended_set, mask, value_enum}};\n\n");
    let kinds = grammar.kinds.iter().map(|kind| kind.name.clone());
    listing(&mut out, "OperandKind", "What an operand is: an id, a literal, a pair, an enumerant or a mask.", kinds)?;
    listing(&mut out, "ExtSet", "An extended instruction set.", grammar.sets.iter().map(|set| set.name.clone()))?;
    let classes = grammar.classes.iter().map(|tag| class_name(tag));
    listing(&mut out, "Class", "The chapter of the specification that holds an instruction.", classes)?;

    constants(&mut out, "Code", &grammar.instructions)?;
    for kind in &grammar.kinds {
        match kind.category.as_str() {
            "ValueEnum" => writeln!(out, "value_enum!({});", kind.name)?,
            "BitEnum" => writeln!(out, "mask!({});", kind.name)?,
            _ => continue,
        }
        constants(&mut out, &kind.name, &kind.enumerants)?;
    }
    for set in &grammar.sets {
        writeln!(out, "extended_set!({});", set.name)?;
        constants(&mut out, &set.name, &set.instructions)?;
    }
    Ok(out.trim_end().to_owned() + "\n")
}

fn listing(out: &mut String, name: &str, doc: &str, variants: impl Iterator<Item = String>) -> Result<()> {
    let variants: Vec<_> = variants.collect();
    writeln!(out, "/// {doc}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]")?;
    writeln!(out, "#[non_exhaustive]\n#[repr(u8)]\npub enum {name} {{")?;
    for variant in &variants {
        writeln!(out, "    #[doc = \"`{variant}`\"] {variant},")?;
    }
    writeln!(out, "}}\n\nimpl {name} {{\n    /// Every variant, in order.\n    pub const ALL: &[Self] = &[")?;
    for row in variants.chunks(4) {
        writeln!(out, "        Self::{},", row.join(", Self::"))?;
    }
    Ok(writeln!(out, "    ];\n}}\n")?)
}

fn constants(out: &mut String, owner: &str, entries: &[Entry]) -> Result<()> {
    writeln!(out, "constants! {{ {owner}:")?;
    for entry in entries {
        out.push_str("   ");
        for name in std::iter::once(&entry.name).chain(&entry.aliases) {
            write!(out, " {} = {},", constant_name(owner, name), entry.value)?;
        }
        out.push('\n');
    }
    Ok(writeln!(out, "}}\n")?)
}
