//! Which extended instructions outside of functions are kept.
//!
//! None of them keeps a function or a variable alive. Debug information that live code names is kept, with
//! `DebugInfoNone` in place of a function or variable that is gone. What nothing names is decided here.

use spirula_grammar::ExtSet;

use crate::program::{Id, Item};
use crate::prune::Kept;

/// The number of `DebugInfoNone` in every set that has it.
pub(crate) const INFO_NONE: u32 = 0;

pub(crate) fn is_debug_info(set: Option<ExtSet>) -> bool {
    use ExtSet::{DebugInfo, OpenClDebugInfo100, ShaderDebugInfo, ShaderDebugInfo100};
    matches!(set, Some(DebugInfo | OpenClDebugInfo100 | ShaderDebugInfo100 | ShaderDebugInfo))
}

/// The name of an instruction of debug information.
pub(crate) fn instruction_name(set: Option<ExtSet>, number: u32) -> Option<&'static str> {
    Some(set.filter(|_| is_debug_info(set))?.table().by_value(number)?.name())
}

impl Kept<'_> {
    /// Whether `id` is a function or a variable that debug information can no longer name.
    pub(crate) fn is_gone(&self, id: Id) -> bool {
        let is_replaced = self.leader(id) != id && !self.program.definition(id).is_variable();
        self.program.is_object(id) && (is_replaced || !self.is_reached(id))
    }

    /// Whether an extended instruction stays although nothing may name it. Those before it are decided already.
    pub(crate) fn wants(&self, item: &Item) -> bool {
        let program = self.program;
        let body = program.body(item);
        let operands = || body.from(5).ids();
        if operands().any(|id| self.is_gone(id)) {
            return false;
        }
        if !is_debug_info(item.set) {
            let is_dropped = |id| program.position(id) < item.start && !self.is_reached(id);
            return !operands().any(|id| program.definition(id).is_extended() && is_dropped(id));
        }
        match instruction_name(item.set, body.word(4)) {
            // Only in OpenCL's sets does it name its function; in the others the function names it.
            Some("DebugFunction") => operands().any(|id| program.is_object(id)),
            Some(
                "DebugCompilationUnit"
                | "DebugGlobalVariable"
                | "DebugEntryPoint"
                | "DebugBuildIdentifier"
                | "DebugStoragePath"
                | "DebugMacroDef"
                | "DebugMacroUndef"
                | "DebugImportedEntity",
            )
            | None => true,
            Some(_) => false,
        }
    }
}
