//! Decodes each instruction's operands: it records and checks the ids, and checks the enumerants.

use spirula_binary::{LiteralString, RawInstruction, RawOperand};
use spirula_grammar::{Category, Code, OperandKind};

use super::near::Near;
use super::{availability, decode, ids};
use crate::Fault;
use crate::module::{Inst, Module, Uses};
use crate::report::Report;

pub(super) struct Pass<'r> {
    pub uses: Uses,
    ids: ids::Ids,
    near: Near,
    /// Enumerants that have been checked, each in the slot of its hash.
    checked: [(OperandKind, u32); 64],
    /// The first fault in the ids of the current instruction, and the first in its enumerants.
    faults: [Option<Fault>; 2],
    pub has_sound_ids: bool,
    pub report: &'r mut Report,
}

impl<'r> Pass<'r> {
    pub(super) fn new(module: &Module<'_>, report: &'r mut Report) -> Self {
        let (uses, near, checked) = (Uses::new(module), Near::new(module), [(OperandKind::IdRef, 0); _]);
        Self { uses, ids: ids::Ids::default(), near, checked, faults: [None, None], has_sound_ids: true, report }
    }

    /// Tells whether the instruction decodes. If it does not, what was found in its operands is dropped as noise.
    #[inline]
    pub(super) fn operands(&mut self, inst: Inst<'_>, raw: RawInstruction<'_>) -> bool {
        self.near.advance(inst);
        if !self.report.note(decode::context(inst)) {
            return false;
        }
        if let Some(operands) = raw.plain_operands(0) {
            (1..).zip(operands).for_each(|(word, (kind, value))| self.id(inst, word, kind, value));
        } else if !self.short_cut(inst, raw)
            && let Err(error) = self.walk(inst, raw)
            && !decode::lacks_only_a_name(inst, error.kind())
        {
            self.report.add(fault!(inst, "binary.operands", "{}", error.kind()));
            return false;
        }
        if self.faults.iter().any(Option::is_some) {
            self.has_sound_ids &= self.faults[0].is_none();
            self.faults.iter_mut().filter_map(Option::take).for_each(|fault| self.report.add(fault));
        }
        true
    }

    /// Takes the usual forms of the commonest instructions that are not plain, and tells whether this was one.
    #[inline]
    fn short_cut(&mut self, inst: Inst<'_>, raw: RawInstruction<'_>) -> bool {
        use OperandKind as K;
        let takes = |kind: K, value, count| {
            let parameters = kind.table().by_value(value).map(|entry| entry.operands());
            parameters.is_some_and(|all| all.len() == count && all.iter().all(|it| it.kind == K::LiteralInteger))
        };
        match (raw.code(), raw.operand_words()) {
            (Code::Name, [target, name @ ..]) | (Code::MemberName, [target, _, name @ ..])
                if LiteralString::split(name).is_some_and(|(_, rest)| rest.is_empty()) =>
            {
                self.description(inst, *target)
            }
            (Code::Decorate, [target, value, rest @ ..]) | (Code::MemberDecorate, [target, _, value, rest @ ..])
                if takes(K::Decoration, *value, rest.len()) =>
            {
                self.description(inst, *target);
                self.enumerant(inst, K::Decoration, *value);
            }
            (Code::Variable, &[ty, _, class]) if takes(K::StorageClass, class, 0) => {
                self.id(inst, 1, K::IdResultType, ty);
                self.enumerant(inst, K::StorageClass, class);
            }
            (Code::TypePointer, &[_, class, pointee]) if takes(K::StorageClass, class, 0) => {
                self.enumerant(inst, K::StorageClass, class);
                self.id(inst, 3, K::IdRef, pointee);
            }
            _ => return false,
        }
        true
    }

    /// The target of a name or a decoration may be anything, anywhere.
    #[inline]
    fn description(&mut self, inst: Inst<'_>, target: u32) {
        match inst.module.definition(target).offset {
            0 => self.faults[0] = self.ids.check(inst, 1, OperandKind::IdRef).err(),
            _ => self.uses.add(target, inst.offset(), 1),
        }
    }

    #[inline(never)]
    fn walk(&mut self, inst: Inst<'_>, raw: RawInstruction<'_>) -> Result<(), spirula_binary::Error> {
        let mut word = 1;
        raw.for_each_operand(inst.module, |RawOperand { kind, words }| {
            match kind.category() {
                Category::ValueEnum | Category::BitEnum => self.enumerant(inst, kind, words[0]),
                _ => self.id(inst, word, kind, words[0]),
            }
            word += words.len() as u32;
        })
    }

    #[inline(always)]
    fn id(&mut self, inst: Inst<'_>, word: u32, kind: OperandKind, id: u32) {
        if ids::is_use(kind) {
            self.uses.add(id, inst.offset(), word);
            let definition = inst.module.definition(id);
            if !self.near.holds(definition.offset) {
                self.uses.far.push((id, inst.offset()));
            }
            if !ids::is_plain(inst, definition, kind) && self.faults[0].is_none() {
                self.faults[0] = self.ids.check(inst, word as usize, kind).err();
            }
        }
    }

    #[inline]
    fn enumerant(&mut self, inst: Inst<'_>, kind: OperandKind, value: u32) {
        let slot = &mut self.checked[(value as usize).wrapping_add(7 * kind as usize) % self.checked.len()];
        if self.faults[1].is_none() && std::mem::replace(slot, (kind, value)) != (kind, value) {
            self.faults[1] = availability::enumerant(inst, kind, value).err();
        }
    }
}
