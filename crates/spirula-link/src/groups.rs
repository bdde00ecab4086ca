//! Replaces decoration groups with plain decorations, so that equal types compare equal however they were written.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::Code;

use crate::error::Result;
use crate::program::{At, Id, Program, first_word};

/// What a word of a copied decoration costs. It is high because the words stay in memory.
const STEPS_PER_WORD: usize = 4;

impl Program<'_> {
    pub(crate) fn expand_groups(&mut self) -> Result {
        let code = |at: At| Code::from_word(self.words[at as usize]);
        let applies_group = |at: &At| matches!(code(*at), Code::GroupDecorate | Code::GroupMemberDecorate);
        if !self.decorations.iter().any(applies_group) {
            return Ok(());
        }
        let (uses, plain): (Vec<At>, Vec<At>) = self.decorations.iter().copied().partition(applies_group);
        let mut groups: FxHashMap<Id, Vec<At>> = FxHashMap::default();
        for &at in plain.iter().filter(|&&at| member_form(code(at)).is_some()) {
            groups.entry(self.instruction(at).id(1)).or_default().push(at);
        }
        self.decorations = plain;
        for at in uses {
            let instruction = self.instruction(at);
            let Some(decorations) = groups.get(&instruction.id(1)) else { continue };
            let width = if instruction.code() == Code::GroupDecorate { 1 } else { 2 };
            let targets = instruction.from(2).words.to_vec();
            for target in targets.chunks(width) {
                decorations.iter().try_for_each(|&decoration| self.copy_decoration(decoration, target))?;
            }
        }
        // Groups may repeat what a plain decoration must say only once.
        let (mut decorations, mut seen) = (std::mem::take(&mut self.decorations), FxHashSet::default());
        decorations.retain(|&at| seen.insert(self.instruction(at).words));
        self.decorations = decorations;
        Ok(())
    }

    /// `target` is an id, or an id and a member.
    fn copy_decoration(&mut self, at: At, target: &[u32]) -> Result {
        let decoration = self.instruction(at);
        let (code, length) = (decoration.code(), decoration.words.len());
        let rest = at as usize + 2..at as usize + length;
        let length = length + target.len() - 1;
        if length > 0xffff {
            return Err(self.invalid(target[0], "a decoration of a group is too long for a member"));
        }
        self.spend(STEPS_PER_WORD * length)?;
        self.decorations.push(self.words.len() as At);
        self.words.push(first_word(member_form(code).filter(|_| target.len() == 2).unwrap_or(code), length));
        self.words.extend(target);
        self.words.extend_from_within(rest.clone());
        self.is_id.extend(&[false, true, false][..=target.len()]);
        self.is_id.extend_from_within(rest);
        Ok(())
    }
}

fn member_form(code: Code) -> Option<Code> {
    match code {
        Code::Decorate => Some(Code::MemberDecorate),
        Code::DecorateString => Some(Code::MemberDecorateString),
        Code::DecorateId => Some(Code::MemberDecorateIdEXT),
        _ => None,
    }
}
