//! The operations that are right whenever all their operands have the result's type, derived from their signatures.

use spirula_grammar::{Code, GlslStd450};

use super::signatures::{Rule, Signature, arithmetic, standard};
use crate::{Op, ScalarKind, Summary};

/// The results and the number of operands for which an operation is right in that way.
#[derive(Clone, Copy)]
pub(crate) struct Alike {
    /// A bit for each [`ScalarKind`].
    kinds: u8,
    operands: u8,
}

impl Alike {
    const NEVER: Self = Self { kinds: 0, operands: 0 };

    const fn of(signature: Option<Signature>) -> Self {
        let Some((result, mut rules)) = signature else { return Self::NEVER };
        let kinds = match result {
            Rule::Bool => 1 << ScalarKind::Bool as u8,
            Rule::Int => 1 << ScalarKind::Signed as u8 | 1 << ScalarKind::Unsigned as u8,
            Rule::Float => 1 << ScalarKind::Float as u8,
            _ => return Self::NEVER,
        };
        let operands = rules.len() as u8;
        while let [rule, rest @ ..] = rules {
            if !matches!((result, rule), (_, Rule::Same) | (Rule::Int, Rule::SameBits | Rule::IntPerLane)) {
                return Self::NEVER;
            }
            rules = rest;
        }
        Self { kinds, operands }
    }

    #[inline(always)]
    pub(crate) fn admits(self, result: Summary, operands: usize) -> bool {
        (self.kinds >> result.kind as u8 & 1 != 0) & (result.lanes != 0) & (operands == self.operands.into())
    }
}

/// The opcodes below this hold all the arithmetic of the core. The instructions of GLSL.std.450 follow them.
const CODES: usize = 256;

static TABLE: [Alike; CODES + GlslStd450::NClamp.0 as usize + 1] = {
    let mut table = [Alike::NEVER; _];
    let mut row = 0;
    while row < table.len() {
        // There is no instruction zero.
        table[row] = Alike::of(if row <= CODES {
            arithmetic(Code((row % CODES) as u16))
        } else {
            standard(GlslStd450((row - CODES) as u32))
        });
        row += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn alike(op: Op) -> Alike {
    let row = match op {
        Op::Std(op) => CODES + op.get().0 as usize,
        _ => usize::from(op.code().0).min(CODES),
    };
    TABLE.get(row).copied().unwrap_or(Alike::NEVER)
}

#[cfg(test)]
mod tests {
    use spirula_grammar::{OperandKind, Quantifier};

    use super::*;

    /// The lifter reads these without a look at the grammar.
    #[test]
    fn each_takes_as_many_ids_as_the_grammar_says() {
        let ops = (0..=u16::MAX).flat_map(|number| [Op::Core(Code(number)), GlslStd450(number.into()).into()]);
        let ops: Vec<_> = ops.filter(|&op| alike(op).kinds != 0).collect();
        assert!(ops.contains(&Code::FAdd.into()) && ops.contains(&GlslStd450::UClamp.into()));
        for op in ops {
            let specs = &op.entry().unwrap().operands()[if matches!(op, Op::Core(_)) { 2 } else { 0 }..];
            assert!(specs.iter().all(|it| it.kind == OperandKind::IdRef && it.quantifier == Quantifier::One), "{op}");
            assert_eq!(specs.len(), alike(op).operands.into(), "{op}");
        }
    }
}
