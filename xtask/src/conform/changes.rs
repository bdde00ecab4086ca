//! Seeded single changes to a module, of the sort that a faulty compiler makes.
//!
//! Most stay near what they replace, since a wild change fails at the first check and tests no rule.

use fastrand::Rng;
use spirula::binary::{Binary, LazyContext, RawInstruction};
use spirula::grammar::{Category, Code, OperandKind};

#[derive(clap::Args)]
#[command(next_help_heading = "Changed modules")]
pub(crate) struct Changes {
    /// How many changed modules to validate
    #[arg(long = "changes", id = "changes", value_name = "COUNT", default_value_t = 20_000)]
    count: u32,
    /// The seed of the first; the others count up from it
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first_change: u32,
    /// How many damaged modules to run every part on
    #[arg(long, value_name = "COUNT", default_value_t = 4_000)]
    damaged: u32,
}

impl Changes {
    pub(crate) fn seeds(&self) -> Vec<u64> {
        (u64::from(self.first_change)..).take(self.count as usize).collect()
    }

    pub(crate) fn damage_seeds(&self) -> Vec<u64> {
        (u64::from(self.first_change)..).take(self.damaged as usize).collect()
    }
}

/// The module with one change, and the name of its kind. `None` if the module does not decode.
pub(crate) fn change(words: &[u32], rng: &mut Rng) -> Option<(&'static str, Vec<u32>)> {
    let binary = Binary::from_words(words).ok()?;
    let instructions: Vec<_> = binary.instructions().collect();
    // A try can come to nothing, as when the chosen instruction has no literal.
    (0..1000).find_map(|_| {
        let kind = rng.choice(["id", "id", "literal", "enumerant", "opcode", "dropped", "moved"])?;
        let mut changed = words.to_vec();
        (0..50).find_map(|_| attempt(kind, &binary, &instructions, &mut changed, rng))?;
        (changed != words).then_some((kind, changed))
    })
}

fn attempt(
    kind: &str,
    binary: &Binary<'_>,
    instructions: &[RawInstruction<'_>],
    words: &mut Vec<u32>,
    rng: &mut Rng,
) -> Option<()> {
    let index = rng.choice(0..instructions.len())?;
    let instruction = instructions[index];
    let span = instruction.offset()..instruction.offset() + instruction.words().len();
    match kind {
        "dropped" => drop(words.drain(span)),
        "moved" => {
            let reach = if rng.bool() { 4 } else { instructions.len() };
            let before = instructions[rng.usize(index.saturating_sub(reach)..(index + reach).min(instructions.len()))];
            words.drain(span.clone());
            let at = if before.offset() > span.start { before.offset() - span.len() } else { before.offset() };
            words.splice(at..at, instruction.words().iter().copied());
        }
        "opcode" => {
            words[span.start] = words[span.start] & !0xffff | u32::from(other_opcode(instruction.code(), rng)?.0)
        }
        _ => {
            let (at, operand) = pick_operand(kind, binary, instruction, rng)?;
            words[at] = match kind {
                "id" => other_id(words[at], instructions, rng)?,
                "literal" => other_literal(words[at], rng)?,
                _ => other_enumerant(operand, words[at], rng)?,
            };
        }
    }
    Some(())
}

fn pick_operand(
    kind: &str,
    binary: &Binary<'_>,
    instruction: RawInstruction<'_>,
    rng: &mut Rng,
) -> Option<(usize, OperandKind)> {
    let (mut at, mut fitting) = (instruction.offset() + 1, Vec::new());
    let walked = instruction.for_each_operand(&LazyContext::new(binary), |operand| {
        let fits = match operand.kind.category() {
            Category::Id => kind == "id" && operand.kind != OperandKind::IdResult,
            Category::Literal => kind == "literal" && operand.kind != OperandKind::LiteralString,
            _ => kind == "enumerant",
        };
        fitting.extend(fits.then_some((at, operand.kind)));
        at += operand.words.len();
    });
    walked.ok().and(rng.choice(fitting))
}

/// Any id, or one that the same opcode defines, or one that is defined nearby.
fn other_id(id: u32, instructions: &[RawInstruction<'_>], rng: &mut Rng) -> Option<u32> {
    let place = instructions.iter().position(|it| it.result_id() == Some(id))?;
    let manner = rng.u8(0..3);
    let fits = |&(index, it): &(usize, &RawInstruction<'_>)| match manner {
        0 => true,
        1 => it.code() == instructions[place].code(),
        _ => index.abs_diff(place) <= 8,
    };
    rng.choice(Vec::from_iter(instructions.iter().enumerate().filter(fits).filter_map(|(_, it)| it.result_id())))
}

fn other_literal(value: u32, rng: &mut Rng) -> Option<u32> {
    let (small, power) = (rng.u32(0..8), 1 << rng.u32(0..32));
    rng.choice([0, small, power, value.wrapping_add(1), value.wrapping_sub(1), value.wrapping_mul(2), value / 2, !0])
}

fn other_enumerant(kind: OperandKind, value: u32, rng: &mut Rng) -> Option<u32> {
    let other = rng.choice(kind.table().entries())?.value();
    Some(if kind.category() == Category::BitEnum { value ^ other } else { other })
}

/// Any opcode, or one of the same class, or one with the same operands.
fn other_opcode(code: Code, rng: &mut Rng) -> Option<Code> {
    let (entry, manner) = (code.entry()?, rng.u8(0..4));
    let fitting = Code::table().entries().iter().filter(|other| match manner {
        0 => true,
        1 => other.class() == entry.class(),
        _ => other.operands() == entry.operands() && (manner == 2 || other.value() < 512),
    });
    rng.choice(Vec::from_iter(fitting)).map(|other| Code(other.value() as u16))
}
