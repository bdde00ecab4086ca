//! The first stage: what every other rule relies on. It is the one pass that decodes operands by the grammar, so it
//! also checks their availability, although a fault there stops nothing.

mod availability;
mod decode;
mod header;
mod ids;
mod layout;
mod near;
mod pass;

use spirula_binary::Binary;

use crate::Options;
use crate::module::Module;
use crate::report::Report;

/// Indexes the module, unless a fault would make the other rules meaningless.
pub(super) fn check<'a>(binary: &'a Binary<'a>, options: &'a Options, report: &mut Report) -> Option<Module<'a>> {
    let indexed = header::check(binary, options).and_then(|()| Module::new(binary, options));
    let mut module = indexed.map_err(|fault| report.add(fault)).ok()?;
    let mut pass = pass::Pass::new(&module, report);
    let mut layout = layout::Layout::new();
    for raw in binary.instructions() {
        let inst = module.at(raw.offset() as u32);
        if !pass.operands(inst, raw) || !pass.report.note(layout.advance(inst)) || pass.report.is_full() {
            return None;
        }
    }
    for &offset in &module.opcodes.firsts {
        pass.report.note(availability::opcode(module.at(offset)));
    }
    module.uses = pass.uses;
    (pass.report.note(layout.finish()) && pass.has_sound_ids).then_some(module)
}
