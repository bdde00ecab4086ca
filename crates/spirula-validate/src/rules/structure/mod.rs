//! The first stage: what every other rule relies on.

mod decode;
mod header;
mod ids;

use spirula_binary::Binary;

use crate::Options;
use crate::module::{Module, Uses};
use crate::report::Report;

/// Indexes the module, unless a fault would make the other rules meaningless.
pub(super) fn check<'a>(binary: &'a Binary<'a>, options: &'a Options, report: &mut Report) -> Option<Module<'a>> {
    let indexed = header::check(binary, options).and_then(|()| Module::new(binary, options));
    let mut module = indexed.map_err(|fault| report.add(fault)).ok()?;
    let mut uses = Uses::new(&module);
    let mut ids = ids::Ids::default();
    for raw in binary.instructions() {
        let inst = module.at(raw.offset() as u32);
        let mut word = 1;
        let mut checked = Ok(());
        let decoded = decode::operands(inst, raw, |operand| {
            if ids::is_use(operand.kind) {
                uses.add(operand.words[0], inst.offset(), word);
                if checked.is_ok() {
                    checked = ids.check(inst, word as usize, operand.kind);
                }
            }
            word += operand.words.len() as u32;
        });
        if !report.note(decoded) || (!report.note(checked) && report.is_full()) {
            return None;
        }
    }
    module.uses = uses;
    report.is_empty().then_some(module)
}
