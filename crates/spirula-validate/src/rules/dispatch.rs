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

const fn rules_at(index: usize) -> Rules {
    gather(Code(ENTRIES[index].value() as u16))
}

/// For each opcode, where its rules start in `RULES`; and how long that is.
const LAYOUT: ([u16; ENTRIES[ENTRIES.len() - 1].value() as usize + 1], usize) = {
    let (mut starts, mut length, mut index) = ([0; _], 1, 0);
    while index < ENTRIES.len() {
        let (rules, mut count) = (rules_at(index), 0);
        while count < rules.len() && rules[count].is_some() {
            count += 1;
        }
        if count > 0 {
            starts[ENTRIES[index].value() as usize] = length as u16;
            length += count + 1;
        }
        index += 1;
    }
    (starts, length)
};

static STARTS: [u16; LAYOUT.0.len()] = LAYOUT.0;

/// Lists that each end in `None`, the first of them empty. They are packed since each page has to be relocated.
static RULES: [Option<InstRule>; LAYOUT.1] = {
    let (mut all, mut index): ([Option<InstRule>; _], _) = ([None; _], 0);
    while index < ENTRIES.len() {
        let (rules, start, mut count) = (rules_at(index), STARTS[ENTRIES[index].value() as usize] as usize, 0);
        while count < rules.len() && rules[count].is_some() {
            all[start + count] = rules[count];
            count += 1;
        }
        index += 1;
    }
    all
};

#[inline]
pub(super) fn rules_of(code: Code) -> impl Iterator<Item = InstRule> {
    RULES[STARTS.get(usize::from(code.0)).map_or(0, |&start| start.into())..].iter().map_while(|&rule| rule)
}
