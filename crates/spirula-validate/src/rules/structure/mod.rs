//! The first stage: what every other rule relies on. It is the one pass that decodes operands by the grammar, so it
//! also checks their availability, although a fault there stops nothing.

mod availability;
mod decode;
mod header;
mod ids;
mod layout;

use spirula_binary::{Binary, RawInstruction, RawOperand};
use spirula_grammar::{Category, OperandKind};

use crate::module::{Inst, Module, Opcodes, Uses};
use crate::report::Report;
use crate::{Fault, Options};

/// Indexes the module, unless a fault would make the other rules meaningless.
pub(super) fn check<'a>(binary: &'a Binary<'a>, options: &'a Options, report: &mut Report) -> Option<Module<'a>> {
    let indexed = header::check(binary, options).and_then(|()| Module::new(binary, options));
    let mut module = indexed.map_err(|fault| report.add(fault)).ok()?;
    let mut pass = Pass {
        uses: Uses::new(&module),
        ids: ids::Ids::default(),
        checked: [(OperandKind::IdRef, 0); _],
        faults: [None, None],
        has_sound_ids: true,
        report,
    };
    let (mut layout, mut seen) = (layout::Layout::new(), Opcodes::new());
    for raw in binary.instructions() {
        let inst = module.at(raw.offset() as u32);
        if !pass.operands(inst, raw) || !pass.report.note(layout.advance(inst)) || pass.report.is_full() {
            return None;
        }
        if seen.insert(inst.code()) {
            pass.report.note(availability::opcode(inst));
        }
    }
    module.uses = pass.uses;
    (pass.report.note(layout.finish()) && pass.has_sound_ids).then_some(module)
}

struct Pass<'r> {
    uses: Uses,
    ids: ids::Ids,
    /// Enumerants that have been checked, each in the slot of its hash.
    checked: [(OperandKind, u32); 64],
    /// The first fault in the ids of the current instruction, and the first in its enumerants.
    faults: [Option<Fault>; 2],
    has_sound_ids: bool,
    report: &'r mut Report,
}

impl Pass<'_> {
    /// Tells whether the instruction decodes. If it does not, what was found in its operands is dropped as noise.
    #[inline]
    fn operands(&mut self, inst: Inst<'_>, raw: RawInstruction<'_>) -> bool {
        if !self.report.note(decode::context(inst)) {
            return false;
        }
        if let Some(operands) = raw.plain_operands(0) {
            (1..).zip(operands).for_each(|(word, (kind, value))| self.id(inst, word, kind, value));
        } else if let Err(error) = self.walk(inst, raw)
            && !decode::lacks_only_a_name(inst)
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
            if !ids::is_plain(inst, id, kind) && self.faults[0].is_none() {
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
