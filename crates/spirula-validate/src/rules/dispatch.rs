//! From an opcode to its rules, by a table that is made at compile time.

use spirula_grammar::Code;

use super::{InstRule, gather};

/// The rules of one opcode, packed to the front. More than this many fail the build.
pub(super) type Rules = [Option<InstRule>; 4];

/// Defines `gather`, which asks each of these topics for its rule.
macro_rules! instruction_rules {
    ($($($topic:ident)::+,)*) => {
        const fn gather(code: spirula_grammar::Code) -> dispatch::Rules {
            let mut rules: dispatch::Rules = [None; _];
            let mut count = 0;
            $(
                if let Some(rule) = $($topic)::+::rule(code) {
                    rules[count] = Some(rule);
                    count += 1;
                }
            )*
            let _ = count;
            rules
        }
    };
}
pub(super) use instruction_rules;

const ENTRIES: &[spirula_grammar::Entry] = Code::table().entries();

/// For each opcode, its row in `RULES`. Row 0 has no rules.
static ROWS: [u16; ENTRIES[ENTRIES.len() - 1].value() as usize + 1] = {
    let mut rows = [0; _];
    let mut index = 0;
    while index < ENTRIES.len() {
        rows[ENTRIES[index].value() as usize] = index as u16 + 1;
        index += 1;
    }
    rows
};

static RULES: [Rules; ENTRIES.len() + 1] = {
    let mut rules: [Rules; _] = [[None; _]; _];
    let mut index = 0;
    while index < ENTRIES.len() {
        rules[index + 1] = gather(Code(ENTRIES[index].value() as u16));
        index += 1;
    }
    rules
};

#[inline]
pub(super) fn rules_of(code: Code) -> impl Iterator<Item = InstRule> {
    RULES[ROWS.get(usize::from(code.0)).map_or(0, |&row| row.into())].iter().map_while(|&rule| rule)
}
