//! The instructions of the debug information sets, which describe code and must never keep it alive.

use spirula_grammar::{Code, ExtSet, ShaderDebugInfo100 as Debug};
use spirula_ir::{Local, Module, Operand, View};

/// Where the instruction's number stands among the operands, after the set.
pub(super) const NUMBER: usize = 1;
/// Where `DebugDeclare` has its variable and `DebugValue` its value.
pub(super) const SUBJECT: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Note {
    Scope,
    Line,
    Declare,
    Value,
    FunctionDefinition,
    Other,
}

/// The set of an extended instruction with these operands, if it is one of debug information.
pub(crate) fn debug_set(module: &Module, operands: &[Operand]) -> Option<ExtSet> {
    let &Operand::Text(name) = operands.first()? else { return None };
    match module.string(name) {
        name if name.starts_with("NonSemantic.Shader.DebugInfo.") => Some(ExtSet::ShaderDebugInfo100),
        "OpenCL.DebugInfo.100" => Some(ExtSet::OpenClDebugInfo100),
        "DebugInfo" => Some(ExtSet::DebugInfo),
        _ => None,
    }
}

/// What kind of debug information an instruction is. The sets agree on the numbers.
#[inline]
pub(super) fn note(view: View<'_>, local: Local) -> Option<Note> {
    if !matches!(view.body[local].op.code(), Code::ExtInst | Code::ExtInstWithForwardRefsKHR) {
        return None;
    }
    let operands = view.body.operands(local);
    let set = debug_set(view.module, operands)?;
    Some(match Debug(operands.get(NUMBER)?.literal()?) {
        Debug::DebugScope | Debug::DebugNoScope => Note::Scope,
        Debug::DebugLine | Debug::DebugNoLine => Note::Line,
        // The oldest set gives `DebugValue` other operands.
        Debug::DebugDeclare if set != ExtSet::DebugInfo && operands.len() > SUBJECT => Note::Declare,
        Debug::DebugValue if set != ExtSet::DebugInfo && operands.len() > SUBJECT => Note::Value,
        Debug::DebugFunctionDefinition => Note::FunctionDefinition,
        _ => Note::Other,
    })
}
