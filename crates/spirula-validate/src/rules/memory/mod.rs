//! Variables, the pointers into them, and the instructions that read and write through those.

mod access;
mod allocation;
mod chains;
mod contents;
mod flow;
mod heaps;
mod logical;
mod narrow;
mod operands;
mod origins;
mod pointers;
mod resources;
mod stages;
mod transfers;
mod variables;

use spirula_grammar::Code;

pub(super) use self::logical::readable_pointer;
pub(super) use self::operands::{Access, Direction};
use super::InstRule;
use crate::module::Module;
use crate::report::Report;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Variable | Code::UntypedVariableKHR => variables::variable,
        Code::Load => access::load,
        Code::Store => access::store,
        Code::PredicatedLoadINTEL => access::predicated_load,
        Code::PredicatedStoreINTEL => access::predicated_store,
        Code::CopyMemory => transfers::copy,
        Code::CopyMemorySized => transfers::sized_copy,
        Code::RawAccessChainNV => chains::raw_chain,
        Code::ArrayLength | Code::UntypedArrayLengthKHR => pointers::array_length,
        Code::PtrEqual | Code::PtrNotEqual | Code::PtrDiff => pointers::comparison,
        Code::TypePointer | Code::TypeUntypedPointerKHR => pointers::pointer_type,
        Code::TypeBufferEXT => heaps::buffer_type,
        Code::BufferPointerEXT => heaps::buffer_pointer,
        _ if chains::Chain::of(code).is_some() => chains::chain,
        _ => return None,
    })
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    stages::check(module, report);
    logical::check(module, report);
    flow::check(module, report);
}
