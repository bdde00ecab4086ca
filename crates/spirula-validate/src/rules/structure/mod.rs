//! The first stage: what every other rule relies on. It is the one pass that decodes operands by the grammar, so it
//! also checks their availability, although a fault there stops nothing.

mod availability;
mod decode;
mod header;
mod ids;
mod layout;

use spirula_binary::{Binary, RawInstruction};
use spirula_grammar::Category;

use crate::Options;
use crate::module::{Inst, Module, Opcodes, Uses};
use crate::report::Report;

/// Indexes the module, unless a fault would make the other rules meaningless.
pub(super) fn check<'a>(binary: &'a Binary<'a>, options: &'a Options, report: &mut Report) -> Option<Module<'a>> {
    let indexed = header::check(binary, options).and_then(|()| Module::new(binary, options));
    let mut module = indexed.map_err(|fault| report.add(fault)).ok()?;
    let mut pass = Pass { uses: Uses::new(&module), ids: ids::Ids::default(), has_sound_ids: true, report };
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
    has_sound_ids: bool,
    report: &'r mut Report,
}

impl Pass<'_> {
    /// Tells whether the instruction decodes. If it does not, what was found in its operands is dropped as noise.
    #[inline]
    fn operands(&mut self, inst: Inst<'_>, raw: RawInstruction<'_>) -> bool {
        let mut word = 1;
        let (mut ids, mut enumerants) = (Ok(()), Ok(()));
        let decoded = decode::operands(inst, raw, |operand| {
            if ids::is_use(operand.kind) {
                self.uses.add(operand.words[0], inst.offset(), word);
                if ids.is_ok() {
                    ids = self.ids.check(inst, word as usize, operand.kind);
                }
            } else if matches!(operand.kind.category(), Category::ValueEnum | Category::BitEnum) && enumerants.is_ok() {
                enumerants = availability::enumerant(inst, operand.kind, operand.words[0]);
            }
            word += operand.words.len() as u32;
        });
        let decodes = self.report.note(decoded);
        if decodes {
            self.has_sound_ids &= self.report.note(ids);
            self.report.note(enumerants);
        }
        decodes
    }
}
