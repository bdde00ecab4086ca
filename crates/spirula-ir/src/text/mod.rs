//! The text form, which `docs/ir-text.md` describes. This file holds what the printer and the parser must agree on.

mod number;
#[cfg(feature = "parse")]
mod parse;
mod print;

use spirula_grammar::{Code, Decoration, Entry, ExtSet, OperandKind, OperandSpec, Quantifier};

use crate::{ConstantKind, Decorations, Exit, Flags};
#[cfg(feature = "parse")]
pub use parse::{ParseError, is_text, parse};
pub use print::print;

/// The number on the first line.
const VERSION: u32 = 1;

/// What stands before the name of a GLSL.std.450 instruction, so that no later opcode can collide with it.
const STD_PREFIX: &str = "std.";

const EXITS: [(Exit, &str); 6] = [
    (Exit::Repeat, "repeat"),
    (Exit::Fallthrough, "fallthrough"),
    (Exit::Yield, "yield"),
    (Exit::Continue, "continue"),
    (Exit::Leave, "leave"),
    (Exit::Break, "break"),
];

const FLAGS: [(Flags, Decoration); 3] = [
    (Flags::NON_UNIFORM, Decoration::NonUniform),
    (Flags::NO_CONTRACTION, Decoration::NoContraction),
    (Flags::RELAXED_PRECISION, Decoration::RelaxedPrecision),
];

const IDS: &[OperandSpec] = &[OperandSpec { kind: OperandKind::IdRef, quantifier: Quantifier::Any }];

/// An opcode's name without its `Op`.
pub(crate) fn mnemonic(code: Code) -> &'static str {
    code.name().and_then(|name| name.strip_prefix("Op")).unwrap_or("?")
}

/// An instruction's operands after its result type and result.
fn operand_specs(entry: Option<&'static Entry>) -> &'static [OperandSpec] {
    let specs = entry.map_or(&[][..], Entry::operands);
    let is_result = |spec: &&OperandSpec| matches!(spec.kind, OperandKind::IdResultType | OperandKind::IdResult);
    &specs[specs.iter().take_while(is_result).count()..]
}

/// The operands of an extended instruction, and those that may follow because a later version can add them.
fn extended_specs(set: Option<ExtSet>, number: u32) -> [&'static [OperandSpec]; 2] {
    match set.and_then(|set| set.table().by_value(number)) {
        Some(entry) => [entry.operands(), if set.is_some_and(ExtSet::is_non_semantic) { IDS } else { &[] }],
        None => [IDS, &[]],
    }
}

/// The enumerants that name the values of an id operand of this kind.
fn names_of_id(kind: OperandKind) -> Option<OperandKind> {
    match kind {
        OperandKind::IdScope => Some(OperandKind::Scope),
        OperandKind::IdMemorySemantics => Some(OperandKind::MemorySemantics),
        _ => None,
    }
}

/// Whether a declared constant differs from all others of its value without saying `distinct`.
fn has_identity(kind: ConstantKind, decorations: Decorations) -> bool {
    matches!(kind, ConstantKind::Specializable(_) | ConstantKind::Instruction(..)) || decorations != Decorations::NONE
}

/// Whether a name needs no quotes: identifiers with dots between them. A dot and digits are never part of one.
fn is_plain_name(name: &str) -> bool {
    name.split('.').all(|part| {
        part.starts_with(|first: char| !first.is_ascii_digit())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
